//! An expression as a function of LLVM IR, on which rules can be tried.

use combiner_runtime::{Combiner, Host, Rules};
use lint::draft::{Draft, Val};
use llvm_text::{Function, Module};
use ops::{Analysis, Op, Pred};
use search::{Bound, Cost, Expression, Node};

/// The text of a module of one function.
pub struct Specimen(pub String);

/// What rules made of a specimen.
pub struct Rewritten {
    /// Whether any fired.
    pub has_changed: bool,
    /// How much less its result costs.
    pub saved: i64,
}

impl Specimen {
    /// The function assumes the bounds and returns the root. Nothing else uses its instructions.
    pub fn of(expression: &Expression) -> Specimen {
        let (mut draft, mut values) = (Draft::new(0), Vec::<Val>::new());
        for (at, node) in expression.nodes.iter().enumerate() {
            let value = match node {
                Node::Input(ty) => draft.parameter(*ty, ""),
                Node::Const(constant) => Val::of(constant.ty(), *constant),
                Node::Instruction(it) => {
                    let operands: Vec<Val> = it.operands().map(|at| values[at].clone()).collect();
                    draft.instruction(it.operation, it.ty, &operands)
                }
            };
            let bounds = expression.bounds.iter().filter(|bound| bound.node == at);
            bounds.for_each(|bound| assume(&mut draft, &value, bound));
            values.push(value);
        }
        Specimen(draft.finish(&values[expression.root()]))
    }

    /// Runs the combiner. `None` if the text is not valid.
    pub fn rewritten(
        &self,
        rules: &dyn for<'m> Rules<Function<'m>>,
        with_folds: bool,
    ) -> Option<Rewritten> {
        let module = Module::parse(self.0.as_bytes()).ok()?;
        let mut function = module.function("f").ok()??;
        let (before, mut combiner) = (cost(&mut function), Combiner::new().with_folds(with_folds));
        let has_changed = patterns::combine(&mut combiner, &mut function, rules, None).steps > 0;
        let saved = i64::from(before.weight) - i64::from(cost(&mut function).weight);
        Some(Rewritten { has_changed, saved })
    }

    /// Whether any of these rules fires on it.
    pub fn is_covered_by(&self, rules: &dyn for<'m> Rules<Function<'m>>) -> bool {
        self.rewritten(rules, false).is_some_and(|it| it.has_changed)
    }
}

fn assume(draft: &mut Draft, value: &Val, &Bound { analysis, answer, .. }: &Bound) {
    let (constant, zero) = (Val::of(value.ty, answer), Val::int(value.ty, 0));
    let (pred, left, right) = match analysis {
        Analysis::KnownZero => (Pred::EQ, draft.binary(Op::And, value, &constant), zero),
        Analysis::KnownOne => (Pred::EQ, draft.binary(Op::And, value, &constant), constant),
        Analysis::UnsignedLow => (Pred::UGE, value.clone(), constant),
        Analysis::UnsignedHigh => (Pred::ULE, value.clone(), constant),
        Analysis::SignedLow => (Pred::SGE, value.clone(), constant),
        Analysis::SignedHigh => (Pred::SLE, value.clone(), constant),
        Analysis::SignBits => return,
    };
    let condition = draft.compare(pred, &left, &right);
    draft.assume(&condition);
}

/// The cost of all that the function's result is computed from.
fn cost(function: &mut Function<'_>) -> Cost {
    let mut instructions = Vec::new();
    function.instructions(&mut instructions);
    let mut needed: Vec<_> =
        instructions.pop().map(|ret| function.operand(ret, 0)).into_iter().collect();
    let mut total = Cost::default();
    for value in instructions.into_iter().rev() {
        if needed.contains(&value) {
            total = total + Cost::of(function.operation(value).op, function.ty(value));
            needed.extend((0..function.operand_count(value)).map(|at| function.operand(value, at)));
        }
    }
    total
}
