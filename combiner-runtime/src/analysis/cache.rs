//! The bounds found so far, which were found from which, and the tests of each value.
//!
//! A change forgets exactly the bounds that read the changed value, directly or not. Each link is
//! followed once and then dropped, so forgetting costs no more than finding did.

use transfer::Bounds;

use crate::Block;

/// A position in a list. 0 is none.
pub(super) type Place = u32;

/// Among the narrow bounds, a width up to 64 is the place of knowing nothing. After those come
/// these places, for bounds that are not kept: one for a single use, two for the latest that were
/// found with guards, and one for the first of a pair.
const PASSING: Place = u64::BITS + 1;
const RECENT: Place = PASSING + 1;
const HELD: Place = RECENT + 2;
const RESERVED: usize = HELD as usize + 1;

/// Whether the next question may put other bounds there.
#[inline(always)]
pub(super) fn is_fleeting(place: Place) -> bool {
    (PASSING..HELD).contains(&place)
}

#[derive(Clone, Copy)]
struct Entry {
    /// Where its bounds are, while they hold.
    current: Place,
    /// Where they go when they are found from a definition. What has none, as a constant, cannot
    /// change, so no link need lead from it.
    own: Place,
    readers: Place,
    tests: Place,
}

const EMPTY: Entry = Entry { current: 0, own: 0, readers: 0, tests: 0 };
/// Marks an [`Entry::own`] that is in the wide list.
const WIDE: Place = 1 << 31;

const NOTHING_RECENT: ([u32; 2], Place) = ([u32::MAX; 2], 0);

#[derive(Clone, Copy)]
struct Link {
    reader: u32,
    next: Place,
}

/// In [`Entry::own`] of a test, which has no bounds: a hash of what it was filed under, and this
/// mark if it has not changed since.
const ADMITTED: Place = 1 << 30;

pub(super) struct Cache<V> {
    /// Each with its block, and the one filed before it under the same value.
    tests: Vec<(V, Block, Place)>,
    /// By [`Host::index`](crate::Host::index).
    entries: Vec<Entry>,
    narrow: Vec<(Bounds<u64>, Option<V>)>,
    wide: Vec<(Bounds, V)>,
    /// The latest bounds that were found with guards, each with its value and its instruction.
    recent: [([u32; 2], Place); 2],
    /// Which of them is the next to go.
    older: bool,
    /// Values whose bounds were dropped though they did not change themselves, with those bounds.
    pub stale: Vec<(V, Bounds)>,
    links: Vec<Link>,
    pending: Vec<u32>,
}

impl<V> Default for Cache<V> {
    fn default() -> Self {
        let (tests, entries, narrow, wide, stale, links, pending) = Default::default();
        let (recent, older) = ([NOTHING_RECENT; 2], false);
        Cache { tests, entries, narrow, wide, recent, older, stale, links, pending }
    }
}

impl<V: Copy + Eq> Cache<V> {
    pub fn clear(&mut self) {
        self.tests.clear();
        self.entries.clear();
        self.narrow.truncate(RESERVED);
        self.wide.clear();
        self.forget_recent();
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

    /// Nothing is kept before this has run, so it also fills the reserved places.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, index: usize) {
        self.entries.resize(index + 128, EMPTY);
        let unknown = |width: usize| (Bounds::unknown(width.min(64) as u32), None);
        self.narrow.extend((self.narrow.len()..RESERVED).map(unknown));
    }

    /// Says whether it was last filed with another `digest`.
    #[inline]
    pub fn admit(&mut self, test: usize, digest: u16) -> bool {
        let filed = Place::from(digest.max(1));
        let old = std::mem::replace(&mut self.entry(test).own, filed | ADMITTED) & !ADMITTED;
        old != 0 && old != filed
    }

