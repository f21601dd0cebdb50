//! Constants, predicates, flags and inputs that meet a rule's precondition, found by local search.
//!
//! Each step takes a clause that fails and pushes the value that it lacks down one path of its
//! expression to a variable. An input that the precondition asks about counts as a constant at
//! first, and is then allowed as many values as the precondition bears.

use fastrand::Rng;
use ops::{Analysis, Const, Fact, Flags, Kind, Op, Operation, Pred, Type, mask};
use rules_dsl::rule::{Arg, Expr, ExprKind, NodeId, NodeKind, Typing};
use rules_dsl::{Env, FactArg};
use smallvec::SmallVec;

use super::dress::Dress;
use super::survey::{Role, Survey};
use crate::draft::LEGAL;
use eval::Pick;

/// How many steps a search takes before it gives up.
const STEPS: usize = 48;

#[derive(Clone)]
pub(super) struct Model<'a> {
    survey: &'a Survey<'a>,
    pub typing: Typing,
    /// By source node: a symbol's constant, or one value of an input.
    pub values: Vec<Const>,
    /// By source node. `None` for an input that is exactly its value.
    pub dresses: Vec<Option<Dress>>,
    /// By source node: the flags that an instruction has.
    pub flags: Vec<Flags>,
    pub preds: Vec<Pred>,
}

impl<'a> Model<'a> {
    pub fn random(survey: &'a Survey<'a>, typing: Typing, flagged: bool, rng: &mut Rng) -> Self {
        let rule = survey.rule;
        let flags = rule.source().map(|(_, node)| match &node.kind {
            NodeKind::Inst(inst) if flagged && rng.bool() => {
                inst.flags | rng.flags(inst.op, typing.of(node.ty))
            }
            NodeKind::Inst(inst) => inst.flags,
            _ => Flags::NONE,
        });
        let flags = flags.collect();
        // A precondition may also ask that something is not known.
        let dresses = rule.source().map(|_| rng.one_in(12).then_some(Dress::Bare)).collect();
        let preds = rule.preds.iter().map(|variable| rng.pred(variable.set)).collect();
        let mut model = Model { survey, typing, values: Vec::new(), dresses, flags, preds };
        model.values = rule.source().map(|(id, _)| model.fresh(id, rng)).collect();
        model
    }

    /// A constant that suits the place of a node.
    pub fn fresh(&self, id: NodeId, rng: &mut Rng) -> Const {
        let ty = self.typing.scalars[self.survey.rule[id].ty.scalar.0];
        match self.survey.roles[id.0] {
            Role::Below(of) if !rng.one_in(24) => {
                Const::new(ty, rng.u32(..self.typing.scalars[of.0].width()).into())
            }
            Role::Lane(of) if !rng.one_in(24) => {
                Const::new(ty, rng.usize(..self.typing.shapes[of.0].count()) as u128)
            }
            Role::Scale => Const::new(ty, rng.among(&[1, 1, 2, 4, 4, 8, 12, 0])),
            _ => rng.constant(ty),
        }
    }

