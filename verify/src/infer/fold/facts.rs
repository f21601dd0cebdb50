//! What conditions and attributes say of values, as facts that a rule can ask for.

use ops::{Const, Fact, Flags, Op, Operation, Pred, Type};

use super::graph::{Claim, Fold, Id, Kind, Known};
use crate::validate::ir::{Limit, Promises};

/// Each fact about floats, with LLVM's mask of the classes that it rules out.
const CLASSES: [(Fact, u32); 6] = [
    (Fact::NeverNan, 0x003),
    (Fact::NeverInfinite, 0x204),
    (Fact::NeverNegativeZero, 0x020),
    (Fact::NeverZero, 0x060),
    (Fact::NeverBelowZero, 0x01c),
    (Fact::SignClear, 0x03f),
];

impl Fold {
    pub fn know(&mut self, fact: Fact, args: &[Id]) {
        self.facts.push(Known { claim: Claim::Fact(fact), args: args.into() });
    }

    fn like(&mut self, id: Id, value: Const) -> Id {
        self.push_constant(self.nodes[id].ty, value.bits())
    }

    /// That a value has none of the bits `zeros`, and all of `ones`.
    pub fn know_bits(&mut self, id: Id, zeros: Const, ones: Const) {
        for (claim, bits) in [(Claim::Fact(Fact::NoCommonBits), zeros), (Claim::HasOnes, ones)] {
            if bits.is_true() {
                let args = vec![id, self.like(id, bits)];
                self.facts.push(Known { claim, args });
            }
        }
    }

    /// That an integer compares so with a number. A bound is kept as the last number that it admits.
    pub fn know_bound(&mut self, id: Id, pred: Pred, number: Const) {
        let (one, zero) = (Const::new(number.ty(), 1), Const::new(number.ty(), 0));
        let least = if pred.is_signed() { Const::sign_bit(number.ty()) } else { zero };
        let (pred, number) = match pred {
            Pred::ULT => (Pred::ULE, number - one),
            Pred::SLT => (Pred::SLE, number - one),
            Pred::UGT => (Pred::UGE, number + one),
            Pred::SGT => (Pred::SGE, number + one),
            _ => (pred, number),
        };
        let bound = self.like(id, number);
        match pred {
            Pred::UGE if number == one => self.know_bound(id, Pred::NE, zero),
            Pred::UGE | Pred::SGE if number == least => {}
            Pred::ULE | Pred::SLE if number == !least => {}
            _ => self.know_order(id, pred, bound),
        }
    }

    fn know_order(&mut self, a: Id, pred: Pred, b: Id) {
        match pred {
            Pred::NE => self.know(Fact::NotEqual, &[a, b]),
            _ if !self.nodes[a].scalar().is_int() => {}
            Pred::UGT | Pred::UGE | Pred::SGT | Pred::SGE => self.know_order(b, pred.swapped(), a),
            _ => self.know(Fact::Compare(pred), &[a, b]),
        }
    }

    /// That an integer lies from `first` to `last`, perhaps round the end.
    pub fn know_range(&mut self, id: Id, first: Const, last: Const) {
        for (above, below) in [(Pred::SGE, Pred::SLE), (Pred::UGE, Pred::ULE)] {
            if first.is(below, last) {
                self.know_bound(id, above, first);
                self.know_bound(id, below, last);
            }
        }
        let gap = last + Const::new(last.ty(), 1);
        if first - gap == Const::new(last.ty(), 1) {
            self.know_bound(id, Pred::NE, gap);
        }
    }

    fn know_classes(&mut self, id: Id, excluded: u32) {
        let facts = CLASSES.into_iter().filter(|(_, classes)| excluded & classes == *classes);
        facts.for_each(|(fact, _)| self.know(fact, &[id]));
    }

    /// A fold that is right exactly if this one's facts imply another, about two integers.
    pub fn stating(&self, fact: Fact, args: [Id; 2]) -> Option<Fold> {
        let (mut fold, ty) = (self.clone(), self.nodes[args[0]].ty);
        let compare = |pred| (Operation::compare(pred, Flags::NONE), Flags::NONE);
        let (operation, gained) = match fact {
            Fact::NoWrap(op, flag) => (op.into(), flag),
            Fact::NoCommonBits => (Op::Or.into(), Flags::DISJOINT),
            Fact::NotEqual => compare(Pred::NE),
            Fact::Compare(pred) => compare(pred),
            _ => return None,
        };
        let ty = if gained.is_empty() { Type::BOOL.with_lanes(ty.lanes()) } else { ty };
        (fold.root, fold.gained) = (fold.push("", ty, Kind::Inst(operation, args.into())), gained);
        fold.result = if gained.is_empty() { fold.push_constant(ty, 1) } else { fold.root };
        fold.tidy()
    }

    pub fn know_defined(&mut self, id: Id) {
        self.know(Fact::NotUndef, &[id]);
        self.know(Fact::NotPoison, &[id]);
    }

    pub fn know_promises(&mut self, id: Id, promises: &Promises) {
        let ty = self.nodes[id].scalar();
        if promises.no_undef {
            self.know_defined(id);
        }
        for limit in &promises.limits {
            match limit {
                Limit::Within(intervals) => {
                    if let (Some([first, _]), Some([_, end])) =
                        (intervals.first(), intervals.last())
                    {
                        let last = Const::new(ty, end.wrapping_sub(1));
                        self.know_range(id, Const::new(ty, *first), last);
                    }
                }
                Limit::NotClass(classes) => self.know_classes(id, *classes),
                Limit::NonNull => self.know_bound(id, Pred::NE, Const::new(ty, 0)),
                Limit::Align(_) => {}
            }
        }
    }

