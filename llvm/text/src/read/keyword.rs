//! The keywords that start instructions, and the flags that follow them.

use ops::{Flags, Op, Pred, PredSet};

use crate::cursor::Cursor;

/// The syntax of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Binary(Op),
    Unary(Op),
    Cast(Op),
    Compare(Op),
    /// So many typed operands.
    Listed(Op, u8),
    Member(Op),
    Gep,
    Phi,
    Load,
    Store,
    Alloca,
    CmpXchg,
    AtomicRmw,
    Fence,
    VaArg,
    Call,
    Tail,
    Invoke,
    CallBr,
    Ret,
    Br,
    Switch,
    IndirectBr,
    Resume,
    Unreachable,
    LandingPad,
    Pad,
    CatchSwitch,
    CatchRet,
    CleanupRet,
}

impl Form {
    pub fn of(word: &[u8]) -> Option<Form> {
        Some(match word {
            b"add" => Form::Binary(Op::Add),
            b"sub" => Form::Binary(Op::Sub),
            b"mul" => Form::Binary(Op::Mul),
            b"udiv" => Form::Binary(Op::UDiv),
            b"sdiv" => Form::Binary(Op::SDiv),
            b"urem" => Form::Binary(Op::URem),
            b"srem" => Form::Binary(Op::SRem),
            b"shl" => Form::Binary(Op::Shl),
            b"lshr" => Form::Binary(Op::LShr),
            b"ashr" => Form::Binary(Op::AShr),
            b"and" => Form::Binary(Op::And),
            b"or" => Form::Binary(Op::Or),
            b"xor" => Form::Binary(Op::Xor),
            b"fadd" => Form::Binary(Op::FAdd),
            b"fsub" => Form::Binary(Op::FSub),
            b"fmul" => Form::Binary(Op::FMul),
            b"fdiv" => Form::Binary(Op::FDiv),
            b"frem" => Form::Binary(Op::FRem),
            b"fneg" => Form::Unary(Op::FNeg),
            b"freeze" => Form::Unary(Op::Freeze),
            b"trunc" => Form::Cast(Op::Trunc),
            b"zext" => Form::Cast(Op::ZExt),
            b"sext" => Form::Cast(Op::SExt),
            b"fptrunc" => Form::Cast(Op::FpTrunc),
            b"fpext" => Form::Cast(Op::FpExt),
            b"fptoui" => Form::Cast(Op::FpToUi),
            b"fptosi" => Form::Cast(Op::FpToSi),
            b"uitofp" => Form::Cast(Op::UiToFp),
            b"sitofp" => Form::Cast(Op::SiToFp),
            b"ptrtoint" => Form::Cast(Op::PtrToInt),
            b"inttoptr" => Form::Cast(Op::IntToPtr),
            b"bitcast" => Form::Cast(Op::BitCast),
            b"ptrtoaddr" => Form::Cast(Op::PtrToAddr),
            b"addrspacecast" => Form::Cast(Op::Other),
            b"icmp" => Form::Compare(Op::ICmp),
            b"fcmp" => Form::Compare(Op::FCmp),
            b"select" => Form::Listed(Op::Select, 3),
            b"extractelement" => Form::Listed(Op::ExtractElement, 2),
            b"insertelement" => Form::Listed(Op::InsertElement, 3),
            b"shufflevector" => Form::Listed(Op::ShuffleVector, 3),
            b"extractvalue" => Form::Member(Op::ExtractValue),
            b"insertvalue" => Form::Member(Op::InsertValue),
            b"getelementptr" => Form::Gep,
            b"phi" => Form::Phi,
            b"load" => Form::Load,
            b"store" => Form::Store,
            b"alloca" => Form::Alloca,
            b"cmpxchg" => Form::CmpXchg,
            b"atomicrmw" => Form::AtomicRmw,
            b"fence" => Form::Fence,
            b"va_arg" => Form::VaArg,
            b"call" => Form::Call,
            b"tail" | b"musttail" | b"notail" => Form::Tail,
            b"invoke" => Form::Invoke,
            b"callbr" => Form::CallBr,
            b"ret" => Form::Ret,
            b"br" => Form::Br,
            b"switch" => Form::Switch,
            b"indirectbr" => Form::IndirectBr,
            b"resume" => Form::Resume,
            b"unreachable" => Form::Unreachable,
            b"landingpad" => Form::LandingPad,
            b"catchpad" | b"cleanuppad" => Form::Pad,
            b"catchswitch" => Form::CatchSwitch,
            b"catchret" => Form::CatchRet,
            b"cleanupret" => Form::CleanupRet,
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn terminates(self) -> bool {
        use Form::*;
        matches!(
            self,
            Invoke
                | CallBr
                | Ret
                | Br
                | Switch
                | IndirectBr
                | Resume
                | Unreachable
                | CatchSwitch
                | CatchRet
                | CleanupRet
        )
    }
}

/// Reads the flags that come next.
#[inline]
pub(crate) fn flags(cursor: &mut Cursor) -> Flags {
    let mut flags = Flags::NONE;
    loop {
        let first = cursor.byte;
        let flag = match first {
            b'i' if cursor.eat_word("inbounds") => Some(Flags::INBOUNDS | Flags::NUSW),
            b'n' if cursor.eat_word("nuw") => Some(Flags::NUW),
            b'n' if cursor.eat_word("nsw") => Some(Flags::NSW),
            b's' if cursor.eat_word("samesign") => Some(Flags::SAMESIGN),
            b'e' if cursor.eat_word("exact") => Some(Flags::EXACT),
            b'n' if cursor.sees("ne ") || cursor.sees("noundef ") => None,
            b'n' | b'd' | b'r' | b'a' | b'c' | b'f' => rare_flag(cursor),
            _ => None,
        };
        match flag {
            Some(flag) => flags |= flag,
            None => return flags,
        }
    }
}

fn rare_flag(cursor: &mut Cursor) -> Option<Flags> {
    let word = cursor.word();
    Flags::from_keyword(str::from_utf8(word).ok()?).inspect(|_| cursor.pass(word))
}

pub(super) fn predicate(op: Op, word: &[u8]) -> Option<Pred> {
    let all = if op == Op::FCmp { PredSet::FLOAT } else { PredSet::INT };
    all.find(str::from_utf8(word).ok()?)
}
