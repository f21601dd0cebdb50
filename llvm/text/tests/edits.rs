//! What the host reports of a function, and the text that each kind of edit gives.

use llvm_text::{Function, Module, Value};
use ops::{Declared, Host};
use ops::{Flags, Lane, Op, Type};

/// The module after `edit` has had each function and its instructions.
fn edited(text: &str, edit: impl Fn(&mut Function, &[Value]) + Sync) -> String {
    let module = Module::parse(text.as_bytes()).unwrap();
    let output = module.rewrite(1, Vec::new, |all, function| {
        all.clear();
        function.instructions(all);
        edit(function, all);
    });
    String::from_utf8(output.unwrap().to_bytes()).unwrap()
}

fn replace(function: &mut Function, old: Value, new: Value) {
    function.replace_uses(old, new);
    function.erase(old);
}

#[test]
fn a_new_instruction_takes_the_name_and_the_place_in_the_source() {
    let text = "define i8 @f(i8 %t.1) {\n  %1 = add i8 %t.1, 1, !dbg !0, !other !0\n  ret i8 %1\n}\n!0 = !{}";
    let after = edited(text, |f, all| {
        let x = f.arguments()[0];
        let first = f.build(all[0], Op::UMin.into(), f.ty(x), &[x, x]);
        let second = f.build(all[0], Op::UMin.into(), f.ty(x), &[first, x]);
        replace(f, all[0], second);
    });
    let expected = "define i8 @f(i8 %t.1) {
  %t.2 = call i8 @llvm.umin.i8(i8 %t.1, i8 %t.1), !dbg !0
  %1 = call i8 @llvm.umin.i8(i8 %t.2, i8 %t.1), !dbg !0
  ret i8 %1
}
!0 = !{}

declare i8 @llvm.umin.i8(i8, i8)
";
    assert_eq!(after, expected);
}

#[test]
fn a_rebuilt_instruction_keeps_only_its_name_and_its_place_in_the_source() {
    let module = |line: &str| {
        format!(
            "define i8 @f(i8 %x) {{\n  {line}\n  ret i8 %1\n}}\n\
             declare i8 @llvm.ctpop.i8(i8)\n!0 = !{{}}\n!1 = !{{i8 0, i8 4}}\n"
        )
    };
    let old = "tail call noundef range(i8 0, 4) i8 @llvm.ctpop.i8(i8 %x), !dbg !0, !range !1";
    let after = edited(&module(old), |f, all| {
        let x = f.arguments()[0];
        assert_ne!(f.declared(all[0]), Declared::default());
        assert!(f.rebuild(all[0], Op::Add.with(Flags::NSW), &[x, x]));
        assert_eq!(f.declared(all[0]), Declared::default());
    });
    assert_eq!(after, module("%1 = add nsw i8 %x, %x, !dbg !0"));
}

#[test]
fn the_host_keeps_its_contract() {
    let text = "define i8 @f(i8 %x, i8 %y) {\n  %a = add i8 %x, %y\n  %b = mul i8 %a, %a\n  ret i8 %b\n}\n";
    assert_eq!(edited(text, |f, _| ops::conformance::check_structure(f).unwrap()), text);
}

#[test]
fn tokens_that_come_together_are_kept_apart() {
    let module = |body: &str| format!("define void @f(ptr %p) {{\n{body}ret void\n}}\n");
    for (before, after) in [
        ("%\"q\" = freeze ptr %p\nstore i8 1, ptr %\"q\"", "store i8 1, ptr %p "),
        ("store i8 1, ptr %p%q = call ptr @f(ptr %p)", "store i8 1, ptr %p "),
        ("store i8 1, ptr %p%q = call ptr @f()%r = call ptr @f()", "store i8 1, ptr %p "),
    ] {
        let found = edited(&module(before), |f, all| {
            for &value in all {
                if f.ty(value) == f.ty(f.arguments()[0]) {
                    replace(f, value, f.arguments()[0]);
                }
            }
        });
        assert_eq!(found, module(after));
    }
}

#[test]
fn debug_records_follow_a_replacement_and_are_no_uses() {
    let record =
        |a, b| format!("    #dbg_value(!DIArgList(i8 {a}, i8 {b}), !0, !DIExpression(), !0)\n");
    let module =
        |body: String| format!("define i8 @f(i8 %x) {{\n{body}  ret i8 %x\n}}\n!0 = !{{}}\n");
    let text = module(format!("  %a = add i8 %x, 0\n  %b = add i8 %x, 1\n{}", record("%a", "%b")));
    let after = edited(&text, |f, all| {
        assert_eq!(f.use_count(all[1]), 0);
        replace(f, all[0], f.arguments()[0]);
        f.erase(all[1]);
    });
    assert_eq!(after, module(record("%x", "poison")));
}

#[test]
fn unwritten_numbers_are_written_and_use_orders_dropped() {
    let text = "define i8 @f(i8) {\n  add i8 %0, 0\n  mul i8 %2, %0\n  br label %4\n  ret i8 %3\n  uselistorder i8 %0, {1, 0}\n}\n";
    let after = edited(text, |f, all| replace(f, all[0], f.arguments()[0]));
    assert_eq!(
        after,
        "define i8 @f(i8) {\n  %3 = mul i8 %0, %0\n  br label %4\n4:\n  ret i8 %3\n}\n"
    );
}

#[test]
fn an_unwritten_label_outlives_the_first_line_of_its_block() {
    for (gap, label) in [("\n  ", "\n1:\n"), ("\n\t", "\n1:\n"), (" ", " 1:\n\n")] {
        let text = format!(
            "define i8 @f(i8 %x) {{\n  br label %1{gap}%b = add i8 %x, 0\n  ret i8 %b\n}}\n"
        );
        let after = edited(&text, |f, all| replace(f, all[1], f.arguments()[0]));
        assert_eq!(after, format!("define i8 @f(i8 %x) {{\n  br label %1{label}  ret i8 %x\n}}\n"));
    }
}

