//! An expression with a cheaper form, and its text as a rule.

use std::fmt::Write;

use ops::{Analysis, Op, Slot};

use crate::expression::{Instruction, digest, outline};
use crate::{Bound, Cost, Expression, Node};

/// A source and a cheaper target that agreed on every sample.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The source's nodes, and then the target's.
    pub(crate) whole: Expression,
    pub(crate) root: usize,
    pub(crate) result: usize,
    /// The cost of the source's instructions that nothing else uses.
    pub before: Cost,
    /// The cost of the target, with those of them that it keeps.
    pub after: Cost,
}

impl Finding {
    /// The source, with the bounds that the finding needs.
    pub fn source(&self) -> Expression {
        let nodes = self.whole.nodes[..=self.root].to_vec();
        Expression { nodes, bounds: self.whole.bounds.clone() }
    }

    /// A hash that findings share if they differ only in constants, widths, flags and bounds.
    pub fn shape(&self) -> u64 {
        digest((outline(&self.whole.nodes), self.result, self.whole.bounds.is_empty()))
    }

    /// A name for the rule, from the root and the instructions that it uses.
    pub fn name(&self) -> String {
        let source = self.source();
        let mut ops = source.instructions().rev().map(|(_, it)| it.operation.op.name());
        let (root, rest) = (ops.next().unwrap_or_default(), ops.collect::<Vec<_>>().join("_"));
        if rest.is_empty() { format!("bounded_{root}") } else { format!("{root}_of_{rest}") }
    }

    /// The finding as a rule, at its own types and constants.
    pub fn rule(&self, name: &str) -> String {
        let mut text = format!("Name: {name}\n");
        let clauses: Vec<String> = self.whole.bounds.iter().map(|it| self.clause(it)).collect();
        if !clauses.is_empty() {
            let _ = writeln!(text, "Pre: {}", clauses.join(" && "));
        }
        for (at, instruction) in self.whole.instructions() {
            let definition = self.spell(instruction, |operand| self.name_of(operand));
            let _ = writeln!(text, "{} = {definition}", self.name_of(at));
            text += if at == self.root { "=>\n" } else { "" };
        }
        if self.whole.instructions().all(|(at, _)| at <= self.root) {
            let _ = writeln!(text, "%r = {}", self.name_of(self.result));
        }
        text
    }

    /// The source as a `Fires:` line has it. Instructions around an input give it its bounds.
    pub fn example(&self) -> String {
        let text = self.nested(self.root);
        text[1..text.len() - 1].to_owned()
    }

    fn nested(&self, at: usize) -> String {
        if let Node::Instruction(instruction) = &self.whole.nodes[at] {
            return format!("({})", self.spell(instruction, |operand| self.nested(operand)));
        }
        self.whole.bounds_of(at).fold(self.name_of(at), |inner, &Bound { analysis, answer, .. }| {
            let (op, constant) = match analysis {
                Analysis::KnownZero => ("and", !answer),
                Analysis::KnownOne => ("or", answer),
                Analysis::UnsignedLow => ("umax", answer),
                Analysis::UnsignedHigh => ("umin", answer),
                Analysis::SignedLow => ("smax", answer),
                Analysis::SignedHigh => ("smin", answer),
                Analysis::SignBits => return inner,
            };
            format!("({op} {inner}, {constant:?})")
        })
    }

    fn clause(&self, &Bound { node, analysis, answer }: &Bound) -> String {
        let name = self.name_of(node);
        match analysis {
            Analysis::KnownZero => format!("MaskedValueIsZero({name}, {answer})"),
            Analysis::KnownOne => format!("computeKnownOneBits({name}) & {answer} == {answer}"),
            Analysis::SignBits => format!("ComputeNumSignBits({name}) u>= {answer}"),
            Analysis::UnsignedLow => format!("{name} u>= {answer}"),
            Analysis::UnsignedHigh => format!("{name} u<= {answer}"),
            Analysis::SignedLow => format!("{name} >= {answer}"),
            Analysis::SignedHigh => format!("{name} <= {answer}"),
        }
    }

    fn name_of(&self, at: usize) -> String {
        let letter = |letters: &str, index: usize| match letters.chars().nth(index) {
            Some(letter) => format!("%{letter}"),
            None => format!("%v{at}"),
        };
        match self.whole.nodes[at] {
            Node::Const(constant) => constant.to_string(),
            Node::Input(_) => letter("xyzw", self.whole.inputs().filter(|&it| it < at).count()),
            _ if at == self.root || at > self.root && at == self.result => "%r".into(),
            _ => letter("abcdefg", self.whole.instructions().filter(|it| it.0 < at).count()),
        }
    }

    fn spell(&self, instruction: &Instruction, name: impl Fn(usize) -> String) -> String {
        let (Instruction { operation, ty, .. }, nodes) = (instruction, &self.whole.nodes);
        let mut arms = instruction.operands().skip(usize::from(operation.op == Op::Select));
        // An input has its type at each use, and a constant only where nothing else gives one.
        let is_open = arms.all(|at| matches!(nodes[at], Node::Const(_)));
        let operand = |at: usize| match nodes[at] {
            Node::Input(ty) if name(at).starts_with('%') => format!("{ty} {}", name(at)),
            Node::Const(constant) if is_open => format!("{constant:?}"),
            _ => name(at),
        };
        let operands: Vec<String> = instruction.operands().map(operand).collect();
        let is_cast = operation.op.signature().is_some_and(|it| it.result == Slot::U);
        let to = if is_cast { format!(" to {ty}") } else { String::new() };
        format!("{operation} {}{to}", operands.join(", "))
    }
}
