//! Constant expressions, and what the answers to their questions imply.

use ops::{Analysis, Choice, Const, Fact, Type};
use rules_dsl::rule::{Arg, Expr, ExprKind, NodeId, PredExpr};

use super::Encoder;
use crate::meaning::{
    Chooser, FlagTerms, Lane, PredTerm, Run, Value, address, fact, leading_zeros, number,
};
use crate::roles::Side;
use crate::term::Term;

/// An argument of a fact.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asked<'t> {
    Value(NodeId),
    Const(Type, Term<'t>),
}

/// Something that a rule asks of the matcher, which may give any sound answer.
#[derive(Clone, PartialEq, Eq)]
pub enum Question<'t> {
    Fact(Fact, Vec<Asked<'t>>),
    Analysis(Analysis, NodeId),
    OneUse(NodeId),
    IsConstant(NodeId),
    IsLegal(Type),
}

/// Notes where there is a choice, since a constant is undefined there.
struct Noticed<'t>(Term<'t>);

impl<'t> Chooser<'t> for Noticed<'t> {
    fn choose(&mut self, _: Choice, arises: Term<'t>, options: &[Term<'t>]) -> Term<'t> {
        self.0 |= arises;
        options[0]
    }

    fn frozen(&mut self, width: u32) -> Term<'t> {
        self.0.terms.constant(width, 0)
    }
}

