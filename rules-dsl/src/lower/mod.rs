//! From a syntax tree to a typed rule.
//!
//! Types flow from the top down: each term is lowered against the type that its place needs, so a
//! clash is reported at the innermost term that causes it. Until `finish`, ids of nodes and of type
//! variables are provisional, and an operator does not know whether it is on integers or floats.

mod constant;
mod contract;
mod finish;
mod function;
mod inst;
mod masks;
mod operand;
mod predicate;
mod settle;
mod signature;
mod solve;
mod unify;
mod written_type;

use std::collections::{HashMap, HashSet};

use ops::PredSet;

use crate::diagnostic::{Result, error};
use crate::rule::{
    Clause, Expr, FlagEdit, NodeId, NodeKind, PredVar, Rule, ScalarId, ShapeId, Span,
};
use crate::syntax::matchers::IT;
use crate::syntax::{Action, Literal, Statement, Syntax, Term, TermKind, Word};
use unify::{Unifier, Var};

const MAX_NODES: usize = 1024;

pub(crate) fn lower(syntax: &Syntax) -> Result<Rule> {
    let mut lowerer = Lowerer::new(syntax)?;
    let root = lowerer.source(syntax)?;
    lowerer.settle_case(root)?;
    lowerer.precondition(syntax)?;
    let result = lowerer.target(&syntax.target, root)?;
    lowerer.finish(syntax, root, result)
}

/// The part of the rule that is being lowered.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Side {
    #[default]
    Source,
    Pre,
    Target,
}

/// A node whose type is still being inferred.
struct Draft {
    name: String,
    var: Var,
    kind: NodeKind,
    span: Span,
}

/// A line such as `C3 = C1 + C2`, which is lowered when it is first used.
enum Named {
    Waiting(Term),
    InProgress,
    Done(Expr),
}

/// What a name such as `%x` means in a target.
#[derive(Clone)]
enum Defined {
    Node(NodeId),
    Const(Expr),
}

/// What can be decided only when all is unified.
#[derive(Default)]
struct Pending {
    /// Source constants, which may name what is matched later.
    constants: Vec<(NodeId, Term)>,
    /// The conditions of matchers such as `m_OneUse`.
    conditions: Vec<(NodeId, Term)>,
    computed_types: Vec<(ScalarId, Term)>,
    widths: Vec<(ScalarId, Expr, Span)>,
    /// The narrower type, then the wider.
    narrower: Vec<(ScalarId, ScalarId, Span)>,
    bitcasts: Vec<(Var, Var, Span)>,
    /// The shapes of a select's condition and arms.
    selects: Vec<(ShapeId, ShapeId, Span)>,
    /// A pointer and the type of its offsets.
    offsets: Vec<(ScalarId, ScalarId, Span)>,
    literals: Vec<(ScalarId, Literal, Span)>,
}

#[derive(Default)]
struct Lowerer {
    side: Side,
    is_family: bool,
    crosses_lanes: bool,
    /// How deep in a constant expression lowering is.
    depth: usize,
    /// A counter for the names of what the author left unnamed.
    fresh: usize,
    types: Unifier,
    nodes: Vec<Draft>,
    pre: Vec<Clause>,
    edits: Vec<FlagEdit>,
    preds: Vec<PredVar>,
    /// The predicate variables that no compare has bound yet, and where each is first used.
    unbound_preds: Vec<(usize, Span)>,
    /// The values, symbols and masks of the source.
    matched: HashMap<String, NodeId>,
    defined: HashMap<String, Defined>,
    /// The names defined in the target that have been read.
    used: HashSet<String>,
    named: HashMap<String, Named>,
    type_names: HashMap<String, ScalarId>,
    lane_names: HashMap<String, ShapeId>,
    pending: Pending,
    /// The root, once the target is being lowered.
    root: Option<NodeId>,
    contracts: contract::Drafts,
}

impl Default for Unifier {
    fn default() -> Unifier {
        Unifier::new()
    }
}

