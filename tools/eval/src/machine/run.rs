//! One run of a program.

use std::borrow::Cow;
use std::rc::Rc;

use fastrand::Rng;
use ops::{Block, Host};
use ops::{Const, Kind, Lane, Lanes, Op, Operation, Type, Value};
use smallvec::SmallVec;

use super::datum::{Datum, Member, Recipe};
use super::tape::{Chooser, Tape};
use super::world::{World, hash, is_within, lane_type};
use super::{Action, Body, Program, Step};
use crate::pick::Pick;

/// How many blocks a run may enter. The combiner keeps the control flow, so two versions stop alike.
const MAX_BLOCKS: usize = 200;

/// How many operations one read of a value that depends on undef may take.
const MAX_RECIPE: usize = 48;

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Returned(Option<Datum>),
    Undefined,
    /// It entered too many blocks.
    Cut,
    /// It came to something that is not modelled.
    Unknown,
}

/// All that can be seen of a run.
pub struct Trace {
    /// Each instruction with effects, and its operands.
    pub events: Vec<(llvm_text::Value, Vec<Datum>)>,
    pub ending: Ending,
}

type Going<T> = Result<T, Ending>;

struct Run<'a, 'm> {
    program: &'a Program<'m>,
    world: &'a World,
    tape: &'a mut Tape,
    /// Decides what unknown code gives.
    seed: u64,
    values: Vec<Datum>,
    events: Vec<(llvm_text::Value, Vec<Datum>)>,
}

impl Program<'_> {
    pub fn run(&self, world: &World, arguments: &[Datum], seed: u64, tape: &mut Tape) -> Trace {
        let values = arguments.iter().chain(&self.start[arguments.len()..]).cloned().collect();
        let mut run = Run { program: self, world, tape, seed, values, events: Vec::new() };
        let (mut from, mut to, mut operands) = (Block(0), Block(0), Vec::with_capacity(4));
        let ending = (0..MAX_BLOCKS).try_for_each(|_| {
            (from, to) = (to, run.block(&self.blocks[to.0 as usize], from, &mut operands)?);
            Ok(())
        });
        Trace { events: run.events, ending: ending.err().unwrap_or(Ending::Cut) }
    }
}

impl Run<'_, '_> {
    /// Runs a block, and gives the next. `operands` is lent only for its memory.
    fn block(&mut self, body: &Body, from: Block, operands: &mut Vec<Datum>) -> Going<Block> {
        operands.clear();
        for (phi, blocks) in &body.phis {
            let place = blocks.iter().position(|&block| block == from).ok_or(Ending::Unknown)?;
            let mut value = self.values[phi.operands[place]].clone();
            if !phi.operation.flags.is_empty() && phi.ty.kind() == Kind::Float {
                let operands = [Datum::Scalar(Const::bool(true)), value.clone(), value];
                value =
                    self.apply(Op::Select.with(phi.operation.flags), phi.ty, &operands, None)?;
            }
            operands.push(value);
        }
        for ((phi, _), value) in body.phis.iter().zip(operands.drain(..)) {
            self.values[phi.result] = value;
        }
        let mut successor = 0;
        for step in &body.steps {
            if let Some(value) = self.on_scalars(step) {
                self.values[step.result] = Datum::Scalar(value);
                continue;
            }
            operands.clear();
            operands.extend(step.operands.iter().map(|&operand| self.values[operand].clone()));
            match (step.action, step.operation.op) {
                (Action::Jump, _) => {}
                (Action::Unreachable, _) => return Err(Ending::Undefined),
                (Action::Return, _) => {
                    let result = operands.first().map(|result| self.read(result)).transpose()?;
                    return Err(Ending::Returned(result));
                }
                (_, Op::Branch) => successor = usize::from(self.definite(&operands[0])? == 0),
                (_, Op::Switch) => {
                    let bits = Some(self.definite(&operands[0])?);
                    successor = operands[1..]
                        .iter()
                        .position(|case| case.bits() == bits)
                        .map_or(0, |case| case + 1);
                }
                (_, Op::Assume) if self.definite(&operands[0])? == 0 => {
                    return Err(Ending::Undefined);
                }
                (_, Op::Assume) => {}
                _ => {
                    self.values[step.result] = self.result(step, operands)?;
                    if step.action == Action::Event && body.successors.len() > 1 {
                        successor = self.outside(0).usize(..body.successors.len());
                    }
                }
            }
        }
        body.successors.get(successor).copied().ok_or(Ending::Returned(None))
    }

