//! Induction over loops.
//!
//! The phis at the head of a loop are inputs, of which the walk makes guesses: that a value of the
//! target refines one of the source, or that some fact holds. Once all blocks have been walked, each
//! guess is proved of the values that come in along every edge. It may rest on any guess there.

use ops::{Flags, Op, Pred};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Walk;
use super::facts::Scope;
use crate::validate::graph::{Graph, Id, Shape, TRUE};
use crate::validate::ir::{Inst, Kind, Result, Ty, Value};

/// A block, the place of an instruction in it, and which guess about that this is.
pub type Guess = (usize, usize, usize);

struct Claim {
    guess: Guess,
    old: Id,
    new: Id,
    is_needed: bool,
}

struct Head<'a> {
    /// The first node that is made in it.
    floor: Id,
    /// Each phi, its side, and its input.
    phis: Vec<(&'a Inst<'a>, usize, Id)>,
    /// If the loop has one entrance, what is known there and what each input starts as.
    starts: Option<(Scope, FxHashMap<Id, Id>)>,
    /// By the place of an instruction of the source, the phi of the target that has its name.
    named: FxHashMap<usize, Id>,
    /// The other phis of the target, until they are taken for something.
    strangers: Vec<Id>,
}

pub struct Loops<'a> {
    banned: &'a FxHashSet<Guess>,
    heads: FxHashMap<usize, Head<'a>>,
    claims: Vec<Claim>,
    /// The claim that each guessed fact is.
    facts: FxHashMap<Id, usize>,
}

impl<'a> Loops<'a> {
    pub fn new(banned: &'a FxHashSet<Guess>) -> Loops<'a> {
        Loops { banned, heads: FxHashMap::default(), claims: vec![], facts: FxHashMap::default() }
    }

    pub fn is_guess(&self, fact: Id) -> bool {
        self.facts.contains_key(&fact)
    }

    /// Notes that a proof has taken these facts, and these inputs as well defined.
    pub fn note_used(&mut self, facts: &[Id], sure: &FxHashSet<Id>, graph: &Graph<'_>) {
        for fact in facts
            .iter()
            .copied()
            .chain(sure.iter().filter_map(|&id| graph.find(Shape::Defined, id)))
        {
            self.facts
                .get(&fact)
                .into_iter()
                .for_each(|&claim| self.claims[claim].is_needed = true);
        }
    }
}

impl<'a> Walk<'a> {
    /// `entrance` is the block from which the loop is entered, if there is only one.
    pub(super) fn enter_loop(&mut self, entrance: Option<usize>) -> Result<()> {
        let (block, old) = (self.here.block, &self.here.insts[..self.here.done]);
        let mut head = Head {
            floor: self.graph.next_id(),
            phis: vec![],
            starts: None,
            named: FxHashMap::default(),
            strangers: vec![],
        };
        let new = self.target().function.blocks[block].phis();
        for (phi, side) in old.iter().map(|it| (it, 0)).chain(new.map(|it| (it, 1))) {
            let input = self.graph.input(&phi.ty, false);
            head.phis.push((phi, side, input));
            if let Some(from) = entrance {
                let start = self.incoming(phi, side, from)?;
                head.starts
                    .get_or_insert((self.edges[&(from, block)], FxHashMap::default()))
                    .1
                    .insert(input, start);
            }
            if side == 1 {
                match self.namesake(phi).filter(|_| self.pair.keeps_names || !self.is_numbered(phi))
                {
                    Some(place) => _ = head.named.insert(place, input),
                    None => head.strangers.push(input),
                }
                let value = self.target().merged(&mut self.graph, phi, input);
                phi.result.into_iter().for_each(|local| self.new[local] = Some(value));
            }
        }
        let inputs: Vec<_> = head.phis.iter().map(|it| it.2).collect();
        self.loops.heads.insert(block, head);
        for (place, phi) in old.iter().enumerate() {
            let (own, head) = (inputs[place], &self.loops.heads[&block]);
            let start = head.starts.as_ref().map(|it| it.1[&own]);
            // A phi that is gone may always have been one value, or the same as another.
            let others = start.into_iter().chain(inputs[old.len()..].iter().copied()).collect();
            let value = self.stand_in(place, own, others);
            self.guess_facts(place, value, own);
            let value = self.source().merged(&mut self.graph, phi, value);
            phi.result.into_iter().for_each(|local| self.old[local] = Some(value));
        }
        Ok(())
    }

