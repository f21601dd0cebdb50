//! A query as a machine that reads all values together, a bit at a time from the lowest.
//!
//! Gates, sums, comparisons, casts and small constant shifts need a few bits of memory, whatever the
//! widths. Each width is an input that marks its last bit. Any other value is one more input, which
//! may be anything. So the machine accepts every model of the query, and perhaps more.

use ops::Op;
use rustc_hash::FxHashMap;

use super::reach::Machine;
use super::term::{Kind, Term, bits};
use super::widths::Width;
use crate::solve::Bit;

/// The most bits that are remembered for a constant, and for a shift or a product by one.
const LONGEST_CONSTANT: u32 = 24;
const LONGEST_SHIFT: i128 = 8;

/// Whether the query is shown to have no model.
pub fn rules_out(query: Term<'_>, fuel: u64) -> bool {
    let mut reader = Reader {
        machine: Machine::new(fuel),
        clocks: Vec::new(),
        streams: FxHashMap::default(),
        masks: FxHashMap::default(),
        delayed: FxHashMap::default(),
        truths: FxHashMap::default(),
        accepted: Vec::new(),
    };
    let parts = query.parts();
    for part in parts.iter().filter(|part| !part.is_bool()) {
        reader.clock(part.width());
    }
    for conjunct in query.conjuncts() {
        reader.assume(conjunct);
    }
    let constants = parts.iter().filter_map(|part| part.value()).map(bits);
    reader.finish(query, constants.max().unwrap_or(0).clamp(4, LONGEST_CONSTANT))
}

/// Where a step is in the values of one width.
#[derive(Clone, Copy)]
struct Clock {
    within: Bit,
    last: Bit,
}

struct Reader<'t> {
    machine: Machine,
    clocks: Vec<(Width, Clock)>,
    /// Each value's bit at this step. It means nothing past the value's width.
    streams: FxHashMap<Term<'t>, Bit>,
    /// For a shift amount, whether this step is at least that far.
    masks: FxHashMap<Term<'t>, Bit>,
    delayed: FxHashMap<Bit, Bit>,
    /// Each condition after the last step; and with `true`, as it is guessed before the first.
    truths: FxHashMap<(Term<'t>, bool), Bit>,
    /// What must hold after the last step.
    accepted: Vec<Bit>,
}

impl<'t> Reader<'t> {
    /// Widths are allowed from `enough`, even if they are known to be greater.
    fn finish(mut self, query: Term<'t>, enough: u32) -> bool {
        let (widths, clocks) = (&query.terms.widths, self.clocks.clone());
        for &(width, clock) in &clocks {
            let is_long = self.delay(Bit::TRUE, widths.least(width).min(enough) - 1);
            self.machine.require(clock.last, is_long);
            for (_, narrower) in
                clocks.iter().filter(|it| widths.order(it.0, width).is_some_and(|it| it.is_lt()))
            {
                self.machine.require(clock.last, !narrower.within);
            }
            self.accepted.push(!clock.within);
        }
        let bdd = &mut self.machine.bdd;
        let accepted = self.accepted.iter().rev().fold(Bit::TRUE, |all, &it| bdd.and(all, it));
        self.machine.never_reaches(accepted)
    }

    fn clock(&mut self, width: Width) -> Clock {
        if let Some(&(_, clock)) = self.clocks.iter().find(|it| it.0 == width) {
            return clock;
        }
        let (within, ends) = (self.machine.register(Bit::TRUE), self.machine.input());
        let [last, goes_on] = [ends, !ends].map(|it| self.machine.bdd.and(within.now, it));
        self.machine.set(within, goes_on);
        self.clocks.push((width, Clock { within: within.now, last }));
        Clock { within: within.now, last }
    }

    /// What a bit was that many steps ago, or false if that is before the first.
    fn delay(&mut self, bit: Bit, steps: u32) -> Bit {
        (0..steps).fold(bit, |bit, _| {
            *self.delayed.entry(bit).or_insert_with(|| {
                let register = self.machine.register(Bit::FALSE);
                self.machine.set(register, bit);
                register.now
            })
        })
    }

