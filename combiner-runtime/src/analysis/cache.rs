//! The bounds found so far, and which were found from which.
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
    is_current: bool,
}

#[derive(Clone, Copy)]
struct Link {
    reader: u32,
    next: Place,
}

#[derive(Default)]
pub(super) struct Cache {
    entries: Vec<Entry>,
    bounds: Vec<Bounds>,
    links: Vec<Link>,
    pending: Vec<u32>,
}

impl Cache {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.bounds.clear();
        self.links.clear();
    }

    #[inline]
    fn entry(&mut self, index: usize) -> &mut Entry {
        if index >= self.entries.len() {
            self.entries.resize(index + 64, Entry::default());
        }
        &mut self.entries[index]
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&Bounds> {
        let entry = self.entries.get(index).filter(|entry| entry.is_current)?;
        Some(&self.bounds[entry.bounds as usize - 1])
    }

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

    pub fn forget(&mut self, index: usize) {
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