impl Lowerer {
    fn new(syntax: &Syntax) -> Result<Lowerer> {
        let mut named = HashMap::new();
        for Statement { name, action, .. } in syntax.source.iter().chain(&syntax.target) {
            match action {
                _ if name.text.starts_with('%') => {}
                Action::Define(term) if name.text.starts_with('C') => {
                    if named.insert(name.text.clone(), Named::Waiting(term.clone())).is_some() {
                        return Err(error(&name.span, format!("`{}` is defined twice", name.text)));
                    }
                }
                _ => {
                    return Err(error(&name.span, format!("`{}` cannot be defined", name.text))
                        .help(
                            "the name of a value begins with `%`, and that of a constant with `C`",
                        ));
                }
            }
        }
        Ok(Lowerer { is_family: !syntax.member.is_empty(), named, ..Lowerer::default() })
    }

    fn push(&mut self, name: &str, var: Var, kind: NodeKind, span: &Span) -> Result<NodeId> {
        if self.nodes.len() == MAX_NODES {
            return Err(error(span, format!("a rule may have at most {MAX_NODES} values")));
        }
        self.nodes.push(Draft { name: name.into(), var, kind, span: span.clone() });
        Ok(NodeId(self.nodes.len() - 1))
    }

    fn give_name(&mut self, node: NodeId, first_new: usize, statement: &Statement) {
        let draft = &mut self.nodes[node.0];
        if node.0 >= first_new && draft.name.is_empty() {
            draft.name.clone_from(&statement.name.text);
        }
    }

    /// Returns the root.
    fn source(&mut self, syntax: &Syntax) -> Result<NodeId> {
        let mut lines: Vec<(NodeId, &Statement)> = Vec::new();
        for statement in syntax.source.iter().filter(|line| line.name.text.starts_with('%')) {
            let Statement { name, action: Action::Define(term), .. } = statement else {
                return Err(error(&statement.span, "flags can be changed only in the target"));
            };
            let (first_new, var) = (self.nodes.len(), self.types.fresh(&name.span));
            let node = self.operand(term, var)?;
            self.give_name(node, first_new, statement);
            if let Some(earlier) = self.matched.insert(name.text.clone(), node) {
                let earlier = &self.nodes[earlier.0];
                let (fault, label) = match earlier.kind {
                    NodeKind::Input => ("used before it is defined", "used here"),
                    _ => ("defined twice", "first defined here"),
                };
                return Err(error(&name.span, format!("`{}` is {fault}", name.text))
                    .at(earlier.span.clone(), label));
            }
            lines.push((node, statement));
        }
        let is_inst = |node: NodeId| matches!(self.nodes[node.0].kind, NodeKind::Inst(_));
        let Some(&(root, last)) = lines.last().filter(|(root, _)| is_inst(*root)) else {
            let span = &syntax.source[syntax.source.len() - 1].span;
            return Err(error(span, "the last line of a source must be an instruction"));
        };
        let reached = self.reached(root);
        if let Some((_, unused)) = lines.iter().find(|(node, _)| !reached[node.0]) {
            let title = format!("`{}` is not used by the root", unused.name.text);
            return Err(error(&unused.name.span, title).at(last.name.span.clone(), "the root"));
        }
        self.nodes[root.0].name.clone_from(&last.name.text);
        if let Some((variable, span)) = self.unbound_preds.first() {
            let title = format!("no compare of the source binds `{}`", self.preds[*variable].name);
            return Err(error(span, title));
        }
        for (node, term) in std::mem::take(&mut self.pending.constants) {
            let expr = self.constant(&term, self.nodes[node.0].var.scalar)?;
            self.nodes[node.0].kind = NodeKind::Const(expr);
        }
        Ok(root)
    }

    /// For each node, whether `from` is computed from it.
    fn reached(&self, from: NodeId) -> Vec<bool> {
        crate::rule::reached(self.nodes.iter().map(|draft| draft.kind.operands()), [from])
    }

    fn precondition(&mut self, syntax: &Syntax) -> Result<()> {
        self.side = Side::Pre;
        for (name, members) in &syntax.ranges {
            self.narrow_predicate(name, members)?;
        }
        let written_it = self.matched.remove(IT);
        for (node, condition) in std::mem::take(&mut self.pending.conditions) {
            self.matched.insert(IT.into(), node);
            self.clauses(&condition)?;
        }
        self.matched.remove(IT);
        self.matched.extend(written_it.map(|node| (IT.into(), node)));
        syntax.pre.iter().try_for_each(|condition| self.clauses(condition))
    }

