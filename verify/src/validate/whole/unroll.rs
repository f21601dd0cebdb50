//! One function as nodes, with a condition for reaching each copy of each block.

use std::collections::BTreeMap;

use ops::{Flags, Lane, Op};
use rules_dsl::rule::Span;
use rustc_hash::FxHashMap;

use super::events::Happening;
use super::{About, Both, Weight};
use crate::roles::Side;
use crate::validate::graph::{FALSE, Graph, Id, Shape, TRUE};
use crate::validate::ir::{Inst, Kind, Result, Ty, Value};
use crate::validate::lower::{Lowerer, Step};
use crate::validate::query::Goal;

/// The most instructions, over all copies.
const MAX_STEPS: usize = 1500;

/// The type of a count of events.
pub const COUNT: Ty = Ty::Int(12);

/// What a run passes, and when it does.
pub enum Sight<'a> {
    Block(&'a str),
    Value(&'a str, Id),
}

pub struct Run<'a> {
    /// The source's checks.
    pub facts: Vec<Id>,
    pub events: Vec<Happening<'a>>,
    /// The source's choices that an ordered event shows, each with how many checks came before that.
    pub shown: FxHashMap<Id, usize>,
    /// Each `ret`: when it is reached, its value, the ordered events before it, and where it is.
    pub returns: Vec<(Id, Id, Id, Span)>,
    /// When it goes on past the unrolling.
    pub is_cut: Id,
    pub trace: Vec<(Id, Sight<'a>)>,
    /// When it does something that a counterexample may not rest on, and where.
    pub vague: Vec<(Id, Span)>,
}

impl Default for Run<'_> {
    fn default() -> Self {
        Run {
            facts: vec![],
            events: vec![],
            shown: FxHashMap::default(),
            returns: vec![],
            is_cut: FALSE,
            trace: vec![],
            vague: vec![],
        }
    }
}

#[derive(Clone)]
pub struct State {
    pub reach: Id,
    /// How many ordered events there have been.
    pub count: Id,
    /// By local, its value; or for a variable, its contents.
    pub env: Vec<Option<Id>>,
    /// The address and the value of the last ordered event, if that was a store.
    pub stored: Option<(Id, Id)>,
}

/// The stack slots that are only loaded and stored whole, and so are just variables, with their types.
/// A source's may have a lifetime: taking one as more defined than it is only asks more of the target.
fn variables<'a>(lowerer: &Lowerer<'a>) -> FxHashMap<usize, (&'a Ty, u64)> {
    let Lowerer { function, side, prologue, .. } = *lowerer;
    let slot = |inst: &'a Inst<'a>| match &inst.kind {
        Kind::Alloca(align, ty) if inst.operands.iter().all(|it| it.number() == Some(1)) => {
            Some((inst.result?, (ty, *align)))
        }
        _ => None,
    };
    let mut slots: FxHashMap<_, _> = prologue.iter().filter_map(slot).collect();
    for (inst, (at, operand)) in
        function.insts().flat_map(|inst| inst.operands.iter().enumerate().map(move |it| (inst, it)))
    {
        let Value::Local(local) = operand.value else { continue };
        let Some(&(ty, most)) = slots.get(&local) else { continue };
        // A tag could only make the source less defined, but the target too.
        let is_bare = inst.metadata.iter().all(|it| it.0 == "!tbaa" && side == Side::Source);
        let is_whole = match inst.kind {
            Kind::Load(align) => inst.ty == *ty && align <= most && is_bare,
            Kind::Store(align) => at == 0 && inst.operands[1].ty == *ty && align <= most && is_bare,
            _ => {
                side == Side::Source
                    && matches!(inst.intrinsic(), Some("lifetime.start" | "lifetime.end"))
            }
        };
        if !is_whole || ty.lanes().is_some() && ty.width() % 8 != 0 {
            slots.remove(&local);
        }
    }
    slots
}

