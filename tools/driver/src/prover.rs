//! What needs a solver, which the program `peep-verify` does.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ledger::Ledger;
use rules_dsl::Written;
use rules_dsl::rule::Rule;
use verify_options::ANY_WIDTH;

use crate::Refusal;
use crate::rule_files::RuleFile;

const NO_PROVER: &str = "\
this needs the program `peep-verify`, beside `peep`, on the PATH or named in PEEP_VERIFY
help: it is the package `verify`. To the `cargo install` that gave you `peep`, add that name,
      so that it ends in `peep verify`. In a clone, `./x dist` makes an archive of both";

const OPT_OUT: &str = "help: `--unproved` runs rules without a proof, at the risk of wrong code";

/// The prover that a program or a library of peep's uses, and its record of proofs.
pub struct Prover {
    program: PathBuf,
    ledger: Ledger,
}

impl Prover {
    /// The one that `PEEP_VERIFY` names; or else the one beside the file `own`, or in the `bin`
    /// beside its folder; or else the one on the `PATH`.
    pub fn beside(own: &Path) -> Prover {
        let name = format!("peep-verify{EXE_SUFFIX}");
        let named = std::env::var_os("PEEP_VERIFY").filter(|it| !it.is_empty()).map(PathBuf::from);
        let near = [".", "../bin"].map(|folder| own.with_file_name(folder).join(&name));
        let program = named.or_else(|| near.into_iter().find(|path| path.is_file()));
        Prover { program: program.unwrap_or(name.into()), ledger: Ledger::of_program(own) }
    }

    /// Its path, or its name if it is on the `PATH`.
    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Takes this process's place, which lets signals reach the prover. Returns only to say why it could not.
    pub fn take_over(&self, arguments: impl Iterator<Item = OsString>) -> String {
        self.cannot_run(Command::new(&self.program).args(arguments).exec())
    }

    /// Sees to it that the rules are proved, and gives each its widest proved domain. `fate` says
    /// what is to be done with them, as in "none was run".
    pub fn admit(&self, loaded: &mut [RuleFile], fate: &str) -> Result<(), Refusal> {
        self.prove_all(loaded, fate)?;
        loaded.iter_mut().for_each(|file| self.widen(file));
        Ok(())
    }

    /// Proves the rules that have no proof on record. Of the processes that come with the same
    /// rules at once, one proves them and the others wait.
    fn prove_all(&self, loaded: &[RuleFile], fate: &str) -> Result<(), Refusal> {
        let mut failures = Vec::new();
        for file @ (source, rules) in loaded.iter().filter(|file| !self.is_proved(file)) {
            let (name, digest) = (&source.name, rules_dsl::digest(rules));
            let _turn = self.ledger.lock(&digest);
            if self.is_proved(file) {
                continue;
            }
            let failed = |cause| format!("{name} has no proof on record: {cause}\n{OPT_OUT}");
            match self.prove(file, &digest).map_err(|it| failed(self.cannot_run(it)))? {
                Ok(()) => {}
                Err(Some(code @ 1..=3)) => failures.push((code as u8, name)),
                Err(_) => {
                    return Err(failed("the prover failed, or is of another release".into()).into());
                }
            }
        }
        let Some(&(code, name)) = failures.iter().min() else { return Ok(()) };
        let help = if code == 1 { String::new() } else { format!("\n{OPT_OUT}") };
        let message = format!("not every rule in {name} is proved, so none was {fate}{help}");
        Err(Refusal { code, message })
    }

    /// Gives `Bound: none` to each rule that is proved for any width, if it is then proved too.
    fn widen(&self, file: &mut RuleFile) {
        let is_wide = |at: &usize| self.is_on_record(&file.1[*at], ANY_WIDTH);
        let places: Vec<_> = (0..file.1.len()).filter(is_wide).collect();
        if places.is_empty() {
            return;
        }
        let wider = rules_dsl::load_unbounded(&file.0);
        let lacks_one = || places.iter().any(|&at| !self.is_on_record(&wider[at], ""));
        if lacks_one() {
            let digest = rules_dsl::digest(&file.1);
            let _turn = self.ledger.lock(&digest);
            // With no prover, a rule keeps the domain that is on record.
            let _ = lacks_one().then(|| self.prove(file, &digest));
        }
        for at in places.into_iter().filter(|&at| self.is_on_record(&wider[at], "")) {
            file.1[at] = wider[at].clone();
        }
    }

    fn is_proved(&self, (_, rules): &RuleFile) -> bool {
        rules.iter().all(|written| self.is_on_record(written, ""))
    }

    /// Whether each member of a rule has a proof on record, whose words have `part` in them.
    fn is_on_record(&self, written: &Written, part: &str) -> bool {
        let has_it =
            |rule: &Rule| self.ledger.proof(rule.fingerprint()).is_some_and(|it| it.contains(part));
        written.members.as_ref().is_ok_and(|members| members.iter().all(has_it))
    }

    /// The prover is given the text, not the path, so that it proves the very rules that were loaded.
    /// Only its receipt counts as success. Without one, this gives its exit code.
    fn prove(&self, (source, _): &RuleFile, digest: &str) -> io::Result<Result<(), Option<i32>>> {
        // A pipe that is not read would end a compiler, which does not ignore `SIGPIPE`.
        let (mut input, theirs) = UnixStream::pair()?;
        let mut child = Command::new(&self.program)
            .args(["admit", "--", &source.name, digest])
            // It may live elsewhere, and would then keep its proofs where the next run does not look.
            .envs(self.ledger.folder().map(|folder| ("PEEP_CACHE", folder)))
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::piped())
            .spawn()?;
        // A prover that does not read it all gives no receipt.
        let _ = input.write_all(source.text.as_bytes());
        drop(input);
        let printed = child.stdout.take().and_then(|out| io::read_to_string(out).ok());
        // A process that ignores `SIGCHLD` gets no exit code.
        let code = child.wait().ok().and_then(|status| status.code());
        Ok(if printed == Some(ledger::receipt(digest)) { Ok(()) } else { Err(code) })
    }

    /// Why it could not be started, and what to do.
    pub fn cannot_run(&self, error: io::Error) -> String {
        match error.kind() {
            ErrorKind::NotFound => NO_PROVER.into(),
            _ => format!("cannot run {}: {error}", self.program.display()),
        }
    }
}
