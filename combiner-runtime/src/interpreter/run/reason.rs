//! Puts what stopped one try of a rule into words.

use ops::{Const, Flags, Op};
use rules_dsl::Source;
use rules_dsl::rule::{Arg, Expr, ExprKind, NodeId, NodeKind, Span};

use super::{Miss, Run};
use crate::Cx;
use crate::Host;
use crate::interpreter::{Loaded, Obstacle};

type Progress = (u8, usize);

/// Tries the rule. If it fails, but gets further than `least`, says how far and why.
pub(in crate::interpreter) fn explain<H: Host>(
    cx: &mut Cx<'_, H>,
    loaded: &Loaded,
    root: H::Value,
    source: &Source,
    least: Option<Progress>,
) -> Result<(), Option<(Progress, Obstacle)>> {
    let mut run = Run::new(cx, loaded, root);
    run.attempt().map_err(|miss| {
        let progress = run.progress(miss);
        (Some(progress) > least).then(|| {
            let (span, mut reason) = run.reason(miss, source);
            if !loaded.rule.member.is_empty() {
                reason += &format!(" (for {})", loaded.rule.member);
            }
            (progress, Obstacle { span, reason })
        })
    })
}

impl<H: Host> Run<'_, '_, H> {
    fn progress(&self, miss: Miss) -> Progress {
        let is_typed = !self.typing.scalars.is_empty();
        let read = |id: NodeId| 4 * (self.loaded.rule.root.0 - id.0);
        let bound = self.bindings.iter().filter(|binding| binding.value.is_some()).count();
        match miss {
            Miss::Pred(id) | Miss::Constant(id) if is_typed => (2, read(id)),
            Miss::Instruction(id) => {
                (0, 4 * bound + read(id) + usize::from(!self.lacks(id).is_empty()))
            }
            Miss::Pred(id) | Miss::Constant(id) => (0, 4 * bound + read(id) + 2),
            Miss::Repeat(_) => (0, 4 * bound + 4 * self.cx.now.matched.len()),
            Miss::Types => (1, 0),
            Miss::Clause(index) => (3, index),
            Miss::Flags | Miss::Target(_) => (4, 0),
            Miss::Cost => (5, 0),
        }
    }

    /// The flags that are missing from an instruction that has the right opcode.
    fn lacks(&self, id: NodeId) -> Flags {
        match (&self.loaded.rule[id].kind, self.value(id)) {
            (NodeKind::Inst(inst), Some(value)) if self.cx.op(value) == inst.op => {
                inst.flags - self.cx.host.operation(value).flags
            }
            _ => Flags::NONE,
        }
    }

    fn shown(&self, id: NodeId) -> String {
        self.value(id)
            .map(|value| format!("`{}`", self.cx.host.describe(value).trim()))
            .unwrap_or_default()
    }

    fn reason(&mut self, miss: Miss, source: &Source) -> (Span, String) {
        let rule = &self.loaded.rule;
        let (at, reason) = match miss {
            Miss::Instruction(id) => return self.wrong_instruction(id),
            Miss::Pred(id) => (id, format!("{} has another predicate", self.shown(id))),
            Miss::Repeat(id) => (
                id,
                format!(
                    "`{}` is {} in one place, and another value in the next",
                    rule[id].name,
                    self.shown(id)
                ),
            ),
            Miss::Constant(id) => (id, self.wrong_constant(id)),
            Miss::Types => {
                let named = rule.source().filter(|(_, node)| !node.name.is_empty());
                let typed = named.filter_map(|(id, node)| {
                    Some(format!("{} {}", self.cx.ty(self.value(id)?), node.name))
                });
                (
                    rule.root,
                    format!(
                        "the rule does not apply at these types: {}",
                        typed.collect::<Vec<_>>().join(", ")
                    ),
                )
            }
            Miss::Clause(index) => {
                let clause = &rule.pre[index];
                let text: Vec<&str> = source.text[clause.span.clone()].split_whitespace().collect();
                let verdict = match clause.expr.eval(self) {
                    None => "undefined",
                    Some(_) if self.is_false(&clause.expr) => "false",
                    Some(_) => "not known to hold",
                };
                return (
                    clause.span.clone(),
                    format!("`{}` is {verdict}{}", text.join(" "), self.values_in(&clause.expr)),
                );
            }
            Miss::Flags => {
                let span = rule.edits.first().map_or(&rule[rule.root].span, |edit| &edit.span);
                return (
                    span.clone(),
                    "the instruction has these flags already, or its flags cannot change".into(),
                );
            }
            Miss::Target(id) => (
                id,
                match &rule[id].kind {
                    NodeKind::Const(expr) => {
                        format!("this constant is undefined{}", self.values_in(expr))
                    }
                    NodeKind::Inst(inst) if inst.free => {
                        "this does not simplify, so it is not free".into()
                    }
                    _ => "this cannot be built here".into(),
                },
            ),
            Miss::Cost => self.too_costly(),
        };
        (rule[at].span.clone(), reason)
    }

    /// Whether a condition is false whatever more the analyses could learn.
    fn is_false(&mut self, condition: &Expr) -> bool {
        match &condition.kind {
            ExprKind::Apply { op: Op::And, args, .. } => args.iter().any(|it| self.is_false(it)),
            ExprKind::Apply { op: Op::Or, args, .. } => args.iter().all(|it| self.is_false(it)),
            ExprKind::If(parts) if !parts[0].any(&mut |part| self.is_open(part)) => {
                let is_first = parts[0].eval(self).is_some_and(Const::is_true);
                self.is_false(&parts[if is_first { 1 } else { 2 }])
            }
            ExprKind::If(parts) => self.is_false(&parts[1]) && self.is_false(&parts[2]),
            _ => {
                !condition.eval(self).is_some_and(Const::is_true)
                    && !condition.any(&mut |part| self.is_open(part))
            }
        }
    }