    fn is_numbered(&self, phi: &Inst<'a>) -> bool {
        phi.result.is_some_and(|it| self.target().function.locals[it].parse::<u64>().is_ok())
    }

    /// Guesses that `new` refines `old` on every round, unless that is wrong of the first.
    fn guess(&mut self, guess: Guess, old: Id, new: Id) -> bool {
        if self.loops.banned.contains(&guess) || self.graph[old].ty != self.graph[new].ty {
            return false;
        }
        let head = &self.loops.heads[&guess.0];
        let (floor, mut is_plausible) = (head.floor, true);
        if let Some((scope, mut starts)) = head.starts.clone() {
            let [old, new] = [old, new].map(|id| self.graph.substitute(id, floor, &mut starts));
            let (outer, own) =
                (std::mem::replace(&mut self.scope, scope), std::mem::take(&mut self.graph.own));
            is_plausible = self.refines(old, new);
            (self.scope, self.graph.own) = (outer, own);
        }
        self.loops.claims.extend(is_plausible.then_some(Claim {
            guess,
            old,
            new,
            is_needed: true,
        }));
        is_plausible
    }

    /// What the source goes on with for a value in the head of a loop: the target's phi of its name, or if
    /// it has no namesake, a phi with a new name or one of `others`.
    fn stand_in(&mut self, place: usize, old: Id, others: Vec<Id>) -> Id {
        let (block, target) = (self.here.block, self.target().function);
        let (head, name) = (
            &self.loops.heads[&block],
            self.here.insts[place].result.map(|it| &self.source().function.locals[it]),
        );
        let is_kept = || {
            self.pair.keeps_names
                && target.blocks[block]
                    .insts
                    .iter()
                    .any(|it| it.result.map(|it| &target.locals[it]) == name)
        };
        let candidates = match head.named.get(&place) {
            Some(&phi) => vec![phi],
            None if head.strangers.is_empty() && others.is_empty() || is_kept() => return old,
            None => [&head.strangers[..], &others].concat(),
        };
        let floor = head.floor;
        let rank = |new: Id| 100 + new.0.checked_sub(floor.0).map_or(0, |it| it + 1);
        let is_fit = self.is_of_phis(old);
        let chosen = candidates
            .into_iter()
            .find(|&new| is_fit && self.guess((block, place, rank(new)), old, new));
        self.loops
            .heads
            .entry(block)
            .and_modify(|head| head.strangers.retain(|&it| Some(it) != chosen));
        chosen.unwrap_or(old)
    }

