//! Which engines are tried on a query, in which order, and how hard.

use std::time::Instant;

use rustc_hash::FxHashSet;

use super::{Answer, Credits, Engine, Engines, amounts, diagram, forms, search};

use crate::term::{Kind, Term, smtlib};

/// The tries that may fail in one batch of typings. It bounds the time that a rule can take.
const PATIENCE: usize = 400;
/// Once this many tries at general forms have failed, new forms are not tried.
const MAX_FAILED_FORMS: usize = 24;
/// The steps of a first try with the diagrams, which settles most queries.
const GLANCE: u64 = 30_000;
/// The rungs before this one cost less than a long search for a model by testing.
const FIRST_DEAR: usize = 2;
/// From this rung on, a try may take a tenth of a second.
const FIRST_LONG: usize = 7;

#[derive(Clone, Copy, Debug)]
enum Rung {
    /// The query's integer form, for all the widths at which it reads alike.
    Form,
    At(Engine),
}

use Rung::{At, Form};

/// The tries at a query, with their efforts. Each has another random seed, since Z3's luck with
/// integers varies so much that several short tries beat one long one.
const RUNGS: [(Rung, u32); 31] = [
    (Form, 40_000),
    (At(Engine::Diagrams), 400_000),
    (Form, 100_000),
    (Form, 100_000),
    (At(Engine::Lemmas), 2_000_000),
    (At(Engine::Functions), 300_000),
    (At(Engine::Opaque), 300_000),
    (At(Engine::Bits), 300_000),
    (Form, 300_000),
    (Form, 300_000),
    (Form, 300_000),
    (At(Engine::Integers), 30_000),
    (At(Engine::Diagrams), 3_000_000),
    (At(Engine::Integers), 100_000),
    (At(Engine::Integers), 100_000),
    (At(Engine::Functions), 3_000_000),
    (At(Engine::Opaque), 3_000_000),
    (At(Engine::Bits), 3_000_000),
    (Form, 1_000_000),
    (Form, 1_000_000),
    (Form, 1_000_000),
    (At(Engine::Diagrams), 16_000_000),
    (At(Engine::Integers), 300_000),
    (At(Engine::Integers), 300_000),
    (At(Engine::Integers), 300_000),
    (At(Engine::Integers), 300_000),
    (At(Engine::Bits), 30_000_000),
    (At(Engine::Integers), 1_000_000),
    (At(Engine::Integers), 1_000_000),
    (At(Engine::Integers), 1_000_000),
    (At(Engine::Diagrams), 60_000_000),
];

/// How hard a query is tried.
#[derive(Clone, Copy)]
pub struct Limits {
    /// How many of the rungs may be climbed.
    pub rungs: usize,
    pub deadline: Option<Instant>,
    /// Whether like queries follow at other widths, so that it pays to settle them all at once.
    pub has_other_widths: bool,
}

impl Limits {
    pub const NONE: Limits = Limits { rungs: RUNGS.len(), deadline: None, has_other_widths: true };
    /// The rungs that take at most about a tenth of a second each.
    pub const SHORT: usize = FIRST_LONG + 1;

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// What has been learnt of the engines from earlier queries of the same rule.
pub struct Ladder<'p> {
    engines: &'p Engines,
    pub limits: Limits,
    patience: usize,
    failed_forms: FxHashSet<u64>,
    /// The rung that settled the last hard query, which is likely to settle the next.
    favourite: Option<usize>,
}

