//! What part each node of a rule plays in its proof.

use ops::{Fact, Flags, Op};
use rules_dsl::rule::{Arg, Expr, ExprKind, Inst, NodeId, NodeKind, Rule};

/// The program before the rewrite, or after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Source,
    Target,
}

/// A rule, and what follows from its shape alone. The vectors are by node.
pub struct Roles<'r> {
    pub rule: &'r Rule,
    /// Source nodes that do not outlive the rewrite, so that their choices are the source's to make.
    dies: Vec<bool>,
    /// Source nodes whose being poison may do harm. For any other, a further flag only makes the
    /// source less defined, so a proof without it covers the rule with it.
    exposed: Vec<bool>,
}

impl<'r> Roles<'r> {
    pub fn new(rule: &'r Rule) -> Roles<'r> {
        let count = rule.nodes.len();
        let reused = rule.reached([rule.result]);

        let (mut dies, mut has_live_user) = (vec![false; count], vec![false; count]);
        for (id, node) in rule.source().rev() {
            let alone = rule.pre.iter().any(|it| it.expr.kind == ExprKind::OneUse(id));
            dies[id.0] = id == rule.root || alone && !reused[id.0] && !has_live_user[id.0];
            for operand in node.kind.operands() {
                has_live_user[operand.0] |= !dies[id.0];
            }
        }

        let mut roles = Roles { rule, dies, exposed: vec![] };
        let mut exposed = vec![rule.result];
        let ids = rule.source().map(|(id, _)| id);
        exposed.extend(ids.filter(|&id| roles.is_shared(id) && roles.is_freeze(id)));
        rule.visit(|expr| match &expr.kind {
            ExprKind::Analysis(_, value) | ExprKind::HasFlags(value, _) => exposed.push(*value),
            ExprKind::Fact(_, args) => args.iter().for_each(|arg| {
                if let Arg::Value(value) = arg {
                    exposed.push(*value);
                }
            }),
            _ => {}
        });
        roles.exposed = rule.reached(exposed);
        roles
    }

    pub fn inst(&self, id: NodeId) -> Option<&'r Inst> {
        if let NodeKind::Inst(inst) = &self.rule[id].kind { Some(inst) } else { None }
    }

    pub fn is_freeze(&self, id: NodeId) -> bool {
        self.inst(id).is_some_and(|inst| inst.op == Op::Freeze)
    }

    /// Whether a source node may have users that outlive the rewrite, and have seen its choices.
    pub fn is_shared(&self, id: NodeId) -> bool {
        id <= self.rule.root && !self.dies[id.0]
    }

    /// The flags that a source instruction may have, though the rule does not say so.
    pub fn unwritten_flags(&self, id: NodeId) -> Flags {
        self.inst(id).map_or(Flags::NONE, |it| it.op.flags() - it.flags)
    }

    /// Those of them that a proof must consider.
    pub fn relevant_flags(&self, id: NodeId) -> Flags {
        let kept =
            self.rule.target().filter_map(|(user, _)| self.inst(user)).flat_map(|it| &it.kept);
        let kept: Flags = kept.filter(|(_, from)| from.contains(&id)).map(|it| it.0).collect();
        let choices = if self.is_shared(id) { Flags::NSZ } else { Flags::NONE };
        self.unwritten_flags(id) & if self.exposed[id.0] { Flags::all() } else { kept | choices }
    }

    /// The flags that the rule sets and clears on a source instruction, as one side sees them.
    ///
    /// An instruction that loses `nsz` no longer changes a zero's sign, for any of its users. That
    /// was always open to it, so the source is taken to have chosen the same.
    pub fn edit(&self, id: NodeId, side: Side) -> (Flags, Flags) {
        let edits = self.rule.edits.iter().filter(|edit| edit.node == id);
        let (add, drop) =
            (edits.clone().map(|it| it.add).collect(), edits.map(|it| it.drop).collect());
        match side {
            Side::Target => (add, drop),
            Side::Source if self.is_shared(id) => (Flags::NONE, drop & Flags::NSZ),
            Side::Source => (Flags::NONE, Flags::NONE),
        }
    }

    /// The instructions of one side that nothing uses, but that may trap. Only a whole function
    /// has any.
    pub fn unused(&self, side: Side) -> Vec<NodeId> {
        let rule = self.rule;
        let mut is_used = vec![false; rule.nodes.len()];
        let operands = rule.nodes.iter().flat_map(|node| node.kind.operands());
        operands.chain([&rule.root, &rule.result]).for_each(|id| is_used[id.0] = true);
        let ids = (0..rule.nodes.len())
            .map(NodeId)
            .filter(|&id| (id > rule.root) == (side == Side::Target));
        ids.filter(|&id| !is_used[id.0] && self.inst(id).is_some()).collect()
    }

