//! The value of a term, given its variables'.

use ops::{Const, Fact, Flags, Op, Type, mask};
use rustc_hash::FxHashMap;

use super::{Kind, Term, Terms, float_type};

/// A value for each variable. Those past its end are 0.
#[derive(Clone, Debug, Default)]
pub struct Model(Vec<u128>);

impl Model {
    pub fn get(&self, variable: usize) -> u128 {
        self.0.get(variable).copied().unwrap_or(0)
    }

    /// Gives a variable a value, which is cut to its width.
    pub fn set(&mut self, variable: Term<'_>, bits: u128) {
        let Some(index) = variable.variable() else { return };
        if self.0.len() <= index {
            self.0.resize(variable.terms.variable_count(), 0);
        }
        self.0[index] = bits & mask(variable.width());
    }

    pub fn eval(&self, term: Term<'_>) -> u128 {
        match term.kind() {
            Kind::Const(bits) => bits,
            Kind::Var(index) => self.get(index),
            _ => Program::new(term).run(self),
        }
    }

    /// The value of every term that has been made.
    pub fn valuation(&self, terms: &Terms) -> Valuation {
        let (nodes, mut values) = (terms.nodes.borrow(), Vec::new());
        for node in nodes.iter() {
            let args = node.args.map(|id| values.get(id as usize).copied().unwrap_or(0));
            values.push(match node.kind {
                Kind::Var(index) => self.get(index),
                kind => compute(kind, node.width, nodes[node.args[0] as usize].width, args),
            });
        }
        Valuation(values)
    }

    pub fn holds(&self, condition: Term<'_>) -> bool {
        self.eval(condition) != 0
    }
}

/// The values of terms in one model.
pub struct Valuation(Vec<u128>);

impl Valuation {
    pub fn of(&self, term: Term<'_>) -> u128 {
        self.0[term.id as usize]
    }
}

/// A term laid out to be evaluated many times.
pub struct Program {
    steps: Vec<Step>,
    values: Vec<u128>,
}

struct Step {
    kind: Kind,
    width: u32,
    operand_width: u32,
    args: [usize; 3],
}

impl Program {
    pub fn new(term: Term<'_>) -> Program {
        let parts = term.parts();
        let places: FxHashMap<_, _> = parts.iter().copied().zip(0..).collect();
        let step = |part: &Term<'_>| {
            let mut args = [0; 3];
            args.iter_mut().zip(part.args()).for_each(|(place, arg)| *place = places[&arg]);
            let operand_width = part.args().next().map_or(1, Term::width);
            Step { kind: part.kind(), width: part.width(), operand_width, args }
        };
        Program { steps: parts.iter().map(step).collect(), values: vec![0; parts.len()] }
    }

    pub fn run(&mut self, model: &Model) -> u128 {
        for (place, step) in self.steps.iter().enumerate() {
            let [a, b, c] = step.args;
            let args = [self.values[a], self.values[b], self.values[c]];
            self.values[place] = match step.kind {
                Kind::Var(index) => model.get(index),
                kind => compute(kind, step.width, step.operand_width, args),
            };
        }
        self.values[self.steps.len() - 1]
    }
}

/// One operation, whose first operand has `from` bits.
pub(super) fn compute(kind: Kind, width: u32, from: u32, [a, b, c]: [u128; 3]) -> u128 {
    let signed = |bits: u128| ((bits << (128 - from)) as i128) >> (128 - from);
    let amount = b.min(128) as u32;
    let int = |bits| Const::new(Type::int(from), bits);
    let bits = match kind {
        Kind::Const(bits) => bits,
        Kind::Var(_) => 0,
        Kind::Not => !a,
        Kind::And => a & b,
        Kind::Or => a | b,
        Kind::Xor => a ^ b,
        Kind::Ite if a != 0 => b,
        Kind::Ite => c,
        Kind::Eq => (a == b).into(),
        Kind::Ult => (a < b).into(),
        Kind::Slt => (signed(a) < signed(b)).into(),
        Kind::Add => a.wrapping_add(b),
        Kind::Sub => a.wrapping_sub(b),
        Kind::Mul => a.wrapping_mul(b),
        Kind::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
        Kind::URem => a.checked_rem(b).unwrap_or(a),
        Kind::SDiv if b == 0 && signed(a) < 0 => 1,
        Kind::SDiv if b == 0 => u128::MAX,
        Kind::SDiv => signed(a).wrapping_div(signed(b)) as u128,
        Kind::SRem if b == 0 => a,
        Kind::SRem => signed(a).wrapping_rem(signed(b)) as u128,
        Kind::Shl => a.unbounded_shl(amount),
        Kind::LShr => a.unbounded_shr(amount),
        Kind::AShr => signed(a).unbounded_shr(amount) as u128,
        Kind::Concat => a << (width - from) | b,
        Kind::Extract(low) => a >> low,
        Kind::SignExtend => signed(a) as u128,
        Kind::MulOverflows { signed } => {
            let flag = if signed { Flags::NSW } else { Flags::NUW };
            (!Fact::NoWrap(Op::Mul, flag).holds(&[int(a), int(b)])).into()
        }
        Kind::MulHigh { signed: is_signed } => {
            let (low, high) = a.carrying_mul(b, 0);
            let high = low.unbounded_shr(from) | high.unbounded_shl(128 - from);
            let excess = |x, y| if is_signed && signed(x) < 0 { y } else { 0 };
            high.wrapping_sub(excess(a, b)).wrapping_sub(excess(b, a))
        }
        Kind::Float(op) => float(op, width, from, [a, b, c]),
    };
    bits & mask(width)
}

fn float(op: Op, width: u32, from: u32, args: [u128; 3]) -> u128 {
    let to_int = matches!(op, Op::FpToUi | Op::FpToSi);
    let from_int = matches!(op, Op::UiToFp | Op::SiToFp);
    let operand = if from_int { Type::int(from) } else { float_type(from) };
    let result = if to_int { Type::int(width) } else { float_type(width) };
    let arity = op.signature().map_or(0, |signature| signature.operands.len());
    let args = args.map(|bits| Const::new(operand, bits >> (from - operand.width())));
    let bits = match Const::fold(op.into(), result, &args[..arity]) {
        Some(value) => value.bits(),
        None if to_int => 0,
        None => Const::nan(result).bits(),
    };
    bits << (width - result.width())
}
