//! The meaning of each operation, as a term and as Z3 reads it, against the evaluator.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use ops::{
    Analysis, Choice, Choices, Const, Fact, Flags, Kind, Lanes, Op, Operation, Pred, PredSet, Slot,
    Type, mask,
};

use super::*;
use crate::replay::{Tape, lane_from_term};
use crate::solve::search::draw;
use crate::solve::{Answer, Engine};
use crate::term::{Model, Program, Terms};

/// Each predicate with no flags, and each flag alone.
fn operations(op: Op) -> Vec<Operation> {
    let preds = match op {
        Op::ICmp => PredSet::INT,
        Op::FCmp => PredSet::FLOAT,
        _ => PredSet::of(&[Pred::default()]),
    };
    let flags = (op.flags() - Flags::RANGE - Flags::LICENCES).iter();
    let flagged = flags.map(|flags| Operation { op, pred: preds.iter().last().unwrap(), flags });
    preds.iter().map(|pred| Operation { op, pred, flags: Flags::NONE }).chain(flagged).collect()
}

struct Variables<'t>(Vec<Term<'t>>, &'t Terms);

impl<'t> Chooser<'t> for Variables<'t> {
    fn choose(&mut self, _: Choice, arises: Term<'t>, options: &[Term<'t>]) -> Term<'t> {
        if arises.is_false() {
            return options[0];
        }
        self.0.push(self.1.var((options.len() - 1).ilog2() + 1));
        self.0[self.0.len() - 1].pick(options)
    }

    fn frozen(&mut self, width: u32) -> Term<'t> {
        self.1.constant(width, 0)
    }
}

struct Taped<'a>(&'a mut Tape, Option<RangeInclusive<u64>>, &'a [[u128; 2]]);

impl Choices for Taped<'_> {
    fn pick(&mut self, _: Choice, candidates: &[u128]) -> usize {
        self.0.pick(candidates.len())
    }

    fn provenance(&mut self, address: Const) -> u64 {
        self.2.iter().find(|origin| origin[0] == address.bits()).map_or(0, |it| it[1] as u64)
    }

    fn bounds(&mut self, _: u64) -> Option<RangeInclusive<u64>> {
        self.1.clone()
    }
}

/// One operation on variables.
struct Subject<'t> {
    operation: Operation,
    operands: Vec<Value<'t>>,
    result: Value<'t>,
    traps: Term<'t>,
    inputs: Vec<Term<'t>>,
    choices: Vec<Term<'t>>,
    objects: Objects<'t>,
}

type Outcome = Option<Vec<Option<u128>>>;

impl<'t> Subject<'t> {
    fn new(terms: &'t Terms, operation: Operation, types: &[Type], result: Type) -> Self {
        let (op, mut inputs) = (operation.op, Vec::new());
        let mut var = |width| {
            inputs.push(terms.var(width));
            inputs[inputs.len() - 1]
        };
        let slots = op.signature().unwrap().operands;
        let operands = types.iter().zip(slots).map(|(&ty, slot)| {
            let lane = |lane| match slot {
                Slot::Immediate(_) if matches!(op, Op::ExtractValue | Op::InsertValue) => {
                    Lane::defined(terms.constant(32, (types[0].width() % 2).into()))
                }
                Slot::Immediate(_) if op == Op::IsFpClass => Lane::defined(var(10).resize(32)),
                Slot::Immediate(32) => Lane::defined(var(types[0].width().ilog2() + 1).resize(32)),
                Slot::Mask => Lane { bits: var(3).resize(32), poison: var(1) },
                _ => Lane { bits: var(lane_width(lane)), poison: var(1) },
            };
            Value { ty, lanes: lane_types(ty).into_iter().map(lane).collect() }
        });
        let operands: Vec<_> = operands.collect();
        let (mut chooser, mut objects) = (Variables(vec![], terms), Objects::default());
        let mut run = Run {
            op,
            pred: Some(&PredTerm::fixed(terms, operation.pred)),
            flags: &FlagTerms::new(terms, operation.flags),
            result,
            chooser: &mut chooser,
            objects: &mut objects,
            wish: None,
            traps: terms.bool(false),
        };
        let (result, traps) = (run.on(&operands), run.traps);
        inputs.extend(objects.extents.iter().flat_map(|object| object[2].variables()));
        for var in objects.origins.iter().flat_map(|origin| origin[1].variables()) {
            inputs.extend((!inputs.contains(&var)).then_some(var));
        }
        Subject { operation, operands, result, traps, inputs, choices: chooser.0, objects }
    }

