//! The claim of a lane-wise rule on integers, as formulas with unknown widths.
//!
//! It is the claim of `encode`, for one choice of predicates. The rule is wrong only if all of the
//! source's choices lead to a fault, so it is enough that a few ways of choosing cannot all do so.

mod constant;
mod meaning;
mod ways;

use ops::{Fact, Flags, Op, Pred};
use rules_dsl::rule::{Inst, NodeId, NodeKind};
use rustc_hash::FxHashMap;

use super::term::{Term, Terms};
use super::widths::Width;
use crate::roles::{Roles, Side};
use constant::Question;
use meaning::{Lane, Run};

/// The most reads of values that one claim may take. With undef they can double at each step.
const MAX_READS: usize = 40_000;

/// Formulas of which one has a model, at some widths, if the rule is wrong at those.
pub fn queries<'t>(terms: &'t Terms, roles: &Roles<'_>, preds: &[Pred]) -> Option<Vec<Term<'t>>> {
    let rule = roles.rule;
    let mut undef = roles.read_twice();
    undef.retain(|&id| !roles.requires(Fact::NotUndef, id));
    let mut claim = Claim {
        terms,
        roles,
        preds,
        varying: roles.varying(&undef),
        undef,
        variables: 0,
        leaves: FxHashMap::default(),
        flags: FxHashMap::default(),
        ranges: FxHashMap::default(),
        answers: Vec::new(),
        values: FxHashMap::default(),
        picked: Vec::new(),
        offered: Vec::new(),
        way: Vec::new(),
        options: Vec::new(),
        applies: terms.bool(true),
        traps: [terms.bool(false); 2],
        reads: 0,
    };
    if roles.must_choose_blind(&claim.varying) {
        return None;
    }
    claim.declare();
    claim.precondition()?;
    if claim.applies.is_false() {
        return Some(Vec::new());
    }

    // All that the source has no say in is read first, so that it may choose knowing all that.
    let twice = roles.fixes_a_value() && claim.varying[rule.result.0];
    let results = (0..=u8::from(twice)).map(|_| claim.read(rule.result, Side::Target));
    let results = results.collect::<Option<Vec<_>>>()?;
    for (id, _) in rule.source().filter(|it| roles.is_shared(it.0) && roles.is_freeze(it.0)) {
        claim.read(id, Side::Target)?;
    }
    claim.offered.splice(..0, results.iter().flatten().map(|lane| lane.bits));

    let first = claim.wrong(&results, Vec::new())?;
    let (query, options) = (claim.applies & first, claim.options.clone());
    let wrong = ways::with_enough(query, &options, |way| claim.wrong(&results, way))?;
    let traps = claim.traps[Side::Target as usize];
    let poison = terms.any(results.iter().flatten().map(|lane| lane.poison));
    let trapping = traps.disjuncts().into_iter().map(|cause| wrong & cause);
    let poisoned = poison.disjuncts().into_iter().map(|cause| wrong & !traps & cause);
    Some(trapping.chain(poisoned).chain([wrong & !traps & !poison]).collect())
}

struct Claim<'a, 't> {
    terms: &'t Terms,
    roles: &'a Roles<'a>,
    preds: &'a [Pred],
    undef: Vec<NodeId>,
    varying: Vec<bool>,
    variables: u32,
    leaves: FxHashMap<NodeId, Vec<Lane<'t>>>,
    /// The flags that a source instruction may or may not have.
    flags: FxHashMap<(NodeId, Flags), Term<'t>>,
    /// The fields of an instruction that an attribute makes poison.
    ranges: FxHashMap<NodeId, Vec<Term<'t>>>,
    answers: Vec<(Question<'t>, Term<'t>)>,
    values: FxHashMap<(NodeId, Side), Vec<Lane<'t>>>,
    /// What each of the target's reads has taken from a field of an undef input. Those are all the
    /// values that it needs to have.
    picked: Vec<((NodeId, usize), Term<'t>)>,
    /// What the source may want to give where it can give anything.
    offered: Vec<Term<'t>>,
    /// Which option each of the source's choices takes, and how many those so far have had.
    way: Vec<usize>,
    options: Vec<usize>,
    applies: Term<'t>,
    /// By side, where it has undefined behaviour.
    traps: [Term<'t>; 2],
    reads: usize,
}

impl<'t> Claim<'_, 't> {
    /// They are numbered alike for all predicates, so that equal claims are the same term.
    fn var(&mut self, width: Width) -> Term<'t> {
        self.variables += 1;
        self.terms.var(width, self.variables)
    }

