//! What matching means, for compiled and interpreted rules alike. The rules here are not all right.

use combiner_runtime::{Combiner, Interpreter, Rules};
use llvm_text::{Function, Module};

rules_macro::rules! { struct Compiled = ["tests/matching/rules.opt"]; }

fn optimised(text: &str, rules: &(impl for<'m> Rules<Function<'m>> + Sync)) -> String {
    let module = Module::parse(text.as_bytes()).unwrap();
    let combiner = || Combiner::new().with_folds(false);
    let output = module.rewrite(1, combiner, |combiner, function| {
        assert_eq!(combiner.run(function, rules).cycle, None)
    });
    String::from_utf8(output.unwrap().to_bytes()).unwrap()
}

/// The body, as instructions joined by `; `, of a function of `%x` and `%y` after the rules have run.
fn after(ty: &str, body: &str) -> String {
    let lines = body.replace("; ", "\n  ").replace('T', ty);
    let text =
        format!("declare void @use(...)\ndefine {ty} @f({ty} %x, {ty} %y) {{\n  {lines}\n}}\n");
    let mut interpreter = Interpreter::default();
    let (file, source) = Compiled::SOURCES[0];
    interpreter.add_all(file, &rules_dsl::load(&rules_dsl::Source::new(file, source)));
    let result = optimised(&text, &Compiled);
    assert_eq!(result, optimised(&text, &interpreter));
    let lines = result.lines().filter_map(|line| line.strip_prefix("  "));
    lines.collect::<Vec<_>>().join("; ").replace(ty, "T")
}

fn keeps(ty: &str, body: &str) {
    assert_eq!(after(ty, body), body);
}

#[test]
fn the_first_rule_in_the_file_wins() {
    assert_eq!(after("i8", "%r = udiv T %x, 7; ret T %r"), "ret T 1");
    assert_eq!(after("i8", "%r = udiv T %x, 6; ret T %r"), "ret T 2");
}

#[test]
fn operands_commute() {
    for (or, and) in
        [("%x, %y", "%o, %x"), ("%y, %x", "%o, %x"), ("%x, %y", "%x, %o"), ("%y, %x", "%x, %o")]
    {
        assert_eq!(after("i8", &format!("%o = or T {or}; %r = and T {and}; ret T %r")), "ret T %x");
    }
    assert_eq!(
        after("i8", "%a = add T 1, %x; %r = add T 2, %a; ret T %r"),
        "%r = add T %x, 3; ret T %r"
    );
}

#[test]
fn a_failed_precondition_tries_the_other_way() {
    for operands in ["T %o, T %y", "T %y, T %o"] {
        let body = format!("%o = or T %x, 1; %r = call T @llvm.umin.T({operands}); ret T %r");
        assert_eq!(after("i8", &body), "ret T %y");
    }
}

#[test]
fn a_select_matches_inverted_and_its_compare_swapped() {
    for (compare, arms) in [
        ("ugt T %y, %x", "T %x, T 0"),
        ("uge T %x, %y", "T 0, T %x"),
        ("ule T %y, %x", "T 0, T %x"),
    ] {
        let found =
            after("i8", &format!("%c = icmp {compare}; %r = select i1 %c, {arms}; ret T %r"));
        assert_eq!(found, "%r = call T @llvm.usub.sat.T(T %x, T %y); ret T %r");
    }
    keeps("i8", "%c = icmp uge T %x, %y; %r = select i1 %c, T %x, T 0; ret T %r");
    let found = after("i8", "%c = icmp sle T %x, 5; %r = select i1 %c, T %y, T 1; ret T %r");
    assert_eq!(found, "%c = icmp sle T %x, 5; %r = select i1 %c, T %y, T 2; ret T %r");
}

#[test]
fn written_flags_are_required_and_others_allowed() {
    assert_eq!(
        after("i8", "%a = shl nuw nsw T %x, 2; %r = lshr exact T %a, 2; ret T %r"),
        "ret T %x"
    );
    keeps("i8", "%a = shl nsw T %x, 2; %r = lshr T %a, 2; ret T %r");
}

#[test]
fn new_instructions_have_only_the_flags_that_the_rule_gives() {
    let sum = |first| {
        after("i8", &format!("%a = add {first} T %x, 1; %r = add nuw nsw T %a, 2; ret T %r"))
    };
    assert_eq!(sum("nuw nsw"), "%r = add nuw T %x, 3; ret T %r");
    assert_eq!(sum("nsw"), "%r = add T %x, 3; ret T %r");
    assert_eq!(after("i8", "%r = mul nuw T %x, 5; ret T %r"), "%r = mul nuw nsw T %x, 5; ret T %r");
}

