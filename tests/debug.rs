//! What becomes of a debug record when its value dies.

mod common;

use common::{peep, run};

const METADATA: &str = r#"
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "v", scope: !3, type: !DIBasicType(name: "wide", size: 128))
!5 = !DILocation(line: 1, scope: !3)
!6 = !DIExpression(DW_OP_LLVM_fragment, 0, 32)
!7 = distinct !DIAssignID()
"#;

/// Checks that only the record `after` is left of `dead` and the record `before`.
#[track_caller]
fn check(dead: &str, before: &str, after: &str) {
    let module = |body: &str| {
        let header = "define void @f(i32 %x, i32 %y, ptr %p, i64 %i) !dbg !3";
        format!("{header} {{\n{body}\nret void\n}}{METADATA}")
    };
    let output = peep(&["opt"], module(&format!("{dead}\n{before}"))).ok();
    assert_eq!(output.replace("DW_OP_", ""), module(after).replace("DW_OP_", ""));
    if test_needs::tool("llvm-as-22") {
        assert_eq!(run("llvm-as-22", &["--disable-output"], output).err, "");
    }
}

fn record(location: &str, steps: &str) -> String {
    format!("#dbg_value({location}, !4, !DIExpression({steps}), !5)")
}

#[test]
fn a_value_is_computed_from_the_operands_that_live() {
    let cases = [
        ("add i32 %x, 5", "i32", "i32 %x", "plus_uconst, 5, stack_value"),
        ("add i32 %x, -5", "i32", "i32 %x", "constu, 5, minus, stack_value"),
        ("ashr i32 %x, 3", "i32", "i32 %x", "constu, 3, shra, stack_value"),
        ("icmp slt i32 %x, 3", "i1", "i32 %x", "consts, 3, lt, stack_value"),
        ("ptrtoint ptr %p to i64", "i64", "ptr %p", ""),
        (
            "sext i32 %x to i64",
            "i64",
            "i32 %x",
            "LLVM_convert, 32, DW_ATE_signed, LLVM_convert, 64, DW_ATE_signed, stack_value",
        ),
        (
            "mul i32 %x, %y",
            "i32",
            "!DIArgList(i32 %x, i32 %y)",
            "LLVM_arg, 0, LLVM_arg, 1, mul, stack_value",
        ),
        (
            "getelementptr {i32, [4 x i16]}, ptr %p, i64 %i, i32 1, i32 %x",
            "ptr",
            "!DIArgList(ptr %p, i64 %i, i32 %x)",
            "LLVM_arg, 0, LLVM_arg, 1, constu, 12, mul, plus, LLVM_arg, 2, constu, 2, mul, plus, \
             plus_uconst, 4, stack_value",
        ),
        ("udiv i32 %x, 3", "i32", "i32 poison", ""),
        ("load i32, ptr %p", "i32", "i32 poison", ""),
    ];
    for (dead, ty, location, steps) in cases {
        check(&format!("%d = {dead}"), &record(&format!("{ty} %d"), ""), &record(location, steps));
    }
}

#[test]
fn what_stands_for_a_phi_has_its_location() {
    let body = "br i1 %c, label %a, label %b\na:\n%p = add i32 %x, 7\nbr label %j\nb:\n\
        %q = add i32 %y, 7\nbr label %j\nj:\n%r = phi i32 [%p, %a], [%q, %b], !dbg !5\nret i32 %r";
    let module = format!("define i32 @f(i1 %c, i32 %x, i32 %y) !dbg !3 {{\n{body}\n}}{METADATA}");
    assert!(peep(&["opt"], module).ok().contains(", 7, !dbg !5"));
}

#[test]
fn every_kind_of_record_is_salvaged() {
    let field = "%d = getelementptr i8, ptr %p, i64 8";
    check(
        field,
        "#dbg_declare(ptr %d, !4, !DIExpression(), !5)",
        "#dbg_declare(ptr %p, !4, !DIExpression(plus_uconst, 8), !5)",
    );
    check(
        "%d = getelementptr i8, ptr %p, i64 %i",
        "#dbg_declare(ptr %d, !4, !DIExpression(), !5)",
        "#dbg_declare(ptr poison, !4, !DIExpression(), !5)",
    );
    check(
        &format!("{field}\n%e = xor i32 %x, 1"),
        "#dbg_assign(i32 %e, !4, !6, !7, ptr %d, !DIExpression(), !5)",
        "#dbg_assign(i32 %x, !4, !DIExpression(constu, 1, xor, stack_value, LLVM_fragment, 0, 32), \
         !7, ptr %p, !DIExpression(plus_uconst, 8), !5)",
    );
    let call = |value, steps| {
        format!(
            "call void @llvm.dbg.value(metadata ptr {value}, metadata !4, \
             metadata !DIExpression({steps})), !dbg !5"
        )
    };
    check(field, &call("%d", ""), &call("%p", "plus_uconst, 8, stack_value"));
    check(
        "%d = shl i32 %y, 2",
        &record(
            "!DIArgList(i32 7, i32 %d)",
            "DW_OP_LLVM_arg, 1, DW_OP_LLVM_arg, 0, DW_OP_minus, DW_OP_stack_value",
        ),
        &record(
            "!DIArgList(i32 7, i32 %y)",
            "LLVM_arg, 1, constu, 2, shl, LLVM_arg, 0, minus, stack_value",
        ),
    );
}

#[test]
fn a_record_has_a_limit_on_its_steps_and_values() {
    let chain = |length: usize, op: &str, operand: &str| {
        let link = |at: usize| format!("\n%d{} = {op} i32 %d{at}, {operand}", at + 1);
        let dead =
            "%d0 = bitcast i32 %x to i32".to_owned() + &String::from_iter((0..length).map(link));
        (dead, record(&format!("i32 %d{length}"), ""))
    };
    let lost = record("i32 poison", "");
    for ((dead, before), after) in [
        (chain(100, "add", "1"), record("i32 %x", "plus_uconst, 100, stack_value")),
        (chain(42, "mul", "3"), record("i32 %x", &("constu, 3, mul, ".repeat(42) + "stack_value"))),
        (chain(43, "mul", "3"), lost.clone()),
        (chain(16, "mul", "%y"), lost),
    ] {
        check(&dead, &before, &after);
    }
}

#[test]
fn what_stands_for_a_phi_comes_before_its_record() {
    let body = "define i32 @f(i1 %c, i32 %x, i32 %y) !dbg !3 {
  br i1 %c, label %a, label %b
a:
  %p = add i32 %x, 1
  br label %j
b:
  %q = add i32 %y, 1
  br label %j
j:
  %1 = phi i32 [ %p, %a ], [ %q, %b ]
";
    let text = format!("{body}    {}\n  ret i32 %1\n}}{METADATA}", record("i32 %1", ""));
    let output = peep(&["opt"], text).ok();
    let places = ["= phi", "= add", "#dbg_value(i32 %", "ret"].map(|it| output.find(it).unwrap());
    assert!(places.is_sorted(), "{output}");
    if test_needs::tool("llvm-as-22") {
        assert_eq!(run("llvm-as-22", &["--disable-output"], output).err, "");
    }
}
