//! An accepted plan or a claim, written out as a concrete rule that the prover can check.

use std::fmt::Write;

use ops::{Analysis, Const, Fact, Flags, Kind, Lane, Op, Operation, Slot, Type, TypeSet};
use smallvec::SmallVec;

use crate::analysis::Operand;
use crate::plan::Term;
use crate::require::require;
use crate::{Cx, Host};

/// Something that a rule was told, beyond the instructions that it read.
pub(crate) enum Premise<V> {
    Bound(Analysis, V, Const),
    Fact(Fact, SmallVec<[Operand<V>; 2]>),
    OneUse(V),
    /// An instruction through which a lane of the root is poison. It is written out, as if it were matched.
    PoisonLane(V),
    /// The answer of a case, by its place among those that the observer may be told of.
    Case(usize),
}

/// The most instructions in a logged rule.
const MAX_SIZE: usize = 100;

struct Writer<'c, 'a, H: Host> {
    cx: &'c mut Cx<'a, H>,
    /// The source's values. Names follow first use, so equal rewrites give equal text.
    names: Vec<(H::Value, String)>,
    text: String,
}

impl<H: Host> Cx<'_, H> {
    /// The rule that the plan's result refines `root`, unless the rule language cannot say it.
    pub(crate) fn as_rule(&mut self, root: Term<H::Value>) -> Option<String> {
        require(self.now.matched.len() + self.now.plan.steps.len() <= MAX_SIZE)?;
        require(!self.may_be_inexact())?;
        let mut writer = Writer { cx: self, names: Vec::new(), text: String::new() };
        let name = writer.source_term(root).filter(|name| name.starts_with("%s"))?;
        writer.target(root, &name)?;
        let mut clauses = Vec::new();
        for premise in &writer.cx.now.premises {
            clauses.extend(writer.clause(premise).filter(|clause| !clauses.contains(clause)));
        }
        let mut types = writer.names.iter().map(|&(value, _)| writer.cx.ty(value));
        if let Some(pointer) = types.find(|ty| ty.kind() == Kind::Ptr) {
            clauses.push(format!("ptrwidth == {}", pointer.width()));
        }
        let pre = if clauses.is_empty() {
            String::new()
        } else {
            format!("Pre: {}\n", clauses.join(" && "))
        };
        Some(pre + &writer.text)
    }

    /// Whether the step may be right only over the reals. Its constants are then rounded already,
    /// so as a concrete rule it would be right in neither sense.
    fn may_be_inexact(&self) -> bool {
        let has_leave = |&it| self.flags(it).intersects(Flags::ALGEBRA);
        self.now.matched.iter().any(|it| has_leave(it) && self.ty(*it).kind() == Kind::Float)
    }
}

fn is_proved(ty: Type) -> bool {
    let lane = if ty.kind() == Kind::Pair { ty.field(0) } else { ty };
    TypeSet::ANY.contains(lane) && !ty.lanes().is_scalable() && ty.tag() == 0
}

impl<H: Host> Writer<'_, '_, H> {
    fn name(&self, value: H::Value) -> Option<&String> {
        self.names.iter().find(|(named, _)| *named == value).map(|(_, name)| name)
    }

    fn constant(&self, value: H::Value) -> Option<String> {
        let (ty, count) = (self.cx.ty(value), self.cx.host.lane_count(value));
        let lane = |index| match self.cx.host.lane(value, index) {
            Lane::Bits(bits) => Const::new(ty, bits).to_string(),
            Lane::Poison => "poison".to_owned(),
            Lane::Undef => "undef".to_owned(),
        };
        require(ty.kind() != Kind::Pair || self.cx.uniform(value)?.bits().is_none())?;
        if count == 1 {
            return Some(lane(0));
        }
        let lanes: Vec<_> = (0..count).map(|at| format!("{} {}", ty.scalar(), lane(at))).collect();
        Some(format!("<{}>", lanes.join(", ")))
    }

    /// As [`Writer::source`], for what a claim supposes too.
    fn source_term(&mut self, term: Term<H::Value>) -> Option<String> {
        let index = match term {
            Term::Old(value) => return self.source(value),
            Term::New(index) => index,
        };
        let step = self.cx.now.plan.steps[index as usize].clone();
        require(is_proved(step.ty))?;
        let typed = |&term| Some((self.cx.type_of(term), self.source_term(term)?));
        let operands: Vec<_> = step.operands.iter().map(typed).collect::<Option<_>>()?;
        let (name, definition) =
            (format!("%s.{index}"), instruction(step.operation, step.ty, &operands)?);
        writeln!(self.text, "{name} = {definition}").ok()?;
        Some(name)
    }

    /// Writes the matched instructions that `value` is made of, and gives its spelling.
    fn source(&mut self, value: H::Value) -> Option<String> {
        let (operation, ty) = (self.cx.host.operation(value), self.cx.ty(value));
        require(is_proved(ty))?;
        if operation.op == Op::Const {
            return self.constant(value);
        }
        if let Some(name) = self.name(value) {
            return Some(name.clone());
        }
        let mut definition = None;
        let is_it = |premise: &_| matches!(*premise, Premise::PoisonLane(it) if it == value);
        if self.cx.now.matched.contains(&value) || self.cx.now.premises.iter().any(is_it) {
            require(operation.op.is_computed())?;
            let operands: Vec<H::Value> = match operation.op {
                Op::Gep => self.cx.host.address(value)?.to_vec(),
                _ => (0..self.cx.host.operand_count(value))
                    .map(|at| self.cx.peek(value, at))
                    .collect(),
            };
            let typed = |operand| Some((self.cx.ty(operand), self.source(operand)?));
            let operands: Vec<_> = operands.into_iter().map(typed).collect::<Option<_>>()?;
            definition = Some(instruction(operation, ty, &operands)?);
        }
        let name = format!("%{}{}", if definition.is_some() { 's' } else { 'x' }, self.names.len());
        if let Some(definition) = definition {
            writeln!(self.text, "{name} = {definition}").ok()?;
        }
        self.names.push((value, name.clone()));
        Some(name)
    }

