//! Whole functions: pairs in a file, and two versions of a module.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// What is printed for these arguments, in a folder with these files.
fn run(files: &[(&str, &str)], arguments: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let output = Command::new(env!("CARGO_BIN_EXE_peep-verify"))
        .args(arguments)
        .current_dir(&folder)
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn reports(files: &[(&str, &str)], arguments: &[&str]) -> Vec<Value> {
    let text = run(files, &[arguments, &["--json", "--timeout", "60"]].concat());
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

/// The names of the pairs at a path that do not have this verdict.
fn exceptions(path: impl AsRef<Path>, verdict: &str) -> Vec<String> {
    let reports = reports(&[], &[fs::canonicalize(path).unwrap().to_str().unwrap()]);
    assert!(!reports.is_empty());
    reports
        .iter()
        .filter(|it| it["verdict"] != verdict)
        .map(|it| format!("{}: {}", it["name"].as_str().unwrap(), it["verdict"].as_str().unwrap()))
        .collect()
}

#[test]
fn the_shared_pairs_get_their_verdicts() {
    let Some(folder) = test_needs::data("pairs") else { return };
    for (kind, verdict) in [("missed", "proved"), ("proved", "proved"), ("refuted", "refuted")] {
        assert_eq!(exceptions(folder.join(kind), verdict), [""; 0]);
    }
}

#[test]
fn reported_pairs_get_their_verdicts() {
    assert_eq!(
        exceptions("tests/data/pairs/reported_right.ll", "proved"),
        ["reported_right_narrower_load: unknown"]
    );
    assert_eq!(exceptions("tests/data/pairs/reported_wrong.ll", "refuted"), [""; 0]);
}

#[test]
fn flow_events_and_loops() {
    for verdict in ["proved", "refuted", "unknown"] {
        assert_eq!(exceptions(format!("tests/data/pairs/{verdict}.ll"), verdict), [""; 0]);
    }
}

#[test]
fn pairs_that_need_a_module_of_their_own() {
    for verdict in ["proved", "refuted", "unknown", "invalid"] {
        assert_eq!(exceptions(format!("tests/data/pairs/{verdict}"), verdict), [""; 0]);
    }
}

#[test]
fn a_type_that_doubles_at_each_step_is_refused() {
    let types: String =
        (1..30).map(|n| format!("%t{n} = type {{ %t{0}, %t{0} }}\n", n - 1)).collect();
    let function =
        "define ptr @f(ptr %p) {\n  %r = getelementptr %t29, ptr %p, i64 1\n  ret ptr %r\n}\n";
    let text = format!("%t0 = type {{ i8 }}\n{types}{function}");
    let printed =
        run(&[("a.ll", &text), ("b.ll", &text.replace("%r", "%q"))], &["a.ll", "--after", "b.ll"]);
    assert!(printed.contains("a type of so many parts"), "{printed}");
}

const BEFORE: &str = "\
define i8 @clamp(i8 range(i8 0, 100) %level, i1 noundef %is_on) {
entry:
  br i1 %is_on, label %on, label %done
on:
  %raised = add i8 %level, 29
  br label %done
done:
  %r = phi i8 [ %raised, %on ], [ 0, %entry ]
  ret i8 %r
}

define i8 @same(i8 %x) {
  ret i8 %x
}
";

#[test]
fn versions_are_compared_by_name() {
    let cases = [
        ("add i8", "add nuw i8", ["proved", "proved"]),
        ("add i8", "add nsw i8", ["refuted", "proved"]),
        ("@same", "@other", ["proved", "unknown"]),
        ("ret i8 %x", "ret i8 %y", ["proved", "invalid"]),
    ];
    for (old, new, verdicts) in cases {
        let reports = reports(
            &[("a.ll", BEFORE), ("b.ll", &BEFORE.replace(old, new))],
            &["a.ll", "--after", "b.ll"],
        );
        let found: Vec<_> = reports
            .iter()
            .map(|it| ["name", "verdict"].map(|key| it[key].as_str().unwrap()))
            .collect();
        assert_eq!(found, [["clamp", verdicts[0]], ["same", verdicts[1]]], "{new}");
    }
}

#[test]
fn a_global_must_be_the_same_with_all_that_it_leads_to() {
    let before = "@one = constant i32 1\n@two = constant i32 2\n@plain = global i32 0\n\
        @alias = alias i32, ptr @one\n@link = global ptr @one\n\
        @holder = global ptr @field\n@table = global ptr @g\n@bytes = global [16 x i8] zeroinitializer\n\
        @field = constant ptr getelementptr (%T, ptr @bytes, i64 1)\n\
        %T = type { i8, i32 }\ndeclare void @g() nounwind\n";
    for (global, old, new, verdict) in [
        ("plain", "i32 0", "i32 0, align 16", "proved"),
        ("plain", "i32 0", "i32 0, align 1", "unknown"),
        ("plain", "global i32", "thread_local global i32", "unknown"),
        ("plain", "i32 1", "i32 3", "proved"),
        ("alias", "i32, ptr @one", "i32, ptr @two", "unknown"),
        ("alias", "i32 1", "i32 3", "unknown"),
        ("link", "i32 1", "i32 3", "unknown"),
        ("holder", "{ i8", "{ i64", "unknown"),
        ("holder", "nounwind", "noreturn", "proved"),
        ("g", "nounwind", "noreturn", "unknown"),
        ("g", "nounwind", "", "proved"),
        ("table", "nounwind", "noreturn", "unknown"),
    ] {
        let function = format!("define ptr @f() {{\n  ret ptr @{global}\n}}\n");
        assert_eq!(verdict_of_change(&(function + before), old, new), verdict, "@{global}: {new}");
    }
}

/// The verdict on the first function of a module, once the last `old` in it has become `new`.
fn verdict_of_change(before: &str, old: &str, new: &str) -> Value {
    let (head, tail) = before.rsplit_once(old).unwrap();
    let files = [("a.ll", before), ("b.ll", &[head, new, tail].concat())];
    reports(&files, &["a.ll", "--after", "b.ll"])[0]["verdict"].clone()
}

#[test]
fn alignment_is_what_the_layout_and_the_linkage_promise() {
    let load = "define i32 @f() {\n  %r = load i32, ptr @g, align 4\n  ret i32 %r\n}\n";
    let mask = "define i64 @f() {\n  %a = ptrtoint ptr @g to i64\n  \
        %r = and i64 %a, 3\n  ret i64 %r\n}\n";
    for (module, function, old, new, verdict) in [
        ("@g = global [8 x i32] zeroinitializer", load, "align 4", "align 16", "proved"),
        ("@g = external global [8 x i32]", load, "align 4", "align 16", "refuted"),
        ("target datalayout = \"Fn32\"\ndeclare void @g()", mask, "i64 %r", "i64 0", "proved"),
        ("declare void @g()", mask, "i64 %r", "i64 0", "refuted"),
    ] {
        assert_eq!(
            verdict_of_change(&format!("{module}\n{function}"), old, new),
            verdict,
            "{module}"
        );
    }
    let replaceable = format!("{load}@g = linkonce_odr global i32 0, align 4\n");
    assert_eq!(verdict_of_change(&replaceable, "align 4", "align 16"), "unknown");
}

#[test]
fn what_callers_and_the_code_generator_see_must_stay() {
    let before = "define float @f(ptr byval(i32) align 64 %p, float %x) \
        \"denormal-fp-math-f32\"=\"ieee,preserve-sign\" {\n  ret float %x\n}\n";
    for (old, new, verdict) in
        [("%x", "%x", "proved"), ("64", "4", "unknown"), ("preserve-sign", "ieee", "unknown")]
    {
        assert_eq!(verdict_of_change(before, old, new), verdict, "{old}");
    }
}

#[test]
fn a_call_that_passes_on_its_variable_arguments_is_not_invalid() {
    let before = "define i8 @f(i8 %x, ...) {\n  %y = add nsw i8 %x, 1\n  \
        %r = musttail call i8 (i8, ...) @g(i8 %y, ...)\n  ret i8 %r\n}\ndeclare i8 @g(i8, ...)\n";
    assert_eq!(verdict_of_change(before, "add nsw", "add"), "unknown");
}

#[test]
fn a_counterexample_has_the_names_and_the_path() {
    let after = BEFORE.replace("add i8", "add nsw i8");
    insta::assert_snapshot!(run(
        &[("a.ll", BEFORE), ("b.ll", &after)],
        &["a.ll", "--after", "b.ll"]
    ));
}

#[test]
fn what_was_filtered_out_is_named_if_it_matters() {
    let cases = [
        ("call i8 @llvm.ctpop.i8(i8 %x) #3, !dbg !7", "1 proved"),
        ("call i8 @undeclared(i8 %x)", "1 proved"),
        ("call i8 @undeclared(i8 %x), !range !9", "`!9`"),
        ("call i8 @undeclared(i8 %x) unheard_of", "`unheard_of`"),
        ("call i8 @undeclared(i8 %x) readonly memory(write)", "`memory`, after"),
    ];
    for (call, words) in cases {
        let function =
            |name| format!("define i8 @{name}(i8 %x) #0 {{\n  %r = {call}\n  ret i8 %r\n}}\n");
        let text = run(&[("a.ll", &(function("src") + &function("tgt")))], &["a.ll"]);
        assert!(text.contains(words), "{call}: {text}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_reported() {
    for end in (8..BEFORE.find('}').unwrap()).step_by(7) {
        let text = run(&[("a.ll", BEFORE), ("b.ll", &BEFORE[..end])], &["a.ll", "--after", "b.ll"]);
        assert!(!text.contains("proved  clamp") && !text.contains("panicked"), "{end}: {text}");
    }
}
