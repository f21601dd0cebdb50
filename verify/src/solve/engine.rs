//! The ways of putting a query to Z3.

use z3::ast::{BV, Bool};
use z3::{Params, SatResult, Solver, Tactic};

use super::Answer;
use crate::term::smtlib::{self, Style};
use crate::term::{Kind, Model, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// A circuit, for the SAT solver.
    Bits,
    /// The same, with products, quotients and rounding as unknown functions.
    Opaque,
    /// Arithmetic on integers.
    Integers,
    /// Whatever Z3 thinks best.
    Default,
}

fn chain(names: &[&str]) -> Tactic {
    names[1..].iter().fold(Tactic::new(names[0]), |first, name| first.and_then(&Tactic::new(name)))
}

impl Engine {
    /// `effort` is in units of Z3's `rlimit`, which do not depend on the machine's load.
    pub fn run(self, query: Term<'_>, forall: &[Term<'_>], effort: u32, seed: u32) -> Answer {
        let has_floats = query.parts().iter().any(|part| matches!(part.kind(), Kind::Float(_)));
        let mut params = Params::new();
        let solver = match self {
            Engine::Bits if has_floats => chain(&[
                "simplify",
                "fpa2bv",
                "simplify",
                "ackermannize_bv",
                "simplify",
                "bit-blast",
                "sat",
            ])
            .solver(),
            Engine::Bits => {
                chain(&["simplify", "solve-eqs", "simplify", "bit-blast", "sat"]).solver()
            }
            Engine::Opaque => {
                chain(&["simplify", "solve-eqs", "ackermannize_bv", "simplify", "bit-blast", "sat"])
                    .solver()
            }
            Engine::Integers => {
                params.set_u32("bv.solver", 2);
                Tactic::new("smt").solver()
            }
            Engine::Default => Solver::new(),
        };
        params.set_u32("rlimit", effort);
        params.set_u32("random_seed", seed);
        solver.set_params(&params);
        solver.from_string(smtlib::write(query, Style { forall, opaque: self == Engine::Opaque }));
        match solver.check() {
            SatResult::Unsat => Answer::Unsat,
            SatResult::Unknown => Answer::Unknown,
            SatResult::Sat => {
                let model = solver.get_model().and_then(|model| read(&model, query));
                model
                    .filter(|it| !forall.is_empty() || it.holds(query))
                    .map_or(Answer::Unknown, Answer::Sat)
            }
        }
    }
}

fn read(found: &z3::Model, query: Term<'_>) -> Option<Model> {
    let mut model = Model::default();
    for var in query.variables() {
        let (name, width) = (format!("v{}", var.variable()?), var.width());
        let word = |low: u32| {
            let piece = BV::new_const(name.as_str(), width).extract(width.min(low + 64) - 1, low);
            Some(u128::from(found.eval(&piece, true)?.as_u64()?) << low)
        };
        let bits = match width {
            1 => found.eval(&Bool::new_const(name.as_str()), true)?.as_bool()?.into(),
            2..=64 => word(0)?,
            _ => word(0)? | word(64)?,
        };
        model.set(var, bits);
    }
    Some(model)
}
