//! The loop: takes messages and the ends of background work, and keeps the editor up to date.

use std::collections::HashMap;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, after, never, select, unbounded};
use ide::{Document, Finding, Inference, Job, Proofs, Prover, Severity};
use lsp_server::{Connection, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as Method};
use lsp_types::{MessageType, PublishDiagnosticsParams, ShowMessageParams, Uri};
use rules_dsl::Diagnostic;
use tempfile::NamedTempFile;

use crate::{Tools, convert};

pub struct Open {
    pub document: Document,
    uri: Uri,
    version: i32,
    /// What the check found when this version was saved.
    checked: Vec<Finding>,
    /// Whether it waits for a check.
    is_saved: bool,
    /// What the editor was last told.
    published: Option<Vec<Finding>>,
}

/// A search that is under way. The next one takes its place.
pub struct Search {
    pub uri: Uri,
    pub inference: Inference,
    pub job: Job,
}

enum Event {
    JobEnded,
    /// A version of a document has been checked.
    Checked(Uri, i32, Vec<Diagnostic>),
}

pub struct Server {
    /// By the text of the URI.
    pub open: HashMap<String, Open>,
    pub tools: Tools,
    pub prover: Prover,
    pub search: Option<Search>,
    pub shows_documents: bool,
    pub shown: Option<NamedTempFile>,
    connection: Connection,
    events: (Sender<Event>, Receiver<Event>),
    proofs: Proofs,
    is_checking: bool,
    requests_sent: i32,
}

impl Server {
    pub fn new(connection: Connection, tools: Tools, shows_documents: bool) -> Server {
        let events = unbounded();
        let sender = events.0.clone();
        let wake = Arc::new(move || drop(sender.send(Event::JobEnded)));
        let prover = Prover { program: tools.prover.clone(), wake };
        Server {
            open: HashMap::new(),
            proofs: Proofs::new(prover.clone()),
            tools,
            prover,
            search: None,
            shows_documents,
            shown: None,
            connection,
            events,
            is_checking: false,
            requests_sent: 0,
        }
    }

    /// Says whether the editor asked it to shut down before it left.
    pub fn run(mut self) -> bool {
        let mut was_asked = false;
        loop {
            let timer = self.proofs.patience().map_or_else(never, after);
            select! {
                recv(self.connection.receiver) -> message => match message {
                    Ok(Message::Request(request)) if request.method == "shutdown" => {
                        was_asked = true;
                        self.open.clear();
                        self.send(Response::new_ok(request.id, ()));
                    }
                    Ok(Message::Request(request)) => {
                        let response = self.answer(request);
                        self.send(response);
                    }
                    Ok(Message::Notification(it)) if it.method != "exit" => drop(self.take(it)),
                    Ok(Message::Response(_)) => {}
                    Ok(Message::Notification(_)) | Err(_) => return was_asked,
                },
                recv(self.events.1) -> event => {
                    if let Ok(Event::Checked(uri, version, faults)) = event {
                        self.finish_check(&uri, version, &faults);
                    }
                }
                recv(timer) -> _ => {}
            }
            self.catch_up();
        }
    }

    /// `None` for a notification that is malformed or not served, which has no one to answer to.
    fn take(&mut self, message: Notification) -> Option<()> {
        use notification::*;
        match message.method.as_str() {
            DidOpenTextDocument::METHOD => {
                let item = params::<DidOpenTextDocument>(message)?.text_document;
                let open = Open {
                    document: Document::new(&convert::path(&item.uri), &item.text),
                    uri: item.uri,
                    version: item.version,
                    checked: Vec::new(),
                    is_saved: false,
                    published: None,
                };
                self.open.insert(open.uri.as_str().into(), open);
            }
            DidChangeTextDocument::METHOD => {
                let change = params::<DidChangeTextDocument>(message)?;
                let open = self.open.get_mut(change.text_document.uri.as_str())?;
                open.document = open.document.edited(&change.content_changes.last()?.text);
                (open.version, open.published) = (change.text_document.version, None);
                (open.checked, open.is_saved) = (Vec::new(), false);
            }
            DidSaveTextDocument::METHOD => {
                let uri = params::<DidSaveTextDocument>(message)?.text_document.uri;
                self.open.get_mut(uri.as_str())?.is_saved = true;
            }
            DidCloseTextDocument::METHOD => {
                let uri = params::<DidCloseTextDocument>(message)?.text_document.uri;
                self.open.remove(uri.as_str())?;
                self.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(uri, vec![], None));
            }
            _ => return None,
        }
        Some(())
    }

    fn catch_up(&mut self) {
        self.proofs.collect();
        self.publish();
        self.finish_search();
        self.start_check();
        if let Err(error) = self.proofs.advance(self.open.values().map(|open| &open.document)) {
            self.tell(MessageType::WARNING, (self.tools.no_prover)(error));
        }
    }

    fn publish(&mut self) {
        let mut news = Vec::new();
        for Open { document, uri, version, checked, published, .. } in self.open.values_mut() {
            let findings: Vec<_> = document.findings().chain(checked.iter().cloned()).collect();
            if published.as_ref() != Some(&findings) {
                let all = findings.iter().map(|it| convert::diagnostic(document, it.clone()));
                news.push(PublishDiagnosticsParams::new(
                    uri.clone(),
                    all.collect(),
                    Some(*version),
                ));
                *published = Some(findings);
            }
        }
        news.into_iter().for_each(|it| self.notify::<notification::PublishDiagnostics>(it));
    }

    fn start_check(&mut self) {
        let Some(open) = self.open.values_mut().find(|open| open.is_saved && !self.is_checking)
        else {
            return;
        };
        let (uri, version, source) = (open.uri.clone(), open.version, open.document.source.clone());
        let (check, sender) = (Arc::clone(&self.tools.check), self.events.0.clone());
        let work = move || drop(sender.send(Event::Checked(uri, version, check(source))));
        open.is_saved = false;
        self.is_checking = std::thread::Builder::new().stack_size(STACK).spawn(work).is_ok();
    }

    fn finish_check(&mut self, uri: &Uri, version: i32, faults: &[Diagnostic]) {
        self.is_checking = false;
        if let Some(open) = self.open.get_mut(uri.as_str()).filter(|it| it.version == version) {
            open.checked = faults.iter().map(|it| Finding::of(it, Severity::Warning, 0)).collect();
        }
    }

    /// If the editor is gone, the loop learns so at its next turn.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    fn notify<M: Method>(&self, params: M::Params) {
        self.send(Notification::new(M::METHOD.into(), params));
    }

    pub fn tell(&self, typ: MessageType, message: String) {
        self.notify::<notification::ShowMessage>(ShowMessageParams { typ, message });
    }

    pub fn ask<M: lsp_types::request::Request>(&mut self, params: M::Params) {
        self.requests_sent += 1;
        self.send(Request::new(self.requests_sent.into(), M::METHOD.into(), params));
    }
}

/// That of a main thread, for which the limits on a rule's nesting are set.
const STACK: usize = 8 << 20;

fn params<M: Method>(message: Notification) -> Option<M::Params> {
    serde_json::from_value(message.params).ok()
}
