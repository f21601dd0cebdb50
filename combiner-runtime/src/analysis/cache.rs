//! The bounds found so far, which were found from which, and the tests of each value.
//!
//! A change forgets exactly the bounds that read the changed value, directly or not. Each link is
//! followed once and then dropped, so forgetting costs no more than finding did.

use super::bounds::Bounds;
use super::word::Word;
use crate::Block;

/// One more than a position in a list, or 0 for none.
type Place = u32;

#[derive(Clone, Copy, Default)]
struct Entry {
    bounds: Place,
    readers: Place,
    tests: Place,
    is_current: bool,
    /// Which list its bounds are in.
    is_wide: bool,
    /// It is a test, and has not changed since it was filed.
    is_admitted: bool,
    /// Of a test, a hash of what it was filed under; 0 if it never was.
    digest: u16,
}

#[derive(Clone, Copy)]
struct Link {
    reader: u32,
    next: Place,
}

pub(super) struct Cache<V> {
    /// Each with its block, and the one filed before it under the same value.
    tests: Vec<(V, Block, Place)>,
    entries: Vec<Entry>,
    narrow: Vec<(V, Bounds<u64>)>,
    wide: Vec<(V, Bounds)>,
    /// Values whose bounds were dropped though they did not change themselves, with those bounds.
    pub stale: Vec<(V, Bounds)>,
    links: Vec<Link>,
    pending: Vec<u32>,
}

impl<V> Default for Cache<V> {
    fn default() -> Self {
        let (tests, entries, narrow, wide, stale, links, pending) = Default::default();
        Cache { tests, entries, narrow, wide, stale, links, pending }
    }
}

impl<V: Copy + Eq> Cache<V> {
    pub fn clear(&mut self) {
        self.tests.clear();
        self.entries.clear();
        self.narrow.clear();
        self.wide.clear();
        self.stale.clear();
        self.links.clear();
    }

    #[inline]
    fn entry(&mut self, index: usize) -> &mut Entry {
        if index >= self.entries.len() {
            self.grow(index);
        }
        &mut self.entries[index]
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, index: usize) {
        self.entries.resize(index + index / 4 + 128, Entry::default());
    }

    /// Says whether it was last filed with another `digest`.
    #[inline]
    pub fn admit(&mut self, test: usize, digest: u16) -> bool {
        let (entry, digest) = (self.entry(test), digest.max(1));
        entry.is_admitted = true;
        ![0, digest].contains(&std::mem::replace(&mut entry.digest, digest))
    }

    #[inline]
    pub fn is_admitted(&self, test: usize) -> bool {
        self.entries[test].is_admitted
    }

    #[inline(never)]
    pub fn file(&mut self, index: usize, test: V, block: Block) {
        if self.tests(index).take(4).all(|(filed, _)| filed != test) {
            let place = self.tests.len() as Place + 1;
            let next = std::mem::replace(&mut self.entry(index).tests, place);
            self.tests.push((test, block, next));
        }
    }

    #[inline]
    pub fn is_tested(&self, index: usize) -> bool {
        self.entries.get(index).is_some_and(|entry| entry.tests != 0)
    }

    /// The tests filed under a value, from the latest.
    #[inline]
    pub fn tests(&self, index: usize) -> impl Iterator<Item = (V, Block)> {
        let mut place = self.entries.get(index).map_or(0, |entry| entry.tests);
        std::iter::from_fn(move || {
            let (test, block);
            (test, block, place) = *self.tests.get((place as usize).wrapping_sub(1))?;
            Some((test, block))
        })
    }

    #[inline]
    pub fn has(&self, index: usize) -> bool {
        self.entries.get(index).is_some_and(|entry| entry.is_current)
    }

    /// The bounds that it has. `W` must be the least word that holds the value.
    #[inline]
    pub fn get<W: Word>(&self, index: usize) -> Bounds<W> {
        let place = self.entries[index].bounds as usize - 1;
        if W::IS_WIDE { self.wide[place].1.resized() } else { self.narrow[place].1.resized() }
    }

    #[inline]
    pub fn set<W: Word>(&mut self, index: usize, value: V, bounds: &Bounds<W>) {
        fn keep<T>(list: &mut Vec<T>, place: Place, item: T) -> Place {
            match list.get_mut((place as usize).wrapping_sub(1)) {
                Some(slot) => *slot = item,
                None => list.push(item),
            }
            if place == 0 { list.len() as Place } else { place }
        }
        let place = self.entry(index).bounds;
        let place = match W::IS_WIDE {
            true => keep(&mut self.wide, place, (value, bounds.resized())),
            false => keep(&mut self.narrow, place, (value, bounds.resized())),
        };
        let entry = &mut self.entries[index];
        (entry.is_current, entry.is_wide, entry.bounds) = (true, W::IS_WIDE, place);
    }

    /// Notes that the bounds of `reader` rest on the value `index`.
    #[inline]
    pub fn link(&mut self, index: usize, reader: u32) {
        let place = self.links.len() as Place + 1;
        let next = std::mem::replace(&mut self.entry(index).readers, place);
        self.links.push(Link { reader, next });
    }

    #[inline]
    pub fn forget(&mut self, index: usize) {
        let Some(entry) = self.entries.get_mut(index) else { return };
        (entry.is_current, entry.is_admitted) = (false, false);
        if entry.readers != 0 {
            self.doubt(index);
        }
    }

    /// Drops the bounds of a value and those found from them, and lists them as stale.
    #[inline(never)]
    pub fn doubt(&mut self, index: usize) {
        self.pending.push(index as u32);
        while let Some(index) = self.pending.pop() {
            let Some(entry) = self.entries.get_mut(index as usize) else { continue };
            if std::mem::take(&mut entry.is_current) {
                let place = entry.bounds as usize - 1;
                self.stale.push(match entry.is_wide {
                    true => self.wide[place],
                    false => (self.narrow[place].0, self.narrow[place].1.resized()),
                });
            }
            let mut place = std::mem::take(&mut entry.readers);
            while place != 0 {
                let link = self.links[place as usize - 1];
                self.pending.push(link.reader);
                place = link.next;
            }
        }
    }
}
