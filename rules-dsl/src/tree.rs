//! The match tree: cheap tests that rules share, which rule out most of them at once.
//!
//! It only filters. Each rule that is left makes all its own tests, in file order, so the order of
//! the tree's tests cannot change which rule wins.

use std::collections::BTreeMap;

use ops::reading::Order;
use ops::{Const, Kind, Op, Pred, PredSet, Type};

use crate::reading::Reading;
use crate::rule::{ExprKind, Inst, NodeId, NodeKind, PredExpr, Rule};

/// How many levels of operands the tree looks at.
const DEPTH: usize = 2;

/// The operand to take at each level from the root. Where they commute, a constant counts as second.
pub(crate) type Path = Vec<usize>;

/// What is asked of a value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Question {
    Op,
    IsBool,
    Pred,
    /// With the bits of a [`PredSet`].
    PredIn(u32),
    Int,
    /// Of a constant: whether it is poison or undef throughout.
    IsUndefined,
    /// Whether it is the value at another path.
    Same(Path),
    /// Whether it is no constant.
    IsVariable,
    /// Of a value that is no instruction: whether it is a constant expression for an address.
    IsAddress,
    /// Made only where no operation is tested, since it rules out little.
    Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Answer {
    Op(Op),
    /// With the predicate's code.
    Pred(u8),
    Int(i8),
    Kind(Kind),
    Yes,
}

/// Tests sort in the order in which they are made: a value's operation before anything inside it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Test {
    level: usize,
    pub question: Question,
    pub path: Path,
}

/// What is so of one form of a rule's source.
type Form = Vec<Trait>;

#[derive(Clone)]
enum Trait {
    Passes(Test, Answer),
    /// A node that is no constant stands at this path.
    Holds(NodeId, Path),
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    /// The places of the rules that may match once this point is reached.
    pub rules: Vec<usize>,
    /// Every test is made, and each leads on by its answer.
    pub branches: BTreeMap<Test, BTreeMap<Answer, Tree>>,
}

impl Tree {
    /// Adds a rule with the root operation of this tree. Places must come in order.
    pub fn insert(&mut self, place: usize, rule: &Rule, readings: &[Reading]) {
        let walk = Forms { rule, readings };
        let found = walk.of(rule.root, &Path::new(), false);
        let mut forms: Vec<_> = found.iter().map(|form| walk.tests(form)).collect();
        forms.sort_by_key(Vec::len);
        for (index, form) in forms.iter().enumerate() {
            if forms[..index].iter().any(|weaker| weaker.iter().all(|test| form.contains(test))) {
                continue;
            }
            let end = form.iter().fold(&mut *self, |tree, (test, answer)| {
                tree.branches.entry(test.clone()).or_default().entry(*answer).or_default()
            });
            end.rules.push(place);
        }
    }
}

struct Forms<'a> {
    rule: &'a Rule,
    readings: &'a [Reading],
}

fn test(path: &Path, question: Question, answer: Answer) -> Trait {
    let other = if let Question::Same(other) = &question { other.len() } else { 0 };
    Trait::Passes(
        Test { level: path.len().max(other).max(1), question, path: path.clone() },
        answer,
    )
}

/// Whether a trait of the operand of a `gep` at `path` is worth a test. The scale and the offset are
/// always constants, and an index that is one is 0, with a scale of 0.
fn tells_of_address(item: &Trait, path: &Path) -> bool {
    let Trait::Passes(test, _) = item else { return true };
    test.path != *path
        || !matches!(
            (&test.question, &path[..]),
            (Question::Op, [2 | 3]) | (Question::Int, [1 | 2])
        )
}

