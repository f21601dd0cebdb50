//! Comparison predicates, as sets of outcomes.

use std::fmt;

/// A predicate of `icmp` or `fcmp`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
#[repr(transparent)]
pub struct Pred(
    /// The code, with a bit for each outcome on which it holds: 1 equal, 2 greater, 4 less. Codes
    /// below 16 compare floats, and 8 adds the unordered outcome. Codes from 16 compare integers,
    /// and 8 makes the order signed.
    u8,
);

const NAMES: [&str; 32] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult",
    "ule", "une", "true", "", "eq", "ugt", "uge", "ult", "ule", "ne", "", "", "", "sgt", "sge",
    "slt", "sle", "", "",
];

macro_rules! predicates {
    ($($name:ident = $code:literal),*) => {
        impl Pred {
            $(#[doc = "Named as in LLVM; a leading `F` marks `fcmp`."]
            pub const $name: Pred = Pred($code);)*
        }

        /// The name of the associated constant.
        impl fmt::Debug for Pred {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self.0 { $($code => stringify!($name),)* _ => "?" })
            }
        }
    };
}

predicates!(
    FFALSE = 0,
    FOEQ = 1,
    FOGT = 2,
    FOGE = 3,
    FOLT = 4,
    FOLE = 5,
    FONE = 6,
    FORD = 7,
    FUNO = 8,
    FUEQ = 9,
    FUGT = 10,
    FUGE = 11,
    FULT = 12,
    FULE = 13,
    FUNE = 14,
    FTRUE = 15,
    EQ = 17,
    UGT = 18,
    UGE = 19,
    ULT = 20,
    ULE = 21,
    NE = 22,
    SGT = 26,
    SGE = 27,
    SLT = 28,
    SLE = 29
);

impl Pred {
    /// The predicate with this code, if there is one.
    #[inline]
    #[doc(hidden)]
    pub fn from_code(code: u8) -> Option<Pred> {
        (code < 32 && PredSet::ALL.contains(Pred(code))).then_some(Pred(code))
    }

    /// The code, as the type's description lays it out.
    #[inline]
    #[doc(hidden)]
    pub const fn code(self) -> u8 {
        self.0
    }

    /// LLVM's keyword.
    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }

    /// Whether it compares floats.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.0 < 16
    }

    /// Whether it orders signed integers.
    #[inline]
    pub const fn is_signed(self) -> bool {
        self.0 >= 24
    }

    /// Whether it holds when the operands compare so; `None` is unordered.
    #[inline]
    #[doc(hidden)]
    pub fn holds(self, outcome: Option<std::cmp::Ordering>) -> bool {
        let bit = match outcome {
            Some(std::cmp::Ordering::Equal) => 1,
            Some(std::cmp::Ordering::Greater) => 2,
            Some(std::cmp::Ordering::Less) => 4,
            None => 8,
        };
        self.0 & bit != 0
    }

    /// The predicate that gives the same answer for swapped operands.
    #[inline]
    pub const fn swapped(self) -> Pred {
        Pred(self.0 & !6 | (self.0 & 2) << 1 | (self.0 & 4) >> 1)
    }

    /// The predicate that gives the opposite answer.
    #[inline]
    pub const fn inverse(self) -> Pred {
        Pred(self.0 ^ if self.is_float() { 15 } else { 7 })
    }

    #[inline]
    const fn is_order(self) -> bool {
        (self.0 >> 1 ^ self.0 >> 2) & 1 != 0
    }

    fn combine(self, other: Pred, outcomes: u8) -> Option<Pred> {
        if self.is_float() {
            return Some(Pred(outcomes));
        }
        if self.is_order() && other.is_order() && self.is_signed() != other.is_signed() {
            return None;
        }
        let unsigned = Pred(16 | outcomes & 7);
        Pred::from_code(unsigned.0 | if unsigned.is_order() { (self.0 | other.0) & 8 } else { 0 })
    }
}

