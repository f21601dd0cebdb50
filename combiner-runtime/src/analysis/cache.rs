//! The bounds found so far, which were found from which, and the tests of each value.
//!
//! A change forgets exactly the bounds that read the changed value, directly or not. Each link is
//! followed once and then dropped, so forgetting costs no more than finding did.

use super::bounds::Bounds;

/// One more than a position in a list, or 0 for none.
type Place = u32;

#[derive(Clone, Copy, Default)]
struct Entry {
    bounds: Place,
    readers: Place,
    tests: Place,
    is_current: bool,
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
    tests: Vec<(V, Place)>,
    entries: Vec<Entry>,
    bounds: Vec<Bounds>,
    /// The value that each of `bounds` is of.
    owners: Vec<V>,
    /// Values whose bounds were dropped though they did not change themselves, with those bounds.
    pub stale: Vec<(V, Bounds)>,
    links: Vec<Link>,
    pending: Vec<u32>,
}

impl<V> Default for Cache<V> {
    fn default() -> Self {
        let (tests, entries, bounds, owners, stale, links, pending) = Default::default();
        Cache { tests, entries, bounds, owners, stale, links, pending }
    }
}

impl<V: Copy + Eq> Cache<V> {
    pub fn clear(&mut self) {
        self.tests.clear();
        self.entries.clear();
        self.bounds.clear();
        self.owners.clear();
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
    fn grow(&mut self, index: usize) {
        self.entries.resize(index + 256, Entry::default());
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

    pub fn file(&mut self, index: usize, test: V) {
        if self.tests(index).take(4).all(|filed| filed != test) {
            let place = self.tests.len() as Place + 1;
            let next = std::mem::replace(&mut self.entry(index).tests, place);
            self.tests.push((test, next));
        }
    }

    /// The tests filed under a value, from the latest.
    #[inline]
    pub fn tests(&self, index: usize) -> impl Iterator<Item = V> {
        let mut place = self.entries.get(index).map_or(0, |entry| entry.tests);
        std::iter::from_fn(move || {
            let test;
            (test, place) = self.tests[(place as usize).checked_sub(1)?];
            Some(test)
        })
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&Bounds> {
        let entry = self.entries.get(index).filter(|entry| entry.is_current)?;
        Some(&self.bounds[entry.bounds as usize - 1])
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: V, bounds: Bounds) {
        self.entry(index).is_current = true;
        match self.entries[index].bounds {
            0 => {
                self.bounds.push(bounds);
                self.owners.push(value);
                self.entries[index].bounds = self.bounds.len() as Place;
            }
            place => self.bounds[place as usize - 1] = bounds,
        }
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
    pub fn doubt(&mut self, index: usize) {
        self.pending.push(index as u32);
        while let Some(index) = self.pending.pop() {
            let Some(entry) = self.entries.get_mut(index as usize) else { continue };
            if std::mem::take(&mut entry.is_current) {
                let place = entry.bounds as usize - 1;
                self.stale.push((self.owners[place], self.bounds[place]));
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
