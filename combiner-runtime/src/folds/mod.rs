//! The folds that no rule can say.
//!
//! A fold that replaces its root goes through [`Cx::attempt`], as a rule does: it calls
//! [`Cx::note`] on each instruction that it looks into, plans with [`Cx::build`], and ends with
//! [`Cx::replace_if_no_larger`]. Its steps can then be logged and proved. Others use [`Cx::edit`].

mod constant;
mod order;

use ops::{Operation, Type};

use crate::plan::Term;
use crate::{Cx, Host};

/// The folds that put an instruction in the form that rules expect. Says whether one fired.
#[inline]
pub(crate) fn before_rules<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    cx.op(root).is_computed() && (constant::fold(cx, root) || order::fold(cx, root))
}

/// The folds for an instruction that no rule applies to. Says whether one fired.
#[inline]
pub(crate) fn after_rules<H: Host>(_cx: &mut Cx<'_, H>, _root: H::Value) -> bool {
    false
}

/// Plans the operand of a `free(…)` in a way that adds no instruction to the function.
pub(crate) fn free<H: Host>(
    _cx: &mut Cx<'_, H>,
    _operation: Operation,
    _ty: Type,
    _operands: &[H::Value],
) -> Option<Term<H::Value>> {
    None
}
