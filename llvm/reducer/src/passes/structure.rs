//! Passes that remove blocks, edges, instructions and arguments.

use std::collections::BTreeMap;

use llvm_text::Value;
use ops::{Block, Host};
use rustc_hash::FxHashSet;

use super::Targets;
use crate::body::Body;
use crate::flow;
use crate::print::{Plan, print};
use crate::source::Source;
use crate::text::Edit;

/// Targets that `list` finds in each body, and that `choose` enters in its plan.
pub(super) fn planned<'s, T: Copy + 's>(
    source: &'s Source,
    list: impl Fn(&Body) -> Vec<T>,
    choose: impl Fn(&Body, &mut Plan, T) + 's,
) -> Targets<'s> {
    Targets::new(listed(source, list), move |chosen| {
        let mut plans = BTreeMap::new();
        for &(body, target) in chosen {
            choose(&source.bodies()[body], plans.entry(body).or_default(), target);
        }
        reprint(source, plans)
    })
}

fn listed<T>(source: &Source, list: impl Fn(&Body) -> Vec<T>) -> Vec<(usize, T)> {
    let bodies = source.bodies().iter().enumerate();
    bodies.flat_map(|(index, body)| list(body).into_iter().map(move |it| (index, it))).collect()
}

fn reprint(source: &Source, plans: BTreeMap<usize, Plan>) -> String {
    let edit = |(body, plan): (usize, Plan)| {
        let body = &source.bodies()[body];
        (source.entities[body.entity].span.clone(), print(source, body, plan))
    };
    source.splice(0..source.text.len(), &plans.into_iter().map(edit).collect::<Vec<Edit>>())
}

pub(super) fn blocks<'s>(source: &'s Source) -> Targets<'s> {
    let list = |body: &Body| {
        let stays =
            |&it: &Value| body.pinned.contains(&it) && body.function.opcode(it) != "landingpad";
        let free =
            body.blocks[1..].iter().filter(|(_, all)| !body.is_rigid && !all.iter().any(stays));
        free.map(|&(block, _)| block).filter(|block| !body.addressed.contains(block)).collect()
    };
    planned(source, list, |_, plan, block| _ = plan.blocks.insert(block))
}

/// How many edges lead into each block.
fn entry_counts(body: &Body) -> Vec<usize> {
    let mut entries = vec![0; body.function.block_count()];
    for &next in body.blocks.iter().flat_map(|&(block, _)| body.function.successors(block)) {
        entries[next.0 as usize] += 1;
    }
    entries
}

/// Moves the instructions of one arm of a branch ahead of the branch, and removes the arm.
pub(super) fn hoist_blocks<'s>(source: &'s Source) -> Targets<'s> {
    let list = |body: &Body| {
        let (function, entries) = (&body.function, entry_counts(body));
        let ends_with = |block, opcodes: &[&str]| {
            function.terminator(block).is_some_and(|it| opcodes.contains(&function.opcode(it)))
        };
        let is_arm = |&block: &Block| {
            entries[block.0 as usize] == 1
                && function.successors(block).len() == 1
                && ends_with(block, &["br"])
                && !matches!(function.opcode(body.contents(block)[0]), "phi" | "br")
                && !body.addressed.contains(&block)
        };
        let forks = flow::order(function).into_iter().filter(|&block| {
            !body.is_rigid
                && function.successors(block).len() > 1
                && ends_with(block, &["br", "switch"])
        });
        forks.flat_map(|block| function.successors(block)).copied().filter(is_arm).collect()
    };
    planned(source, list, |_, plan, block| {
        plan.blocks.insert(block);
        plan.hoisted.insert(block);
    })
}

/// Appends a block to its only predecessor, if that leads nowhere else.
pub(super) fn merge_blocks<'s>(source: &'s Source) -> Targets<'s> {
    let list = |body: &Body| {
        let function = &body.function;
        let entries = entry_counts(body);
        let follower = |(block, all): &(Block, Vec<Value>)| match *function.successors(*block) {
            [next]
                if entries[next.0 as usize] == 1
                    && next != Block(0)
                    && function.is_reachable(*block) =>
            {
                (function.opcode(*all.last()?) == "br" && !body.is_rigid).then_some(next)
            }
            _ => None,
        };
        body.blocks
            .iter()
            .filter_map(follower)
            .filter(|block| !body.addressed.contains(block))
            .collect()
    };
    planned(source, list, |_, plan, block| _ = plan.merged.insert(block))
}

