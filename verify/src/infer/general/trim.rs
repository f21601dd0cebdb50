//! Takes from a fold all that it does not need: context, facts, operands' forms and flags.
//!
//! Each step is a guess that is kept if the fold, at its own types, is still right.

use ops::{Const, Fact, Flags, Op, Pred, Slot};

use super::classes::Openness;
use super::template::Template;
use super::text::Widths;
use crate::infer::fold::{Claim, Fold, Id, Kind, Known, Node};
use crate::infer::judge::Judge;
use crate::typings;

/// One guess has at most one of so many parts of the time that is left.
const PARTS: u32 = 6;

/// What may be said of two integers, with the weakest first.
const RELATIONS: [Fact; 11] = [
    Fact::NotEqual,
    Fact::NoWrap(Op::Add, Flags::NSW),
    Fact::NoWrap(Op::Sub, Flags::NSW),
    Fact::NoWrap(Op::Add, Flags::NUW),
    Fact::Compare(Pred::ULE),
    Fact::Compare(Pred::SLE),
    Fact::Compare(Pred::ULT),
    Fact::Compare(Pred::SLT),
    Fact::NoCommonBits,
    Fact::NoWrap(Op::Mul, Flags::NUW),
    Fact::NoWrap(Op::Mul, Flags::NSW),
];

pub fn trim(fold: Fold, judge: &Judge<'_>) -> Fold {
    let mut trimmer = Trimmer { fold, judge };
    trimmer.descend();
    trimmer.reuse();
    trimmer.attempt(|fold| {
        let (root, nodes) = (fold.root, fold.nodes.iter_mut());
        nodes.skip(root + 1).for_each(|node| set_flags(&mut node.kind, Flags::NONE));
    });
    trimmer.attempt(|fold| fold.facts.retain(|known| known.claim == Claim::OneUse));
    trimmer.cut();
    trimmer.drop_facts();
    trimmer.drop_flags();
    trimmer.reuse();
    trimmer.relate_bounds();
    trimmer.weaken_facts();
    trimmer.vary_constants();
    trimmer.fold
}

fn set_flags(kind: &mut Kind, flags: Flags) {
    if let Kind::Inst(operation, _) = kind {
        operation.flags = flags;
    }
}

/// The operands that are to the root and the result what those are to the fold, if all else is alike.
fn inner(fold: &Fold) -> Option<Fold> {
    let (root, result) = (&fold.nodes[fold.root], &fold.nodes[fold.result]);
    let (old, mut inner) = (root.operation()?, fold.clone());
    if let (Op::ZExt | Op::SExt, Some(value)) = (old.op, result.constant()) {
        inner.root = root.operands()[0];
        let ty = fold.nodes[inner.root].ty;
        inner.result = inner.push_constant(ty, value.bits());
        let back = Const::fold(old.op.into(), value.ty(), &[Const::new(ty, value.bits())]);
        return inner.tidy().filter(|_| back == Some(value));
    }
    let new = result.operation().filter(|_| fold.result > fold.root)?;
    let mut pairs =
        root.operands().iter().zip(result.operands()).filter(|it| !fold.is_same(*it.0, *it.1));
    (inner.root, inner.result) = pairs.next().map(|(&a, &b)| (a, b))?;
    let is_alike = (old.op, old.pred) == (new.op, new.pred) && pairs.next().is_none();
    inner.tidy().filter(|_| is_alike && fold.nodes[inner.root].ty == fold.nodes[inner.result].ty)
}

/// The value that a fact compares with a constant.
fn subject(fold: &Fold, known: &Known) -> Option<Id> {
    let value = known.args.iter().copied().find(|&id| fold.constant(id).is_none());
    value.filter(|_| known.args.iter().any(|&id| fold.constant(id).is_some()))
}

