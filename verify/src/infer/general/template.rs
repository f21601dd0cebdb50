//! A rule in the making: a fold, with its types opened and an expression in place of each constant.

use std::rc::Rc;

use ops::{Const, Flags, Kind as TypeKind, Op, Type};
use rules_dsl::rule::{NodeId, Rule};

use super::classes::{Classes, Freedom, Openness};
use crate::infer::conditions::{Condition, Example, Formula, Leaf, Role};
use crate::infer::fold::{Fold, Id};
use crate::replay::Case;

/// Its leaves are the fold's nodes, so an [`Example`] has the type of each and the value of each constant.
#[derive(Clone)]
pub struct Template<'a> {
    pub fold: &'a Fold,
    pub classes: Rc<Classes>,
    /// By node, what stands for a constant that is not always as it is. A symbol stands for itself.
    pub spelling: Vec<Option<Formula>>,
    pub pre: Vec<Condition>,
    /// By node, the flags that a source instruction loses, since the target reuses it.
    pub drops: Vec<Flags>,
}

impl<'a> Template<'a> {
    /// Every constant is a literal, and whatever the target reuses loses all flags that the fold does not write.
    pub fn new(fold: &'a Fold, openness: Openness) -> Template<'a> {
        let is_reused = fold.reached(fold.result);
        let spelling = fold.nodes.iter().enumerate().map(|(id, node)| {
            let is_number = |it: &Const| it.ty() != Type::BOOL && it.ty().kind() != TypeKind::Ptr;
            let is_plain = |it: &Const| {
                it.ty().is_int() || Const::from_double(it.ty(), it.to_double()) == Some(*it)
            };
            let value = node.constant().filter(|it| is_number(it) && is_plain(it));
            value.filter(|it| !fold.is_setting(id) || !it.ty().is_int()).map(Formula::literal)
        });
        let drops = fold.nodes.iter().enumerate().map(|(id, node)| match node.operation() {
            Some(it) if it.op == Op::Select && node.scalar().kind() != TypeKind::Float => {
                Flags::NONE
            }
            Some(it) if id < fold.root && is_reused[id] && fold.result != fold.root => {
                it.op.flags() - it.flags - Flags::LICENCES
            }
            _ => Flags::NONE,
        });
        let classes = Rc::new(Classes::new(fold, openness));
        Template {
            fold,
            classes,
            spelling: spelling.collect(),
            pre: vec![],
            drops: drops.collect(),
        }
    }

    /// The fold's own types and constants.
    pub fn instance(&self) -> Example {
        self.fold
            .nodes
            .iter()
            .map(|it| it.constant().unwrap_or(Const::new(it.scalar(), 0)))
            .collect()
    }

    /// The source's constants that might be something else.
    pub fn constants(&self) -> impl Iterator<Item = Id> + Clone {
        (0..self.fold.root).filter(|&id| self.spelling[id].is_some() && !self.fold.is_setting(id))
    }

    pub fn symbols(&self) -> Vec<Id> {
        (0..self.fold.root).filter(|&id| self.spelling[id] == Some(Formula::Leaf(id))).collect()
    }

    /// The constants of the target and of the facts, which must follow from the source's.
    pub fn holes(&self) -> Vec<Id> {
        let ids = self.fold.root + 1..self.fold.nodes.len();
        ids.filter(|&id| self.spelling[id].is_some() && !self.fold.is_setting(id)).collect()
    }

    pub fn leaves(&self) -> Vec<Leaf> {
        let symbols = self.symbols();
        let leaf = |id: Id| {
            let class = self.classes.of[id];
            let is_measure = self.classes.all[class].value == Some(id)
                && self.classes.all[class].freedom == Freedom::Free;
            let (name, role) = match symbols.iter().position(|&it| it == id) {
                Some(_) if symbols.len() == 1 => ("C".into(), Role::Constant),
                Some(at) => (format!("C{}", at + 1), Role::Constant),
                None => (
                    self.fold.nodes[id].name.clone(),
                    if is_measure { Role::Value } else { Role::Nothing },
                ),
            };
            Leaf { name, class, role }
        };
        (0..self.fold.nodes.len()).map(leaf).collect()
    }

    /// Computes these constants from the symbols, unless one is undefined.
    pub fn compute(&self, example: &mut Example, ids: impl Iterator<Item = Id>) -> Option<()> {
        for id in ids {
            if let Some(formula) = &self.spelling[id] {
                example[id] = formula.eval(example, example[id].ty())?;
            }
        }
        Some(())
    }

    /// The example with all its constants computed, unless the rule would not apply to it.
    pub fn completed(&self, mut example: Example) -> Option<Example> {
        self.compute(&mut example, 0..self.spelling.len()).map(|()| example)
    }

    pub fn admits(&self, example: &Example) -> bool {
        self.pre.iter().all(|condition| condition.holds(example))
    }

    /// The node of the template's own rule that has the name of a leaf.
    fn namesake(rule: &Rule, leaf: &Leaf) -> Option<NodeId> {
        rule.source().find(|(_, node)| node.name == leaf.name).map(|it| it.0)
    }

    /// Whether the domain of the template's own rule has the fold's types.
    pub fn is_within(&self, rule: &Rule) -> bool {
        let leaves = self.leaves();
        self.classes.all.iter().all(|class| {
            let id = class.value.and_then(|id| Template::namesake(rule, &leaves[id]));
            id.is_none_or(|id| rule.types.scalars[rule[id].ty.scalar.0].contains(class.ty))
        })
    }

    /// The types and symbols in a counterexample to the template's own rule.
    pub fn example(&self, rule: &Rule, case: &Case) -> Option<Example> {
        let leaves = self.leaves();
        let mut example = self.classes.retyped(&self.instance(), |class| {
            let class = &self.classes.all[class];
            let id = class.value.and_then(|id| Template::namesake(rule, &leaves[id]));
            id.map_or(class.ty, |id| case.types[id.0].scalar())
        })?;
        for id in self.symbols() {
            let node = Template::namesake(rule, &leaves[id])?;
            let value = Const::new(case.types[node.0], case.leaves.get(&node)?[0].as_ref()?[0]);
            example[id] = Const::int(example[id].ty(), value.signed());
        }
        Some(example)
    }
}