#[test]
fn weights_follow_swapped_successors() {
    let module = |branch| {
        format!(
            "define void @f(i1 %c) {{\n  br i1 %c, {branch}\na:\n  ret void\nb:\n  ret void\n}}\n!0 = !{{!\"branch_weights\", i32 9, i32 1}}\n"
        )
    };
    let after = edited(&module("label %a, label %b, !prof !0"), |f, all| {
        assert!(f.swap_successors(all[0]))
    });
    assert_eq!(after, module("label %b, label %a, !prof !{!\"branch_weights\", i32 1, i32 9}"));
}

#[test]
fn a_range_is_a_flag_that_can_be_dropped() {
    let module = |range| {
        format!(
            "define i8 @f(i8 %x) {{\n  %n = call {range}i8 @llvm.ctpop.i8(i8 %x)\n  ret i8 %n\n}}\ndeclare i8 @llvm.ctpop.i8(i8)\n"
        )
    };
    let after = edited(&module("noundef range(i8 1, 9) "), |f, all| {
        assert_eq!(f.operation(all[0]), Op::Ctpop.with(Flags::RANGE));
        let Declared { range, non_null, no_undef, .. } = f.declared(all[0]);
        assert_eq!((range, non_null, no_undef), (Some((1, 8)), false, true));
        f.set_flags(all[0], Flags::NONE);
        assert_eq!(f.declared(all[0]), Declared::default());
    });
    assert_eq!(after, module(""));
}

#[test]
fn an_address_is_one_sum_and_a_table_can_be_read() {
    let text = r#"target datalayout = "E-i64:64"
%s = type { i8, i64, [4 x i16] }
@t = constant %s { i8 1, i64 2, [4 x i16] [i16 3, i16 258, i16 undef, i16 6] }
define ptr @f(i32 %i) {
  %p = getelementptr inbounds %s, ptr @t, i64 0, i32 2, i32 %i
  ret ptr %p
}
"#;
    let after = edited(text, |f, all| {
        let [base, index, scale, offset] = f.address(all[0]).unwrap();
        assert_eq!(
            (index, f.lane(scale, 0), f.lane(offset, 0)),
            (f.arguments()[0], Lane::Bits(2), Lane::Bits(16))
        );
        assert_eq!(f.object(base).map(|it| (it.size, it.align, it.distinct)), Some((24, 8, true)));
        let mut byte = |at| f.load_constant(base, at, Type::int(8)).map(|it| f.lane(it, 0));
        assert_eq!(
            [byte(1), byte(18), byte(19), byte(20), byte(24)],
            [None, Some(Lane::Bits(1)), Some(Lane::Bits(2)), None, None]
        );
        let flags = f.operation(all[0]).flags;
        assert!(flags.contains(Flags::RANGE));
        f.set_flags(all[0], flags | Flags::NUW);
    });
    assert!(
        after.contains("= mul nuw nsw i64")
            && after.contains("%p = getelementptr inbounds nuw i8, ptr @t"),
        "{after}"
    );
}

#[test]
fn a_number_that_went_through_a_pointer_is_a_constant() {
    let text = "target datalayout = \"p:16:16\"
        define i64 @f() { ret i64 ptrtoint (ptr inttoptr (i32 65741 to ptr) to i64) }";
    let module = Module::parse(text.as_bytes()).unwrap();
    let f = module.function("f").unwrap().unwrap();
    assert_eq!(f.spelling(f.operand(f.listing()[0].1[0], 0)), "205");
}

#[test]
fn an_expression_that_repeats_an_undef_lane_is_no_number() {
    let text = "define <2 x i8> @f() {
  ret <2 x i8> shufflevector (<2 x i8> undef, <2 x i8> poison, <2 x i32> zeroinitializer)
}";
    edited(text, |f, all| assert_ne!(f.operation(f.operand(all[0], 0)).op, Op::Const));
}

#[test]
fn attributes_limit_what_is_offered() {
    let first = |attributes: &str, line: &str| {
        let text = format!(
            "define void @f(ptr %p) #0 {{ {line} ret void }} attributes #0 = {{ {attributes} }}"
        );
        let module = Module::parse(text.as_bytes()).unwrap();
        let look =
            |seen: &mut Vec<_>, f: &mut Function| seen.push(f.operation(f.listing()[0].1[0]));
        module.rewrite(1, Vec::new, look).unwrap().states[0].pop()
    };
    let (sum, step) = ("fadd float 1.0, 2.0", "getelementptr inbounds i8, ptr %p, i8 1");
    assert_eq!(first("nounwind", sum), Some(Op::FAdd.into()));
    assert_eq!(first("noinline optnone", sum), None);
    assert_eq!(first("strictfp", sum), Some(Op::Other.into()));
    let flushes = r#""denormal-fp-math"="preserve-sign,ieee""#;
    assert_eq!(first(flushes, "fadd float 1.0, undef"), Some(Op::Other.into()));
    assert_eq!(
        first("null_pointer_is_valid", step),
        Some(Op::Gep.with(Flags::NUSW | Flags::RANGE))
    );
}

#[test]
fn braces_in_comments_and_strings_end_no_function() {
    let module = |sum| {
        format!(
            "define i8 @f(i8 %\"}};\") {{ ; }} \"\n /* }} ; */ {sum}ret i8 %\"}};\" }} @g = global i8 0"
        )
    };
    let after = edited(&module("%y = add i8 1, 1 "), |f, all| f.erase(all[0]));
    assert_eq!(after, module(" "));
}