impl<'t> Encoder<'_, 't> {
    /// The value of an expression that must be defined for the rule to apply.
    pub(super) fn required(&mut self, expr: &Expr) -> Term<'t> {
        let lane = self.constant(expr);
        self.applies &= !lane.poison;
        lane.bits
    }

    /// The value of an expression, with poison for undefined.
    fn constant(&mut self, expr: &Expr) -> Lane<'t> {
        let (terms, typing) = (self.terms, self.typing);
        let ty = typing.scalars[expr.ty.0];
        let known = |value: Option<Const>| Lane {
            bits: terms.constant(ty.width(), value.map_or(0, Const::bits)),
            poison: terms.bool(value.is_none()),
        };
        match &expr.kind {
            ExprKind::Int(value) => known(Some(Const::int(ty, *value))),
            ExprKind::Float(bits) => known(Const::from_double(ty, *bits)),
            ExprKind::SignBit => known(Some(Const::sign_bit(ty))),
            ExprKind::Width(of) => known(Const::count(ty, typing.scalars[of.0].width())),
            ExprKind::Lanes(of) => known(Const::count(ty, typing.shapes[of.0].count() as u32)),
            ExprKind::Symbol(id) => self.unknowns.leaves[id][0].0,
            ExprKind::Log2(operand) => {
                let Lane { bits, poison } = self.constant(operand);
                let top = bits.like((bits.width() - 1).into());
                Lane { bits: top - leading_zeros(bits), poison: poison | bits.is(0) }
            }
            ExprKind::Apply { op, pred, flags, args } => {
                let pred = pred.as_ref().map(|pred| self.pred(pred));
                let mut undefined =
                    pred.as_ref().map_or(terms.bool(false), |it| !it.satisfies(|_| true));
                let operand = |arg: &Expr| {
                    let (ty, lane) = (typing.scalars[arg.ty.0], self.constant(arg));
                    undefined |= lane.poison;
                    let bits = lane.bits.resize(crate::meaning::lane_width(ty));
                    Value { ty, lanes: vec![Lane::defined(bits)] }
                };
                let operands: Vec<_> = args.iter().map(operand).collect();
                let mut noticed = Noticed(undefined);
                let mut run = Run {
                    op: *op,
                    pred: pred.as_ref(),
                    flags: &FlagTerms::new(terms, *flags),
                    result: ty,
                    chooser: &mut noticed,
                    objects: &mut self.unknowns.objects,
                    wish: None,
                    traps: terms.bool(false),
                };
                let lane = run.on(&operands).lanes[0];
                Lane { bits: address(ty, lane.bits), poison: lane.poison | run.traps | noticed.0 }
            }
            ExprKind::If(parts) => {
                let [test, yes, no] = parts.each_ref().map(|part| self.constant(part));
                let poison = test.poison | test.bits.ite(yes.poison, no.poison);
                Lane { bits: test.bits.ite(yes.bits, no.bits), poison }
            }
            ExprKind::Analysis(analysis, id) => {
                let answer = self.answer(Question::Analysis(*analysis, *id), ty.width());
                self.applies &= fact::is_possible(*analysis, answer.bits);
                answer
            }
            ExprKind::Fact(fact, args) => self.fact(*fact, args),
            ExprKind::PredIn(pred, set) => {
                let pred = self.pred(pred);
                Lane {
                    bits: pred.satisfies(|it| set.contains(it)),
                    poison: !pred.satisfies(|_| true),
                }
            }
            ExprKind::PredEq(left, right) => {
                let (left, right) = (self.pred(left), self.pred(right));
                let same =
                    left.cases.iter().map(|&(pred, is)| is & right.satisfies(|it| it == pred));
                let defined = left.satisfies(|_| true) & right.satisfies(|_| true);
                Lane { bits: terms.any(same), poison: !defined }
            }
            ExprKind::HasFlags(id, flags) => Lane::defined(
                terms.all(flags.iter().map(|flag| self.unknowns.flags[id.0].has(flag))),
            ),
            ExprKind::OneUse(id) => self.answer(Question::OneUse(*id), 1),
            ExprKind::IsConstant(id) => self.answer(Question::IsConstant(*id), 1),
            ExprKind::IsLegal(of) => self.answer(Question::IsLegal(typing.scalars[of.0]), 1),
        }
    }

    pub(super) fn pred(&self, pred: &PredExpr) -> PredTerm<'t> {
        match pred {
            PredExpr::Fixed(pred) => PredTerm::fixed(self.terms, *pred),
            PredExpr::Var(index) => self.unknowns.preds[*index].clone(),
            PredExpr::Apply(function, args) => PredTerm::apply(
                *function,
                &args.iter().map(|arg| self.pred(arg)).collect::<Vec<_>>(),
            ),
        }
    }

    fn answer(&mut self, question: Question<'t>, width: u32) -> Lane<'t> {
        let answers = &mut self.unknowns.answers;
        let place = answers.iter().position(|(asked, _)| *asked == question).unwrap_or_else(|| {
            answers.push((question, self.terms.var(width)));
            answers.len() - 1
        });
        Lane::defined(answers[place].1)
    }

    fn fact(&mut self, fact: Fact, args: &[Arg]) -> Lane<'t> {
        let (mut poison, mut constants) = (self.terms.bool(false), Vec::new());
        let asked = args.iter().map(|arg| match arg {
            Arg::Value(id) => Asked::Value(*id),
            Arg::Const(expr) => {
                let lane = self.constant(expr);
                poison |= lane.poison;
                let ty = self.typing.scalars[expr.ty.0];
                constants.push(number(ty, lane.bits));
                Asked::Const(ty, lane.bits)
            }
        });
        let asked = asked.collect();
        if constants.len() == args.len() {
            return Lane { bits: fact::holds(fact, &constants), poison };
        }
        Lane { poison, ..self.answer(Question::Fact(fact, asked), 1) }
    }

    /// Whether the answers are true of one more read of the values that they are about.
    pub(super) fn assumptions(&mut self) -> Option<Term<'t>> {
        let (terms, mut assumed) = (self.terms, self.terms.bool(true));
        for (question, answer) in self.unknowns.answers.clone() {
            assumed &= match question {
                Question::Fact(fact, args) => answer.implies(self.is_true(fact, &args)?),
                Question::Analysis(analysis, id) => {
                    let allowed =
                        |it: &Lane<'t>| it.poison | fact::allows(analysis, answer, it.bits);
                    terms.all(self.read(id, Side::Source)?.lanes.iter().map(allowed))
                }
                _ => continue,
            };
        }
        Some(assumed)
    }

    fn is_true(&mut self, fact: Fact, args: &[Asked<'t>]) -> Option<Term<'t>> {
        let terms = self.terms;
        let mut read = |arg| match arg {
            Asked::Value(id) => self.read(id, Side::Source),
            Asked::Const(ty, bits) => Some(Value { ty, lanes: vec![Lane::defined(bits)] }),
        };
        let first = read(args[0])?;
        let second = match (fact, args) {
            (Fact::NotUndef | Fact::Splat, &[last]) | (_, &[_, last]) => read(last)?,
            _ => first.clone(),
        };
        let length = match args[0] {
            Asked::Value(mask) => self.shuffled_lanes(mask),
            Asked::Const(..) => 0,
        };
        // One read of an instruction may be poison and the next not, so one read says too little.
        let says_nothing = terms.bool(args.iter().any(|arg| {
            matches!(*arg, Asked::Value(id) if self.varying[id.0] && self.roles.inst(id).is_some())
        }));
        let lane = |index: usize| {
            let [a, b] = [&first, &second].map(|it| it.lanes[index % it.lanes.len()]);
            match fact {
                Fact::NotPoison => !a.poison,
                Fact::ImpliesPoison => says_nothing | a.poison.implies(b.poison),
                Fact::NotUndef => a.poison | b.poison | a.bits.equals(b.bits),
                Fact::Splat => {
                    let b = second.lanes[0];
                    a.poison.equals(b.poison) & (a.poison | a.bits.equals(b.bits))
                }
                Fact::Blend => {
                    let stays = a.bits.is(index as u128) | a.bits.is((index + length) as u128);
                    terms.bool(length == first.lanes.len()) & !a.poison & stays
                }
                _ => {
                    let bits = [number(first.ty, a.bits), number(second.ty, b.bits)];
                    a.poison | b.poison | fact::holds(fact, &bits)
                }
            }
        };
        Some(terms.all((0..first.lanes.len().max(second.lanes.len())).map(lane)))
    }
}
