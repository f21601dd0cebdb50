//! Looking for a model by evaluation.

use ops::{Const, Type, mask};

use crate::term::{Model, Program, Term};

/// Tries edge and random values.
pub fn sample(query: Term<'_>, rounds: usize) -> Option<Model> {
    let (mut program, mut model) = (Program::new(query), Model::default());
    let parts = query.parts();
    let constants: Vec<_> = parts.iter().filter_map(|part| part.value()).collect();
    let free = parts.iter().filter(|part| part.variable().is_some());
    let free: Vec<_> = free.map(|&var| (var, var.width())).collect();
    let (mut rng, mut drawn) = (fastrand::Rng::with_seed(rounds as u64), Vec::new());
    for _ in 0..rounds {
        drawn.clear();
        for &(var, width) in &free {
            let bits = draw(&mut rng, width, &drawn, &constants) & mask(width);
            drawn.extend((width > 1).then_some(bits));
            model.set(var, bits);
        }
        if program.run(&model) != 0 {
            return Some(model);
        }
    }
    None
}

/// A value that is near an edge, near one in sight, or anything.
pub fn draw(rng: &mut fastrand::Rng, width: u32, drawn: &[u128], constants: &[u128]) -> u128 {
    if width == 1 {
        return rng.bool().into();
    }
    let power = 1u128 << rng.u32(..width);
    let base = match rng.u8(..12) {
        0 => 0,
        1 => 1 << (width - 1),
        2 | 3 => power,
        4 => rng.u128(..=u128::from(width)),
        5 | 6 if !drawn.is_empty() => drawn[rng.usize(..drawn.len())],
        7 if !constants.is_empty() => constants[rng.usize(..constants.len())],
        8 if matches!(width, 16 | 32 | 64) => {
            let number = [0.5, 1.0, 1.5, 2.0, 3.0, f64::INFINITY, f64::NAN][rng.usize(..7)];
            let float = Const::from_double(Type::float(width), number.to_bits());
            float.map_or(0, Const::bits) | u128::from(rng.bool()) << (width - 1)
        }
        9 => rng.u128(..) & (power - 1),
        _ => rng.u128(..),
    };
    match rng.u8(..10) {
        0 => base.wrapping_add(1),
        1 | 2 => base.wrapping_sub(1),
        3 => base.wrapping_neg(),
        4 => !base,
        _ => base,
    }
}

/// Makes a model easier to read: fewer flags, less poison, smaller numbers.
pub fn tidy(query: Term<'_>, model: &mut Model) {
    let (mut program, mut variables) = (Program::new(query), query.variables());
    variables.sort_by_key(|var| var.width());
    for var in variables {
        let old = model.eval(var);
        let simpler = [0, 1, mask(var.width()), 2].into_iter().take_while(|&bits| bits != old);
        for bits in simpler.chain([old]) {
            model.set(var, bits);
            if program.run(model) != 0 {
                break;
            }
        }
    }
}
