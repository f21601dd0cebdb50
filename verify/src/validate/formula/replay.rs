//! Running each operation of a case through the evaluator, which shares nothing with the formulas.

use std::ops::RangeInclusive;

use ops::{Choice, Const, Kind, Op, Operation};

use super::Formula;
use crate::meaning::{Objects, Value, lane_types};
use crate::replay::{Tape, lane_from_term};
use crate::term::{Term, Valuation};

/// The most ways to choose that are tried for one lane.
const MAX_WAYS: usize = 20_000;

pub struct Application<'t> {
    pub operation: Operation,
    pub operands: Vec<Value<'t>>,
    pub result: Value<'t>,
    pub traps: Term<'t>,
}

struct Choices<'a, 't> {
    tape: Tape,
    objects: &'a Objects<'t>,
    values: &'a Valuation,
    width: u32,
    frozen: u128,
}

impl ops::Choices for Choices<'_, '_> {
    fn pick(&mut self, _: Choice, candidates: &[u128]) -> usize {
        self.tape.pick(candidates.len())
    }

    fn frozen(&mut self, _: ops::Type) -> u128 {
        self.frozen
    }

    fn provenance(&mut self, address: Const) -> u64 {
        let is_it = |it: &&[Term<'_>; 2]| {
            it[0].width() == address.width() && self.values.of(it[0]) == address.bits()
        };
        self.objects.origins.iter().find(is_it).map_or(0, |it| self.values.of(it[1]) as u64)
    }

    fn bounds(&mut self, provenance: u64) -> Option<RangeInclusive<u64>> {
        let is_it = |it: &&[Term<'_>; 3]| {
            it[1].width() == self.width && self.values.of(it[0]) == provenance.into()
        };
        self.objects
            .extents
            .iter()
            .find(is_it)
            .map(|it| self.values.of(it[1]) as u64..=self.values.of(it[2]) as u64)
    }
}

impl Formula<'_, '_> {
    /// Whether the evaluator can give every result that the terms have, from the same operands.
    pub fn replays(&self, values: &Valuation) -> bool {
        let concrete = |value: &Value<'_>| {
            let lanes = value.lanes.iter().zip(lane_types(value.ty));
            let lanes = lanes.map(|(it, ty)| {
                (values.of(it.poison) == 0).then(|| lane_from_term(ty, values.of(it.bits)))
            });
            ops::Value { ty: value.ty, lanes: lanes.collect() }
        };
        self.log.iter().all(|Application { operation, operands, result, traps }| {
            let (operands, result): (Vec<_>, _) =
                (operands.iter().map(concrete).collect(), concrete(result));
            let gives = |operands: &[ops::Value], result: &ops::Value| {
                let frozen = result.lanes[0].unwrap_or(0);
                let mut choices = Choices {
                    tape: Tape::default(),
                    objects: &self.objects,
                    values,
                    width: result.ty.width(),
                    frozen,
                };
                let wanted = (values.of(*traps) == 0).then_some(result);
                for _ in 0..MAX_WAYS {
                    if ops::eval(
                        *operation,
                        result.ty,
                        &operands.iter().collect::<Vec<_>>(),
                        &mut choices,
                    )
                    .ok()
                    .as_ref()
                        == wanted
                    {
                        return true;
                    }
                    if !choices.tape.advance() {
                        break;
                    }
                }
                false
            };
            let op = operation.op;
            if op.crosses_lanes()
                || op.may_trap()
                || op == Op::BitCast
                || result.ty.kind() == Kind::Pair
            {
                return gives(&operands, &result);
            }
            (0..result.lanes.len()).all(|at| {
                let lane = |value: &ops::Value| {
                    ops::Value::splat(value.ty.scalar(), value.lanes[at % value.lanes.len()])
                };
                gives(&operands.iter().map(lane).collect::<Vec<_>>(), &lane(&result))
            })
        })
    }
}
