//! What operations, flags and attributes mean to the prover, and that it passes over nothing.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use rules_dsl::{Source, load};
use tempfile::TempDir;
use verify::Verdict::{Invalid, Proved, Refuted};
use verify::{Prover, Verdict};

/// The exit code, and all that was printed.
fn run(arguments: &[&str], input: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_peep-verify"));
    command.args(arguments).arg("--no-cache");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

fn assert_says(input: &str, code: i32, words: &str) {
    let (found, text) = run(&["-"], input);
    assert!(found == code && text.contains(words), "{input}\nexits with {found}:\n{text}");
}

/// Two functions that return `%r`, with `; ` between their instructions.
fn pair(result: &str, arguments: &str, source: &str, target: &str) -> String {
    let function = |name, body: &str| {
        let body = body.replace("; ", "\n  ");
        format!("define {result} @{name}({arguments}) {{\n  {body}\n  ret {result} %r\n}}\n")
    };
    function("src", source) + &function("tgt", target)
}

fn assert_rules(cases: &[(&str, Verdict)]) {
    for &(text, expected) in cases {
        let source = Source::new("", text.replace("; ", "\n"));
        let report = Prover::default().check(&load(&source)[0]);
        let message = report.diagnostic.map(|it| it.render(&source)).unwrap_or_default();
        assert_eq!(report.verdict, expected, "{text}\n{message}");
    }
}

#[test]
fn wrong_pairs_do_not_pass() {
    let cases = [
        ("mul_fix", 1, "undefined behaviour"),
        ("two_objects", 1, "differs from the source's"),
        ("splat_of_undef", 1, "reads a repeated lane anew"),
        ("contract", 2, "leave (`contract`)"),
        ("group_noreturn", 1, "undefined behaviour"),
        ("denormal_fpenv", 2, "`denormal_fpenv("),
    ];
    for (name, code, words) in cases {
        assert_says(
            &fs::read_to_string(format!("tests/data/pairs/{name}.ll")).unwrap(),
            code,
            words,
        );
    }
}

#[test]
fn a_fixed_point_product_traps_on_overflow_and_rounds_either_way() {
    let fix = |op, scale| format!("%r = call i4 @llvm.{op}.i4(i4 %x, i4 %y, i32 {scale})");
    let wide = |bias| {
        format!(
            "%a = zext i4 %x to i8; %b = zext i4 %y to i8; %m = mul i8 %a, %b; \
             %n = add i8 %m, {bias}; %s = lshr i8 %n, 1; %r = trunc i8 %s to i4"
        )
    };
    let cases = [
        (fix("smul.fix", 0), "%r = mul nsw i4 %x, %y".into(), 0),
        ("%r = mul nsw i4 %x, %y".into(), fix("smul.fix", 0), 1),
        (fix("smul.fix", 1), fix("smul.fix.sat", 1), 0),
        (fix("smul.fix.sat", 1), fix("smul.fix", 1), 1),
        (fix("umul.fix", 1), wide(0), 0),
        (fix("umul.fix", 1), wide(1), 1),
        (wide(0), fix("umul.fix", 1), 1),
    ];
    for (source, target, code) in cases {
        assert_says(&pair("i4", "i4 %x, i4 %y", &source, &target), code, "");
    }
    let high = "%a = zext i4 %x to i8; %b = zext i4 %y to i8; %m = mul i8 %a, %b; \
                %s = lshr i8 %m, 4; %r = trunc i8 %s to i4";
    let rounded = pair("i4", "i4 noundef %x, i4 noundef %y", high, &fix("umul.fix", 4));
    assert_says(&rounded, 1, "rounded either way");
}

#[test]
fn the_object_of_an_integer_depends_on_its_address_alone() {
    let cast = "%r = inttoptr i64 %x to ptr";
    let sum = "%s = add i64 %x, 1; %r = inttoptr i64 %s to ptr";
    let offset = "%p = inttoptr i64 %x to ptr; %r = getelementptr i8, ptr %p, i64 1";
    let same = "%s = xor i64 %x, %y; %t = xor i64 %s, %y; %r = inttoptr i64 %t to ptr";
    assert_says(&pair("ptr", "i64 %x, i64 %y", same, cast), 0, "1 proved");
    assert_says(&pair("ptr", "i64 %x", sum, offset), 3, "only a provenance");
}

#[test]
fn a_rule_holds_under_each_reading() {
    assert_rules(&[
        ("%r = maxnum %x, %y; =>; %r = maxnum %y, %x", Proved),
        ("%r = maxnum nnan %x, %y; =>; %r = maximum %x, %y", Proved),
        ("%r = maximum nnan %x, %y; =>; %r = maxnum %x, %y", Refuted),
        ("%r = minnum nnan %x, %y; =>; %r = minnum nsz %x, %y", Refuted),
        ("%m = maxnum nnan %x, 0.0; %r = fabs %m; =>; %r = %m", Refuted),
        ("%r = maxnum %x, inf; =>; %r = inf", Refuted),
        ("Pre: !isNeverNaN(C); %r = minnum %x, C; =>; %r = %x", Refuted),
    ]);
    let splat = "%i = insertelement <2 x i2> poison, i2 %x, i32 0; \
                 %r = shufflevector <2 x i2> %i, <2 x i2> poison, <2 x i32> zeroinitializer";
    let twice = "%i = insertelement <2 x i2> poison, i2 %x, i32 0; \
                 %r = insertelement <2 x i2> %i, i2 %x, i32 1";
    assert_says(&pair("<2 x i2>", "i2 %x", splat, splat), 0, "1 proved");
    assert_says(&pair("<2 x i2>", "i2 %x", twice, splat), 0, "1 proved");
    assert_says(&pair("<2 x i2>", "i2 %x", splat, twice), 1, "reads a repeated lane once");
    assert_says(&pair("<2 x i2>", "i2 noundef %x", splat, twice), 0, "1 proved");
}

#[test]
fn no_instruction_gains_a_licence() {
    let mixed = "%a = fmul half %x, %y; %r = fadd contract half %a, %x";
    let both =
        "%a = fdiv arcp half %x, %y; %b = fdiv half %x, %y; %r = select i1 %c, half %a, half %b";
    let cases = [
        (mixed, mixed, 0),
        (mixed, "%a = fmul half %y, %x; %r = fadd half %a, %x", 0),
        (mixed, "%a = fmul afn half %x, %y; %r = fadd half %a, %x", 2),
        (both, "%r = fdiv arcp half %x, %y", 2),
        (both, "%r = fdiv half %x, %y", 0),
        (
            "%n = fneg reassoc half %y; %r = fsub reassoc half %x, %n",
            "%r = fadd reassoc half %x, %y",
            0,
        ),
        ("%n = fneg half %y; %r = fsub reassoc half %x, %n", "%r = fadd reassoc half %x, %y", 2),
    ];
    for (source, target, code) in cases {
        let arguments = "half noundef %x, half noundef %y, i1 %c";
        assert_says(&pair("half", arguments, source, target), code, "");
    }
    let twins = "%a = fdiv %x, %y; %b = fdiv %x, %y; %r = select %c, %a, %b; =>; %r = %a";
    assert_rules(&[(twins, Invalid)]);
}

#[test]
fn licensed_arithmetic_does_not_stand_for_what_was_exact() {
    let quotient = |flag: &str, name: &str| {
        format!(
            "%u = uitofp i4 %x to half; %d = fdiv {flag} half %u, 3.0; {name} = fptoui half %d to i4"
        )
    };
    let either = "%e = udiv i4 %x, 3; %r = select i1 %c, i4 %q, i4 %e";
    let cases = [
        (format!("{}; {either}", quotient("", "%q")), quotient("", "%r"), 0),
        (format!("{}; {either}", quotient("arcp", "%q")), quotient("arcp", "%r"), 3),
        (format!("{}; %r = udiv i4 %x, 3", quotient("arcp", "%q")), quotient("arcp", "%r"), 3),
        (format!("{}; %r = or i4 %q, 0", quotient("arcp", "%q")), quotient("arcp", "%r"), 0),
    ];
    for (source, target, code) in cases {
        assert_says(&pair("i4", "i4 noundef %x, i1 %c", &source, &target), code, "");
    }
}

#[test]
fn fmf_keeps_a_licence_only_from_the_whole_source() {
    let source = Source::new("", "%r = fsub %x, (fneg %y)\n=>\n%r = fadd fmf(%r) %x, %y");
    let rule = load(&source).remove(0).members.unwrap().remove(0);
    let rules_dsl::rule::NodeKind::Inst(built) = &rule[rule.result].kind else {
        panic!("{rule:?}")
    };
    let kept: Vec<_> = built.kept.iter().map(|(flags, from)| (*flags, from.len())).collect();
    assert_eq!(kept, [(ops::Flags::LICENCES, 2), (ops::Flags::FINITE_MATH, 1)]);
}

#[test]
fn what_is_not_understood_is_refused_by_name() {
    let call = "%r = call i8 @llvm.ctpop.i8(i8 %x)";
    let plain = pair("i8", "i8 %x", call, call) + "declare i8 @llvm.ctpop.i8(i8)\n!0 = !{}\n";
    let cases = [
        ("@tgt(i8 %x)", "@tgt(i8 %x) speculatable", "", "speculatable"),
        ("@tgt(i8 %x)", "@tgt(i8 %x) \"no-nans-fp-math\"=\"true\"", "", "no-nans-fp-math"),
        (
            "@tgt(i8 %x)",
            "@tgt(i8 %x) #1",
            "attributes #1 = { cold }\nattributes #1 = { naked }",
            "naked",
        ),
        ("@tgt(i8 %x)", "@tgt(i8 %x) prologue i8 1", "", "prologue"),
        ("@tgt(i8 %x)", "@tgt(i8 signext %x)", "", "signext"),
        ("@tgt(i8 %x)", "@tgt(i8 %x, ...)", "", "different arguments"),
        ("define i8 @tgt", "define x86_intrcc i8 @tgt", "", "x86_intrcc"),
        ("define i8 @tgt", "define noalias i8 @tgt", "", "noalias"),
        ("ret i8 %r", "ret i8 %r, !novel !0", "", "!novel"),
        ("", "", "target datalayout = \"e-pu1:64:64\"", "pu1"),
        ("", "", "!llvm.module.flags = !{!1}\n!1 = !{i32 1, !\"ftz\", i32 1}", "ftz"),
    ];
    assert_says(&plain, 0, "1 proved");
    for (old, new, more, name) in cases {
        let (code, text) = run(&["-"], &(plain.replace(old, new) + more));
        let is_named = text.lines().any(|it| it.starts_with("error") && it.contains(name));
        assert!(code >= 2 && is_named, "{new} {more}\n{text}");
    }
    let dressed = [
        call.replace("call", "call fastcc"),
        call.replace("call", "musttail call"),
        call.replace("i8 %x", "i8 returned %x"),
        format!("{call} noreturn"),
        format!("{call} [ \"deopt\"() ]"),
    ];
    for target in dressed {
        assert_says(&pair("i8", "i8 %x", call, &target), 3, "not with these attributes");
    }
}

#[test]
fn the_promises_of_results_and_calls_are_kept() {
    let count =
        |attributes, poison| format!("%r = call {attributes} i8 @llvm.cttz.i8(i8 %x, i1 {poison})");
    let cases = [
        (count("noundef", false), count("noundef", false), 0),
        (count("", false), count("noundef", false), 1),
        (count("noundef", true), count("noundef", false), 0),
        (count("", false), count("range(i8 0, 9)", false), 0),
        (count("", false), count("range(i8 0, 8)", false), 1),
        (count("", false), count("", false).replace("i8 %x", "i8 noundef %x"), 1),
    ];
    for (source, target, code) in cases {
        assert_says(&pair("i8", "i8 %x", &source, &target), code, "");
    }
    let plain = pair("i8", "i8 %x", "%r = and i8 %x, 3", "%r = and i8 %x, 3");
    for (attribute, code) in [("noundef", 1), ("range(i8 0, 4)", 0), ("range(i8 0, 3)", 1)] {
        assert_says(&plain.replace("i8 @tgt", &format!("{attribute} i8 @tgt")), code, "");
    }
    let steps = |flags| format!("%r = getelementptr {flags} [1 x i8], ptr %p, i64 9, i64 -9");
    assert_says(&pair("ptr", "ptr %p", &steps(""), &steps("inbounds")), 1, "is poison");
}

#[test]
fn what_clang_and_rustc_write_is_accepted() {
    for name in ["clang", "rustc"] {
        assert_says(
            &fs::read_to_string(format!("tests/data/pairs/{name}.ll")).unwrap(),
            0,
            "1 proved",
        );
    }
}

#[test]
fn no_function_is_passed_over() {
    let function =
        |name: &str, result: &str| format!("define i8 @{name}(i8 %x) {{ ret i8 {result} }}\n");
    let right = function("src", "%x") + &function("tgt", "%x");
    for suffix in ["2", "_1", "_name"] {
        let wrong =
            function(&format!("tgt{suffix}"), "0") + &function(&format!("src{suffix}"), "%x");
        assert_says(&(right.clone() + &wrong), 1, "1 proved, 1 refuted");
    }
    assert_says(&(right.clone() + &function("src2", "0")), 2, "`@tgt2` is not defined");
    assert_says(&(right.clone() + &function("tgt2", "0")), 2, "`@src2` is not defined");
    assert_says(&(right + &function("other", "0")), 2, "`@other` is in no pair");
    assert_says(&function("other", "0"), 2, "there is no function `@src`");
    assert_says("; nothing\n", 2, "there is no rule");

    let rules = "Name: a\n%r = add %x, 0\n=>\n%r = %x\n\nName: b\n%r = add %x, 1\n=>\n%r = %x\n";
    assert_says(&run(&["-", "--emit", "ll"], rules).1, 1, "1 proved, 1 refuted");
}

#[test]
fn a_folder_has_its_pairs_checked() {
    let folder = TempDir::new().unwrap();
    let files = [
        ("a.opt", "%r = add %x, 0\n=>\n%r = %x\n".into()),
        ("b.ll", pair("i8", "i8 %x", "%r = add i8 %x, 1", "%r = add i8 %x, 2")),
        ("c.ll", "define void @f() { ret void }".into()),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let (code, text) = run(&[folder.path().to_str().unwrap()], "");
    assert!(code == 1 && text.contains("1 proved, 1 refuted") && text.contains("c.ll"), "{text}");
}

#[test]
fn infer_reads_standard_input() {
    let (code, text) =
        run(&["infer", "-"], &pair("i8", "i8 %x", "%r = sub i8 %x, %x", "%r = and i8 0, 0"));
    assert!(code == 0 && text.contains("Name: stdin"), "{text}");
}