    /// The width of each of a node's fields.
    fn fields(&self, id: NodeId) -> Vec<Width> {
        let ty = self.roles.rule[id].ty;
        [self.terms.widths.of(ty.scalar)]
            .into_iter()
            .chain(ty.pair.then_some(Width::BOOL))
            .collect()
    }

    /// Makes the variables for what the matcher finds.
    fn declare(&mut self) {
        for (id, node) in self.roles.rule.source() {
            let (free, fields) = (self.roles.relevant_flags(id), self.fields(id).into_iter());
            for flag in (free - Flags::RANGE).iter() {
                let has = self.var(Width::BOOL);
                self.flags.insert((id, flag), has);
            }
            if free.contains(Flags::RANGE) {
                let outside = fields.clone().map(|_| self.var(Width::BOOL)).collect();
                self.ranges.insert(id, outside);
            }
            let lane = |width| match node.kind {
                NodeKind::Input => {
                    Some(Lane { bits: self.var(width), poison: self.var(Width::BOOL) })
                }
                NodeKind::Symbol => Some(Lane::defined(self.var(width))),
                _ => None,
            };
            if let Some(lanes) = fields.map(lane).collect() {
                self.leaves.insert(id, lanes);
            }
        }
    }

    /// Where the target does not refine the source, if that chooses in this way.
    fn wrong(&mut self, results: &[Vec<Lane<'t>>], way: Vec<usize>) -> Option<Term<'t>> {
        (self.way, self.options) = (way, Vec::new());
        self.values.retain(|key, _| key.1 == Side::Target);
        self.traps[Side::Source as usize] = self.terms.bool(false);
        let mut fault = self.traps[Side::Target as usize];
        for result in results {
            for (old, new) in self.read(self.roles.rule.root, Side::Source)?.iter().zip(result) {
                fault = fault | !old.poison & (new.poison | !old.bits.equals(new.bits));
            }
        }
        Some(self.assumptions()? & !self.traps[Side::Source as usize] & fault)
    }

    fn choose(&mut self, options: &[Term<'t>]) -> Term<'t> {
        let at = self.way.get(self.options.len()).copied().unwrap_or(0);
        self.options.push(options.len());
        options[at % options.len()]
    }

    /// What `undef` gives, or `freeze` of poison.
    fn anything(&mut self, side: Side, width: Width) -> Term<'t> {
        if side == Side::Target {
            let value = self.var(width);
            self.offered.push(value);
            return value;
        }
        let zero = self.terms.constant(width, 0);
        let leaves = self.roles.rule.source().filter_map(|(id, _)| self.leaves.get(&id));
        let known = self.offered.iter().copied().chain(leaves.flatten().map(|lane| lane.bits));
        let mut options: Vec<_> = known.filter(|it| it.width() == width).collect();
        options.dedup();
        options.truncate(4);
        // To give what the target does, it may have to undo a step with another operand.
        if let [wanted, .., other] = options[..] {
            options.extend([wanted - other, wanted + other, other - wanted, wanted ^ other]);
        }
        options.extend([zero, !zero, zero.like(1)]);
        self.choose(&options)
    }

    /// One read of a field of an input.
    fn pick(&mut self, field: (NodeId, usize), side: Side) -> Lane<'t> {
        let lane = self.leaves[&field.0][field.1];
        if !self.undef.contains(&field.0) {
            return lane;
        }
        if side == Side::Target {
            let bits = self.var(lane.bits.width());
            self.picked.push((field, bits));
            return Lane { bits, ..lane };
        }
        let values: Vec<_> = self.picked.iter().filter(|it| it.0 == field).map(|it| it.1).collect();
        if values.is_empty() { lane } else { Lane { bits: self.choose(&values), ..lane } }
    }

    /// One read of a value. Where it depends on undef, each read is computed afresh.
    fn read(&mut self, id: NodeId, side: Side) -> Option<Vec<Lane<'t>>> {
        if let Some(known) = self.values.get(&(id, side)) {
            return Some(known.clone());
        }
        self.reads = Some(self.reads + 1).filter(|&reads| reads < MAX_READS)?;
        let (terms, fields) = (self.terms, self.fields(id).into_iter());
        let value: Vec<_> = match &self.roles.rule[id].kind {
            NodeKind::Input | NodeKind::Symbol => {
                (0..fields.len()).map(|at| self.pick((id, at), side)).collect()
            }
            NodeKind::Const(expr) => {
                let bits = self.required(expr)?;
                let field = |width| match fields.len() {
                    1 => Some(bits),
                    _ => bits.is_false().then(|| terms.constant(width, 0)),
                };
                fields
                    .clone()
                    .map(|width| field(width).map(Lane::defined))
                    .collect::<Option<_>>()?
            }
            NodeKind::Poison => {
                let lane =
                    |width| Lane { bits: terms.constant(width, 0), poison: terms.bool(true) };
                fields.map(lane).collect()
            }
            NodeKind::Undef => fields.map(|it| Lane::defined(self.anything(side, it))).collect(),
            NodeKind::Inst(inst) => self.run(id, inst, side)?,
            _ => return None,
        };
        if !self.varying[id.0] {
            self.values.insert((id, side), value.clone());
        }
        Some(value)
    }

    fn run(&mut self, id: NodeId, inst: &Inst, side: Side) -> Option<Vec<Lane<'t>>> {
        let operands = inst.operands.iter().map(|&operand| self.read(operand, side));
        let operands = operands.collect::<Option<Vec<_>>>()?;
        let mut value = if inst.op != Op::Freeze {
            let pred = inst.pred.as_ref().map(|pred| self.pred(pred));
            self.applies = self.applies & self.terms.bool(pred != Some(None));
            let (pred, width) = (pred.map(|it| it.unwrap_or(Pred::EQ)), self.fields(id)[0]);
            let has = &|flag| self.has(id, inst, side, flag);
            let (value, traps) = Run { op: inst.op, pred, has, width }.on(&operands)?;
            // What the target reuses has already run.
            if side == Side::Source || id > self.roles.rule.root {
                self.traps[side as usize] = self.traps[side as usize] | traps;
            }
            value
        } else if side == Side::Source && self.roles.is_shared(id) {
            // Its other users see what it gives after the edits, which it could have given before.
            return self.read(id, Side::Target);
        } else {
            let frozen = |old: &Lane<'t>| {
                let bits = old.poison.ite(self.anything(side, old.bits.width()), old.bits);
                self.offered.extend((side == Side::Target).then_some(bits));
                Lane::defined(bits)
            };
            operands[0].iter().map(frozen).collect()
        };
        if !self.roles.edit(id, side).1.contains(Flags::RANGE) {
            for (lane, &outside) in value.iter_mut().zip(self.ranges.get(&id).into_iter().flatten())
            {
                lane.poison = lane.poison | outside;
            }
        }
        Some(value)
    }

    /// Whether an instruction has a flag before any edit.
    fn had(&self, id: NodeId, flag: Flags) -> Term<'t> {
        let is_written = self.roles.inst(id).is_some_and(|inst| inst.flags.contains(flag));
        self.flags.get(&(id, flag)).copied().unwrap_or(self.terms.bool(is_written))
    }

    /// Whether it has one as a side sees it.
    fn has(&self, id: NodeId, inst: &Inst, side: Side, flag: Flags) -> Term<'t> {
        let (terms, (add, drop)) = (self.terms, self.roles.edit(id, side));
        if (add | drop).contains(flag) {
            return terms.bool(add.contains(flag));
        }
        let kept = inst.kept.iter().filter(|(kept, _)| kept.contains(flag));
        let all_had = kept.map(|(_, from)| terms.all(from.iter().map(|&it| self.had(it, flag))));
        self.had(id, flag) | terms.any(all_had)
    }
}
