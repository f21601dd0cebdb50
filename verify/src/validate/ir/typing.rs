//! The type of a computation, if its operands suit it.

use ops::{Op, Relation, Slot, TypeSet};

use super::{Kind, Layout, Operand, Ty, Value};

fn is_among(ty: &Ty, set: TypeSet) -> bool {
    ty.is_int() && set.ints != 0
        || ty.is_float() && set.floats != 0
        || ty.is_pointer() && set.ptrs != 0
}

impl Operand<'_> {
    /// The bits of a number of at most 128 bits that is the same in every lane.
    pub fn number(&self) -> Option<u128> {
        match &self.value {
            Value::Bits(words) if words.len() <= 2 => {
                Some(words.iter().rev().fold(0, |high, &word| high << 64 | u128::from(word)))
            }
            Value::Splat(lane) => lane.number(),
            Value::Members(lanes)
                if self.ty.lanes().is_some() && lanes.iter().all(|it| *it == lanes[0]) =>
            {
                lanes[0].number()
            }
            _ => None,
        }
    }
}

/// `to` is the type that is written for the result.
pub fn result(
    kind: &Kind<'_>,
    operands: &[Operand<'_>],
    to: Option<&Ty>,
    layout: &Layout,
) -> Option<Ty> {
    let first = &operands.first()?.ty;
    let field = |indices: &[u64]| {
        indices
            .iter()
            .try_fold(first, |ty, &at| ty.member(at).filter(|_| ty.lanes().is_none()))
            .filter(|_| !indices.is_empty())
    };
    match (kind, &operands[1..]) {
        (Kind::AddrSpaceCast, []) => to
            .filter(|to| first.is_pointer() && to.is_pointer() && to.lanes() == first.lanes())
            .cloned(),
        (Kind::ExtractValue(indices), []) => field(indices).cloned(),
        (Kind::InsertValue(indices), [new]) => {
            (field(indices) == Some(&new.ty)).then(|| first.clone())
        }
        (Kind::Gep(_, element), indices) => {
            indices.iter().skip(1).try_fold(element, |ty, index| match ty {
                Ty::Struct { .. } => ty.member(index.number()?.try_into().ok()?),
                Ty::Array(_, element) | Ty::Vector { element, .. } => Some(&**element),
                _ => None,
            })?;
            let shape =
                operands.iter().map(|it| &it.ty).find(|it| it.lanes().is_some()).unwrap_or(first);
            let suits = |it: &Operand<'_>| {
                it.ty.is_int() && it.ty.lanes().is_none_or(|it| Some(it) == shape.lanes())
            };
            (first.is_pointer() && indices.iter().all(suits))
                .then(|| shape.of(first.scalar().clone()))
        }
        (Kind::Op(operation), _) => operation.op.result(operands, to, layout),
        _ => None,
    }
}

/// An operation, as LLVM types it.
pub trait Typed {
    fn result(self, operands: &[Operand<'_>], to: Option<&Ty>, layout: &Layout) -> Option<Ty>;
}

impl Typed for Op {
    fn result(self, operands: &[Operand<'_>], to: Option<&Ty>, layout: &Layout) -> Option<Ty> {
        let signature = self.signature().filter(|it| it.operands.len() == operands.len())?;
        let t = &operands[signature.operands.iter().position(|&slot| slot == Slot::T)?].ty;
        let is_related = |u: &Ty| {
            let same_lanes = u.lanes() == t.lanes();
            is_among(u, signature.u)
                && match (signature.relation, t.scalar()) {
                    (Relation::Free, _) => {
                        same_lanes && (u.width() > 1 || !matches!(self, Op::SCmp | Op::UCmp))
                    }
                    (Relation::Narrower, _) => same_lanes && u.width() < t.width(),
                    (Relation::Wider, _) => same_lanes && u.width() > t.width(),
                    (Relation::AsWide, &Ty::Ptr(space)) => {
                        same_lanes
                            && (u.width() == layout.pointer(space).width
                                || !layout.pointer(space).is_plain)
                    }
                    (_, Ty::Ptr(_)) => {
                        u.scalar() == t.scalar()
                            && u.lanes().unwrap_or((1, false)) == t.lanes().unwrap_or((1, false))
                    }
                    _ => u.bits() == t.bits() && u.is_scalable() == t.is_scalable(),
                }
        };
        let suits = |(slot, operand): (&Slot, &Operand<'_>)| match (*slot, &operand.ty) {
            (Slot::U, ty) => is_related(ty),
            (Slot::Condition, ty) => *ty == Ty::BOOL || *ty == t.of(Ty::BOOL),
            (Slot::Element, ty) => ty == t.scalar(),
            (Slot::Index, ty) => matches!(ty, Ty::Int(_)),
            (Slot::Immediate(width), ty) => {
                let most = if self.is_fixed_point() {
                    t.width() - u32::from(matches!(self, Op::SMulFix | Op::SMulFixSat))
                } else {
                    Op::ALL_CLASSES
                };
                *ty == Ty::Int(width) && operand.number().is_some_and(|it| it <= most.into())
            }
            (Slot::Mask, ty) => {
                let is_listed = match &operand.value {
                    Value::Members(_) | Value::Splat(_) => {
                        !t.is_scalable() || operand.number() == Some(0)
                    }
                    value => matches!(value, Value::Bits(_) | Value::Undef | Value::Poison),
                };
                is_listed
                    && *ty.scalar() == Ty::Int(32)
                    && ty.lanes().is_some_and(|it| it.1 == t.is_scalable())
            }
            (_, ty) => ty == t,
        };
        let is_fit = (is_among(t, signature.t) || matches!(self, Op::Select | Op::Freeze))
            && (t.lanes().is_some() || !self.crosses_lanes())
            && (self != Op::BSwap || t.width().is_multiple_of(16))
            && (!self.name().starts_with("amdgcn") || t.bits() == 32 && t.lanes().is_none())
            && signature.operands.iter().zip(operands).all(suits);
        let result = match signature.result {
            Slot::U => to.filter(|to| is_related(to))?.clone(),
            Slot::Bool => t.of(Ty::BOOL),
            Slot::Pair => Ty::Struct { packed: false, fields: [t.clone(), t.of(Ty::BOOL)].into() },
            Slot::Element => t.scalar().clone(),
            Slot::Shuffled => operands[2].ty.of(t.scalar().clone()),
            _ => t.clone(),
        };
        (is_fit && to.is_none_or(|to| *to == result)).then_some(result)
    }
}
