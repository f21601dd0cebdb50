//! Passes that end a function early. They return a value in place of its users, so that it stays
//! alive for a test that optimises.

use llvm_text::Value;
use ops::{Block, Host};
use rustc_hash::FxHashSet;

use super::Targets;
use super::structure::planned;
use crate::body::{Body, is_plain};
use crate::flow;
use crate::print::{Exit, Plan};
use crate::source::Source;

/// A block, how many of its instructions stay, and what is returned after them.
type Cut = (Block, usize, Option<Value>);

/// The values that a function could be made to return.
fn returnable(source: &Source, body: &Body) -> FxHashSet<Value> {
    let parameters = source.at(&source.header(body.entity).parameters);
    let is_free = body.has_free_signature && !parameters.contains("sret");
    let fitting = body.instructions().filter(|&value| {
        let ty = body.type_of(value);
        ty != "void"
            && is_plain(&ty)
            && !body.is_rigid
            && (is_free || body.function.ty(value) == body.function.result_type())
    });
    fitting.collect()
}

/// Cuts do not add up, so of those chosen in one function the first is made.
fn cut(body: &Body, plan: &mut Plan, (block, kept, result): Cut) {
    if plan.exit.is_none() {
        plan.exit = Some(Exit { block, result });
        plan.values.extend(&body.contents(block)[kept..]);
        plan.edges.extend((0..body.function.successors(block).len()).map(|index| (block, index)));
    }
}

/// In a function of one block, returns the last result that something else follows.
pub(super) fn last_result<'s>(source: &'s Source) -> Targets<'s> {
    let list = |body: &Body| {
        let [(block, all)] = &body.blocks[..] else { return Vec::new() };
        let results = returnable(source, body);
        let last = all[..all.len().saturating_sub(2)].iter().rposition(|it| results.contains(it));
        Vec::from_iter(last.map(|position| (*block, position + 1, Some(all[position]))))
    };
    planned(source, list, cut)
}

/// Returns an operand where its user was. A phi's place is the edge that brings the value, so this
/// also opens a loop at its back edge.
pub(super) fn operands<'s>(source: &'s Source) -> Targets<'s> {
    let list = |body: &Body| {
        let (function, results) = (&body.function, returnable(source, body));
        let mut cuts = Vec::new();
        for (block, all) in body.blocks.iter().filter(|it| function.is_reachable(it.0)) {
            for (position, &user) in all.iter().enumerate() {
                for index in 0..function.operand_count(user) {
                    let (block, kept) = match function.incoming_blocks(user).get(index) {
                        Some(&from) => (from, body.contents(from).len() - 1),
                        None => (*block, position),
                    };
                    let value = function.operand(user, index);
                    let is_at_hand = body.contents(block)[kept] != value;
                    if results.contains(&value) && is_at_hand && function.opcode(user) != "ret" {
                        cuts.push((block, kept, Some(value)));
                    }
                }
            }
        }
        cuts.sort_by_key(|&(block, kept, value)| (block.0, kept, value));
        cuts.dedup();
        cuts
    };
    planned(source, list, cut)
}

/// Makes one block of all up to some instruction, and returns that. Phis become arguments.
pub(super) fn straighten<'s>(source: &'s Source) -> Targets<'s> {
    let is_bound = |body: &Body, value| matches!(body.function.opcode(value), "phi" | "landingpad");
    let list = |body: &Body| {
        let (order, results) = (flow::order(&body.function), returnable(source, body));
        if order.len() < 2 || body.is_rigid || !body.addressed.is_empty() {
            return Vec::new();
        }
        let mut cuts = Vec::new();
        for block in order {
            let all = body.contents(block);
            for (position, &value) in all[..all.len() - 1].iter().enumerate() {
                let cut = (block, position + 1, Some(value).filter(|it| results.contains(it)));
                cuts.extend((!is_bound(body, value)).then_some(cut));
            }
        }
        cuts
    };
    planned(source, list, move |body, plan, chosen: Cut| {
        if plan.exit.is_some() {
            return;
        }
        cut(body, plan, chosen);
        let mut order = flow::order(&body.function);
        order.truncate(order.iter().take_while(|&&block| block != chosen.0).count() + 1);
        plan.sequels.extend(order.windows(2).map(|pair| (pair[0], pair[1])));
        plan.merged.extend(&order[1..]);
        for (block, all) in &body.blocks {
            if *block != Block(0) && !plan.merged.contains(block) {
                plan.blocks.insert(*block);
            }
            plan.edges.extend((0..body.function.successors(*block).len()).map(|it| (*block, it)));
            plan.values.extend(all.iter().filter(|&&it| is_bound(body, it)).chain(all.last()));
        }
    })
}
