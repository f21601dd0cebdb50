//! C++ as text. Nothing here knows of rules.

mod body;
mod code;
mod layout;

pub use body::Body;
pub use code::{Code, Cond};
pub use layout::{comment, line};
