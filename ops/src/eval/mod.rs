//! The evaluator: what each computed operation means, by LLVM 22's LangRef.
//!
//! Where LangRef, Alive2 and the back ends disagree, each of their results is a [`Choice`]. A
//! `bitcast` that changes the lanes puts lane 0 in the low bits, as a little-endian target does.
//! `vscale` is 1.
//! [`Flags::RANGE`](crate::Flags::RANGE) and [`Flags::LICENCES`](crate::Flags::LICENCES) are ignored.

mod address;
mod amdgpu;
mod choices;
mod fixed;
mod float;
mod folding;
mod format;
mod integer;
mod lanes;

use smallvec::SmallVec;

pub use choices::{Choice, Choices, LlvmChoices};
pub use float::Rounding;
pub use folding::fold_lanes;

use crate::{Const, Kind, Lane, Op, Operation, Type};

/// A value at run time. It has no undef: whoever reads an undef picks a value first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    /// The type.
    pub ty: Type,
    /// The bits of every lane, or `None` for poison. A pair lists the lanes of field 0 and then
    /// those of field 1. A pointer has its address in the low 64 bits and its provenance above;
    /// provenance 0 is null's, and stands for no object.
    pub lanes: SmallVec<[Option<u128>; 2]>,
}

impl Value {
    /// The provenance of a pointer that `inttoptr` made, unless [`Choices::provenance`] gives another.
    pub const WILDCARD: u64 = u64::MAX;

    /// The value whose lanes are all `lane`.
    pub fn splat(ty: Type, lane: Option<u128>) -> Value {
        Value { ty, lanes: SmallVec::from_elem(lane, lanes::count(ty)) }
    }
}

impl From<Const> for Value {
    fn from(constant: Const) -> Value {
        Value::splat(constant.ty(), Some(constant.bits()))
    }
}

/// Running the operation is undefined behaviour: a divisor is zero or poison, or a signed division
/// or a fixed-point product that does not saturate overflows, or could for some value in place of poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UndefinedBehaviour;

/// Runs a computed operation on operands that fit its signature, immediates included.
///
/// # Panics
///
/// May panic if the operands do not fit the signature.
pub fn eval(
    operation: Operation,
    result: Type,
    operands: &[&Value],
    choices: &mut impl Choices,
) -> Result<Value, UndefinedBehaviour> {
    if operation.op.reduced().is_some() {
        let lanes = operands.iter().flat_map(|operand| operand.lanes.iter().copied());
        return Ok(Value::splat(result, reduce(operation, result, lanes.collect(), choices)));
    }
    let types: SmallVec<[Type; 4]> = operands.iter().map(|operand| operand.ty).collect();
    let read = |operand: usize, lane: usize| {
        operands[operand].lanes[lane].map_or(Lane::Poison, Lane::Bits)
    };
    let lanes = lanes::apply(operation, result, &types, read, |args, field| {
        let bits: SmallVec<[Option<u128>; 4]> = args.iter().map(|lane| lane.bits()).collect();
        let lane = eval_lane(operation, result, field, &types, &bits, choices)?;
        Ok(lane.map_or(Lane::Poison, Lane::Bits))
    })?;
    Ok(Value { ty: result, lanes: lanes.iter().map(|lane| lane.bits()).collect() })
}

/// A reduction of these lanes, from the first.
fn reduce(
    operation: Operation,
    ty: Type,
    mut lanes: Vec<Option<u128>>,
    choices: &mut impl Choices,
) -> Option<u128> {
    let step = Operation { op: operation.op.reduced()?, ..operation };
    // The least of one float is still subject to the flags, and to the choice of a NaN.
    if lanes.len() == 1 && ty.kind() == Kind::Float {
        lanes.push(lanes[0]);
    }
    lanes.into_iter().reduce(|a, b| eval_lane(step, ty, 0, &[ty, ty], &[a, b], choices).ok()?)?
}

