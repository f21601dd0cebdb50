//! How an automaton reads the IR, and tries the rules that it finds.

use std::ops::Range;

use ops::reading::small_int;
use ops::{Flags, Pred, mask};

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
        Matcher { cx, root, swaps: 0, places: 0..0, best: Best::None }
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
        let node = Typed::of(root, cx.host.operation(root), cx.host.ty(root));
        cx.now.lane = lane;
        cx.now.begin(root);
        let mut matcher = Matcher { cx, root, swaps: 0, places, best: Best::None };
        automaton(&mut matcher, &node);
        match matcher.best {
            Best::None => return None,
            Best::InHand => {}
            Best::Shelved => matcher.cx.take_up_again(),
        }
        Some(matcher.places.end)
    }

    /// Tries the rule at a place, if it can still win. [`found!`](crate::found) calls this.
    #[inline(never)]
    pub fn found(&mut self, place: u32, body: impl Body<H>, bound: &[Value<H>]) {
        self.found_often(place, body, bound);
    }

    /// The same for a rule that most roots reach, whose function is worth inlining.
    #[inline(always)]
    pub fn found_often(&mut self, place: u32, body: impl Body<H>, bound: &[Value<H>]) {
        if !self.places.contains(&place) {
            return;
        }
        if self.best == Best::InHand {
            self.shelve();
        }
        match body.call(self.cx, bound) {
            None => self.cx.now.begin_again(),
            Some(()) => self.keep(place),
        }
    }

    #[inline(never)]
    fn keep(&mut self, place: u32) {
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

/// What a match may bind, besides values.
impl<H: Host> Matcher<'_, '_, H> {
    /// A predicate, as if it were a value. A list of one kind of thing is the quickest to copy.
    #[inline(always)]
    pub fn bind(&self, pred: Pred) -> Value<H> {
        Seen { value: self.root, op: ops::Op::ICmp, pred, flags: Flags::NONE }
    }
}

/// Operands. The automaton has tested the operation, so the instruction has them.
impl<H: Host> Matcher<'_, '_, H> {
    #[inline(always)]
    pub(super) fn read<const N: usize>(&self, values: [H::Value; N]) -> [Node<H>; N] {
        let mut nodes = [Typed::read(&*self.cx.host, values[0]); N];
        for at in 1..N {
            nodes[at] = Typed::read(&*self.cx.host, values[at]);
        }
        if nodes.iter().any(Typed::is_unread) { self.read_lanes(values) } else { nodes }
    }

    #[cold]
    #[inline(never)]
    fn read_lanes<const N: usize>(&self, values: [H::Value; N]) -> [Node<H>; N] {
        values.map(|value| self.read_lane(value))
    }

    /// The same for one value, which an array would have to be copied out of.
    #[inline(always)]
    pub(super) fn read_one(&self, value: H::Value) -> Node<H> {
        let node = Typed::read(&*self.cx.host, value);
        if node.is_unread() { self.read_lane(value) } else { node }
    }

    #[cold]
    #[inline(never)]
    fn read_lane(&self, value: H::Value) -> Node<H> {
        Typed::read(&*self.cx.host, value).in_lane(self.cx)
    }

    /// One operand.
    #[inline(never)]
    pub fn operand<const INDEX: usize>(&self, of: &Node<H>) -> Node<H> {
        self.read_one(self.cx.host.operand(of.value, INDEX))
    }

    /// The first two operands.
    #[inline(never)]
    pub fn operands(&self, of: &Node<H>) -> Operands<H> {
        self.read(self.cx.host.operands(of.value))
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
        let [test, yes, no] = self.read(self.cx.host.operands(of.value));
        let inverted = Typed { seen: Seen { pred: test.pred.inverse(), ..test.seen }, ..test };
        [test, inverted, yes, no]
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
        let parts @ [base, index, scale, offset] = self.cx.host.address(of.value)?;
        let read = |value| Typed::read(&*self.cx.host, value);
        let (base, index, scale, offset) = (read(base), read(index), read(scale), read(offset));
        if base.is_unread() || index.is_unread() || scale.is_unread() || offset.is_unread() {
            return self.address_in_lane(parts);
        }
        Some([base, index, scale, offset])
    }

    /// Its result is already the caller's, so that the usual one is written only once.
    #[cold]
    #[inline(never)]
    fn address_in_lane(&self, parts: [H::Value; 4]) -> Option<[Node<H>; 4]> {
        Some(self.read_lanes(parts))
    }

    /// Whether the instruction lacks one of `flags`, and they can all be recorded.
    #[inline]
    pub fn may_gain(&self, of: &Node<H>, flags: Flags) -> bool {
        !of.has(flags) && self.cx.speculating == 0 && self.cx.host.flags_kept(of.op).contains(flags)
    }
}

/// Constants. The automaton has tested that they are.
impl<H: Host> Matcher<'_, '_, H> {
    /// How far it lies above `INT_MIN`, if that is near. `INT_MAX` gives -1.
    #[inline(never)]
    pub fn above_int_min(&self, constant: &Node<H>) -> i32 {
        // Its type has yet to be tested, and may have no bits.
        let sign = mask(constant.width()) ^ mask(constant.width()) >> 1;
        match self.cx.host.word(constant.value) {
            Some(word) if constant.width() <= 64 => {
                small_int(constant.ty, Some(word ^ sign as u64))
            }
            _ => constant.flipped(self.cx, sign),
        }
    }

    /// Whether all its lanes are the same.
    #[inline(never)]
    pub fn is_splat(&self, constant: &Node<H>) -> bool {
        self.cx.host.lane_count(constant.value) == 1
    }

    /// Whether the lane being matched is not poison or undef, for which another would stand in.
    #[inline(never)]
    pub fn is_defined(&self, constant: &Node<H>) -> bool {
        self.is_splat(constant)
            || self.cx.lane_to_match(constant.value).is_some_and(|(_, is_own)| is_own)
    }
}