    fn failing(&mut self) -> Option<&'a Expr> {
        let survey = self.survey;
        let mut clauses = survey.rule.pre.iter().map(|clause| &clause.expr);
        let false_clause = clauses.find(|clause| !clause.eval(self).is_some_and(Const::is_true));
        false_clause
            .or_else(|| survey.computed.iter().copied().find(|expr| expr.eval(self).is_none()))
    }

    /// Searches on from here, and says whether the precondition now holds.
    pub fn solve(&mut self, rng: &mut Rng) -> bool {
        for _ in 0..STEPS {
            let Some(failing) = self.failing() else { return true };
            if !has_variables(failing) {
                return false;
            }
            let wanted = Const::int(self.typing.scalars[failing.ty.0], 1);
            self.wish(failing, wanted, rng);
        }
        false
    }

    /// Gives each input that is asked about more values than one, where the precondition allows.
    pub fn loosen(&mut self, rng: &mut Rng) {
        for (id, _) in self.survey.rule.source().filter(|(id, _)| self.survey.asked[id.0]) {
            let (value, before) = (self.values[id.0], self.dresses[id.0]);
            if !value.ty().is_int() || before.is_some() {
                continue;
            }
            let fits = (0..8).any(|_| {
                let dress = Dress::around(value, rng);
                self.dresses[id.0] = Some(dress);
                dress.extremes(value.ty()).into_iter().all(|member| {
                    self.values[id.0] = member;
                    self.failing().is_none()
                })
            });
            self.values[id.0] = value;
            if !fits {
                self.dresses[id.0] = None;
            }
        }
    }

    /// Changes one variable in the hope that `expr` comes to `wanted`.
    fn wish(&mut self, expr: &Expr, wanted: Const, rng: &mut Rng) {
        match &expr.kind {
            ExprKind::Symbol(id) => self.values[id.0] = wanted,
            ExprKind::Log2(operand) => {
                let power =
                    Const::new(wanted.ty(), 1 << (wanted.bits() % u128::from(wanted.width())));
                self.wish(operand, power, rng);
            }
            ExprKind::Apply { op, pred, flags, args } => {
                if pred.is_some() && !args.iter().any(has_variables) {
                    return self.change_a_predicate(rng);
                }
                let pred = pred.as_ref().and_then(|pred| pred.eval(self)).unwrap_or_default();
                let operation = Operation { op: *op, pred, flags: *flags };
                let gives =
                    |args: &[Const]| Const::fold(operation, wanted.ty(), args) == Some(wanted);
                self.wish_one_of(&args.iter().collect::<SmallVec<[_; 3]>>(), wanted, &gives, rng);
            }
            ExprKind::If(parts) => {
                let taken = parts[0].eval(self).map(Const::is_true);
                let (arm, other) = if taken == Some(true) { (1, 2) } else { (2, 1) };
                let mut can_give =
                    |arm: &Expr| has_variables(arm) || arm.eval(self) == Some(wanted);
                if taken.is_none() {
                    let condition = if can_give(&parts[1]) && can_give(&parts[2]) {
                        rng.bool()
                    } else {
                        can_give(&parts[1])
                    };
                    self.wish(&parts[0], Const::bool(condition), rng);
                } else if has_variables(&parts[arm]) && !(can_give(&parts[other]) && rng.bool()) {
                    self.wish(&parts[arm], wanted, rng);
                } else {
                    self.wish(&parts[0], Const::bool(other == 1), rng);
                }
            }
            ExprKind::Analysis(analysis, id) => {
                if let Some(meaning) = &self.survey.meanings[id.0] {
                    self.wish_one_of(
                        &[meaning],
                        wanted,
                        &|args| analysis.of(args[0]) == wanted,
                        rng,
                    );
                }
            }
            ExprKind::Fact(fact, args) => {
                let survey = self.survey;
                let exprs = args.iter().map(|arg| match arg {
                    Arg::Const(expr) => Some(expr),
                    Arg::Value(id) => survey.meanings[id.0].as_ref(),
                });
                if let Some(exprs) = exprs.collect::<Option<SmallVec<[_; 2]>>>() {
                    self.wish_one_of(
                        &exprs,
                        wanted,
                        &|args| fact.holds(args) == wanted.is_true(),
                        rng,
                    );
                }
            }
            ExprKind::PredIn(..) | ExprKind::PredEq(..) => self.change_a_predicate(rng),
            ExprKind::HasFlags(id, flags) => self.flags[id.0].set(*flags, wanted.is_true()),
            _ => {}
        }
    }

    fn change_a_predicate(&mut self, rng: &mut Rng) {
        if !self.preds.is_empty() {
            let variable = rng.usize(..self.preds.len());
            self.preds[variable] = rng.pred(self.survey.rule.preds[variable].set);
        }
    }

    /// Wishes for a value of one of `args` that `suits`, or for any if none is found.
    fn wish_one_of(
        &mut self,
        args: &[&Expr],
        result: Const,
        suits: &dyn Fn(&[Const]) -> bool,
        rng: &mut Rng,
    ) {
        let open: SmallVec<[usize; 3]> =
            (0..args.len()).filter(|&at| has_variables(args[at])).collect();
        if open.is_empty() {
            return;
        }
        let values: SmallVec<[_; 3]> = args.iter().map(|arg| arg.eval(self)).collect();
        let undefined = open.iter().copied().find(|&at| values[at].is_none());
        let place = undefined.unwrap_or_else(|| rng.among(&open));
        let filled = args.iter().zip(values);
        let mut values: SmallVec<[Const; 3]> = filled
            .map(|(arg, value)| {
                value.unwrap_or_else(|| rng.constant(self.typing.scalars[arg.ty.0]))
            })
            .collect();
        let (now, other) = (values[place], values[(place + 1) % args.len()]);
        for _ in 0..32 {
            values[place] = guess(now, other, result, rng);
            if suits(&values) {
                break;
            }
        }
        self.wish(args[place], values[place], rng);
    }

    fn value(&mut self, id: NodeId) -> Option<Const> {
        self.survey.meanings[id.0].as_ref()?.eval(self)
    }
}

