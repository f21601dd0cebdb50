//! Which blocks stand for which, and how the walk enters and leaves one.

use ops::Pred;
use rustc_hash::FxHashMap;

use super::facts::Scope;
use super::{Walk, unproved};
use crate::validate::graph::{FALSE, Id, Shape, TRUE};
use crate::validate::ir::{Block, Flow, Inst, Kind, Result, Ty, Value};
use crate::validate::{Pair, reasons};

/// The blocks that a block may go on to, given any constant that it branches on.
fn live_successors(block: &Block<'_>) -> Vec<usize> {
    let Inst { kind, operands, .. } = block.terminator();
    let taken = match (kind, operands.first().map(|it| &it.value)) {
        (Kind::Branch | Kind::Switch, Some(Value::Poison | Value::Undef)) => return vec![],
        (Kind::Branch, Some(Value::Bits(bits))) => usize::from(bits.is_empty()),
        (Kind::Switch, Some(Value::Bits(_))) => {
            operands.iter().rposition(|it| *it == operands[0]).unwrap_or(0)
        }
        _ => return block.successors.clone(),
    };
    vec![block.successors[taken]]
}

/// The source's block for each of the target's, and the flow through those of the target that can run.
pub fn correspond(pair: &Pair<'_>) -> Result<(Vec<usize>, Flow)> {
    let [old, new] = pair.functions.map(|it| &it.blocks);
    let flow = Flow::new(new.iter().map(live_successors).collect());
    let names: FxHashMap<_, _> =
        old.iter().enumerate().map(|(at, block)| (&block.name, at)).collect();
    let by_name = new.iter().map(|block| names.get(&block.name).copied()).collect();
    let fits = |blocks: &Vec<usize>| {
        let has_edge = |from: usize, to: usize| old[blocks[from]].successors.contains(&blocks[to]);
        blocks[0] == 0
            && flow
                .order
                .iter()
                .all(|&to| flow.predecessors[to].iter().all(|&from| has_edge(from, to)))
    };
    match [by_name, (old.len() == new.len()).then(|| (0..new.len()).collect())]
        .into_iter()
        .flatten()
        .find(fits)
    {
        Some(blocks) => Ok((blocks, flow)),
        None => Err(unproved(
            &pair.functions[1].name,
            "it has loops or is large, and its two versions have different blocks",
        )),
    }
}

impl<'a> Walk<'a> {
    /// Gives the phis their values. Says whether the source can get here.
    pub(super) fn enter(&mut self) -> Result<bool> {
        let (block, flow) = (self.here.block, self.flow);
        let earlier = flow.predecessors[block].iter().filter(|&&from| !flow.goes_back(from, block));
        let ways: Vec<_> = earlier
            .map(|&from| (from, self.edges[&(from, block)]))
            .filter(|it| !self.facts.knows(it.1, FALSE))
            .collect();
        // A cycle with two entrances may be entered from a block that comes later.
        let is_closed = flow.predecessors[block]
            .iter()
            .all(|&from| !flow.goes_back(from, block) || flow.dominates(block, from));
        self.scope = match ways[..] {
            _ if block == 0 => return Ok(true),
            [] if is_closed => return Ok(false),
            [(_, scope)] if is_closed => scope,
            _ => self.ends[flow.parent[block]],
        };
        if flow.is_header(block) {
            return self
                .enter_loop(ways.first().filter(|_| ways.len() == 1 && is_closed).map(|it| it.0))
                .map(|()| true);
        }
        let (word, mut conditions) = (Ty::Int(ways.len().ilog2() + 1), Vec::new());
        let way = self.graph.input(&word, true);
        for at in 0..ways.len() {
            let number = self.graph.number(&word, at as u128);
            conditions.push(self.graph.compare(
                if at + 1 < ways.len() { Pred::EQ } else { Pred::UGE },
                way,
                number,
            ));
        }
        self.joins.insert(
            conditions[0],
            conditions.iter().copied().zip(ways.iter().map(|it| it.1)).collect(),
        );
        let new = self.target().function.blocks[block].phis();
        let old = self.here.insts[..self.here.done].iter().map(|phi| (phi, 0));
        for (phi, side) in old.chain(new.clone().map(|phi| (phi, 1))) {
            let mut cases = Vec::new();
            for (&(from, _), &condition) in ways.iter().zip(&conditions) {
                cases.push((condition, self.incoming(phi, side, from)?));
            }
            let (last, others) = (cases[cases.len() - 1].1, &cases[..cases.len() - 1]);
            let value = self.graph.choose(others, last);
            let value = self.pair.sides[side].merged(&mut self.graph, phi, value);
            phi.result
                .into_iter()
                .for_each(|local| [&mut self.old, &mut self.new][side][local] = Some(value));
        }
        for phi in new {
            if let (Some(place), Some(value)) =
                (self.namesake(phi), phi.result.and_then(|it| self.new[it]))
            {
                self.advance(place + 1)?;
                self.take_lemma(place, value);
            }
        }
        Ok(true)
    }