    /// A register that takes the value that `next` gives it, until a width ends.
    fn fold(
        &mut self,
        width: Width,
        first: Bit,
        next: impl FnOnce(&mut Machine, Bit) -> Bit,
    ) -> Bit {
        let (clock, register) = (self.clock(width), self.machine.register(first));
        let next = next(&mut self.machine, register.now);
        let next = self.machine.bdd.ite(clock.within, next, register.now);
        self.machine.set(register, next);
        register.now
    }

    fn assume(&mut self, conjunct: Term<'t>) {
        if conjunct.kind() == Kind::Eq && !conjunct.arg(0).is_bool() {
            let clock = self.clock(conjunct.arg(0).width());
            let differ = self.stream(conjunct.arg(0) ^ conjunct.arg(1));
            return self.machine.require(clock.within, !differ);
        }
        let holds = self.truth(conjunct, false);
        self.accepted.push(holds);
    }

    fn gate(&mut self, kind: Kind, args: &[Bit]) -> Bit {
        let bdd = &mut self.machine.bdd;
        match kind {
            Kind::Not => !args[0],
            Kind::And => bdd.and(args[0], args[1]),
            Kind::Or => bdd.or(args[0], args[1]),
            _ => bdd.xor(args[0], args[1]),
        }
    }

    fn truth(&mut self, term: Term<'t>, is_guessed: bool) -> Bit {
        if let Some(&known) = self.truths.get(&(term, is_guessed)) {
            return known;
        }
        let (kind, a, b) = (term.kind(), term.arg(0), term.arg(1));
        let is_read = !matches!(kind, Kind::Wraps(Op::Shl, _)) || short_amount(b).is_some();
        let truth = match kind {
            Kind::Const(value) => Bit::of(value != 0),
            _ if kind.is_gate() => {
                let args: Vec<_> = term.args().map(|arg| self.truth(arg, is_guessed)).collect();
                self.gate(kind, &args)
            }
            _ if is_read && let Some(definition) = term.definition() => {
                self.truth(definition, is_guessed)
            }
            Kind::Eq | Kind::Ult | Kind::Slt if !is_guessed && !a.is_bool() => {
                self.compare(kind, a, b)
            }
            Kind::Eq | Kind::Ult | Kind::Slt if is_guessed => {
                let (outcome, guess) = (self.truth(term, false), self.machine.parameter());
                self.accepted.push(!self.machine.bdd.xor(outcome, guess));
                guess
            }
            _ if is_guessed => self.truth(term, false),
            _ => self.machine.parameter(),
        };
        self.truths.insert((term, is_guessed), truth);
        truth
    }

    fn compare(&mut self, kind: Kind, a: Term<'t>, b: Term<'t>) -> Bit {
        let (width, clock) = (a.width(), self.clock(a.width()));
        if kind == Kind::Ult && b == b.count() {
            let is_reached = self.mask(a);
            return self.fold(width, Bit::FALSE, |_, _| is_reached);
        }
        let (a, b) = (self.stream(a), self.stream(b));
        let differ = self.machine.bdd.xor(a, b);
        let is_less = if kind == Kind::Slt { self.machine.bdd.ite(clock.last, a, b) } else { b };
        match kind {
            Kind::Eq => self.fold(width, Bit::TRUE, |it, so_far| it.bdd.and(so_far, !differ)),
            _ => self.fold(width, Bit::FALSE, |it, so_far| it.bdd.ite(differ, is_less, so_far)),
        }
    }

    fn mask(&mut self, amount: Term<'t>) -> Bit {
        if let Some(&known) = self.masks.get(&amount) {
            return known;
        }
        let mask = match (amount.unsigned(), amount.as_count()) {
            (Some(steps), _) if steps <= LONGEST_CONSTANT.into() => {
                self.delay(Bit::TRUE, steps as u32)
            }
            (_, Some((of, 0))) => !self.clock(of).within,
            (_, Some((of, 1))) => {
                let clock = self.clock(of);
                self.machine.bdd.or(clock.last, !clock.within)
            }
            _ => {
                let mask = self.machine.input();
                let before = self.delay(mask, 1);
                self.machine.require(before, mask);
                mask
            }
        };
        self.masks.insert(amount, mask);
        mask
    }

