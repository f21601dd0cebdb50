//! Contracts. Each is spelt out as the instructions that say what it means, so that the prover
//! sees an ordinary rule. [`Contracts`](crate::rule::Contracts) records which nodes those are.

use ops::Contract;

use super::constant::int;
use super::unify::Var;
use super::{Defined, Lowerer, Side};
use crate::diagnostic::{Result, error};
use crate::rule::{Arg, Case, ExprKind, NodeId, NodeKind, Rule, Span, Use};
use crate::syntax::{Call, Literal, Term, TermKind, Word};

/// The contracts of a rule that is being lowered.
#[derive(Default)]
pub(super) struct Drafts {
    /// The case, and the root of its source. Its answer is set with the target.
    pub case: Option<(Case, NodeId)>,
    pub uses: Vec<Use>,
    /// What stands under each `phi` of the source.
    incoming: Vec<(NodeId, Span)>,
    /// The instruction that a `phi`, `switched` or `tested` of the target stands for, and its answer.
    answer: Option<(NodeId, NodeId)>,
}

/// Writes terms that stand where a contract is written.
struct Speller<'a>(&'a Span);

impl Speller<'_> {
    fn term(&self, kind: TermKind) -> Term {
        Term { kind, span: self.0.clone() }
    }

    fn name(&self, name: &str) -> Term {
        self.term(TermKind::Name(name.into()))
    }

    /// One of the nodes given to [`Lowerer::spelt_out`]. No value that is written has its name.
    fn part(&self, index: usize) -> Term {
        self.term(TermKind::Value(format!("% {index}")))
    }

    fn inst<const N: usize>(&self, name: &str, args: [Term; N]) -> Term {
        let name = Word { text: name.into(), span: self.0.clone() };
        let call = Call { name, flags: vec![], args: args.into(), to: None, is_inst: true };
        self.term(TermKind::Call(Box::new(call)))
    }

    fn equal(&self, a: Term, b: Term) -> Term {
        self.inst("icmp", [self.name("eq"), a, b])
    }

    /// `value`, with any bits where `mask` has none.
    fn loosened(&self, value: Term, mask: Term) -> Term {
        let junk = self.inst("and", [self.name("undef"), self.inst("not", [mask])]);
        self.inst("xor", [value, junk])
    }

    /// Whether part 0 equals part 1. A switch on undef is undefined, so this is poison if two
    /// reads of part 0 may differ.
    fn is_case(&self) -> Term {
        let is_defined = self.equal(self.part(0), self.part(0));
        self.inst(
            "select",
            [is_defined, self.equal(self.part(0), self.part(1)), self.name("poison")],
        )
    }

    /// Whether parts 0 and 1 share a bit.
    fn overlaps(&self) -> Term {
        let zero = TermKind::Int(Literal { magnitude: 0, negative: false, may_be_double: false });
        let shared = self.inst("and", [self.part(0), self.part(1)]);
        self.inst("icmp", [self.name("ne"), shared, self.term(zero)])
    }
}

/// How many values a contract is given, and whether a constant follows them.
fn arity(contract: Contract) -> (usize, bool) {
    match contract {
        Contract::Demanded | Contract::Switched | Contract::Tested => (1, true),
        Contract::Guarded => (2, true),
        Contract::Joined => (3, false),
        _ => (1, false),
    }
}

impl Lowerer {
    pub(super) fn contract(
        &mut self,
        contract: Contract,
        call: &Call,
        var: Var,
        span: &Span,
    ) -> Result<NodeId> {
        let (name, (values, has_number)) = (contract.name(), arity(contract));
        let wanted = values + usize::from(has_number);
        if call.args.len() != wanted || !call.flags.is_empty() {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(error(
                span,
                format!("`{name}` takes {wanted} operand{plural}, and no flags"),
            ));
        }
        if let Some(to) = &call.to {
            let written = self.written_type(to)?;
            self.types.same(var, written, &to.span)?;
        }
        if contract == Contract::Incoming {
            return self.phi(&call.args[0], var, span);
        }
        let mut parts = Vec::new();
        for (index, term) in call.args.iter().enumerate() {
            let own = self.types.fresh(&term.span);
            parts.push(if index < values {
                self.operand(term, own)?
            } else {
                self.number(term, own)?
            });
        }
        let (given, number) = (parts[..values].to_vec(), parts.get(values).copied());
        match self.side {
            Side::Source => {
                let root = self.asked(contract, &parts, var, span)?;
                let case = Case { contract, given, number, answer: root };
                match self.contracts.case.replace((case, root)) {
                    None => Ok(root),
                    Some(_) => Err(error(span, "a source can have only one contract, at its root")),
                }
            }
            _ if matches!(contract, Contract::Switched | Contract::Tested)
                && self.is_case_of(contract) =>
            {
                // The answer is the one instruction that has the value and the constant.
                let node = self.asked(contract, &parts, var, span)?;
                let at = usize::from(contract == Contract::Switched);
                self.contracts.answer = Some((node, self.nodes[node.0].kind.operands()[at]));
                Ok(node)
            }
            _ if contract.is_for_targets() => {
                let node = self.promised(contract, &parts, var, span)?;
                // The mask is a copy by now, at the end of `v ^ (undef & ~mask)`.
                let under = |id: NodeId, at: usize| self.nodes[id.0].kind.operands()[at];
                let number = number.map(|_| under(under(under(node, 1), 1), 0));
                self.contracts.uses.push(Use { node, contract, subject: given[0], number });
                Ok(node)
            }
            _ => Err(error(span, format!("a target cannot ask for `{name}`"))),
        }
    }