    fn clauses(&mut self, condition: &Term) -> Result<()> {
        match &condition.kind {
            TermKind::Binary(sign, sides) if sign == "&&" => {
                sides.iter().try_for_each(|side| self.clauses(side))
            }
            _ => {
                let expr = self.condition(condition)?;
                self.pre.push(Clause { expr, span: condition.span.clone() });
                Ok(())
            }
        }
    }

    fn narrow_predicate(&mut self, name: &Word, members: &[Word]) -> Result<()> {
        let Some(variable) = self.preds.iter_mut().find(|known| known.name == name.text) else {
            return Err(error(
                &name.span,
                format!("no compare of the source binds `{}`", name.text),
            ));
        };
        let family = predicate::family(variable.set);
        let member = |word: &Word| predicate::named(&word.text, family, &word.span);
        let set: PredSet = members.iter().map(member).collect::<Result<_>>()?;
        variable.set.0 &= set.0;
        if variable.set.0 == 0 {
            return Err(error(&name.span, format!("no predicate is left for `{}`", name.text)));
        }
        Ok(())
    }

    /// Returns what replaces the root.
    fn target(&mut self, statements: &[Statement], root: NodeId) -> Result<NodeId> {
        (self.side, self.root) = (Side::Target, Some(root));
        let (root_name, mut result) = (self.nodes[root.0].name.clone(), None);
        for statement in statements.iter().filter(|line| line.name.text.starts_with('%')) {
            let name = &statement.name;
            let term = match &statement.action {
                Action::Define(term) => term,
                Action::Edit { adds, flags } => {
                    self.edit(statement, *adds, flags, root)?;
                    continue;
                }
            };
            let var = match self.matched.get(&name.text) {
                Some(shadowed) => self.nodes[shadowed.0].var,
                None => self.types.fresh(&name.span),
            };
            let defined = if name.text != root_name && self.is_constant(term) {
                Defined::Const(self.constant(term, var.scalar)?)
            } else {
                let first_new = self.nodes.len();
                let node = self.operand(term, var)?;
                self.give_name(node, first_new, statement);
                if name.text == root_name {
                    result = Some((node, &statement.span));
                }
                Defined::Node(node)
            };
            if self.defined.insert(name.text.clone(), defined).is_some() {
                return Err(error(&name.span, format!("`{}` is defined twice", name.text)));
            }
        }
        let last_line = &statements[statements.len() - 1].span;
        let result = self.check_result(result, root, last_line)?;
        self.observed(result, last_line)
    }

    fn check_result(
        &self,
        result: Option<(NodeId, &Span)>,
        root: NodeId,
        last_line: &Span,
    ) -> Result<NodeId> {
        let (name, gain) =
            (&self.nodes[root.0].name, self.edits.iter().find(|e| !e.add.is_empty()));
        match (result, gain) {
            (None, None) => {
                Err(error(last_line, format!("the target does not define the root, `{name}`")))
            }
            (None, Some(_)) => Ok(root),
            (Some(_), Some(edit)) => {
                Err(error(&edit.span, format!("`{name}` cannot both gain flags and be replaced")))
            }
            (Some((node, span)), None) if self.reached(node)[root.0] => {
                Err(error(span, format!("what replaces `{name}` cannot be computed from it")))
            }
            (Some((node, _)), None) => Ok(node),
        }
    }

    /// Redefining a source value for nothing is let pass, as Alive does.
    fn check_all_is_used(&self, syntax: &Syntax) -> Result<()> {
        let is_unused = |name: &str| match self.named.get(name) {
            Some(named) => matches!(named, Named::Waiting(_)),
            None => !self.matched.contains_key(name) && !self.used.contains(name),
        };
        match syntax.source.iter().chain(&syntax.target).find(|line| is_unused(&line.name.text)) {
            Some(Statement { name, .. }) => {
                Err(error(&name.span, format!("`{}` is never used", name.text)))
            }
            None => Ok(()),
        }
    }
}
