//! Types and constants at which to try a template.
//!
//! A rule may be right for very few of its constants, so most of those drawn are like the fold's
//! own: a power of two stays one, and two that add up to the width often still do.

use fastrand::Rng;
use ops::{Const, Fact, Kind, Type, mask};

use super::classes::is_well_typed;
use super::template::Template;
use crate::infer::conditions::{Example, Formula, Role, equal_to};
use crate::infer::fold::Id;
use crate::solve::search;

/// The widths that the narrowest integer is given. The first are quick to run and leave room for shifts.
const NARROW: [u32; 5] = [4, 5, 6, 3, 8];
const OTHERS: [u32; 6] = [1, 2, 7, 12, 16, 32];
/// How many examples tell expressions apart.
const PROBES: usize = 48;

pub struct Sampler {
    instance: Example,
    /// The typings at which most examples are drawn.
    narrow: Vec<Example>,
    /// Those too narrow to show much, or too wide to try in full.
    others: Vec<Example>,
    /// Each symbol, with the short expressions of the others that it equals in the fold.
    symbols: Vec<(Id, Vec<Formula>)>,
    /// The fold's own example, and some with no relation between their constants.
    pub probes: Vec<Example>,
    pub rng: Rng,
}

impl Sampler {
    pub fn new(template: &Template<'_>) -> Sampler {
        let (mut rng, instance) = (Rng::with_seed(0), template.instance());
        let (mut narrow, mut others) =
            (typings(template, &NARROW, &mut rng), typings(template, &OTHERS, &mut rng));
        others.push(instance.clone());
        // Literals may leave no narrow typing at which the source can be written.
        let is_written = |it: &Example| {
            let ids = (0..template.fold.root)
                .filter(|&id| template.spelling[id].as_ref().is_some_and(|it| !it.has_constant()));
            template.compute(&mut it.clone(), ids).is_some()
        };
        narrow.retain(is_written);
        others.retain(is_written);
        if narrow.is_empty() {
            narrow.clone_from(&others);
        }
        let symbols = template.symbols().into_iter().map(|id| (id, vec![])).collect();
        let mut sampler =
            Sampler { probes: vec![instance.clone()], instance, narrow, others, symbols, rng };
        for at in 0..PROBES {
            let probe = sampler.draw_among(at % 4 == 0, 0.5);
            sampler.probes.push(probe);
        }
        for (id, relations) in &mut sampler.symbols {
            let mut leaves = template.leaves();
            leaves[*id].role = Role::Nothing;
            let all = equal_to(sampler.instance[*id], (&leaves, *id), &sampler.probes, false);
            *relations =
                all.into_iter().take_while(|it| it.1 <= 7).take(6).map(|it| it.0).collect();
        }
        sampler
    }

    /// A value for a symbol, which is like the fold's with this chance.
    fn value(&mut self, id: Id, ty: Type, likeness: f32) -> Const {
        let (own, width, rng) = (self.instance[id], ty.width(), &mut self.rng);
        let is_like = rng.f32() < likeness;
        if ty.kind() == Kind::Float {
            let plain =
                [own.to_double(), (f64::from(rng.i8(-16..=16)) / 4.0).to_bits()][rng.usize(..2)];
            let value = Const::from_double(ty, plain).filter(|_| is_like);
            return value.unwrap_or_else(|| Const::new(ty, search::draw(rng, width, &[], &[])));
        }
        let (low, high) = (rng.u32(..width), rng.u32(..width));
        let shapes = [
            (own.bits() < own.width().into(), low.into()),
            (own.signed() < 0 && own.signed() > -i128::from(own.width()), !u128::from(low)),
            (Fact::PowerOfTwo.holds(&[own]), 1 << low),
            (Fact::LowMask.holds(&[own]), mask(low + 1)),
            (Fact::LowMask.holds(&[!own]), !mask(low)),
            (Fact::ShiftedMask.holds(&[own]), mask(low.max(high) + 1) & !mask(low.min(high))),
            (true, rng.u128(..) & mask(high.max(low).max(1)) ^ (own.signed() >> 127) as u128),
        ];
        let fitting: Vec<u128> = shapes.iter().filter(|it| it.0).map(|it| it.1).collect();
        Const::new(
            ty,
            match is_like {
                true => fitting[rng.usize(..fitting.len())],
                false if width <= 8 => rng.u128(..),
                false => search::draw(rng, width, &[], &[]),
            },
        )
    }

