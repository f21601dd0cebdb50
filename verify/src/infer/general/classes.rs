//! Which values of a fold have one type, and which of those types may vary.

use ops::{Kind as TypeKind, Op, Relation, Slot, Type};

use crate::infer::conditions::Example;
use crate::infer::fold::{Claim, Fold, Id, Kind};

/// How far types are left open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Openness {
    Closed,
    /// Values that have one type in the fold have one in the rule.
    Tied,
    /// Only the instructions tie types together.
    Apart,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freedom {
    Fixed,
    Free,
    /// An integer that only the target has. Its width is so many halves of another class's.
    Halves(u32, usize),
}

pub struct Class {
    /// The type of a lane in the fold.
    pub ty: Type,
    pub freedom: Freedom,
    /// A value of the source that has it.
    pub value: Option<Id>,
}

/// The vectors but the first are by node.
pub struct Classes {
    pub all: Vec<Class>,
    pub of: Vec<usize>,
    /// The first of the nodes that inference gives one type. A class is one such group, or several.
    pub group: Vec<Id>,
    /// Whether the instructions leave no doubt of the type, or for a free class, of its kind.
    pub is_evident: Vec<bool>,
}

fn join(group: &mut [Id], ids: impl Iterator<Item = Id>) {
    let groups: Vec<_> = ids.map(|id| group[id]).collect();
    if let Some(&least) = groups.iter().min() {
        group.iter_mut().filter(|it| groups.contains(it)).for_each(|it| *it = least);
    }
}

/// Each operand of an instruction and then its result, with their slots.
fn places(fold: &Fold, id: Id) -> Vec<(Id, Slot)> {
    let node = &fold.nodes[id];
    let Some(operation) = node.operation() else { return Vec::new() };
    let result = operation.op.signature().map(|it| (id, it.result));
    let is_flag = |at: Id| {
        let field = node.operands().last().and_then(|&it| fold.constant(it));
        field.is_some_and(|it| it.is_true()) && fold.nodes[at].scalar() == Type::BOOL
    };
    let resolve = |(at, slot): (Id, Slot)| match slot {
        Slot::Field if is_flag(at) => (at, Slot::Bool),
        Slot::Field | Slot::Pair | Slot::Element | Slot::Shuffled => (at, Slot::T),
        Slot::U if operation.op == Op::Gep && fold.constant(at).is_some() => (at, Slot::Offset),
        Slot::Index => (at, Slot::U),
        _ => (at, slot),
    };
    node.slots().chain(result).map(resolve).collect()
}

impl Classes {
    pub fn new(fold: &Fold, openness: Openness) -> Classes {
        let ids = 0..fold.nodes.len();
        let kind = |id: Id| fold.nodes[id].scalar().kind();
        let mut group: Vec<Id> = ids.clone().collect();
        let all_places: Vec<_> = ids.clone().map(|id| places(fold, id)).collect();
        for (places, wanted) in all_places.iter().flat_map(|it| [(it, Slot::T), (it, Slot::U)]) {
            join(&mut group, places.iter().filter(|it| it.1 == wanted).map(|it| it.0));
        }
        let every = || all_places.iter().flatten();
        join(&mut group, every().filter(|it| it.1 == Slot::Offset).map(|it| it.0));
        join(&mut group, ids.clone().filter(|&id| kind(id) == TypeKind::Ptr));
        join(&mut group, [fold.root, fold.result].into_iter());
        for known in
            fold.facts.iter().filter(|it| it.claim != Claim::Fact(ops::Fact::ImpliesPoison))
        {
            join(&mut group, known.args.iter().copied());
        }

        let in_group = |id: Id, other: Id| group[id] == group[other];
        let is_set =
            |id| every().any(|it| in_group(id, it.0) && !matches!(it.1, Slot::T | Slot::U));
        let has_its_kind = |id: Id| {
            let shows = |(user, places): (Id, &Vec<(Id, Slot)>)| {
                let signature = fold.nodes[user].operation()?.op.signature()?;
                let sets = places.iter().filter(|it| in_group(id, it.0));
                Some(
                    sets.map(|it| if it.1 == Slot::T { signature.t } else { signature.u })
                        .any(|it| it.ints == 0),
                )
            };
            kind(id) == TypeKind::Int
                || all_places.iter().enumerate().any(|it| shows(it) == Some(true))
        };
        let is_spelt_out = |id: Id| {
            let is_listed = |it: Id| matches!(&fold.nodes[it].kind, Kind::Literal(text) if text.starts_with('<'));
            ids.clone().any(|it| {
                in_group(id, it)
                    && (is_listed(it) || fold.is_setting(it) && kind(it) == TypeKind::Int)
            })
        };
        let mut classes =
            Classes { all: vec![], of: vec![], group: group.clone(), is_evident: vec![] };
        for id in ids.clone() {
            let ty = fold.nodes[id].scalar();
            let value = (0..=fold.root).find(|&it| {
                let node = &fold.nodes[it];
                in_group(id, it) && node.is_value() && node.ty.kind() != TypeKind::Pair
            });
            let is_rare = ty == Type::BOOL || ops::TypeSet::RARE_FLOAT.contains(ty);
            let is_fixed =
                openness == Openness::Closed || is_rare || is_set(id) || is_spelt_out(id);
            let class = match () {
                () if group[id] != id => classes.of[group[id]],
                () if is_fixed || value.is_none() && id <= fold.root => {
                    classes.add(ty, Freedom::Fixed, value)
                }
                () => classes.open(ty, value, openness),
            };
            classes.of.push(class);
            let is_free = classes.all[class].freedom == Freedom::Free;
            classes
                .is_evident
                .push(is_set(id) || (is_free || kind(id) == TypeKind::Ptr) && has_its_kind(id));
        }
        classes
    }

