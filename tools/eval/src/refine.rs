//! Whether one version of a function may stand for another, by running both.

use std::fmt;
use std::rc::Rc;

use fastrand::Rng;
use llvm_text::{Error, Function, Module};
use ops::Declared;
use ops::{Const, Kind, Lane, Op, Type};

use crate::List;
use crate::machine::{Datum, Ending, Program, Recipe, Tape, Trace, World};
use crate::pick::Pick;

/// How many runs of the source may be spent on going through all its choices.
const EXHAUSTIVE_RUNS: u128 = 512;
/// How many are spent on guessing them, if there are more.
const GUESSED_RUNS: u64 = 24;
/// After this many inputs that cannot be settled, the rest are not tried.
const MAX_UNSETTLED: usize = 3;

/// What running two versions of a function showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The target did what the source could on this many inputs, not counting those for which the
    /// source is undefined from the start or does something that is not modelled.
    Agrees(usize),
    /// The target did what the source was not seen to do, but the source has too many choices to try
    /// all, or leave to round elsewhere.
    Unsettled(Box<Difference>),
    /// The target did what the source cannot.
    Differs(Box<Difference>),
}

/// An input, and what each version did with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    function: String,
    input: Vec<String>,
    source: String,
    target: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "@{}({})", self.function, List(&self.input))?;
        write!(f, "  before: {}\n  after:  {}", self.source, self.target)
    }
}

/// Runs both on about `inputs` seeded inputs, which are all that there are if that many suffice.
pub fn refines(before: Function<'_>, after: Function<'_>, inputs: usize, seed: u64) -> Verdict {
    let (name, mut world) = (before.name().into_owned(), World::default());
    let (Some(source), Some(target)) =
        (Program::load(before, &mut world), Program::load(after, &mut world))
    else {
        return Verdict::Agrees(0);
    };
    let pair = Pair { name, world, source, target };
    let (rng, parameters) = (&mut Rng::with_seed(seed), &pair.source.parameters);
    let listed = every_input(parameters, inputs).unwrap_or_default();
    let random =
        if listed.is_empty() { inputs } else { (inputs - listed.len()).min(16 * listed.len()) };
    let (mut agreed, mut unsettled) = (0, Vec::new());
    for round in 0..listed.len() + random {
        let arguments = listed
            .get(round)
            .cloned()
            .unwrap_or_else(|| random_input(parameters, &pair.world, rng));
        match pair.compare(&arguments, rng) {
            Verdict::Agrees(count) => agreed += count,
            Verdict::Unsettled(difference) => unsettled.push(difference),
            Verdict::Differs(difference) if pair.source.may_round_elsewhere() => {
                unsettled.push(difference)
            }
            differs => return differs,
        }
        if unsettled.len() == MAX_UNSETTLED {
            break;
        }
    }
    unsettled.pop().map_or(Verdict::Agrees(agreed), Verdict::Unsettled)
}

/// The worst verdict on the functions that differ between two versions of a module, taken in order.
pub fn module_refines(
    before: &str,
    after: &str,
    inputs: usize,
    seed: u64,
) -> Result<Verdict, Error> {
    let (before, after) = (Module::parse(before.as_bytes())?, Module::parse(after.as_bytes())?);
    let mut worst = Verdict::Agrees(0);
    for (source, target) in before.functions().zip(after.functions()) {
        let (source, target) = (source?, target?);
        if source.text() == target.text() {
            continue;
        }
        worst = match (worst, refines(source, target, inputs, seed)) {
            (_, differs @ Verdict::Differs(_)) => return Ok(differs),
            (Verdict::Agrees(earlier), Verdict::Agrees(more)) => Verdict::Agrees(earlier + more),
            (Verdict::Agrees(_), unsettled) | (unsettled, _) => unsettled,
        };
    }
    Ok(worst)
}

struct Pair<'a, 'b> {
    name: String,
    world: World,
    source: Program<'a>,
    target: Program<'b>,
}

impl Pair<'_, '_> {
    fn compare(&self, arguments: &[Datum], rng: &mut Rng) -> Verdict {
        let seed = rng.u64(..);
        let run_source = |tape: &mut Tape| self.source.run(&self.world, arguments, seed, tape);
        let mut tape = Tape::default();
        let first = run_source(&mut tape);
        if first.events.is_empty() && matches!(first.ending, Ending::Undefined | Ending::Unknown) {
            return Verdict::Agrees(0);
        }
        let mut chosen = if rng.bool() { Tape::random(seed, Vec::new()) } else { Tape::default() };
        let seen = self.target.run(&self.world, arguments, seed, &mut chosen);
        let explains = |tape: &mut Tape| self.departure(&run_source(tape), &seen).is_none();
        let Some(place) = self.departure(&first, &seen) else { return Verdict::Agrees(1) };
        let difference = || Box::new(self.difference(arguments, &first, &seen, place));
        if tape.breadth() > 1 && explains(&mut chosen.rewound()) {
            return Verdict::Agrees(1);
        }
        if tape.breadth() <= EXHAUSTIVE_RUNS {
            for _ in 0..EXHAUSTIVE_RUNS {
                if !tape.advance() {
                    return Verdict::Differs(difference());
                }
                if explains(&mut tape) {
                    return Verdict::Agrees(1);
                }
            }
        }
        let result =
            if let Ending::Returned(result) = &seen.ending { result.as_ref() } else { None };
        let observed =
            seen.events.iter().flat_map(|(_, operands)| operands).chain(result).chain(arguments);
        let mut hints: Vec<u128> = chosen.choices().collect();
        observed
            .filter_map(Datum::value)
            .for_each(|value| hints.extend(value.lanes.iter().flatten()));
        match (0..GUESSED_RUNS).any(|_| explains(&mut Tape::random(rng.u64(..), hints.clone()))) {
            true => Verdict::Agrees(1),
            false => Verdict::Unsettled(difference()),
        }
    }

