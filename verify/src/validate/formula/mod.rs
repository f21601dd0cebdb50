//! Nodes as terms.
//!
//! An input that may be undef is a set with one element for each time that the target reads it: more
//! would only give the source more to pick from.

mod memory;
mod operations;
mod replay;
mod wide;

use std::rc::Rc;

use ops::{Flags, Op, Operation};
use rustc_hash::{FxHashMap, FxHashSet};

pub use memory::split;
pub use wide::is_wide_operation;

use super::graph::{Graph, Id, Object, Shape};
use super::ir::Ty;
use crate::encode::{Choices, Origin, OwnChoice};
use crate::meaning::{Lane, Objects, PROVENANCE_BITS, lane_width};
use crate::roles::Side;
use crate::term::{Term, Terms};

/// The most terms and reads of lanes in one formula. With undef they can double at each step.
const MAX_SIZE: usize = 40_000;

pub type Lanes<'t> = Rc<[Lane<'t>]>;

/// Who reads a value, and so picks from undef.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reader {
    By(Side),
    /// It makes no difference, so it is always the first element.
    Settled,
}

/// How much of the graph a formula sees.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub graph: &'a Graph<'a>,
    /// If present, any other node that has operands is an input.
    pub open: Option<&'a FxHashSet<Id>>,
    /// Inputs that are known to be neither poison nor undef.
    pub sure: &'a FxHashSet<Id>,
    /// Inputs that are wholly undef.
    pub wild: &'a [Id],
}

impl View<'_> {
    pub fn is_open(&self, id: Id) -> bool {
        self.open.is_none_or(|open| open.contains(&id))
    }

    fn is_input(&self, id: Id) -> bool {
        self.graph[id].shape == Shape::Input && !self.wild.contains(&id)
            || !self.graph[id].operands.is_empty() && !self.is_open(id)
    }

    /// Whether it is an input that may be undef.
    pub fn is_set(&self, id: Id) -> bool {
        self.is_input(id) && self.graph[id].varies && !self.sure.contains(&id)
    }
}

pub struct Formula<'a, 't> {
    terms: &'t Terms,
    view: View<'a>,
    /// Whether inputs may be undef.
    has_sets: bool,
    /// Whether a shuffle reads a lane anew each time that its mask names it.
    pub reads_anew: bool,
    /// Whether that made a difference.
    pub has_repeats: bool,
    /// What is true of objects.
    pub given: Term<'t>,
    /// Why a model of it may not be a real case.
    pub vagueness: Option<String>,
    pub choices: Choices<'t>,
    /// A node of the source, and the lanes that it should come to if it has the choice.
    pub wish: Option<(Id, Lanes<'t>)>,
    objects: Objects<'t>,
    placed: Vec<(Object, Term<'t>)>,
    /// Each call of an unknown function: its name, its operands' terms, and its result.
    calls: Vec<(String, Vec<Term<'t>>, Lanes<'t>)>,
    values: FxHashMap<(Id, Reader), Lanes<'t>>,
    /// The latest read of each node that is computed afresh.
    pub latest: FxHashMap<(Id, Reader), Lanes<'t>>,
    varying: FxHashMap<Id, bool>,
    /// By input, each read of it by the target.
    pub elements: FxHashMap<Id, Vec<Lanes<'t>>>,
    turns: FxHashMap<(Id, Side), usize>,
    /// The variables by which the source picks elements.
    pub picks: Vec<OwnChoice<'t>>,
    log: Vec<replay::Application<'t>>,
    reads: usize,
}

impl<'a, 't> Formula<'a, 't> {
    pub fn new(terms: &'t Terms, view: View<'a>, has_sets: bool, reads_anew: bool) -> Self {
        let (objects, placed, calls, values, latest, varying, elements, turns, picks, log) =
            Default::default();
        Formula {
            terms,
            view,
            has_sets,
            reads_anew,
            has_repeats: false,
            given: terms.bool(true),
            vagueness: None,
            choices: Choices::new(terms),
            wish: None,
            objects,
            placed,
            calls,
            values,
            latest,
            varying,
            elements,
            turns,
            picks,
            log,
            reads: 0,
        }
    }

    pub fn varies(&mut self, id: Id) -> bool {
        let node = &self.view.graph[id];
        if !node.varies
            || node.shape == Shape::Const(ops::Lane::Undef)
            || self.view.wild.contains(&id)
        {
            return node.varies;
        }
        if let Some(&known) = self.varying.get(&id) {
            return known;
        }
        let varies = match self.view.is_input(id) {
            true => self.has_sets && self.view.is_set(id),
            false => node.operands.iter().any(|&it| self.varies(it)),
        };
        self.varying.insert(id, varies);
        varies
    }

    /// Whether a check holds on one read.
    pub fn holds(&mut self, check: Id, reader: Reader) -> Option<Term<'t>> {
        self.read(check, reader).map(|lanes| lanes[0].bits & !lanes[0].poison)
    }

    /// One read of a node, unless the formula grows too large.
    pub fn read(&mut self, id: Id, mut reader: Reader) -> Option<Lanes<'t>> {
        if !self.varies(id) {
            reader = Reader::Settled;
        }
        if let Some(known) = self.values.get(&(id, reader)) {
            return Some(known.clone());
        }
        let lanes = if self.view.is_input(id) {
            self.input(id, reader)?
        } else {
            self.computed(id, reader)?
        };
        self.reads = Some(self.reads + lanes.len() + 1)
            .filter(|&reads| reads + self.terms.count() < MAX_SIZE)?;
        let table = if reader == Reader::Settled { &mut self.values } else { &mut self.latest };
        table.insert((id, reader), lanes.clone());
        Some(lanes)
    }

