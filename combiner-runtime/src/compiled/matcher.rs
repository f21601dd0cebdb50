//! How an automaton reads the IR, and tries the rules that it finds.

use std::ops::Range;

use ops::{Const, Flags, Lane, Pred};

use super::Automaton;
use super::call::Body;
use super::node::{Node, Seen, Typed, Value};
use crate::inspect::Inspect;
use crate::{Cx, Host};

/// The most instructions that are read the other way round at one root. Each can double the work,
/// and a rule may have hundreds.
const MAX_SWAPS: u32 = 1 << 13;

/// The ways to read an instruction: as written, and then perhaps the other way round.
pub struct Ways<T> {
    next: T,
    other: T,
    left: u8,
}

impl<T: Copy> Iterator for Ways<T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        if self.left == 0 {
            return None;
        }
        let way = self.next;
        (self.next, self.left) = (self.other, self.left - 1);
        Some(way)
    }
}

/// Where the best plan so far is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Best {
    /// No rule has been tried, and the attempt has yet to begin.
    Unsought,
    None,
    InHand,
    /// Out of the way of an earlier rule's try.
    Shelved,
}

/// Reads the IR under one root. It gives an automaton no way to change an instruction or to ask
/// an analysis.
pub struct Matcher<'m, 'a, H: Host> {
    pub(super) cx: &'m mut Cx<'a, H>,
    root: H::Value,
    swaps: u32,
    /// The places of the rules that can still win. The best so far is at its end.
    places: Range<u32>,
    best: Best,
}

/// The first two operands of an instruction, as they stand.
pub type Operands<H> = [Node<H>; 2];
/// The same in some order.
type Ordered<'n, H> = [&'n Node<H>; 2];

impl<'m, 'a, H: Host> Matcher<'m, 'a, H> {
    /// One that only reads, for [`CaseMatcher`](super::case::CaseMatcher).
    #[inline(always)]
    pub(super) fn reader(cx: &'m mut Cx<'a, H>, root: H::Value) -> Self {
        Matcher { cx, root, swaps: 0, places: 0..0, best: Best::Unsought }
    }

    /// The first of `places` whose rule makes a plan for one lane. That is left in `cx.now`.
    #[inline(always)]
    pub(super) fn run(
        cx: &'m mut Cx<'a, H>,
        automaton: Automaton<H>,
        root: H::Value,
        lane: usize,
        places: Range<u32>,
    ) -> Option<u32> {
        let node = Typed::read(&*cx.host, root);
        cx.now.lane = lane;
        let mut matcher = Matcher { cx, root, swaps: 0, places, best: Best::Unsought };
        automaton(&mut matcher, &node);
        match matcher.best {
            Best::Unsought | Best::None => return None,
            Best::InHand => {}
            Best::Shelved => matcher.cx.take_up_again(),
        }
        Some(matcher.places.end)
    }

    /// Tries the rule at a place, if it can still win. [`found!`](crate::found) calls this.
    #[inline(never)]
    pub fn found(&mut self, place: u32, body: impl Body<H>, bound: &[Value<H>]) {
        if !self.places.contains(&place) {
            return;
        }
        if self.best == Best::Unsought {
            self.cx.now.begin(self.root);
            self.best = Best::None;
        } else if self.best == Best::InHand {
            self.shelve();
        }
        if body.call(self.cx, bound).is_none() {
            return self.cx.now.begin_again();
        }
        if self.best == Best::Shelved {
            self.cx.drop_shelved();
        }
        (self.places.end, self.best) = (place, Best::InHand);
    }

    #[cold]
    #[inline(never)]
    fn shelve(&mut self) {
        let lane = self.cx.now.lane;
        self.cx.shelve();
        self.cx.now.lane = lane;
        self.cx.now.begin(self.root);
        self.best = Best::Shelved;
    }

    #[inline(always)]
    fn ways<T>(&mut self, next: T, other: T) -> Ways<T> {
        self.swaps += 1;
        Ways { next, other, left: 1 + (self.swaps <= MAX_SWAPS) as u8 }
    }
}

/// What a match may bind.
pub trait Bind<H: Host> {
    /// As a rule takes it.
    fn bind(self, matcher: &Matcher<H>) -> Value<H>;
}

impl<H: Host> Bind<H> for &Node<H> {
    #[inline(always)]
    fn bind(self, _: &Matcher<H>) -> Value<H> {
        self.seen
    }
}

/// Only the predicate counts. A list of one kind of thing is the quickest to copy.
impl<H: Host> Bind<H> for Pred {
    #[inline(always)]
    fn bind(self, matcher: &Matcher<H>) -> Value<H> {
        Seen { value: matcher.root, op: ops::Op::ICmp, pred: self, flags: Flags::NONE }
    }
}

/// Operands. The automaton has tested the operation, so the instruction has them.
impl<H: Host> Matcher<'_, '_, H> {
    #[inline(always)]
    fn at(&self, of: &Node<H>, index: usize) -> Node<H> {
        Typed::read(&*self.cx.host, self.cx.host.operand(of.value, index))
    }

    /// One operand.
    #[inline(never)]
    pub fn operand<const INDEX: usize>(&self, of: &Node<H>) -> Node<H> {
        self.at(of, INDEX)
    }

    /// The first two operands.
    #[inline(never)]
    pub fn operands(&self, of: &Node<H>) -> Operands<H> {
        [self.at(of, 0), self.at(of, 1)]
    }

