//! Functions that are instances of a rule's source.

mod dress;
mod model;
mod survey;
mod write;

use std::sync::OnceLock;

use ops::{Kind, Lanes, Type, TypeSet};
use rules_dsl::rule::{Rule, Shape, Typing};

pub use dress::Dress;
use model::Model;
use survey::Survey;
pub use write::is_valid;

use crate::draft::{Draft, Val};
use eval::Pick;

/// The ways in which an instance may differ from the source as it is written. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variety {
    /// Some inputs are constants, or the same as other values.
    pub constants: bool,
    /// Operands are commuted, and selects have their compare inverted and their arms swapped.
    pub forms: bool,
    /// Instructions have more flags.
    pub flags: bool,
    /// Instructions have other uses.
    pub uses: bool,
    /// A lane-wise rule gets vectors, whose constants may differ from lane to lane.
    pub vectors: bool,
    /// Constants have lanes that are poison or undef.
    pub poison: bool,
}

impl Variety {
    /// Every way.
    pub const ALL: Variety = Variety {
        constants: true,
        forms: true,
        flags: true,
        uses: true,
        vectors: true,
        poison: true,
    };
}

/// A seeded generator of instances of one rule's source that are likely to meet its precondition.
pub struct Instances<'a> {
    survey: Survey<'a>,
    /// For a rule whose constraints random types seldom meet.
    typings: OnceLock<Vec<Typing>>,
}

impl<'a> Instances<'a> {
    /// The generator for a rule.
    pub fn of(rule: &'a Rule) -> Instances<'a> {
        Instances { survey: Survey::of(rule), typings: OnceLock::new() }
    }

    /// A module of one function, `@f`, that returns the root; `None` if this seed leads to no
    /// constants that meet the precondition.
    pub fn generate(&self, seed: u64, variety: Variety) -> Option<String> {
        let mut draft = Draft::new(seed);
        let sets =
            self.survey.rule.types.scalars.iter().filter(|set| set.ints == 0 && set.floats == 0);
        let pointers = sets.fold(TypeSet::PTR, |common, &set| common.intersect(set));
        let widths: Vec<u32> = pointers.iter().map(Type::width).collect();
        draft.pointer_width =
            if draft.rng.one_in(4) { *widths.first()? } else { *widths.last()? };
        let vectors = variety.vectors && draft.rng.one_in(3);
        draft.pick_types(vectors);
        let root = self.add_to(&mut draft, variety, false)?;
        Some(draft.finish(&root))
    }

    /// Adds an instance to a function. If `chained`, its inputs are mostly values that are there.
    #[doc(hidden)]
    pub fn add_to(&self, draft: &mut Draft, variety: Variety, chained: bool) -> Option<Val> {
        let typing = self.typing(draft)?;
        let rng = &mut draft.rng;
        let flagged = variety.flags && rng.bool();
        let mut model = Model::random(&self.survey, typing, flagged, rng);
        if !model.solve(rng) {
            return None;
        }
        if !rng.one_in(8) {
            model.loosen(rng);
        }
        write::source(&self.survey, model, draft, variety, chained)
    }

    fn typing(&self, draft: &mut Draft) -> Option<Typing> {
        let types = &self.survey.rule.types;
        let mut typing = Typing { scalars: Vec::new(), shapes: Vec::new() };
        for attempt in 0..24 {
            typing.scalars.clear();
            typing.scalars.extend(types.scalars.iter().map(|&set| scalar(set, attempt < 4, draft)));
            typing.shapes.clear();
            typing.shapes.extend(types.shapes.iter().map(|&shape| match shape {
                Shape::Exactly(lanes) => lanes,
                _ if shape.admits(draft.lanes) && (types.lanewise || draft.rng.bool()) => {
                    draft.lanes
                }
                _ if shape.admits(Lanes::SCALAR) && draft.rng.bool() => Lanes::SCALAR,
                _ => Lanes::fixed(draft.rng.among(&[2, 2, 4, 4, 3, 8, 1])),
            }));
            if types.complete(&mut typing) && is_writable(&typing, draft) {
                return Some(typing);
            }
        }
        let typings = self.typings.get_or_init(|| types.samples().take(8).collect());
        draft.rng.choice(typings).filter(|typing| is_writable(typing, draft)).cloned()
    }
}

/// Whether the module's one data layout has each pointer of a typing.
fn is_writable(typing: &Typing, draft: &Draft) -> bool {
    typing.scalars.iter().all(|ty| ty.kind() != Kind::Ptr || ty.width() == draft.pointer_width)
}

fn scalar(set: TypeSet, from_palette: bool, draft: &mut Draft) -> Type {
    let Draft { rng, palette, .. } = draft;
    let preferred = from_palette && !rng.one_in(24) || set.ints == 0 && set.floats == 0;
    let tried = (0..if preferred { 24 } else { 0 })
        .map(|_| rng.among(palette))
        .find(|&ty| set.contains(ty));
    tried.unwrap_or_else(|| {
        let common = Type::int(rng.among(&[4, 8, 8, 16, 16, 32, 32, 64]));
        if set.contains(common) && !rng.one_in(4) {
            return common;
        }
        let count = set.ints.count_ones() + set.floats.count_ones() + set.ptrs.count_ones();
        set.iter().nth(rng.u32(..count.max(1)) as usize).unwrap_or(common)
    })
}
