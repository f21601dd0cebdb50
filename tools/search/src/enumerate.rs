//! Finds the cheapest target of at most two new instructions that agrees with some samples.

use std::hash::BuildHasher;

use ops::{Const, Op, Operation, Type};
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use crate::constants::Constants;
use crate::expression::{Nodes, members};
use crate::sample::Sample;
use crate::solve::Wanted;
use crate::terms::{
    BINARY, Leaf, Operand, Origin, PREDICATES, RARE, Term, casts, compare, each_inner, is_binary,
    price, run, unary,
};
use crate::{Cost, Expression, Finding, Node};

/// The least that an instruction costs.
const LEAST: Cost = Cost { weight: 1, instructions: 1 };

struct Search<'a> {
    source: &'a Expression,
    wanted: Wanted,
    /// The inputs that a target must read.
    needed: Nodes,
    /// The instructions that die unless the target uses them.
    dying: Nodes,
    /// What a target must beat: the source, and then the best so far.
    limit: Cost,
    best: Option<Finding>,
    /// Those of [`RARE`] that are tried.
    rare: SmallVec<[Op; 2]>,
}

/// A target that beats the source and agrees with it on the samples, with as few new instructions
/// as may be.
pub(crate) fn cheapest(source: &Expression, samples: &[Sample], needed: Nodes) -> Option<Finding> {
    let (reach, root) = (source.reach(), source.root());
    let shared = source.instructions().filter(|(_, it)| it.is_shared);
    let alive = shared.fold(0, |alive, (at, _)| alive | reach[at]);
    let ops = || source.instructions().map(|(_, it)| it.operation.op);
    let mut search = Search {
        source,
        wanted: Wanted::new(samples.iter().filter_map(|sample| sample[root]).collect()),
        needed,
        dying: source.instructions().fold(0, |all, (at, _)| all | 1 << at) & !alive,
        limit: Cost::default(),
        best: None,
        rare: ops().filter(|op| RARE.contains(op)).collect(),
    };
    search.limit = search.cost(search.dying);
    let before = search.limit;
    let old = (0..root).filter(|&at| !matches!(source.nodes[at], Node::Const(_)));
    let term = |at: usize| Term {
        ty: source.nodes[at].ty(),
        values: samples.iter().map(|sample| sample[at]).collect(),
        reach: reach[at],
        origin: Origin::Source(at),
    };
    let old: Vec<Term> = old.map(term).collect();

    search.with_none(&old);
    if search.best.is_none() && LEAST.beats(search.limit) {
        let own = Constants::of(source, search.wanted.ty).own;
        old.iter().for_each(|term| search.with_last(term, &old, &own));
        if search.best.is_none() && (LEAST + LEAST).beats(search.limit) {
            search.with_two(&old, &own);
        }
    }
    search.best.map(|finding| Finding { before, ..finding })
}