    /// A constant whose lowest bit is at the first step at which `mask` holds.
    fn constant(&mut self, value: i128, mask: Bit) -> Bit {
        (0..bits(value)).fold(Bit::FALSE, |lower, at| {
            let is_reached = self.delay(mask, at);
            self.machine.bdd.ite(is_reached, Bit::of(value >> at & 1 != 0), lower)
        })
    }

    fn stream(&mut self, term: Term<'t>) -> Bit {
        if let Some(&known) = self.streams.get(&term) {
            return known;
        }
        let bit = self.computed(term).unwrap_or_else(|| self.machine.input());
        self.streams.insert(term, bit);
        bit
    }

    fn computed(&mut self, term: Term<'t>) -> Option<Bit> {
        let (kind, a, b) = (term.kind(), term.arg(0), term.arg(1));
        let short = |it: Term<'t>| it.value().filter(|&value| bits(value) <= LONGEST_CONSTANT);
        Some(match kind {
            Kind::Const(_) => self.constant(short(term)?, Bit::TRUE),
            Kind::Least => self.clock(term.width()).last,
            _ if kind.is_gate() => {
                let args: Vec<_> = term.args().map(|arg| self.stream(arg)).collect();
                self.gate(kind, &args)
            }
            Kind::Ite => {
                let (test, yes, no) =
                    (self.truth(a, true), self.stream(b), self.stream(term.arg(2)));
                self.machine.bdd.ite(test, yes, no)
            }
            Kind::Add | Kind::Sub => {
                let (a, b, takes) = (self.stream(a), self.stream(b), kind == Kind::Sub);
                let b = if takes { !b } else { b };
                let differ = self.machine.bdd.xor(a, b);
                let next = |machine: &mut Machine, carry| machine.bdd.ite(differ, carry, a);
                let carry = self.fold(term.width(), Bit::of(takes), next);
                self.machine.bdd.xor(differ, carry)
            }
            Kind::Mul => self.stream(as_sum(a, b.value()?)?),
            Kind::Shl if let Some(steps) = short_amount(b) => {
                let bit = self.stream(a);
                self.delay(bit, steps)
            }
            Kind::Shl => {
                let mask = self.mask(b);
                short(a).map(|value| self.constant(value, mask)).unwrap_or_else(|| {
                    let any = self.machine.input();
                    self.machine.bdd.and(mask, any)
                })
            }
            Kind::LShr | Kind::AShr => self.ahead(a, short_amount(b)?, kind == Kind::AShr),
            Kind::Trunc => self.stream(a),
            Kind::ZExt | Kind::SExt if !a.is_bool() => {
                let (bit, clock) = (self.stream(a), self.clock(a.width()));
                let sign =
                    (kind == Kind::SExt).then(|| self.fold(a.width(), Bit::FALSE, |_, _| bit));
                self.machine.bdd.ite(clock.within, bit, sign.unwrap_or(Bit::FALSE))
            }
            _ => return None,
        })
    }

    /// A shift to the right. Each bit is guessed, and checked when its turn comes.
    fn ahead(&mut self, value: Term<'t>, steps: u32, signed: bool) -> Bit {
        let fill = if signed { self.truth(value.sign(), true) } else { Bit::FALSE };
        let (bit, guess) = (self.stream(value), self.machine.input());
        let mut due = guess;
        for _ in 0..steps {
            due = self.fold(value.width(), fill, |_, _| due);
            self.accepted.push(!self.machine.bdd.xor(due, fill));
        }
        let (is_due, clock) = (self.delay(Bit::TRUE, steps), self.clock(value.width()));
        let (checked, differ) =
            (self.machine.bdd.and(is_due, clock.within), self.machine.bdd.xor(due, bit));
        self.machine.require(checked, !differ);
        guess
    }
}

fn short_amount(amount: Term<'_>) -> Option<u32> {
    amount.unsigned().filter(|&steps| steps <= LONGEST_SHIFT).map(|steps| steps as u32)
}

/// A product by a small number, by doubling and adding.
fn as_sum(term: Term<'_>, times: i128) -> Option<Term<'_>> {
    Some(match times {
        _ if bits(times) > LONGEST_SHIFT as u32 => return None,
        0 => term.like(0),
        -1 => term.negated(),
        _ => (as_sum(term, times >> 1)? << term.like(1)) + (term & term.like(-(times & 1))),
    })
}
