//! How often each transfer function gives the best possible answer, on every input of 4 bits.
//!
//! Inputs that can only give poison or undefined behaviour do not count.

mod llvm;
mod sets;

use std::collections::HashMap;
use std::fmt::Write;

use ops::{Const, Fact, Flags, Op, Operation, Pred, PredSet, Type};
use transfer::{Bounds, given, integers, shifts};

use llvm::Llvm;
use sets::{Results, Set, WIDTH, only, union};

type Transfer = Box<dyn Fn(&Bounds<u64>, &Bounds<u64>) -> Bounds<u64>>;

/// A transfer function, and what it describes.
struct Function {
    name: String,
    transfer: Transfer,
    /// The results for each pair of operands.
    table: [[Results; 16]; 16],
    width: u32,
}

fn number(bits: usize) -> Const {
    Const::new(Type::int(WIDTH), bits as u128)
}

fn fold(operation: Operation, width: u32, operands: &[Const]) -> Option<u128> {
    Const::fold(operation, Type::int(width), operands).map(Const::bits)
}

impl Function {
    fn new<Exact: IntoIterator<Item = u128>>(
        name: impl ToString,
        width: u32,
        transfer: impl Fn(&Bounds<u64>, &Bounds<u64>) -> Bounds<u64> + 'static,
        exact: impl Fn(Const, Const) -> Exact,
    ) -> Function {
        let results = |x, y| exact(number(x), number(y)).into_iter().map(only).fold([0; 2], union);
        let table = std::array::from_fn(|x| std::array::from_fn(|y| results(x, y)));
        Function { name: name.to_string(), transfer: Box::new(transfer), table, width }
    }

    fn binary(operation: Operation, width: u32) -> Function {
        let transfer = move |a: &_, b: &_| integers::binary(operation, width, a, b);
        Function::new(operation, width, transfer, |x, y| fold(operation, width, &[x, y]))
    }

    /// Each pair of `sets` that has a result, with the best bounds on those results.
    fn cases<'a>(&self, sets: &'a [Set]) -> Vec<([&'a Set; 2], Bounds<u64>)> {
        let (mut cases, mut known) = (vec![], HashMap::new());
        for a in sets {
            let column = |y| a.members.iter().map(|&x| self.table[x][y]).fold([0; 2], union);
            let row: [Results; 16] = std::array::from_fn(column);
            for b in sets {
                let all = b.members.iter().map(|&y| row[y]).fold([0; 2], union);
                let best = || sets::best(self.width, sets::members(all, self.width));
                cases.extend(known.entry(all).or_insert_with(best).map(|best| ([a, b], best)));
            }
        }
        cases
    }

    /// The share of the pairs of `sets` on which `part` of the answer is the best.
    fn share(&self, sets: &[Set], part: fn(&Bounds<u64>) -> [u64; 2]) -> f64 {
        share(self.cases(sets).iter().map(|([a, b], best)| {
            part(&(self.transfer)(&a.bounds, &b.bounds).tightened()) == part(best)
        }))
    }
}

fn share(outcomes: impl ExactSizeIterator<Item = bool>) -> f64 {
    let count = outcomes.len();
    100.0 * outcomes.filter(|&it| it).count() as f64 / count as f64
}

fn bits(bounds: &Bounds<u64>) -> [u64; 2] {
    [bounds.zero, bounds.one]
}

fn with_each_flag(ops: &[Op]) -> impl Iterator<Item = Operation> {
    let sets = [
        Flags::NONE,
        Flags::NUW,
        Flags::NSW,
        Flags::WRAP,
        Flags::EXACT,
        Flags::DISJOINT,
        Flags::NNEG,
    ];
    ops.iter().flat_map(move |&op| {
        sets.into_iter().filter(move |&it| op.flags().contains(it)).map(move |it| op.with(it))
    })
}

fn arithmetic() -> impl Iterator<Item = Operation> {
    use Op::*;
    with_each_flag(&[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr])
}

