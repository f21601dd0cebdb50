//! An operation on a phi is a phi of operations, where all of them but one fall away. A case says
//! what it is on each way into the block, and this sees that it may be computed there.

use ops::{Contract, Flags, Kind, Op, Operation};
use smallvec::SmallVec;

use super::aggregate::constant_field;
use super::support::{MAX_INCOMING, Values, all_listed, listed};
use crate::claim::Claim;
use crate::contract::{Answer, Question};
use crate::inspect::Inspect;
use crate::plan::Term::Old;
use crate::require::require;
use crate::{Block, Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("into_phi");

/// What the operation comes to on one way into the block.
enum Incoming<V> {
    Value(V),
    /// It is built before this terminator.
    Built(V, Operation, Values<V>),
    /// Control never comes this way.
    Dead,
}

/// `root` must be the one use of `phi`.
#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, phi: H::Value) -> bool {
    let Some((ways, info)) = plan(cx, root, phi) else { return false };
    cx.edit(&info, root, |cx| {
        for (index, way) in ways.iter().enumerate() {
            if let Incoming::Value(value) = *way {
                cx.claim(|cx| claim_edge(cx, root, phi, index, value));
            }
        }
        let ty = cx.ty(root);
        let values = listed(ways.iter().map(|way| match *way {
            Incoming::Value(value) => value,
            Incoming::Built(end, operation, ref operands) => {
                cx.insert(end, operation, ty, operands)
            }
            Incoming::Dead => cx.poison(ty),
        }));
        let Some(merged) = cx.insert_phi(phi, ty, &values) else { return root };
        cx.replace_value(root, merged);
        merged
    })
}

type Ways<V> = SmallVec<[Incoming<V>; 4]>;

fn plan<'a, H: Host>(
    cx: &mut Cx<'a, H>,
    root: H::Value,
    phi: H::Value,
) -> Option<(Ways<H::Value>, RuleInfo<'a>)> {
    let (op, count) = (cx.op(root), cx.host.operand_count(phi));
    require(count <= MAX_INCOMING)?;
    require(
        !matches!(op, Op::Trunc | Op::ZExt | Op::SExt) || cx.may_retype(cx.ty(phi), cx.ty(root)),
    )?;
    // Asking the rules is dear, and without a constant it seldom pays.
    let is_promising = |at| match cx.op(cx.host.operand(phi, at)) {
        Op::Const | Op::ZExt | Op::SExt | Op::Xor | Op::InsertValue | Op::SCmp | Op::UCmp => true,
        Op::BitCast => op == Op::BitCast,
        Op::Opaque => op == Op::ExtractValue,
        _ => false,
    };
    require((0..count).any(is_promising))?;
    let (block, operands) = (cx.host.block_of(phi)?, cx.all_operands(root));
    let is_sibling =
        |cx: &Cx<'_, H>, value| cx.op(value) == Op::Phi && cx.host.block_of(value) == Some(block);
    require(operands.iter().all(|&value| {
        value == phi
            || cx.is_constant(value)
            || is_sibling(cx, value) && cx.host.use_count(value) == 1
    }))?;

    let (mut ways, mut has_cost, mut info) = (Ways::new(), false, None);
    for index in 0..count {
        let from = cx.host.incoming_block(phi, index)?;
        let end = cx.host.terminator(from)?;
        let arguments = on_edge(cx, &operands, from, index)?;
        require(!arguments.contains(&end))?;
        // Both edges from one block must bring the same value.
        let twin = (0..index).find(|&earlier| cx.host.incoming_block(phi, earlier) == Some(from));
        let way = match twin.map(|twin| &ways[twin]) {
            Some(&Incoming::Value(value)) => Incoming::Value(value),
            Some(Incoming::Built(..)) => return None,
            _ if cx.query().is_dead_edge(from, block) => Incoming::Dead,
            _ => match computed(cx, root, &arguments, end, &mut info)? {
                Answer::Value(value) => Incoming::Value(value),
                Answer::Instruction(operation, operands) => {
                    if !merges(cx, root, arguments[0]) {
                        require(!std::mem::replace(&mut has_cost, true))?;
                        require(cx.host.successors(from).len() == 1 && cx.is_shallow(phi))?;
                    }
                    require(may_speculate(cx, operation.op, &operands))?;
                    cx.host.first_insertion_point(from)?;
                    // Pushed over a back edge, it would go round the loop for ever.
                    require(cx.query().dominators().is_forward(from, block))?;
                    Incoming::Built(end, operation, operands)
                }
            },
        };
        ways.push(way);
    }
    Some((ways, info?))
}

