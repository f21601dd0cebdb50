//! The proof for two functions that have the same blocks, of any size and with any loops.
//!
//! Both are walked together. They must take the same edges and have the same events, so each
//! event's result is one node for both. Once a value of the target is shown to refine its namesake,
//! the source goes on with the target's: that only refines the source, and what follows is then the
//! same nodes again. So unchanged code costs nothing, and each query is about one change.
//!
//! Nothing that fails here is a counterexample.

mod cone;
mod edges;
mod facts;
mod goals;
mod loops;

use rules_dsl::rule::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{FALSE, Graph, Id, Shape, TRUE};
use super::ir::{Cause, Flow, Inst, Kind, Obstacle, Renaming, Result};
use super::lower::{Event, Lowerer, Order, Step};
use super::{Pair, interface, reasons};
use crate::roles::Side;
use facts::{Facts, Scope};
use loops::{Guess, Loops};

/// How many times the walk is made again without the guesses about loops that proved wrong.
const MAX_ATTEMPTS: usize = 6;

pub fn prove(pair: &Pair<'_>, vscale: u32) -> Result<()> {
    let (blocks, flow) = edges::correspond(pair)?;
    let (mut banned, mut first) = (FxHashSet::default(), None);
    // Going on with the target's value forgets the source's flags, which a later change may need.
    for takes_lemmas in [true, false] {
        for _ in 0..MAX_ATTEMPTS {
            let mut walk = Walk::new(pair, vscale, (&blocks, &flow), &banned, takes_lemmas);
            match walk.all() {
                Ok(wrong) if wrong.is_empty() => return Ok(()),
                Ok(wrong) => banned.extend(wrong),
                Err(obstacle) if obstacle.cause != Cause::Unproved || !walk.has_forgotten => {
                    return Err(first.unwrap_or(obstacle));
                }
                Err(obstacle) => {
                    first.get_or_insert(obstacle);
                    break;
                }
            }
        }
    }
    Err(first.unwrap_or_else(|| {
        unproved(&pair.functions[1].name, "no invariant was found for its loops")
    }))
}

fn unproved(span: &Span, title: impl Into<String>) -> Obstacle {
    Obstacle::new(Cause::Unproved, span.clone(), title).on(Side::Target)
}

/// Blocks are numbered as in the target.
struct Walk<'a> {
    pair: &'a Pair<'a>,
    graph: Graph<'a>,
    /// By block, its place in the source.
    blocks: &'a [usize],
    flow: &'a Flow,
    takes_lemmas: bool,
    /// Whether some value of the source has given way to the target's.
    has_forgotten: bool,
    old: Vec<Option<Id>>,
    new: Vec<Option<Id>>,
    renaming: Renaming<'a>,
    facts: Facts,
    /// What is known here, and along the ways here that are being supposed.
    scope: Scope,
    supposed: Vec<Scope>,
    /// What is known at the end of each block, and along each edge.
    ends: Vec<Scope>,
    edges: FxHashMap<(usize, usize), Scope>,
    /// By the first condition of the phis of a block, the conditions of each way in and what is known there.
    joins: FxHashMap<Id, Vec<(Id, Scope)>>,
    /// Whether one node refines another, and where that was found.
    found: FxHashMap<(Id, Id), Vec<(Scope, bool)>>,
    loops: Loops<'a>,
    here: Progress<'a>,
}

/// How far the walk of one block has come.
#[derive(Default)]
struct Progress<'a> {
    block: usize,
    /// The source's instructions, and how many have been run.
    insts: &'a [Inst<'a>],
    done: usize,
    /// The place of each of them that has a name.
    places: FxHashMap<&'a str, usize>,
    /// The source's events since the last that is ordered, each with its result.
    reads: Vec<(Event<'a>, Id)>,
    /// What must refine what. It waits until the next event that may not return, since all that
    /// the source does until then may excuse it.
    goals: Vec<(Id, Id, Span)>,
    checks: Vec<(Id, Span)>,
}

