//! Passes that do much the same work with less: they inline calls, compute constants, and make
//! stores of what is there only for its effect.

use std::collections::BTreeMap;

use llvm_text::Value;
use ops::Host;
use ops::{Const, Kind, Lane, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Targets;
use super::structure::planned;
use crate::body::{Body, is_plain};
use crate::flow;
use crate::print::{Plan, print};
use crate::source::Source;
use crate::text::Edit;

/// Moves a function into the one call that names it.
pub(super) fn inline<'s>(source: &'s Source) -> Targets<'s> {
    let bodies = source.bodies();
    let is_movable = |body: &Body| {
        // Debug locations belong to their function, as landing pads do to its personality.
        let text = source.at(&source.entities[body.entity].span);
        body.uses == 1
            && body.function.mentions().is_empty()
            && !body.is_rigid
            && !["!dbg", " personality ", " gc "].iter().any(|word| text.contains(word))
            && !source.at(&source.header(body.entity).parameters).contains("...")
    };
    let movable = bodies.iter().enumerate().filter(|(_, body)| is_movable(body));
    let movable: FxHashMap<usize, usize> = movable.map(|(index, it)| (it.entity, index)).collect();
    let mut calls = Vec::new();
    for (caller, body) in bodies.iter().enumerate().filter(|(_, body)| !body.is_rigid) {
        let has_places = source.at(&source.entities[body.entity].span).contains("!dbg");
        for call in body.instructions().filter(|&it| body.function.opcode(it) == "call") {
            let entity = body
                .call_parts(source, call)
                .and_then(|it| source.referent(body.entity, it.0.start));
            let callee = entity.and_then(|entity| movable.get(&entity).copied());
            let fits = |&it: &usize| it != caller && !has_places && fits(body, call, &bodies[it]);
            calls.extend(callee.filter(fits).map(|callee| (caller, call, callee)));
        }
    }
    Targets::new(calls, move |chosen| {
        let (mut plans, mut moved) = (BTreeMap::<usize, Plan>::new(), FxHashSet::default());
        // A function that takes in another waits for the next round to be moved itself.
        for &(caller, call, callee) in chosen {
            if !moved.contains(&caller) && !plans.contains_key(&callee) {
                plans.entry(caller).or_default().inlined.insert(call, callee);
                moved.insert(callee);
            }
        }
        let span = |body: usize| source.entities[bodies[body].entity].span.clone();
        let printed =
            plans.into_iter().map(|(it, plan)| (span(it), print(source, &bodies[it], plan)));
        let edits: Vec<Edit> =
            printed.chain(moved.iter().map(|&it| source.deletion(span(it)))).collect();
        source.splice(0..source.text.len(), &edits)
    })
}

/// Whether a call has its callee's types, and gets any result that it names.
fn fits(body: &Body, call: Value, callee: &Body) -> bool {
    let (function, parameters) = (&body.function, callee.function.arguments());
    let result = callee.function.type_name(callee.function.result_type());
    let is_alike = |(index, &it)| body.type_of(function.operand(call, index)) == callee.type_of(it);
    function.operand_count(call) == parameters.len() + 1
        && parameters.iter().enumerate().all(is_alike)
        && body.type_of(call) == result
        && (result == "void" || callee.instructions().any(|it| callee.function.opcode(it) == "ret"))
}

/// Replaces an integer that is computed from constants by its value.
pub(super) fn constants<'s>(source: &'s Source) -> Targets<'s> {
    let list = |body: &Body| {
        let function = &body.function;
        let is_number =
            |it| function.ty(it).kind() == Kind::Int && !function.ty(it).lanes().is_vector();
        let (mut known, mut all) = (FxHashMap::<Value, Const>::default(), Vec::new());
        for &value in flow::order(function).into_iter().flat_map(|block| body.contents(block)) {
            let number = |index| match function.operand(value, index) {
                it if !is_number(it) => None,
                it if function.operation(it).op != Op::Const => known.get(&it).copied(),
                it if let Lane::Bits(bits) = function.lane(it, 0) => {
                    Some(Const::new(function.ty(it), bits))
                }
                _ => None,
            };
            let operation = function.operation(value);
            if is_number(value)
                && operation.op.signature().is_some()
                && !body.pinned.contains(&value)
                && let Some(operands) =
                    (0..function.operand_count(value)).map(number).collect::<Option<Vec<_>>>()
                && let Some(result) = Const::fold(operation, function.ty(value), &operands)
            {
                known.insert(value, result);
                all.push((value, result));
            }
        }
        all
    };
    planned(source, list, |_, plan, (value, result)| {
        plan.values.insert(value);
        plan.constants.insert(value, result);
    })
}

/// Makes a store of a call or a load whose result is not used. It keeps a pointer and a value alive.
pub(super) fn stores<'s>(source: &'s Source) -> Targets<'s> {
    let mut edits = Vec::new();
    for body in source.bodies().iter().filter(|body| body.function.mentions().is_empty()) {
        let function = &body.function;
        for value in body.instructions() {
            if !matches!(function.opcode(value), "call" | "load")
                || function.use_count(value) > 0
                || body.pinned.contains(&value)
            {
                continue;
            }
            let operands = (0..function.operand_count(value)).map(|it| function.operand(value, it));
            let mut locals: Vec<String> = operands
                .filter(|&it| function.spelling(it).starts_with('%') && is_plain(&body.type_of(it)))
                .map(|it| format!("{} {}", body.type_of(it), function.spelling(it)))
                .collect();
            let pointer = locals.iter().position(|it| it.starts_with("ptr "));
            let pointer = pointer.map_or("ptr null".into(), |position| locals.remove(position));
            let stored = locals.first().map_or("i8 0", String::as_str);
            edits.push(vec![(function.whole_span(value), format!("store {stored}, {pointer}"))]);
        }
    }
    Targets::edits(source, edits)
}
