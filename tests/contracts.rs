//! Cases: a user's own, how they are reported, and where they must not be used.

mod common;

use common::peep;

const PARITY: &str = "define i8 @f(i8 %x, i8 %y) {
  %a = add i8 %x, 16
  %m = call i8 @llvm.bitreverse.i8(i8 %a)
  %r = and i8 %m, -16
  ret i8 %r
}
";

fn body(module: &str) -> String {
    let output = peep(&["opt"], module).ok();
    output.lines().filter_map(|line| line.strip_prefix("  ")).collect::<Vec<_>>().join("; ")
}

#[test]
fn a_trace_names_the_cases_and_disabling_one_stops_the_step() {
    let trace = peep(&["opt", "--trace"], PARITY).err;
    let (outer, inner) =
        (trace.find("by demanded_reordering"), trace.find("by demanded_sum_operand"));
    assert!(
        trace.starts_with("#1 and_demands_bits") && outer.is_some() && outer < inner,
        "{trace}"
    );
    for name in ["demanded_reordering", "demanded_bits"] {
        assert_eq!(peep(&["opt", "--disable", name], PARITY).ok(), PARITY);
    }
    let idle = peep(&["opt", "--never-fired"], PARITY).err;
    assert!(idle.contains("demanded_lshr") && !idle.contains("demanded_reordering"));
}

#[test]
fn a_users_case_answers_the_library_and_asks_it_in_turn() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.opt");
    let case = "%r = inverted(fshl %x, %y, %n)\n=>\n%r = fshl inverted(%x), inverted(%y), %n\n";
    std::fs::write(&path, case).unwrap();
    let module = "define i8 @f(i8 %x, i8 %y, i8 %n) {
  %a = add i8 %x, 3
  %b = sub i8 5, %y
  %s = call i8 @llvm.fshl.i8(i8 %a, i8 %b, i8 %n)
  %r = xor i8 %s, -1
  ret i8 %r
}
";
    assert!(body(module).contains("xor"));
    let run = peep(&["opt", "--unproved", "--rules", path.to_str().unwrap()], module);
    let output = run.ok();
    assert!(!output.contains("xor") && output.contains("sub i8 -4, %x"), "{output}");
}

#[test]
fn a_users_case_tells_where_the_bits_of_a_reversal_come_from() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.opt");
    let case = "Name: wrapped
%r = tested((fshl %x, %x, C), Cmask)
=>
%r = tested(%x, fshr(Cmask, Cmask, C))
";
    std::fs::write(&path, case).unwrap();
    let module = "define i32 @f(i32 %x) {
  %left = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 8)
  %right = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 24)
  %even = and i32 %left, 16711935
  %odd = and i32 %right, -16711936
  %r = or i32 %even, %odd
  ret i32 %r
}
";
    assert!(body(module).contains("bswap"));
    let without = ["opt", "--disable", "tested_funnel_low"];
    assert!(!peep(&without, module).ok().contains("bswap"));
    let own = ["--trace", "--unproved", "--rules", path.to_str().unwrap()];
    let run = peep(&[&without[..], &own].concat(), module);
    assert!(run.err.contains("bit_permutation"), "{}", run.err);
    assert_eq!(run.err.matches("by wrapped").count(), 1);
}

/// A proof of one bit may pick any value for undef, and that of the next bit another. The case here
/// is not proved, and only shows whether the fold takes its word.
#[test]
fn no_reversal_rests_on_a_choice_for_each_bit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.opt");
    let case = "%r = tested((or (shl %x, C), (lshr %x, OPERAND)), Cmask)
=>
%r = tested(%x, bitreverse(Cmask))
";
    let module = "define i8 @f(i8 %x) {
  %a = shl i8 %x, 1
  %b = lshr i8 %x, OPERAND
  %r = or i8 %a, %b
  ret i8 %r
}
";
    let fires = |operand| {
        std::fs::write(&path, case.replace("OPERAND", operand)).unwrap();
        let path = path.to_str().unwrap();
        let args = ["opt", "--unproved", "--disable", "simplify_shift", "--rules", path];
        peep(&args, module.replace("OPERAND", operand)).ok().contains("bitreverse")
    };
    assert!(fires("1") && !fires("undef"));
}

#[test]
fn a_value_with_another_use_is_not_made_anew() {
    let module = "declare void @use(i8)
define i8 @f(i8 %x, i8 %y) {
  %a = add i8 %x, 16
  %m = call i8 @llvm.bitreverse.i8(i8 %a)
  call void @use(i8 %m)
  %r = and i8 %m, -16
  ret i8 %r
}
";
    assert_eq!(peep(&["opt"], module).ok(), module);
}

#[test]
fn a_switch_stays_if_one_label_has_no_counterpart() {
    let switch = |label: u32| {
        format!(
            "define i8 @f(i8 %x) {{
  %w = zext i8 %x to i32
  switch i32 %w, label %a [ i32 1, label %b i32 {label}, label %b ]
a:
  ret i8 0
b:
  ret i8 1
}}
"
        )
    };
    assert!(body(&switch(255)).starts_with("switch i8 %x"));
    assert!(body(&switch(256)).contains("switch i32 %w"));
}

/// The proof of such a rule may rest on `%d` not being poison.
#[test]
fn no_case_sees_a_flag_that_is_being_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.opt");
    let rule = "%d = sdiv %x, C\n%r = mul %d, -1\n=>\n%d -= exact\n%r = negated(%d)\n";
    let case = "Name: case\nPre: C != 1 && C != -C\n%r = negated(sdiv exact %x, C)\n=>\n%r = sdiv exact %x, -C\n";
    let module =
        "define i8 @f(i8 %x) {\n  %d = sdiv exact i8 %x, 3\n  %r = mul i8 %d, -1\n  ret i8 %r\n}\n";
    let fires = |rule: &str| {
        std::fs::write(&path, format!("{rule}{case}")).unwrap();
        peep(&["opt", "--unproved", "--no-builtin", "--rules", path.to_str().unwrap()], module).ok()
            != module
    };
    assert!(!fires(rule) && fires(&rule.replace("%d -= exact\n", "")));
}
