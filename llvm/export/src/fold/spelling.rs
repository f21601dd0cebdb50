//! What LLVM's C++ calls operations and predicates.

use ops::{Op, Pred, Spelling};
use rules_dsl::rule::{Inst, NodeId, Rule};

use super::scope::literal;
use crate::names::camel;

/// The word in `m_Word` and `CreateWord`.
pub fn word(op: Op) -> String {
    match op {
        Op::FpTrunc => "FPTrunc".into(),
        Op::FpExt => "FPExt".into(),
        Op::FpToUi => "FPToUI".into(),
        Op::FpToSi => "FPToSI".into(),
        Op::UiToFp => "UIToFP".into(),
        Op::SiToFp => "SIToFP".into(),
        _ => format!("{op:?}"),
    }
}

pub fn intrinsic(op: Op) -> Option<String> {
    let Spelling::Intrinsic(name) = op.spelling() else { return None };
    Some(format!("Intrinsic::{}", name.replace('.', "_")))
}

pub fn predicate(pred: Pred) -> String {
    let class = if pred.is_float() { "FCmpInst::FCMP" } else { "ICmpInst::ICMP" };
    format!("{class}_{}", pred.name().to_ascii_uppercase())
}

/// The operand of `not %x`.
pub fn complemented(rule: &Rule, inst: &Inst) -> Option<NodeId> {
    (inst.op == Op::Xor && literal(rule, inst.operands[1]) == Some(-1)).then(|| inst.operands[0])
}

/// The operand of `neg %x`.
pub fn negated(rule: &Rule, inst: &Inst) -> Option<NodeId> {
    (inst.op == Op::Sub && literal(rule, inst.operands[0]) == Some(0)).then(|| inst.operands[1])
}

/// What to call an instruction that has no name.
pub fn noun(rule: &Rule, inst: &Inst) -> String {
    match inst.op {
        _ if complemented(rule, inst).is_some() => "Not".into(),
        _ if negated(rule, inst).is_some() => "Neg".into(),
        Op::ICmp | Op::FCmp => "Cmp".into(),
        Op::Select => "Sel".into(),
        Op::ZExtOrTrunc | Op::SExtOrTrunc => "Cast".into(),
        op => camel(&word(op)),
    }
}