    fn term(&self, term: Term<H::Value>) -> Option<String> {
        match term {
            Term::Old(value) if self.cx.is_constant(value) => self.constant(value),
            Term::Old(value) => self.name(value).cloned(),
            Term::New(step) => Some(format!("%t{step}")),
        }
    }

    fn target(&mut self, root: Term<H::Value>, root_name: &str) -> Option<()> {
        let (plan, mut text) = (&self.cx.now.plan, String::from("=>\n"));
        // A flag that a rule leaves out may be present, so those that are not must be ruled out.
        let steps = plan.steps.iter().filter(|step| step.needed);
        let mut used = steps.flat_map(|step| step.operands.iter().copied()).chain(plan.result);
        let is_inner = |value| Term::Old(value) != root && self.cx.now.matched.contains(&value);
        let reuses = used.any(|term| matches!(term, Term::Old(value) if is_inner(value)));
        for (value, name) in self.names.iter().filter(|named| reuses && is_inner(named.0)) {
            let Operation { op, flags, .. } = self.cx.host.operation(*value);
            let mut absent = op.flags() - flags - Flags::LICENCES;
            // Dropping `inbounds` would drop `nusw` too.
            absent.set(Flags::INBOUNDS, absent.contains(Flags::NUSW));
            let has_flags = op != Op::Select || self.cx.ty(*value).kind() == Kind::Float;
            if has_flags && !absent.is_empty() {
                let range = if absent.contains(Flags::RANGE) { " range" } else { "" };
                writeln!(text, "{name} -={absent}{range}").ok()?;
            }
        }
        for &(value, flags) in &plan.edits {
            let (name, had) = (self.name(value)?, self.cx.flags(value));
            let dropped = had - flags - Flags::LICENCES;
            if !dropped.is_empty() {
                let range = if dropped.contains(Flags::RANGE) { " range" } else { "" };
                writeln!(text, "{name} -={dropped}{range}").ok()?;
            }
            if !had.contains(flags) {
                writeln!(text, "{name} +={}", flags - had).ok()?;
            }
        }
        for (index, step) in plan.steps.iter().enumerate().filter(|(_, step)| step.needed) {
            require(is_proved(step.ty))?;
            let typed = |&term| Some((self.cx.type_of(term), self.term(term)?));
            let operands: Vec<_> = step.operands.iter().map(typed).collect::<Option<_>>()?;
            let definition = instruction(step.operation, step.ty, &operands)?;
            writeln!(text, "%t{index} = {definition}").ok()?;
        }
        if plan.result? != root {
            writeln!(text, "{root_name} = {}", self.term(plan.result?)?).ok()?;
        }
        self.text += &text;
        Some(())
    }

    /// `None` for a premise that says nothing of the source's values.
    fn clause(&self, premise: &Premise<H::Value>) -> Option<String> {
        match premise {
            Premise::Case(_) | Premise::PoisonLane(_) => None,
            Premise::Bound(analysis, value, answer) => {
                let (ty, sign) = (answer.ty(), Const::sign_bit(answer.ty()));
                let (zero, masked) = (Const::new(ty, 0), format!("& {answer} =="));
                let (relation, vacuous) = match analysis {
                    Analysis::KnownZero | Analysis::KnownOne => (masked.as_str(), zero),
                    Analysis::SignBits => ("u>=", Const::new(ty, 1)),
                    Analysis::UnsignedLow => ("u>=", zero),
                    Analysis::UnsignedHigh => ("u<=", !zero),
                    Analysis::SignedLow => (">=", sign),
                    Analysis::SignedHigh => ("<=", !sign),
                };
                require(*answer != vacuous)?;
                Some(format!("{}({}) {relation} {answer}", analysis.name(), self.name(*value)?))
            }
            Premise::Fact(fact, args) => {
                require(
                    args.iter()
                        .any(|arg| matches!(arg, Operand::Value(v) if self.name(*v).is_some())),
                )?;
                let arg = |arg: &Operand<H::Value>| match *arg {
                    Operand::Value(value) => self.term(Term::Old(value)),
                    Operand::Const(constant) => Some(constant.to_string()),
                };
                let args: Vec<_> = args.iter().map(arg).collect::<Option<_>>()?;
                Some(format!("{}({})", fact.name(), args.join(", ")))
            }
            Premise::OneUse(value) => {
                require(self.cx.now.matched.contains(value))?;
                Some(format!("hasOneUse({})", self.name(*value)?))
            }
        }
    }
}

fn instruction(mut operation: Operation, ty: Type, operands: &[(Type, String)]) -> Option<String> {
    operation.flags -= Flags::LICENCES;
    let signature = operation.op.signature()?;
    require(signature.operands.len() == operands.len())?;
    if let [(_, base), (index_ty, index), (_, scale), (_, offset)] = operands {
        require(!ty.lanes().is_vector())?;
        return Some(match scale.as_str() {
            "0" => format!("{operation} {ty} {base}, i{} {offset}", ty.width()),
            _ => {
                let word = Type::int(ty.width());
                let steps = format!("{word} {scale}, {word} {offset}");
                format!("{operation} {ty} {base}, {index_ty} {index}, {steps}")
            }
        });
    }
    let typed: Vec<_> = operands.iter().map(|(ty, text)| format!("{ty} {text}")).collect();
    let to = if signature.result == Slot::U { format!(" to {ty}") } else { String::new() };
    Some(format!("{operation} {}{to}", typed.join(", ")))
}