impl fmt::Display for Pred {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A function from predicates to a predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PredFn {
    /// For swapped operands.
    Swapped,
    /// The opposite answer.
    Inverse,
    /// The unsigned order; `eq` and `ne` stay.
    Unsigned,
    /// The signed order; `eq` and `ne` stay.
    Signed,
    /// The order without equality; others stay.
    Strict,
    /// The order with equality; others stay.
    NonStrict,
    /// The float predicate that is false of NaN.
    Ordered,
    /// The float predicate that is true of NaN.
    Unordered,
    /// The signed integer predicate with a float predicate's ordered outcomes.
    Integer,
    /// Holds where both of two predicates do.
    Both,
    /// Holds where either of two predicates does.
    Either,
}

impl PredFn {
    /// Every function, beside its name in a rule.
    pub const ALL: [(&str, PredFn); 11] = [
        ("swapped", PredFn::Swapped),
        ("inverse", PredFn::Inverse),
        ("unsigned", PredFn::Unsigned),
        ("signed", PredFn::Signed),
        ("strict", PredFn::Strict),
        ("nonstrict", PredFn::NonStrict),
        ("ordered", PredFn::Ordered),
        ("unordered", PredFn::Unordered),
        ("integer", PredFn::Integer),
        ("both", PredFn::Both),
        ("either", PredFn::Either),
    ];

    /// How many predicates it takes.
    pub fn arity(self) -> usize {
        if matches!(self, PredFn::Both | PredFn::Either) { 2 } else { 1 }
    }

    /// The result, or `None` where no predicate says it.
    #[inline]
    pub fn apply(self, args: &[Pred]) -> Option<Pred> {
        let (p, q) = (*args.first()?, *args.last()?);
        let order = u8::from(p.is_order());
        match self {
            PredFn::Swapped => Some(p.swapped()),
            PredFn::Inverse => Some(p.inverse()),
            PredFn::Unsigned => (!p.is_float()).then_some(Pred(p.0 & !8)),
            PredFn::Signed => (!p.is_float()).then_some(Pred(p.0 | order << 3)),
            PredFn::Strict => Some(Pred(p.0 & !order)),
            PredFn::NonStrict => Some(Pred(p.0 | order)),
            PredFn::Ordered => p.is_float().then_some(Pred(p.0 & 7)),
            PredFn::Unordered => p.is_float().then_some(Pred(p.0 | 8)),
            PredFn::Integer if p.is_float() => Pred::from_code(16 | p.0 & 7 | order << 3),
            PredFn::Both if p.is_float() == q.is_float() => p.combine(q, p.0 & q.0),
            PredFn::Either if p.is_float() == q.is_float() => p.combine(q, p.0 | q.0),
            PredFn::Integer | PredFn::Both | PredFn::Either => None,
        }
    }
}

/// A set of predicates, with a bit for each code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PredSet(pub u32);

impl PredSet {
    /// The predicates of `fcmp`.
    pub const FLOAT: PredSet = PredSet(0xffff);
    /// The predicates of `icmp`.
    pub const INT: PredSet = PredSet(0x3c7e_0000);
    /// Every predicate.
    pub const ALL: PredSet = PredSet(PredSet::FLOAT.0 | PredSet::INT.0);

    /// The set of these predicates.
    pub const fn of(mut preds: &[Pred]) -> PredSet {
        let mut bits = 0;
        while let [first, rest @ ..] = preds {
            bits |= 1 << first.0;
            preds = rest;
        }
        PredSet(bits)
    }

    /// Whether `pred` is a member.
    #[inline]
    pub const fn contains(self, pred: Pred) -> bool {
        self.0 >> pred.0 & 1 != 0
    }

    /// The members, by code.
    pub fn iter(self) -> impl Iterator<Item = Pred> + Clone {
        (0..32).map(Pred).filter(move |&pred| self.contains(pred))
    }

    /// The member with this keyword.
    pub fn find(self, name: &str) -> Option<Pred> {
        self.iter().find(|pred| pred.name() == name)
    }
}

impl FromIterator<Pred> for PredSet {
    fn from_iter<I: IntoIterator<Item = Pred>>(preds: I) -> PredSet {
        PredSet(preds.into_iter().fold(0, |bits, pred| bits | 1 << pred.0))
    }
}
