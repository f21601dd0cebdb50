//! The long hunt: `cargo run --profile hunt -p hunt --example hunt -- --help`.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use combiner_runtime::{FOLDS, Interpreter};
use eval::{Verdict, module_refines, refines};
use hunt::{Fault, Generator, Hunt, Tally};
use lint::{Optimiser, witness};
use llvm_text::Module;
use patterns::Library;
use rules_dsl::{Source, Written};

/// Optimises random functions with the library, and runs each before and after.
#[derive(Parser)]
struct Options {
    /// Check the functions of these modules instead
    files: Vec<PathBuf>,
    /// Interpret these rule files in place of the library
    #[arg(long, value_name = "FILE", num_args = 1..)]
    rules: Vec<PathBuf>,
    /// The seed of the first function
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many functions to try
    #[arg(long, default_value_t = 200_000)]
    count: u64,
    /// On about how many inputs to run each
    #[arg(long, default_value_t = 16)]
    inputs: usize,
    /// Print the function of each of these seeds, and what becomes of it
    #[arg(long, value_name = "SEED", num_args = 1..)]
    show: Vec<u64>,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let options = Options::parse();
    let read = |path: &PathBuf| match std::fs::read_to_string(path) {
        Ok(text) => Ok(Source::new(path.to_string_lossy(), text)),
        Err(error) => Err(format!("{}: {error}", path.display())),
    };
    let mut sources = options.rules.iter().map(read).collect::<Result<Vec<_>, _>>()?;
    if sources.is_empty() {
        sources.extend(Library::SOURCES.iter().map(|&(name, text)| Source::new(name, text)));
    }
    let (mut written, mut interpreter) = (Vec::new(), Interpreter::default());
    for source in &sources {
        let rules = rules_dsl::load(source);
        rules
            .iter()
            .filter_map(|rule| rule.members.as_ref().err())
            .for_each(|error| eprintln!("{}", error.render(source)));
        interpreter.add_all(&source.name, &rules);
        written.extend(rules);
    }
    let generator = &Generator::new(written.iter().flat_map(|rule| rule.members.iter().flatten()));
    let optimiser =
        Optimiser::new(if options.rules.is_empty() { patterns::for_llvm() } else { &interpreter });
    let hunt = Hunt { generator, optimiser, inputs: options.inputs };

    let mut clean = written.iter().all(|rule| rule.members.is_ok());
    for &seed in &options.show {
        show(&hunt, seed)?;
    }
    if !options.files.is_empty() {
        clean &= check_files(&hunt, &options.files)?;
    } else if options.show.is_empty() {
        let tally = hunt.run((options.from..).take(options.count.try_into()?));
        report(&hunt, &written, &tally);
        clean &= tally.faults.is_empty() && tally.grown.is_empty();
    }
    Ok(ExitCode::from(u8::from(!clean)))
}

fn show(hunt: &Hunt<'_>, seed: u64) -> Result<(), Box<dyn Error>> {
    let before = hunt.generator.function(seed);
    println!("; seed {seed}\n{before}");
    let after = hunt.optimiser.run(&before)?;
    let body = after.text.lines().skip_while(|line| !line.starts_with("define"));
    println!("; after {}", after.fired[..after.fired.len().min(24)].join(", "));
    body.take_while(|&line| line != "}").for_each(|line| println!("; {line}"));
    if let Verdict::Differs(difference) | Verdict::Unsettled(difference) =
        module_refines(&before, &after.text, hunt.inputs, seed)?
    {
        difference.to_string().lines().for_each(|line| println!("; {line}"));
    }
    Ok(())
}

