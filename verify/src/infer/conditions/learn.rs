//! A short formula that is false of all wrong examples, and true of as many right ones as can be.

use super::formula::{Condition, Example, Leaf};

/// What a rule is for some constants.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Right,
    Wrong,
    /// It is right but of no use, as where the source is always poison.
    Idle,
}

/// A set of examples.
#[derive(Clone)]
pub struct Set(pub Vec<u64>);

impl Set {
    pub fn of(members: impl Iterator<Item = bool>) -> Set {
        let members: Vec<_> = members.collect();
        let word =
            |bits: &[bool]| bits.iter().rev().fold(0, |word, &bit| word << 1 | u64::from(bit));
        Set(members.chunks(64).map(word).collect())
    }

    pub fn and(&self, other: &Set) -> Set {
        Set(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    pub fn less(&self, other: &Set) -> Set {
        Set(self.0.iter().zip(&other.0).map(|(a, b)| a & !b).collect())
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn common(&self, other: &Set) -> usize {
        let words = self.0.iter().zip(&other.0).map(|(a, b)| a & b);
        words.filter(|&word| word != 0).map(|word| word.count_ones() as usize).sum()
    }

    fn meets(&self, other: &Set) -> bool {
        self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    fn contains(&self, other: &Set) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| b & !a == 0)
    }
}

/// A condition, and what it says of the examples.
pub struct Atom {
    pub condition: Condition,
    pub cost: u32,
    /// Where it is defined and true.
    pub holds: Set,
    pub is_total: bool,
}

pub struct Problem<'a> {
    atoms: Vec<&'a Atom>,
    right: Set,
    wrong: Set,
    /// Examples that may go either way, though admitting them is weaker.
    idle: Set,
}

/// A conjunction.
pub type Alternative<'a> = Vec<&'a Atom>;

const MAX_ALTERNATIVES: usize = 5;
const MAX_CONJUNCTS: usize = 5;
/// How many first conjuncts are tried for each alternative.
const BEAM: usize = 10;

fn within(conjuncts: &[&Atom], examples: &Set) -> Set {
    conjuncts.iter().fold(examples.clone(), |left, atom| left.and(&atom.holds))
}

fn cost(conjuncts: &[&Atom]) -> u32 {
    conjuncts.iter().map(|atom| atom.cost).sum()
}

impl<'a> Problem<'a> {
    pub fn new(atoms: impl Iterator<Item = &'a Atom>, labels: &[Label]) -> Problem<'a> {
        let [right, wrong, idle] = [Label::Right, Label::Wrong, Label::Idle]
            .map(|wanted| Set::of(labels.iter().map(|&label| label == wanted)));
        Problem { atoms: atoms.collect(), right, wrong, idle }
    }

    /// The broadest alternative that admits the first example.
    pub fn solve_for_first(&self) -> Option<Alternative<'a>> {
        let atoms = self.atoms.iter().copied().filter(|atom| atom.holds.0[0] & 1 != 0);
        self.alternative(atoms, &self.right, 50)
    }

    /// Alternatives, the broadest first, and whether they admit every right example.
    pub fn solve(&self) -> (Vec<Alternative<'a>>, bool) {
        let (mut left, mut found) = (self.right.clone(), Vec::new());
        while left.count() > 0 && found.len() < MAX_ALTERNATIVES {
            let Some(best) = self.alternative(self.atoms.iter().copied(), &left, 150) else {
                break;
            };
            left = left.less(&within(&best, &left));
            found.push(best);
        }
        (found, left.count() == 0)
    }

