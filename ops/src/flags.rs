//! The flags that an instruction may carry.

use std::fmt;

bitflags::bitflags! {
    /// A set of instruction flags, with LLVM's meanings.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct Flags: u16 {
        /// The address stays inside its object. Implies `NUSW`.
        const INBOUNDS = 1 << 0;
        /// Adding the signed offset to the unsigned address does not wrap.
        const NUSW = 1 << 1;
        /// No unsigned wrap.
        const NUW = 1 << 2;
        /// No signed wrap.
        const NSW = 1 << 3;
        /// No remainder, or no set bit shifted out.
        const EXACT = 1 << 4;
        /// The operands share no set bit.
        const DISJOINT = 1 << 5;
        /// The operand is not negative.
        const NNEG = 1 << 6;
        /// The operands have the same sign.
        const SAMESIGN = 1 << 7;
        /// May be rewritten by the laws of the reals.
        const REASSOC = 1 << 8;
        /// No operand or result is NaN.
        const NNAN = 1 << 9;
        /// No operand or result is infinite.
        const NINF = 1 << 10;
        /// The sign of a zero operand or result may be either.
        const NSZ = 1 << 11;
        /// May multiply by a reciprocal in place of dividing.
        const ARCP = 1 << 12;
        /// May be fused.
        const CONTRACT = 1 << 13;
        /// May be approximated. No proof rests on it.
        const AFN = 1 << 14;
        /// The instruction may be poison for a reason that the other flags do not state, such as
        /// a `range` or `nofpclass` attribute. A rule may drop it, but never require or set it.
        const RANGE = 1 << 15;
    }
}

impl Flags {
    /// No flags.
    pub const NONE: Flags = Flags::empty();
    /// `nuw` and `nsw`.
    pub const WRAP: Flags = Flags::NUW.union(Flags::NSW);
    /// The fast-math flags that have a meaning in proofs.
    #[doc(hidden)]
    pub const FINITE_MATH: Flags = Flags::NNAN.union(Flags::NINF).union(Flags::NSZ);
    /// The fast-math flags that license rewrites instead of describing values.
    #[doc(hidden)]
    pub const LICENCES: Flags =
        Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);
    /// The licences that allow an identity of the reals.
    #[doc(hidden)]
    pub const ALGEBRA: Flags = Flags::LICENCES.difference(Flags::AFN);
    /// Every fast-math flag.
    pub const FAST: Flags = Flags::FINITE_MATH.union(Flags::LICENCES);

    /// The flags that a keyword such as `nsw` or `fast` stands for.
    #[doc(hidden)]
    pub fn from_keyword(keyword: &str) -> Option<Flags> {
        Some(match keyword {
            "inbounds" => Flags::INBOUNDS.union(Flags::NUSW),
            "nusw" => Flags::NUSW,
            "nuw" => Flags::NUW,
            "nsw" => Flags::NSW,
            "exact" => Flags::EXACT,
            "disjoint" => Flags::DISJOINT,
            "nneg" => Flags::NNEG,
            "samesign" => Flags::SAMESIGN,
            "reassoc" => Flags::REASSOC,
            "nnan" => Flags::NNAN,
            "ninf" => Flags::NINF,
            "nsz" => Flags::NSZ,
            "arcp" => Flags::ARCP,
            "contract" => Flags::CONTRACT,
            "afn" => Flags::AFN,
            "fast" => Flags::FAST,
            _ => return None,
        })
    }
}

/// The keywords in LLVM's order, each after a space. `RANGE` has no keyword there and is left out.
impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let implied = if self.contains(Flags::INBOUNDS) { Flags::NUSW } else { Flags::NONE };
        let shown = *self - implied - Flags::RANGE;
        shown.iter_names().try_for_each(|(name, _)| write!(f, " {}", name.to_ascii_lowercase()))
    }
}
