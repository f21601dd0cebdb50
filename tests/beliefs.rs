//! What `peep opt` believes of globals, callees and attributes, and what it leaves alone.

mod common;

use common::peep;

#[track_caller]
fn check(folds: bool, module: &str) {
    let after = peep(&["opt"], module).ok();
    assert_eq!(after != module, folds, "{after}");
}

fn interposition(value: u8) -> String {
    format!(
        "!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"SemanticInterposition\", i32 {value}}}"
    )
}

#[test]
fn a_global_that_may_be_replaced_is_only_known_to_exist() {
    let questions = [
        "%r = load i32, ptr @t",
        "%c = icmp eq ptr @t, @u\n%r = zext i1 %c to i32",
        "%r = and i32 ptrtoint (ptr @t to i32), 3",
        "%c = icmp ult ptr @t, getelementptr (i8, ptr @t, i64 2)\n%r = zext i1 %c to i32",
    ];
    let cases = [
        ("", 0, true),
        ("weak_odr", 0, true),
        ("weak", 0, false),
        ("linkonce", 0, false),
        ("weak hidden", 1, false),
        ("", 1, false),
        ("dso_preemptable", 1, false),
        ("linkonce_odr", 1, false),
        ("dso_local", 1, true),
        ("hidden", 1, true),
        ("internal", 1, true),
    ];
    for question in questions {
        for (linkage, flag, folds) in cases {
            let flag = interposition(flag);
            let globals =
                format!("@t = {linkage} constant i32 5, align 4\n@u = internal global i32 0");
            check(
                folds,
                &format!("{globals}\ndefine i32 @f() {{\n{question}\nret i32 %r\n}}\n{flag}"),
            );
        }
    }
}

#[test]
fn an_absolute_symbol_may_be_null() {
    let long = "x".repeat(600);
    for (global, folds) in [
        ("declare void @g()".to_owned(), true),
        ("declare !absolute_symbol !0 void @g()".into(), false),
        (format!("@g = external global i8, !absolute_symbol !0, !other !{{!\"{long}\"}}"), false),
    ] {
        let body = "define i1 @f() {\n%c = icmp eq ptr @g, null\nret i1 %c\n}";
        check(folds, &format!("{global}\n{body}\n!0 = !{{i64 0, i64 9}}"));
    }
}

#[test]
fn a_callee_is_believed_only_of_a_call_that_suits_it() {
    let declared = "declare range(i8 0, 2) i8 @g(i8) #0";
    let defined = |linkage| format!("define {linkage} range(i8 0, 2) i8 @g(i8) #0 {{ ret i8 0 }}");
    let cases = [
        (declared.to_owned(), "i8 @g(i8 1)", true),
        (declared.into(), "i8 (i8) @g(i8 1)", true),
        (declared.into(), "i8 @g(i16 1)", false),
        (declared.into(), "i8 @g()", false),
        (declared.into(), "i8 (i8, ...) @g(i8 1)", false),
        (declared.into(), "fastcc i8 @g(i8 1)", false),
        (declared.replace("declare", "declare fastcc"), "fastcc i8 @g(i8 1)", true),
        (declared.into(), "i8 @g(i8 1) [ \"deopt\"() ]", false),
        (declared.into(), "i8 @g(i8 1) novel", false),
        (declared.into(), "i8 @g(i8 novel 1)", false),
        (declared.replace("(i8)", "(i8 novel)"), "i8 @g(i8 1)", false),
        (format!("{declared} novel(1)"), "i8 @g(i8 1)", false),
        (declared.replace("@g", "@llvm.g"), "i8 @llvm.g(i8 1)", false),
        (defined(""), "i8 @g(i8 1)", true),
        (defined("weak"), "i8 @g(i8 1)", false),
        (defined("") + &interposition(1), "i8 @g(i8 1)", false),
        (defined("dso_local") + &interposition(1), "i8 @g(i8 1)", true),
    ];
    for (callee, call, folds) in cases {
        // Its result, and then its effects.
        for rest in ["%c = icmp ult i8 %v, 2\nret i1 %c", "ret i1 true"] {
            let group = "attributes #0 = { nounwind willreturn memory(none) }";
            check(
                folds,
                &format!("{callee}\ndefine i1 @f() {{\n%v = call {call}\n{rest}\n}}\n{group}"),
            );
        }
    }
}

