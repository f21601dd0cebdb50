//! The typed, normalised form of a rule: the one form that is proved, compiled and interpreted.

use std::ops::{Index, Range};

use ops::{Analysis, Contract, Fact, Flags, Lanes, Op, Pred, PredFn, PredSet, Type, TypeSet};

/// A range of bytes in the text of a rule's file.
pub type Span = Range<usize>;

/// A place in [`Rule::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub usize);

/// A place in [`Types::scalars`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScalarId(pub usize);

/// A place in [`Types::shapes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShapeId(pub usize);

/// One rewrite. A rule written with `For:` becomes one of these for each member of its family.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Which member of its family this is, such as `op = umin, pred = ult`; otherwise empty.
    pub member: String,
    /// The source's nodes, then the target's. Operands come before their users.
    pub nodes: Vec<Node>,
    /// The instruction that is replaced. It is the source's last node and reaches all the others,
    /// so a node belongs to the source exactly if its id is at most this one.
    pub root: NodeId,
    /// What replaces the root: any node, and the root itself if the rule only edits flags.
    pub result: NodeId,
    /// The clauses of the precondition, each an `i1`. All must be defined and true.
    pub pre: Vec<Clause>,
    /// Changes to the flags of source instructions. The target sees them, as do all other users.
    pub edits: Vec<FlagEdit>,
    /// The predicate variables.
    pub preds: Vec<PredVar>,
    /// The named constants, for people to read. Each use is a copy of its expression.
    pub named: Vec<(String, Expr)>,
    /// The domain: the type variables, what each may be, and what relates them.
    pub types: Types,
    /// What the rule's text admits, if that is more than its domain. Nothing fires by it.
    pub admitted: Option<Box<Types>>,
    /// Which nodes spell out contracts. The rule is true without them, but is not meant to run so.
    pub contracts: Contracts,
}

impl Index<NodeId> for Rule {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl Rule {
    /// The source's nodes, ending with the root.
    pub fn source(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> {
        self.nodes[..=self.root.0].iter().enumerate().map(|(id, node)| (NodeId(id), node))
    }

    /// The nodes that only the target has. The result reaches them all.
    pub fn target(&self) -> impl DoubleEndedIterator<Item = (NodeId, &Node)> {
        self.nodes.iter().enumerate().skip(self.root.0 + 1).map(|(id, node)| (NodeId(id), node))
    }

    /// By node, whether one of `tops` is computed from it.
    pub fn reached(&self, tops: impl IntoIterator<Item = NodeId>) -> Vec<bool> {
        reached(self.nodes.iter().map(|node| node.kind.operands()), tops)
    }

    /// The node that is planned when the rule applies.
    pub fn planned(&self) -> NodeId {
        self.contracts.case.as_ref().map_or(self.result, |case| case.answer)
    }

    /// The value that a case makes anew, which must then have no other use.
    pub fn remade(&self) -> Option<NodeId> {
        let case = self.contracts.case.as_ref().filter(|case| case.contract.is_for_targets())?;
        let builds = case.answer > self.root && matches!(self[case.answer].kind, NodeKind::Inst(_));
        builds.then(|| case.given[0])
    }

    /// Whether the target has more instructions than it leaves unused, even with no use outside the match.
    /// The answer to a contract costs nothing.
    pub fn is_trade(&self) -> bool {
        let mut needed = vec![false; self.nodes.len()];
        needed[self.result.0] = true;
        let mut surplus = 0;
        for (id, node) in self.target().rev().chain(self.source().rev()) {
            let NodeKind::Inst(inst) = &node.kind else { continue };
            if !needed[id.0] {
                surplus -= i32::from(id <= self.root);
            } else if self.contracts.use_at(id).is_none() {
                surplus += i32::from(id > self.root && !inst.free);
                // Arithmetic on a mask is never built.
                let count = if inst.op == Op::ShuffleVector { 2 } else { inst.operands.len() };
                inst.operands[..count].iter().for_each(|operand| needed[operand.0] = true);
            }
        }
        self.contracts.case.is_none() && surplus > 0
    }

    /// Whether it moves lanes, and is a case or may lead to one.
    pub fn moves_lanes_of_cases(&self) -> bool {
        let is_free = |node: &Node| matches!(&node.kind, NodeKind::Inst(inst) if inst.free);
        !self.types.lanewise && (self.contracts.case.is_some() || self.nodes.iter().any(is_free))
    }

    /// Shows `see` every expression and subexpression of the rule.
    pub fn visit(&self, mut see: impl FnMut(&Expr)) {
        let constants = self.nodes.iter().filter_map(|node| match &node.kind {
            NodeKind::Const(expr) => Some(expr),
            _ => None,
        });
        let widths = self.types.constraints.iter().filter_map(|constraint| match constraint {
            Constraint::Width(_, expr) => Some(expr),
            _ => None,
        });
        for expr in constants.chain(self.pre.iter().map(|clause| &clause.expr)).chain(widths) {
            expr.any(&mut |expr| {
                see(expr);
                false
            });
        }
    }
}

/// By node, whether one of `tops` leads to it, given each node's operands, which come before it.
pub(crate) fn reached<'n>(
    operands: impl DoubleEndedIterator<Item = &'n [NodeId]> + ExactSizeIterator,
    tops: impl IntoIterator<Item = NodeId>,
) -> Vec<bool> {
    let mut reached = vec![false; operands.len()];
    tops.into_iter().for_each(|top| reached[top.0] = true);
    for (id, operands) in operands.enumerate().rev() {
        for operand in operands {
            reached[operand.0] |= reached[id];
        }
    }
    reached
}

/// The contracts that a rule answers and asks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Contracts {
    /// What the rule answers. A case is tried only where that is asked.
    pub case: Option<Case>,
    /// What its target asks.
    pub uses: Vec<Use>,
}