impl<'p> Ladder<'p> {
    pub fn new(engines: &'p Engines, limits: Limits) -> Ladder<'p> {
        Ladder {
            engines,
            limits,
            patience: PATIENCE,
            failed_forms: FxHashSet::default(),
            favourite: None,
        }
    }

    /// The answer, and the engines that gave it.
    pub fn climb(&mut self, query: Term<'_>) -> (Answer, Credits) {
        let z3_only = self.engines.z3_only;
        // A form that Z3 has seen costs less to look up than even a glance does.
        if let Some(rung) = self.favourite
            && let (Form, effort) = RUNGS[rung]
            && self.engines.forms.is_ruled_out(query, effort, rung as u32)
        {
            return (Answer::Unsat, Credits::Z3_INTEGERS);
        }
        if !z3_only
            && let answer @ (Answer::Sat(_) | Answer::Unsat) = diagram::decide(query, GLANCE, 12)
        {
            return (answer, Credits::DIAGRAMS);
        }
        // Real roundings are dear for Z3 to find a model of, and a model proves nothing.
        let mut untested =
            !z3_only || query.parts().iter().any(|part| matches!(part.kind(), Kind::Float(_)));
        for rung in self.order(query) {
            if self.limits.is_late() {
                break;
            }
            let is_dear = rung >= FIRST_DEAR
                && (Some(rung) != self.favourite
                    || !matches!(RUNGS[rung].0, Form | At(Engine::Lemmas | Engine::Diagrams)));
            if is_dear
                && std::mem::take(&mut untested)
                && let Some(model) = search::sample(query, 600)
            {
                return (Answer::Sat(model), Credits::SAMPLING);
            }
            let answer = self.step(rung, query);
            if !matches!(answer, Answer::Unknown) {
                self.favourite = Some(rung).filter(|_| !is_narrow(query)).or(self.favourite);
                let engine =
                    if let At(engine) = self.kind(rung) { engine } else { Engine::Integers };
                return (answer, engine.credits());
            }
        }
        (Answer::Unknown, Credits::empty())
    }

    /// With Z3 alone, its own rewriting takes the place of our laws and our diagrams.
    fn kind(&self, rung: usize) -> Rung {
        match RUNGS[rung].0 {
            At(Engine::Opaque) if self.engines.z3_only => At(Engine::Default),
            At(Engine::Diagrams) if self.engines.z3_only && rung >= FIRST_LONG => {
                At(Engine::Amounts)
            }
            kind => kind,
        }
    }

    /// The rungs that suit a query, the likeliest first.
    fn order(&self, query: Term<'_>) -> Vec<usize> {
        let parts = query.parts();
        let is_costly = parts.iter().any(|&part| smtlib::is_costly(part));
        let has_floats = parts.iter().any(|part| matches!(part.kind(), Kind::Float(_)));
        let shifts = amounts::first(&parts).is_some();
        let has_gates = parts.iter().any(|part| {
            part.width() > 1
                && matches!(part.kind(), Kind::And | Kind::Or | Kind::Xor | Kind::Extract(_))
        });
        let is_general = forms::suits(&parts);
        let suits = |&rung: &usize| match self.kind(rung) {
            At(Engine::Integers) => (is_costly || self.engines.z3_only) && !has_floats,
            At(Engine::Bits) => true,
            At(Engine::Functions) => is_costly,
            At(Engine::Default) => is_costly && !has_floats && !is_narrow(query),
            At(Engine::Amounts) => shifts && !has_floats && !is_narrow(query),
            _ if self.engines.z3_only => false,
            Form if !self.limits.has_other_widths => is_general && is_costly,
            // What only picks bits apart takes a short try, or else is better taken as bits.
            Form => is_general && (is_costly || shifts || !has_gates || RUNGS[rung].1 <= 100_000),
            At(Engine::Opaque | Engine::Lemmas) => is_costly,
            At(_) => true,
        };
        let mut order: Vec<_> = (0..self.limits.rungs).filter(suits).collect();
        let is_narrow = is_narrow(query);
        order.sort_by_key(|&rung| match RUNGS[rung] {
            // A narrow query has a form of its own, and is small as bits.
            (Form, _) if is_narrow => 3,
            // One short try may save a long one at every width that is left.
            (Form, ..=100_000) if self.favourite.is_some_and(|it| it >= FIRST_LONG) => 1,
            _ if Some(rung) == self.favourite => 1 - u8::from(matches!(RUNGS[rung].0, Form)),
            _ => 2,
        });
        order
    }

    fn step(&mut self, rung: usize, query: Term<'_>) -> Answer {
        let (kind, effort, seed) = (self.kind(rung), RUNGS[rung].1, rung as u32);
        match kind {
            Form if self.failed_forms.len() < MAX_FAILED_FORMS || self.favourite == Some(rung) => {
                match self.engines.forms.rule_out(query, effort, seed) {
                    Ok(()) => return Answer::Unsat,
                    Err(form) => self.failed_forms.insert(form),
                };
                Answer::Unknown
            }
            At(engine) if self.patience > 0 || rung < FIRST_DEAR => {
                let answer = engine.run_until(query, &[], effort, seed, self.limits.deadline);
                self.patience -=
                    usize::from(matches!(answer, Answer::Unknown) && rung >= FIRST_DEAR);
                answer
            }
            _ => Answer::Unknown,
        }
    }
}

fn is_narrow(query: Term<'_>) -> bool {
    query.variables().iter().all(|var| var.width() < 6)
}
