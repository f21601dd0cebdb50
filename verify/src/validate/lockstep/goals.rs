//! Showing that one node refines another, from as little as will do.

use ops::{Flags, Lane, Operation};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Walk;
use super::cone::{Cone, REACHES, Reach};
use crate::solve::Limits;
use crate::validate::formula::View;
use crate::validate::graph::{FALSE, Id, Shape, TRUE};
use crate::validate::ir::Limit;
use crate::validate::query::{Finding, Goal, Query};

/// How many of the latest facts are searched for those that bear on a query.
const MAX_SEARCHED: usize = 1500;
/// How many joins may be split into their ways in, one inside another.
const MAX_SPLITS: usize = 2;
/// How deep under a goal a phi is looked for.
const PHI_DEPTH: u32 = 4;

impl Walk<'_> {
    pub(super) fn knows(&self, fact: Id) -> bool {
        self.supposed.iter().chain([&self.scope]).any(|&scope| self.facts.knows(scope, fact))
    }

    pub(super) fn is_defined(&self, id: Id) -> bool {
        self.graph.find(Shape::Defined, id).is_some_and(|fact| self.knows(fact))
    }

    /// Whether a check of the target holds here. If so, it is known from now on.
    pub(super) fn holds(&mut self, check: Id) -> bool {
        let holds = self.knows(check) || self.refines(TRUE, check);
        self.learn(holds.then_some(check));
        holds
    }

    pub(super) fn refines(&mut self, old: Id, new: Id) -> bool {
        if old == new || self.graph[old].shape == Shape::Const(Lane::Poison) || self.knows(FALSE) {
            return true;
        }
        let applies = |&&(scope, holds): &&(_, bool)| match holds {
            true => self.facts.encloses(scope, self.scope),
            false => scope == self.scope && self.supposed.is_empty(),
        };
        if let Some(&(_, holds)) =
            self.found.get(&(old, new)).and_then(|it| it.iter().find(applies))
        {
            return holds;
        }
        let holds = !self.pair.limits.is_late() && self.search(old, new);
        if self.supposed.is_empty() {
            self.found.entry((old, new)).or_default().push((self.scope, holds));
        }
        holds
    }

    fn search(&mut self, old: Id, new: Id) -> bool {
        let (a, b) = (&self.graph[old], &self.graph[new]);
        let is_plain = a.operands == b.operands || a.chooses && b.chooses;
        if a.shape == Shape::Choose && b.shape == Shape::Choose && a.operands[0] == b.operands[0] {
            return self.by_ways_in(old, new, true) || self.ask(old, new, REACHES[1], &mut None);
        }
        let mut last = None;
        is_plain && self.by_operands(old, new)
            || self.ask(old, new, REACHES[0], &mut last)
            || self.ask(old, new, REACHES[1], &mut last)
            || !is_plain && self.by_operands(old, new)
            || self.by_ways_in(old, new, false)
            || REACHES[2..]
                .iter()
                .take(2 - self.supposed.len().min(1))
                .any(|&reach| self.ask(old, new, reach, &mut last))
    }

    /// An operation on operands that are refined, with no more flags, is refined.
    fn by_operands(&mut self, old: Id, new: Id) -> bool {
        let (a, b) = (self.graph[old].clone(), self.graph[new].clone());
        let is_weaker = |old: &Flags, new: &Flags| old.contains(*new);
        let is_alike = match (&a.shape, &b.shape) {
            (Shape::Op(old), Shape::Op(new)) => {
                Operation { flags: new.flags, ..*old } == *new && is_weaker(&old.flags, &new.flags)
            }
            (Shape::Gep(old, these), Shape::Gep(new, those)) => {
                these == those && is_weaker(old, new)
            }
            (Shape::Opaque(this, old), Shape::Opaque(that, new)) => {
                this == that && is_weaker(old, new)
            }
            (
                Shape::Join
                | Shape::Part(_)
                | Shape::Replace(_)
                | Shape::Limit(_)
                | Shape::Licensed
                | Shape::Lookup(_)
                | Shape::Settle,
                _,
            ) => a.shape == b.shape,
            _ => false,
        };
        let is_constant = |id| self.graph.bits(id).is_some();
        let may_fit = |(&old, &new): (&Id, &Id)| {
            self.graph[old].ty == self.graph[new].ty && (old == new || !is_constant(old))
        };
        if !is_alike
            || a.operands.len() != b.operands.len()
            || !a.operands.iter().zip(&b.operands).all(may_fit)
        {
            return false;
        }
        // The source chooses as the target does, which it can do once.
        let is_free = !a.chooses || self.supposed.is_empty() && self.graph.own.remove(&old);
        let holds = is_free
            && a.operands.iter().zip(&b.operands).all(|(&old, &new)| self.refines(old, new));
        if a.chooses && is_free && !holds {
            self.graph.own.insert(old);
        }
        holds
    }

    /// Takes each way into the latest block whose phis the nodes are computed from.
    fn by_ways_in(&mut self, old: Id, new: Id, are_phis: bool) -> bool {
        let reach = Reach { apart: PHI_DEPTH, shared: PHI_DEPTH, ..REACHES[0] };
        let near = Cone::new(&self.graph, [old, new], reach).seen;
        let join = |&id: &Id| {
            (self.graph[id].shape == Shape::Choose).then(|| (self.graph[id].operands[0], id))
        };
        let phis: Vec<_> = near.iter().filter_map(join).collect();
        let Some(&(latest, _)) =
            phis.iter().max().filter(|_| self.supposed.len() < MAX_SPLITS || are_phis)
        else {
            return false;
        };
        let (Some(ways), outer) = (self.joins.get(&latest).cloned(), self.scope) else {
            return false;
        };
        // A choice that is made after the block is entered cannot differ between ways in as a premise does.
        let own = std::mem::take(&mut self.graph.own);
        let holds = ways.into_iter().enumerate().all(|(way, (taken, scope))| {
            let incoming = |id: Id| {
                self.graph[id].operands[(2 * way + 1).min(self.graph[id].operands.len() - 1)]
            };
            let mut known: FxHashMap<_, _> =
                phis.iter().filter(|it| it.0 == latest).map(|it| (it.1, incoming(it.1))).collect();
            let [old, new] = [old, new].map(|id| self.graph.substitute(id, latest, &mut known));
            // Two phis are compared where the edge is, and anything else where it is wanted as well.
            self.supposed.extend((!are_phis).then_some(outer));
            self.scope = self.facts.add(scope, taken);
            let holds = self.refines(old, new);
            self.supposed.truncate(self.supposed.len() - usize::from(!are_phis));
            holds
        });
        (self.scope, self.graph.own) = (outer, own);
        holds
    }

    /// Asks the solver, unless it would be asked just what it `last` was.
    fn ask(&mut self, old: Id, new: Id, reach: Reach, last: &mut Option<(usize, usize)>) -> bool {
        let (graph, mut cone) = (&self.graph, Cone::new(&self.graph, [old, new], reach));
        let is_minor = |id: Id| match graph[id].shape {
            Shape::Defined => {
                matches!(graph[graph[id].operands[0]].shape, Shape::Limit(Limit::Align(_)))
            }
            Shape::Valid(_) => true,
            _ => self.loops.is_guess(id),
        };
        let known = || {
            let scopes = [self.scope].into_iter().chain(self.supposed.iter().copied());
            scopes
                .flat_map(|it| self.facts.at(it).take(MAX_SEARCHED))
                .filter(|&it| reach.takes_all || !is_minor(it))
        };
        if (old, new) == (TRUE, FALSE) {
            for fact in known().take(reach.facts) {
                let more = Cone::new(graph, [TRUE, fact], reach);
                cone.open.extend(more.open);
                cone.seen.extend(more.seen);
            }
        }
        for _ in 0..reach.rounds {
            cone.take(graph, known(), reach.facts);
        }
        if last.replace((cone.open.len(), cone.facts.len()))
            == Some((cone.open.len(), cone.facts.len()))
        {
            return false;
        }
        let inputs: Vec<_> =
            cone.seen.iter().copied().filter(|it| !cone.open.contains(it)).collect();
        let sure: FxHashSet<_> = inputs.iter().copied().filter(|&id| self.is_defined(id)).collect();
        cone.facts.retain(|&fact| {
            graph[fact].shape != Shape::Defined || !sure.contains(&graph[fact].operands[0])
        });
        // A choice that an input depends on is not the source's to make in the light of that input.
        let all_own = graph.own.clone();
        self.graph.fix_choices(inputs);
        self.graph.own.retain(|id| cone.open.contains(id));
        let query = Query {
            view: View { graph: &self.graph, open: Some(&cone.open), sure: &sure, wild: &[] },
            facts: &cone.facts,
            goals: &[Goal { guard: TRUE, old, new }],
            limits: Limits { rungs: Limits::SHORT, ..self.pair.limits },
            shown: None,
        };
        let finding = query.decide(self.pair.engines);
        let holds = matches!(finding, Finding::Holds);
        let own = std::mem::replace(&mut self.graph.own, all_own);
        if holds {
            self.graph.own.retain(|id| !own.contains(id));
            self.loops.note_used(&cone.facts, &sure, &self.graph);
        }
        holds
    }
}
