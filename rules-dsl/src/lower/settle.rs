//! Drops the fast-math flags that a rule does not write, where they would make it wrong.

use ops::{Flags, Op};

use crate::rule::{Arg, ExprKind, FlagEdit, NodeId, NodeKind, Rule, reached};

pub(super) fn settle(rule: &mut Rule) {
    let needed = rule.reached([rule.result]);
    settle_zeros(rule, &needed);
    settle_licences(rule, &needed);
}

fn drop_flags(rule: &mut Rule, node: NodeId, drop: Flags) {
    match rule.edits.iter_mut().find(|edit| edit.node == node) {
        Some(edit) => edit.drop |= drop,
        None => {
            let span = rule[node].span.clone();
            rule.edits.push(FlagEdit { node, add: Flags::NONE, drop, span });
        }
    }
}

/// Drops `nsz` from each float instruction that the target leaves behind. Its other users could
/// otherwise see a zero of one sign, where the target has worked with the other.
fn settle_zeros(rule: &mut Rule, needed: &[bool]) {
    for id in (0..rule.root.0).filter(|&id| !needed[id]).map(NodeId) {
        let NodeKind::Inst(inst) = &rule[id].kind else { continue };
        let is_float = rule.types.scalars[rule[id].ty.scalar.0].floats != 0;
        if is_float && (inst.op.flags() - inst.flags).contains(Flags::NSZ) {
            drop_flags(rule, id, Flags::NSZ);
        }
    }
}

/// Drops licences such as `arcp` from the target's arithmetic on an input that the source also uses
/// exactly. The proof takes that arithmetic as exact, so it may stand for what was.
fn settle_licences(rule: &mut Rule, needed: &[bool]) {
    let is_inexact = |kind: &NodeKind| matches!(kind, NodeKind::Inst(it) if it.op.may_be_inexact());
    if !rule.nodes.iter().any(|node| is_inexact(&node.kind)) {
        return;
    }
    let passed =
        rule.nodes.iter().map(|it| if is_inexact(&it.kind) { &[] } else { it.kind.operands() });
    let is_exact = reached(passed, [rule.root]);
    // A fact about two values may tie any input to any other.
    let mut is_tied = false;
    rule.visit(|expr| {
        is_tied |= matches!(&expr.kind, ExprKind::Fact(_, args) if matches!(args[..], [Arg::Value(_), Arg::Value(_)]));
    });
    let has_exact_input =
        rule.source().any(|(id, node)| matches!(node.kind, NodeKind::Input) && is_exact[id.0]);
    // Any arithmetic may stand for a constant that the source can give as it is.
    let is_float_constant = |id: &NodeId| {
        matches!(rule[*id].kind, NodeKind::Const(_) | NodeKind::Symbol)
            && rule.types.scalars[rule[*id].ty.scalar.0].floats != 0
    };
    let gives_constant = rule.source().any(|(id, node)| {
        let passes_on = |op: Op| !op.may_be_inexact() && !matches!(op, Op::FCmp | Op::CopySign);
        is_exact[id.0]
            && matches!(&node.kind, NodeKind::Inst(it) if passes_on(it.op))
            && node.kind.operands().iter().any(is_float_constant)
    });
    // By node, whether it is computed from such an input.
    let mut shares = Vec::new();
    for (id, node) in rule.nodes.iter().enumerate() {
        shares.push(match node.kind {
            NodeKind::Input => is_exact[id] || is_tied && has_exact_input || gives_constant,
            _ => node.kind.operands().iter().any(|operand| shares[operand.0]),
        });
    }
    for id in (0..rule.nodes.len()).filter(|&id| needed[id] && shares[id]) {
        match &mut rule.nodes[id].kind {
            kind if !is_inexact(kind) => {}
            NodeKind::Inst(inst) if id > rule.root.0 => {
                inst.kept.iter_mut().for_each(|(flags, _)| *flags -= Flags::LICENCES);
            }
            NodeKind::Inst(inst) => {
                let unwritten = Flags::LICENCES - inst.flags;
                drop_flags(rule, NodeId(id), unwritten);
            }
            _ => {}
        }
    }
}
