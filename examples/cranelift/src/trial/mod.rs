//! Checks and measures [`optimise`] and [`simplify`] on random functions, beside Cranelift's own optimiser.

mod random;

use std::time::{Duration, Instant};

use combiner_runtime::Combiner;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::Function;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, isa, verify_function};
use cranelift_interpreter::environment::FunctionStore;
use cranelift_interpreter::interpreter::{Interpreter, InterpreterState};
use cranelift_interpreter::step::{ControlFlow, CraneliftTrap};

use crate::{optimise, simplify};

/// How many lists of arguments each function is run on.
const INPUTS: usize = 8;

/// What an optimiser left of all the functions, and how long it took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// The instructions.
    pub instructions: usize,
    /// The time.
    pub time: Duration,
}

impl Tally {
    /// Times `pass` on a function, and counts what it leaves.
    fn add<T>(&mut self, function: &mut Function, pass: impl FnOnce(&mut Function) -> T) -> T {
        let start = Instant::now();
        let result = pass(function);
        self.time += start.elapsed();
        self.instructions += size(function);
        result
    }
}

/// The result of [`run`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Report {
    /// The instructions before either optimiser.
    pub before: usize,
    /// For [`optimise`], lifting and lowering included.
    pub combiner: Tally,
    /// For [`simplify`], likewise.
    pub simplifier: Tally,
    /// For Cranelift's `Context::optimize` at `opt_level=speed`, without its verifier.
    pub cranelift: Tally,
    /// How many runs ended in a trap.
    pub traps: usize,
}

/// What Cranelift's interpreter makes of a call.
///
/// # Errors
///
/// If the interpreter cannot run the function.
pub fn interpret(
    function: &Function,
    args: &[DataValue],
) -> Result<Result<Vec<DataValue>, CraneliftTrap>, String> {
    let mut store = FunctionStore::default();
    store.add("f".into(), function);
    let mut interpreter = Interpreter::new(InterpreterState::default().with_function_store(store));
    match interpreter.call_by_name("f", args).map_err(|error| error.to_string())? {
        ControlFlow::Return(values) => Ok(Ok(values.to_vec())),
        ControlFlow::Trap(trap) => Ok(Err(trap)),
        other => Err(format!("the function ends with {other:?}")),
    }
}

fn size(function: &Function) -> usize {
    function.layout.blocks().map(|block| function.layout.block_insts(block).count()).sum()
}

/// Optimises the random function of each seed.
///
/// # Errors
///
/// Shows the first function whose result is invalid, or gives other values or traps.
pub fn run(seeds: std::ops::Range<u64>) -> Result<Report, String> {
    let mut settings = settings::builder();
    for (name, value) in [("opt_level", "speed"), ("enable_verifier", "false")] {
        settings.set(name, value).map_err(|error| error.to_string())?;
    }
    let target = isa::lookup_by_name("x86_64").map_err(|error| error.to_string())?;
    let target =
        target.finish(settings::Flags::new(settings)).map_err(|error| error.to_string())?;
    let (mut report, mut combiner, mut context) =
        (Report::default(), Combiner::new(), Context::new());
    for seed in seeds {
        let mut rng = fastrand::Rng::with_seed(seed);
        let before = random::function(&mut rng);
        report.before += size(&before);

        context.clear();
        context.func = before.clone();
        let start = Instant::now();
        context
            .optimize(&*target, &mut ControlPlane::default())
            .map_err(|error| error.to_string())?;
        report.cranelift.time += start.elapsed();
        report.cranelift.instructions += size(&context.func);

        let (mut combined, mut simplified) = (before.clone(), before.clone());
        let outcome = report.combiner.add(&mut combined, |it| optimise(&mut combiner, it));
        report.simplifier.add(&mut simplified, simplify);

        let fault =
            |what: String, after: &Function| format!("seed {seed}: {what}\n{before}\n{after}");
        if let Some(rules) = outcome.cycle {
            return Err(fault(format!("{rules:?} cycle"), &combined));
        }
        for after in [&combined, &simplified] {
            verify_function(after, &*target).map_err(|errors| fault(errors.to_string(), after))?;
        }
        for _ in 0..INPUTS {
            let types = before.signature.params.iter().map(|param| param.value_type);
            let args = types
                .map(|ty| DataValue::from_integer(random::edge(&mut rng, ty.bits()).into(), ty));
            let args: Vec<_> = args.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
            let expected = interpret(&before, &args).map_err(|error| fault(error, &before))?;
            for after in [&combined, &simplified] {
                let found = interpret(after, &args).map_err(|error| fault(error, after))?;
                if found != expected {
                    return Err(fault(
                        format!("{args:?} gives {found:?}, not {expected:?}"),
                        after,
                    ));
                }
            }
            report.traps += usize::from(expected.is_err());
        }
    }
    Ok(report)
}
