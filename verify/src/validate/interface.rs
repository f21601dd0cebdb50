//! What two functions must have in common before their bodies are compared.

use super::ir::{Block, Cause, Function, Inst, Kind, Obstacle, Promises, Renaming, Result};
use crate::roles::Side;

fn fail<T>(cause: Cause, target: &Function<'_>, title: impl Into<String>) -> Result<T> {
    Err(Obstacle::new(cause, target.name.clone(), title).on(Side::Target))
}

/// Fails unless both are called in the same way, and run in the same setting.
pub fn check_calling([source, target]: [&Function<'_>; 2]) -> Result<()> {
    let (old, new) = (&source.signature, &target.signature);
    if !old.parameters.iter().map(|it| &it.0).eq(new.parameters.iter().map(|it| &it.0))
        || old.variadic != new.variadic
    {
        return fail(Cause::Refused, target, "the source and the target take different arguments");
    }
    if old.result.0 != new.result.0 {
        return fail(Cause::Refused, target, "the source and the target return different types");
    }
    if source.module.layout != target.module.layout {
        return fail(Cause::Refused, target, "the two modules have different data layouts");
    }
    let unwinds = target
        .blocks
        .iter()
        .any(|it| matches!(it.terminator().kind, Kind::Call(_) | Kind::Effect(_)));
    let [old, new] = [old, new].map(|signature| {
        let values = std::iter::once(&signature.result).chain(&signature.parameters).enumerate();
        let settings = signature
            .attributes
            .iter()
            .filter(|it| it.is_setting() && (unwinds || it.name != "personality"))
            .map(|it| (0, &it.text));
        values
            .flat_map(|(at, it)| it.1.passing.iter().map(move |word| (at, word)))
            .chain(settings)
            .collect::<Vec<_>>()
    });
    match old.iter().chain(&new).find(|it| !old.contains(it) || !new.contains(it)) {
        Some((_, word)) if word.starts_with("personality") => {
            fail(Cause::Refused, target, "the source and the target differ in their `personality`")
        }
        Some((_, word)) => fail(
            Cause::Refused,
            target,
            format!("only one of the source and the target has `{word}`"),
        ),
        None => Ok(()),
    }
}

/// Fails if the target promises something that the source does not, unless it plainly keeps that.
pub fn check_promises([source, target]: [&Function<'_>; 2]) -> Result<()> {
    let (old, new) = (&source.signature, &target.signature);
    let is_effect = |it: &Inst<'_>| match it.kind {
        Kind::Call(_) => it.op().is_none() && it.intrinsic() != Some("assume"),
        _ => matches!(it.kind, Kind::Load(_) | Kind::Store(_) | Kind::Effect(_)),
    };
    let only_computes = !target.insts().any(is_effect) && !target.flow.has_cycle();
    let added =
        new.attributes.iter().filter(|it| old.attributes.iter().all(|old| old.text != it.text));
    let mut added = added
        .filter(|it| {
            !(matches!(it.name, "noreturn" | "personality")
                || only_computes && it.is_about_effects())
        })
        .map(|it| &it.text);
    let is_kept = |word: &str| {
        only_computes
            && matches!(word, "noalias" | "nofree" | "readnone" | "readonly" | "writeonly")
    };
    let values = old
        .parameters
        .iter()
        .zip(&new.parameters)
        .flat_map(|(old, new)| more(&old.1, &new.1))
        .filter(|it| !is_kept(it));
    if let Some(word) = added.next().or(values.chain(more(&old.result.1, &new.result.1)).next()) {
        return fail(
            Cause::Unproved,
            target,
            format!("the target promises `{word}`, which the source does not"),
        );
    }
    Ok(())
}

/// Fails if the target says something of a loop that the source does not, which may make it undefined
/// behaviour not to end. `blocks` has the source's block for each of the target's.
pub fn check_loops<'m>(
    [source, target]: [&Function<'m>; 2],
    blocks: &[usize],
    renaming: &mut Renaming<'m>,
) -> Result<()> {
    let said = |block: &Block<'m>| {
        block.terminator().metadata.iter().find(|it| it.0 == "!llvm.loop").map(|it| it.1)
    };
    let mut is_same = |old: &'m str, new: &'m str| {
        let is_lost = source.module.node(old).is_none() && target.module.node(new).is_none();
        is_lost || source.module.same_metadata(old, target.module, new, renaming)
    };
    let is_new = |(block, &old): (&Block<'m>, &usize)| {
        let old = source.blocks.get(old).and_then(said);
        said(block).is_some_and(|new| !old.is_some_and(|old| is_same(old, new)))
    };
    if target.blocks.iter().zip(blocks).any(is_new) && target.flow.has_cycle() {
        let title = "the target has `!llvm.loop` metadata that the source does not";
        return fail(Cause::Unproved, target, title);
    }
    Ok(())
}

fn more<'a>(old: &'a Promises, new: &'a Promises) -> impl Iterator<Item = &'a String> {
    new.others.iter().filter(|it| !old.others.contains(it))
}

/// Why the source may do what its formula does not allow, or have undefined behaviour that it does not show.
pub fn leeway(source: &Function<'_>) -> Option<String> {
    let licences = super::licences::all(source);
    let signature = &source.signature;
    let has_memory = source.insts().any(|it| matches!(it.kind, Kind::Load(_) | Kind::Store(_)));
    let mut promises =
        signature.parameters.iter().chain([&signature.result]).flat_map(|it| &it.1.others);
    if !licences.is_empty() {
        return Some(format!(
            "`{}` lets the source give other results",
            licences.to_string().trim()
        ));
    }
    let mut passing = signature.parameters.iter().flat_map(|it| &it.1.passing);
    let is_object = |word: &&String| {
        ["byval", "byref", "sret", "inalloca", "preallocated"].iter().any(|it| word.starts_with(it))
    };
    if let Some(word) = passing.find(is_object) {
        return Some(format!("the object behind `{word}` is not modelled"));
    }
    let has_calls = source.insts().any(|it| matches!(it.kind, Kind::Call(_)) && it.op().is_none());
    let is_of_memory = |word: &str| {
        ["read", "writeonly", "initializes", "dead_on_"].iter().any(|it| word.starts_with(it))
    };
    let broken = promises.find(|it| *it == "returned" || has_memory && is_of_memory(it)).cloned();
    let attributes = signature.attributes.iter().find(|it| {
        has_memory && it.text.starts_with("memory(")
            || has_calls && (it.name == "willreturn" || it.text.starts_with("memory("))
            || it.name == "vscale_range"
    });
    broken
        .or(attributes.map(|it| it.text.clone()))
        .map(|it| format!("the source's `{it}` is not modelled"))
}
