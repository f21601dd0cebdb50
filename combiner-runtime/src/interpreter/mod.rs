//! Runs rules straight from their typed form, with the same meaning as the code generated for them.

mod explain;
mod run;
mod survey;

use ops::{Contract, Op};
use rules_dsl::reading::{Reading, readings};
use rules_dsl::rule::{NodeKind, Rule};

use crate::rules::Keep;
use crate::{Cx, Host, RuleInfo, Rules};
pub use explain::{NearMatch, Obstacle};
pub use survey::{Hindrance, Sighting};

/// Rules that were loaded at run time. They are tried in the order in which they were added.
#[derive(Clone, Default)]
pub struct Interpreter {
    /// By root operation.
    rules: Vec<Vec<Loaded>>,
    cases: Vec<Loaded>,
}

#[derive(Clone)]
struct Loaded {
    name: String,
    file: String,
    line: u32,
    rule: Rule,
    readings: Vec<Reading>,
    /// See [`Interpreter::add_probe`].
    is_probe: bool,
    is_trade: bool,
}

impl Loaded {
    fn new(info: RuleInfo<'_>, rule: Rule, is_probe: bool) -> Loaded {
        let (name, file, readings) = (info.name.to_owned(), info.file.to_owned(), readings(&rule));
        let is_trade = is_probe || rule.is_trade();
        Loaded { name, file, line: info.line, rule, readings, is_probe, is_trade }
    }

    fn info(&self) -> RuleInfo<'_> {
        RuleInfo { name: &self.name, file: &self.file, line: self.line }
    }
}

impl<'a> RuleInfo<'a> {
    /// Names a rule of the file called `file`.
    #[doc(hidden)]
    pub fn of(file: &'a str, written: &'a rules_dsl::Written) -> Self {
        RuleInfo { name: &written.name, file, line: written.line as u32 }
    }
}

impl Interpreter {
    /// Adds the rules in `text`, which messages and traces call `file`. It does not prove them.
    ///
    /// ```
    /// let mut rules = combiner_runtime::Interpreter::default();
    /// assert_eq!(rules.load("good.opt", "%r = add %x, 0\n=>\n%r = %x"), Ok(()));
    /// assert!(rules.load("bad.opt", "%r = ad %x, 0\n=>\n%r = %x").unwrap_err().contains("bad.opt:1"));
    /// ```
    ///
    /// # Errors
    ///
    /// If any rule is bad, none is added, and the message quotes each bad one.
    pub fn load(&mut self, file: &str, text: &str) -> Result<(), String> {
        let source = rules_dsl::Source::new(file, text);
        let rules = rules_dsl::load(&source);
        let faults: Vec<String> = rules_dsl::faults(&source, &rules).collect();
        if !faults.is_empty() {
            return Err(faults.join("\n"));
        }
        self.add_all(file, &rules);
        Ok(())
    }

    /// Adds one rule, or one member of a family.
    #[doc(hidden)]
    pub fn add(&mut self, info: RuleInfo<'_>, rule: Rule) {
        let loaded = Loaded::new(info, rule, false);
        match loaded.rule.contracts.case {
            Some(_) => self.cases.push(loaded),
            None => self.file(loaded),
        }
    }

    /// For a case, adds a rule that tries it out. Wherever the instructions that spell out its
    /// contract stand in a function, the rule asks the cases of that name for an answer.
    #[doc(hidden)]
    pub fn add_probe(&mut self, info: RuleInfo<'_>, rule: &Rule) {
        if rule.contracts.case.is_some() {
            self.file(Loaded::new(info, rule.clone(), true));
        }
    }

    fn file(&mut self, loaded: Loaded) {
        if let NodeKind::Inst(root) = &loaded.rule[loaded.rule.root].kind {
            self.rules.resize_with(Op::ALL.len(), Vec::new);
            self.rules[root.op as usize].push(loaded);
        }
    }

    /// Adds the rules of a file, as [`rules_dsl::load`] gives them. Those that have errors are left out.
    #[doc(hidden)]
    pub fn add_all(&mut self, file: &str, rules: &[rules_dsl::Written]) {
        for written in rules {
            let info = RuleInfo::of(file, written);
            written.members.iter().flatten().for_each(|rule| self.add(info, rule.clone()));
        }
    }
}

impl<H: Host> Rules<H> for Interpreter {
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value, keep: Keep<'_>) -> bool {
        let mut candidates = self.rules.get(cx.op(root) as usize).into_iter().flatten();
        candidates.any(|loaded| {
            let info = loaded.info();
            cx.plans(root, &|cx, root| run::run(cx, loaded, root).ok())
                && keep(&info)
                && cx.commit(&info)
        })
    }

    fn answer(
        &self,
        cx: &mut Cx<'_, H>,
        contract: Contract,
        keep: Keep<'_>,
    ) -> Option<RuleInfo<'_>> {
        let answers =
            |loaded: &&Loaded| loaded.rule.contracts.case.iter().any(|it| it.contract == contract);
        let mut cases = self.cases.iter().filter(answers);
        cases.find(|loaded| keep(&loaded.info()) && run::answer(cx, loaded)).map(Loaded::info)
    }
}
