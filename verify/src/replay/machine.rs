//! One run of one side of a rule.

use std::ops::RangeInclusive;

use ops::{Choice, Choices, Const, Fact, Flags, Op, Operation, Type, Value, mask};
use rules_dsl::FactArg;
use rules_dsl::rule::{Inst, NodeId, NodeKind};

use super::case::{Case, Query, lane_from_term};
use crate::meaning::{Dispute, lane_types, lane_width};
use crate::roles::{Roles, Side};

/// The choices of a run. Advancing it gives each sequence of choices in turn.
#[derive(Default)]
pub struct Tape {
    /// Each choice, and how many options it had.
    choices: Vec<(usize, usize)>,
    next: usize,
}

impl Tape {
    pub fn pick(&mut self, count: usize) -> usize {
        if self.next == self.choices.len() {
            self.choices.push((0, count));
        }
        self.next += 1;
        self.choices[self.next - 1].0
    }

    /// How many sequences there are, if each has as many options at each step as this one.
    #[cfg(test)]
    pub fn sequences(&self) -> usize {
        self.choices.iter().fold(1, |all, choice| all.saturating_mul(choice.1))
    }

    /// Whether there is another sequence.
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((choice, count)) = self.choices.pop() {
            if choice + 1 < count {
                self.choices.push((choice + 1, count));
                return true;
            }
        }
        false
    }
}

pub struct Machine<'a> {
    roles: &'a Roles<'a>,
    case: &'a Case,
    varying: &'a [bool],
    /// The index of each dispute's reading.
    readings: &'a [(Dispute, usize)],
    side: Side,
    tape: &'a mut Tape,
    /// By node, its last value.
    pub last: Vec<Option<Value>>,
    pub trapped: bool,
    /// Each instruction run, with its operands, and whether it trapped.
    history: Vec<(NodeId, Operation, Vec<Value>, bool)>,
    /// The float choices that the instructions made, in order.
    log: Vec<(NodeId, usize)>,
    /// For the source: the run of the target that it must allow, and that run's results.
    target: Option<(&'a Machine<'a>, &'a [Value])>,
    /// The instruction that is running, and how many float choices it has made.
    current: (NodeId, usize),
    /// The disputes that have borne on this run.
    pub disputes: Vec<Dispute>,
}

impl<'a> Machine<'a> {
    /// A run of the target.
    pub fn new(
        roles: &'a Roles<'a>,
        case: &'a Case,
        varying: &'a [bool],
        readings: &'a [(Dispute, usize)],
        tape: &'a mut Tape,
    ) -> Self {
        Machine {
            roles,
            case,
            varying,
            readings,
            side: Side::Target,
            tape,
            last: vec![None; roles.rule.nodes.len()],
            trapped: false,
            history: vec![],
            log: vec![],
            target: None,
            current: (NodeId(0), 0),
            disputes: vec![],
        }
    }