impl<'a> Walk<'a> {
    fn new(
        pair: &'a Pair<'a>,
        vscale: u32,
        (blocks, flow): (&'a [usize], &'a Flow),
        banned: &'a FxHashSet<Guess>,
        takes_lemmas: bool,
    ) -> Walk<'a> {
        let (old, new, renaming, facts, scope, supposed, edges, joins, found, here) =
            Default::default();
        Walk {
            pair,
            graph: pair.graph(vscale),
            blocks,
            flow,
            takes_lemmas,
            has_forgotten: false,
            old,
            new,
            renaming,
            facts,
            scope,
            supposed,
            ends: vec![Scope::default(); blocks.len()],
            edges,
            joins,
            found,
            loops: Loops::new(banned),
            here,
        }
    }

    fn source(&self) -> &'a Lowerer<'a> {
        &self.pair.sides[0]
    }

    fn target(&self) -> &'a Lowerer<'a> {
        &self.pair.sides[1]
    }

    /// The guesses about loops that the proof rests on and that are wrong.
    fn all(&mut self) -> Result<Vec<Guess>> {
        let (arguments, mut facts, mut checks) =
            (self.pair.arguments(&mut self.graph), Vec::new(), Vec::new());
        self.old = self.source().enter(&mut self.graph, &arguments, &mut facts);
        self.new = self.target().enter(&mut self.graph, &arguments, &mut checks);
        self.learn(facts);
        self.require(checks, &self.target().function.name);
        for &block in &self.flow.order {
            if self.pair.limits.is_late() {
                return Err(unproved(&self.target().function.name, reasons::LATE));
            }
            self.block(block)?;
        }
        interface::check_loops(self.pair.functions, self.blocks, &mut self.renaming)?;
        self.check_guesses()
    }

    fn learn(&mut self, facts: impl IntoIterator<Item = Id>) {
        for fact in facts.into_iter().filter(|&it| it != TRUE) {
            self.scope = self.facts.add(self.scope, fact);
        }
    }

    fn require(&mut self, checks: Vec<Id>, span: &Span) {
        self.here.checks.extend(checks.into_iter().map(|check| (check, span.clone())));
    }

    fn block(&mut self, block: usize) -> Result<()> {
        let (old, new) = (
            &self.source().function.blocks[self.blocks[block]],
            &self.target().function.blocks[block],
        );
        let locals = &self.source().function.locals;
        let places = old
            .insts
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((locals[it.result?].as_str(), at)));
        let checks = std::mem::take(&mut self.here.checks);
        self.here = Progress {
            block,
            insts: &old.insts,
            done: old.phis().count(),
            places: places.collect(),
            checks,
            ..Progress::default()
        };
        self.graph.own.clear();
        self.graph.offers = Some(FxHashMap::default());
        let mut goes_on = self.enter()?;
        for inst in &new.insts[new.phis().count()..] {
            goes_on = goes_on && self.instruction(inst)?;
        }
        if !goes_on {
            self.abandon();
        }
        Ok(())
    }

    /// Ends a block in which the source is known to have undefined behaviour, or never to be.
    fn abandon(&mut self) {
        let block = self.here.block;
        self.learn([FALSE]);
        (self.ends[block], self.here.checks) = (self.scope, vec![]);
        let new = &self.target().function.blocks[block];
        for (insts, env) in [(self.here.insts, &mut self.old), (&new.insts[..], &mut self.new)] {
            for (inst, local) in insts.iter().filter_map(|it| Some((it, it.result?))) {
                env[local].get_or_insert_with(|| self.graph.poison(&inst.ty));
            }
        }
        self.edges.extend(new.successors.iter().map(|&to| ((block, to), self.scope)));
    }

    /// The place in the source's block of the instruction that is named as this one is.
    fn namesake(&self, inst: &Inst<'a>) -> Option<usize> {
        let place = *self.here.places.get(self.target().function.locals[inst.result?].as_str())?;
        (self.here.insts[place].ty == inst.ty).then_some(place)
    }

    /// Runs the source up to a place, or else up to its next ordered event, which it gives with its checks.
    fn advance(&mut self, end: usize) -> Result<Option<(Event<'a>, Vec<Id>)>> {
        while let Some(inst) = self.here.insts[..end.min(self.here.insts.len())].get(self.here.done)
        {
            if matches!(inst.kind, Kind::Return | Kind::Branch | Kind::Switch | Kind::Unreachable) {
                break;
            }
            let mut facts = Vec::new();
            let value = match self.source().step(&mut self.graph, &self.old, inst, &mut facts)? {
                Step::Value(value) => value,
                Step::Event(event) => {
                    facts.extend(Lowerer::needs(&mut self.graph, &event));
                    if event.is_ordered() {
                        return Ok(Some((*event, facts)));
                    }
                    let is_again = |it: &&(Event<'a>, Id)| {
                        event.access.is_some()
                            && it.0.inst.ty == inst.ty
                            && (&it.0.key, &it.0.operands) == (&event.key, &event.operands)
                    };
                    let input = self
                        .here
                        .reads
                        .iter()
                        .find(is_again)
                        .map(|it| it.1)
                        .unwrap_or_else(|| event.input(&mut self.graph));
                    let value = self.source().outcome(&mut self.graph, &event, input, &mut facts);
                    self.here.reads.push((*event, input));
                    Some(value)
                }
            };
            self.learn(facts);
            self.here.done += 1;
            if let (Some(local), Some(value)) = (inst.result, value) {
                self.old[local] = Some(self.became_phi(self.here.done - 1, value));
            }
        }
        Ok(None)
    }

    /// Takes one instruction of the target. Says whether the source can still be running.
    fn instruction(&mut self, inst: &'a Inst<'a>) -> Result<bool> {
        if matches!(inst.kind, Kind::Return | Kind::Branch | Kind::Switch | Kind::Unreachable) {
            return self.leave(inst);
        }
        let (namesake, mut checks) = (self.namesake(inst), Vec::new());
        if let Some(place) = namesake {
            self.advance(place + 1)?;
        }
        let value = match self.target().step(&mut self.graph, &self.new, inst, &mut checks)? {
            Step::Value(value) => value,
            Step::Event(event) if event.is_ordered() => {
                self.require(checks, &inst.span);
                return self.event(&event);
            }
            Step::Event(event) => {
                let Some(input) = self.read(&event, &mut checks)? else { return self.excuse(inst) };
                Some(self.target().outcome(&mut self.graph, &event, input, &mut checks))
            }
        };
        self.require(checks, &inst.span);
        if let (Some(local), Some(value)) = (inst.result, value) {
            self.new[local] = Some(value);
            namesake.into_iter().for_each(|place| self.take_lemma(place, value));
        }
        Ok(true)
    }

    /// Has the source go on with `new` for one of its values, if that refines it.
    fn take_lemma(&mut self, place: usize, new: Id) {
        let Some(local) = self.here.insts[place].result else { return };
        let Some(old) = self.old[local].filter(|&old| old != new) else { return };
        if self.was_phi(place, old, new) || self.takes_lemmas && self.refines(old, new) {
            (self.old[local], self.has_forgotten) = (Some(new), true);
        }
    }

    /// The result of the source's event that stands for one of the target that only reads.
    fn read(&mut self, new: &Event<'a>, checks: &mut Vec<Id>) -> Result<Option<Id>> {
        let namesake = self.namesake(new.inst).map(|place| &self.here.insts[place]);
        for is_last_try in [false, true] {
            let reads = std::mem::take(&mut self.here.reads);
            let is_named =
                |it: &Event<'a>| namesake.is_some_and(|inst| std::ptr::eq(it.inst, inst));
            let mut allowed = Vec::from_iter(
                (0..reads.len())
                    .filter(|&at| reads[at].0.allows(new, &self.pair.sides, &mut self.renaming)),
            );
            allowed
                .sort_by_key(|&at| (reads[at].0.operands != new.operands, !is_named(&reads[at].0)));
            let is_plain = |&at: &usize| {
                reads[at].0.operands == new.operands
                    || is_named(&reads[at].0) && self.pair.keeps_names
            };
            let mut found = allowed.first().copied().filter(is_plain);
            if found.is_none() && is_last_try {
                let mut fits = |&at: &usize| {
                    reads[at]
                        .0
                        .operands
                        .iter()
                        .zip(&new.operands)
                        .all(|(&old, &new)| self.refines(old, new))
                };
                found = if allowed.len() == 1 {
                    Some(allowed[0])
                } else {
                    allowed.into_iter().find(&mut fits)
                };
            }
            self.here.reads = reads;
            if let Some(at) = found {
                let (old, input) = if new.access.is_some() {
                    self.here.reads[at].clone()
                } else {
                    self.here.reads.remove(at)
                };
                self.compare(&old, new, checks);
                return Ok(Some(input));
            }
            self.advance(usize::MAX)?;
        }
        Ok((new.order == Order::Slot).then(|| new.input(&mut self.graph)))
    }

    fn compare(&mut self, old: &Event<'a>, new: &Event<'a>, checks: &mut Vec<Id>) {
        let operands = old.beside(new, &mut self.graph).into_iter();
        self.here
            .goals
            .extend(operands.map(|(old, operand)| (old, operand, new.inst.span.clone())));
        if new.access > old.access {
            checks.push(Lowerer::needs(&mut self.graph, new)[1]);
        }
    }

    /// Takes an ordered event of the target.
    fn event(&mut self, new: &Event<'a>) -> Result<bool> {
        let next = self.advance(usize::MAX)?;
        let Some((old, facts)) =
            next.filter(|it| it.0.allows(new, &self.pair.sides, &mut self.renaming))
        else {
            return self.excuse(new.inst);
        };
        let (mut checks, span) = (Vec::new(), &new.inst.span);
        let last = self.target().function.blocks[self.here.block].terminator();
        let is_last = std::ptr::eq(new.inst, last);
        if is_last != (self.here.done + 1 == self.here.insts.len()) {
            return self.excuse(new.inst);
        }
        self.learn(facts);
        self.compare(&old, new, &mut checks);
        self.require(checks, span);
        let shows_choices = !self.graph.choices_under(old.operands.iter().copied()).is_empty();
        if old.order == Order::Barrier || is_last || shows_choices {
            self.settle()?;
        }
        old.fix_choices(&mut self.graph);
        self.here.reads.retain(|it| it.0.order == Order::Slot);
        self.here.done += 1;
        let (before, input, mut facts, mut checks) =
            (self.scope, old.input(&mut self.graph), Vec::new(), Vec::new());
        let values = [
            self.source().outcome(&mut self.graph, &old, input, &mut facts),
            self.target().outcome(&mut self.graph, new, input, &mut checks),
        ];
        old.inst.result.into_iter().for_each(|local| self.old[local] = Some(values[0]));
        new.inst.result.into_iter().for_each(|local| self.new[local] = Some(values[1]));
        self.learn(facts);
        self.require(checks, span);
        if is_last {
            self.settle()?;
            self.leave_by_event(new.inst, before)?;
        }
        Ok(true)
    }

    /// For an instruction of the target that the source has nothing to match. That is no fault only if
    /// the source has undefined behaviour before it next does anything that may not return.
    fn excuse(&mut self, inst: &Inst<'a>) -> Result<bool> {
        let mut other = None;
        while let Some((event, mut facts)) = self.advance(usize::MAX)? {
            other.get_or_insert(event.inst);
            if event.order == Order::Barrier || self.here.done + 1 == self.here.insts.len() {
                self.learn(facts);
                break;
            }
            event.fix_choices(&mut self.graph);
            let input = event.input(&mut self.graph);
            let value = self.source().outcome(&mut self.graph, &event, input, &mut facts);
            event.inst.result.into_iter().for_each(|local| self.old[local] = Some(value));
            self.learn(facts);
            self.here.done += 1;
        }
        let is_doomed = self.here.insts[self.here.done].kind == Kind::Unreachable;
        match other {
            _ if is_doomed || self.holds(FALSE) => Ok(false),
            _ if inst.kind == Kind::Unreachable => Err(unproved(&inst.span, reasons::UNDEFINED)),
            Some(other) if matches!(inst.kind, Kind::Return | Kind::Branch | Kind::Switch) => {
                Err(unproved(&other.span, reasons::unmatched(other, Side::Source)).on(Side::Source))
            }
            _ => Err(unproved(&inst.span, reasons::unmatched(inst, Side::Target))),
        }
    }

    /// Proves all that has been waiting.
    fn settle(&mut self) -> Result<()> {
        for (old, new, span) in std::mem::take(&mut self.here.goals) {
            if !self.refines(old, new) {
                return Err(self.failure(&span, reasons::OPERAND));
            }
            self.pass_on(old, new);
        }
        for (check, span) in std::mem::take(&mut self.here.checks) {
            if !self.holds(check) {
                return Err(self.failure(&span, reasons::UNDEFINED));
            }
        }
        Ok(())
    }

    /// What refines a value that is well defined is so too.
    fn pass_on(&mut self, old: Id, new: Id) {
        if old != new && (self.graph[old].is_sure || self.is_defined(old)) {
            let defined = self.graph.test(Shape::Defined, &[new]);
            self.learn([defined]);
        }
    }

    fn failure(&self, span: &Span, reason: &str) -> Obstacle {
        unproved(span, if self.pair.limits.is_late() { reasons::LATE } else { reason })
    }
}
