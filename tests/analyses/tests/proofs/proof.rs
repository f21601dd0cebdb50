//! Showing that a formula follows from some facts.
//!
//! A query may leave facts out, and may put a variable in place of a term. Either can only make it
//! harder to rule out, so a proof by parts that is badly cut fails, and proves nothing false.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use verify::formulas::{Answer, Kind};

use crate::engines::{CHEAP, Try, decide};
use crate::store::{NOTES, Term, shape, sight, terms, var};

thread_local! {
    /// By the shape of a goal, those of the facts that have been enough for it. They outlast a width.
    static CORES: RefCell<FxHashMap<u64, Vec<Vec<u64>>>> = RefCell::default();
}

#[derive(Clone, Default)]
pub struct Proof {
    pub name: String,
    /// The numbers that operations are applied to, as opposed to the bounds on them.
    pub members: Vec<Term>,
    /// Each is tried with a goal that has all its variables, but for members.
    pub facts: Vec<Term>,
    /// That the operation is defined. Like a condition, it is used only if it is needed.
    pub defined: Option<Term>,
    /// Terms of which only the facts may be used.
    pub hidden: Vec<Term>,
    /// Facts that only the engine for integers needs, and so are not left out where it is not used.
    pub hints: Vec<Term>,
    /// The engine to try first.
    pub engine: Option<Try>,
}

impl Proof {
    pub fn new(name: impl Into<String>) -> Proof {
        Proof { name: name.into(), ..Proof::default() }
    }

    pub fn assume(&mut self, fact: Term) {
        self.facts.extend(fact.conjuncts());
    }

    /// Shows `step`, and then knows it.
    pub fn derive(&mut self, step: Term) {
        step.conjuncts().into_iter().for_each(|part| self.show(&[], part));
        self.assume(step);
    }

    /// Shows `hint`, and keeps it as one.
    pub fn hint(&mut self, hint: Term) {
        self.show(&[], hint);
        self.hints.push(hint);
    }

    /// Panics unless `goal` holds wherever the facts and `conditions` do.
    pub fn show(&self, conditions: &[Term], goal: Term) {
        if goal.value() == Some(1) {
            return;
        }
        let conditions = conditions.iter().chain(&self.defined).flat_map(|it| it.conjuncts());
        let conditions: Vec<_> = conditions.collect();
        let all = [&conditions[..], &self.facts].concat();
        let cores = CORES.with_borrow(|cores| cores.get(&shape(goal)).cloned().unwrap_or_default());
        let shapes: Vec<_> = all.iter().map(|&it| shape(it)).collect();
        for core in cores.iter().rev().filter(|core| core.iter().all(|it| shapes.contains(it))) {
            let used = all.iter().zip(&shapes).filter(|it| core.contains(it.1));
            let used: Vec<_> = used.map(|it| *it.0).collect();
            if matches!(self.ask(&used, goal), Answer::Unsat) {
                return;
            }
            CORES
                .with_borrow_mut(|all| all.entry(shape(goal)).or_default().retain(|it| it != core));
        }
        if let Some(used) = self.core(&conditions, goal) {
            let core = used.iter().map(|&it| shape(it)).collect();
            CORES.with_borrow_mut(|cores| cores.entry(shape(goal)).or_default().push(core));
            return;
        }
        match decide(!goal & terms().all(all), shape(goal), None) {
            Answer::Unsat => {}
            answer => self.fail(answer),
        }
    }

    /// The same, by one query with all the facts.
    pub fn show_at_once(&self, goal: Term) {
        match self.ask(&self.facts, goal) {
            Answer::Unsat => {}
            answer => self.fail(answer),
        }
    }

