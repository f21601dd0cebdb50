//! The vocabulary that rules, proofs and hosts share: operations, flags, types and constants.

mod constant;
mod eval;
mod fact;
mod flags;
mod op;
mod pred;
#[doc(hidden)]
pub mod reading;
mod signature;
mod ty;

pub use constant::{Const, Lane, mask};
pub use eval::{
    Choice, Choices, LlvmChoices, Rounding, UndefinedBehaviour, Value, eval, fold_lanes,
};
#[doc(hidden)]
pub use fact::{Analysis, Fact};
pub use flags::Flags;
pub use op::{Op, Operation, Spelling};
pub use pred::{Pred, PredFn, PredSet};
pub use signature::{Relation, Signature, Slot};
pub use ty::{Kind, Lanes, Type, TypeSet};