impl Contracts {
    /// Whether the rule neither answers nor asks.
    pub fn is_empty(&self) -> bool {
        self.case.is_none() && self.uses.is_empty()
    }

    /// The question whose answer stands for a node of the target.
    pub fn use_at(&self, node: NodeId) -> Option<&Use> {
        self.uses.iter().find(|it| it.node == node)
    }
}

/// How a rule answers a contract.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// The contract.
    pub contract: Contract,
    /// The source nodes that match the values of the question. Those above them match nothing.
    pub given: Vec<NodeId>,
    /// The source node for the constant of the question.
    pub number: Option<NodeId>,
    /// The node that is the answer. Those above it are not built.
    pub answer: NodeId,
}

/// A question that a target asks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    /// The target instruction that any answer refines. It is not built.
    pub node: NodeId,
    /// The contract.
    pub contract: Contract,
    /// The source value that it is asked of.
    pub subject: NodeId,
    /// The `Const` node of its mask.
    pub number: Option<NodeId>,
}

/// A value in a rule.
#[derive(Clone, Debug)]
pub struct Node {
    /// The name as written, `%x` or `C1`; empty for a nested operand or a literal.
    pub name: String,
    /// The type.
    pub ty: Ty,
    /// What it is.
    pub kind: NodeKind,
    /// Where it is written.
    pub span: Span,
}

/// What a node is.
#[derive(Clone, Debug)]
pub enum NodeKind {
    /// `%x`: any value, which may be poison or undef. Source only.
    Input,
    /// `C`: any integer or float constant, never poison or undef. In a rule that is not lane-wise,
    /// a vector one is a splat. Source only.
    Symbol,
    /// `M`: any valid shuffle mask, whose lanes may be poison. Source only.
    Mask,
    /// A constant in every lane. In a source, the operand must equal it. The rule does not apply
    /// where it is undefined.
    Const(Expr),
    /// A vector written lane by lane. Each lane is a scalar `Const`, `Symbol`, `Poison` or `Undef`
    /// node; `Symbol` lanes are bound elsewhere in the source.
    Vector(Vec<NodeId>),
    /// `poison`.
    Poison,
    /// `undef`.
    Undef,
    /// An instruction.
    Inst(Inst),
}

