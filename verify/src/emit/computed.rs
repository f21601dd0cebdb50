//! The instructions that compute a rule's constants and precondition.

use ops::{Flags, Kind as TypeKind, Op, Operation, Type};

use super::llvm::{Body, Operand, literal};
use crate::term::{Kind, PADDED_BFLOAT, Term, float_type};

impl<'t> Body<'_, 't> {
    /// Instructions that compute a term wherever the rule's constants are defined.
    pub fn term(&mut self, term: Term<'t>) -> Operand {
        if let Some(known) = self.terms.get(&term) {
            return known.clone();
        }
        let (ty, width) = (Type::int(term.width()), term.width());
        let mut args: Vec<_> = term.args().map(|arg| self.term(arg)).collect();
        let from = args.first().map_or(ty, |arg| arg.0);
        let compare = |pred| Operation::compare(pred, Flags::NONE);
        let operation = match term.kind() {
            Kind::Const(bits) => return literal(ty, bits),
            Kind::Var(_) => {
                let value = self.input_lane(term).unwrap_or(literal(ty, 0));
                return self.terms.entry(term).or_insert(value).clone();
            }
            Kind::Not => {
                args.push(literal(ty, u128::MAX));
                Op::Xor.into()
            }
            Kind::UDiv | Kind::URem | Kind::SDiv | Kind::SRem => {
                // A clause guards its divisions, but all are computed before any is assumed.
                let signed = matches!(term.kind(), Kind::SDiv | Kind::SRem);
                let (a, b) = (term.arg(0), term.arg(1));
                let traps = b.is(0) | a.terms.bool(signed) & b.is(u128::MAX) & a.equals(a.least());
                args[1] = self.term(traps.ite(b.like(1), b));
                let ops = if signed { [Op::SDiv, Op::SRem] } else { [Op::UDiv, Op::URem] };
                ops[usize::from(matches!(term.kind(), Kind::URem | Kind::SRem))].into()
            }
            Kind::Shl | Kind::LShr | Kind::AShr => {
                let op = match term.kind() {
                    Kind::Shl => Op::Shl,
                    Kind::LShr => Op::LShr,
                    _ => Op::AShr,
                };
                let fits = term.arg(1).below(width.into());
                if fits.value() == Some(1) {
                    op.into()
                } else {
                    let rest = if op == Op::AShr {
                        term.arg(0).sign().resize_signed(width)
                    } else {
                        term.like(0)
                    };
                    args = vec![
                        self.term(fits),
                        self.operation(op.into(), ty, &args),
                        self.term(rest),
                    ];
                    Op::Select.into()
                }
            }
            Kind::Concat if term.arg(0).is_false() => {
                args.remove(0);
                Op::ZExt.into()
            }
            Kind::Concat => {
                let high = self.cast(Op::ZExt, args[0].clone(), ty);
                args[0] = self.operation(
                    Op::Shl.into(),
                    ty,
                    &[high, literal(ty, term.arg(1).width().into())],
                );
                args[1] = self.cast(Op::ZExt, args[1].clone(), ty);
                Op::Or.into()
            }
            Kind::Extract(low) => {
                if low > 0 {
                    args[0] = self.operation(
                        Op::LShr.into(),
                        from,
                        &[args[0].clone(), literal(from, low.into())],
                    );
                }
                Op::Trunc.into()
            }
            Kind::MulOverflows { signed } => {
                let op = if signed { Op::SMulOverflow } else { Op::UMulOverflow };
                args =
                    vec![self.operation(op.into(), from.pair(), &args), literal(Type::int(32), 1)];
                Op::ExtractValue.into()
            }
            Kind::MulHigh { signed } => {
                // `smul.fix` cannot scale by the whole width.
                let scale = literal(Type::int(32), width.into());
                let (a, b) = (term.arg(0), term.arg(1));
                if signed {
                    let excess = |x: Term<'t>, y: Term<'t>| x.sign().ite(y, y.like(0));
                    return self.term(
                        a.binary(Kind::MulHigh { signed: false }, b) - excess(a, b) - excess(b, a),
                    );
                }
                args.push(scale);
                Op::UMulFix.into()
            }
            Kind::Float(op) => {
                if !matches!(op, Op::UiToFp | Op::SiToFp) {
                    args = args.into_iter().map(|it| self.float_of(it)).collect();
                }
                if matches!(op, Op::FpToUi | Op::FpToSi) {
                    op.into()
                } else {
                    let float = self.operation(op.into(), float_type(width), &args);
                    if width == PADDED_BFLOAT {
                        let bits = self.cast(Op::BitCast, float, Type::int(16));
                        let ty = Type::int(width);
                        args = vec![self.cast(Op::ZExt, bits, ty), literal(ty, 1)];
                        Op::Shl.into()
                    } else {
                        args = vec![float];
                        Op::BitCast.into()
                    }
                }
            }
            Kind::And => Op::And.into(),
            Kind::Or => Op::Or.into(),
            Kind::Xor => Op::Xor.into(),
            Kind::Ite => Op::Select.into(),
            Kind::Eq => compare(ops::Pred::EQ),
            Kind::Ult => compare(ops::Pred::ULT),
            Kind::Slt => compare(ops::Pred::SLT),
            Kind::Add => Op::Add.into(),
            Kind::Sub => Op::Sub.into(),
            Kind::Mul => Op::Mul.into(),
            Kind::SignExtend => Op::SExt.into(),
        };
        let value = self.operation(operation, ty, &args);
        self.terms.insert(term, value.clone());
        value
    }

    /// The bits of the lane of an argument that a variable stands for.
    fn input_lane(&mut self, var: Term<'t>) -> Option<Operand> {
        let mut leaves = self.encoding.unknowns.leaves.iter();
        let (id, index) = leaves
            .find_map(|(id, lanes)| Some((id, lanes.iter().position(|it| it.0.bits == var)?)))?;
        let mut value = self.nodes.get(id)?.clone();
        let count = value.0.lanes().count();
        if value.0.kind() == TypeKind::Pair {
            let field = literal(Type::int(32), (index / count) as u128);
            value = self.operation(
                Op::ExtractValue.into(),
                value.0.field(index / count),
                &[value, field],
            );
        }
        if value.0.lanes().is_vector() {
            let lane = literal(Type::int(32), (index % count) as u128);
            value = self.operation(Op::ExtractElement.into(), value.0.scalar(), &[value, lane]);
        }
        let op = if value.0.kind() == TypeKind::Ptr { Op::PtrToInt } else { Op::BitCast };
        Some(self.cast(op, value, Type::int(var.width())))
    }

    fn float_of(&mut self, mut bits: Operand) -> Operand {
        let ty = bits.0;
        if ty.width() == PADDED_BFLOAT {
            let shifted = self.operation(Op::LShr.into(), ty, &[bits, literal(ty, 1)]);
            bits = self.cast(Op::Trunc, shifted, Type::int(16));
        }
        self.cast(Op::BitCast, bits, float_type(ty.width()))
    }
}
