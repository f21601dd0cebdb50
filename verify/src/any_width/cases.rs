//! Making a query simpler, and taking it apart. What comes out has a model if what went in has.

use rustc_hash::FxHashMap;

use super::term::{Kind, Term};

const MAX_ROUNDS: usize = 40;

/// The query with what its conjuncts say put to use in one another.
pub fn tidy(mut query: Term<'_>) -> Term<'_> {
    for _ in 0..MAX_ROUNDS {
        let steps = [
            with_variables_solved,
            with_conjuncts_known,
            with_a_power_named,
            with_sums_done,
            with_masks_as_remainders,
        ];
        let Some(next) = steps.iter().map(|step| step(query)).find(|&next| next != query) else {
            break;
        };
        query = next;
    }
    query
}

fn with_sums_done(query: Term<'_>) -> Term<'_> {
    query.by_ring_laws(false).0
}

/// Gives each condition that only helps one way that value, or else solves one equation.
fn with_variables_solved(query: Term<'_>) -> Term<'_> {
    let (terms, conjuncts) = (query.terms, query.conjuncts());
    let one_way = query.polarities().into_iter().filter(|(_, [no, yes])| no != yes);
    let forced = conjuncts.iter().map(|&it| literal(it));
    let all = one_way.map(|(part, [_, yes])| (part, yes)).chain(forced).filter(|it| it.0.is_var());
    let mut new: FxHashMap<_, _> = all.map(|(var, truth)| (var, terms.bool(truth))).collect();
    if new.is_empty() {
        let equations = conjuncts.iter().filter(|it| it.kind() == Kind::Eq);
        let sides = equations.flat_map(|it| [(it.arg(1), it.arg(0)), (it.arg(0), it.arg(1))]);
        new.extend(sides.filter_map(|(a, b)| solve(a, b, 3)).min_by_key(|it| it.1.parts().len()));
    }
    query.replace(&mut new)
}

/// The condition that a conjunct speaks of, and whether it says that it holds.
fn literal(conjunct: Term<'_>) -> (Term<'_>, bool) {
    if conjunct.kind() == Kind::Not { (conjunct.arg(0), false) } else { (conjunct, true) }
}

/// A variable, and what it must be for `side` to equal `value`.
fn solve<'t>(side: Term<'t>, value: Term<'t>, depth: u32) -> Option<(Term<'t>, Term<'t>)> {
    let (a, b, deeper) =
        (side.arg(0), side.arg(1), |side, value| solve(side, value, depth.checked_sub(1)?));
    match side.kind() {
        Kind::Var(_) => (!value.parts().contains(&side)).then_some((side, value)),
        Kind::Not => deeper(a, !value),
        Kind::Xor => deeper(b, value ^ a).or_else(|| deeper(a, value ^ b)),
        Kind::Add => deeper(b, value - a).or_else(|| deeper(a, value - b)),
        Kind::Sub => deeper(a, value + b).or_else(|| deeper(b, a - value)),
        _ => None,
    }
}

fn with_conjuncts_known(query: Term<'_>) -> Term<'_> {
    let (terms, conjuncts) = (query.terms, query.conjuncts());
    let (mut known, mut values) = (FxHashMap::default(), Vec::new());
    for &conjunct in &conjuncts {
        let (atom, truth) = literal(conjunct);
        if known.insert(atom, terms.bool(truth)) == Some(terms.bool(!truth)) {
            return terms.bool(false);
        }
        let (a, b) = (atom.arg(0), atom.arg(1));
        if let Some(bit) = tested_bit(atom).filter(|_| !truth && !known.contains_key(&a)) {
            known.insert(a, bit);
            values.push((conjunct, a));
        }
        let is_plain = |it: Term<'_>| it.value().is_some() || is_named_power(it);
        if conjunct.kind() == Kind::Eq && is_plain(a) != is_plain(b) {
            let (term, value) = if is_plain(b) { (a, b) } else { (b, a) };
            if term.args().next().is_some() && !known.contains_key(&term) {
                known.insert(term, value);
                values.push((conjunct, term));
            }
        }
    }
    let rewritten = conjuncts.iter().map(|&conjunct| {
        let (atom, truth) = literal(conjunct);
        // A conjunct must keep the term whose value it gives.
        let atom = atom.with_args(|arg| match values.contains(&(conjunct, arg)) {
            true => arg.with_args(|inner| inner.replace(&mut known)),
            false => arg.replace(&mut known),
        });
        if truth { atom } else { !atom }
    });
    let rewritten: Vec<_> = rewritten.collect();
    if rewritten == conjuncts { query } else { terms.all(rewritten) }
}

fn is_named_power(term: Term<'_>) -> bool {
    term.kind() == Kind::Shl && term.arg(0).value() == Some(1) && term.arg(1).is_var()
}

/// The power of two, if a test is whether a value lacks that bit.
fn tested_bit(test: Term<'_>) -> Option<Term<'_>> {
    let is_masked =
        test.kind() == Kind::Eq && test.arg(1).is_false() && test.arg(0).kind() == Kind::And;
    test.arg(0).args().find(|&it| is_masked && is_named_power(it))
}

/// The term of which a test says that it has at most one bit set.
fn any_power_in(test: Term<'_>) -> Option<Term<'_>> {
    let both = test.arg(0);
    if test.kind() != Kind::Eq || !test.arg(1).is_false() || both.kind() != Kind::And {
        return None;
    }
    let pairs = [(both.arg(0), both.arg(1)), (both.arg(1), both.arg(0))];
    pairs.into_iter().find(|(power, less)| power.plus(-1) == *less).map(|(power, _)| power)
}

/// The same, unless that is a width, which is better left a number.
fn power_in(test: Term<'_>) -> Option<Term<'_>> {
    any_power_in(test).filter(|it| !matches!(it.kind(), Kind::Count(_)))
}

/// Where a width is a power of two, it divides 2 to its own power, and less 1 it is a mask.
fn with_masks_as_remainders(query: Term<'_>) -> Term<'_> {
    let conjuncts = query.conjuncts();
    let is_of_width = |&test: &Term<'_>| any_power_in(test).is_some_and(|it| it == it.count());
    let Some(test) = conjuncts.into_iter().find(is_of_width) else { return query };
    let (count, mut new) =
        (test.arg(0).count(), FxHashMap::from_iter([(test.arg(0), test.arg(0))]));
    for part in query.parts().into_iter().filter(|&part| part != test.arg(0)) {
        let value = match (part.kind(), part.arg(0), part.arg(1)) {
            (Kind::URem, value, divisor) if divisor == count => value,
            (Kind::And, value, mask) | (Kind::And, mask, value) if mask == count.plus(-1) => value,
            _ => continue,
        };
        let value = value.replace(&mut new);
        new.insert(part, remainder(value, 3));
    }
    query.replace(&mut new)
}

/// A value's remainder by its width, which is a power of two.
fn remainder(value: Term<'_>, depth: u32) -> Term<'_> {
    let (count, of) = (value.count(), |at| remainder(value.arg(at), depth - 1));
    match value.kind() {
        Kind::URem if value.arg(1) == count => value,
        Kind::Add if depth > 0 => {
            (of(0) + of(1)).is_near().ite(of(0) + of(1), of(0) + of(1) - count)
        }
        Kind::Sub if depth > 0 => {
            of(0).less(false, of(1)).ite(of(0) - of(1) + count, of(0) - of(1))
        }
        _ => value.binary(Kind::URem, count),
    }
}

/// What has at most one bit set is 1 shifted by something, which may be the width.
fn with_a_power_named(query: Term<'_>) -> Term<'_> {
    let mut conjuncts = query.conjuncts();
    let Some((power, test)) = conjuncts.iter_mut().find_map(|it| Some((power_in(*it)?, it))) else {
        return query;
    };
    *test = power.equals(power.like(1) << query.terms.fresh(power.width()));
    query.terms.all(conjuncts)
}

/// A condition whose two cases are likely to be simpler than the whole.
pub fn turning_point(query: Term<'_>) -> Option<Term<'_>> {
    let (conjuncts, parts) = (query.conjuncts(), query.parts());
    let is_open = |it: &Term<'_>| !conjuncts.iter().any(|&known| literal(known).0 == *it);
    let has_products = parts.iter().any(|part| part.kind().is_product());
    let power = parts.iter().copied().filter(is_open).find(|&it| power_in(it).is_some());
    let gives_a_value = |it: &Term<'_>| {
        it.kind() == Kind::Eq
            && it.arg(0).is_var()
            && (it.arg(1).is_var() || it.arg(1).as_count().is_some())
    };
    let is_costly = |part: &&Term<'_>| {
        let kind = part.kind();
        has_products || kind.is_shift() || kind.counts_bits()
    };
    let choices = parts.iter().filter(is_costly).flat_map(|part| part.args());
    let choice = choices.filter(|arg| arg.kind() == Kind::Ite).map(|arg| arg.arg(0)).next();
    let differ = conjuncts.iter().map(|&it| literal(it).0).find(|it| it.kind() == Kind::Xor);
    let bit = parts.iter().copied().filter(is_open).find(|&it| tested_bit(it).is_some());
    (power.or(choice).or(bit)).or_else(|| Some(differ.filter(|_| has_products)?.arg(0))).or_else(
        || parts.iter().copied().filter(is_open).find(|it| has_products && gives_a_value(it)),
    )
}
