//! The questions that a rule or the combiner may put, and that rules called cases answer.

/// What an answer must be. Each stands for an instruction that need not exist, and its answer
/// refines that instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Contract {
    /// `0 - v`.
    Negated,
    /// `~v`.
    Inverted,
    /// `trunc v`.
    Narrowed,
    /// A wider value whose low bits are `v`.
    Widened,
    /// A value that has those bits of `v` that a mask selects.
    Demanded,
    /// A value and a constant that are equal just where `v` is a given constant.
    Switched,
    /// A value and a mask that share a bit just where `v` and a given mask do.
    Tested,
    /// What `v` is, where a condition has a given truth.
    Guarded,
    /// `select c, a, b`.
    Joined,
    /// An instruction on phis, as it is on one way into their block.
    Incoming,
}

impl Contract {
    /// Each with its word in a rule.
    pub const ALL: [(&'static str, Contract); 10] = [
        ("negated", Contract::Negated),
        ("inverted", Contract::Inverted),
        ("narrowed", Contract::Narrowed),
        ("widened", Contract::Widened),
        ("demanded", Contract::Demanded),
        ("switched", Contract::Switched),
        ("tested", Contract::Tested),
        ("guarded", Contract::Guarded),
        ("joined", Contract::Joined),
        ("phi", Contract::Incoming),
    ];

    /// Its word in a rule.
    pub fn name(self) -> &'static str {
        Contract::ALL[self as usize].0
    }

    /// The contract with this word.
    pub fn from_name(name: &str) -> Option<Contract> {
        Contract::ALL.iter().find(|(word, _)| *word == name).map(|&(_, contract)| contract)
    }

    /// Whether a target may ask it. The others are asked by folds.
    pub fn is_for_targets(self) -> bool {
        self <= Contract::Demanded
    }
}
