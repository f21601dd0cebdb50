//! From a proved pair of functions to a rule with symbolic constants and widths.

use std::fmt::Write;

use ops::{Const, Kind, Op, Slot, Type};
use rules_dsl::rule::{Arg, ExprKind, NodeId, NodeKind, PredExpr, Rule, Typing};
use rustc_hash::FxHashMap;

use super::examples::{self, Example, Label, Leaf};
use super::{Draft, grammar, improve, precondition};
use crate::roles::Roles;
use crate::solve::search;
use crate::{Prover, typings};

/// How many ways to compute the target's constants are compared.
const MAX_GUESSES: usize = 40;

/// The most general of a few rules that is proved, and has the pair as an instance.
pub fn rule(name: &str, pair: &Rule, prover: &Prover) -> Option<(Vec<String>, Draft)> {
    let roles = Roles::new(pair);
    let typing = typings::inside(pair).0.into_iter().next()?;
    let pair = Pair { name, roles, typing };
    let mut all = pair.constants(false);
    all.retain(|constant| constant.width() > 1);
    let special = |it: &Const| [0, 1, -1].contains(&it.signed());
    let plain: Vec<_> = all.iter().copied().filter(|it| !special(it)).collect();
    let mut choices = vec![&plain[..], &all, &[]];
    choices.dedup();
    let attempts = [false, true]
        .into_iter()
        .flat_map(|typed| choices.iter().map(move |&symbols| (symbols, typed)));
    let draft = attempts
        .into_iter()
        .find_map(|(symbols, typed)| pair.with_symbols(symbols, typed, prover))?;
    let (_, draft) = improve::rule(draft, prover);
    Some((vec!["Proved. The pair is an instance of it.".into()], draft))
}

struct Pair<'a> {
    name: &'a str,
    roles: Roles<'a>,
    typing: Typing,
}

