//! Making an input one about which the analyses know something.

use fastrand::Rng;
use ops::{Analysis, Const, Contract, Fact, Flags, Kind, Lane, Op, Pred, Type, mask};

use crate::draft::{Draft, Val, range_attribute};
use eval::Pick;

/// The values that an integer input is confined to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Dress {
    /// Any.
    Bare,
    /// From the first to the second, which may wrap.
    Range(Const, Const),
    /// Those that have the bits of the first, and no others but those of the second.
    Bits(Const, Const),
    PowerOfTwo,
    LowMask,
}

impl Dress {
    /// A random one that has `value` among its members.
    pub fn around(value: Const, rng: &mut Rng) -> Dress {
        let ty = value.ty();
        let step = Const::new(ty, rng.u128(..) & mask(rng.u32(..ty.width()) + 1));
        let (zero, least) = (Const::int(ty, 0), Const::sign_bit(ty));
        match rng.u32(..10) {
            0..3 if Fact::PowerOfTwo.holds(&[value]) => Dress::PowerOfTwo,
            0..2 if Fact::LowMask.holds(&[value]) => Dress::LowMask,
            0..5 => {
                let free = rng.constant(ty);
                Dress::Bits(value & !free, free)
            }
            5 => Dress::Range(rng.among(&[zero, least]), value),
            6 => Dress::Range(value, rng.among(&[!zero, !least])),
            7 => Dress::Range(value - step, value),
            8 => Dress::Range(value, value + step),
            _ if value.signed() < 0 => Dress::Range(value, !value),
            _ => Dress::Range(!value, value),
        }
    }

    /// The least and the greatest member, unsigned and then signed.
    pub fn extremes(self, ty: Type) -> [Const; 4] {
        let (zero, one, least) = (Const::int(ty, 0), Const::int(ty, 1), Const::sign_bit(ty));
        match self {
            Dress::Bare => [zero, !zero, least, !least],
            Dress::Range(low, high) => {
                let [ulo, uhi] = if low.is(Pred::ULE, high) { [low, high] } else { [zero, !zero] };
                let [slo, shi] =
                    if low.is(Pred::SLE, high) { [low, high] } else { [least, !least] };
                [ulo, uhi, slo, shi]
            }
            Dress::Bits(set, free) => [set, set | free, set | free & least, set | free & !least],
            Dress::PowerOfTwo => [one, least, least, Const::new(ty, least.bits() >> 1)],
            Dress::LowMask => [one, !zero, !zero, !least],
        }
    }

    /// What a good analysis says of the members.
    pub fn answer(self, analysis: Analysis, ty: Type) -> Const {
        let [ulo, uhi, slo, shi] = self.extremes(ty);
        let free = match self {
            Dress::Bits(_, free) => free,
            _ => Const::new(ty, mask(128 - (ulo ^ uhi).bits().leading_zeros())),
        };
        match analysis {
            Analysis::KnownZero => !ulo & !free,
            Analysis::KnownOne => ulo & !free,
            Analysis::SignBits => {
                Const::new(ty, analysis.of(slo).bits().min(analysis.of(shi).bits()))
            }
            Analysis::UnsignedLow => ulo,
            Analysis::UnsignedHigh => uhi,
            Analysis::SignedLow => slo,
            Analysis::SignedHigh => shi,
        }
    }
}

impl Draft {
    /// A new integer that is confined to `dress`, made of parameters with these attributes.
    pub fn dressed(&mut self, ty: Type, dress: Dress, attributes: &str) -> Val {
        let of = |constant| Val::of(ty, constant);
        if let Dress::Range(low, high) = dress
            && (low == high || self.rng.bool())
        {
            return self.parameter(ty, &format!("{attributes}{}", range_attribute(low, high)));
        }
        let any = self.parameter(ty, attributes);
        match dress {
            Dress::Bare => any,
            Dress::Range(low, high) if !ty.lanes().is_vector() && self.rng.one_in(3) => {
                let moved =
                    if low.is_true() { self.binary(Op::Add, &any, &of(-low)) } else { any.clone() };
                let inside = self.compare(Pred::ULE, &moved, &of(high - low));
                self.assume(&inside);
                any
            }
            Dress::Range(low, high) => {
                let capped = self.binary(Op::UMin, &any, &of(high - low));
                if low.is_true() { self.binary(Op::Add, &capped, &of(low)) } else { capped }
            }
            Dress::Bits(set, free) => {
                let masked = self.binary(Op::And, &any, &of(free));
                if set.is_true() { self.binary(Op::Or, &masked, &of(set)) } else { masked }
            }
            Dress::PowerOfTwo if self.rng.one_in(4) => {
                self.binary(Op::LShr, &of(Const::sign_bit(ty)), &any)
            }
            Dress::PowerOfTwo => self.binary(Op::Shl, &Val::int(ty, 1), &any),
            Dress::LowMask => self.binary(Op::LShr, &Val::int(ty, -1), &any),
        }
    }

