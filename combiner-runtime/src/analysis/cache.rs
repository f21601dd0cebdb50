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
    links: Vec<Link>,
    pending: Vec<u32>,
}

impl<V> Default for Cache<V> {
    fn default() -> Self {
        let (tests, entries, bounds, links, pending) = Default::default();
        Cache { tests, entries, bounds, links, pending }
    }
}

impl<V: Copy + Eq> Cache<V> {
    pub fn clear(&mut self) {
        self.tests.clear();
        self.entries.clear();
        self.bounds.clear();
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

    #[inline]
    pub fn admit(&mut self, test: usize) {
        self.entry(test).is_admitted = true;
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
    pub fn set(&mut self, index: usize, bounds: Bounds) {
        self.entry(index).is_current = true;
        match self.entries[index].bounds {
            0 => {
                self.bounds.push(bounds);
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
            self.forget_readers(index);
        }
    }

    fn forget_readers(&mut self, index: usize) {
        self.pending.push(index as u32);
        while let Some(index) = self.pending.pop() {
            let Some(entry) = self.entries.get_mut(index as usize) else { continue };
            entry.is_current = false;
            let mut place = std::mem::take(&mut entry.readers);
            while place != 0 {
                let link = self.links[place as usize - 1];
                self.pending.push(link.reader);
                place = link.next;
            }
        }
    }
}
