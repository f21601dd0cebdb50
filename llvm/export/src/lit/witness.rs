//! Instances of a rule's source, and which of them make good tests.

use lint::draft::Draft;
use lint::{Instances, Variety};
use ops::{Analysis, Fact, Lanes, Type};
use rules_dsl::rule::{Arg, ExprKind, Rule};

use super::function::Function;
use crate::fold::inst;

/// An instance with these lanes, at familiar types where the rule allows.
pub fn instance(instances: &Instances<'_>, seed: u64, lanes: Lanes) -> Option<Function> {
    let mut draft = Draft::new(seed);
    let widths = [[8, 8, 32], [8, 16, 32], [32, 32, 64], [8, 32, 64]][seed as usize % 4];
    draft.palette = widths.map(Type::int).into();
    draft.palette.extend([Type::float(32), Type::float(64), Type::ptr(64, 0)]);
    draft.lanes = lanes;
    let root = instances.add_to(&mut draft, Variety::default(), false)?;
    let function = Function::parse(&draft.finish(&root))?.named();
    (function.result.contains('<') == lanes.is_vector()).then_some(function)
}

fn count(text: &str, parts: &[&str]) -> usize {
    parts.iter().map(|part| text.matches(part).count()).sum()
}

/// Less for a function that is short, has familiar types and is no corner case.
pub fn oddness(function: &Function) -> usize {
    let text = function.head("f") + &function.body();
    let is_odd = |width: &u32| !matches!(width, 8 | 16 | 32 | 64);
    text.len()
        + 30 * count(&text, &[" 0\n", " 1\n", " -1\n", " 0,", " 1,", " -1,", " 0)", " 1)", " -1)"])
        + 40 * (count(&text, &["half", "0x"])
            + function.widths().into_iter().filter(is_odd).count())
}

/// What a rule asks of values.
#[derive(Default)]
pub struct Questions {
    /// Anything at all.
    pub asks: bool,
    /// What LLVM knows by the form of a value, and not by its bounds.
    of_forms: bool,
    of_sign_bits: bool,
    /// How many instructions the source has.
    instructions: usize,
}

impl Questions {
    pub fn of(rule: &Rule) -> Questions {
        use Fact::{LowMask, LowMaskOrZero, PowerOfTwo, PowerOfTwoOrZero};
        let instructions = rule.source().filter(|&(id, _)| inst(rule, id).is_some()).count();
        let mut found = Questions { instructions, ..Questions::default() };
        rule.visit(|expr| match &expr.kind {
            ExprKind::Analysis(analysis, _) => {
                found.asks = true;
                found.of_sign_bits |= *analysis == Analysis::SignBits;
            }
            ExprKind::Fact(fact, args) if args.iter().any(|arg| matches!(arg, Arg::Value(_))) => {
                found.asks = true;
                found.of_forms |=
                    matches!(fact, PowerOfTwo | PowerOfTwoOrZero | LowMask | LowMaskOrZero);
            }
            _ => {}
        });
        found
    }

    /// How much of what a function tells peep's analyses LLVM's may fail to see.
    pub fn obscurity(&self, function: &Function) -> usize {
        let end = function.definitions().into_iter().nth_back(self.instructions - 1).unwrap_or(0);
        let told = function.head("f") + &function.lines[..end].join("\n");
        count(&told, &["llvm.assume", "llvm.umin", " nsz "])
            + if self.of_forms { count(&told, &["range(", " = or ", " = and "]) } else { 0 }
            + if self.of_sign_bits { count(&told, &[" -"]) } else { 0 }
    }
}