#[test]
fn what_is_stated_twice_is_not_believed_as_it_first_was() {
    let groups = "attributes #0 = { memory(none) }\nattributes #1 = { memory(write) }\n\
        attributes #2 = { memory(none) }\nattributes #2 = { cold }";
    for (effects, folds) in [
        ("#0", true),
        ("#0 #1", false),
        ("#2", false),
        ("readonly #1", false),
        ("memory(read) writeonly", false),
        ("memory(none) memory(readwrite)", false),
    ] {
        for [declared, called] in [[effects, ""], ["", effects]] {
            let function = format!("define void @f() {{\ncall void @g() {called}\nret void\n}}");
            let callee = format!("declare void @g() nounwind willreturn {declared}");
            check(folds, &format!("{callee}\n{function}\n{groups}"));
        }
    }
    let flushes = r#""denormal-fp-math"="preserve-sign""#;
    for (more, folds) in [("", true), (r#""denormal-fp-math"="ieee""#, false), ("#0", false)] {
        let sum = "%r = fadd float 0x36A0000000000000, 0x36A0000000000000\nret float %r";
        let group = r#"attributes #0 = { "denormal-fp-math"="ieee,preserve-sign" }"#;
        check(folds, &format!("define float @f() {flushes} {more} {{\n{sum}\n}}\n{group}"));
    }
    for (alignments, folds) in [("align 1, align 16", true), ("align 16, align 1", false)] {
        let low_bits = "%r = and i64 ptrtoint (ptr @g to i64), 15\nret i64 %r";
        check(
            folds,
            &format!("@g = global i8 0, {alignments}\ndefine i64 @f() {{\n{low_bits}\n}}"),
        );
    }
}

#[test]
fn an_intrinsic_is_what_llvm_defines_and_not_what_is_declared() {
    let module =
        |declared, body| format!("declare {declared}\ndefine i1 @f(float %x) {{\n{body}\n}}");
    let saturated = "%a = call i32 @llvm.fptosi.sat.i32.f32(float %x)";
    let bounded = format!("{saturated}\n%c = icmp ult i32 %a, 2\nret i1 %c");
    let unused = format!("{saturated}\nret i1 true");
    check(false, &module("range(i32 0, 2) i32 @llvm.fptosi.sat.i32.f32(float)", &*bounded));
    check(true, &module("i32 @llvm.fptosi.sat.i32.f32(float)", &unused));
    let trap = "call void @llvm.trap()\nret i1 true";
    check(false, &module("void @llvm.trap() nounwind willreturn memory(none)", trap));
    let other = "%a = call i32 @llvm.amdgcn.perm.i32(i32 1, i32 2, i32 3)\nret i1 true";
    check(false, &module("i32 @llvm.amdgcn.perm.i32(i32, i32, i32)", other));
}

#[test]
fn an_attribute_that_is_not_understood_may_mean_anything() {
    let (floats, integers) = ("fcmp oeq float 0x36A0000000000000, 0.0", "icmp eq i8 1, 2");
    let usual =
        r#"unnamed_addr nounwind uwtable "target-cpu"="x86-64" "no-builtin-abs" section "s""#;
    let cases = [
        (format!("i1 @f() {usual}"), true, true),
        ("internal fastcc noundef i1 @f(ptr captures(none) %p) gc \"erlang\"".into(), true, true),
        (r#"i1 @f() "amdgpu-ieee"="false""#.into(), false, true),
        ("i1 @f() denormal_fpenv(preservesign)".into(), false, false),
        ("i1 @f() #0".into(), false, false),
        ("novel i1 @f()".into(), false, false),
        ("i1 @f(i8 novel %x)".into(), false, false),
    ];
    for (header, folds_floats, folds_integers) in cases {
        for (compare, folds) in [(floats, folds_floats), (integers, folds_integers)] {
            let group = "attributes #0 = { novel }";
            check(folds, &format!("define {header} {{\n%c = {compare}\nret i1 %c\n}}\n{group}"));
        }
    }
}

#[test]
fn noundef_metadata_means_something_only_on_a_load() {
    for (source, folds) in
        [("load i8, ptr %p", true), ("call i8 %p()", false), ("ptrtoint ptr %p to i8", false)]
    {
        let body = format!("%a = {source}, !noundef !{{}}\n%b = freeze i8 %a\nret i8 %b");
        check(folds, &format!("define i8 @f(ptr %p) {{\n{body}\n}}"));
    }
}

#[test]
fn an_address_space_may_have_a_name() {
    for (entry, folds) in
        [("p2(far):32:32", true), ("p2(far):64:64", false), ("pu2(far):32:32", false)]
    {
        let (layout, ty) = (format!("e-m:e-{entry}-Fn32-S128-s0:64"), r#"ptr addrspace("far")"#);
        let body = format!("%a = getelementptr i8, {ty} %p, i64 4294967296\nret {ty} %a");
        check(
            folds,
            &format!("target datalayout = \"{layout}\"\ndefine {ty} @f({ty} %p) {{\n{body}\n}}"),
        );
    }
}

#[test]
fn literals_are_folded_as_the_function_flushes_them() {
    // The least normal `float` is 2^-126.
    let (halved, doubled) =
        ("fmul float 0xB810000000000000, 0.5", "fmul float 0xB800000000000000, 2.0");
    let for_f32 = r#""denormal-fp-math"="preserve-sign" "denormal-fp-math-f32"="ieee""#;
    let cases = [
        (r#""denormal-fp-math"="preserve-sign,ieee""#, halved, "ret float -0.0"),
        (r#""denormal-fp-math"="positive-zero,ieee""#, halved, "ret float 0.0"),
        (r#""denormal-fp-math"="ieee,preserve-sign""#, halved, "ret float 0xB800000000000000"),
        (r#""denormal-fp-math"="preserve-sign,ieee""#, doubled, "ret float 0xB810000000000000"),
        (r#""denormal-fp-math"="preserve-sign""#, doubled, "ret float -0.0"),
        (r#""denormal-fp-math-f32"="ieee,positive-zero""#, doubled, "ret float 0.0"),
        (for_f32, doubled, "ret float 0xB810000000000000"),
        (
            r#""denormal-fp-math"="preserve-sign""#,
            "fneg float 0xB800000000000000",
            "ret float 0x38",
        ),
        (r#""denormal-fp-math"="dynamic""#, doubled, "ret float %r"),
        (r#"strictfp "denormal-fp-math"="preserve-sign""#, doubled, "ret float %r"),
    ];
    for (attributes, line, expected) in cases {
        let module =
            format!("define float @f() {attributes} {{\n  %r = {line}\n  ret float %r\n}}\n");
        let after = peep(&["opt"], &module).ok();
        assert!(after.contains(expected), "{module}{after}");
    }
}

#[test]
fn a_float_is_in_no_class_that_is_ruled_out() {
    let [is_nan, is_infinite] = ["fcmp uno float %x, 0.0", "fcmp oeq float %x, 0x7FF0000000000000"];
    let is_negative = "fcmp olt float %x, 0.0";
    for (classes, test, folds) in [
        ("nan", is_nan, true),
        ("snan qnan", is_nan, true),
        ("qnan", is_nan, false),
        ("inf zero", is_nan, false),
        ("nan inf", is_infinite, true),
        ("ninf", is_infinite, false),
        ("ninf nnorm nsub", is_negative, true),
        ("ninf nnorm", is_negative, false),
        ("pinf pnorm psub", is_negative, false),
    ] {
        let (ty, rest) =
            (format!("nofpclass({classes}) float"), format!("%r = {test}\nret i1 %r\n}}\n"));
        check(folds, &format!("define i1 @f(float nofpclass({classes}) %x) {{\n{rest}"));
        check(
            folds,
            &format!("declare float @g()\ndefine i1 @f() {{\n%x = call {ty} @g()\n{rest}"),
        );
        check(
            folds,
            &format!("declare {ty} @g()\ndefine i1 @f() {{\n%x = call float @g()\n{rest}"),
        );
    }
}

#[test]
fn nothing_is_computed_from_undef_beside_a_symbol() {
    for (lane, folds) in [("null", true), ("undef", false), ("@undefined", true)] {
        let cast = format!("<2 x ptr> <ptr @g, ptr {lane}> to <2 x i128>");
        let bodies = [
            format!("%r = ptrtoint {cast}"),
            format!(
                "%z = zext <2 x i8> %x to <2 x i128>\n%r = add <2 x i128> %z, ptrtoint ({cast})"
            ),
        ];
        for body in bodies {
            let function =
                format!("define <2 x i128> @f(<2 x i8> %x) {{\n{body}\nret <2 x i128> %r\n}}\n");
            check(folds, &format!("@g = global i32 0\n@undefined = global i32 0\n{function}"));
        }
    }
}

#[test]
fn address_zero_beside_a_symbol_does_not_become_null() {
    let body = "%r = inttoptr <2 x i64> <i64 ptrtoint (ptr @g to i64), i64 0> to <2 x ptr>";
    check(
        false,
        &format!("@g = global i32 0\ndefine <2 x ptr> @f() {{\n{body}\nret <2 x ptr> %r\n}}\n"),
    );
}

#[test]
fn a_table_is_not_read_at_a_distance_that_wraps() {
    for (start, folds) in [(-32, true), (-29984, false)] {
        let module = format!(
            "target datalayout = \"e-p:16:16\"\n@t = constant [4096 x i32] zeroinitializer\n\
            define i1 @f(i16 %i) {{\n\
            %p = getelementptr nusw [32 x i8], ptr getelementptr (i8, ptr @t, i16 {start}), i16 %i\n\
            %v = load i32, ptr %p\n%c = icmp eq i32 %v, 1\nret i1 %c\n}}\n"
        );
        check(folds, &module);
    }
}

#[test]
fn a_dead_phi_gives_no_poison_to_a_call_that_forbids_it() {
    for (result, argument, is_dead) in
        [("", "", true), ("noundef", "", false), ("", "noundef", false)]
    {
        let module = format!(
            "define void @f(i8 %x, i8 %y, i1 %c) {{\nentry:\nbr label %loop\nloop:\n\
            %p = phi i8 [ %x, %entry ], [ %m, %loop ]\n\
            %m = call {result} i8 @llvm.umax.i8(i8 {argument} %p, i8 %y)\n\
            br i1 %c, label %loop, label %done\ndone:\nret void\n}}\n"
        );
        check(is_dead, &module);
    }
}