/// The state after a join.
fn merge(graph: &mut Graph<'_>, mut ways: Vec<State>) -> Option<State> {
    let last = ways.pop()?;
    let mut choose = |value: &dyn Fn(&State) -> Option<Id>| {
        let cases =
            ways.iter().map(|way| Some((way.reach, value(way)?))).collect::<Option<Vec<_>>>()?;
        Some(graph.choose(&cases, value(&last)?))
    };
    let (count, env) = (
        choose(&|it| Some(it.count))?,
        (0..last.env.len()).map(|at| choose(&|it| it.env[at])).collect(),
    );
    let stored = last.stored.filter(|_| ways.iter().all(|way| way.stored == last.stored));
    Some(State {
        reach: ways.iter().rfold(last.reach, |any, way| either(graph, way.reach, any)),
        count,
        env,
        stored,
    })
}

/// The two arms of a branch are together reached when the branch is.
fn either(graph: &mut Graph<'_>, a: Id, b: Id) -> Id {
    let parts = |id: Id| {
        Some(graph[id].operands.clone())
            .filter(|_| graph[id].shape == Shape::Op(Op::And.with(Flags::NONE)))
    };
    match (parts(a), parts(b)) {
        (Some(a), Some(b)) if a[0] == b[0] => {
            let any = graph.or(a[1], b[1]);
            graph.and(a[0], any)
        }
        _ => graph.or(a, b),
    }
}

impl<'a> Both<'a> {
    /// Adds checks that are made in a state.
    pub(super) fn check(&mut self, side: Side, reach: Id, checks: Vec<Id>, span: &Span) {
        for check in checks {
            let (fact, facts) = (self.graph.implies(reach, check), &mut self.runs[0].facts);
            match side {
                _ if fact == TRUE || facts.contains(&fact) || facts.contains(&check) => {}
                Side::Source => facts.push(fact),
                Side::Target => self.claim(
                    Goal { guard: reach, old: TRUE, new: check },
                    About::Behaviour,
                    Weight::Real,
                    (side, span),
                ),
            }
        }
    }

    /// Says whether the function is small enough.
    pub(super) fn unroll(&mut self, side: Side, rounds: usize) -> Result<bool> {
        let (lowerer, mut checks) = (&self.pair.sides[side as usize], Vec::new());
        let (function, env) =
            (lowerer.function, lowerer.enter(&mut self.graph, &self.arguments, &mut checks));
        self.check(side, TRUE, checks, &function.name);
        let flow = &function.flow;
        let (variables, mut steps) = (variables(&self.pair.sides[side as usize]), 0);
        let start = State { reach: TRUE, count: self.graph.number(&COUNT, 0), env, stored: None };
        let mut waiting = BTreeMap::from([((0, 0), vec![start])]);
        for (round, &block) in
            (0..=rounds).flat_map(|round| flow.order.iter().map(move |block| (round, block)))
        {
            let Some(mut state) =
                waiting.remove(&(round, block)).and_then(|ways| merge(&mut self.graph, ways))
            else {
                continue;
            };
            let body = &function.blocks[block];
            steps += body.insts.len();
            if steps > MAX_STEPS {
                return Ok(false);
            }
            self.runs[side as usize].trace.push((state.reach, Sight::Block(&body.name)));
            let mut exits = Vec::new();
            for inst in &body.insts {
                exits = self.instruction(side, (block, inst), &variables, &mut state)?;
            }
            for (to, reach) in exits.into_iter().filter(|it| it.1 != FALSE) {
                let (mut next, round) = (
                    State { reach, ..state.clone() },
                    round + usize::from(flow.goes_back(block, to)),
                );
                for phi in function.blocks[to].phis() {
                    if let (Some(local), Some(operand)) = (phi.result, phi.incoming(block)) {
                        next.env[local] =
                            Some(lowerer.operand(&mut self.graph, &state.env, operand)?);
                    }
                }
                if round > rounds {
                    let run = &mut self.runs[side as usize];
                    run.is_cut = self.graph.or(run.is_cut, reach);
                }
                waiting.entry((round, to)).or_default().push(next);
            }
        }
        Ok(true)
    }