    fn is_case_of(&self, contract: Contract) -> bool {
        self.contracts.case.as_ref().is_some_and(|(case, _)| case.contract == contract)
    }

    /// A contract's constant. In a source, a new name is bound to it, and anything else must equal it.
    fn number(&mut self, term: &Term, var: Var) -> Result<NodeId> {
        match &term.kind {
            TermKind::Name(name) if self.matched.contains_key(name) => {
                self.constant_node(term, var)
            }
            _ if self.is_constant(term) && !matches!(term.kind, TermKind::Value(_)) => {
                self.operand(term, var)
            }
            _ => Err(error(&term.span, "this operand must be a constant")),
        }
    }

    fn spelt_out(&mut self, term: &Term, parts: &[NodeId], var: Var) -> Result<NodeId> {
        let names = (0..parts.len()).map(|index| format!("% {index}"));
        self.defined.extend(names.clone().zip(parts.iter().map(|&part| Defined::Node(part))));
        let node = self.operand(term, var);
        names.for_each(|name| _ = self.defined.remove(&name));
        node
    }

    /// The instruction that a case rewrites.
    fn asked(&mut self, of: Contract, parts: &[NodeId], var: Var, span: &Span) -> Result<NodeId> {
        let s = Speller(span);
        let term = match of {
            Contract::Negated => s.inst("neg", [s.part(0)]),
            Contract::Inverted => s.inst("not", [s.part(0)]),
            Contract::Narrowed => s.inst("trunc", [s.part(0)]),
            Contract::Widened => s.inst("zext", [s.part(0)]),
            Contract::Demanded => s.inst("and", [s.part(0), s.part(1)]),
            Contract::Switched => s.is_case(),
            Contract::Tested => s.overlaps(),
            Contract::Guarded => {
                let condition = self.nodes[parts[1].0].var.scalar;
                self.types.restrict(condition, super::unify::BOOL, span)?;
                s.inst("select", [s.equal(s.part(1), s.part(2)), s.part(0), s.name("poison")])
            }
            _ => s.inst("select", [s.part(0), s.part(1), s.part(2)]),
        };
        self.spelt_out(&term, parts, var)
    }

    /// A value of which no more is known than an answer promises.
    fn promised(
        &mut self,
        of: Contract,
        parts: &[NodeId],
        var: Var,
        span: &Span,
    ) -> Result<NodeId> {
        let (s, subject) = (Speller(span), parts[0]);
        let is_matched = self.root.is_some_and(|root| subject < root);
        if !is_matched || !matches!(self.nodes[subject.0].kind, NodeKind::Input | NodeKind::Inst(_))
        {
            return Err(error(
                span,
                format!("`{}` takes a value that the source matched", of.name()),
            ));
        }
        let node = match of {
            Contract::Demanded => self.spelt_out(&s.loosened(s.part(0), s.part(1)), parts, var)?,
            Contract::Widened => {
                let narrow = self.nodes[subject.0].var;
                let ones = self.push("", narrow, NodeKind::Const(int(narrow.scalar, -1)), span)?;
                let [value, mask] = [0, 1].map(|at| s.inst("zext", [s.part(at)]));
                self.spelt_out(&s.loosened(value, mask), &[subject, ones], var)?
            }
            _ => self.asked(of, parts, var, span)?,
        };
        if let NodeKind::Inst(inst) = &mut self.nodes[node.0].kind {
            inst.free = true;
        }
        Ok(node)
    }

