//! Constant expressions and conditions: literals, names and operators.

use ops::{Const, Fact, Flags, Op, Pred, PredSet, TypeSet};

use super::unify::{BOOL, Hints, NUMBER};
use super::{Defined, Lowerer, Named, Side, predicate};
use crate::diagnostic::{Result, error};
use crate::rule::{Expr, ExprKind, NodeKind, PredExpr, ScalarId, Shape, Span};
use crate::syntax::{COMPARISONS, Literal, OPERATORS, Term, TermKind};

const MAX_DEPTH: usize = 160;
/// The most parts in a named constant, each use of which is a copy.
const MAX_NAMED_SIZE: usize = 256;

pub(super) fn int(ty: ScalarId, value: i128) -> Expr {
    Expr { ty, kind: ExprKind::Int(value) }
}

pub(super) fn apply(op: Op, flags: Flags, args: Vec<Expr>) -> ExprKind {
    ExprKind::Apply { op, pred: None, flags, args }
}

pub(super) fn complement(operand: Expr) -> ExprKind {
    let ones = int(operand.ty, -1);
    apply(Op::Xor, Flags::NONE, vec![operand, ones])
}

pub(super) fn compare(pred: Pred, left: Expr, right: Expr) -> ExprKind {
    let (pred, args) = (Some(PredExpr::Fixed(pred)), vec![left, right]);
    ExprKind::Apply { op: Op::ICmp, pred, flags: Flags::NONE, args }
}

impl Lowerer {
    pub(super) fn condition(&mut self, term: &Term) -> Result<Expr> {
        let ty = self.types.scalar(BOOL, &term.span);
        self.constant(term, ty)
    }

