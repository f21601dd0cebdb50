//! The classes of a float result hold it.

use std::collections::BTreeMap;

use ops::{Fact, Kind, Lanes, Op, Operation, Type};
use transfer::Classes;
use verify::formulas::{self, Engine, fact, number, signatures};

use crate::claims::{Input, Subject};
use crate::engines::BY_BITS;
use crate::meaning::{self, with_each_flag};
use crate::proof::{Proof, law};
use crate::store::{Term, terms, var};
use crate::widths::widths;

pub const FLOATS: [Type; 5] =
    [Type::float(16), Type::BFLOAT, Type::float(32), Type::float(64), Type::float(128)];

/// Those whose width is one of [`widths`].
fn floats() -> Vec<Type> {
    FLOATS.into_iter().filter(|ty| widths().contains(&ty.width())).collect()
}

fn each_class() -> impl Iterator<Item = Classes> + Clone {
    (0..8).map(|bit| Classes(1 << bit))
}

/// Whether a float is in one of `classes`.
fn is_in(float: Term, classes: Classes) -> Term {
    let [zero, infinite, nan] = [float.is_zero(), float.is_infinite(), float.is_nan()];
    let kinds = [zero, !zero & !infinite & !nan, infinite, nan];
    let among = |set: u8| match set & 15 {
        15 => terms().bool(true),
        set => terms().any((0..4).filter(|bit| set >> bit & 1 != 0).map(|bit| kinds[bit])),
    };
    float.sign().ite(among(classes.0 >> 4), among(classes.0))
}

/// That `result` is in the classes that `table` gives for those of the first two operands.
fn obeys(result: Term, operands: &[Term], table: impl Fn(Classes, Classes) -> Classes) -> Term {
    let (x, y) = (operands[0], operands[1.min(operands.len() - 1)]);
    let rows = each_class().map(|a| {
        if operands.len() == 1 {
            return is_in(x, a).implies(is_in(result, table(a, a)));
        }
        // The second operand's classes are taken together where they give the same.
        let mut groups = BTreeMap::new();
        each_class().for_each(|b| *groups.entry(table(a, b).0).or_insert(0) |= b.0);
        let cases = groups
            .into_iter()
            .map(|(to, b)| is_in(y, Classes(b)).implies(is_in(result, Classes(to))));
        is_in(x, a).implies(terms().all(cases))
    });
    terms().all(rows)
}

fn is_followed(op: Op) -> bool {
    Classes::after(op.into(), 64, Classes(1), Classes(1)) != Classes::ALL
}

/// A `bfloat` is computed on with one more bit, which is 0.
fn is_stored(float: Term) -> Term {
    terms().bool(float.width().is_multiple_of(2)) | !float.bit(0)
}

/// Hides each rounded value in `formula`, and adds its classes as a law.
fn hide_rounding(proof: &mut Proof, formula: Term) {
    for part in formula.parts() {
        let formulas::Kind::Float(op) = part.kind() else { continue };
        proof.hidden.push(part);
        // The meaning works out the sign of a product or a quotient by itself.
        let is_scaling = matches!(op, Op::FMul | Op::FDiv | Op::FRem);
        let table = |a, b| match Classes::after(op.into(), part.width(), a, b).0 {
            set if is_scaling => Classes(set | Classes::NUMBERS.0),
            set => Classes(set),
        };
        let arity = part.args().count();
        let [x, y, z] = [0, 1, 2].map(|at| part.arg(at.min(arity - 1)));
        // The result stands in for its own width.
        proof.assume(law(op.name(), [x, y, z, part], |proof, [a, b, c, result]| {
            let has_laws = is_scaling && matches!(a.width(), 16 | 32 | 64);
            proof.engine = Some(if has_laws { (Engine::Lemmas, 10_000_000) } else { BY_BITS });
            let operands = &[a, b, c][..arity];
            let rounded = Term::apply(part.kind(), result.width(), operands);
            let is_plain = terms().all(operands.iter().map(|&it| is_stored(it)));
            is_plain.implies(is_stored(rounded) & obeys(rounded, operands, table))
        }));
    }
}

/// The operations from floats to a float, with their types.
fn arithmetic() -> Vec<(Op, Vec<Type>, Type)> {
    let scalars = [floats(), vec![Type::BOOL]].concat();
    let mut all = vec![];
    for &op in Op::ALL.iter().filter(|op| !matches!(op, Op::BitCast | Op::Freeze)) {
        let typings = signatures(op, &scalars, Lanes::SCALAR).into_iter();
        all.extend(typings.map(|(from, to)| (op, from, to)));
    }
    all.retain(|(_, from, to)| from.iter().chain([to]).all(|ty| ty.kind() == Kind::Float));
    assert_eq!(all.iter().filter(|it| it.0 == Op::FAdd).count(), floats().len());
    all
}

fn run(operation: Operation, result: Type, operands: &[(Type, Term)]) -> (Term, Term) {
    let (bits, defined) = meaning::scalar(operation, result, operands);
    (number(result, bits), defined)
}

#[test]
fn operations_on_one_class_each() {
    for (op, from, to) in arithmetic() {
        let names = from.iter().zip(["x", "y", "z"]);
        let operands: Vec<_> = names.map(|(&ty, name)| (ty, var(name, ty.width()))).collect();
        let numbers: Vec<_> = operands.iter().map(|&(ty, bits)| number(ty, bits)).collect();
        for operation in with_each_flag(op) {
            let (result, defined) = run(operation, to, &operands);
            let mut proof = Proof::new(format!("the classes of {operation} of {}", from[0]));
            let table = |a, b| Classes::after(operation, to.width(), a, b);
            let goal = if is_followed(op) || to == Type::BFLOAT {
                hide_rounding(&mut proof, result);
                obeys(result, &numbers, table)
            } else {
                // Only the flags say anything, and they do of any magnitude.
                let any = Classes::ALL.flagged(operation.flags);
                assert!(each_class().all(|a| each_class().all(|b| table(a, b) == any)));
                proof.hidden = Term::all_parts([result]);
                proof.hidden.retain(|it| it.kind() == formulas::Kind::Ite && it.width() > 1);
                is_in(result, any)
            };
            proof.show_at_once(defined.implies(goal));
        }
    }
}

