//! The combiner relies on no meaning that LangRef, Alive2 or a back end denies.

mod common;

use common::peep;

/// What `peep opt` makes of a function that returns `%r`, with `; ` between its instructions.
fn optimised(result: &str, arguments: &str, body: &str) -> String {
    let body = body.replace("; ", "\n  ");
    let text = format!("define {result} @f({arguments}) {{\n  {body}\n  ret {result} %r\n}}\n");
    peep(&["opt"], text).ok()
}

#[test]
fn the_greater_of_two_zeros_may_be_negative() {
    let keeps_fabs = |op| {
        let body = format!(
            "%k = uitofp i1 %c to float; %m = call nnan float @llvm.{op}.f32(float %k, float %x); \
             %r = call float @llvm.fabs.f32(float %m)"
        );
        optimised("float", "i1 %c, float %x", &body).contains("@llvm.fabs")
    };
    assert_eq!(["maxnum", "maximum"].map(keeps_fabs), [true, false]);
}

#[test]
fn only_a_quiet_nan_is_known_to_lose() {
    for other in ["%x", "1.0"] {
        let stays = |nan| {
            let body = format!("%r = call half @llvm.minnum.f16(half {other}, half {nan})");
            optimised("half", "half %x", &body).contains("@llvm.minnum")
        };
        assert_eq!(["0xH7C01", "0xH7E01"].map(stays), [true, false], "{other}");
    }
}

#[test]
fn a_fixed_point_product_is_not_run_on_the_arm_that_is_not_taken() {
    let body = "%s = select i1 %c, i8 %x, i8 1; %r = call i8 @llvm.umul.fix.i8(i8 %s, i8 3, i32 0)";
    let text = optimised("i8", "i1 %c, i8 %x", body);
    assert!(text.contains("@llvm.umul.fix.i8(i8 %s,"), "{text}");
}

#[test]
fn a_splat_becomes_insertions_only_if_it_is_not_undef() {
    let body = "%i = insertelement <4 x i8> poison, i8 %x, i32 0; \
        %s = shufflevector <4 x i8> %i, <4 x i8> poison, <4 x i32> zeroinitializer; \
        %r = shufflevector <4 x i8> %s, <4 x i8> %v, <4 x i32> <i32 0, i32 1, i32 6, i32 7>";
    let insertions = |x| {
        optimised("<4 x i8>", &format!("{x}, <4 x i8> %v"), body).matches("insertelement").count()
    };
    assert_eq!(["i8 %x", "i8 noundef %x"].map(insertions), [1, 2]);
}

#[test]
fn a_licence_does_not_spread_over_an_instruction_that_lacks_it() {
    for (inner, built) in [("", "fadd nnan half"), ("contract", "fadd nnan contract half")] {
        let body = format!("%n = fneg {inner} half %y; %r = fsub nnan contract half %x, %n");
        let text = optimised("half", "half %x, half %y", &body);
        assert!(text.contains(built), "{text}");
    }
}

/// Each fold is named with a body in which it fires, unless `FLAG` is `nsz`.
#[test]
fn no_fold_makes_anew_a_choice_that_others_have_seen() {
    let turns = "call void (...) @use(TYPE %r); br i1 %c, label %l, label %o; o:";
    let forks = "br i1 %c, label %t, label %j; t:; br label %j; j:";
    for (fold, ty, body) in [
        (
            "out_of_phi",
            "float",
            format!(
                "%a = fneg FLAG float %x; %b = fneg FLAG float %y; br label %l; l:; {forks}; \
                 %r = phi float [ %a, %l ], [ %b, %t ]; {turns}"
            ),
        ),
        (
            "merge_shuffles",
            "<2 x float>",
            format!(
                "%a = fneg FLAG <2 x float> %v; %b = fneg FLAG float %y; br label %l; l:; \
                 %r = insertelement <2 x float> %a, float %b, i64 0; {turns}"
            ),
        ),
        (
            "select_to_phi",
            "float",
            format!(
                "{forks}; %p = phi FLAG float [ %x, %t ], [ %y, %e ]; call void (...) @use(float %p); \
                 %r = select i1 %c, float %p, float 1.0"
            ),
        ),
        (
            "extract_inserted",
            "float",
            "%a = insertvalue [1 x float] poison, float %x, 0; %b = insertvalue [1 x float] poison, float %y, 0; \
             %s = select FLAG i1 %c, [1 x float] %a, [1 x float] %b; call void (...) @use([1 x float] %s); \
             %r = extractvalue [1 x float] %s, 0"
                .into(),
        ),
    ] {
        for flag in ["", "nsz"] {
            let body = body.replace("FLAG", flag).replace("TYPE", ty).replace("; ", "\n");
            let module = format!(
                "declare void @use(...)\ndefine {ty} @f(i1 %c, float %x, float %y, <2 x float> %v) {{\n\
                 e:\n{body}\nret {ty} %r\n}}\n"
            );
            let run = peep(&["opt", "--stats"], module);
            assert_eq!((run.code, run.err.contains(fold)), (Some(0), flag.is_empty()), "{fold} {flag}");
        }
    }
}