/// One lane of a lane-wise operation, in `field` of the result if that is a pair.
fn eval_lane(
    operation: Operation,
    result: Type,
    field: usize,
    types: &[Type],
    args: &[Option<u128>],
    choices: &mut impl Choices,
) -> Result<Option<u128>, UndefinedBehaviour> {
    let op = operation.op;
    match (op, args) {
        (Op::Freeze, [None]) if result.kind() == Kind::Pair => {
            return Ok(Some(choices.frozen(result.field(field).scalar())));
        }
        (Op::Freeze, [lane]) => return Ok(lane.or_else(|| Some(choices.frozen(result.scalar())))),
        (Op::Select, &[condition, yes, no]) => {
            let chosen = condition.and_then(|condition| if condition != 0 { yes } else { no });
            return Ok(
                chosen.and_then(|bits| float::flagged(operation.flags, result, bits, choices))
            );
        }
        (Op::BitCast, &[lane]) => return Ok(lane),
        (_, &[dividend, divisor])
            if op.may_trap() && integer::traps(op, result, dividend, divisor) =>
        {
            return Err(UndefinedBehaviour);
        }
        (_, &[a, b, scale]) if op.is_fixed_point() => {
            return Ok(
                fixed::product(op, result.scalar(), [a, b, scale], choices)?.map(Const::bits)
            );
        }
        _ if args.contains(&None) => return Ok(None),
        _ => {}
    }
    let constant = |(&ty, bits): (&Type, &Option<u128>)| Const::new(ty, bits.unwrap_or(0));
    let consts: SmallVec<[Const; 4]> = types.iter().zip(args).map(constant).collect();
    let provenance = |id: u64| u128::from(id) << 64;
    Ok(match op {
        Op::Gep => {
            let id = args[0].map_or(0, |base| (base >> 64) as u64);
            address::offset(operation.flags, &consts, || choices.bounds(id).filter(|_| id != 0))
                .map(|address| address.bits() | provenance(id))
        }
        Op::PtrMask => args[0].map(|pointer| pointer & (consts[1].bits() | provenance(u64::MAX))),
        Op::IntToPtr => {
            let address = Const::new(result, consts[0].bits());
            Some(address.bits() | provenance(choices.provenance(address)))
        }
        _ if result.kind() == Kind::Pair => {
            integer::with_overflow(op, &consts, field).map(Const::bits)
        }
        _ => compute(operation, result, &consts, choices).map(Const::bits),
    })
}

/// An operation on numbers. `None` stands for poison and for undefined behaviour.
#[inline]
fn compute(
    operation: Operation,
    result: Type,
    args: &[Const],
    choices: &mut impl Choices,
) -> Option<Const> {
    if args.first()?.ty().kind() == Kind::Float || result.kind() == Kind::Float {
        float::compute(operation, result, args, choices)
    } else {
        integer::compute(operation, result, args)
    }
}

impl Const {
    /// The one result of a lane-wise operation that gives no pair.
    ///
    /// `None` if the instruction would be poison or undefined behaviour, or would make a
    /// choice, such as a NaN's bits; also for `gep`, `ptrmask` and `inttoptr`, whose results have a provenance.
    #[inline]
    pub fn fold(operation: Operation, result: Type, args: &[Const]) -> Option<Const> {
        let mut choices = choices::Noticed(false);
        let value = match (operation.op, args) {
            (Op::Freeze | Op::BitCast, [value]) => Const::new(result, value.bits()),
            (Op::Select, [condition, yes, no]) => {
                let chosen = if condition.is_true() { yes } else { no };
                Const::new(
                    result,
                    float::flagged(operation.flags, result, chosen.bits(), &mut choices)?,
                )
            }
            (op, &[a, b, scale]) if op.is_fixed_point() => {
                let lanes = [a, b, scale].map(|arg| Some(arg.bits()));
                fixed::product(op, result.scalar(), lanes, &mut choices).ok()??
            }
            _ => compute(operation, result, args, &mut choices)?,
        };
        (!choices.0).then_some(value)
    }
}
