//! Running a function down each of its paths.

use std::cell::RefCell;

use crate::store::Term;

/// The results of a function, under the conditions that it branched on.
#[derive(Clone, PartialEq)]
pub enum Tree<T> {
    Leaf(T),
    Fork(Term, Box<[Tree<T>; 2]>),
}

/// One run.
#[derive(Default)]
struct Run {
    /// The answers to give first. After those, each is yes.
    script: Vec<bool>,
    taken: Vec<(Term, bool)>,
}

/// A formula, and the conditions under which it must hold.
pub type Duty = (Vec<Term>, Term);

thread_local! {
    /// The runs under way, each inside the one before.
    static RUNS: RefCell<Vec<Run>> = RefCell::default();
    /// What must hold for nothing that has run to overflow or divide by zero.
    pub static DUTIES: RefCell<Vec<Duty>> = RefCell::default();
}

fn literal(&(condition, truth): &(Term, bool)) -> Term {
    if truth { condition } else { !condition }
}

/// The value of `condition` on this path.
pub fn decide(condition: Term) -> bool {
    if let Some(value) = condition.value() {
        return value != 0;
    }
    RUNS.with_borrow_mut(|runs| {
        let run = runs.last_mut().expect("a branch is taken only while exploring");
        let known = run.taken.iter().map(literal).find(|&it| it == condition || it == !condition);
        known.map(|known| known == condition).unwrap_or_else(|| {
            let truth = run.script.get(run.taken.len()).copied().unwrap_or(true);
            run.taken.push((condition, truth));
            truth
        })
    })
}

/// Notes that the code would panic unless `condition` holds on this path.
pub fn must(condition: Term) {
    if condition.value() != Some(1) {
        let path = |runs: &Vec<Run>| runs.iter().flat_map(|it| &it.taken).map(literal).collect();
        DUTIES.with_borrow_mut(|duties| duties.push((RUNS.with_borrow(path), condition)));
    }
}

pub fn explore<T>(function: impl Fn() -> T) -> Tree<T> {
    explore_after(&function, vec![])
}

fn explore_after<T>(function: &dyn Fn() -> T, script: Vec<bool>) -> Tree<T> {
    let given = script.len();
    RUNS.with_borrow_mut(|runs| runs.push(Run { script, taken: vec![] }));
    let leaf = Tree::Leaf(function());
    let taken = RUNS.with_borrow_mut(Vec::pop).expect("it was pushed").taken;
    (given..taken.len()).rev().fold(leaf, |yes, at| {
        let script = taken[..at].iter().map(|it| it.1).chain([false]).collect();
        Tree::Fork(taken[at].0, Box::new([yes, explore_after(function, script)]))
    })
}

impl<T> Tree<T> {
    pub fn fold<U>(&self, leaf: &impl Fn(&T) -> U, fork: &impl Fn(Term, U, U) -> U) -> U {
        match self {
            Tree::Leaf(value) => leaf(value),
            Tree::Fork(on, arms) => fork(*on, arms[0].fold(leaf, fork), arms[1].fold(leaf, fork)),
        }
    }

    /// With each result changed, and without the forks that then make no difference.
    pub fn map<U: PartialEq>(&self, change: impl Fn(&T) -> U) -> Tree<U> {
        let fork = |on, yes, no| if yes == no { yes } else { Tree::Fork(on, Box::new([yes, no])) };
        self.fold(&|value| Tree::Leaf(change(value)), &fork)
    }

    /// Each result, after the conditions on the way to it.
    pub fn paths(&self) -> Vec<(Vec<Term>, &T)> {
        match self {
            Tree::Leaf(value) => vec![(vec![], value)],
            Tree::Fork(on, arms) => {
                let sides = [*on, !*on].into_iter().zip(arms.iter());
                let paths = sides.flat_map(|(on, arm)| {
                    arm.paths().into_iter().map(move |(rest, it)| ([vec![on], rest].concat(), it))
                });
                paths.collect()
            }
        }
    }
}
