//! Hashes of what rules mean, by which two programs can tell that they hold the same rules.

use xxhash_rust::xxh3::xxh3_128;

use crate::Written;
use crate::rule::{NodeKind, Rule};

impl Rule {
    /// A hash of all that the rule means, with its domain. It stays when the rule moves in its file.
    pub fn fingerprint(&self) -> u128 {
        let mut rule = Rule { admitted: None, ..self.clone() };
        for node in &mut rule.nodes {
            node.span = 0..0;
            if let NodeKind::Inst(inst) = &mut node.kind {
                inst.flag_spans.clear();
            }
        }
        rule.pre.iter_mut().for_each(|clause| clause.span = 0..0);
        rule.edits.iter_mut().for_each(|edit| edit.span = 0..0);
        xxh3_128(format!("{rule:?}").as_bytes())
    }
}

/// A hash of all the good rules of a file.
pub fn digest(rules: &[Written]) -> String {
    let members = rules.iter().flat_map(|written| written.members.iter().flatten());
    let bytes: Vec<u8> = members.flat_map(|rule| rule.fingerprint().to_le_bytes()).collect();
    format!("{:032x}", xxh3_128(&bytes))
}
