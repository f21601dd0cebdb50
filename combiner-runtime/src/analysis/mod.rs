//! What can be known about values that are not constants.
//!
//! An answer describes the lanes that are not poison, and every value that a read of an undef may
//! give. Nothing is worked out until it is asked for, and every walk has a fixed limit. What an
//! operation or a condition says of numbers is for the crate `transfer`, where it is proved.

mod cache;
mod classes;
mod conditions;
mod definedness;
mod dominators;
mod facts;
mod guards;
mod liveness;
mod order;
mod relations;
mod store;
mod values;

use ops::{Const, Op};

use crate::Host;
use cache::Cache;
use dominators::Dominators;
pub(crate) use facts::Truth;
pub(crate) use store::Known;
use store::Store;
pub(crate) use transfer::Bounds;

/// What a fact is asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand<V> {
    /// A value of the function.
    Value(V),
    /// A constant that a rule computed, in every lane.
    Const(Const),
}

/// What rules have asked for, beyond the operations, types and constants that they match.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sight(u8);

impl Sight {
    pub const NONE: Sight = Sight(0);
    /// The bounds of operands, and whether any branch tests them.
    pub const BOUNDS: Sight = Sight(1);
    pub const MORE: Sight = Sight(2);

    #[inline(always)]
    pub fn includes(self, other: Sight) -> bool {
        other.0 & !self.0 == 0
    }

    #[inline(always)]
    pub fn add(&mut self, other: Sight) {
        self.0 |= other.0;
    }
}

/// The analyses of one function at a time.
pub struct Analyses<V> {
    cache: Cache<V>,
    store: Store,
    /// Whoever wants to know clears it first.
    pub(crate) sight: Sight,
    /// Empty until it is first needed.
    dominators: Dominators,
    /// By block, once a branch on a constant is met.
    liveness: Vec<liveness::Liveness>,
}

/// One question, on its way through the function.
pub(crate) struct Query<'a, H: Host> {
    host: &'a H,
    tables: &'a mut Analyses<H::Value>,
    /// The value whose bounds are being found, and will be kept.
    reader: Option<H::Value>,
    depth: u32,
}

impl<H: Host> Query<'_, H> {
    /// Makes the bounds being found depend on `value` staying as it is.
    #[inline]
    fn note(&mut self, value: H::Value) {
        if let Some(reader) = self.reader {
            self.tables.cache.link(self.host.index(value), reader);
        }
    }
}

/// This only holds the place of some that are in use.
impl<V> Default for Analyses<V> {
    fn default() -> Self {
        let (cache, store, sight, dominators, liveness) = Default::default();
        Analyses { cache, store, sight, dominators, liveness }
    }
}

impl<V: Copy + Eq> Analyses<V> {
    /// Analyses that know nothing yet.
    pub fn new() -> Self {
        Analyses { store: Store::new(), ..Self::default() }
    }

    /// Moves on to another function.
    pub fn reset(&mut self) {
        self.cache.clear();
        self.store.trim();
        self.dominators.clear();
        self.liveness.clear();
    }

    /// Call before `value` is replaced, loses flags or has an operand changed.
    #[inline]
    pub fn changed<H: Host<Value = V>>(&mut self, host: &H, value: V) {
        self.cache.forget_recent();
        self.cache.forget(host, value);
        if matches!(host.operation(value).op, Op::Load | Op::Other) {
            // No link leads from a value of which nothing was known, but more may be known now.
            host.users(value).for_each(|user| self.cache.forget(host, user));
        }
    }

    /// Call when more may be known of `value`, which is unchanged.
    pub(crate) fn doubt<H: Host<Value = V>>(&mut self, host: &H, value: V) {
        self.cache.forget_recent();
        self.cache.doubt(host, value);
    }

    /// The values whose bounds have been dropped since the last call, with those bounds.
    pub(crate) fn take_stale(&mut self) -> Vec<(V, Known)> {
        std::mem::take(&mut self.cache.stale)
    }

    /// The bounds of an integer or a pointer just before `at`, if they need no finding.
    #[inline(always)]
    pub(crate) fn in_hand<H: Host<Value = V>>(
        &mut self,
        host: &H,
        value: V,
        at: V,
    ) -> Option<&Bounds> {
        self.sight.add(if value == at { Sight::MORE } else { Sight::BOUNDS });
        self.store.get(self.cache.in_hand(host.index(value), || host.index(at))?)
    }

    /// The same in any case.
    #[inline(always)]
    pub(crate) fn bounds_at<H: Host<Value = V>>(&mut self, host: &H, value: V, at: V) -> &Bounds {
        self.sight.add(if value == at { Sight::MORE } else { Sight::BOUNDS });
        let known = self.known_at(host, value, at);
        &self.store[known]
    }

    /// A number that only those bounds have, and whether any branch tests the value.
    #[inline(always)]
    pub(crate) fn number_at<H: Host<Value = V>>(
        &mut self,
        host: &H,
        value: V,
        at: V,
    ) -> (u32, bool) {
        let is_tested = self.cache.first_test(host.index(value)) != 0;
        (self.known_at(host, value, at).number(), is_tested)
    }

    /// Whether a hash of such numbers was given to [`Analyses::keep_idle`] of late.
    #[inline(always)]
    pub(crate) fn is_idle(&self, hash: u64) -> bool {
        self.store.is_marked(hash)
    }

    #[inline(always)]
    pub(crate) fn keep_idle(&mut self, hash: u64) {
        self.store.mark(hash);
    }

    /// Rule after rule asks of the same values, so most answers are in hand.
    #[inline(always)]
    fn known_at<H: Host<Value = V>>(&mut self, host: &H, value: V, at: V) -> Known {
        let known = self.cache.in_hand(host.index(value), || host.index(at));
        known.unwrap_or_else(|| self.find_at(host, value, at))
    }

    #[inline(never)]
    fn find_at<H: Host<Value = V>>(&mut self, host: &H, value: V, at: V) -> Known {
        self.query(host).known_at(value, at)
    }

    #[inline]
    pub(crate) fn query<'a, H: Host<Value = V>>(&'a mut self, host: &'a H) -> Query<'a, H> {
        Query { host, tables: self, reader: None, depth: values::DEPTH }
    }
}
