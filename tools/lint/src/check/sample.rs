//! One assignment of all that a rule's source leaves open, on which other rules can be tried too.
//!
//! What the analyses say of values is random, but the same for each rule that asks the same thing.
//! That allows more than real functions do, so it can only make a rule seem able to fire.

use fastrand::Rng;
use ops::{Analysis, Const, Fact, Flags, Pred, Type};
use rules_dsl::rule::{NodeId, NodeKind, PredExpr, Rule, Typing};
use rules_dsl::{Env, FactArg};

use super::overlay::{Contact, Overlay, is_number};
use eval::Pick;

#[derive(PartialEq)]
enum Question {
    Bound(Analysis, NodeId),
    Fact(Fact, Vec<FactArg>),
    OneUse(NodeId),
    IsConstant(NodeId),
    IsLegal(Type),
}

pub(super) struct Sample<'a> {
    rule: &'a Rule,
    pub typing: Typing,
    /// By source node, for symbols.
    pub values: Vec<Const>,
    preds: Vec<Pred>,
    flags: Vec<Flags>,
    answers: Vec<(Question, Const)>,
    pub rng: Rng,
}

/// Whether a rule whose source has matched would make a plan, were there no other uses.
fn proceeds(rule: &Rule, env: &mut impl Env) -> bool {
    let is_defined = |kind: &NodeKind, env: &mut _| match kind {
        NodeKind::Const(expr) => expr.eval(env).is_some(),
        NodeKind::Inst(inst) => inst.pred.as_ref().is_none_or(|pred| pred.eval(env).is_some()),
        _ => true,
    };
    rule.pre.iter().all(|clause| clause.expr.eval(env).is_some_and(Const::is_true))
        && rule.nodes.iter().all(|node| is_defined(&node.kind, env))
        && rule
            .edits
            .iter()
            .all(|edit| edit.add.is_empty() || !env.flags(edit.node).contains(edit.add))
}

impl<'a> Sample<'a> {
    pub fn new(rule: &'a Rule, typing: Typing) -> Sample<'a> {
        let values = rule
            .source()
            .map(|(_, node)| Const::int(typing.scalars[node.ty.scalar.0], 0))
            .collect();
        Sample {
            rule,
            typing,
            values,
            preds: vec![],
            flags: vec![],
            answers: vec![],
            rng: Rng::with_seed(0),
        }
    }

    /// Picks all but the types and the symbols anew, and says whether the rule then applies.
    pub fn redraw(&mut self) -> bool {
        let (rule, rng) = (self.rule, &mut self.rng);
        self.answers.clear();
        self.preds = rule.preds.iter().map(|variable| rng.pred(variable.set)).collect();
        let flags = rule.source().map(|(_, node)| match &node.kind {
            NodeKind::Inst(inst) => inst.flags | rng.flags(inst.op, self.typing.of(node.ty)),
            _ => Flags::NONE,
        });
        self.flags = flags.collect();
        proceeds(rule, self)
    }

    /// Whether `earlier` applies too, laid on the source in this way.
    pub fn is_taken_by(&mut self, earlier: &Rule, overlay: &Overlay) -> bool {
        let types = &earlier.types;
        let mut typing = Typing {
            scalars: types.scalars.iter().map(|set| set.single().unwrap_or(Type::BOOL)).collect(),
            shapes: vec![ops::Lanes::SCALAR; types.shapes.len()],
        };
        let under = |contact: &Contact| self.rule[contact.later].ty;
        for contact in overlay {
            let (mine, theirs) = (earlier[contact.earlier].ty, under(contact));
            typing.scalars[mine.scalar.0] = self.typing.scalars[theirs.scalar.0];
            typing.shapes[mine.shape.0] = self.typing.shapes[theirs.shape.0];
        }
        let agrees = |typing: &Typing, contact: &Contact| {
            typing.of(earlier[contact.earlier].ty) == self.typing.of(under(contact))
        };
        if !types.complete(&mut typing) || !overlay.iter().all(|contact| agrees(&typing, contact)) {
            return false;
        }
        let mut view = View { sample: self, rule: earlier, overlay, typing };
        overlay.iter().all(|contact| view.matches(contact)) && proceeds(earlier, &mut view)
    }

    fn constant(&mut self, id: NodeId) -> Option<Const> {
        match &self.rule[id].kind {
            NodeKind::Symbol => Some(self.values[id.0]),
            NodeKind::Const(expr) => expr.eval(self),
            _ => None,
        }
    }

    fn answer(&mut self, question: Question, ty: Type) -> Const {
        let known =
            self.answers.iter().find(|(asked, _)| *asked == question).map(|&(_, answer)| answer);
        known.unwrap_or_else(|| {
            let answer =
                if ty == Type::BOOL { Const::bool(self.rng.bool()) } else { self.rng.constant(ty) };
            self.answers.push((question, answer));
            answer
        })
    }
}

impl Env for Sample<'_> {
    fn typing(&self) -> &Typing {
        &self.typing
    }

    fn symbol(&mut self, symbol: NodeId) -> Option<Const> {
        self.constant(symbol)
    }

    fn pred(&mut self, variable: usize) -> Option<Pred> {
        Some(self.preds[variable])
    }

