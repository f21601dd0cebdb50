//! What each operation means, as terms. It mirrors the evaluator in `ops`, and tests compare them.

mod address;
mod disputes;
pub mod fact;
mod fixed;
mod float;
mod format;
mod integer;
mod lanes;
mod qualifiers;
mod signatures;
#[cfg(test)]
mod tests;

use ops::{Choice, Flags, Kind, Op, Type};

pub use address::{Objects, PROVENANCE_BITS, address};
pub use disputes::Dispute;
pub use format::{classes, number};
pub use integer::leading_zeros;
pub use lanes::look_up;
pub use qualifiers::{FlagTerms, PredTerm};
pub use signatures::signatures;

use crate::term::Term;

/// One lane of a value. A pointer's bits are its provenance above its address.
#[derive(Clone, Copy)]
pub struct Lane<'t> {
    pub bits: Term<'t>,
    pub poison: Term<'t>,
}

impl<'t> Lane<'t> {
    pub fn defined(bits: Term<'t>) -> Lane<'t> {
        Lane { bits, poison: bits.terms.bool(false) }
    }

    fn poison_if(self, condition: Term<'t>) -> Lane<'t> {
        Lane { poison: self.poison | condition, ..self }
    }

    pub fn choose(condition: Term<'t>, yes: Lane<'t>, no: Lane<'t>) -> Lane<'t> {
        Lane {
            bits: condition.ite(yes.bits, no.bits),
            poison: condition.ite(yes.poison, no.poison),
        }
    }
}

/// A value, with lanes in the order of [`ops::Value`].
#[derive(Clone)]
pub struct Value<'t> {
    pub ty: Type,
    pub lanes: Vec<Lane<'t>>,
}

/// The scalar type of each lane of a type, in both fields of a pair.
pub fn lane_types(ty: Type) -> Vec<Type> {
    let fields = if ty.kind() == Kind::Pair { vec![ty.field(0), ty.field(1)] } else { vec![ty] };
    let lanes = |field: Type| std::iter::repeat_n(field.scalar(), ty.lanes().count());
    fields.into_iter().flat_map(lanes).collect()
}

/// The width of the term for a lane of this type.
pub fn lane_width(ty: Type) -> u32 {
    ty.width() + if ty.kind() == Kind::Ptr { PROVENANCE_BITS } else { 0 }
}

/// Settles what an operation leaves open.
pub trait Chooser<'t> {
    /// One of `options`. It matters only where `arises` holds.
    fn choose(&mut self, choice: Choice, arises: Term<'t>, options: &[Term<'t>]) -> Term<'t>;

    /// Any bits, for `freeze`.
    fn frozen(&mut self, width: u32) -> Term<'t>;
}

/// One run of an instruction.
pub struct Run<'a, 't> {
    pub op: Op,
    pub pred: Option<&'a PredTerm<'t>>,
    pub flags: &'a FlagTerms<'t>,
    pub result: Type,
    pub chooser: &'a mut dyn Chooser<'t>,
    pub objects: &'a mut Objects<'t>,
    /// The result to aim at. A last choice then gives it if it can, and needs no `chooser`.
    pub wish: Option<&'a Value<'t>>,
    /// Where the run has undefined behaviour.
    pub traps: Term<'t>,
}

impl<'t> Run<'_, 't> {
    pub fn on(&mut self, operands: &[Value<'t>]) -> Value<'t> {
        if let Some(step) = self.op.reduced() {
            return Value { ty: self.result, lanes: vec![self.reduce(step, operands)] };
        }
        let lanes = lanes::rearrange(self.op, self.result, operands).unwrap_or_else(|| {
            let types: Vec<_> = operands.iter().map(|operand| operand.ty.scalar()).collect();
            let lanes = (0..lane_types(self.result).len()).map(|index| {
                // A scalar operand serves every lane, and a vector both fields of a pair.
                let lane = |operand: &Value<'t>| operand.lanes[index % operand.lanes.len()];
                self.lane(index, &types, &operands.iter().map(lane).collect::<Vec<_>>())
            });
            lanes.collect()
        });
        Value { ty: self.result, lanes }
    }

    fn reduce(&mut self, step: Op, operands: &[Value<'t>]) -> Lane<'t> {
        let mut lanes: Vec<_> = operands.iter().flat_map(|it| it.lanes.iter().copied()).collect();
        if lanes.len() == 1 && self.result.kind() == Kind::Float {
            lanes.push(lanes[0]);
        }
        let (whole, wish) = (std::mem::replace(&mut self.op, step), self.wish.take());
        let mut total = lanes[0];
        for (at, &lane) in lanes.iter().enumerate().skip(1) {
            self.wish = wish.filter(|_| at + 1 == lanes.len());
            total = self.lane(0, &[self.result; 2], &[total, lane]);
        }
        (self.op, self.wish) = (whole, wish);
        total
    }

    fn has(&self, flag: Flags) -> Term<'t> {
        self.flags.has(flag)
    }

    fn lane(&mut self, index: usize, types: &[Type], args: &[Lane<'t>]) -> Lane<'t> {
        let (a, terms) = (args[0], self.traps.terms);
        let wish = self.wish.map(|wish| wish.lanes[index].bits);
        let (result, float_wish) = (self.result, wish.map(|wish| number(self.result, wish)));
        let stored = |lane: Lane<'t>| Lane { bits: format::stored(result, lane.bits), ..lane };
        let is_float = self.result.kind() == Kind::Float;
        match self.op {
            Op::Freeze => {
                let chosen = wish.unwrap_or_else(|| self.chooser.frozen(a.bits.width()));
                return Lane::defined(a.poison.ite(chosen, a.bits));
            }
            Op::Select => {
                let chosen = Lane::choose(a.bits, args[1], args[2]).poison_if(a.poison);
                return if is_float {
                    let chosen = Lane { bits: number(result, chosen.bits), ..chosen };
                    stored(self.flagged(chosen, Choice::ResultZero, float_wish))
                } else {
                    chosen
                };
            }
            Op::BitCast => return a,
            op if op.is_fixed_point() => return self.fixed_product(args),
            op if op.may_trap() => self.traps |= integer::traps(op, a, args[1]),
            _ => {}
        }
        let plain = |(&ty, arg): (&Type, &Lane<'t>)| number(ty, arg.bits);
        let bits: Vec<_> = types.iter().zip(args).map(plain).collect();
        let lane = match self.op.checked_arithmetic() {
            Some((op, _)) if index < self.result.lanes().count() => {
                Lane::defined(integer::wrapping(op, bits[0], bits[1]))
            }
            Some((op, flag)) => Lane::defined(integer::wraps(op, flag, bits[0], bits[1])),
            None if self.op == Op::Gep => self.offset(a.bits, &bits),
            None if self.op == Op::PtrMask => Lane::defined(
                a.bits.extract(result.width(), PROVENANCE_BITS).concat(bits[0] & bits[1]),
            ),
            None if self.op == Op::IntToPtr => {
                let address = bits[0].resize(self.result.width());
                Lane::defined(self.objects.provenance(address).concat(address))
            }
            None if is_float || types[0].kind() == Kind::Float => {
                stored(self.float(&bits, float_wish))
            }
            None => self.integer(&bits),
        };
        lane.poison_if(terms.any(args.iter().map(|arg| arg.poison)))
    }
}
