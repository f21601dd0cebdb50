//! The variables for choices, and who makes them: the source, or its adversary.

use ops::Choice;
use rules_dsl::rule::NodeId;
use rustc_hash::FxHashMap;

use crate::meaning::{Chooser, Dispute};
use crate::roles::Side;
use crate::term::{Kind, Term, Terms};

/// What a variable chooses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Which value one read takes from this lane of an undef input.
    Read(NodeId, usize),
    /// One of an operation's options.
    Float(Choice),
    /// Whether an operation uses its leave to be inexact.
    Licence,
    /// Any bits.
    Any,
}

/// A choice that the source makes, knowing all else.
#[derive(Clone)]
pub struct OwnChoice<'t> {
    pub var: Term<'t>,
    /// Terms that may well be what it should choose, the likeliest first. There is at least one.
    pub hints: Vec<Term<'t>>,
    /// The target's choice of the same thing, or else the first hint.
    pub twin: Term<'t>,
}

impl<'t> OwnChoice<'t> {
    /// The same choice, once some variables have been replaced.
    pub fn given(&self, pairs: impl Iterator<Item = (Term<'t>, Term<'t>)> + Clone) -> Self {
        OwnChoice {
            var: self.var,
            hints: self.hints.iter().map(|it| it.replace(pairs.clone())).collect(),
            twin: self.twin.replace(pairs),
        }
    }
}

pub struct Choices<'t> {
    terms: &'t Terms,
    made: Vec<(Side, Origin, Term<'t>)>,
    /// An instruction chooses once, however often it is read.
    by_instruction: FxHashMap<(NodeId, Side, usize), Term<'t>>,
    offered: Vec<Term<'t>>,
    /// Where each of a float operation's choices arises.
    occasions: FxHashMap<Term<'t>, Term<'t>>,
    /// The values that would make some variables give the wanted result.
    wished: FxHashMap<Term<'t>, Term<'t>>,
    /// The index of the reading that both sides run under.
    readings: FxHashMap<Dispute, Term<'t>>,
}

impl<'t> Choices<'t> {
    pub fn new(terms: &'t Terms) -> Choices<'t> {
        let (made, by_instruction, offered, occasions, wished, readings) = Default::default();
        Choices { terms, made, by_instruction, offered, occasions, wished, readings }
    }

    /// The index of a dispute's reading, which the source has no say in.
    pub fn reading(&mut self, dispute: Dispute) -> Term<'t> {
        let width = dispute.strict_readings().ilog2() + 1;
        *self.readings.entry(dispute).or_insert_with(|| self.terms.var(width))
    }

    /// The disputes that have come up, each with the index of its reading.
    pub fn readings(&self) -> impl Iterator<Item = (Dispute, Term<'t>)> {
        self.readings.iter().map(|(&dispute, &index)| (dispute, index))
    }

