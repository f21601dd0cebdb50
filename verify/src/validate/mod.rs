//! Translation validation: whether one whole function refines another.
//!
//! `ir` reads both, and `lower` puts their values in one `graph`. `lockstep` proves a pair that has the
//! same blocks, one small `query` at a time. `whole` asks of any other, or of one that is not proved so,
//! all at once; only it can find a `case` against the pair.

mod aim;
mod case;
mod formula;
mod graph;
mod interface;
pub mod ir;
pub mod jobs;
mod licences;
mod lockstep;
mod lower;
mod query;
mod reasons;
mod whole;

use ops::Op;
use rules_dsl::rule::Span;

use crate::roles::Side;
use crate::solve::{Engines, Limits};
use graph::{Graph, Id};
use ir::{Cause, Function, Inst, Kind, Obstacle, Result, Ty};
use lower::Lowerer;

/// The values of `vscale` that are searched for a counterexample. The first few stand for all, where
/// lanes do not mix.
const VSCALES: [u32; 6] = [1, 2, 3, 4, 8, 16];

pub enum Outcome {
    Proved,
    Refuted(Refutation),
}

/// A counterexample, which points into the target.
pub struct Refutation {
    pub title: String,
    pub span: Span,
    pub label: String,
    pub notes: Vec<(&'static str, String)>,
}

struct Pair<'a> {
    functions: [&'a Function<'a>; 2],
    sides: [Lowerer<'a>; 2],
    /// Whether values that have only numbers seem to have kept them.
    keeps_names: bool,
    /// Why no difference can count against it.
    leeway: Option<String>,
    engines: &'a Engines,
    limits: Limits,
}

impl<'a> Pair<'a> {
    fn graph(&self, vscale: u32) -> Graph<'a> {
        let source = self.functions[0];
        Graph::new(&source.module.layout, vscale, source.signature.has("null_pointer_is_valid"))
    }

    fn arguments(&self, graph: &mut Graph<'_>) -> Vec<Id> {
        self.functions[0]
            .signature
            .parameters
            .iter()
            .map(|(ty, promises)| graph.input(ty, promises.no_undef))
            .collect()
    }
}

/// Whether the second function refines the first, and the argument if it does.
pub fn check<'a>(
    functions: [&'a Function<'a>; 2],
    engines: &'a Engines,
    limits: Limits,
) -> Result<(Outcome, &'static str)> {
    interface::check_calling(functions)?;
    licences::check(functions)?;
    let [old, new] = functions.map(|it| it.blocks.iter().map(|it| &it.name).collect::<Vec<_>>());
    let pair = Pair {
        functions,
        sides: Lowerer::both(functions),
        keeps_names: old == new,
        leeway: interface::leeway(functions[0]),
        engines,
        limits,
    };
    let (needed, mixer) = vscales(functions);
    let mut argument = "block by block";
    for &vscale in &VSCALES[..needed] {
        let Err(first) = lockstep::prove(&pair, vscale) else { continue };
        if first.cause != Cause::Unproved {
            return Err(first);
        }
        match whole::check(&pair, vscale) {
            Ok(Outcome::Proved) => argument = "on every path",
            Ok(refuted) => return Ok((refuted, "")),
            Err(second) => {
                return Err(if [reasons::LARGE, reasons::LATE].contains(&second.title.as_str()) {
                    first
                } else {
                    second
                });
            }
        }
    }
    if let Some(obstacle) = mixer.filter(|_| !are_alike(functions)) {
        return Err(obstacle);
    }
    interface::check_promises(functions).map(|()| (Outcome::Proved, argument))
}

/// Whether two functions say the same, so that no `vscale` could tell them apart.
fn are_alike([old, new]: [&Function<'_>; 2]) -> bool {
    let is_same = |(a, b): (&Inst<'_>, &Inst<'_>)| {
        (&a.kind, &a.ty, &a.operands, a.result) == (&b.kind, &b.ty, &b.operands, b.result)
            && b.metadata.is_empty()
    };
    let flow = |it: &Function<'_>| {
        Vec::from_iter(it.blocks.iter().map(|it| (it.insts.len(), it.successors.clone())))
    };
    old.signature == new.signature
        && flow(old) == flow(new)
        && old.insts().zip(new.insts()).all(is_same)
}

/// How many of [`VSCALES`] must be checked, and what keeps those from standing for all.
///
/// A lane may depend on the same lane, its mirror image, scalars, and lanes that are there at any
/// `vscale`. Those few lanes of a counterexample are then one too.
fn vscales(functions: [&Function<'_>; 2]) -> (usize, Option<Obstacle>) {
    let mut needed =
        if functions[0].signature.parameters.iter().any(|it| it.0.is_scalable()) { 2 } else { 1 };
    for (function, side) in functions.into_iter().zip([Side::Source, Side::Target]) {
        for inst in function.insts() {
            let mut types = inst.operands.iter().map(|it| &it.ty).chain([&inst.ty]);
            let Some(least) =
                types.find(|it| it.is_scalable()).map(|it: &Ty| it.lanes().map_or(0, |it| it.0))
            else {
                continue;
            };
            let is_fixed = |at: usize| {
                inst.operands.get(at).and_then(|it| it.number()).is_some_and(|it| it < least.into())
            };
            let mixes = match inst.op().map(|it| it.0) {
                Some(Op::ExtractElement) => !is_fixed(1),
                Some(Op::InsertElement) => !is_fixed(2),
                Some(Op::BitCast) => inst.ty.lanes() != inst.operands[0].ty.lanes(),
                Some(op) => op.reduced().is_some(),
                None => matches!(inst.kind, Kind::Alloca(..)),
            };
            if mixes {
                let title =
                    "it mixes the lanes of scalable vectors, so no search covers every `vscale`";
                return (
                    VSCALES.len(),
                    Some(Obstacle::new(Cause::Unproved, inst.span.clone(), title).on(side)),
                );
            }
            needed =
                needed.max(if inst.op().is_some_and(|it| it.0 == Op::Reverse) { 4 } else { 2 });
        }
    }
    (needed, None)
}