impl NodeKind {
    /// The operands of an instruction, or the lanes of a vector.
    pub fn operands(&self) -> &[NodeId] {
        match self {
            NodeKind::Inst(inst) => &inst.operands,
            NodeKind::Vector(lanes) => lanes,
            _ => &[],
        }
    }
}

/// An instruction to match or to build.
#[derive(Clone, Debug)]
pub struct Inst {
    /// The operation.
    pub op: Op,
    /// A compare's predicate. In a source, it is `Fixed` or `Var`, or a function of variables that
    /// other compares bind.
    pub pred: Option<PredExpr>,
    /// In a source, the flags required: any others of [`Op::flags`] may be present. In a target,
    /// the flags always set.
    pub flags: Flags,
    /// In a target, each of these flags is set if all the source instructions beside it had it
    /// before any edit.
    pub kept: Vec<(Flags, Vec<NodeId>)>,
    /// The operands, as [`Op::signature`] orders them.
    pub operands: Vec<NodeId>,
    /// `free(…)`: the rule fires only if this simplifies. It means the same either way.
    pub free: bool,
    /// Where each flag is written.
    pub flag_spans: Vec<(Flags, Span)>,
}

/// `%r += nsw` or `%s -= nuw`.
#[derive(Clone, Debug)]
pub struct FlagEdit {
    /// The source instruction. Only the root may gain flags.
    pub node: NodeId,
    /// The flags to set. The rule fires only if one is missing.
    pub add: Flags,
    /// The flags to clear.
    pub drop: Flags,
    /// Where it is written.
    pub span: Span,
}

/// One `&&`-joined part of a precondition.
#[derive(Clone, Debug)]
pub struct Clause {
    /// The condition.
    pub expr: Expr,
    /// Where it is written.
    pub span: Span,
}

/// A scalar that is known when the rule fires. It may be undefined, and then the rule does not apply.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    /// The type. Conditions are `i1`.
    pub ty: ScalarId,
    /// What it is.
    pub kind: ExprKind,
}

/// What an expression is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    /// These bits, wrapped to the type. 0 is also `null` and `+0.0`.
    Int(i128),
    /// The double with these bits, which every type in the set holds exactly.
    Float(u64),
    /// The sign bit alone.
    SignBit,
    /// The constant bound to a [`NodeKind::Symbol`].
    Symbol(NodeId),
    /// The width of a type. Undefined if it does not fit, unsigned.
    Width(ScalarId),
    /// The lanes of a shape that is not scalable. Undefined if they do not fit, unsigned.
    Lanes(ShapeId),
    /// The place of the highest set bit, in the operand's type. Undefined for 0.
    Log2(Box<Expr>),
    /// A lane-wise operation, as [`ops::Const::fold`] has it: undefined where an instruction would
    /// be poison or undefined behaviour, or would have a choice of results (a NaN from arithmetic).
    Apply {
        /// The operation.
        op: Op,
        /// A compare's predicate.
        pred: Option<PredExpr>,
        /// The flags.
        flags: Flags,
        /// The operands, all of which must be defined.
        args: Vec<Expr>,
    },
    /// Condition, then, else. Only the arm taken must be defined, so this is also `&&` and `||`.
    If(Box<[Expr; 3]>),
    /// A bound on a source value, in its own type.
    Analysis(Analysis, NodeId),
    /// A fact. Exact if all its arguments are constants; otherwise it may be false at any time.
    Fact(Fact, Vec<Arg>),
    /// Whether the predicate is in the set.
    PredIn(PredExpr, PredSet),
    /// Whether two predicates are the same.
    PredEq(PredExpr, PredExpr),
    /// Whether a source instruction has all these flags, before any edit.
    HasFlags(NodeId, Flags),
    /// Whether a source value is an instruction with exactly one use, or no instruction at all.
    OneUse(NodeId),
    /// Whether a source value is a constant. It says nothing of the value.
    IsConstant(NodeId),
    /// Whether the target machine has registers of this integer type.
    IsLegal(ScalarId),
}

