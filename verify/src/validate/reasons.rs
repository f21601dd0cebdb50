//! Why a pair is `unknown`, in words.

use super::ir::{Inst, Kind};
use crate::roles::Side;

pub const LATE: &str = "the time ran out: `--timeout` gives it more";
pub const LARGE: &str = "it is too large to take as one formula";
pub const STALLED: &str = "the solver did not finish";
pub const OPERAND: &str = "an operand here was not shown to refine the source's";
pub const UNDEFINED: &str = "the target was not shown to be free of undefined behaviour here";

/// For an event of one side that the other lacks.
pub fn unmatched(inst: &Inst<'_>, side: Side) -> String {
    let other = if side == Side::Source { "target" } else { "source" };
    match inst.kind {
        Kind::Call(_) => {
            format!("the {other} does not make this call here, or not with these attributes")
        }
        Kind::Load(_) | Kind::Store(_) | Kind::Alloca(..) | Kind::Effect(_) => {
            format!(
                "memory is rearranged: the {other} does not have this access here, or not with this metadata"
            )
        }
        _ => format!("the {other} does not end its block in this way"),
    }
}
