//! The operation that a call names, and the types that it gives its operands.

use std::borrow::Cow::{self, Borrowed, Owned};

use ops::{Flags, Lanes, Op, Relation, Slot, Type, TypeSet};

use super::Lowerer;
use super::unify::{BOOL, Hints, IMMEDIATE, PAIR, PLAIN, Var};
use crate::diagnostic::{Result, error};
use crate::rule::{Shape, Span};
use crate::syntax::{Call, Literal, Term, TermKind, Word};

/// An operation with every operand spelt out.
pub(super) struct Spelt<'a> {
    pub op: Op,
    pub pred: Option<&'a Term>,
    pub operands: Vec<Cow<'a, Term>>,
}

fn literal(value: i8, span: &Span) -> Term {
    let magnitude = value.unsigned_abs().into();
    let kind = TermKind::Int(Literal { magnitude, negative: value < 0, may_be_double: false });
    Term { kind, span: span.clone() }
}

/// The flags that `word` names, which `op` must be able to carry.
pub(super) fn flag(word: &Word, op: Op) -> Result<Flags> {
    let name = &word.text;
    let Some(flags) = Flags::from_keyword(name) else {
        let fault = error(&word.span, format!("`{name}` is not a flag"));
        if Op::from_name(name).is_some() || name == "not" || name == "neg" {
            return Err(fault.help(format!("a nested instruction needs brackets: `({name} …)`")));
        }
        let known = op.flags().to_string();
        return Err(fault.suggest(name, known.split_whitespace()));
    };
    if !op.flags().contains(flags) {
        return Err(error(&word.span, format!("`{}` cannot be `{name}`", op.name())));
    }
    Ok(flags)
}

