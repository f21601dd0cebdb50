//! Writing lists as LLVM does.

use std::fmt::{self, Display};

/// Items with commas between them.
pub struct List<'a, T>(pub &'a [T]);

impl<T: Display> Display for List<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |place| if place == 0 { "" } else { ", " };
        self.0.iter().enumerate().try_for_each(|(place, item)| write!(f, "{}{item}", comma(place)))
    }
}
