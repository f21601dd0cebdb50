//! From an instruction to nodes, checks and events.

mod calls;
mod event;
mod globals;
mod memory;

use ops::{Flags, Lane, Op, Operation, Pred};
use rustc_hash::FxHashSet;

pub use event::{Event, Order};

use super::formula::is_wide_operation;
use super::graph::{FALSE, Graph, Id, Leave, Shape, TRUE, is_wide, makes_choice};
use super::ir::{
    Function, Inst, Kind, Module, Operand, Promises, Result, Ty, Value, invalid, refuse,
};
use crate::roles::Side;

/// The most bits, over all its lanes, of a wide product that has a formula. The size of that is cubic.
const MAX_PRODUCT: u64 = 1024;

/// The node of each local that has one.
pub type Env = [Option<Id>];

pub enum Step<'m> {
    Value(Option<Id>),
    Event(Box<Event<'m>>),
}

/// Whether LLVM's reader may fold an expression to what the instruction could not give: to undef in
/// all its bits, or to null, which has no provenance.
fn is_widened_by_reading(expression: &Inst<'_>) -> bool {
    let holds =
        |test: fn(&Operand<'_>) -> bool| expression.operands.iter().any(|it| it.holds(test));
    match expression.op() {
        Some((op, _)) if op.crosses_lanes() => false,
        Some((Op::IntToPtr, _)) if holds(|it| it.number() == Some(0)) => true,
        _ => holds(|it| it.value == Value::Undef),
    }
}

/// One function of a pair.
pub struct Lowerer<'m> {
    pub function: &'m Function<'m>,
    /// The modules of the source and of the target.
    modules: [&'m Module<'m>; 2],
    pub side: Side,
    /// Whether floats are not IEEE's in the default environment.
    has_other_floats: bool,
    /// Whether the target has any licence. If not, the source may as well be exact.
    minds_licences: bool,
    has_slots: bool,
    has_lifetimes: bool,
    /// The slots that some `lifetime.start` names, even one that never runs. They are dead at first.
    pub dead_at_first: FxHashSet<usize>,
    /// The instructions whose slots last as long as the function.
    pub prologue: &'m [Inst<'m>],
}

