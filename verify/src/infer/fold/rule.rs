//! The fold that a rule with no symbols states.

use ops::{Analysis, Const, Fact, Operation, Pred, Type};
use rules_dsl::Env;
use rules_dsl::rule::{Arg, Expr, ExprKind, NodeId, NodeKind, Rule, Typing};

use super::graph::{Claim, Fold, Kind, Known};

/// Whether a rule fixes the types of its numbers, and they are not all `i1`.
pub fn is_typed(rule: &Rule) -> bool {
    let values =
        rule.source().filter(|it| matches!(it.1.kind, NodeKind::Input | NodeKind::Inst(_)));
    let sets: Vec<_> = values.map(|(_, node)| rule.types.scalars[node.ty.scalar.0]).collect();
    sets.iter().all(|set| set.single().is_some() || set.ptrs != 0)
        && sets.iter().any(|set| set.single().is_some_and(|it| it != Type::BOOL))
}

/// Whether a rule with no symbol is one case of something: it fixes its types, or has a number that
/// would hardly be there at every width.
pub fn is_concrete(rule: &Rule) -> bool {
    let has_number = rule.source().any(|(_, node)| {
        matches!(node.kind, NodeKind::Const(Expr { kind: ExprKind::Int(it), .. }) if it.unsigned_abs() > 1)
    });
    is_typed(rule) || has_number
}

/// An open type is taken to be `i32`, where it can be. `None` if the rule has a symbol, or a clause
/// that is not understood.
pub fn of_rule(name: &str, rule: &Rule) -> Option<Fold> {
    let strange = |typing: &Typing| {
        let usual = |ty: &Type| if ty.kind() == ops::Kind::Ptr { 64 } else { 32 };
        typing.scalars.iter().filter(|ty| ty.width() != usual(ty)).count()
    };
    let mut typing = rule.types.samples().take(4).min_by_key(strange)?;
    let mut fold =
        Fold { name: name.into(), root: rule.root.0, result: rule.result.0, ..Fold::default() };
    for node in &rule.nodes {
        let kind = match &node.kind {
            NodeKind::Input => Kind::Input,
            NodeKind::Symbol if node.name.starts_with("C_poison") => Kind::Omitted,
            NodeKind::Symbol | NodeKind::Mask => return None,
            NodeKind::Const(expr) => Kind::Const(expr.eval(&mut typing)?),
            NodeKind::Poison => Kind::Literal("poison".into()),
            NodeKind::Undef => Kind::Literal("undef".into()),
            NodeKind::Vector(lanes) => fold.vector(lanes.iter().map(|id| id.0))?,
            NodeKind::Inst(inst) => {
                let pred =
                    inst.pred.as_ref().map_or(Some(Pred::default()), |it| it.eval(&mut typing))?;
                let operation = Operation { op: inst.op, pred, flags: inst.flags };
                Kind::Inst(operation, inst.operands.iter().map(|id| id.0).collect())
            }
        };
        fold.push(&node.name, typing.of(node.ty), kind);
    }
    fold.gained = rule.edits.iter().map(|edit| edit.add).collect();
    for clause in &rule.pre {
        if !clause.expr.eval(&mut typing).is_some_and(Const::is_true)
            || clause.expr.any(&mut asks_the_matcher)
        {
            fold.know_clause(&clause.expr, &typing)?;
        }
    }
    fold.tidy()
}

fn asks_the_matcher(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::IsConstant(_) | ExprKind::IsLegal(_) | ExprKind::HasFlags(..))
}

/// A match of which one analysis gives this answer.
struct Answered<'a>(&'a Typing, Const);

impl Env for Answered<'_> {
    fn typing(&self) -> &Typing {
        self.0
    }

    fn symbol(&mut self, _: NodeId) -> Option<Const> {
        None
    }

    fn pred(&mut self, _: usize) -> Option<Pred> {
        None
    }

    fn analysis(&mut self, _: Analysis, _: NodeId) -> Option<Const> {
        Some(self.1)
    }
}

impl Fold {
    /// The vector with these lanes, each of which is a constant, `poison` or `undef`.
    pub fn vector(&self, lanes: impl Iterator<Item = usize>) -> Option<Kind> {
        let lane = |id: usize| match &self.nodes[id].kind {
            Kind::Const(value) => Some(format!("{value:?}")),
            Kind::Literal(text) => Some(format!("{} {text}", self.nodes[id].ty)),
            _ => None,
        };
        Some(Kind::Literal(format!(
            "<{}>",
            lanes.map(lane).collect::<Option<Vec<_>>>()?.join(", ")
        )))
    }

    fn know_clause(&mut self, clause: &Expr, typing: &Typing) -> Option<()> {
        match &clause.kind {
            ExprKind::OneUse(id) => {
                self.facts.push(Known { claim: Claim::OneUse, args: vec![id.0] })
            }
            ExprKind::Fact(fact, args) => {
                let mut ids = Vec::new();
                for arg in args {
                    ids.push(match arg {
                        Arg::Value(id) => id.0,
                        Arg::Const(expr) => {
                            let value = expr.eval(&mut typing.clone())?;
                            self.push_constant(value.ty(), value.bits())
                        }
                    });
                }
                match (*fact, &ids[..]) {
                    (Fact::Compare(pred), &[a, b]) => self.know_compare(a, pred, b),
                    (Fact::NonZero, &[a]) => {
                        self.know_bound(a, Pred::NE, Const::new(self.nodes[a].ty, 0));
                    }
                    _ => self.know(*fact, &ids),
                }
            }
            _ => return self.know_answer(clause, typing),
        }
        Some(())
    }

    /// For a clause that asks one analysis: what the weakest answer that meets it would say.
    fn know_answer(&mut self, clause: &Expr, typing: &Typing) -> Option<()> {
        let mut asked = Vec::new();
        clause.any(&mut |it| {
            asked.extend(if let ExprKind::Analysis(what, id) = it.kind {
                Some((what, id.0))
            } else {
                None
            });
            false
        });
        asked.dedup();
        let [(analysis, id)] = asked[..] else { return None };
        let ty = self.nodes[id].scalar();
        let meets = |answer| clause.eval(&mut Answered(typing, answer)).is_some_and(Const::is_true);
        let (zero, sign) = (Const::new(ty, 0), Const::sign_bit(ty));
        let strongest = match analysis {
            Analysis::KnownZero | Analysis::KnownOne | Analysis::UnsignedLow => !zero,
            Analysis::UnsignedHigh => zero,
            Analysis::SignedLow => !sign,
            Analysis::SignedHigh => sign,
            Analysis::SignBits => {
                let count = (1..=ty.width()).find(|&it| meets(Const::new(ty, it.into())))?;
                let last = Const::new(ty, ops::mask(ty.width() - count));
                self.know_range(id, !last, last);
                return Some(());
            }
        };
        let weaken = |answer: Const, bit: u32| {
            Some(answer ^ Const::new(ty, 1 << bit)).filter(|&it| meets(it)).unwrap_or(answer)
        };
        let answer = (0..ty.width()).rev().fold(meets(strongest).then_some(strongest)?, weaken);
        match analysis {
            Analysis::KnownZero => self.know_bits(id, answer, zero),
            Analysis::KnownOne => self.know_bits(id, zero, answer),
            Analysis::UnsignedLow => self.know_bound(id, Pred::UGE, answer),
            Analysis::UnsignedHigh => self.know_bound(id, Pred::ULE, answer),
            Analysis::SignedLow => self.know_bound(id, Pred::SGE, answer),
            _ => self.know_bound(id, Pred::SLE, answer),
        }
        Some(())
    }
}
