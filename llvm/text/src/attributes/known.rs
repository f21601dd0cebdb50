//! The attributes of LLVM 22 that are known to leave the meaning of every instruction as it is.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

const KEYWORDS: &str = "alignstack allocalign allockind allocptr allocsize alwaysinline argmemonly \
    builtin byref byval captures cold coro_elide_safe coro_only_destroy_when_complete \
    dead_on_return dead_on_unwind disable_sanitizer_instrumentation elementtype \
    fn_ret_thunk_extern hot hybrid_patchable immarg inaccessiblemem_or_argmemonly \
    inaccessiblememonly initializes inlinehint inreg jumptable minsize mustprogress naked nest \
    noalias nobuiltin nocallback nocapture nocf_check nocreateundeforpoison nodivergencesource \
    noduplicate noext nofree noinline nomerge nonlazybind noprofile norecurse noredzone noreturn \
    nosanitize_bounds nosanitize_coverage nosync optdebug optforfuzzing optsize presplitcoroutine \
    returned returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress \
    sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime \
    sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack signext skipprofile \
    speculatable speculative_load_hardening sret ssp sspreq sspstrong swiftasync swiftself \
    uwtable vscale_range writable zeroext";

/// What else stands among a function's attributes.
const HEADER: &str = "addrspace available_externally comdat default dllexport dllimport \
    dso_preemptable linkonce_odr local_unnamed_addr weak_odr";

/// The calling conventions that do not end in `cc`.
const CONVENTIONS: &str = "aarch64_sme_preservemost_from_x0 aarch64_sme_preservemost_from_x1 \
    aarch64_sme_preservemost_from_x2 aarch64_sve_vector_pcs aarch64_vector_pcs amdgpu_cs \
    amdgpu_cs_chain amdgpu_cs_chain_preserve amdgpu_es amdgpu_gfx amdgpu_gfx_whole_wave amdgpu_gs \
    amdgpu_hs amdgpu_kernel amdgpu_ls amdgpu_ps amdgpu_vs ptx_device ptx_kernel spir_func spir_kernel";

const STRINGS: &str = "alloc-family alloc-variant-zeroed allow_direct_access_in_hot_patch_function \
    amdgpu-flat-work-group-size amdgpu-max-num-workgroups amdgpu-waves-per-eu approx-func-fp-math \
    backchain branch-protection-pauth-lr branch-target-enforcement \
    correctly-rounded-divide-sqrt-fp-math disable-tail-calls fentry-call fmv-features \
    frame-pointer guard_nocf guarded-control-stack indirect-tls-seg-refs inline-remark kcfi-target \
    less-precise-fpmad min-legal-vector-width modular-format no-builtins no-infs-fp-math \
    no-inline-line-tables no-jump-tables no-nans-fp-math no-signed-zeros-fp-math \
    no-stack-arg-probe no-trapping-math no_caller_saved_registers prefer-vector-width probe-stack \
    profile-sample-accurate reciprocal-estimates sample-profile-suffix-elision-policy split-stack \
    stack-probe-size stack-protector-buffer-size stackrealign target-abi target-cpu \
    target-features thunk trap-func-name tune-cpu uniform-work-group-size unsafe-fp-math \
    use-sample-profile use-soft-float vector-function-abi-variant warn-stack-size \
    zero-call-used-regs";

const STRING_FAMILIES: &str = "amdgpu-no- dontcall- function-in instrument-function- no-builtin- \
    no-frame-pointer-elim patchable-function ptrauth- sign-return-address wasm- xray-";

type Set = LazyLock<FxHashSet<&'static [u8]>>;

fn words(list: &'static str) -> impl Iterator<Item = &'static [u8]> {
    list.split(' ').map(str::as_bytes)
}

pub(super) fn is_keyword(word: &[u8]) -> bool {
    static ALL: Set = LazyLock::new(|| words(KEYWORDS).chain(words(HEADER)).collect());
    ALL.contains(word)
}

pub(super) fn is_convention(word: &[u8]) -> bool {
    matches!(word, [.., b'c', b'c'] | [b'c', b'c', b'0'..=b'9', ..])
        || words(CONVENTIONS).any(|known| known == word)
}

/// Whether a string attribute is known to leave float arithmetic as IEEE has it.
pub fn is_string(key: &[u8]) -> bool {
    static ALL: Set = LazyLock::new(|| words(STRINGS).collect());
    ALL.contains(key) || words(STRING_FAMILIES).any(|prefix| key.starts_with(prefix))
}
