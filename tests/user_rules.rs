//! A user's rule may be proved, and yet be wrong or invalid in some places. It does not fire there.

mod common;

use std::io::Write;

use common::{Run, peep};

/// Whether these rules alone change a function. `; ` parts the lines of both.
#[track_caller]
fn fires(rules: &str, signature: &str, body: &str) -> bool {
    fires_with(&["--no-builtin"], rules, signature, body)
}

#[track_caller]
fn fires_with(options: &[&str], rules: &str, signature: &str, body: &str) -> bool {
    let stats = run(options, rules, signature, body).err;
    stats.lines().any(|line| line.split_whitespace().nth(1) == Some("own"))
}

#[track_caller]
fn run(options: &[&str], rules: &str, signature: &str, body: &str) -> Run {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "Name: own\n{}\n", rules.replace("; ", "\n")).unwrap();
    let module = format!(
        "@g = global [4 x i8] zeroinitializer\ndeclare void @use(...)\n\
         define {signature} {{\n{}\n}}\n!0 = !{{i32 0, i32 10}}\n!1 = !{{float 2.5}}\n",
        body.replace("; ", "\n")
    );
    let path = file.path().to_str().unwrap();
    let run = peep(&[&["opt", "--unproved", "--stats", "--rules", path], options].concat(), module);
    assert_eq!(run.code, Some(0), "{}", run.err);
    run
}

#[test]
fn no_call_is_built_with_a_literal_that_llvm_refuses() {
    let class = "%n = fneg float %x; %r = call i1 @llvm.is.fpclass.f32(float %n, i32 3); ret i1 %r";
    let product = "%r = mul i8 %x, 3; ret i8 %r";
    for (signature, body, rule, greatest) in [
        ("i1 @f(float %x)", class, "is_fpclass (fneg %x), C; =>; %r = is_fpclass %x,", 1023),
        ("i8 @f(i8 %x)", product, "mul %x, C; =>; %r = umul_fix %x, C,", 8),
        ("i8 @f(i8 %x)", product, "mul %x, C; =>; %r = smul_fix_sat %x, C,", 7),
    ] {
        assert!(fires(&format!("%r = {rule} {greatest}"), signature, body), "{rule}");
        assert!(!fires(&format!("%r = {rule} {}", greatest + 1), signature, body), "{rule}");
    }
}

#[test]
fn what_llvm_has_only_on_scalars_is_not_built_on_vectors() {
    let choice = "%r = select %c, (extractvalue %p, 0), (extractvalue %q, 0); =>; \
                  %r = extractvalue (select %c, %p, %q), 0";
    let swap = "%r = bswap i32 %x; =>; %r = amdgcn_perm 0, %x, 0x00010203";
    for (int, bit, is_scalar) in [("i32", "i1", true), ("<2 x i32>", "<2 x i1>", false)] {
        let pair = format!("{{{int}, {bit}}}");
        let body = format!(
            "%a = extractvalue {pair} %p, 0; %b = extractvalue {pair} %q, 0; \
             %r = select {bit} %c, {int} %a, {int} %b; ret {int} %r"
        );
        let signature = format!("{int} @f({bit} %c, {pair} %p, {pair} %q)");
        assert_eq!(fires(choice, &signature, &body), is_scalar);
        let body = format!("%r = call {int} @llvm.bswap({int} %x); ret {int} %r");
        assert_eq!(fires(swap, &format!("{int} @f({int} %x)"), &body), is_scalar);
    }
}

#[test]
fn a_choice_does_not_move_into_a_loop() {
    for (ty, rule, chooser, user) in [
        (
            "i8",
            "freeze %x; %r = xor %f, C; =>; %r = freeze (xor %x, C)",
            "freeze i8 %x",
            "xor i8 %f, 5",
        ),
        (
            "float",
            "fmul %x, C; %r = fneg %f; =>; %r = fmul %x, (fneg C)",
            "fmul float %x, 2.0",
            "fneg float %f",
        ),
    ] {
        let rule = format!("Pre: hasOneUse(%f); %f = {rule}");
        let signature = format!("void @f({ty} %x, i1 %c)");
        let rest = format!(
            "%r = {user}; call void (...) @use({ty} %r); br i1 %c, label %l, label %e; e:; ret void"
        );
        assert!(fires(&rule, &signature, &format!("br label %l; l:; %f = {chooser}; {rest}")));
        assert!(!fires(&rule, &signature, &format!("%f = {chooser}; br label %l; l:; {rest}")));
    }
}