impl Pair<'_> {
    fn ty(&self, id: NodeId) -> Type {
        self.typing.of(self.roles.rule[id].ty)
    }

    fn constant(&self, id: NodeId) -> Option<Const> {
        let NodeKind::Const(expr) = &self.roles.rule[id].kind else { return None };
        expr.eval(&mut self.typing.clone())
    }

    /// The different integers among one side's operands that need not be literal.
    fn constants(&self, of_target: bool) -> Vec<Const> {
        let (rule, mut found) = (self.roles.rule, Vec::new());
        let ids = (0..rule.nodes.len()).map(NodeId).filter(|&id| (id > rule.root) == of_target);
        let operands = ids
            .filter_map(|id| self.roles.inst(id))
            .filter(|it| it.op != Op::Gep)
            .flat_map(|inst| {
                let slots =
                    inst.op.signature().into_iter().flat_map(|signature| signature.operands);
                inst.operands
                    .iter()
                    .zip(slots)
                    .filter(|it| !matches!(it.1, Slot::Immediate(_) | Slot::Mask))
                    .map(|it| *it.0)
            });
        for constant in
            operands.chain(of_target.then_some(rule.result)).filter_map(|id| self.constant(id))
        {
            if constant.ty().is_int() && constant.width() <= 64 && !found.contains(&constant) {
                found.push(constant);
            }
        }
        found
    }

    /// The best rule in which these constants of the source are symbols.
    fn with_symbols(&self, symbols: &[Const], typed: bool, prover: &Prover) -> Option<Draft> {
        let name =
            |index: usize| if symbols.len() == 1 { "C".into() } else { format!("C{}", index + 1) };
        let source: FxHashMap<_, _> =
            symbols.iter().enumerate().map(|(at, &it)| (it, name(at))).collect();
        let mut guesses = vec![(0, FxHashMap::default())];
        for constant in self.constants(true).into_iter().filter(|it| it.width() > 1) {
            let ways = self.ways_to_compute(constant, &source);
            let extended = guesses.iter().flat_map(|(cost, texts)| {
                ways.iter().map(move |(more, text)| {
                    (
                        cost + more,
                        texts.clone().into_iter().chain([(constant, text.clone())]).collect(),
                    )
                })
            });
            guesses = extended.collect();
            guesses.sort_by_key(|guess| guess.0);
            guesses.truncate(MAX_GUESSES);
        }
        let drafts = |guarded| guesses.iter().map(move |(_, target)| (target, guarded));
        let scored = [false, true]
            .into_iter()
            .take(1 + usize::from(!self.roles.rule.pre.is_empty()))
            .flat_map(drafts)
            .filter_map(|(target, guarded)| {
                let draft = Draft::new(self.text([&source, target], typed, guarded)?)?;
                let examples = examples::collect(&draft.members[0], 256, prover);
                let count = |label| examples.iter().filter(|it| it.1 == label).count();
                Some((count(Label::Right), count(Label::Wrong), draft))
            });
        let mut scored: Vec<_> = scored.filter(|it| it.0 > 0 || symbols.is_empty()).collect();
        scored.sort_by_key(|&(right, wrong, _)| (std::cmp::Reverse(right), wrong));
        scored.into_iter().take(2).find_map(|(_, _, draft)| {
            if draft.holds(prover) {
                return Some(draft);
            }
            let leaf = |leaf: Leaf| match source.iter().find(|it| *it.1 == leaf.name) {
                Some((constant, _)) => Some((constant.width(), constant.bits() as u64)),
                None => (0..=self.roles.rule.root.0)
                    .map(NodeId)
                    .find(|&id| self.name(id) == leaf.name)
                    .map(|id| (self.ty(id).width().min(64), 0)),
            };
            let instance: Example =
                examples::leaves(&draft.members[0]).into_iter().map(leaf).collect::<Option<_>>()?;
            Some(precondition::find(&draft, Some(&instance), prover)?.draft)
        })
    }

    /// Expressions that give `constant` on the pair's own constants, and their costs.
    fn ways_to_compute(
        &self,
        constant: Const,
        source: &FxHashMap<Const, String>,
    ) -> Vec<(u32, String)> {
        let mut named: Vec<_> =
            source.iter().map(|(it, name)| (name.clone(), it.ty(), Some(it.bits()))).collect();
        named.sort();
        let values = self
            .roles
            .rule
            .source()
            .filter(|(_, it)| matches!(it.kind, NodeKind::Input | NodeKind::Inst(_)));
        let values = values.map(|(id, _)| (self.name(id), self.ty(id).scalar(), None));
        named.extend(values.filter(|it| it.1.is_int() && it.1.width() <= 64));
        let mut rng = fastrand::Rng::with_seed(0);
        let example = |index: u32| {
            let grow = index % 3;
            let leaf = |&(_, ty, bits): &(String, Type, Option<u128>)| match bits {
                Some(bits) if index == 0 => (ty.width(), bits as u64),
                _ => (
                    ty.width().min(62 + 2 * u32::from(grow == 0)) + grow,
                    search::draw(&mut rng, ty.width(), &[], &[]) as u64,
                ),
            };
            named.iter().map(leaf).collect()
        };
        let examples: Vec<Example> = (0..100).map(example).collect();
        let leaf = |(name, ty, bits): &(String, Type, Option<u128>)| Leaf {
            name: name.clone(),
            class: ty.width() as usize,
            is_constant: bits.is_some(),
        };
        let leaves: Vec<_> = named.iter().map(leaf).collect();
        let of = named.iter().position(|it| it.1 == constant.ty());
        let all = of.map(|of| grammar::expressions(&leaves, of, &examples)).unwrap_or_default();
        let ways = all
            .into_iter()
            .filter(|it| it.values[0] == Some(constant))
            .map(|it| (it.cost, it.text));
        ways.take(MAX_GUESSES).chain([(5, constant.to_string())]).collect()
    }

    fn name(&self, id: NodeId) -> String {
        let rule = self.roles.rule;
        let written = rule[id]
            .name
            .strip_prefix('%')
            .filter(|it| it.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_'));
        let is_first = rule.nodes[..id.0].iter().all(|other| other.name != rule[id].name);
        match written {
            _ if id > rule.root && id == rule.result => self.name(rule.root),
            Some(name) if is_first => format!("%{name}"),
            _ => format!("%v.{}", id.0),
        }
    }

    /// The rule, with these texts for the constants of the source and of the target.
    fn text(
        &self,
        constants: [&FxHashMap<Const, String>; 2],
        typed: bool,
        guarded: bool,
    ) -> Option<String> {
        let rule = self.roles.rule;
        let mut text = format!("Name: {}\n", self.name.replace(['\n', ';'], "_"));
        for clause in rule.pre.iter().filter(|_| guarded) {
            if let ExprKind::Fact(fact, args) = &clause.expr.kind
                && let [Arg::Value(id)] = args[..]
                && rule.source().any(|(_, user)| user.kind.operands().contains(&id))
            {
                let _ = writeln!(text, "Pre: {}({})", fact.name(), self.name(id));
            }
        }
        let crosses = (0..rule.nodes.len()).any(|id| {
            self.roles.inst(NodeId(id)).is_some_and(|it| it.op.crosses_lanes())
                || matches!(rule.nodes[id].kind, NodeKind::Vector(_))
        });
        let ty = |id: NodeId| match self.ty(id) {
            ty if ty.kind() == Kind::Pair => String::new(),
            ty if typed => format!("{} ", if crosses { ty } else { ty.scalar() }),
            _ => String::new(),
        };
        let operand = |id: NodeId, literal: bool| match &rule[id].kind {
            NodeKind::Const(_) => {
                let constant = self.constant(id)?;
                let named =
                    constants[usize::from(id > rule.root)].get(&constant).filter(|_| !literal);
                Some(named.cloned().unwrap_or(constant.to_string()))
            }
            NodeKind::Vector(lanes) => {
                let lane = |&id| {
                    format!(
                        "{} {}",
                        self.ty(id),
                        self.constant(id).map_or("poison".into(), |it| it.to_string())
                    )
                };
                Some(format!("<{}>", lanes.iter().map(lane).collect::<Vec<_>>().join(", ")))
            }
            NodeKind::Poison => Some("poison".into()),
            NodeKind::Undef => Some("undef".into()),
            _ => Some(self.name(id)),
        };
        for (id, inst) in
            (0..rule.nodes.len()).map(NodeId).filter_map(|id| Some((id, self.roles.inst(id)?)))
        {
            let signature = inst.op.signature()?;
            let operands =
                inst.operands.iter().zip(signature.operands).map(|(&id, slot)| match slot {
                    Slot::Immediate(_) | Slot::Offset | Slot::Mask => operand(id, true),
                    _ => Some(format!(
                        "{}{}",
                        if inst.op == Op::Gep { String::new() } else { ty(id) },
                        operand(id, inst.op == Op::Gep)?
                    )),
                });
            let operands = match &operands.collect::<Option<Vec<_>>>()?[..] {
                [base, _, scale, offset] if scale == "0" => format!("{base}, {offset}"),
                [base, index, scale, offset] if offset == "0" => {
                    format!("{base}, {index} * {scale}")
                }
                [base, index, scale, offset] => format!("{base}, {index} * {scale} + {offset}"),
                operands => operands.join(", "),
            };
            let pred = if let Some(PredExpr::Fixed(pred)) = inst.pred {
                format!(" {pred}")
            } else {
                String::new()
            };
            let to = if typed && signature.result == Slot::U {
                format!(" to {}", ty(id).trim_end())
            } else {
                String::new()
            };
            let _ = writeln!(
                text,
                "{} = {}{}{pred} {operands}{to}",
                self.name(id),
                inst.op.name(),
                inst.flags
            );
            text += if id == rule.root { "=>\n" } else { "" };
        }
        if self.roles.inst(rule.result).is_none() {
            let _ = writeln!(text, "{} = {}", self.name(rule.root), operand(rule.result, false)?);
        }
        Some(text)
    }
}
