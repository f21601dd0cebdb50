//! The intrinsics that are known by name.

use ops::{Op, Spelling};

use crate::function::RecordKind;

/// What a call of a function means. LLVM puts an intrinsic's own attributes in place of those that
/// its declaration has, so this is all that is believed of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    /// No intrinsic.
    Ordinary,
    /// An intrinsic that may have any effect, and ask anything of its operands' form.
    Unknown,
    Computed(Op),
    Assume,
    Lifetime,
    /// The constrained `fma` or `fmuladd`.
    ConstrainedFma,
    /// It has no effect, and may be a plain instruction where its last argument is a literal.
    Disguised(Disguise),
    /// It has no effect.
    Pure,
    /// It has effects, and takes any operands.
    Plain,
    /// It takes any variable for an operand, but only some constants.
    Bounded,
    /// The old form of a debug record.
    Debug(RecordKind),
}

/// What a target's intrinsic does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Disguise {
    /// It shifts all lanes by one number.
    Shift(Op),
    /// x86's `pshufb`.
    ByteShuffle,
    /// AArch64's `tbl`, in one table or in two.
    Lookup(u8),
}

const PURE: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh sincos modf exp exp2 \
    exp10 log log2 log10 pow powi frexp lround llround lrint llrint \
    canonicalize sdiv.fix udiv.fix \
    expect expect.with.probability vscale stepvector objectsize is.constant threadlocal.address \
    strip.invariant.group load.relative get.active.lane.mask masked.load masked.gather \
    matrix.multiply matrix.transpose vector.extract vector.insert vector.interleave2 \
    vector.deinterleave2";
const PLAIN: &str = "memcpy memcpy.inline memmove memset memset.inline masked.store masked.scatter \
    prefetch fake.use";

fn disguised_aarch64(stem: &str) -> Option<Disguise> {
    match stem.strip_prefix("aarch64.neon.")? {
        "tbl1" => Some(Disguise::Lookup(1)),
        "tbl2" => Some(Disguise::Lookup(2)),
        _ => None,
    }
}

fn disguised_x86(name: &str) -> Option<Disguise> {
    let (extension, rest) = name.strip_prefix("x86.")?.split_once('.')?;
    let sizes = [".128", ".256", ".512"];
    let stem = sizes.iter().find_map(|size| rest.strip_suffix(size)).unwrap_or(rest);
    match (extension, stem.split_once('.')?) {
        ("sse2" | "avx2" | "avx512", ("pslli", "w" | "d" | "q")) => Some(Disguise::Shift(Op::Shl)),
        ("sse2" | "avx2" | "avx512", ("psrli", "w" | "d" | "q")) => Some(Disguise::Shift(Op::LShr)),
        ("sse2" | "avx2" | "avx512", ("psrai", "w" | "d" | "q")) => Some(Disguise::Shift(Op::AShr)),
        ("ssse3" | "avx2" | "avx512", ("pshuf", "b")) => Some(Disguise::ByteShuffle),
        _ => None,
    }
}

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
    let is_among = |list: &str, stem| list.split(' ').any(|known| known == stem);
    Some(match (Op::ALL.iter().find(is_it), stem) {
        // An intrinsic of one type has no suffix, and with one the name is another's.
        (Some(_), _) if stem.starts_with("amdgcn.") && stem != name => Meaning::Unknown,
        (Some(&op), _) => Meaning::Computed(op),
        _ if name == "assume" => Meaning::Assume,
        (_, "experimental.constrained.fma" | "experimental.constrained.fmuladd") => {
            Meaning::ConstrainedFma
        }
        _ if stem.starts_with("lifetime.") => Meaning::Lifetime,
        _ if let Some(kind) = name.strip_prefix("dbg.").and_then(RecordKind::named) => {
            Meaning::Debug(kind)
        }
        _ if let Some(disguise) = disguised_x86(name) => Meaning::Disguised(disguise),
        _ if let Some(disguise) = disguised_aarch64(stem) => Meaning::Disguised(disguise),
        _ if is_among(PURE, stem) => Meaning::Pure,
        _ if is_among(PLAIN, stem) => Meaning::Plain,
        _ if stem.starts_with("matrix.column.major.") || stem.contains(".element.unordered.") => {
            Meaning::Bounded
        }
        _ => Meaning::Unknown,
    })
}