    /// Guesses what an analysis of a counter would find, from how the source steps it and what it
    /// compares it with. Only the guesses that some proof takes are proved.
    fn guess_facts(&mut self, place: usize, counter: Id, own: Id) {
        let (block, phi, function) =
            (self.here.block, &self.here.insts[place], self.source().function);
        let start = self.loops.heads[&block].starts.as_ref().map(|it| it.1[&own]);
        let (Ty::Int(width @ 2..=128), Some(start), Some(local)) = (&phi.ty, start, phi.result)
        else {
            return;
        };
        if counter == start {
            return;
        }
        let reads = |inst: &Inst<'a>, local: Option<usize>| {
            inst.operands.iter().any(|it| Some(&it.value) == local.map(Value::Local).as_ref())
        };
        let step = function.insts().find(|it| {
            reads(it, Some(local)) && reads(phi, it.result) && matches!(it.kind, Kind::Op(_))
        });
        let (op, amount) =
            (step.and_then(|it| it.op()), step.and_then(|it| it.operands.last()?.number()));
        let is_negative = |bits: u128| bits >> (width - 1) != 0;
        let is_down = match op {
            Some((Op::Add, _)) => amount.is_some_and(is_negative),
            Some((Op::Sub, _)) => !amount.is_some_and(is_negative),
            op => op.is_some_and(|it| matches!(it.0, Op::LShr | Op::AShr | Op::UDiv | Op::And)),
        };
        let zero = self.graph.number(&phi.ty, 0);
        let mut bounds = vec![(Pred::SGE, zero)];
        bounds.extend(op.map(|_| (if is_down { Pred::SLE } else { Pred::SGE }, start)));
        bounds.extend(
            op.filter(|it| it.1.contains(Flags::NUW) || !matches!(it.0, Op::Add | Op::Sub))
                .map(|_| (if is_down { Pred::ULE } else { Pred::UGE }, start)),
        );
        let tests = function
            .insts()
            .filter(|it| reads(it, Some(local)) || reads(it, step.and_then(|it| it.result)));
        for test in
            tests.filter(|it| it.op().is_some_and(|it| it.0 == Op::ICmp) && step.is_some()).take(2)
        {
            let Some(limit) = test.operands.iter().find_map(|it| it.number()) else { continue };
            // A counter may pass its limit by up to one step.
            let past = amount
                .filter(|_| op.is_some_and(|it| it.0 == Op::Add))
                .map(|it| limit.wrapping_add(it) & ops::mask(*width));
            for limit in [limit].into_iter().chain(past) {
                bounds.push((
                    if is_down { Pred::SGE } else { Pred::SLE },
                    self.graph.number(&phi.ty, limit),
                ));
            }
        }
        let mut facts: Vec<_> = bounds
            .into_iter()
            .map(|(pred, bound)| self.graph.compare(pred, counter, bound))
            .collect();
        let zeros = amount.zip(self.graph.bits(start)).map_or(0, |(a, b)| (a | b).trailing_zeros());
        if matches!(op, Some((Op::Add | Op::Sub, _))) && (1..*width).contains(&zeros) {
            let low = self.graph.number(&phi.ty, ops::mask(zeros));
            let low = self.graph.op(Op::And, &phi.ty, &[counter, low]);
            facts.push(self.graph.compare(Pred::EQ, low, zero));
        }
        for (rank, fact) in facts.into_iter().enumerate() {
            let (guess, fact) = ((block, place, rank), self.graph.test(Shape::Unrefuted, &[fact]));
            if !self.loops.banned.contains(&guess) && !self.loops.is_guess(fact) {
                self.loops.facts.insert(fact, self.loops.claims.len());
                self.loops.claims.push(Claim { guess, old: TRUE, new: fact, is_needed: false });
                self.learn([fact]);
            }
        }
    }

    /// Whether a node is computed, with no choice, from the phis of this head and from what comes before it.
    fn is_of_phis(&self, id: Id) -> bool {
        let Some(Head { floor, phis, .. }) = self.loops.heads.get(&self.here.block) else {
            return false;
        };
        self.graph.below([id], |it| it >= *floor).into_iter().all(|it| {
            let node = &self.graph[it];
            it < *floor
                || phis.iter().any(|phi| phi.2 == it)
                || node.shape != Shape::Input && !node.chooses
        })
    }

    /// The value of an instruction of the source, or the target's phi if it has become one.
    pub(super) fn became_phi(&mut self, place: usize, old: Id) -> Id {
        match self.loops.heads.get(&self.here.block) {
            Some(head) if old > head.floor => self.stand_in(place, old, vec![]),
            _ => old,
        }
    }

    /// Whether to guess that a value of the target refines the phi of the source that it is named after.
    pub(super) fn was_phi(&mut self, place: usize, old: Id, new: Id) -> bool {
        matches!(self.here.insts[place].kind, Kind::Phi(..))
            && self.is_of_phis(old)
            && self.is_of_phis(new)
            && self.guess((self.here.block, place, 99), old, new)
    }

    /// The guesses that are needed and do not hold.
    pub(super) fn check_guesses(&mut self) -> Result<Vec<Guess>> {
        let (mut wrong, mut is_checked) = (Vec::new(), vec![false; self.loops.claims.len()]);
        self.graph.own.clear();
        while let Some(at) =
            (0..is_checked.len()).find(|&at| self.loops.claims[at].is_needed && !is_checked[at])
        {
            is_checked[at] = true;
            let Claim { guess, old, new, .. } = self.loops.claims[at];
            let head = &self.loops.heads[&guess.0];
            let (phis, floor) = (head.phis.clone(), head.floor);
            for &from in &self.flow.predecessors[guess.0] {
                self.scope = self.edges[&(from, guess.0)];
                let mut known = FxHashMap::default();
                for &(phi, side, input) in &phis {
                    known.insert(input, self.incoming(phi, side, from)?);
                }
                let [old, new] = [old, new].map(|id| self.graph.substitute(id, floor, &mut known));
                if !self.refines(old, new) {
                    wrong.push(guess);
                    break;
                }
            }
        }
        Ok(wrong)
    }
}
