//! That Z3's word counts, and the long check of the library at `i32` and `i64`.

use std::path::Path;

use rayon::prelude::*;
use rules_dsl::rule::{Rule, Typing};
use rules_dsl::{Source, Written, load};

use crate::prove::{Doubt, Proved, Stop, holds_at, prove};
use crate::roles::Roles;
use crate::solve::{Credits, Engines};
use crate::{Prover, files, reals, typings};

fn rules(text: &str) -> Vec<Written> {
    load(&Source::new("", text.replace("; ", "\n")))
}

#[test]
fn z3_voids_a_false_proof() {
    for text in [
        "%r = sub %x, %y; =>; %r = xor %x, %y",
        // It applies at no small typing.
        "Pre: width(%x) u> 7; %r = sub %x, %y; =>; %r = xor %x, %y",
    ] {
        let rules = rules(text);
        let rule = &rules[0].members.as_ref().unwrap()[0];
        let typings = typings::inside(rule).0;
        let applies_at = typings.iter().find(|it| typings::widest(rule, it) == 8).unwrap().clone();
        let claim = Proved { typings, is_listed: true, any_width: None, applies_at };
        let word = super::agrees(&Roles::new(rule), &Engines::z3_alone(), &claim);
        assert!(matches!(word, Err(Stop::Refuted(..))));
    }
}

#[test]
fn formats_that_a_rule_names_are_not_made_smaller() {
    let rules = rules(
        "Pre: hasOneUse(%a) && fpext(fptrunc(C to float)) == C; %a = fpext float %x to double; \
         %r = fptrunc (fmul %a, C) to float; =>; %r = fmul %x, fptrunc(C to float)",
    );
    let roles = Roles::new(&rules[0].members.as_ref().unwrap()[0]);
    assert!(!super::holds_with_small_types(&roles, &Engines::z3_alone()));
}

#[test]
fn z3_alone_is_given_what_the_simplifier_would_settle() {
    let rules = rules("%r = sub i1 %x, %x; =>; %r = 0");
    assert_eq!(Prover::default().check(&rules[0]).engines, Credits::SIMPLIFIER);
    let mut prover = Prover::default();
    prover.engines = Engines::z3_alone();
    assert_eq!(prover.check(&rules[0]).engines, Credits::Z3_BITS);
    let terms = prover.engines.terms();
    let x = terms.var(8);
    assert_eq!((x - x).value(), None);
}

/// The typing whose widest value has so many bits, and whose other types are the widest usual ones.
/// Of vectors, it takes the most lanes up to four, or else the fewest.
fn at_width<'t>(rule: &Rule, all: &'t [Typing], width: u32) -> Option<&'t Typing> {
    let rank = |typing: &&Typing| {
        let widths = || typing.scalars.iter().map(|ty| ty.width());
        let lanes = typing.shapes.iter().map(|lanes| lanes.count()).max().unwrap_or(1);
        (
            widths().filter(|width| width.is_power_of_two()).count(),
            widths().sum::<u32>(),
            typing.scalars.iter().filter(|ty| ty.is_int()).count(),
            if lanes <= 4 { lanes as isize } else { -(lanes as isize) },
        )
    };
    all.iter().filter(|typing| typings::widest(rule, typing) == width).max_by_key(rank)
}

/// Whether Z3 proves each member at both widths, unless the rule fires at neither.
fn is_proved_when_wide(written: &Written, engines: &Engines) -> Option<bool> {
    let mut verdict = None;
    for rule in written.members.as_ref().unwrap() {
        if reals::is_inexact(rule) {
            verdict = Some(prove(&Roles::new(rule), engines).is_ok() && verdict != Some(false));
            continue;
        }
        let mut few = rule.clone();
        for set in few.types.scalars.iter_mut().filter(|set| set.iter().count() > 64) {
            *set = set.iter().filter(|ty| ty.width() <= 64 && ty.width() % 8 <= 1).collect();
        }
        let all = typings::inside(&few).0;
        for typing in [32, 64].into_iter().filter_map(|width| at_width(rule, &all, width)) {
            let at = typings::describe(rule, typing);
            match holds_at(&Roles::new(rule), engines, std::slice::from_ref(typing)) {
                Ok(()) => verdict = Some(true),
                Err(Stop::Unknown(_, Doubt::Stalled | Doubt::StalledOnUndef)) => {
                    println!("not settled: {} {} at {at}", written.name, rule.member);
                    return Some(false);
                }
                Err(_) => panic!("Z3 is against {} {} at {at}", written.name, rule.member),
            }
        }
    }
    verdict
}

/// `PEEP_RULES` may name the rules to take.
#[test]
#[ignore = "it takes half an hour"]
fn z3_proves_the_library_at_32_and_64_bits() {
    crate::start_threads(None);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../patterns/rules");
    let (files, errors) = files::read_all(&[folder]);
    assert!(errors.is_empty(), "{errors:?}");
    let mut engines = Engines::default();
    // The ladder, which `--z3-only` climbs where its cases fail, is left out for its time.
    (engines.z3_only, engines.rungs) = (true, Some(0));
    let names = std::env::var("PEEP_RULES").ok();
    let is_named = |it: &&Written| {
        names.as_ref().is_none_or(|all| all.split_whitespace().any(|name| name == it.name))
    };
    let rules: Vec<_> = files.iter().flat_map(|file| &file.rules).filter(is_named).collect();
    // In a context of its own, a rule's luck does not depend on which others its thread has had.
    let verdict = |written: &&Written| {
        z3::with_z3_config(&z3::Config::new(), || is_proved_when_wide(written, &engines))
    };
    let verdicts: Vec<_> = rules.par_iter().filter_map(verdict).collect();
    let proved = verdicts.iter().filter(|&&it| it).count();
    let others = rules.len() - verdicts.len();
    println!("`--z3-only` proves {proved} of {}; {others} fire at neither width", verdicts.len());
    assert!(proved * 100 >= verdicts.len() * 95 && proved > 0 && others < (proved / 10).max(1));
}
