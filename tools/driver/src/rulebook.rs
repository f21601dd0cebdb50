//! The rules of one run: a user's, and then the library's.

use combiner_runtime::{Combiner, FOLDS, Host, Interpreter, Outcome, RuleInfo, Rules};
use patterns::Library;

use crate::rule_files::{self, RuleFile};
use crate::{Options, Prover, Refusal};

/// Rules that may run: each is proved, or the options waive that.
pub struct Rulebook {
    loaded: Vec<RuleFile>,
    extra: Interpreter,
    has_builtin: bool,
}

impl Rulebook {
    /// Reads the rules that the options name, and has them proved.
    pub fn load(options: &Options, prover: &Prover) -> Result<Rulebook, Refusal> {
        let mut loaded = rule_files::load(&options.rules)?;
        if !options.unproved {
            prover.admit(&mut loaded, "run")?;
        }
        rule_files::warn_of_ruleless(&loaded);
        let mut extra = Interpreter::default();
        loaded.iter().for_each(|(source, rules)| extra.add_all(&source.name, rules));
        let book = Rulebook { loaded, extra, has_builtin: !options.no_builtin };
        let is_known = |name: &String| book.listed(true).any(|rule| rule.is_called(name));
        match options.inspect.disable.iter().find(|name| !is_known(name)) {
            Some(name) => Err(format!("--disable: there is no rule or fold named `{name}`").into()),
            None => Ok(book),
        }
    }

    /// Every rule and fold that could fire.
    pub fn active(&self) -> impl Iterator<Item = RuleInfo<'_>> {
        self.listed(self.has_builtin)
    }

    fn listed(&self, builtin: bool) -> impl Iterator<Item = RuleInfo<'_>> {
        let extra = (self.loaded.iter())
            .flat_map(|(source, rules)| rules.iter().map(|rule| RuleInfo::of(&source.name, rule)));
        extra.chain(Library::RULES.iter().chain(FOLDS).copied().filter(move |_| builtin))
    }

    /// A combiner with the folds, unless they are turned off.
    pub fn combiner<V: Copy + Eq + std::fmt::Debug>(&self) -> Combiner<V> {
        Combiner::new().with_folds(self.has_builtin)
    }

    /// Gives `run` the rules to try. `library` is the built-in ones, as compiled for the host.
    pub fn with<H: Host, T>(
        &self,
        library: &dyn Rules<H>,
        run: impl FnOnce(&dyn Rules<H>) -> T,
    ) -> T {
        let both = (&self.extra, self.has_builtin.then_some(library));
        run(if self.loaded.is_empty() && self.has_builtin { library } else { &both })
    }
}

/// What to say of a run that was stopped in the function `name`.
pub fn cycle_warning(name: &str, outcome: &Outcome) -> String {
    let (steps, rules) = (outcome.steps, outcome.cycle.as_deref().unwrap_or_default().join("`, `"));
    format!(
        "stopped in @{name} after {steps} rewrites: these rules cycle: `{rules}`\n  \
         = note: the function is valid, but not fully optimised; `peep check` shows the cycle"
    )
}
