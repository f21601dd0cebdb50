//! The three readers of a domain agree: the prover, the generated guard and the interpreter.

mod chains;

use std::collections::HashSet;

use chains::Chain;
use combiner_runtime::{Combiner, Interpreter, Only, Rules};
use fastrand::Rng;
use llvm_text::{Function, Module};
use ops::{Kind, Lanes, Type};
use rules_dsl::rule::{Rule, Shape, Typing};
use rules_dsl::{Source, load};
use verify::{Prover, Verdict};

const COUNT: usize = 60;

rules_macro::rules! {
    /// The chains, each with `poison` for its target.
    struct Compiled = ["tests/domains/chains.opt"];
}

/// The types of `%v0`, `%v1`…
fn types(chain: &Chain, rule: &Rule, typing: &Typing) -> Vec<Type> {
    let named = |at| rule.nodes.iter().find(|node| node.name == format!("%v{at}")).unwrap();
    (0..chain.len()).map(|at| typing.of(named(at).ty)).collect()
}

fn fires(module: &str, rules: &(impl for<'a> Rules<Function<'a>> + Sync)) -> bool {
    let module = Module::parse(module.as_bytes()).unwrap_or_else(|error| panic!("{module}{error}"));
    let combiner = || Combiner::new().with_folds(false);
    let output =
        module.rewrite(1, combiner, |combiner, function| drop(combiner.run(function, rules)));
    String::from_utf8(output.unwrap().to_bytes()).unwrap().contains("poison")
}

/// Changes one width, or one count of lanes, wherever it stands. The result need not be valid.
fn nudge(types: &mut [Type], rng: &mut Rng) {
    let old = types[rng.usize(..types.len())];
    if rng.bool() {
        let count = [rng.u16(1..20), 1 << rng.u16(..9)][rng.usize(..2)];
        let lanes = if rng.u8(..4) == 0 { Lanes::scalable(count) } else { Lanes::fixed(count) };
        let alike = types.iter_mut().filter(|ty| ty.lanes() == old.lanes());
        return alike.for_each(|ty| *ty = ty.with_lanes(lanes));
    }
    let new = match old.kind() {
        Kind::Int => Type::int(rng.u32(1..=128) >> rng.u32(..3) | u32::from(rng.bool())),
        Kind::Float => Type::float(16 << rng.u32(..3)),
        _ => Type::ptr(8 * rng.u32(2..=8), 0),
    };
    let alike = types.iter_mut().filter(|ty| ty.scalar() == old.scalar() && new.width() > 0);
    alike.for_each(|ty| *ty = new.with_lanes(ty.lanes()));
}

#[test]
fn the_compiled_chains_are_the_random_ones() {
    let texts: Vec<_> = Chain::random(COUNT).iter().map(|it| it.text("", "poison")).collect();
    let text =
        format!("; Made by main.rs, from a seed. No rule here is right.\n\n{}", texts.join("\n"));
    if text != Compiled::SOURCES[0].1 {
        std::fs::write(Compiled::SOURCES[0].0, text).unwrap();
        panic!("chains.opt was out of date, and has been written again");
    }
}

#[test]
fn both_matchers_fire_just_where_the_prover_looks() {
    let (mut rng, mut counts) = (Rng::with_seed(0), [0; 2]);
    for chain in Chain::random(COUNT) {
        let rule = chain.rule("", "poison").unwrap();
        let listed = rule.typings(&rule.types);
        assert!(listed.is_whole);
        let proved: Vec<_> = listed.typings.iter().map(|it| types(&chain, &rule, it)).collect();
        let covered: HashSet<_> = proved.iter().cloned().collect();
        // A proof for short vectors stands for all lengths only where no lane affects another.
        let text = chain.text("", "poison");
        let mixes_lanes =
            ["extractelement", "bitcast", "lanes("].iter().any(|it| text.contains(it));
        let stand_in = match text.contains("reverse") {
            true => Lanes::fixed(2),
            false => Lanes::SCALAR,
        };
        let mut interpreter = Interpreter::default();
        interpreter.load("", &text).unwrap();
        let compiled = Only::new(Compiled, |rule| rule.name == chain.name);

        for _ in 0..150 {
            let mut types = proved[rng.usize(..proved.len())].clone();
            (0..rng.u8(..3)).for_each(|_| nudge(&mut types, &mut rng));
            let Some(module) = chain.module(&types) else { continue };
            let short =
                types.iter().map(|ty| if mixes_lanes { *ty } else { ty.with_lanes(stand_in) });
            let is_covered = covered.contains(&short.collect::<Vec<_>>());
            let fired = [fires(&module, &compiled), fires(&module, &interpreter)];
            assert_eq!(fired, [is_covered; 2], "{text}{module}");
            counts[usize::from(is_covered)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 800), "{counts:?}");
}

#[test]
fn a_fault_at_one_typing_is_found() {
    let (mut rng, prover) = (Rng::with_seed(0), Prover::default());
    for chain in Chain::random(COUNT) {
        // Each is right where `C` is 0.
        let target = format!("%v{}", chain.len() - 1);
        let right = chain.rule("Pre: C == 0\n", &target).unwrap();
        let domain = right.typings(&right.types).typings;
        let picked = types(&chain, &right, &domain[rng.usize(..domain.len())]);
        let counts_lanes = right.types.shapes.iter().any(|it| matches!(it, Shape::Among { .. }));
        let clauses = picked.iter().enumerate().flat_map(|(at, ty)| {
            let lanes = counts_lanes.then(|| format!("lanes(%v{at}) == {}", ty.lanes().count()));
            lanes.into_iter().chain([format!("width(%v{at}) == {}", ty.width())])
        });
        let pre = format!("Pre: C == 0 || {}\n", clauses.collect::<Vec<_>>().join(" && "));
        let text = chain.text(&pre, &target);
        let report = prover.check(&load(&Source::new("", text.as_str()))[0]);
        assert_eq!(report.verdict, Verdict::Refuted, "{text}");
    }
}
