//! The words whose meanings are known. Any other is refused by name.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

pub struct Words(LazyLock<FxHashSet<&'static str>>);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident = $list:literal;)*) => {$(
        $(#[$doc])*
        pub static $name: Words = Words(LazyLock::new(|| $list.split_whitespace().collect()));
    )*};
}

words! {
    /// Before a function's result or a variable's type.
    LINKAGE = "external internal private linkonce_odr weak_odr available_externally dso_local
        dso_preemptable default hidden protected dllexport dllimport ccc weak linkonce common
        extern_weak appending";
    /// Another definition may take the place of one with such a linkage.
    REPLACEABLE = "weak linkonce common extern_weak appending externally_initialized";
    /// These say how a value is passed, so both sides must have them.
    PASSING = "zeroext signext noext inreg byval byref sret inalloca preallocated elementtype nest
        swiftself swiftasync swifterror alignstack cc ptx_kernel ptx_device spir_func spir_kernel
        amdgpu_kernel amdgpu_ps amdgpu_vs amdgpu_gs amdgpu_cs amdgpu_gfx";
    /// What is promised of a value. The target may not promise more than the source does.
    OF_VALUES = "noalias nofree readnone readonly writeonly nocapture captures writable returned
        dead_on_unwind dead_on_return initializes allocalign allocptr immarg";
    /// What a function promises, and keeps if it has no loop, call or access to memory.
    OF_EFFECTS = "mustprogress nocallback nofree norecurse nosync nounwind willreturn memory readnone
        readonly writeonly argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly";
    /// What else a function or a call promises.
    OF_FUNCTIONS = "noreturn speculatable nocreateundeforpoison allockind allocsize vscale_range builtin
        \"alloc-family\" \"alloc-variant-zeroed\"";
    /// These change what a function or a call does, so both sides must have them.
    SETTINGS = "null_pointer_is_valid strictfp convergent returns_twice personality gc nobuiltin
        \"no-builtins\" \"denormal-fp-math\" \"denormal-fp-math-f32\"";
    /// These guide the compiler, and have no bearing on what is computed.
    HINTS = "unnamed_addr local_unnamed_addr comdat section partition align alignstack uwtable alwaysinline
        inlinehint noinline optnone optsize optdebug minsize cold hot nonlazybind noredzone nomerge
        noduplicate noimplicitfloat ssp sspstrong sspreq safestack shadowcallstack nocf_check
        noprofile skipprofile sanitize_address sanitize_hwaddress sanitize_memory sanitize_thread
        sanitize_memtag nosanitize_bounds nosanitize_coverage disable_sanitizer_instrumentation
        \"target-cpu\" \"target-features\" \"tune-cpu\" \"frame-pointer\" \"min-legal-vector-width\"
        \"prefer-vector-width\" \"no-trapping-math\" \"stack-protector-buffer-size\" \"probe-stack\"
        \"no-jump-tables\" \"disable-tail-calls\" \"branch-target-enforcement\"
        \"sign-return-address\" \"function-inline-cost-multiplier\" \"uniform-work-group-size\"
        \"correctly-rounded-divide-sqrt-fp-math\" \"no-frame-pointer-elim\" \"no-frame-pointer-elim-non-leaf\"";
    /// These are hints if they are `"false"`.
    OFF = "\"unsafe-fp-math\" \"no-infs-fp-math\" \"no-nans-fp-math\" \"no-signed-zeros-fp-math\"
        \"approx-func-fp-math\" \"less-precise-fpmad\" \"use-soft-float\"";
    /// Attachments that have no bearing on what is computed.
    REMARKS = "!dbg !prof !unpredictable !annotation !nosanitize !srcloc !nontemporal !DIAssignID
        !heapallocsite !type !func_sanitize !kcfi_type !make.implicit !irr_loop";
    /// Attachments that have a meaning, or that the target may have only where the source does.
    ATTACHMENTS = "!range !nonnull !noundef !align !nofpclass !dereferenceable !dereferenceable_or_null
        !fpmath !tbaa !tbaa.struct !noalias !alias.scope !invariant.load !invariant.group !llvm.loop
        !llvm.access.group !llvm.mem.parallel_loop_access !callees !noalias.addrspace";
    NAMED_METADATA = "!llvm.ident !llvm.dbg.cu !llvm.commandline !llvm.errno.tbaa !llvm.linker.options
        !llvm.dependent-libraries !llvm.module.flags";
    /// With a `_` for each space.
    MODULE_FLAGS = "wchar_size min_enum_size PIC_Level PIE_Level Code_Model uwtable frame-pointer RtLibUseGOT
        direct-access-external-data Dwarf_Version CodeView Debug_Info_Version SDK_Version MaxTLSAlign
        debug-info-assignment-tracking target-abi riscv-isa SmallDataLimit cf-protection-branch
        cf-protection-return branch-target-enforcement sign-return-address sign-return-address-all
        sign-return-address-with-bkey EnableSplitLTOUnit ThinLTO";
    ARITHMETIC = "sin cos tan asin acos atan atan2 sinh cosh tanh sincos modf exp exp2 exp10 log log2 log10
        pow powi frexp canonicalize matrix.multiply lround llround lrint llrint";
    PURE = "vscale stepvector objectsize is.constant
        threadlocal.address strip.invariant.group get.active.lane.mask matrix.transpose
        vector.extract vector.insert vector.interleave2 vector.deinterleave2 vector.splice";
    /// Each also stands for its forms that end in `f`, `l` or `_unlocked`.
    LIBRARY = "abs labs llabs acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf erfc
        exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmaximum_num fminimum_num fmod frexp hypot ilogb
        ldexp lgamma log log10 log1p log2 logb modf nan nearbyint nextafter nexttoward pow remainder remquo
        rint lrint llrint round lround llround roundeven scalbln scalbn sin sincos sinh sinpi cospi sqrt tan
        tanh tgamma trunc aligned_alloc calloc free malloc memalign posix_memalign realloc reallocarray valloc
        pvalloc vec_calloc vec_free vec_malloc vec_realloc atof atoi atol atoll bcmp bcopy bzero exit abort
        ffs ffsll fls flsll isascii isdigit toascii htonl htons ntohl ntohs memccpy memchr memcmp memcpy
        memmove mempcpy memrchr memset memset_pattern16 stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll
        strcpy strcspn strdup strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen
        strpbrk strrchr strspn strstr strtod strtof strtok strtol strtold strtoll strtoul strtoull strxfrm
        wcslen wcsnlen printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf iprintf siprintf
        fiprintf puts putc putchar fputc fputs fwrite fread fgetc fgets getc getchar fopen fclose perror";
}

/// Whether an intrinsic, named with no prefix or types, only computes a result from its operands.
pub fn is_pure_intrinsic(stem: &str) -> bool {
    PURE.has(stem) || is_arithmetic_intrinsic(stem)
}

/// Whether it is one of those that compute on floats, and may choose among results.
pub fn is_arithmetic_intrinsic(stem: &str) -> bool {
    ARITHMETIC.has(stem)
}

/// Whether it is of a kind that may depend on which threads run it together.
pub fn may_be_convergent(stem: &str) -> bool {
    let kinds = ["amdgcn.", "nvvm.", "spv.", "dx.", "experimental.convergence."];
    kinds.iter().any(|kind| stem.starts_with(kind))
}

/// Whether a compiler may know what a function of this name does.
pub fn is_library_function(name: &str) -> bool {
    let stems = ["", "f", "l", "_unlocked"].map(|suffix| name.strip_suffix(suffix));
    ["__", "_Zn", "_Zd", "??", "llvm."].iter().any(|prefix| name.starts_with(prefix))
        || stems.into_iter().flatten().any(|stem| LIBRARY.has(stem))
}
