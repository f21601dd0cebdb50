//! Runs the `Fires:` and `Keeps:` lines beside a rule.

use combiner_runtime::{Combiner, Host, Interpreter, RuleInfo};
use llvm_text::{Function, Module, Value};
use ops::{Kind, Lane, Op, Operation};
use rules_dsl::rule::{NodeId, NodeKind, Rule, Typing};
use rules_dsl::{Diagnostic, Example, Source, Written};

use crate::draft::{Draft, Val};

/// Runs the rule alone on one of its examples, and says what is amiss.
pub fn run_example(
    source: &Source,
    written: &Written,
    example: &Example,
) -> Result<(), Diagnostic> {
    let fault = |title: String| Diagnostic::new(title).at(example.span.clone(), "");
    let (rule, states_result) = example.to_rule(source)?;
    let typing = typing(&rule).ok_or_else(|| fault("no types fit this example".into()))?;
    let mut alone = Interpreter::default();
    for member in written.members.as_ref().map_err(Clone::clone)? {
        alone.add(RuleInfo::of(&source.name, written), member.clone());
        alone.add_probe(RuleInfo::of(&source.name, written), member);
    }
    let invalid = |error: llvm_text::Error| fault(format!("this example is not valid IR: {error}"));
    let texts = [write(&rule, &typing, rule.root)?, write(&rule, &typing, rule.result)?];
    let modules = [
        Module::parse(texts[0].as_bytes()).map_err(invalid)?,
        Module::parse(texts[1].as_bytes()).map_err(invalid)?,
    ];
    let [actual, expected] =
        modules.each_ref().map(|module| module.functions().next().expect("a draft has a function"));
    let (mut actual, mut expected) = (actual.map_err(invalid)?, expected.map_err(invalid)?);
    let (name, misses) = (&written.name, alone.explain(source, &mut actual));
    let fired = Combiner::new().with_folds(false).run(&mut actual, &alone).steps > 0;
    let (result, wanted) = (returned(&mut actual), returned(&mut expected));
    match (example.fires, fired) {
        (true, false) => {
            let nearest =
                misses.into_iter().max_by_key(|miss| miss.progress).and_then(|miss| miss.obstacle);
            let why = nearest
                .map_or("no instruction has the opcode of its root".into(), |obstacle| {
                    obstacle.reason
                });
            Err(fault(format!("`{name}` does not fire on its example")).note("why", why))
        }
        (false, true) => {
            Err(fault(format!("`{name}` rewrites what it should keep")).note("result", result))
        }
        (false, false) if states_result => Err(fault("a `Keeps:` line has no `=>`".into())),
        (true, true) if states_result && result != wanted => {
            Err(fault(format!("`{name}` gives another result"))
                .note("expected", wanted)
                .note("found", result))
        }
        _ => Ok(()),
    }
}

/// A module whose function returns the example's instruction.
pub fn example_module(source: &Source, example: &Example) -> Option<String> {
    let (rule, _) = example.to_rule(source).ok()?;
    write(&rule, &typing(&rule)?, rule.root).ok()
}

/// With `i32` for as many open types as can have it.
fn typing(rule: &Rule) -> Option<Typing> {
    let others = |typing: &Typing| {
        let usual = |ty: &&ops::Type| ty.width() == if ty.kind() == Kind::Ptr { 64 } else { 32 };
        typing.scalars.len() - typing.scalars.iter().filter(usual).count()
    };
    rule.types.samples().take(4).min_by_key(others)
}

/// A function of the source's inputs that returns `result`. An example has no names for its
/// instructions, so those that are written alike are one.
fn write(rule: &Rule, typing: &Typing, result: NodeId) -> Result<String, Diagnostic> {
    let (mut draft, mut values) = (Draft::new(0), Vec::<Val>::new());
    let pointer = typing.scalars.iter().find(|ty| ty.kind() == Kind::Ptr);
    draft.pointer_width = pointer.map_or(64, |pointer| pointer.width());
    let lane = |id: NodeId| match &rule[id].kind {
        NodeKind::Poison => Some(Lane::Poison),
        NodeKind::Undef => Some(Lane::Undef),
        NodeKind::Const(expr) => {
            expr.eval(&mut typing.clone()).map(|value| Lane::Bits(value.bits()))
        }
        _ => None,
    };
    let mut built = Vec::new();
    let last = result.max(rule.root);
    for (id, node) in rule.nodes[..=last.0].iter().enumerate() {
        let ty = typing.of(node.ty);
        let value = match &node.kind {
            NodeKind::Input => Some(draft.named_parameter(ty, &node.name)),
            NodeKind::Vector(lanes) => {
                let lanes: Option<Vec<Lane>> = lanes.iter().map(|&id| lane(id)).collect();
                lanes.map(|lanes| Val::constant(ty, &lanes))
            }
            NodeKind::Inst(inst) => {
                let pred = inst
                    .pred
                    .as_ref()
                    .map_or(Some(Default::default()), |pred| pred.eval(&mut typing.clone()));
                let operands: Vec<Val> =
                    inst.operands.iter().map(|id| values[id.0].clone()).collect();
                pred.map(|pred| {
                    let form = (Operation { op: inst.op, pred, flags: inst.flags }, ty, operands);
                    let twin = built.iter().find(|(other, _)| *other == form);
                    let twin = twin.map(|(_, value): &(_, Val)| value.clone());
                    let value = twin.unwrap_or_else(|| draft.instruction(form.0, ty, &form.2));
                    built.push((form, value.clone()));
                    value
                })
            }
            _ => lane(NodeId(id)).map(|lane| Val::constant(ty, &[lane])),
        };
        let open = || {
            Diagnostic::new("an example must spell out its constants and predicates")
                .at(node.span.clone(), "")
        };
        values.push(value.ok_or_else(open)?);
    }
    Ok(draft.finish(&values[result.0]))
}

/// What the function returns, as one nested expression.
fn returned(function: &mut Function<'_>) -> String {
    let mut instructions = Vec::new();
    function.instructions(&mut instructions);
    let ret = instructions.into_iter().find(|&value| function.opcode(value) == "ret");
    ret.map(|ret| nested(function, function.operand(ret, 0), &mut 1024)).unwrap_or_default()
}

/// Operands that commute are put in one order, so that either compares equal.
fn nested(function: &mut Function<'_>, value: Value, budget: &mut usize) -> String {
    let (mut operation, ty) = (function.operation(value), function.ty(value));
    *budget = budget.saturating_sub(1);
    if !operation.op.is_computed() || *budget == 0 {
        return function.describe(value).trim().into();
    }
    let count = operation.op.signature().map_or(0, |signature| signature.operands.len());
    let operands: Vec<Value> = match operation.op {
        Op::Gep => function.address(value).into_iter().flatten().collect(),
        _ => (0..count).map(|at| function.operand(value, at)).collect(),
    };
    let keyed = |operand: &Value| {
        (function.operation(*operand).op == Op::Const, nested(function, *operand, budget))
    };
    let mut operands: Vec<(bool, String)> = operands.iter().map(keyed).collect();
    if operation.op.commutes() && operands[0] > operands[1] {
        operands.swap(0, 1);
        operation.pred = operation.pred.swapped();
    }
    let operands: Vec<String> = operands.into_iter().map(|(_, text)| text).collect();
    format!("{ty} ({operation} {})", operands.join(", "))
}
