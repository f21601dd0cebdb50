//! The operations that move lanes about.

use ops::{Op, Type};

use super::{Lane, Value};

/// The lanes of the result, or `None` for a lane-wise operation.
pub fn rearrange<'t>(op: Op, result: Type, operands: &[Value<'t>]) -> Option<Vec<Lane<'t>>> {
    let first = &operands[0].lanes;
    let length = operands[0].ty.lanes().count();
    let scalar = |operand: usize| operands[operand].lanes[0];
    let is_at =
        |index: Lane<'t>, at: usize| index.bits.is(at as u128) & !index.bits.below(at as u128);
    Some(match op {
        Op::ExtractElement => vec![look_up(first, scalar(1))],
        Op::InsertElement => {
            let index = scalar(2);
            let lost = index.poison | !index.bits.below(length as u128);
            let lane = |(at, &old)| Lane::choose(is_at(index, at), scalar(1), old).poison_if(lost);
            first.iter().enumerate().map(lane).collect()
        }
        Op::ShuffleVector => {
            let both = [&first[..], &operands[1].lanes].concat();
            operands[2].lanes.iter().map(|&index| look_up(&both, index)).collect()
        }
        Op::Reverse => first.iter().rev().copied().collect(),
        Op::ExtractValue => {
            let field = usize::from(!scalar(1).bits.is_false());
            first[field * length..][..length].to_vec()
        }
        Op::InsertValue if scalar(2).bits.is_false() => {
            [&operands[1].lanes, &first[length..]].concat()
        }
        Op::InsertValue => [&first[..length], &operands[1].lanes].concat(),
        Op::BitCast if result.width() != operands[0].ty.width() => (0..result.lanes().count()
            as u32)
            .map(|at| regroup(first, result.width(), at))
            .collect(),
        Op::BitCastBig => {
            let first: Vec<_> = first.iter().rev().copied().collect();
            (0..result.lanes().count() as u32)
                .rev()
                .map(|at| regroup(&first, result.width(), at))
                .collect()
        }
        _ => return None,
    })
}

/// The lane at an index, or poison if there is none.
pub fn look_up<'t>(lanes: &[Lane<'t>], index: Lane<'t>) -> Lane<'t> {
    let (bits, poison): (Vec<_>, Vec<_>) =
        lanes.iter().map(|lane| (lane.bits, lane.poison)).unzip();
    Lane { bits: index.bits.pick(&bits), poison: index.bits.pick(&poison) }
        .poison_if(index.poison | !index.bits.below(lanes.len() as u128))
}

/// Lane `at` of `width` bits, cut from `lanes` laid end to end from the low bits up.
fn regroup<'t>(lanes: &[Lane<'t>], width: u32, at: u32) -> Lane<'t> {
    let (step, start, end) = (lanes[0].bits.width(), at * width, (at + 1) * width);
    let piece = |source: u32| {
        let (low, high) = (start.max(source * step), end.min((source + 1) * step));
        let lane = lanes[source as usize];
        Lane { bits: lane.bits.extract(low - source * step, high - low), ..lane }
    };
    (start / step + 1..end.div_ceil(step)).map(piece).fold(piece(start / step), |low, high| Lane {
        bits: high.bits.concat(low.bits),
        poison: high.poison | low.poison,
    })
}
