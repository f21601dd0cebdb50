//! One rule, or one member of a family, as a C++ function.
//!
//! The function fires only where the rule is proved. It may fire less often than the rule does.
//! The statements after the match are written first, since they decide what the pattern must bind.

mod address;
mod condition;
mod facts;
mod flags;
mod float;
mod forms;
mod integer;
mod pattern;
mod predicate;
mod progress;
mod scope;
mod spelling;
mod symmetry;
mod target;
mod types;
mod uses;
mod writer;

use rules_dsl::reading::readings;
use rules_dsl::rule::{ExprKind, NodeId, Rule};

use crate::cpp::{Code, Cond, line};
use forms::{Forms, Tests};
use pattern::Patterns;
use scope::Result;
pub use scope::inst;
pub use uses::Uses;
use writer::Writer;

const PARAMETERS: &str = "Instruction &I, IRBuilderBase &Builder, const SimplifyQuery &Q";

/// A function, and what its tests must know of it.
pub struct Fold {
    pub text: String,
    pub uses: Uses,
    /// The instructions that it is sure to match as the combiner does if they are turned round.
    pub turnable: Vec<NodeId>,
}

pub fn fold(name: &str, rule: &Rule) -> Result<Fold> {
    let rule = &scope::admit(rule)?;
    let (readings, mut writer) = (readings(rule), Writer::new(rule));
    let uses = Uses::of(rule, &writer.uses);
    let alone: Vec<NodeId> = uses.all.iter().copied().filter(|id| writer.uses[id.0] == 1).collect();

    writer.guard_instructions();
    guard_uses(&mut writer, &uses, &alone);
    guard_choices(&mut writer);
    let before_types = writer.body.requirements();
    writer.body.paragraph("Keep to the types that the proof covers.");
    writer.guard_types()?;
    let of_types = writer.body.requirements() - before_types;
    writer.body.paragraph("");
    writer.guard_flags();
    writer.guard_constants(&readings)?;
    for clause in &rule.pre {
        writer.span = clause.span.clone();
        if !matches!(clause.expr.kind, ExprKind::OneUse(id) if alone.contains(&id)) {
            writer.require(&clause.expr)?;
        }
    }
    writer.guard_edits();
    let made = writer.prepare_target()?;
    writer.guard_progress(&made);
    let (tested, oriented) = (writer.tested.clone(), writer.oriented.clone());
    let tests_only_types = writer.body.requirements() == of_types
        && !tested.contains(&true)
        && !writer.typed.contains(&true);
    writer.body.paragraph("");
    writer.finish(made)?;

    let read = writer.body.prune();
    let forms = Forms::of(
        rule,
        &readings,
        Tests { tested: &tested, oriented: &oriented, typed: &writer.typed, alone: &alone },
    );
    let patterns = Patterns { writer: &writer, readings: &readings, read: &read, alone: &alone };
    let mut ways: Vec<_> =
        forms.all.iter().map(|it| (patterns.test(it), patterns.corrections(it))).collect();
    ways.dedup();
    let mut text = line(0, &format!("static Value *{name}({PARAMETERS}) {{"));
    text.extend(patterns.declarations().iter().map(|declaration| line(2, declaration)));
    let first_will_do = ways.len() == 1 || forms.are_exclusive || tests_only_types;
    if first_will_do && ways.iter().all(|(_, corrections)| corrections.is_empty()) {
        text += &line(2, &format!("if ({})", !Cond::any(ways.into_iter().map(|way| way.0))));
        text += &format!("    return nullptr;\n\n{}", writer.body.render(2));
    } else {
        text += &format!("  auto Fold = [&]() -> Value * {{\n{}  }};\n\n", writer.body.render(4));
        text.extend(ways.iter().map(|(test, corrections)| attempt(test, corrections)));
        text += "  return nullptr;\n";
    }
    Ok(Fold { text: text + "}\n", uses, turnable: forms.turnable })
}

/// Writes the one-use checks that `m_OneUse` does not make.
fn guard_uses(writer: &mut Writer<'_>, uses: &Uses, alone: &[NodeId]) {
    let mut dies = |id: &NodeId| {
        let value = Code::Pointee(writer.value(*id));
        Cond::call(match writer.uses[id.0] {
            1 => value.dot("hasOneUse()"),
            count => value.dot(format_args!("hasNUses({count})")),
        })
    };
    let mut tests: Vec<Cond> =
        uses.all.iter().filter(|id| !alone.contains(id)).map(&mut dies).collect();
    if !uses.ways.is_empty() {
        tests.push(Cond::any(uses.ways.iter().map(|way| Cond::all(way.iter().map(&mut dies)))));
    }
    writer.body.paragraph("Other uses must not make the code grow.");
    writer.body.require(Cond::all(tests));
}

/// A proof may make the choices of an instruction with one use anew at the root.
fn guard_choices(writer: &mut Writer<'_>) {
    let rule = writer.rule;
    let tests = rule.pre.iter().filter_map(|clause| {
        let ExprKind::OneUse(id) = clause.expr.kind else { return None };
        let op = scope::inst(rule, id).filter(|_| id != rule.root)?.op;
        let mut types = rule.types.scalars[rule[id].ty.scalar.0].iter();
        let may_choose = types.any(|ty| op.with(op.flags()).may_choose(ty));
        may_choose.then(|| Cond::call(format!("isBeside({}, I)", writer.value(id))))
    });
    let tests: Vec<Cond> = tests.collect();
    writer.body.paragraph("A choice must not move into a loop.");
    writer.body.require(Cond::all(tests));
}

/// Tries the fold on one form, and goes on if it gives up.
fn attempt(test: &Cond, corrections: &[String]) -> String {
    let (open, close) = if corrections.is_empty() { ("", "") } else { (" {", "  }\n") };
    let corrections: String = corrections.iter().map(|statement| line(4, statement)).collect();
    let head = line(2, &format!("if ({test}){open}"));
    format!("{head}{corrections}    if (Value *V = Fold())\n      return V;\n{close}")
}