    /// The commonest case, without the cost of lanes.
    #[inline]
    fn on_scalars(&self, step: &Step) -> Option<Const> {
        let op = step.operation.op;
        if !op.is_computed()
            || step.declared.range.is_some()
            || step.ty.lanes().is_vector()
            || !matches!(step.ty.kind(), Kind::Int | Kind::Float)
        {
            return None;
        }
        let mut operands = [Const::bool(false); 4];
        for (slot, &operand) in operands.iter_mut().zip(&step.operands) {
            let Datum::Scalar(constant) = self.values[operand] else { return None };
            *slot = constant;
        }
        Const::fold(step.operation, step.ty, &operands[..step.operands.len()])
    }

    /// Random numbers that depend on `key` and on how many events there have been.
    fn outside(&self, key: impl std::hash::Hash) -> Rng {
        Rng::with_seed(hash((self.seed, self.events.len(), key)))
    }

    fn result(&mut self, step: &Step, operands: &[Datum]) -> Going<Datum> {
        let &Step { action, operation, ty, declared, .. } = step;
        match (action, operation.op) {
            // Such an operation may give anything for poison, and then something else for what refines it.
            (Action::Pure(_), _) if !operands.iter().all(Datum::is_defined) => Err(Ending::Unknown),
            (Action::Pure(key), _) => Ok(self.world.value(
                ty,
                declared,
                &mut Rng::with_seed(hash((self.seed, key, operands))),
            )),
            (Action::Event, _) | (_, Op::CmpXchg) => self.event(step, operands),
            (_, Op::Load) => self.load(step, &operands[0]),
            _ => {
                let value = self.apply(operation, ty, operands, declared.range)?;
                if declared.no_undef { self.well_defined(&value) } else { Ok(value) }
            }
        }
    }

    fn event(&mut self, step: &Step, operands: &[Datum]) -> Going<Datum> {
        let mut seen = operands.to_vec();
        for operand in &mut seen {
            if matches!(operand, Datum::Wobbly(_) | Datum::Aggregate(_)) {
                *operand = self.read(operand)?;
            }
        }
        self.events.push((step.origin, seen));
        let (ty, rng) = (step.ty, &mut self.outside(()));
        if step.operation.op == Op::CmpXchg {
            let expected = operands[1].bits().ok_or(Ending::Unknown)?;
            let of = operands[1].value().map_or(ty, |value| value.ty);
            let loaded = if rng.bool() {
                operands[1].clone()
            } else {
                self.world.value(of, step.declared, rng)
            };
            let same = loaded.bits().is_some_and(|bits| {
                bits as u64 == expected as u64 && (of.kind() == Kind::Ptr || bits == expected)
            });
            return Ok(match ty.kind() {
                Kind::Pair => Value { ty, lanes: [loaded.bits(), Some(same.into())].into() }.into(),
                _ => Datum::Token(0)
                    .with_member(Member { index: 0, ty: of, value: loaded })
                    .with_member(Member {
                        index: 1,
                        ty: Type::BOOL,
                        value: Datum::Scalar(Const::bool(same)),
                    }),
            });
        }
        Ok(self.unknown(step, rng))
    }

    /// What unknown code or memory gives, which is poison now and then.
    fn unknown(&self, step: &Step, rng: &mut Rng) -> Datum {
        let may_be_poison = !step.declared.no_undef && step.ty.is_int() && rng.one_in(256);
        if may_be_poison {
            Datum::poison(step.ty)
        } else {
            self.world.value(step.ty, step.declared, rng)
        }
    }

