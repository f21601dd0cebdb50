//! The intrinsics that are known by name.

use ops::{Op, Spelling, Type};

/// What a call of a function means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Unknown,
    Computed(Op),
    Assume,
    Lifetime,
    /// The constrained `fma` or `fmuladd`.
    ConstrainedFma,
    /// It has no effect, whether or not its declaration says so.
    Pure,
}

const PURE: &str = "sqrt sin cos tan exp exp2 exp10 log log2 log10 pow powi ldexp frexp rint \
    nearbyint lround llround lrint llrint canonicalize is.fpclass minimumnum maximumnum ptrmask \
    fptosi.sat fptoui.sat expect vscale stepvector objectsize is.constant vector.extract \
    vector.insert masked.load masked.gather threadlocal.address";

/// `None` if `name` is no intrinsic's.
pub(crate) fn meaning(name: &[u8]) -> Option<Meaning> {
    let name = str::from_utf8(name.strip_prefix(b"llvm.")?).unwrap_or("");
    let is_type = |rest: &str| {
        let digits = rest.trim_start_matches(|c: char| c.is_ascii_lowercase());
        let letters = &rest[..rest.len() - digits.len()];
        matches!(letters, "i" | "f" | "v" | "nxv" | "p" | "bf" | "ppcf")
            && digits.starts_with(|c: char| c.is_ascii_digit())
    };
    let suffix = name.match_indices('.').find(|(dot, _)| is_type(&name[dot + 1..]));
    let stem = suffix.map_or(name, |(dot, _)| &name[..dot]);
    let is_it = |op: &&Op| matches!(op.spelling(), Spelling::Intrinsic(spelt) if spelt == stem);
    Some(match (Op::ALL.iter().find(is_it), stem) {
        (Some(&op), _) => Meaning::Computed(op),
        (_, "assume") => Meaning::Assume,
        (_, "lifetime.start" | "lifetime.end") => Meaning::Lifetime,
        (_, "experimental.constrained.fma" | "experimental.constrained.fmuladd") => {
            Meaning::ConstrainedFma
        }
        _ if stem.starts_with("vector.reduce.") || PURE.split(' ').any(|pure| pure == stem) => {
            Meaning::Pure
        }
        _ => Meaning::Unknown,
    })
}

/// The full name of the intrinsic `op`, whose stem is `stem`.
pub(crate) fn mangle(op: Op, stem: &str, result: Type, operand: Type) -> String {
    match op {
        Op::SCmp | Op::UCmp => format!("llvm.{stem}.{}.{}", result.mangled(), operand.mangled()),
        _ if stem.starts_with("amdgcn.") => format!("llvm.{stem}"),
        _ => format!("llvm.{stem}.{}", operand.mangled()),
    }
}
