//! The bounds of a shift hold it.

use ops::Op;
use transfer::{Integer, shifts};
use verify::formulas::Kind;

use crate::binary::{Binary, at_once, each_binary};
use crate::claims::{Claim, Input, Part, Subject};
use crate::engines::BY_CASES;
use crate::narrow::{equal, low};
use crate::paths::explore;
use crate::proof::Proof;
use crate::store::{Term, terms};
use crate::symbol::Unsigned;
use crate::widths::proofs;
use crate::{laws, meaning};

proofs!(shifts_left, shifts_right, funnel_shifts);

fn shifts_left<const N: u32>(width: u32) {
    each_binary::<N>(&[Op::Shl], width, of_shift::<N>);
    each_binary::<N>(&[Op::UShlSat, Op::SShlSat], width, at_once);
}

fn shifts_right<const N: u32>(width: u32) {
    each_binary::<N>(&[Op::LShr, Op::AShr], width, of_shift::<N>);
}

/// The steps for a shift. Its bits are proved for the true amount, and then that is one of those tried.
fn of_shift<const N: u32>(
    &Binary { operation, a, b, result }: &Binary,
    proof: &mut Proof,
    claim: &mut Claim,
) {
    let (width, defined) = (result.width(), proof.defined.unwrap());
    let formulas = [&[claim.goal, defined][..], &claim.conditions].concat();
    let (amount, least) = (Unsigned::holding(b.member), Unsigned::holding(b.ulo));
    let most = low(Unsigned::<N>::holding(b.uhi).min((width - 1).into()).term(), width);
    if (operation.op, claim.part) == (Op::Shl, Part::Signed) {
        return laws::order_shifts(proof, [a.member, a.slo, a.shi], [b.member, b.ulo, most]);
    }
    let Part::Bits(side, bits) = claim.part else {
        // That a shift right loses nothing rests on a mask for the most.
        let mask = result.like(u128::MAX) << most;
        if Term::all_parts(formulas.iter().copied()).contains(&mask)
            && claim.goal.variables().len() <= 2
        {
            proof.assume(laws::longer_masks(b.member, most));
            proof.assume(laws::lossless(
                if operation.op == Op::AShr { Kind::AShr } else { Kind::LShr },
                a.member,
                b.member,
            ));
            proof.hidden.extend([result, result.like(u128::MAX) << b.member]);
            proof.hidden.push(mask);
            return;
        }
        return laws::order_powers(proof, &formulas, width);
    };
    let at = |by: Unsigned<N>| {
        let bits = || shifts::shifted_bits(operation.op, operation.flags, &a.bounds(), by);
        let tree = explore(bits).map(|bits| bits.map(|it| low(it.term(), width)));
        let [(_, &bits)] = tree.paths()[..] else { panic!("`shifted_bits` branches") };
        bits
    };
    let tried = (0..shifts::FEW).map(|step| least.wrapping_add(step.into())).chain([least]);
    let tried: Vec<_> = tried.map(|by| (at(by), equal(by.term(), amount.term()))).collect();
    let parts = bits.parts();
    if !tried.iter().any(|it| parts.contains(&it.0[side])) {
        return;
    }
    let exact = Proof { engine: Some(BY_CASES), ..proof.clone() };
    exact.show(&[defined], ([result, !result][side] & at(amount)[side]).is(0));
    // One function of equal arguments has equal results.
    claim.goal = when_true(bits, &|bits| {
        terms().any(tried.iter().filter(|it| it.0[side] == bits).map(|it| it.1))
    });
}

/// A condition under which all that `bits` claim is true, given such conditions for some parts.
fn when_true(bits: Term, known: &dyn Fn(Term) -> Term) -> Term {
    let of = |index| when_true(bits.arg(index), known);
    match bits.kind() {
        _ if !known(bits).is_false() => known(bits),
        Kind::And => of(0) | of(1),
        Kind::Or => of(0) & of(1),
        Kind::Ite => bits.arg(0).ite(of(1), of(2)),
        Kind::SignExtend if bits.arg(0).width() == 1 => !bits.arg(0),
        _ => terms().bool(bits.is_false()),
    }
}

fn funnel_shifts<const N: u32>(width: u32) {
    let inputs @ [a, b, c] = ["x", "y", "z"].map(|name| Input::new(name, width));
    for op in [Op::FShl, Op::FShr] {
        let shifted = |low| meaning::integer(op.into(), width, &[a.member, low, c.member]).0;
        let function = || shifts::funnel::<Unsigned<N>>(op, &a.bounds(), &b.bounds(), &c.bounds());
        let mut subject = Subject::new::<N>(op.name(), &inputs);
        subject.proof.engine = Some(BY_CASES);
        subject.bounds_by_parts(shifted(b.member), function, |proof, claim| {
            if width > 1 {
                proof.show(&claim.conditions, c.member.equals(c.ulo));
                claim.goal = claim.goal.replace([(c.member, c.ulo)]);
            }
        });
        subject.bounds(shifted(a.member), || shifts::rotated(&a.bounds::<N>()));
    }
}
