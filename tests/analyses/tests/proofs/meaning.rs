//! What an operation gives, by the meaning that rules are proved with.

use ops::{Choice, Flags, Op, Operation, Type};
use verify::formulas::{Chooser, FlagTerms, Lane, Objects, PredTerm, Run, Value};

use crate::store::{Term, terms};

/// Leaves each choice open, which covers every reading of a disputed point.
struct Open;

impl Chooser<'static> for Open {
    fn choose(&mut self, _: Choice, _: Term, options: &[Term]) -> Term {
        terms().var(options.len().ilog2() + 1).pick(options)
    }

    fn frozen(&mut self, width: u32) -> Term {
        terms().var(width)
    }
}

/// The result, and where it is undefined behaviour.
pub fn run(
    operation: Operation,
    result: Type,
    operands: &[Value<'static>],
) -> (Value<'static>, Term) {
    let mut run = Run {
        op: operation.op,
        pred: Some(&PredTerm::fixed(terms(), operation.pred)),
        flags: &FlagTerms::new(terms(), operation.flags),
        result,
        chooser: &mut Open,
        objects: &mut Objects::default(),
        wish: None,
        traps: terms().bool(false),
    };
    (run.on(operands), run.traps)
}

/// Of scalars that are not poison: the result, and where it is defined.
pub fn scalar(operation: Operation, result: Type, operands: &[(Type, Term)]) -> (Term, Term) {
    let value = |&(ty, bits): &(Type, Term)| Value { ty, lanes: vec![Lane::defined(bits)] };
    let (result, traps) = run(operation, result, &operands.iter().map(value).collect::<Vec<_>>());
    (result.lanes[0].bits, !result.lanes[0].poison & !traps)
}

/// The same for integers.
pub fn integer(operation: Operation, width: u32, operands: &[Term]) -> (Term, Term) {
    let typed: Vec<_> = operands.iter().map(|&it| (Type::int(it.width()), it)).collect();
    scalar(operation, Type::int(width), &typed)
}

/// `op` with each set of the flags that have a meaning on it, starting with none.
pub fn with_each_flag(op: Op) -> impl Iterator<Item = Operation> {
    let allowed = (op.flags() - Flags::RANGE - Flags::LICENCES).bits();
    let sets = (0..=allowed).filter(move |bits| bits & !allowed == 0);
    sets.map(move |bits| op.with(Flags::from_bits_retain(bits)))
}
