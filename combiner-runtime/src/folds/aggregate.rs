//! Chains of `insertvalue` and `extractvalue`, in aggregates of any type.

use ops::{Kind, Lane, Lanes, Op, Type};

use super::support::{Values, listed};
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

pub(super) const EXTRACT: RuleInfo<'static> = RuleInfo::fold("extract_inserted");
const INSERT: RuleInfo<'static> = RuleInfo::fold("insert_chain");
const CHOICE: RuleInfo<'static> = RuleInfo::fold("opaque_choice");
/// How many insertions are looked through.
pub(super) const DEPTH: usize = 16;

/// The indices of an `extractvalue` or an `insertvalue`.
fn path<H: Host>(cx: &Cx<'_, H>, indices: H::Value) -> Values<Lane> {
    listed((0..cx.lanes(indices).count()).map(|at| cx.host.lane_of(indices, at)))
}

#[inline(never)]
pub(super) fn fold_extract<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.attempt(&EXTRACT, root, &|cx, root| {
        let ([first, field], ty) = (cx.host.operands(root), cx.ty(root));
        let wanted = path(cx, field);
        let result = if cx.op(first) == Op::Select && !cx.may_flip_zero(first) {
            cx.note(first);
            let [condition, yes, no] = cx.host.operands(first);
            let [yes, no] =
                [yes, no].map(|arm| member(cx, arm, &wanted, ty).filter(|it| it.1.is_empty()));
            cx.build(Op::Select.into(), ty, &[Old(condition), Old(yes?.0), Old(no?.0)])?
        } else {
            match member(cx, first, &wanted, ty)? {
                (found, []) => Old(found),
                (holder, rest) => {
                    let count = if rest.len() == 1 { 0 } else { rest.len() as u16 };
                    let rest = cx.vector(Type::int(32).with_lanes(Lanes::fixed(count)), rest);
                    cx.build(Op::ExtractValue.into(), ty, &[Old(holder), rest])?
                }
            }
        };
        cx.replace_if_no_larger(result)
    })
}

/// The member of type `ty` at `wanted`, or else the nearest aggregate that holds it, and where.
fn member<'p, H: Host>(
    cx: &mut Cx<'_, H>,
    mut whole: H::Value,
    mut wanted: &'p [Lane],
    ty: Type,
) -> Option<(H::Value, &'p [Lane])> {
    // A longer chain is walked once for all its extractions, or not at all.
    for _ in 0..=DEPTH + 1 {
        let Some((index, inner)) = wanted.split_first() else { return Some((whole, wanted)) };
        (whole, wanted) = match cx.op(whole) {
            Op::InsertValue => {
                cx.note(whole);
                let [rest, member, place] = cx.host.operands(whole);
                let place = path(cx, place);
                match wanted.strip_prefix(&place[..]) {
                    Some(inner) => (member, inner),
                    None if place.starts_with(wanted) => return Some((whole, wanted)),
                    None => (rest, wanted),
                }
            }
            Op::Const if cx.ty(whole).kind() == Kind::Opaque => {
                (cx.host.constant(ty, &[cx.host.lane(whole, 0)]), &[][..])
            }
            Op::Opaque
                if let Some(field) = cx.host.constant_field(whole, index.bits()? as usize) =>
            {
                (field, inner)
            }
            _ => return Some((whole, wanted)),
        };
    }
    None
}

/// The member of a constant, whose members differ, that an `extractvalue` of these reads.
pub(super) fn constant_field<H: Host>(cx: &mut Cx<'_, H>, of: &[H::Value]) -> Option<H::Value> {
    let [Lane::Bits(index)] = path(cx, of[1])[..] else { return None };
    cx.host.constant_field(of[0], index as usize)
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
    if path(cx, place).starts_with(&path(cx, field)) {
        return Some(Old(rest));
    }
    require(cx.is_alone(chain))?;
    let rest = without(cx, rest, field, depth - 1)?;
    cx.rebuild(chain, 0, rest)
}

/// The aggregate that a chain puts together again from its own fields.
fn rebuilt<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<H::Value> {
    let source = cx.host.first_operand(cx.host.operand(root, 1))?;
    require(cx.ty(source) == cx.ty(root))?;
    let (mut chain, mut filled) = (root, Values::new());
    for _ in 0..DEPTH {
        if chain == source || cx.op(chain) != Op::InsertValue {
            break;
        }
        let [rest, member, field] = cx.host.operands(chain);
        if !filled.contains(&field) {
            require(cx.op(member) == Op::ExtractValue)?;
            require(cx.host.operands(member) == [source, field])?;
            filled.push(field);
            cx.note(member);
        }
        cx.note(chain);
        chain = rest;
    }
    let is_pair = cx.ty(root).kind() == Kind::Pair;
    let lacks =
        if is_pair { filled.len() < 2 } else { cx.host.has_field(cx.ty(root), filled.len()) };
    let is_whole = !lacks && filled.iter().all(|&field| path(cx, field).len() == 1);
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
            Some(Lane::Bits(1)) => yes,
            Some(_) => no,
            None if yes == no || cx.host.is_poison(no) => yes,
            None => cx.host.is_poison(yes).then_some(no)?,
        }
    };
    require(cx.substitute(&CHOICE, root, result))
}
