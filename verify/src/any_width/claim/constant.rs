//! The precondition and the constant expressions, and what the answers to their questions imply.

use ops::{Analysis, Const, Fact, Op, Pred};
use rules_dsl::Env;
use rules_dsl::rule::{Arg, Constraint, Expr, ExprKind, NodeId, PredExpr, Typing};

use super::Claim;
use super::meaning::{self, Lane, Run};
use crate::any_width::term::{Kind, Term};
use crate::any_width::widths::Width;
use crate::roles::Side;

/// An argument of a fact.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asked<'t> {
    Value(NodeId),
    Const(Term<'t>),
}

/// Something that a rule asks of the matcher, which may give any sound answer.
#[derive(Clone, PartialEq, Eq)]
pub enum Question<'t> {
    Fact(Fact, Vec<Asked<'t>>),
    Analysis(Analysis, NodeId),
    /// One whose answer says nothing of any value.
    Other(ExprKind),
}

/// A match that has bound only predicates.
struct Preds<'a>(&'a [Pred]);

impl Env for Preds<'_> {
    fn typing(&self) -> &Typing {
        static NONE: Typing = Typing { scalars: Vec::new(), shapes: Vec::new() };
        &NONE
    }

    fn symbol(&mut self, _: NodeId) -> Option<Const> {
        None
    }

    fn pred(&mut self, variable: usize) -> Option<Pred> {
        Some(self.0[variable])
    }
}

/// Whether a clause speaks only of widths, and may put a limit on one. A proof does without those,
/// so that it has no limit.
fn may_limit(clause: &Expr) -> bool {
    let is_width = |it: &Expr| matches!(it.kind, ExprKind::Width(_));
    let is_number = |it: &Expr| matches!(it.kind, ExprKind::Int(_));
    let reads_more = &mut |it: &Expr| match &it.kind {
        ExprKind::Apply { pred, .. } => !matches!(pred, None | Some(PredExpr::Fixed(_))),
        ExprKind::Fact(_, args) => it.children().count() < args.len(),
        ExprKind::If(_) | ExprKind::Log2(_) => false,
        _ => !is_width(it) && !is_number(it),
    };
    let limits = &mut |it: &Expr| match it.kind {
        ExprKind::Int(value) => value.unsigned_abs() > 2,
        ExprKind::Apply { op: Op::ICmp, .. } => {
            it.children().any(is_width) && it.children().any(is_number)
        }
        _ => false,
    };
    clause.any(&mut |it| is_width(it)) && !clause.any(reads_more) && clause.any(limits)
}

