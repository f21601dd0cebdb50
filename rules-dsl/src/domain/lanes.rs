//! When a proof for short vectors is a proof for vectors of every length.

use ops::{Lanes, Op};

use crate::rule::{ExprKind, Node, NodeId, NodeKind, Rule, Shape};

impl Rule {
    /// Whether the rule is right at every length, scalable or not, if it is right at lengths 1 and 2.
    ///
    /// That is so if a lane of the result depends only on that lane, its mirror image and scalars.
    /// Those two lanes of a counterexample are then a counterexample by themselves, unless the
    /// source may choose a scalar: it could choose one way for these lanes and another for those.
    pub fn holds_at_any_length(&self) -> bool {
        if self.types.lanewise {
            return true;
        }
        let scalar = Shape::Exactly(Lanes::SCALAR);
        let mut counts_lanes = false;
        self.visit(|expr| counts_lanes |= matches!(expr.kind, ExprKind::Lanes(_)));
        let mixes_lanes = |node: &Node| match &node.kind {
            NodeKind::Inst(inst) if inst.op == Op::BitCast => {
                self[inst.operands[0]].ty.shape != node.ty.shape
            }
            NodeKind::Inst(inst) => inst.op.crosses_lanes() && inst.op != Op::Reverse,
            kind => matches!(kind, NodeKind::Vector(_) | NodeKind::Mask),
        };
        // Reading an undef input is a choice too, which matters if the target sees it in two ways.
        let freezes = self.source().any(|(_, node)| is_freeze(node));
        let reads = self.reads_by_target();
        let chooses = |(id, node): (NodeId, &Node)| match node.kind {
            NodeKind::Input => freezes || reads[id.0] > 1,
            NodeKind::Inst(_) => {
                is_freeze(node) || self.types.scalars[node.ty.scalar.0].floats != 0
            }
            NodeKind::Undef => true,
            _ => false,
        };
        let mut scalars =
            self.source().filter(|(_, it)| self.types.shapes[it.ty.shape.0] == scalar);
        self.types.shapes.iter().filter(|&&shape| shape != scalar).count() <= 1
            && !counts_lanes
            && !self.nodes.iter().any(mixes_lanes)
            && !scalars.any(chooses)
    }

    /// By node, along how many paths the target's own instructions and its result reach it, up to 2.
    fn reads_by_target(&self) -> Vec<u8> {
        let mut reads = vec![0; self.nodes.len()];
        reads[self.result.0] = 1;
        for (id, node) in self.nodes.iter().enumerate().rev() {
            let own = reads[id].max(u8::from(id > self.root.0));
            node.kind.operands().iter().for_each(|it| reads[it.0] = (reads[it.0] + own).min(2));
        }
        reads
    }
}

fn is_freeze(node: &Node) -> bool {
    matches!(&node.kind, NodeKind::Inst(inst) if inst.op == Op::Freeze)
}
