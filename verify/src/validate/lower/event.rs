//! What a function does besides computing: its calls, and its dealings with memory.
//!
//! Nothing is known of an event's result but that it is the same in both functions, if the events
//! before it were the same and its own operands are.

use super::{Lowerer, cast};
use crate::validate::graph::{FALSE, Graph, Id, Object, Shape};
use crate::validate::ir::{Inst, Promises, Renaming, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// A stack slot that lasts as long as the function.
    Slot,
    /// It changes nothing, so it may be dropped, or moved past others of its kind.
    Read,
    /// It must stay in its place.
    Write,
    /// So must this, and it may never return: what the source would do after it excuses nothing before.
    Barrier,
}

#[derive(Clone)]
pub struct Event<'m> {
    pub inst: &'m Inst<'m>,
    pub order: Order,
    /// All in which two events must agree, but for their operands.
    pub key: String,
    pub operands: Vec<Id>,
    /// What it promises, which a target may do only where the source does.
    pub promises: Vec<String>,
    /// The same, as attachments.
    pub metadata: Vec<(&'m str, &'m str)>,
    /// The operands that are metadata.
    pub named: Vec<&'m str>,
    pub result: Promises,
    pub never_returns: bool,
    pub is_convergent: bool,
    /// The bytes and the alignment of a plain load or store.
    pub access: Option<(u64, u64)>,
    pub slot: Option<Object>,
    /// The offset of a load in a constant table, the offsets of its entries, and their values.
    pub table: Option<(Id, Vec<u64>, Vec<Id>)>,
    /// Whether nothing more is known of it, so that a counterexample may have it give any result.
    pub is_free: bool,
}

impl<'m> Event<'m> {
    pub fn new(inst: &'m Inst<'m>, order: Order, key: String, operands: Vec<Id>) -> Event<'m> {
        let (promises, metadata, named, result) = Default::default();
        Event {
            inst,
            order,
            key,
            operands,
            promises,
            metadata,
            named,
            result,
            never_returns: false,
            is_convergent: false,
            access: None,
            slot: None,
            table: None,
            is_free: false,
        }
    }

    pub fn is_ordered(&self) -> bool {
        matches!(self.order, Order::Write | Order::Barrier)
    }

    /// The source cannot make a choice in the light of what an event does with it.
    pub fn fix_choices(&self, graph: &mut Graph<'_>) {
        graph.fix_choices(self.operands.iter().copied());
    }

    /// A new node for what it gives.
    pub fn input(&self, graph: &mut Graph<'_>) -> Id {
        if self.order == Order::Read && graph.side == crate::roles::Side::Source {
            self.fix_choices(graph);
        }
        match self.slot {
            Some(object) => graph.object(&self.inst.ty, object),
            None => graph.input(&self.inst.ty, self.result.no_undef && self.table.is_none()),
        }
    }

    /// Whether the target may do `new` where the source does this, if its operands are right.
    pub fn allows(
        &self,
        new: &Event<'m>,
        [source, target]: &[Lowerer<'m>; 2],
        renaming: &mut Renaming<'m>,
    ) -> bool {
        let mut same = |old, new| {
            source.function.module.same_metadata(old, target.function.module, new, renaming)
        };
        (self.order, &self.key, self.operands.len()) == (new.order, &new.key, new.operands.len())
            && self.slot.map(|it| it.align) <= new.slot.map(|it| it.align)
            && new.promises.iter().all(|promise| self.promises.contains(promise))
            && self.named.iter().zip(&new.named).all(|(old, new)| same(old, new))
            && new
                .metadata
                .iter()
                .all(|new| self.metadata.iter().any(|old| old.0 == new.0 && same(old.1, new.1)))
    }

    /// Its operands beside those of an event that it allows. What is stored is compared as bytes
    /// where the types differ.
    pub fn beside(&self, new: &Event<'m>, graph: &mut Graph<'_>) -> Vec<(Id, Id)> {
        let pair = |(&old, &new): (&Id, &Id)| match self.access {
            Some((size, _)) if graph[old].ty != graph[new].ty => {
                let bytes =
                    Ty::Vector { count: size as u32, scalable: false, element: Ty::Int(8).into() };
                (cast(graph, old, &bytes), cast(graph, new, &bytes))
            }
            _ => (old, new),
        };
        self.operands.iter().zip(&new.operands).map(pair).collect()
    }
}

impl<'m> Lowerer<'m> {
    /// The value of an event that has given `input`. Adds the checks that come after it.
    pub fn outcome(
        &self,
        graph: &mut Graph<'_>,
        event: &Event<'m>,
        input: Id,
        checks: &mut Vec<Id>,
    ) -> Id {
        let ty = &event.inst.ty;
        checks.extend(event.never_returns.then_some(FALSE));
        event.slot.iter().for_each(|slot| graph.align_object(input, slot.align));
        let mut value = cast(graph, input, ty);
        if let Some((offset, offsets, entries)) = &event.table {
            value = match offsets.iter().position(|&it| graph.bits(*offset) == Some(it.into())) {
                Some(at) => entries[at],
                None => graph.add(
                    Shape::Lookup(offsets[..].into()),
                    ty,
                    &[&[*offset, value], &entries[..]].concat(),
                ),
            };
        }
        self.promised(graph, value, &event.result, checks)
    }
}
