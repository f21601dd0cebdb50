//! Text to syntax trees. Nothing here knows an operation or a type.

pub(crate) mod family;
pub(crate) mod layout;
pub(crate) mod matchers;
pub(crate) mod parse;

use ops::{Op, Pred};

use crate::rule::Span;

/// A word and where it is written.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub text: String,
    pub span: Span,
}

/// An operand, a constant expression, a condition or a predicate: lowering tells which.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub kind: TermKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum TermKind {
    /// `%x`, with its sign.
    Value(String),
    Name(String),
    /// A name that a matcher declares to be a constant, whatever its first letter.
    Symbol(String),
    Int(Literal),
    /// The bits of a double.
    Float(u64),
    Unary(char, Box<Term>),
    Binary(String, Box<[Term; 2]>),
    /// `P in (…)`.
    In(Box<Term>, Vec<Term>),
    Call(Box<Call>),
    Vector(Vec<Term>),
    /// A type, before an operand or alone.
    Typed(Box<TypeTerm>, Option<Box<Term>>),
    /// An operand, and a condition on it in which it is called [`matchers::IT`].
    Where(Box<[Term; 2]>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Literal {
    pub magnitude: u128,
    pub negative: bool,
    /// Whether it has the sixteen hexadecimal digits with which LLVM also writes a float.
    pub may_be_double: bool,
}

/// `name flags operands to type`, or `name(operands to type)`. A predicate is the first operand.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub name: Word,
    pub flags: Vec<Flag>,
    pub args: Vec<Term>,
    pub to: Option<TypeTerm>,
    /// Whether it is written as an instruction, without brackets.
    pub is_inst: bool,
}

/// `nsw` or `nsw(%a, %b)`.
#[derive(Clone, Debug)]
pub(crate) struct Flag {
    pub word: Word,
    pub kept: Vec<Word>,
}

#[derive(Clone, Debug)]
pub(crate) struct TypeTerm {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum TypeKind {
    Named(String),
    Computed(Term),
    Vector { scalable: bool, count: Word, element: Box<TypeTerm> },
    Pair(Box<[TypeTerm; 2]>),
}

/// A line of a source or a target.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub name: Word,
    pub action: Action,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Define(Term),
    Edit { adds: bool, flags: Vec<Word> },
}

/// One member of a rule's family.
#[derive(Debug)]
pub(crate) struct Syntax {
    pub pre: Vec<Term>,
    pub source: Vec<Statement>,
    pub target: Vec<Statement>,
    /// Each `For: P in …`: the variable and its predicates.
    pub ranges: Vec<(Word, Vec<Word>)>,
    pub member: String,
    pub bound: crate::domain::Bound,
}

/// The infix operators that are an operation on integers.
pub(crate) const OPERATORS: [(&str, Op); 13] = [
    ("+", Op::Add),
    ("-", Op::Sub),
    ("*", Op::Mul),
    ("/", Op::SDiv),
    ("%", Op::SRem),
    ("/u", Op::UDiv),
    ("%u", Op::URem),
    ("<<", Op::Shl),
    (">>", Op::AShr),
    ("u>>", Op::LShr),
    ("&", Op::And),
    ("|", Op::Or),
    ("^", Op::Xor),
];

/// The infix operators that compare.
pub(crate) const COMPARISONS: [(&str, Pred); 10] = [
    ("==", Pred::EQ),
    ("!=", Pred::NE),
    ("<", Pred::SLT),
    ("<=", Pred::SLE),
    (">", Pred::SGT),
    (">=", Pred::SGE),
    ("u<", Pred::ULT),
    ("u<=", Pred::ULE),
    ("u>", Pred::UGT),
    ("u>=", Pred::UGE),
];
