//! The order of a formula's bits, on which the size of its diagram depends.
//!
//! Bits that meet in an adder, a comparison or a gate are put side by side, with the low bits at
//! the bottom so that a carry is shared by all that follow. Values that never meet are kept apart,
//! with the narrowest on top, since those tend to steer the others.

use rustc_hash::FxHashMap;

use crate::term::{Kind, Term};

/// For each variable and each term in `opaque`, the levels of its bits.
pub fn levels<'t>(
    parts: &[Term<'t>],
    is_opaque: impl Fn(Term<'t>) -> bool,
) -> FxHashMap<Term<'t>, Vec<u32>> {
    let places: FxHashMap<_, _> = parts.iter().copied().zip(0..).collect();
    let mut groups =
        Groups { parents: (0..parts.len()).map(|it| (it, 0)).collect(), rotates: vec![] };
    // Where a value meets others at two offsets, the first link wins. So shifts come first.
    let links = parts.iter().filter(|&&part| !is_opaque(part)).flat_map(|&part| links(part));
    let mut links: Vec<_> = links
        .filter(|(a, b, _)| [a, b].iter().all(|it| it.width() > 1 && it.value().is_none()))
        .collect();
    links.sort_by_key(|link| link.2 == 0);
    for (a, b, offset) in links {
        groups.join(places[&a], places[&b], offset, a.width());
    }

    let leaves =
        parts.iter().enumerate().filter(|&(_, &it)| it.variable().is_some() || is_opaque(it));
    let mut leaves: Vec<_> = leaves.map(|(place, &leaf)| (groups.find(place), leaf)).collect();
    leaves.sort_by_key(|&((group, _), _)| group);
    let mut runs: Vec<_> = leaves.chunk_by(|a, b| a.0.0 == b.0.0).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.iter().map(|it| it.1.width()).max()));
    let (mut levels, mut base) = (FxHashMap::default(), 1);
    for run in runs {
        let least = run.iter().map(|it| it.0.1).min().unwrap_or(0);
        let ring = groups
            .rotates
            .iter()
            .find(|it| groups.find(it.0).0 == run[0].0.0)
            .map_or(u32::MAX, |it| it.1);
        let mut top = base;
        for (&((_, offset), leaf), index) in run.iter().zip(0..) {
            let ring = if leaf.width() <= ring { ring } else { u32::MAX };
            let level =
                |bit| base + ((offset - least) as u32 + bit) % ring * run.len() as u32 + index;
            let bits: Vec<_> = (0..leaf.width()).map(level).collect();
            top = bits.iter().copied().fold(top, u32::max);
            levels.insert(leaf, bits);
        }
        base = top + 1;
    }
    levels
}

/// Pairs of terms in which bit `n` of the second meets bit `n + offset` of the first.
fn links(term: Term<'_>) -> Vec<(Term<'_>, Term<'_>, i32)> {
    let shift = || term.arg(1).value().map_or(0, |amount| amount.min(128) as i32);
    match term.kind() {
        Kind::Eq | Kind::Ult | Kind::Slt | Kind::MulOverflows { .. } => {
            vec![(term.arg(0), term.arg(1), 0)]
        }
        Kind::Shl => vec![(term, term.arg(0), shift())],
        Kind::LShr | Kind::AShr => vec![(term, term.arg(0), -shift())],
        Kind::Extract(low) => vec![(term, term.arg(0), -(low as i32))],
        Kind::Concat => {
            vec![(term, term.arg(1), 0), (term, term.arg(0), term.arg(1).width() as i32)]
        }
        _ => term.args().map(|arg| (term, arg, 0)).collect(),
    }
}

/// Sets of terms, in which each has an offset from its parent.
struct Groups {
    parents: Vec<(usize, i32)>,
    /// Terms whose bits meet others a whole width away, as in a rotation, and that width.
    rotates: Vec<(usize, u32)>,
}

impl Groups {
    fn find(&self, mut place: usize) -> (usize, i32) {
        let mut offset = 0;
        while self.parents[place].0 != place {
            offset += self.parents[place].1;
            place = self.parents[place].0;
        }
        (place, offset)
    }

    fn join(&mut self, a: usize, b: usize, offset: i32, width: u32) {
        let ((first, a_offset), (second, b_offset)) = (self.find(a), self.find(b));
        let gap = a_offset + offset - b_offset;
        if first < second {
            self.parents[second] = (first, gap);
        } else if second < first {
            self.parents[first] = (second, -gap);
        } else if gap.unsigned_abs() == width {
            self.rotates.push((a, width));
        }
    }
}
