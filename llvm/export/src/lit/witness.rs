//! Instances of a rule's source, and which of them make good tests.

use lint::draft::Draft;
use lint::{Instances, Variety};
use ops::{Analysis, Fact, Lanes, Type};
use rules_dsl::rule::{Arg, ExprKind, Rule};

use super::function::{Function, replace_values, values};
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
    /// That one condition implies another, which LLVM tells from the two alone.
    of_implications: bool,
    of_sign_bits: bool,
    of_zero: bool,
    /// A bound on an instruction, through which LLVM carries known bits but few ranges.
    of_instructions: bool,
    /// How many instructions the source has.
    instructions: usize,
}

impl Questions {
    pub fn of(rule: &Rule) -> Questions {
        use Fact::{LowMask, LowMaskOrZero, PowerOfTwo, PowerOfTwoOrZero};
        let instructions = rule.source().filter(|&(id, _)| inst(rule, id).is_some()).count();
        let mut found = Questions { instructions, ..Questions::default() };
        rule.visit(|expr| match &expr.kind {
            ExprKind::Analysis(analysis, id) => {
                found.of_instructions |= inst(rule, *id).is_some();
                found.asks = true;
                found.of_sign_bits |= *analysis == Analysis::SignBits;
            }
            ExprKind::Fact(fact, args) if args.iter().any(|arg| matches!(arg, Arg::Value(_))) => {
                found.asks = true;
                found.of_implications |= matches!(fact, Fact::Implies(..));
                found.of_zero |= *fact == Fact::NeverZero;
                found.of_forms |=
                    matches!(fact, PowerOfTwo | PowerOfTwoOrZero | LowMask | LowMaskOrZero);
            }
            _ => {}
        });
        found
    }

    /// The place of the source's first line, after those that tell the analyses something.
    fn start(&self, function: &Function) -> usize {
        function.definitions().into_iter().nth_back(self.instructions - 1).unwrap_or(0)
    }

    /// The function with `1 << n` for each bounded parameter, if the rule asks after powers of two.
    pub fn with_powers(&self, function: &Function) -> Option<Function> {
        let mut shifted = function.clone();
        for parameter in shifted.parameters.iter_mut().filter(|_| self.of_forms) {
            let Some((ty, _)) = parameter.split_once(" range(") else { continue };
            let (name, bare) = (*values(parameter).last()?, ty.trim_end_matches(" noundef"));
            let one = match bare.rsplit_once(" x ") {
                Some((_, lane)) => format!("splat ({} 1)", lane.trim_end_matches('>')),
                None => "1".into(),
            };
            shifted.lines.insert(0, format!("{name} = shl {bare} {one}, {name}.log"));
            *parameter = format!("{ty} {name}.log");
        }
        (shifted != *function).then(|| shifted.named())
    }

    /// The function with no bounds on its parameters, if the rule asks after an implication.
    pub fn without_ranges(&self, function: &Function) -> Option<Function> {
        let mut bare = function.clone();
        for parameter in bare.parameters.iter_mut().filter(|_| self.of_implications) {
            let Some((ty, rest)) = parameter.split_once(" range(") else { continue };
            *parameter = format!("{ty}{}", rest.split_once(')')?.1);
        }
        (bare != *function).then_some(bare)
    }

    /// Tells LLVM by an attribute what peep knows by a conversion: that a float is not zero.
    pub fn clarify(&self, before: &mut Function, after: &mut Function) {
        let told = before.lines[..if self.of_zero { self.start(before) } else { 0 }].to_vec();
        for line in told.iter().filter(|line| line.contains(" = uitofp ")) {
            if let [name, integer] = values(line)[..]
                && let Some((_, ty)) = line.rsplit_once(" to ")
                && let Some(at) = before.parameters.iter().position(|it| it.ends_with(integer))
            {
                for function in [&mut *before, &mut *after] {
                    function.parameters[at] =
                        format!("{ty} nofpclass(nan inf zero nsub nnorm) {integer}");
                    function.lines.retain(|kept| kept != line);
                    let rename = |old: &str| if old == name { integer } else { old }.to_owned();
                    *function = function.map(|text| replace_values(text, rename));
                }
            }
        }
    }

    /// How much of what a function tells peep's analyses LLVM's may fail to see.
    pub fn obscurity(&self, function: &Function) -> usize {
        let told = function.head("f") + &function.lines[..self.start(function)].join("\n");
        let bounded = count(&told, &["range(", " = "]) - count(&told, &[" = icmp ", " = fcmp "]);
        count(&told, &["llvm.assume", "llvm.umin", " nsz "])
            + if self.of_implications { bounded } else { 0 }
            + if self.of_forms { count(&told, &["range(", " = or ", " = and "]) } else { 0 }
            + if self.of_instructions { count(&told, &["range("]) } else { 0 }
            + if self.of_sign_bits { count(&told, &[" -"]) } else { 0 }
    }
}
