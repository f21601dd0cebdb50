//! The rules that are there already.

use combiner_runtime::{Only, RuleInfo};
use lint::AnyRules;
use search::Finding;

use crate::specimen::Specimen;

/// The built-in rules and folds, less some rules.
pub struct Library {
    /// Names of rules and of topics, sorted.
    pub(crate) without: Vec<String>,
}

impl Library {
    /// Fails if a name is that of no rule and no topic.
    pub fn without(names: &[String]) -> Result<Library, String> {
        let is_known =
            |name: &&String| patterns::Library::RULES.iter().any(|it| it.is_called(name));
        if let Some(name) = names.iter().find(|name| !is_known(name)) {
            return Err(format!("the library has no rule or topic named `{name}`"));
        }
        let mut without = names.to_vec();
        without.sort();
        Ok(Library { without })
    }

    pub(crate) fn with<T>(&self, run: impl FnOnce(&AnyRules<'_>) -> T) -> T {
        let is_kept = |rule: &RuleInfo<'_>| !self.without.iter().any(|name| rule.is_called(name));
        run(&Only::new(patterns::for_llvm(), is_kept))
    }

    /// Whether it makes the source of a finding any cheaper.
    pub(crate) fn does(&self, finding: &Finding) -> bool {
        let specimen = Specimen::of(&finding.source());
        self.with(|rules| specimen.rewritten(rules, true)).is_none_or(|it| it.saved > 0)
    }
}
