//! The rewrites made as a term is built. Each keeps its value at all widths and values.

use ops::Op;

use super::Kind::{self, *};
use super::{Term, Width, powers};

impl<'t> Term<'t> {
    /// The simplest term known for an operation with at least one operand.
    pub fn apply(kind: Kind, width: Width, args: &[Term<'t>]) -> Term<'t> {
        let (terms, mut sorted) = (args[0].terms, args.to_vec());
        if !terms.simplifies || terms.is_full() {
            return terms.intern(kind, width, args);
        }
        terms.steps.update(|steps| steps + 1);
        if matches!(kind, And | Or | Xor | Eq | Add | Mul | Wraps(Op::Add | Op::Mul, _)) {
            sorted.sort_by_key(|arg| (arg.value().is_some(), arg.id));
        }
        let simpler = match sorted[..] {
            [condition, yes, no] => choice(condition, yes, no),
            [a, ..] if a.is_bool() && !kind.is_gate() => of_bits(kind, width, &sorted),
            [a] => one(kind, width, a),
            [a, b] => (constants(kind, a, b))
                .or_else(|| with_constant(kind, a, b.value()?))
                .or_else(|| two(kind, a, b)),
            _ => None,
        };
        (simpler.or_else(|| lifted(kind, width, &sorted)))
            .or_else(|| powers::simplify(kind, &sorted))
            .unwrap_or_else(|| terms.intern(kind, width, &sorted))
    }
}

fn choice<'t>(condition: Term<'t>, yes: Term<'t>, no: Term<'t>) -> Option<Term<'t>> {
    let under = |arm: Term<'t>, at| {
        if arm.kind() == Ite && arm.arg(0) == condition { arm.arg(at) } else { arm }
    };
    Some(match condition.kind() {
        Const(0) => no,
        Const(_) => yes,
        _ if yes == no => yes,
        _ if yes.is_bool() => condition & yes | !condition & no,
        Not => condition.arg(0).ite(no, yes),
        _ if (under(yes, 1), under(no, 2)) != (yes, no) => {
            condition.ite(under(yes, 1), under(no, 2))
        }
        _ => return None,
    })
}

/// Any operation on single bits is a gate.
fn of_bits<'t>(kind: Kind, width: Width, args: &[Term<'t>]) -> Option<Term<'t>> {
    let (a, b) = (args[0], args[args.len() - 1]);
    let constant = |value| a.terms.constant(width, value);
    Some(match kind {
        Eq => !(a ^ b),
        Add | Sub => a ^ b,
        Mul | Wraps(Op::Add, _) | Wraps(Op::Mul, true) => a & b,
        Ult | Wraps(Op::Sub, _) => !a & b,
        Slt | URem | SRem | Shl | LShr => a & !b,
        UDiv | SDiv => a | !b,
        AShr | Ctpop | BitReverse => a,
        Ctlz | Cttz => !a,
        Wraps(Op::Mul, false) => constant(0),
        Wraps(Op::Shl, _) => b,
        ZExt => a.ite(constant(1), constant(0)),
        SExt => a.ite(constant(-1), constant(0)),
        _ => return None,
    })
}

/// Moves a choice between constants out of an operation, if that leaves less to compute.
fn lifted<'t>(kind: Kind, width: Width, args: &[Term<'t>]) -> Option<Term<'t>> {
    let is_costly = kind.is_product() || kind.is_shift() || kind.counts_bits();
    let gains = |arg: &Term<'t>| {
        let constants = arg.args().filter(|arm| arm.value().is_some()).count();
        let is_alone = args.iter().all(|other| other == arg || other.value().is_some());
        arg.kind() == Ite && constants == 2 && (is_costly || is_alone)
    };
    let choice = *args.iter().find(|arg| kind != Ite && gains(arg))?;
    let [yes, no] = [1, 2].map(|at| {
        let arm = |&arg: &Term<'t>| if arg == choice { choice.arg(at) } else { arg };
        Term::apply(kind, width, &args.iter().map(arm).collect::<Vec<_>>())
    });
    Some(choice.arg(0).ite(yes, no))
}

fn one(kind: Kind, width: Width, a: Term<'_>) -> Option<Term<'_>> {
    let constant = |value| a.terms.constant(width, value);
    Some(match (kind, a.kind()) {
        (Not, Const(value)) => constant(!value),
        (Not | BSwap | BitReverse, inner) if inner == kind => a.arg(0),
        (Trunc, _) if width == Width::BOOL => a.is_odd(),
        (Trunc, Const(value)) => constant(value),
        (ZExt, Const(_)) => constant(a.unsigned()?),
        (SExt, Const(_)) => constant(a.signed()?),
        (ZExt | SExt | Trunc, ZExt) | (Trunc, Trunc) => a.arg(0).resize(false, width)?,
        (SExt | Trunc, SExt) => a.arg(0).resize(true, width)?,
        (ZExt, _) => {
            let (of, less) = a.as_count()?;
            a.terms.count(width, of).0.plus(-i128::from(less))
        }
        (Trunc, Count(of)) => a.terms.count(width, of).0,
        (BSwap | BitReverse, Const(0 | -1)) => a,
        (BSwap | BitReverse, inner) if inner.is_gate() => a.with_args(|arg| arg.unary(kind)),
        (Ctpop, BSwap | BitReverse) => a.arg(0).unary(Ctpop),
        (Ctpop, Not) => a.count() - a.arg(0).unary(Ctpop),
        (Ctpop, ZExt) => a.arg(0).unary(Ctpop).resize(false, width)?,
        _ => return None,
    })
}

fn constants<'t>(kind: Kind, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let (x, y, truth) = (a.value()?, b.value()?, |value| Some(a.terms.bool(value)));
    let amount = || u32::try_from(b.unsigned()?).ok().filter(|&it| it < 127);
    let value = match kind {
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        Add => x.checked_add(y)?,
        Sub => x.checked_sub(y)?,
        Mul => x.checked_mul(y)?,
        Shl => x.checked_mul(1 << amount()?)?,
        LShr => a.unsigned()? >> amount()?,
        AShr => a.signed()? >> amount()?,
        Eq if x != y && (x ^ y).trailing_zeros() < a.least_width() => return truth(false),
        Ult => return truth((a.signed()? as u128) < b.signed()? as u128),
        Slt => return truth(a.signed()? < b.signed()?),
        _ => return None,
    };
    Some(a.like(value))
}

