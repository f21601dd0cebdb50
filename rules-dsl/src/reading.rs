//! The ways in which a rule's source may be read. Compiled and interpreted rules both follow them.
//!
//! Both read the source from its last node to its first, so each node is reached after its users.

use ops::reading::{Order, Take};
use ops::{Contract, Fact, Op};

use crate::rule::{Arg, Expr, ExprKind, Node, NodeId, NodeKind, Rule};

/// How one source node is read.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// For an instruction, the order of its operands.
    pub order: Order,
    /// For a constant, which vectors match.
    pub take: Take,
    /// It is a select that also matches with its arms swapped, or the compare that is then inverted.
    pub inverts: bool,
    /// It is a value in the IR: not just a lane of a vector that is written out, nor what spells
    /// out the contract of a case.
    pub is_value: bool,
}

/// How each node of a rule's source is read, by [`NodeId`].
pub fn readings(rule: &Rule) -> Vec<Reading> {
    let count = rule.root.0 + 1;
    let (mut uses, mut is_value) = (vec![0; count], vec![false; count]);
    let case = rule.contracts.case.as_ref();
    let tops = case.map_or(std::slice::from_ref(&rule.root), |case| &case.given);
    tops.iter().for_each(|top| is_value[top.0] = true);
    for (id, node) in rule.source().rev() {
        for operand in node.kind.operands() {
            uses[operand.0] += 1;
            is_value[operand.0] |= is_value[id.0] && matches!(node.kind, NodeKind::Inst(_));
        }
    }
    let (analysed, mentioned) = asked_about(rule);
    let relied_on = relied_on(rule, &analysed);
    let frees = rule.target().any(|(_, node)| matches!(&node.kind, NodeKind::Inst(i) if i.free));
    // Where both operands must answer, their order makes no difference.
    let is_asked = |id| rule.contracts.uses.iter().any(|it| it.subject == id);
    let must_answer = |id| {
        rule.contracts.uses.iter().any(|it| it.subject == id && it.contract != Contract::Demanded)
    };
    let is_loose = |id: NodeId| {
        matches!(rule[id].kind, NodeKind::Input)
            && uses[id.0] == 1
            && !mentioned[id.0]
            && (!frees || must_answer(id))
    };
    let mut readings: Vec<Reading> = (rule.source())
        .map(|(id, _)| Reading {
            order: if is_value[id.0] { order(rule, id, is_loose) } else { Order::Written },
            take: match (rule.types.lanewise, relied_on[id.0]) {
                (false, _) => Take::Splat,
                (true, true) => Take::DefinedLane,
                (true, false) => Take::Lane,
            },
            inverts: false,
            is_value: is_value[id.0],
        })
        .collect();
    for (id, node) in rule.source() {
        if let NodeKind::Inst(select) = &node.kind
            && select.op == Op::Select
            && let condition = select.operands[0]
            && matches!(&rule[condition].kind, NodeKind::Inst(compare) if compare.op.is_compare())
            && uses[condition.0] == 1
            && is_value[id.0]
            && !analysed[condition.0]
            && !is_asked(condition)
            && rule.edits.iter().all(|edit| edit.node != condition)
        {
            readings[id.0].inverts = true;
            readings[condition.0].inverts = true;
        }
    }
    readings
}

fn order(rule: &Rule, id: NodeId, is_loose: impl Fn(NodeId) -> bool) -> Order {
    let NodeKind::Inst(inst) = &rule[id].kind else { return Order::Written };
    if !inst.op.commutes() {
        return Order::Written;
    }
    let (a, b) = (inst.operands[0], inst.operands[1]);
    let is_constant = |id: NodeId| !matches!(rule[id].kind, NodeKind::Input | NodeKind::Inst(_));
    match (is_constant(a), is_constant(b)) {
        (false, true) => Order::ConstantLast,
        (true, false) => Order::ConstantFirst,
        _ if !inst.op.is_compare() && (a == b || is_loose(a) && is_loose(b)) => Order::Written,
        _ if !inst.op.is_compare() && is_only_asked_symmetrically(rule, id, a, b) => Order::Written,
        _ => Order::Either,
    }
}

/// Whether the source is just `op %a, %b`, and the precondition just a fact of the two that holds either way round.
fn is_only_asked_symmetrically(rule: &Rule, id: NodeId, a: NodeId, b: NodeId) -> bool {
    let is_bare =
        id == rule.root && [a, b].iter().all(|&id| matches!(rule[id].kind, NodeKind::Input));
    let is_plain = |node: &Node| matches!(&node.kind, NodeKind::Inst(inst) if !inst.free);
    is_bare
        && rule.target().all(|(_, node)| is_plain(node))
        && matches!(&rule.pre[..], [only] if matches!(
            &only.expr.kind,
            ExprKind::Fact(Fact::NoCommonBits | Fact::NoWrap(Op::Add | Op::Mul, _), args)
                if args[..] == [Arg::Value(a), Arg::Value(b)]
        ))
}

/// The source nodes whose values the rule asks about, and those that it asks anything about.
fn asked_about(rule: &Rule) -> (Vec<bool>, Vec<bool>) {
    let mut analysed = vec![false; rule.root.0 + 1];
    let mut mentioned = analysed.clone();
    let mut visit = |expr: &Expr| {
        match &expr.kind {
            ExprKind::Analysis(_, id) => analysed[id.0] = true,
            ExprKind::Fact(_, args) => {
                for arg in args {
                    if let Arg::Value(id) = arg {
                        analysed[id.0] = true;
                    }
                }
            }
            ExprKind::OneUse(id) | ExprKind::IsConstant(id) => mentioned[id.0] = true,
            _ => {}
        }
        false
    };
    let constants = rule.nodes.iter().filter_map(|node| match &node.kind {
        NodeKind::Const(expr) => Some(expr),
        _ => None,
    });
    for expr in rule.pre.iter().map(|clause| &clause.expr).chain(constants) {
        expr.any(&mut visit);
    }
    mentioned.iter_mut().zip(&analysed).for_each(|(mentioned, analysed)| *mentioned |= analysed);
    (analysed, mentioned)
}

/// The source nodes that feed an instruction that is reused or analysed as it really is.
fn relied_on(rule: &Rule, analysed: &[bool]) -> Vec<bool> {
    let mut kept = analysed.to_vec();
    let reused = rule.target().flat_map(|(_, node)| node.kind.operands());
    for id in reused.chain([&rule.result]).filter(|&&id| id <= rule.root) {
        kept[id.0] = true;
    }
    let mut feeds = vec![false; kept.len()];
    for (id, node) in rule.source().rev() {
        // Other users have seen what a `freeze` made of the real constant.
        let is_frozen = matches!(&node.kind, NodeKind::Inst(inst) if inst.op == Op::Freeze);
        if kept[id.0] || feeds[id.0] || is_frozen {
            node.kind.operands().iter().for_each(|operand| feeds[operand.0] = true);
        }
    }
    feeds
}
