//! What was found of each rule, as text and as JSON.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::json;

/// What one rule would do to a corpus.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The rule's name.
    pub name: String,
    /// Its file.
    pub file: String,
    /// Its line.
    pub line: usize,
    /// How many instructions it would rewrite.
    pub fires: u64,
    /// How many fewer instructions that would leave.
    pub saves: i64,
    /// How often its source matches and it does not fire.
    pub nearly: u64,
    /// Where it would fire, with the most often first.
    pub places: Vec<Place>,
    /// What stops it, and how often, with the most often first.
    pub reasons: Vec<(String, u64)>,
}

/// A function in which a rule would fire.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The module's file.
    pub file: String,
    /// The function's name, without the `@`.
    pub function: String,
    /// As [`Tally::fires`].
    pub fires: u64,
    /// As [`Tally::saves`].
    pub saves: i64,
}

impl Tally {
    /// In how many files it would fire.
    pub fn files(&self) -> usize {
        self.places.iter().map(|place| &place.file).collect::<BTreeSet<_>>().len()
    }

    /// All of it, on one line.
    pub fn json(&self) -> String {
        let place = |Place { file, function, fires, saves }: &Place| json!({ "file": file, "function": function, "fires": fires, "saves": saves });
        let reason = |(reason, count): &(String, u64)| json!({ "reason": reason, "count": count });
        let object = json!({
            "name": self.name,
            "file": self.file,
            "line": self.line,
            "fires": self.fires,
            "saves": self.saves,
            "files": self.files(),
            "nearly": self.nearly,
            "places": self.places.iter().map(place).collect::<Vec<_>>(),
            "reasons": self.reasons.iter().map(reason).collect::<Vec<_>>(),
        });
        object.to_string()
    }
}

/// A row for each rule, and under it its reasons and at most `limit` of its places.
pub fn table(tallies: &[Tally], limit: usize) -> String {
    let mut text = String::from("   fires    saves    files   nearly  rule\n");
    let blank = "";
    for tally @ Tally { name, file, line, fires, saves, nearly, places, reasons } in tallies {
        let files = tally.files();
        let _ = writeln!(text, "{fires:8} {saves:8} {files:8} {nearly:8}  {name} ({file}:{line})");
        for Place { file, function, fires, saves } in places.iter().take(limit) {
            let _ = writeln!(text, "{fires:8} {saves:8} {blank:17}    in @{function} ({file})");
        }
        if let Some(more @ 1..) = places.len().checked_sub(limit) {
            let _ = writeln!(text, "{blank:35}    in {more} more, which --all shows");
        }
        for (reason, count) in reasons {
            let _ = writeln!(text, "{count:35}    {reason}");
        }
    }
    text
}