    /// A run of the source that shares this one's shared choices.
    pub fn source<'b>(&'b self, tape: &'b mut Tape, results: &'b [Value]) -> Machine<'b> {
        let plain = Machine::new(self.roles, self.case, self.varying, self.readings, tape);
        Machine { side: Side::Source, target: Some((self, results)), ..plain }
    }

    pub fn read(&mut self, id: NodeId) -> Value {
        if let Some(value) = self.last[id.0].as_ref().filter(|_| !self.varying[id.0]) {
            return value.clone();
        }
        let (node, mut case) = (&self.roles.rule[id], self.case);
        let ty = case.typing.of(node.ty);
        let lanes = match &node.kind {
            NodeKind::Input | NodeKind::Symbol | NodeKind::Mask => {
                let mut pick = |values: &Vec<u128>| match values[..] {
                    [only] => only,
                    _ => values[self.tape.pick(values.len())],
                };
                case.leaves[&id].iter().map(|lane| lane.as_ref().map(&mut pick)).collect()
            }
            NodeKind::Const(expr) => Value::splat(ty, expr.eval(&mut case).map(Const::bits)).lanes,
            NodeKind::Vector(lanes) => lanes.iter().map(|&lane| self.read(lane).lanes[0]).collect(),
            NodeKind::Poison => Value::splat(ty, None).lanes,
            NodeKind::Undef => lane_types(ty).into_iter().map(|it| Some(self.frozen(it))).collect(),
            NodeKind::Inst(inst) => self.run(id, inst, ty).lanes,
        };
        self.last[id.0].insert(Value { ty, lanes }).clone()
    }

    fn run(&mut self, id: NodeId, inst: &Inst, ty: Type) -> Value {
        let operands: Vec<_> = inst.operands.iter().map(|&operand| self.read(operand)).collect();
        if let Some((target, _)) = self.target
            && inst.op == Op::Freeze
            && let Some(value) = target.last[id.0].as_ref().filter(|_| self.roles.is_shared(id))
        {
            return value.clone();
        }
        let mut case = self.case;
        let (_, drop) = self.roles.edit(id, self.side);
        let pred = inst.pred.as_ref().and_then(|pred| pred.eval(&mut case)).unwrap_or_default();
        let operation =
            Operation { op: inst.op, pred, flags: case.flags_on(self.roles, id, self.side) };

        self.current = (id, 0);
        let result = ops::eval(operation, ty, &operands.iter().collect::<Vec<_>>(), self);
        let trapped = result.is_err() && (self.side == Side::Source || id > self.roles.rule.root);
        self.trapped |= trapped;
        let mut value = result.unwrap_or_else(|_| Value::splat(ty, None));
        if inst.op == Op::ShuffleVector && self.varying[id.0] {
            self.read_repeats_anew(inst, &operands[2], &mut value);
        }
        self.history.push((id, operation, operands, trapped));
        for &(_, lane) in
            case.out_of_range.iter().filter(|it| it.0 == id && !drop.contains(Flags::RANGE))
        {
            value.lanes[lane] = None;
        }
        value
    }

    fn reading(&mut self, dispute: Dispute) -> usize {
        self.disputes.push(dispute);
        self.readings.iter().find(|it| it.0 == dispute).map_or(0, |it| it.1)
    }

    /// Gives each lane that a shuffle's mask has named before a read of its own, if that is the reading.
    fn read_repeats_anew(&mut self, shuffle: &Inst, mask: &Value, value: &mut Value) {
        let length = self.case.typing.of(self.roles.rule[shuffle.operands[0]].ty).lanes().count();
        for (at, &index) in mask.lanes.iter().enumerate() {
            if let Some(named) = index.map(|it| it as usize).filter(|&it| it < 2 * length)
                && mask.lanes[..at].contains(&index)
                && self.reading(Dispute::RepeatedLane) == Dispute::ANEW
            {
                value.lanes[at] = self.read(shuffle.operands[named / length]).lanes[named % length];
            }
        }
    }

    /// The instruction that trapped, or else the one from which the result's poison comes.
    pub fn culprit(&self) -> Option<(NodeId, Operation, Vec<Value>)> {
        let is_poison =
            |id: &NodeId| self.last[id.0].as_ref().is_some_and(|it| it.lanes.contains(&None));
        let upstream = |id: &NodeId| self.roles.inst(*id)?.operands.iter().copied().find(is_poison);
        let result = Some(self.roles.rule.result).filter(is_poison);
        let origin = std::iter::successors(result, upstream).last();
        let trap = self.history.iter().find(|step| step.3);
        let step = trap.or_else(|| self.history.iter().rfind(|step| Some(step.0) == origin))?;
        Some((step.0, step.1, step.2.clone()))
    }

    /// Whether the matcher's answers are true of one more read of the values.
    pub fn answers_are_true(&mut self) -> bool {
        let case = self.case;
        case.answers.iter().all(|(query, answer)| match *query {
            Query::Fact(fact, ref args) => self.is_true(fact, args),
            Query::Analysis(analysis, id) => {
                let value = self.read(id);
                let constant = |bits| Const::new(value.ty, bits);
                let counts = analysis == ops::Analysis::SignBits;
                (!counts || (1..=value.ty.width().into()).contains(answer))
                    && value
                        .lanes
                        .iter()
                        .flatten()
                        .all(|&it| analysis.allows(constant(*answer), constant(it)))
            }
            _ => true,
        })
    }

    fn is_true(&mut self, fact: Fact, args: &[FactArg]) -> bool {
        let [first, second] = [args[0], args[args.len() - 1]].map(|arg| match arg {
            FactArg::Value(id) => self.read(id),
            FactArg::Const(constant) => constant.into(),
        });
        let count = first.lanes.len().max(second.lanes.len());
        let says_nothing = args.iter().any(|arg| {
            matches!(*arg, FactArg::Value(id) if self.varying[id.0] && self.roles.inst(id).is_some())
        });
        (0..count).all(|index| {
            let [a, b] = [&first, &second].map(|it| it.lanes[index % it.lanes.len()]);
            match (fact, a, b) {
                (Fact::NotPoison, ..) => a.is_some(),
                (Fact::ImpliesPoison, ..) => says_nothing || a.is_some() || b.is_none(),
                (Fact::Splat, ..) => a == second.lanes[0],
                (Fact::Blend, ..) => a.is_some_and(|lane| lane as usize % count == index),
                (_, None, _) | (_, _, None) => true,
                (Fact::NotUndef, ..) => a == b,
                (_, Some(a), Some(b)) => {
                    fact.holds(&[Const::new(first.ty, a), Const::new(second.ty, b)][..args.len()])
                }
            }
        })
    }
}