#[test]
fn one_use_checks_are_derived() {
    assert!(after("i8", "%m = mul T %x, %y; %r = xor T %m, 3; ret T %r").contains("urem"));
    keeps("i8", "%m = mul T %x, %y; call void (...) @use(T %m); %r = xor T %m, 3; ret T %r");
    let found =
        after("i8", "%a = add T %x, 1; call void (...) @use(T %a); %r = add T %a, 2; ret T %r");
    assert!(found.contains("%r = add T %x, 3"), "{found}");
}

#[test]
fn a_rule_fires_once_the_use_that_held_it_back_is_gone() {
    let body = "%m = mul T %x, %y; %r = xor T %m, 3; %u = udiv T %m, 7; call void (...) @use(T %u); ret T %r";
    assert!(after("i8", body).contains("urem"));
}

#[test]
fn vector_constants_match_lane_by_lane() {
    let sum = |a| {
        after("<2 x i8>", &format!("%a = add T %x, {a}; %r = add T %a, splat (i8 4); ret T %r"))
    };
    assert_eq!(sum("<i8 1, i8 2>"), "%r = add T %x, <i8 5, i8 6>; ret T %r");
    assert_eq!(sum("<i8 poison, i8 2>"), "%r = add T %x, splat (i8 6); ret T %r");
    assert_eq!(sum("<i8 undef, i8 2>"), "%r = add T %x, splat (i8 6); ret T %r");
    assert_eq!(after("<2 x i8>", "%r = udiv T %x, <i8 7, i8 6>; ret T %r"), "ret T splat (i8 2)");
}

#[test]
fn a_literal_must_be_in_every_lane() {
    let body = |ones| format!("%a = xor T %x, {ones}; %r = urem T %a, splat (i8 3); ret T %r");
    for ones in ["<i8 -1, i8 poison>", "<i8 poison, i8 -1>", "<i8 -1, i8 undef>"] {
        assert_eq!(after("<2 x i8>", &body(ones)), "ret T %x");
    }
    for ones in ["<i8 -1, i8 1>", "<i8 1, i8 -1>"] {
        keeps("<2 x i8>", &body(ones));
    }
}

#[test]
fn a_rule_that_matches_in_billions_of_ways_is_given_up() {
    let link = |at| format!("%v{} = call T @llvm.smin.T(T %v{at}, T %v{at}); ", at + 1);
    let chain: String = (0..32).map(link).collect();
    keeps("i8", &format!("%v0 = freeze T %x; {chain}ret T %v32"));
    assert!(after("i8", &format!("%v0 = or T %x, 1; {chain}ret T %v32")).ends_with("ret T %v0"));
}

#[test]
fn an_undef_lane_stops_the_reuse_of_what_it_feeds() {
    let body = |c| format!("%a = or T %x, {c}; %r = sub T %a, {c}; ret T %r");
    assert!(after("<2 x i8>", &body("<i8 1, i8 2>")).ends_with("ret T %a"));
    keeps("<2 x i8>", &body("<i8 1, i8 undef>"));
    // The root is poison in that lane, so anything will do there.
    assert!(after("<2 x i8>", &body("<i8 1, i8 poison>")).ends_with("ret T %a"));
}

#[test]
fn a_rule_fires_only_at_types_in_scope() {
    assert_eq!(after("i128", "%r = udiv T %x, %y; ret T %r"), "ret T 2");
    for ty in ["i2", "i65", "i256"] {
        keeps(ty, "%r = udiv T %x, %y; ret T %r");
    }
}

#[test]
fn an_undefined_constant_stops_the_rule() {
    assert_eq!(after("i8", "%r = srem T %x, 5; ret T %r"), "ret T 20");
    keeps("i8", "%r = srem T %x, 0; ret T %r");
}

#[test]
fn free_needs_its_instruction_to_simplify() {
    assert_eq!(
        after("i8", "%o = or T %x, %y; %r = sdiv T %o, %x; ret T %r"),
        "%r = ashr T %x, 1; ret T %r"
    );
    keeps("i8", "%r = sdiv T %y, %x; ret T %r");
}

#[test]
fn rebuilding_what_is_there_is_no_rewrite() {
    let body = |compare| format!("%c = icmp {compare}; %r = zext i1 %c to T; ret T %r");
    assert_eq!(after("i8", &body("slt T %x, %y")), body("sgt T %y, %x"));
}

#[test]
fn any_name_is_only_text() {
    assert_eq!(after("i8", "%a = ashr T %x, %y; %r = ashr T %a, %y; ret T %r"), "ret T %x");
    assert_eq!(Compiled::RULES.last().unwrap().name, "type ``` \"}}; 1 é");
}

#[test]
fn unreachable_code_is_left_alone() {
    let text = "define i8 @f() {\n  ret i8 0\nloop:\n  %a = add i8 %a, 1\n  br label %loop\n}\n";
    assert_eq!(optimised(text, &Compiled), text);
}