    /// Whether an instruction may have several results for the same operands.
    pub fn may_choose(&self, id: NodeId) -> bool {
        let is_loose = |op: Op| op.flags().contains(Flags::NSZ) || op.is_fixed_point();
        self.is_freeze(id) || self.inst(id).is_some_and(|inst| is_loose(inst.op))
    }

    /// Whether the source may be one fixed value of its choice, though the target is not. The target
    /// is then read twice, and both reads must agree with one run of the source.
    pub fn fixes_a_value(&self) -> bool {
        // Any other choice is made anew where it is made of undef, as it is if an input is undef.
        let varying = self.varying(&[]);
        let is_fixed = |id: NodeId| self.may_choose(id) && !varying[id.0];
        let fixes = |id| self.is_freeze(id) || varying[self.rule.result.0] && is_fixed(id);
        self.rule.source().any(|(id, _)| fixes(id) && !self.is_shared(id))
    }

    /// Whether two reads would be too few, given what varies. A source that picks anew among values
    /// which it has fixed can match any two reads, and yet not three. So can one that fixes which
    /// lanes are poison.
    pub fn must_choose_blind(&self, varying: &[bool]) -> bool {
        let moves_lanes = |id| self.inst(id).is_some_and(|it| it.op.crosses_lanes());
        self.fixes_a_value()
            && varying[self.rule.result.0]
            && (varying[self.rule.root.0] || self.rule.source().any(|(id, _)| moves_lanes(id)))
    }

    /// The inputs that the target may see in two ways if they are undef. Where it reads an input
    /// only once, the source can pick that same value every time, and undef adds nothing.
    pub fn read_twice(&self) -> Vec<NodeId> {
        let reads = self.reads(|_| 2);
        let inputs = self.rule.source().filter(|(_, node)| matches!(node.kind, NodeKind::Input));
        inputs.map(|(id, _)| id).filter(|id| reads[id.0] > 1).collect()
    }

    /// By node, how often the target reads it at most, given how many lanes each shuffle makes.
    pub fn reads(&self, lanes: impl Fn(NodeId) -> usize) -> Vec<usize> {
        let mut reads = vec![0; self.rule.nodes.len()];
        reads[self.rule.result.0] = 1 + usize::from(self.fixes_a_value());
        self.unused(Side::Target).iter().for_each(|id| reads[id.0] = 1);
        for (id, node) in self.rule.nodes.iter().enumerate().rev() {
            if self.is_freeze(NodeId(id)) {
                let is_inner = NodeId(id) < self.rule.root;
                reads[id] = usize::from(reads[id] > 0 || is_inner);
            }
            let times = if self.may_repeat_lanes(NodeId(id)) { lanes(NodeId(id)) } else { 1 };
            let through = reads[id].saturating_mul(times);
            for operand in node.kind.operands() {
                reads[operand.0] = reads[operand.0].saturating_add(through);
            }
        }
        reads
    }

    /// Whether a fact about a value is a whole clause of the precondition.
    pub fn requires(&self, fact: Fact, id: NodeId) -> bool {
        let clause = ExprKind::Fact(fact, vec![Arg::Value(id)]);
        self.rule.pre.iter().any(|it| it.expr.kind == clause)
    }

    /// Whether a node is a shuffle whose mask may name a lane twice.
    pub fn may_repeat_lanes(&self, id: NodeId) -> bool {
        let Some(inst) = self.inst(id).filter(|it| it.op == Op::ShuffleVector) else {
            return false;
        };
        let mask = inst.operands[2];
        let NodeKind::Vector(lanes) = &self.rule[mask].kind else {
            return !self.requires(Fact::Blend, mask);
        };
        let mut named = Vec::new();
        lanes.iter().any(|&lane| match self.rule[lane].kind {
            NodeKind::Poison => false,
            NodeKind::Const(Expr { kind: ExprKind::Int(at), .. }) if !named.contains(&at) => {
                named.push(at);
                false
            }
            _ => true,
        })
    }

    /// By node, whether two reads may differ when these inputs are undef.
    pub fn varying(&self, undef: &[NodeId]) -> Vec<bool> {
        let mut varying = Vec::new();
        for (node, id) in self.rule.nodes.iter().zip((0..).map(NodeId)) {
            let inherits =
                !self.is_freeze(id) && node.kind.operands().iter().any(|it| varying[it.0]);
            varying.push(inherits || undef.contains(&id) || matches!(node.kind, NodeKind::Undef));
        }
        varying
    }
}
