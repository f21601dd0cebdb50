//! The vocabulary that rules, proofs and hosts share: operations, flags, types and constants,
//! and the [`Host`] trait that shows an IR in those terms. A host gets it as `combiner_runtime::ops`.
//!
//! ```
//! use ops::{Const, Flags, Op, Type};
//!
//! let byte = Type::int(8);
//! let args = [Const::int(byte, 127), Const::int(byte, 1)];
//! assert_eq!(Const::fold(Op::Add.into(), byte, &args), Some(Const::int(byte, -128)));
//! assert_eq!(Const::fold(Op::Add.with(Flags::NSW), byte, &args), None); // poison
//! ```

pub mod conformance;
mod constant;
mod contract;
mod eval;
mod fact;
mod flags;
mod host;
mod op;
mod pred;
#[doc(hidden)]
pub mod reading;
mod signature;
mod ty;

pub use constant::{Const, Lane};
pub use flags::Flags;
pub use host::{Block, Declared, Host, Object};
pub use op::{Op, Operation};
pub use pred::Pred;
pub use ty::{Kind, Lanes, Type};

// For peep's own crates, as is every hidden item.
#[doc(hidden)]
pub use {
    constant::mask,
    contract::Contract,
    eval::{Choice, Choices, LlvmChoices, Rounding, UndefinedBehaviour, Value, eval, fold_lanes},
    fact::{Analysis, Fact},
    op::Spelling,
    pred::{PredFn, PredSet},
    signature::{Relation, Signature, Slot},
    ty::TypeSet,
};
