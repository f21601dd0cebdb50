//! One concrete match of a rule.

use ops::{Analysis, Const, Fact, Flags, Kind, Pred, Type, mask};
use rules_dsl::rule::{NodeId, Rule, Typing};
use rules_dsl::{Env, FactArg};
use rustc_hash::FxHashMap;

use crate::encode::{Asked, Question, Unknowns};
use crate::meaning::lane_types;
use crate::roles::{Roles, Side};
use crate::term::Model;

/// A question that the matcher may answer as it likes, if it does so soundly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Query {
    Fact(Fact, Vec<FactArg>),
    Analysis(Analysis, NodeId),
    OneUse(NodeId),
    IsConstant(NodeId),
    IsLegal(Type),
}

/// All that a rule leaves open, but for the choices made as it runs.
#[derive(Clone, Debug)]
pub struct Case {
    pub typing: Typing,
    /// By source node, its type.
    pub types: Vec<Type>,
    /// For each lane of an input, symbol or mask, the distinct values that it may be, or `None`
    /// for poison. There is one unless it is undef.
    pub leaves: FxHashMap<NodeId, Vec<Option<Vec<u128>>>>,
    /// By source node, its flags before any edit.
    pub flags: Vec<Flags>,
    /// The lanes of instructions that an attribute makes poison.
    pub out_of_range: Vec<(NodeId, usize)>,
    pub preds: Vec<Pred>,
    /// The answers that are not 0 or false, and those of analyses.
    pub answers: Vec<(Query, u128)>,
    /// Each object's provenance and bounds.
    pub objects: Vec<[u64; 3]>,
    /// The width and the bits of an address, and the provenance that `inttoptr` gives it.
    pub origins: Vec<(u32, u128, u64)>,
    /// The values to try for `freeze` and `undef`, as widths and bits of terms. If there are none,
    /// every value is tried.
    pub arbitrary: Vec<(u32, u128)>,
}

/// A lane as the evaluator holds it, from the bits of its term.
pub fn lane_from_term(ty: Type, bits: u128) -> u128 {
    match ty.kind() {
        Kind::Ptr => bits >> ty.width() << 64 | bits & mask(ty.width()),
        _ => bits,
    }
}

impl Case {
    /// The case that a model of an encoding describes.
    pub fn of(rule: &Rule, typing: &Typing, unknowns: &Unknowns<'_>, model: &Model) -> Case {
        let types: Vec<_> = rule.source().map(|(_, node)| typing.of(node.ty)).collect();
        let leaves = unknowns.leaves.iter().map(|(&id, lanes)| {
            let lanes = lanes.iter().zip(lane_types(types[id.0])).map(|((lane, others), ty)| {
                let mut values = Vec::new();
                for &bits in [lane.bits].iter().chain(others) {
                    let value = lane_from_term(ty, model.eval(bits));
                    values.extend((!values.contains(&value)).then_some(value));
                }
                (!model.holds(lane.poison)).then_some(values)
            });
            (id, lanes.collect())
        });
        let flags = unknowns.flags.iter().map(|flags| {
            Flags::all().iter().filter(|&flag| model.holds(flags.has(flag))).collect()
        });
        let out_of_range = unknowns.ranges.iter().flat_map(|(&id, lanes)| {
            (0..lanes.len()).filter(|&lane| model.holds(lanes[lane])).map(move |lane| (id, lane))
        });
        let preds = unknowns.preds.iter().map(|pred| {
            pred.cases
                .iter()
                .find(|case| model.holds(case.1))
                .map_or(Pred::default(), |case| case.0)
        });
        let arg = |asked: &Asked<'_>| match *asked {
            Asked::Value(id) => FactArg::Value(id),
            Asked::Const(ty, bits) => FactArg::Const(Const::new(ty, model.eval(bits))),
        };
        let answers = unknowns.answers.iter().map(|(question, answer)| {
            let query = match *question {
                Question::Fact(fact, ref args) => Query::Fact(fact, args.iter().map(arg).collect()),
                Question::Analysis(analysis, id) => Query::Analysis(analysis, id),
                Question::OneUse(id) => Query::OneUse(id),
                Question::IsConstant(id) => Query::IsConstant(id),
                Question::IsLegal(ty) => Query::IsLegal(ty),
            };
            (query, model.eval(*answer))
        });
        let objects =
            unknowns.objects.extents.iter().map(|it| it.map(|term| model.eval(term) as u64));
        let origins = unknowns.objects.origins.iter().map(|&[address, provenance]| {
            (address.width(), model.eval(address), model.eval(provenance) as u64)
        });
        Case {
            typing: typing.clone(),
            leaves: leaves.collect(),
            types,
            flags: flags.collect(),
            out_of_range: out_of_range.collect(),
            preds: preds.collect(),
            answers: answers
                .filter(|it| it.1 != 0 || matches!(it.0, Query::Analysis(..)))
                .collect(),
            objects: objects.collect(),
            origins: origins.collect(),
            arbitrary: unknowns.arbitrary.iter().map(|&it| (it.width(), model.eval(it))).collect(),
        }
    }

    /// The inputs of which two reads may differ.
    pub fn undef_inputs(&self) -> Vec<NodeId> {
        self.leaves_with(|lane| lane.as_ref().is_some_and(|values| values.len() > 1))
    }

    /// The leaves with a lane that passes the test, in order.
    pub fn leaves_with(&self, test: impl Fn(&Option<Vec<u128>>) -> bool) -> Vec<NodeId> {
        let ids = (0..self.types.len()).map(NodeId);
        ids.filter(|id| self.leaves.get(id).is_some_and(|lanes| lanes.iter().any(&test))).collect()
    }

    /// The flags of an instruction as one side runs it.
    pub fn flags_on(&self, roles: &Roles<'_>, id: NodeId, side: Side) -> Flags {
        let Some(inst) = roles.inst(id) else { return Flags::NONE };
        let mut flags = self.flags.get(id.0).copied().unwrap_or(inst.flags);
        for (kept, from) in &inst.kept {
            flags |= from.iter().fold(*kept, |kept, source| kept & self.flags[source.0]);
        }
        let (add, drop) = roles.edit(id, side);
        (flags - drop) | add
    }

    pub fn answer(&self, query: Query) -> Option<u128> {
        self.answers.iter().find(|(asked, _)| *asked == query).map(|it| it.1)
    }
}

impl Env for &Case {
    fn typing(&self) -> &Typing {
        &self.typing
    }

    fn symbol(&mut self, id: NodeId) -> Option<Const> {
        Some(Const::new(self.types[id.0], self.leaves.get(&id)?[0].as_ref()?[0]))
    }

    fn pred(&mut self, variable: usize) -> Option<Pred> {
        self.preds.get(variable).copied()
    }

    fn analysis(&mut self, analysis: Analysis, id: NodeId) -> Option<Const> {
        Some(Const::new(self.types[id.0], self.answer(Query::Analysis(analysis, id))?))
    }

    fn fact(&mut self, fact: Fact, args: &[FactArg]) -> bool {
        self.answer(Query::Fact(fact, args.to_vec())).is_some()
    }

    fn flags(&mut self, id: NodeId) -> Flags {
        self.flags[id.0]
    }

    fn one_use(&mut self, id: NodeId) -> bool {
        self.answer(Query::OneUse(id)).is_some()
    }

    fn is_constant(&mut self, id: NodeId) -> bool {
        self.answer(Query::IsConstant(id)).is_some()
    }

    fn is_legal(&mut self, ty: Type) -> bool {
        self.answer(Query::IsLegal(ty)).is_some()
    }
}
