//! Constant expressions that a rule has more than once, as a named constant leaves behind. Each is
//! computed once, before the first statement that is undefined without it.

use std::collections::HashSet;

use quote::quote;

use super::function::Function;
use crate::rule::{Expr, ExprKind, NodeKind, Rule};

/// Anything with fewer parts reads better written out.
const MIN_PARTS: usize = 4;

/// The expressions that occur more than once, other than as parts of one that does.
pub(super) fn repeated(rule: &Rule) -> HashSet<&Expr> {
    let constants = rule.nodes.iter().filter_map(|node| match &node.kind {
        NodeKind::Const(expr) => Some(expr),
        _ => None,
    });
    let mut rest: Vec<&Expr> =
        constants.chain(rule.pre.iter().map(|clause| &clause.expr)).collect();
    let (mut seen, mut repeated) = (HashSet::new(), HashSet::new());
    while let Some(expr) = rest.pop() {
        if seen.insert(expr) {
            rest.extend(expr.children());
        } else if is_worth_a_name(expr) {
            repeated.insert(expr);
        }
    }
    repeated
}

fn is_worth_a_name(expr: &Expr) -> bool {
    let mut parts = 0;
    // A question to the analyses stays in its place, behind whatever is cheaper to refute.
    let asks = expr.any(&mut |part| {
        parts += 1;
        matches!(part.kind, ExprKind::Analysis(..) | ExprKind::Fact(..) | ExprKind::OneUse(_))
    });
    let is_cast = matches!(&expr.kind, ExprKind::Apply { args, .. } if args.len() == 1);
    !asks && (parts >= MIN_PARTS || is_cast)
}

impl<'a> Function<'a> {
    /// Names the repeated expressions that `expr` always needs.
    pub fn share(&mut self, expr: &'a Expr) {
        if self.shared.contains_key(expr) {
            return;
        }
        match &expr.kind {
            ExprKind::If(parts) => self.share(&parts[0]),
            _ => expr.children().for_each(|child| self.share(child)),
        }
        if self.repeated.contains(expr) && !self.is_truth(expr) {
            let named = self.rule.named.iter().find(|(_, named)| named == expr);
            let code = self.constant(expr);
            let name = self.names.fresh(named.map_or("k", |(name, _)| name), "k");
            self.code.extend(quote!(let #name = #code;));
            self.shared.insert(expr, name);
        }
    }
}