impl Forms<'_> {
    /// The tests that a form passes, in order.
    fn tests(&self, form: &Form) -> Vec<(Test, Answer)> {
        let (mut all, mut first) = (form.clone(), BTreeMap::<NodeId, &Path>::new());
        for item in form {
            if let Trait::Holds(id, path) = item
                && let earlier = *first.entry(*id).or_insert(path)
                && earlier != path
            {
                all.push(test(path, Question::Same(earlier.clone()), Answer::Yes));
            }
        }
        all.extend(self.operand_type());
        let passed =
            |item| if let Trait::Passes(test, answer) = item { Some((test, answer)) } else { None };
        let mut tests: Vec<_> = all.into_iter().filter_map(passed).collect();
        tests.sort();
        tests
    }

    /// The type that an `icmp` of bare operands compares. Such rules are tried at most compares.
    fn operand_type(&self) -> Option<Trait> {
        let NodeKind::Inst(root) = &self.rule[self.rule.root].kind else { return None };
        let is_bare = |&id: &NodeId| !matches!(self.rule[id].kind, NodeKind::Inst(_));
        let (first, path) = (root.operands[0], vec![0]);
        let set = self.rule.types.scalars[self.rule[first].ty.scalar.0];
        let kind = |kind| Some(test(&path, Question::Kind, Answer::Kind(kind)));
        match (set.ints, set.ptrs) {
            _ if root.op != Op::ICmp => None,
            (1, 0) => Some(test(&path, Question::IsBool, Answer::Yes)),
            _ if !root.operands.iter().all(is_bare) => None,
            (_, 0) => kind(Kind::Int),
            (0, _) => kind(Kind::Ptr),
            _ => None,
        }
    }

    fn of(&self, id: NodeId, path: &Path, inverted: bool) -> Vec<Form> {
        let is = |op| test(path, Question::Op, Answer::Op(op));
        let inst = match &self.rule[id].kind {
            NodeKind::Input => {
                let variable = test(path, Question::IsVariable, Answer::Yes);
                let variable = self.excludes_constants(id).then_some(variable);
                return vec![
                    [Trait::Holds(id, path.clone())].into_iter().chain(variable).collect(),
                ];
            }
            NodeKind::Poison | NodeKind::Undef => {
                return vec![vec![is(Op::Const), test(path, Question::IsUndefined, Answer::Yes)]];
            }
            NodeKind::Inst(inst) => inst,
            _ => {
                let literal = self.literal(id).map(|n| test(path, Question::Int, Answer::Int(n)));
                return vec![[is(Op::Const)].into_iter().chain(literal).collect()];
            }
        };
        let mut own = vec![Trait::Holds(id, path.clone())];
        if !path.is_empty() {
            own.push(is(inst.op));
        } else if !inst.op.is_compare() && self.scalar(id) == Some(Type::BOOL) {
            own.push(test(path, Question::IsBool, Answer::Yes));
        }
        match inst.op {
            // A constant expression may be an address too. Working out its operands is left to the rule.
            Op::Gep if !path.is_empty() => {
                vec![own, vec![is(Op::Opaque), test(path, Question::IsAddress, Answer::Yes)]]
            }
            _ if path.len() == DEPTH => vec![own],
            _ => self.arrangements(id, inst, path, inverted, &own),
        }
    }

    /// Whether the precondition has the clause `!isConstant(…)` of this node.
    fn excludes_constants(&self, id: NodeId) -> bool {
        self.rule.pre.iter().any(|clause| match &clause.expr.kind {
            ExprKind::Apply { op: Op::Xor, args, .. } => matches!(
                (&args[0].kind, &args[1].kind),
                (&ExprKind::IsConstant(of), ExprKind::Int(ones)) if of == id && ones & 1 != 0
            ),
            _ => false,
        })
    }

    fn arrangements(
        &self,
        id: NodeId,
        inst: &Inst,
        path: &Path,
        inverted: bool,
        own: &Form,
    ) -> Vec<Form> {
        let reading = self.readings[id.0];
        let is_select = inst.op == Op::Select;
        let swaps: &[bool] = match reading.order {
            _ if is_select && reading.inverts => &[false, true],
            Order::Written | Order::ConstantLast => &[false],
            Order::ConstantFirst => &[true],
            Order::Either => &[false, true],
        };
        let mut all = Vec::new();
        for &swap in swaps {
            let mut operands = inst.operands.clone();
            if swap {
                operands.swap(1, if is_select { 2 } else { 0 });
            }
            let mut forms =
                vec![own.iter().cloned().chain(self.pred(inst, path, swap, inverted)).collect()];
            for (index, &operand) in operands.iter().enumerate() {
                let below = [&path[..], &[index]].concat();
                let mut inner = self.of(operand, &below, is_select && swap && index == 0);
                if inst.op == Op::Gep {
                    inner
                        .iter_mut()
                        .for_each(|form| form.retain(|it| tells_of_address(it, &below)));
                }
                let joined = |form: &Form| {
                    inner.iter().map(|more| [&form[..], more].concat()).collect::<Vec<_>>()
                };
                forms = forms.iter().flat_map(joined).collect();
            }
            all.append(&mut forms);
        }
        all
    }

    fn pred(&self, inst: &Inst, path: &Path, swap: bool, invert: bool) -> Option<Trait> {
        let written = match inst.pred.as_ref()? {
            PredExpr::Fixed(pred) => PredSet::of(&[*pred]),
            PredExpr::Var(variable) => self.rule.preds[*variable].set,
            PredExpr::Apply(..) => return None,
        };
        let as_found = |pred: Pred| {
            let pred = if swap { pred.swapped() } else { pred };
            if invert { pred.inverse() } else { pred }
        };
        let set: PredSet = written.iter().map(as_found).collect();
        match set {
            PredSet::INT | PredSet::FLOAT | PredSet::ALL => None,
            _ if set.0.is_power_of_two() => {
                Some(test(path, Question::Pred, Answer::Pred(set.0.ilog2() as u8)))
            }
            _ => Some(test(path, Question::PredIn(set.0), Answer::Yes)),
        }
    }

    fn scalar(&self, id: NodeId) -> Option<Type> {
        let ty = self.rule[id].ty;
        self.rule.types.scalars[ty.scalar.0].single().filter(|_| !ty.pair)
    }

    /// The small integer that a node is, if that is the same at each of its types.
    fn literal(&self, id: NodeId) -> Option<i8> {
        let NodeKind::Const(expr) = &self.rule[id].kind else { return None };
        let ExprKind::Int(value) = expr.kind else { return None };
        let signed = |ty: Type| ty.is_int().then(|| Const::int(ty, value).signed());
        let mut values = self.rule.types.scalars[expr.ty.0].iter().map(signed);
        let first = values.next()??;
        values.all(|other| other == Some(first)).then_some(first)?.try_into().ok()
    }
}
