//! `peep infer` on pairs of functions and on concrete rules.

#![cfg(unix)]

mod common;

use std::path::Path;

use common::{PEEP, Run, peep};

/// So long that no answer depends on the clock.
const AMPLE: &str = "--seconds=1000000";
const REPORTED: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/verify/tests/data/infer/reported_folds.ll");

fn has_prover() -> bool {
    test_needs::tool(Path::new(PEEP).with_file_name("peep-verify").to_str().unwrap())
}

fn infer(input: &str) -> Run {
    peep(&["infer", AMPLE, "--no-cache", "-"], input)
}

/// Proves a proposal anew, and runs these examples of it.
#[track_caller]
fn check(proposal: &str, examples: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("found.opt");
    std::fs::write(&path, format!("{}\n{examples}\n", proposal.trim_end())).unwrap();
    let path = path.to_str().unwrap();
    for command in [&["verify", "--no-cache", path][..], &["check", path]] {
        let run = peep(command, "");
        assert_eq!(run.code, Some(0), "{proposal}{}{}", run.out, run.err);
    }
}

/// Whether it fires on its pair, and has none of the pair's types or long numbers left in it.
fn is_general(proposal: &str) -> bool {
    let code = proposal.lines().filter(|line| !line.starts_with(';') && !line.starts_with("Name"));
    let mut words = code.flat_map(|line| line.split([' ', ',', '(', ')']));
    let is_concrete =
        |word: &str| word.trim_start_matches(['i', '-']).parse().is_ok_and(|it: u128| it > 1);
    proposal.contains("; It fires on the pair.\n") && !words.any(is_concrete)
}

fn pair(signature: &str, source: &str, target: &str) -> String {
    let function = |name, body: &str| {
        format!(
            "define {} {{\n  {}\n}}\n",
            signature.replace('@', name),
            body.replace("; ", "\n  ")
        )
    };
    function("@src", source) + &function("@tgt", target) + "declare void @llvm.assume(i1)\n"
}

#[test]
fn missed_folds_give_general_rules() {
    for path in common::shared_modules("pairs/missed").into_iter().filter(|_| has_prover()) {
        let proposal = infer(&std::fs::read_to_string(&path).unwrap()).ok();
        match path.ends_with("cap_through_phi.ll") {
            true => assert!(proposal.contains("A phi is taken for a select"), "{proposal}"),
            false => assert!(is_general(&proposal), "{proposal}"),
        }
    }
}

#[test]
fn reported_folds_fire_on_other_widths_and_constants() {
    let cases = [
        ("packed_flags", "icmp eq (or (select %a, i8 6, 0), (zext i1 %b)), 7 => and i1 %a, %b"),
        (
            "range_across",
            "select (select %r, (icmp sgt i8 %n, -1), false), (icmp slt %n, 9), false",
        ),
        (
            "shared_term",
            "sub (mul i8 %u, 9), (mul (add %v, %u), 2) => sub (mul i8 %u, 7), (mul %v, 2)",
        ),
        ("narrow_shift", "zext (shl (trunc i32 %w to i8), 2) to i32 => and (shl i32 %w, 2), 252"),
        ("blend_by_low_bit", "icmp slt (shl i8 %p, 7), 0"),
        ("above_floor", "add (umax i64 %l, 7), -7 => usub_sat i64 %l, 7"),
    ];
    for (name, example) in cases.into_iter().filter(|_| has_prover()) {
        let proposal =
            peep(&["infer", AMPLE, REPORTED, &format!("--rule=reported_folds_{name}")], "").ok();
        assert!(is_general(&proposal), "{proposal}");
        check(&proposal, &format!("Fires: {example}"));
    }
}

#[test]
fn a_concrete_rule_loses_what_it_does_not_need() {
    let cases = [
        (
            "%a = shl nuw i32 %y, 5\n%b = lshr %y, 27\n%o = or %a, %b\n%r = add %o, %z\n=>\n%r = add (fshl %y, %y, 5), %z",
            "Fires: or (shl i8 %v, 3), (lshr %v, 5) => fshl i8 %v, %v, 3\nKeeps: or (shl i8 %v, 3), (lshr %v, 4)",
        ),
        (
            "Pre: uhi(%x) u< 200 && isNonZero(%x)\n%a = trunc i32 %x to i8\n%r = zext %a to i32\n=>\n%r = %x",
            "Fires: zext (trunc (and i64 %v, 65535) to i16) to i64\nKeeps: zext (trunc (and i64 %v, 65536) to i16) to i64",
        ),
        (
            "Pre: MaskedValueIsZero(%x, 15)\n%r = shl (lshr i32 %x, 2), 2\n=>\n%r = %x",
            "Fires: shl (lshr (shl i8 %v, 3), 3), 3\nKeeps: shl (lshr (shl i8 %v, 2), 3), 3",
        ),
        (
            "%a = udiv i32 %x, 10\n%r = icmp ult %a, 7\n=>\n%r = icmp ult %x, 70",
            "Fires: icmp ult (udiv i8 %v, 3), 85 => icmp ult i8 %v, -1\nKeeps: icmp ult (udiv i8 %v, 3), 86",
        ),
        ("%r = mul %x, 8\n=>\n%r = shl %x, 3", "Fires: mul i64 %v, 1024 => shl i64 %v, 10"),
    ];
    for (rule, examples) in cases.into_iter().filter(|_| has_prover()) {
        check(&infer(rule).ok(), examples);
    }
}

