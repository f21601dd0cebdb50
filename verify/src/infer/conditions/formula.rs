//! Constant expressions and conditions, which can be evaluated, and written as a rule has them.

use std::rc::Rc;

use ops::{Const, Fact, Flags, Kind, Op, Operation, Pred, Type};

/// A name that an expression may use.
#[derive(Clone)]
pub struct Leaf {
    pub name: String,
    /// Leaves of one class always have the same type.
    pub class: usize,
    pub role: Role,
}

/// What may be read of a leaf.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Constant,
    /// Only its width.
    Value,
    Nothing,
}

/// A value for each leaf. Of one that is no constant, only the type counts.
pub type Example = Vec<Const>;

/// An expression, whose type comes from where it stands. Numbers are places among the leaves.
#[derive(Clone, PartialEq)]
pub enum Formula {
    Leaf(usize),
    Width(usize),
    Int(i128),
    /// The bits of a double.
    Float(u64),
    IntMin,
    IntMax,
    Unary(Unary, Rc<Formula>),
    Binary(Op, Rc<[Formula; 2]>),
    /// Of an operand that has the type of the leaf.
    Cast(Op, usize, Rc<Formula>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unary {
    Not,
    Neg,
    Log2,
    Abs,
    TrailingZeros,
    LeadingZeros,
}

impl Unary {
    pub fn of(self, value: Const) -> Option<Const> {
        let fold = |op: Op, args: &[Const]| Const::fold(op.into(), value.ty(), args);
        let guarded = |op| fold(op, &[value, Const::bool(false)]);
        match (self, value.ty().is_int()) {
            (Unary::Neg, false) => fold(Op::FNeg, &[value]),
            (Unary::Abs, false) => fold(Op::FAbs, &[value]),
            (_, false) => None,
            (Unary::Not, _) => Some(!value),
            (Unary::Neg, _) => Some(-value),
            (Unary::Log2, _) => value.log2(),
            (Unary::Abs, _) => guarded(Op::Abs),
            (Unary::TrailingZeros, _) => guarded(Op::Cttz),
            (Unary::LeadingZeros, _) => guarded(Op::Ctlz),
        }
    }
}

fn sign(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Add | Op::FAdd => "+",
        Op::Sub | Op::FSub => "-",
        Op::Mul | Op::FMul => "*",
        Op::SDiv | Op::FDiv => "/",
        Op::UDiv => "/u",
        Op::SRem => "%",
        Op::URem => "%u",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Shl => "<<",
        Op::LShr => "u>>",
        Op::AShr => ">>",
        _ => return None,
    })
}

impl Formula {
    pub fn binary(op: Op, left: Formula, right: Formula) -> Formula {
        Formula::Binary(op, Rc::new([left, right]))
    }

    /// The literal for an integer or a float.
    pub fn literal(value: Const) -> Formula {
        match value.ty().kind() {
            Kind::Float => Formula::Float(value.to_double()),
            _ => Formula::Int(value.signed()),
        }
    }

    /// Its value as a `ty`. It has none where a rule with it in would not apply.
    pub fn eval(&self, example: &[Const], ty: Type) -> Option<Const> {
        match self {
            Formula::Leaf(at) => Some(example[*at]).filter(|it| it.ty() == ty),
            Formula::Width(at) => Const::count(ty, example[*at].width()),
            Formula::Int(value) => Some(Const::int(ty, *value)).filter(|it| it.signed() == *value),
            Formula::Float(bits) => Const::from_double(ty, *bits),
            Formula::IntMin => Some(Const::sign_bit(ty)),
            Formula::IntMax => Some(!Const::sign_bit(ty)),
            Formula::Unary(unary, operand) => unary.of(operand.eval(example, ty)?),
            Formula::Binary(op, sides) => {
                let args = [sides[0].eval(example, ty)?, sides[1].eval(example, ty)?];
                Const::fold((*op).into(), ty, &args)
            }
            Formula::Cast(op, like, operand) => {
                let value = operand.eval(example, example[*like].ty())?;
                let is_valid = match op {
                    Op::ZExt | Op::SExt => value.width() < ty.width(),
                    Op::Trunc => value.width() > ty.width(),
                    _ => true,
                };
                Const::fold((*op).into(), ty, &[value]).filter(|_| is_valid)
            }
        }
    }

    /// Whether `test` holds of it or of any part.
    pub fn any(&self, test: &impl Fn(&Formula) -> bool) -> bool {
        test(self)
            || match self {
                Formula::Unary(_, operand) | Formula::Cast(_, _, operand) => operand.any(test),
                Formula::Binary(_, sides) => sides.iter().any(|side| side.any(test)),
                _ => false,
            }
    }

