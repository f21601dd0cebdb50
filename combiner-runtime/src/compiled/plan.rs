//! All that a rule's function may do: ask about what it matched, and propose a replacement.

use std::cell::{Cell, RefCell, RefMut};

use ops::{Analysis, Fact, Flags, Kind, Lane, Lanes, Op, Type};

use super::constant::{Const, Number, Numbers, count, int};
use super::node::{Seen, Value};
use super::target::Target;
use crate::analysis::{Operand, Sight};
use crate::plan::Term;
use crate::{Cx, Host};

/// One try of one rule. Nothing in the function changes until the combiner has accepted it.
///
/// Its methods take `&self`, so that calls nest as the rule's expressions do.
pub struct Plan<'p, 'a, H: Host> {
    pub(super) cx: RefCell<&'p mut Cx<'a, H>>,
    /// The source's other instructions and its literals, until a target needs them noted.
    parts: Cell<&'p [Value<H>]>,
}

/// A fact about some operands, which may or may not be known.
pub struct Claim<T>(pub Fact, pub T);

impl<T: Numbers> Claim<T> {
    /// Whether it is true of constants.
    #[inline]
    pub fn holds(self) -> bool {
        self.1.typed(|operands| Some(self.0.holds(operands))) == Some(true)
    }
}

/// What a fact is asked of.
pub trait Subject<V> {
    /// As the analyses take it.
    fn operand(self) -> Operand<V>;
}

impl<V> Subject<V> for Seen<V> {
    #[inline(always)]
    fn operand(self) -> Operand<V> {
        Operand::Value(self.value)
    }
}

impl<V> Subject<V> for Const {
    #[inline(always)]
    fn operand(self) -> Operand<V> {
        Operand::Const(self.0)
    }
}

/// One or two of those.
pub trait Subjects<V> {
    /// As the analyses take them.
    fn operands(self) -> impl AsRef<[Operand<V>]>;
}

impl<V, A: Subject<V>> Subjects<V> for (A,) {
    #[inline(always)]
    fn operands(self) -> impl AsRef<[Operand<V>]> {
        [self.0.operand()]
    }
}

impl<V, A: Subject<V>, B: Subject<V>> Subjects<V> for (A, B) {
    #[inline(always)]
    fn operands(self) -> impl AsRef<[Operand<V>]> {
        [self.0.operand(), self.1.operand()]
    }
}

macro_rules! analyses {
    ($($name:ident $analysis:ident),*) => {$(
        #[doc = concat!("[`Analysis::", stringify!($analysis), "`] where the root stands.")]
        #[inline(never)]
        pub fn $name(&self, of: Value<H>) -> Const {
            self.bound(Analysis::$analysis, of)
        }
    )*};
}

/// What preconditions ask.
impl<'p, 'a, H: Host> Plan<'p, 'a, H> {
    #[inline(always)]
    pub(super) fn new(cx: &'p mut Cx<'a, H>, parts: &'p [Value<H>]) -> Self {
        Plan { cx: RefCell::new(cx), parts: Cell::new(parts) }
    }

    analyses!(
        compute_known_zero_bits KnownZero, compute_known_one_bits KnownOne,
        compute_num_sign_bits SignBits,
        ulo UnsignedLow, uhi UnsignedHigh, slo SignedLow, shi SignedHigh
    );

    /// This makes no call but the last, so that the usual way saves no registers.
    #[inline(always)]
    fn bound(&self, analysis: Analysis, of: Value<H>) -> Const {
        if let Ok(mut cx) = self.cx.try_borrow_mut()
            && let Some(bounds) = cx.bounds_in_hand(of.value)
        {
            return Const(bounds.answer(analysis, Type::int(bounds.width)));
        }
        self.find_bound(analysis, of)
    }

    #[inline(never)]
    fn find_bound(&self, analysis: Analysis, of: Value<H>) -> Const {
        Const(self.cx.borrow_mut().bound(analysis, of.value))
    }

