//! A whole expression under a cast is computed in the cast's type instead.

use ops::{Op, Type, mask};

use super::support::Planned;
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const NARROW: RuleInfo<'static> = RuleInfo::fold("narrow_expression");
const WIDEN: RuleInfo<'static> = RuleInfo::fold("widen_expression");
const DEPTH: u32 = 8;

#[inline(always)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let source = cx.host.operand(root, 0);
    cx.is_alone(source) && !is_cast(cx.op(source)) && fold_expression(cx, root, source)
}

#[inline(never)]
fn fold_expression<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, source: H::Value) -> bool {
    cx.ty(source).is_int()
        && cx.ty(root).is_int()
        && cx.may_retype(cx.ty(source), cx.ty(root))
        && cx.attempt(if cx.op(root) == Op::Trunc { &NARROW } else { &WIDEN }, root, &plan)
}

fn is_cast(op: Op) -> bool {
    matches!(op, Op::Trunc | Op::ZExt | Op::SExt)
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let (op, to, mut source) = (cx.op(root), cx.ty(root), cx.host.operand(root, 0));
    let from = cx.ty(source).width();
    // The mask that ends a `zext` can also clear what a last `lshr` brings down.
    let shift = cx
        .host
        .with_constant(source, Op::LShr)
        .filter(|(_, by)| op == Op::ZExt && by.bits() < from.into());
    if let Some((shifted, _)) = shift {
        cx.note(source);
        source = shifted;
    }
    let mut walk = Walk { to, meets_its_type: false };
    let mut result = walk.resize(cx, source, DEPTH)?;
    require(op == Op::Trunc || walk.meets_its_type)?;
    if op == Op::ZExt {
        let by = shift.map_or(0, |(_, by)| by.bits());
        if by != 0 {
            result = cx.binary_with(Op::LShr, result, by)?;
        }
        result = cx.binary_with(Op::And, result, mask(from) >> by)?;
    } else if op == Op::SExt {
        let spare = (to.width() - from).into();
        result = cx.binary_with(Op::Shl, result, spare)?;
        result = cx.binary_with(Op::AShr, result, spare)?;
    }
    cx.replace_if_no_larger(result)
}

struct Walk {
    to: Type,
    /// Some leaf is a cast from the new type, which so falls away.
    meets_its_type: bool,
}

impl Walk {
    /// A value of the new type that agrees with `value` in the low bits that both have.
    fn resize<H: Host>(&mut self, cx: &mut Cx<'_, H>, value: H::Value, depth: u32) -> Planned<H> {
        let (op, to) = (cx.op(value), self.to);
        if op == Op::Const {
            return cx.build(Op::SExtOrTrunc.into(), to, &[Old(value)]);
        }
        let first = cx.host.first_operand(value)?;
        cx.note(value);
        if is_cast(op) && cx.ty(first) == to {
            self.meets_its_type = true;
            return Some(Old(first));
        }
        require(cx.is_alone(value) && depth > 0)?;
        match op {
            Op::Trunc | Op::ZExt | Op::SExt => {
                let cast = if op == Op::SExt { Op::SExtOrTrunc } else { Op::ZExtOrTrunc };
                require(cx.ty(first).is_int())?;
                cx.build(cast.into(), to, &[Old(first)])
            }
            Op::Select => {
                let yes = self.resize(cx, cx.host.operand(value, 1), depth - 1)?;
                let no = self.resize(cx, cx.host.operand(value, 2), depth - 1)?;
                cx.build(op.into(), to, &[Old(first), yes, no])
            }
            _ => {
                require(op <= Op::Xor || (Op::SMin..=Op::UMax).contains(&op))?;
                let second = cx.host.operand(value, 1);
                let a = self.resize(cx, first, depth - 1)?;
                let b = self.resize(cx, second, depth - 1)?;
                require(self.keeps_low_bits(cx, op, first, second))?;
                cx.binary(op, a, b)
            }
        }
    }

    /// Whether `a op b` has the same low bits in either type.
    fn keeps_low_bits<H: Host>(
        &self,
        cx: &mut Cx<'_, H>,
        op: Op,
        a: H::Value,
        b: H::Value,
    ) -> bool {
        let (from, to) = (cx.ty(a).width(), self.to.width());
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor => return true,
            Op::Shl if to > from => return cx.host.splat(b).is_some_and(|by| by.signed() >= 0),
            _ if to > from => return false,
            _ => {}
        }
        let (x, y) = (cx.known(a), cx.known(b));
        let is_short = y.uhi < to.into();
        match op {
            Op::Shl => is_short,
            Op::LShr => is_short && x.possible() >> to & mask(y.uhi as u32) == 0,
            Op::AShr => is_short && x.sign_bits() > from - to,
            // A divisor that is poison only in the wide type was undefined behaviour already.
            Op::UDiv | Op::URem | Op::UMin | Op::UMax => x.uhi.max(y.uhi) <= mask(to),
            Op::SMin | Op::SMax => x.sign_bits().min(y.sign_bits()) > from - to,
            _ => false,
        }
    }
}
