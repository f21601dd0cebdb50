//! Values as a bit for each place, where places are integers.
//!
//! Shifts, gates and casts give each bit from a few others. Comparisons, counts and carries each
//! turn on the highest or the lowest set bit of something, beyond which all bits are clear. That is
//! said only of the places at which the same variables are read, so Z3 sees no quantifier.

use std::fmt::Write;

use ops::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::place::Place;
use super::{Script, gate};
use crate::any_width::term::{Kind, Term, bits};

/// The most places of which a script says that a bit is clear.
const MAX_INSTANCES: usize = 500;
/// The most bits of values that a script reads.
const MAX_BITS: usize = 6_000;

/// Where `given` holds, the bits of `term` are clear between two places.
#[derive(Clone)]
struct Clear<'t> {
    given: String,
    term: Term<'t>,
    after: Place,
    before: Place,
}

/// The bit of a term at place `k` depends on that of `leaf` at `sign * k + shift`.
struct Use<'t> {
    leaf: Term<'t>,
    sign: i64,
    shift: Place,
}

#[derive(Default)]
pub struct Places<'t> {
    bits: FxHashMap<(Term<'t>, Place), String>,
    /// For a value whose bits are unknown, their function, and where it is read.
    leaves: FxHashMap<Term<'t>, (String, Vec<Place>)>,
    highest: FxHashMap<(Term<'t>, Place), Place>,
    lowest: FxHashMap<Term<'t>, Place>,
    clear: Vec<Clear<'t>>,
    instances: FxHashSet<(usize, Place)>,
}

impl<'t> Script<'t> {
    /// Says more of where bits are clear, at their edges too if asked. Whether there was more.
    pub fn deepen(&mut self, at_edges: bool) -> bool {
        let mut wanted = Vec::new();
        for (index, clear) in self.places.clear.clone().iter().enumerate() {
            let found = self.places_for(clear, at_edges).into_iter();
            wanted.extend(found.map(|place| (index, place)));
        }
        wanted.sort_by_key(|(_, place)| place.size());
        let before = self.places.instances.len();
        for (index, place) in wanted {
            let Clear { given, term, after, before } = self.places.clear[index].clone();
            let is_outside = [&place - &after, &before - &place]
                .iter()
                .any(|gap| gap.number().is_some_and(|gap| gap <= 0));
            let instances = &mut self.places.instances;
            if !is_outside
                && instances.len() < MAX_INSTANCES
                && instances.insert((index, place.clone()))
            {
                let bit = self.bit(term, &place);
                self.know(format!(
                    "(not (and {given} (< {after} {place}) (< {place} {before}) {bit}))"
                ));
            }
        }
        self.places.instances.len() > before
    }

    fn places_for(&mut self, clear: &Clear<'t>, at_edges: bool) -> Vec<Place> {
        let (mut uses, mut found) = (Vec::new(), Vec::new());
        self.uses(clear.term, 1, Place::at(0), &mut FxHashSet::default(), &mut uses);
        let at_edges = at_edges || uses.iter().all(|it| it.leaf.value().is_some());
        if at_edges {
            found.extend([&clear.after + 1, &clear.before + -1]);
        }
        for Use { leaf, sign, shift } in uses {
            let end = self.end(leaf);
            let mut reads = self.places.leaves.get(&leaf).map_or(vec![], |it| it.1.clone());
            match leaf.kind() {
                Kind::Least => reads.push(&end + -1),
                Kind::Const(value) => {
                    let is_set = |at: i64| at >= 0 && value >> at.min(127) & 1 != 0;
                    let is_edge =
                        |at: i64| is_set(at) != is_set(at - 1) || is_set(at) != is_set(at + 1);
                    let is_wanted =
                        |&at: &i64| is_edge(at) && (at_edges || value > 0 && is_set(at));
                    reads
                        .extend((-1..=bits(value).into()).filter(is_wanted).take(6).map(Place::at));
                    if at_edges && value < 0 {
                        reads.extend([&end + -1, end]);
                    }
                }
                _ => {}
            }
            found.extend(reads.iter().map(|read| &(read - &shift) * sign));
        }
        found
    }

    fn uses(
        &mut self,
        term: Term<'t>,
        sign: i64,
        shift: Place,
        seen: &mut FxHashSet<(Term<'t>, i64, Place)>,
        found: &mut Vec<Use<'t>>,
    ) {
        if seen.len() > MAX_INSTANCES || !seen.insert((term, sign, shift.clone())) {
            return;
        }
        let (count, sign, shift) = match term.kind() {
            Kind::Shl => (1, sign, &shift - &self.amount(term.arg(1))),
            Kind::LShr | Kind::AShr => (1, sign, &shift + &self.amount(term.arg(1))),
            Kind::BitReverse => (1, -sign, &(&self.end(term) + -1) - &shift),
            Kind::Add | Kind::Sub | Kind::Ite | Kind::ZExt | Kind::SExt | Kind::Trunc => {
                (3, sign, shift)
            }
            kind if kind.is_gate() => (2, sign, shift),
            _ => return found.push(Use { leaf: term, sign, shift }),
        };
        for arg in term.args().take(count).filter(|arg| !arg.is_bool()) {
            self.uses(arg, sign, shift.clone(), seen, found);
        }
    }

    /// The place after a term's last.
    fn end(&mut self, term: Term<'t>) -> Place {
        Place::named(&self.width(&term.terms.widths, term.width()).count)
    }

    fn amount(&mut self, amount: Term<'t>) -> Place {
        if let Some(number) = amount.unsigned().and_then(|it| i32::try_from(it).ok()) {
            return Place::at(number.into());
        }
        if let Some((of, less)) = amount.as_count() {
            return &Place::named(&self.width(&amount.terms.widths, of).count) + -i64::from(less);
        }
        Place::named(&self.number(amount, false))
    }

    /// The place of the last set bit before `before`, or -1.
    fn highest(&mut self, term: Term<'t>, before: Place) -> Place {
        let key = (term, before.clone());
        if let Some(known) = self.places.highest.get(&key) {
            return known.clone();
        }
        let place = Place::named(&self.declare("Int"));
        self.places.highest.insert(key, place.clone());
        let bit = self.bit(term, &place);
        self.know(format!(
            "(or (= {place} (- 1)) (and (<= 0 {place}) (< {place} {before}) {bit}))"
        ));
        self.places.clear.push(Clear { given: "true".into(), term, after: place.clone(), before });
        place
    }

    fn top(&mut self, term: Term<'t>) -> Place {
        let end = self.end(term);
        self.highest(term, end)
    }

    /// The place of the first set bit, or the width.
    fn lowest(&mut self, term: Term<'t>) -> Place {
        if let Some(known) = self.places.lowest.get(&term) {
            return known.clone();
        }
        let (place, end) = (Place::named(&self.declare("Int")), self.end(term));
        self.places.lowest.insert(term, place.clone());
        let bit = self.bit(term, &place);
        self.know(format!("(<= 0 {place}) (or (= {place} {end}) (and (< {place} {end}) {bit}))"));
        let (given, after) = ("true".into(), Place::at(-1));
        self.places.clear.push(Clear { given, term, after, before: place.clone() });
        place
    }

    fn sign(&mut self, term: Term<'t>) -> String {
        let last = &self.end(term) + -1;
        self.bit(term, &last)
    }

    /// A value's bit. At a place outside the value it means nothing, but is a function of the place.
    fn bit(&mut self, term: Term<'t>, place: &Place) -> String {
        let key = (term, place.clone());
        if let Some(known) = self.places.bits.get(&key) {
            return known.clone();
        }
        let value = match self.places.bits.len() < MAX_BITS {
            true => self.computed_bit(term, place).unwrap_or_else(|| self.unknown_bit(term, place)),
            false => self.declare("Bool"),
        };
        let name = self.define("Bool", value);
        self.places.bits.insert(key, name.clone());
        name
    }

    fn unknown_bit(&mut self, term: Term<'t>, place: &Place) -> String {
        if !self.places.leaves.contains_key(&term) {
            let name = self.name();
            let _ = writeln!(self.text, "(declare-fun {name} (Int) Bool)");
            self.places.leaves.insert(term, (name, Vec::new()));
        }
        let (name, reads) = self.places.leaves.entry(term).or_default();
        reads.push(place.clone());
        format!("({name} {place})")
    }

    fn computed_bit(&mut self, term: Term<'t>, place: &Place) -> Option<String> {
        let (kind, a, b, end) = (term.kind(), term.arg(0), term.arg(1), self.end(term));
        Some(match kind {
            Kind::Const(value) => {
                let is_set = |at: u32| value >> at & 1 != 0;
                let changes = (1..bits(value)).filter(|&at| is_set(at) != is_set(at - 1));
                changes.fold(is_set(0).to_string(), |lower, at| {
                    format!("(ite (< {place} {at}) {lower} {})", is_set(at))
                })
            }
            Kind::Least => format!("(= {} {end})", place + 1),
            _ if kind.is_gate() => gate(kind, term.args().map(|arg| self.bit(arg, place))),
            Kind::Ite => {
                format!(
                    "(ite {} {} {})",
                    self.truth(a),
                    self.bit(b, place),
                    self.bit(term.arg(2), place)
                )
            }
            Kind::Shl => {
                let from = place - &self.amount(b);
                format!("(and (<= 0 {from}) {})", self.bit(a, &from))
            }
            Kind::LShr | Kind::AShr => {
                let from = place + &self.amount(b);
                self.extended_bit(a, &from, kind == Kind::AShr)
            }
            Kind::ZExt | Kind::SExt if !a.is_bool() => {
                self.extended_bit(a, place, kind == Kind::SExt)
            }
            Kind::Trunc => self.bit(a, place),
            Kind::BitReverse => self.bit(a, &(&(&end + -1) - place)),
            // These flip the bits up to the first that is set or clear, or those after it.
            Kind::Add if let Some(step @ (1 | -1)) = b.value() => {
                let turn = self.lowest(if step == 1 { !a } else { a });
                format!("(xor {} (<= {place} {turn}))", self.bit(a, place))
            }
            Kind::Sub if a.is_false() => {
                format!("(xor {} (> {place} {}))", self.bit(b, place), self.lowest(b))
            }
            // A carry is settled at the last place before it at which the two bits agree.
            Kind::Add | Kind::Sub => {
                let differ = a ^ if kind == Kind::Sub { !b } else { b };
                let last = self.highest(!differ, place.clone());
                let carry =
                    format!("(ite (< {last} 0) {} {})", kind == Kind::Sub, self.bit(a, &last));
                format!("(xor {} {carry})", self.bit(differ, place))
            }
            _ => return None,
        })
    }

    fn extended_bit(&mut self, term: Term<'t>, place: &Place, signed: bool) -> String {
        let fill = if signed { self.sign(term) } else { "false".into() };
        format!("(ite (< {place} {}) {} {fill})", self.end(term), self.bit(term, place))
    }

    pub(super) fn test_places(&mut self, test: Term<'t>) -> String {
        let (a, b) = (test.arg(0), test.arg(1));
        let end = self.end(a);
        match test.kind() {
            Kind::Eq => {
                // Of a test that helps only one way, only what follows from that way is said.
                let (equal, term) = (self.declare("Bool"), a ^ b);
                if !self.conjuncts.contains(&test) {
                    let place = Place::named(&self.declare("Int"));
                    let bit = self.bit(term, &place);
                    self.know(format!("(or {equal} (and (<= 0 {place}) (< {place} {end}) {bit}))"));
                }
                if self.polarities.get(&test).is_none_or(|[_, yes]| *yes) {
                    let (given, after) = (equal.clone(), Place::at(-1));
                    self.places.clear.push(Clear { given, term, after, before: end });
                }
                equal
            }
            Kind::Slt if b.is_false() => self.sign(a),
            Kind::Slt if a.value() == Some(-1) => format!("(not {})", self.sign(b)),
            kind @ (Kind::Ult | Kind::Slt) => {
                let top = self.top(a ^ b);
                let is_sign = format!("(and {} (= {} {end}))", kind == Kind::Slt, &top + 1);
                format!("(and (<= 0 {top}) (xor {is_sign} {}))", self.bit(b, &top))
            }
            Kind::Wraps(Op::Shl, signed) => {
                let amount = self.amount(b);
                let top = self.top(if signed { a.sign().ite(!a, a) } else { a });
                let last = &(&top + &amount) + i64::from(signed);
                format!("(or (>= {amount} {end}) (>= {last} {end}))")
            }
            _ => match test.definition() {
                Some(definition) => self.truth(definition),
                None => self.declare("Bool"),
            },
        }
    }

    /// `ctlz`, `cttz` or `ctpop`, as a number.
    pub(super) fn count_bits(&mut self, kind: Kind, term: Term<'t>) -> String {
        let end = self.end(term);
        match kind {
            Kind::Ctlz => (&(&end + -1) - &self.top(term)).to_string(),
            Kind::Cttz => self.lowest(term).to_string(),
            _ => {
                let (top, low, count) = (self.top(term), self.lowest(term), self.declare("Int"));
                let (span, gap) = (&(&top - &low) + 1, Place::named(&self.declare("Int")));
                let is_gap =
                    format!("(and (< {low} {gap}) (< {gap} {top}) (not {}))", self.bit(term, &gap));
                self.know(format!(
                    "(ite (< {top} 0) (= {count} 0) (and (<= 1 {count}) (<= {count} {span}) \
                     (=> (< {low} {top}) (<= 2 {count})) (or (= {count} {span}) {is_gap})))"
                ));
                let given = format!("(= {count} {span})");
                self.places.clear.push(Clear { given, term: !term, after: low, before: top });
                count
            }
        }
    }
}