    fn analysis(&mut self, analysis: Analysis, value: NodeId) -> Option<Const> {
        let ty = self.typing.scalars[self.rule[value].ty.scalar.0];
        let exact = self.constant(value).map(|constant| analysis.of(constant));
        Some(exact.unwrap_or_else(|| self.answer(Question::Bound(analysis, value), ty)))
    }

    fn fact(&mut self, fact: Fact, args: &[FactArg]) -> bool {
        let constant = |arg: &FactArg| match *arg {
            FactArg::Const(constant) => Some(constant),
            FactArg::Value(id) => self.constant(id),
        };
        match args.iter().map(constant).collect::<Option<Vec<_>>>() {
            Some(constants) => fact.holds(&constants),
            None => self.answer(Question::Fact(fact, args.to_vec()), Type::BOOL).is_true(),
        }
    }

    fn flags(&mut self, inst: NodeId) -> Flags {
        self.flags[inst.0]
    }

    fn one_use(&mut self, value: NodeId) -> bool {
        is_number(&self.rule[value].kind)
            || self.answer(Question::OneUse(value), Type::BOOL).is_true()
    }

    fn is_constant(&mut self, value: NodeId) -> bool {
        match self.rule[value].kind {
            NodeKind::Input => self.answer(Question::IsConstant(value), Type::BOOL).is_true(),
            NodeKind::Inst(_) => false,
            _ => true,
        }
    }

    fn is_legal(&mut self, ty: Type) -> bool {
        self.answer(Question::IsLegal(ty), Type::BOOL).is_true()
    }
}

/// A sample as an earlier rule sees it.
struct View<'v, 'a> {
    sample: &'v mut Sample<'a>,
    rule: &'v Rule,
    overlay: &'v Overlay,
    typing: Typing,
}

impl View<'_, '_> {
    fn under(&self, id: NodeId) -> NodeId {
        let contact = self.overlay.iter().find(|contact| contact.earlier == id);
        contact.expect("an overlay has every value of the source").later
    }

    /// The predicate that the matcher would read.
    fn read_pred(&mut self, contact: &Contact) -> Option<Pred> {
        let NodeKind::Inst(inst) = &self.sample.rule[contact.later].kind else { return None };
        let pred = inst.pred.as_ref()?.eval(self.sample)?;
        let pred = if contact.swapped { pred.swapped() } else { pred };
        Some(if contact.inverted { pred.inverse() } else { pred })
    }

    fn matches(&mut self, contact: &Contact) -> bool {
        let (mine, theirs) = (self.rule, self.sample.rule);
        let first =
            self.overlay.iter().find(|first| first.earlier == contact.earlier).unwrap_or(contact);
        if !std::ptr::eq(first, contact) {
            return first.later == contact.later
                || self.sample.constant(first.later) == self.sample.constant(contact.later);
        }
        match &mine[contact.earlier].kind {
            NodeKind::Inst(inst) => {
                self.sample.flags(contact.later).contains(inst.flags)
                    && inst
                        .pred
                        .as_ref()
                        .is_none_or(|pred| pred.eval(self) == self.read_pred(contact))
            }
            NodeKind::Const(expr) => expr.eval(self) == self.sample.constant(contact.later),
            NodeKind::Vector(lanes) => lanes.iter().zip(theirs[contact.later].kind.operands()).all(
                |(&lane, &under)| match (&mine[lane].kind, &theirs[under].kind) {
                    (NodeKind::Const(expr), _) => expr.eval(self) == self.sample.constant(under),
                    (lane, under) => std::mem::discriminant(lane) == std::mem::discriminant(under),
                },
            ),
            _ => true,
        }
    }
}

impl Env for View<'_, '_> {
    fn typing(&self) -> &Typing {
        &self.typing
    }

    fn symbol(&mut self, symbol: NodeId) -> Option<Const> {
        self.sample.constant(self.under(symbol))
    }

    fn pred(&mut self, variable: usize) -> Option<Pred> {
        let binds = |contact: &&Contact| matches!(&self.rule[contact.earlier].kind, NodeKind::Inst(inst) if inst.pred == Some(PredExpr::Var(variable)));
        let contact = self.overlay.iter().find(binds)?;
        self.read_pred(contact).filter(|&pred| self.rule.preds[variable].set.contains(pred))
    }

    fn analysis(&mut self, analysis: Analysis, value: NodeId) -> Option<Const> {
        self.sample.analysis(analysis, self.under(value))
    }

    fn fact(&mut self, fact: Fact, args: &[FactArg]) -> bool {
        let under = |arg: &FactArg| match *arg {
            FactArg::Value(id) => FactArg::Value(self.under(id)),
            constant => constant,
        };
        let args: Vec<FactArg> = args.iter().map(under).collect();
        self.sample.fact(fact, &args)
    }

    fn flags(&mut self, inst: NodeId) -> Flags {
        self.sample.flags(self.under(inst))
    }

    fn one_use(&mut self, value: NodeId) -> bool {
        self.sample.one_use(self.under(value))
    }

    fn is_constant(&mut self, value: NodeId) -> bool {
        self.sample.is_constant(self.under(value))
    }

    fn is_legal(&mut self, ty: Type) -> bool {
        self.sample.is_legal(ty)
    }
}
