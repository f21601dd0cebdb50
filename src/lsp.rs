//! `peep lsp`.

use std::process::ExitCode;
use std::sync::Arc;

use driver::Prover;

use crate::{Outcome, check, own_path};

pub fn run() -> Outcome {
    let prover = Prover::beside(&own_path());
    let tools = lsp::Tools {
        prover: prover.program().into(),
        no_prover: Box::new(move |error| format!("Proofs are off: {}", prover.cannot_run(error))),
        check: Arc::new(check::beside_library),
    };
    // The protocol asks for 1 if the editor leaves without a word.
    Ok(ExitCode::from(u8::from(!lsp::serve(tools)?)))
}
