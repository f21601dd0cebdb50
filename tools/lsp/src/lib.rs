//! The language server: the protocol, and nothing of what a rule is.
//!
//! This crate is internal to peep, and any release may change it.

mod commands;
mod convert;
mod requests;
mod server;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use lsp_server::Connection;
use rules_dsl::{Diagnostic, Source};

/// Finds the faults that no one rule of a file shows. It is run on each save, and may be slow.
pub type Check = Arc<dyn Fn(Source) -> Vec<Diagnostic> + Send + Sync>;

/// What the server is given.
pub struct Tools {
    /// The program `peep-verify`.
    pub prover: PathBuf,
    /// What to tell the user if that cannot be started.
    pub no_prover: Box<dyn Fn(io::Error) -> String>,
    /// See [`Check`].
    pub check: Check,
}

/// Serves one editor on standard input and output. Says whether it was asked to shut down.
pub fn serve(tools: Tools) -> Result<bool, String> {
    let (connection, threads) = Connection::stdio();
    let capabilities = serde_json::json!(requests::capabilities());
    let client = connection.initialize(capabilities).map_err(|error| error.to_string())?;
    let shows_documents = client["capabilities"]["window"]["showDocument"]["support"] == true;
    let was_asked = server::Server::new(connection, tools, shows_documents).run();
    threads.join().map_err(|error| error.to_string())?;
    Ok(was_asked)
}
