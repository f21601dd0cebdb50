//! Passes that remove flags, attributes, metadata and debug information.

use ops::Flags;
use ops::Host;

use super::Targets;
use crate::body::{Body, is_delicate};
use crate::source::Source;
use crate::text::{Edit, Kind, Span};

/// The attributes and keywords that a valid module can always do without.
const OPTIONAL: &str = "align alignstack allocptr allocsize alwaysinline builtin byref byval captures cold \
    dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null dso_local hidden hot \
    initializes inlinehint inreg internal linkonce_odr local_unnamed_addr memory minsize mustprogress \
    nest noalias nobuiltin nocallback nocapture nocreateundeforpoison noduplicate nofpclass nofree \
    noimplicitfloat noinline nomerge nonlazybind nonnull norecurse noredzone noreturn nosync noundef \
    nounwind null_pointer_is_valid optnone optsize private protected range readnone readonly returned \
    returns_twice sanitize_address sanitize_memory sanitize_thread signext speculatable sret ssp \
    sspreq sspstrong uwtable unnamed_addr weak_odr willreturn writable writeonly zeroext";

const DEBUG_KINDS: [&str; 4] = ["!dbg", "!DIAssignID", "!heapallocsite", "!llvm.loop"];

pub(super) fn flags<'s>(source: &'s Source) -> Targets<'s> {
    let is_flag = |word: &Span| {
        matches!(source.at(word), "volatile" | "tail")
            || Flags::from_keyword(source.at(word)).is_some()
    };
    let spans = source
        .bodies()
        .iter()
        .flat_map(|body| body.instructions().map(|it| body.function.span(it)));
    let flags = spans.flat_map(|span| source.trees(&span)).filter(is_flag);
    Targets::edits(source, flags.map(|span| vec![source.deletion(span)]).collect())
}

/// The spans of the optional attributes among `trees`.
fn attribute_spans(source: &Source, trees: &[Span]) -> Vec<Span> {
    let word = |index: usize| trees.get(index).map_or("", |tree| source.at(tree));
    let needs_noinline = (0..trees.len()).any(|index| word(index) == "optnone");
    let span = |index: usize| {
        let is_key = word(index).starts_with('"')
            && word(index + 1) == "="
            && !word(index).contains("sign-return");
        let is_keyword = OPTIONAL.split_whitespace().any(|it| it == word(index))
            && !(needs_noinline && word(index) == "noinline");
        let length = match word(index + 1) {
            "=" => 2,
            next => usize::from(next.starts_with('(') || word(index) == "align"),
        };
        let is_group = word(index).starts_with('#');
        (is_key || is_keyword || is_group)
            .then(|| Some(trees[index].start..trees.get(index + length)?.end))?
    };
    (0..trees.len()).filter_map(span).collect()
}

/// The attributes of a function or a call: those around its brackets, and those within.
fn signature_attributes(source: &Source, outside: &[Span], brackets: &Span) -> Vec<Span> {
    let inside = source.items(brackets).into_iter().flat_map(|item| attribute_spans(source, &item));
    attribute_spans(source, outside).into_iter().chain(inside).collect()
}

pub(super) fn attributes<'s>(source: &'s Source) -> Targets<'s> {
    // Groups go last: once nothing names them, their items cost no test.
    let mut spans = Vec::new();
    for function in source.of_kind(&[Kind::Definition, Kind::Declaration]) {
        let (header, span) = (source.header(function), &source.entities[function].span);
        let is_bound =
            ["jumptable", "convergent", "noinline", "presplitcoroutine"].iter().any(|word| {
                let tail =
                    header.parameters.end..header.after.last().unwrap_or(&header.parameters).end;
                source.has_attribute(function, &tail, word)
                    && (*word != "noinline" || source.at(&tail).contains("optnone"))
            });
        if !is_bound
            && !is_delicate(source.at(span))
            && !source.name(function).starts_with("@llvm.")
        {
            spans.extend(signature_attributes(
                source,
                &[header.before, header.after].concat(),
                &header.parameters,
            ));
        }
    }
    for body in source.bodies().iter().filter(|body| !body.is_rigid) {
        for (call, (_, arguments)) in
            body.instructions().filter_map(|it| Some((it, body.call_parts(source, it)?)))
        {
            let mut outside = source.trees(&body.function.span(call));
            outside.retain(|tree| *tree != arguments);
            spans.extend(signature_attributes(source, &outside, &arguments));
        }
    }
    // A group may not be empty, so its first item goes only with the group.
    for group in source.of_kind(&[Kind::AttributeGroup]) {
        let braces = source.trees(&source.entities[group].span).pop().unwrap_or(0..2);
        let trees = source.trees(&(braces.start + 1..braces.end - 1));
        spans.extend(
            attribute_spans(source, &trees).into_iter().filter(|it| it.start > trees[0].start),
        );
    }
    spans.reverse();
    Targets::edits(source, spans.into_iter().map(|span| vec![source.deletion(span)]).collect())
}