fn with_constant(kind: Kind, a: Term<'_>, value: i128) -> Option<Term<'_>> {
    let never = a.terms.bool(false);
    Some(match (kind, value) {
        (Or | Xor | Add | Sub | Shl | LShr | AShr | URem | SRem, 0) => a,
        (And, -1) | (Mul | UDiv | SDiv, 1) => a,
        (And | Mul, 0) | (Or, -1) => a.like(value),
        (URem, 1) | (SRem, 1 | -1) => a.like(0),
        (Xor, -1) => !a,
        (Mul | SDiv, -1) => a.negated(),
        (UDiv, -1) => a.is(-1).ite(a.like(1), a.like(0)),
        (Ult | Wraps(..), 0) | (Wraps(Op::Mul, false), 1) => never,
        (Wraps(Op::Mul, true), -1) => a.equals(a.least()),
        (Wraps(Op::Mul, false), -1) => a.like(1).less(false, a),
        (Ult, 1) => a.is(0),
        (Sub, _) => a.plus(value.checked_neg()?),
        (Add, _) if a.kind() == Add => a.arg(0).plus(a.arg(1).value()?.checked_add(value)?),
        (Eq, 0) if matches!(a.kind(), Sub | Xor) => a.arg(0).equals(a.arg(1)),
        (Eq, 0) if a.kind() == LShr => (a.arg(0) & !a.arg(1).low_mask()).is(0),
        (Eq, 0 | -1) if matches!(a.kind(), BSwap | BitReverse) => a.arg(0).is(value),
        (Eq, 0) if a.as_count().is_some_and(|(of, less)| less < a.terms.widths.least(of)) => never,
        (Eq, _) if a.kind() == Add => a.arg(0).is(value.checked_sub(a.arg(1).value()?)?),
        (Eq, _) if a.kind() == Not => a.arg(0).is(!value),
        _ => return None,
    })
}

fn two<'t>(kind: Kind, a: Term<'t>, b: Term<'t>) -> Option<Term<'t>> {
    let truth = |value| a.terms.bool(value);
    let opposite = b.kind() == Not && b.arg(0) == a;
    let is_top = b.as_count() == Some((b.width(), 1));
    Some(match (kind, a.kind()) {
        (And | Or, _) if a == b => a,
        (Xor | Sub | URem | SRem, _) if a == b => a.like(0),
        (Eq | Ult | Slt, _) if a == b => truth(kind == Eq),
        (And, _) if opposite => a.like(0),
        (Or | Xor, _) if opposite => a.like(-1),
        (Xor, Not) => !(a.arg(0) ^ b),
        (Xor, _) if b.kind() == Not => !(a ^ b.arg(0)),
        (Sub, Const(-1)) => !b,
        (Mul, And) if a.arg(1).value() == Some(1) => a.arg(0).is_odd().ite(b, b.like(0)),
        (Shl | LShr | AShr | URem | SRem, Const(0)) | (AShr, Const(-1)) => a,
        (Ult, Const(0)) => !b.is(0),
        (Ult, Const(-1)) => truth(false),
        (Shl, _) if is_top => a.is_odd().ite(a.least(), a.like(0)),
        (LShr, _) if is_top => a.sign().ite(a.like(1), a.like(0)),
        (AShr, _) if is_top => a.sign().ite(a.like(-1), a.like(0)),
        (Shl, LShr | AShr) if a.arg(1) == b => a.arg(0) & !b.low_mask(),
        (Eq, Not | BSwap | BitReverse) if b.kind() == a.kind() => a.arg(0).equals(b.arg(0)),
        // One of the two ways to write it is chosen.
        (Eq, _) if b.kind() == BSwap && a.is_var() && b.arg(0).is_var() && a.id > b.arg(0).id => {
            b.arg(0).equals(a.unary(BSwap))
        }
        (UDiv | URem, ZExt) if b.kind() == ZExt && a.arg(0).width() == b.arg(0).width() => {
            let narrow = a.arg(0).binary(kind, b.arg(0)).resize(false, a.width())?;
            if kind == UDiv { b.is(0).ite(a.like(-1), narrow) } else { narrow }
        }
        (SDiv | SRem, _) if b.kind() == Sub && b.arg(0).is_false() => {
            // Only 0 and the least number are their own negations.
            let (plain, is_same) =
                (a.binary(kind, b.arg(1)), b.arg(1).is(0) | b.arg(1).equals(b.least()));
            if kind == SRem { plain } else { is_same.ite(plain, plain.negated()) }
        }
        (Ult, _) => {
            let ((width, less), widths) = (b.as_count()?, &a.terms.widths);
            let is_below = match a.as_count() {
                Some((of, own)) if of == width => return Some(truth(own > less)),
                Some((of, own)) => widths.order(of, width)?.is_lt() && own >= less,
                None => a.unsigned()? < i128::from(widths.least(width) - less),
            };
            is_below.then(|| truth(true))?
        }
        _ => return None,
    })
}
