//! The names of the folds, for traces and for turning one off.

use crate::RuleInfo;

macro_rules! listed {
    ($($name:literal,)*) => { &[$(RuleInfo { name: $name, file: "", line: 0 },)*] };
}

/// The folds that are written in Rust.
pub const FOLDS: &[RuleInfo<'static>] = listed![
    "bit_permutation",
    "branch_condition",
    "cast_load",
    "cast_phi",
    "cmpxchg_success",
    "constant_expression",
    "constant_folding",
    "constant_table_compare",
    "constant_table_entry",
    "dead_code",
    "dead_edge",
    "dead_phi_cycle",
    "demanded_lanes",
    "dominating_condition",
    "duplicate_phi",
    "extract_inserted",
    "extract_lane",
    "hoist_shuffle",
    "insert_chain",
    "into_phi",
    "into_select",
    "invert_shared_compare",
    "known_value",
    "merge_shuffles",
    "object_compare",
    "opaque_choice",
    "operand_order",
    "out_of_phi",
    "phi_of_condition",
    "select_to_phi",
    "sink_shuffle",
    "trivial_phi",
];

impl RuleInfo<'static> {
    /// One of [`FOLDS`]. In a constant, a name that is not listed there is a compile error.
    pub(crate) const fn fold(name: &str) -> Self {
        let mut index = 0;
        while !FOLDS[index].name.eq_ignore_ascii_case(name) {
            index += 1;
            assert!(index < FOLDS.len(), "add the fold's name to `FOLDS`");
        }
        FOLDS[index]
    }
}