#[test]
fn facts_come_from_attributes_assumes_and_branches() {
    let [signed, unsigned] = ["ashr", "lshr"].map(|op| format!("%r = {op} i32 %x, 4; ret i32 %r"));
    let assume = "%c = icmp ult i32 %x, 900; call void @llvm.assume(i1 %c); ";
    let branch =
        "%c = icmp slt i32 %x, 3; br i1 %c, label %low, label %high; low:; ret i32 0; high:; ";
    let cases = [
        ("i32 @(i32 range(i32 5, 70) %x)", ""),
        ("i32 @(i32 noundef %x)", assume),
        ("i32 @(i32 %x)", branch),
    ];
    for (signature, start) in cases.into_iter().filter(|_| has_prover()) {
        let proposal =
            infer(&pair(signature, &format!("{start}{signed}"), &format!("{start}{unsigned}")))
                .ok();
        assert!(
            is_general(&proposal) && proposal.contains("\nPre: %x >= 0\n%r = ashr %x, C\n"),
            "{proposal}"
        );
    }
}

#[test]
fn one_unsigned_bound_is_preferred_to_two_signed_ones() {
    if has_prover() {
        let masked = pair(
            "i32 @(i32 range(i32 0, 10) %x)",
            "%r = and i32 %x, 255; ret i32 %r",
            "ret i32 %x",
        );
        let proposal = infer(&masked).ok();
        assert!(proposal.contains("%x u<= "), "{proposal}");
        check(&proposal, "Fires: and (lshr i8 %v, 5), 7\nKeeps: and (lshr i8 %v, 4), 7");
    }
}

#[test]
fn it_says_what_the_library_does() {
    if !has_prover() {
        return;
    }
    let (product, shift) = ("%r = mul i16 %x, 8; ret i16 %r", "%r = shl i16 %x, 3; ret i16 %r");
    let says = |input: &str, note: &str| {
        let proposal = infer(input).ok();
        assert!(proposal.contains(&format!("; The library {note}")), "{proposal}");
    };
    says(&pair("i16 @(i16 %x)", product, shift), "already does this fold, by `mul_");
    says(&pair("i16 @(i16 %x)", shift, product), "turns the target back into the source, by `mul_");
    says("%r = mul i16 %x, 8\n=>\n%r = shl %x, 3", "already does this fold, by `mul_");
    let third = "%r = udiv i16 %x, 3; ret i16 %r";
    let product = "%w = zext i16 %x to i32; %m = mul i32 %w, 43691; %s = lshr i32 %m, 17; %r = trunc i32 %s to i16; ret i16 %r";
    let run =
        peep(&["probe", "--source=src", "--target=tgt"], pair("i16 @(i16 %x)", third, product));
    assert!(run.ok().starts_with("The library does not do this fold"));
}

#[test]
fn what_is_wrong_or_is_no_rule_is_an_error() {
    if !has_prover() {
        return;
    }
    let wrong = infer(&pair(
        "i8 @(i8 %x)",
        "%r = ashr i8 %x, 1; ret i8 %r",
        "%r = lshr i8 %x, 1; ret i8 %r",
    ));
    assert!(
        (wrong.code, &*wrong.out) == (Some(1), "") && wrong.err.contains("is wrong"),
        "{wrong:?}"
    );

    let undef = infer(&pair(
        "i8 @(i8 %x)",
        "%r = mul i8 %x, 2; ret i8 %r",
        "%r = add i8 %x, %x; ret i8 %r",
    ));
    assert!(undef.code == Some(1) && undef.out.contains("isNotUndef(%x)"), "{undef:?}");

    let memory = infer(&pair("void @(ptr %p)", "%v = load i8, ptr %p; ret void", "ret void"));
    assert!(memory.code == Some(3) && memory.err.contains("no rule was found"), "{memory:?}");

    let hurried =
        peep(&["infer", "--seconds=0.000000001", REPORTED, "--rule=reported_folds_round_up"], "");
    assert!(hurried.code == Some(3) && hurried.err.contains("nothing was proved"), "{hurried:?}");
}

#[test]
fn a_wrong_rule_may_get_a_fact_about_a_value() {
    if has_prover() {
        let proposal = infer("%r = ashr %x, %y\n=>\n%r = lshr %x, %y").ok();
        assert!(proposal.contains("Pre: %x >= 0\n"), "{proposal}");
    }
}
