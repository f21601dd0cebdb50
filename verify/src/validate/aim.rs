//! What the source should make of `undef` and `freeze` to give a wanted result.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::encode::OwnChoice;
use crate::term::{Kind, Term};

/// How many terms are looked at for one lane.
const MAX_STEPS: usize = 200;

/// Gives the choices that are as wide as numbers a first hint, by undoing what stands between each and a
/// result. Each pair is a result and what it should be.
pub fn aim<'t>(own: &mut [OwnChoice<'t>], results: impl Iterator<Item = (Term<'t>, Term<'t>)>) {
    let is_free = |it: &&OwnChoice<'t>| {
        it.hints.iter().any(|it| it.value().is_none()) && it.hints[0].value().is_none()
            || it.var.width() > 3
    };
    let free: FxHashSet<_> = own.iter().filter(is_free).map(|it| it.var).collect();
    let choices = |term: Term<'t>| term.variables().into_iter().filter(|it| free.contains(it));
    let mut wishes = FxHashMap::default();
    for result in results.filter(|_| !free.is_empty()) {
        let mut open = vec![result];
        for _ in 0..MAX_STEPS {
            let Some((term, wanted)) = open.pop() else { break };
            if choices(term).all(|it| wishes.contains_key(&it))
                && !matches!(term.kind(), Kind::Extract(_))
            {
                continue;
            }
            let (a, b) = (term.arg(0), term.arg(1));
            match term.kind() {
                Kind::Var(_) => _ = wishes.insert(term, wanted),
                Kind::Extract(low) if free.contains(&a) => {
                    *wishes.entry(a).or_insert(a.like(0)) |=
                        wanted.resize(a.width()) << a.like(low.into());
                }
                Kind::Extract(low) => {
                    open.push((a, wanted.resize(a.width()) << a.like(low.into())))
                }
                Kind::Not => open.push((a, !wanted)),
                Kind::SignExtend => open.push((a, wanted.resize(a.width()))),
                Kind::Concat => open.extend([
                    (a, wanted.extract(b.width(), a.width())),
                    (b, wanted.resize(b.width())),
                ]),
                Kind::Ite => open.extend([(b, wanted), (term.arg(2), wanted)]),
                Kind::And | Kind::Or => open.extend([(a, wanted), (b, wanted)]),
                Kind::Shl => open.push((a, wanted.lshr(b))),
                Kind::LShr | Kind::AShr => open.push((a, wanted << b)),
                kind @ (Kind::Add | Kind::Sub | Kind::Xor) => {
                    let is_first = choices(a).any(|it| !wishes.contains_key(&it));
                    let (aimed, other) = if is_first { (a, b) } else { (b, a) };
                    let other = other.replace(
                        choices(other).map(|it| (it, *wishes.entry(it).or_insert(it.like(0)))),
                    );
                    open.push((
                        aimed,
                        match kind {
                            Kind::Xor => wanted ^ other,
                            Kind::Add => wanted - other,
                            _ if is_first => wanted + other,
                            _ => other - wanted,
                        },
                    ));
                }
                _ => {}
            }
        }
    }
    for choice in own {
        if let Some(&wish) = wishes.get(&choice.var) {
            // With no choice of the target to copy, this is the best guess there is.
            choice.twin = if choice.twin.variable().is_some() { choice.twin } else { wish };
            choice.hints.insert(0, wish);
        }
    }
}