impl Choices for Machine<'_> {
    fn pick(&mut self, choice: Choice, candidates: &[u128]) -> usize {
        if let Some(dispute) = Dispute::over(choice)
            && let reading = self.reading(dispute)
            && reading < dispute.strict_readings()
        {
            return reading;
        }
        let (id, made) = self.current;
        self.current.1 += 1;
        let shared = self.target.filter(|_| self.roles.is_shared(id) && !self.varying[id.0]);
        let earlier =
            shared.and_then(|(target, _)| target.log.iter().filter(|it| it.0 == id).nth(made));
        let index = match earlier {
            Some(&(_, index)) => index % candidates.len(),
            None => self.tape.pick(candidates.len()),
        };
        self.log.push((id, index));
        index
    }

    /// The source tries every value of a narrow type. For a wide one, it tries those in sight.
    fn frozen(&mut self, ty: Type) -> u128 {
        let width = lane_width(ty);
        if width <= 8 && (self.side == Side::Source || self.case.arbitrary.is_empty()) {
            return self.tape.pick(1 << width) as u128;
        }
        let given = self.case.arbitrary.iter().filter(|it| it.0 == width);
        let mut options: Vec<_> = given.map(|it| lane_from_term(ty, it.1)).chain([0]).collect();
        if let Some((target, results)) = self.target {
            let values = results.iter().chain(target.last.iter().flatten());
            let alike = values.filter(|value| value.ty.scalar() == ty);
            options.extend(alike.flat_map(|value| value.lanes.iter().flatten()));
            options.extend([1, mask(ty.width())]);
        }
        options.sort_unstable();
        options.dedup();
        options[self.tape.pick(options.len())]
    }

    /// An address that the case does not list shares the object of the last one that it does.
    fn provenance(&mut self, address: Const) -> u64 {
        let mut alike = self.case.origins.iter().filter(|it| it.0 == address.width());
        let listed = alike.clone().find(|it| it.1 == address.bits());
        listed.or(alike.next_back()).map_or(0, |it| it.2)
    }

    fn bounds(&mut self, provenance: u64) -> Option<RangeInclusive<u64>> {
        let object = self.case.objects.iter().find(|object| object[0] == provenance)?;
        Some(object[1]..=object[2])
    }
}
