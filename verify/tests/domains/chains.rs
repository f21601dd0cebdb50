//! Random rules whose sources are chains of operations that change the type.

use fastrand::Rng;
use ops::{Kind, Lanes, Type};
use rules_dsl::rule::Rule;
use rules_dsl::{Source, load};

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Cast(&'static str),
    Not,
    Reverse,
    Extract,
    /// A `bitcast` of a vector to an integer.
    Join,
}

use Step::*;

impl Step {
    fn in_rule(self, value: &str) -> String {
        match self {
            Cast(cast) => format!("{cast} {value}"),
            Not => format!("not {value}"),
            Reverse => format!("reverse {value}"),
            Extract => format!("extractelement {value}, i32 0"),
            Join => format!("bitcast <N x int> {value} to Whole"),
        }
    }

    /// The instruction, if LLVM allows it between these types.
    fn in_ir(self, value: &str, from: Type, to: Type) -> Option<String> {
        let kinds = (from.kind(), to.kind());
        let (ints, is_vector) = (kinds == (Kind::Int, Kind::Int), from.lanes().is_vector());
        let cast = |cast: &str| format!("{cast} {from} {value} to {to}");
        match self {
            Cast(name) => {
                let is_valid = match name {
                    "trunc" => ints && from.width() > to.width(),
                    "sitofp" => kinds == (Kind::Int, Kind::Float),
                    "fptoui" => kinds == (Kind::Float, Kind::Int),
                    "ptrtoint" => kinds == (Kind::Ptr, Kind::Int),
                    _ => ints && from.width() < to.width(),
                };
                (is_valid && from.lanes() == to.lanes()).then(|| cast(name))
            }
            Not => (ints && from == to).then(|| format!("xor {from} {value}, {}", splat(from, -1))),
            Reverse => (is_vector && from == to).then(|| {
                format!("call {to} @llvm.vector.reverse.{}({from} {value})", from.mangled())
            }),
            Extract => (is_vector && to == from.scalar())
                .then(|| format!("extractelement {from} {value}, i32 0")),
            Join => {
                let is_fixed = is_vector && !from.lanes().is_scalable();
                let fits = to.lanes() == Lanes::SCALAR && from.size() == to.size();
                (ints && is_fixed && fits).then(|| cast("bitcast"))
            }
        }
    }
}

fn splat(ty: Type, number: i32) -> String {
    match ty.lanes().is_vector() {
        true => format!("splat ({} {number})", ty.scalar()),
        false => number.to_string(),
    }
}

/// `%v0` is the input, `%v1` the first step, and so on. The root adds `C` to the last.
pub struct Chain {
    pub name: String,
    steps: Vec<Step>,
    limits: String,
}

impl Chain {
    /// So many, of which each is a valid rule.
    pub fn random(count: usize) -> Vec<Chain> {
        let mut rng = Rng::with_seed(0);
        let chains = (0..).map(|number| Chain::draw(format!("chain_{number}"), &mut rng));
        let applies = |it: Rule| !it.typings(&it.types).typings.is_empty();
        chains.filter(|it| it.rule("", "poison").is_some_and(applies)).take(count).collect()
    }

    fn draw(name: String, rng: &mut Rng) -> Chain {
        let casts = ["zext", "sext", "trunc", "trunc", "sitofp", "fptoui", "ptrtoint"].map(Cast);
        let all = [&casts[..], &[Not, Reverse, Extract, Join]].concat();
        let steps: Vec<_> = (0..rng.usize(1..4)).map(|_| all[rng.usize(..all.len())]).collect();
        let value = rng.usize(..=steps.len());
        let limits = match rng.u8(..8) {
            0 | 1 => format!("Bound: {}\n", rng.u32(4..70)),
            2 => format!("Pre: isPowerOf2(width(%v{value}))\n"),
            3 => format!("Pre: width(%v{value}) >= {}\n", rng.u32(2..40)),
            4 => format!("Pre: lanes(%v{value}) <= {}\n", rng.u32(2..20)),
            // More steps would give too many typings to list.
            5 | 6 if steps.len() == 1 => "Bound: none\n".into(),
            _ => String::new(),
        };
        Chain { name, steps, limits }
    }

    /// How many values come before the root.
    pub fn len(&self) -> usize {
        self.steps.len() + 1
    }

    pub fn text(&self, pre: &str, target: &str) -> String {
        let line = |(at, step): (usize, &Step)| {
            format!("%v{} = {}\n", at + 1, step.in_rule(&format!("%v{at}")))
        };
        let source: String = self.steps.iter().enumerate().map(line).collect();
        let (name, limits, last) = (&self.name, &self.limits, self.steps.len());
        format!("Name: {name}\n{limits}{pre}{source}%r = add %v{last}, C\n=>\n%r = {target}\n")
    }

    pub fn rule(&self, pre: &str, target: &str) -> Option<Rule> {
        load(&Source::new("", self.text(pre, target))).pop()?.members.ok()?.pop()
    }

    /// A module with the source at these types, if LLVM allows them.
    pub fn module(&self, types: &[Type]) -> Option<String> {
        let (first, last) = (types[0], types[self.steps.len()]);
        let pointer = if first.kind() == Kind::Ptr { first.width() } else { 64 };
        let mut text = format!("target datalayout = \"p:{pointer}:8\"\n");
        text += &format!("define {last} @f({first} %v0) {{\n");
        for (at, step) in self.steps.iter().enumerate() {
            let instruction = step.in_ir(&format!("%v{at}"), types[at], types[at + 1])?;
            text += &format!("  %v{} = {instruction}\n", at + 1);
        }
        let (steps, one) = (self.steps.len(), splat(last, -1));
        Some(text + &format!("  %r = add {last} %v{steps}, {one}\n  ret {last} %r\n}}\n"))
            .filter(|_| last.is_int())
    }
}