    /// After how many events the target does what this run of the source does not allow.
    fn departure(&self, source: &Trace, target: &Trace) -> Option<usize> {
        let allows = |a: &[Datum], b: &[Datum]| {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.allows(b, &self.world))
        };
        let mut events = source.events.iter().zip(&target.events);
        let (ours, theirs) = (source.events.len(), target.events.len());
        let ends_well = match (&source.ending, &target.ending) {
            (_, Ending::Unknown) | (Ending::Unknown, _) => true,
            // A call need not return, so what comes before undefined behaviour counts.
            (Ending::Undefined, _) => ours <= theirs,
            (Ending::Returned(a), Ending::Returned(b)) => {
                ours == theirs && allows(a.as_slice(), b.as_slice())
            }
            (Ending::Cut, Ending::Undefined) => false,
            (Ending::Cut, _) | (_, Ending::Cut) => true,
            _ => false,
        };
        events.position(|(a, b)| !allows(&a.1, &b.1)).or((!ends_well).then_some(ours.min(theirs)))
    }

    fn difference(
        &self,
        arguments: &[Datum],
        source: &Trace,
        target: &Trace,
        place: usize,
    ) -> Difference {
        let tell =
            |program: &Program<'_>, trace: &Trace| match (trace.events.get(place), &trace.ending) {
                (Some((origin, operands)), _) => {
                    format!("runs `{}` on {}", program.describe(*origin), List(operands))
                }
                (_, Ending::Returned(Some(result))) => format!("returns {result}"),
                (_, Ending::Returned(None)) => "returns".into(),
                (_, Ending::Undefined) => "has undefined behaviour".into(),
                _ => "runs on".into(),
            };
        let named = |(place, value)| format!("{} = {value}", self.source.parameter_name(place));
        Difference {
            function: self.name.clone(),
            input: arguments.iter().enumerate().map(named).collect(),
            source: tell(&self.source, source),
            target: tell(&self.target, target),
        }
    }
}

/// Every input of plain integers and poison, if there are at most `limit`.
fn every_input(parameters: &[(Type, Declared)], limit: usize) -> Option<Vec<Vec<Datum>>> {
    let is_plain = |(ty, declared): &(Type, Declared)| {
        ty.is_int() && !ty.lanes().is_vector() && declared.range.is_none()
    };
    let values = |(ty, declared): &(Type, Declared)| {
        Some(1usize.checked_shl(ty.width())? + usize::from(!declared.no_undef))
    };
    let mut counts =
        parameters.iter().map(|parameter| values(parameter).filter(|_| is_plain(parameter)));
    let count = counts
        .try_fold(1usize, |all, count| all.checked_mul(count?))
        .filter(|&count| count <= limit)?;
    let input = |mut number: usize| {
        let digit = |parameter @ &(ty, _): &(Type, Declared)| {
            let base = values(parameter).unwrap_or(1);
            let digit = number % base;
            number /= base;
            if digit >> ty.width() == 0 {
                Datum::Scalar(Const::new(ty, digit as u128))
            } else {
                Datum::poison(ty)
            }
        };
        parameters.iter().map(digit).collect()
    };
    Some((0..count).map(input).collect())
}

fn random_input(parameters: &[(Type, Declared)], world: &World, rng: &mut Rng) -> Vec<Datum> {
    let mut input: Vec<Datum> = Vec::with_capacity(parameters.len());
    for (place, &(ty, declared)) in parameters.iter().enumerate() {
        let other = rng.usize(..place.max(1));
        let is_like = other < place && parameters[other] == (ty, declared) && rng.one_in(6);
        input.push(if is_like { input[other].clone() } else { world.value(ty, declared, rng) });
    }
    let place = rng.usize(..parameters.len().max(1));
    if let Some(&(ty, declared)) = parameters
        .get(place)
        .filter(|(ty, declared)| !declared.no_undef && ty.kind() != Kind::Opaque)
    {
        match rng.u32(..16) {
            0 => input[place] = Datum::poison(ty),
            1 | 2 if let Some(mut value) = input[place].value().map(|value| value.into_owned()) => {
                let lane = rng.usize(..value.lanes.len());
                value.lanes[lane] = None;
                input[place] = value.into();
            }
            // Two values in one lane show most of what undef can do, and leave few enough choices to try all.
            3 | 4 => {
                let mut which = vec![Lane::Bits(0); ty.lanes().count()];
                which[rng.usize(..ty.lanes().count())] = Lane::Undef;
                let operands = vec![
                    Datum::constant(Type::BOOL.with_lanes(ty.lanes()), &which),
                    input[place].clone(),
                    world.value(ty, declared, rng),
                ];
                input[place] = Datum::Wobbly(Rc::new(Recipe::Apply {
                    operation: Op::Select.into(),
                    ty,
                    operands,
                    range: None,
                    size: 1,
                }));
            }
            _ => {}
        }
    }
    input
}
