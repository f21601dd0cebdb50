//! From a concrete fold to the most general rule that can be proved in the time.
//!
//! `trim` takes away what the fold does not need. `search` then finds a ladder of ever more general
//! `template`s by running them, and `establish` proves the highest that it can. A rule is offered as
//! soon as it is proved, starting with the fold as it stands.

mod candidate;
mod classes;
mod establish;
mod hints;
mod holes;
mod run;
mod sample;
mod search;
mod steps;
mod template;
mod text;
mod trim;

pub use steps::{Extent, as_it_stands, generalise};