    pub fn has_constant(&self) -> bool {
        self.any(&|it| matches!(it, Formula::Leaf(_)))
    }

    /// Its text, where it is a float or is not.
    pub fn text(&self, leaves: &[Leaf], is_float: bool) -> String {
        let text = |part: &Formula| part.text(leaves, is_float);
        let operand = |part: &Formula| part.operand(leaves, is_float);
        match self {
            Formula::Leaf(at) => leaves[*at].name.clone(),
            Formula::Width(at) => format!("width({})", leaves[*at].name),
            Formula::Int(value) => value.to_string(),
            Formula::Float(bits) => match f64::from_bits(*bits) {
                value if value.is_infinite() => value.to_string(),
                _ => Const::new(Type::float(64), (*bits).into()).to_string(),
            },
            Formula::IntMin => "INT_MIN".into(),
            Formula::IntMax => "INT_MAX".into(),
            Formula::Unary(unary, part) => match unary {
                Unary::Not => format!("~{}", operand(part)),
                Unary::Neg => format!("-{}", operand(part)),
                Unary::Log2 => format!("log2({})", text(part)),
                Unary::Abs => format!("{}abs({})", if is_float { "f" } else { "" }, text(part)),
                Unary::TrailingZeros => format!("countTrailingZeros({})", text(part)),
                Unary::LeadingZeros => format!("countLeadingZeros({})", text(part)),
            },
            Formula::Binary(op, sides) => match sign(*op) {
                Some(sign) => format!("{} {sign} {}", operand(&sides[0]), operand(&sides[1])),
                None => format!("{}({}, {})", op.name(), text(&sides[0]), text(&sides[1])),
            },
            Formula::Cast(op, _, part) => format!("{}({})", op.name(), text(part)),
        }
    }

    /// Its text, bracketed if it has an operator.
    pub fn operand(&self, leaves: &[Leaf], is_float: bool) -> String {
        match self {
            Formula::Binary(op, _) if sign(*op).is_some() => {
                format!("({})", self.text(leaves, is_float))
            }
            _ => self.text(leaves, is_float),
        }
    }
}

/// A condition with no `&&` or `||`.
#[derive(Clone, PartialEq)]
pub struct Condition {
    pub test: Test,
    /// A leaf that has the type of the arguments. Arithmetic on widths alone has none, and never wraps.
    pub like: Option<usize>,
    pub args: Vec<Formula>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Compare(Pred),
    /// A fact, and whether it is to hold.
    Fact(Fact, bool),
}

impl Condition {
    /// Whether it holds, if it is defined.
    pub fn eval(&self, example: &[Const]) -> Option<bool> {
        let ty = self.like.map_or(Type::int(128), |at| example[at].ty());
        let mut values = [Const::bool(false); 2];
        for (value, arg) in values.iter_mut().zip(&self.args) {
            *value = arg.eval(example, ty)?;
        }
        Some(match self.test {
            Test::Compare(pred) if pred.is_float() => {
                Const::fold(Operation::compare(pred, Flags::NONE), Type::BOOL, &values)?.is_true()
            }
            Test::Compare(pred) => values[0].is(pred, values[1]),
            Test::Fact(fact, wanted) => fact.holds(&values[..self.args.len()]) == wanted,
        })
    }

    pub fn holds(&self, example: &[Const]) -> bool {
        self.eval(example) == Some(true)
    }

    /// Its text. `example` tells integers from floats.
    pub fn text(&self, leaves: &[Leaf], example: &[Const]) -> String {
        let is_float = self.like.is_some_and(|at| !example[at].ty().is_int());
        match self.test {
            Test::Compare(pred) => {
                let [a, b] = [0, 1].map(|at| self.args[at].operand(leaves, is_float));
                format!("{a} {} {b}", Condition::sign(pred))
            }
            Test::Fact(fact, wanted) => {
                let args: Vec<_> = self.args.iter().map(|it| it.text(leaves, is_float)).collect();
                format!("{}{}({})", if wanted { "" } else { "!" }, fact.name(), args.join(", "))
            }
        }
    }

    /// The operator for an integer predicate, or an ordered one.
    pub fn sign(pred: Pred) -> &'static str {
        match pred {
            Pred::EQ => "==",
            Pred::ULT => "u<",
            Pred::ULE => "u<=",
            Pred::UGT => "u>",
            Pred::UGE => "u>=",
            Pred::SLT | Pred::FOLT => "<",
            Pred::SLE | Pred::FOLE => "<=",
            Pred::SGT | Pred::FOGT => ">",
            Pred::SGE | Pred::FOGE => ">=",
            _ => "!=",
        }
    }
}
