//! Hashes of what rules mean, by which two programs can tell that they hold the same rules.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::xxh3_128;

use crate::Written;
use crate::rule::{Clause, FlagEdit, Inst, Node, NodeKind, PredVar, Rule};

/// Keeps what it is given, for one wide hash of it all.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}

impl Rule {
    /// A hash of all that the rule means, with its domain. It stays when the rule moves in its file.
    pub fn fingerprint(&self) -> u128 {
        // Every field is named, so that a new one cannot be forgotten.
        let Rule {
            nodes,
            root,
            result,
            pre,
            edits,
            preds,
            types,
            contracts,
            member: _,
            named: _,
            admitted: _,
        } = self;
        let bytes = &mut Bytes::default();
        (root, result, types, [nodes.len(), pre.len(), edits.len(), preds.len()]).hash(bytes);
        for Node { name, ty, kind, span: _ } in nodes {
            (name, ty, std::mem::discriminant(kind), kind.operands()).hash(bytes);
            match kind {
                NodeKind::Const(expr) => expr.hash(bytes),
                NodeKind::Inst(Inst {
                    op,
                    pred,
                    flags,
                    kept,
                    free,
                    operands: _,
                    flag_spans: _,
                }) => {
                    (op, pred, flags, kept, free).hash(bytes);
                }
                NodeKind::Input | NodeKind::Symbol | NodeKind::Mask => {}
                NodeKind::Vector(_) | NodeKind::Poison | NodeKind::Undef => {}
            }
        }
        pre.iter().for_each(|Clause { expr, span: _ }| expr.hash(bytes));
        edits
            .iter()
            .for_each(|FlagEdit { node, add, drop, span: _ }| (node, add, drop).hash(bytes));
        preds.iter().for_each(|PredVar { set, name: _ }| set.hash(bytes));
        contracts.hash(bytes);
        xxh3_128(&bytes.0)
    }
}

/// A hash of all the good rules of a file.
pub fn digest(rules: &[Written]) -> String {
    let members = rules.iter().flat_map(|written| written.members.iter().flatten());
    let bytes: Vec<u8> = members.flat_map(|rule| rule.fingerprint().to_le_bytes()).collect();
    format!("{:032x}", xxh3_128(&bytes))
}
