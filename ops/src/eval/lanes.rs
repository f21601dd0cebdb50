//! Which lanes of the operands make each lane of a result. Running and folding share this.

use smallvec::SmallVec;

use super::UndefinedBehaviour;
use crate::{Kind, Lane, Op, Operation, Type, mask};

pub(super) type LaneList = SmallVec<[Lane; 4]>;

impl Lane {
    /// The bits, unless the lane is poison or undef.
    #[inline]
    pub const fn bits(self) -> Option<u128> {
        if let Lane::Bits(bits) = self { Some(bits) } else { None }
    }
}

/// The lanes in all fields of a type.
pub(super) fn count(ty: Type) -> usize {
    ty.lanes().count() << usize::from(ty.kind() == Kind::Pair)
}

/// Every lane of a result. `read` takes an operand's index and a lane's. `compute` gives one lane
/// of a lane-wise operation, from its operands' lanes and the field of the result that it is in.
pub(super) fn apply(
    operation: Operation,
    result: Type,
    types: &[Type],
    read: impl Fn(usize, usize) -> Lane,
    mut compute: impl FnMut(&[Lane], usize) -> Result<Lane, UndefinedBehaviour>,
) -> Result<LaneList, UndefinedBehaviour> {
    let (length, all) = (types[0].lanes().count(), 0..count(result));
    let index = |operand, lane, limit: usize| {
        read(operand, lane)
            .bits()
            .filter(|&index| index < limit as u128)
            .map(|index| index as usize)
    };
    Ok(match operation.op {
        Op::ExtractElement => {
            all.map(|_| index(1, 0, length).map_or(Lane::Poison, |at| read(0, at))).collect()
        }
        Op::InsertElement => {
            let pick = |at, lane| if lane == at { read(1, 0) } else { read(0, lane) };
            all.map(|lane| index(2, 0, length).map_or(Lane::Poison, |at| pick(at, lane))).collect()
        }
        Op::ShuffleVector => {
            let pick = |at| read(at / length, at % length);
            all.map(|lane| index(2, lane, 2 * length).map_or(Lane::Poison, pick)).collect()
        }
        Op::Reverse => all.rev().map(|lane| read(0, lane)).collect(),
        Op::ExtractValue => {
            let start = index(1, 0, 2).unwrap_or(0) * length;
            all.map(|lane| read(0, start + lane)).collect()
        }
        Op::InsertValue => {
            let inserted = |lane| Some(lane / length) == index(2, 0, 2);
            all.map(|lane| if inserted(lane) { read(1, lane % length) } else { read(0, lane) })
                .collect()
        }
        Op::BitCast if result.width() != types[0].width() => all
            .map(|lane| regroup(types[0].width(), result.width(), lane, |lane| read(0, lane)))
            .collect(),
        Op::BitCastBig => all
            .rev()
            .map(|lane| {
                regroup(types[0].width(), result.width(), lane, |lane| read(0, length - 1 - lane))
            })
            .collect(),
        _ => {
            let (mut lanes, mut args) = (LaneList::new(), LaneList::new());
            for lane in all {
                args.clear();
                // A scalar operand serves every lane, and a vector both fields of a pair.
                args.extend(
                    types.iter().enumerate().map(|(operand, &ty)| read(operand, lane % count(ty))),
                );
                lanes.push(compute(&args, lane / result.lanes().count())?);
            }
            lanes
        }
    })
}

/// Lane `lane` of `to` bits, cut from lanes of `from` bits. It is poison if any of its bits is.
fn regroup(from: u32, to: u32, lane: usize, read: impl Fn(usize) -> Lane) -> Lane {
    let (start, step) = (lane * to as usize, from as usize);
    let mut bits = None;
    for source in start / step..(start + to as usize).div_ceil(step) {
        let piece = match read(source) {
            Lane::Poison => return Lane::Poison,
            Lane::Undef => continue,
            Lane::Bits(piece) if source * step < start => piece >> (start - source * step),
            Lane::Bits(piece) => piece << (source * step - start),
        };
        bits = Some(bits.unwrap_or(0) | piece & mask(to));
    }
    bits.map_or(Lane::Undef, Lane::Bits)
}