    /// Runs an instruction. If it ends its block, gives each block that comes next, and when.
    fn instruction(
        &mut self,
        side: Side,
        (block, inst): (usize, &'a Inst<'a>),
        variables: &FxHashMap<usize, (&Ty, u64)>,
        state: &mut State,
    ) -> Result<Vec<(usize, Id)>> {
        let (lowerer, graph, mut checks, mut exits) =
            (&self.pair.sides[side as usize], &mut self.graph, Vec::new(), Vec::new());
        let is_marker = matches!(inst.intrinsic(), Some("lifetime.start" | "lifetime.end"));
        let variable =
            inst.operands.iter().take(1 + usize::from(is_marker)).find_map(|it| match it.value {
                Value::Local(local) => variables.get(&local).map(|it| (local, it.0)),
                _ => None,
            });
        let value = match (&inst.kind, variable) {
            (Kind::Alloca(_, ty), _)
                if let Some(local) = inst.result.filter(|it| variables.contains_key(it)) =>
            {
                let is_dead = lowerer.dead_at_first.contains(&local);
                let lane = if is_dead { Lane::Poison } else { Lane::Undef };
                state.env[local] = Some(graph.add(Shape::Const(lane), ty, &[]));
                return Ok(exits);
            }
            (Kind::Load(_), Some((local, _))) => state.env[local],
            (_, Some((local, ty))) => {
                state.env[local] = Some(match inst.intrinsic() {
                    Some(marker) => graph.add(
                        Shape::Const(if marker.ends_with("start") {
                            Lane::Undef
                        } else {
                            Lane::Poison
                        }),
                        ty,
                        &[],
                    ),
                    None => lowerer.operand(graph, &state.env, &inst.operands[1])?,
                });
                None
            }
            (Kind::Phi(..), _) => inst
                .result
                .and_then(|it| state.env[it])
                .map(|value| lowerer.merged(graph, inst, value)),
            (Kind::Unreachable, _) => {
                checks.push(FALSE);
                None
            }
            (Kind::Return, _) => {
                let value = lowerer.returned(graph, &state.env, inst, &mut checks)?;
                self.runs[side as usize].returns.push((
                    state.reach,
                    value,
                    state.count,
                    inst.span.clone(),
                ));
                None
            }
            (Kind::Branch | Kind::Switch, _) => {
                exits = lowerer.exits(graph, &state.env, block, &mut checks)?;
                let settled: Vec<_> =
                    exits.iter().map(|it| graph.wrap(Shape::Settle, it.1)).collect();
                for (at, exit) in exits.iter_mut().enumerate() {
                    let taken = if (at, settled.len()) == (1, 2) {
                        graph.not(settled[0])
                    } else {
                        settled[at]
                    };
                    exit.1 = graph.and(state.reach, taken);
                }
                None
            }
            _ => match lowerer.step(graph, &state.env, inst, &mut checks)? {
                Step::Value(value) => value,
                Step::Event(event) => {
                    self.check(side, state.reach, std::mem::take(&mut checks), &inst.span);
                    let body = &lowerer.function.blocks[block];
                    let successors = if std::ptr::eq(inst, body.terminator()) {
                        &body.successors[..]
                    } else {
                        &[]
                    };
                    let (before, input, way) = self.happen(side, &event, state);
                    // Each way on has a number, and any other number is an event that does not return.
                    for (at, &to) in successors.iter().enumerate() {
                        let is_taken = self.goes(way, at);
                        exits.push((to, self.graph.and(before, is_taken)));
                    }
                    Some(lowerer.outcome(&mut self.graph, &event, input, &mut checks))
                }
            },
        };
        self.check(side, state.reach, checks, &inst.span);
        if let (Some(local), Some(value)) = (inst.result, value) {
            state.env[local] = Some(value);
            self.runs[side as usize]
                .trace
                .push((state.reach, Sight::Value(&lowerer.function.locals[local], value)));
        }
        Ok(exits)
    }
}