/// An operand, now `now`, that may give `result` beside `other`: what inverts some operation.
fn guess(now: Const, other: Const, result: Const, rng: &mut Rng) -> Const {
    let ty = now.ty();
    let (x, y, r) = (now.bits(), other.bits(), result.bits());
    let (amount, count) = ((y % 128) as u32, (r % u128::from(ty.width())) as u32);
    if ty.kind() == Kind::Float && rng.bool() {
        let op = if result.ty().is_int() { Op::SiToFp } else { Op::FpExt };
        return Const::fold(op.into(), ty, &[result]).unwrap_or(now);
    }
    let bits = match rng.u32(..24) {
        0 | 1 => y,
        2 => y.wrapping_add(rng.among(&[1, u128::MAX])),
        3 => rng.u128(..=y),
        4 | 5 => r,
        6 => result.signed() as u128,
        7 => r.wrapping_sub(y),
        8 => rng.among(&[r.wrapping_add(y), y.wrapping_sub(r)]),
        9 => r ^ y,
        10 => !r,
        11 | 12 => x & !y | r,
        13 => rng.among(&[r & !y, !y]),
        14 => r << amount,
        15 => r >> amount,
        16 => r.wrapping_mul(y),
        17 => rng.among(&[y.wrapping_mul(x % 4 + 1).wrapping_add(r), r / y.max(1), y / r.max(1)]),
        18 => rng.among(&[1 << count, mask(count), mask(ty.width() - count)]),
        19 => rng.u32(..ty.width()).into(),
        _ => return rng.constant(ty),
    };
    Const::new(ty, bits)
}

fn has_variables(expr: &Expr) -> bool {
    use ExprKind::{Analysis, Fact, HasFlags, PredEq, PredIn, Symbol};
    expr.any(&mut |part| {
        matches!(
            part.kind,
            Symbol(_) | Analysis(..) | Fact(..) | HasFlags(..) | PredIn(..) | PredEq(..)
        )
    })
}

impl Env for Model<'_> {
    fn typing(&self) -> &Typing {
        &self.typing
    }

    fn symbol(&mut self, symbol: NodeId) -> Option<Const> {
        Some(self.values[symbol.0])
    }

    fn pred(&mut self, variable: usize) -> Option<Pred> {
        Some(self.preds[variable])
    }

    fn analysis(&mut self, analysis: Analysis, id: NodeId) -> Option<Const> {
        let ty = self.values[id.0].ty();
        Some(match (self.dresses[id.0].filter(|_| self.survey.asked[id.0]), self.value(id)) {
            (None, Some(value)) => analysis.of(value),
            (dress, _) => dress.unwrap_or(Dress::Bare).answer(analysis, ty),
        })
    }

    fn fact(&mut self, fact: Fact, args: &[FactArg]) -> bool {
        let mut values = SmallVec::<[Const; 2]>::new();
        for &arg in args {
            values.push(match arg {
                FactArg::Const(constant) => constant,
                FactArg::Value(id)
                    if self.survey.asked[id.0] && self.dresses[id.0] == Some(Dress::Bare) =>
                {
                    return false;
                }
                // What cannot be computed here is left for the matcher to judge.
                FactArg::Value(id) => match self.value(id) {
                    Some(value) => value,
                    None => return true,
                },
            });
        }
        fact.holds(&values)
    }

    fn flags(&mut self, inst: NodeId) -> Flags {
        self.flags[inst.0]
    }

    fn one_use(&mut self, id: NodeId) -> bool {
        !self.survey.may_be_shared[id.0] || self.dresses[id.0] != Some(Dress::Bare)
    }

    fn is_constant(&mut self, id: NodeId) -> bool {
        match self.survey.rule[id].kind {
            NodeKind::Input => {
                self.survey.may_be_constant[id.0] && self.values[id.0].bits() & 1 == 1
            }
            NodeKind::Inst(_) => false,
            _ => true,
        }
    }

    fn is_legal(&mut self, ty: Type) -> bool {
        LEGAL.contains(&ty.width())
    }
}
