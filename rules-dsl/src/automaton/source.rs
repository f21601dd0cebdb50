//! From the source of one rule to the checks that match it.

use std::collections::HashMap;

use ops::reading::{Order, Take};
use ops::{Const, Contract, Flags, Op, PredSet, Type};

use super::{Answer, Opening, Path, Question, Way};
use crate::reading::{Reading, readings};
use crate::rule::{Case, Constraint, Expr, ExprKind, Inst, NodeId, NodeKind, PredExpr, Rule};

/// A question about one value.
type Asking = fn(Path) -> Question;

/// A question, and the answer that a rule needs.
pub(super) struct Check {
    pub question: Question,
    pub answer: Answer,
    /// The checks that must come first, by index.
    pub after: Vec<usize>,
    /// Whether another of the rule's checks implies it. It is made only where many rules share it.
    pub implied: bool,
    /// Whether nearly all that gets this far passes it.
    pub is_usual: bool,
}

/// A rule's source as an automaton matches it, and what that leaves to the rule's own function.
pub(crate) struct Pattern<'a> {
    pub rule: &'a Rule,
    pub readings: Vec<Reading>,
    pub(super) checks: Vec<Check>,
    /// By source node: where it is bound, if it is a value.
    pub paths: Vec<Option<Path>>,
    /// By predicate variable: the compare that binds it.
    pub compares: Vec<NodeId>,
    /// The matched instructions but the root, from last to first, and then the literals.
    pub parts: Vec<NodeId>,
    /// The constants, and the compares with predicates, that are computed from others.
    pub computed: Vec<NodeId>,
    /// The relations that involve types which are computed from others.
    pub constraints: Vec<&'a Constraint>,
    /// The clauses of the precondition that the automaton does not test.
    pub clauses: Vec<&'a Expr>,
    /// By path: the last check that anything asked of it must wait for.
    ready: HashMap<Path, usize>,
}