impl<'t> Claim<'_, 't> {
    pub(super) fn precondition(&mut self) -> Option<()> {
        let rule = self.roles.rule;
        for clause in rule.pre.iter().filter(|clause| !may_limit(&clause.expr)) {
            let holds = self.required(&clause.expr)?;
            self.applies = self.applies & holds;
        }
        for constraint in &rule.types.constraints {
            if let Constraint::Width(subject, width) = constraint {
                let own = self.required(&Expr { ty: width.ty, kind: ExprKind::Width(*subject) })?;
                let is_as_computed = own.equals(self.required(width)?);
                self.applies = self.applies & is_as_computed;
            }
        }
        Some(())
    }

    pub(super) fn pred(&self, pred: &PredExpr) -> Option<Pred> {
        pred.eval(&mut Preds(self.preds))
    }

    /// The value of an expression that must be defined for the rule to apply.
    pub(super) fn required(&mut self, expr: &Expr) -> Option<Term<'t>> {
        let Lane { bits, poison } = self.constant(expr)?;
        self.applies = self.applies & !poison;
        Some(bits)
    }

    /// The value of an expression, with poison for undefined.
    fn constant(&mut self, expr: &Expr) -> Option<Lane<'t>> {
        let (terms, width) = (self.terms, self.terms.widths.of(expr.ty));
        let test = |truth: Option<bool>| Lane {
            bits: terms.bool(truth == Some(true)),
            poison: terms.bool(truth.is_none()),
        };
        Some(match &expr.kind {
            ExprKind::Int(value) => Lane::defined(terms.constant(width, *value)),
            ExprKind::SignBit => Lane::defined(terms.constant(width, 0).least()),
            ExprKind::Width(of) => {
                let (bits, fits) = terms.count(width, terms.widths.of(*of));
                Lane { bits, poison: !fits }
            }
            ExprKind::Symbol(id) => self.leaves.get(id)?[0],
            ExprKind::Log2(operand) => {
                let Lane { bits, poison } = self.constant(operand)?;
                let place = bits.count().plus(-1) - bits.unary(Kind::Ctlz);
                Lane { bits: place, poison: poison | bits.is(0) }
            }
            ExprKind::Apply { op, pred, flags, args } => {
                let args = args.iter().map(|arg| self.constant(arg)).collect::<Option<Vec<_>>>()?;
                let pred = pred.as_ref().map(|pred| self.pred(pred));
                let undefined = args.iter().map(|arg| arg.poison);
                let undefined = terms.bool(pred == Some(None)) | terms.any(undefined);
                let operands: Vec<_> = args.iter().map(|it| vec![Lane::defined(it.bits)]).collect();
                let has = &|flag| terms.bool(flags.contains(flag));
                let pred = pred.map(|it| it.unwrap_or(Pred::EQ));
                let (fields, traps) = Run { op: *op, pred, has, width }.on(&operands)?;
                let [Lane { bits, poison }] = fields[..] else { return None };
                Lane { bits, poison: undefined | poison | traps }
            }
            ExprKind::If(parts) => {
                let [test, yes, no] = parts.each_ref().map(|part| self.constant(part));
                let (test, yes, no) = (test?, yes?, no?);
                let poison = test.poison | test.bits.ite(yes.poison, no.poison);
                Lane { bits: test.bits.ite(yes.bits, no.bits), poison }
            }
            ExprKind::Analysis(analysis, id) => {
                let answer = self.answer(Question::Analysis(*analysis, *id), width);
                if *analysis == Analysis::SignBits {
                    let too_many = answer.count().less(false, answer);
                    self.applies = self.applies & !answer.is(0) & !too_many;
                }
                Lane::defined(answer)
            }
            ExprKind::Fact(fact, args) => self.fact(*fact, args)?,
            ExprKind::PredIn(pred, set) => test(self.pred(pred).map(|pred| set.contains(pred))),
            ExprKind::PredEq(a, b) => test(self.pred(a).zip(self.pred(b)).map(|(a, b)| a == b)),
            ExprKind::HasFlags(id, flags) => {
                Lane::defined(terms.all(flags.iter().map(|flag| self.had(*id, flag))))
            }
            kind @ (ExprKind::OneUse(_) | ExprKind::IsConstant(_) | ExprKind::IsLegal(_)) => {
                Lane::defined(self.answer(Question::Other(kind.clone()), Width::BOOL))
            }
            _ => return None,
        })
    }

    fn answer(&mut self, question: Question<'t>, width: Width) -> Term<'t> {
        if let Some(&(_, answer)) = self.answers.iter().find(|it| it.0 == question) {
            return answer;
        }
        let answer = self.var(width);
        self.answers.push((question, answer));
        answer
    }

    fn fact(&mut self, fact: Fact, args: &[Arg]) -> Option<Lane<'t>> {
        let (mut poison, mut asked) = (self.terms.bool(false), Vec::new());
        for arg in args {
            asked.push(match arg {
                Arg::Value(id) => Asked::Value(*id),
                Arg::Const(expr) => {
                    let lane = self.constant(expr)?;
                    poison = poison | lane.poison;
                    Asked::Const(lane.bits)
                }
            });
        }
        let bits = match asked[..] {
            [Asked::Const(a)] => meaning::holds(fact, a, a)?,
            [Asked::Const(a), Asked::Const(b)] => meaning::holds(fact, a, b)?,
            _ => self.answer(Question::Fact(fact, asked), Width::BOOL),
        };
        Some(Lane { bits, poison })
    }

    /// Whether the answers are true of one more read of the values that they are about.
    pub(super) fn assumptions(&mut self) -> Option<Term<'t>> {
        let mut all = Vec::new();
        for (question, answer) in self.answers.clone() {
            all.push(match question {
                Question::Fact(fact, args) => answer.implies(self.is_true(fact, &args)?),
                Question::Analysis(analysis, id) => {
                    let value = self.scalar(Asked::Value(id))?;
                    value.poison | meaning::allows(analysis, answer, value.bits)?
                }
                Question::Other(_) => continue,
            });
        }
        Some(self.terms.all(all))
    }

    fn scalar(&mut self, asked: Asked<'t>) -> Option<Lane<'t>> {
        match asked {
            Asked::Value(id) => {
                <[_; 1]>::try_from(self.read(id, Side::Source)?).ok().map(|it| it[0])
            }
            Asked::Const(bits) => Some(Lane::defined(bits)),
        }
    }

    fn is_true(&mut self, fact: Fact, args: &[Asked<'t>]) -> Option<Term<'t>> {
        let a = self.scalar(*args.first()?)?;
        let b =
            if args.len() > 1 || fact == Fact::NotUndef { self.scalar(*args.last()?)? } else { a };
        Some(match fact {
            Fact::NotPoison => !a.poison,
            Fact::NotUndef => a.poison | b.poison | a.bits.equals(b.bits),
            Fact::ImpliesPoison => {
                // One read of an instruction may be poison and the next not, so one says too little.
                let varies = |id: NodeId| self.varying[id.0] && self.roles.inst(id).is_some();
                let any_varies =
                    args.iter().any(|it| matches!(*it, Asked::Value(id) if varies(id)));
                self.terms.bool(any_varies) | a.poison.implies(b.poison)
            }
            _ => a.poison | b.poison | meaning::holds(fact, a.bits, b.bits)?,
        })
    }
}