    /// The expression for `term`, which must have the type `ty`.
    pub(super) fn constant(&mut self, term: &Term, ty: ScalarId) -> Result<Expr> {
        let span = &term.span;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(error(span, format!("an expression may nest at most {MAX_DEPTH} deep")));
        }
        let kind = match &term.kind {
            TermKind::Int(literal) => self.integer(*literal, ty, span),
            TermKind::Float(bits) => self.float(*bits, ty, span),
            TermKind::Name(name) | TermKind::Symbol(name) => self.name(name, ty, span),
            TermKind::Value(name) => self.constant_value(name, ty, span),
            TermKind::Unary(sign, operand) => self.unary(*sign, operand, ty, span),
            TermKind::Binary(sign, sides) => self.binary(sign, sides, ty, span),
            TermKind::In(member, list) => self.membership(member, list, ty, span),
            TermKind::Call(call) => self.function(call, ty, span),
            TermKind::Typed(written, Some(inner)) => {
                let scalar = self.written_type(written)?.scalar;
                self.types.same_scalar(ty, scalar, &written.span)?;
                self.constant(inner, ty).map(|expr| expr.kind)
            }
            TermKind::Typed(_, None) => Err(error(span, "expected an operand after this type")),
            TermKind::Vector(_) | TermKind::Where(_) => {
                Err(error(span, "expected a scalar constant"))
            }
        };
        self.depth -= 1;
        Ok(Expr { ty, kind: kind? })
    }

    fn integer(&mut self, literal: Literal, ty: ScalarId, span: &Span) -> Result<ExprKind> {
        if literal.magnitude != 0 || literal.negative {
            self.numeric(ty, span)?;
            self.pending.literals.push((ty, literal, span.clone()));
        }
        let bits = literal.magnitude as i128;
        Ok(match literal {
            Literal { may_be_double: true, .. } => ExprKind::Float(bits as u64),
            Literal { negative: true, .. } => ExprKind::Int(bits.wrapping_neg()),
            _ => ExprKind::Int(bits),
        })
    }

    fn float(&mut self, bits: u64, ty: ScalarId, span: &Span) -> Result<ExprKind> {
        self.types.restrict(ty, TypeSet::FLOAT, span)?;
        let holding = TypeSet::FLOAT.iter().filter(|&ty| Const::from_double(ty, bits).is_some());
        self.types
            .restrict(ty, holding.collect(), span)
            .map_err(|fault| fault.note("note", "a literal must be exact in its type"))?;
        Ok(ExprKind::Float(bits))
    }

    fn name(&mut self, name: &str, ty: ScalarId, span: &Span) -> Result<ExprKind> {
        let sign_bit = Expr { ty, kind: ExprKind::SignBit };
        let (set, kind) = match name {
            "true" => (BOOL, ExprKind::Int(1)),
            "false" => (BOOL, ExprKind::Int(0)),
            "null" => (TypeSet::PTR, ExprKind::Int(0)),
            "zeroinitializer" => (TypeSet::ANY, ExprKind::Int(0)),
            "inf" => (TypeSet::FLOAT, ExprKind::Float(f64::INFINITY.to_bits())),
            "nan" => (TypeSet::FLOAT, ExprKind::Float(0x7ff8 << 48)),
            "INT_MIN" => (TypeSet::INT, sign_bit.kind),
            "INT_MAX" => (TypeSet::INT, complement(sign_bit)),
            "UINT_MAX" => (TypeSet::INT, ExprKind::Int(-1)),
            "ptrwidth" => (TypeSet::INT, ExprKind::Width(self.named_type("ptr", span)?)),
            "poison" | "undef" => {
                return Err(error(span, format!("`{name}` cannot be part of an expression")));
            }
            _ if self.named.contains_key(name) => return self.named_constant(name, ty, span),
            _ => match self.lane_names.get(name) {
                Some(&shape) => (TypeSet::INT, ExprKind::Lanes(shape)),
                None => return self.constant_value(name, ty, span),
            },
        };
        self.types.restrict(ty, set, span)?;
        Ok(kind)
    }

    fn named_constant(&mut self, name: &str, ty: ScalarId, span: &Span) -> Result<ExprKind> {
        let expr = match self.named.insert(name.into(), Named::InProgress) {
            Some(Named::Done(expr)) => expr,
            Some(Named::Waiting(term)) => self.constant(&term, ty)?,
            _ => return Err(error(span, format!("`{name}` is defined in terms of itself"))),
        };
        self.named.insert(name.into(), Named::Done(expr.clone()));
        self.copy(expr, ty, span)
    }

    fn copy(&mut self, expr: Expr, ty: ScalarId, span: &Span) -> Result<ExprKind> {
        let mut size = 0..MAX_NAMED_SIZE;
        if expr.any(&mut |_| size.next().is_none()) {
            let title = format!("a named constant may have at most {MAX_NAMED_SIZE} parts");
            return Err(error(span, title));
        }
        self.types.same_scalar(ty, expr.ty, span)?;
        Ok(expr.kind)
    }

    /// A symbol, or a name such as `%k` that is defined as a constant.
    fn constant_value(&mut self, name: &str, ty: ScalarId, span: &Span) -> Result<ExprKind> {
        let expr = match self.lookup(name) {
            Some(Defined::Const(expr)) => expr,
            Some(Defined::Node(node)) => match &self.nodes[node.0].kind {
                NodeKind::Const(expr) => expr.clone(),
                NodeKind::Symbol => {
                    Expr { ty: self.nodes[node.0].var.scalar, kind: ExprKind::Symbol(node) }
                }
                _ => {
                    return Err(error(span, format!("`{name}` is not a constant")).help(
                        "operators are for constants: write an instruction, such as `(add %x, 1)`, \
                         or ask an analysis, such as `uhi(%x)`",
                    ));
                }
            },
            None if self.side == Side::Source && name.starts_with(['%', 'C']) => {
                return Err(self
                    .unknown(name, span)
                    .note("note", "a name is bound where it is a whole operand"));
            }
            None if name.starts_with(['%', 'C']) => return Err(self.unknown(name, span)),
            None => {
                return Err(error(span, format!("`{name}` is not a value or a constant"))
                    .help("the name of a value begins with `%`, and that of a constant with `C`"));
            }
        };
        self.used.insert(name.into());
        self.copy(expr, ty, span)
    }

    /// For what floats have too.
    fn numeric(&mut self, ty: ScalarId, span: &Span) -> Result<()> {
        self.types.hint(ty, Hints::ONE_KIND);
        self.types.restrict(ty, NUMBER, span)
    }

    fn unary(&mut self, sign: char, operand: &Term, ty: ScalarId, span: &Span) -> Result<ExprKind> {
        if sign == '-' {
            self.numeric(ty, span)?;
            return Ok(apply(Op::FNeg, Flags::NONE, vec![self.constant(operand, ty)?]));
        }
        self.types.restrict(ty, if sign == '!' { BOOL } else { TypeSet::INT }, span)?;
        self.constant(operand, ty).map(complement)
    }

    fn binary(
        &mut self,
        sign: &str,
        sides: &[Term; 2],
        ty: ScalarId,
        span: &Span,
    ) -> Result<ExprKind> {
        if let Some(&(_, pred)) = COMPARISONS.iter().find(|(known, _)| *known == sign) {
            self.types.restrict(ty, BOOL, span)?;
            return self.comparison(pred, sides, ty, span);
        }
        let op = OPERATORS.iter().find(|(known, _)| *known == sign).map(|&(_, op)| op);
        match op {
            Some(Op::Add | Op::Sub | Op::Mul | Op::SDiv | Op::SRem) => self.numeric(ty, span)?,
            Some(_) => self.types.restrict(ty, TypeSet::INT, span)?,
            None => self.types.restrict(ty, BOOL, span)?,
        }
        let (left, right) = (self.constant(&sides[0], ty)?, self.constant(&sides[1], ty)?);
        Ok(match op {
            Some(op) => apply(op, Flags::NONE, vec![left, right]),
            None if sign == "&&" => ExprKind::If(Box::new([left, right, int(ty, 0)])),
            None => ExprKind::If(Box::new([left, int(ty, 1), right])),
        })
    }

    fn comparison(
        &mut self,
        pred: Pred,
        sides: &[Term; 2],
        ty: ScalarId,
        span: &Span,
    ) -> Result<ExprKind> {
        let is_equality = matches!(pred, Pred::EQ | Pred::NE);
        if let Some(family) = self.family_of(sides.iter()).filter(|_| is_equality) {
            let kind =
                match (self.predicate(&sides[0], family)?, self.predicate(&sides[1], family)?) {
                    (PredExpr::Fixed(fixed), other) | (other, PredExpr::Fixed(fixed)) => {
                        ExprKind::PredIn(other, PredSet::of(&[fixed]))
                    }
                    (left, right) => ExprKind::PredEq(left, right),
                };
            return Ok(if pred == Pred::EQ { kind } else { complement(Expr { ty, kind }) });
        }
        let is_value = |side: &Term| {
            matches!(side.kind, TermKind::Value(_) | TermKind::Name(_)) && !self.is_constant(side)
        };
        if self.side == Side::Pre && sides.iter().any(is_value) {
            let [a, b] = sides.clone();
            return match pred {
                Pred::NE => self.fact(Fact::NotEqual, sides, span),
                Pred::UGT | Pred::UGE | Pred::SGT | Pred::SGE => {
                    self.fact(Fact::Compare(pred.swapped()), &[b, a], span)
                }
                _ => self.fact(Fact::Compare(pred), sides, span),
            };
        }
        let set = if is_equality || pred.is_signed() { NUMBER } else { TypeSet::INT };
        let operands = self.types.scalar(set, span);
        self.types.hint(operands, Hints::ONE_KIND);
        Ok(compare(pred, self.constant(&sides[0], operands)?, self.constant(&sides[1], operands)?))
    }

    fn membership(
        &mut self,
        member: &Term,
        list: &[Term],
        ty: ScalarId,
        span: &Span,
    ) -> Result<ExprKind> {
        self.types.restrict(ty, BOOL, span)?;
        let family = self.family_of(std::iter::once(member).chain(list)).unwrap_or(PredSet::INT);
        let pred = self.predicate(member, family)?;
        let listed = list.iter().map(|term| match &term.kind {
            TermKind::Name(name) => predicate::named(name, family, &term.span),
            _ => Err(error(&term.span, "expected the name of a predicate")),
        });
        Ok(ExprKind::PredIn(pred, listed.collect::<Result<_>>()?))
    }

    /// `lanes(%v)`.
    pub(super) fn lane_count(&mut self, of: &Term) -> Result<ExprKind> {
        let shape = self.nodes[self.any_node(of)?.0].var.shape;
        self.crosses_lanes = true;
        self.types.restrict_shape(shape, Shape::Sized, &of.span)?;
        Ok(ExprKind::Lanes(shape))
    }
}