    /// Operands that commute, both ways round.
    #[inline(always)]
    pub fn either<'n>(&mut self, [a, b]: &'n Operands<H>) -> Ways<Ordered<'n, H>> {
        self.ways([a, b], [b, a])
    }

    /// Operands that commute, if one is a constant. That comes last.
    #[inline(always)]
    pub fn constant_last<'n>(&self, [a, b]: &'n Operands<H>) -> Option<Ordered<'n, H>> {
        if b.is_constant() {
            Some([a, b])
        } else if a.is_constant() {
            Some([b, a])
        } else {
            None
        }
    }

    /// The same, with the constant first.
    #[inline]
    pub fn constant_first<'n>(&self, operands: &'n Operands<H>) -> Option<Ordered<'n, H>> {
        self.constant_last(operands).map(|[a, b]| [b, a])
    }

    /// The predicate and operands of a compare, both ways round.
    #[inline(always)]
    pub fn compare_either<'n>(
        &mut self,
        of: &Node<H>,
        [a, b]: &'n Operands<H>,
    ) -> Ways<(Pred, Ordered<'n, H>)> {
        self.ways((of.pred, [a, b]), (of.pred.swapped(), [b, a]))
    }

    /// The predicate and operands of a compare with a constant. That comes last.
    #[inline(always)]
    pub fn compare_constant_last<'n>(
        &self,
        of: &Node<H>,
        [a, b]: &'n Operands<H>,
    ) -> Option<(Pred, Ordered<'n, H>)> {
        if b.is_constant() {
            Some((of.pred, [a, b]))
        } else if a.is_constant() {
            Some((of.pred.swapped(), [b, a]))
        } else {
            None
        }
    }

    /// The same, with the constant first.
    #[inline]
    pub fn compare_constant_first<'n>(
        &self,
        of: &Node<H>,
        operands: &'n Operands<H>,
    ) -> Option<(Pred, Ordered<'n, H>)> {
        self.compare_constant_last(of, operands).map(|(pred, [a, b])| (pred.swapped(), [b, a]))
    }

    /// A select's condition, the same inverted, and its arms.
    #[inline(never)]
    pub fn select(&self, of: &Node<H>) -> [Node<H>; 4] {
        let test = self.at(of, 0);
        let inverted = Typed { seen: Seen { pred: test.pred.inverse(), ..test.seen }, ..test };
        [test, inverted, self.at(of, 1), self.at(of, 2)]
    }

    /// The operands of a select as written, and then with the compare inverted and the arms swapped.
    #[inline(always)]
    pub fn select_either<'n>(
        &mut self,
        [test, inverted, yes, no]: &'n [Node<H>; 4],
    ) -> Ways<[&'n Node<H>; 3]> {
        self.ways([test, yes, no], [inverted, no, yes])
    }

    /// The base, index, scale and offset of a `gep`, or of a constant expression like one.
    #[inline(never)]
    pub fn address(&mut self, of: &Node<H>) -> Option<[Node<H>; 4]> {
        let [base, index, scale, offset] = self.cx.host.address(of.value)?;
        let read = |value| Typed::read(&*self.cx.host, value);
        Some([read(base), read(index), read(scale), read(offset)])
    }

    /// Whether the instruction lacks one of `flags`, and they can all be recorded.
    #[inline]
    pub fn may_gain(&self, of: &Node<H>, flags: Flags) -> bool {
        !of.has(flags) && self.cx.speculating == 0 && self.cx.host.flags_kept(of.op).contains(flags)
    }
}

/// Constants. The automaton has tested that they are.
impl<H: Host> Matcher<'_, '_, H> {
    /// The bits as a signed number, if that is small.
    #[inline(never)]
    pub fn int(&self, constant: &Node<H>) -> Option<i32> {
        self.small(constant, false)
    }

    /// How far it lies above `INT_MIN`, if that is near. `INT_MAX` gives -1.
    #[inline(never)]
    pub fn above_int_min(&self, constant: &Node<H>) -> Option<i32> {
        self.small(constant, true)
    }

    #[inline(always)]
    fn small(&self, constant: &Node<H>, flips_sign: bool) -> Option<i32> {
        let unused = 64u32.wrapping_sub(constant.width());
        if unused >= 64 || self.cx.host.lane_count(constant.value) != 1 {
            return self.small_in_general(constant, flips_sign);
        }
        let high = (self.cx.host.lane(constant.value, 0).bits()? as i64) << unused;
        ((if flips_sign { high ^ i64::MIN } else { high }) >> unused).try_into().ok()
    }

    #[cold]
    #[inline(never)]
    fn small_in_general(&self, constant: &Node<H>, flips_sign: bool) -> Option<i32> {
        let bits = match self.cx.host.lane_count(constant.value) {
            1 => self.cx.host.lane(constant.value, 0).bits(),
            _ => self.uneven_lane(constant).map(|(bits, _)| bits),
        };
        let sign = if flips_sign { 1 << constant.width().checked_sub(1)? } else { 0 };
        Const::new(constant.ty, bits? ^ sign).signed().try_into().ok()
    }

    /// What every lane is, if they are the same.
    #[inline(never)]
    pub fn uniform(&self, constant: &Node<H>) -> Option<Lane> {
        self.cx.host.only_lane(constant.value)
    }

    /// Whether all its lanes are the same.
    #[inline(never)]
    pub fn is_splat(&self, constant: &Node<H>) -> bool {
        self.cx.host.lane_count(constant.value) == 1
    }

    /// Whether the lane being matched is not poison or undef, for which another would stand in.
    #[inline(never)]
    pub fn is_defined(&self, constant: &Node<H>) -> bool {
        self.is_splat(constant) || self.uneven_lane(constant).is_some_and(|(_, is_own)| is_own)
    }

    /// The lane that the rule's function will read too. A case adds to a plan that has begun.
    fn uneven_lane(&self, constant: &Node<H>) -> Option<(u128, bool)> {
        let root = if self.cx.now.question.is_some() { self.cx.root() } else { self.root };
        self.cx.lane_to_match(root, constant.value)
    }
}