/// Without its clause each case is refuted, and only shows that all else matches.
#[test]
fn a_case_does_not_choose_anew_what_its_asker_keeps() {
    for (clause, fires_there) in [("Pre: hasOneUse(%f)", false), ("Pre: true", true)] {
        let joined =
            format!("{clause}; %f = freeze %c; %r = joined(%f, true, false); =>; %r = freeze %c");
        let body = "e:; %f = freeze i1 %c; br i1 %f, label %a, label %j; a:; br label %j; j:; \
                    %r = phi i1 [ true, %a ], [ false, %e ]; ret i1 %r";
        // Only a fold asks this.
        assert_eq!(fires_with(&[], &joined, "i1 @f(i1 %c)", body), fires_there);
        let negated = format!(
            "%r = not (add %v, -1); =>; %r = negated(%v); ; Name: case; {clause}; \
             %f = freeze (neg %x); %r = negated(%f); =>; %r = freeze %x"
        );
        let body = "%n = sub i8 0, %x; %f = freeze i8 %n; %a = add i8 %f, -1; %r = xor i8 %a, -1; \
                    call void (...) @use(i8 %a); ret i8 %r";
        assert_eq!(fires(&negated, "i8 @f(i8 %x)", body), fires_there);
    }
}

/// Each rule keeps the first of two like values, and drops whatever else that one says.
#[test]
fn a_value_stands_for_another_only_if_all_that_it_says_can_be_dropped() {
    let shift = "call <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32> %x, i32 1)";
    let reverse = "<4 x float> @llvm.vector.reverse(<4 x float> %x)";
    for (source, ty, plain, said) in [
        ("shl %x, C", "<4 x i32>", shift.to_owned(), format!("{shift}, !range !0")),
        ("shl %x, C", "<4 x i32>", shift.to_owned(), format!("{shift}, !r\\61nge !0")),
        ("reverse %x", "<4 x float>", format!("call {reverse}"), format!("call nnan {reverse}")),
        (
            "fdiv %x, %x",
            "float",
            "fdiv float %x, %x".into(),
            "fdiv float %x, %x, !fpmath !1".into(),
        ),
    ] {
        let lanes = if source.starts_with("reverse") { "reverse <4 x float> %x" } else { source };
        let rule =
            format!("%a = {lanes}; %r = select i1 %c, %a, ({source}); =>; %a -= all; %r = %a");
        let bit = if source.starts_with("shl") { "<4 x i1>" } else { "i1" };
        let signature = format!("{ty} @f({bit} %c, {ty} %x)");
        let rest = format!("%b = {plain}; %r = select {bit} %c, {ty} %a, {ty} %b; ret {ty} %r");
        assert!(fires(&rule, &signature, &format!("%a = {plain}; {rest}")), "{plain}");
        assert!(!fires(&rule, &signature, &format!("%a = {said}; {rest}")), "{said}");
    }
    let rule = "%a = gep %p, C; %r = select %c, %a, (gep %p, C); =>; %a -= all; %r = %a";
    let rest = "ptr getelementptr (i8, ptr @g, i64 100); ret ptr %r";
    let inline = "%r = select i1 %c, ptr getelementptr inbounds (i8, ptr @g, i64 100)";
    assert!(!fires(rule, "ptr @f(i1 %c)", &format!("{inline}, {rest}")));
    let listed = "%a = getelementptr inbounds i8, ptr %p, i64 100; %b = getelementptr i8, ptr %p, i64 100; \
                  %r = select i1 %c, ptr %a, ptr %b; ret ptr %r";
    assert!(fires(rule, "ptr @f(i1 %c, ptr %p)", listed));
}

