//! A rule at one typing, as a formula.
//!
//! The rule is wrong if, for some values of the other variables, `applies` holds and `wrong` holds
//! *for all* values of the source's own choices. A fact is assumed of every read of a value, so a
//! read that breaks one counts like undefined behaviour in the source.

mod choices;
mod constant;
mod parts;

use ops::{Fact, Flags, Op, Type};
use rules_dsl::rule::{Inst, NodeId, NodeKind, Typing};
use rustc_hash::FxHashMap;

pub use choices::{Choices, Origin, OwnChoice};
pub use constant::{Asked, Question};

use crate::meaning::{
    Dispute, FlagTerms, Lane, Objects, PredTerm, Run, Value, lane_types, lane_width, look_up,
};
use crate::roles::{Roles, Side};
use crate::term::{Term, Terms};

/// The most reads of values that one formula may take. With undef they can double at each step.
const MAX_READS: usize = 20_000;

/// The most values that an undef input may stand for. It needs one for each time that the target
/// reads it: more would only give the source more to choose from.
const MAX_VALUES: usize = 16;

/// The formula.
pub struct Encoding<'t> {
    /// The precondition holds, and every constant is defined.
    pub applies: Term<'t>,
    /// The target does not refine this run of the source.
    pub wrong: Term<'t>,
    /// The matcher's answers are true of the values. It is part of `wrong`.
    pub assumed: Term<'t>,
    /// The source may give a lane that is not poison.
    pub defined: Term<'t>,
    /// `wrong` in three parts: the target has undefined behaviour, is poison, has another value.
    pub faults: [Term<'t>; 3],
    /// The source is assumed, and has no undefined behaviour.
    runs: Term<'t>,
    /// By lane, the target is poison or has another value where the source is not poison.
    lane_faults: Vec<Term<'t>>,
    /// The variable that says whether a shuffle reads a repeated lane anew, if that matters.
    reads_anew: Option<Term<'t>>,
    pub own: Vec<OwnChoice<'t>>,
    pub unknowns: Unknowns<'t>,
    /// Whether each undef input has all the values that it needs. If not, the formula can only refute.
    pub is_whole: bool,
}

/// The terms for all that a rule leaves open, from which a counterexample is read.
#[derive(Default)]
pub struct Unknowns<'t> {
    /// For each lane of an input, symbol or mask: one value, and any others that it may be.
    pub leaves: FxHashMap<NodeId, Vec<(Lane<'t>, Vec<Term<'t>>)>>,
    /// By source node, its flags before any edit.
    pub flags: Vec<FlagTerms<'t>>,
    /// The lanes of an instruction that an attribute makes poison.
    pub ranges: FxHashMap<NodeId, Vec<Term<'t>>>,
    /// The value of each computed constant.
    pub constants: FxHashMap<NodeId, Term<'t>>,
    pub preds: Vec<PredTerm<'t>>,
    pub answers: Vec<(Question<'t>, Term<'t>)>,
    pub objects: Objects<'t>,
    /// What `freeze` and `undef` give, where the source has no say.
    pub arbitrary: Vec<Term<'t>>,
}

