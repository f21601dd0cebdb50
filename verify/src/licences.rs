//! The fast-math flags that let later passes change a result: `reassoc`, `arcp`, `contract`, `afn`.
//!
//! The formulas take each instruction as exact. That is sound only if the target has no licence
//! where the source had none, which this checks from the shape of the rule.

use ops::{Flags, Op};
use rules_dsl::Diagnostic;
use rules_dsl::rule::{Inst, NodeId, NodeKind};
use rustc_hash::FxHashMap;

use crate::roles::Roles;

/// A target may pass a licence on, but not grant one.
///
/// An instruction that it builds may have those that all of the source's float instructions have.
/// One that it takes over from the source may keep its own, unless it could then stand in for
/// arithmetic that lacks them.
pub fn check_licences(roles: &Roles<'_>) -> Result<(), Diagnostic> {
    let rule = roles.rule;
    // A select only picks a value, so one with no flags forbids nothing.
    let counts = |inst: &Inst| {
        inst.op.flags().contains(Flags::FAST) && (inst.op != Op::Select || !inst.flags.is_empty())
    };
    let floats = rule.source().filter_map(|(id, _)| Some((id, roles.inst(id)?)));
    let floats: Vec<_> = floats.filter(|it| counts(it.1)).collect();
    if let Some(edit) = rule.edits.iter().find(|edit| edit.add.intersects(Flags::LICENCES)) {
        let title = "gives an instruction leave to change its result";
        return Err(Diagnostic::new(title).at(edit.span.clone(), ""));
    }
    let common = floats.iter().map(|it| it.1.flags).reduce(|a, b| a & b).unwrap_or_default();
    let shapes = shapes(roles);
    let needed = rule.reached([rule.result]);
    let survives = |old: NodeId| needed[old.0];
    let lost = floats.iter().filter(|it| it.1.op.may_be_inexact() && !survives(it.0));
    let lost: Vec<_> = lost.map(|&(id, inst)| (id, inst.flags, rule.reached([id]))).collect();
    // What is computed from a value already has that value's licences in it.
    let rivals = |of: NodeId| lost.iter().filter(move |it| !it.2[of.0]);

    for id in (0..shapes.len()).map(NodeId).filter(|id| needed[id.0]) {
        let Some(inst) = roles.inst(id) else { continue };
        if id <= rule.root {
            let may_have_any = inst.op.may_be_inexact()
                && !roles.edit(id, crate::roles::Side::Target).1.contains(Flags::LICENCES);
            if let Some(rival) = rivals(id).next().filter(|_| may_have_any) {
                let title = "reuses an instruction that may have a licence, such as `arcp`, which another lacks";
                return Err(Diagnostic::new(title)
                    .at(rule[id].span.clone(), "this is kept")
                    .at(rule[rival.0].span.clone(), "this is not")
                    .note("help", "drop its flags with `-= fmf`, or build it anew"));
            }
            continue;
        }
        let twins: Vec<_> = floats.iter().filter(|it| shapes[it.0.0] == shapes[id.0]).collect();
        let held = twins.first().map_or(common, |first| {
            let others = rivals(first.0).map(|it| it.1);
            twins.iter().map(|it| it.1.flags).chain(others).fold(Flags::all(), |a, b| a & b)
        });
        let granted = (inst.flags & Flags::LICENCES) - held;
        if !granted.is_empty() {
            let title = format!("sets `{}` where its source does not", granted.to_string().trim());
            let help = "a new instruction may have a licence only if every float instruction of the source has it";
            return Err(Diagnostic::new(title).at(rule[id].span.clone(), "").note("help", help));
        }
    }
    Ok(())
}

/// By node, a number that is the same for nodes that differ at most in flags and commuted operands.
fn shapes(roles: &Roles<'_>) -> Vec<usize> {
    let (mut known, mut shapes) = (FxHashMap::default(), Vec::<usize>::new());
    for (id, node) in roles.rule.nodes.iter().enumerate() {
        let mut operands: Vec<_> = node.kind.operands().iter().map(|it| shapes[it.0]).collect();
        let head = match &node.kind {
            NodeKind::Inst(inst) => {
                if inst.op.commutes() && !inst.op.is_compare() {
                    operands[..2].sort_unstable();
                }
                format!("{:?} {:?}", inst.op, inst.pred)
            }
            NodeKind::Vector(_) => "vector".into(),
            NodeKind::Const(_) | NodeKind::Poison | NodeKind::Undef => format!("{:?}", node.kind),
            NodeKind::Input | NodeKind::Symbol | NodeKind::Mask => id.to_string(),
        };
        shapes.push(*known.entry((format!("{:?} {head}", node.ty), operands)).or_insert(id));
    }
    shapes
}
