//! The actions that end with a request to the editor.

use std::io::{self, Write};

use ide::Inference;
use lsp_types::request::{ApplyWorkspaceEdit, ShowDocument};
use lsp_types::{
    ApplyWorkspaceEditParams, ExecuteCommandParams, MessageType, ShowDocumentParams,
    TextDocumentPositionParams,
};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::convert;
use crate::server::{Search, Server};

/// Each takes a document and a position.
pub const INFER: &str = "peep.infer";
pub const EXPAND: &str = "peep.expand";

impl Server {
    pub fn execute(&mut self, params: ExecuteCommandParams) -> Result<Option<Value>, String> {
        let argument = params.arguments.into_iter().next().unwrap_or_default();
        let place: TextDocumentPositionParams =
            serde_json::from_value(argument).map_err(|error| error.to_string())?;
        let (document, offset) = self.place(&place)?;
        match params.command.as_str() {
            INFER => {
                let inference = Inference::at(document, offset).ok_or("there is no rule here")?;
                let job = inference.start(&self.prover).map_err(&self.tools.no_prover)?;
                self.search = Some(Search { uri: place.text_document.uri, inference, job });
                Ok(None)
            }
            EXPAND => {
                let rule = document.rule_at(offset);
                let code = rule.and_then(ide::generated_rust).ok_or("there is no rule here")?;
                self.show(&code).map_err(|error| format!("cannot write the code: {error}"))?;
                Ok(Some(code.into()))
            }
            other => Err(format!("there is no command `{other}`")),
        }
    }

    /// Puts what a search has found in place, if it has ended.
    pub fn finish_search(&mut self) {
        let Some(search) = self.search.take_if(|it| it.job.output().is_some()) else { return };
        let (Some(output), Ok(document)) = (search.job.output(), self.document(&search.uri)) else {
            return;
        };
        match search.inference.edit(document, &output.text) {
            _ if !output.succeeded => self.tell(MessageType::WARNING, output.text.trim().into()),
            None => self.tell(MessageType::INFO, "the rule changed during the search".into()),
            Some(edit) => {
                let label = Some(search.inference.title.into());
                let edit = convert::edits(&search.uri, document, vec![edit]);
                self.ask::<ApplyWorkspaceEdit>(ApplyWorkspaceEditParams { label, edit });
            }
        }
    }

    /// Editors show only files, so the code goes in one, which lasts until the next.
    fn show(&mut self, code: &str) -> io::Result<()> {
        let mut file = NamedTempFile::with_suffix(".rs")?;
        file.write_all(code.as_bytes())?;
        let path = file.path().display().to_string();
        match format!("file://{path}").parse() {
            Ok(uri) if self.shows_documents => {
                let take_focus = Some(true);
                let params =
                    ShowDocumentParams { uri, take_focus, external: None, selection: None };
                self.ask::<ShowDocument>(params);
            }
            _ => self.tell(MessageType::INFO, format!("the generated Rust is in {path}")),
        }
        self.shown = Some(file);
        Ok(())
    }
}
