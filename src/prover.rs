//! What needs a solver, which the program `peep-verify` does.

use std::env::consts::EXE_SUFFIX;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use ledger::Ledger;
use rules_dsl::Written;
use rules_dsl::rule::Rule;
use verify_options::ANY_WIDTH;

use crate::rule_files::RuleFile;
use crate::{Outcome, files};

const NO_PROVER: &str = "\
this needs the program `peep-verify`, beside `peep`, on the PATH or named in PEEP_VERIFY
help: it links Z3, so `cargo install` does not build it. In a clone of peep's repository, run
          ./x dist
          mkdir -p ~/.local && tar -xzf target/dist/peep-*.tar.gz --strip-components=1 -C ~/.local
      and have ~/.local/bin on the PATH";

const OPT_OUT: &str = "help: `--unproved` runs rules without a proof, at the risk of wrong code";

fn program() -> PathBuf {
    let name = format!("peep-verify{EXE_SUFFIX}");
    let named = std::env::var_os("PEEP_VERIFY").filter(|it| !it.is_empty()).map(PathBuf::from);
    let beside = std::env::current_exe().map(|program| program.with_file_name(&name));
    named.or(beside.ok().filter(|path| path.is_file())).unwrap_or(name.into())
}

fn cannot_run(error: io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => NO_PROVER.into(),
        _ => format!("cannot run {}: {error}", program().display()),
    }
}

/// Hands this process's arguments on.
pub fn run() -> Outcome {
    let mut child = Command::new(program());
    child.args(std::env::args_os().skip(1));
    // Taking this process's place lets signals reach the prover.
    #[cfg(unix)]
    let status: io::Result<std::process::ExitStatus> =
        Err(std::os::unix::process::CommandExt::exec(&mut child));
    #[cfg(not(unix))]
    let status = child.status();
    Ok(ExitCode::from(status.map_err(cannot_run)?.code().map_or(2, |code| code as u8)))
}

/// Whether each member of a rule has a proof on record, whose words have `part` in them.
fn is_on_record(ledger: &Ledger, written: &Written, part: &str) -> bool {
    let has_it = |rule: &Rule| ledger.proof(rule.fingerprint()).is_some_and(|it| it.contains(part));
    written.members.as_ref().is_ok_and(|members| members.iter().all(has_it))
}

/// Gives `Bound: none` to each rule that is proved for any width, if it is then proved too.
pub fn widen(loaded: &mut [RuleFile]) {
    for file in loaded {
        let (ledger, mut unbounded) = (Ledger::usual(), None);
        let mut has_asked = false;
        for at in 0..file.1.len() {
            if !is_on_record(&ledger, &file.1[at], ANY_WIDTH) {
                continue;
            }
            let wider = &unbounded.get_or_insert_with(|| rules_dsl::load_unbounded(&file.0))[at];
            if !is_on_record(&ledger, wider, "") && !std::mem::replace(&mut has_asked, true) {
                // With no prover, the rule keeps the domain that is on record.
                let _ = prove(&(file.0.clone(), rules_dsl::load(&file.0)));
            }
            if is_on_record(&ledger, wider, "") {
                file.1[at] = wider.clone();
            }
        }
    }
}

/// Proves the rules that have no proof on record. If one fails, gives the code to exit with.
pub fn admit(loaded: &[RuleFile]) -> Result<Option<ExitCode>, String> {
    let ledger = std::cell::LazyCell::new(Ledger::usual);
    let is_proved = |written: &Written| is_on_record(&ledger, written, "");
    let mut failures = Vec::new();
    for file @ (source, _) in loaded.iter().filter(|(_, rules)| !rules.iter().all(is_proved)) {
        let name = &source.name;
        let failed = |cause| format!("{name} has no proof on record: {cause}\n{OPT_OUT}");
        match prove(file).map_err(cannot_run).map_err(failed)?.code() {
            Some(0) => {}
            Some(code @ 1..=3) => failures.push((code as u8, name)),
            _ => return Err(failed("the prover failed".into())),
        }
    }
    let Some(&(code, name)) = failures.iter().min() else { return Ok(None) };
    files::report(format_args!("error: not every rule in {name} is proved, so none was run"));
    if code != 1 {
        files::report(OPT_OUT);
    }
    Ok(Some(code.into()))
}

/// The prover is given the text, not the path, so that it proves the very rules that were loaded.
fn prove((source, rules): &RuleFile) -> io::Result<std::process::ExitStatus> {
    let mut child = Command::new(program())
        .args(["admit", "--", &source.name, &rules_dsl::digest(rules)])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()?;
    // A prover that does not read it all has failed, and its exit code says so.
    let _ = child.stdin.take().map(|mut input| input.write_all(source.text.as_bytes()));
    child.wait()
}
