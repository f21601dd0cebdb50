//! The early exit that rules, folds and analyses are written with.

/// Goes on only if `condition` holds.
#[inline]
pub fn require(condition: bool) -> Option<()> {
    if condition { Some(()) } else { None }
}
