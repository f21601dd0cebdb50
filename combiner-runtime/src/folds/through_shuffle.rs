//! A shuffle trades places with a lane-wise operation, where that saves an instruction.

use ops::{Flags, Kind, Lane, Lanes, Op, Operation, Type, mask};
use smallvec::{SmallVec, smallvec};

use super::lanes::{
    MAX_LANES, MAX_MOVES, Origin, Origins, is_lane_wise, lanes_of, may_move, trace_each,
};
use super::shuffle::assemble;
use super::support::{Planned, Values, all_listed};
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const SINK: RuleInfo<'static> = RuleInfo::fold("sink_shuffle");
const HOIST: RuleInfo<'static> = RuleInfo::fold("hoist_shuffle");
const DEPTH: u32 = 3;

/// The operations under a shuffle are done on shuffled operands.
#[inline(never)]
pub(super) fn fold_sink<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let may_lead_to_maker = |at| match cx.host.operand(root, at) {
        operand if may_move(cx.op(operand)) => !cx.is_constant(operand),
        operand => cx.op(operand).is_computed() && cx.host.use_count(operand) <= 2,
    };
    (cx.op(root) != Op::ShuffleVector || (0..2).any(may_lead_to_maker))
        && cx.attempt(&SINK, root, &|cx, root| {
            let mut origins = lanes_of(cx, root)?;
            trace_each(cx, &mut origins, MAX_MOVES);
            require(may_pay(cx, &origins))?;
            let result = distribute(cx, cx.ty(root), &origins, DEPTH)?;
            cx.require_unshared_floats()?;
            cx.replace_if_smaller(result)
        })
}

/// An operation on operands that are shuffled alike is done before the shuffle.
#[inline(never)]
pub(super) fn fold_hoist<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    let operands = (0..cx.host.operand_count(root)).map(|at| cx.host.operand(root, at));
    let mut shuffles = operands.filter(|&operand| cx.op(operand) == Op::ShuffleVector);
    let Some((model, _)) = shuffles.next().zip(shuffles.next()) else { return false };
    let operands = cx.all_operands(root);
    let hoisted = cx.attempt(&HOIST, root, &|cx, root| {
        let [source, _, picks] = cx.host.operands(model);
        require(is_lane_wise(cx, root) && !cx.op(root).may_trap() && cx.is_constant(picks))?;
        let lanes = cx.lanes(source);
        let mut named: SmallVec<[u128; 16]> = cx.host.lanes(picks).filter_map(Lane::bits).collect();
        named.sort_unstable();
        require(named.last().is_none_or(|&last| last < lanes.count() as u128))?;
        let repeats = cx.host.lane_count(picks) == 1 || named.windows(2).any(|it| it[0] == it[1]);
        let unshuffled = operands.iter().map(|&operand| match cx.host.splat(operand) {
            // Under the shuffle, a scalar would be read anew for each repeated lane.
            _ if !cx.lanes(operand).is_vector() => {
                (!repeats || cx.query().is_not_undef(operand)).then_some(Old(operand))
            }
            Some(splat) => Some(cx.literal(splat.ty().with_lanes(lanes), splat)),
            None => {
                require(cx.op(operand) == Op::ShuffleVector)?;
                let [source, _, theirs] = cx.host.operands(operand);
                cx.note(operand);
                // A poison lane makes poison, unless it is in the arm of a select.
                let spreads = cx.op(root) != Op::Select || model == operands[0];
                let agrees = |at| match [picks, theirs].map(|mask| cx.lane(mask, at)) {
                    [Some(Lane::Poison), _] => spreads,
                    [ours, theirs] => ours == theirs || theirs == Some(Lane::Poison),
                };
                let is_alike = (0..cx.lanes(root).count()).all(agrees);
                (is_alike && cx.lanes(source) == lanes).then_some(Old(source))
            }
        });
        let (unshuffled, ty) = (all_listed(unshuffled)?, cx.ty(root).with_lanes(lanes));
        let whole = cx.build(cx.host.operation(root), ty, &unshuffled)?;
        let unused = Old(cx.poison(ty));
        let result =
            cx.build(Op::ShuffleVector.into(), cx.ty(root), &[whole, unused, Old(picks)])?;
        cx.replace_if_smaller(result)
    });
    hoisted || is_lane_wise(cx, root) && fold_sink(cx, root)
}

