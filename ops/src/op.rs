//! The table of operations.

use crate::signature::Relation::{AsWide, Free, Narrower, SameSize, Wider};
use crate::signature::Slot::{
    Bool, Condition, Element, Field, Immediate, Index, Mask, Offset, Pair, Shuffled, T, U,
};
use crate::signature::{
    BYTES, FLOAT1, FLOAT2, FLOAT3, GUARDED, INT1, INT2, INT3, OVERFLOW, SCALED, SINGLE3, Signature,
    THREE_WAY, WORD3, cast, over, with_second,
};
use crate::{Flags, Kind, Pred, Type, TypeSet};

/// How LLVM writes an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// An instruction with this keyword.
    Instruction(&'static str),
    /// A call of `llvm.` and this name, before any type suffix.
    Intrinsic(&'static str),
    /// It has no one spelling.
    None,
}

struct Row {
    name: &'static str,
    spelling: Spelling,
    signature: Option<Signature>,
    flags: Flags,
    traits: u8,
}

const COMMUTES: u8 = 1;
const CROSSES_LANES: u8 = 2;
const MAY_TRAP: u8 = 4;

const ANY: TypeSet = TypeSet::ANY;
const INT: TypeSet = TypeSet::INT;
const FLOAT: TypeSet = TypeSet::FLOAT;
const PTR: TypeSet = TypeSet::PTR;
const NUMBER: TypeSet = INT.union(FLOAT);
const I32: TypeSet = TypeSet::only(Type::int(32));
const NONE: Flags = Flags::NONE;
const WRAP: Flags = Flags::WRAP;
const EXACT: Flags = Flags::EXACT;
const FAST: Flags = Flags::FAST;
const ADDRESS: Flags = Flags::INBOUNDS.union(Flags::NUSW).union(Flags::NUW).union(Flags::RANGE);

macro_rules! operations {
    (
        computed { $($op:ident $name:literal $how:ident $($llvm:literal)?, $sig:expr, $flags:expr, $traits:expr;)* }
        structural { $($(#[$doc:meta])* $other:ident $other_name:literal;)* }
    ) => {
        /// What defines a value.
        ///
        /// Operands are in LLVM's order, with immediates as constants: `ctlz` has a value and an
        /// `i1`, `extractvalue` an aggregate and an `i32`, or a vector of them for several
        /// indices. `gep` takes a base, an index, a scale and
        /// an offset, and gives `base + index * scale + offset`. `ZExtOrTrunc` and `SExtOrTrunc`
        /// occur only in rules, so a host neither reports nor builds them. A `bitcast` that changes
        /// the lanes has lane 0 in the low bits; `bitcast_be` has it in the high bits.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        #[non_exhaustive]
        pub enum Op {
            $(#[doc = concat!("`", $name, "`.")] $op,)*
            $($(#[$doc])* $other,)*
        }

        impl Op {
            /// Every operation, in the table's order.
            #[doc(hidden)]
            pub const ALL: &[Op] = &[$(Op::$op,)* $(Op::$other,)*];
        }

        static TABLE: &[Row] = &[
            $(Row {
                name: $name,
                spelling: Spelling::$how $(($llvm))?,
                signature: Some($sig),
                flags: $flags,
                traits: $traits,
            },)*
            $(Row { name: $other_name, spelling: Spelling::None, signature: None, flags: NONE, traits: 0 },)*
        ];
    };
}

operations! {
    computed {
        Add "add" Instruction "add", INT2, WRAP, COMMUTES;
        Sub "sub" Instruction "sub", INT2, WRAP, 0;
        Mul "mul" Instruction "mul", INT2, WRAP, COMMUTES;
        UDiv "udiv" Instruction "udiv", INT2, EXACT, MAY_TRAP;
        SDiv "sdiv" Instruction "sdiv", INT2, EXACT, MAY_TRAP;
        URem "urem" Instruction "urem", INT2, NONE, MAY_TRAP;
        SRem "srem" Instruction "srem", INT2, NONE, MAY_TRAP;
        Shl "shl" Instruction "shl", INT2, WRAP, 0;
        LShr "lshr" Instruction "lshr", INT2, EXACT, 0;
        AShr "ashr" Instruction "ashr", INT2, EXACT, 0;
        And "and" Instruction "and", INT2, NONE, COMMUTES;
        Or "or" Instruction "or", INT2, Flags::DISJOINT, COMMUTES;
        Xor "xor" Instruction "xor", INT2, NONE, COMMUTES;

        ICmp "icmp" Instruction "icmp", over(INT.union(PTR), &[T, T], Bool), Flags::SAMESIGN, COMMUTES;
        FCmp "fcmp" Instruction "fcmp", over(FLOAT, &[T, T], Bool), FAST, COMMUTES;
        Select "select" Instruction "select", over(ANY, &[Condition, T, T], T), FAST, 0;
        Freeze "freeze" Instruction "freeze", over(ANY, &[T], T), NONE, 0;

        Trunc "trunc" Instruction "trunc", cast(INT, INT, Narrower), WRAP, 0;
        ZExt "zext" Instruction "zext", cast(INT, INT, Wider), Flags::NNEG, 0;
        SExt "sext" Instruction "sext", cast(INT, INT, Wider), NONE, 0;
        ZExtOrTrunc "ZExtOrTrunc" None, cast(INT, INT, Free), WRAP.union(Flags::NNEG), 0;
        SExtOrTrunc "SExtOrTrunc" None, cast(INT, INT, Free), WRAP, 0;
        FpTrunc "fptrunc" Instruction "fptrunc", cast(FLOAT, FLOAT, Narrower), FAST, 0;
        FpExt "fpext" Instruction "fpext", cast(FLOAT, FLOAT, Wider), FAST, 0;
        FpToUi "fptoui" Instruction "fptoui", cast(FLOAT, INT, Free), NONE, 0;
        FpToSi "fptosi" Instruction "fptosi", cast(FLOAT, INT, Free), NONE, 0;
        UiToFp "uitofp" Instruction "uitofp", cast(INT, FLOAT, Free), Flags::NNEG, 0;
        SiToFp "sitofp" Instruction "sitofp", cast(INT, FLOAT, Free), NONE, 0;
        PtrToInt "ptrtoint" Instruction "ptrtoint", cast(PTR, INT, Free), NONE, 0;
        IntToPtr "inttoptr" Instruction "inttoptr", cast(INT, PTR, Free), NONE, 0;
        BitCast "bitcast" Instruction "bitcast", cast(ANY, ANY, SameSize), NONE, 0;

        Abs "abs" Intrinsic "abs", GUARDED, NONE, 0;
        SMin "smin" Intrinsic "smin", INT2, NONE, COMMUTES;
        SMax "smax" Intrinsic "smax", INT2, NONE, COMMUTES;
        UMin "umin" Intrinsic "umin", INT2, NONE, COMMUTES;
        UMax "umax" Intrinsic "umax", INT2, NONE, COMMUTES;
        SCmp "scmp" Intrinsic "scmp", THREE_WAY, NONE, 0;
        UCmp "ucmp" Intrinsic "ucmp", THREE_WAY, NONE, 0;
        Ctlz "ctlz" Intrinsic "ctlz", GUARDED, NONE, 0;
        Cttz "cttz" Intrinsic "cttz", GUARDED, NONE, 0;
        Ctpop "ctpop" Intrinsic "ctpop", INT1, NONE, 0;
        BSwap "bswap" Intrinsic "bswap", BYTES, NONE, 0;
        BitReverse "bitreverse" Intrinsic "bitreverse", INT1, NONE, 0;
        FShl "fshl" Intrinsic "fshl", INT3, NONE, 0;
        FShr "fshr" Intrinsic "fshr", INT3, NONE, 0;
        UAddSat "uadd_sat" Intrinsic "uadd.sat", INT2, NONE, COMMUTES;
        SAddSat "sadd_sat" Intrinsic "sadd.sat", INT2, NONE, COMMUTES;
        USubSat "usub_sat" Intrinsic "usub.sat", INT2, NONE, 0;
        SSubSat "ssub_sat" Intrinsic "ssub.sat", INT2, NONE, 0;
        UShlSat "ushl_sat" Intrinsic "ushl.sat", INT2, NONE, 0;
        SShlSat "sshl_sat" Intrinsic "sshl.sat", INT2, NONE, 0;
        UAddOverflow "uadd_overflow" Intrinsic "uadd.with.overflow", OVERFLOW, NONE, COMMUTES;
        SAddOverflow "sadd_overflow" Intrinsic "sadd.with.overflow", OVERFLOW, NONE, COMMUTES;
        USubOverflow "usub_overflow" Intrinsic "usub.with.overflow", OVERFLOW, NONE, 0;
        SSubOverflow "ssub_overflow" Intrinsic "ssub.with.overflow", OVERFLOW, NONE, 0;
        UMulOverflow "umul_overflow" Intrinsic "umul.with.overflow", OVERFLOW, NONE, COMMUTES;
        SMulOverflow "smul_overflow" Intrinsic "smul.with.overflow", OVERFLOW, NONE, COMMUTES;
        UMulFix "umul_fix" Intrinsic "umul.fix", SCALED, NONE, COMMUTES | MAY_TRAP;
        SMulFix "smul_fix" Intrinsic "smul.fix", SCALED, NONE, COMMUTES | MAY_TRAP;
        UMulFixSat "umul_fix_sat" Intrinsic "umul.fix.sat", SCALED, NONE, COMMUTES;
        SMulFixSat "smul_fix_sat" Intrinsic "smul.fix.sat", SCALED, NONE, COMMUTES;

        FNeg "fneg" Instruction "fneg", FLOAT1, FAST, 0;
        FAdd "fadd" Instruction "fadd", FLOAT2, FAST, COMMUTES;
        FSub "fsub" Instruction "fsub", FLOAT2, FAST, 0;
        FMul "fmul" Instruction "fmul", FLOAT2, FAST, COMMUTES;
        FDiv "fdiv" Instruction "fdiv", FLOAT2, FAST, 0;
        FRem "frem" Instruction "frem", FLOAT2, FAST, 0;
        FAbs "fabs" Intrinsic "fabs", FLOAT1, FAST, 0;
        CopySign "copysign" Intrinsic "copysign", FLOAT2, FAST, 0;
        Fma "fma" Intrinsic "fma", FLOAT3, FAST, COMMUTES;
        FMulAdd "fmuladd" Intrinsic "fmuladd", FLOAT3, FAST, COMMUTES;
        MinNum "minnum" Intrinsic "minnum", FLOAT2, FAST, COMMUTES;
        MaxNum "maxnum" Intrinsic "maxnum", FLOAT2, FAST, COMMUTES;
        Minimum "minimum" Intrinsic "minimum", FLOAT2, FAST, COMMUTES;
        Maximum "maximum" Intrinsic "maximum", FLOAT2, FAST, COMMUTES;
        Floor "floor" Intrinsic "floor", FLOAT1, FAST, 0;
        Ceil "ceil" Intrinsic "ceil", FLOAT1, FAST, 0;
        FTrunc "ftrunc" Intrinsic "trunc", FLOAT1, FAST, 0;
        Round "round" Intrinsic "round", FLOAT1, FAST, 0;
        RoundEven "roundeven" Intrinsic "roundeven", FLOAT1, FAST, 0;

        Perm "amdgcn_perm" Intrinsic "amdgcn.perm", WORD3, NONE, 0;
        CubeId "amdgcn_cubeid" Intrinsic "amdgcn.cubeid", SINGLE3, FAST, 0;
        CubeMa "amdgcn_cubema" Intrinsic "amdgcn.cubema", SINGLE3, FAST, 0;
        CubeSc "amdgcn_cubesc" Intrinsic "amdgcn.cubesc", SINGLE3, FAST, 0;
        CubeTc "amdgcn_cubetc" Intrinsic "amdgcn.cubetc", SINGLE3, FAST, 0;
        FmaLegacy "amdgcn_fma_legacy" Intrinsic "amdgcn.fma.legacy", SINGLE3, FAST, 0;

        Sqrt "sqrt" Intrinsic "sqrt", FLOAT1, FAST, 0;
        Rint "rint" Intrinsic "rint", FLOAT1, FAST, 0;
        NearbyInt "nearbyint" Intrinsic "nearbyint", FLOAT1, FAST, 0;
        MinimumNum "minimumnum" Intrinsic "minimumnum", FLOAT2, FAST, COMMUTES;
        MaximumNum "maximumnum" Intrinsic "maximumnum", FLOAT2, FAST, COMMUTES;
        Ldexp "ldexp" Intrinsic "ldexp", with_second(FLOAT, I32, Free), FAST, 0;
        IsFpClass "is_fpclass" Intrinsic "is.fpclass", over(FLOAT, &[T, Immediate(32)], Bool), NONE, 0;
        FpToUiSat "fptoui_sat" Intrinsic "fptoui.sat", cast(FLOAT, INT, Free), NONE, 0;
        FpToSiSat "fptosi_sat" Intrinsic "fptosi.sat", cast(FLOAT, INT, Free), NONE, 0;
        PtrToAddr "ptrtoaddr" Instruction "ptrtoaddr", cast(PTR, INT, AsWide), NONE, 0;
        PtrMask "ptrmask" Intrinsic "ptrmask", with_second(PTR, INT, AsWide), NONE, 0;

        ExtractElement "extractelement" Instruction "extractelement", over(ANY, &[T, Index], Element), NONE, CROSSES_LANES;
        InsertElement "insertelement" Instruction "insertelement", over(ANY, &[T, Element, Index], T), NONE, CROSSES_LANES;
        ShuffleVector "shufflevector" Instruction "shufflevector", over(ANY, &[T, T, Mask], Shuffled), NONE, CROSSES_LANES;
        Reverse "reverse" Intrinsic "vector.reverse", over(ANY, &[T], T), NONE, CROSSES_LANES;
        BitCastBig "bitcast_be" Instruction "bitcast", cast(NUMBER, NUMBER, SameSize), NONE, CROSSES_LANES;
        ReduceAdd "reduce_add" Intrinsic "vector.reduce.add", over(INT, &[T], Element), NONE, CROSSES_LANES;
        ReduceMul "reduce_mul" Intrinsic "vector.reduce.mul", over(INT, &[T], Element), NONE, CROSSES_LANES;
        ReduceAnd "reduce_and" Intrinsic "vector.reduce.and", over(INT, &[T], Element), NONE, CROSSES_LANES;
        ReduceOr "reduce_or" Intrinsic "vector.reduce.or", over(INT, &[T], Element), NONE, CROSSES_LANES;
        ReduceXor "reduce_xor" Intrinsic "vector.reduce.xor", over(INT, &[T], Element), NONE, CROSSES_LANES;
        ReduceSMin "reduce_smin" Intrinsic "vector.reduce.smin", over(INT, &[T], Element), NONE, CROSSES_LANES;
        ReduceSMax "reduce_smax" Intrinsic "vector.reduce.smax", over(INT, &[T], Element), NONE, CROSSES_LANES;
        ReduceUMin "reduce_umin" Intrinsic "vector.reduce.umin", over(INT, &[T], Element), NONE, CROSSES_LANES;
        ReduceUMax "reduce_umax" Intrinsic "vector.reduce.umax", over(INT, &[T], Element), NONE, CROSSES_LANES;
        ReduceFAdd "reduce_fadd" Intrinsic "vector.reduce.fadd", over(FLOAT, &[Element, T], Element), FAST, CROSSES_LANES;
        ReduceFMul "reduce_fmul" Intrinsic "vector.reduce.fmul", over(FLOAT, &[Element, T], Element), FAST, CROSSES_LANES;
        ReduceFMin "reduce_fmin" Intrinsic "vector.reduce.fmin", over(FLOAT, &[T], Element), FAST, CROSSES_LANES;
        ReduceFMax "reduce_fmax" Intrinsic "vector.reduce.fmax", over(FLOAT, &[T], Element), FAST, CROSSES_LANES;
        ReduceFMinimum "reduce_fminimum" Intrinsic "vector.reduce.fminimum", over(FLOAT, &[T], Element), FAST, CROSSES_LANES;
        ReduceFMaximum "reduce_fmaximum" Intrinsic "vector.reduce.fmaximum", over(FLOAT, &[T], Element), FAST, CROSSES_LANES;
        ExtractValue "extractvalue" Instruction "extractvalue", over(INT, &[Pair, Immediate(32)], Field), NONE, 0;
        InsertValue "insertvalue" Instruction "insertvalue", over(INT, &[Pair, Field, Immediate(32)], Pair), NONE, 0;
        Gep "gep" Instruction "getelementptr", over(PTR, &[T, U, Offset, Offset], T), ADDRESS, 0;
    }
    structural {
        /// A constant whose lanes are known bits, poison or undef.
        Const "constant";
        /// A value that is no instruction and is not known: an argument, a global, a constant expression.
        Opaque "opaque";
        /// A phi. Its operands are the incoming values.
        Phi "phi";
        /// A two-way branch on its one operand.
        Branch "br";
        /// A switch on its first operand. The others are the cases.
        Switch "switch";
        /// An assumption that its first operand is true.
        Assume "assume";
        /// A load from its one operand that is neither volatile nor atomic.
        Load "load";
        /// A stack allocation.
        Alloca "alloca";
        /// A strong compare-and-exchange: address, expected value, new value.
        CmpXchg "cmpxchg";
        /// Any other instruction.
        Other "other";
    }
}

/// The flags and the traits of each row again, close together, since they are asked for all the time.
static BRIEF: [(Flags, u8); 256] = {
    let (mut brief, mut index) = ([(NONE, 0); 256], 0);
    while index < TABLE.len() {
        let Row { spelling, flags, traits, .. } = TABLE[index];
        let is_call = matches!(spelling, Spelling::Intrinsic(_));
        brief[index] = (if is_call { flags.union(Flags::RANGE) } else { flags }, traits);
        index += 1;
    }
    brief
};

impl Op {
    #[inline]
    fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }

    /// Its name in a rule.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The operation that a rule means by `name`.
    #[doc(hidden)]
    pub fn from_name(name: &str) -> Option<Op> {
        Op::ALL.iter().copied().find(|op| op.is_computed() && op.name() == name)
    }

    /// How LLVM writes it.
    #[doc(hidden)]
    pub fn spelling(self) -> Spelling {
        self.row().spelling
    }

    /// Whether it computes its result from its operands alone, and so may appear in a rule.
    #[inline]
    pub const fn is_computed(self) -> bool {
        (self as u8) < Op::Const as u8
    }

    /// Whether a value that it defines is an instruction.
    #[inline]
    pub const fn is_instruction(self) -> bool {
        !matches!(self, Op::Const | Op::Opaque)
    }

    /// Its types, if it is computed.
    ///
    /// On `ZExtOrTrunc` and `SExtOrTrunc`, `nuw` and `nsw` bind only when they narrow, and `nneg`
    /// only when they do not.
    #[inline]
    #[doc(hidden)]
    pub fn signature(self) -> Option<&'static Signature> {
        self.row().signature.as_ref()
    }

    /// The flags that it may carry. On `select`, they need float arms.
    #[inline]
    pub fn flags(self) -> Flags {
        BRIEF[self as usize].0
    }

    /// Whether its first two operands may trade places, a compare's predicate being swapped.
    #[inline]
    #[doc(hidden)]
    pub fn commutes(self) -> bool {
        BRIEF[self as usize].1 & COMMUTES != 0
    }

    /// Whether a lane of its result may depend on other lanes. So may a `bitcast` that changes the lanes.
    #[inline]
    #[doc(hidden)]
    pub fn crosses_lanes(self) -> bool {
        BRIEF[self as usize].1 & CROSSES_LANES != 0
    }

    /// Whether some operands make it undefined behaviour.
    #[inline]
    pub fn may_trap(self) -> bool {
        BRIEF[self as usize].1 & MAY_TRAP != 0
    }

    /// The mask of [`Op::IsFpClass`] that has every class.
    #[doc(hidden)]
    pub const ALL_CLASSES: u32 = 1023;

    /// If it is an intrinsic whose last operand must be a literal, the greatest that LLVM's verifier
    /// allows. `first` is the type of its first operand.
    #[inline]
    #[doc(hidden)]
    pub const fn greatest_immediate(self, first: Type) -> Option<u32> {
        match self {
            Op::Abs | Op::Ctlz | Op::Cttz => Some(1),
            Op::IsFpClass => Some(Op::ALL_CLASSES),
            Op::UMulFix | Op::UMulFixSat => Some(first.width()),
            Op::SMulFix | Op::SMulFixSat => first.width().checked_sub(1),
            _ => None,
        }
    }

    /// Whether one of [`Flags::LICENCES`] lets it give another number.
    #[doc(hidden)]
    pub fn may_be_inexact(self) -> bool {
        use Op::*;
        self.flags().contains(Flags::FAST)
            && !matches!(self, Select | FNeg | FAbs | CopySign | FCmp)
            && !matches!(self, MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum)
    }

    /// Whether it is a fixed-point product, which may be rounded either way.
    #[inline]
    #[doc(hidden)]
    pub const fn is_fixed_point(self) -> bool {
        matches!(self, Op::UMulFix | Op::SMulFix | Op::UMulFixSat | Op::SMulFixSat)
    }

    /// The operation that a reduction applies to its lanes in turn, after any starting value.
    #[doc(hidden)]
    pub const fn reduced(self) -> Option<Op> {
        Some(match self {
            Op::ReduceAdd => Op::Add,
            Op::ReduceMul => Op::Mul,
            Op::ReduceAnd => Op::And,
            Op::ReduceOr => Op::Or,
            Op::ReduceXor => Op::Xor,
            Op::ReduceSMin => Op::SMin,
            Op::ReduceSMax => Op::SMax,
            Op::ReduceUMin => Op::UMin,
            Op::ReduceUMax => Op::UMax,
            Op::ReduceFAdd => Op::FAdd,
            Op::ReduceFMul => Op::FMul,
            Op::ReduceFMin => Op::MinNum,
            Op::ReduceFMax => Op::MaxNum,
            Op::ReduceFMinimum => Op::Minimum,
            Op::ReduceFMaximum => Op::Maximum,
            _ => return None,
        })
    }

    /// The place of the operand whose type is in an intrinsic's name.
    #[inline]
    #[doc(hidden)]
    pub const fn naming_operand(self) -> usize {
        matches!(self, Op::ReduceFAdd | Op::ReduceFMul) as usize
    }

    /// The name of the intrinsic, if it is one, given the type of its [`Op::naming_operand`].
    #[doc(hidden)]
    pub fn intrinsic_name(self, result: Type, operand: Type) -> Option<String> {
        let Spelling::Intrinsic(stem) = self.spelling() else { return None };
        let beside = |width| Type::int(width).with_lanes(operand.lanes());
        let types = match self {
            Op::SCmp | Op::UCmp | Op::FpToUiSat | Op::FpToSiSat => vec![result, operand],
            Op::Ldexp => vec![operand, beside(32)],
            Op::PtrMask => vec![operand, beside(operand.width())],
            _ if stem.starts_with("amdgcn.") => vec![],
            _ => vec![operand],
        };
        Some(types.iter().fold(format!("llvm.{stem}"), |name, ty| name + "." + &ty.mangled()))
    }

    /// Whether it has a predicate.
    #[inline]
    #[doc(hidden)]
    pub const fn is_compare(self) -> bool {
        matches!(self, Op::ICmp | Op::FCmp)
    }

    /// This operation with flags.
    #[inline]
    pub const fn with(self, flags: Flags) -> Operation {
        Operation { op: self, pred: Pred::FFALSE, flags }
    }
}

/// An operation with all that qualifies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
// With the operation in the low byte of a word, a test of it is one instruction.
#[repr(C)]
pub struct Operation {
    /// The operation.
    pub op: Op,
    /// A compare's predicate; otherwise the default.
    pub pred: Pred,
    /// The flags.
    pub flags: Flags,
}

impl Operation {
    /// Whether two runs on the same operands may give different results, which are of type `ty`.
    #[inline]
    #[doc(hidden)]
    pub fn may_choose(self, ty: Type) -> bool {
        match self.op {
            Op::Freeze => true,
            op if op.is_fixed_point() => true,
            _ if ty.kind() != Kind::Float => false,
            _ if self.flags.contains(Flags::NSZ) => true,
            Op::Select | Op::BitCast | Op::UiToFp | Op::SiToFp => false,
            Op::FNeg | Op::FAbs | Op::CopySign => false,
            op => op.is_computed() && (!op.crosses_lanes() || op.reduced().is_some()),
        }
    }

    /// The `icmp` or `fcmp` with this predicate.
    #[inline]
    pub const fn compare(pred: Pred, flags: Flags) -> Operation {
        Operation { op: if pred.is_float() { Op::FCmp } else { Op::ICmp }, pred, flags }
    }
}

impl From<Op> for Operation {
    #[inline]
    fn from(op: Op) -> Operation {
        op.with(NONE)
    }
}

/// As a rule spells it: `icmp samesign ult`.
impl std::fmt::Display for Operation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.op.name(), self.flags)?;
        if self.op.is_compare() { write!(f, " {}", self.pred) } else { Ok(()) }
    }
}
