//! Cuts a tree into parts that each fit on a few screens. Short functions also compile faster.

use ops::Op;

use super::{Answer, Automaton, Block, Step};

/// The most lines in a part, as far as they can be told without printing it.
const MAX_LINES: usize = 280;
/// Anything shorter is not worth a function.
const MIN_LINES: usize = 4;

pub(super) fn split(mut start: Block) -> Automaton {
    let mut parts = Vec::new();
    shorten(&mut start, &mut parts);
    Automaton { start, parts }
}

fn lines(block: &[Step]) -> usize {
    let of_arm = |(_, arm): &(Answer, Block)| match arm[..] {
        [Step::Call(_)] => 1,
        _ => 2 + lines(arm),
    };
    let of_step = |step: &Step| match step {
        Step::Accept(_) => 2,
        Step::Call(_) => 1,
        Step::Ask(_, arms) if let [(_, only)] = &arms[..] => 2 + lines(only),
        Step::Ask(_, arms) => 3 + arms.iter().map(of_arm).sum::<usize>(),
    };
    block.iter().map(of_step).sum()
}

fn set_apart(mut block: Block, parts: &mut Vec<Block>) -> Step {
    shorten(&mut block, parts);
    parts.push(block);
    Step::Call(parts.len() - 1)
}

/// What few instructions reach is set apart first, so that the others pay for no call.
fn shorten(block: &mut Block, parts: &mut Vec<Block>) {
    for is_rare in [is_rare, |_| true] {
        let mut excess = lines(block).saturating_sub(MAX_LINES);
        let mut arms = Vec::new();
        outermost(block, is_rare, &mut arms);
        arms.sort_by_cached_key(|arm| lines(arm));
        while excess > 0
            && let Some(longest) = arms.pop()
            && lines(longest) >= MIN_LINES
        {
            excess = excess.saturating_sub(lines(longest));
            *longest = vec![set_apart(std::mem::take(longest), parts)];
        }
    }
    while lines(block) > MAX_LINES {
        let fits = |&start: &usize| lines(&block[start..]) <= MAX_LINES;
        let start = (0..block.len()).rev().take_while(fits).last().unwrap_or(0);
        parts.push(block.split_off(start));
        block.push(Step::Call(parts.len() - 1));
    }
}

fn is_rare(answer: Answer) -> bool {
    matches!(answer, Answer::Op(op) if op != Op::Const) || matches!(answer, Answer::Int(_))
}

/// The blocks behind the first such answer on each way down.
fn outermost<'a>(
    block: &'a mut Block,
    is_wanted: fn(Answer) -> bool,
    found: &mut Vec<&'a mut Block>,
) {
    for step in block {
        let Step::Ask(_, arms) = step else { continue };
        for (answer, arm) in arms {
            if is_wanted(*answer) { found.push(arm) } else { outermost(arm, is_wanted, found) }
        }
    }
}
