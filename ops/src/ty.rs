//! Types, and the sets of scalar types that a rule may range over.

use std::fmt;

/// What one lane of a type holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// An integer of 1 to 128 bits.
    Int,
    /// An IEEE float of 16, 32, 64 or 128 bits, or a `bfloat`.
    Float,
    /// A pointer in an integral address space, of at most 64 bits, indexed at its full width.
    Ptr,
    /// `{iN, i1}`, the result of an overflow intrinsic; with lanes, a pair of vectors.
    Pair,
    /// Anything else. Only the host knows what it is.
    Opaque,
}

/// How many lanes a type has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lanes(u16);

impl Lanes {
    /// Not a vector.
    pub const SCALAR: Lanes = Lanes(0);
    /// The most lanes that a [`Type`] describes. Longer vectors are opaque.
    pub const MAX: usize = 4096;
    const SCALABLE: u16 = 1 << 15;

    /// `<count x …>`, for a count from 1 to [`Lanes::MAX`].
    pub const fn fixed(count: u16) -> Lanes {
        Lanes(count)
    }

    /// `<vscale x count x …>`, for a count from 1 to [`Lanes::MAX`].
    pub const fn scalable(count: u16) -> Lanes {
        Lanes(count | Lanes::SCALABLE)
    }

    /// The number of lanes: 1 for a scalar, and the least for a scalable vector.
    #[inline]
    pub const fn count(self) -> usize {
        if self.0 == 0 { 1 } else { (self.0 & !Lanes::SCALABLE) as usize }
    }

    /// Whether it is a vector.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.0 != 0
    }

    /// Whether the count is known only at run time.
    #[inline]
    pub const fn is_scalable(self) -> bool {
        self.0 & Lanes::SCALABLE != 0
    }
}

/// The type of a value. Two values have the same type exactly if these are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Type(u64);

impl Type {
    /// `i1`.
    pub const BOOL: Type = Type::int(1);

    /// A float of 8 bits. No IR has it and no rule fires at it, but a solver can try all its sums.
    #[doc(hidden)]
    pub const TINY_FLOAT: Type = Type::float(8);
    /// `bfloat`.
    pub const BFLOAT: Type = Type::new(Kind::Float, 16, 1);

    // One word, so that comparing types is one instruction: kind, width, lanes, then the tag.
    #[inline]
    const fn new(kind: Kind, width: u32, tag: u32) -> Type {
        Type(kind as u64 | (width as u8 as u64) << 8 | (tag as u64) << 32)
    }

    /// An integer of 1 to 128 bits.
    #[inline]
    pub const fn int(width: u32) -> Type {
        Type::new(Kind::Int, width, 0)
    }

    /// `half`, `float`, `double` or `fp128`, by width.
    #[inline]
    pub const fn float(width: u32) -> Type {
        Type::new(Kind::Float, width, if width == 128 { 2 } else { 0 })
    }

    /// A pointer.
    #[inline]
    pub const fn ptr(width: u32, address_space: u32) -> Type {
        Type::new(Kind::Ptr, width, address_space)
    }

    /// A type that only the host understands, told from others by `id`.
    #[inline]
    pub const fn opaque(id: u32) -> Type {
        Type::new(Kind::Opaque, 0, id)
    }

    /// What a lane holds.
    #[inline]
    pub const fn kind(self) -> Kind {
        match self.0 as u8 {
            0 => Kind::Int,
            1 => Kind::Float,
            2 => Kind::Ptr,
            3 => Kind::Pair,
            _ => Kind::Opaque,
        }
    }

    /// A word that no other type has.
    #[inline]
    #[doc(hidden)]
    pub const fn code(self) -> u64 {
        self.0
    }