    /// A new float about which something is known, and most often all that a rule can ask.
    pub fn classed(&mut self, ty: Type, attributes: &str) -> Val {
        let byte = Type::int(8).with_lanes(ty.lanes());
        match self.rng.u32(..6) {
            0 => {
                let (any, flags) = (self.parameter(ty, attributes), self.rng.flags(Op::FAbs, ty));
                self.instruction(Op::FAbs.with(flags), ty, &[any])
            }
            1 => {
                let any = self.parameter(byte, attributes);
                self.instruction(Op::SiToFp, ty, &[any])
            }
            _ => {
                let positive = Dress::Range(Const::int(byte, 1), Const::int(byte, 100));
                let positive = self.dressed(byte, positive, attributes);
                self.instruction(Op::UiToFp, ty, &[positive])
            }
        }
    }

    /// The vector that has `scalar` in every lane.
    pub fn splat(&mut self, ty: Type, scalar: Val) -> Val {
        let poison = Val::constant(ty, &[Lane::Poison]);
        let operands = [poison.clone(), scalar, Val::int(Type::int(64), 0)];
        let first = self.instruction(Op::InsertElement, ty, &operands);
        let zeros = Val::new(Type::int(32).with_lanes(ty.lanes()), "zeroinitializer");
        self.instruction(Op::ShuffleVector, ty, &[first, poison, zeros])
    }

    /// Two conditions such that, where the first is `given`, the second is `then`.
    pub fn implication(&mut self, ty: Type, given: bool, then: bool) -> [Val; 2] {
        let byte = Type::int(8).with_lanes(ty.lanes());
        let (value, bound) = (self.parameter(byte, " noundef"), self.rng.i128(1..60));
        let below = self.rng.among(&[Pred::ULT, Pred::SLT]);
        [(given, bound), (then, bound + self.rng.i128(1..60))].map(|(holds, bound)| {
            self.compare(
                if holds { below } else { below.inverse() },
                &value,
                &Val::int(byte, bound),
            )
        })
    }

    /// A value of the first type, for which a contract likely has an answer of the second.
    pub fn answerable(
        &mut self,
        contract: Contract,
        [ty, to]: [Type; 2],
        value: Const,
        attributes: &str,
    ) -> Val {
        match contract {
            Contract::Demanded => {
                let (op, base) =
                    (self.rng.among(&[Op::Or, Op::Xor]), self.parameter(ty, attributes));
                let constant = Val::of(ty, self.rng.constant(ty));
                self.binary(op, &base, &constant)
            }
            Contract::Narrowed | Contract::Widened if self.rng.bool() => {
                let extension = self.rng.among(&[Op::ZExt, Op::SExt]);
                let cast = if contract == Contract::Widened { Op::Trunc } else { extension };
                let base = self.parameter(to, attributes);
                self.instruction(cast, ty, &[base])
            }
            Contract::Narrowed | Contract::Widened => Val::of(ty, value),
            _ => self.simplifiable(ty, attributes),
        }
    }

    /// A value on which an operation is likely to simplify.
    pub fn simplifiable(&mut self, ty: Type, attributes: &str) -> Val {
        let alike: Vec<Val> = self.pool.iter().filter(|value| value.ty == ty).cloned().collect();
        let form = self.rng.u32(..8);
        let base = match form {
            0 | 1 => return Val::of(ty, self.rng.constant(ty)),
            2 if ty.is_int() => return Val::int(ty, self.rng.among(&[0, 1, -1])),
            _ if !alike.is_empty() && (form == 3 || self.rng.one_in(3)) => self.rng.among(&alike),
            _ => self.parameter(ty, attributes),
        };
        match (form, ty.kind()) {
            (4 | 5, Kind::Float) => self.instruction(Op::FNeg, ty, &[base]),
            (4, Kind::Int) => self.binary(Op::Xor, &base, &Val::int(ty, -1)),
            (5, Kind::Int) => self.binary(Op::Sub.with(Flags::NONE), &Val::int(ty, 0), &base),
            _ => base,
        }
    }
}