impl<'m> Lowerer<'m> {
    pub fn both(functions: [&'m Function<'m>; 2]) -> [Lowerer<'m>; 2] {
        [Side::Source, Side::Target].map(|side| {
            let function = functions[side as usize];
            let (signature, insts) = (&function.signature, function.insts());
            let is_copied = |it: &(Ty, Promises)| {
                let is_copy = |word: &String| {
                    ["byval", "inalloca", "preallocated"].iter().any(|it| word.starts_with(it))
                };
                it.1.passing.iter().any(is_copy)
            };
            let is_slot = |inst: &Inst<'m>| match &inst.kind {
                Kind::Effect(text) => text.starts_with("alloca"),
                kind => matches!(kind, Kind::Alloca(..)),
            };
            let entry = &function.blocks[0].insts;
            let saves = entry.iter().position(|it| it.intrinsic() == Some("stacksave"));
            Lowerer {
                function,
                modules: functions.map(|it| it.module),
                side,
                has_other_floats: signature.attributes.iter().any(|it| it.changes_floats()),
                minds_licences: !super::licences::all(functions[1]).is_empty(),
                has_slots: insts.clone().any(is_slot)
                    || signature.parameters.iter().any(is_copied)
                    || signature.variadic.is_some(),
                has_lifetimes: functions
                    .iter()
                    .flat_map(|it| it.insts())
                    .any(|it| it.callee().is_some_and(|it| it.starts_with("llvm.lifetime."))),
                dead_at_first: insts
                    .filter(|it| it.intrinsic() == Some("lifetime.start"))
                    .flat_map(|it| &it.operands)
                    .filter_map(
                        |it| if let Value::Local(slot) = it.value { Some(slot) } else { None },
                    )
                    .collect(),
                prologue: &entry[..saves.unwrap_or(entry.len())],
            }
        })
    }

    /// The locals on entry, given the arguments.
    pub fn enter(
        &self,
        graph: &mut Graph<'_>,
        arguments: &[Id],
        checks: &mut Vec<Id>,
    ) -> Vec<Option<Id>> {
        let parameters = self.function.signature.parameters.iter().zip(arguments);
        let mut env: Vec<_> = parameters
            .map(|((_, promises), &id)| Some(self.promised(graph, id, promises, checks)))
            .collect();
        env.resize(self.function.locals.len(), None);
        env
    }

    /// A value under its attributes.
    pub fn promised(
        &self,
        graph: &mut Graph<'_>,
        value: Id,
        promises: &Promises,
        checks: &mut Vec<Id>,
    ) -> Id {
        let value = promises
            .limits
            .iter()
            .fold(value, |value, limit| graph.wrap(Shape::Limit(limit.clone()), value));
        if promises.no_undef {
            checks.push(graph.test(Shape::Defined, &[value]));
        }
        // A target that says this is held to the source's saying it too.
        if let (Some((bytes @ 1.., or_null)), Side::Source) = (promises.readable, self.side) {
            let (valid, null) = (
                graph.test(Shape::Valid(bytes), &[value]),
                graph.number(&graph[value].ty.clone(), 0),
            );
            let is_excused = if or_null { graph.compare(Pred::EQ, value, null) } else { FALSE };
            checks.push(graph.or(valid, is_excused));
        }
        value
    }

    pub fn operand(
        &self,
        graph: &mut Graph<'_>,
        env: &Env,
        Operand { ty, value }: &Operand<'m>,
    ) -> Result<Id> {
        Ok(match value {
            Value::Local(local) => match env.get(*local).copied().flatten() {
                Some(id) => id,
                None => {
                    return invalid(
                        self.function.name.clone(),
                        "a value is used where it is not defined",
                    );
                }
            },
            Value::Global(name) => self.global(graph, name, ty)?,
            Value::Bits(words) if is_wide(ty) && !words.is_empty() => {
                let limb = |(&word, low): (&u64, u32)| {
                    graph.number(&Ty::Int((ty.width() - low).min(64)), word.into())
                };
                let limbs: Vec<_> = words.iter().zip((0..).step_by(64)).map(limb).collect();
                graph.add(Shape::Join, ty, &limbs)
            }
            Value::Bits(words) => graph.number(
                ty,
                words.iter().rev().fold(0, |high, &word| high << 64 | u128::from(word)),
            ),
            Value::Undef => graph.add(Shape::Const(Lane::Undef), ty, &[]),
            Value::Poison => graph.poison(ty),
            Value::Members(members) => {
                let members = self.operands(graph, env, members)?;
                graph.add(Shape::Join, ty, &members)
            }
            Value::Splat(lane) => {
                let lanes = vec![self.operand(graph, env, lane)?; graph.lane_count(ty) as usize];
                graph.add(Shape::Join, ty, &lanes)
            }
            // Which lanes exist beyond the first depends on `vscale`, and only instructions are searched for that.
            Value::Expression(inst)
                if let Some((Op::ExtractElement | Op::InsertElement, _)) = inst.op()
                    && let [vector, .., index] = &inst.operands[..]
                    && vector.ty.is_scalable()
                    && index.number() != Some(0) =>
            {
                return refuse(inst.span.clone(), "a lane of a scalable constant");
            }
            Value::Expression(inst) if is_widened_by_reading(inst) => {
                return refuse(
                    inst.span.clone(),
                    "a constant expression on undef, or on address 0,",
                );
            }
            Value::Expression(inst) => self.computed(graph, env, inst, &mut Vec::new())?,
            Value::Text(text) => {
                graph.add(Shape::Opaque(text.as_str().into(), Flags::NONE), ty, &[])
            }
            Value::Metadata(_) => graph.number(ty, 0),
        })
    }

    fn operands(
        &self,
        graph: &mut Graph<'_>,
        env: &Env,
        operands: &[Operand<'m>],
    ) -> Result<Vec<Id>> {
        operands.iter().map(|it| self.operand(graph, env, it)).collect()
    }

    /// What an instruction does, unless it is a phi or only passes control on. Adds the checks that
    /// come before any event.
    pub fn step(
        &self,
        graph: &mut Graph<'_>,
        env: &Env,
        inst: &'m Inst<'m>,
        checks: &mut Vec<Id>,
    ) -> Result<Step<'m>> {
        graph.side = self.side;
        let step = match &inst.kind {
            Kind::Call(call) => self.call(graph, env, inst, call, checks),
            Kind::Load(_) | Kind::Store(_) | Kind::Alloca(..) | Kind::Effect(_) => {
                self.access(graph, env, inst).map(|event| Step::Event(event.into()))
            }
            _ => self.computed(graph, env, inst, checks).map(|id| Step::Value(Some(id))),
        };
        step.map_err(
            |obstacle| {
                if obstacle.side == Side::Source { obstacle.on(self.side) } else { obstacle }
            },
        )
    }

    fn computed(
        &self,
        graph: &mut Graph<'_>,
        env: &Env,
        inst: &Inst<'m>,
        checks: &mut Vec<Id>,
    ) -> Result<Id> {
        let promise = inst.metadata.iter().find(|it| it.0.starts_with("!dereferenceable"));
        if let Some((kind, _)) = promise {
            return refuse(inst.span.clone(), format_args!("`{kind}` on what is no load"));
        }
        let (operands, ty) = (self.operands(graph, env, &inst.operands)?, &inst.ty);
        let start = |graph: &Graph<'_>, indices: &[u64]| {
            let (mut whole, mut start) = (&inst.operands[0].ty, 0usize);
            for &index in indices {
                let member = whole.member(index).unwrap_or(whole);
                start = start.saturating_add(match whole {
                    Ty::Struct { fields, .. } => fields[..index as usize]
                        .iter()
                        .map(|it| graph.size(it))
                        .fold(0, usize::saturating_add),
                    _ => graph.size(member).saturating_mul(index as usize),
                });
                whole = member;
            }
            start
        };
        Ok(match &inst.kind {
            Kind::Op(operation) => self.operation(graph, *operation, inst, operands, checks),
            Kind::Gep(flags, element) => self.address(graph, *flags, element, inst, &operands),
            Kind::ExtractValue(indices) => {
                graph.add(Shape::Part(start(graph, indices)), ty, &operands)
            }
            Kind::InsertValue(indices) => {
                graph.add(Shape::Replace(start(graph, indices)), ty, &operands)
            }
            _ => graph.add(Shape::Opaque("addrspacecast".into(), Flags::NONE), ty, &operands),
        })
    }

    /// What lets the result be off, or nothing.
    fn accuracy(&self, inst: &Inst<'m>) -> &'m str {
        let attached = inst.metadata.iter().find(|it| it.0 == "!fpmath");
        attached.map_or("", |it| self.function.module.node(it.1).unwrap_or(it.1))
    }

    fn operation(
        &self,
        graph: &mut Graph<'_>,
        mut operation: Operation,
        inst: &Inst<'m>,
        mut operands: Vec<Id>,
        checks: &mut Vec<Id>,
    ) -> Id {
        let (op, ty) = (operation.op, &inst.ty);
        let types: Vec<_> =
            operands.iter().map(|&it| graph[it].ty.clone()).chain([ty.clone()]).collect();
        let only_moves = matches!(op, Op::Select | Op::Freeze | Op::BitCast)
            || op.crosses_lanes() && op.reduced().is_none();
        let is_strange = |ty: &Ty| match *ty.scalar() {
            _ if is_wide(ty) => !is_wide_operation(op) || op == Op::Mul && ty.bits() > MAX_PRODUCT,
            Ty::Other(..) => !only_moves || !operation.flags.is_empty() || op == Op::BitCast,
            Ty::Float(_) => {
                self.has_other_floats
                    && !only_moves
                    && !matches!(op, Op::FNeg | Op::FAbs | Op::CopySign)
            }
            Ty::Ptr(space) => !only_moves && !graph.layout.pointer(space).is_plain,
            _ => false,
        };
        let accuracy = self.accuracy(inst);
        let is_opaque = types.iter().any(is_strange) || !accuracy.is_empty();
        let is_safe = |divisor| {
            graph.bits(divisor).is_some_and(|it| it != 0 && it != ops::mask(ty.width().min(128)))
        };
        if op.may_trap() && (op.is_fixed_point() || !is_safe(operands[1])) {
            let unknown = Shape::Opaque(format!("{} runs", op.name()).into(), Flags::NONE);
            checks.push(
                graph.test(if is_opaque { unknown } else { Shape::Runs(op.into()) }, &operands),
            );
        }
        if is_opaque {
            let name = format!("{}{accuracy}", Operation { flags: Flags::NONE, ..operation });
            let is_arithmetic = !only_moves && makes_choice(op.into(), ty);
            let leave = if is_arithmetic { Leave::Any } else { Leave::None };
            return graph.opaque(&name, operation.flags, ty, &operands, leave);
        }
        let is_licensed = op.may_be_inexact() && operation.flags.intersects(Flags::LICENCES);
        operation.flags -= Flags::LICENCES;
        match op {
            Op::BitCast => return cast(graph, operands[0], ty),
            Op::Select if !ty.is_float() && !operation.flags.is_empty() => {
                return graph.opaque("select", operation.flags, ty, &operands, Leave::None);
            }
            // A lane of a mask that is written `undef` is poison.
            Op::ShuffleVector => {
                let (undef, poison) = (
                    graph.add(Shape::Const(Lane::Undef), &Ty::Int(32), &[]),
                    graph.poison(&Ty::Int(32)),
                );
                operands[2] = match graph[operands[2]].shape {
                    Shape::Const(Lane::Undef) => graph.poison(&types[2]),
                    _ => graph.substitute(
                        operands[2],
                        operands[2],
                        &mut [(undef, poison)].into_iter().collect(),
                    ),
                };
            }
            _ => {}
        }
        let exact = graph.op(operation, ty, &operands);
        if is_licensed && self.minds_licences { graph.wrap(Shape::Licensed, exact) } else { exact }
    }

    /// What a phi makes of the value that enters it.
    pub fn merged(&self, graph: &mut Graph<'_>, phi: &Inst<'m>, value: Id) -> Id {
        graph.side = self.side;
        match phi.kind {
            Kind::Phi(flags, _) if flags.intersects(Flags::FINITE_MATH) => {
                let operands = vec![TRUE, value, graph.poison(&phi.ty)];
                self.operation(graph, Op::Select.with(flags), phi, operands, &mut Vec::new())
            }
            _ => value,
        }
    }

    /// What a `ret` returns.
    pub fn returned(
        &self,
        graph: &mut Graph<'_>,
        env: &Env,
        inst: &Inst<'m>,
        checks: &mut Vec<Id>,
    ) -> Result<Id> {
        let signature = &self.function.signature;
        checks.extend(signature.has("noreturn").then_some(FALSE));
        let Some(operand) = inst.operands.first() else { return Ok(TRUE) };
        let value = self.operand(graph, env, operand)?;
        Ok(self.promised(graph, value, &signature.result.1, checks))
    }

    /// Each block that a branch or a switch may go to, and when it does.
    pub fn exits(
        &self,
        graph: &mut Graph<'_>,
        env: &Env,
        block: usize,
        checks: &mut Vec<Id>,
    ) -> Result<Vec<(usize, Id)>> {
        let block = &self.function.blocks[block];
        let operands = self.operands(graph, env, &block.terminator().operands)?;
        let Some((&subject, cases)) = operands.split_first() else {
            return Ok(vec![(block.successors[0], TRUE)]);
        };
        checks.push(graph.test(Shape::Defined, &[subject]));
        let mut conditions: Vec<_> =
            cases.iter().map(|&case| graph.compare(Pred::EQ, subject, case)).collect();
        if block.terminator().kind == Kind::Branch {
            conditions = vec![subject, graph.not(subject)];
        } else {
            let any = conditions.iter().fold(FALSE, |any, &next| graph.or(any, next));
            conditions.insert(0, graph.not(any));
        }
        let mut exits: Vec<(usize, Id)> = Vec::new();
        for (&to, condition) in block.successors.iter().zip(conditions) {
            match exits.iter_mut().find(|it| it.0 == to) {
                Some(exit) => exit.1 = graph.or(exit.1, condition),
                None => exits.push((to, condition)),
            }
        }
        Ok(exits)
    }
}

/// A `bitcast`, in the module's byte order.
pub fn cast(graph: &mut Graph<'_>, value: Id, ty: &Ty) -> Id {
    let is_big = graph.layout.big_endian && graph[value].ty.width() != ty.width();
    graph.op(if is_big { Op::BitCastBig } else { Op::BitCast }, ty, &[value])
}
