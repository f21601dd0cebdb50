//! Phis that need not be: of one value, equal to another, or dead in a cycle.

use ops::{Flags, Lane, Op};

use super::into_phi::incoming_from;
use super::join;
use crate::inspect::Inspect;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const TRIVIAL: RuleInfo<'static> = RuleInfo::fold("trivial_phi");
const DUPLICATE: RuleInfo<'static> = RuleInfo::fold("duplicate_phi");
const DEAD: RuleInfo<'static> = RuleInfo::fold("dead_phi_cycle");

/// How many phis are looked at together, and how many incoming values each may have.
const LIMIT: usize = 16;

/// Instructions that are looked at together.
struct Web<V> {
    members: [V; LIMIT],
    count: usize,
}

impl<V: Copy + Eq> Web<V> {
    #[inline]
    fn of(phi: V) -> Self {
        Web { members: [phi; LIMIT], count: 1 }
    }

    #[inline]
    fn get(&self, index: usize) -> Option<V> {
        self.members[..self.count].get(index).copied()
    }

    /// `None` if there is no room.
    #[inline]
    fn add(&mut self, value: V) -> Option<()> {
        // The places that are free hold the first member.
        if !self.members.iter().fold(false, |has, &member| has | (member == value)) {
            *self.members.get_mut(self.count)? = value;
            self.count += 1;
        }
        Some(())
    }
}

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, phi: H::Value) -> bool {
    let is_plain = has_two_plain_values(cx, phi);
    if !is_plain && let Some(value) = only_value(cx, phi) {
        return cx.substitute(&TRIVIAL, phi, value);
    }
    if is_dead(cx, phi) {
        let poison = cx.poison(cx.ty(phi));
        return cx.substitute(&DEAD, phi, poison);
    }
    cx.host.operand_count(phi) <= LIMIT
        && (!is_plain
            && only_value_of_web(cx, phi).is_some_and(|value| cx.substitute(&TRIVIAL, phi, value))
            || twin(cx, phi).is_some_and(|twin| cx.substitute(&DUPLICATE, phi, twin))
            || cx.is_constant(cx.peek(phi, 0)) && join::fold_phi(cx, phi).is_some())
}

/// Whether its first two values differ and are neither phis nor poison or undef, as most are.
#[inline(always)]
fn has_two_plain_values<H: Host>(cx: &Cx<'_, H>, phi: H::Value) -> bool {
    let (a, b) = (cx.peek(phi, 0), cx.peek(phi, 1));
    let is_plain = |it| (cx.op(it) != Op::Phi) & (!cx.is_constant(it) | cx.host.word(it).is_some());
    (a != b) & is_plain(a) & is_plain(b)
}

fn only_value<H: Host>(cx: &mut Cx<'_, H>, phi: H::Value) -> Option<H::Value> {
    /// A prime above any count. A long phi is read in a scattered order that differs each time, or
    /// one whose values become equal one by one would take quadratic time.
    const STRIDE: u64 = 2_654_435_761;
    let count = cx.host.operand_count(phi);
    let (mut only, mut undef, mut has_gap) = (None, None, false);
    for turn in 0..count {
        let scattered = || ((turn + cx.watch.steps) as u64 * STRIDE % count as u64) as usize;
        let value = cx.host.operand(phi, if count > LIMIT { scattered() } else { turn });
        match cx.host.only_lane(value) {
            Some(Lane::Poison) => has_gap = true,
            Some(Lane::Undef) => undef = Some(value),
            _ if value == phi => {}
            _ => require(*only.get_or_insert(value) == value)?,
        }
    }
    let Some(value) = only else { return undef.or_else(|| Some(cx.poison(cx.ty(phi)))) };
    if has_gap || undef.is_some() {
        require(cx.is_defined_before(value, cx.host.block_of(phi)?))?;
    }
    require(undef.is_none() || cx.query().is_not_poison(value))?;
    Some(value)
}

/// The one value that enters a set of phis that otherwise only pass each other on.
fn only_value_of_web<H: Host>(cx: &mut Cx<'_, H>, phi: H::Value) -> Option<H::Value> {
    let (mut web, mut only, mut next) = (Web::of(phi), None, 0);
    while let Some(member) = web.get(next) {
        next += 1;
        require(cx.host.operand_count(member) <= LIMIT)?;
        require(member == phi || !cx.may_flip_zero(member))?;
        for index in 0..cx.host.operand_count(member) {
            let value = cx.host.operand(member, index);
            if cx.op(value) == Op::Phi {
                web.add(value)?;
            } else {
                require(*only.get_or_insert(value) == value)?;
            }
        }
    }
    only.filter(|&value| {
        cx.host.block_of(phi).is_some_and(|block| cx.is_defined_before(value, block))
    })
}

/// Whether all that uses the phi leads only back to it.
fn is_dead<H: Host>(cx: &Cx<'_, H>, phi: H::Value) -> bool {
    let (mut web, mut next) = (Web::of(phi), 0);
    while let Some(member) = web.get(next) {
        next += 1;
        if cx.host.use_count(member) > LIMIT {
            return false;
        }
        for user in cx.host.users(member) {
            if phi_above(cx, user).and_then(|above| web.add(above)).is_none() {
                return false;
            }
        }
    }
    true
}

/// The phi that is the only use of `value`, directly or at the end of a chain with no effect.
#[inline(always)]
fn phi_above<H: Host>(cx: &Cx<'_, H>, mut value: H::Value) -> Option<H::Value> {
    for _ in 0..LIMIT {
        let op = cx.op(value);
        if op == Op::Phi {
            return Some(value);
        }
        require(op.is_computed() && cx.host.use_count(value) == 1)?;
        require(!op.may_trap() && cx.host.is_removable(value))?;
        // It may outlive the step, and `noundef` would make the poison undefined behaviour.
        require(op == Op::Gep || !cx.flags(value).contains(Flags::RANGE))?;
        value = cx.host.users(value).next()?;
    }
    None
}

/// Another phi of the block with the same incoming values.
fn twin<H: Host>(cx: &Cx<'_, H>, phi: H::Value) -> Option<H::Value> {
    let (count, block) = (cx.host.operand_count(phi), cx.host.block_of(phi));
    let is_twin = |&other: &H::Value| {
        other != phi
            && cx.op(other) == Op::Phi
            && cx.host.block_of(other) == block
            && cx.host.operation(other) == cx.host.operation(phi)
            && cx.ty(other) == cx.ty(phi)
            && (0..count).all(|at| {
                let theirs = cx
                    .host
                    .incoming_block(phi, at)
                    .and_then(|from| incoming_from(cx, other, from, at));
                theirs == Some(cx.host.operand(phi, at))
            })
    };
    // A twin uses each of its values, so the one with the fewest uses is the place to look.
    let mut rarest = None;
    for value in (0..count).map(|at| cx.host.operand(phi, at)) {
        if cx.op(value).is_instruction() {
            let uses = cx.host.use_count(value);
            require(uses != 1)?;
            rarest = rarest.filter(|&(_, fewest)| fewest <= uses).or(Some((value, uses)));
        }
    }
    match rarest {
        Some((shared, _)) => cx.host.users(shared).take(LIMIT).find(is_twin),
        None => {
            // A phi that was just built may stand before its twin.
            let last = cx.host.first_insertion_point(block?);
            let before =
                |start| std::iter::successors(start, |&at| cx.host.previous(at)).take(LIMIT);
            before(Some(phi)).chain(before(last).take_while(|&at| at != phi)).find(is_twin)
        }
    }
}