/// A vector with these lanes, which have been traced: moved into place, or else computed there.
fn compose<H: Host>(
    cx: &mut Cx<'_, H>,
    ty: Type,
    origins: &[Origin<H::Value>],
    depth: u32,
) -> Planned<H> {
    if depth > 0 && may_pay(cx, origins) && cx.either() {
        distribute(cx, ty, origins, depth)
    } else {
        assemble(cx, ty, origins)
    }
}

/// Whether computing these lanes again may leave unused an instruction that computes them now.
fn may_pay<H: Host>(cx: &Cx<'_, H>, origins: &[Origin<H::Value>]) -> bool {
    let dies = |maker| maker == cx.root() || cx.host.use_count(maker) <= cx.uses_in_match(maker);
    makers(cx, origins).any(dies)
}

/// The instructions that compute these lanes.
fn makers<'a, H: Host>(
    cx: &'a Cx<'_, H>,
    origins: &'a [Origin<H::Value>],
) -> impl Iterator<Item = H::Value> + 'a {
    let mut last = None;
    origins
        .iter()
        .filter_map(Origin::vector)
        .filter(move |&source| last.replace(source) != Some(source))
        .filter(|&source| is_lane_wise(cx, source) || cx.op(source) == Op::BitCast)
}

/// One operation that gives all these lanes.
fn distribute<H: Host>(
    cx: &mut Cx<'_, H>,
    ty: Type,
    origins: &[Origin<H::Value>],
    depth: u32,
) -> Planned<H> {
    let (first, last) = (makers(cx, origins).next()?, makers(cx, origins).last()?);
    let model = if cx.op(first) != cx.op(last) && cx.either() { last } else { first };
    if !is_lane_wise(cx, model) {
        return regroup(cx, ty, origins, model, depth);
    }
    // A poison lane may make a fixed-point product trap, and two copies of a lane may round apart.
    require(!cx.op(model).is_fixed_point())?;
    // Two copies of a float result would each choose their own NaN.
    let repeats = |lane: usize| {
        matches!(origins[lane], Origin::Of(..)) && origins[..lane].contains(&origins[lane])
    };
    let is_exact =
        matches!(cx.op(model), Op::BitCast | Op::FNeg | Op::FAbs | Op::UiToFp | Op::SiToFp);
    let chooses = ty.kind() == Kind::Float && (!is_exact || cx.flags(model).contains(Flags::NSZ));
    require(!(chooses && (0..origins.len()).any(repeats)))?;
    let (mut operation, operands) = (cx.host.operation(model), cx.all_operands(model));
    let mut columns: [Origins<_>; 4] = Default::default();
    let is_whole = origins.iter().all(|origin| origin.vector() == Some(model));
    cx.note(model);
    for (lane, &origin) in origins.iter().enumerate() {
        let read = match origin {
            Origin::Of(_, lane) if is_whole => Some(lane),
            // A lane that is not wanted must not trap, and the model's own does not.
            Origin::Constant(Lane::Poison) if operation.op.may_trap() => {
                Some(lane % cx.lanes(model).count())
            }
            _ => None,
        };
        let row = match read {
            Some(lane) => operands.iter().map(|&operand| Origin::Of(operand, lane)).collect(),
            None => row(cx, &mut operation, model, origin)?,
        };
        columns.iter_mut().zip(row).for_each(|(column, origin)| column.push(origin));
    }
    for (column, &operand) in columns.iter_mut().zip(&operands) {
        if cx.lanes(operand).is_vector() {
            trace_each(cx, column, MAX_MOVES);
        }
    }
    // Lanes that commute are swapped, so that more of those on the left have one source.
    if operation.op.commutes() && !operation.op.is_compare() {
        let [left, right, ..] = &mut columns;
        let mut wanted = None;
        for (left, right) in left.iter_mut().zip(right) {
            if wanted.is_some() && left.vector() != wanted && right.vector() == wanted {
                std::mem::swap(left, right);
            }
            wanted = wanted.or(left.vector());
        }
    }
    let mut terms = Values::new();
    for (at, &operand) in operands.iter().enumerate() {
        let from = cx.ty(operand);
        terms.push(match at.checked_sub(1) {
            _ if !from.lanes().is_vector() => Old(operand),
            Some(last) if columns[last] == columns[at] && operands[last] == operand => terms[last],
            _ => compose(cx, from.with_lanes(ty.lanes()), &columns[at], depth - 1)?,
        });
    }
    cx.build(operation, ty, &terms)
}

