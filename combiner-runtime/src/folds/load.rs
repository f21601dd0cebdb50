//! A number or a vector that is loaded only to be cast is loaded in its final type.

use ops::Kind;

use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("cast_load");

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, cast: H::Value, load: H::Value) -> bool {
    let [to, from] = [cast, load].map(|value| cx.ty(value));
    let is_plain = to.lanes().is_vector() == from.lanes().is_vector()
        && [to, from].iter().all(|ty| ty.kind() < Kind::Ptr && ty.width().is_multiple_of(8));
    let replace = |cx: &mut crate::edit::Editor<'_, '_, H>| {
        let new = cx.insert_load(load, cx.ty(cast)).unwrap_or(cast);
        cx.replace_value(cast, new);
        new
    };
    is_plain
        && cx.host.use_count(load) == 1
        && cx.host.may_build_load(load)
        && cx.edit(&INFO, cast, replace)
}
