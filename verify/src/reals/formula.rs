//! A rule as a formula on exact [numbers](Number).
//!
//! Each operation here spreads poison, and the target reads only what the source does. So where an
//! input is poison the source is too, and inputs are taken to be numbers.

use ops::{Fact, Flags, Op};
use rules_dsl::Diagnostic;
use rules_dsl::rule::{Arg, Expr, ExprKind, Inst, NodeId, NodeKind, Span};
use rustc_hash::FxHashMap;
use z3::ast::{Bool, Real};

use super::number::{Number, unknown};
use crate::roles::{Roles, Side};

/// The flags that describe values.
pub const DESCRIPTIVE: [Flags; 3] = [Flags::NNAN, Flags::NINF, Flags::NSZ];

/// What a rule claims, and the unknowns that make up a match.
pub struct Formula<'r> {
    roles: &'r Roles<'r>,
    /// What holds wherever the rule fires.
    pub given: Vec<Bool>,
    /// The inputs and the constants, each with its value if it is finite.
    pub leaves: Vec<(NodeId, Number, Real)>,
    /// Whether a source instruction has one of the [`DESCRIPTIVE`] flags.
    pub flags: FxHashMap<(NodeId, Flags), Bool>,
    /// The conditions that the matcher may answer as it likes, if it does so soundly.
    pub answers: FxHashMap<Expr, Bool>,
    /// Whether arithmetic on constants leaves the range of their type, at either end.
    pub mishaps: Vec<Bool>,
    constants: FxHashMap<Expr, Number>,
    nodes: Vec<Outcome>,
}

#[derive(Clone)]
struct Outcome {
    number: Number,
    poison: Bool,
    /// Whether the instruction may give its result either sign bit.
    is_loose: Bool,
}

fn outside(span: &Span) -> Diagnostic {
    let help = "such a rule may use `fneg`, `fabs`, `fadd`, `fsub`, `fmul`, `fdiv`, `fma`, `fmuladd` and `sqrt`";
    Diagnostic::new("cannot be proved over the reals")
        .at(span.clone(), "this has no meaning there")
        .note("help", help)
}

