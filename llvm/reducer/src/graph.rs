//! Removing entities, as far as what still names them allows.

use llvm_text::Module;

use crate::source::Source;
use crate::text::{Edit, Kind, Span};

/// How much of an entity stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Keep {
    Nothing,
    Declaration,
    All,
}

/// Keywords that only a definition may have.
const LINKAGE: &str = "private internal linkonce linkonce_odr weak weak_odr common appending \
    available_externally external extern_weak dllexport";

/// `text` without its `uselistorder` directives and summaries, which no edit leaves true.
pub(crate) fn without_stale(text: &str) -> Result<String, llvm_text::Error> {
    let module = Module::parse(text.as_bytes())?;
    let source = Source::new(text, &module);
    let mut spans: Vec<Span> = source
        .of_kind(&[Kind::Stale])
        .into_iter()
        .map(|it| source.entities[it].span.clone())
        .collect();
    if text.contains("uselistorder") {
        spans.extend(source.bodies().iter().filter_map(|body| body.function.use_order_span()));
    }
    Ok(source.splice(
        0..text.len(),
        &spans.into_iter().map(|span| source.deletion(span)).collect::<Vec<Edit>>(),
    ))
}

/// `text` without comments, and without what LLVM itself would forget on reading it.
pub(crate) fn tidy(text: &str) -> Result<String, llvm_text::Error> {
    let module = Module::parse(text.as_bytes())?;
    let source = Source::new(text, &module);
    let wish = |kind: &Kind| match kind {
        Kind::Auxiliary | Kind::AttributeGroup => Keep::Nothing,
        _ => Keep::All,
    };
    let kept = settle(&source, source.kinds.iter().map(wish).collect());
    let (mut tidy, mut last) = (String::new(), None);
    for entity in (0..kept.len()).filter(|&entity| kept[entity] == Keep::All) {
        let (span, kind) = (source.entities[entity].span.clone(), source.kinds[entity]);
        let blank = |gap: Span| {
            let after = source
                .at(&gap)
                .rsplit_once('\n')
                .map(|(_, line)| line.len() - line.trim_start().len());
            (gap, after.map_or(" ".to_owned(), |indentation| format!("\n{:indentation$}", "")))
        };
        let edits: Vec<Edit> = module.comments(span.clone()).into_iter().map(blank).collect();
        if last.replace(kind).is_some_and(|last| last != kind || kind == Kind::Definition) {
            tidy.push('\n');
        }
        tidy.extend([&source.splice(span, &edits), "\n"]);
    }
    Ok(tidy)
}

/// The module with each entity cut down to its wish, or to what others need of it.
pub(crate) fn cut(source: &Source, wishes: Vec<Keep>) -> String {
    let edit = |(entity, keep): (usize, Keep)| match keep {
        Keep::Nothing => Some(source.deletion(source.entities[entity].span.clone())),
        Keep::Declaration => {
            let (keyword, rest) = declaration(source, entity);
            Some((source.entities[entity].span.clone(), format!("{keyword} {}", source.at(&rest))))
        }
        Keep::All => None,
    };
    let edits: Vec<Edit> =
        settle(source, wishes).into_iter().enumerate().filter_map(edit).collect();
    source.splice(0..source.text.len(), &edits)
}

fn settle(source: &Source, mut kept: Vec<Keep>) -> Vec<Keep> {
    let mut stack: Vec<usize> =
        (0..kept.len()).filter(|&entity| kept[entity] > Keep::Nothing).collect();
    while let Some(user) = stack.pop() {
        let part = (kept[user] == Keep::Declaration).then(|| declaration(source, user).1);
        for &(at, entity) in &source.entities[user].references {
            let can_be_declared = matches!(source.kinds[entity], Kind::Definition | Kind::Variable)
                && source.kinds[user] != Kind::Alias
                && !source.is_block_address(at);
            let need = if can_be_declared { Keep::Declaration } else { Keep::All };
            if kept[entity] < need && part.as_ref().is_none_or(|part| part.contains(&at)) {
                kept[entity] = need;
                stack.push(entity);
            }
        }
    }
    kept
}

/// How the declaration of a function or a variable starts, and the stretch that follows.
fn declaration(source: &Source, entity: usize) -> (String, Span) {
    let is_linkage = |tree: &Span| LINKAGE.split(' ').any(|word| word == source.at(tree));
    let llvm_text::Entity { span, name, .. } = &source.entities[entity];
    if source.kinds[entity] == Kind::Variable {
        let mut trees = source.trees(&(name.end..span.end)).split_off(1);
        trees.retain(|tree| !is_linkage(tree));
        let is_keyword = |tree: &Span| matches!(source.at(tree), "global" | "constant");
        let ty = trees.iter().position(is_keyword).map_or(0, |keyword| keyword + 1);
        let is_suffix = |tree: &&Span| {
            source.at(tree).starts_with(['(', '*']) || source.at(tree) == "addrspace"
        };
        let last = ty + trees[ty + 1..].iter().take_while(is_suffix).count();
        return (format!("{} = external", source.at(name)), trees[0].start..trees[last].end);
    }
    let header = source.header(entity);
    let start =
        header.before.iter().find(|tree| !is_linkage(tree)).map_or(name.start, |tree| tree.start);
    let is_attribute = |tree: &&Span| {
        let word = source.at(tree);
        !word.starts_with('!')
            && !matches!(
                word,
                "section" | "partition" | "comdat" | "prefix" | "prologue" | "personality"
            )
    };
    let end = header.after.iter().take_while(is_attribute).last().unwrap_or(&header.parameters).end;
    ("declare".to_owned(), start..end)
}
