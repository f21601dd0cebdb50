//! Why a rule is not proved, in words.

use ops::{Const, Fact, Flags, Kind, LlvmChoices, Op, Type, TypeSet, Value};
use rules_dsl::rule::{Arg, Clause, Expr, ExprKind, FlagEdit, NodeId, NodeKind, Rule, ScalarId};
use rules_dsl::{Diagnostic, Repair};

use crate::meaning::lane_types;
use crate::prove::Doubt;
use crate::replay::{Case, Failure, Fault, Query};
use crate::roles::Roles;
use crate::typings::{self, Gap};

/// The message for a counterexample. Its title lacks the rule's name. `holds` proves a changed
/// rule, since a repair is offered only if it works.
pub fn refuted(
    roles: &Roles<'_>,
    case: &Case,
    failure: &Failure,
    holds: &dyn Fn(&Rule) -> bool,
) -> Diagnostic {
    let rule = roles.rule;
    let fault = match failure.fault {
        Fault::Undefined => "the target has undefined behaviour where the source does not",
        Fault::Poison => "the target is poison where the source is not",
        Fault::Value => "the target gives a value that the source cannot",
        Fault::Provenance => "the target's pointer may reach another object than the source's",
        Fault::NotFixed => "the source is one fixed value, and the target is not",
    };
    let title = format!("is wrong at {}: {fault}", typings::describe(rule, &case.typing));
    let mut message = point(roles, failure, Diagnostic::new(title));
    let lines = [
        ("input", inputs(roles, case)),
        ("match", matched(roles, case)),
        ("where", failure.readings.iter().map(|&it| it.into()).collect()),
        ("source", values(roles, failure, true)),
        ("target", values(roles, failure, false)),
    ];
    for (key, items) in lines.into_iter().filter(|(_, items)| !items.is_empty()) {
        message = message.note(key, format!("{}{}", " ".repeat(6 - key.len()), items.join(", ")));
    }
    let Some((words, repair)) = help(roles, case, holds) else { return message };
    message.repair = repair;
    message.note("help", words)
}

pub fn unknown(doubt: Doubt, at: &str, bound: Option<u32>) -> Diagnostic {
    let cause = match doubt {
        Doubt::Gap(Gap::TooMany) => {
            let help = "write some of its types, or narrow them with `Pre:` or `Bound:`";
            return Diagnostic::new("has too many typings to prove").note("help", help);
        }
        Doubt::Gap(Gap::Vscale) => {
            let title = "is not settled: it mixes the lanes of scalable vectors";
            let note = "it holds where `vscale` is small, which says nothing of the other values";
            return Diagnostic::new(title).note("note", note);
        }
        Doubt::OutOfRange => {
            let title = "is not settled: a constant that it computes may overflow or underflow";
            let help = "require that to be a normal number, as in `is_fpclass(C1 * C2, 264)`";
            return Diagnostic::new(title).note("help", help);
        }
        Doubt::Stalled => "the solver reached its limit",
        Doubt::StalledOnUndef => "the solver reached its limit on undef inputs",
        Doubt::ReadsTooOften => "the target reads an input that may be undef too many times",
        Doubt::TooLarge => "it reads too many values",
        Doubt::NotReplayed => {
            "the solver found a counterexample that the evaluator does not confirm"
        }
    };
    let message = Diagnostic::new(format!("is not settled at {at}: {cause}"));
    match (doubt, bound) {
        (Doubt::Stalled, Some(bound)) => message.note(
            "help",
            format!(
                "simplify the rule, or write `Bound: {bound}` to have it fire only up to that width"
            ),
        ),
        (Doubt::StalledOnUndef | Doubt::ReadsTooOften, _) => message.note(
            "help",
            "`freeze` an input that the target reads twice, or require `isNotUndef` of it",
        ),
        _ => message,
    }
}

/// Points at the flag or the instruction that is to blame.
fn point(roles: &Roles<'_>, failure: &Failure, message: Diagnostic) -> Diagnostic {
    let rule = roles.rule;
    let culprit = failure
        .culprit
        .as_ref()
        .filter(|_| matches!(failure.fault, Fault::Poison | Fault::Undefined));
    let Some((id, operation, operands)) = culprit else {
        return message.at(rule[rule.result.max(rule.root)].span.clone(), "");
    };
    if failure.fault == Fault::Undefined {
        return message.at(rule[*id].span.clone(), "undefined behaviour here");
    }
    let ty = failure.target[id.0].as_ref().map_or(Type::BOOL, |value| value.ty);
    let poison_lanes = |flags: Flags| {
        let operation = ops::Operation { flags, ..*operation };
        let value =
            ops::eval(operation, ty, &operands.iter().collect::<Vec<_>>(), &mut LlvmChoices);
        value.map_or(0, |value| value.lanes.iter().filter(|lane| lane.is_none()).count())
    };
    let written = roles.inst(*id).into_iter().flat_map(|inst| inst.flag_spans.iter().cloned());
    let added =
        rule.edits.iter().filter(|edit| edit.node == *id).map(|it| (it.add, it.span.clone()));
    let mut flags = added.chain(written);
    match flags.find(|(flag, _)| poison_lanes(*flag & operation.flags) > poison_lanes(Flags::NONE))
    {
        Some((flag, span)) if Flags::WRAP.contains(flag) => message.at(span, "overflows here"),
        Some((_, span)) => message.at(span, "does not hold here"),
        None => message.at(rule[*id].span.clone(), "poison here"),
    }
}

