//! How a result stands to its operands.

use ops::{Fact, Op, Slot, Type};
use transfer::forms;
use verify::formulas::fact;

use crate::claims::{Input, Subject};
use crate::engines::BY_CASES;
use crate::laws::odd_factor;
use crate::meaning::{self, with_each_flag};
use crate::proof::{Proof, law};
use crate::store::{Term, terms, var};
use crate::widths::{proofs, widths};

proofs!(orders, differences, low_masks);

/// The operations from two integers to one of their type.
fn of_two_integers() -> impl Iterator<Item = Op> {
    Op::ALL.iter().copied().filter(|op| {
        op.signature().is_some_and(|it| {
            it.t.contains(Type::int(8)) && it.operands == [Slot::T; 2] && it.result == Slot::T
        })
    })
}

/// The widths that `op`, of one integer, may take `from` to.
fn results(op: Op, from: u32) -> impl Iterator<Item = u32> {
    widths().into_iter().filter(move |&to| match op {
        Op::Trunc => to < from,
        Op::ZExt | Op::SExt => to > from,
        _ => to == from && (op != Op::BSwap || from.is_multiple_of(16)),
    })
}

fn orders<const N: u32>(width: u32) {
    let (x, by) = (var("x", width), Input::new("y", width));
    for operation in of_two_integers().flat_map(with_each_flag) {
        let (result, defined) = meaning::integer(operation, width, &[x, by.member]);
        let mut subject =
            Subject::new::<N>(format!("the order of {operation}"), &[by]).defined(defined);
        if operation.op.may_trap() {
            subject.proof.hint(!by.member.is(0));
        }
        for (at, operand) in [x, by.member].into_iter().enumerate() {
            subject.shows(|| (at < forms::shrinks(operation)).then(|| !operand.ult(result)));
            subject.shows(|| forms::grows(operation).then(|| !result.ult(operand)));
        }
        for (up, goal) in [(true, !result.slt(x)), (false, !x.slt(result))] {
            subject.shows(|| forms::steps(operation, up, || by.bounds::<N>()).then_some(goal));
        }
    }
}

fn differences<const N: u32>(width: u32) {
    let (base, by, z) = (Input::new("x", width), Input::new("y", width), var("z", width));
    let (x, y) = (base.member, by.member);
    for operation in of_two_integers().flat_map(with_each_flag) {
        let run = |a, b| meaning::integer(operation, width, &[a, b]);
        let (result, defined) = run(x, y);
        let name = format!("what {operation} changes");
        let mut subject = Subject::new::<N>(name, &[base, by]).defined(defined);
        subject.proof.members.push(z);
        subject.shows(|| {
            forms::moves(operation, &by.bounds::<N>(), || base.bounds()).then(|| !result.equals(x))
        });
        if forms::is_sum(operation) {
            let (other, defined) = run(x, z);
            subject.proof.show(&[defined, !y.equals(z)], !result.equals(other));
        }
        let (other, also_defined) = run(z, y);
        subject = subject.defined(defined & also_defined & !x.equals(z));
        if operation.op == Op::Mul {
            subject.proof.assume(law("odd factors of two", [x, z, y], |proof, [x, z, y]| {
                proof.assume(odd_factor(y, x - z));
                proof.assume(law("distribution", [x, z, y], |_, [x, z, y]| {
                    (y * (x - z)).equals(x * y - z * y)
                }));
                proof.hidden = vec![y * (x - z), x * y, z * y];
                (y.bit(0) & (x * y).equals(z * y)).implies(x.equals(z))
            }));
            // With an odd factor, the law alone must do.
            let odd = Proof { hidden: vec![result, other], ..subject.proof.clone() };
            let goal = (by.one.bit(0)).implies(!result.equals(other));
            odd.show(&[], goal);
            subject.proof.facts.pop();
            subject.proof.assume(goal);
        }
        let is_injective = || forms::is_injective_by(operation, || by.bounds::<N>());
        subject.shows(|| is_injective().then(|| !result.equals(other)));
    }
    for &op in Op::ALL.iter().filter(|&&op| forms::is_injective(op)) {
        for to in results(op, width) {
            let [p, q] = [x, z].map(|it| meaning::integer(op.into(), to, &[it]).0);
            Proof::new(format!("{op:?} of i{width}")).show(&[p.equals(q)], x.equals(z));
        }
    }
}

fn low_masks<const N: u32>(width: u32) {
    let is_mask = |bits: Term| fact::holds(Fact::LowMaskOrZero, &[bits]);
    let (x, y) = (var("x", width), var("y", width));
    for &op in Op::ALL {
        let Some(masks) = forms::keeps_low_masks(op) else { continue };
        let operands = match op.signature().map(|it| it.operands.len()) {
            Some(1) => vec![x],
            Some(2) => vec![x, y],
            _ => vec![var("z", 1), x, y],
        };
        let given = terms().all(operands[masks].iter().map(|&it| is_mask(it)));
        for to in results(op, width) {
            let (result, defined) = meaning::integer(op.into(), to, &operands);
            let mut proof = Proof::new(format!("{op:?} of low masks of i{width}"));
            proof.engine = Some(BY_CASES);
            proof.show(&[given, defined], is_mask(result));
        }
    }
}