    /// For whatever depends on more than the match and its bounds. See [`idle`](super::idle).
    #[inline(always)]
    pub(super) fn looking_further(&self) -> RefMut<'_, &'p mut Cx<'a, H>> {
        let mut cx = self.cx.borrow_mut();
        cx.analyses.sight.add(Sight::MORE);
        cx
    }

    /// Whether the bits of `mask` are known to be zero.
    #[inline(never)]
    pub fn masked_value_is_zero(&self, of: Value<H>, mask: impl Number) -> bool {
        !(!self.bound(Analysis::KnownZero, of) & mask).is_true()
    }

    /// Whether a fact is known where the root stands.
    #[inline(always)]
    pub fn knows(&self, Claim(fact, subjects): Claim<impl Subjects<H::Value>>) -> bool {
        // The fact is a constant, so that each of the usual ones gets a function of its own.
        match fact {
            Fact::NoWrap(op, flags) => self.cannot_wrap(op, flags, subjects),
            Fact::NoCommonBits => self.share_no_bits(subjects),
            _ => self.fact(fact, subjects),
        }
    }

    #[inline(never)]
    fn cannot_wrap(&self, op: Op, flags: Flags, subjects: impl Subjects<H::Value>) -> bool {
        self.cx.borrow_mut().fact(Fact::NoWrap(op, flags), subjects.operands().as_ref())
    }

    #[inline(never)]
    fn share_no_bits(&self, subjects: impl Subjects<H::Value>) -> bool {
        self.cx.borrow_mut().fact(Fact::NoCommonBits, subjects.operands().as_ref())
    }

    #[inline(never)]
    fn fact(&self, fact: Fact, subjects: impl Subjects<H::Value>) -> bool {
        self.cx.borrow_mut().fact(fact, subjects.operands().as_ref())
    }

    /// Whether it is an instruction with one use, or no instruction.
    #[inline(never)]
    pub fn has_one_use(&self, of: Value<H>) -> bool {
        self.looking_further().has_one_use(of.value)
    }

    /// Whether a constant has these lanes.
    #[inline(never)]
    pub fn is_vector(&self, constant: Value<H>, lanes: &[Lane]) -> bool {
        let cx = self.cx.borrow();
        lanes.iter().enumerate().all(|(index, &lane)| cx.lane(constant.value, index) == Some(lane))
    }

    /// Whether the target machine has registers of this integer type.
    #[inline(never)]
    pub fn is_legal(&self, ty: Type) -> bool {
        self.looking_further().is_legal(ty)
    }

    /// The type.
    #[inline(never)]
    pub fn ty(&self, of: Value<H>) -> Type {
        self.cx.borrow().ty(of.value)
    }

    /// The type of a lane; for a pair, of its first field.
    #[inline(never)]
    pub fn scalar(&self, of: Value<H>) -> Type {
        let ty = self.cx.borrow().ty(of.value);
        if ty.kind() == Kind::Pair { ty.field(0).scalar() } else { ty.scalar() }
    }

    /// The lanes.
    #[inline(never)]
    pub fn lanes(&self, of: Value<H>) -> Lanes {
        self.cx.borrow().lanes(of.value)
    }

    /// The width of an integer, in the type of its own lanes.
    #[inline(never)]
    pub fn width(&self, of: Value<H>) -> Const {
        let ty = self.scalar(of);
        int(ty, ty.width() as i32)
    }

    /// The width as a constant of `ty`, if it fits.
    #[inline(never)]
    pub fn width_as(&self, of: Value<H>, ty: Type) -> Option<Const> {
        count(ty, self.cx.borrow().ty(of.value).width())
    }
}

/// What targets propose. Each gives `None` if that cannot be done.
impl<H: Host> Plan<'_, '_, H> {
    /// Sets and clears flags of a matched instruction.
    #[inline(never)]
    pub fn edit_flags(&self, of: Value<H>, add: Flags, drop: Flags) -> Option<()> {
        self.looking_further().edit_flags(of.value, add, drop)
    }

    /// Sets flags of the root.
    #[inline(always)]
    pub fn add_flags(&self, root: Value<H>, flags: Flags) -> Option<()> {
        self.edit_flags(root, flags, Flags::NONE)
    }

    /// Clears flags of a matched instruction.
    #[inline(always)]
    pub fn drop_flags(&self, of: Value<H>, flags: Flags) -> Option<()> {
        self.edit_flags(of, Flags::NONE, flags)
    }

    /// Plans a value that the rest of the target uses.
    #[inline(never)]
    pub fn build(&self, target: impl Target<H>) -> Option<Term<H::Value>> {
        let cx = &mut **self.looking_further();
        if let parts @ [_, ..] = self.parts.take() {
            cx.note_parts(parts);
        }
        let piece = target.piece(cx)?;
        Some(cx.term_like_root(&piece))
    }

    /// Puts `target` in place of the root, if that is worth it.
    #[inline(always)]
    pub fn replace(&self, target: impl Target<H>) -> Option<()> {
        // Nine tries in ten fail before this.
        std::hint::cold_path();
        self.accept(self.build(target))
    }

    #[inline(never)]
    fn accept(&self, result: Option<Term<H::Value>>) -> Option<()> {
        self.cx.borrow_mut().replace(result?, false)
    }

    /// Likewise, for a rule that is meant to build more instructions than it leaves unused.
    #[inline]
    pub fn trade(&self, target: impl Target<H>) -> Option<()> {
        let result = self.build(target)?;
        self.cx.borrow_mut().replace(result, true)
    }
}