impl Lowerer {
    /// `missing` stands for a last operand of `abs`, `ctlz` or `cttz` that is left out.
    pub(super) fn spell<'a>(
        &self,
        call: &'a Call,
        missing: TermKind,
        span: &Span,
    ) -> Result<Spelt<'a>> {
        let name = call.name.text.as_str();
        let op = match name {
            "not" => Op::Xor,
            "neg" => Op::Sub,
            _ => Op::from_name(name).ok_or_else(|| {
                let known = Op::ALL.iter().filter(|op| op.is_computed()).map(|op| op.name());
                error(&call.name.span, format!("`{name}` is not an operation")).suggest(name, known)
            })?,
        };
        let (pred, written) = match call.args.split_first() {
            Some((pred, rest)) if op.is_compare() => (Some(pred), rest),
            _ => (None, call.args.as_slice()),
        };
        let mut operands: Vec<_> = written.iter().map(Borrowed).collect();
        let mut wanted = op.signature().map_or(0, |signature| signature.operands.len());
        match (name, written) {
            ("not", [_]) => operands.push(Owned(literal(-1, span))),
            ("neg", [_]) => operands.insert(0, Owned(literal(0, span))),
            ("abs" | "ctlz" | "cttz", [_]) => {
                operands.push(Owned(Term { kind: missing, span: span.clone() }))
            }
            ("gep", [_, offset]) => drop(operands.splice(1.., self.address(offset).map(Owned))),
            ("not" | "neg", _) => (wanted, operands) = (1, vec![]),
            ("gep", [_, _, _, _]) => {}
            ("gep", _) => wanted = 2,
            _ => {}
        }
        if operands.len() != wanted {
            let (plural, given) = (if wanted == 1 { "" } else { "s" }, written.len());
            return Err(error(
                span,
                format!("`{name}` takes {wanted} operand{plural}, not {given}"),
            ));
        }
        Ok(Spelt { op, pred, operands })
    }

    /// `%i * C1 + C2`, or any part of it, as an index, a scale and an offset.
    fn address(&self, term: &Term) -> [Term; 3] {
        let number = |value| literal(value, &term.span);
        let scaled = |term: &Term| match &term.kind {
            TermKind::Binary(sign, sides) if sign == "*" && !self.is_constant(&sides[0]) => {
                Some((sides[0].clone(), sides[1].clone()))
            }
            _ => (!self.is_constant(term)).then(|| (term.clone(), number(1))),
        };
        let (variable, offset) = match &term.kind {
            TermKind::Binary(sign, sides) if sign == "+" => (&sides[0], sides[1].clone()),
            TermKind::Binary(sign, sides) if sign == "-" => {
                let kind = TermKind::Unary('-', Box::new(sides[1].clone()));
                (&sides[0], Term { kind, span: sides[1].span.clone() })
            }
            _ => (term, number(0)),
        };
        match scaled(variable) {
            Some((index, scale)) => [index, scale, offset],
            None => [number(0), number(0), term.clone()],
        }
    }

    /// The types of the operands, given that the result has the type `result`.
    pub(super) fn operand_types(
        &mut self,
        call: &Call,
        spelt: &Spelt,
        result: Var,
        span: &Span,
    ) -> Result<Vec<Var>> {
        let (op, is_constant) = (spelt.op, result.shape == IMMEDIATE);
        let signature = op.signature().expect("a rule names only computed operations");
        if let Some(to) = &call.to {
            let written = self.written_type(to)?;
            self.types.same_scalar(result.scalar, written.scalar, &to.span)?;
            if !is_constant {
                self.types.same(result, written, &to.span)?;
            }
        }
        let own_shape = op.crosses_lanes() || op == Op::BitCast && !is_constant;
        let shape = if own_shape { self.types.shape(Shape::Any) } else { result.shape };
        let mut t = Var::plain(self.types.scalar(signature.t, span), shape);
        if matches!(op, Op::Select | Op::Freeze) {
            t.pair = result.pair;
        }
        if op.crosses_lanes() {
            self.crosses_lanes = true;
            let vector = match op {
                Op::Reverse => Shape::Vector,
                Op::BitCastBig => Shape::Sized,
                _ => Shape::Fixed,
            };
            self.types.restrict_shape(shape, vector, span)?;
        }
        let given = self.slot_type(signature.result, spelt, t, result, span)?;
        self.types.same(result, given, span)?;
        let (from, to, place) = (t.scalar, result.scalar, span.clone());
        match signature.relation {
            Relation::Free | Relation::AsWide => {}
            Relation::Narrower => {
                self.types.hint(to, Hints::MUST_BE_FIXED);
                self.pending.narrower.push((to, from, place));
            }
            Relation::Wider => self.pending.narrower.push((from, to, place)),
            Relation::SameSize => self.pending.bitcasts.push((t, result, place)),
        }
        let slots = signature.operands.iter();
        let operands = slots.map(|&slot| self.slot_type(slot, spelt, t, result, span));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        if signature.relation == Relation::AsWide {
            self.as_wide_as(operands.get(1).unwrap_or(&result).scalar, from, span);
        }
        Ok(operands)
    }

    fn slot_type(
        &mut self,
        slot: Slot,
        spelt: &Spelt,
        t: Var,
        result: Var,
        span: &Span,
    ) -> Result<Var> {
        let types = &mut self.types;
        let u = spelt.op.signature().map_or(TypeSet::INT, |signature| signature.u);
        let one_lane = Shape::Exactly(Lanes::SCALAR);
        Ok(match slot {
            Slot::T => t,
            Slot::U => Var::plain(types.scalar(u, span), result.shape),
            Slot::Bool => Var::plain(types.scalar(BOOL, span), t.shape),
            Slot::Pair => Var { pair: PAIR, ..t },
            Slot::Element => Var::plain(t.scalar, types.shape(one_lane)),
            Slot::Shuffled => Var::plain(t.scalar, types.shape(Shape::Fixed)),
            Slot::Mask => {
                Var::plain(types.scalar(TypeSet::only(Type::int(32)), span), result.shape)
            }
            Slot::Immediate(width) => {
                Var::plain(types.scalar(TypeSet::only(Type::int(width)), span), IMMEDIATE)
            }
            Slot::Condition => {
                let condition = Var::plain(types.scalar(BOOL, span), types.shape(Shape::Any));
                self.pending.selects.push((condition.shape, t.shape, span.clone()));
                condition
            }
            Slot::Index => {
                let index = types.scalar(u, span);
                types.hint(index, Hints::INDEX);
                Var::plain(index, types.shape(one_lane))
            }
            Slot::Offset => {
                let widths = TypeSet { ints: TypeSet::PTR.ptrs.into(), ..TypeSet::NONE };
                let offset = types.scalar(widths, span);
                self.pending.offsets.push((t.scalar, offset, span.clone()));
                Var::plain(offset, IMMEDIATE)
            }
            Slot::Field => {
                let last: &Term = &spelt.operands[spelt.operands.len() - 1];
                let index =
                    if let TermKind::Typed(_, Some(inner)) = &last.kind { inner } else { last };
                match index.kind {
                    TermKind::Int(Literal { magnitude: 0, .. }) => Var { pair: PLAIN, ..t },
                    TermKind::Int(Literal { magnitude: 1, negative: false, .. }) => {
                        Var::plain(types.scalar(BOOL, span), t.shape)
                    }
                    _ => return Err(error(&last.span, "the field of a pair is 0 or 1")),
                }
            }
        })
    }
}