    /// Whether this is a question about a value, to which a better analysis could answer otherwise.
    fn is_open(&mut self, question: &Expr) -> bool {
        let varies = |id: NodeId| self.value(id).is_some_and(|it| !self.cx.is_constant(it));
        match &question.kind {
            ExprKind::Analysis(_, id) => varies(*id),
            ExprKind::Fact(_, args) => {
                args.iter().any(|arg| matches!(arg, Arg::Value(id) if varies(*id)))
                    && !question.eval(self).is_some_and(Const::is_true)
            }
            _ => false,
        }
    }

    fn wrong_instruction(&self, id: NodeId) -> (Span, String) {
        let (node, lacks) = (&self.loaded.rule[id], self.lacks(id));
        let NodeKind::Inst(inst) = &node.kind else { return (node.span.clone(), String::new()) };
        if let Some((_, span)) = inst.flag_spans.iter().find(|(flags, _)| flags.intersects(lacks)) {
            return (
                span.clone(),
                format!("{} lacks the flag `{}`", self.shown(id), lacks.to_string().trim()),
            );
        }
        let reason = match self.value(id).map(|value| self.cx.op(value)) {
            Some(Op::Gep) if inst.op == Op::Gep => {
                "is not of the form `base + index * scale + offset`".into()
            }
            Some(op) if op == inst.op => {
                "has its operands in a form that the rule cannot take".into()
            }
            _ => format!("does not have the opcode `{}`", inst.op.name()),
        };
        (node.span.clone(), format!("{} {reason}", self.shown(id)))
    }

    fn wrong_constant(&mut self, id: NodeId) -> String {
        let is_constant = self.value(id).is_some_and(|value| self.cx.is_constant(value));
        let fault = match &self.loaded.rule[id].kind {
            _ if !is_constant => "is not a constant".into(),
            NodeKind::Symbol => "has lanes that this rule cannot take".into(),
            NodeKind::Const(Expr { kind: ExprKind::Int(literal), .. }) => {
                format!("is not {literal}")
            }
            NodeKind::Const(expr) => match expr.eval(self) {
                Some(wanted) => format!("is not {wanted}{}", self.values_in(expr)),
                None => format!("cannot equal what is undefined{}", self.values_in(expr)),
            },
            _ => "is another constant".into(),
        };
        format!("{} {fault}", self.shown(id))
    }

    fn too_costly(&self) -> (NodeId, String) {
        let rule = &self.loaded.rule;
        let built = self.cx.now.plan.needed().count();
        let inner = rule
            .source()
            .filter(|(id, node)| *id != rule.root && matches!(node.kind, NodeKind::Inst(_)));
        let mut shared = inner.map(|(id, _)| id).filter(|&id| {
            self.value(id)
                .is_some_and(|value| self.cx.host.use_count(value) > self.cx.uses_in_match(value))
        });
        match shared.next() {
            Some(id) if built > 1 => (
                id,
                format!(
                    "{} has another use, so the {built} new instructions would make the code grow",
                    self.shown(id)
                ),
            ),
            _ => (rule.result, "the target would be the same as the source".into()),
        }
    }

    /// `, where C = 3, %x = …` for what an expression reads.
    fn values_in(&mut self, expr: &Expr) -> String {
        let (rule, mut values) = (&self.loaded.rule, Vec::<String>::new());
        expr.any(&mut |part| {
            let number =
                |run: &mut Self| part.eval(run).as_ref().map(Const::to_string).unwrap_or_default();
            let named = |run: &Self, id: NodeId| format!("{} is {}", rule[id].name, run.shown(id));
            let found = match &part.kind {
                ExprKind::Symbol(id) => vec![format!("{} = {}", rule[*id].name, number(self))],
                ExprKind::Analysis(analysis, id) => {
                    vec![format!("{}({}) = {}", analysis.name(), rule[*id].name, number(self))]
                }
                ExprKind::Width(_) => vec![format!("the width is {}", number(self))]
                    .into_iter()
                    .filter(|text| !text.ends_with(' '))
                    .collect(),
                ExprKind::Fact(_, args) => args
                    .iter()
                    .filter_map(|arg| {
                        if let Arg::Value(id) = arg { Some(named(self, *id)) } else { None }
                    })
                    .collect(),
                ExprKind::OneUse(id) => {
                    let uses = self.value(*id).map_or(0, |value| self.cx.host.use_count(value));
                    vec![format!("{} with {uses} uses", named(self, *id))]
                }
                ExprKind::HasFlags(id, _) | ExprKind::IsConstant(id) => vec![named(self, *id)],
                ExprKind::PredIn(..) | ExprKind::PredEq(..) => {
                    let bound = rule.preds.iter().zip(&self.preds);
                    bound
                        .filter_map(|(variable, pred)| {
                            Some(format!("{} = {}", variable.name, (*pred)?))
                        })
                        .collect()
                }
                _ => vec![],
            };
            for value in found {
                if !values.contains(&value) {
                    values.push(value);
                }
            }
            false
        });
        if values.is_empty() { String::new() } else { format!(", where {}", values.join(", ")) }
    }
}
