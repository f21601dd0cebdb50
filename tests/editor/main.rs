//! `peep lsp`, as Neovim's own client drives it. Each scenario is a function in `scenarios.lua`.

#[path = "../common/mod.rs"]
mod common;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use common::PEEP;

fn prover() -> std::path::PathBuf {
    Path::new(PEEP).with_file_name("peep-verify")
}

fn drive(scenario: &str, prover: impl FnOnce(&Path) -> std::path::PathBuf) {
    if !test_needs::tool("nvim") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/editor/scenarios.lua");
    let output = Command::new("nvim")
        .args(["--headless", "--clean", "-n", "-c", "lua dofile(vim.env.SCRIPT)", "-c", "cquit"])
        .envs([("SCRIPT", script), ("SCENARIO", scenario), ("PEEP", PEEP)])
        .envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, folder.path())))
        .env("PEEP_VERIFY", prover(folder.path()))
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

macro_rules! scenarios {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            if test_needs::tool(prover()) {
                drive(stringify!($name), |_| prover());
            }
        }
    )*};
}

scenarios!(
    errors, verdicts, hovers, completion, navigation, formatting, repairs, inference, saving
);

#[test]
fn without_a_prover() {
    drive("without_a_prover", |folder| folder.join("missing"));
}

#[test]
fn stalled_proofs() {
    if !test_needs::tool(prover()) {
        return;
    }
    drive("stalled_proofs", |folder| {
        let script = format!(
            "#!/bin/sh\nrule=$(cat)\ncase $rule in *stalls*) echo $$ >>stalled; exec sleep 600;; esac\n\
             echo \"$rule\" | exec '{}' \"$@\"\n",
            prover().display()
        );
        let path = folder.join("slow");
        std::fs::write(&path, script).unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        path
    });
}
