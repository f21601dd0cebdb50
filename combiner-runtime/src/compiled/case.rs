//! Compiled cases, and the questions that compiled targets ask.

use std::ops::{Deref, DerefMut, Range};

use ops::{Contract, Pred, Type};

use super::Places;
use super::call::Body;
use super::constant::Const;
use super::matcher::{Matcher, Operands, Ways};
use super::node::{Node, Seen, Typed, Value};
use super::plan::Plan;
use super::target::{Piece, Target};
use crate::contract::{Mark, Question};
use crate::rules::Keep;
use crate::{Cx, Host, RuleInfo};

/// Finds every match among the cases of one contract.
pub type CaseAutomaton<H> = fn(&mut CaseMatcher<'_, '_, H>, &Node<H>);

/// A [`Matcher`] whose root is a question. A case adds to the plan in hand, and is taken out again
/// if it fails.
pub struct CaseMatcher<'m, 'a, H: Host> {
    reader: Matcher<'m, 'a, H>,
    cases: Places,
    keep: Keep<'m>,
    given: [H::Value; 3],
    mark: Mark,
    /// The places of the cases that can still win. The best so far is at its end.
    places: Range<u32>,
    /// Whether the plan holds the answer of the best so far.
    has_answer: bool,
}

impl<'m, 'a, H: Host> Deref for CaseMatcher<'m, 'a, H> {
    type Target = Matcher<'m, 'a, H>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.reader
    }
}

impl<H: Host> DerefMut for CaseMatcher<'_, '_, H> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.reader
    }
}

impl<H: Host> CaseMatcher<'_, '_, H> {
    /// One of the values that the question is about.
    #[inline(never)]
    pub fn given(&self, index: usize) -> Node<H> {
        self.reader.read_one(self.given[index])
    }

    /// The predicate of the instruction that the question is about.
    #[inline(always)]
    pub fn pred(&self, root: &Node<H>) -> Pred {
        root.pred
    }

    /// See [`Matcher::either`]. Through `DerefMut`, the argument of these three could not be a call on `self`.
    #[inline(always)]
    pub fn either<'n>(&mut self, operands: &'n Operands<H>) -> Ways<[&'n Node<H>; 2]> {
        self.reader.either(operands)
    }

    /// See [`Matcher::compare_either`].
    #[inline(always)]
    pub fn compare_either<'n>(
        &mut self,
        of: &Node<H>,
        operands: &'n Operands<H>,
    ) -> Ways<(Pred, [&'n Node<H>; 2])> {
        self.reader.compare_either(of, operands)
    }

    /// See [`Matcher::select_either`].
    #[inline(always)]
    pub fn select_either<'n>(&mut self, select: &'n [Node<H>; 4]) -> Ways<[&'n Node<H>; 3]> {
        self.reader.select_either(select)
    }

    /// See [`Matcher::found_often`]. Few roots ask a question, so no case is inlined.
    #[inline(always)]
    pub fn found_often(&mut self, place: u32, body: impl Body<H>, bound: &[Value<H>]) {
        self.found(place, body, bound);
    }

    /// Tries the case at a place, if it can still win.
    #[inline(never)]
    pub fn found(&mut self, place: u32, body: impl Body<H>, bound: &[Value<H>]) {
        if !self.places.contains(&place) {
            return;
        }
        let cx = &mut *self.reader.cx;
        if self.has_answer {
            cx.go_back(&self.mark);
        }
        self.has_answer = body.call(cx, bound).is_some() && {
            let info = self.cases.rule(place);
            (self.keep)(info) && cx.watch.allows(info)
        };
        if self.has_answer { self.places.end = place } else { cx.go_back(&self.mark) }
    }
}