    /// Every assignment if there are at most 2^12, and otherwise `rounds` of them.
    fn models(&self, rounds: usize) -> Vec<Model> {
        let mut rng = fastrand::Rng::with_seed(self.operation.op as u64);
        let is_poison =
            |var| self.operands.iter().any(|it| it.lanes.iter().any(|lane| lane.poison == var));
        let bits: u32 = self.inputs.iter().map(|var| var.width()).sum();
        let model = |mut number: usize| {
            let (mut model, mut drawn) = (Model::default(), vec![]);
            for &var in &self.inputs {
                let value = match () {
                    _ if bits <= 12 => number as u128,
                    _ if is_poison(var) => (rng.u8(..20) == 0).into(),
                    _ => draw(&mut rng, var.width(), &drawn, &[]),
                };
                drawn.extend((var.width() > 1).then_some(value));
                number = number.unbounded_shr(var.width());
                model.set(var, value);
            }
            model
        };
        (0..if bits <= 12 { 1 << bits } else { rounds }).map(model).collect()
    }

    fn evaluator_gives(&self, model: &Model) -> BTreeSet<Outcome> {
        let value = |value: &Value<'_>| {
            let lanes = value.lanes.iter().zip(lane_types(value.ty));
            let lanes = lanes.map(|(it, ty)| {
                (!model.holds(it.poison)).then(|| lane_from_term(ty, model.eval(it.bits)))
            });
            ops::Value { ty: value.ty, lanes: lanes.collect() }
        };
        let operands: Vec<_> = self.operands.iter().map(value).collect();
        let bounds = self
            .objects
            .extents
            .first()
            .map(|it| model.eval(it[1]) as u64..=model.eval(it[2]) as u64);
        let origins: Vec<_> =
            self.objects.origins.iter().map(|it| it.map(|term| model.eval(term))).collect();
        let (mut tape, mut outcomes) = (Tape::default(), BTreeSet::new());
        loop {
            let choices = &mut Taped(&mut tape, bounds.clone(), &origins);
            let result = ops::eval(
                self.operation,
                self.result.ty,
                &operands.iter().collect::<Vec<_>>(),
                choices,
            );
            outcomes.insert(result.ok().map(|value| value.lanes.to_vec()));
            if !tape.advance() {
                return outcomes;
            }
        }
    }

    /// Compares all results over all choices, and returns how many cases that was.
    fn agrees_with_evaluator(&self, rounds: usize) -> usize {
        let lanes = self.result.lanes.iter().zip(lane_types(self.result.ty));
        let lanes =
            lanes.map(|(lane, ty)| (Program::new(lane.bits), Program::new(lane.poison), ty));
        let (mut lanes, mut traps) = (lanes.collect::<Vec<_>>(), Program::new(self.traps));
        let models = self.models(rounds);
        for mut model in models.iter().cloned() {
            let expected = self.evaluator_gives(&model);
            let (mut tape, mut outcomes) = (Tape::default(), BTreeSet::new());
            loop {
                for &choice in &self.choices {
                    // Where the evaluator has no choice, the two extremes stand for the rest.
                    let last = mask(choice.width());
                    let all = expected.len() > 1;
                    model.set(
                        choice,
                        if all {
                            tape.pick(last as usize + 1) as u128
                        } else {
                            last * u128::from(!outcomes.is_empty())
                        },
                    );
                }
                let is_first = outcomes.is_empty();
                let lanes = lanes.iter_mut().map(|(bits, poison, ty)| {
                    (poison.run(&model) == 0).then(|| lane_from_term(*ty, bits.run(&model)))
                });
                outcomes.insert((traps.run(&model) == 0).then(|| lanes.collect()));
                if !(tape.advance() || is_first && !self.choices.is_empty()) {
                    break;
                }
            }
            let types: Vec<_> = self.operands.iter().map(|operand| operand.ty).collect();
            assert_eq!(outcomes, expected, "{} of {types:?} at {model:x?}", self.operation);
        }
        models.len()
    }
}

