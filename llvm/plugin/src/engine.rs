//! The options in `PEEP_OPTIONS`, and running the combiner as they say.

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;
use std::sync::OnceLock;

use clap::Parser;
use combiner_runtime::{Combiner, Observer, Rewrite, RuleInfo, conformance};
use driver::{Inspector, Prover, Rulebook};
use patterns::Library;

use crate::boundary::{Shim, shim_remark};
use crate::function::Function;
use crate::log_file;
use crate::node::Value;

#[derive(Parser)]
#[command(name = "PEEP_OPTIONS", no_binary_name = true, args_override_self = true)]
struct Options {
    /// Take InstCombine's places in the stock pipelines
    #[arg(long)]
    replace_instcombine: bool,
    /// Run the conformance kit for hosts on each function, which must have an `add`
    #[arg(long, hide = true)]
    check_host: bool,
    #[command(flatten)]
    combine: driver::Options,
}

/// What a process reads once, however many pipelines it builds.
struct Setting {
    options: Options,
    rules: Rulebook,
}

impl Setting {
    fn read(library: &Path) -> Result<Setting, String> {
        let line = std::env::var_os("PEEP_OPTIONS").unwrap_or_default();
        let words = line.to_str().and_then(shlex::split);
        let words = words.ok_or("PEEP_OPTIONS has an unclosed quote, or is not UTF-8")?;
        let options = Options::try_parse_from(words).map_err(|error| {
            format!("PEEP_OPTIONS: {}", error.to_string().trim_start_matches("error: ").trim_end())
        })?;
        options.combine.log_path().map(log_file::check).transpose()?;
        // The path may be a link into an archive or a build folder.
        let prover = Prover::beside(&library.canonicalize().unwrap_or_default());
        let rules = Rulebook::load(&options.combine, &prover).map_err(|it| it.message)?;
        Ok(Setting { options, rules })
    }
}

/// What one pipeline keeps from one function to the next.
pub struct Engine {
    setting: &'static Setting,
    combiner: Combiner<Value>,
    function: Function,
    inspector: Option<Inspector<'static>>,
    has_worked: bool,
}

impl Engine {
    pub fn open(library: &Path) -> Result<Engine, String> {
        static SETTING: OnceLock<Result<Setting, String>> = OnceLock::new();
        let setting = SETTING.get_or_init(|| Setting::read(library)).as_ref()?;
        Ok(Engine {
            setting,
            combiner: setting.rules.combiner(),
            function: Function::new(),
            inspector: setting.options.combine.inspector(),
            has_worked: false,
        })
    }

    pub fn replaces_instcombine(&self) -> bool {
        self.setting.options.replace_instcombine
    }

    /// Combines the shim's function, and says whether it has changed.
    pub fn combine(&mut self, shim: Shim, name: &[u8], remarks: bool) -> Result<bool, String> {
        let Engine { setting: Setting { options, rules }, combiner, function, .. } = self;
        let name = || String::from_utf8_lossy(name);
        self.has_worked = true;
        if !options.combine.function.is_empty() && !options.combine.wants(&name()) {
            return Ok(false);
        }
        function.load(shim);
        if options.check_host {
            conformance::check_structure(function)?;
        }
        self.inspector.iter_mut().for_each(|inspector| inspector.function = name().into());
        let inspector = self.inspector.as_mut().map(|inspector| inspector as &mut dyn Observer);
        let mut run = |function: &mut Function, observer: Option<&mut dyn Observer>| {
            rules.with(&Library, |rules| match observer {
                Some(observer) => combiner.run_observed(function, rules, observer),
                None => combiner.run(function, rules),
            })
        };
        let outcome = if remarks {
            let mut remarks = Remarks { inspector, root: function.root.clone(), all: Vec::new() };
            let outcome = run(function, Some(&mut remarks));
            for (root, rule, place) in &remarks.all {
                shim_remark(function.place_of(*root), rule.as_str().into(), place.as_str().into());
            }
            outcome
        } else {
            run(function, inspector)
        };
        if outcome.cycle.is_some() {
            function.shim.warn(driver::cycle_warning(&name(), &outcome).as_str().into());
        }
        Ok(function.replay())
    }

    /// Prints the statistics and adds to the log.
    pub fn finish(&mut self) -> Result<(), String> {
        // A program may build pipelines that it never runs.
        let Some(inspector) = self.inspector.take().filter(|_| self.has_worked) else {
            return Ok(());
        };
        inspector.report_counts(self.setting.rules.active());
        let path = self.setting.options.combine.log_path();
        path.map_or(Ok(()), |path| log_file::add(path, inspector.log))
    }
}

/// Notes where each rule fires.
struct Remarks<'a> {
    inspector: Option<&'a mut dyn Observer>,
    root: Rc<Cell<Option<Value>>>,
    all: Vec<(Value, String, String)>,
}

impl Observer for Remarks<'_> {
    fn allows(&mut self, rule: &RuleInfo<'_>) -> bool {
        self.inspector.as_mut().is_none_or(|inspector| inspector.allows(rule))
    }

    fn wants_text(&self) -> bool {
        self.inspector.as_ref().is_some_and(|inspector| inspector.wants_text())
    }

    fn wants_rules(&self) -> bool {
        self.inspector.as_ref().is_some_and(|inspector| inspector.wants_rules())
    }

    fn fired(&mut self, rule: &RuleInfo<'_>, rewrite: Rewrite) {
        // Removing dead code edits nothing, and is worth no remark.
        if let Some(root) = self.root.take() {
            let place = match rule.file {
                "" => String::new(),
                file => format!(" ({file}:{})", rule.line),
            };
            self.all.push((root, rule.name.into(), place));
        }
        if let Some(inspector) = &mut self.inspector {
            inspector.fired(rule, rewrite);
        }
    }
}