    /// On one way into its block, a phi is the value that comes that way.
    fn phi(&mut self, term: &Term, var: Var, span: &Span) -> Result<NodeId> {
        let node = self.operand(term, var)?;
        if self.side == Side::Source {
            self.contracts.incoming.push((node, span.clone()));
        } else if !self.is_case_of(Contract::Incoming)
            || self.contracts.answer.replace((node, node)).is_some()
        {
            return Err(error(span, "a target can have one `phi`, if its source has any"));
        }
        Ok(node)
    }

    /// Sees that the source has its contract at the root, or its phis just under it.
    pub(super) fn settle_case(&mut self, root: NodeId) -> Result<()> {
        let operands = self.nodes[root.0].kind.operands().to_vec();
        let Drafts { case, incoming, .. } = &mut self.contracts;
        if let Some((_, node)) = case.as_ref().filter(|(_, node)| *node != root) {
            let span = &self.nodes[node.0].span;
            return Err(error(span, "a source can have a contract only at its root"));
        }
        let Some((_, first)) = incoming.first() else { return Ok(()) };
        let stray = incoming.iter().find(|(node, _)| case.is_some() || !operands.contains(node));
        if let Some((_, span)) = stray {
            return Err(error(span, "a `phi` must be an operand of the root"));
        }
        let is_fit = |operand: &NodeId| {
            incoming.iter().any(|(node, _)| node == operand)
                || !matches!(self.nodes[operand.0].kind, NodeKind::Input | NodeKind::Inst(_))
        };
        if operands.len() > 3 || !operands.iter().all(is_fit) {
            return Err(error(first, "beside a `phi`, the root can have only phis and constants"));
        }
        *case = Some((
            Case { contract: Contract::Incoming, given: operands, number: None, answer: root },
            root,
        ));
        Ok(())
    }

    /// What a case's target must refine its source with, given that `result` is its answer.
    pub(super) fn observed(&mut self, result: NodeId, span: &Span) -> Result<NodeId> {
        let Some((case, root)) = &mut self.contracts.case else { return Ok(result) };
        let (contract, number, subject, root) = (case.contract, case.number, case.given[0], *root);
        let name = contract.name();
        if result == root || self.edits.iter().any(|edit| edit.node == root) {
            return Err(error(span, "a case cannot change the flags of its root"));
        }
        case.answer = match (contract, self.contracts.answer) {
            (_, Some((node, answer))) if node == result => answer,
            (Contract::Switched | Contract::Tested | Contract::Incoming, _) => {
                return Err(error(span, format!("the target of this case must be a `{name}`")));
            }
            _ => result,
        };
        let (s, var) = (Speller(span), self.nodes[root.0].var);
        match (contract, number) {
            (Contract::Demanded, Some(mask)) => {
                let node =
                    self.spelt_out(&s.inst("and", [s.part(0), s.part(1)]), &[result, mask], var)?;
                self.answer_under(node);
                Ok(node)
            }
            (Contract::Widened, _) => {
                let narrow = self.nodes[subject.0].var;
                let low = self.spelt_out(&s.inst("trunc", [s.part(0)]), &[result], narrow)?;
                self.answer_under(low);
                self.spelt_out(&s.inst("zext", [s.part(0)]), &[low], var)
            }
            _ => Ok(result),
        }
    }

    /// Makes the first operand of `node` the answer: one that is a constant has been copied.
    fn answer_under(&mut self, node: NodeId) {
        let first = self.nodes[node.0].kind.operands()[0];
        self.contracts.case.iter_mut().for_each(|(case, _)| case.answer = first);
    }
}

/// The root of a case need not exist, so nothing can be asked of it but its type and its flags.
pub(super) fn check_root_is_unasked(rule: &Rule) -> Result<()> {
    let Some(case) = &rule.contracts.case else { return Ok(()) };
    let mut is_asked = false;
    rule.visit(|expr| {
        is_asked |= match &expr.kind {
            ExprKind::Analysis(_, id) => *id == rule.root,
            ExprKind::OneUse(id) | ExprKind::IsConstant(id) => {
                *id == rule.root || Some(*id) == case.number
            }
            ExprKind::Fact(_, args) => args.contains(&Arg::Value(rule.root)),
            _ => false,
        }
    });
    match is_asked {
        true => Err(error(&rule[rule.root].span, "a case cannot ask about its root")),
        false => Ok(()),
    }
}
