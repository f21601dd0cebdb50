//! The evaluator tells right rewrites from wrong ones.

use eval::{Verdict, module_refines};

const OUTSIDE: &str = "@table = constant [3 x i8] [i8 5, i8 6, i8 5]\n@other = global i32 0\n\
                       declare void @use(i8)\ndeclare i8 @get()\n";

/// A function's result type and parameters, then two bodies with `;` between their lines.
type Case = (&'static str, &'static str, &'static str);

fn verdict((head, before, after): Case) -> Verdict {
    let module =
        |body: &str| format!("{OUTSIDE}define {head} {{\n{}\n}}\n", body.replace(';', "\n"));
    module_refines(&module(before), &module(after), 512, 1).expect("the case is valid IR")
}

/// In each, the second body may replace the first, and the first may not replace the second.
#[rustfmt::skip]
const ONE_WAY: &[Case] = &[
    ("i8 @f(i8 %x)", "%r = add nsw i8 %x, 1; ret i8 %r", "%r = add i8 %x, 1; ret i8 %r"),
    ("i64 @f(i64 %x)", "%r = add nuw i64 %x, 1; ret i64 %r", "%r = add i64 %x, 1; ret i64 %r"),
    ("i8 @f(i8 %x)", "%q = udiv i8 1, %x; ret i8 0", "ret i8 0"),
    ("i1 @f(i1 %a, i1 %b)", "%r = and i1 %a, %b; ret i1 %r", "%r = select i1 %a, i1 %b, i1 false; ret i1 %r"),
    ("i8 @f(i8 %x)", "%r = add i8 %x, %x; ret i8 %r", "%r = shl i8 %x, 1; ret i8 %r"),
    ("i4 @f(i4 %x)", "ret i4 %x", "%r = freeze i4 %x; ret i4 %r"),
    ("i2 @f()", "%u = add i2 undef, 0; %r = xor i2 %u, %u; ret i2 %r", "%u = freeze i2 undef; %r = xor i2 %u, %u; ret i2 %r"),
    ("i8 @f()", "ret i8 undef", "%r = and i8 undef, 3; ret i8 %r"),
    ("float @f(float %x)", "%r = fadd nsz float %x, 0.0; ret float %r", "ret float %x"),
    ("half @f(half %x)", "%r = fmul half %x, 1.0; ret half %r", "ret half %x"),
    ("i8 @f(i8 %x)", "%r = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x); ret i8 %r", "%r = call i8 @llvm.ctpop.i8(i8 %x); ret i8 %r"),
    ("i8 @f(i1 %c)", "br i1 %c, label %a, label %a; a:; ret i8 0", "br label %a; a:; ret i8 0"),
    ("i1 @f(i8 %x)", "%c = icmp ult i8 %x, 9; call void @llvm.assume(i1 %c); ret i1 %c", "ret i1 true"),
    ("<2 x i8> @f(<2 x i8> %x)", "%r = and <2 x i8> %x, <i8 -1, i8 poison>; ret <2 x i8> %r", "ret <2 x i8> %x"),
    ("i1 @f(i8 %i)", "%p = getelementptr i8, ptr @table, i8 %i; %v = load i8, ptr %p; %r = icmp eq i8 %v, 6; ret i1 %r", "%r = icmp eq i8 %i, 1; ret i1 %r"),
    ("ptr @f(ptr %p, i64 %i, i64 %j)", "%r = getelementptr nuw [4 x i8], ptr %p, i64 %i, i64 %j; ret ptr %r", "%s = shl i64 %i, 2; %t = add i64 %s, %j; %r = getelementptr i8, ptr %p, i64 %t; ret ptr %r"),
    ("void @f(i8 %x)", "call void @use(i8 %x); unreachable", "call void @use(i8 %x); ret void"),
    ("{ i8, i8 } @f(i8 %x)", "%r = insertvalue { i8, i8 } poison, i8 %x, 0; ret { i8, i8 } %r", "%s = insertvalue { i8, i8 } poison, i8 1, 1; %r = insertvalue { i8, i8 } %s, i8 %x, 0; ret { i8, i8 } %r"),
];

/// In each, neither body may replace the other.
#[rustfmt::skip]
const UNRELATED: &[Case] = &[
    ("void @f(i8 %x)", "call void @use(i8 %x); ret void", "ret void"),
    ("void @f(ptr %p, i8 %x)", "store i8 1, ptr %p; ret void", "store i8 2, ptr %p; ret void"),
    ("i8 @f()", "%a = call i8 @get(); %b = call i8 @get(); ret i8 %a", "%a = call i8 @get(); %b = call i8 @get(); ret i8 %b"),
    ("i1 @f()", "%r = icmp eq ptr @table, @other; ret i1 %r", "ret i1 true"),
    ("i32 @f(i32 %x)", "switch i32 %x, label %a [ i32 70001, label %b ]; a:; ret i32 0; b:; ret i32 1", "switch i32 %x, label %a [ i32 70002, label %b ]; a:; ret i32 0; b:; ret i32 1"),
    ("i8 @f()", "e:; br label %l; l:; %a = phi i8 [ 0, %e ], [ %b, %l ]; %b = phi i8 [ 1, %e ], [ %a, %l ]; call void @use(i8 %b); br label %l", "e:; br label %l; l:; call void @use(i8 1); br label %l"),
    ("ptr @f(ptr noundef %p)", "%i = ptrtoint ptr %p to i64; %r = inttoptr i64 %i to ptr; ret ptr %r", "ret ptr %p"),
];

#[test]
fn a_refinement_is_accepted_and_its_converse_is_not() {
    for &(head, before, after) in ONE_WAY {
        let (forward, backward) = (verdict((head, before, after)), verdict((head, after, before)));
        assert!(matches!(forward, Verdict::Agrees(1..)), "{before} => {after}: {forward:?}");
        assert!(matches!(backward, Verdict::Differs(_)), "{after} => {before}: {backward:?}");
    }
}

#[test]
fn different_functions_are_told_apart() {
    for &(head, a, b) in UNRELATED {
        for case in [(head, a, b), (head, b, a)] {
            assert!(matches!(verdict(case), Verdict::Differs(_)), "{case:?}");
        }
    }
}

#[test]
fn attributes_limit_the_inputs() {
    let head = "i1 @f(i8 noundef range(i8 3, 9) %x, ptr nonnull noundef %p)";
    let before = "ret i1 true";
    let after = "%a = icmp ult i8 %x, 9; %b = icmp ne ptr %p, null; %r = and i1 %a, %b; ret i1 %r";
    assert_eq!(verdict((head, before, after)), Verdict::Agrees(512));
}

#[test]
fn too_many_choices_settle_nothing() {
    let case =
        ("i64 @f()", "%u = freeze i64 poison; %r = mul i64 %u, 12345; ret i64 %r", "ret i64 7");
    assert!(matches!(verdict(case), Verdict::Unsettled(_)));
}

#[test]
fn a_difference_shows_the_input_and_both_results() {
    let case = ("i2 @f(i2 %x)", "%r = add i2 %x, 1; ret i2 %r", "%r = add nsw i2 %x, 1; ret i2 %r");
    let Verdict::Differs(difference) = verdict(case) else { panic!("no difference was found") };
    assert_eq!(
        difference.to_string(),
        "@f(i2 %x = 1)\n  before: returns -2\n  after:  returns poison"
    );
}
