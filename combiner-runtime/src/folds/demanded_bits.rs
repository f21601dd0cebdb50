//! Where only some bits of a value matter, whatever makes the other bits can go.

use ops::{Op, Pred, mask};

use super::support::Planned;
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("demanded_bits");
const DEPTH: u32 = 6;

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let first = cx.host.operand(root, 0);
    // Only `and` and `or` can lose anything of their own, and only an instruction has parts to lose.
    let may_gain = match cx.op(root) {
        _ if !cx.ty(first).is_int() => false,
        Op::And | Op::Or => {
            let second = cx.host.operand(root, 1);
            !(is_blank(cx, first) && (is_mask(cx, second) || is_blank(cx, second)))
        }
        Op::FShl | Op::FShr => true,
        _ => cx.op(first).is_computed(),
    };
    may_gain && cx.attempt(&INFO, root, &plan)
}

/// Only an order with a constant may leave bits unread.
#[inline(always)]
pub(super) fn fold_compare<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    matches!(cx.host.operation(root).pred, Pred::SLT | Pred::SGT | Pred::ULT | Pred::UGT)
        && cx.is_constant(cx.host.operand(root, 1))
        && fold(cx, root)
}

/// Whether it has no parts, and none of its bits is known.
#[inline]
fn is_blank<H: Host>(cx: &mut Cx<'_, H>, value: H::Value) -> bool {
    let at = cx.at;
    !cx.op(value).is_computed() && cx.query().bits_at(value, at) == [0, 0]
}

/// Whether it is a constant with some bits set and some clear.
#[inline]
fn is_mask<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> bool {
    cx.host.splat(value).is_some_and(|mask| mask.is_true() && (!mask).is_true())
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let all = mask(cx.ty(root).width());
    let result = bypass(cx, root, all).or_else(|| rework(cx, root, all, DEPTH))?;
    cx.replace_if_no_larger(result)
}

/// Something simpler that equals `value` in the `wanted` bits, and is poison no more often.
fn simplify<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, wanted: u128, depth: u32) -> Planned<H> {
    let (op, ty) = (cx.op(value), cx.ty(value));
    require(op != Op::Const && wanted != mask(ty.width()))?;
    let [zero, one] = cx.known_bits(value);
    if wanted & !(zero | one) == 0 {
        return Some(cx.number(ty, one));
    }
    require(op.is_computed() && depth > 0)?;
    let noted = cx.now.matched.len();
    cx.note(value);
    let simpler = bypass(cx, value, wanted).or_else(|| {
        require(cx.is_alone(value)).and_then(|()| rework(cx, value, wanted, depth - 1))
    });
    if simpler.is_none() {
        cx.now.matched.truncate(noted);
    }
    simpler
}

/// The bits that can carry into the wanted ones.
fn up_to(wanted: u128) -> u128 {
    u128::MAX.unbounded_shr(wanted.leading_zeros())
}

/// The amount of a shift, if it is constant and in range.
fn amount<H: Host>(cx: &Cx<'_, H>, shift: H::Value) -> Option<u32> {
    let amount = cx.host.splat(cx.host.operand(shift, 1))?;
    (amount.bits() < amount.width().into()).then_some(amount.bits() as u32)
}

/// An existing value that has the wanted bits.
fn bypass<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, wanted: u128) -> Planned<H> {
    let (op, width) = (cx.op(value), cx.ty(value).width());
    match op {
        Op::And | Op::Or | Op::Xor | Op::Add | Op::Sub => {
            let [a, b] = cx.host.operands(value);
            let ([x_zero, x_one], [y_zero, y_one]) = (cx.known_bits(a), cx.known_bits(b));
            let (wanted, gives_a, gives_b) = match op {
                Op::And => (wanted, x_zero | y_one, y_zero | x_one),
                Op::Or => (wanted, x_one | y_zero, y_one | x_zero),
                Op::Xor => (wanted, y_zero, x_zero),
                Op::Add => (up_to(wanted), y_zero, x_zero),
                _ => (up_to(wanted), y_zero, x_zero & 1),
            };
            let kept =
                [(a, gives_a), (b, gives_b)].into_iter().find(|(_, gives)| wanted & !gives == 0);
            kept.map(|(operand, _)| Old(operand))
        }
        Op::AShr => {
            let source = cx.host.operand(value, 0);
            require(wanted & 1 == 0 && wanted & mask(width - cx.known(source).sign_bits()) == 0)?;
            Some(Old(source))
        }
        Op::SRem => {
            let (source, divisor) = cx.host.with_constant(value, op)?;
            require(divisor.bits().is_power_of_two() && wanted < divisor.bits())?;
            Some(Old(source))
        }
        _ => None,
    }
    .or_else(|| undone_shift(cx, value, wanted, true))
}

/// Two opposite shifts as one, where the bits that the first drops are not wanted.
fn undone_shift<H: Host>(
    cx: &mut Cx<'_, H>,
    outer: H::Value,
    wanted: u128,
    exactly: bool,
) -> Planned<H> {
    let (op, width) = (cx.op(outer), cx.ty(outer).width());
    require(matches!(op, Op::Shl | Op::LShr | Op::AShr))?;
    let inner = cx.host.operand(outer, 0);
    let first = cx.op(inner);
    require(matches!(
        (op, first),
        (Op::Shl, Op::LShr | Op::AShr) | (Op::LShr | Op::AShr, Op::Shl)
    ))?;
    let (by, back) = (amount(cx, inner)?, amount(cx, outer)?);
    let filled = if op == Op::Shl { mask(back) } else { !mask(width - back) };
    require(wanted & filled == 0 && (by == back || !exactly && cx.is_alone(inner)))?;
    cx.note(inner);
    let source = Old(cx.host.operand(inner, 0));
    match by.abs_diff(back) {
        0 => Some(source),
        net => cx.binary_with(if by > back { first } else { op }, source, net.into()),
    }
}

