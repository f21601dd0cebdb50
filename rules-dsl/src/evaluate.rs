//! The value of a constant expression, once a rule has matched.

use ops::{Analysis, Const, Fact, Flags, Operation, Pred, Type};

use crate::rule::{Arg, Expr, ExprKind, NodeId, PredExpr, Typing};

/// An argument of a fact, with constants computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactArg {
    /// A source value or mask.
    Value(NodeId),
    /// A constant.
    Const(Const),
}

/// What a match has bound. The questions about values have, by default, the answer of a matcher
/// that knows nothing of them.
pub trait Env {
    /// The complete typing.
    fn typing(&self) -> &Typing;

    /// The constant bound to a symbol.
    fn symbol(&mut self, symbol: NodeId) -> Option<Const>;

    /// The value of a predicate variable.
    fn pred(&mut self, variable: usize) -> Option<Pred>;

    /// A bound on a source value. `None` makes the expression undefined.
    fn analysis(&mut self, _analysis: Analysis, _value: NodeId) -> Option<Const> {
        None
    }

    /// Whether a fact is known. At least one argument is a value.
    fn fact(&mut self, _fact: Fact, _args: &[FactArg]) -> bool {
        false
    }

    /// The flags of a source instruction, before any edit.
    fn flags(&mut self, _inst: NodeId) -> Flags {
        Flags::NONE
    }

    /// Whether a source value has one use or is no instruction.
    fn one_use(&mut self, _value: NodeId) -> bool {
        false
    }

    /// Whether a source value is a constant.
    fn is_constant(&mut self, _value: NodeId) -> bool {
        false
    }

    /// Whether the target machine has registers of this type.
    fn is_legal(&mut self, _ty: Type) -> bool {
        false
    }
}

/// A typing alone gives widths and lanes, and leaves whatever reads a symbol undefined.
impl Env for Typing {
    fn typing(&self) -> &Typing {
        self
    }

    fn symbol(&mut self, _: NodeId) -> Option<Const> {
        None
    }

    fn pred(&mut self, _: usize) -> Option<Pred> {
        None
    }
}

impl Expr {
    /// The value, or `None` where it is undefined.
    pub fn eval(&self, env: &mut impl Env) -> Option<Const> {
        let ty = env.typing().scalars[self.ty.0];
        let truth = match &self.kind {
            ExprKind::Int(value) => return Some(Const::int(ty, *value)),
            ExprKind::Float(bits) => return Const::from_double(ty, *bits),
            ExprKind::SignBit => return Some(Const::sign_bit(ty)),
            ExprKind::Symbol(symbol) => return env.symbol(*symbol),
            ExprKind::Width(of) => return Const::count(ty, env.typing().scalars[of.0].width()),
            ExprKind::Lanes(of) => {
                return Const::count(ty, env.typing().shapes[of.0].count() as u32);
            }
            ExprKind::Log2(operand) => return operand.eval(env)?.log2(),
            ExprKind::Apply { op, pred, flags, args } => {
                let pred = pred.as_ref().map_or(Some(Pred::default()), |pred| pred.eval(env))?;
                let mut values = [Const::bool(false); 4];
                for (value, arg) in values.iter_mut().zip(args) {
                    *value = arg.eval(env)?;
                }
                let operation = Operation { op: *op, pred, flags: *flags };
                return Const::fold(operation, ty, &values[..args.len()]);
            }
            ExprKind::If(parts) => {
                return parts[if parts[0].eval(env)?.is_true() { 1 } else { 2 }].eval(env);
            }
            ExprKind::Analysis(analysis, value) => return env.analysis(*analysis, *value),
            ExprKind::Fact(fact, args) => ask(*fact, args, env)?,
            ExprKind::PredIn(pred, set) => set.contains(pred.eval(env)?),
            ExprKind::PredEq(left, right) => left.eval(env)? == right.eval(env)?,
            ExprKind::HasFlags(inst, flags) => env.flags(*inst).contains(*flags),
            ExprKind::OneUse(value) => env.one_use(*value),
            ExprKind::IsConstant(value) => env.is_constant(*value),
            ExprKind::IsLegal(of) => {
                let ty = env.typing().scalars[of.0];
                env.is_legal(ty)
            }
        };
        Some(Const::bool(truth))
    }

    /// The expressions directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let (plain, args): (&[Expr], &[Arg]) = match &self.kind {
            ExprKind::Log2(operand) => (std::slice::from_ref(operand), &[]),
            ExprKind::Apply { args, .. } => (args, &[]),
            ExprKind::If(parts) => (&parts[..], &[]),
            ExprKind::Fact(_, args) => (&[], args),
            _ => (&[], &[]),
        };
        plain.iter().chain(args.iter().filter_map(|arg| match arg {
            Arg::Const(expr) => Some(expr),
            Arg::Value(_) => None,
        }))
    }

    /// Whether `test` holds of this expression or of any inside it.
    pub fn any(&self, test: &mut impl FnMut(&Expr) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }
}

fn ask(fact: Fact, args: &[Arg], env: &mut impl Env) -> Option<bool> {
    let mut known = [FactArg::Value(NodeId(0)); 2];
    for (slot, arg) in known.iter_mut().zip(args) {
        *slot = match arg {
            Arg::Value(value) => FactArg::Value(*value),
            Arg::Const(expr) => FactArg::Const(expr.eval(env)?),
        };
    }
    Some(match known[..args.len()] {
        [FactArg::Const(only)] => fact.holds(&[only]),
        [FactArg::Const(left), FactArg::Const(right)] => fact.holds(&[left, right]),
        ref mixed => env.fact(fact, mixed),
    })
}

impl PredExpr {
    /// The predicate, or `None` where it is undefined.
    pub fn eval(&self, env: &mut impl Env) -> Option<Pred> {
        match self {
            PredExpr::Fixed(pred) => Some(*pred),
            PredExpr::Var(variable) => env.pred(*variable),
            PredExpr::Apply(function, args) => match args.as_slice() {
                [left, right] => function.apply(&[left.eval(env)?, right.eval(env)?]),
                _ => function.apply(&[args.first()?.eval(env)?]),
            },
        }
    }
}