    /// A pointer is two variables, so that its provenance and its address are solved apart.
    fn any_bits(&self, ty: ops::Type) -> Term<'t> {
        let bits = self.terms.var(ty.width());
        if ty.kind() == ops::Kind::Ptr {
            self.terms.var(PROVENANCE_BITS).concat(bits)
        } else {
            bits
        }
    }

    /// Any value of a type.
    fn any(&self, ty: &Ty, is_sure: bool) -> Option<Lanes<'t>> {
        let mut poison = self.terms.bool(false);
        let lane = |(ty, goes_on): (ops::Type, bool)| {
            if !goes_on && !is_sure {
                poison = self.terms.var(1);
            }
            Lane { bits: self.any_bits(ty), poison }
        };
        Some(self.view.graph.lanes(ty)?.into_iter().map(lane).collect())
    }

    fn input(&mut self, id: Id, reader: Reader) -> Option<Lanes<'t>> {
        let (node, terms) = (&self.view.graph[id], self.terms);
        if !self.elements.contains_key(&id) {
            let first = self.any(&node.ty, node.is_sure || self.view.sure.contains(&id))?;
            self.choices.offer(first.iter().map(|lane| lane.bits));
            self.elements.insert(id, vec![first]);
        }
        let is_joint = self.is_joint(id);
        let own_poison = (is_joint && reader == Reader::By(Side::Target))
            .then(|| self.any(&node.ty, false))
            .flatten();
        let elements = self.elements.get_mut(&id)?;
        let Reader::By(side) = reader else { return Some(elements[0].clone()) };
        let turns = self.turns.entry((id, side)).or_default();
        let (turn, count) = (std::mem::replace(turns, *turns + 1), elements.len());
        if side == Side::Target && turn == count {
            let lane = |it: &Lane<'t>| Lane { bits: terms.var(it.bits.width()), ..*it };
            elements.push(own_poison.unwrap_or_else(|| elements[0].iter().map(lane).collect()));
        }
        if side == Side::Target || count == 1 {
            return Some(elements[turn % elements.len()].clone());
        }
        let mut lanes: Vec<Lane<'t>> = Vec::new();
        for (at, (_, goes_on)) in self.view.graph.lanes(&node.ty)?.into_iter().enumerate() {
            if !goes_on && (at == 0 || !is_joint) {
                let var = terms.var((count - 1).ilog2() + 1);
                let hints: Vec<_> =
                    (turn..turn + count).map(|it| var.like((it % count) as u128)).collect();
                self.picks.push(OwnChoice { var, twin: hints[0], hints });
            }
            let pick = self.picks.last()?.var;
            let [bits, poison] = [|it: Lane<'t>| it.bits, |it: Lane<'t>| it.poison]
                .map(|part| pick.pick(&Vec::from_iter(elements.iter().map(|it| part(it[at])))));
            lanes.push(Lane { bits, poison });
        }
        Some(lanes.into())
    }

    fn computed(&mut self, id: Id, mut reader: Reader) -> Option<Lanes<'t>> {
        let (graph, terms) = (self.view.graph, self.terms);
        let node = &graph[id];
        match node.shape {
            Shape::Settle => reader = Reader::Settled,
            Shape::Op(Operation { op: Op::Freeze, .. }) => reader = Reader::By(self.chooser(id)),
            _ => {}
        }
        let operands =
            node.operands.iter().map(|&it| self.read(it, reader)).collect::<Option<Vec<_>>>()?;
        let truth = |bits| Lanes::from([Lane::defined(bits)]);
        let merge = |condition, yes: &[Lane<'t>], no: &[Lane<'t>]| {
            yes.iter()
                .zip(no)
                .map(|(&yes, &no)| Lane::choose(condition, yes, no))
                .collect::<Lanes<'t>>()
        };
        let types = graph.lanes(&node.ty)?;
        Some(match &node.shape {
            Shape::Object(object) => [self.place(*object, types[0].0, &node.ty)].into(),
            Shape::Input | Shape::Const(_) => {
                let constant =
                    if let Shape::Const(lane) = node.shape { lane } else { ops::Lane::Undef };
                let lane = |&(ty, _): &(ops::Type, bool)| match (constant, reader) {
                    (ops::Lane::Undef, Reader::By(side)) => {
                        Lane::defined(self.choices.fresh(side, Origin::Any, lane_width(ty)))
                    }
                    (lane, _) => Lane {
                        bits: terms.constant(lane_width(ty), lane.bits().unwrap_or(0)),
                        poison: terms.bool(lane == ops::Lane::Poison),
                    },
                };
                types.iter().map(lane).collect()
            }
            Shape::Join => operands.concat().into(),
            Shape::Part(start) => operands[0][*start..][..types.len()].into(),
            Shape::Replace(start) => {
                [&operands[0][..*start], &operands[1], &operands[0][start + operands[1].len()..]]
                    .concat()
                    .into()
            }
            Shape::Op(operation) => self.operation(id, *operation, &operands, reader)?,
            Shape::Runs(operation) => truth(!self.traps(id, *operation, &operands)?),
            Shape::Gep(flags, scales) => self.address(id, *flags, scales, &operands)?,
            Shape::Limit(limit) => operands[0]
                .iter()
                .map(|&lane| operations::limited(limit, types[0].0, lane))
                .collect(),
            Shape::Opaque(name, flags) => self.opaque(id, name, *flags, &operands)?,
            Shape::Licensed => self.licensed(id, &operands[0])?,
            Shape::Choose => {
                let (cases, otherwise) = operands.as_chunks::<2>();
                cases.iter().rfold(otherwise[0].clone(), |rest, [condition, value]| {
                    merge(condition[0].bits, value, &rest)
                })
            }
            Shape::Lookup(offsets) => {
                let entries = offsets.iter().zip(&operands[2..]);
                entries.fold(operands[1].clone(), |rest, (&at, entry)| {
                    merge(operands[0][0].bits.is(at.into()), entry, &rest)
                })
            }
            Shape::Settle => operands[0].iter().map(|lane| Lane::defined(lane.bits)).collect(),
            Shape::Defined => {
                let again = self.read(node.operands[0], reader)?;
                truth(terms.all(
                    operands[0].iter().zip(&*again).map(|(a, b)| !a.poison & a.bits.equals(b.bits)),
                ))
            }
            Shape::Unrefuted => truth(operands[0][0].bits | operands[0][0].poison),
            Shape::Same => truth(!terms.any(self.faults(
                &graph[node.operands[0]].ty,
                &operands[0],
                &operands[1],
            )?)),
            Shape::Valid(_) | Shape::SameObject | Shape::Apart(..) | Shape::EndsWithin(..) => {
                truth(self.about_memory(id, &operands)?)
            }
        })
    }

    /// Whether an input is computed and has several numbers, so that one read gives them all together.
    pub fn is_joint(&self, id: Id) -> bool {
        let (graph, node) = (self.view.graph, &self.view.graph[id]);
        !node.operands.is_empty() && !matches!(node.ty, Ty::Int(_)) && graph.size(&node.ty) > 1
    }

    /// The places of an input's lanes, with those together that one read gives.
    pub fn numbers(&self, id: Id) -> Vec<Vec<usize>> {
        let lanes = self.view.graph.lanes(&self.view.graph[id].ty).unwrap_or_default();
        let (places, is_joint) = (Vec::from_iter(0..lanes.len()), self.is_joint(id));
        places.chunk_by(|_, &next| is_joint || lanes[next].1).map(<[usize]>::to_vec).collect()
    }

    /// The lanes of all that is read just once, since it cannot vary.
    pub fn fixed(&self) -> impl Iterator<Item = Term<'t>> {
        self.values.values().flat_map(|it| it.iter()).flat_map(|it| [it.bits, it.poison])
    }

    /// Who makes a node's choices.
    fn chooser(&self, id: Id) -> Side {
        if self.view.graph.own.contains(&id) { Side::Source } else { Side::Target }
    }

    /// Any result, but the same one for the same operands.
    fn unknown(&mut self, name: String, ty: &Ty, operands: &[Lanes<'t>]) -> Option<Lanes<'t>> {
        let parts = |lane: &Lane<'t>| [lane.poison, lane.poison.ite(lane.bits.like(0), lane.bits)];
        let arguments: Vec<_> = operands.iter().flat_map(|it| it.iter()).flat_map(parts).collect();
        let mut result = self.any(ty, operands.is_empty())?;
        for (_, earlier, value) in self.calls.iter().rev().filter(|it| it.0 == name) {
            let same = self.terms.all(earlier.iter().zip(&arguments).map(|(a, &b)| a.equals(b)));
            result = value
                .iter()
                .zip(&*result)
                .map(|(&old, &new)| Lane::choose(same, old, new))
                .collect();
        }
        self.reads += self.calls.len() * arguments.len();
        self.calls.push((name, arguments, result.clone()));
        Some(result)
    }

    fn opaque(
        &mut self,
        id: Id,
        name: &str,
        flags: Flags,
        operands: &[Lanes<'t>],
    ) -> Option<Lanes<'t>> {
        let (graph, ty) = (self.view.graph, &self.view.graph[id].ty);
        let types: Vec<_> = graph[id].operands.iter().map(|&it| &graph[it].ty).collect();
        self.vagueness.get_or_insert_with(|| {
            format!("what `{name}` gives at {} is not modelled", types.first().unwrap_or(&ty))
        });
        self.unknown(format!("{name}{flags} {types:?} {ty}"), ty, operands)
    }
}