/// The operands on which an operation like `model` gives one lane. It may cost `operation` flags.
fn row<H: Host>(
    cx: &mut Cx<'_, H>,
    operation: &mut Operation,
    model: H::Value,
    origin: Origin<H::Value>,
) -> Option<SmallVec<[Origin<H::Value>; 4]>> {
    let (op, width, theirs) = (operation.op, cx.ty(model).width(), cx.all_operands(model));
    let number = |bits: u128| Origin::Constant(Lane::Bits(bits & mask(width)));
    if origin == Origin::Constant(Lane::Poison) {
        return Some(smallvec![origin; theirs.len()]);
    }
    if let Origin::Of(source, lane) = origin
        && is_lane_wise(cx, source)
    {
        let (found, operands) = (cx.host.operation(source), cx.all_operands(source));
        let is_alike = |(&a, &b): (&H::Value, &H::Value)| match cx.lanes(a).is_vector() {
            true => cx.lanes(b).is_vector() && cx.ty(a).scalar() == cx.ty(b).scalar(),
            false => a == b,
        };
        if (found.op, found.pred) == (op, operation.pred)
            && operands.iter().zip(&theirs).all(is_alike)
        {
            cx.note(source);
            operation.flags &= found.flags;
            return Some(operands.iter().map(|&operand| Origin::Of(operand, lane)).collect());
        }
        let constant = |at: usize| cx.lane(*operands.get(at)?, lane)?.bits();
        let restated = match (op, found.op) {
            (Op::Mul, Op::Shl) => {
                constant(1).filter(|&by| by < width.into()).map(|by| (0, 1 << by))
            }
            (Op::Mul, Op::Sub) if constant(0) == Some(0) => Some((1, !0)),
            (Op::Add, Op::Or) if found.flags.contains(Flags::DISJOINT) => {
                constant(1).map(|bits| (0, bits))
            }
            _ => None,
        };
        if let Some((at, bits)) = restated {
            cx.note(source);
            operation.flags = Flags::NONE;
            return Some(smallvec![Origin::Of(operands[at], lane), number(bits)]);
        }
    }
    let identity = match op {
        Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr => 0,
        Op::Mul | Op::UDiv | Op::SDiv if width > 1 => 1,
        Op::And => !0,
        _ => return None,
    };
    Some(smallvec![origin, number(identity)])
}

/// The lanes of a `bitcast` that splits or joins lanes, where they move in whole groups.
fn regroup<H: Host>(
    cx: &mut Cx<'_, H>,
    ty: Type,
    origins: &[Origin<H::Value>],
    cast: H::Value,
    depth: u32,
) -> Planned<H> {
    let source = cx.host.operand(cast, 0);
    let (from, to) = (cx.ty(source).width() as usize, ty.width() as usize);
    require(from.max(to).is_multiple_of(from.min(to)) && ty.size().is_multiple_of(from))?;
    let (split, join) = (from.div_ceil(to), to.div_ceil(from));
    let (mut moved, mut starts) = (Origins::new(), SmallVec::<[usize; 16]>::new());
    for (index, group) in origins.chunks(split).enumerate() {
        let mut start = None;
        for (place, &origin) in group.iter().enumerate() {
            match origin {
                Origin::Constant(Lane::Poison) => {}
                Origin::Of(value, lane) if value == cast && lane % split == place => {
                    require(*start.get_or_insert(lane / split) == lane / split)?
                }
                _ => return None,
            }
        }
        // Each copy of a lane reads undef anew, so parts that came from one read could disagree.
        if start.is_some_and(|start| starts.contains(&start)) {
            let is_new = |origin: &Origin<_>| {
                matches!(origin, Origin::Of(..)) && !origins[..index * split].contains(origin)
            };
            require(join == 1 && !group.iter().any(is_new) || cx.query().is_not_undef(source))?;
        }
        starts.extend(start);
        moved.extend((0..join).map(|part| match start {
            None => Origin::Constant(Lane::Poison),
            Some(start) if cx.lanes(source).is_vector() => Origin::Of(source, start * join + part),
            Some(_) => Origin::Scalar(source),
        }));
    }
    cx.note(cast);
    require(moved.len() <= MAX_LANES)?;
    let inner = cx.ty(source).with_lanes(Lanes::fixed(moved.len() as u16));
    trace_each(cx, &mut moved, MAX_MOVES);
    let operand = match moved[..] {
        [Origin::Scalar(value)] => Old(value),
        _ => compose(cx, inner, &moved, depth - 1)?,
    };
    cx.build(Op::BitCast.into(), ty, &[operand])
}
