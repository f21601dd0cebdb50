//! The record of which rules have been proved, which can be read without a solver.
//!
//! It holds proofs and nothing else, so no result of a limit is ever kept. Each is a file, named
//! by the rule's fingerprint and sealed with the prover's. One that is damaged, or is another
//! prover's, counts as absent, and the next proof writes over it.
//!
//! This crate is internal to peep, and any release may change it.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! let ledger = ledger::Ledger::in_folder(folder.path());
//! ledger.record(7, "i1-i64");
//! assert_eq!(ledger.proof(7).as_deref(), Some("i1-i64"));
//! ledger.revoke(7);
//! assert_eq!(ledger.proof(7), None);
//! # Ok::<(), std::io::Error>(())
//! ```

use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_128;

/// The folders that may hold proofs, the one for new proofs first. By default there are none.
#[derive(Clone, Default)]
pub struct Ledger(Vec<PathBuf>);

impl Ledger {
    /// `$PEEP_CACHE` alone; or else a folder in the build folder that this program is in, and one
    /// in the user's cache folder.
    pub fn usual() -> Ledger {
        Ledger::of_program(&std::env::current_exe().unwrap_or_default())
    }

    /// The same, for the program or the library at this path.
    pub fn of_program(program: &Path) -> Ledger {
        let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        if let Some(folder) = variable("PEEP_CACHE") {
            return Ledger::in_folder(&folder);
        }
        let build = program.ancestors().skip(1).find(|it| it.join("CACHEDIR.TAG").is_file());
        let user =
            variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let folders = [build.map(|it| it.join("proofs")), user.map(|it| it.join("peep"))];
        Ledger(folders.into_iter().flatten().collect())
    }

    /// This folder alone.
    pub fn in_folder(folder: &Path) -> Ledger {
        Ledger(vec![folder.into()])
    }

    /// Where new proofs go.
    pub fn folder(&self) -> Option<&Path> {
        self.0.first().map(PathBuf::as_path)
    }

    /// Waits until no other process holds the lock of this name, and holds it while the file is
    /// open. If there can be no lock, several may merely prove the same rules.
    pub fn lock(&self, name: &str) -> Option<fs::File> {
        let folder = self.folder()?;
        fs::create_dir_all(folder).ok()?;
        let path = folder.join(format!("{name}.lock"));
        let file = fs::File::options().create(true).append(true).open(path).ok()?;
        file.lock().ok().map(|()| file)
    }

    /// The domain over which the rule with this fingerprint was proved, in words.
    pub fn proof(&self, rule: u128) -> Option<String> {
        self.files(rule).find_map(|file| {
            let text = fs::read_to_string(file).ok()?;
            let domain = text.lines().next()?;
            (text == sealed(rule, domain)).then(|| domain.into())
        })
    }

    /// Notes a proof. If that fails, or is cut short, the rule is merely proved again.
    pub fn record(&self, rule: u128, domain: &str) {
        if let Some(file) = self.files(rule).next() {
            let _ = fs::create_dir_all(&self.0[0]);
            // A new file takes the place of one that cannot be written, or is a link to another.
            let _ = fs::remove_file(&file);
            let _ = fs::write(file, sealed(rule, domain));
        }
    }

    /// Forgets a proof of a rule that has since been refuted.
    pub fn revoke(&self, rule: u128) {
        self.files(rule).for_each(|file| drop(fs::remove_file(file)));
    }

    fn files(&self, rule: u128) -> impl Iterator<Item = PathBuf> {
        self.0.iter().map(move |folder| folder.join(format!("{rule:032x}.proof")))
    }
}

/// What a prover prints to say that it has proved the rules with this digest. Another prover's differs.
pub fn receipt(digest: &str) -> String {
    sealed(0, digest)
}

fn sealed(rule: u128, domain: &str) -> String {
    let claim = format!("{} {rule:x} {domain}", env!("PROVER_FINGERPRINT"));
    format!("{domain}\n{:032x}\n", xxh3_128(claim.as_bytes()))
}
