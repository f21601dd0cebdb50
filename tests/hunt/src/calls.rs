//! Calls of a function whose results are certain, for another implementation to be compared with.

use fastrand::Rng;
use llvm_text::Function;
use ops::{Kind, Lane, Type};

use eval::List;
use eval::machine::{Datum, Ending, Program, Tape, World};
use lint::draft::Val;

/// A call and its result, as LLVM spells them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The typed arguments.
    pub arguments: String,
    /// The type of the result.
    pub ty: Type,
    /// The result, without its type.
    pub result: String,
}

/// The calls, among `tries` random ones, in which the function makes no choice and returns numbers
/// that are not poison. They hold only if no address, and nothing that it loads from memory that
/// may change or gets from a call, bears on the result.
pub fn calls(function: Function<'_>, tries: usize, seed: u64) -> Vec<Call> {
    let (mut world, rng) = (World::default(), &mut Rng::with_seed(seed));
    let Some(program) = Program::load(function, &mut world) else { return Vec::new() };
    let call = |_| {
        let value = |&(ty, declared): &_| world.value(ty, declared, rng);
        let (arguments, mut tape) =
            (program.parameters.iter().map(value).collect::<Vec<_>>(), Tape::default());
        let Ending::Returned(Some(result)) =
            program.run(&world, &arguments, seed, &mut tape).ending
        else {
            return None;
        };
        let result = spell(&result).filter(|_| tape.breadth() == 1)?;
        let arguments = List(&arguments.iter().map(spell).collect::<Option<Vec<_>>>()?).to_string();
        Some(Call { arguments, ty: result.ty, result: result.text.to_string() })
    };
    (0..tries).filter_map(call).collect()
}

fn spell(datum: &Datum) -> Option<Val> {
    let value = datum.value().filter(|value| matches!(value.ty.kind(), Kind::Int | Kind::Float))?;
    let lanes = value.lanes.iter().map(|lane| lane.map(Lane::Bits));
    Some(Val::constant(value.ty, &lanes.collect::<Option<Vec<_>>>()?))
}
