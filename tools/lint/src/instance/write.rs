//! Writes the instance that a model stands for.

use ops::{Fact, Flags, Kind, Lane, Op, Operation, Type};
use rules_dsl::Env;
use rules_dsl::rule::{Inst, NodeId, NodeKind};
use smallvec::SmallVec;

use super::Variety;
use super::dress::Dress;
use super::model::Model;
use super::survey::Survey;
use crate::draft::{Draft, Val};
use eval::Pick;

struct Writer<'a, 'd> {
    survey: &'a Survey<'a>,
    /// One, or one for each lane.
    models: SmallVec<[Model<'a>; 1]>,
    draft: &'d mut Draft,
    variety: Variety,
    chained: bool,
    /// The attributes of new parameters.
    attributes: &'static str,
    /// By source node.
    written: Vec<Option<Val>>,
    /// By source node: a compare is written as its opposite.
    inverted: Vec<bool>,
}

/// Writes the source, and gives its root.
pub(super) fn source<'a>(
    survey: &'a Survey<'a>,
    model: Model<'a>,
    draft: &mut Draft,
    variety: Variety,
    chained: bool,
) -> Option<Val> {
    let rule = survey.rule;
    let needs_defined = survey.facts.iter().any(|(fact, of)| {
        of.len() == 2 || matches!(fact, Fact::NotPoison | Fact::NotUndef | Fact::Splat)
    });
    let attributes = if needs_defined && !draft.rng.one_in(6) { " noundef" } else { "" };
    let (written, inverted) = (vec![None; rule.root.0 + 1], vec![false; rule.root.0 + 1]);
    let models = SmallVec::from_buf([model]);
    let mut writer =
        Writer { survey, models, draft, variety, chained, attributes, written, inverted };
    writer.vary_lanes();
    writer.invert_selects();
    writer.relate_conditions();
    for (id, _) in rule.source() {
        if writer.written[id.0].is_none() {
            writer.written[id.0] = Some(writer.node(id)?);
        }
    }
    writer.written.pop()?
}

impl Writer<'_, '_> {
    fn ty(&self, id: NodeId) -> Type {
        self.models[0].typing.of(self.survey.rule[id].ty)
    }

    fn vary_lanes(&mut self) {
        let (rule, lanes) = (self.survey.rule, self.ty(self.survey.rule.root).lanes());
        let rng = &mut self.draft.rng;
        if !self.variety.vectors || lanes.count() == 1 || lanes.is_scalable() || rng.bool() {
            return;
        }
        for _ in 1..lanes.count() {
            let mut model = self.models[0].clone();
            for (id, _) in rule.source().filter(|(id, _)| !self.survey.immediate[id.0]) {
                if matches!(rule[id].kind, NodeKind::Symbol) && rng.bool() {
                    model.values[id.0] = model.fresh(id, rng);
                }
            }
            // A lane that misses the precondition must stop the rule, so some are left to.
            let keep = rng.one_in(8) || model.solve(rng);
            self.models.push(if keep { model } else { self.models[0].clone() });
        }
    }

    fn invert_selects(&mut self) {
        let rule = self.survey.rule;
        for (id, node) in rule.source() {
            let NodeKind::Inst(Inst { pred: Some(_), .. }) = node.kind else { continue };
            let mut users = rule.source().filter(|(_, user)| user.kind.operands().contains(&id));
            let only_selects = users.all(|(_, user)| {
                matches!(&user.kind, NodeKind::Inst(Inst { op: Op::Select, operands, .. }) if !operands[1..].contains(&id))
            });
            self.inverted[id.0] =
                self.variety.forms && id != rule.root && only_selects && self.draft.rng.one_in(3);
        }
    }

    fn relate_conditions(&mut self) {
        for (fact, of) in &self.survey.facts {
            let is_input = |id: &NodeId| matches!(self.survey.rule[*id].kind, NodeKind::Input);
            if let (&Fact::Implies(given, then), &[a, b]) = (fact, &of[..])
                && of.iter().all(is_input)
                && self.ty(a) == self.ty(b)
                && !self.draft.rng.one_in(4)
            {
                let [first, second] = self.draft.implication(self.ty(a), given, then);
                (self.written[a.0], self.written[b.0]) = (Some(first), Some(second));
            }
        }
    }

    fn node(&mut self, id: NodeId) -> Option<Val> {
        let (rule, ty) = (self.survey.rule, self.ty(id));
        match &rule[id].kind {
            NodeKind::Inst(inst) => self.instruction(id, inst),
            NodeKind::Input if !self.survey.immediate[id.0] && !self.models[0].is_constant(id) => {
                Some(self.input(id))
            }
            NodeKind::Mask => self.mask(id),
            NodeKind::Vector(lanes) => {
                let lanes = lanes.iter().map(|&lane| self.lane(lane, 0));
                Some(Val::constant(ty, &lanes.collect::<Option<Vec<_>>>()?))
            }
            _ => self.constant(id),
        }
    }

    fn lane(&mut self, id: NodeId, lane: usize) -> Option<Lane> {
        let count = self.models.len();
        let model = &mut self.models[lane % count];
        Some(match &self.survey.rule[id].kind {
            NodeKind::Poison => Lane::Poison,
            NodeKind::Undef => Lane::Undef,
            NodeKind::Const(expr) => Lane::Bits(expr.eval(model)?.bits()),
            _ => Lane::Bits(model.values[id.0].bits()),
        })
    }