impl Search<'_> {
    /// What it costs to keep these nodes.
    fn cost(&self, nodes: Nodes) -> Cost {
        let cost = |at: usize| match &self.source.nodes[at] {
            Node::Instruction(instruction) => Cost::of(instruction.operation.op, instruction.ty),
            _ => Cost::default(),
        };
        members(nodes & self.dying).map(cost).sum()
    }

    fn with_none(&mut self, old: &[Term]) {
        let constant = Operand::Const(self.wanted.values[0]);
        for operand in [constant].into_iter().chain(old.iter().map(Operand::Term)) {
            let mut results = self.wanted.values.iter().enumerate();
            if results.all(|(sample, &result)| operand.on(sample) == Some(result)) {
                self.record(None, &[operand]);
            }
        }
    }

    fn with_two(&mut self, old: &[Term], own: &[Const]) {
        let mut seen: FxHashSet<u64> =
            old.iter().map(|term| FxBuildHasher.hash_one(&term.values)).collect();
        let mut types: Vec<Constants> = Vec::new();
        for node in &self.source.nodes {
            if types.iter().all(|constants| constants.ty != node.ty()) {
                types.push(Constants::of(self.source, node.ty()));
            }
        }
        let (mut values, rare) = (Vec::new(), self.rare.clone());
        for first in old {
            each_inner(first, old, &types, &rare, &mut |operation, ty, operands| {
                let (reach, cost) = price(Some(operation), ty, operands);
                let is_enough = |reach: Nodes| {
                    self.needed & !reach == 0 && (cost + LEAST + self.cost(reach)).beats(self.limit)
                };
                // Only a select has room for two more values.
                let has_room =
                    ty == Type::BOOL && (cost + Cost::of(Op::Select, ty)).beats(self.limit);
                if !has_room && !old.iter().any(|other| is_enough(reach | other.reach)) {
                    return;
                }
                values.clear();
                let samples = 0..self.wanted.values.len();
                values.extend(samples.map(|sample| run(operation, ty, operands, sample)));
                if values.iter().all(|&it| it == values[0])
                    || !seen.insert(FxBuildHasher.hash_one(&values))
                {
                    return;
                }
                let leaves = operands.iter().filter_map(|operand| match *operand {
                    Operand::Term(&Term { origin: Origin::Source(at), .. }) => {
                        Some(Leaf::Source(at))
                    }
                    Operand::Term(_) => None,
                    Operand::Const(constant) => Some(Leaf::Const(constant)),
                });
                let origin = Origin::New(operation, leaves.collect());
                let term = Term { ty, values: std::mem::take(&mut values), reach, origin };
                self.with_last(&term, old, own);
                values = term.values;
            });
        }
    }

    /// Tries each last instruction that uses `term`. `own` are plain constants of the root's type.
    fn with_last(&mut self, term: &Term, old: &[Term], own: &[Const]) {
        let (this, ty) = (Operand::Term(term), self.wanted.ty);
        let (_, built) = price(None, ty, &[this]);
        let is_enough = |search: &Self, reach: Nodes| {
            search.needed & !reach == 0 && (built + LEAST + search.cost(reach)).beats(search.limit)
        };
        if is_enough(self, term.reach) {
            self.with_constant(term, own);
        }
        for other in old.iter().filter(|other| other.ty == term.ty) {
            if !is_enough(self, term.reach | other.reach) {
                continue;
            }
            let both = [this, Operand::Term(other)];
            for op in BINARY.into_iter().chain(self.rare.clone()).filter(|_| term.ty == ty) {
                if is_binary(op) {
                    self.offer(op.into(), &both);
                    if !op.commutes() {
                        self.offer(op.into(), &[both[1], both[0]]);
                    }
                }
            }
            for pred in PREDICATES.into_iter().filter(|_| ty == Type::BOOL && term.ty != ty) {
                self.offer(compare(pred), &both);
            }
        }
        if (built + Cost::of(Op::Select, ty)).beats(self.limit) {
            if term.ty == Type::BOOL {
                self.with_select(term, None, old);
            }
            for condition in old.iter().filter(|it| it.ty == Type::BOOL && term.ty == ty) {
                self.with_select(condition, Some(term), old);
            }
        }
    }

    fn with_constant(&mut self, term: &Term, own: &[Const]) {
        let (this, ty) = (Operand::Term(term), self.wanted.ty);
        casts(term.ty, ty).iter().for_each(|&op| self.offer(op.into(), &[this]));
        let mut solved = SmallVec::<[(Operation, Const); 16]>::new();
        if term.ty == ty {
            self.wanted.arithmetic(&term.values, |op, constant| solved.push((op.into(), constant)));
        } else if ty == Type::BOOL {
            self.wanted.compare(&term.values, |pred, it| solved.push((compare(pred), it)));
        }
        for (operation, constant) in solved {
            match operation.op {
                Op::Sub => self.offer(operation, &[Operand::Const(constant), this]),
                _ => self.offer(operation, &[this, Operand::Const(constant)]),
            }
        }
        if term.ty != ty || ty == Type::BOOL {
            return;
        }
        for op in self.rare.clone().into_iter().chain([Op::Abs]).filter(|&op| !is_binary(op)) {
            self.offer(op.into(), &unary(op, this));
        }
        for constant in own.iter().map(|&constant| Operand::Const(constant)) {
            self.offer(Op::Shl.into(), &[constant, this]);
            self.offer(Op::LShr.into(), &[constant, this]);
            if Cost::of(Op::UDiv, ty).beats(self.limit) {
                for op in [Op::UDiv, Op::URem, Op::SDiv, Op::SRem] {
                    self.offer(op.into(), &[this, constant]);
                }
            }
        }
    }

    /// Each arm is the first value that fits the samples that take it.
    fn with_select(&mut self, condition: &Term, new: Option<&Term>, old: &[Term]) {
        let arm = |truth: bool| {
            let results = self.wanted.values.iter().copied().enumerate();
            let taken = results.filter(|it| condition.values[it.0] == Some(Const::bool(truth)));
            let constant = Operand::Const(taken.clone().next()?.1);
            let mut arms = [constant].into_iter().chain(old.iter().chain(new).map(Operand::Term));
            arms.find(|arm| taken.clone().all(|(sample, result)| arm.on(sample) == Some(result)))
        };
        if let Some(yes) = arm(true)
            && let Some(no) = arm(false)
        {
            self.offer(Op::Select.into(), &[Operand::Term(condition), yes, no]);
        }
    }

    #[inline]
    fn offer(&mut self, operation: Operation, operands: &[Operand<'_>]) {
        let mut results = self.wanted.values.iter().enumerate();
        if results.all(|(at, &result)| run(operation, result.ty(), operands, at) == Some(result)) {
            self.record(Some(operation), operands);
        }
    }

    /// Keeps a target that agrees, if it is the best so far. With no operation, it is the operand.
    #[cold]
    fn record(&mut self, last: Option<Operation>, operands: &[Operand<'_>]) {
        let (reach, built) = price(last, self.wanted.ty, operands);
        let after = built + self.cost(reach);
        if !after.beats(self.limit) {
            return;
        }
        let mut whole = self.source.clone();
        let mut place = |operand: &Operand<'_>| match *operand {
            Operand::Const(constant) => whole.push(Node::Const(constant)),
            Operand::Term(Term { origin: Origin::Source(at), .. }) => *at,
            Operand::Term(Term { origin: Origin::New(operation, leaves), ty, .. }) => {
                let place = |leaf: &Leaf| match *leaf {
                    Leaf::Source(at) => at,
                    Leaf::Const(constant) => whole.push(Node::Const(constant)),
                };
                let operands: Vec<usize> = leaves.iter().map(place).collect();
                whole.push(Node::instruction(*operation, *ty, &operands))
            }
        };
        let places: Vec<usize> = operands.iter().map(&mut place).collect();
        let result = match last {
            Some(operation) => whole.push(Node::instruction(operation, self.wanted.ty, &places)),
            None => places[0],
        };
        let (root, before) = (self.source.root(), self.limit);
        self.best = Some(Finding { whole, root, result, before, after });
        self.limit.weight = after.weight;
    }
}