/// Appends a block that stands alone, with no edges and no values from other blocks, to the block
/// before it, if that leads nowhere.
pub(super) fn append_blocks<'s>(source: &'s Source) -> Targets<'s> {
    let list = |body: &Body| {
        let function = &body.function;
        let edges = body.blocks.iter().flat_map(|&(block, _)| function.successors(block));
        let entered: FxHashSet<Block> = edges.chain(&body.addressed).copied().collect();
        let is_closed = |all: &[Value]| {
            let mut defined = FxHashSet::default();
            all.iter().all(|&value| {
                let is_at_hand =
                    |it| defined.contains(&it) || !function.operation(it).op.is_instruction();
                (0..function.operand_count(value))
                    .map(|index| function.operand(value, index))
                    .all(is_at_hand)
                    && !matches!(function.opcode(value), "phi" | "landingpad")
                    && defined.insert(value)
            })
        };
        let is_joinable = |pair: &&[(Block, Vec<Value>)]| {
            pair.iter().all(|&(block, _)| function.successors(block).is_empty())
                && !body.is_rigid
                && !entered.contains(&pair[1].0)
                && is_closed(&pair[1].1)
        };
        body.blocks.windows(2).filter(is_joinable).map(|pair| (pair[0].0, pair[1].0)).collect()
    };
    planned(source, list, |_, plan, (block, sequel)| {
        plan.sequels.insert(block, sequel);
        plan.merged.insert(sequel);
    })
}

/// Removes edges from branches, switches and loops, and turns an `invoke` into a call.
pub(super) fn branches<'s>(source: &'s Source) -> Targets<'s> {
    let list = |body: &Body| {
        let edges = |&(block, _): &(Block, _)| {
            let successors = body.function.successors(block);
            let is_choice =
                successors.len() > 1 || successors.first().is_some_and(|next| next.0 <= block.0);
            (0..successors.len()).filter(move |_| is_choice).map(move |index| (block, index))
        };
        body.blocks.iter().filter(|_| !body.is_rigid).flat_map(edges).collect()
    };
    planned(source, list, |_, plan, edge| _ = plan.edges.insert(edge))
}

fn removable(body: &Body) -> Vec<Value> {
    let inner = body.blocks.iter().flat_map(|(_, all)| &all[..all.len() - 1]);
    inner.copied().filter(|value| !body.pinned.contains(value)).collect()
}

/// A result that is still used becomes an argument if the function has no callers, or else null.
pub(super) fn instructions<'s>(source: &'s Source) -> Targets<'s> {
    planned(source, removable, |_, plan, value| _ = plan.values.insert(value))
}

pub(super) fn instructions_to_constants<'s>(source: &'s Source) -> Targets<'s> {
    planned(source, removable, |_, plan, value| {
        plan.values.insert(value);
        plan.prefers_constants = true;
    })
}

/// Replaces an instruction by a value that it is computed from.
pub(super) fn bypass<'s>(source: &'s Source) -> Targets<'s> {
    let list = |body: &Body| {
        let function = &body.function;
        let is_reached =
            |&it: &Value| function.block_of(it).is_some_and(|block| function.is_reachable(block));
        let choices = |value| origins(source, body, value).into_iter().map(move |it| (value, it));
        removable(body).into_iter().filter(is_reached).flat_map(choices).collect()
    };
    planned(source, list, |_, plan, (value, operand)| {
        plan.values.insert(value);
        plan.stand_ins.entry(value).or_insert(operand);
    })
}

