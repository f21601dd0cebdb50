//! The numerals of a formula over the integers: as they are, or as unknowns that stand for any width.
//!
//! A formula is first written with a mark in place of each numeral. Where the marks that depend on
//! a width become unknowns, of which only true things are said, the formula at that width is an
//! instance of the result. So if the result has no model, no width that gives the same text has one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// The mark for 2 to this power.
pub fn power(exponent: u32) -> String {
    format!("`p{exponent}`")
}

/// The mark for any other number.
pub fn number(value: u128) -> String {
    format!("`n{value}`")
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Number(u128),
    Power(u32),
}

impl Mark {
    fn read(text: &str) -> Mark {
        let value = text[1..].parse().expect("a mark holds a number");
        if text.starts_with('p') { Mark::Power(value as u32) } else { Mark::Number(value) }
    }

    /// Whether it is 2^128, and otherwise its value.
    fn size(self) -> (bool, u128) {
        match self {
            Mark::Number(value) => (false, value),
            Mark::Power(exponent) => {
                1u128.checked_shl(exponent).map_or((true, 0), |it| (false, it))
            }
        }
    }

    fn literal(self) -> String {
        match self.size() {
            (true, _) => format!("(+ {} 1)", u128::MAX),
            (_, value) => value.to_string(),
        }
    }
}

fn fill(marked: &str, spell: impl Fn(Mark) -> String) -> String {
    let mut text = String::with_capacity(marked.len());
    for (place, piece) in marked.split('`').enumerate() {
        if place % 2 == 0 { text += piece } else { text += &spell(Mark::read(piece)) }
    }
    text
}

/// The formula at its own widths.
pub fn exact(marked: &str) -> String {
    fill(marked, Mark::literal)
}

/// The formula with an unknown for each of these widths, for each less one, and for 2 to those powers.
pub fn general(marked: &str, widths: &BTreeSet<u32>) -> String {
    let near = |n: u32| widths.contains(&n) || widths.contains(&(n + 1));
    let follows_a_width = |mark: &Mark| match *mark {
        Mark::Power(exponent) => exponent > 1 && near(exponent),
        Mark::Number(value) => (3..=128).contains(&value) && near(value as u32),
    };
    let marks: BTreeSet<_> = marked.split('`').skip(1).step_by(2).map(Mark::read).collect();
    let (unknowns, mut literals): (Vec<_>, Vec<_>) = marks.into_iter().partition(follows_a_width);
    literals.push(Mark::Number(2));
    let names: BTreeMap<_, _> =
        unknowns.iter().zip(0..).map(|(&it, n)| (it, format!("w{n}"))).collect();
    let spell = |mark: Mark| names.get(&mark).cloned().unwrap_or_else(|| mark.literal());

    let (mut text, mut facts) = (String::new(), String::new());
    for (place, &mark) in unknowns.iter().enumerate() {
        let name = spell(mark);
        let _ = writeln!(text, "(declare-const {name} Int)");
        let previous = place.checked_sub(1).map(|place| unknowns[place]);
        let _ = match previous.map(|it| (it, mark, spell(it))) {
            Some((Mark::Number(a), Mark::Number(b), less)) if a + 1 == b => {
                write!(facts, " (= {name} (+ {less} 1))")
            }
            Some((Mark::Number(_), Mark::Number(_), less)) => {
                write!(facts, " (> {name} (+ {less} 1))")
            }
            Some((Mark::Power(a), Mark::Power(b), less)) if a + 1 == b => {
                write!(facts, " (= {name} (* 2 {less}))")
            }
            Some((Mark::Power(_), Mark::Power(_), less)) => {
                write!(facts, " (>= {name} (* 4 {less}))")
            }
            _ => Ok(()),
        };
        // Each lies between the nearest literals, and a width is below the next power.
        let is_power = |it: &&Mark| matches!((mark, it), (Mark::Number(_), Mark::Power(_)));
        let above = literals.iter().chain(unknowns.iter().filter(is_power));
        let above = above.filter(|it| it.size() > mark.size()).min_by_key(|it| it.size());
        let below = literals.iter().filter(|it| it.size() < mark.size()).max_by_key(|it| it.size());
        for (order, other) in [("<", above), (">", below)] {
            let _ = other.map(|&other| write!(facts, " ({order} {name} {})", spell(other)));
        }
    }
    format!("{text}{}(assert (and true{facts}))\n", fill(marked, spell))
}