/// The case can be read in 128 ways at each level, and each asks the next level again.
#[test]
fn a_search_that_must_fail_ends() {
    let rules = "%r = sub %z, %s; =>; %r = add %z, negated(%s); ; Name: case; \
                 %c = icmp P (add (mul %a, %b), (mul %d, %e)), (add (mul %f, %g), (mul %h, %i)); \
                 %r = negated(select %c, %x, %y); =>; %r = select %c, negated(%x), negated(%y)";
    let mut body = String::from(
        "%p = mul i32 %x, %y; %q = mul i32 %x, %s0; %t = add i32 %p, %q; %w = add i32 %q, %p; ",
    );
    for level in 1..=6 {
        body += &format!(
            "%c{level} = icmp slt i32 %t, %w; \
             %s{level} = select i1 %c{level}, i32 %s{}, i32 %y; ",
            level - 1
        );
    }
    body += "%r = sub i32 %x, %s6; ret i32 %r";
    assert!(!fires(rules, "i32 @f(i32 %x, i32 %y, i32 %s0)", &body));
}

/// With the other lane's `C`, the first lane would divide by 16 * 16, which is 0.
#[test]
fn a_lane_does_not_trap_on_the_constants_of_another() {
    let rule = "%r = udiv i8 %k, (mul nuw (mul nuw %w, %y), C); =>; \
                %r = udiv (udiv %k, (mul %y, C)), %w";
    for (factor, is_safe) in [(8, true), (16, false)] {
        let body = format!(
            "%a = mul nuw <2 x i8> %w, <i8 16, i8 1>; %b = mul nuw <2 x i8> %a, <i8 1, i8 {factor}>; \
             %r = udiv <2 x i8> <i8 100, i8 100>, %b; ret <2 x i8> %r"
        );
        assert_eq!(fires(rule, "<2 x i8> @f(<2 x i8> %w)", &body), is_safe);
    }
}

#[test]
fn what_may_be_inexact_does_not_stand_for_what_was_exact() {
    let source = "%d = fdiv (uitofp i8 %x to float), 41.0; %q = fptoui %d to i8; \
                  %r = select %c, %q, (udiv %x, 41); =>";
    let body = "%u = uitofp i8 %x to float; %d = fdiv arcp float %u, 41.0; %q = fptoui float %d to i8; \
                %e = udiv i8 %x, 41; %r = select i1 %c, i8 %q, i8 %e; ret i8 %r";
    for target in ["%r = %q", "%r = fptoui (fdiv fmf(%d) (uitofp %x to float), 41.0) to i8"] {
        let out =
            run(&["--no-builtin"], &format!("{source}; {target}"), "i8 @f(i1 %c, i8 %x)", body).out;
        assert!(out.contains("fdiv float") && !out.contains("select"), "{out}");
    }
}

#[test]
fn an_undef_that_a_freeze_has_read_is_not_read_again_to_suit() {
    let rule = "Pre: trueImpliesTrue(%b, %a); %r = or %a, (freeze i1 %b); =>; %r = %a";
    let body = "%b = icmp ult i8 %x, 5; %a = icmp ult i8 %x, 9; %f = freeze i1 %b; \
                call void (...) @use(i1 %f); %r = or i1 %a, %f; ret i1 %r";
    assert!(fires(rule, "i1 @f(i8 noundef %x)", body));
    assert!(!fires(rule, "i1 @f(i8 %x)", body));
}

#[test]
fn a_plan_that_shares_much_is_not_walked_as_a_tree() {
    let squares = |name: &str, ty: &str| -> String {
        let square = |at| format!("%{name}{at} = mul {ty} %{name}{0}, %{name}{0}; ", at - 1);
        (1..=40).map(square).collect()
    };
    let body = format!(
        "%d0 = add i8 %z, 1; {}%b = icmp ult i8 %x, 5; %a = icmp ult i8 %x, 9; \
         %o = or i1 %a, %b; %r = select i1 %o, i8 %d40, i8 %z; ret i8 %r",
        squares("d", "i8")
    );
    let source = format!(
        "%d0 = add i8 %z, 1; {}%o = or %a, %b; %r = select %o, %d40, %z; =>",
        squares("d", "")
    );
    let coupled = format!("Pre: trueImpliesTrue(%b, %a); {source}; %r = select %a, %d40, %z");
    let rebuilt =
        format!("{source}; %e0 = add %z, 1; {}%r = select %o, %e40, %z", squares("e", ""));
    for rule in [coupled, rebuilt] {
        assert!(!fires(&rule, "i8 @f(i8 %x, i8 %z)", &body));
    }
}

