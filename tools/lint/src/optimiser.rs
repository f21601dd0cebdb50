//! From the text of a module to its optimised text.

use combiner_runtime::{Combiner, Observer, Rewrite, RuleInfo, Rules};
use llvm_text::{Error, Function, Module};

/// Rules that apply to the functions of any module.
pub type AnyRules<'a> = dyn for<'m> Rules<Function<'m>> + Sync + 'a;

/// A way to run the combiner.
#[derive(Clone, Copy)]
pub struct Optimiser<'a> {
    /// The rules.
    pub rules: &'a AnyRules<'a>,
    /// Whether the folds that are written in Rust run too.
    pub folds: bool,
    /// The name of the only rule or fold that may fire.
    pub only: Option<&'a str>,
}

/// What became of a module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Optimised {
    /// Its text.
    pub text: String,
    /// The name of each rule or fold, each time that it fired.
    pub fired: Vec<String>,
    /// If the fuel ran out, the rules that fired last.
    pub cycle: Option<Vec<String>>,
}

struct Recorder<'a> {
    only: Option<&'a str>,
    made: Optimised,
}

impl Observer for Recorder<'_> {
    fn allows(&mut self, rule: &RuleInfo<'_>) -> bool {
        self.only.is_none_or(|name| name == rule.name)
    }

    fn fired(&mut self, rule: &RuleInfo<'_>, _: Rewrite) {
        self.made.fired.push(rule.name.into());
    }
}

impl<'a> Optimiser<'a> {
    /// These rules and every fold.
    pub fn new(rules: &'a AnyRules<'a>) -> Optimiser<'a> {
        Optimiser { rules, folds: true, only: None }
    }

    /// Optimises every function.
    pub fn run(&self, text: &str) -> Result<Optimised, Error> {
        Ok(self.run_keeping(&Module::parse(text.as_bytes())?, false)?.0)
    }

    /// The same, and with `keep`, the last function as it was read.
    pub fn run_keeping<'m>(
        &self,
        module: &'m Module<'m>,
        keep: bool,
    ) -> Result<(Optimised, Option<Function<'m>>), Error> {
        let state = || (Recorder { only: self.only, made: Optimised::default() }, None);
        let mut output = module.rewrite(1, state, |(recorder, kept), function| {
            *kept = keep.then(|| function.clone());
            let mut combiner = Combiner::new().with_folds(self.folds);
            let outcome = combiner.run_observed(function, self.rules, recorder);
            recorder.made.cycle = recorder.made.cycle.take().or(outcome.cycle);
        })?;
        let text = String::from_utf8_lossy(&output.to_bytes()).into_owned();
        let (made, kept) =
            output.states.pop().map(|(recorder, kept)| (recorder.made, kept)).unwrap_or_default();
        Ok((Optimised { text, ..made }, kept))
    }
}
