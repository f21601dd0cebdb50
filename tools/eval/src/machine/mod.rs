//! Runs whole functions.
//!
//! What the combiner does not look into is not modelled either. An instruction with effects is an
//! event, whose operands are observed and whose result is random. A load gives a random value that
//! depends on its address and on the events so far, unless it reads a constant. An unknown
//! operation without effects is a random function of its operands.

mod datum;
mod run;
mod tape;
mod world;

use std::cell::RefCell;

use fastrand::Rng;
use llvm_text::{Function, Value};
use ops::{Block, Declared, Host};
use ops::{Const, Flags, Kind, Op, Operation, Type};
use smallvec::{SmallVec, smallvec};

pub use datum::{Datum, Recipe};
pub use run::{Ending, Trace};
pub use tape::Tape;
pub use world::World;
use world::hash;

/// A place in a run's values.
type Register = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    /// What its operation says.
    Known,
    /// A random function, with this key, of its operands.
    Pure(u64),
    Event,
    Return,
    Jump,
    Unreachable,
}

struct Step {
    action: Action,
    operation: Operation,
    ty: Type,
    declared: Declared,
    result: Register,
    operands: SmallVec<[Register; 4]>,
    origin: Value,
}

#[derive(Default)]
struct Body {
    /// Each beside the blocks that its operands come from.
    phis: Vec<(Step, Vec<Block>)>,
    steps: Vec<Step>,
    successors: SmallVec<[Block; 2]>,
}

/// A function, ready to run.
pub struct Program<'m> {
    /// It makes constants when a table is read.
    function: RefCell<Function<'m>>,
    pub parameters: Vec<(Type, Declared)>,
    /// What the registers hold at first. The parameters' come first.
    start: Vec<Datum>,
    blocks: Vec<Body>,
    /// The globals, by their provenance.
    globals: Vec<(u64, Value)>,
}

struct Loader<'m, 'w> {
    function: Function<'m>,
    world: &'w mut World,
    /// By the host's index.
    registers: Vec<Option<Register>>,
    start: Vec<Datum>,
    /// Computes the constant expressions and the constant aggregates.
    prologue: Vec<Step>,
    globals: Vec<(u64, Value)>,
}

impl<'m> Program<'m> {
    /// `None` if an object does not fit in memory, or an address cannot be worked out.
    pub fn load(mut function: Function<'m>, world: &mut World) -> Option<Program<'m>> {
        let (arguments, mut instructions) = (function.arguments().to_vec(), Vec::new());
        function.instructions(&mut instructions);
        let parameters =
            arguments.iter().map(|&value| (function.ty(value), function.declared(value))).collect();
        let mut blocks: Vec<Body> = (0..function.block_count() as u32)
            .map(|block| Body {
                successors: function.successors(Block(block)).into(),
                ..Body::default()
            })
            .collect();
        let (registers, start, prologue, globals) = Default::default();
        let mut loader = Loader { function, world, registers, start, prologue, globals };
        arguments.into_iter().for_each(|argument| _ = loader.assign(argument, Datum::Token(0)));
        for instruction in instructions {
            let block = loader.function.block_of(instruction)?;
            loader.instruction(instruction, &mut blocks[block.0 as usize])?;
        }
        let Loader { function, start, prologue, globals, .. } = loader;
        blocks[0].steps.splice(0..0, prologue);
        Some(Program { function: RefCell::new(function), parameters, start, blocks, globals })
    }

    /// Whether its flags allow results that the evaluator does not give.
    pub fn may_round_elsewhere(&self) -> bool {
        let mut steps = self.blocks.iter().flat_map(|block| &block.steps);
        steps.any(|step| {
            step.ty.kind() == Kind::Float && step.operation.flags.intersects(Flags::ALGEBRA)
        })
    }

    pub fn describe(&self, value: Value) -> String {
        self.function.borrow().describe(value)
    }

    pub fn parameter_name(&self, place: usize) -> String {
        self.describe(self.function.borrow().arguments()[place])
    }
}

impl Loader<'_, '_> {
    fn assign(&mut self, value: Value, first: Datum) -> Register {
        let index = self.function.index(value);
        self.registers.resize(self.registers.len().max(index + 1), None);
        self.start.push(first);
        *self.registers[index].insert(self.start.len() - 1)
    }