/// What a fact might be weakened to.
fn weaker(claim: Claim) -> &'static [Fact] {
    match claim {
        Claim::Fact(Fact::Compare(Pred::ULT)) => &[Fact::NotEqual, Fact::Compare(Pred::ULE)],
        Claim::Fact(Fact::Compare(Pred::SLT)) => &[Fact::NotEqual, Fact::Compare(Pred::SLE)],
        Claim::Fact(Fact::PowerOfTwo) => &[Fact::PowerOfTwoOrZero],
        Claim::Fact(Fact::NeverZero) => &[Fact::NeverNegativeZero],
        Claim::Fact(Fact::SignClear) => &[Fact::NeverBelowZero, Fact::NeverNegativeZero],
        _ => &[],
    }
}

struct Trimmer<'a> {
    fold: Fold,
    judge: &'a Judge<'a>,
}

impl Trimmer<'_> {
    fn is_right(&self, fold: &Fold) -> bool {
        let draft = Template::new(fold, Openness::Closed).draft(Widths::Usual);
        draft.is_some_and(|draft| {
            let rule = &draft.members[0];
            self.judge.share(PARTS).try_at(rule, &typings::inside(rule).0).is_ok()
        })
    }

    /// Whether the change is kept.
    fn attempt(&mut self, change: impl FnOnce(&mut Fold)) -> bool {
        let mut changed = self.fold.clone();
        change(&mut changed);
        let is_same = |a: &Fold, b: &Fold| {
            (a.root, a.result, &a.facts) == (b.root, b.result, &b.facts)
                && a.nodes.iter().map(|it| &it.kind).eq(b.nodes.iter().map(|it| &it.kind))
        };

        let kept = changed.tidy().filter(|it| !is_same(it, &self.fold) && self.is_right(it));
        kept.map(|fold| self.fold = fold).is_some()
    }

    /// Leaves out the instructions that both sides end with.
    fn descend(&mut self) {
        let chain: Vec<_> = std::iter::successors(inner(&self.fold), inner).collect();
        chain.into_iter().rev().any(|deeper| self.attempt(|fold| *fold = deeper));
    }

    /// Has the target use the source's instructions where it only repeats them, perhaps with more flags.
    fn reuse(&mut self) {
        self.attempt(|fold| {
            for new in fold.root + 1..fold.nodes.len() {
                let flags = |id: Id| fold.nodes[id].operation().map_or(Flags::NONE, |it| it.flags);
                let is_repeated =
                    |&old: &Id| fold.are_twins(old, new) && flags(new).contains(flags(old));
                let Some(old) = (0..=fold.root).find(is_repeated) else { continue };
                if old == fold.root {
                    fold.gained = flags(new) - flags(old);
                }
                fold.replace(new, old);
            }
        });
    }

    /// Makes an input of each instruction whose form does not matter.
    fn cut(&mut self) {
        let names: Vec<_> =
            self.fold.nodes[..self.fold.root].iter().rev().map(|it| it.name.clone()).collect();
        for name in names {
            let source = &self.fold.nodes[..self.fold.root];
            let is_it = |it: &Node| it.name == name && it.operation().is_some();
            let Some(id) =
                source.iter().position(|it| is_it(it) && it.ty.kind() != ops::Kind::Pair)
            else {
                continue;
            };
            let is_below = self.fold.reached(id);
            let is_defined =
                self.fold.facts.iter().any(|known| {
                    known.claim == Claim::Fact(Fact::NotUndef) && is_below[known.args[0]]
                });
            self.attempt(|fold| {
                fold.nodes[id].kind = Kind::Input;
                fold.facts.retain(|known| known.claim != Claim::OneUse || known.args[0] != id);
                is_defined.then(|| fold.know(Fact::NotUndef, &[id]));
            });
        }
    }

    /// Those that analyses are least likely to know are dropped first.
    fn drop_facts(&mut self) {
        let rank = |known: &Known| match known.claim {
            Claim::Fact(Fact::NotPoison) => 3,
            Claim::Fact(Fact::NotUndef) => 2,
            Claim::Fact(Fact::Compare(Pred::EQ)) => 1,
            _ => 0,
        };
        self.fold.facts.sort_by_key(rank);
        // A range is both a signed and an unsigned one, and one bound of either may do for two of the other.
        (0..self.fold.facts.len()).any(|at| {
            self.attempt(|fold| {
                let (old, kept) = (fold.facts.clone(), subject(fold, &fold.facts[at]));
                let is_rival =
                    |it: &Known| *it != old[at] && kept.is_some() && subject(fold, it) == kept;
                fold.facts = old.iter().filter(|it| !is_rival(it)).cloned().collect();
            })
        });
        for at in (0..self.fold.facts.len()).rev() {
            if self.fold.facts[at].claim != Claim::OneUse {
                self.attempt(|fold| drop(fold.facts.remove(at)));
            }
        }
    }

    fn drop_flags(&mut self) {
        for id in 0..=self.fold.root {
            let Some(operation) = self.fold.nodes[id].operation() else { continue };
            for flag in operation.flags.iter() {
                self.attempt(|fold| {
                    let flags = fold.nodes[id].operation().map_or(Flags::NONE, |it| it.flags);
                    let implying = if flag == Flags::NUSW { Flags::INBOUNDS } else { Flags::NONE };
                    set_flags(&mut fold.nodes[id].kind, flags - flag - implying);
                });
            }
            let guard = self.fold.nodes[id].slots().find(|it| it.1 == Slot::Immediate(1));
            let result = self.fold.nodes[self.fold.result].operation();
            // Where the fold only changes this operand, leaving it out would have the rule match its own result.
            if let Some((guard, _)) =
                guard.filter(|_| result.is_none_or(|it| it.op != operation.op))
            {
                self.attempt(|fold| fold.nodes[guard].kind = Kind::Omitted);
            }
        }
    }

    /// Puts one fact about two values in place of the bounds and bits of each, which imply it.
    fn relate_bounds(&mut self) {
        let mut ids: Vec<_> =
            self.fold.facts.iter().filter_map(|it| subject(&self.fold, it)).collect();
        ids.sort_unstable();
        ids.dedup();
        let pairs = ids.iter().flat_map(|&a| ids.iter().map(move |&b| [a, b]));
        for (args, fact) in pairs.flat_map(|args| RELATIONS.map(|fact| (args, fact))) {
            let [a, b] = args.map(|id| self.fold.nodes[id].ty);
            let is_implied = || self.fold.stating(fact, args).is_some_and(|it| self.is_right(&it));
            let is_kept = args[0] != args[1]
                && a == b
                && a.scalar().is_int()
                && is_implied()
                && self.attempt(|fold| {
                    let old = std::mem::take(&mut fold.facts);
                    fold.facts = old
                        .into_iter()
                        .filter(|it| subject(fold, it).is_none_or(|id| !args.contains(&id)))
                        .collect();
                    fold.know(fact, &args);
                });
            if is_kept {
                return;
            }
        }
    }

    fn weaken_facts(&mut self) {
        for at in (0..self.fold.facts.len()).rev() {
            let Some(Known { claim, args }) = self.fold.facts.get(at).cloned() else { continue };
            let side = args.iter().position(|&id| self.fold.constant(id).is_some());
            match (claim, side) {
                (Claim::Fact(Fact::Compare(pred @ (Pred::ULE | Pred::SLE))), Some(side)) => {
                    self.weaken_bound(at, side, pred);
                }
                (Claim::Fact(Fact::NoCommonBits) | Claim::HasOnes, Some(side)) => {
                    for bit in 0..self.fold.nodes[args[side]].ty.width() {
                        self.change_number(at, side, |it| it & !Const::new(it.ty(), 1 << bit));
                    }
                }
                _ => {
                    let mut facts = weaker(claim).iter();
                    facts
                        .any(|&fact| self.attempt(|fold| fold.facts[at].claim = Claim::Fact(fact)));
                }
            }
        }
    }

    /// Tries another constant in a fact.
    fn change_number(
        &mut self,
        at: usize,
        side: usize,
        change: impl FnOnce(Const) -> Const,
    ) -> bool {
        let Some(&id) = self.fold.facts.get(at).and_then(|known| known.args.get(side)) else {
            return false;
        };
        let Some(number) = self.fold.constant(id) else { return false };
        self.attempt(|fold| fold.nodes[id].kind = Kind::Const(change(number)))
    }

    /// Moves a bound as far out as it can go, and puts it in the words that suit it.
    fn weaken_bound(&mut self, at: usize, side: usize, pred: Pred) {
        let args = self.fold.facts[at].args.clone();
        let Some(mut bound) = self.fold.constant(args[side]) else { return };
        let ty = bound.ty();
        let (zero, one, sign) = (Const::new(ty, 0), Const::new(ty, 1), Const::sign_bit(ty));
        let (least, is_upper) = (if pred.is_signed() { sign } else { zero }, side == 1);
        let spares_zero = if is_upper {
            bound.signed() < 0 && pred.is_signed()
        } else {
            zero.is(pred, bound - one)
        };
        let restate = |pred, number| {
            move |fold: &mut Fold| {
                let id = fold.facts.remove(at).args[1 - side];
                fold.know_bound(id, pred, number);
            }
        };
        if spares_zero && self.attempt(restate(Pred::NE, zero)) {
            return;
        }
        let outwards = |from: Const, by| {
            if is_upper { from + Const::new(ty, by) } else { from - Const::new(ty, by) }
        };
        let (mut room, mut step) =
            (if is_upper { !least - bound } else { bound - least }.bits(), 1);
        while room > 0 {
            match self.change_number(at, side, |_| outwards(bound, step)) {
                true => (bound, room) = (outwards(bound, step), room - step),
                false => room = step - 1,
            }
            step = room.div_ceil(2);
        }
        let beyond = outwards(bound, 1);
        let source = &self.fold.nodes[..self.fold.root];
        let is_there = |it: Const| source.iter().any(|node| node.constant() == Some(it));
        let is_width = source.iter().any(|node| beyond.bits() == node.scalar().width().into());
        if pred == Pred::ULE && is_upper && beyond == sign {
            self.attempt(restate(Pred::SGE, zero));
        } else if is_width || is_there(beyond) && !is_there(bound) {
            let strict = if pred.is_signed() { Pred::SLT } else { Pred::ULT };
            self.attempt(|fold| {
                let known = &mut fold.facts[at];
                known.claim = Claim::Fact(Fact::Compare(strict));
                fold.nodes[known.args[side]].kind = Kind::Const(beyond);
            });
        }
    }

    /// Makes an input of each constant that could be any value. That is done only to a fold that
    /// saves instructions, since another may be there just to move its constants.
    fn vary_constants(&mut self) {
        let fold = &self.fold;
        let is_reused = fold.reached(fold.result);
        let insts = (0..fold.nodes.len()).filter(|&id| fold.nodes[id].operation().is_some());
        if insts.clone().filter(|&id| is_reused[id]).count()
            >= insts.filter(|&id| id <= fold.root).count()
        {
            return;
        }
        let is_data = |fold: &Fold, id: Id| {
            !fold.is_setting(id)
                && !fold.nodes.iter().flat_map(|it| it.slots()).any(|it| it == (id, Slot::Offset))
        };
        let mut all: Vec<_> =
            fold.nodes[..fold.root].iter().filter_map(|it| Some((it.constant()?, it.ty))).collect();
        all.dedup();
        for (value, ty) in all.into_iter().filter(|it| it.0.width() > 1) {
            self.attempt(|fold| {
                let uses = (0..fold.nodes.len())
                    .filter(|&id| fold.constant(id) == Some(value) && is_data(fold, id));
                let uses: Vec<_> = uses.collect();
                let input = fold.push("%k", ty, Kind::Input);
                uses.into_iter().for_each(|id| fold.replace(id, input));
            });
        }
    }
}