fn all_subjects(scalars: &[Type], lanes: Lanes, mut check: impl FnMut(&Subject<'_>)) {
    for &op in Op::ALL {
        for (types, result) in signatures(op, scalars, lanes) {
            for operation in operations(op) {
                check(&Subject::new(&Terms::default(), operation, &types, result));
            }
        }
    }
}

fn wide_types() -> Vec<Type> {
    let others =
        [Type::float(16), Type::float(32), Type::float(64), Type::ptr(16, 0), Type::ptr(64, 0)];
    [1, 7, 16, 32, 64, 128]
        .map(Type::int)
        .into_iter()
        .chain(others)
        .chain(ops::TypeSet::RARE_FLOAT.iter())
        .collect()
}

#[test]
fn terms_agree_with_the_evaluator_on_all_small_integers() {
    let mut cases = 0;
    all_subjects(&[1, 2, 3, 4].map(Type::int), Lanes::SCALAR, |it| {
        cases += it.agrees_with_evaluator(500)
    });
    assert!(cases > 100_000, "only {cases} cases");
}

#[test]
fn terms_agree_with_the_evaluator_at_wide_types() {
    let mut seen = BTreeSet::new();
    all_subjects(&wide_types(), Lanes::SCALAR, |subject| {
        seen.insert(subject.operation.op);
        subject.agrees_with_evaluator(if subject.choices.len() > 4 { 30 } else { 150 });
    });
    all_subjects(&[1, 2, 3, 6].map(Type::int), Lanes::fixed(2), |subject| {
        seen.insert(subject.operation.op);
        if subject.operation.op.crosses_lanes() || subject.inputs.len() != 8 {
            subject.agrees_with_evaluator(100);
        }
    });
    for lanes in [1, 2].map(Lanes::fixed) {
        all_subjects(&[Type::BOOL, Type::float(16)], lanes, |subject| {
            if subject.operation.op.reduced().is_some()
                && (lanes.count() == 1 || subject.operands.len() == 1)
            {
                seen.insert(subject.operation.op);
                subject.agrees_with_evaluator(150);
            }
        });
    }
    assert_eq!(seen.len(), Op::ALL.iter().filter(|op| op.is_computed()).count());
}

/// Z3 cannot find inputs among `models` at which a result differs from the term's value.
fn assert_z3_agrees(subject: &Subject<'_>, models: &[Model], engine: Engine) {
    let (terms, lane) = (subject.traps.terms, subject.result.lanes[subject.result.lanes.len() - 1]);
    let differs = |model: &Model| {
        let is_as_modelled = |&term: &Term<'_>| model.eval(term);
        let inputs =
            subject.inputs.iter().chain(&subject.choices).map(|var| var.is(is_as_modelled(var)));
        let outputs = [lane.bits, lane.poison, subject.traps].map(|it| !it.is(model.eval(it)));
        terms.all(inputs) & terms.any(outputs)
    };
    let answer = engine.run(terms.any(models.iter().map(differs)), &[], 0, 0);
    assert!(
        matches!(answer, Answer::Unsat),
        "{} giving {}: {answer:x?}",
        subject.operation,
        subject.result.ty
    );
}

#[test]
fn z3_agrees_with_terms_on_all_small_integers() {
    all_subjects(&[1, 2, 3].map(Type::int), Lanes::SCALAR, |subject| {
        let defined =
            |model: &Model| subject.operands.iter().all(|it| !model.holds(it.lanes[0].poison));
        let models: Vec<_> = subject.models(100).into_iter().filter(defined).collect();
        assert_z3_agrees(subject, &models, Engine::Bits);
    });
}

#[test]
fn z3_agrees_with_terms_on_floats_and_wide_integers() {
    let floats = [Type::float(16), Type::float(64), Type::BFLOAT, Type::float(128)];
    let scalars = [[1, 16, 128].map(Type::int).as_slice(), &floats].concat();
    all_subjects(&scalars, Lanes::SCALAR, |subject| {
        // Z3 has no circuit for a remainder of floats with so wide an exponent.
        let is_possible = subject.operation.op != Op::FRem || subject.result.ty.width() < 128;
        if subject.operation.flags.is_empty() && !subject.operation.op.is_compare() && is_possible {
            for model in subject.models(8).into_iter().take(8) {
                assert_z3_agrees(subject, &[model], Engine::Default);
            }
        }
    });
}

#[test]
fn facts_agree_with_the_evaluator() {
    let mut rng = fastrand::Rng::with_seed(0);
    for ty in [1, 2, 3, 4, 128].map(Type::int).into_iter().chain([16, 32, 64].map(Type::float)) {
        let terms = Terms::default();
        for round in 0..256 {
            let bits = match ty.width() {
                ..=4 => [round, round >> 4],
                width => [0; 2].map(|_| draw(&mut rng, width, &[], &[])),
            };
            let [a, b] = bits.map(|bits| Const::new(ty, bits));
            let [x, y] = bits.map(|bits| terms.constant(ty.width(), bits));
            for (name, fact) in Fact::ALL {
                let is_float = name.starts_with("isNever") || fact == Fact::SignClear;
                if is_float == (ty.kind() == Kind::Float)
                    && (ty.width() == 1 || !matches!(fact, Fact::Implies(..)))
                {
                    let expected = fact.holds(&[a, b][..fact.arity()]);
                    assert_eq!(
                        !fact::holds(fact, &[x, y][..fact.arity()]).is_false(),
                        expected,
                        "{name} {a:?} {b:?}"
                    );
                }
            }
            for (name, analysis) in Analysis::ALL {
                let allowed = fact::is_possible(analysis, x) & fact::allows(analysis, x, y);
                assert_eq!(!allowed.is_false(), analysis.allows(a, b), "{name} {a:?} {b:?}");
            }
        }
    }
}
