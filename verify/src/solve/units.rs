//! Removing the variables that a query defines.

use super::Answer;
use crate::term::{Kind, Model, Term};

/// Solves `query` after replacing the variables whose values it states outright.
pub fn with_units<'t>(mut query: Term<'t>, solve: impl FnOnce(Term<'t>) -> Answer) -> Answer {
    let mut replaced = Vec::new();
    loop {
        let conjuncts = query.conjuncts();
        let mut units: Vec<_> = conjuncts.iter().filter_map(|&it| flag_stated(it)).collect();
        if units.is_empty() {
            units.extend(conjuncts.iter().find_map(|&it| definition(it).or_else(|| narrowed(it))));
        }
        if units.is_empty() {
            break;
        }
        query = query.replace(units.iter().copied());
        replaced.extend(units);
    }
    let mut answer = match query.value() {
        Some(0) => Answer::Unsat,
        Some(_) => Answer::Sat(Model::default()),
        None => solve(query),
    };
    if let Answer::Sat(model) = &mut answer {
        // Of two units for one variable, `replace` takes the last, but then the query is false.
        for &(var, value) in replaced.iter().rev() {
            model.set(var, model.eval(value));
        }
    }
    answer
}

fn flag_stated(conjunct: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    let (var, value) = if conjunct.kind() == Kind::Not { (!conjunct, 0) } else { (conjunct, 1) };
    var.variable().map(|_| (var, var.like(value)))
}

fn definition(conjunct: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    let (a, b) = (conjunct.kind() == Kind::Eq).then(|| (conjunct.arg(0), conjunct.arg(1)))?;
    let is_constant = b.value().is_some();
    solved(a, b, is_constant).or_else(|| solved(b, a, false))
}

/// A variable of `side`, and the value that makes that equal `value`. With `deep`, it may be in a sum.
fn solved<'t>(side: Term<'t>, value: Term<'t>, deep: bool) -> Option<(Term<'t>, Term<'t>)> {
    let (a, b) = (side.arg(0), side.arg(1));
    match side.kind() {
        Kind::Var(_) => (!value.variables().contains(&side)).then_some((side, value)),
        Kind::Add if deep => solved(b, value - a, false).or_else(|| solved(a, value - b, false)),
        Kind::Sub if deep => solved(a, value + b, false).or_else(|| solved(b, a - value, false)),
        _ => None,
    }
}

/// A variable that is said to fit in fewer bits, and the extension of a new one of so many.
fn narrowed(conjunct: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    let (a, b) = (conjunct.kind() == Kind::Eq).then(|| (conjunct.arg(0), conjunct.arg(1)))?;
    if a.kind() == Kind::LShr && a.arg(0).variable().is_some() && b.is_false() {
        let bits = a.arg(1).value()? as u32;
        return Some((a.arg(0), a.terms.var(bits).resize(a.width())));
    }
    let is_low_part = b.kind() == Kind::SignExtend && b.arg(0).kind() == Kind::Extract(0);
    (is_low_part && a.variable().is_some() && b.arg(0).arg(0) == a)
        .then(|| (a, a.terms.var(b.arg(0).width()).resize_signed(a.width())))
}
