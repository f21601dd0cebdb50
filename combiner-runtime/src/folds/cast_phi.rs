//! Phis whose values are cast between integers and floats take the type that needs fewer casts.

use ops::{Kind, Op, Type};

use super::support::{MAX_INCOMING, Values, all_listed, listed, once};
use crate::edit::Editor;
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const INFO: RuleInfo<'static> = RuleInfo::fold("cast_phi");

/// How many phis change their type together.
const LIMIT: usize = 16;

#[inline(never)]
pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, cast: H::Value, phi: H::Value) -> bool {
    let to = cx.ty(cast);
    web(cx, phi, to)
        .is_some_and(|web| cx.edit(&INFO, cast, |cx| retype(cx, &web, to).unwrap_or(cast)))
}

/// The phis that are linked to `phi`, if more casts would go than come.
fn web<H: Host>(cx: &mut Cx<'_, H>, phi: H::Value, to: Type) -> Option<Values<H::Value>> {
    let from = cx.ty(phi);
    // With other lanes, a cast would spread poison and the cast back would not undo that.
    require(from != to && from.lanes() == to.lanes() && from.kind().max(to.kind()) < Kind::Ptr)?;
    require(cx.host.supports(Op::BitCast, to, from) && cx.host.supports(Op::BitCast, from, to))?;
    let (mut web, mut gone, mut added, mut next) = (listed([phi]), Values::new(), 0, 0);
    while let Some(&member) = web.get(next) {
        next += 1;
        let count = cx.host.operand_count(member);
        require(web.len() <= LIMIT && count.max(cx.host.use_count(member)) <= MAX_INCOMING)?;
        cx.insertion_point(member)?;
        for way in 0..count {
            let value = cx.host.operand(member, way);
            if cx.op(value) == Op::Phi {
                once(&mut web, value);
            } else if at_hand(cx, value, to).is_none() {
                let block = cx.host.incoming_block(member, way)?;
                require(cx.host.terminator(block)? != value)?;
                cx.host.first_insertion_point(block)?;
                added += 1;
            } else if cx.is_alone(value) {
                gone.push(value);
            }
        }
        let mut is_needed = false;
        for user in cx.host.users(member) {
            match cx.op(user) {
                Op::Phi => once(&mut web, user),
                Op::BitCast if cx.ty(user) == to => gone.push(user),
                _ => is_needed = true,
            }
        }
        added += usize::from(is_needed);
    }
    (gone.len() > added).then_some(web)
}

/// `value` in the other type, if that takes no instruction.
fn at_hand<H: Host>(cx: &mut Cx<'_, H>, value: H::Value, to: Type) -> Option<H::Value> {
    match cx.op(value) {
        Op::BitCast => Some(cx.host.operand(value, 0)).filter(|&it| cx.ty(it) == to),
        Op::Const => cx.reduced(Op::BitCast.into(), to, &[value]),
        _ => None,
    }
}

fn retype<H: Host>(cx: &mut Editor<'_, '_, H>, web: &[H::Value], to: Type) -> Option<H::Value> {
    // The new phis may take each other in a cycle, so they get their values once all exist.
    let poison = cx.poison(to);
    let twins = all_listed(web.iter().map(|&old| {
        let blanks = listed((0..cx.host.operand_count(old)).map(|_| poison));
        cx.insert_phi(old, to, &blanks)
    }))?;
    for (&old, &new) in web.iter().zip(&twins) {
        for way in 0..cx.host.operand_count(old) {
            let (value, block) = (cx.host.operand(old, way), cx.host.incoming_block(old, way));
            // Both edges from one block must bring the same value.
            let earlier = (0..way).find(|&it| cx.host.incoming_block(old, it) == block);
            let known = (earlier.map(|it| cx.host.operand(new, it)))
                .or_else(|| web.iter().position(|&it| it == value).map(|at| twins[at]))
                .or_else(|| at_hand(cx, value, to));
            let retyped = match known {
                Some(known) => known,
                None => cx.insert(cx.host.terminator(block?)?, Op::BitCast.into(), to, &[value]),
            };
            cx.set_operand(new, way, retyped);
        }
    }
    for (&old, &new) in web.iter().zip(&twins) {
        let is_cast = |&user: &H::Value| cx.op(user) == Op::BitCast && cx.ty(user) == to;
        for cast in listed(cx.host.users(old).filter(is_cast)) {
            cx.replace_value(cast, new);
        }
        let back = cx.insert(cx.insertion_point(old)?, Op::BitCast.into(), cx.ty(old), &[new]);
        cx.replace_value(old, back);
    }
    Some(twins[0])
}
