//! The operations that have a meaning, on the lanes of a formula.

use ops::{Flags, Kind, Op, Operation, Slot, Type};
use rules_dsl::rule::NodeId;

use super::replay::Application;
use super::{Formula, Lanes, Reader, wide};
use crate::encode::Origin;
use crate::meaning::{FlagTerms, Lane, PredTerm, Run, Value, address, classes, look_up, number};
use crate::roles::Side;
use crate::term::Term;
use crate::validate::graph::{Id, is_wide};
use crate::validate::ir::Limit;

pub fn limited<'t>(limit: &Limit, ty: Type, lane: Lane<'t>) -> Lane<'t> {
    let (bits, terms) = (number(ty, lane.bits), lane.bits.terms);
    let breaks = match limit {
        Limit::Within(intervals) => !terms.any(
            intervals
                .iter()
                .map(|&[low, end]| (bits - bits.like(low)).ult(bits.like(end.wrapping_sub(low)))),
        ),
        Limit::NotClass(set) => classes(bits, terms.constant(10, (*set).into())),
        Limit::NonNull => bits.is(0),
        Limit::Align(align) => !(address(ty, lane.bits) & bits.like((align - 1).into())).is(0),
    };
    Lane { poison: lane.poison | breaks, ..lane }
}

impl<'t> Formula<'_, 't> {
    /// An operation's result, and where it has undefined behaviour.
    pub(super) fn run(
        &mut self,
        id: Id,
        operation: Operation,
        result: Type,
        operands: Vec<Value<'t>>,
    ) -> (Value<'t>, Term<'t>) {
        let side = self.chooser(id);
        if matches!(operation.op, Op::ReduceFMin | Op::ReduceFMax)
            && !operation.flags.contains(Flags::NNAN)
        {
            self.vagueness = Some("LangRef does not say in which order NaNs are reduced".into());
        }
        let wish = self.wish.as_ref().filter(|it| it.0 == id && side == Side::Source);
        let wish = wish.map(|it| Value { ty: result, lanes: it.1.to_vec() });
        // A choice that is made of undef is made anew on each read.
        let key = if self.varies(id) { usize::MAX - self.log.len() } else { id.0 };
        let wish = wish.as_ref();
        let mut run = Run {
            op: operation.op,
            pred: Some(&PredTerm::fixed(self.terms, operation.pred)),
            flags: &FlagTerms::new(self.terms, operation.flags),
            result,
            chooser: &mut self.choices.of(NodeId(key), side),
            objects: &mut self.objects,
            wish,
            traps: self.terms.bool(false),
        };
        let (value, traps) = (run.on(&operands), run.traps);
        if side == Side::Target && self.view.graph[id].chooses {
            self.choices.offer(value.lanes.iter().map(|lane| lane.bits));
        }
        self.log.push(Application { operation, operands, result: value.clone(), traps });
        (value, traps)
    }

    pub(super) fn typed(&self, id: Id, operands: &[Lanes<'t>]) -> Option<Vec<Value<'t>>> {
        let graph = self.view.graph;
        let value = |(&id, lanes): (&Id, &Lanes<'t>)| {
            Some(Value { ty: graph.simple_type(&graph[id].ty)?, lanes: lanes.to_vec() })
        };
        graph[id].operands.iter().zip(operands).map(value).collect()
    }

    pub(super) fn traps(
        &mut self,
        id: Id,
        operation: Operation,
        operands: &[Lanes<'t>],
    ) -> Option<Term<'t>> {
        let operands = self.typed(id, operands)?;
        Some(self.run(id, operation, operands[0].ty, operands).1)
    }

    pub(super) fn operation(
        &mut self,
        id: Id,
        operation: Operation,
        operands: &[Lanes<'t>],
        reader: Reader,
    ) -> Option<Lanes<'t>> {
        let (graph, op) = (self.view.graph, operation.op);
        let (ty, first) = (&graph[id].ty, &graph[graph[id].operands[0]].ty);
        let result = match op.signature()?.result {
            Slot::Pair => graph.simple_type(first).map(Type::pair),
            _ => graph.simple_type(ty),
        };
        let (Some(result), Some(values)) = (result, self.typed(id, operands)) else {
            return match op {
                Op::Freeze => {
                    let side = self.chooser(id);
                    let frozen =
                        |it: &Lane<'t>| {
                            Lane::defined(it.poison.ite(
                                self.choices.fresh(side, Origin::Any, it.bits.width()),
                                it.bits,
                            ))
                        };
                    Some(operands[0].iter().map(frozen).collect())
                }
                Op::Select => {
                    let each = operands[1].len() / operands[0].len();
                    let lane = |at: usize| {
                        let condition = operands[0][at / each];
                        let chosen = Lane::choose(condition.bits, operands[1][at], operands[2][at]);
                        Lane { poison: chosen.poison | condition.poison, ..chosen }
                    };
                    Some((0..operands[1].len()).map(lane).collect())
                }
                _ if is_wide(ty) || is_wide(first) => {
                    let shape = |ty| (graph.lane_count(ty), ty.width());
                    Some(wide::apply(operation, shape(first), shape(ty), operands).into())
                }
                _ => None,
            };
        };
        let mut lanes = self.run(id, operation, result, values).0.lanes;
        if op == Op::ShuffleVector && reader != Reader::Settled {
            for (at, index) in operands[2].iter().enumerate().filter(|it| it.1.poison.is_false()) {
                let repeats = operands[2][..at]
                    .iter()
                    .any(|it| it.poison.is_false() && it.bits == index.bits);
                self.has_repeats |= repeats;
                if repeats && self.reads_anew {
                    let both = [
                        self.read(graph[id].operands[0], reader)?,
                        self.read(graph[id].operands[1], reader)?,
                    ];
                    lanes[at] = look_up(&both.concat(), *index);
                }
            }
        }
        Some(lanes.into())
    }

    /// Exact lanes, or at the chooser's wish, some function of them that keeps their signs and is
    /// finite where they are. So the target may be inexact only in what the source may be.
    pub(super) fn licensed(&mut self, id: Id, exact: &[Lane<'t>]) -> Option<Lanes<'t>> {
        let ty = self.view.graph[id].ty.scalar();
        let strays = self.choices.fresh(self.chooser(id), Origin::Licence, 1);
        let is_finite = |bits: Term<'t>| !bits.is_nan() & !bits.is_infinite();
        let lane = |lane: &Lane<'t>| {
            let size = Lane::defined(lane.bits.magnitude());
            let other = self.unknown(format!("inexact {ty}"), ty, &[[size].into()])?[0].bits;
            let is_taken = strays & is_finite(lane.bits) & is_finite(other);
            let other = lane.bits.sign().concat(other.resize(other.width() - 1));
            Some(Lane { bits: is_taken.ite(other, lane.bits), ..*lane })
        };
        exact.iter().map(lane).collect()
    }

    /// By lane, where `new` does not refine `old`.
    pub fn faults(
        &self,
        ty: &crate::validate::ir::Ty,
        old: &[Lane<'t>],
        new: &[Lane<'t>],
    ) -> Option<Vec<Term<'t>>> {
        let graph = self.view.graph;
        let fault = |((old, new), (ty, _)): ((&Lane<'t>, &Lane<'t>), (Type, bool))| {
            let mut same = old.bits.equals(new.bits);
            // Null gives access to nothing, so a pointer with its address and any provenance refines it.
            if ty.kind() == Kind::Ptr
                && !graph.has_valid_null(&crate::validate::ir::Ty::Ptr(ty.tag()))
            {
                let [old, new] = [old, new].map(|it| super::memory::split(it.bits));
                same = old.1.equals(new.1) & (old.0.equals(new.0) | old.0.is(0));
            }
            !old.poison & (new.poison | !same)
        };
        Some(old.iter().zip(new).zip(graph.lanes(ty)?).map(fault).collect())
    }
}

/// The flags of an address that bind the sum of its offsets.
pub(super) fn binds_sum(flags: Flags) -> bool {
    flags.contains(Flags::NUSW) && !flags.contains(Flags::INBOUNDS)
}
