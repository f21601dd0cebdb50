//! Values at run time, undef and aggregates included.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use fastrand::Rng;
use ops::Declared;
use ops::{Const, Kind, Lane, Operation, Type, Value};

use super::world::{World, hash, lane_type};
use crate::List;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    /// An integer or a float that is not poison.
    Scalar(Const),
    /// Any other value that the evaluator of operations has.
    Lanes(Rc<Value>),
    /// A value that depends on undef, and so is worked out anew by each read.
    Wobbly(Rc<Recipe>),
    /// A value of an opaque type, of which only its identity is known.
    Token(u64),
    /// A value of an opaque type that is poison, undef or zero throughout.
    Blank(Lane),
    /// A token or a blank with some members replaced.
    Aggregate(Rc<(Datum, Vec<Member>)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub index: u128,
    pub ty: Type,
    pub value: Datum,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    Constant(Type, Vec<Lane>),
    Apply {
        operation: Operation,
        ty: Type,
        operands: Vec<Datum>,
        range: Option<(u128, u128)>,
        /// How many operations one read takes.
        size: usize,
    },
}

impl From<Value> for Datum {
    fn from(value: Value) -> Datum {
        match value.lanes[..] {
            [Some(bits)] if !value.ty.lanes().is_vector() && value.ty.kind() != Kind::Ptr => {
                Datum::Scalar(Const::new(value.ty, bits))
            }
            _ => Datum::Lanes(Rc::new(value)),
        }
    }
}

impl Datum {
    /// The constant with these lanes, or with this one throughout.
    pub fn constant(ty: Type, lanes: &[Lane]) -> Datum {
        if ty.kind() == Kind::Opaque {
            return Datum::Blank(lanes[0]);
        }
        let mut value = Value::splat(ty, None);
        let all = lanes.iter().copied().cycle().take(value.lanes.len());
        if lanes.contains(&Lane::Undef) {
            return Datum::Wobbly(Rc::new(Recipe::Constant(ty, all.collect())));
        }
        value.lanes = all.map(Lane::bits).collect();
        value.into()
    }

    pub fn poison(ty: Type) -> Datum {
        Datum::constant(ty, &[Lane::Poison])
    }

