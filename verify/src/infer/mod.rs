//! `peep infer`. A proposal is the text of a rule, and is shown only once that text is proved.
//!
//! A wrong rule gets a `precondition`, and a right one is given to `improve`. A pair of functions or a
//! concrete rule is read as a `fold`, which is made `general`. Both searches draw on `conditions`.

mod command;
mod conditions;
mod draft;
mod examples;
mod fold;
mod general;
mod improve;
mod judge;
mod precondition;
mod probe;
mod timed;

pub(crate) use command::print;
