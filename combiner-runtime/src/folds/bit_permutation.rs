//! Shifts and masks that only reverse the bytes or the bits of one value are that reversal.

use ops::{Op, Type};

use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("bit_permutation");

/// The most instructions that are looked into, counting a shared one each time.
const BUDGET: u32 = 256;
const MAX_WIDTH: usize = 64;
/// In place of a bit that is known to be zero.
const ZERO: u8 = u8::MAX;

/// For each bit of a value, its place in `source`.
#[derive(Clone, Copy)]
struct Moved<V> {
    source: V,
    places: [u8; MAX_WIDTH],
}

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let moves_bits = |at| is_move(cx.op(cx.host.operand(root, at)));
    let source = |at| first_source(cx, cx.host.operand(root, at));
    moves_bits(0) && moves_bits(1) && source(0) == source(1) && cx.attempt(&INFO, root, &plan)
}

/// The one value that the bits of `value` can all come from.
fn first_source<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> Option<H::Value> {
    let down = std::iter::successors(Some(value), |&value| cx.host.first_operand(value));
    down.take(BUDGET as usize).find(|&value| !only_moves(cx, value))
}

fn only_moves<H: Host>(cx: &Cx<'_, H>, value: H::Value) -> bool {
    let is_fixed = |at| cx.host.splat(cx.host.operand(value, at)).is_some();
    match cx.op(value) {
        Op::And | Op::Shl | Op::LShr => is_fixed(1),
        Op::FShl => is_fixed(2),
        op => is_move(op),
    }
}

fn is_move(op: Op) -> bool {
    use Op::{And, BSwap, BitReverse, FShl, LShr, Or, Shl, Trunc, ZExt};
    matches!(op, Or | And | Shl | LShr | FShl | BSwap | BitReverse | ZExt | Trunc)
}

fn plan<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let ty = cx.ty(root);
    let Moved { source, places } = look_into(cx, root, &mut { BUDGET })?;
    let width = places.iter().rposition(|&place| place != ZERO)? + 1;
    let present = || (0..width).filter(|&bit| places[bit] != ZERO);
    let follows = |place: &dyn Fn(usize) -> usize| {
        present().all(|bit| usize::from(places[bit]) == place(bit))
    };
    let op = if width % 16 == 0 && follows(&|bit| width - 8 - bit / 8 * 8 + bit % 8) {
        Op::BSwap
    } else {
        require(width > 1 && follows(&|bit| width - 1 - bit))?;
        Op::BitReverse
    };

    let narrow = Type::int(width as u32).with_lanes(ty.lanes());
    let operand = cx.build(Op::ZExtOrTrunc.into(), narrow, &[Old(source)])?;
    let mut reversed = cx.build(op.into(), narrow, &[operand])?;
    if present().count() < width {
        reversed = cx.binary_with(Op::And, reversed, present().map(|bit| 1 << bit).sum())?;
    }
    let result = cx.build(Op::ZExtOrTrunc.into(), ty, &[reversed])?;
    cx.replace_if_smaller(result)
}

/// Where the bits of `value` come from. One that does more than move bits is its own source.
fn trace<H: Host>(
    cx: &mut Cx<'_, H>,
    value: H::Value,
    budget: &mut u32,
) -> Option<Moved<H::Value>> {
    let width = cx.ty(value).width() as usize;
    if only_moves(cx, value) {
        return look_into(cx, value, budget);
    }
    require(width <= MAX_WIDTH && !cx.is_constant(value))?;
    Some(Moved { source: value, places: tabulate(width, |bit| bit as u8) })
}

fn look_into<H: Host>(
    cx: &mut Cx<'_, H>,
    value: H::Value,
    budget: &mut u32,
) -> Option<Moved<H::Value>> {
    *budget = budget.checked_sub(1)?;
    let (op, width) = (cx.op(value), cx.ty(value).width() as usize);
    require(width <= MAX_WIDTH)?;
    let last = cx.host.operand(value, cx.host.operand_count(value) - 1);
    let constant = cx.host.splat(last).map(|constant| constant.bits());
    let amount = constant.filter(|&amount| amount < width as u128).map(|amount| amount as usize);
    let [first] = cx.host.operands(value);
    let Moved { source, places: a } = trace(cx, first, budget)?;
    let mut second = || {
        let operand = cx.host.operand(value, 1);
        let moved = if operand == first {
            Moved { source, places: a }
        } else {
            trace(cx, operand, budget)?
        };
        (moved.source == source).then_some(moved.places)
    };
    let places = match op {
        Op::Or => {
            let b = second()?;
            require((0..width).all(|bit| a[bit] == b[bit] || a[bit].max(b[bit]) == ZERO))?;
            tabulate(width, |bit| a[bit].min(b[bit]))
        }
        Op::FShl => {
            let (by, b) = (amount?, second()?);
            tabulate(width, |bit| if bit < by { b[width - by + bit] } else { a[bit - by] })
        }
        Op::And => {
            let mask = constant?;
            tabulate(width, |bit| if mask >> bit & 1 == 0 { ZERO } else { a[bit] })
        }
        Op::Shl => {
            let by = amount?;
            tabulate(width, |bit| if bit < by { ZERO } else { a[bit - by] })
        }
        Op::LShr => {
            let by = amount?;
            tabulate(width - by, |bit| a[bit + by])
        }
        Op::BSwap => tabulate(width, |bit| a[width - 8 - bit / 8 * 8 + bit % 8]),
        Op::BitReverse => tabulate(width, |bit| a[width - 1 - bit]),
        Op::ZExt | Op::Trunc => tabulate(width, |bit| a[bit]),
        _ => return None,
    };
    cx.note(value);
    Some(Moved { source, places })
}

fn tabulate(width: usize, place: impl Fn(usize) -> u8) -> [u8; MAX_WIDTH] {
    std::array::from_fn(|bit| if bit < width { place(bit) } else { ZERO })
}
