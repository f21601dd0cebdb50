//! Which commuted and inverted forms of a source must be written out.
//!
//! An `m_c_` matcher keeps the first order that fits, whatever fails later. It will do where at most
//! one order can fit, or where nothing later depends on the choice. Elsewhere each order is a form.

use ops::{Flags, Op};
use rules_dsl::reading::Reading;
use rules_dsl::rule::{Inst, NodeId, NodeKind, PredExpr, Rule};

use super::scope::{inst, literal};
use super::symmetry::{commuting, symmetries};

/// The most choices that are written out. Past them, a fold may miss a commuted form.
const MAX_CHOICES: usize = 5;
/// How many instructions are tried with their second operand matched first.
const MAX_FLIPS: usize = 6;
/// How deep two operands are compared to tell them apart.
const DEPTH: u32 = 3;

/// One pattern.
#[derive(Clone, Default)]
pub struct Form {
    /// The instructions that get an `m_c_` matcher.
    pub commuted: Vec<NodeId>,
    /// Those whose first two operands change places.
    pub swapped: Vec<NodeId>,
    /// The selects whose arms change places, and their compares, which are inverted.
    pub inverted: Vec<NodeId>,
}

impl Form {
    /// The operands of an instruction, in the order in which they are matched.
    pub fn operands(&self, rule: &Rule, id: NodeId) -> Vec<NodeId> {
        let mut operands = rule[id].kind.operands().to_vec();
        if self.swapped.contains(&id) {
            operands.swap(0, 1);
        }
        if self.inverted.contains(&id) && operands.len() == 3 {
            operands.swap(1, 2);
        }
        operands
    }

    /// Adds each node as it is reached, and notes where the nodes under each instruction lie.
    fn walk(&self, rule: &Rule, id: NodeId, seen: &mut Vec<NodeId>, under: &mut Vec<Stretch>) {
        let is_new = !seen.contains(&id);
        seen.push(id);
        if is_new {
            let start = seen.len();
            self.operands(rule, id).into_iter().for_each(|it| self.walk(rule, it, seen, under));
            under.push((id, start..seen.len()));
        }
    }
}

type Stretch = (NodeId, std::ops::Range<usize>);

pub struct Forms {
    /// In the order in which the combiner tries them.
    pub all: Vec<Form>,
    /// Whether IR can match at most one.
    pub are_exclusive: bool,
    /// The instructions and selects that a test may turn round, and know which match will be found.
    pub turnable: Vec<NodeId>,
}

/// What the statements after the match depend on, by source node.
pub struct Tests<'a> {
    /// What the node is bound to.
    pub tested: &'a [bool],
    /// The way round in which the compare is read.
    pub oriented: &'a [bool],
    /// The type of the node.
    pub typed: &'a [bool],
    /// The instructions whose one use is part of the pattern.
    pub alone: &'a [NodeId],
}

struct Planner<'a> {
    rule: &'a Rule,
    tests: Tests<'a>,
    /// The instructions that must be matched both ways round.
    open: Vec<NodeId>,
    /// The selects that are also matched inverted.
    inverting: Vec<NodeId>,
}

impl Forms {
    pub fn of(rule: &Rule, readings: &[Reading], tests: Tests<'_>) -> Forms {
        let mut open = commuting(rule, readings);
        let mut symmetries = symmetries(rule, &open);
        let is_ambiguous =
            |id: &NodeId| symmetries.iter().any(|symmetry| symmetry.swapped.contains(id));
        let mut turnable: Vec<NodeId> =
            open.iter().copied().filter(|id| !is_ambiguous(id)).collect();
        let is_bound = |id: &NodeId| {
            inst(rule, *id).is_some_and(|it| !matches!(it.pred, None | Some(PredExpr::Fixed(_))))
        };
        let flippable: Vec<NodeId> =
            turnable.iter().copied().filter(|id| !is_bound(id)).take(MAX_FLIPS).collect();
        let is_moved = |id: &NodeId| symmetries.iter().any(|symmetry| symmetry.moves(*id));
        let moved: Vec<NodeId> = open.iter().copied().filter(is_moved).collect();
        // If the other order only renames what no test reads, one order finds all.
        symmetries.retain(|symmetry| {
            rule.source().all(|(id, _)| {
                let is_alone = |id: Option<NodeId>| tests.alone.iter().any(|&it| Some(it) == id);
                let is_seen = tests.tested[id.0] && symmetry.moves(id)
                    || tests.oriented[id.0] && symmetry.swapped.contains(&id);
                !is_seen && is_alone(Some(id)) == is_alone(symmetry.image[id.0])
            })
        });
        open.retain(|id| {
            let is_needless = symmetries.iter().any(|it| it.swapped.contains(id) && !it.moves(*id));
            symmetries.retain(|it| !is_needless || !it.swapped.contains(id) && !it.moves(*id));
            !is_needless
        });
        // An inverted compare that the target reuses would have to be built.
        let is_reused = |id: NodeId| {
            id == rule.result || rule.target().any(|(_, node)| node.kind.operands().contains(&id))
        };
        let inverts = |id: &NodeId| {
            let select = inst(rule, *id).filter(|inst| inst.op == Op::Select);
            readings[id.0].inverts && select.is_some_and(|select| !is_reused(select.operands[0]))
        };
        let ids = rule.source().rev().map(|(id, _)| id);
        let inverting: Vec<NodeId> = ids.filter(inverts).take(MAX_CHOICES).collect();
        let planner = Planner { rule, tests, open, inverting };
        let mut best = (planner.choices(&[]), Vec::new());
        for bits in 1..1usize << flippable.len() {
            if best.0.0.len() == planner.inverting.len() {
                break;
            }
            let places = (0..flippable.len()).filter(|at| bits >> at & 1 != 0);
            let flips: Vec<NodeId> = places.map(|at| flippable[at]).collect();
            let found = planner.choices(&flips);
            if found.0.len() + found.1.len() < best.0.0.len() + best.0.1.len() {
                best = (found, flips);
            }
        }
        let ((choices, missed), flips) = best;
        // Of two matches that mirror each other, an earlier form may find the other one.
        turnable.retain(|id| missed.is_empty() && (choices.is_empty() || !moved.contains(id)));
        let condition = |id: &NodeId| rule[*id].kind.operands()[0];
        turnable.extend(planner.inverting.iter().filter(|id| !is_bound(&condition(id))));
        let are_exclusive =
            choices.iter().all(|id| planner.inverting.contains(id) && !is_bound(&condition(id)));
        Forms { all: planner.forms(&choices, &flips), are_exclusive, turnable }
    }
}