struct Encoder<'a, 't> {
    terms: &'t Terms,
    roles: &'a Roles<'a>,
    typing: &'a Typing,
    varying: Vec<bool>,
    unknowns: Unknowns<'t>,
    choices: Choices<'t>,
    values: FxHashMap<(NodeId, Side), Value<'t>>,
    applies: Term<'t>,
    /// By side, where it has undefined behaviour.
    traps: [Term<'t>; 2],
    /// What the source's root should come to, if it has the choice.
    wish: Option<Value<'t>>,
    lane_faults: Vec<Term<'t>>,
    reads: usize,
}

/// The formula for a rule whose inputs in `undef` may each be a set of values, unless that is
/// too large.
pub fn encode<'t>(
    terms: &'t Terms,
    roles: &Roles<'_>,
    typing: &Typing,
    undef: &[NodeId],
) -> Option<Encoding<'t>> {
    let mut encoder = Encoder {
        terms,
        roles,
        typing,
        varying: roles.varying(undef),
        unknowns: Unknowns::default(),
        choices: Choices::new(terms),
        values: FxHashMap::default(),
        applies: terms.bool(true),
        traps: [terms.bool(false); 2],
        wish: None,
        lane_faults: Vec::new(),
        reads: 0,
    };
    let reads = roles.reads(|shuffle| encoder.type_of(shuffle).lanes().count());
    let is_whole = undef.iter().all(|id| reads[id.0] <= MAX_VALUES);
    encoder.declare(|id| match undef.contains(&id) {
        true if is_whole => reads[id.0],
        true => 2,
        false => 1,
    });
    for clause in &roles.rule.pre {
        let holds = encoder.required(&clause.expr);
        encoder.applies &= holds;
    }
    let [has_value, is_poison, differs, has_fault] = encoder.compare()?;
    for side in [Side::Target, Side::Source] {
        for id in roles.unused(side) {
            encoder.read(id, side)?;
        }
    }
    let assumed = encoder.assumptions()?;
    let Encoder {
        applies,
        traps: [source_traps, target_traps],
        choices,
        mut unknowns,
        lane_faults,
        ..
    } = encoder;
    let reads_anew = choices.reading_if_asked(Dispute::RepeatedLane);
    let own;
    (own, unknowns.arbitrary) = choices.finish();
    let runs = assumed & !source_traps;
    let (wrong, defined) = (runs & (target_traps | has_fault), runs & has_value);
    let faults = [target_traps, is_poison, differs].map(|fault| runs & fault);
    Some(Encoding {
        applies,
        wrong,
        assumed,
        defined,
        faults,
        runs,
        lane_faults,
        reads_anew,
        own,
        unknowns,
        is_whole,
    })
}