/// The nearest values of its own type that an instruction reads, and that could take its place.
fn origins(source: &Source, body: &Body, value: Value) -> Vec<Value> {
    /// How many instructions are looked through.
    const REACH: usize = 8;
    let function = &body.function;
    let is_instruction = |it| function.operation(it).op.is_instruction();
    // What a phi reads need only be there on one edge.
    let is_at_hand = |it| match (function.block_of(it), function.block_of(value)) {
        (Some(upper), Some(lower)) if is_instruction(it) => {
            function.opcode(it) != "invoke" && flow::is_above(function, upper, lower)
        }
        _ => true,
    };
    let (mut users, mut next, mut found) = (vec![value], 0, Vec::new());
    while let Some(&user) = users.get(next).filter(|_| next < REACH) {
        next += 1;
        for index in
            (0..function.operand_count(user)).filter(|&it| !body.is_fixed(source, user, it))
        {
            let operand = function.operand(user, index);
            if function.ty(operand) != function.ty(value) {
                let is_new = is_instruction(operand) && !users.contains(&operand);
                users.extend((is_new && function.opcode(operand) != "phi").then_some(operand));
            } else if function.opcode(user) == "phi" {
                found.extend((!found.contains(&operand) && is_at_hand(operand)).then_some(operand));
            } else if function.use_count(operand) > 0 && !found.contains(&operand) {
                found.push(operand);
            }
        }
    }
    found
}

pub(super) fn unused_arguments<'s>(source: &'s Source) -> Targets<'s> {
    arguments_where(source, |body, argument| body.function.use_count(argument) == 0)
}

pub(super) fn arguments<'s>(source: &'s Source) -> Targets<'s> {
    arguments_where(source, |_, _| true)
}

/// Removes arguments, from direct calls too. Their uses become null.
fn arguments_where<'s>(source: &'s Source, filter: impl Fn(&Body, Value) -> bool) -> Targets<'s> {
    let bodies = source.bodies();
    // For each function, the calls of it: the caller, and each argument's trees.
    let mut calls = BTreeMap::<usize, Vec<_>>::new();
    for (caller, body) in bodies.iter().enumerate() {
        for (call, (callee, arguments)) in
            body.instructions().filter_map(|it| Some((it, body.call_parts(source, it)?)))
        {
            let is_bound = body.pinned.contains(&call)
                || source.has_attribute(body.entity, &body.function.span(call), "alloc");
            if let Some(callee) = source.referent(body.entity, callee.start) {
                calls.entry(callee).or_default().push((caller, source.items(&arguments), is_bound));
            }
        }
    }
    let list = |body: &Body| {
        let (header, arguments) = (source.header(body.entity), body.function.arguments());
        let whole = header.parameters.start..header.after.last().unwrap_or(&header.parameters).end;
        let is_free = !body.is_rigid
            && !source.has_attribute(body.entity, &whole, "allocsize")
            && !source.has_attribute(body.entity, &whole, "allockind")
            && source.items(&header.parameters).len() == arguments.len()
            && calls
                .get(&body.entity)
                .into_iter()
                .flatten()
                .all(|(_, items, is_bound)| !is_bound && items.len() == arguments.len());
        (0..arguments.len())
            .filter(|&it| {
                is_free && !body.pinned.contains(&arguments[it]) && filter(body, arguments[it])
            })
            .collect()
    };
    Targets::new(listed(source, list), move |chosen| {
        let mut plans = BTreeMap::<usize, Plan>::new();
        for group in chosen.chunk_by(|a, b| a.0 == b.0) {
            let (body, is_gone) =
                (&bodies[group[0].0], |index| group.iter().any(|it| it.1 == index));
            plans
                .entry(group[0].0)
                .or_default()
                .values
                .extend(group.iter().map(|it| body.function.arguments()[it.1]));
            for (caller, items, _) in calls.get(&body.entity).into_iter().flatten() {
                let end = |index: usize| items[index][items[index].len() - 1].end;
                let removal = |&&(_, index): &&(usize, usize)| match items.get(index + 1) {
                    _ if !(0..index).all(is_gone) => end(index - 1)..end(index),
                    Some(next) => items[index][0].start..next[0].start,
                    None => items[index][0].start..end(index),
                };
                plans
                    .entry(*caller)
                    .or_default()
                    .edits
                    .extend(group.iter().map(|it| (removal(it), String::new())));
            }
        }
        reprint(source, plans)
    })
}
