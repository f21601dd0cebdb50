//! Runs both sides of a fold on many inputs, at other types and with other constants.
//!
//! This is the fast guess at whether a rule is right. It tries no poison or undef inputs, and at
//! most widths only some of the others, so nothing that it says is believed without a proof.

use ops::{Const, Flags, Kind as TypeKind, LlvmChoices, Op, Operation, UndefinedBehaviour, Value};

use crate::infer::conditions::{Example, Label};
use crate::infer::fold::{Claim, Fold, Id, Kind};
use crate::solve::search;

/// How many inputs that have shown a fault are kept, to be tried first.
const CULPRITS: usize = 6;
/// How many inputs show what a source does.
const GLANCE: usize = 96;

/// A value, or `None` for poison.
type Lane = Option<u128>;

/// A sign that an instruction of the source does something: it is not constant, or is not just this operand.
type Sign = (Id, Option<Id>);

pub struct Runner<'a> {
    fold: &'a Fold,
    inputs: Vec<Id>,
    lanes: Vec<Lane>,
    /// The signs that the fold itself shows. A match without them would have been simplified already.
    signs: Vec<Sign>,
    /// Those not yet seen for the present constants, each with the last value seen.
    unseen: Vec<(Sign, Lane)>,
    culprits: Vec<Vec<u128>>,
    /// The constants in sight, and the inputs drawn so far.
    constants: Vec<u128>,
    drawn: Vec<u128>,
    ignores_zero_signs: bool,
    rng: fastrand::Rng,
}