    pub fn reading_if_asked(&self, dispute: Dispute) -> Option<Term<'t>> {
        self.readings.get(&dispute).copied()
    }

    pub fn fresh(&mut self, side: Side, origin: Origin, width: u32) -> Term<'t> {
        let var = self.terms.var(width);
        self.made.push((side, origin, var));
        var
    }

    /// Notes values that the source may want to copy. They depend on none of its choices.
    pub fn offer(&mut self, values: impl Iterator<Item = Term<'t>>) {
        self.offered.extend(values);
    }

    /// Notes that `result` should be `wanted`, which says what to choose where it only moves bits.
    pub fn wish(&mut self, result: Term<'t>, wanted: Term<'t>) {
        let (var, low) = match result.kind() {
            Kind::Concat => {
                let seam = result.arg(1).width();
                self.wish(result.arg(0), wanted.extract(seam, result.width() - seam));
                return self.wish(result.arg(1), wanted.extract(0, seam));
            }
            Kind::Not => return self.wish(result.arg(0), !wanted),
            Kind::Extract(low) => (result.arg(0), low),
            _ => (result, 0),
        };
        if var.variable().is_some() {
            let piece = wanted.resize(var.width()) << var.like(low.into());
            *self.wished.entry(var).or_insert(var.like(0)) |= piece;
        }
    }

    /// The chooser for one run of an instruction.
    pub fn of(&mut self, id: NodeId, side: Side) -> OfInstruction<'_, 't> {
        OfInstruction { choices: self, id, side, count: 0 }
    }

    /// The source's choices, and the arbitrary values that are not the source's.
    pub fn finish(&self) -> (Vec<OwnChoice<'t>>, Vec<Term<'t>>) {
        let others = |origin| {
            let alike = self.made.iter().filter(move |it| (it.0, it.1) == (Side::Target, origin));
            alike.map(|it| it.2)
        };
        let mut twins = Vec::new();
        let own = self.made.iter().filter(|it| it.0 == Side::Source).map(|&(_, origin, var)| {
            let offered = self.offered.iter().rev().copied().filter(|_| origin == Origin::Any);
            // To give a wanted result, the source may have to undo a step with another operand.
            let alike: Vec<_> = offered.clone().filter(|it| it.width() == var.width()).collect();
            let pairs = alike
                .iter()
                .take(2)
                .flat_map(|&a| alike.iter().rev().take(3).map(move |&b| (a, b)));
            let undone =
                pairs.flat_map(|(a, b)| [a ^ b, a - b, a + b]).filter(|it| it.value().is_none());
            let plain = matches!(origin, Origin::Float(_)).then(|| var.like(0));
            let wished = self.wished.get(&var).copied().filter(|_| origin == Origin::Any);
            let hints =
                plain.into_iter().chain(wished).chain(offered).chain(others(origin)).chain(undone);
            let constants = [0, u128::MAX, 1].map(|bits| var.like(bits));
            let hints = hints.filter(|hint| hint.width() == var.width()).chain(constants);
            let mut hints: Vec<_> = hints.collect();
            let twin = self.twin(var, origin, &twins).unwrap_or(hints[0]);
            twins.push((var, twin));
            // Reading undef as the target does is by far the likeliest way out.
            if matches!(origin, Origin::Read(..)) {
                hints.sort_by_key(|&hint| hint != twin);
            }
            OwnChoice { var, hints, twin }
        });
        (own.collect(), others(Origin::Any).collect())
    }

    /// The target's choice that arises where `var` does, given the `earlier` twins; if it can, one
    /// that is not among them.
    fn twin(
        &self,
        var: Term<'t>,
        origin: Origin,
        earlier: &[(Term<'t>, Term<'t>)],
    ) -> Option<Term<'t>> {
        let occasion = self.occasions.get(&var).map(|it| it.replace(earlier.iter().copied()));
        let theirs =
            self.made.iter().filter(|it| (it.0, it.1) == (Side::Target, origin)).map(|it| it.2);
        theirs
            .filter(|it| it.width() == var.width() && self.occasions.get(it) == occasion.as_ref())
            .min_by_key(|&it| earlier.iter().any(|&(_, taken)| taken == it))
    }
}

pub struct OfInstruction<'a, 't> {
    choices: &'a mut Choices<'t>,
    id: NodeId,
    side: Side,
    count: usize,
}

impl<'t> Chooser<'t> for OfInstruction<'_, 't> {
    fn choose(&mut self, choice: Choice, arises: Term<'t>, options: &[Term<'t>]) -> Term<'t> {
        self.count += 1;
        if arises.is_false() {
            return options[0];
        }
        let key = (self.id, self.side, self.count);
        let index = self.choices.by_instruction.get(&key).copied().unwrap_or_else(|| {
            self.choices.fresh(self.side, Origin::Float(choice), (options.len() - 1).ilog2() + 1)
        });
        self.choices.by_instruction.insert(key, index);
        self.choices.occasions.entry(index).or_insert(arises);
        let Some(dispute) = Dispute::over(choice) else { return index.pick(options) };
        let by_reading = [&options[..dispute.strict_readings()], &[index.pick(options)]].concat();
        self.choices.reading(dispute).pick(&by_reading)
    }

    fn frozen(&mut self, width: u32) -> Term<'t> {
        self.choices.fresh(self.side, Origin::Any, width)
    }
}
