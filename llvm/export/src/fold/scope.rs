//! What is not exported, and why.

use ops::{Flags, Op, Slot, TypeSet};
use rules_dsl::Diagnostic;
use rules_dsl::rule::{Expr, ExprKind, Inst, NodeId, NodeKind, Rule, Shape, Span};

/// The most instructions that a side may have, since the ways to read them multiply.
const MAX_INSTRUCTIONS: usize = 16;

pub type Result<T = ()> = std::result::Result<T, Diagnostic>;

pub fn refuse<T>(span: &Span, reason: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(reason).at(span.clone(), ""))
}

pub fn inst(rule: &Rule, id: NodeId) -> Option<&Inst> {
    if let NodeKind::Inst(inst) = &rule[id].kind { Some(inst) } else { None }
}

pub fn literal(rule: &Rule, id: NodeId) -> Option<i128> {
    let NodeKind::Const(expr) = &rule[id].kind else { return None };
    if let ExprKind::Int(value) = expr.kind { Some(value) } else { None }
}

/// The value of a node that is a named or a computed constant.
pub fn constant_expr(rule: &Rule, id: NodeId) -> Option<Expr> {
    match &rule[id].kind {
        NodeKind::Const(expr) => Some(expr.clone()),
        NodeKind::Symbol => Some(Expr { ty: rule[id].ty.scalar, kind: ExprKind::Symbol(id) }),
        _ => None,
    }
}

/// Each operand of an instruction with its slot, and then the instruction itself with its result's.
pub fn slots(id: NodeId, inst: &Inst) -> Vec<(NodeId, Slot)> {
    let Some(signature) = inst.op.signature() else { return Vec::new() };
    let operands = inst.operands.iter().copied().zip(signature.operands.iter().copied());
    operands.chain([(id, signature.result)]).collect()
}

/// The rule as it is exported, if it can be: a `bitcast` takes no pointers.
pub fn admit(rule: &Rule) -> Result<Rule> {
    // A new part of a rule may narrow where it holds, so it must not be passed over here.
    let Rule {
        member: _,
        nodes,
        root,
        result,
        pre: _,
        edits,
        preds: _,
        named: _,
        types,
        admitted: _,
        contracts,
    } = rule;
    if !contracts.is_empty() {
        let node = contracts.uses.first().map_or(*root, |it| it.node);
        return refuse(&rule[node].span, "a contract asks or answers peep's other rules");
    }
    let mut narrowed = rule.clone();
    for (at, node) in nodes.iter().enumerate() {
        let span = &node.span;
        match &node.kind {
            NodeKind::Inst(inst) => admit_instruction(rule, NodeId(at), inst)?,
            NodeKind::Input if node.ty.pair => {
                return refuse(span, "it takes a pair that no overflow intrinsic is seen to make");
            }
            NodeKind::Const(expr) if expr.any(&mut |it| matches!(it.kind, ExprKind::OneUse(_))) => {
                return refuse(span, "a constant counts uses, which change as the target is built");
            }
            NodeKind::Input | NodeKind::Symbol | NodeKind::Const(_) => {}
            NodeKind::Poison | NodeKind::Undef => {}
            _ => return refuse(span, "it has a mask or a vector that is written lane by lane"),
        }
        if let Some(cast) = inst(rule, NodeId(at)).filter(|inst| inst.op == Op::BitCast) {
            for side in [node, &rule[cast.operands[0]]] {
                let set = &mut narrowed.types.scalars[side.ty.scalar.0];
                set.ptrs = 0;
                if *set == TypeSet::NONE {
                    return refuse(span, "it has a `bitcast` of pointers");
                }
            }
        }
    }
    let span = &rule[*root].span;
    if !types.lanewise || types.shapes[rule[*root].ty.shape.0] != Shape::Any {
        return refuse(span, "it has vector types of its own, or mixes lanes");
    }
    let is_instruction = |(id, _): &(NodeId, _)| inst(rule, *id).is_some();
    let sizes = [
        rule.source().filter(is_instruction).count(),
        rule.target().filter(is_instruction).count(),
    ];
    if sizes.iter().any(|&size| size > MAX_INSTRUCTIONS) {
        return refuse(span, format!("one side has more than {MAX_INSTRUCTIONS} instructions"));
    }
    if result == root && edits.iter().all(|edit| edit.add.is_empty()) {
        return refuse(span, "it neither replaces its root nor adds a flag");
    }
    Ok(narrowed)
}

fn admit_instruction(rule: &Rule, id: NodeId, inst: &Inst) -> Result {
    let (op, is_source, span) = (inst.op, id <= rule.root, &rule[id].span);
    let immediate = slots(id, inst).into_iter().find(|(_, slot)| *slot == Slot::Immediate(32));
    let is_computed = immediate.is_some_and(|(operand, _)| literal(rule, operand).is_none());
    let is_variable = immediate.is_some_and(|(operand, _)| constant_expr(rule, operand).is_none());
    let mut edits = rule.edits.iter().filter(|edit| edit.node == id);
    let changes_flags = edits.any(|edit| (edit.add | edit.drop) - Flags::RANGE != Flags::NONE);
    let name = op.name();
    let reason = match op {
        _ if inst.free => "`free(…)` asks peep's other rules, which LLVM does not have".into(),
        Op::Gep if changes_flags => {
            "it changes the flags of a `gep`, which in LLVM speak of each index".into()
        }
        _ if op.crosses_lanes() => format!("`{name}` mixes lanes"),
        Op::ExtractValue | Op::InsertValue if is_computed => "its field is not a literal".into(),
        Op::Select if !is_source && rule[id].ty.pair => {
            "it selects between pairs, which no vector of conditions can".into()
        }
        Op::InsertValue if is_source => "its source has an `insertvalue`".into(),
        _ if !is_source && (is_variable || op.is_fixed_point()) => {
            format!("LLVM could reject the immediate of the `{name}` that it builds")
        }
        Op::PtrMask | Op::PtrToAddr => format!("`{name}` depends on the width of an index"),
        _ if name.starts_with("amdgcn") => format!("`{name}` belongs to one back end"),
        _ => return Ok(()),
    };
    refuse(span, reason)
}