pub fn lane(ty: Type, bits: Option<u128>) -> String {
    let Some(bits) = bits else { return "poison".into() };
    let constant = Const::new(ty, bits);
    match (ty.kind(), (bits >> 64) as u64) {
        (Kind::Ptr, 0) if bits == 0 => "null".into(),
        (Kind::Ptr, 0) => format!("{:#x} in no object", constant.bits()),
        (Kind::Ptr, object) => format!("{:#x} in object {object}", constant.bits()),
        (Kind::Float, _) => match f64::from_bits(constant.to_double()) {
            nan if nan.is_nan() => format!("NaN ({bits:#x})"),
            _ if ty.width() > 64 => constant.to_string(),
            number if ty.width() < 64 => format!("{:?}", number as f32),
            number => format!("{number:?}"),
        },
        _ => constant.to_string(),
    }
}

fn group(ty: Type, lanes: Vec<String>) -> String {
    let field = |lanes: &[String]| match ty.lanes().is_vector() {
        true => format!("<{}>", lanes.join(", ")),
        false => lanes.concat(),
    };
    let fields: Vec<_> = lanes.chunks(ty.lanes().count()).map(field).collect();
    if ty.kind() == Kind::Pair { format!("{{{}}}", fields.join(", ")) } else { fields.concat() }
}

fn show(value: &Value) -> String {
    let lanes = lane_types(value.ty).into_iter().zip(&value.lanes);
    group(value.ty, lanes.map(|(ty, &bits)| lane(ty, bits)).collect())
}

fn name(roles: &Roles<'_>, id: NodeId) -> String {
    match roles.inst(id) {
        Some(inst) if roles.rule[id].name.is_empty() => format!("({} …)", inst.op.name()),
        _ => roles.rule[id].name.clone(),
    }
}

fn inputs(roles: &Roles<'_>, case: &Case) -> Vec<String> {
    let mut ids = case.leaves_with(|_| true);
    ids.sort_by_key(|&id| (!roles.rule[id].name.starts_with('%'), &roles.rule[id].name));
    let leaves = ids.into_iter().map(|id| {
        let lanes = lane_types(case.types[id.0]).into_iter().zip(&case.leaves[&id]);
        let lanes = lanes.map(|(ty, values)| match values.as_deref() {
            Some(several @ [_, _, ..]) => {
                let each: Vec<_> = several.iter().map(|&bits| lane(ty, Some(bits))).collect();
                format!("undef ({})", each.join(" or "))
            }
            values => lane(ty, values.map(|it| it[0])),
        });
        format!("{} = {}", name(roles, id), group(case.types[id.0], lanes.collect()))
    });
    let preds = roles
        .rule
        .preds
        .iter()
        .zip(&case.preds)
        .map(|(var, pred)| format!("{} = {pred}", var.name));
    leaves.chain(preds).collect()
}

/// The flags of a source instruction that the case has and the rule does not ask for.
fn extra_flags(roles: &Roles<'_>, case: &Case, id: NodeId) -> Flags {
    let mut flags = case.flags[id.0] & roles.unwritten_flags(id);
    flags.set(Flags::RANGE, case.out_of_range.iter().any(|it| it.0 == id));
    flags
}

pub fn spell(flags: Flags) -> String {
    format!("{flags}{}", if flags.contains(Flags::RANGE) { " range" } else { "" }).trim().into()
}

fn matched(roles: &Roles<'_>, case: &Case) -> Vec<String> {
    let flags = roles.rule.source().map(|(id, _)| (id, extra_flags(roles, case, id)));
    let flags = flags
        .filter(|it| !it.1.is_empty())
        .map(|(id, it)| format!("{} has `{}`", name(roles, id), spell(it)));
    let bounds = case.answers.iter().filter_map(|(query, answer)| match *query {
        Query::Analysis(analysis, id) => Some(format!(
            "{}({}) = {}",
            analysis.name(),
            name(roles, id),
            Const::new(case.types[id.0], *answer)
        )),
        _ => None,
    });
    let mut objects = case.objects.clone();
    objects.retain(|object| object[0] != 0);
    objects.dedup();
    let objects =
        objects.iter().map(|&[id, start, end]| format!("object {id} is {start:#x} to {end:#x}"));
    flags.chain(bounds).chain(objects).collect()
}

