//! Folding an instruction whose operands are all constants, some of whose lanes may be undef.

use smallvec::{SmallVec, smallvec};

use super::choices::Contested;
use super::{UndefinedBehaviour, amdgpu, eval_lane, lanes, reduce};
use crate::{Const, Kind, Lane, Op, Operation, Pred, Slot, Type, mask};

/// A constant that refines the instruction, or `None` if none can be listed, or if none does so
/// on every back end.
///
/// Each operand, and the result, lists one lane if all its lanes are the same, and otherwise all
/// of them. Undefined behaviour folds to poison. A `bitcast` that changes the lanes is little-endian.
pub fn fold_lanes(
    operation: Operation,
    result: Type,
    operands: &[(Type, &[Lane])],
) -> Option<SmallVec<[Lane; 4]>> {
    let op = operation.op;
    let types: SmallVec<[Type; 4]> = operands.iter().map(|&(ty, _)| ty).collect();
    if op.signature()?.operands.len() != operands.len()
        || types.iter().chain([&result]).any(|ty| ty.kind() == Kind::Opaque)
    {
        return None;
    }
    let slots = op.signature()?.operands;
    let is_shared = !types[0].lanes().is_vector() && lanes::count(result) > 1;
    let read = |operand: usize, lane: usize| match operands[operand].1 {
        // An index may be too narrow ever to be out of range, so undef is not as good as poison.
        [Lane::Undef] if slots[operand] == Slot::Index => Lane::Bits(0),
        // One condition serves all lanes and fields, so it is picked once.
        [Lane::Undef] if slots[operand] == Slot::Condition && is_shared => Lane::Bits(0),
        [only] => *only,
        all => all[lane],
    };
    if types[0].lanes().is_scalable() {
        // These are the only results that depend on `vscale`.
        match op {
            Op::ExtractElement => return Some(smallvec![read(0, 0)]),
            Op::InsertElement => return (read(0, 0) == read(1, 0)).then(|| smallvec![read(0, 0)]),
            _ => {}
        }
    }
    let mut choices = Contested(false);
    if op.reduced().is_some() {
        let all = |operand: usize| (0..types[operand].lanes().count()).map(move |at| (operand, at));
        let lanes = (0..types.len()).flat_map(all).map(|(operand, at)| match read(operand, at) {
            Lane::Undef => Some(0),
            lane => lane.bits(),
        });
        let lane = reduce(operation, result, lanes.collect(), &mut choices);
        let is_known = !choices.0 && !types.iter().any(|ty| ty.lanes().is_scalable());
        return is_known.then(|| smallvec![lane.map_or(Lane::Poison, Lane::Bits)]);
    }
    let fold =
        |args: &[Lane], field| fold_lane(operation, result, field, &types, args, &mut choices);
    let mut folded =
        lanes::apply(operation, result, &types, read, fold).unwrap_or(smallvec![Lane::Poison]);
    if choices.0 {
        return None;
    }
    if op == Op::ShuffleVector && folded.contains(&Lane::Undef) {
        // A lane that the mask repeats may be read just once, and is then the same in each place.
        let mut seen = vec![0u8; 2 * types[0].lanes().count()];
        let picked = |lane| read(2, lane).bits().map_or(usize::MAX, |at| at as usize);
        for lane in 0..folded.len() {
            seen.get_mut(picked(lane)).into_iter().for_each(|it| *it = it.saturating_add(1));
        }
        for (at, lane) in folded.iter_mut().enumerate() {
            if *lane == Lane::Undef && (seen[picked(at)] > 1 || result.lanes().is_scalable()) {
                *lane = Lane::Bits(0);
            }
        }
    }
    if result.kind() == Kind::Ptr {
        folded = folded.into_iter().map(null_or_unknown).collect::<Option<_>>()?;
    }
    let uniform = |lanes: &[Lane]| lanes.iter().all(|&lane| lane == lanes[0]);
    if uniform(&folded) {
        folded.truncate(1);
    }
    (!result.lanes().is_scalable() || folded.chunks(result.lanes().count()).all(uniform))
        .then_some(folded)
}

