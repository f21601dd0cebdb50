//! Proves the transfer functions sound, by running them on symbols.
//!
//! A `symbol` is a word whose value is a term, and `paths` runs a function down each of its
//! branches. `claims` splits what the resulting bounds say into small goals, and `proof` puts those to
//! the prover's solver, with the `meaning` that rules are proved by and, where it stalls, with `laws`.

#![expect(clippy::mutable_key_type, reason = "a term's hash is of its id, not of its store")]

mod binary;
mod claims;
mod engines;
mod floats;
mod forms;
mod laws;
mod meaning;
mod narrow;
mod operations;
mod paths;
mod poison;
mod proof;
mod sets;
mod shifts;
mod store;
mod symbol;
mod symbol_tests;
mod widths;
