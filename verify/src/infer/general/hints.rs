//! Conditions that a source suggests. Where it tests whether a value is some constant, a fold
//! often rests on what the rest of the source makes of that constant.

use std::rc::Rc;

use ops::{Op, Pred, Slot};

use super::template::Template;
use crate::infer::conditions::{Condition, Formula, Test, Unary};
use crate::infer::fold::Id;

pub fn hints(template: &Template<'_>) -> Vec<Condition> {
    let (fold, mut all) = (template.fold, Vec::new());
    for (test, node) in fold.nodes[..fold.root].iter().enumerate() {
        let is_equality = node
            .operation()
            .is_some_and(|it| it.op == Op::ICmp && matches!(it.pred, Pred::EQ | Pred::NE));
        let (true, &[value, number]) = (is_equality, node.operands()) else { continue };
        let formulas = given(template, value, number);
        for (id, node) in fold.nodes[..=fold.root].iter().enumerate().filter(|it| it.0 != test) {
            let mut compare = |pred, a: Id, b: Id| {
                let args = formulas[a].clone().zip(formulas[b].clone()).map(|(a, b)| vec![a, b]);
                let args = args.filter(|args| args.iter().any(Formula::has_constant));
                all.extend(args.map(|args| Condition {
                    test: Test::Compare(pred),
                    like: Some(a),
                    args,
                }));
            };
            match (node.operation(), node.operands()) {
                (Some(it), &[a, b]) if it.op == Op::ICmp => {
                    compare(it.pred, a, b);
                    compare(it.pred.inverse(), a, b);
                }
                (Some(_), _) => {
                    let alike = |&it: &Id| template.classes.of[it] == template.classes.of[id];
                    template.constants().filter(alike).for_each(|it| compare(Pred::EQ, it, id));
                }
                _ => {}
            }
        }
    }
    all
}

/// By node of the source, the integer that it comes to where `value` is the constant `number`.
fn given(template: &Template<'_>, value: Id, number: Id) -> Vec<Option<Formula>> {
    let mut all: Vec<Option<Formula>> = Vec::new();
    for (id, node) in template.fold.nodes[..=template.fold.root].iter().enumerate() {
        let computed = || {
            let op = node.operation()?.op;
            let first = all[node.operands()[0]].clone()?;
            Some(match (op, node.slots().nth(1)) {
                (Op::ZExt | Op::SExt | Op::Trunc, _) => {
                    Formula::Cast(op, node.operands()[0], Rc::new(first))
                }
                (Op::Ctlz, _) => Formula::Unary(Unary::LeadingZeros, Rc::new(first)),
                (Op::Cttz, _) => Formula::Unary(Unary::TrailingZeros, Rc::new(first)),
                (_, Some((second, Slot::T)))
                    if node.operands().len() == 2 && op.signature()?.result == Slot::T =>
                {
                    Formula::binary(op, first, all[second].clone()?)
                }
                _ => return None,
            })
        };
        let spelt = template.spelling[if id == value { number } else { id }].clone();
        all.push(spelt.or_else(computed).filter(|_| node.scalar().is_int()));
    }
    all
}
