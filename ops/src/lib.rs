//! The vocabulary that rules, proofs and hosts share: operations, flags, types and constants.
//!
//! ```
//! use ops::{Const, Flags, Op, Type};
//!
//! let byte = Type::int(8);
//! let args = [Const::int(byte, 127), Const::int(byte, 1)];
//! assert_eq!(Const::fold(Op::Add.into(), byte, &args), Some(Const::int(byte, -128)));
//! assert_eq!(Const::fold(Op::Add.with(Flags::NSW), byte, &args), None); // poison
//! ```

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
