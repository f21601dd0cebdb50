//! The record of which rules have been proved, which can be read without a solver.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::rule::{NodeKind, Rule};

/// The folders that may hold proofs, the one for new proofs first: `$PEEP_CACHE` alone; or else
/// one in the build folder that this program is in, and one in the user's cache folder.
pub fn folders() -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    if let Some(folder) = variable("PEEP_CACHE") {
        return vec![folder];
    }
    let program = std::env::current_exe().unwrap_or_default();
    let build = program.ancestors().skip(1).find(|folder| folder.join("CACHEDIR.TAG").is_file());
    let user = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    build.map(|it| it.join("proofs")).into_iter().chain(user.map(|it| it.join("peep"))).collect()
}

/// A hash of all that a rule means. It stays the same when the rule moves in its file.
pub fn fingerprint(rule: &Rule) -> String {
    let mut rule = rule.clone();
    for node in &mut rule.nodes {
        node.span = 0..0;
        if let NodeKind::Inst(inst) = &mut node.kind {
            inst.flag_spans.clear();
        }
    }
    rule.pre.iter_mut().for_each(|clause| clause.span = 0..0);
    rule.edits.iter_mut().for_each(|edit| edit.span = 0..0);
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(format!("{rule:?}").as_bytes()))
}

/// Notes that the rule with this fingerprint is proved.
pub fn record(folder: &Path, fingerprint: &str) -> io::Result<()> {
    let mut file = File::options().create(true).append(true).open(folder.join("proved"))?;
    file.write_all(format!("{fingerprint}\n").as_bytes())
}

/// The fingerprints of the rules that have been proved.
pub fn proved() -> HashSet<String> {
    let texts = folders().into_iter().filter_map(|it| fs::read_to_string(it.join("proved")).ok());
    texts.flat_map(|text| text.lines().map(String::from).collect::<Vec<_>>()).collect()
}
