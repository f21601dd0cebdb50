//! The requests that are answered at once, from a document as it stands.

use ide::{Document, Inference};
use lsp_server::{ErrorCode, Request, Response};
use lsp_types::request::{self, Request as Method};
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, Command, CompletionItem,
    CompletionTextEdit, DocumentSymbol, Documentation, Hover, HoverContents, Location, SymbolKind,
    TextDocumentPositionParams, TextEdit, Uri,
};
use serde_json::{Value, json};

use crate::commands::{EXPAND, INFER};
use crate::convert;
use crate::server::Server;

/// A result, or a message for the user.
type Answer<M> = Result<<M as Method>::Result, String>;

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "hoverProvider": true,
        "completionProvider": { "triggerCharacters": ["%"] },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": true,
        "executeCommandProvider": { "commands": [INFER, EXPAND] },
    })
}

impl Server {
    pub fn answer(&mut self, request: Request) -> Response {
        use request::*;
        match request.method.as_str() {
            HoverRequest::METHOD => self.with::<HoverRequest>(request, |server, it| {
                let (document, offset) = server.place(&it.text_document_position_params)?;
                Ok(ide::hover(document, offset).map(|(span, text)| Hover {
                    contents: HoverContents::Markup(convert::markdown(text)),
                    range: Some(convert::range(document, span)),
                }))
            }),
            Completion::METHOD => self.with::<Completion>(request, |server, it| {
                let (document, offset) = server.place(&it.text_document_position)?;
                Ok(Some(completions(document, offset).into()))
            }),
            GotoDefinition::METHOD => self.with::<GotoDefinition>(request, |server, it| {
                let place = it.text_document_position_params;
                let (document, offset) = server.place(&place)?;
                let range =
                    ide::definition(document, offset).map(|it| convert::range(document, it));
                Ok(range.map(|range| Location::new(place.text_document.uri, range).into()))
            }),
            References::METHOD => self.with::<References>(request, |server, it| {
                let (document, offset) = server.place(&it.text_document_position)?;
                let (mut spans, uri) = (
                    ide::references(document, offset),
                    it.text_document_position.text_document.uri,
                );
                let own = ide::definition(document, offset);
                spans.retain(|span| it.context.include_declaration || Some(span) != own.as_ref());
                let location = |span| Location::new(uri.clone(), convert::range(document, span));
                Ok(Some(spans.into_iter().map(location).collect()))
            }),
            Rename::METHOD => self.with::<Rename>(request, |server, it| {
                let (document, offset) = server.place(&it.text_document_position)?;
                let edits = ide::rename(document, offset, &it.new_name)?;
                let uri = &it.text_document_position.text_document.uri;
                Ok(Some(convert::edits(uri, document, edits)))
            }),
            DocumentSymbolRequest::METHOD => self
                .with::<DocumentSymbolRequest>(request, |server, it| {
                    Ok(Some(symbols(server.document(&it.text_document.uri)?).into()))
                }),
            Formatting::METHOD => self.with::<Formatting>(request, |server, it| {
                let document = server.document(&it.text_document.uri)?;
                Ok(Some(Vec::from_iter(
                    document.formatted()?.map(|it| convert::edit(document, it)),
                )))
            }),
            CodeActionRequest::METHOD => self.with::<CodeActionRequest>(request, |server, it| {
                Ok(Some(actions(server.document(&it.text_document.uri)?, &it)))
            }),
            ExecuteCommand::METHOD => self.with::<ExecuteCommand>(request, Server::execute),
            other => {
                let message = format!("`{other}` is not served");
                Response::new_err(request.id, ErrorCode::MethodNotFound as i32, message)
            }
        }
    }

    fn with<M: Method>(
        &mut self,
        request: Request,
        answer: impl FnOnce(&mut Server, M::Params) -> Answer<M>,
    ) -> Response {
        let params = serde_json::from_value(request.params);
        let params = params.map_err(|error| (ErrorCode::InvalidParams, error.to_string()));
        match params.and_then(|it| answer(self, it).map_err(|why| (ErrorCode::RequestFailed, why)))
        {
            Ok(result) => Response::new_ok(request.id, result),
            Err((code, message)) => Response::new_err(request.id, code as i32, message),
        }
    }

    pub fn document(&self, uri: &Uri) -> Result<&Document, String> {
        let open = self.open.get(uri.as_str());
        open.map(|open| &open.document).ok_or_else(|| format!("{} is not open", uri.as_str()))
    }

    pub fn place(&self, place: &TextDocumentPositionParams) -> Result<(&Document, usize), String> {
        let document = self.document(&place.text_document.uri)?;
        Ok((document, convert::offset(document, place.position)))
    }
}

fn completions(document: &Document, offset: usize) -> Vec<CompletionItem> {
    let (typed, found) = ide::complete(document, offset);
    let range = convert::range(document, typed);
    let item = |ide::Completion { word, kind, meaning }| CompletionItem {
        text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, String::clone(&word)))),
        label: word,
        kind: Some(convert::kind(kind)),
        documentation: Some(Documentation::MarkupContent(convert::markdown(meaning))),
        ..CompletionItem::default()
    };
    found.into_iter().map(item).collect()
}

#[expect(deprecated, reason = "the struct has no default, so its old field must be named")]
fn symbols(document: &Document) -> Vec<DocumentSymbol> {
    let named = document.rules.iter().filter(|rule| !rule.name().is_empty());
    let symbol = |rule: &ide::Rule| DocumentSymbol {
        name: rule.name().into(),
        kind: SymbolKind::FUNCTION,
        range: convert::range(document, rule.span.clone()),
        selection_range: convert::range(document, rule.heading()),
        detail: None,
        tags: None,
        deprecated: None,
        children: None,
    };
    named.map(symbol).collect()
}

fn actions(document: &Document, params: &CodeActionParams) -> Vec<CodeActionOrCommand> {
    let place = TextDocumentPositionParams::new(params.text_document.clone(), params.range.start);
    let (offset, uri) = (convert::offset(document, place.position), &params.text_document.uri);
    let command = |title: &str, name: &str| {
        Command::new(title.into(), name.into(), Some(vec![json!(place)])).into()
    };
    let rule = document.rule_at(offset);
    let repair =
        rule.and_then(|rule| ide::repair(document, rule)).map(|(title, edit)| CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            edit: Some(convert::edits(uri, document, vec![edit])),
            is_preferred: Some(true),
            ..CodeAction::default()
        });
    let infer = Inference::at(document, offset).map(|it| command(it.title, INFER));
    let expand = rule.filter(|rule| rule.is_well_formed());
    let expand = expand.map(|_| command("Show the generated Rust", EXPAND));
    [repair.map(CodeActionOrCommand::from), infer, expand].into_iter().flatten().collect()
}