    pub fn value(&self) -> Option<Cow<'_, Value>> {
        match self {
            Datum::Scalar(constant) => Some(Cow::Owned((*constant).into())),
            Datum::Lanes(value) => Some(Cow::Borrowed(value)),
            _ => None,
        }
    }

    /// The first lane, unless it is poison.
    pub fn bits(&self) -> Option<u128> {
        match self {
            Datum::Scalar(constant) => Some(constant.bits()),
            Datum::Lanes(value) => value.lanes[0],
            _ => None,
        }
    }

    /// Whether no part of it is poison or undef.
    pub fn is_defined(&self) -> bool {
        match self {
            Datum::Scalar(_) | Datum::Token(_) | Datum::Blank(Lane::Bits(_)) => true,
            Datum::Lanes(value) => !value.lanes.contains(&None),
            Datum::Wobbly(_) | Datum::Blank(_) => false,
            Datum::Aggregate(parts) => {
                parts.0.is_defined() && parts.1.iter().all(|member| member.value.is_defined())
            }
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Datum::Wobbly(recipe) if let Recipe::Apply { size, .. } = **recipe => size,
            Datum::Aggregate(parts) => parts.1.iter().map(|member| member.value.size() + 1).sum(),
            _ => 0,
        }
    }

    fn parts(&self) -> (&Datum, &[Member]) {
        if let Datum::Aggregate(parts) = self { (&parts.0, &parts.1) } else { (self, &[]) }
    }

    /// `extractvalue`, of an opaque type.
    pub fn member(&self, index: u128, ty: Type, world: &World) -> Datum {
        let (base, members) = self.parts();
        match (members.iter().find(|member| member.index == index), base) {
            (Some(member), _) => member.value.clone(),
            (None, &Datum::Blank(lane)) => Datum::constant(ty, &[lane]),
            _ => world.value(ty, Declared::default(), &mut Rng::with_seed(hash((base, index)))),
        }
    }

    /// `insertvalue`, of an opaque type.
    pub fn with_member(&self, new: Member) -> Datum {
        let (base, members) = self.parts();
        let mut members: Vec<Member> =
            members.iter().filter(|member| member.index != new.index).cloned().collect();
        members.insert(members.partition_point(|member| member.index < new.index), new);
        Datum::Aggregate(Rc::new((base.clone(), members)))
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self, Datum::Token(_) | Datum::Blank(_) | Datum::Aggregate(_))
    }

    /// [`Datum::member`] at several indices, unless a pair lies on the way.
    pub fn inner(&self, path: &[u128], ty: Type, world: &World) -> Option<Datum> {
        let Some((&index, rest)) = path.split_first() else { return Some(self.clone()) };
        let of = if rest.is_empty() { ty } else { Type::opaque(0) };
        self.is_opaque().then(|| self.member(index, of, world))?.inner(rest, ty, world)
    }

    /// [`Datum::with_member`], likewise.
    pub fn with_inner(&self, path: &[u128], ty: Type, new: &Datum, world: &World) -> Option<Datum> {
        let Some((&index, rest)) = path.split_first() else { return Some(new.clone()) };
        let of = if rest.is_empty() { ty } else { Type::opaque(0) };
        let value = self.inner(&[index], of, world)?.with_inner(rest, ty, new, world)?;
        Some(self.with_member(Member { index, ty: of, value }))
    }

    /// Whether `target` may stand for this. Both have been read.
    pub fn allows(&self, target: &Datum, world: &World) -> bool {
        match (self, target) {
            _ if self == target => true,
            (Datum::Blank(Lane::Poison), _) => true,
            (Datum::Blank(Lane::Undef), _) => *target != Datum::Blank(Lane::Poison),
            (Datum::Wobbly(recipe), _) if let Recipe::Constant(_, lanes) = &**recipe => {
                !lanes.iter().any(|lane| lane.bits().is_some()) && target.is_defined()
            }
            // An undef member that was never set has not been read, so it cannot be judged.
            (_, Datum::Wobbly(_)) => true,
            // How many members there are is not known, so only those that either side set are compared.
            (Datum::Aggregate(_), _) | (_, Datum::Aggregate(_)) => {
                self.parts().1.iter().chain(target.parts().1).all(
                    |&Member { index, ty, .. }| {
                        self.member(index, ty, world)
                            .allows(&target.member(index, ty, world), world)
                    },
                )
            }
            _ => self.value().zip(target.value()).is_some_and(|(source, target)| {
                // Null is one pointer, however it was made.
                let is_null = |bits: u128| source.ty.kind() == Kind::Ptr && bits as u64 == 0;
                source.lanes.iter().zip(&target.lanes).all(|lanes| match lanes {
                    (&Some(a), &Some(b)) => a == b || is_null(a) && is_null(b),
                    (source, _) => source.is_none(),
                })
            }),
        }
    }
}

fn show_lanes(
    f: &mut fmt::Formatter<'_>,
    ty: Type,
    lanes: impl Iterator<Item = Lane>,
) -> fmt::Result {
    let show = |(place, lane)| match lane {
        Lane::Bits(bits) if ty.kind() == Kind::Ptr && bits != 0 => {
            format!("{:#x} in object {}", bits as u64, bits >> 64)
        }
        Lane::Bits(bits) => Const::new(lane_type(ty, place), bits).to_string(),
        Lane::Poison => "poison".into(),
        Lane::Undef => "undef".into(),
    };
    match &lanes.enumerate().map(show).collect::<Vec<_>>()[..] {
        [only] => f.write_str(only),
        all => write!(f, "<{}>", List(all)),
    }
}

impl fmt::Display for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Datum::Scalar(constant) => write!(f, "{constant}"),
            Datum::Lanes(value) => show_lanes(
                f,
                value.ty,
                value.lanes.iter().map(|lane| lane.map_or(Lane::Poison, Lane::Bits)),
            ),
            Datum::Wobbly(recipe) => match &**recipe {
                Recipe::Constant(ty, lanes) => show_lanes(f, *ty, lanes.iter().copied()),
                Recipe::Apply { operation, operands, .. } => {
                    write!(f, "({operation} {})", List(operands))
                }
            },
            Datum::Token(id) => write!(f, "unknown#{:04x}", id & 0xffff),
            Datum::Blank(lane) => show_lanes(f, Type::int(8), [*lane].into_iter()),
            Datum::Aggregate(parts) => {
                write!(f, "{}", parts.0)?;
                parts
                    .1
                    .iter()
                    .try_for_each(|member| write!(f, "[{} = {}]", member.index, member.value))
            }
        }
    }
}
