//! Extractions from a long chain of insertions, all answered in one walk down it.

use std::collections::BTreeMap;

use ops::Op;

use super::lanes::MAX_LANES;
use super::{aggregate, extract_lane};
use crate::inspect::Inspect;
use crate::require::require;
use crate::{Cx, Host};

/// What passing one insertion costs, where moving one use is 1.
const LINK_WORK: usize = 4;

pub(super) fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> Option<()> {
    let (extract, top) = (cx.op(root), cx.host.operand(root, 0));
    let (insert, info, short) = match extract {
        Op::ExtractValue => (Op::InsertValue, &aggregate::EXTRACT, aggregate::DEPTH),
        _ => (Op::InsertElement, &extract_lane::INFO, MAX_LANES),
    };
    let host = &*cx.host;
    let place = |value, at| {
        let index = host.operand(value, at);
        host.splat(index).filter(|_| !host.ty(index).lanes().is_vector()).map(|place| place.bits())
    };
    let written = |link| (host.op(link) == insert).then(|| place(link, 2)).flatten();
    let links = || std::iter::successors(Some(top), |&it| written(it).map(|_| host.operand(it, 0)));
    // What lies near is for the folds whose steps can be logged.
    let wanted = place(root, 1)?;
    require(links().take(short + 1).all(|link| written(link).is_some_and(|at| at != wanted)))?;
    require(!cx.worklist.is_overworked())?;

    let mut readers = BTreeMap::<u128, Vec<H::Value>>::new();
    for user in host.users(top) {
        if host.op(user) == extract
            && cx.worklist.contains(host, user)
            && let Some(at) = place(user, 1)
        {
            readers.entry(at).or_default().push(user);
        }
    }
    let (mut answers, mut bottom, mut work) = (Vec::new(), top, host.use_count(top));
    for link in links() {
        (bottom, work) = (link, work + 1);
        for reader in written(link).and_then(|at| readers.remove(&at)).unwrap_or_default() {
            answers.push((reader, link));
        }
        if readers.is_empty() {
            break;
        }
    }
    cx.worklist.charge(LINK_WORK * work);
    answers.retain(|&(reader, link)| cx.host.may_replace(reader, cx.host.operand(link, 1)));
    require(!answers.is_empty() || !readers.is_empty())?;
    require(cx.edit(info, root, |cx| {
        let mut shown = root;
        for (reader, link) in answers {
            let member = cx.host.operand(link, 1);
            cx.replace_value(reader, member);
            shown = if reader == root { member } else { shown };
        }
        for reader in readers.into_values().flatten() {
            cx.set_operand(reader, 0, bottom);
        }
        shown
    }))
}