fn report(hunt: &Hunt<'_>, written: &[Written], tally: &Tally) {
    // Faults are grouped by the rarest rule that fired, and each group shows its shortest function.
    let mut groups = BTreeMap::<String, Vec<u64>>::new();
    let rarest = |seed| {
        let fired = hunt
            .optimiser
            .run(&hunt.generator.function(seed))
            .map(|run| run.fired)
            .unwrap_or_default();
        fired.into_iter().min_by_key(|name| tally.fired.get(name).copied()).unwrap_or_default()
    };
    for (seed, fault) in &tally.faults {
        let kind = match fault {
            Fault::Miscompiled(_) => {
                format!("FAULT: the meaning changed, perhaps by {}", rarest(*seed))
            }
            Fault::Cycle(rules) => format!("FAULT: a cycle of {}", sorted(rules).join(", ")),
            other => format!("FAULT: {other}"),
        };
        groups.entry(kind).or_default().push(*seed);
    }
    for &seed in &tally.grown {
        groups
            .entry(format!("FAULT: it grew, perhaps by {}", rarest(seed)))
            .or_default()
            .push(seed);
    }
    for (seed, name) in &tally.unfinished {
        groups.entry(format!("a second run starts with {name}")).or_default().push(*seed);
    }
    groups.extend(
        (!tally.unsettled.is_empty()).then(|| ("unsettled".into(), tally.unsettled.clone())),
    );
    for (kind, mut seeds) in groups {
        seeds.sort_by_cached_key(|&seed| hunt.generator.function(seed).len());
        println!("{kind}: {} such as {:?}", seeds.len(), &seeds[..seeds.len().min(4)]);
    }
    for rule in written.iter().filter(|rule| !tally.fired.contains_key(&rule.name)) {
        if rule.members.iter().flatten().all(|member| witness(member).is_none()) {
            println!("no witness: {}", rule.name);
        }
    }
    let names = written.iter().map(|rule| &*rule.name).chain(FOLDS.iter().map(|fold| fold.name));
    let idle: Vec<&str> = names.filter(|&name| !tally.fired.contains_key(name)).collect();
    println!("never fired ({}): {}", idle.len(), idle.join(" "));
    println!(
        "{} functions, {} changed and compared on {} inputs, {} rewrites by {} rules and folds: \
         {} faults, {} unsettled, {} changed by a second run",
        tally.functions,
        tally.compared,
        tally.inputs,
        tally.fired.values().sum::<u64>(),
        tally.fired.len(),
        tally.faults.len() + tally.grown.len(),
        tally.unsettled.len(),
        tally.unfinished.len(),
    );
}

fn sorted(names: &[String]) -> Vec<String> {
    let mut names = names.to_vec();
    names.sort();
    names
}

fn check_files(hunt: &Hunt<'_>, files: &[PathBuf]) -> Result<bool, Box<dyn Error>> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for file in files {
        check_file(hunt, file, &mut counts)
            .map_err(|error| format!("{}: {error}", file.display()))?;
    }
    println!("{counts:?}");
    Ok(!counts.contains_key("differ") && !counts.contains_key("cycle"))
}

fn check_file(
    hunt: &Hunt<'_>,
    file: &Path,
    counts: &mut BTreeMap<&str, usize>,
) -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string(file)?;
    let optimised = hunt.optimiser.run(&text)?;
    if let Some(rules) = &optimised.cycle {
        println!("{}: {}", file.display(), Fault::Cycle(rules.clone()));
        *counts.entry("cycle").or_default() += 1;
    }
    let (before, after) =
        (Module::parse(text.as_bytes())?, Module::parse(optimised.text.as_bytes())?);
    for (source, target) in before.functions().zip(after.functions()) {
        let (source, target) = (source?, target?);
        let verdict =
            (source.text() != target.text()).then(|| refines(source, target, hunt.inputs, 0));
        let kind = match &verdict {
            None => "unchanged",
            Some(Verdict::Agrees(0)) => "not run",
            Some(Verdict::Agrees(_)) => "agree",
            Some(Verdict::Unsettled(_)) => "unsettled",
            Some(Verdict::Differs(_)) => "differ",
        };
        if let Some(Verdict::Unsettled(difference) | Verdict::Differs(difference)) = verdict {
            println!("{}: {kind}: {difference}", file.display());
        }
        *counts.entry(kind).or_default() += 1;
    }
    Ok(())
}
