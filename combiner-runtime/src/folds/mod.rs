//! The folds that no rule can say.
//!
//! A fold that replaces its root goes through [`Cx::attempt`], as a rule does: it calls
//! [`Cx::note`] on each instruction that it looks into, plans with [`Cx::build`], and ends with
//! [`Cx::replace_if_no_larger`]. Its steps can then be logged and proved. Others use [`Cx::edit`],
//! and say with [`Cx::claim`] what the prover can check of them.

mod aggregate;
mod bit_permutation;
mod branch;
mod cast_phi;
mod chain;
mod constant;
mod dead_edge;
mod demanded_lanes;
mod exchange;
mod extract_lane;
mod into_phi;
mod into_select;
mod invert;
mod join;
mod known;
mod lanes;
mod load;
mod names;
mod objects;
mod order;
mod out_of_phi;
mod phi;
mod reverse;
mod shuffle;
mod support;
mod table;
mod through_shuffle;

use ops::{Kind, Op};

use crate::{Cx, Host, RuleInfo};

pub(crate) use invert::may_seed_dual;
pub use names::FOLDS;

pub(crate) const DEAD_CODE: RuleInfo<'static> = RuleInfo::fold("dead_code");

/// The folds that put an instruction in the form that rules expect. Says whether one fired.
#[inline(always)]
pub(crate) fn before_rules<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, op: Op) -> bool {
    (matches!(op, Op::ExtractElement | Op::ExtractValue) && without_constants(cx, root, op))
        || op.may_trap() && constant::fold_undefined(cx, root).is_some()
        || cx.is_constant(cx.host.operand(root, 0)) && with_constant_first(cx, root)
}

#[inline(never)]
fn with_constant_first<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    constant::fold(cx, root) || order::fold(cx, root)
}

/// The folds that read a long chain or a long vector at once, and make no long constant on the way.
#[inline(never)]
pub(crate) fn without_constants<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, op: Op) -> bool {
    match op {
        Op::ExtractValue => chain::fold(cx, root).is_some(),
        Op::ExtractElement => {
            chain::fold(cx, root).is_some()
                || is_on_long_vector(cx, root) && extract_lane::fold(cx, root, false)
        }
        _ => false,
    }
}

pub(crate) fn is_on_long_vector<H: Host>(cx: &Cx<'_, H>, root: H::Value) -> bool {
    [root, cx.host.operand(root, 0)].iter().any(|&it| cx.lanes(it).count() > lanes::MAX_LANES)
}

/// The folds for a computed instruction that no rule applies to. Says whether one fired.
#[inline(always)]
pub(crate) fn after_rules<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, op: Op) -> bool {
    let (ty, first) = (cx.ty(root), cx.host.operand(root, 0));
    let is_choice = |value| matches!(cx.op(value), Op::Select | Op::Phi);
    let may_have_choice = match cx.host.operand_count(root) {
        1 => is_choice(first),
        2 => is_choice(first) || is_choice(cx.host.operand(root, 1)),
        _ => true,
    };
    ty.is_int() && known::fold(cx, root, op, first)
        || by_operation(cx, root, op)
        || may_have_choice && into_choice(cx, root)
        || ty.lanes().is_vector()
            && (through_shuffle::fold_hoist(cx, root) || reverse::fold_hoist(cx, root))
        || constant::fold_expression(cx, root)
}

/// The same for a `gep`.
#[inline(always)]
pub(crate) fn at_address<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.lanes(root).is_vector() && constant::fold_undefined(cx, root).is_some()
        || constant::fold_expression(cx, root)
}

/// The folds for an instruction that is not computed. Says whether one fired.
#[inline(always)]
pub(crate) fn without_rules<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, op: Op) -> bool {
    match op {
        Op::Phi => phi::fold(cx, root) || out_of_phi::fold(cx, root),
        Op::Branch | Op::Switch if cx.is_constant(cx.host.operand(root, 0)) => {
            dead_edge::fold(cx, root).is_some()
        }
        Op::Branch => branch::fold_branch(cx, root).is_some(),
        Op::Switch => branch::fold_switch(cx, root).is_some(),
        Op::Assume if cx.host.is_removable(root) => cx.edit(&DEAD_CODE, root, |cx| {
            cx.touch(root);
            cx.release(root);
            root
        }),
        Op::Load => table::fold_load(cx, root).is_some(),
        _ => false,
    }
}

#[inline(always)]
fn by_operation<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, op: Op) -> bool {
    match op {
        Op::Or => bit_permutation::fold(cx, root) || invert::fold_dual(cx, root),
        Op::FShl => bit_permutation::fold(cx, root),
        Op::BitCast => match cx.host.operand(root, 0) {
            load if cx.op(load) == Op::Load => load::fold(cx, root, load),
            phi => cx.op(phi) == Op::Phi && cast_phi::fold(cx, root, phi),
        },
        Op::Xor => invert::fold_not(cx, root),
        Op::And | Op::SMin | Op::SMax | Op::UMin | Op::UMax => invert::fold_dual(cx, root),
        Op::ICmp => known::fold_compare(cx, root) || by_compared(cx, root),
        Op::FCmp => known::fold_compare(cx, root) || table::fold_compare(cx, root).is_some(),
        Op::Select | Op::Freeze if cx.ty(root).kind() >= Kind::Pair => {
            aggregate::fold_choice(cx, root).is_some()
        }
        Op::Select if cx.is_constant(cx.host.operand(root, 0)) => shuffle::fold(cx, root),
        Op::Select => invert::fold_dual(cx, root),
        Op::ExtractValue => aggregate::fold_extract(cx, root),
        Op::InsertValue => aggregate::fold_insert(cx, root),
        Op::ExtractElement => {
            extract_lane::fold(cx, root, true)
                || demanded_lanes::fold(cx, root)
                || extract_lane::fold(cx, root, false)
        }
        Op::InsertElement if shuffle::fold_alike(cx, root) => true,
        Op::InsertElement if lanes::is_inner_insertion(cx, root) => false,
        Op::InsertElement | Op::ShuffleVector | Op::Reverse => {
            shuffle::fold(cx, root)
                || through_shuffle::fold_sink(cx, root)
                || demanded_lanes::fold(cx, root)
                || op == Op::Reverse && reverse::fold_sink(cx, root)
        }
        _ => false,
    }
}

/// The folds of an `icmp` that each look for one kind of operand.
#[inline(always)]
fn by_compared<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let (a, b) = (cx.op(cx.host.operand(root, 0)), cx.op(cx.host.operand(root, 1)));
    let fired = match a {
        Op::Gep | Op::Opaque | Op::Alloca | Op::PtrToInt => objects::fold(cx, root),
        Op::Load | Op::And => table::fold_compare(cx, root).is_some(),
        _ => false,
    };
    fired || (a == Op::ExtractValue || b == Op::ExtractValue) && exchange::fold(cx, root).is_some()
}

/// Pushes an operation through a select or a phi among its operands.
#[inline(never)]
fn into_choice<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    (0..cx.host.operand_count(root)).any(|index| {
        let operand = cx.host.operand(root, index);
        match cx.op(operand) {
            Op::Select => into_select::fold(cx, root, operand),
            Op::Phi if cx.op(root) == Op::Select => {
                index > 0 && join::fold_select(cx, root, operand).is_some()
            }
            Op::Phi if cx.host.use_count(operand) == 1 => into_phi::fold(cx, root, operand),
            _ => false,
        }
    })
}