/// With the test above, the classes after any two sets hold the result.
#[test]
fn more_classes_give_more() {
    let mut ops: Vec<_> = arithmetic()
        .into_iter()
        .map(|(op, from, to)| {
            (
                op,
                from.len(),
                if matches!(op, Op::FMul | Op::FDiv) { to.width().max(64) } else { 64 },
            )
        })
        .collect();
    ops.sort();
    ops.dedup();
    for (op, arity, width) in ops {
        for operation in with_each_flag(op) {
            let after = |a, b| {
                Classes::after(operation, width, Classes(a), Classes(if arity > 1 { b } else { a }))
                    .0
            };
            let split = |set: u8| [set & set.wrapping_neg(), set & (set - 1)];
            for b in if arity > 1 { 1..=255 } else { 1..=1 } {
                let row: [u8; 256] = std::array::from_fn(|a| after(a as u8, b));
                for a in 1..=255u8 {
                    let parts = match [split(a), split(b)] {
                        [[_, 0], [_, 0]] => 0,
                        [[_, 0], [one, rest]] => after(a, one) | after(a, rest),
                        [[one, rest], _] => row[usize::from(one)] | row[usize::from(rest)],
                    };
                    assert_eq!(parts & !row[usize::from(a)], 0, "{operation} of {a:#x}, {b:#x}");
                }
            }
        }
    }
}

#[test]
fn facts_squares_and_selects() {
    // What holds of every set with a class in it.
    let least = |class: Classes, function: &dyn Fn(Classes) -> Classes| {
        let sets = (0..=255).filter(|set| set & class.0 != 0);
        Classes(sets.fold(!0, |all, set| all & function(Classes(set)).0))
    };
    for ty in floats() {
        let [x, y] = ["x", "y"].map(|name| (ty, var(name, ty.width())));
        let (float, proof) = (number(ty, x.1), Proof::new(format!("the classes of {ty}")));
        for (_, fact) in Fact::ALL {
            let shown =
                (0..=255).filter(|&set| Classes(set).show(fact)).fold(0, |all, set| all | set);
            if shown != 0 {
                proof.show(&[is_in(float, Classes(shown))], fact::holds(fact, &[float]));
            }
        }
        for flags in with_each_flag(Op::Select).map(|it| it.flags) {
            let operands = [(Type::BOOL, terms().bool(true)), x, y];
            let (chosen, defined) = run(Op::Select.with(flags), ty, &operands);
            let flagged = |class, _| least(class, &|set| set.flagged(flags));
            proof.show_at_once(defined.implies(obeys(chosen, &[float], flagged)));

            let (square, defined) = run(Op::FMul.with(flags), ty, &[x, x]);
            let kept = |class, _| {
                least(class, &|set| {
                    Classes::after(Op::FMul.with(flags), ty.width(), set, set)
                        .squared()
                        .flagged(flags)
                })
            };
            let mut proof = proof.clone();
            hide_rounding(&mut proof, square);
            proof.assume(law("squares of zero", [proof.hidden[0].arg(0)], |proof, [a]| {
                proof.engine = Some(BY_BITS);
                let product =
                    |a: Term| Term::apply(formulas::Kind::Float(Op::FMul), a.width(), &[a, a]);
                a.is(0).implies(product(a).is(0))
            }));
            proof.show_at_once(defined.implies(obeys(square, &[float], kept)));
        }
    }
}

#[test]
fn conversions() {
    for (width, op) in widths().into_iter().flat_map(|it| [(it, Op::UiToFp), (it, Op::SiToFp)]) {
        let (a, signed) = (Input::new("x", width), op == Op::SiToFp);
        for ty in floats() {
            let (result, _) = run(op.into(), ty, &[(Type::int(width), a.member)]);
            let mut subject = Subject::new::<128>(format!("the classes of {op:?} to {ty}"), &[a]);
            let wide = if signed { a.member.resize_signed(128) } else { a.member.resize(128) };
            let name = if signed { "signed conversions" } else { "conversions" };
            subject.proof.assume(law(name, [wide, result], |proof, [number, like]| {
                proof.engine = Some(BY_BITS);
                let float = Term::apply(formulas::Kind::Float(op), like.width(), &[number]);
                let is_negative = number.sign() & terms().bool(signed);
                let most = if ty == Type::float(16) { 65504 } else { 1 << 127 };
                let is_small = !number.like(most).ult(is_negative.ite(-number, number));
                let is_finite = is_small | terms().bool(ty.width() > 32);
                let is_like =
                    float.sign().equals(is_negative) & float.is_zero().equals(number.is(0));
                is_stored(float)
                    & is_like
                    & !float.is_nan()
                    & is_finite.implies(!float.is_infinite())
            }));
            let rounds = |it: &Term| matches!(it.kind(), formulas::Kind::Float(_));
            subject.proof.hidden.extend(result.parts().into_iter().filter(rounds));
            subject.proof.show(&[], is_in(result, Classes::NUMBERS));
            subject.shows(|| {
                Some(is_in(result, Classes::of_conversion(&a.bounds::<128>(), signed, ty.width())))
            });
        }
    }
}
