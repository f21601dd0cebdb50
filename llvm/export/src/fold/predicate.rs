//! Predicates that are known when a fold runs.

use ops::{Pred, PredFn, PredSet};
use rules_dsl::rule::{NodeId, PredExpr, Rule};

use super::scope::inst;
use super::spelling::predicate;
use super::writer::Writer;
use crate::cpp::{Code, Cond};

/// The tests of `ICmpInst`, with what each is true of.
const CLASSES: [(&str, &[Pred]); 11] = [
    ("isEquality", &[Pred::EQ, Pred::NE]),
    ("isSigned", &[Pred::SLT, Pred::SLE, Pred::SGT, Pred::SGE]),
    ("isUnsigned", &[Pred::ULT, Pred::ULE, Pred::UGT, Pred::UGE]),
    ("isLT", &[Pred::ULT, Pred::SLT]),
    ("isLE", &[Pred::ULE, Pred::SLE]),
    ("isGT", &[Pred::UGT, Pred::SGT]),
    ("isGE", &[Pred::UGE, Pred::SGE]),
    ("isStrictPredicate", &[Pred::ULT, Pred::SLT, Pred::UGT, Pred::SGT]),
    ("isNonStrictPredicate", &[Pred::ULE, Pred::SLE, Pred::UGE, Pred::SGE]),
    ("isTrueWhenEqual", &[Pred::EQ, Pred::ULE, Pred::SLE, Pred::UGE, Pred::SGE]),
    ("isFalseWhenEqual", &[Pred::NE, Pred::ULT, Pred::SLT, Pred::UGT, Pred::SGT]),
];

/// What a predicate may be, with `None` if it may be undefined.
pub fn outcomes(rule: &Rule, pred: &PredExpr) -> Vec<Option<Pred>> {
    match pred {
        PredExpr::Fixed(pred) => vec![Some(*pred)],
        PredExpr::Var(variable) => rule.preds[*variable].set.iter().map(Some).collect(),
        PredExpr::Apply(function, args) => {
            let [firsts, lasts] = [0, args.len() - 1].map(|at| possible(rule, &args[at]));
            let pairs = firsts.iter().flat_map(|a| lasts.iter().map(move |b| [a, b]));
            pairs.map(|pair| function.apply(&pair[..args.len()])).collect()
        }
    }
}

pub fn possible(rule: &Rule, pred: &PredExpr) -> PredSet {
    outcomes(rule, pred).into_iter().flatten().collect()
}

/// Whether a predicate that is one of `possible` is one of `set`.
pub fn is_among(pred: &Code, set: PredSet, possible: PredSet) -> Cond {
    let (inside, outside) = (PredSet(possible.0 & set.0), PredSet(possible.0 & !set.0));
    let listed = |set: PredSet| {
        let members: Vec<String> = set.iter().map(predicate).collect();
        match members.len() {
            ..=2 => Cond::any(members.iter().map(|it| pred.compared("==", &Code::of(it)))),
            _ => Cond::call(format!("isOneOf({pred}, {{{}}})", members.join(", "))),
        }
    };
    let fewest = inside.iter().count().min(outside.iter().count());
    for (name, members) in
        CLASSES.iter().filter(|_| fewest > 1 && possible.0 & PredSet::FLOAT.0 == 0)
    {
        let (class, test) =
            (PredSet::of(members).0 & possible.0, format!("ICmpInst::{name}({pred})"));
        if class == inside.0 || class == outside.0 {
            return if class == inside.0 { Cond::call(test) } else { !Cond::call(test) };
        }
    }
    if inside.iter().count() == fewest { listed(inside) } else { !listed(outside) }
}

impl Writer<'_> {
    /// The first compare of the source that has this variable.
    pub fn binder(&self, variable: usize) -> NodeId {
        let wanted = Some(PredExpr::Var(variable));
        let binds = |id: &NodeId| inst(self.rule, *id).is_some_and(|inst| inst.pred == wanted);
        self.rule.source().map(|(id, _)| id).find(binds).unwrap_or(self.rule.root)
    }

    /// The predicate that a source compare was found to have.
    pub fn found_predicate(&mut self, id: NodeId) -> Code {
        (self.tested[id.0], self.oriented[id.0]) = (true, true);
        Code::of(&self.parts[id.0])
    }

    pub fn predicate(&mut self, pred: &PredExpr) -> Code {
        let (function, args) = match pred {
            PredExpr::Fixed(pred) => return Code::of(predicate(*pred)),
            PredExpr::Var(variable) => return self.found_predicate(self.binder(*variable)),
            PredExpr::Apply(function, args) => (function, args),
        };
        let outcomes = outcomes(self.rule, pred);
        let args: Vec<String> = args.iter().map(|arg| self.predicate(arg).to_string()).collect();
        if let Some(&Some(only)) =
            outcomes.first().filter(|it| outcomes.iter().all(|each| each == *it))
        {
            return Code::of(predicate(only));
        }
        let name = match function {
            PredFn::Swapped => "CmpInst::getSwappedPredicate",
            PredFn::Inverse => "CmpInst::getInversePredicate",
            PredFn::Unsigned => "ICmpInst::getUnsignedPredicate",
            PredFn::Signed => "ICmpInst::getSignedPredicate",
            PredFn::Strict => "CmpInst::getStrictPredicate",
            PredFn::NonStrict => "CmpInst::getNonStrictPredicate",
            PredFn::Ordered => "FCmpInst::getOrderedPredicate",
            PredFn::Unordered => "FCmpInst::getUnorderedPredicate",
            PredFn::Integer => "getIntegerPredicate",
            PredFn::Both => "intersectPredicates",
            PredFn::Either => "unitePredicates",
        };
        let code = Code::of(format!("{name}({})", args.join(", ")));
        if outcomes.contains(&None) {
            self.need(match function {
                PredFn::Integer | PredFn::Both | PredFn::Either => {
                    code.compared("!=", &Code::of("CmpInst::BAD_ICMP_PREDICATE"))
                }
                // The others are undefined for a whole kind of compare.
                _ => Cond::Known(false),
            });
        }
        code
    }

    /// Whether `found`, which may be a `CmpPredicate`, is `wanted`.
    pub fn is_predicate(&mut self, found: &Code, wanted: &PredExpr) -> Cond {
        let code = self.predicate(wanted);
        if *found == code {
            return Cond::Known(true);
        }
        // Two of `CmpPredicate` cannot be compared.
        let is_bound = matches!(wanted, PredExpr::Var(_));
        found.compared("==", &if is_bound { code.dot("dropSameSign()") } else { code })
    }
}