impl<'a> Pattern<'a> {
    pub fn of(rule: &'a Rule) -> Pattern<'a> {
        let mut pattern = Pattern {
            rule,
            readings: readings(rule),
            checks: Vec::new(),
            paths: vec![None; rule.root.0 + 1],
            compares: vec![rule.root; rule.preds.len()],
            parts: Vec::new(),
            computed: Vec::new(),
            constraints: Vec::new(),
            clauses: Vec::new(),
            ready: HashMap::new(),
        };
        pattern.structure();
        pattern.conditions();
        pattern.guard();
        pattern
    }

    pub fn path(&self, id: NodeId) -> Path {
        self.paths[id.0].clone().unwrap_or_default()
    }

    /// Adds a check that reads the values at `paths`, and gives its index.
    pub(super) fn check(&mut self, question: Question, answer: Answer, paths: &[&Path]) -> usize {
        let after = paths.iter().filter_map(|&path| self.ready.get(path).copied()).collect();
        let is_usual =
            matches!(question, Question::Guard(_) | Question::IsSplat(_) | Question::IsDefined(_));
        self.checks.push(Check { question, answer, after, implied: false, is_usual });
        self.checks.len() - 1
    }

    /// Goes from the last node to the first, as the interpreter does.
    fn structure(&mut self) {
        let rule = self.rule;
        let mut places: Vec<Vec<Path>> = vec![Vec::new(); rule.root.0 + 1];
        places[rule.root.0].push(Path::new());
        let (mut last_loop, mut literals) = (None, Vec::new());
        let mut pred_checks: Vec<Option<usize>> = vec![None; rule.preds.len()];
        for (id, node) in rule.source().rev() {
            let mut others = std::mem::take(&mut places[id.0]);
            others.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
            let Some((path, others)) = others.split_first() else { continue };
            self.paths[id.0] = Some(path.clone());
            for other in others {
                self.check(
                    Question::Same(other.clone(), path.clone()),
                    Answer::Yes,
                    &[path, other],
                );
            }
            match &node.kind {
                NodeKind::Input => {}
                NodeKind::Inst(inst)
                    if let Some(case) =
                        rule.contracts.case.as_ref().filter(|_| id == rule.root) =>
                {
                    self.question(case, inst, &mut pred_checks);
                    for (index, given) in case.given.iter().enumerate() {
                        places[given.0].push(vec![index as u8]);
                    }
                }
                NodeKind::Inst(inst) => {
                    let opened = self.instruction(id, inst, &mut last_loop);
                    self.predicate(id, inst, opened, &mut pred_checks);
                    for (index, operand) in inst.operands.iter().enumerate() {
                        places[operand.0].push([&path[..], &[index as u8]].concat());
                    }
                }
                _ => self.constant(id, &mut literals),
            }
        }
        self.parts.append(&mut literals);
    }

    fn has_op(&mut self, path: &Path, op: Op) {
        let check = self.check(Question::Op(path.clone()), Answer::Op(op), &[path]);
        self.ready.insert(path.clone(), check);
    }

    /// The root of a case has the values of the question for its operands.
    fn question(&mut self, case: &Case, inst: &Inst, pred_checks: &mut [Option<usize>]) {
        let (root, is_real) = (Path::new(), case.contract == Contract::Incoming);
        if is_real {
            self.has_op(&root, inst.op);
        }
        if is_real && inst.flags != Flags::NONE {
            self.check(Question::HasFlags(root.clone(), inst.flags), Answer::Yes, &[&root]);
        }
        let openings = match is_real && inst.op.is_compare() {
            true => vec![Opening::Compare(Way::Written)],
            false => (0..case.given.len() as u8).map(Opening::Operand).collect(),
        };
        for opening in openings {
            let check = self.check(Question::Open(root.clone(), opening), Answer::Yes, &[&root]);
            self.ready.extend(opening.operands().map(|index| (vec![index], check)));
            if is_real {
                self.predicate(self.rule.root, inst, check, pred_checks);
            }
        }
        let is_computed = |id: &NodeId| matches!(self.rule[*id].kind, NodeKind::Const(_));
        self.computed.extend(case.number.filter(is_computed));
    }

    /// Gives the check that binds its first operand.
    fn instruction(&mut self, id: NodeId, inst: &Inst, last_loop: &mut Option<usize>) -> usize {
        let (path, reading) = (self.path(id), self.readings[id.0]);
        if id != self.rule.root {
            self.has_op(&path, inst.op);
            self.parts.push(id);
        }
        if inst.flags != Flags::NONE {
            self.check(Question::HasFlags(path.clone(), inst.flags), Answer::Yes, &[&path]);
        }
        let way = match reading.order {
            Order::Written => Way::Written,
            Order::Either => Way::Either,
            Order::ConstantLast => Way::ConstantLast,
            Order::ConstantFirst => Way::ConstantFirst,
        };
        let first = match inst.op {
            Op::Gep => Opening::Address,
            Op::Select if reading.inverts => Opening::Select,
            op if op.is_compare() => Opening::Compare(way),
            _ if inst.operands.len() == 1 => Opening::Operand(0),
            _ => Opening::Pair(way),
        };
        let opened = self.checks.len();
        let rest = (first.operands().end..inst.operands.len() as u8).map(Opening::Operand);
        for opening in [first].into_iter().chain(rest) {
            let check = self.check(Question::Open(path.clone(), opening), Answer::Yes, &[&path]);
            if opening.loops() {
                self.checks[check].after.extend(last_loop.replace(check));
            }
            for index in opening.operands() {
                self.ready.insert([&path[..], &[index]].concat(), check);
            }
        }
        opened
    }

    fn predicate(&mut self, id: NodeId, inst: &Inst, opened: usize, bound: &mut [Option<usize>]) {
        let path = self.path(id);
        let within = |set| (Question::Pred(path.clone()), Answer::Preds(set), vec![opened]);
        let (question, answer, after) = match inst.pred {
            None => return,
            Some(PredExpr::Apply(..)) => return self.computed.push(id),
            Some(PredExpr::Fixed(pred)) => within(PredSet::of(&[pred])),
            Some(PredExpr::Var(variable)) => match bound[variable] {
                Some(first) => {
                    let other = self.path(self.compares[variable]);
                    (Question::SamePred(path, other), Answer::Yes, vec![opened, first])
                }
                None => {
                    (bound[variable], self.compares[variable]) = (Some(opened), id);
                    match self.rule.preds[variable].set {
                        PredSet::INT | PredSet::FLOAT => return,
                        set => within(set),
                    }
                }
            },
        };
        self.checks.push(Check { question, answer, after, implied: false, is_usual: false });
    }

    fn constant(&mut self, id: NodeId, literals: &mut Vec<NodeId>) {
        let (rule, path) = (self.rule, self.path(id));
        let opening = match self.checks[self.ready[&path]].question {
            Question::Open(_, opening) => Some(opening).zip(path.last().copied()),
            _ => None,
        };
        if !opening.is_some_and(|(opening, index)| opening.finds_constant(index)) {
            self.has_op(&path, Op::Const);
        }
        let mut check = |question: Asking, answer| {
            self.check(question(path.clone()), answer, &[&path]);
        };
        match &rule[id].kind {
            NodeKind::Poison => return check(Question::Int, Answer::Poison),
            NodeKind::Undef => return check(Question::Int, Answer::Undef),
            NodeKind::Vector(_) => return self.computed.push(id),
            NodeKind::Symbol => {}
            NodeKind::Const(expr) => match self.literal(expr) {
                Some((question, number)) => {
                    let check = self.check(question(path.clone()), Answer::Int(number), &[&path]);
                    // An address with a constant index has 0 for its index and its scale.
                    self.checks[check].is_usual =
                        number == 0 && matches!(opening, Some((Opening::Address, 1 | 2)));
                    literals.push(id);
                }
                None => self.computed.push(id),
            },
            _ => return,
        }
        let question = match self.readings[id.0].take {
            Take::Lane => return,
            Take::DefinedLane => Question::IsDefined,
            Take::Splat => Question::IsSplat,
        };
        self.check(question(path.clone()), Answer::Yes, &[&path]);
    }

    /// A question to which a constant gives the same number at each of its types, and no other
    /// constant of that type does.
    fn literal(&self, expr: &Expr) -> Option<(Asking, i32)> {
        let set = self.rule.types.scalars[expr.ty.0];
        if expr.kind == ExprKind::Int(0) {
            return Some((Question::Int, 0));
        }
        let (from_min, number) = offset(expr).filter(|_| set.floats | set.ptrs == 0)?;
        // What fits the narrowest type is the same number in all.
        let wrapped = Const::int(Type::int(set.ints.trailing_zeros() + 1), number).signed();
        let question = if from_min { Question::AboveIntMin } else { Question::Int };
        // The runtime keeps the lowest numbers to stand for what is no number.
        let small = i32::try_from(wrapped).ok().filter(|&small| small > i32::MIN / 2)?;
        (wrapped == number || set.ints.is_power_of_two()).then_some((question, small))
    }

    /// Takes over the conditions that rule out most tries and cost nothing to test.
    fn conditions(&mut self) {
        let rule = self.rule;
        for edit in rule.edits.iter().filter(|edit| !edit.add.is_empty()) {
            self.check(Question::MayGain(edit.add), Answer::Yes, &[]);
        }
        for asked in &rule.contracts.uses {
            if let (NodeKind::Input, path) = (&rule[asked.subject].kind, self.path(asked.subject)) {
                let question =
                    Question::MayAnswer(path.clone(), asked.contract != Contract::Demanded);
                self.check(question, Answer::Yes, &[&path]);
            }
        }
        for clause in &rule.pre {
            match clause.expr.complemented().map(|inner| &inner.kind) {
                Some(ExprKind::IsConstant(id)) if let Some(path) = self.paths[id.0].clone() => {
                    self.check(Question::IsVariable(path.clone()), Answer::Yes, &[&path]);
                }
                _ => self.clauses.push(&clause.expr),
            }
        }
    }
}

/// An expression as a number, and whether `INT_MIN` is added to that.
fn offset(expr: &Expr) -> Option<(bool, i128)> {
    match &expr.kind {
        ExprKind::Int(number) => Some((false, *number)),
        ExprKind::SignBit => Some((true, 0)),
        _ if let Some(inner) = expr.complemented() => offset(inner).map(|(min, n)| (min, !n)),
        ExprKind::Apply { op: op @ (Op::Add | Op::Sub), flags: Flags::NONE, args, .. } => {
            let ((min_a, a), (min_b, b)) = (offset(&args[0])?, offset(&args[1])?);
            Some((
                min_a != min_b,
                if *op == Op::Add { a.checked_add(b)? } else { a.checked_sub(b)? },
            ))
        }
        _ => None,
    }
}

impl Expr {
    /// `x`, of `~x` or `!x`.
    pub(crate) fn complemented(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Apply { op: Op::Xor, args, .. } if args[1].kind == ExprKind::Int(-1) => {
                Some(&args[0])
            }
            _ => None,
        }
    }
}
