//! Between the library's terms and the protocol's.

use ide::{Document, Edit, Finding, Severity, WordKind};
use lsp_types::{
    CompletionItemKind, Diagnostic, DiagnosticSeverity, MarkupContent, MarkupKind, Position, Range,
    TextEdit, Uri, WorkspaceEdit,
};
use rules_dsl::rule::Span;

pub fn offset(document: &Document, position: Position) -> usize {
    document.offset(ide::Position { line: position.line, column: position.character })
}

pub fn range(document: &Document, span: Span) -> Range {
    let [start, end] = [span.start, span.end].map(|offset| document.position(offset));
    Range::new(Position::new(start.line, start.column), Position::new(end.line, end.column))
}

pub fn edit(document: &Document, edit: Edit) -> TextEdit {
    TextEdit::new(range(document, edit.span), document.with_newlines(&edit.text))
}

pub fn edits(uri: &Uri, document: &Document, all: Vec<Edit>) -> WorkspaceEdit {
    let all = all.into_iter().map(|one| edit(document, one)).collect();
    WorkspaceEdit::new([(uri.clone(), all)].into())
}

pub fn diagnostic(document: &Document, finding: Finding) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Proved => DiagnosticSeverity::HINT,
    };
    let plain = Diagnostic::new_simple(range(document, finding.span), finding.message);
    Diagnostic { severity: Some(severity), source: Some("peep".into()), ..plain }
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub fn kind(kind: WordKind) -> CompletionItemKind {
    match kind {
        WordKind::Operation => CompletionItemKind::OPERATOR,
        WordKind::Flag => CompletionItemKind::KEYWORD,
        WordKind::Predicate => CompletionItemKind::ENUM_MEMBER,
        WordKind::Function | WordKind::Matcher => CompletionItemKind::FUNCTION,
        WordKind::Literal => CompletionItemKind::CONSTANT,
        WordKind::Own => CompletionItemKind::VARIABLE,
    }
}

pub fn path(uri: &Uri) -> String {
    uri.path().as_estr().decode().into_string_lossy().into()
}
