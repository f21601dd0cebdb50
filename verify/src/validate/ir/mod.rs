//! LLVM IR as it is written.
//!
//! This reader shares nothing with the optimiser's, so that a flag, an attribute or an offset which
//! that one misreads is not misread here in the same way.

mod attributes;
mod body;
mod constant;
mod flow;
mod instruction;
mod known;
mod lex;
mod module;
mod types;
mod typing;

use ops::{Flags, Operation};
use rules_dsl::rule::Span;

pub use attributes::{Limit, Promises, Signature};
pub use flow::Flow;
pub use known::{
    is_arithmetic_intrinsic, is_library_function, is_pure_intrinsic, may_be_convergent,
};
pub use module::{Global, Module, Renaming, named_in};
pub use types::{Layout, Ty};
pub use typing::Typed;

use crate::roles::Side;

/// Why a pair has no verdict.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub title: String,
    pub side: Side,
    pub span: Span,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The text is not valid IR, or lacks something that it needs.
    Invalid,
    /// It has something that is not understood.
    Refused,
    /// The argument did not go through.
    Unproved,
}

pub type Result<T> = std::result::Result<T, Obstacle>;

impl Obstacle {
    pub fn new(cause: Cause, span: Span, title: impl Into<String>) -> Obstacle {
        Obstacle { title: title.into(), side: Side::Source, span, cause }
    }

    pub fn on(self, side: Side) -> Obstacle {
        Obstacle { side, ..self }
    }
}

pub fn invalid<T>(span: Span, title: impl Into<String>) -> Result<T> {
    Err(Obstacle::new(Cause::Invalid, span, title))
}

pub fn refuse<T>(span: Span, what: impl std::fmt::Display) -> Result<T> {
    Err(Obstacle::new(Cause::Refused, span, format!("{what} is outside what can be proved")))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operand<'m> {
    pub ty: Ty,
    pub value: Value<'m>,
}

impl Operand<'_> {
    /// Whether a constant, or one of the lanes that it is put together from, passes a test.
    pub fn holds(&self, test: fn(&Operand<'_>) -> bool) -> bool {
        match &self.value {
            Value::Members(parts) => parts.iter().any(|it| it.holds(test)),
            Value::Splat(lane) => lane.holds(test),
            Value::Expression(inst) if matches!(inst.kind, Kind::Op(it) if it.op.crosses_lanes()) => {
                inst.operands.iter().take(2).any(|it| it.holds(test))
            }
            _ => test(self),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'m> {
    /// A place in [`Function::locals`].
    Local(usize),
    Global(&'m str),
    /// The bits of a number, in words from the lowest, or all zeros.
    Bits(Vec<u64>),
    Undef,
    Poison,
    Members(Vec<Operand<'m>>),
    Splat(Box<Operand<'m>>),
    Expression(Box<Inst<'m>>),
    /// A constant that is known only by its text: inline assembly, the address of a block.
    Text(String),
    Metadata(&'m str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inst<'m> {
    pub kind: Kind<'m>,
    pub ty: Ty,
    pub operands: Vec<Operand<'m>>,
    /// A place in [`Function::locals`].
    pub result: Option<usize>,
    /// The kind and the contents of each attachment that may have a meaning.
    pub metadata: Vec<(&'m str, &'m str)>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'m> {
    Op(Operation),
    AddrSpaceCast,
    Gep(Flags, Ty),
    ExtractValue(Vec<u64>),
    InsertValue(Vec<u64>),
    /// With the block that each operand comes from.
    Phi(Flags, Vec<usize>),
    /// The operands are the arguments, those of the bundles, and the callee.
    Call(Box<Call<'m>>),
    /// With its alignment, as the next two are.
    Load(u64),
    Store(u64),
    Alloca(u64, Ty),
    /// Something that both sides must do alike, and all that is written on it but its operands.
    Effect(String),
    Return,
    /// To the first successor, unless there is a condition and that is false.
    Branch,
    /// To the successor that has the place of the matching operand, or else to the first.
    Switch,
    Unreachable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call<'m> {
    pub flags: Flags,
    /// `tail`, `musttail`, `notail`, `invoke` or nothing.
    pub marker: &'m str,
    pub signature: Signature<'m>,
    /// The tag of each bundle, and how many operands it has.
    pub bundles: Vec<(&'m str, usize)>,
}

#[derive(Default)]
pub struct Block<'m> {
    pub name: String,
    /// The last is the terminator.
    pub insts: Vec<Inst<'m>>,
    pub successors: Vec<usize>,
}

impl<'m> Block<'m> {
    pub fn phis(&self) -> impl Iterator<Item = &Inst<'m>> + Clone {
        self.insts.iter().take_while(|it| matches!(it.kind, Kind::Phi(..)))
    }

    pub fn terminator(&self) -> &Inst<'m> {
        &self.insts[self.insts.len() - 1]
    }
}

impl<'m> Inst<'m> {
    /// What a phi is when it is entered from a block.
    pub fn incoming(&self, from: usize) -> Option<&Operand<'m>> {
        let Kind::Phi(_, blocks) = &self.kind else { return None };
        self.operands.get(blocks.iter().position(|&block| block == from)?)
    }

    /// The name of the function that a call names, with no `@`.
    pub fn callee(&self) -> Option<&'m str> {
        match (&self.kind, self.operands.last()) {
            (Kind::Call(_), Some(Operand { value: Value::Global(name), .. })) => Some(name),
            _ => None,
        }
    }
}

pub struct Function<'m> {
    pub module: &'m Module<'m>,
    pub name: Span,
    pub signature: Signature<'m>,
    /// The names of the arguments, and then of the other values, with no `%`.
    pub locals: Vec<String>,
    pub blocks: Vec<Block<'m>>,
    pub flow: Flow,
}

impl<'m> Function<'m> {
    pub fn insts(&self) -> impl Iterator<Item = &Inst<'m>> + Clone {
        self.blocks.iter().flat_map(|block| &block.insts)
    }
}
