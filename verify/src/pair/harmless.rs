//! What may stand beside a pair's instructions without changing what they compute.
//!
//! The functions are one block that touches no memory and calls only intrinsics, so they keep
//! every promise about memory, unwinding, recursion and termination.

/// A list of words.
pub struct Words(&'static str);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.split(' ').any(|it| it == word)
    }
}

/// The words of a type, other than `i8` and its like.
pub const TYPES: Words =
    Words("void ptr addrspace half bfloat float double fp128 x86_fp80 ppc_fp128");

pub const LITERALS: Words = Words("true false null undef poison zeroinitializer splat");

/// Before a function's result.
pub const LINKAGE: Words = Words(
    "external internal private linkonce_odr weak_odr available_externally dso_local \
     dso_preemptable default hidden protected dllexport ccc",
);

/// These say how values are passed, so they are harmless only if both functions have them.
pub const PASSING: Words = Words("zeroext signext inreg fastcc coldcc");

pub const ON_VALUES: Words = Words("noalias nofree readnone readonly writeonly");

pub const ON_FUNCTIONS: Words = Words(
    "unnamed_addr local_unnamed_addr comdat mustprogress nocallback nofree norecurse nosync \
     nounwind willreturn memory readnone readonly uwtable alwaysinline inlinehint noinline optnone \
     optsize minsize cold hot nonlazybind noredzone nomerge noimplicitfloat ssp sspstrong sspreq",
);

/// LLVM writes these on an intrinsic's declaration, and takes them from its own table whatever is
/// written there. Anywhere else they are promises.
pub const ON_DECLARATIONS: Words = Words("speculatable nocreateundeforpoison");

/// String attributes, with any value.
pub const KEYS: Words = Words(
    "target-cpu target-features tune-cpu frame-pointer min-legal-vector-width no-trapping-math \
     stack-protector-buffer-size probe-stack no-builtins no-jump-tables disable-tail-calls \
     branch-target-enforcement sign-return-address",
);

/// String attributes, if they are `"false"`.
pub const OFF: Words = Words(
    "unsafe-fp-math no-infs-fp-math no-nans-fp-math no-signed-zeros-fp-math approx-func-fp-math \
     less-precise-fpmad use-soft-float",
);

/// String attributes, if they are `"ieee"`.
pub const IEEE: Words = Words("denormal-fp-math denormal-fp-math-f32");

pub const ATTACHMENTS: Words =
    Words("!dbg !prof !unpredictable !annotation !nosanitize !srcloc !noalias !alias.scope");

pub const NAMED_METADATA: Words = Words(
    "!llvm.ident !llvm.dbg.cu !llvm.commandline !llvm.errno.tbaa !llvm.linker.options \
     !llvm.dependent-libraries",
);

pub const MODULE_FLAGS: [&str; 22] = [
    "wchar_size",
    "min_enum_size",
    "PIC Level",
    "PIE Level",
    "Code Model",
    "uwtable",
    "frame-pointer",
    "RtLibUseGOT",
    "direct-access-external-data",
    "Dwarf Version",
    "CodeView",
    "Debug Info Version",
    "debug-info-assignment-tracking",
    "SDK Version",
    "MaxTLSAlign",
    "target-abi",
    "riscv-isa",
    "SmallDataLimit",
    "cf-protection-branch",
    "cf-protection-return",
    "branch-target-enforcement",
    "sign-return-address",
];

/// The letters that start an entry of the data layout. The reader takes account of these.
pub const LAYOUT: Words = Words("e E m S P G A Fi Fn n ni a i f v p");
