//! The generaliser, for other parts of peep.

use std::time::Instant;

use rules_dsl::rule::Rule;
use rules_dsl::{Source, load};

use super::draft::Draft;
use super::judge::Judge;
use super::{fold, general, timed};
use crate::solve::Engines;

/// A rule that is proved over its whole domain.
#[non_exhaustive]
pub struct General {
    /// Its text, from its `Name:` line on, with no comments.
    pub text: String,
    /// What that text loads as.
    pub rule: Rule,
}

/// The most general rule that is proved by the deadline, and has `concrete` as an instance. At worst
/// that is `concrete` itself; `None` if not even that is proved.
///
/// `concrete` is the text of one rule with written types and literal constants. What is known of its
/// values is in its `Pre:` lines, as in `%x u< 256`, `isNonZero(%y)` or `MaskedValueIsZero(%x, 7)`.
/// Facts that do not matter are dropped. Many threads may call this at once.
///
/// ```
/// use std::time::{Duration, Instant};
///
/// let concrete = "Name: halve\nPre: %x u< 100\n%r = ashr i32 %x, 3\n=>\n%r = lshr %x, 3";
/// let general = verify::infer::generalise(concrete, Instant::now() + Duration::from_secs(600));
/// assert!(general.unwrap().text.starts_with("Name: halve\nPre: %x >= 0\n%r = ashr %x, C\n"));
/// ```
pub fn generalise(concrete: &str, deadline: Instant) -> Option<General> {
    let name = load(&Source::new("", concrete)).pop()?.name;
    let given = Draft::new(concrete.into()).filter(|it| it.members.len() == 1)?;
    let mut proved = timed::until(deadline, 1, move |send| {
        let engines = Engines::default();
        let judge = Judge::new(&engines, deadline).but_for(20);
        if judge.holds(&given) {
            let fold = fold::of_rule(&name, &given.members[0]);
            send(given);
            fold.iter().for_each(|it| general::generalise(it, &judge, &|_, it| send(it.draft)));
        }
    });
    let Draft { text, mut members } = proved.pop()?;
    Some(General { text, rule: members.pop()? })
}