/// The deletion of an attachment, with the comma before it if there is one.
fn detach(source: &Source, kind: &Span, end: usize) -> Edit {
    match source.text[..kind.start].trim_end().strip_suffix(',') {
        Some(before) => (before.len()..end, String::new()),
        None => source.deletion(kind.start..end),
    }
}

/// The attachments of a global or a function itself: each one's kind and its deletion.
fn own_attachments<'a>(source: &Source<'a>, entity: usize) -> Vec<(&'a str, Edit)> {
    let trees = source.trees(&source.entities[entity].span);
    let is_attachment = |pair: &&[Span]| {
        let numbered = |tree: &Span| {
            source.at(tree).strip_prefix('!').map(|it| it.starts_with(char::is_numeric))
        };
        (numbered(&pair[0]), numbered(&pair[1])) == (Some(false), Some(true))
    };
    trees
        .windows(2)
        .filter(is_attachment)
        .map(|pair| (source.at(&pair[0]), detach(source, &pair[0], pair[1].end)))
        .collect()
}

/// The debug records of a body and the attachments that `filter` lets through, given the kind and
/// whether the instruction is a call.
fn body_metadata(source: &Source, body: &Body, filter: impl Fn(&str, bool) -> bool) -> Vec<Edit> {
    let mut edits = Vec::new();
    for value in body.instructions() {
        edits.extend(
            body.function.record_spans(value).into_iter().map(|span| source.deletion(span)),
        );
        let span = body.function.span(value);
        if body.function.use_count(value) == 0 && source.at(&span).contains("void @llvm.dbg.") {
            edits.push(source.deletion(span));
            continue;
        }
        let attachments = body.function.attachment_spans(value).into_iter();
        let chosen = attachments.filter(|(kind, _)| filter(source.at(kind), body.is_call(value)));
        edits.extend(chosen.map(|(kind, contents)| detach(source, &kind, contents.end)));
    }
    edits
}

const GLOBALS: [Kind; 3] = [Kind::Definition, Kind::Declaration, Kind::Variable];

pub(super) fn metadata<'s>(source: &'s Source) -> Targets<'s> {
    // A function with debug information needs a place on each call, and its unit must be listed.
    let named = source.of_kind(&[Kind::NamedMetadata]).into_iter().filter(|&it| {
        !source.text.contains("!llvm.dbg.cu")
            || !matches!(source.name(it), "!llvm.dbg.cu" | "!llvm.module.flags")
    });
    let mut edits: Vec<Edit> =
        named.map(|it| source.deletion(source.entities[it].span.clone())).collect();
    for entity in source.of_kind(&GLOBALS) {
        edits.extend(
            own_attachments(source, entity).into_iter().filter(|it| it.0 != "!dbg").map(|it| it.1),
        );
    }
    for body in source.bodies() {
        edits.extend(body_metadata(source, body, |kind, is_call| kind != "!dbg" || !is_call));
    }
    Targets::edits(source, edits.into_iter().map(|edit| vec![edit]).collect())
}

/// Strips one function or global after another, and with the last the list of compile units.
pub(super) fn debug_info<'s>(source: &'s Source) -> Targets<'s> {
    let units = source
        .of_kind(&[Kind::NamedMetadata])
        .into_iter()
        .find(|&it| source.name(it) == "!llvm.dbg.cu");
    let Some(units) = units else { return Targets::edits(source, Vec::new()) };
    let mut all = vec![Vec::new(); source.entities.len()];
    for entity in source.of_kind(&GLOBALS) {
        all[entity].extend(
            own_attachments(source, entity).into_iter().filter(|it| it.0 == "!dbg").map(|it| it.1),
        );
    }
    for body in source.bodies() {
        all[body.entity].extend(body_metadata(source, body, |kind, _| DEBUG_KINDS.contains(&kind)));
    }
    all.retain(|edits| !edits.is_empty());
    all.insert(0, Vec::new());
    let (count, last) = (all.len(), source.deletion(source.entities[units].span.clone()));
    Targets::new(all, move |chosen| {
        let last = (chosen.len() == count).then_some(&last);
        source.splice(0..source.text.len(), chosen.into_iter().flatten().chain(last))
    })
}
