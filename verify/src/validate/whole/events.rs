//! Pairing the target's events with the source's, whatever ways lead to them.
//!
//! Two ordered events are a pair if as many came before each. A read sees the memory that those left.

use ops::{Op, Pred};

use super::unroll::{COUNT, Run, State};
use super::{About, Both, Weight};
use crate::roles::Side;
use crate::validate::graph::{FALSE, Id, Object, Shape, TRUE};
use crate::validate::ir::{Kind, Renaming, Ty};
use crate::validate::lower::{Event, Lowerer, Order, cast};
use crate::validate::query::Goal;
use crate::validate::reasons;

/// The type of the number of the way by which an event goes on.
const WAY: Ty = Ty::Int(16);

#[derive(Clone)]
pub struct Happening<'a> {
    event: Event<'a>,
    /// When it happens. For the target, when it does so and is in no pair.
    reach: Id,
    count: Id,
    input: Id,
    /// Whether nothing is known of the input, so that a load on another path may share it.
    is_unknown: bool,
    way: Id,
    is_taken: bool,
}

impl<'a> Both<'a> {
    pub(super) fn goes(&mut self, way: Id, number: usize) -> Id {
        let number = self.graph.number(&WAY, number as u128);
        self.graph.compare(Pred::EQ, way, number)
    }

