//! A strong `cmpxchg` succeeds exactly when it loads what it expects.

use ops::{Op, Pred, Type};

use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("cmpxchg_success");

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let [a, b] = cx.host.operands(root);
    let (loaded, exchange) = [(a, b), (b, a)].into_iter().find_map(|(loaded, expected)| {
        let (exchange, field) = cx.host.with_constant(loaded, Op::ExtractValue)?;
        let is_it = cx.op(exchange) == Op::CmpXchg
            && !field.is_true()
            && cx.host.operand(exchange, 1) == expected;
        is_it.then_some((loaded, exchange))
    })?;
    let pred = cx.host.operation(root).pred;
    require(matches!(pred, Pred::EQ | Pred::NE) && cx.ty(root) == Type::BOOL)?;
    require(cx.attempt(&INFO, root, &|cx, _| {
        cx.note(loaded);
        cx.note(exchange);
        let field = cx.number(Type::int(32), 1);
        let success = cx.build(Op::ExtractValue.into(), Type::BOOL, &[Old(exchange), field])?;
        let result = if pred == Pred::EQ { success } else { cx.binary_with(Op::Xor, success, 1)? };
        cx.replace_if_no_larger(result)
    }))
}
