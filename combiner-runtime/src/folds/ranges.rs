//! Two compares of one value with constants, joined by `and` or `or`, are one test of a range.

use ops::{Const, Flags, Op, Operation, Pred, Type, mask};

use super::masks;
use super::support::Planned;
use crate::analysis::Span;
use crate::inspect::Inspect;
use crate::plan::Term::{self, Old};
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("merge_ranges");

/// `root` is a condition.
#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.attempt(&INFO, root, &plan)
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let (is_and, first, second) = cx.host.logic(root)?;
    let result = merge(cx, is_and, first, second).or_else(|| {
        [(first, second), (second, first)].into_iter().find_map(|(inner, outer)| {
            let (_, a, b) =
                cx.host.logic(inner).filter(|&(same, ..)| same == is_and && cx.is_alone(inner))?;
            cx.note(inner);
            let (merged, rest) = [(a, b), (b, a)]
                .into_iter()
                .find_map(|(one, rest)| Some((merge(cx, is_and, one, outer)?, rest)))?;
            // A select hides the poison of its second condition, and must go on doing so.
            let hides_inner = cx.op(root) == Op::Select && inner == second;
            let order =
                if rest == a && !hides_inner { [Old(rest), merged] } else { [merged, Old(rest)] };
            join(cx, is_and, hides_inner || cx.op(inner) == Op::Select, order)
        })
    })?;
    cx.replace_if_no_larger(result)
}

fn join<H: Host>(
    cx: &mut Cx<'_, H>,
    is_and: bool,
    as_select: bool,
    [a, b]: [Term<H::Value>; 2],
) -> Planned<H> {
    if !as_select {
        return cx.binary(if is_and { Op::And } else { Op::Or }, a, b);
    }
    let ty = cx.type_of(a);
    let decided = cx.number(ty, (!is_and).into());
    cx.build(Op::Select.into(), ty, &if is_and { [a, b, decided] } else { [a, decided, b] })
}

/// The value that a compare tests, and where it gives `truth`.
fn tested<H: Host>(cx: &mut Cx<'_, H>, compare: H::Value, truth: bool) -> Option<(H::Value, Span)> {
    let (value, limit) =
        cx.host.with_constant(compare, Op::ICmp).filter(|(_, limit)| limit.ty().is_int())?;
    let pred = cx.host.operation(compare).pred;
    cx.note(compare);
    Some((value, Span::satisfying(if truth { pred } else { pred.inverse() }, limit)?))
}

/// The same, for the operand of a sum with a constant, or of a mask of the high bits.
fn beneath<H: Host>(cx: &Cx<'_, H>, (value, span): (H::Value, Span)) -> Option<(H::Value, Span)> {
    if let Some((base, offset)) = cx.host.with_constant(value, Op::Add) {
        return Some((base, span.minus(offset.bits())));
    }
    let (base, high) = cx.host.with_constant(value, Op::And)?;
    let (low, is_point) = ((!high).bits(), span.extent() == 0);
    let point = if is_point { span } else { span.complement()? };
    require(point.extent() == 0 && low & low.wrapping_add(1) == 0 && point.low & low == 0)?;
    let block = Span::new(span.width, point.low, point.low | low);
    Some((base, if is_point { block } else { block.complement()? }))
}

fn merge<H: Host>(cx: &mut Cx<'_, H>, is_and: bool, a: H::Value, b: H::Value) -> Planned<H> {
    merge_spans(cx, is_and, a, b).or_else(|| masks::merge(cx, is_and, a, b))
}

fn merge_spans<H: Host>(
    cx: &mut Cx<'_, H>,
    is_and: bool,
    first: H::Value,
    second: H::Value,
) -> Planned<H> {
    // An `and` is false on the union of where its parts are.
    let (a, b) = (tested(cx, first, !is_and)?, tested(cx, second, !is_and)?);
    let (under_a, under_b) = (beneath(cx, a), beneath(cx, b));
    let views = [(Some(a), Some(b)), (under_a, Some(b)), (Some(a), under_b), (under_a, under_b)];
    let ((value, x), (_, y)) =
        views.into_iter().find_map(|(a, b)| a.zip(b).filter(|(a, b)| a.0 == b.0))?;
    [a.0, b.0].into_iter().filter(|&part| part != value).for_each(|part| cx.note(part));

    let (ty, mut subject) = (cx.ty(first), Old(value));
    let union = match x.union(y) {
        Some(union) => union,
        None => {
            let bit = x.low ^ y.low;
            let is_plain = |span: Span| span.low <= span.high && span.extent() < bit;
            require(bit.is_power_of_two() && x.high ^ y.high == bit && x.extent() == y.extent())?;
            require(is_plain(x) && is_plain(y) && cx.is_alone(first) && cx.is_alone(second))?;
            subject = cx.binary_with(Op::And, subject, !bit)?;
            if x.low < y.low { x } else { y }
        }
    };
    match union.complement() {
        None => Some(cx.number(ty, (!is_and).into())),
        Some(rest) => test_of(cx, subject, if is_and { rest } else { union }, ty),
    }
}

/// Whether `subject` is in a span that is not full.
pub(super) fn test_of<H: Host>(
    cx: &mut Cx<'_, H>,
    mut subject: Term<H::Value>,
    span: Span,
    ty: Type,
) -> Planned<H> {
    let operand = cx.type_of(subject);
    let (all, sign) = (mask(span.width), Const::sign_bit(operand).bits());
    let (before, after) = (span.low.wrapping_sub(1), span.high.wrapping_add(1));
    let (pred, limit) = match (span.low, span.high) {
        _ if span.extent() == 0 => (Pred::EQ, span.low),
        _ if span.extent() == all - 1 => (Pred::NE, after),
        (low, _) if low == sign => (Pred::SLT, after),
        (_, high) if high == sign - 1 => (Pred::SGT, before),
        (0, _) => (Pred::ULT, after),
        (_, high) if high == all => (Pred::UGT, before),
        (low, _) => {
            subject = cx.binary_with(Op::Add, subject, low.wrapping_neg())?;
            (Pred::ULT, span.extent() + 1)
        }
    };
    let limit = cx.number(operand, limit);
    cx.build(Operation::compare(pred, Flags::NONE), ty, &[subject, limit])
}