impl Planner<'_> {
    /// The nodes whose two ways must be written out, and those for which there is no room.
    fn choices(&self, flips: &[NodeId]) -> (Vec<NodeId>, Vec<NodeId>) {
        let (mut choices, mut missed) = (self.inverting.clone(), Vec::new());
        loop {
            let forms = self.forms(&choices, flips);
            let is_new = |id: &&NodeId| !choices.contains(id) && !missed.contains(*id);
            let fails = |id: &&NodeId| forms.iter().any(|form| !self.will_do(form, **id));
            match self.open.iter().filter(is_new).find(fails) {
                Some(&id) if choices.len() < MAX_CHOICES => choices.push(id),
                Some(&id) => missed.push(id),
                None => break,
            }
        }
        choices.sort();
        (choices, missed)
    }

    fn forms(&self, choices: &[NodeId], flips: &[NodeId]) -> Vec<Form> {
        let can_commute = |id: &NodeId| inst(self.rule, *id).is_some_and(has_commuted_matcher);
        let open = self.open.iter().copied().filter(|id| !choices.contains(id));
        let commuted: Vec<NodeId> = open.filter(can_commute).collect();
        let swapped = flips.iter().copied().filter(|id| commuted.contains(id)).collect();
        let mut forms = vec![Form { commuted, swapped, inverted: Vec::new() }];
        for &id in choices {
            let mut turned = forms.clone();
            for form in &mut turned {
                match self.inverting.contains(&id) {
                    true => form.inverted.extend([id, self.rule[id].kind.operands()[0]]),
                    false => form.swapped.push(id),
                }
            }
            forms.extend(turned);
        }
        forms
    }

    /// Whether an `m_c_` matcher at this instruction misses nothing.
    fn will_do(&self, form: &Form, id: NodeId) -> bool {
        let operands = self.rule[id].kind.operands();
        if !form.commuted.contains(&id) {
            return false;
        }
        if self.are_exclusive(operands[0], operands[1], DEPTH) {
            return true;
        }
        let (mut seen, mut under) = (Vec::new(), Vec::new());
        form.walk(self.rule, self.rule.root, &mut seen, &mut under);
        let Some((_, stretch)) = under.into_iter().find(|it| it.0 == id) else { return true };
        let (before, after) = (&seen[..stretch.start], &seen[stretch.end..]);
        // Both orders fit a value that is known only if it is both operands.
        operands[..2].iter().any(|operand| before.contains(operand))
            || !self.tests.oriented[id.0]
                && seen[stretch].iter().all(|node| {
                    before.contains(node)
                        || !self.tests.tested[node.0]
                            && !self.tests.typed[node.0]
                            && !after.contains(node)
                })
    }

    /// Whether two operands can never both fit in each other's place.
    fn are_exclusive(&self, a: NodeId, b: NodeId, depth: u32) -> bool {
        self.reaches(a, b, DEPTH) || self.reaches(b, a, DEPTH) || self.differ(a, b, depth)
    }

    fn reaches(&self, from: NodeId, to: NodeId, depth: u32) -> bool {
        let mut operands = self.rule[from].kind.operands().iter();
        depth > 0 && operands.any(|&next| next == to || self.reaches(next, to, depth - 1))
    }

    /// Whether no value has the shapes of both.
    fn differ(&self, a: NodeId, b: NodeId, depth: u32) -> bool {
        let (x, y) = match (&self.rule[a].kind, &self.rule[b].kind) {
            (NodeKind::Input, _) | (_, NodeKind::Input) => return false,
            (NodeKind::Inst(x), NodeKind::Inst(y)) => (x, y),
            (NodeKind::Inst(_), _) | (_, NodeKind::Inst(_)) => return true,
            _ => {
                let literals = literal(self.rule, a).zip(literal(self.rule, b));
                return literals.is_some_and(|(a, b)| (a == 0) != (b == 0));
            }
        };
        if x.op != y.op || depth == 0 {
            return x.op != y.op;
        }
        if let (Some(PredExpr::Fixed(p)), Some(PredExpr::Fixed(q))) = (&x.pred, &y.pred)
            && p != q
            && p.swapped() != *q
        {
            return true;
        }
        let differ = |i: usize, j: usize| self.differ(x.operands[i], y.operands[j], depth - 1);
        let may_turn = x.op.commutes() && !differ(0, 1) && !differ(1, 0);
        let may_invert = self.inverting.contains(&a) || self.inverting.contains(&b);
        !may_turn && !may_invert && (0..x.operands.len()).any(|at| differ(at, at))
    }
}

fn has_commuted_matcher(inst: &Inst) -> bool {
    match inst.op {
        Op::Mul => inst.flags == Flags::NONE,
        Op::FCmp => false,
        _ => inst.operands.len() == 2,
    }
}
