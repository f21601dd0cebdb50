//! What a module's globals hold, as far as it has been asked.

use std::ops::Range;

use ops::Object;
use rustc_hash::FxHashMap;

/// What has been found of globals, by their index.
#[derive(Clone, Default)]
pub(crate) struct Contents {
    pub objects: FxHashMap<u32, Option<Object>>,
    pub tables: FxHashMap<u32, Table>,
}

/// The bytes of a global that are plain numbers. It takes memory in step with their text.
#[derive(Clone, Default)]
pub(crate) struct Table {
    /// Stretches in order, each with where it starts in `bytes` unless it is all zeros.
    pub runs: Vec<(Range<u64>, Option<usize>)>,
    bytes: Vec<u8>,
}

impl Table {
    pub fn add(&mut self, offset: u64, bytes: &[u8]) {
        let end = offset + bytes.len() as u64;
        match self.runs.last_mut() {
            Some((last, Some(_))) if last.end == offset => last.end = end,
            _ => self.runs.push((offset..end, Some(self.bytes.len()))),
        }
        self.bytes.extend(bytes);
    }

    pub fn byte(&self, offset: u64) -> Option<u8> {
        let (run, start) =
            self.runs.get(self.runs.partition_point(|(run, _)| run.end <= offset))?;
        let within = offset.checked_sub(run.start)? as usize;
        Some(start.map_or(0, |start| self.bytes[start + within]))
    }
}