    fn add(&mut self, ty: Type, freedom: Freedom, value: Option<Id>) -> usize {
        self.all.push(Class { ty, freedom, value });
        self.all.len() - 1
    }

    /// The class of a group whose type need not stay as it is.
    fn open(&mut self, ty: Type, value: Option<Id>, openness: Openness) -> usize {
        let may_share = openness == Openness::Tied || value.is_none();
        if let Some(class) = self.free().find(|&it| may_share && self.all[it].ty == ty) {
            return class;
        }
        let mut ratios =
            [2, 1, 4].into_iter().flat_map(|halves| self.free().map(move |it| (halves, it)));
        let ratio = ratios.find(|&(halves, of)| {
            ty.is_int() && 2 * ty.width() == halves * self.all[of].ty.width()
        });
        drop(ratios);
        match (value, ratio) {
            (Some(_), _) => self.add(ty, Freedom::Free, value),
            (None, Some((halves, of))) => self.add(ty, Freedom::Halves(halves, of), None),
            (None, None) => self.add(ty, Freedom::Fixed, None),
        }
    }

    pub fn free(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.all.len()).filter(|&class| self.all[class].freedom == Freedom::Free)
    }

    /// The fold's values where its free classes have other types. Constants keep their bits.
    pub fn retyped(&self, example: &Example, free: impl Fn(usize) -> Type) -> Option<Example> {
        let ty = |class: usize| match self.all[class].freedom {
            Freedom::Fixed => Some(self.all[class].ty),
            Freedom::Free => Some(free(class)),
            Freedom::Halves(halves, of) => {
                let twice = halves * free(of).width();
                (twice.is_multiple_of(2) && twice <= 256).then(|| Type::int(twice / 2))
            }
        };
        let value =
            |(old, &class): (&ops::Const, &usize)| Some(ops::Const::new(ty(class)?, old.bits()));
        example.iter().zip(&self.of).map(value).collect()
    }
}

/// Whether each instruction takes the types that the example gives it.
pub fn is_well_typed(fold: &Fold, example: &Example) -> bool {
    (0..fold.nodes.len()).all(|id| {
        let Some(signature) = fold.nodes[id].operation().and_then(|it| it.op.signature()) else {
            return true;
        };
        let places = places(fold, id);
        let [t, u] = [Slot::T, Slot::U]
            .map(|slot| places.iter().find(|it| it.1 == slot).map(|it| example[it.0].ty()));
        let is_related = |t: Type, u: Type| match signature.relation {
            Relation::Free => true,
            Relation::Narrower => u.width() < t.width(),
            Relation::Wider => u.width() > t.width(),
            Relation::AsWide | Relation::SameSize => u.width() == t.width(),
        };
        t.is_none_or(|t| {
            signature.t.contains(t) && u.is_none_or(|u| signature.u.contains(u) && is_related(t, u))
        })
    })
}
