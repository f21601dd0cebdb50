//! Chains of `insertvalue` and `extractvalue`, in aggregates of any type.

use ops::{Kind, Lane, Op};

use super::support::Values;
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

pub(super) const EXTRACT: RuleInfo<'static> = RuleInfo::fold("extract_inserted");
const INSERT: RuleInfo<'static> = RuleInfo::fold("insert_chain");
const CHOICE: RuleInfo<'static> = RuleInfo::fold("opaque_choice");
/// How many insertions are looked through.
pub(super) const DEPTH: usize = 16;

#[inline(never)]
pub(super) fn fold_extract<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.attempt(&EXTRACT, root, &|cx, root| {
        let ([first, field], ty) = (cx.host.operands(root), cx.ty(root));
        let mut aggregate = first;
        for depth in 0.. {
            if cx.op(aggregate) != Op::InsertValue {
                break;
            }
            // A longer chain is walked once for all its extractions, or not at all.
            require(depth <= DEPTH)?;
            cx.note(aggregate);
            let [rest, member, place] = cx.host.operands(aggregate);
            if cx.host.splat(place) == cx.host.splat(field) {
                return cx.replace_if_no_larger(Old(member));
            }
            aggregate = rest;
        }
        let result = match cx.host.only_lane(aggregate) {
            Some(lane) if cx.ty(aggregate).kind() == Kind::Opaque => cx.vector(ty, &[lane]),
            _ if let Some(member) = constant_field(cx, aggregate, field) => Old(member),
            _ if aggregate == first => return None,
            _ => cx.build(Op::ExtractValue.into(), ty, &[Old(aggregate), Old(field)])?,
        };
        cx.replace_if_no_larger(result)
    })
}

/// A field of a constant whose fields differ.
pub(super) fn constant_field<H: Host>(
    cx: &mut Cx<'_, H>,
    aggregate: H::Value,
    field: H::Value,
) -> Option<H::Value> {
    let index = cx.host.splat(field).filter(|_| cx.op(aggregate) == Op::Opaque)?;
    cx.host.constant_field(aggregate, index.bits().try_into().ok()?)
}

#[inline(never)]
pub(super) fn fold_insert<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.attempt(&INSERT, root, &|cx, root| {
        let [rest, member, field] = cx.host.operands(root);
        let changes_nothing = cx.host.is_poison(member)
            || cx.host.only_lane(member) == Some(Lane::Undef)
                && cx.host.only_lane(rest) == Some(Lane::Undef);
        let result = match rebuilt(cx, root) {
            Some(source) => Old(source),
            None if changes_nothing => Old(rest),
            None => {
                let rest = without(cx, rest, field, DEPTH)?;
                cx.rebuild(root, 0, rest)?
            }
        };
        cx.replace_if_no_larger(result)
    })
}

/// A chain of insertions, less the one into `field`.
fn without<H: Host>(
    cx: &mut Cx<'_, H>,
    chain: H::Value,
    field: H::Value,
    depth: usize,
) -> super::support::Planned<H> {
    require(cx.op(chain) == Op::InsertValue && depth > 0)?;
    cx.note(chain);
    let [rest, _, place] = cx.host.operands(chain);
    if cx.host.splat(place) == cx.host.splat(field) {
        return Some(Old(rest));
    }
    require(cx.is_alone(chain))?;
    let rest = without(cx, rest, field, depth - 1)?;
    cx.rebuild(chain, 0, rest)
}

/// The aggregate that a chain puts together again from its own fields.
fn rebuilt<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<H::Value> {
    let source = cx
        .host
        .first_operand(cx.host.operand(root, 1))
        .filter(|&source| cx.ty(source) == cx.ty(root))?;
    let (mut chain, mut filled) = (root, Values::new());
    for _ in 0..DEPTH {
        if chain == source || cx.op(chain) != Op::InsertValue {
            break;
        }
        let [rest, member, field] = cx.host.operands(chain);
        if !filled.contains(&cx.host.splat(field)) {
            require(
                cx.op(member) == Op::ExtractValue && cx.host.operands(member) == [source, field],
            )?;
            filled.push(cx.host.splat(field));
            cx.note(member);
        }
        cx.note(chain);
        chain = rest;
    }
    let is_whole = match cx.ty(root) {
        ty if ty.kind() == Kind::Pair => filled.len() == 2,
        ty => !cx.host.has_field(ty, filled.len()),
    };
    (chain == source || cx.host.is_poison(chain) || is_whole).then_some(source)
}

/// A `select` or a `freeze` that has no choice to make, in a type that no rule is proved for.
#[inline(never)]
pub(super) fn fold_choice<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let first = cx.host.operand(root, 0);
    let result = if cx.op(root) == Op::Freeze {
        cx.query().is_well_defined(first).then_some(first)?
    } else {
        let [_, yes, no] = cx.host.operands(root);
        match cx.host.only_lane(first) {
            Some(lane) => {
                if lane == Lane::Bits(1) {
                    yes
                } else {
                    no
                }
            }
            None if yes == no || cx.host.is_poison(no) => yes,
            None => cx.host.is_poison(yes).then_some(no)?,
        }
    };
    require(cx.substitute(&CHOICE, root, result))
}
