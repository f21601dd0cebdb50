//! What earlier runs have settled, kept in files that only grow by whole lines.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

/// Changes with any change to the prover or the evaluator.
pub const PROVER: &str = env!("PROVER_FINGERPRINT");

/// Two tables: the solver's answers by query, and verdicts by rule.
pub struct Cache {
    pub queries: Table,
    pub rules: Table,
}

impl Cache {
    /// With no folder, nothing outlives the run.
    pub fn new(folder: Option<&Path>) -> Cache {
        let table = |name| Table { path: folder.map(|it| it.join(name)), loaded: OnceLock::new() };
        Cache { queries: table("queries".into()), rules: table(format!("rules-{}", &PROVER[..16])) }
    }
}

/// The key for some text, under this version of the solver.
pub fn key(text: &str) -> u128 {
    xxh3_128(text.as_bytes()) ^ xxh3_128(crate::solve::version().as_bytes())
}

/// Lines of text by key. A cache that cannot be read or written is merely empty.
pub struct Table {
    path: Option<PathBuf>,
    loaded: OnceLock<Mutex<Contents>>,
}

#[derive(Default)]
struct Contents {
    entries: FxHashMap<u128, Box<str>>,
    file: Option<File>,
}

impl Table {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        let load = |path: &Path| {
            let text = fs::read_to_string(path).unwrap_or_default();
            // The closing mark tells a whole line from one that a full disk cut short.
            let entry = |line: &str| {
                let (key, value) = line.strip_suffix(" .")?.split_once(' ')?;
                Some((u128::from_str_radix(key, 16).ok()?, value.into()))
            };
            let _ = path.parent().map(fs::create_dir_all);
            let file = File::options().create(true).append(true).open(path).ok();
            Contents { entries: text.lines().filter_map(entry).collect(), file }
        };
        let contents =
            self.loaded.get_or_init(|| self.path.as_deref().map(load).unwrap_or_default().into());
        contents.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn get(&self, key: u128) -> Option<Box<str>> {
        self.contents().entries.get(&key).cloned()
    }

    /// `value` is one line.
    pub fn put(&self, key: u128, value: &str) {
        let mut contents = self.contents();
        contents.entries.insert(key, value.into());
        if let Some(file) = &mut contents.file {
            let _ = file.write_all(format!("{key:032x} {value} .\n").as_bytes());
        }
    }
}