    fn draw_among(&mut self, is_other: bool, likeness: f32) -> Example {
        let typings = if is_other { &self.others } else { &self.narrow };
        let mut example = typings[self.rng.usize(..typings.len())].clone();
        for at in 0..self.symbols.len() {
            let id = self.symbols[at].0;
            example[id] = self.value(id, example[id].ty(), likeness);
        }
        example
    }

    /// Gives some symbols, but never `kept`, a relation to the others that they have in the fold.
    fn relate(&mut self, example: &mut Example, kept: Option<Id>) {
        let count = self.symbols.len();
        for _ in 0..self.rng.usize(..=count) {
            let (id, relations) = &self.symbols[self.rng.usize(..count)];
            let formula = self.rng.choice(relations).filter(|_| Some(*id) != kept);
            if let Some(value) = formula.and_then(|it| it.eval(example, example[*id].ty())) {
                example[*id] = value;
            }
        }
    }

    /// Types and symbols, at a narrow typing or at another.
    pub fn draw(&mut self, is_other: bool) -> Example {
        let likeness = [0.0, 0.6, 0.9, 1.0][self.rng.usize(..4)];
        let mut example = self.draw_among(is_other, likeness);
        if likeness > 0.0 {
            self.relate(&mut example, None);
        }
        example
    }

    /// One of `examples` with one of `symbols` changed, and perhaps others to suit.
    pub fn near(&mut self, examples: &[Example], symbols: &[Id]) -> Option<Example> {
        let (mut example, &id) = (self.rng.choice(examples)?.clone(), self.rng.choice(symbols)?);
        let (old, one) = (example[id], Const::new(example[id].ty(), 1));
        example[id] = match self.rng.u8(..8) {
            0 => old + one,
            1 => old - one,
            _ => self.value(id, old.ty(), 0.4),
        };
        if self.rng.u8(..3) == 0 {
            self.relate(&mut example, Some(id));
        }
        Some(example)
    }

    /// Whether an example is at one of the typings where running it tells most.
    pub fn is_narrow(&self, example: &Example) -> bool {
        self.narrow.iter().any(|typing| typing.iter().zip(example).all(|(a, b)| a.ty() == b.ty()))
    }
}

/// Typings whose narrowest free integer has one of these widths: in the fold's proportions, and in others.
fn typings(template: &Template<'_>, widths: &[u32], rng: &mut Rng) -> Vec<Example> {
    let (classes, instance) = (&template.classes, template.instance());
    let own = |class: usize| classes.all[class].ty;
    let ints = classes.free().filter(|&it| own(it).is_int());
    let least = ints.clone().map(|it| own(it).width()).min().unwrap_or(1);
    let has_one_float = classes.free().filter(|&it| own(it).kind() == Kind::Float).count() == 1;
    let mut all = Vec::new();
    for &width in widths {
        let (mut found, most) =
            (0, if ints.clone().count() > 1 { 3 } else { 1 + usize::from(has_one_float) });
        for attempt in 0..24 {
            let extra: Vec<_> = classes.all.iter().map(|_| rng.u32(..=width.min(6) + 1)).collect();
            let first = ints.clone().min_by_key(|&it| extra[it]);
            let ty = |class: usize| match own(class) {
                ty if ty.kind() == Kind::Float && has_one_float && attempt % 2 == 1 => {
                    Type::float(16)
                }
                ty if !ty.is_int() => ty,
                ty if attempt == 0 => Type::int((ty.width() * width).div_ceil(least).min(128)),
                _ => Type::int(if Some(class) == first { width } else { width + extra[class] }),
            };
            let typing =
                classes.retyped(&instance, ty).filter(|it| is_well_typed(template.fold, it));
            if let Some(typing) = typing.filter(|it| found < most && !all.contains(it)) {
                all.push(typing);
                found += 1;
            }
        }
    }
    all
}