    fn register(&mut self, value: Value) -> Option<Register> {
        if let Some(&Some(register)) = self.registers.get(self.function.index(value)) {
            return Some(register);
        }
        let function = &mut self.function;
        let (op, ty) = (function.operation(value).op, function.ty(value));
        let first = match (op, function.object(value)) {
            (Op::Const, _) => {
                let lanes = (0..function.lane_count(value)).map(|lane| function.lane(value, lane));
                let lanes: SmallVec<[_; 4]> = lanes.collect();
                if matches!(ty.kind(), Kind::Int | Kind::Float) {
                    self.world
                        .constants
                        .extend(lanes.iter().filter_map(|lane| Some(Const::new(ty, lane.bits()?))));
                }
                Datum::constant(ty, &lanes)
            }
            (_, Some(object)) if ty.kind() == Kind::Ptr => {
                // A slot's size may have been folded, so only its name tells it from the others.
                let text = function.describe(value);
                let name = text.split(" = ").next()?.into();
                let pointer = self.world.place(name, ty, object, op == Op::Opaque)?;
                self.globals.push(((pointer >> 64) as u64, value));
                ops::Value::splat(ty, Some(pointer)).into()
            }
            (Op::Opaque, _) if let Some(operands) = function.address(value) => {
                let step = self.step(value, Action::Known, &operands, Some(Datum::Token(0)))?;
                self.prologue.push(Step { operation: Op::Gep.into(), ..step });
                return self.register(value);
            }
            (Op::Opaque, _) if function.constant_field(value, 0).is_some() => {
                return self.aggregate(value);
            }
            (Op::Opaque, _) if function.describe(value).contains(" getelementptr ") => return None,
            _ if op.is_computed() && function.block_of(value).is_none() => {
                let operands =
                    (0..function.operand_count(value)).map(|at| function.operand(value, at));
                let operands: SmallVec<[Value; 4]> = operands.collect();
                let step = self.step(value, Action::Known, &operands, Some(Datum::Token(0)))?;
                self.prologue.push(step);
                return self.register(value);
            }
            (Op::Opaque | Op::Alloca, _) => {
                let rng = &mut Rng::with_seed(hash(function.describe(value)));
                World::default().value(ty, function.declared(value), rng)
            }
            _ => Datum::Token(0),
        };
        Some(self.assign(value, first))
    }

    /// A constant structure or array, which the prologue fills field by field.
    fn aggregate(&mut self, whole: Value) -> Option<Register> {
        let register = self.assign(whole, Datum::Token(hash(self.function.describe(whole))));
        for index in 0.. {
            let Some(field) = self.function.constant_field(whole, index) else { break };
            let place = self.function.constant(Type::int(32), &[ops::Lane::Bits(index as u128)]);
            let step = self.step(whole, Action::Known, &[whole, field, place], None)?;
            self.prologue.push(Step { operation: Op::InsertValue.into(), ..step });
        }
        Some(register)
    }

    fn step(
        &mut self,
        origin: Value,
        action: Action,
        operands: &[Value],
        first: Option<Datum>,
    ) -> Option<Step> {
        let operands =
            operands.iter().map(|&operand| self.register(operand)).collect::<Option<_>>()?;
        let result = match first {
            Some(first) => self.assign(origin, first),
            None => self.register(origin)?,
        };
        let function = &self.function;
        let (operation, ty, declared) =
            (function.operation(origin), function.ty(origin), function.declared(origin));
        Some(Step { action, operation, ty, declared, result, operands, origin })
    }

    fn instruction(&mut self, value: Value, body: &mut Body) -> Option<()> {
        let function = &self.function;
        let operands: SmallVec<[Value; 4]> =
            (0..function.operand_count(value)).map(|at| function.operand(value, at)).collect();
        let action = match function.operation(value).op {
            Op::Alloca => return Some(()),
            Op::Gep => return self.gep(value, &operands, body),
            Op::Phi => {
                let from = (0..operands.len())
                    .map(|at| function.incoming_block(value, at))
                    .collect::<Option<_>>()?;
                body.phis.push((self.step(value, Action::Known, &operands, None)?, from));
                return Some(());
            }
            Op::Other => match function.opcode(value) {
                "ret" => Action::Return,
                "br" => Action::Jump,
                "unreachable" => Action::Unreachable,
                opcode if function.is_removable(value) => Action::Pure(hash(opcode)),
                _ => Action::Event,
            },
            _ => Action::Known,
        };
        body.steps.push(self.step(value, action, &operands, None)?);
        Some(())
    }

    /// With several variable indices, takes one step for each, whose scale shows when the others are zero.
    fn gep(&mut self, gep: Value, operands: &[Value], body: &mut Body) -> Option<()> {
        if let Some(flat) = self.function.address(gep) {
            body.steps.push(self.step(gep, Action::Known, &flat, None)?);
            return Some(());
        }
        let function = &mut self.function;
        let is_variable = |&at: &usize| {
            function.operation(operands[at]).op != Op::Const
                || function.lane(operands[at], 0).bits().is_none()
        };
        let variables: Vec<usize> = (1..operands.len()).filter(is_variable).collect();
        let zero = |function: &mut Function<'_>, like| {
            function.constant(function.ty(like), &[ops::Lane::Bits(0)])
        };
        let mut flats: SmallVec<[[Value; 4]; 2]> = smallvec![];
        for &kept in &variables {
            for &at in &variables {
                let index = if at == kept { operands[at] } else { zero(function, operands[at]) };
                function.set_operand(gep, at, index);
            }
            flats.push(function.address(gep)?);
        }
        let last = flats.len().checked_sub(1)?;
        for (place, mut flat) in flats.into_iter().enumerate() {
            flat[0] = if place == 0 { flat[0] } else { gep };
            flat[3] = if place == last { flat[3] } else { zero(&mut self.function, flat[3]) };
            body.steps.push(self.step(gep, Action::Known, &flat, None)?);
        }
        Some(())
    }
}