/// The only address that a lane of a constant can hold is null. `inttoptr 0` is not that: it has a
/// provenance.
fn null_or_unknown(pointer: Lane) -> Option<Lane> {
    pointer.bits().is_none_or(|bits| bits == 0).then_some(pointer)
}

fn fold_lane(
    operation: Operation,
    result: Type,
    field: usize,
    types: &[Type],
    args: &[Lane],
    choices: &mut Contested,
) -> Result<Lane, UndefinedBehaviour> {
    if args.contains(&Lane::Undef) && stays_undef(operation, args) {
        return Ok(Lane::Undef);
    }
    let pick = |(index, lane): (usize, &Lane)| match lane {
        Lane::Undef => Some(stand_in(operation.op, types[index], index, args)),
        _ => lane.bits(),
    };
    let bits: SmallVec<[Option<u128>; 4]> = args.iter().enumerate().map(pick).collect();
    let lane = eval_lane(operation, result, field, types, &bits, choices)?;
    Ok(lane.map_or(Lane::Poison, Lane::Bits))
}

/// Whether the undef operands can bring about every result, or poison in its stead.
fn stays_undef(operation: Operation, args: &[Lane]) -> bool {
    let undef = |index: usize| args[index] == Lane::Undef;
    match operation.op {
        Op::Select => match args[0] {
            Lane::Bits(condition) => undef(if condition != 0 { 1 } else { 2 }),
            Lane::Undef => undef(1) || undef(2),
            Lane::Poison => false,
        },
        _ if args.contains(&Lane::Poison) => false,
        Op::Add
        | Op::Sub
        | Op::Xor
        | Op::Trunc
        | Op::BitCast
        | Op::BSwap
        | Op::BitReverse
        | Op::FNeg => true,
        Op::ICmp => matches!(operation.pred, Pred::EQ | Pred::NE) || undef(0) && undef(1),
        Op::And | Op::Or | Op::Mul | Op::FShl | Op::FShr => undef(0) && undef(1),
        Op::SMin | Op::SMax | Op::UMin | Op::UMax => undef(0) && undef(1),
        Op::UAddSat | Op::SAddSat | Op::USubSat | Op::SSubSat => undef(0) && undef(1),
        Op::Perm => args[2].bits().is_some_and(|selectors| {
            // Only four different bytes of undef are free of each other.
            let numbered = |index, bytes| if undef(index) { bytes } else { 0 };
            let picked =
                amdgpu::permute(numbered(0, 0x4020_1008), numbered(1, 0x0704_0201), selectors);
            let bytes = (picked as u32).to_le_bytes();
            (0..4).all(|i| !matches!(bytes[i], 0 | 0xff) && !bytes[..i].contains(&bytes[i]))
        }),
        _ => false,
    }
}

/// A value for the undef operand `index` that makes the result as simple as it can be.
fn stand_in(op: Op, ty: Type, index: usize, args: &[Lane]) -> u128 {
    if ty.kind() == Kind::Float {
        let keeps_bits = matches!(op, Op::Select | Op::Freeze | Op::FAbs | Op::CopySign);
        return if keeps_bits { 0 } else { Const::nan(ty).bits() };
    }
    let (ones, least) = (mask(ty.width()), Const::sign_bit(ty).bits());
    let other = args.get(index ^ 1).and_then(|lane| lane.bits());
    match op {
        Op::Or | Op::UMax => ones,
        Op::Shl | Op::LShr | Op::AShr | Op::UShlSat | Op::SShlSat if index == 1 => ones,
        Op::SMin => least,
        Op::SMax => ones ^ least,
        Op::Abs if other == Some(1) => least,
        Op::Ctlz | Op::Cttz if other == Some(0) => ones,
        Op::UAddSat | Op::SAddSat | Op::UAddOverflow | Op::SAddOverflow => {
            other.map_or(0, |other| ones ^ other)
        }
        Op::USubSat | Op::SSubSat | Op::USubOverflow | Op::SSubOverflow => other.unwrap_or(0),
        Op::ICmp | Op::SCmp | Op::UCmp => other.unwrap_or(0),
        _ => 0,
    }
}
