//! Comparison predicates: fixed ones, variables, and functions of them.

use ops::{Op, Pred, PredFn, PredSet};

use super::{Lowerer, Side};
use crate::diagnostic::{Result, error};
use crate::rule::{PredExpr, PredVar, Span};
use crate::syntax::{Term, TermKind};

/// The predicates that `op` takes.
pub(super) fn of(op: Op) -> PredSet {
    if op == Op::FCmp { PredSet::FLOAT } else { PredSet::INT }
}

/// All the predicates of the compare that `set` belongs to.
pub(super) fn family(set: PredSet) -> PredSet {
    if set.0 & PredSet::FLOAT.0 != 0 { PredSet::FLOAT } else { PredSet::INT }
}

fn compare_name(family: PredSet) -> &'static str {
    if family == PredSet::FLOAT { "fcmp" } else { "icmp" }
}

/// The member of `family` called `name`, in a rule or in C++.
pub(super) fn named(name: &str, family: PredSet, span: &Span) -> Result<Pred> {
    let keyword = name.split_once("CMP_").map_or(name.into(), |(_, rest)| rest.to_lowercase());
    family.find(&keyword).ok_or_else(|| {
        let all: Vec<&str> = family.iter().map(Pred::name).collect();
        error(span, format!("`{name}` is not a predicate of `{}`", compare_name(family)))
            .help(format!("they are {}", all.join(", ")))
    })
}

fn function(name: &str) -> Option<PredFn> {
    PredFn::ALL.iter().find(|(known, _)| *known == name).map(|&(_, function)| function)
}

/// The predicates of which the test called `name` is true.
pub(super) fn class(name: &str) -> Option<PredSet> {
    let outcomes = |pred: Pred| pred.code() & 7;
    let is_order = |pred: Pred| matches!(outcomes(pred), 2..=5);
    let test: &dyn Fn(Pred) -> bool = match name {
        "isEquality" => &|pred| matches!(outcomes(pred), 1 | 6),
        "isRelational" => &is_order,
        "isSigned" => &|pred| pred.is_signed(),
        "isUnsigned" => &|pred| is_order(pred) && !pred.is_signed() && !pred.is_float(),
        "isStrict" => &|pred| matches!(outcomes(pred), 2 | 4),
        "isNonStrict" => &|pred| matches!(outcomes(pred), 3 | 5),
        "isLess" => &|pred| matches!(outcomes(pred), 4 | 5),
        "isGreater" => &|pred| matches!(outcomes(pred), 2 | 3),
        "isTrueWhenEqual" => &|pred| outcomes(pred) & 1 != 0,
        "isOrdered" => &|pred| pred.is_float() && !pred.holds(None),
        "isUnordered" => &|pred| pred.is_float() && pred.holds(None),
        _ => return None,
    };
    Some(PredSet::ALL.iter().filter(|&pred| test(pred)).collect())
}

impl Lowerer {
    /// The predicate of an instruction. In a source, a lone variable is bound by it.
    pub(super) fn compare_predicate(&mut self, term: &Term, family: PredSet) -> Result<PredExpr> {
        let pred = self.predicate(term, family)?;
        if let PredExpr::Var(bound) = pred {
            self.unbound_preds.retain(|(variable, _)| *variable != bound);
        }
        Ok(pred)
    }

    pub(super) fn predicate(&mut self, term: &Term, family: PredSet) -> Result<PredExpr> {
        let span = &term.span;
        match &term.kind {
            TermKind::Name(name)
                if name.starts_with(char::is_uppercase) && !name.contains("CMP_") =>
            {
                self.variable(name, family, span).map(PredExpr::Var)
            }
            TermKind::Name(name) => named(name, family, span).map(PredExpr::Fixed),
            TermKind::Call(call) => {
                let name = &call.name.text;
                let function = function(name).ok_or_else(|| {
                    error(&call.name.span, format!("`{name}` is not a function of predicates"))
                        .suggest(name, PredFn::ALL.iter().map(|row| row.0))
                })?;
                if call.args.len() != function.arity() {
                    let count =
                        if function.arity() == 1 { "one predicate" } else { "two predicates" };
                    return Err(error(span, format!("`{name}` takes {count}")));
                }
                let (takes, gives) = match function {
                    PredFn::Integer => (PredSet::FLOAT, PredSet::INT),
                    PredFn::Signed | PredFn::Unsigned => (PredSet::INT, PredSet::INT),
                    PredFn::Ordered | PredFn::Unordered => (PredSet::FLOAT, PredSet::FLOAT),
                    _ => (family, family),
                };
                if gives != family {
                    let title = format!("`{name}` gives a predicate of `{}`", compare_name(gives));
                    return Err(error(span, title));
                }
                let args = call.args.iter().map(|arg| self.predicate(arg, takes));
                let args = args.collect::<Result<Vec<_>>>()?;
                let fixed = |arg: &PredExpr| {
                    if let PredExpr::Fixed(pred) = arg { Some(*pred) } else { None }
                };
                match args.iter().map(fixed).collect::<Option<Vec<_>>>() {
                    Some(args) => function
                        .apply(&args)
                        .map(PredExpr::Fixed)
                        .ok_or_else(|| error(span, "no predicate says this")),
                    None => Ok(PredExpr::Apply(function, args)),
                }
            }
            _ => Err(error(span, "expected a predicate")),
        }
    }

    fn variable(&mut self, name: &str, wanted: PredSet, span: &Span) -> Result<usize> {
        match self.preds.iter().position(|known| known.name == name) {
            Some(variable) if family(self.preds[variable].set) == wanted => Ok(variable),
            Some(_) => Err(error(
                span,
                format!("`{name}` is not a predicate of `{}`", compare_name(wanted)),
            )),
            None if self.side == Side::Source && self.depth == 0 => {
                self.unbound_preds.push((self.preds.len(), span.clone()));
                self.preds.push(PredVar { name: name.into(), set: wanted });
                Ok(self.preds.len() - 1)
            }
            None => Err(error(span, format!("no compare of the source binds `{name}`"))),
        }
    }

    /// The family of the predicate `term`, if a variable in it settles that.
    fn variable_family(&self, term: &Term) -> Option<PredSet> {
        match &term.kind {
            TermKind::Name(name) => {
                self.preds.iter().find(|known| known.name == *name).map(|known| family(known.set))
            }
            TermKind::Call(call) => match function(&call.name.text)? {
                PredFn::Integer => Some(PredSet::INT),
                _ => call.args.iter().find_map(|arg| self.variable_family(arg)),
            },
            _ => None,
        }
    }

    /// If `terms` are predicates, their family.
    pub(super) fn family_of<'a>(
        &self,
        terms: impl Iterator<Item = &'a Term> + Clone,
    ) -> Option<PredSet> {
        fn could_be(term: &Term, family: PredSet) -> bool {
            match &term.kind {
                TermKind::Name(name) => family.find(name).is_some(),
                TermKind::Call(call) if function(&call.name.text).is_some() => {
                    call.args.iter().all(|arg| could_be(arg, family))
                }
                _ => false,
            }
        }
        let by_names = |family: &PredSet| terms.clone().all(|term| could_be(term, *family));
        let by_variable = terms.clone().find_map(|term| self.variable_family(term));
        by_variable.or_else(|| [PredSet::INT, PredSet::FLOAT].into_iter().find(by_names))
    }
}