    /// Few facts that show the goal: those about what is in sight, and each other that a model breaks.
    fn core(&self, conditions: &[Term], goal: Term) -> Option<Vec<Term>> {
        let mut seen = self.members.iter().fold(sight(goal), |all, &it| all | sight(it));
        let mut used = vec![];
        loop {
            let in_sight = self.facts.iter().filter(|&&it| sight(it) & !seen == 0);
            used.extend(in_sight.filter(|it| !used.contains(*it)).collect::<Vec<_>>());
            let model = match self.ask(&used, goal) {
                Answer::Unsat => break,
                Answer::Sat(model) => Some(model),
                Answer::Unknown => None,
            };
            let is_broken = |&it: &Term| {
                !used.contains(&it)
                    && model.as_ref().is_none_or(|model| !model.holds(self.hide(it)))
            };
            let next = [conditions, &self.facts].into_iter().find_map(|candidates| {
                let broken = candidates.iter().copied().filter(is_broken);
                broken.min_by_key(|&it| (sight(it) & !seen).count_ones())
            })?;
            seen |= sight(next);
            used.push(next);
        }
        if goal.variables().iter().all(|it| it.width() <= CHEAP) {
            for at in (0..used.len()).rev() {
                let fewer = [&used[..at], &used[at + 1..]].concat();
                if matches!(self.ask(&fewer, goal), Answer::Unsat) {
                    used = fewer;
                }
            }
        }
        Some(used)
    }

    fn hide(&self, formula: Term) -> Term {
        let masks = self.hidden.iter().enumerate().filter(|it| it.1.value().is_none());
        let masks = masks.map(|(at, &it)| (it, var(&format!("hidden {at}"), it.width())));
        if self.hidden.is_empty() { formula } else { formula.replace(masks) }
    }

    fn query(&self, used: &[Term], goal: Term) -> Term {
        let seen = used.iter().fold(sight(goal), |all, &it| all | sight(it));
        let mut used = used.to_vec();
        used.extend(self.hints.iter().filter(|&&it| sight(it) & !seen == 0));
        used.sort_by_key(|&it| shape(it));
        self.hide(!goal & terms().all(used))
    }

    fn ask(&self, used: &[Term], goal: Term) -> Answer {
        decide(self.query(used, goal), shape(goal), self.engine)
    }

    fn fail(&self, answer: Answer) -> ! {
        let Answer::Sat(model) = answer else { panic!("{}: not proved", self.name) };
        let mut values: Vec<_> = NOTES.with_borrow(|notes| {
            let values = notes.variables.iter().map(|(name, &it)| (&name.0, model.eval(it)));
            values
                .filter(|it| it.1 != 0)
                .map(|(name, bits)| format!("{name} = {bits:#x}"))
                .collect()
        });
        values.sort();
        panic!("{}: refuted, with these and all else 0: {}", self.name, values.join(", "))
    }
}

/// Proves a formula of any values as wide as `args`, and gives it for `args`. The proof is handed to
/// `statement`, to add steps to.
pub fn law<const K: usize>(
    name: &'static str,
    args: [Term; K],
    statement: impl Fn(&mut Proof, [Term; K]) -> Term,
) -> Term {
    let key = ([name, std::any::type_name_of_val(&statement)], args.to_vec());
    if let Some(known) = NOTES.with_borrow(|notes| notes.laws.get(&key).copied()) {
        return known;
    }
    let any: [Term; K] = std::array::from_fn(|at| var(&format!("{name} {at}"), args[at].width()));
    let mut proof = Proof::new(format!("the law of {name}, at i{}", args[0].width()));
    proof.members = any.to_vec();
    let formula = statement(&mut proof, any);
    match formula.parts().iter().any(|it| matches!(it.kind(), Kind::Float(_))) {
        // The circuit for rounding is dear to build.
        true => proof.show_at_once(formula),
        false => formula.conjuncts().into_iter().for_each(|part| proof.show(&[], part)),
    }
    let instance = formula.replace(any.into_iter().zip(args));
    NOTES.with_borrow_mut(|notes| notes.laws.insert(key, instance));
    instance
}