#[test]
fn a_step_over_empty_elements_loses_inbounds_with_its_range() {
    let rule = "Pre: C == 0; %a = gep %p, i64 %i, i64 C, i64 0; %r = select %c, %a, %p; =>; \
                %a -= range; %r = %a";
    let body = "%a = getelementptr inbounds [0 x i8], ptr %p, i64 %i; \
                %r = select i1 %c, ptr %a, ptr %p; ret ptr %r";
    let out = run(&["--no-builtin"], rule, "ptr @f(i1 %c, ptr %p, i64 %i)", body).out;
    assert!(!out.contains("inbounds") && !out.contains("select"), "{out}");
}

#[test]
fn lanes_that_one_undef_decides_are_not_read_twice() {
    let rule = "%r = mul (select %c, 1, -1), %x; =>; %r = select %c, %x, (neg %x)";
    let splat = "<2 x i8> poison, <2 x i32> zeroinitializer";
    for (promise, vector, is_tied) in [
        ("", "add <2 x i8> %a, %b".into(), false),
        ("", "select i1 %u, <2 x i8> %a, <2 x i8> %b".into(), true),
        ("noundef", "select i1 %u, <2 x i8> %a, <2 x i8> %b".into(), false),
        ("", "bitcast i16 %w to <2 x i8>".into(), true),
        ("", "insertelement <2 x i8> %a, i8 0, i1 %u".into(), true),
        ("", format!("shufflevector <2 x i8> %a, {splat}"), true),
        ("", "shufflevector <2 x i8> %a, <2 x i8> %b, <2 x i32> <i32 1, i32 2>".into(), false),
    ] {
        let vector: String = vector;
        let signature =
            format!("<2 x i8> @f(i1 {promise} %u, i16 %w, <2 x i1> %c, <2 x i8> %a, <2 x i8> %b)");
        let body = format!(
            "%v = {vector}; %x = xor <2 x i8> %v, %b; \
             %s = select <2 x i1> %c, <2 x i8> splat (i8 1), <2 x i8> splat (i8 -1); \
             %r = mul <2 x i8> %s, %x; ret <2 x i8> %r"
        );
        assert_eq!(fires(rule, &signature, &body), !is_tied, "{promise} {vector}");
    }
}

#[test]
fn a_free_division_is_not_tried_with_the_constant_of_another_lane() {
    let rules = "%r = add (sdiv C, %y), %z; =>; %r = add free(sdiv C, %y), %z; ; \
        Name: zero; %r = sdiv 0, %y; =>; %r = 0; ; \
        Name: overflow; %r = sdiv INT_MIN, (insertelement <2 x i8> %v, -1, 0); =>; %r = poison";
    let body = "%y = insertelement <2 x i8> %v, i8 -1, i64 0; \
        %d = sdiv <2 x i8> <i8 0, i8 -128>, %y; %r = add <2 x i8> %d, %z; ret <2 x i8> %r";
    assert!(!fires(rules, "<2 x i8> @f(<2 x i8> %v, <2 x i8> %z)", body));
}

#[test]
fn arithmetic_that_stands_for_a_constant_is_exact() {
    let rule = "%s = fdiv %x, %x; %r = select %c, %s, 1.0; =>; %r = %s";
    let body = "%s = fdiv arcp half %x, %x; %r = select i1 %c, half %s, half 1.0; ret half %r";
    let output = run(&["--no-builtin"], rule, "half @f(half %x, i1 %c)", body).out;
    assert!(output.contains("%s = fdiv half %x, %x\nret half %s"), "{output}");
}
