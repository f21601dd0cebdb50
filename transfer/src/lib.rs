//! The transfer functions of the analyses: what is known of a result, from what is known of operands.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! ```
//! use ops::Op;
//! use transfer::{Bounds, integers};
//!
//! let byte = integers::unary(Op::ZExt.into(), 32, &Bounds::<u64>::unknown(8)).tightened();
//! let sum = integers::binary(Op::Add.into(), 32, &byte, &Bounds::exactly(32, !4)).tightened();
//! assert_eq!((sum.slo, sum.shi, sum.sign_bits()), (-5, 250, 24));
//! ```
//!
//! Nothing here sees the IR. The functions are generic over [`Bits`], so that `tests/analyses` can
//! run this same code on symbols and prove it sound.

mod bounds;
mod classes;
pub mod forms;
pub mod given;
pub mod integers;
pub mod poison;
mod products;
pub mod shifts;
mod span;
pub mod sums;
mod tighten;
mod word;

pub use bounds::Bounds;
pub use classes::Classes;
pub use span::Span;
pub use word::{Bits, Integer, Word};
