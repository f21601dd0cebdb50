//! Each value's bounds, which were found from which, and the tests of each value.
//!
//! A change forgets exactly the bounds that read the changed value, directly or not. Each link is
//! followed once and then dropped, so forgetting costs no more than finding did.

use super::store::Known;
use crate::{Block, Host};

/// A position in a list, from 1. 0 is none.
pub(super) type Place = u32;

#[derive(Clone, Copy)]
struct Entry {
    /// Its bounds, while they hold.
    current: Known,
    readers: Place,
    tests: Place,
    /// Of a test, a hash of what it was filed under.
    digest: u16,
    /// Whether it is a test that has not changed since it was filed.
    is_admitted: bool,
    /// Whether its bounds come from a definition. Others, as those of a constant, cannot become
    /// false, so no link need lead from them.
    is_derived: bool,
}

const EMPTY: Entry = Entry {
    current: Known::NONE,
    readers: 0,
    tests: 0,
    digest: 0,
    is_admitted: false,
    is_derived: false,
};

const NOTHING_RECENT: [[u32; 2]; 2] = [[u32::MAX; 2]; 2];

pub(super) struct Cache<V> {
    /// Each with its block, and the one filed before it under the same value.
    tests: Vec<(V, Block, Place)>,
    /// By [`Host::index`].
    entries: Vec<Entry>,
    /// The last two values that were asked for with guards, each with its instruction; and their bounds.
    recent: ([[u32; 2]; 2], [Known; 2]),
    /// Values whose bounds were dropped though they did not change themselves, with those bounds.
    pub stale: Vec<(V, Known)>,
    /// Each reader, and the next of the same value.
    links: Vec<(V, Place)>,
    pending: Vec<V>,
}

impl<V> Default for Cache<V> {
    fn default() -> Self {
        let (tests, entries, stale, links, pending) = Default::default();
        Cache { tests, entries, recent: (NOTHING_RECENT, [Known::NONE; 2]), stale, links, pending }
    }
}

impl<V: Copy + Eq> Cache<V> {
    pub fn clear(&mut self) {
        self.tests.clear();
        self.entries.clear();
        self.forget_recent();
        self.stale.clear();
        self.links.clear();
    }

    #[inline(always)]
    fn entry(&mut self, index: usize) -> &mut Entry {
        if index < self.entries.len() { &mut self.entries[index] } else { self.grow(index) }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, index: usize) -> &mut Entry {
        self.entries.resize(index + 64, EMPTY);
        &mut self.entries[index]
    }

    /// Says whether it was last filed with another `digest`.
    #[inline]
    pub fn admit(&mut self, test: usize, digest: u16) -> bool {
        let (entry, digest) = (self.entry(test), digest.max(1));
        entry.is_admitted = true;
        let old = std::mem::replace(&mut entry.digest, digest);
        old != 0 && old != digest
    }

    #[inline]
    pub fn is_admitted(&self, test: usize) -> bool {
        self.entries[test].is_admitted
    }

    #[inline(never)]
    pub fn file(&mut self, index: usize, test: V, block: Block) {
        let mut place = self.entry(index).tests;
        if std::iter::from_fn(|| self.next_test(&mut place)).take(4).all(|(it, _)| it != test) {
            let place = self.tests.len() as Place + 1;
            let next = std::mem::replace(&mut self.entries[index].tests, place);
            self.tests.push((test, block, next));
        }
    }

    /// Where the tests filed under a value start, from the latest.
    #[inline(always)]
    pub fn first_test(&self, index: usize) -> Place {
        self.entries.get(index).map_or(0, |entry| entry.tests)
    }

    #[inline(always)]
    pub fn next_test(&self, place: &mut Place) -> Option<(V, Block)> {
        let (test, block);
        (test, block, *place) = *self.tests.get((*place as usize).wrapping_sub(1))?;
        Some((test, block))
    }

    /// The bounds of a value, if they hold. The bounds of `reader` then rest on them.
    #[inline(always)]
    pub fn current(&mut self, index: usize, reader: Option<V>) -> Option<Known> {
        let entry = self.entries.get_mut(index).filter(|entry| entry.current != Known::NONE)?;
        let known = entry.current;
        if let Some(reader) = reader.filter(|_| entry.is_derived) {
            self.link(index, reader);
        }
        Some(known)
    }

    /// The bounds of a value at an instruction, if they need no finding.
    #[inline(always)]
    pub fn in_hand(&self, value: usize, at: impl FnOnce() -> usize) -> Option<Known> {
        match *self.entries.get(value)? {
            Entry { tests: 1.., .. } => self.recent([value as u32, at() as u32]),
            Entry { current, .. } => (current != Known::NONE).then_some(current),
        }
    }

    #[inline(always)]
    pub fn keep(&mut self, index: usize, known: Known, is_derived: bool) -> Known {
        let entry = self.entry(index);
        (entry.current, entry.is_derived) = (known, is_derived);
        known
    }

    /// The bounds of a value at an instruction, if they were found of late.
    #[inline(always)]
    pub fn recent(&self, asked: [u32; 2]) -> Option<Known> {
        let (keys, found) = &self.recent;
        if keys[0] == asked { Some(found[0]) } else { (keys[1] == asked).then_some(found[1]) }
    }

    #[inline(always)]
    pub fn keep_recent(&mut self, asked: [u32; 2], known: Known) {
        let (keys, found) = self.recent;
        self.recent = ([asked, keys[0]], [known, found[0]]);
    }

    #[inline(always)]
    pub fn forget_recent(&mut self) {
        self.recent.0 = NOTHING_RECENT;
    }

    /// Notes that the bounds of `reader` rest on the value `index`.
    #[inline(never)]
    pub fn link(&mut self, index: usize, reader: V) {
        let place = self.links.len() as Place + 1;
        let next = std::mem::replace(&mut self.entry(index).readers, place);
        self.links.push((reader, next));
    }

    #[inline(always)]
    pub fn forget<H: Host<Value = V>>(&mut self, host: &H, value: V) {
        let Some(entry) = self.entries.get_mut(host.index(value)) else { return };
        (entry.current, entry.is_admitted) = (Known::NONE, false);
        if entry.readers != 0 {
            self.doubt(host, value);
        }
    }

    /// Drops the bounds of a value and those found from them, and lists them as stale.
    #[inline(never)]
    pub fn doubt<H: Host<Value = V>>(&mut self, host: &H, value: V) {
        self.pending.push(value);
        while let Some(value) = self.pending.pop() {
            let Some(entry) = self.entries.get_mut(host.index(value)) else { continue };
            let known = std::mem::replace(&mut entry.current, Known::NONE);
            if known != Known::NONE && entry.is_derived {
                self.stale.push((value, known));
            }
            let mut place = std::mem::take(&mut entry.readers);
            while let Some(&(reader, next)) = self.links.get((place as usize).wrapping_sub(1)) {
                self.pending.push(reader);
                place = next;
            }
        }
    }
}