impl<'a> Runner<'a> {
    /// `None` if the fold mixes lanes, has undef in it, or does more with a pair than take it apart.
    pub fn new(fold: &'a Fold, instance: &Example) -> Option<Runner<'a>> {
        let is_runnable = |id: Id| {
            let node = &fold.nodes[id];
            let is_checked =
                node.operation().is_some_and(|it| it.op.checked_arithmetic().is_some());
            (node.ty.kind() != TypeKind::Pair || is_checked && id != fold.root)
                && node.kind != Kind::Literal("undef".into())
        };
        (fold.is_lanewise() && (0..fold.nodes.len()).all(is_runnable)).then_some(())?;
        let mut signs = Vec::new();
        for (id, node) in fold.nodes[..=fold.root].iter().enumerate() {
            if node.operation().is_some() && node.ty.kind() != TypeKind::Pair {
                let alike = node.operands().iter().filter(|&&it| fold.nodes[it].ty == node.ty);
                signs.extend(alike.map(|&it| (id, Some(it))).chain([(id, None)]));
            }
        }
        let mut runner = Runner {
            fold,
            inputs: (0..fold.root).filter(|&id| fold.nodes[id].kind == Kind::Input).collect(),
            lanes: vec![None; fold.nodes.len()],
            signs,
            unseen: vec![],
            culprits: vec![],
            constants: vec![],
            drawn: vec![],
            ignores_zero_signs: fold.nodes[..=fold.root]
                .iter()
                .any(|node| node.operation().is_some_and(|it| it.flags.contains(Flags::NSZ))),
            rng: fastrand::Rng::with_seed(0),
        };
        runner.label(instance, 4096);
        // A root that is rarely true may well have seemed constant.
        let must_vary =
            |sign: &Sign| *sign == (fold.root, None) && fold.nodes[fold.result].is_value();
        runner.signs.retain(|sign| must_vary(sign) || runner.unseen.iter().all(|it| it.0 != *sign));
        Some(runner)
    }

    /// Gives the number of inputs to try, which is all of them if `effort` allows.
    fn prepare(&mut self, example: &Example, effort: usize) -> (usize, bool) {
        self.constants.clear();
        for (id, node) in self.fold.nodes.iter().enumerate() {
            self.lanes[id] = match node.kind {
                Kind::Const(_) => Some(example[id].bits()),
                Kind::Omitted => Some(0),
                _ => None,
            };
            self.constants.extend(self.lanes[id].filter(|_| example[id].width() > 1));
        }
        self.unseen.clear();
        self.unseen.extend(self.signs.iter().map(|&sign| (sign, None)));
        let bits: u32 = self.inputs.iter().map(|&id| example[id].width()).sum();
        if bits <= effort.ilog2() { (1 << bits, true) } else { (effort, false) }
    }

    fn set_inputs(&mut self, example: &Example, number: Option<usize>) {
        // An odd factor takes the numbers in a mixed order, so a fault is met early.
        let mut rest = number.map(|it| (it as u128).wrapping_mul(0x9e37_79b9));
        self.drawn.clear();
        for &id in &self.inputs {
            let width = example[id].width();
            let bits = match &mut rest {
                Some(rest) => std::mem::replace(rest, *rest >> width),
                None if width <= 8 && self.rng.bool() => self.rng.u8(..).into(),
                None => search::draw(&mut self.rng, width, &self.drawn, &self.constants),
            };
            self.drawn.push(bits & ops::mask(width));
        }
    }

    fn step(
        &self,
        id: Id,
        operation: Operation,
        example: &Example,
    ) -> Result<Lane, UndefinedBehaviour> {
        let (node, ty) = (&self.fold.nodes[id], example[id].ty());
        let value = |id: Id| Some(Const::new(example[id].ty(), self.lanes[id]?));
        let is_int = ty.is_int() && example[node.operands()[0]].ty().is_int();
        let fold = |operation, args: &[Const]| Const::fold(operation, ty, args).map(Const::bits);
        Ok(match (operation.op, node.operands()) {
            _ if node.ty.kind() == TypeKind::Pair => None,
            (Op::ExtractValue, &[pair, field]) => {
                let pair = &self.fold.nodes[pair];
                let checked = pair.operation().and_then(|it| it.op.checked_arithmetic());
                let args = value(pair.operands()[0]).zip(value(pair.operands()[1]));
                checked.zip(args).and_then(|((op, flag), (a, b))| match self.lanes[field] {
                    Some(0) => fold(op.into(), &[a, b]),
                    _ => Some((!ops::Fact::NoWrap(op, flag).holds(&[a, b])).into()),
                })
            }
            (Op::Select, &[condition, yes, no]) if operation.flags.is_empty() => {
                self.lanes[condition].and_then(|it| self.lanes[if it != 0 { yes } else { no }])
            }
            (op, &[a]) if is_int && op != Op::Freeze => {
                value(a).and_then(|a| fold(operation, &[a]))
            }
            (op, &[a, b]) if is_int && !op.may_trap() => {
                value(a).zip(value(b)).and_then(|(a, b)| fold(operation, &[a, b]))
            }
            (_, &[a, b])
                if is_int
                    && let Some(bits) =
                        value(a).zip(value(b)).and_then(|(a, b)| fold(operation, &[a, b])) =>
            {
                Some(bits)
            }
            (_, operands) => {
                let values: Vec<_> = operands
                    .iter()
                    .map(|&it| Value::splat(example[it].ty(), self.lanes[it]))
                    .collect();
                ops::eval(operation, ty, &values.iter().collect::<Vec<_>>(), &mut LlvmChoices)?
                    .lanes[0]
            }
        })
    }

    fn run(
        &mut self,
        ids: std::ops::Range<Id>,
        example: &Example,
    ) -> Result<(), UndefinedBehaviour> {
        for id in ids {
            if let Kind::Inst(operation, _) = self.fold.nodes[id].kind {
                self.lanes[id] = self.step(id, operation, example)?;
            }
        }
        Ok(())
    }

    /// Runs the source on the inputs that were drawn, and says whether it has no undefined behaviour.
    fn run_source(&mut self, example: &Example) -> bool {
        for (&id, &bits) in self.inputs.iter().zip(&self.drawn) {
            let provenance = u128::from(example[id].ty().kind() == TypeKind::Ptr) << 64;
            self.lanes[id] = Some(bits & ops::mask(example[id].width()) | provenance);
        }
        self.run(0..self.fold.root + 1, example).is_ok()
    }

    fn meets_facts(&self, example: &Example) -> bool {
        self.fold.facts.iter().all(|known| {
            let value = |id: Id| Some(Const::new(example[id].ty(), self.lanes[id]?));
            match (known.claim, value(known.args[0]), value(known.args[known.args.len() - 1])) {
                (Claim::Fact(ops::Fact::NotPoison), None, _) => false,
                (Claim::Fact(fact), Some(a), Some(b)) => fact.holds(&[a, b][..known.args.len()]),
                (Claim::HasOnes, Some(a), Some(b)) => a & b == b,
                _ => true,
            }
        })
    }

    fn note_signs(&mut self) {
        let lanes = &self.lanes;
        self.unseen.retain_mut(|((id, operand), last)| {
            let other = operand.map_or(*last, |it| lanes[it]);
            *last = lanes[*id].or(*last);
            lanes[*id].zip(other).is_none_or(|(a, b)| a == b)
        });
    }

    fn target_refines(&mut self, example: &Example) -> bool {
        let fold = self.fold;
        let new = match fold.nodes[fold.root].operation() {
            Some(it) if fold.result == fold.root => {
                self.step(fold.root, Operation { flags: it.flags | fold.gained, ..it }, example)
            }
            _ => {
                self.run(fold.root + 1..fold.result + 1, example).map(|()| self.lanes[fold.result])
            }
        };
        let ty = example[fold.root].ty();
        match (self.lanes[fold.root], new) {
            (_, Err(_)) | (Some(_), Ok(None)) => false,
            (Some(old), Ok(Some(new))) if old != new && ty.kind() == TypeKind::Float => {
                let both = |fact: ops::Fact| {
                    [old, new].iter().all(|&it| !fact.holds(&[Const::new(ty, it)]))
                };
                both(ops::Fact::NeverNan) || self.ignores_zero_signs && both(ops::Fact::NeverZero)
            }
            (old, Ok(new)) => old.is_none() || old == new,
        }
    }

    /// Whether the source does something with these constants, whatever the facts.
    pub fn is_lively(&mut self, example: &Example) -> bool {
        let (count, is_all) = self.prepare(example, GLANCE * 3);
        (0..count).any(|number| {
            self.set_inputs(example, is_all.then_some(number));
            let is_defined = self.run_source(example) && self.lanes[self.fold.root].is_some();
            is_defined.then(|| self.note_signs());
            is_defined && self.unseen.is_empty()
        })
    }

    /// What the rule seems to be on about `effort` inputs, and the share of those that meet the facts.
    pub fn label(&mut self, example: &Example, effort: usize) -> (Label, f32) {
        let (count, is_all) = self.prepare(example, effort);
        for at in 0..self.culprits.len() {
            self.drawn.clone_from(&self.culprits[at]);
            if self.run_source(example)
                && self.meets_facts(example)
                && !self.target_refines(example)
            {
                self.culprits[..=at].rotate_right(1);
                return (Label::Wrong, 0.0);
            }
        }
        let (mut admitted, mut is_defined) = (0, false);
        for number in 0..count {
            self.set_inputs(example, is_all.then_some(number));
            if !self.run_source(example) || !self.meets_facts(example) {
                continue;
            }
            if !self.target_refines(example) {
                self.culprits.insert(0, self.drawn.clone());
                self.culprits.truncate(CULPRITS);
                return (Label::Wrong, 0.0);
            }
            admitted += 1;
            if self.lanes[self.fold.root].is_some() {
                is_defined = true;
                self.note_signs();
            }
        }
        let label = if is_defined && self.unseen.is_empty() { Label::Right } else { Label::Idle };
        (label, admitted as f32 / count as f32)
    }
}