/// `value` built again more simply, or on a simpler operand.
fn rework<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, wanted: u128, depth: u32) -> Planned<H> {
    let (op, ty, first) = (cx.op(value), cx.ty(value), cx.host.operand(value, 0));
    let (width, from) = (ty.width(), cx.ty(first).width());
    let operand = |cx: &mut Cx<'_, H>, index, wanted: u128| {
        let operand = cx.host.operand(value, index);
        let simpler = simplify(cx, operand, wanted & mask(cx.ty(operand).width()), depth)?;
        cx.rebuild(value, index, simpler)
    };
    let shrink = |cx: &mut Cx<'_, H>, index, wanted: u128| {
        let constant = cx.host.splat(cx.host.operand(value, index))?.bits();
        require(constant & !wanted != 0)?;
        let shrunk = cx.number(ty, constant & wanted);
        cx.rebuild(value, index, shrunk)
    };
    match op {
        Op::And | Op::Or => {
            let deciding = usize::from(op == Op::Or);
            let by_x = cx.known_bits(first)[deciding];
            let by_y = cx.known_bits(cx.host.operand(value, 1))[deciding];
            operand(cx, 1, wanted & !by_x)
                .or_else(|| operand(cx, 0, wanted & !by_y))
                .or_else(|| shrink(cx, 1, if op == Op::And { wanted & !by_x } else { wanted }))
        }
        Op::Xor => operand(cx, 1, wanted).or_else(|| operand(cx, 0, wanted)).or_else(|| {
            let constant = cx.host.splat(cx.host.operand(value, 1))?;
            require(constant.signed() != -1)?;
            match wanted & !constant.bits() {
                0 => cx.binary_with(Op::Xor, Old(first), !0),
                _ => shrink(cx, 1, wanted),
            }
        }),
        Op::Add | Op::Sub | Op::Mul => {
            let low = up_to(wanted);
            (0..2).rev().find_map(|index| {
                let shrinks = op != Op::Mul;
                operand(cx, index, low)
                    .or_else(|| require(shrinks).and_then(|()| shrink(cx, index, low)))
            })
        }
        Op::Shl | Op::LShr | Op::AShr => {
            let read = match (op, amount(cx, value)) {
                (Op::Shl, None) => up_to(wanted),
                (_, None) => !mask(wanted.trailing_zeros()),
                (Op::Shl, Some(by)) if cx.flags(value).is_empty() => wanted >> by,
                // What the flags say of the high bits is worth more than simplifying them.
                (Op::Shl, Some(by)) => wanted >> by | !mask(width - by - 1),
                (Op::LShr, Some(by)) => wanted << by,
                (_, Some(by)) if by > 0 && wanted & !mask(width - by) == 0 => {
                    let exact = Op::LShr.with(cx.flags(value));
                    return cx.build(exact, ty, &[Old(first), Old(cx.host.operand(value, 1))]);
                }
                (_, Some(by)) => wanted << by | 1 << (width - 1),
            };
            undone_shift(cx, value, wanted, false).or_else(|| operand(cx, 0, read))
        }
        Op::Trunc if cx.flags(value).is_empty() || wanted != mask(width) => operand(cx, 0, wanted),
        Op::ZExt => operand(cx, 0, wanted),
        Op::SExt if wanted & !mask(from) == 0 => cx.build(Op::ZExt.into(), ty, &[Old(first)]),
        Op::SExt => operand(cx, 0, wanted | 1 << (from - 1)),
        Op::Select => operand(cx, 2, wanted).or_else(|| operand(cx, 1, wanted)),
        Op::BSwap => operand(cx, 0, wanted.swap_bytes() >> (128 - width)),
        Op::BitReverse => operand(cx, 0, wanted.reverse_bits() >> (128 - width)),
        Op::FShl | Op::FShr => {
            let Some(by) = cx.host.splat(cx.host.operand(value, 2)) else {
                require(width.is_power_of_two())?;
                return operand(cx, 2, u128::from(width - 1));
            };
            let by = (by.bits() % u128::from(width)) as u32;
            let (left, low) =
                (if op == Op::FShl { by } else { width - by }, cx.host.operand(value, 1));
            require(by != 0)?;
            match (wanted >> left, wanted << (width - left) & mask(width)) {
                (_, 0) => cx.binary_with(Op::Shl, Old(first), left.into()),
                (0, _) => cx.binary_with(Op::LShr, Old(low), (width - left).into()),
                // A rotation is worth keeping as one.
                _ if first == low => None,
                (of_high, of_low) => operand(cx, 0, of_high).or_else(|| operand(cx, 1, of_low)),
            }
        }
        Op::ICmp => {
            let limit =
                cx.host.splat(cx.host.operand(value, 1)).filter(|limit| limit.ty().is_int())?;
            let read = match (cx.host.operation(value).pred, limit.signed()) {
                (Pred::SLT, 0) | (Pred::SGT, -1) => 1 << (from - 1),
                (Pred::UGT, _) => !mask(limit.bits().trailing_ones()),
                (Pred::ULT, _) => !mask(limit.bits().trailing_zeros()),
                _ => return None,
            };
            operand(cx, 0, read)
        }
        _ => None,
    }
}
