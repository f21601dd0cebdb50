//! The rule language.

pub mod rule;
