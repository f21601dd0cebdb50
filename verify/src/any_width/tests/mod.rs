//! That no step shows what is false, and that the steps together show enough.

mod bits;
mod formulas;
mod laws;
mod mutants;

use rules_dsl::{Source, load};

use super::Method;
use crate::record::Record;
use crate::{Prover, Verdict};

fn check(text: &str) -> (Verdict, Option<Method>) {
    let report = Prover::default().check(&load(&Source::new("", text.replace("; ", "\n")))[0]);
    (report.verdict, report.any_width)
}

#[test]
fn each_method_proves_its_kind_of_rule() {
    for (method, rule) in [
        (Method::Algebra, "%r = add (mul %x, C1), (mul %x, C2); =>; %r = mul %x, C1 + C2"),
        (Method::Automaton, "%r = add (and %x, %y), (or %x, %y); =>; %r = add %x, %y"),
        (Method::Automaton, "%r = icmp slt (sext Ty %x), (sext Ty %y); =>; %r = icmp slt %x, %y"),
        (Method::Algebra, "%r = sub i33 (not %x), (not %y); =>; %r = sub %y, %x"),
        (Method::Places, "%r = lshr (shl %x, C), C; =>; %r = and %x, -1 u>> C"),
        (Method::Numbers, "%r = udiv (mul nuw %x, %y), %y; =>; %r = %x"),
    ] {
        assert_eq!(check(rule), (Verdict::Proved, Some(method)), "{rule}");
    }
}

#[test]
fn a_rule_that_is_wrong_beyond_its_domain_is_proved_for_that_alone() {
    for rule in [
        "%r = zext (trunc (ctpop Ty %x) to i8) to Ty; =>; %r = ctpop %x",
        "Pre: C == 0 || width(%x) == 200; %r = add %x, C; =>; %r = %x",
        "Pre: C == 0 || width(%x) u> 1000000; %r = add %x, C; =>; %r = %x",
        "Pre: width(%x) u< 256; %r = icmp ugt (ctpop %x), 255; =>; %r = false",
        "Bound: 8; %r = lshr (lshr %x, 7), 4; =>; %r = 0",
        "%r = and i8 %x, 255; =>; %r = %x",
        "%r = mul i1 %x, %y; =>; %r = and %x, %y",
    ] {
        assert_eq!(check(rule), (Verdict::Proved, None), "{rule}");
    }
}

#[test]
fn a_rule_with_no_bound_must_be_right_at_every_width_to_128() {
    let rule = "Pre: C == 0 || width(%x) == 100; %r = add %x, C; =>; %r = %x";
    assert_eq!(check(rule), (Verdict::Proved, None));
    assert_eq!(check(&format!("Bound: none; {rule}")), (Verdict::Refuted, None));
    let many = "Bound: none; %r = trunc (sext (zext (add %x, C))); =>; %r = ZExtOrTrunc %x";
    assert!(matches!(check(&format!("Pre: C == 0; {many}")), (Verdict::Proved, Some(_))));
    let limited = format!("Pre: C == 0 || width(%x) == 200; {many}");
    assert_eq!(check(&limited), (Verdict::Unknown, None));
}

#[test]
fn a_record_does_not_spare_a_rule_the_word_of_z3() {
    let folder = tempfile::tempdir().unwrap();
    let rules = load(&Source::new("", "%r = add %x, 0\n=>\n%r = %x"));
    let (ledger, rule) =
        (ledger::Ledger::in_folder(folder.path()), &rules[0].members.as_ref().unwrap()[0]);
    let mut prover = Prover::with_ledger(ledger.clone());
    for (asks_z3, agrees) in [(false, None), (true, Some(true)), (false, Some(true))] {
        prover.asks_z3 = asks_z3;
        assert_eq!(prover.check(&rules[0]).any_width, Some(Method::Algebra));
        let record = Record::read(&ledger.proof(rule.fingerprint()).unwrap()).unwrap();
        assert_eq!(record.z3_agrees, agrees);
    }
}