    fn constant(&mut self, id: NodeId) -> Option<Val> {
        let ty = self.ty(id);
        let uniform =
            self.survey.immediate[id.0] || ty.lanes().is_scalable() || ty.kind() == Kind::Pair;
        let lanes =
            (0..if uniform { 1 } else { ty.lanes().count() }).map(|lane| self.lane(id, lane));
        let mut lanes: SmallVec<[Lane; 4]> = lanes.collect::<Option<_>>()?;
        let rng = &mut self.draft.rng;
        if self.variety.poison && lanes.len() > 1 && rng.one_in(5) {
            let place = rng.usize(..lanes.len());
            lanes[place] = rng.among(&[Lane::Poison, Lane::Poison, Lane::Undef]);
        }
        Some(Val::constant(ty, &lanes))
    }

    fn mask(&mut self, id: NodeId) -> Option<Val> {
        let mut lists = self.survey.rule.source().map(|(_, node)| node.kind.operands());
        let shuffled = lists.find(|operands| operands.get(2) == Some(&id))?[0];
        let (ty, length) = (self.ty(id), self.ty(shuffled).lanes().count());
        let blend = self.survey.asks(Fact::Blend, id) && !self.draft.rng.one_in(8);
        Some(self.draft.mask(ty.lanes(), length, blend))
    }

    fn input(&mut self, id: NodeId) -> Val {
        let (ty, attributes, survey) = (self.ty(id), self.attributes, self.survey);
        let (value, dress) = (self.models[0].values[id.0], self.models[0].dresses[id.0]);
        let is_asked = |subject: NodeId| {
            let node = &survey.rule[subject];
            subject == id || node.kind.operands().contains(&id) && self.ty(subject) == ty
        };
        if let Some(asked) = survey.rule.contracts.uses.iter().find(|it| is_asked(it.subject))
            && !self.draft.rng.one_in(4)
        {
            return self.draft.answerable(
                asked.contract,
                [ty, self.ty(asked.node)],
                value,
                attributes,
            );
        }
        let draft = &mut *self.draft;
        if survey.asks(Fact::Splat, id) && ty.lanes().is_vector() && !draft.rng.one_in(8) {
            let scalar = draft.parameter(ty.scalar(), attributes);
            return draft.splat(ty, scalar);
        }
        if survey.asked[id.0]
            && dress != Some(Dress::Bare)
            && !(self.chained && draft.rng.one_in(4))
        {
            match ty.kind() {
                Kind::Int => {
                    return draft.dressed(
                        ty,
                        dress.unwrap_or(Dress::Range(value, value)),
                        attributes,
                    );
                }
                Kind::Float => return draft.classed(ty, attributes),
                _ if ty.kind() == Kind::Ptr && !ty.lanes().is_vector() => {
                    return draft.parameter(ty, &format!("{attributes} nonnull"));
                }
                _ => {}
            }
        }
        if survey.freed[id.0] && !draft.rng.one_in(4) {
            return draft.simplifiable(ty, attributes);
        }
        if self.variety.constants && draft.rng.one_in(if self.chained { 12 } else { 3 }) {
            return if draft.rng.one_in(4) {
                draft.simplifiable(ty, attributes)
            } else {
                Val::of(ty, value)
            };
        }
        let existing = if self.chained { draft.recent(ty) } else { None };
        existing.unwrap_or_else(|| draft.parameter(ty, attributes))
    }

    fn instruction(&mut self, id: NodeId, inst: &Inst) -> Option<Val> {
        let operands = inst.operands.iter().map(|operand| self.written[operand.0].clone());
        let mut operands: SmallVec<[Val; 4]> = operands.collect::<Option<_>>()?;
        let (ty, model) = (self.ty(id), &mut self.models[0]);
        let mut pred =
            inst.pred.as_ref().map_or(Some(Default::default()), |pred| pred.eval(model))?;
        let mut flags = (model.flags[id.0] | inst.flags) & inst.op.flags();
        if inst.op == Op::Select && ty.kind() != Kind::Float {
            flags = Flags::NONE;
        }
        if self.inverted[id.0] {
            pred = pred.inverse();
        }
        if inst.op == Op::Select && self.inverted[inst.operands[0].0] {
            operands.swap(1, 2);
        }
        if self.variety.forms && inst.op.commutes() && self.draft.rng.one_in(3) {
            operands.swap(0, 1);
            pred = pred.swapped();
        }
        if !is_valid(inst.op, ty, &operands) {
            return None;
        }
        let shared = !self.models[0].one_use(id) || self.variety.uses && self.draft.rng.one_in(6);
        let value = self.draft.instruction(Operation { op: inst.op, pred, flags }, ty, &operands);
        if shared && id != self.survey.rule.root {
            self.draft.observe(&value);
        }
        Some(value)
    }
}

/// Whether LLVM takes what the rule's types allow.
pub fn is_valid(op: Op, ty: Type, operands: &[Val]) -> bool {
    let (first, last) = (&operands[0], &operands[operands.len() - 1]);
    let below = |limit: u128| last.splat.is_some_and(|immediate| immediate.bits() < limit);
    match op {
        Op::ExtractValue | Op::InsertValue => below(2),
        Op::BitCast if ty.kind() == Kind::Ptr || first.ty.kind() == Kind::Ptr => ty == first.ty,
        Op::Perm | Op::CubeId | Op::CubeMa | Op::CubeSc | Op::CubeTc | Op::FmaLegacy => {
            !ty.lanes().is_vector()
        }
        Op::IsFpClass => below(1024),
        Op::PtrToAddr => ty.width() == first.ty.width(),
        Op::Ldexp => last.ty == Type::int(32).with_lanes(ty.lanes()),
        Op::PtrMask => last.ty == Type::int(ty.width()).with_lanes(ty.lanes()),
        Op::Reverse => ty.lanes().is_vector(),
        Op::UMulFix | Op::UMulFixSat | Op::SMulFix | Op::SMulFixSat => below(ty.width().into()),
        _ => true,
    }
}