    #[inline]
    pub fn is_admitted(&self, test: usize) -> bool {
        self.entries[test].own & ADMITTED != 0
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

    /// Where the bounds of a value are, if they hold. The bounds of `reader` then rest on them.
    #[inline(always)]
    pub fn current(&mut self, index: usize, reader: Option<u32>) -> Option<Place> {
        let entry = *self.entries.get(index).filter(|entry| entry.current != 0)?;
        if let Some(reader) = reader
            && entry.own != 0
        {
            self.link(index, reader);
        }
        Some(entry.current)
    }

    /// The narrow bounds of a value at an instruction, if they need no finding.
    #[inline(always)]
    pub fn in_hand(&self, asked: [u32; 2]) -> Option<&Bounds<u64>> {
        let place = match *self.entries.get(asked[0] as usize)? {
            Entry { tests: 1.., .. } => self.recent(asked)?,
            Entry { current: 0, .. } | Entry { own: WIDE.., .. } => return None,
            Entry { current, .. } => current,
        };
        self.narrow.get(place as usize).map(|(bounds, _)| bounds)
    }

    #[inline(always)]
    pub fn narrow(&self, place: Place) -> &Bounds<u64> {
        &self.narrow[place as usize].0
    }

    #[inline]
    pub fn wide(&self, place: Place) -> Bounds {
        self.wide[place as usize - 1].0
    }

    /// Records that nothing is known of a value of up to 64 bits.
    #[inline]
    pub fn keep_unknown(&mut self, index: usize, width: u32) -> Place {
        self.entry(index).current = width;
        width
    }

    #[inline]
    pub fn keep_constant(&mut self, index: usize, bounds: Bounds<u64>) -> Place {
        self.entry(index);
        self.narrow.push((bounds, None));
        self.entries[index].current = self.narrow.len() as Place - 1;
        self.entries[index].current
    }

    #[inline]
    pub fn keep_narrow(&mut self, index: usize, value: V, bounds: Bounds<u64>) -> Place {
        let mut place = self.entry(index).own;
        if place == 0 {
            place = self.narrow.len() as Place;
            self.narrow.push((bounds, Some(value)));
        } else {
            self.narrow[place as usize].0 = bounds;
        }
        let entry = &mut self.entries[index];
        (entry.current, entry.own) = (place, place);
        place
    }

    pub fn keep_wide(&mut self, index: usize, value: V, bounds: Bounds) {
        let mut place = self.entry(index).own & !WIDE;
        if place == 0 {
            self.wide.push((bounds, value));
            place = self.wide.len() as Place;
        }
        self.wide[place as usize - 1].0 = bounds;
        let entry = &mut self.entries[index];
        (entry.current, entry.own) = (place, place | WIDE);
    }

    /// A place for bounds that are read before any others are found.
    #[inline]
    pub fn pass_on(&mut self, bounds: Bounds<u64>) -> Place {
        self.entry(0);
        self.narrow[PASSING as usize].0 = bounds;
        PASSING
    }

    /// Where the bounds of a value at an instruction are, if they were found of late.
    #[inline(always)]
    pub fn recent(&self, asked: [u32; 2]) -> Option<Place> {
        self.recent.iter().find(|&&(of, _)| of == asked).map(|&(_, place)| place)
    }

    /// Remembers the bounds at `place`, and says where they are now.
    #[inline]
    pub fn keep_recent(&mut self, asked: [u32; 2], mut place: Place) -> Place {
        if is_fleeting(place) {
            let bounds = *self.narrow(place);
            place = RECENT + Place::from(self.older);
            self.narrow[place as usize].0 = bounds;
        }
        self.recent[usize::from(self.older)] = (asked, place);
        self.older = !self.older;
        place
    }

    /// Puts bounds where they last until the next call.
    #[inline]
    pub fn hold(&mut self, bounds: Bounds<u64>) -> Place {
        self.narrow[HELD as usize].0 = bounds;
        HELD
    }

    #[inline]
    pub fn forget_recent(&mut self) {
        self.recent = [NOTHING_RECENT; 2];
    }

    /// Notes that the bounds of `reader` rest on the value `index`.
    #[inline(never)]
    pub fn link(&mut self, index: usize, reader: u32) {
        let place = self.links.len() as Place + 1;
        let next = std::mem::replace(&mut self.entry(index).readers, place);
        self.links.push(Link { reader, next });
    }

    #[inline]
    pub fn forget(&mut self, index: usize) {
        let Some(entry) = self.entries.get_mut(index) else { return };
        (entry.current, entry.own) = (0, entry.own & !ADMITTED);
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
            let place = std::mem::take(&mut entry.current) as usize;
            if place != 0 && entry.own & WIDE != 0 {
                let (bounds, value) = self.wide[place - 1];
                self.stale.push((value, bounds));
            } else if let Some(&(ref bounds, Some(value))) = self.narrow.get(place) {
                self.stale.push((value, bounds.resized()));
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