/// Whether an instruction is defined whatever its first operand is.
fn may_speculate<H: Host>(cx: &Cx<'_, H>, op: Op, operands: &[H::Value]) -> bool {
    let is_safe = |divisor: ops::Const| !matches!(divisor.signed(), 0 | -1);
    !op.may_trap() || !op.is_fixed_point() && cx.host.splat(operands[1]).is_some_and(is_safe)
}

/// On one way into the block, `root` comes to `value`.
fn claim_edge<H: Host>(
    cx: &mut Cx<'_, H>,
    root: H::Value,
    phi: H::Value,
    index: usize,
    value: H::Value,
) -> Claim<H::Value> {
    let from = cx.host.incoming_block(phi, index)?;
    let arguments = on_edge(cx, &cx.all_operands(root), from, index)?;
    // Asked again for what it rests on, which holds on this edge alone.
    computed(cx, root, &arguments, cx.host.terminator(from)?, &mut None)?;
    cx.now.matched.retain(|&noted| noted != root);
    Some([cx.suppose_on(root, &arguments), Old(value)])
}

/// What constants and phis are on the way from a block.
fn on_edge<H: Host>(
    cx: &Cx<'_, H>,
    operands: &[H::Value],
    from: Block,
    hint: usize,
) -> Option<Values<H::Value>> {
    let taken = |&value: &H::Value| {
        if cx.is_constant(value) { Some(value) } else { incoming_from(cx, value, from, hint) }
    };
    all_listed(operands.iter().map(taken))
}

/// The value that a phi takes from a block, which is most likely at `hint`.
pub(super) fn incoming_from<H: Host>(
    cx: &Cx<'_, H>,
    phi: H::Value,
    from: Block,
    hint: usize,
) -> Option<H::Value> {
    let mut places = std::iter::once(hint).chain(0..cx.host.operand_count(phi));
    places
        .find(|&at| cx.host.incoming_block(phi, at) == Some(from))
        .map(|at| cx.host.operand(phi, at))
}

/// Whether `root`, done on `operand`, will merge with it into one instruction.
pub(super) fn merges<H: Host>(cx: &Cx<'_, H>, root: H::Value, operand: H::Value) -> bool {
    cx.op(root) == Op::ICmp
        && cx.is_alone(operand)
        && cx.is_constant(cx.host.operand(root, 1))
        && match cx.op(operand) {
            Op::ZExt => cx.is_bool(cx.host.operand(operand, 0)),
            op => matches!(op, Op::SCmp | Op::UCmp),
        }
}

/// What `root` comes to on these arguments, before the terminator `end`. The first case that is
/// used goes in `info`.
fn computed<'a, H: Host>(
    cx: &mut Cx<'a, H>,
    root: H::Value,
    arguments: &[H::Value],
    end: H::Value,
    info: &mut Option<RuleInfo<'a>>,
) -> Option<Answer<H::Value>> {
    let (operation, ty) = (cx.host.operation(root), cx.ty(root));
    // What holds at the root may be about a later turn of a loop.
    let at = std::mem::replace(&mut cx.at, end);
    // No rule can speak of an aggregate, nor of constants that differ from lane to lane here.
    let is_unspoken = |ty: ops::Type| ty.kind() >= Kind::Pair || ty.lanes().is_vector();
    let answer = if is_unspoken(ty) || is_unspoken(cx.ty(arguments[0])) {
        let operation = Operation { flags: operation.flags - Flags::RANGE, ..operation };
        Some((Answer::Instruction(operation, arguments.into()), INFO))
    } else {
        cx.consult(root, Question::new(Contract::Incoming, ty, arguments).at(operation))
    };
    let answer = answer.map(|(answer, case)| {
        info.get_or_insert(case);
        let Answer::Instruction(operation, operands) = &answer else { return answer };
        let member = (operation.op == Op::ExtractValue).then(|| constant_field(cx, operands));
        let may_reduce = operation.op == Op::ICmp
            || cx.is_constant(operands[0])
            || operands.iter().any(|&value| cx.op(value).is_computed());
        let reduced = member
            .flatten()
            .or_else(|| require(may_reduce).and_then(|()| cx.reduced(*operation, ty, operands)));
        reduced.filter(|&value| value != root).map_or(answer, Answer::Value)
    });
    cx.at = at;
    answer
}