    /// What enters a phi of one side from a block.
    pub(super) fn incoming(&mut self, phi: &Inst<'a>, side: usize, from: usize) -> Result<Id> {
        let Some(operand) = phi.incoming([self.blocks[from], from][side]) else {
            return Err(unproved(&self.target().function.name, "a phi lacks a value"));
        };
        self.pair.sides[side].operand(&mut self.graph, [&self.old, &self.new][side], operand)
    }

    /// Takes a terminator of the target that is no event. Says whether the source can still be running.
    pub(super) fn leave(&mut self, new: &'a Inst<'a>) -> Result<bool> {
        let (is_done, old) =
            (self.advance(usize::MAX)?.is_none(), &self.here.insts[self.here.done]);
        let (mut facts, mut checks) = (Vec::new(), Vec::new());
        match (&old.kind, &new.kind) {
            (Kind::Return, Kind::Return) if is_done => {
                let old = self.source().returned(&mut self.graph, &self.old, old, &mut facts)?;
                let value = self.target().returned(&mut self.graph, &self.new, new, &mut checks)?;
                self.learn(facts);
                self.here.goals.push((old, value, new.span.clone()));
                self.require(checks, &new.span);
                self.settle().map(|()| true)
            }
            (Kind::Branch | Kind::Switch, Kind::Branch | Kind::Switch) if is_done => {
                self.branch(old, new).map(|()| true)
            }
            _ => self.excuse(new),
        }
    }

    fn branch(&mut self, old: &Inst<'a>, new: &Inst<'a>) -> Result<()> {
        let (block, mut facts, mut checks) = (self.here.block, Vec::new(), Vec::new());
        let ours =
            self.source().exits(&mut self.graph, &self.old, self.blocks[block], &mut facts)?;
        let theirs = self.target().exits(&mut self.graph, &self.new, block, &mut checks)?;
        for &(to, taken) in &ours {
            if self.source().function.blocks[to]
                .insts
                .iter()
                .find(|it| !matches!(it.kind, Kind::Phi(..)))
                .is_some_and(|it| it.kind == Kind::Unreachable)
            {
                facts.push(self.graph.not(taken));
            }
        }
        self.learn(facts);
        let live = live_successors(&self.target().function.blocks[block]);
        let ours_to =
            |to: usize| ours.iter().find(|it| it.0 == self.blocks[to]).map_or(FALSE, |it| it.1);
        let edges: Vec<_> = theirs
            .iter()
            .filter(|it| live.contains(&it.0))
            .map(|&(to, taken)| (to, ours_to(to), taken))
            .collect();
        let successors = |side: usize, block: usize| {
            self.pair.functions[side].blocks[block].successors.iter().copied()
        };
        let is_alike = old.kind == new.kind
            && old.operands.get(1..) == new.operands.get(1..)
            && successors(0, self.blocks[block]).eq(successors(1, block).map(|it| self.blocks[it]));
        let subjects = match (old.operands.first(), new.operands.first()) {
            (Some(old), Some(new)) if old.ty == new.ty => Some([
                self.source().operand(&mut self.graph, &self.old, old)?,
                self.target().operand(&mut self.graph, &self.new, new)?,
            ]),
            _ => None,
        };
        // One goal does for all the edges, if the cases are the same or there are only two.
        let goal = match (subjects, &edges[..]) {
            (_, &[(_, old, _)]) if new.operands.is_empty() || live.len() < theirs.len() => {
                Some([old, TRUE])
            }
            (Some(subjects), _) if is_alike => Some(subjects),
            (_, &[(_, old, taken), _]) if new.kind == Kind::Branch && ours.len() == 2 => {
                Some([old, taken])
            }
            _ => None,
        };
        if let Some([old, taken]) = goal {
            self.here.goals.push((old, taken, new.span.clone()));
            self.settle()?;
            // The source branches on it, so it is well defined, and so is what refines it.
            self.learn(checks);
        } else {
            self.require(checks, &new.span);
            self.settle()?;
            for &(_, old, taken) in &edges {
                let [old, taken] = [old, taken].map(|it| self.graph.wrap(Shape::Settle, it));
                if !self.refines(old, taken) {
                    return Err(self.failure(&new.span, reasons::OPERAND));
                }
            }
        }
        self.ends[block] = self.scope;
        for (to, old, taken) in edges {
            let scope = [old, taken]
                .into_iter()
                .filter(|&it| it != TRUE)
                .fold(self.scope, |scope, it| self.facts.add(scope, it));
            self.edges.insert((block, to), scope);
        }
        Ok(())
    }

    /// After an `invoke` or its like. What is known of its result holds only where it returns.
    pub(super) fn leave_by_event(&mut self, inst: &Inst<'a>, before: Scope) -> Result<()> {
        let block = self.here.block;
        let (old, new) = (
            &self.source().function.blocks[self.blocks[block]],
            &self.target().function.blocks[block],
        );
        if !new.successors.iter().map(|&it| self.blocks[it]).eq(old.successors.iter().copied()) {
            return Err(unproved(&inst.span, reasons::OPERAND));
        }
        self.ends[block] = before;
        for (at, &to) in new.successors.iter().enumerate() {
            self.edges.insert((block, to), if at == 0 { self.scope } else { before });
        }
        Ok(())
    }
}