/// Plans the answer of the first case that `automaton` finds for the question in hand.
#[inline(always)]
pub fn answer<H: Host>(
    cx: &mut Cx<'_, H>,
    automaton: CaseAutomaton<H>,
    cases: Places,
    keep: Keep<'_>,
) -> Option<RuleInfo<'static>> {
    let &Question { operation, ty, given, .. } = cx.now.question.as_ref()?;
    let root = Typed::of(given[0], operation, ty);
    let (mark, reader) = (cx.mark(), Matcher::reader(cx, given[0]));
    let places = 0..u32::MAX;
    let mut matcher = CaseMatcher { reader, cases, keep, given, mark, places, has_answer: false };
    automaton(&mut matcher, &root);
    let best = Some(matcher.places.end).filter(|&best| best != u32::MAX)?;
    // An earlier case was found later, and has failed.
    if !matcher.has_answer {
        matcher.places = best..best + 1;
        automaton(&mut matcher, &root);
    }
    matcher.has_answer.then(|| *cases.rule(best))
}

/// What a value must be for a contract to have an answer. An automaton tests this first.
impl<V> Seen<V> {
    /// Whether it is an instruction that a rule could match.
    #[inline(always)]
    pub fn is_computed(&self) -> bool {
        self.op.is_computed()
    }

    /// The same, or a constant.
    #[inline(always)]
    pub fn is_computed_or_constant(&self) -> bool {
        self.is_computed() || self.is_constant()
    }
}

/// What the function of a case may do besides.
impl<H: Host> Plan<'_, '_, H> {
    /// The constant of the question.
    #[inline(always)]
    pub fn asked_number(&self) -> Const {
        let cx = self.cx.borrow();
        Const(cx.now.question.as_ref().map_or(ops::Const::bool(false), |question| question.number))
    }

    /// The type of a lane of the root.
    #[inline]
    pub fn asked_scalar(&self) -> Type {
        self.cx.borrow().planned_type().scalar()
    }

    /// Whether it would die if it were made anew.
    #[inline]
    pub fn may_remake(&self, value: Value<H>) -> bool {
        self.looking_further().may_remake(value.value)
    }

    /// Says that the plan cannot be made one lane at a time.
    pub fn moves_lanes(&self) {
        self.looking_further().now.moves_lanes = true;
    }

    /// Makes `target` the answer.
    #[inline(always)]
    pub fn answer(&self, target: impl Target<H>) -> Option<()> {
        let answer = self.build(target)?;
        self.cx.borrow_mut().now.plan.result = Some(answer);
        Some(())
    }
}

/// A question in a target.
pub struct Asked<V> {
    contract: Contract,
    subject: V,
    /// The type of the answer, unless it is the subject's.
    ty: Option<Type>,
    mask: ops::Const,
}

#[inline(always)]
fn asked<V>(contract: Contract, subject: Seen<V>, ty: Option<Type>) -> Asked<V> {
    Asked { contract, subject: subject.value, ty, mask: ops::Const::bool(false) }
}

/// See [`Contract::Negated`].
#[inline(always)]
pub fn negated<V>(value: Seen<V>) -> Asked<V> {
    asked(Contract::Negated, value, None)
}

/// See [`Contract::Inverted`].
#[inline(always)]
pub fn inverted<V>(value: Seen<V>) -> Asked<V> {
    asked(Contract::Inverted, value, None)
}

/// See [`Contract::Narrowed`].
#[inline(always)]
pub fn narrowed<V>(value: Seen<V>, to: Type) -> Asked<V> {
    asked(Contract::Narrowed, value, Some(to))
}

/// See [`Contract::Widened`].
#[inline(always)]
pub fn widened<V>(value: Seen<V>, to: Type) -> Asked<V> {
    asked(Contract::Widened, value, Some(to))
}

/// See [`Contract::Demanded`].
#[inline(always)]
pub fn demanded<V>(value: Seen<V>, mask: Const) -> Asked<V> {
    Asked { mask: mask.0, ..asked(Contract::Demanded, value, None) }
}

impl<H: Host> Target<H> for Asked<H::Value> {
    #[inline(always)]
    fn piece(self, cx: &mut Cx<'_, H>) -> Option<Piece<H::Value>> {
        let ty = self.ty.unwrap_or_else(|| cx.ty(self.subject));
        let question = Question::new(self.contract, ty, &[self.subject]).with(self.mask);
        cx.ask_for_target(question).map(Piece::Term)
    }
}