    /// That an `i1` has this value, and what follows for those that it is made from.
    pub fn know_truth(&mut self, id: Id, truth: bool) {
        let is = |fold: &Fold, id: Id, value| fold.constant(id) == Some(Const::bool(value));
        if let Kind::Inst(operation, operands) = self.nodes[id].kind.clone() {
            let pred = || if truth { operation.pred } else { operation.pred.inverse() };
            match (operation.op, &operands[..], truth) {
                (Op::And, &[a, b], true) | (Op::Or, &[a, b], false) => {
                    self.know_truth(a, truth);
                    self.know_truth(b, truth);
                }
                (Op::Select, &[a, b, other], true) | (Op::Select, &[a, other, b], false)
                    if is(self, other, !truth) =>
                {
                    self.know_truth(a, truth);
                    self.know_truth(b, truth);
                }
                (Op::Xor, &[a, b], _) if is(self, b, true) => self.know_truth(a, !truth),
                (Op::ICmp, &[a, b], _) => self.know_compare(a, pred(), b),
                (Op::FCmp, &[a, b], _) => self.know_float_compare(a, pred(), b),
                _ => {}
            }
        }
        self.know_bound(id, Pred::EQ, Const::bool(truth));
    }

    pub fn know_compare(&mut self, a: Id, pred: Pred, b: Id) {
        let number = match (self.constant(a), self.constant(b)) {
            (_, Some(number)) => number,
            (Some(_), None) => return self.know_compare(b, pred.swapped(), a),
            (None, None) => {
                self.know_beyond_sum(a, pred, b);
                self.know_beyond_sum(b, pred.swapped(), a);
                return self.know_order(a, pred, b);
            }
        };
        self.know_bound(a, pred, number);
        let Kind::Inst(operation, operands) = self.nodes[a].kind.clone() else { return };
        let (x, one) = (operands[0], Const::new(number.ty(), 1));
        match (operation.op, pred, operands.get(1).and_then(|&id| self.constant(id))) {
            (Op::And, Pred::EQ, Some(mask)) => self.know_bits(x, mask & !number, number),
            (Op::And, Pred::NE, Some(mask))
                if !number.is_true() && mask.bits().is_power_of_two() =>
            {
                self.know_bits(x, number, mask);
            }
            (Op::And, Pred::EQ, None) if !number.is_true() => {
                self.know(Fact::NoCommonBits, &operands)
            }
            (Op::Add, Pred::ULT, Some(shift)) => self.know_range(x, -shift, number - one - shift),
            (Op::Ctpop, Pred::EQ, _) if number == one => self.know(Fact::PowerOfTwo, &[x]),
            (Op::Ctpop, Pred::ULT, _) if number == one + one => {
                self.know(Fact::PowerOfTwoOrZero, &[x])
            }
            _ => {}
        }
    }

    /// What is above a sum that does not wrap is above the value that was raised.
    fn know_beyond_sum(&mut self, a: Id, pred: Pred, sum: Id) {
        let Kind::Inst(operation, operands) = self.nodes[sum].kind.clone() else { return };
        let step = operands.last().and_then(|&id| self.constant(id)).map_or(0, Const::signed);
        let (flag, above) = match pred {
            Pred::UGT | Pred::UGE if step != 0 => (Flags::NUW, Pred::UGT),
            Pred::SGT | Pred::SGE if step > 0 => (Flags::NSW, Pred::SGT),
            _ => return,
        };
        if operation.op == Op::Add && operation.flags.contains(flag) {
            self.know_order(a, above, operands[0]);
        }
    }

    fn know_float_compare(&mut self, a: Id, pred: Pred, b: Id) {
        if !pred.holds(None) {
            self.know(Fact::NeverNan, &[b]);
        }
        let (x, is_magnitude) = match &self.nodes[a].kind {
            Kind::Inst(operation, operands) if operation.op == Op::FAbs => (operands[0], true),
            _ => (a, false),
        };
        // The least and the greatest of each class, with the class's mask.
        let (tiny, huge) = (f64::from_bits(1), f64::MAX);
        let positive =
            [(0.0, 0.0, 0x040), (tiny, huge, 0x180), (f64::INFINITY, f64::INFINITY, 0x200)];
        let mut excluded = if pred.holds(None) { 0 } else { 0x003 };
        if let Some(number) = self.constant(b).map(|it| f64::from_bits(it.to_double())) {
            let may_hold = |low: f64, high: f64| {
                let some = [low, high, if number.is_nan() { low } else { number.clamp(low, high) }];
                some.iter().any(|it| pred.holds(it.partial_cmp(&number)))
            };
            for ((low, high, class), mirror) in positive.into_iter().zip([0x020, 0x018, 0x004]) {
                let negative =
                    if is_magnitude { may_hold(low, high) } else { may_hold(-high, -low) };
                excluded |= if may_hold(low, high) { 0 } else { class };
                excluded |= if negative { 0 } else { mirror };
            }
        }
        self.know_classes(x, excluded);
    }
}