#[test]
fn known_bits_are_best_as_often_as_llvms() {
    let (Some(llvm), patterns) = (Llvm::build(), sets::patterns()) else { return };
    let (mut report, mut below) =
        ("| Operation | peep | LLVM |\n|---|---|---|\n".to_owned(), vec![]);
    for operation in arithmetic() {
        let function = Function::binary(operation, WIDTH);
        let (pairs, best): (Vec<_>, Vec<_>) = function.cases(&patterns).into_iter().unzip();
        let answers = llvm.answers(operation, &pairs);
        let theirs = share(answers.iter().zip(&best).map(|(answer, best)| *answer == bits(best)));
        let ours = function.share(&patterns, bits);
        writeln!(report, "| `{operation}` | {ours:.1}% | {theirs:.1}% |").unwrap();
        below.extend((ours < theirs).then_some(function.name));
    }
    println!("{report}");
    assert!(below.is_empty(), "below LLVM: {below:?}");
}

fn all_functions() -> Vec<Function> {
    use Op::*;
    let others = [
        And, Or, Xor, UMin, UMax, SMin, SMax, UAddSat, SAddSat, USubSat, SSubSat, UShlSat, SShlSat,
    ];
    let mut all: Vec<_> =
        arithmetic().chain(with_each_flag(&others)).map(|it| Function::binary(it, WIDTH)).collect();
    all.extend([SCmp, UCmp].map(|op| Function::binary(op.into(), 2)));
    for op in [Abs, Ctlz, Cttz] {
        let transfer =
            move |a: &_, _: &_| integers::binary(op.into(), WIDTH, a, &Bounds::exactly(1, 0));
        all.push(Function::new(op.name(), WIDTH, transfer, |x, _| {
            fold(op.into(), WIDTH, &[x, ops::Const::bool(false)])
        }));
    }
    for (op, width) in [(Ctpop, WIDTH), (BitReverse, WIDTH), (Trunc, 2), (ZExt, 8), (SExt, 8)] {
        for operation in with_each_flag(&[op]) {
            let transfer = move |a: &_, _: &_| integers::unary(operation, width, a);
            all.push(Function::new(operation, width, transfer, |x, _| {
                fold(operation, width, &[x])
            }));
        }
    }
    for op in [FShl, FShr] {
        let transfer = move |a: &_, b: &_| shifts::funnel(op, a, b, &Bounds::exactly(WIDTH, 1));
        let exact = |x, y| fold(op.into(), WIDTH, &[x, y, number(1)]);
        all.push(Function::new(format!("{} by 1", op.name()), WIDTH, transfer, exact));
    }
    for pred in
        PredSet::INT.iter().filter(|it| matches!(*it, Pred::EQ | Pred::NE | Pred::ULT | Pred::SLT))
    {
        all.push(Function::binary(Operation::compare(pred, Flags::NONE), 1));
        let transfer = move |a: &Bounds<u64>, b: &_| given::compare(*a, pred, Flags::NONE, b);
        let exact = |x: ops::Const, y| x.is(pred, y).then_some(x.bits());
        all.push(Function::new(format!("guard {pred}"), WIDTH, transfer, exact));
    }
    for (name, fact) in Fact::ALL.into_iter().filter(|it| matches!(it.1, Fact::NoWrap(..))) {
        // A fact is known or not, so where it may fail the best answer is "either".
        let answer = |known| if known { Bounds::exactly(1, 0) } else { Bounds::unknown(1) };
        let transfer = move |a: &_, b: &_| answer(integers::follows(fact, a, b));
        all.push(Function::new(name, 1, transfer, |x, y| 0..=u128::from(!fact.holds(&[x, y]))));
    }
    all
}

/// A change of precision shows as a change of this table.
#[test]
fn each_function_is_as_precise_as_recorded() {
    let (patterns, ranges) = (sets::patterns(), sets::ranges());
    let mut report = "| Function | Known bits | Unsigned range |\n|---|---|---|\n".to_owned();
    for function in all_functions() {
        let (of_bits, of_ranges) =
            (function.share(&patterns, bits), function.share(&ranges, |it| [it.ulo, it.uhi]));
        writeln!(report, "| `{}` | {of_bits:.1}% | {of_ranges:.1}% |", function.name).unwrap();
    }
    insta::assert_snapshot!("precision", report);
}