    fn load(&mut self, step: &Step, pointer: &Datum) -> Going<Datum> {
        if let Datum::Token(id) = pointer {
            return Ok(self.unknown(step, &mut self.outside(id)));
        }
        let pointer = self.definite(pointer)?;
        let (address, provenance) = (pointer as u64, (pointer >> 64) as u64);
        if let Some(object) = self.world.object(provenance).filter(|object| object.size > 0) {
            let offset = address.wrapping_sub(object.start);
            if offset.saturating_add((step.ty.size() as u64).div_ceil(8)) > object.size {
                return Err(Ending::Undefined);
            }
            let function = &mut *self.program.function.borrow_mut();
            let global = self.program.globals.iter().find(|&&(of, _)| of == provenance);
            // The other version may know this global though this one never names it.
            let &(_, global) = global.ok_or(Ending::Unknown)?;
            if let Some(entry) = function.load_constant(global, offset, step.ty) {
                let entry = Datum::constant(step.ty, &[function.lane(entry, 0)]);
                return Ok(restrict(entry, step.declared.range));
            }
        }
        let (ty, rng) = (step.ty, &mut self.outside(address));
        let is_plain = ty.kind() < Kind::Ptr && step.declared.range.is_none();
        match u16::try_from(ty.size() / 8) {
            // The same bytes may be read as vectors of several types.
            Ok(count @ 1..=256) if is_plain && ty.lanes().is_vector() && ty.width() % 8 == 0 => {
                let bytes = Type::int(8).with_lanes(Lanes::fixed(count));
                let bytes = self.world.value(bytes, step.declared, rng);
                self.compute(Op::BitCast.into(), ty, &[bytes])
            }
            // Or as an integer and as a float, each of which has edges of its own.
            _ if is_plain
                && !ty.lanes().is_vector()
                && matches!(ty.width(), 16 | 32 | 64 | 128) =>
            {
                let kind = if rng.bool() { Type::int } else { Type::float };
                let number = self.world.value(kind(ty.width()), step.declared, rng);
                self.compute(Op::BitCast.into(), ty, &[number])
            }
            _ => Ok(self.unknown(step, rng)),
        }
    }

    fn apply(
        &mut self,
        operation: Operation,
        ty: Type,
        operands: &[Datum],
        range: Option<(u128, u128)>,
    ) -> Going<Datum> {
        let path = || {
            let indices = operands[operands.len() - 1].value()?;
            indices.lanes.iter().copied().collect::<Option<Vec<_>>>()
        };
        let is_opaque = Datum::is_opaque;
        let size = operands.iter().map(Datum::size).sum::<usize>() + 1;
        match (operation.op, operands) {
            _ if size > MAX_RECIPE => Err(Ending::Unknown),
            (Op::ExtractValue, [whole, _]) if is_opaque(whole) => {
                path().and_then(|path| whole.inner(&path, ty, self.world)).ok_or(Ending::Unknown)
            }
            (Op::InsertValue, [whole, value, _]) if is_opaque(whole) => {
                let ty = self.read(value)?.value().map_or(ty, |value| value.ty);
                let changed =
                    path().and_then(|path| whole.with_inner(&path, ty, value, self.world));
                changed.ok_or(Ending::Unknown)
            }
            (Op::Select, [Datum::Scalar(condition), yes, no]) if ty.kind() != Kind::Float => {
                Ok(if condition.is_true() { yes } else { no }.clone())
            }
            (Op::Select, [Datum::Lanes(condition), _, _]) if condition.lanes[..] == [None] => {
                Ok(Datum::poison(ty))
            }
            (Op::Freeze, [value]) if value.is_defined() => Ok(value.clone()),
            _ if operands.iter().any(is_opaque) => Err(Ending::Unknown),
            (op, _)
                if op != Op::Freeze
                    && operands.iter().any(|operand| matches!(operand, Datum::Wobbly(_))) =>
            {
                if op.may_trap() {
                    self.compute(operation, ty, operands)?;
                }
                Ok(Datum::Wobbly(Rc::new(Recipe::Apply {
                    operation,
                    ty,
                    operands: operands.to_vec(),
                    range,
                    size,
                })))
            }
            _ => Ok(restrict(self.compute(operation, ty, operands)?, range)),
        }
    }

