//! Searches for a cheaper form of a small integer expression.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! A [`Census`] counts the small parts of real expressions, and [`improve`] looks for a cheaper
//! form of one. It only evaluates, so a [`Finding`] is a guess until it is proved.
//!
//! ```
//! use ops::{Const, Op, Type};
//! use search::{Expression, Node};
//!
//! let byte = Type::int(8);
//! let mut twice = Expression::default();
//! let x = twice.push(Node::Input(byte));
//! let three = twice.push(Node::Const(Const::int(byte, 3)));
//! let once = twice.push(Node::instruction(Op::Add, byte, &[x, three]));
//! twice.push(Node::instruction(Op::Add, byte, &[once, three]));
//! assert!(search::improve(&twice).unwrap().rule("twice").ends_with("%r = add i8 %x, 6\n"));
//! ```

mod census;
mod constants;
mod cost;
mod enumerate;
mod expression;
mod finding;
mod improve;
mod sample;
mod solve;
mod terms;

pub use census::{Census, Counted, MAX_INSTRUCTIONS};
pub use cost::{Cost, is_searched};
pub use expression::{Bound, Expression, Instruction, Node};
pub use finding::Finding;
pub use improve::improve;