impl<'t> Encoder<'_, 't> {
    fn type_of(&self, id: NodeId) -> Type {
        self.typing.of(self.roles.rule[id].ty)
    }

    /// Makes the variables for what the matcher finds, given how many values each input may be.
    fn declare(&mut self, values: impl Fn(NodeId) -> usize) {
        let (terms, rule) = (self.terms, self.roles.rule);
        self.unknowns.preds =
            rule.preds.iter().map(|pred| PredTerm::any(terms, pred.set)).collect();
        for (id, node) in rule.source() {
            let written = self.roles.inst(id).map_or(Flags::NONE, |inst| inst.flags);
            let (mut flags, free) = (FlagTerms::new(terms, written), self.roles.relevant_flags(id));
            (free - Flags::RANGE).iter().for_each(|flag| flags.set(flag, terms.var(1)));
            flags.set(Flags::NUSW, flags.has(Flags::NUSW) | flags.has(Flags::INBOUNDS));
            self.unknowns.flags.push(flags);

            let types = lane_types(self.type_of(id));
            if free.contains(Flags::RANGE) {
                self.unknowns.ranges.insert(id, types.iter().map(|_| terms.var(1)).collect());
            }
            let any = |width| Lane { bits: terms.var(width), poison: terms.var(1) };
            let lanes: Vec<_> = match node.kind {
                NodeKind::Input => types.iter().map(|&ty| any(lane_width(ty))).collect(),
                NodeKind::Symbol => vec![Lane::defined(terms.var(types[0].width())); types.len()],
                // With only two picks for each lane, the lanes can be proved one at a time.
                NodeKind::Mask if self.roles.requires(Fact::Blend, id) => {
                    let pick = |at: usize| terms.constant(32, at as u128);
                    let length = self.shuffled_lanes(id);
                    let lane = |at| Lane::defined(terms.var(1).ite(pick(at + length), pick(at)));
                    self.applies &= terms.bool(length == types.len());
                    (0..types.len()).map(lane).collect()
                }
                NodeKind::Mask => {
                    let choices = 2 * self.shuffled_lanes(id) as u128;
                    let lanes = types.iter().map(|_| any((choices - 1).ilog2() + 1));
                    let lanes: Vec<_> =
                        lanes.map(|it| Lane { bits: it.bits.resize(32), ..it }).collect();
                    self.applies &= terms.all(lanes.iter().map(|lane| lane.bits.below(choices)));
                    lanes
                }
                _ => continue,
            };
            let others =
                |bits: Term<'t>| (1..values(id)).map(|_| bits ^ terms.var(bits.width())).collect();
            self.choices.offer(lanes.iter().map(|lane| lane.bits));
            self.unknowns
                .leaves
                .insert(id, lanes.iter().map(|&it| (it, others(it.bits))).collect());
        }
    }

    /// The lanes of the shortest vectors that the source shuffles by this mask.
    fn shuffled_lanes(&self, mask: NodeId) -> usize {
        let insts = self.roles.rule.source().filter_map(|(id, _)| self.roles.inst(id));
        let shuffles = insts.filter(|it| it.op == Op::ShuffleVector && it.operands[2] == mask);
        shuffles.map(|it| self.type_of(it.operands[0]).lanes().count()).min().unwrap_or(1)
    }

    /// Where the source has a value in some lane; and where, in such a lane, the target is poison,
    /// has other bits, or either.
    fn compare(&mut self) -> Option<[Term<'t>; 4]> {
        let rule = self.roles.rule;
        let twice = self.roles.fixes_a_value() && self.varying[rule.result.0];
        let mut found = [self.terms.bool(false); 4];
        for _ in 0..=u8::from(twice) {
            let target = self.read(rule.result, Side::Target)?;
            self.choices.offer(target.lanes.iter().map(|lane| lane.bits));
            self.wish = Some(target.clone());
            let source = self.read(rule.root, Side::Source)?;
            for (old, new) in source.lanes.iter().zip(&target.lanes) {
                let differs = !old.bits.equals(new.bits);
                let tests = [!old.poison, new.poison, differs, new.poison | differs];
                found.iter_mut().zip(tests).for_each(|(any, test)| *any |= !old.poison & test);
                self.lane_faults.push(!old.poison & (new.poison | differs));
                self.choices.wish(old.bits, new.bits);
            }
        }
        Some(found)
    }

    /// One read of a value. Where it depends on undef, each read is computed afresh.
    fn read(&mut self, id: NodeId, side: Side) -> Option<Value<'t>> {
        if let Some(value) = self.values.get(&(id, side)) {
            return Some(value.clone());
        }
        self.reads = Some(self.reads + 1).filter(|&reads| reads < MAX_READS)?;
        let (ty, terms) = (self.type_of(id), self.terms);
        let widths = lane_types(ty).into_iter().map(lane_width);
        let lanes = match &self.roles.rule[id].kind {
            NodeKind::Input | NodeKind::Symbol | NodeKind::Mask => {
                let lane = |(index, (lane, others)): (usize, &(Lane<'t>, Vec<Term<'t>>))| {
                    let Some(bits) = others.len().checked_ilog2() else { return *lane };
                    let picked = self.choices.fresh(side, Origin::Read(id, index), bits + 1);
                    Lane { bits: picked.pick(&[&[lane.bits], &others[..]].concat()), ..*lane }
                };
                self.unknowns.leaves[&id].iter().enumerate().map(lane).collect()
            }
            NodeKind::Const(expr) => {
                let bits = self.required(expr);
                self.unknowns.constants.insert(id, bits);
                widths.map(|width| Lane::defined(bits.resize(width))).collect()
            }
            NodeKind::Vector(lanes) => {
                let lanes = lanes.iter().map(|&lane| Some(self.read(lane, side)?.lanes[0]));
                lanes.collect::<Option<_>>()?
            }
            NodeKind::Poison => widths
                .map(|it| Lane { bits: terms.constant(it, 0), poison: terms.bool(true) })
                .collect(),
            NodeKind::Undef => {
                widths.map(|it| Lane::defined(self.choices.fresh(side, Origin::Any, it))).collect()
            }
            NodeKind::Inst(inst) => self.run(id, inst, side)?.lanes,
        };
        let value = Value { ty, lanes };
        if !self.varying[id.0] {
            self.values.insert((id, side), value.clone());
        }
        Some(value)
    }

    fn run(&mut self, id: NodeId, inst: &Inst, side: Side) -> Option<Value<'t>> {
        let operands = inst.operands.iter().map(|&operand| self.read(operand, side));
        let operands = operands.collect::<Option<Vec<_>>>()?;
        let is_fixed = side == Side::Source && !self.varying[id.0] && self.roles.may_choose(id);
        if is_fixed && self.roles.must_choose_blind(&self.varying) {
            // It chooses as the target's like instruction does, or else leaves it to chance.
            let is_twin = |&other: &NodeId| {
                let other = self.roles.inst(other).filter(|_| !self.roles.is_shared(id));
                other.is_some_and(|it| {
                    it.op == Op::Freeze && (it.op, &it.operands) == (inst.op, &inst.operands)
                })
            };
            let twin = self.roles.rule.target().map(|it| it.0).find(is_twin);
            return self.read(twin.unwrap_or(id), Side::Target);
        }
        let (root, shared) = (self.roles.rule.root, self.roles.is_shared(id));
        if shared && inst.op == Op::Freeze && side == Side::Source {
            // Its other users see what it gives after the edits, which it could have given before.
            return self.read(id, Side::Target);
        }
        let pred = inst.pred.as_ref().map(|pred| self.pred(pred));
        if let Some(pred) = &pred {
            self.applies &= pred.satisfies(|_| true);
        }
        let (flags, result) = (self.flags(id, inst, side), self.type_of(id));
        let mut run = Run {
            op: inst.op,
            pred: pred.as_ref(),
            flags: &flags,
            result,
            chooser: &mut self.choices.of(id, if shared { Side::Target } else { side }),
            objects: &mut self.unknowns.objects,
            wish: self.wish.as_ref().filter(|_| id == root && side == Side::Source),
            traps: self.terms.bool(false),
        };
        let mut value = run.on(&operands);
        if self.varying[id.0] && self.roles.may_repeat_lanes(id) {
            return self.with_repeats_read_anew(inst, side, &operands[2], value);
        }
        // What the target reuses has already run.
        if side == Side::Source || id > root {
            self.traps[side as usize] |= run.traps;
        }
        if !self.roles.edit(id, side).1.contains(Flags::RANGE) {
            let outside = self.unknowns.ranges.get(&id).into_iter().flatten();
            value.lanes.iter_mut().zip(outside).for_each(|(lane, &outside)| lane.poison |= outside);
        }
        if inst.op == Op::Freeze && side == Side::Target {
            self.choices.offer(value.lanes.iter().map(|lane| lane.bits));
        }
        Some(value)
    }

    /// A shuffle's result, under either reading of a lane that its mask has named before.
    fn with_repeats_read_anew(
        &mut self,
        shuffle: &Inst,
        side: Side,
        mask: &Value<'t>,
        mut value: Value<'t>,
    ) -> Option<Value<'t>> {
        let anew = self.choices.reading(Dispute::RepeatedLane).is(Dispute::ANEW as u128);
        for (at, &index) in mask.lanes.iter().enumerate() {
            let same = mask.lanes[..at].iter().map(|it| !it.poison & it.bits.equals(index.bits));
            let repeats = !index.poison & self.terms.any(same);
            if !repeats.is_false() {
                let first = self.read(shuffle.operands[0], side)?.lanes;
                let both = [first, self.read(shuffle.operands[1], side)?.lanes].concat();
                value.lanes[at] =
                    Lane::choose(anew & repeats, look_up(&both, index), value.lanes[at]);
            }
        }
        Some(value)
    }

    fn flags(&self, id: NodeId, inst: &Inst, side: Side) -> FlagTerms<'t> {
        let (terms, matched) = (self.terms, &self.unknowns.flags);
        let mut flags = matched.get(id.0).cloned().unwrap_or(FlagTerms::new(terms, inst.flags));
        for (kept, from) in &inst.kept {
            for flag in kept.iter() {
                let all_had = terms.all(from.iter().map(|source| matched[source.0].has(flag)));
                flags.set(flag, flags.has(flag) | all_had);
            }
        }
        let (add, drop) = self.roles.edit(id, side);
        drop.iter().for_each(|flag| flags.set(flag, terms.bool(false)));
        add.iter().for_each(|flag| flags.set(flag, terms.bool(true)));
        flags
    }
}
