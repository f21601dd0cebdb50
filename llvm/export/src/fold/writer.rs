//! The state of one fold while it is written: its names, its statements and what they depend on.

use std::collections::HashMap;

use rules_dsl::rule::{Expr, NodeId, NodeKind, PredExpr, Rule, ScalarId, Span};

use super::scope::{Result, inst, literal, refuse};
use crate::cpp::{Body, Code, Cond};
use crate::names::{self, Names};

/// An integer that is known when the fold runs.
#[derive(Clone)]
pub enum Number {
    /// An `APInt` of the expression's width.
    Wide(Code),
    Count(Count),
    /// One that fits its type as a signed number, and is below zero.
    Negative(i64),
}

/// An `unsigned`, which fits the expression's type as an unsigned number.
#[derive(Clone)]
pub struct Count {
    pub code: Code,
    pub low: i64,
    pub high: i64,
    /// It is at most the width of this type, less this much.
    pub limit: Option<(ScalarId, i64)>,
}

pub struct Writer<'a> {
    pub rule: &'a Rule,
    pub names: Names,
    pub body: Body,
    /// By node: its `Value *`.
    pub values: Vec<String>,
    /// By source node: the `APInt *` or `APFloat *` of a constant, or a compare's predicate.
    pub parts: Vec<String>,
    /// By source node: how many operands of the source it is.
    pub uses: Vec<usize>,
    /// By source node: it is used as an `Instruction *`.
    pub is_instruction: Vec<bool>,
    /// By source node: what it is bound to decides whether the fold fires.
    pub tested: Vec<bool>,
    /// By source node: so does the way round in which this compare is read.
    pub oriented: Vec<bool>,
    /// By source node: so does its type, for some types of real code.
    pub typed: Vec<bool>,
    /// By scalar variable: the name of its `Type *`, and its width.
    pub types: Vec<(String, Code)>,
    /// The named constants that have been declared.
    pub declared: HashMap<Expr, Number>,
    /// The variables that hold the answers of analyses, by the calls that give them.
    pub answers: HashMap<String, String>,
    /// For each enclosing expression that may not be reached, what it needs to be defined.
    pub pending: Vec<Vec<Cond>>,
    /// What is being written, for a refusal to point at.
    pub span: Span,
}

impl<'a> Writer<'a> {
    pub fn new(rule: &'a Rule) -> Writer<'a> {
        let (count, mut names) = (rule.nodes.len(), Names::of_a_fold());
        let (mut values, mut parts) = (vec![String::new(); count], vec![String::new(); count]);
        let mut uses = vec![0; count];
        rule.source().flat_map(|it| it.1.kind.operands()).for_each(|id| uses[id.0] += 1);
        // The author's names go first, so that they are kept.
        let mut order: Vec<_> = rule.nodes.iter().enumerate().collect();
        order.sort_by_key(|&(at, node)| {
            (node.name.is_empty(), matches!(literal(rule, NodeId(at)), Some(-1..=1)))
        });
        for (at, node) in order.into_iter().filter(|it| it.0 <= rule.root.0) {
            let name = match &node.kind {
                _ if !node.name.is_empty() => names::variable(&node.name),
                NodeKind::Inst(inst) => super::spelling::noun(rule, inst),
                NodeKind::Input => "Op".into(),
                _ => "C".into(),
            };
            match &node.kind {
                NodeKind::Symbol | NodeKind::Const(_) => {
                    let is_named = !node.name.is_empty();
                    parts[at] = names.fresh(if is_named { &name } else { "K" });
                    values[at] = names.fresh(&format!("{}Op", parts[at]));
                }
                _ if at == rule.root.0 => values[at] = "&I".into(),
                _ => values[at] = names.fresh(&name),
            }
        }
        for (id, _) in rule.source() {
            parts[id.0] = match inst(rule, id).and_then(|inst| inst.pred.as_ref()) {
                Some(PredExpr::Var(variable)) => {
                    let name = &rule.preds[*variable].name;
                    let number = name.strip_prefix('P').filter(|it| it.parse::<u8>().is_ok());
                    names.fresh(&format!("Pred{}", names::camel(number.unwrap_or(""))))
                }
                Some(_) => names.fresh("CmpPred"),
                None => continue,
            };
        }
        Writer {
            rule,
            names,
            body: Body::default(),
            values,
            parts,
            uses,
            is_instruction: vec![false; count],
            tested: vec![false; count],
            oriented: vec![false; count],
            typed: vec![false; count],
            types: Vec::new(),
            declared: HashMap::new(),
            answers: HashMap::new(),
            pending: Vec::new(),
            span: rule[rule.root].span.clone(),
        }
    }

    pub fn refuse<T>(&self, what: impl std::fmt::Display) -> Result<T> {
        refuse(&self.span, format!("there is no C++ for {what}"))
    }

    /// A source value that a test reads.
    pub fn value(&mut self, id: NodeId) -> String {
        self.tested[id.0] = true;
        self.values[id.0].clone()
    }

    /// A source value, for calling the methods of `Value`.
    pub fn object(&self, id: NodeId) -> Code {
        if id == self.rule.root { Code::of("I") } else { Code::Pointee(self.values[id.0].clone()) }
    }

    /// A source instruction, for calling the methods of `Instruction`.
    pub fn instruction(&mut self, id: NodeId) -> Code {
        self.tested[id.0] = true;
        self.is_instruction[id.0] = true;
        match self.uses[id.0] {
            // `m_Deferred` takes only a `Value *`.
            2.. => Code::Pointee(format!("cast<Instruction>({})", self.values[id.0])),
            _ => self.object(id),
        }
    }

    /// The `APInt` or `APFloat` that a source constant holds.
    pub fn constant(&mut self, id: NodeId) -> Code {
        self.tested[id.0] = true;
        Code::Pointee(self.parts[id.0].clone())
    }

    /// Makes the expression at hand undefined unless this holds.
    pub fn need(&mut self, condition: Cond) {
        match self.pending.last_mut() {
            Some(needs) => needs.push(self.body.simplified(condition)),
            None => self.body.require(condition),
        }
    }

    /// Writes an expression that may not be reached, and gives what it needs to be defined.
    pub fn apart<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Cond, T)> {
        self.pending.push(Vec::new());
        let written = write(self);
        Ok((Cond::all(self.pending.pop().unwrap_or_default()), written?))
    }

    /// Writes something that counts as testing what it reads only if it adds a test.
    pub fn untested<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = (self.tested.clone(), self.oriented.clone(), self.body.requirements());
        let written = write(self)?;
        if self.body.requirements() == before.2 {
            (self.tested, self.oriented) = (before.0, before.1);
        }
        Ok(written)
    }
}
