//! Lays the source of an earlier rule over that of a later one, as the matcher would over the IR.

use ops::Op;
use rules_dsl::reading::{Reading, readings};
use rules_dsl::rule::{NodeId, NodeKind, Rule};

/// The most ways of laying one source over another that are tried.
const MAX_OVERLAYS: usize = 64;

/// A node of the earlier rule, and the node of the later one that it lies on.
#[derive(Clone, Copy)]
pub(super) struct Contact {
    pub earlier: NodeId,
    pub later: NodeId,
    /// The instruction's first two operands are read in the other order.
    pub swapped: bool,
    /// The compare is read as its opposite.
    pub inverted: bool,
}

/// One way in which the shapes agree. A node that is named twice has two contacts. Whether the
/// constants, predicates, flags and types agree depends on the instance.
pub(super) type Overlay = Vec<Contact>;

pub(super) fn overlays(earlier: &Rule, later: &Rule) -> Vec<Overlay> {
    let root =
        Contact { earlier: earlier.root, later: later.root, swapped: false, inverted: false };
    let mut search = Search { earlier, later, readings: None, found: Vec::new(), budget: 4096 };
    search.extend(Vec::new(), vec![root]);
    search.found
}

struct Search<'a> {
    earlier: &'a Rule,
    later: &'a Rule,
    /// The earlier rule's, which few pairs need.
    readings: Option<Vec<Reading>>,
    found: Vec<Overlay>,
    budget: usize,
}

pub(super) fn is_number(kind: &NodeKind) -> bool {
    matches!(kind, NodeKind::Symbol | NodeKind::Const(_))
}

impl Search<'_> {
    fn extend(&mut self, mut done: Overlay, mut open: Vec<Contact>) {
        while let Some(contact) = open.pop() {
            let (mine, theirs) =
                (&self.earlier[contact.earlier].kind, &self.later[contact.later].kind);
            if let Some(first) = done.iter().find(|first| first.earlier == contact.earlier) {
                if first.later != contact.later
                    && !(is_number(theirs) && is_number(&self.later[first.later].kind))
                {
                    return;
                }
            } else if let (NodeKind::Inst(_), NodeKind::Inst(_)) = (mine, theirs) {
                return self.branch(contact, &done, &open);
            } else if !covers(mine, theirs) {
                return;
            }
            done.push(contact);
        }
        if self.found.len() < MAX_OVERLAYS {
            self.found.push(done);
        }
    }

    fn branch(&mut self, contact: Contact, done: &Overlay, open: &[Contact]) {
        let (earlier, later) = (self.earlier, self.later);
        let (NodeKind::Inst(mine), NodeKind::Inst(theirs)) =
            (&earlier[contact.earlier].kind, &later[contact.later].kind)
        else {
            return;
        };
        if mine.op != theirs.op || self.budget == 0 {
            return;
        }
        self.budget -= 1;
        let inverts = mine.op == Op::Select
            && self.readings.get_or_insert_with(|| readings(earlier))[contact.earlier.0].inverts;
        for turned in [false, true].into_iter().take(1 + usize::from(inverts || mine.op.commutes()))
        {
            let mut operands = theirs.operands.clone();
            if turned {
                operands.swap(1, if inverts { 2 } else { 0 });
            }
            let pairs = mine.operands.iter().zip(operands).enumerate();
            let next = pairs.map(|(at, (&earlier, later))| Contact {
                earlier,
                later,
                swapped: false,
                inverted: turned && inverts && at == 0,
            });
            let here = Contact { swapped: turned && !inverts, ..contact };
            self.extend([done, &[here][..]].concat(), open.iter().copied().chain(next).collect());
        }
    }
}

fn covers(mine: &NodeKind, theirs: &NodeKind) -> bool {
    match (mine, theirs) {
        (NodeKind::Input, _) => true,
        (NodeKind::Mask, _) => !matches!(theirs, NodeKind::Input | NodeKind::Inst(_)),
        (NodeKind::Poison, NodeKind::Poison) | (NodeKind::Undef, NodeKind::Undef) => true,
        (NodeKind::Vector(mine), NodeKind::Vector(theirs)) => mine.len() == theirs.len(),
        _ => is_number(mine) && is_number(theirs),
    }
}
