//! The rule library. Every rule in it is proved by `cargo test`.
//!
//! [`Library`] serves any host. With the feature `llvm`, it comes compiled for LLVM IR:
//!
//! ```
//! # #[cfg(feature = "llvm")] {
//! let text = "define i8 @f(i8 %x) {\n  %r = sub i8 %x, %x\n  ret i8 %r\n}\n";
//! let module = llvm_text::Module::parse(text.as_bytes())?;
//! let output = module.rewrite(1, combiner_runtime::Combiner::new, |combiner, function| {
//!     combiner.run(function, patterns::for_llvm());
//! })?;
//! assert_eq!(output.to_bytes(), b"define i8 @f(i8 %x) {\n  ret i8 0\n}\n");
//! # }
//! # Ok::<(), llvm_text::Error>(())
//! ```

rules_macro::rules! {
    /// The built-in rules: first those that build nothing, then the others by topic, then the
    /// mined ones, then those that only add flags, and last those with contracts.
    pub struct Library = [
        "rules/icmp_bounds.opt",
        "rules/simplify_arith.opt",
        "rules/simplify_bits.opt",
        "rules/simplify_shift.opt",
        "rules/simplify_icmp.opt",
        "rules/simplify_logic.opt",
        "rules/simplify_select.opt",
        "rules/simplify_intrinsic.opt",
        "rules/simplify_cast.opt",
        "rules/simplify_float.opt",
        "rules/add_constant.opt",
        "rules/add.opt",
        "rules/add_scaled.opt",
        "rules/sub.opt",
        "rules/sub_bits.opt",
        "rules/sub_scaled.opt",
        "rules/pointer_difference.opt",
        "rules/mul.opt",
        "rules/div.opt",
        "rules/and.opt",
        "rules/or.opt",
        "rules/xor.opt",
        "rules/bitwise_three.opt",
        "rules/bitwise.opt",
        "rules/shift_twice.opt",
        "rules/shift.opt",
        "rules/overflow.opt",
        "rules/icmp_canonical.opt",
        "rules/icmp_sum.opt",
        "rules/icmp_product.opt",
        "rules/icmp_quotient.opt",
        "rules/icmp_overflow.opt",
        "rules/icmp_xor.opt",
        "rules/icmp_mask.opt",
        "rules/icmp_bits.opt",
        "rules/icmp_shift_constant.opt",
        "rules/icmp_shift.opt",
        "rules/icmp_cast.opt",
        "rules/shared_wide_product.opt",
        "rules/icmp_select.opt",
        "rules/icmp_range.opt",
        "rules/logic.opt",
        "rules/logic_xor.opt",
        "rules/logical.opt",
        "rules/address.opt",
        "rules/index.opt",
        "rules/cast.opt",
        "rules/bitcast.opt",
        "rules/saturate.opt",
        "rules/select_minmax.opt",
        "rules/minmax.opt",
        "rules/bitcount.opt",
        "rules/funnel.opt",
        "rules/select_condition.opt",
        "rules/select.opt",
        "rules/fcmp.opt",
        "rules/float_class.opt",
        "rules/float.opt",
        "rules/float_cast.opt",
        "rules/fast_math.opt",
        "rules/select_whole.opt",
        "rules/vector.opt",
        "rules/reduction.opt",
        "rules/freeze.opt",
        "rules/mined_arith.opt",
        "rules/mined_compare.opt",
        "rules/mined_select.opt",
        "rules/flags.opt",
        "rules/negated.opt",
        "rules/inverted.opt",
        "rules/resized.opt",
        "rules/demanded_bits.opt",
        "rules/demanded.opt",
        "rules/assumed_condition.opt",
        "rules/merge_ranges.opt",
        "rules/masks.opt",
        "rules/equal_arm.opt",
        "rules/choice.opt",
        "rules/switch_condition.opt",
        "rules/tested.opt",
        "rules/guarded_use.opt",
        "rules/phi.opt",
    ];
}

/// [`Library`] for LLVM IR. It is compiled here, so a crate that calls this does not compile it again.
#[cfg(feature = "llvm")]
#[inline(never)]
pub fn for_llvm() -> &'static (dyn for<'m> combiner_runtime::Rules<llvm_text::Function<'m>> + Sync)
{
    &Library
}

/// Runs `combiner` on a function of LLVM IR. It is compiled here, so that the driver, the folds and
/// the library share one copy of the analyses, which is a good part of what the processor caches.
#[cfg(feature = "llvm")]
#[doc(hidden)]
#[inline(never)]
pub fn combine<'m>(
    combiner: &mut combiner_runtime::Combiner<llvm_text::Value>,
    function: &mut llvm_text::Function<'m>,
    rules: &dyn combiner_runtime::Rules<llvm_text::Function<'m>>,
    observer: Option<&mut dyn combiner_runtime::Observer>,
) -> combiner_runtime::Outcome {
    match observer {
        Some(observer) => combiner.run_observed(function, rules, observer),
        None => combiner.run(function, rules),
    }
}
