//! For a proved rule: the clauses that it does not need, and the flags that its target could have.

use ops::{Flags, Op};
use rules_dsl::rule::{ExprKind, Node, NodeId};

use super::draft::Draft;
use crate::explain::spell;
use crate::roles::Roles;

/// A change in words, and the rule after it.
pub type Step = (String, Draft);

/// Whether it is worth trying to keep a flag from a source instruction, on an operation of the target.
pub type MayKeep<'a> = &'a dyn Fn(Flags, &Node, Op) -> bool;

/// Gives `take` each clause that the rule `holds` without, and then each flag that it holds with.
pub fn rule(mut draft: Draft, holds: &dyn Fn(&Draft) -> bool, take: &mut dyn FnMut(&Step)) {
    for index in (0..draft.members[0].pre.len()).rev() {
        if let Some(step) = without_clause(&draft, index).filter(|it| holds(&it.1)) {
            take(&step);
            draft = step.1;
        }
    }
    flags(draft, (Flags::all(), &|_, _, _| true), holds, take);
}

/// Gives `take` each flag that the rule `holds` with, one after another.
pub fn flags(
    mut draft: Draft,
    (among, may_keep): (Flags, MayKeep<'_>),
    holds: &dyn Fn(&Draft) -> bool,
    take: &mut dyn FnMut(&Step),
) {
    for id in (draft.members[0].root.0 + 1..draft.members[0].nodes.len()).map(NodeId) {
        for flag in (among - Flags::LICENCES - Flags::RANGE).iter() {
            if let Some(step) = with_flag(&draft, (id, flag), may_keep, holds) {
                take(&step);
                draft = step.1;
            }
        }
    }
}

fn without_clause(draft: &Draft, index: usize) -> Option<Step> {
    let clause = draft.members[0].pre.get(index)?;
    // These say when a rewrite pays, not when it is right.
    let is_about_cost = clause.expr.any(&mut |it| {
        matches!(it.kind, ExprKind::OneUse(_) | ExprKind::IsConstant(_) | ExprKind::IsLegal(_))
    });
    let (before, after) = (
        draft.text[..clause.span.start].trim_end(),
        draft.text[clause.span.end..].trim_start_matches([' ', '\t']),
    );
    let text = if let Some(before) = before.strip_suffix("&&") {
        format!("{}{}", before.trim_end(), &draft.text[clause.span.end..])
    } else if let Some(after) = after.trim_start().strip_prefix("&&") {
        format!("{before} {}", after.trim_start())
    } else {
        format!("{}{}", before.strip_suffix("Pre:")?, after.strip_prefix('\n').unwrap_or(after))
    };
    let words: Vec<_> = draft.text[clause.span.clone()].split_whitespace().collect();
    let note = format!("It is right without `{}`.", words.join(" "));
    Some((note, Draft::new(text).filter(|_| !is_about_cost)?))
}

/// The flag outright, or else kept from as few of the source's instructions as will do.
fn with_flag(
    draft: &Draft,
    (id, flag): (NodeId, Flags),
    may_keep: MayKeep<'_>,
    holds: &dyn Fn(&Draft) -> bool,
) -> Option<Step> {
    let rule = &draft.members[0];
    let roles = Roles::new(rule);
    let (node, inst) = (rule.nodes.get(id.0)?, roles.inst(id)?);
    let is_float = rule.types.scalars[node.ty.scalar.0].floats != 0;
    let has = inst.flags.contains(flag) || inst.kept.iter().any(|kept| kept.0.contains(flag));
    if has || !inst.op.flags().contains(flag) || inst.op == Op::Select && !is_float {
        return None;
    }
    let written = draft.text[node.span.clone()].trim_start_matches(['(', ' ']);
    let opcode = written.split_once(' ')?.0;
    let at = node.span.end - written.len() + opcode.len();
    let attempt = |from: &[&str]| {
        let kept = if from.is_empty() { String::new() } else { format!("({})", from.join(", ")) };
        let words = format!("{}{kept}", spell(flag));
        let better = Draft::new(format!("{} {words}{}", &draft.text[..at], &draft.text[at..]))?;
        holds(&better).then(|| (format!("The target's `{opcode}` can have `{words}`."), better))
    };
    let may_have = rule
        .source()
        .filter(|&(id, it)| roles.unwritten_flags(id).contains(flag) && !it.name.is_empty());
    let may_have = may_have.filter(|(_, node)| may_keep(flag, node, inst.op));
    let mut from: Vec<_> = may_have.map(|(_, node)| node.name.as_str()).collect();
    let mut best = attempt(&from)?;
    for name in from.clone() {
        let fewer: Vec<_> = from.iter().copied().filter(|&it| it != name).collect();
        if let Some(found) = attempt(&fewer) {
            (best, from) = (found, fewer);
        }
    }
    Some(best)
}