    /// Whether it is an integer or a vector of them.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.0 as u8 == Kind::Int as u8
    }

    /// The bits in one lane; for a pair, in its first field.
    #[inline]
    pub const fn width(self) -> u32 {
        (self.0 >> 8) as u8 as u32
    }

    /// The lanes.
    #[inline]
    pub const fn lanes(self) -> Lanes {
        Lanes((self.0 >> 16) as u16)
    }

    /// A pointer's address space, or an opaque type's id.
    #[inline]
    pub const fn tag(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The same element in other lanes.
    #[inline]
    pub const fn with_lanes(self, lanes: Lanes) -> Type {
        Type(self.0 & !0xffff_0000 | (lanes.0 as u64) << 16)
    }

    /// The type of one lane.
    #[inline]
    pub const fn scalar(self) -> Type {
        self.with_lanes(Lanes::SCALAR)
    }

    /// `{self, i1}`, for an integer type.
    #[inline]
    pub const fn pair(self) -> Type {
        Type::new(Kind::Pair, self.width(), 0).with_lanes(self.lanes())
    }

    /// The type of field 0 or 1 of a pair.
    #[inline]
    pub const fn field(self, index: usize) -> Type {
        Type::int(if index == 0 { self.width() } else { 1 }).with_lanes(self.lanes())
    }

    /// The bits in a float's fraction.
    #[inline]
    #[doc(hidden)]
    pub const fn fraction_bits(self) -> u32 {
        match self.width() {
            8 => 3,
            16 if self.tag() != 0 => 7,
            16 => 10,
            32 => 23,
            128 => 112,
            _ => 52,
        }
    }

    /// A float's bit in [`TypeSet::floats`]. The tags of `bfloat` and `fp128` give them their own.
    #[inline]
    const fn float_bit(self) -> u32 {
        (self.width() - 1 - self.tag()) % 64
    }

    /// The bits in all lanes.
    #[doc(hidden)]
    pub const fn size(self) -> usize {
        self.width() as usize * self.lanes().count()
    }

    /// As the name of an intrinsic spells it: `v4i8`.
    #[doc(hidden)]
    pub fn mangled(self) -> String {
        let lanes = match self.lanes() {
            lanes if lanes.is_scalable() => format!("nxv{}", lanes.count()),
            lanes if lanes.is_vector() => format!("v{}", lanes.count()),
            _ => String::new(),
        };
        match self.kind() {
            Kind::Ptr => format!("{lanes}p{}", self.tag()),
            Kind::Float if self.scalar() == Type::BFLOAT => format!("{lanes}bf16"),
            Kind::Float => format!("{lanes}f{}", self.width()),
            Kind::Pair => format!("{lanes}pair{}", self.width()),
            Kind::Int | Kind::Opaque => format!("{lanes}i{}", self.width()),
        }
    }
}

