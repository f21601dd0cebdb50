//! Random functions, made of instances of rules and of the shapes that the folds look for.

mod bits;
mod expression;
mod flow;
mod idioms;
mod relations;
mod shuffles;
mod symbolic;

use rules_dsl::rule::Rule;

use eval::Pick;
use lint::draft::{Draft, Val};
use lint::{Instances, Variety};

/// A seeded generator of valid functions that leans toward the patterns of some rules.
pub struct Generator<'a> {
    instances: Vec<Instances<'a>>,
}

/// One function in the making.
struct Author<'a> {
    instances: &'a [Instances<'a>],
    draft: Draft,
    /// The values that nothing may use yet.
    loose: Vec<Val>,
    /// How many more branches there may be.
    branches: u32,
}

impl<'a> Generator<'a> {
    /// A generator for these rules, of which there may be none.
    pub fn new(rules: impl IntoIterator<Item = &'a Rule>) -> Generator<'a> {
        Generator { instances: rules.into_iter().map(Instances::of).collect() }
    }

    /// A module of one function, `@f`.
    pub fn function(&self, seed: u64) -> String {
        let mut draft = Draft::new(seed);
        draft.pointer_width = draft.rng.among(&[64, 64, 64, 32]);
        let vectors = draft.rng.one_in(5);
        draft.pick_types(vectors);
        let mut author =
            Author { instances: &self.instances, draft, loose: Vec::new(), branches: 2 };
        for _ in 0..author.draft.rng.among(&[0, 1, 1, 1, 2, 2, 3]) {
            author.piece();
        }
        let result = author.piece();
        author.loose.pop();
        author.observe_loose(0);
        author.draft.finish(&result)
    }
}

impl Author<'_> {
    /// Adds a few instructions, mostly on the values that are there, and gives the last.
    fn piece(&mut self) -> Val {
        let made = match self.draft.rng.u32(..16) {
            0..8 => self.instance(),
            8..11 => self.idiom(),
            11 | 12 if self.branches > 0 => Some(self.flow()),
            _ => None,
        };
        let value = made.unwrap_or_else(|| {
            let (ty, depth) = (self.any_type(), self.draft.rng.among(&[1, 1, 2, 2, 3]));
            self.computed(ty, depth)
        });
        self.loose.push(value.clone());
        value
    }

    fn instance(&mut self) -> Option<Val> {
        let instances = self.draft.rng.choice(self.instances)?;
        (0..3).find_map(|_| instances.add_to(&mut self.draft, Variety::ALL, true))
    }

    /// Keeps alive the loose values after the first `kept`.
    fn observe_loose(&mut self, kept: usize) {
        for value in self.loose.split_off(kept) {
            if !self.draft.is_used(&value) {
                self.draft.observe(&value);
            }
        }
    }
}