fn values(roles: &Roles<'_>, failure: &Failure, of_source: bool) -> Vec<String> {
    let rule = roles.rule;
    let (values, result) =
        if of_source { (&failure.source, rule.root) } else { (&failure.target, rule.result) };
    let is_shown = |&id: &NodeId| {
        let is_new = of_source || id > rule.root || failure.source[id.0] != failure.target[id.0];
        id != result && roles.inst(id).is_some() && is_new
    };
    let steps = (0..values.len()).map(NodeId).filter(is_shown).map(|id| (id, name(roles, id)));
    let trap = failure.culprit.as_ref().filter(|_| !of_source && failure.fault == Fault::Undefined);
    let steps = steps.chain([(result, name(roles, rule.root))]);
    let before_trap = steps.filter(|(id, _)| trap.is_none_or(|trap| *id < trap.0));
    before_trap
        .filter_map(|(id, name)| Some(format!("{name} = {}", show(values[id.0].as_ref()?))))
        .collect()
}

/// The rule with one more clause.
pub fn with_clause(rule: &Rule, kind: ExprKind) -> Rule {
    let mut rule = rule.clone();
    rule.types.scalars.push(TypeSet::only(Type::BOOL));
    let ty = ScalarId(rule.types.scalars.len() - 1);
    rule.pre.push(Clause { expr: Expr { ty, kind }, span: 0..0 });
    rule
}

/// Advice, and the change to the text if that has been proved.
fn help(
    roles: &Roles<'_>,
    case: &Case,
    holds: &dyn Fn(&Rule) -> bool,
) -> Option<(String, Option<Repair>)> {
    let rule = roles.rule;
    if let Some(&id) = case.undef_inputs().first() {
        let input = name(roles, id);
        let advice = format!(
            "it fails only for undef, whose reads may differ: `freeze {input}` in the target, or require `isNotUndef({input})`"
        );
        return Some((advice, None));
    }
    // Repairs that are about flags or poison, each as a changed rule and as a change of text.
    let mut repairs: Vec<(Rule, Repair, String)> = Vec::new();
    for (id, _) in rule.target() {
        for (flag, span) in roles.inst(id).into_iter().flat_map(|inst| &inst.flag_spans) {
            let mut changed = rule.clone();
            if let NodeKind::Inst(inst) = &mut changed.nodes[id.0].kind {
                inst.flags -= *flag;
                inst.kept.iter_mut().for_each(|(kept, _)| *kept -= *flag);
            }
            let words = format!("without `{}`", spell(*flag));
            repairs.push((changed, Repair::Remove(span.clone()), words));
        }
    }
    let (mut dropped, mut lines) = (rule.clone(), Vec::new());
    for (node, _) in rule.source().filter(|&(id, _)| roles.is_shared(id)) {
        let drop = roles.relevant_flags(node)
            - Flags::LICENCES
            - roles.edit(node, crate::roles::Side::Target).1;
        if !drop.is_empty() {
            let (mut alone, edit) =
                (rule.clone(), FlagEdit { node, add: Flags::NONE, drop, span: 0..0 });
            lines.push(format!("{} -= {}", name(roles, node), spell(drop)));
            dropped.edits.push(edit.clone());
            alone.edits.push(edit);
            if !extra_flags(roles, case, node).is_empty() {
                repairs.push(appending(alone, &lines[lines.len() - 1..]));
            }
        }
    }
    if lines.len() > 1 && rule.source().any(|(id, _)| !extra_flags(roles, case, id).is_empty()) {
        repairs.push(appending(dropped, &lines));
    }
    for id in case
        .leaves_with(Option::is_none)
        .into_iter()
        .filter(|&id| matches!(rule[id].kind, NodeKind::Input))
    {
        let changed = with_clause(rule, ExprKind::Fact(Fact::NotPoison, vec![Arg::Value(id)]));
        repairs.push(requiring(changed, format!("isNotPoison({})", name(roles, id)), ""));
    }
    let chooses = |id: NodeId| {
        let is_float = case.types[id.0].kind() == Kind::Float;
        roles.is_shared(id) && roles.inst(id).is_some_and(|inst| is_float || inst.op == Op::Freeze)
    };
    if rule.source().any(|(id, _)| chooses(id)) {
        let shared = rule
            .source()
            .map(|it| it.0)
            .filter(|&id| roles.is_shared(id) && roles.inst(id).is_some());
        let shared: Vec<_> = shared.collect();
        let changed =
            shared.iter().fold(rule.clone(), |rule, &id| with_clause(&rule, ExprKind::OneUse(id)));
        let clauses: Vec<_> =
            shared.iter().map(|&id| format!("hasOneUse({})", name(roles, id))).collect();
        repairs.push(requiring(changed, clauses.join(" && "), ", since other users see a choice"));
    }
    let found = repairs.into_iter().find(|(changed, ..)| holds(changed));
    found.map(|(_, repair, words)| (format!("the rule holds {words}"), Some(repair)))
}

fn appending(changed: Rule, lines: &[String]) -> (Rule, Repair, String) {
    let words = format!("with `{}` in the target", lines.join("` and `"));
    (changed, Repair::Append(lines.join("\n")), words)
}

fn requiring(changed: Rule, clause: String, reason: &str) -> (Rule, Repair, String) {
    let words = format!("under `{clause}`{reason}");
    (changed, Repair::Require(clause), words)
}