impl<'r> Formula<'r> {
    pub fn new(roles: &'r Roles<'r>) -> Result<Formula<'r>, Diagnostic> {
        let rule = roles.rule;
        if let Some(edit) = rule.edits.iter().find(|edit| !edit.add.is_empty()) {
            return Err(outside(&edit.span));
        }
        let (given, leaves, flags, answers, mishaps, constants, nodes) = Default::default();
        let mut formula =
            Formula { roles, given, leaves, flags, answers, mishaps, constants, nodes };
        for (id, node) in rule.source() {
            if matches!(node.kind, NodeKind::Input | NodeKind::Symbol) {
                let value = Real::fresh_const("x");
                formula.leaves.push((id, Number::any(&value), value));
            }
            let Some(inst) = roles.inst(id) else { continue };
            for flag in DESCRIPTIVE {
                let has = if inst.flags.contains(flag) { Bool::from_bool(true) } else { unknown() };
                formula.flags.insert((id, flag), has);
            }
        }
        for (node, id) in rule.nodes.iter().zip((0..).map(NodeId)) {
            let no = Bool::from_bool(false);
            let plain = |number| Outcome { number, poison: no.clone(), is_loose: no.clone() };
            let outcome = match &node.kind {
                NodeKind::Inst(inst) => formula.instruction(id, inst),
                NodeKind::Const(expr) => formula.constant(expr).map(plain),
                _ => formula.leaf(id).map(plain),
            };
            formula.nodes.push(outcome.ok_or_else(|| outside(&node.span))?);
        }
        for clause in &rule.pre {
            let holds = formula.condition(&clause.expr).ok_or_else(|| outside(&clause.span))?;
            formula.given.push(holds);
        }
        Ok(formula)
    }

    /// Whether the target does what the source cannot. Of the source's choices, only the root's
    /// are taken to be its own.
    pub fn wrong(&self) -> Bool {
        let rule = self.roles.rule;
        let (source, target) = (&self.nodes[rule.root.0], &self.nodes[rule.result.0]);
        let is_signed_alike =
            &source.is_loose | source.number.negative.iff(&target.number.negative);
        !&source.poison
            & (&target.poison | !source.number.is_like(&target.number) | !is_signed_alike)
    }

    fn leaf(&self, id: NodeId) -> Option<Number> {
        self.leaves.iter().find(|leaf| leaf.0 == id).map(|leaf| leaf.1.clone())
    }

    /// Whether an instruction has a flag as it runs.
    fn has(&self, id: NodeId, inst: &Inst, flag: Flags) -> Bool {
        if let Some(has) = self.flags.get(&(id, flag)) {
            let is_dropped = self.roles.edit(id, Side::Target).1.contains(flag);
            return if flag == Flags::NSZ && is_dropped {
                Bool::from_bool(false)
            } else {
                has.clone()
            };
        }
        let kept = inst.kept.iter().filter(|kept| kept.0.contains(flag)).map(|(_, from)| {
            from.iter().fold(Bool::from_bool(true), |all, &from| all & &self.flags[&(from, flag)])
        });
        kept.fold(Bool::from_bool(inst.flags.contains(flag)), |any, kept| any | kept)
    }

    fn instruction(&mut self, id: NodeId, inst: &Inst) -> Option<Outcome> {
        let operands: Vec<_> = inst.operands.iter().map(|it| self.nodes[it.0].clone()).collect();
        let numbers: Vec<_> = operands.iter().map(|it| it.number.clone()).collect();
        let mut number = self.apply(inst.op, &numbers)?;
        let [nnan, ninf, nsz] = DESCRIPTIVE.map(|flag| self.has(id, inst, flag));
        let banned =
            numbers.iter().chain([&number]).map(|it| &nnan & &it.nan | &ninf & &it.infinite);
        let poison: Vec<_> = banned.chain(operands.iter().map(|it| it.poison.clone())).collect();
        // The sign of an operand's zero shows only in a zero, or in a quotient by it.
        let mut is_loose = &nsz & number.is_zero();
        if inst.op == Op::FDiv {
            is_loose |= &nsz & numbers[1].is_zero();
        }
        if !matches!(inst.op, Op::FNeg | Op::FAbs) {
            is_loose |= &number.nan;
        }
        number.negative = is_loose.ite(&unknown(), &number.negative);
        Some(Outcome { number, poison: Bool::or(&poison), is_loose })
    }

    fn apply(&mut self, op: Op, operands: &[Number]) -> Option<Number> {
        Some(match (op, operands) {
            (Op::FNeg, [a]) => a.neg(),
            (Op::FAbs, [a]) => a.abs(),
            (Op::FAdd, [a, b]) => a.add(b),
            (Op::FSub, [a, b]) => a.add(&b.neg()),
            (Op::FMul, [a, b]) => a.mul(b),
            (Op::FDiv, [a, b]) => a.div(b),
            (Op::Fma | Op::FMulAdd, [a, b, c]) => a.mul(b).add(c),
            (Op::Sqrt, [a]) => {
                let (root, definition) = a.sqrt();
                self.given.push(definition);
                root
            }
            _ => return None,
        })
    }

    /// Folding a constant may round it. But it is computed for real, so it may also overflow or
    /// underflow, unless the precondition says that it does not.
    fn constant(&mut self, expr: &Expr) -> Option<Number> {
        if let Some(known) = self.constants.get(expr) {
            return Some(known.clone());
        }
        let number = match &expr.kind {
            ExprKind::Int(0) => Number::literal(0.0),
            ExprKind::Float(bits) => Number::literal(f64::from_bits(*bits)),
            ExprKind::Symbol(id) => self.leaf(*id)?,
            ExprKind::Apply { op, args, .. } => {
                let args: Vec<_> =
                    args.iter().map(|it| self.constant(it)).collect::<Option<_>>()?;
                let exact = self.apply(*op, &args)?;
                let mut mishap = |is_possible: bool| {
                    let happens = if is_possible { unknown() } else { Bool::from_bool(false) };
                    self.mishaps.push(happens.clone());
                    happens
                };
                let rounds = !matches!(op, Op::FNeg | Op::FAbs | Op::Sqrt);
                let overflows = mishap(rounds);
                let underflows = mishap(rounds && !matches!(op, Op::FAdd | Op::FSub));
                exact.out_of_range(&overflows, &underflows)
            }
            _ => return None,
        };
        self.constants.insert(expr.clone(), number.clone());
        Some(number)
    }

    fn condition(&mut self, expr: &Expr) -> Option<Bool> {
        let mut answer = || self.answers.entry(expr.clone()).or_insert_with(unknown).clone();
        Some(match &expr.kind {
            ExprKind::Int(bits) => Bool::from_bool(bits & 1 != 0),
            ExprKind::If(parts) => {
                let [test, yes, no] = parts.each_ref().map(|part| self.condition(part));
                test?.ite(&yes?, &no?)
            }
            ExprKind::Apply { op: Op::Xor, args, .. } => {
                self.condition(&args[0])? ^ self.condition(&args[1])?
            }
            ExprKind::HasFlags(id, flag) => self.flags.get(&(*id, *flag))?.clone(),
            ExprKind::OneUse(_) | ExprKind::IsConstant(_) | ExprKind::Fact(Fact::NotUndef, _) => {
                answer()
            }
            ExprKind::Fact(fact, args) => match &args[0] {
                Arg::Value(id) => answer() & holds(*fact, &self.nodes[id.0].number)?,
                Arg::Const(constant) if !is_told(constant, Some(*fact)) => return None,
                Arg::Const(constant) => holds(*fact, &self.constant(constant)?)?,
            },
            // The reals do not tell a normal number from a subnormal one.
            ExprKind::Apply { op: Op::IsFpClass, args, .. } if is_told(&args[0], None) => {
                let (answer, number) = (answer(), self.constant(&args[0])?);
                let ExprKind::Int(classes) = args[1].kind else { return None };
                let is_in = |plus: i128, minus: i128| {
                    let has = |bits: i128| Bool::from_bool(classes & bits != 0);
                    number.negative.ite(&has(minus), &has(plus))
                };
                let ordinary = answer.ite(&is_in(256, 8), &is_in(128, 16));
                let finite = number.is_zero().ite(&is_in(64, 32), &ordinary);
                let nan = unknown().ite(&is_in(1, 1), &is_in(2, 2));
                number.nan.ite(&nan, &number.infinite.ite(&is_in(512, 4), &finite))
            }
            _ => return None,
        })
    }
}

/// Whether the reals tell what floats would of a computed constant. A sum of what has been rounded may
/// have another sign there, or be zero, so it may only be asked whether it is finite.
fn is_told(constant: &Expr, fact: Option<Fact>) -> bool {
    fn is_rounded(expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Apply { op, args, .. }
            if op.may_be_inexact() || args.iter().any(is_rounded))
    }
    let ExprKind::Apply { op, args, .. } = &constant.kind else { return true };
    let cancels =
        matches!(op, Op::FAdd | Op::FSub | Op::Fma | Op::FMulAdd) && args.iter().any(is_rounded);
    (!cancels || matches!(fact, Some(Fact::NeverInfinite | Fact::NeverNan)))
        && args.iter().all(|it| is_told(it, None))
}

fn holds(fact: Fact, number: &Number) -> Option<Bool> {
    Some(match fact {
        Fact::NeverNan => !&number.nan,
        Fact::NeverInfinite => !&number.infinite,
        Fact::NeverZero => !number.is_zero(),
        Fact::NeverNegativeZero => !(number.is_zero() & &number.negative),
        Fact::SignClear => !&number.negative,
        Fact::NeverBelowZero => &number.nan | number.is_zero() | !&number.negative,
        _ => return None,
    })
}