    fn compute(&mut self, operation: Operation, ty: Type, operands: &[Datum]) -> Going<Datum> {
        let mut result = self.compute_once(operation, ty, operands)?;
        // A shuffle reads a lane anew each time that its mask names it.
        if let (Op::ShuffleVector, [a, b, Datum::Lanes(mask)]) = (operation.op, operands)
            && [a, b].iter().any(|operand| matches!(operand, Datum::Wobbly(_)))
        {
            for (lane, pick) in mask.lanes.iter().enumerate() {
                if pick.is_some() && mask.lanes[..lane].contains(pick) {
                    result.lanes[lane] = self.compute_once(operation, ty, operands)?.lanes[lane];
                }
            }
        }
        Ok(result.into())
    }

    fn compute_once(&mut self, operation: Operation, ty: Type, operands: &[Datum]) -> Going<Value> {
        let unused = Value { ty, lanes: SmallVec::new() };
        let mut read = [(); 4].map(|()| Cow::Borrowed(&unused));
        for (slot, operand) in read.iter_mut().zip(operands) {
            *slot = match operand.value() {
                Some(value) => value,
                None => {
                    Cow::Owned(self.read(operand)?.value().ok_or(Ending::Unknown)?.into_owned())
                }
            };
        }
        let values = &read.each_ref().map(|value| &**value)[..operands.len()];
        let result =
            ops::eval(operation, ty, values, &mut Chooser(self.tape, self.world, ty.width()));
        result.map_err(|_| Ending::Undefined)
    }

    /// Picks a value for whatever depends on undef.
    fn read(&mut self, datum: &Datum) -> Going<Datum> {
        match datum {
            Datum::Wobbly(recipe) => match &**recipe {
                &Recipe::Constant(ty, ref lanes) => {
                    let pick = |(place, &lane): (usize, &Lane)| match lane {
                        Lane::Undef => Some(self.tape.lane(lane_type(ty, place))),
                        _ => lane.bits(),
                    };
                    Ok(Value { ty, lanes: lanes.iter().enumerate().map(pick).collect() }.into())
                }
                Recipe::Apply { operation, ty, operands, range, .. } => {
                    Ok(restrict(self.compute(*operation, *ty, operands)?, *range))
                }
            },
            Datum::Aggregate(parts) => {
                let read =
                    |member: &Member| Ok(Member { value: self.read(&member.value)?, ..*member });
                let members = parts.1.iter().map(read).collect::<Going<_>>()?;
                Ok(Datum::Aggregate(Rc::new((parts.0.clone(), members))))
            }
            _ => Ok(datum.clone()),
        }
    }

    /// A value that it is undefined behaviour to find poison, or different in two reads.
    fn well_defined(&mut self, datum: &Datum) -> Going<Datum> {
        let value = self.read(datum)?;
        if value.is_defined() && value == self.read(datum)? {
            Ok(value)
        } else {
            Err(Ending::Undefined)
        }
    }

    fn definite(&mut self, datum: &Datum) -> Going<u128> {
        if let Datum::Scalar(constant) = datum {
            return Ok(constant.bits());
        }
        self.well_defined(datum)?.bits().ok_or(Ending::Unknown)
    }
}

/// Makes poison of the lanes outside a stated range.
fn restrict(datum: Datum, range: Option<(u128, u128)>) -> Datum {
    let Some((range, value)) = range.zip(datum.value()) else { return datum };
    let within = |lane: &Option<u128>| lane.filter(|&bits| is_within(bits, value.ty, range));
    Value { ty: value.ty, lanes: value.lanes.iter().map(within).collect() }.into()
}
