//! Runs rules straight from their typed form, with the same meaning as the code generated for them.

mod explain;
mod run;

use ops::Op;
use rules_dsl::reading::{Reading, readings};
use rules_dsl::rule::{NodeKind, Rule};

use crate::rules::Keep;
use crate::{Cx, Host, RuleInfo, Rules};
pub use explain::{NearMatch, Obstacle};

/// Rules that were loaded at run time. They are tried in the order in which they were added.
#[derive(Clone, Default)]
pub struct Interpreter {
    /// By root operation.
    rules: Vec<Vec<Loaded>>,
}

#[derive(Clone)]
struct Loaded {
    name: String,
    file: String,
    line: u32,
    rule: Rule,
    readings: Vec<Reading>,
}

impl Loaded {
    fn info(&self) -> RuleInfo<'_> {
        RuleInfo { name: &self.name, file: &self.file, line: self.line }
    }
}

impl<'a> RuleInfo<'a> {
    /// Names a rule of the file called `file`.
    pub fn of(file: &'a str, written: &'a rules_dsl::Written) -> Self {
        RuleInfo { name: &written.name, file, line: written.line as u32 }
    }
}

impl Interpreter {
    /// Adds one rule, or one member of a family.
    pub fn add(&mut self, info: RuleInfo<'_>, rule: Rule) {
        let NodeKind::Inst(root) = &rule[rule.root].kind else { return };
        let (op, readings) = (root.op, readings(&rule));
        let (name, file) = (info.name.to_owned(), info.file.to_owned());
        self.rules.resize_with(Op::ALL.len(), Vec::new);
        self.rules[op as usize].push(Loaded { name, file, line: info.line, rule, readings });
    }

    /// Adds the rules of a file, as [`rules_dsl::load`] gives them. Those that have errors are left out.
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
}