    /// One that costs `tolerance` more than none must admit twice as much to be worth it.
    fn alternative(
        &self,
        atoms: impl Iterator<Item = &'a Atom>,
        right: &Set,
        tolerance: usize,
    ) -> Option<Alternative<'a>> {
        let useful = |atom: &&Atom| atom.holds.meets(right) && !atom.holds.contains(&self.wrong);
        let atoms: Vec<_> = atoms.filter(useful).collect();
        if self.wrong.count() == 0 {
            return None;
        }
        // Conjuncts that lose no right example come free, so they are tried first.
        let mut free: Alternative<'a> = Vec::new();
        let harmless: Vec<_> =
            atoms.iter().copied().filter(|atom| atom.holds.contains(right)).collect();
        self.complete(&harmless, right, &mut free);
        if within(&free, &self.wrong).count() == 0 {
            return Some(self.pruned(free));
        }
        let pure = atoms.iter().filter(|atom| !atom.holds.meets(&self.wrong));
        let pure = pure.rev().max_by_key(|atom| atom.holds.common(right)).map(|&atom| vec![atom]);
        let ranked = self.ranked(&atoms, right, &self.wrong);
        // Later conjuncts are sought among the cheap atoms and the promising ones, to save time.
        let pool: Vec<_> =
            atoms.iter().take(6000).chain(ranked.iter().take(6000)).copied().collect();
        let cheap = self.ranked(&atoms[..atoms.len().min(400)], right, &self.wrong);
        let starts =
            ranked.iter().take(BEAM).chain(cheap.iter().take(BEAM)).map(|&atom| vec![atom]);
        let starts = starts.chain((1..=free.len().min(2)).map(|count| free[..count].to_vec()));
        let completed = starts.chain(pure).filter_map(|mut conjuncts| {
            self.complete(&pool, right, &mut conjuncts);
            (within(&conjuncts, &self.wrong).count() == 0).then(|| self.pruned(conjuncts))
        });

        let worth = |it: &Alternative<'_>| {
            within(it, right).count() * 1000 / (tolerance + cost(it) as usize)
        };
        completed.max_by_key(|it| (worth(it), std::cmp::Reverse(cost(it))))
    }

    /// The atoms that make the right examples a larger share of those left, by information gained.
    fn ranked(&self, atoms: &[&'a Atom], right: &Set, wrong: &Set) -> Vec<&'a Atom> {
        let purity = |right: usize, wrong: usize| (right as f64 / (right + wrong) as f64).ln();
        let (before, idle) =
            (purity(right.count(), wrong.count()), self.idle.count().max(1) as f64);
        let scored = atoms.iter().filter_map(|&atom| {
            let kept = Some(atom.holds.common(right)).filter(|&kept| kept > 0)?;
            let gain = kept as f64 * (purity(kept, atom.holds.common(wrong)) - before);
            let breadth = 1.0 + 0.1 * atom.holds.common(&self.idle) as f64 / idle;
            (gain > 0.0).then(|| (gain * breadth / f64::from(40 + atom.cost), atom))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, atom)| atom).collect()
    }

    /// Adds conjuncts until no wrong example is left, or none helps.
    fn complete(&self, atoms: &[&'a Atom], right: &Set, conjuncts: &mut Alternative<'a>) {
        while conjuncts.len() < MAX_CONJUNCTS {
            let (right, wrong) = (within(conjuncts, right), within(conjuncts, &self.wrong));
            let best =
                (wrong.count() > 0).then(|| self.ranked(atoms, &right, &wrong).first().copied());
            let Some(best) = best.flatten() else { return };
            conjuncts.push(best);
        }
    }

    fn pruned(&self, mut conjuncts: Alternative<'a>) -> Alternative<'a> {
        conjuncts.sort_by_key(|atom| (!atom.is_total, atom.cost));
        for index in (0..conjuncts.len()).rev() {
            let atom = conjuncts.remove(index);
            if within(&conjuncts, &self.wrong).count() > 0 {
                conjuncts.insert(index, atom);
            }
        }
        conjuncts
    }
}

/// The formula's text. An undefined alternative hides those after it, so such ones go last.
pub fn spell(alternatives: &[Alternative<'_>], leaves: &[Leaf], example: &Example) -> String {
    let mut sorted: Vec<_> = alternatives.iter().collect();
    sorted.sort_by_key(|conjuncts| conjuncts.iter().any(|atom| !atom.is_total));
    let text = |conjuncts: &Alternative<'_>| {
        let texts = conjuncts.iter().map(|atom| atom.condition.text(leaves, example));
        let text = texts.collect::<Vec<_>>().join(" && ");
        if conjuncts.len() > 1 && alternatives.len() > 1 { format!("({text})") } else { text }
    };
    sorted.into_iter().map(text).collect::<Vec<_>>().join(" || ")
}