    /// Runs an event. Gives when it is reached, its result, and the way by which it goes on.
    pub(super) fn happen(
        &mut self,
        side: Side,
        event: &Event<'a>,
        state: &mut State,
    ) -> (Id, Id, Id) {
        let (reach, choices, needs) =
            (state.reach, self.graph.own.len(), Lowerer::needs(&mut self.graph, event));
        self.check(side, reach, needs, &event.inst.span);
        let is_load = event.order == Order::Read && event.access.is_some();
        // What the target says of a value that it loads is for it to show.
        let fresh = match side {
            Side::Target if is_load => self.graph.input(&event.inst.ty, false),
            _ => event.input(&mut self.graph),
        };
        let way = if event.order == Order::Barrier {
            self.graph.input(&WAY, true)
        } else {
            self.graph.number(&WAY, 0)
        };
        // A choice that is taken from the source is lost to it on every path.
        let has_taken = self.graph.own.len() < choices;
        if !event.is_free || has_taken {
            let when = if has_taken { TRUE } else { reach };
            self.runs[side as usize].vague.push((when, event.inst.span.clone()));
        }
        let forwarded = state.stored.filter(|&(address, value)| {
            let ty = &self.graph[value].ty;
            is_load
                && address == event.operands[0]
                && *ty == event.inst.ty
                && (ty.lanes().is_none() || ty.width().is_multiple_of(8))
        });
        let is_again = |it: &&Happening<'a>| {
            (it.count, &it.event.operands, &it.event.inst.ty, it.event.order)
                == (state.count, &event.operands, &event.inst.ty, Order::Read)
                && it.event.access.is_some()
                && (it.is_unknown || it.reach == TRUE || it.reach == reach)
        };
        let known = (side == Side::Source && is_load).then(|| {
            let again = || self.runs[0].events.iter().find(is_again).map(|it| it.input);
            forwarded.map(|it| it.1).or_else(again)
        });
        let input = known.flatten().unwrap_or(fresh);
        let mut happening = Happening {
            event: event.clone(),
            reach,
            count: state.count,
            input,
            is_unknown: input == fresh && !event.result.no_undef,
            way,
            is_taken: false,
        };
        match (side, event.order, forwarded) {
            (Side::Source, ..) => {}
            (_, _, Some((_, value))) if event.metadata.is_empty() && event.promises.is_empty() => {
                return (reach, value, way);
            }
            (_, Order::Read, _) if is_load => self.pair_load(&mut happening),
            (_, Order::Read | Order::Slot, _) => self.pair_once(&mut happening),
            _ => self.pair_ordered(&mut happening),
        }
        let Happening { input, way, .. } = happening;
        self.runs[side as usize].events.push(happening);
        if event.is_ordered() {
            let Run { facts, shown, .. } = &mut self.runs[side as usize];
            for choice in self.graph.choices_under(event.operands.iter().copied().chain([reach])) {
                shown.entry(choice).or_insert(facts.len());
            }
            let (one, returns) = (self.graph.number(&COUNT, 1), self.goes(way, 0));
            state.count = self.graph.op(Op::Add, &COUNT, &[state.count, one]);
            state.reach = self.graph.and(reach, returns);
            state.stored = event.access.map(|_| (event.operands[0], event.operands[1]));
        }
        (reach, input, way)
    }

    /// When the source has an event at the point of one of the target, given that the target gets there.
    fn coincides(&mut self, old: &Happening<'a>, new: &Happening<'a>) -> Id {
        let same = self.graph.compare(Pred::EQ, old.count, new.count);
        if old.reach == new.reach { same } else { self.graph.and(old.reach, same) }
    }

    /// The source's events that allow one of the target, each with its place and when it coincides.
    fn partners(&mut self, new: &Happening<'a>) -> Vec<(usize, Happening<'a>, Id)> {
        let (events, mut found) = (std::mem::take(&mut self.runs[0].events), Vec::new());
        let mut renaming: Renaming<'a> = std::mem::take(&mut self.renaming);
        for (at, old) in events
            .iter()
            .enumerate()
            .filter(|it| it.1.event.allows(&new.event, &self.pair.sides, &mut renaming))
        {
            let when = if new.event.order == Order::Slot { TRUE } else { self.coincides(old, new) };
            found.extend((when != FALSE).then(|| (at, old.clone(), when)));
        }
        (self.runs[0].events, self.renaming) = (events, renaming);
        found
    }

    fn must_pair(&mut self, new: &Happening<'a>, when: Id, weight: Weight) {
        let about = About::Course(reasons::unmatched(new.event.inst, Side::Target));
        self.claim(
            Goal { guard: new.reach, old: TRUE, new: when },
            about,
            weight,
            (Side::Target, &new.event.inst.span),
        );
    }

    /// Another order of calls is a fault, unless what they do is known or memory is touched between them.
    fn weight_of_order(&self) -> Weight {
        let is_call = |it: &Happening<'a>| {
            !it.event.is_ordered() || matches!(it.event.inst.kind, Kind::Call(_))
        };
        let stores = self.pair.functions[1].insts().any(|it| matches!(it.kind, Kind::Store(_)));
        if !stores && self.runs[0].events.iter().all(is_call) {
            Weight::Real
        } else {
            Weight::Premise
        }
    }

    fn pair_ordered(&mut self, new: &mut Happening<'a>) {
        let (partners, mut any) = (self.partners(new), FALSE);
        for (place, old, when) in &partners {
            any = self.graph.or(any, *when);
            let guard = self.graph.and(new.reach, *when);
            // Only what is stored last is sure to be seen.
            let is_last = !self.runs[0].events[place + 1..].iter().any(|it| {
                it.event.is_ordered()
                    && it.event.access.is_some()
                    && it.event.operands.first() == old.event.operands.first()
            });
            for (at, (old, operand)) in
                old.event.beside(&new.event, &mut self.graph).into_iter().enumerate()
            {
                let weight = if new.event.access.is_none() || at == 1 && is_last {
                    Weight::Real
                } else {
                    Weight::Premise
                };
                self.claim(
                    Goal { guard, old, new: operand },
                    About::Operand(at),
                    weight,
                    (Side::Target, &new.event.inst.span),
                );
            }
        }
        // A call that only says more than the source's does may be right.
        let is_similar = |it: &Happening<'a>| {
            it.event.operands.last() == new.event.operands.last()
                && !it.event.allows(&new.event, &self.pair.sides, &mut Renaming::default())
        };
        let weight = if self.runs[0].events.iter().any(is_similar) {
            Weight::Premise
        } else {
            self.weight_of_order()
        };
        self.must_pair(new, any, weight);
        if let Some(((_, last, _), others)) = partners.split_last() {
            new.input = self.graph.choose(
                &others.iter().map(|it| (it.2, it.1.input)).collect::<Vec<_>>(),
                last.input,
            );
            new.way = self
                .graph
                .choose(&others.iter().map(|it| (it.2, it.1.way)).collect::<Vec<_>>(), last.way);
        }
        new.reach = FALSE;
    }

    /// A slot, or a call that only reads, stands for just one of the source's.
    fn pair_once(&mut self, new: &mut Happening<'a>) {
        let name = |side: usize, it: &Happening<'a>| {
            it.event.inst.result.map(|it| &self.pair.functions[side].locals[it])
        };
        let rank = |old: &Happening<'a>| {
            (
                old.event.operands != new.event.operands,
                name(0, old) != name(1, new),
                old.reach != new.reach,
            )
        };
        let ranks: Vec<_> = self.runs[0].events.iter().map(rank).collect();
        let Some((at, old, when)) =
            self.partners(new).into_iter().filter(|it| !it.1.is_taken).min_by_key(|it| ranks[it.0])
        else {
            return self.must_pair(
                new,
                if new.event.order == Order::Slot { TRUE } else { FALSE },
                Weight::Premise,
            );
        };
        (self.runs[0].events[at].is_taken, new.input) = (true, old.input);
        self.must_pair(new, when, Weight::Premise);
        for (at, (old, operand)) in
            old.event.beside(&new.event, &mut self.graph).into_iter().enumerate()
        {
            self.claim(
                Goal { guard: new.reach, old, new: operand },
                About::Operand(at),
                Weight::Premise,
                (Side::Target, &new.event.inst.span),
            );
        }
    }

    fn settled(&mut self, shape: Shape, a: Id, b: Id) -> Id {
        let test = if a == b { TRUE } else { self.graph.test(shape, &[a, b]) };
        self.graph.wrap(Shape::Settle, test)
    }

    /// A load gives what one of the source's from that address does. Any other gives anything, and is
    /// safe if it is inside an object that is known to be alive. An object may grow, so unless it is a
    /// global, the load must end within bytes that are known to be there by now.
    fn pair_load(&mut self, new: &mut Happening<'a>) {
        let (address, mut cases, mut any) = (new.event.operands[0], Vec::new(), FALSE);
        let mut partners = self.partners(new);
        partners.sort_by_key(|it| (it.1.event.operands[0] != address, it.2 != TRUE));
        for (_, old, when) in partners {
            let same = self.settled(Shape::Same, old.event.operands[0], address);
            let when = self.graph.and(when, same);
            any = self.graph.or(any, when);
            cases.push((when, cast(&mut self.graph, old.input, &new.event.inst.ty)));
        }
        new.input = self.graph.choose(&cases, new.input);
        let (ty, zero, mut alive) =
            (self.graph[address].ty.clone(), self.graph.number(&COUNT, 0), Vec::new());
        for old in &self.runs[0].events.clone() {
            if let Some((bytes @ 1.., _)) = old.event.access {
                alive.push((self.coincides(old, new), old.event.operands[0], Some(bytes)));
            }
        }
        let (is_first, source) =
            (self.graph.compare(Pred::EQ, new.count, zero), self.pair.functions[0]);
        for ((_, promises), &argument) in source.signature.parameters.iter().zip(&self.arguments) {
            if let Some((bytes @ 1.., _)) = promises.readable {
                alive.push((is_first, argument, Some(bytes)));
            }
        }
        let variables = self.graph.globals.iter().filter(|&(name, &id)| {
            source.module.variable(name).is_some()
                && matches!(self.graph[id].shape, Shape::Object(Object { is_known: true, .. }))
        });
        let mut globals = Vec::from_iter(variables.map(|(_, &id)| (TRUE, id, None)));
        globals.sort();
        alive.extend(globals);
        let is_plain = new.event.metadata.is_empty()
            && new.event.promises.is_empty()
            && new.event.is_free
            && !self.pair.functions[1].signature.limits_reads()
            && !self.graph.has_valid_null(&ty);
        let mut safe = any;
        for (when, pointer, bytes) in alive {
            if is_plain && safe != TRUE && self.graph[pointer].ty == ty {
                let (same, valid) = (
                    self.settled(Shape::SameObject, pointer, address),
                    self.graph.test(Shape::Valid(1), &[pointer]),
                );
                let valid = self.graph.wrap(Shape::Settle, valid);
                let ends = bytes.zip(new.event.access).map_or(TRUE, |(bytes, (size, _))| {
                    let ends = self.graph.test(Shape::EndsWithin(size, bytes), &[address, pointer]);
                    self.graph.wrap(Shape::Settle, ends)
                });
                let inside =
                    [same, valid, ends].into_iter().fold(when, |all, it| self.graph.and(all, it));
                safe = self.graph.or(safe, inside);
            }
        }
        self.must_pair(new, safe, Weight::Idle);
        let is_alone = self.graph.not(any);
        new.reach = self.graph.and(new.reach, is_alone);
    }

    /// Whether a call depends on which threads reach it together, and a branch may part them.
    pub(super) fn may_diverge(&self) -> bool {
        self.pair.functions.iter().any(|it| it.blocks.len() > 1)
            && self.runs[0].events.iter().any(|it| it.event.is_convergent)
    }

    pub(super) fn compare_ends(&mut self) {
        let (old, new) = (self.runs[0].returns.clone(), self.runs[1].returns.clone());
        let returns = old.iter().fold(FALSE, |any, it| self.graph.or(any, it.0));
        let mut chosen =
            |part: fn(&(Id, Id, Id, _)) -> Id| {
                let (last, others) = old.split_last()?;
                Some(self.graph.choose(
                    &others.iter().map(|it| (it.0, part(it))).collect::<Vec<_>>(),
                    part(last),
                ))
            };
        let (result, total) = (chosen(|it| it.1), chosen(|it| it.2));
        for (reach, value, count, span) in new {
            let same = total.map_or(FALSE, |total| self.graph.compare(Pred::EQ, total, count));
            let ends = if returns == reach { same } else { self.graph.and(returns, same) };
            let about = About::Course(
                "the target returns where the source has a call or an access to memory".into(),
            );
            self.claim(
                Goal { guard: reach, old: TRUE, new: ends },
                about,
                self.weight_of_order(),
                (Side::Target, &span),
            );
            let guard = self.graph.and(reach, ends);
            result.into_iter().for_each(|old| {
                self.claim(
                    Goal { guard, old, new: value },
                    About::Result,
                    Weight::Real,
                    (Side::Target, &span),
                )
            });
        }
    }

    /// That memory could hold what the loads give: accesses by different nodes do not overlap, each by
    /// one node gives what the last did, and none is into a constant unless it is looked up there.
    pub(super) fn memory_premises(&mut self) -> Vec<Id> {
        let all = self.runs.iter().flat_map(|it| &it.events).filter(|it| it.reach != FALSE);
        let accesses: Vec<_> =
            all.filter_map(|it| Some((it.clone(), it.event.access?.0))).collect();
        let (mut premises, mut globals) =
            (Vec::new(), Vec::from_iter(self.graph.globals.values().copied()));
        globals.sort();
        let value = |it: &Happening<'a>| it.event.operands.get(1).copied().unwrap_or(it.input);
        for (at, (later, size)) in accesses.iter().enumerate() {
            let (address, graph) = (later.event.operands[0], &mut self.graph);
            for (earlier, other_size) in &accesses[..at] {
                let (other, [old, new]) = (earlier.event.operands[0], [earlier, later].map(value));
                let premise = match () {
                    () if graph[other].ty != graph[address].ty => FALSE,
                    () if other != address => {
                        graph.test(Shape::Apart(*size, *other_size), &[address, other])
                    }
                    () if graph[old].ty != graph[new].ty => FALSE,
                    () if later.event.is_ordered() || old == new => TRUE,
                    () => {
                        let (defined, same) = (
                            graph.test(Shape::Defined, &[old]),
                            graph.test(Shape::Same, &[old, new]),
                        );
                        graph.and(defined, same)
                    }
                };
                let both = graph.and(earlier.reach, later.reach);
                premises.push(graph.implies(both, premise));
            }
            for &global in &globals {
                let Shape::Object(Object { is_constant: true, .. }) = graph[global].shape else {
                    continue;
                };
                let mut premise = if graph[global].ty == graph[address].ty {
                    graph.test(Shape::SameObject, &[global, address])
                } else {
                    TRUE
                };
                premise = graph.not(premise);
                if let Some((offset, offsets, _)) = &later.event.table {
                    let ty = graph[*offset].ty.clone();
                    premise = offsets.iter().fold(FALSE, |any, &at| {
                        let at = graph.number(&ty, at.into());
                        let is_there = graph.compare(Pred::EQ, *offset, at);
                        graph.or(any, is_there)
                    });
                }
                premises.push(graph.implies(later.reach, premise));
            }
        }
        premises
    }

    /// That the objects which are known to be alive on entry are apart, unless they are the same.
    pub(super) fn entry_premises(&mut self) -> Vec<Id> {
        let parameters = self.pair.functions[0].signature.parameters.iter().zip(&self.arguments);
        let arguments =
            Vec::from_iter(parameters.filter_map(|(it, &id)| Some((id, it.1.readable?.0))));
        let mut others = Vec::from_iter(self.graph.globals.values().filter_map(|&id| {
            if let Shape::Object(object) = self.graph[id].shape {
                Some((id, object.size))
            } else {
                None
            }
        }));
        others.sort();
        let mut premises = Vec::new();
        for (argument, bytes) in arguments {
            for &(other, size) in &others {
                if self.graph[other].ty == self.graph[argument].ty {
                    let [same, apart] = [Shape::SameObject, Shape::Apart(bytes, size)]
                        .map(|shape| self.graph.test(shape, &[argument, other]));
                    premises.push(self.graph.or(same, apart));
                }
            }
            others.push((argument, bytes));
        }
        premises
    }
}
