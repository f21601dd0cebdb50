//! What a rule needs of each value of its source.

use ops::{Fact, Flags, Op, Slot};
use rules_dsl::rule::{Arg, Expr, ExprKind, NodeId, NodeKind, Rule, ScalarId, ShapeId};

/// How many instructions deep the value of a node is computed.
const DEPTH: u32 = 5;

/// Which constants make sense for a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Any,
    /// Less than the width of this type.
    Below(ScalarId),
    /// A lane of this shape.
    Lane(ShapeId),
    /// The size of what a `gep` indexes.
    Scale,
}

/// The lists are by source node.
pub(super) struct Survey<'a> {
    pub rule: &'a Rule,
    pub roles: Vec<Role>,
    /// It must be one constant throughout.
    pub immediate: Vec<bool>,
    /// It is an input under a value that the precondition asks about.
    pub asked: Vec<bool>,
    /// It is an input of which the precondition asks whether it is a constant.
    pub may_be_constant: Vec<bool>,
    /// The precondition asks whether it has one use.
    pub may_be_shared: Vec<bool>,
    /// It is under an instruction that must be free.
    pub freed: Vec<bool>,
    /// Its value in a lane, with inputs as symbols, if the precondition asks about it.
    pub meanings: Vec<Option<Expr>>,
    /// The facts that are asked of values.
    pub facts: Vec<(Fact, Vec<NodeId>)>,
    /// The constants of both sides, which must be defined.
    pub computed: Vec<&'a Expr>,
}

impl<'a> Survey<'a> {
    pub fn of(rule: &'a Rule) -> Survey<'a> {
        let count = rule.nodes.len();
        let mut survey = Survey {
            rule,
            roles: vec![Role::Any; count],
            immediate: vec![false; count],
            asked: vec![false; count],
            may_be_constant: vec![false; count],
            may_be_shared: vec![false; count],
            freed: vec![false; count],
            meanings: vec![None; count],
            facts: Vec::new(),
            computed: Vec::new(),
        };
        rule.pre.iter().for_each(|clause| survey.note_questions(&clause.expr));
        for node in &rule.nodes {
            if let NodeKind::Const(expr) = &node.kind {
                survey.note_questions(expr);
                survey.computed.extend((!matches!(expr.kind, ExprKind::Int(_))).then_some(expr));
            }
        }
        for (at, node) in rule.nodes.iter().enumerate().rev() {
            let NodeKind::Inst(inst) = &node.kind else { continue };
            for operand in &inst.operands {
                survey.asked[operand.0] |= survey.asked[at];
                survey.freed[operand.0] |= survey.freed[at] || inst.free;
            }
            if at <= rule.root.0 {
                survey.note_roles(inst.op, &inst.operands);
            }
        }
        for (asked, node) in survey.asked.iter_mut().zip(&rule.nodes) {
            *asked &= matches!(node.kind, NodeKind::Input);
        }
        survey
    }

    /// Whether the precondition asks this of a node.
    pub fn asks(&self, fact: Fact, id: NodeId) -> bool {
        self.facts.iter().any(|(asked, of)| *asked == fact && of.contains(&id))
    }

    fn note_roles(&mut self, op: Op, operands: &[NodeId]) {
        let first = self.rule[operands[0]].ty;
        let slots = op.signature().map_or(&[][..], |signature| signature.operands);
        for (place, (operand, slot)) in operands.iter().zip(slots).enumerate() {
            self.immediate[operand.0] |=
                matches!(slot, Slot::Immediate(_) | Slot::Offset | Slot::Mask);
            self.roles[operand.0] = match (op, place, slot) {
                (Op::Shl | Op::LShr | Op::AShr | Op::UShlSat | Op::SShlSat, 1, _)
                | (Op::FShl | Op::FShr, 2, _)
                | (_, _, Slot::Immediate(32)) => Role::Below(first.scalar),
                (_, _, Slot::Index) => Role::Lane(first.shape),
                (Op::Gep, 2, _) => Role::Scale,
                _ => continue,
            };
        }
    }

    fn note_questions(&mut self, expr: &Expr) {
        expr.children().for_each(|child| self.note_questions(child));
        let mut about = Vec::new();
        match &expr.kind {
            ExprKind::Analysis(_, id) => about.push(*id),
            ExprKind::IsConstant(id) => self.may_be_constant[id.0] = true,
            ExprKind::OneUse(id) => self.may_be_shared[id.0] = true,
            ExprKind::Fact(fact, args) => {
                let value = |arg: &Arg| if let Arg::Value(id) = arg { Some(*id) } else { None };
                about.extend(args.iter().filter_map(value));
                self.facts.push((*fact, about.clone()));
                if matches!(fact, Fact::NotPoison | Fact::NotUndef | Fact::Splat | Fact::Blend) {
                    return;
                }
            }
            _ => {}
        }
        for id in about {
            self.asked[id.0] = true;
            self.meanings[id.0] = self.meaning(id, DEPTH);
        }
    }

    fn meaning(&self, id: NodeId, depth: u32) -> Option<Expr> {
        let node = &self.rule[id];
        let kind = match &node.kind {
            _ if node.ty.pair => return None,
            NodeKind::Input | NodeKind::Symbol => ExprKind::Symbol(id),
            NodeKind::Const(expr) => expr.kind.clone(),
            NodeKind::Inst(inst) if depth > 0 && !inst.op.crosses_lanes() && inst.op != Op::Gep => {
                let args = inst.operands.iter().map(|&operand| self.meaning(operand, depth - 1));
                let (pred, flags) = (inst.pred.clone(), inst.flags - Flags::NSZ);
                ExprKind::Apply { op: inst.op, pred, flags, args: args.collect::<Option<_>>()? }
            }
            _ => return None,
        };
        Some(Expr { ty: node.ty.scalar, kind })
    }
}
