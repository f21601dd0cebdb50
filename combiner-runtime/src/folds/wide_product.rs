//! A product that is widened only to see whether it overflows, and whose low half is used too.

use ops::{Flags, Op, Pred, Type, mask};

use super::support::Values;
use crate::inspect::Inspect;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("shared_wide_product");
const MAX_USES: usize = 8;

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let (product, limit) = cx.host.with_constant(root, Op::ICmp)?;
    require(cx.op(product) == Op::Mul && (2..=MAX_USES).contains(&cx.host.use_count(product)))?;
    let extended: [_; 2] = cx.host.operands(product);
    require(extended.iter().all(|&factor| cx.op(factor) == Op::ZExt))?;
    let factors = extended.map(|factor| cx.host.operand(factor, 0));
    let [a, b] = factors.map(|factor| cx.ty(factor));
    let (wide, narrow) = (cx.ty(product), if a.width() < b.width() { b } else { a });
    require(a.width() + b.width() <= wide.width() || cx.flags(product).contains(Flags::NUW))?;
    let low = mask(narrow.width());
    let overflows = match cx.host.operation(root).pred {
        Pred::UGT if limit.bits() == low => true,
        Pred::ULT if limit.bits() == low + 1 => false,
        _ => return None,
    };
    let others: Values<_> = cx.host.users(product).filter(|&user| user != root).collect();
    require(others.iter().all(|&user| match cx.host.with_constant(user, Op::And) {
        _ if !cx.worklist.contains(&*cx.host, user) => false,
        Some((_, kept)) => kept.bits() <= low,
        None => cx.op(user) == Op::Trunc && cx.ty(user).width() <= narrow.width(),
    }))?;
    let (pair, truth) = (narrow.pair(), cx.ty(root));
    let built = [
        (Op::UMulOverflow, pair, narrow),
        (Op::ExtractValue, narrow, pair),
        (Op::ExtractValue, truth, pair),
        (Op::ZExt, wide, narrow),
        (Op::Xor, truth, truth),
    ];
    require(built.iter().all(|&(op, ty, from)| cx.host.supports(op, ty, from)))?;
    require([a, b].iter().all(|&ty| ty == narrow || cx.host.supports(Op::ZExt, narrow, ty)))?;
    require(cx.edit(&INFO, root, |cx| {
        let factors = factors.map(|factor| match cx.ty(factor) == narrow {
            true => factor,
            false => cx.insert(product, Op::ZExt.into(), narrow, &[factor]),
        });
        let pair = cx.insert(product, Op::UMulOverflow.into(), narrow.pair(), &factors);
        let [value, mut result] = [0, 1].map(|field| {
            let index = cx.number_value(Type::int(32), field as u128);
            cx.insert(product, Op::ExtractValue.into(), narrow.field(field), &[pair, index])
        });
        let value = cx.insert(product, Op::ZExt.into(), wide, &[value]);
        for user in others {
            cx.set_flags(user, Flags::NONE);
            cx.set_operand(user, 0, value);
        }
        if !overflows {
            let ty = cx.ty(root);
            let truth = cx.number_value(ty, 1);
            result = cx.insert(root, Op::Xor.into(), cx.ty(root), &[result, truth]);
        }
        cx.replace_value(root, result);
        result
    }))
}