/// As LLVM spells it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lanes = self.lanes();
        match (self.kind(), self.width()) {
            (Kind::Pair, _) => write!(f, "{{ {}, {} }}", self.field(0), self.field(1)),
            _ if lanes.is_scalable() => {
                write!(f, "<vscale x {} x {}>", lanes.count(), self.scalar())
            }
            _ if lanes.is_vector() => write!(f, "<{} x {}>", lanes.count(), self.scalar()),
            (Kind::Int, width) => write!(f, "i{width}"),
            _ if *self == Type::BFLOAT => f.write_str("bfloat"),
            (Kind::Float, 128) => f.write_str("fp128"),
            (Kind::Float, 16) => f.write_str("half"),
            (Kind::Float, 32) => f.write_str("float"),
            (Kind::Float, _) => f.write_str("double"),
            (Kind::Ptr, _) if self.tag() == 0 => f.write_str("ptr"),
            (Kind::Ptr, _) => write!(f, "ptr addrspace({})", self.tag()),
            (Kind::Opaque, _) => write!(f, "opaque#{}", self.tag()),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A set of scalar types. In each mask, bit `n - 1` stands for width `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeSet {
    /// The integer widths.
    pub ints: u128,
    /// The float widths. `bfloat` and `fp128` have the bits of widths that no float has.
    pub floats: u64,
    /// The pointer widths.
    pub ptrs: u64,
}

impl TypeSet {
    /// No type.
    pub const NONE: TypeSet = TypeSet { ints: 0, floats: 0, ptrs: 0 };
    /// The integers that proofs cover: i1 to i128.
    pub const INT: TypeSet = TypeSet { ints: u128::MAX, ..TypeSet::NONE };
    /// The floats that proofs cover.
    pub const FLOAT: TypeSet = TypeSet { floats: 1 << 15 | 1 << 31 | 1 << 63, ..TypeSet::NONE };
    /// `bfloat` and `fp128`, which a rule takes only where it names them.
    pub const RARE_FLOAT: TypeSet =
        TypeSet::only(Type::BFLOAT).union(TypeSet::only(Type::float(128)));
    /// The pointers that proofs cover: 16, 32 and 64 bits.
    pub const PTR: TypeSet = TypeSet { ptrs: TypeSet::FLOAT.floats, ..TypeSet::NONE };
    /// Every scalar type that proofs cover.
    pub const ANY: TypeSet = TypeSet::INT.union(TypeSet::FLOAT).union(TypeSet::PTR);

    /// The set of `ty`'s lane type alone.
    pub const fn only(ty: Type) -> TypeSet {
        match ty.kind() {
            Kind::Int | Kind::Pair => TypeSet { ints: 1 << (ty.width() - 1), ..TypeSet::NONE },
            Kind::Float => TypeSet { floats: 1 << ty.float_bit(), ..TypeSet::NONE },
            Kind::Ptr => TypeSet { ptrs: 1 << (ty.width() - 1), ..TypeSet::NONE },
            Kind::Opaque => TypeSet::NONE,
        }
    }

    /// The covered integers of at least `width` bits, for a width from 1.
    pub const fn ints_from(width: u32) -> TypeSet {
        let ints = if width > 128 { 0 } else { TypeSet::INT.ints & u128::MAX << (width - 1) };
        TypeSet { ints, ..TypeSet::NONE }
    }

    /// The types in either set.
    pub const fn union(self, other: TypeSet) -> TypeSet {
        TypeSet {
            ints: self.ints | other.ints,
            floats: self.floats | other.floats,
            ptrs: self.ptrs | other.ptrs,
        }
    }

    /// The types in both sets.
    pub const fn intersect(self, other: TypeSet) -> TypeSet {
        TypeSet {
            ints: self.ints & other.ints,
            floats: self.floats & other.floats,
            ptrs: self.ptrs & other.ptrs,
        }
    }

    /// Whether the type of `ty`'s lanes is a member. No pair is.
    #[inline]
    pub const fn contains(self, ty: Type) -> bool {
        let widths = if ty.is_int() {
            if ty.width() <= 64 { self.ints as u64 } else { (self.ints >> 64) as u64 }
        } else {
            match ty.kind() {
                Kind::Float => return self.floats >> ty.float_bit() & 1 != 0,
                Kind::Ptr => self.ptrs,
                _ => return false,
            }
        };
        widths.wrapping_shr(ty.width() - 1) & 1 != 0
    }

    /// The members: integers, floats, then pointers, each from the narrowest.
    pub fn iter(self) -> impl Iterator<Item = Type> + Clone {
        let widths = |mask: u128| {
            let rest = std::iter::successors(Some(mask), |mask| Some(mask & mask.wrapping_sub(1)));
            rest.take_while(|&mask| mask != 0).map(|mask| mask.trailing_zeros() + 1)
        };
        let floats = widths(self.floats.into()).map(|width| match width {
            15 => Type::BFLOAT,
            62 => Type::float(128),
            _ => Type::float(width),
        });
        let ptrs = widths(self.ptrs.into()).map(|width| Type::ptr(width, 0));
        widths(self.ints).map(Type::int).chain(floats).chain(ptrs)
    }

    /// The member, if there is exactly one and it is no pointer, which has an address space too.
    pub fn single(self) -> Option<Type> {
        let mut members = self.iter();
        members.next().filter(|_| members.next().is_none() && self.ptrs == 0)
    }
}

impl FromIterator<Type> for TypeSet {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> TypeSet {
        types.into_iter().fold(TypeSet::NONE, |set, ty| set.union(TypeSet::only(ty)))
    }
}