/// An argument of a fact.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    /// A source value or mask.
    Value(NodeId),
    /// A constant.
    Const(Expr),
}

/// A predicate that is known when the rule fires.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PredExpr {
    /// This one.
    Fixed(Pred),
    /// A place in [`Rule::preds`].
    Var(usize),
    /// A function of others. Undefined where [`PredFn::apply`] gives nothing.
    Apply(PredFn, Vec<PredExpr>),
}

/// A predicate variable.
#[derive(Clone, Debug)]
pub struct PredVar {
    /// The name as written.
    pub name: String,
    /// What it may be.
    pub set: PredSet,
}

/// The type of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    /// The type of a lane.
    pub scalar: ScalarId,
    /// The lanes.
    pub shape: ShapeId,
    /// Whether it is `{…, i1}` of that.
    pub pair: bool,
}

/// A set of typings. Both the matcher's guard and the prover's typings come from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Types {
    /// What each scalar variable may be. One that no source node has is either a single type or
    /// the subject of a [`Constraint::Width`]. Distinct variables may be the same type.
    pub scalars: Vec<TypeSet>,
    /// What each shape variable may be. One that no source node has is [`Shape::Exactly`].
    pub shapes: Vec<Shape>,
    /// How many of the scalar variables source nodes have. They come first.
    pub source_scalars: usize,
    /// How many of the shape variables source nodes have. They come first.
    pub source_shapes: usize,
    /// What must hold between them. A `Width` comes before whatever reads its subject. It gives the
    /// subject a value if that has none yet, and otherwise checks it.
    pub constraints: Vec<Constraint>,
    /// Whether no lane affects another. All values then share one [`Shape::Any`], but for
    /// immediates, and a proof for scalars holds for every vector.
    pub lanewise: bool,
}

/// What a shape variable may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// These lanes, which may be [`Lanes::SCALAR`].
    Exactly(Lanes),
    /// Any vector that is not scalable.
    Fixed,
    /// Any vector.
    Vector,
    /// A scalar or any vector.
    Any,
    /// A scalar or any vector that is not scalable.
    Sized,
    /// A vector that is not scalable and has one of some lengths, or perhaps a scalar.
    Among {
        /// Whether it may be a scalar.
        scalar: bool,
        /// Bit `n - 1` stands for `n` lanes.
        counts: u128,
    },
}

impl Shape {
    /// Whether `lanes` is one of them.
    pub fn admits(self, lanes: Lanes) -> bool {
        match self {
            Shape::Exactly(these) => lanes == these,
            Shape::Fixed => lanes.is_vector() && !lanes.is_scalable(),
            Shape::Vector => lanes.is_vector(),
            Shape::Any => true,
            Shape::Sized => !lanes.is_scalable(),
            Shape::Among { scalar, .. } if !lanes.is_vector() => scalar,
            Shape::Among { counts, .. } => {
                !lanes.is_scalable() && counts.unbounded_shr(lanes.count() as u32 - 1) & 1 != 0
            }
        }
    }
}

/// A relation between type variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// The first has fewer bits in a lane than the second.
    Narrower(ScalarId, ScalarId),
    /// The two hold as many bits, over all their lanes.
    SameSize(Ty, Ty),
    /// The variable is the integer of this width. The expression reads only widths and lanes, and
    /// only of variables that the source has or that earlier constraints give.
    Width(ScalarId, Expr),
}

/// A value for each of a rule's type variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Typing {
    /// By [`ScalarId`].
    pub scalars: Vec<Type>,
    /// By [`ShapeId`].
    pub shapes: Vec<Lanes>,
}

impl Typing {
    /// The type that `ty` stands for.
    pub fn of(&self, ty: Ty) -> Type {
        let plain = self.scalars[ty.scalar.0].with_lanes(self.shapes[ty.shape.0]);
        if ty.pair { plain.pair() } else { plain }
    }
}
