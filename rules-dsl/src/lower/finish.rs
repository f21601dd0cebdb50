//! Gives a solved rule its final form: operators become the operations of their types, and nodes
//! and variables are numbered densely, the source's first.

use std::collections::HashMap;

use ops::{Flags, Op, Pred, Type, TypeSet};

use super::constant::{apply, int};
use super::unify::{Hints, Var};
use super::{Defined, Lowerer, Named};
use crate::diagnostic::{Result, error};
use crate::rule::{
    Arg, Constraint, Contracts, Expr, ExprKind, Node, NodeId, NodeKind, PredExpr, Rule, ScalarId,
    Shape, ShapeId, Ty, Types,
};
use crate::syntax::Syntax;

/// The way from provisional ids to final ones.
struct Numbering {
    lowerer: Lowerer,
    nodes: Vec<NodeId>,
    scalars: HashMap<ScalarKey, ScalarId>,
    shapes: HashMap<ShapeKey, ShapeId>,
    types: Types,
}

/// Variables that can be only one type are merged.
#[derive(PartialEq, Eq, Hash)]
enum ScalarKey {
    Class(usize),
    Single(Type),
    /// The integer with the bits of this float, by its final id.
    BitsOf(ScalarId),
}

#[derive(PartialEq, Eq, Hash)]
enum ShapeKey {
    Class(usize),
    Single(ops::Lanes),
}

impl Lowerer {
    pub(super) fn finish(mut self, syntax: &Syntax, root: NodeId, result: NodeId) -> Result<Rule> {
        let constraints = self.solve(root, syntax.bound)?;
        self.check_all_is_used(syntax)?;
        let (order, nodes) = self.order(root, result);
        let contracts = self.numbered_contracts(result, &nodes);
        let lanewise = !self.crosses_lanes;
        let types = Types {
            scalars: vec![],
            shapes: vec![],
            source_scalars: 0,
            source_shapes: 0,
            constraints: vec![],
            lanewise,
        };
        let (mut pre, mut edits) = (std::mem::take(&mut self.pre), std::mem::take(&mut self.edits));
        let preds = std::mem::take(&mut self.preds);
        let mut numbering = Numbering {
            lowerer: self,
            nodes,
            scalars: HashMap::new(),
            shapes: HashMap::new(),
            types,
        };
        for id in 0..=root.0 {
            numbering.var(numbering.lowerer.nodes[id].var);
        }
        numbering.types.source_scalars = numbering.types.scalars.len();
        numbering.types.source_shapes = numbering.types.shapes.len();
        constraints.into_iter().for_each(|constraint| numbering.constraint(constraint));
        let nodes = order.into_iter().map(|id| numbering.node(id)).collect();
        pre.iter_mut().for_each(|clause| numbering.expr(&mut clause.expr));
        edits.iter_mut().for_each(|edit| edit.node = numbering.nodes[edit.node.0]);
        let (result, types) = (numbering.nodes[result.0], numbering.types.clone());
        let named = numbering.named_constants();
        let (member, admitted) = (syntax.member.clone(), None);
        let mut rule = Rule {
            member,
            nodes,
            root,
            result,
            pre,
            edits,
            preds,
            named,
            types,
            admitted,
            contracts,
        };
        super::contract::check_root_is_unasked(&rule)?;
        super::settle::settle(&mut rule);
        check_it_has_a_typing(&rule)?;
        crate::domain::limit(&mut rule, syntax.bound);
        Ok(rule)
    }

    fn numbered_contracts(&mut self, result: NodeId, places: &[NodeId]) -> Contracts {
        let (reached, drafts) = (self.reached(result), std::mem::take(&mut self.contracts));
        let mut contracts =
            Contracts { case: drafts.case.map(|(case, _)| case), uses: drafts.uses };
        contracts.uses.retain(|it| reached[it.node.0]);
        let of_case = (contracts.case.iter_mut())
            .flat_map(|it| it.given.iter_mut().chain(&mut it.number).chain([&mut it.answer]));
        let of_uses = (contracts.uses.iter_mut())
            .flat_map(|it| [&mut it.node, &mut it.subject].into_iter().chain(&mut it.number));
        of_case.chain(of_uses).for_each(|node| *node = places[node.0]);
        contracts
    }

    /// The nodes that stay, in their final order, and the final id of each node. What the source
    /// binds goes first, so that an expression never reads a later node.
    fn order(&self, root: NodeId, result: NodeId) -> (Vec<usize>, Vec<NodeId>) {
        let reached = self.reached(result);
        let mut order: Vec<usize> =
            (0..self.nodes.len()).filter(|&id| id <= root.0 || reached[id]).collect();
        let is_bound = |id: usize| {
            matches!(self.nodes[id].kind, NodeKind::Input | NodeKind::Symbol | NodeKind::Mask)
        };
        order.sort_by_key(|&id| !is_bound(id));
        let mut places = vec![root; self.nodes.len()];
        order.iter().enumerate().for_each(|(place, &id)| places[id] = NodeId(place));
        (order, places)
    }
}

/// Propagation does not see through computed types, so where they are few the typings are tried.
fn check_it_has_a_typing(rule: &Rule) -> Result<()> {
    let types = &rule.types;
    let is_computed = types.constraints.iter().any(|it| matches!(it, Constraint::Width(..)));
    let free = types.scalars[..types.source_scalars].iter().filter(|set| set.single().is_none());
    if is_computed && types.lanewise && free.count() <= 2 && types.samples().next().is_none() {
        return Err(error(&rule[rule.root].span, "no types fit this rule"));
    }
    Ok(())
}

impl Numbering {
    /// In the order of their names. This may add types, which are no part of the domain.
    fn named_constants(mut self) -> Vec<(String, Expr)> {
        let named = self.lowerer.named.drain().filter_map(|(name, it)| match it {
            Named::Done(expr) => Some((name, expr)),
            _ => None,
        });
        let defined = self.lowerer.defined.drain().filter_map(|(name, it)| match it {
            Defined::Const(expr) => Some((name, expr)),
            Defined::Node(_) => None,
        });
        let mut all: Vec<_> = named.chain(defined).collect();
        all.sort_by(|a, b| a.0.cmp(&b.0));
        all.iter_mut().for_each(|(_, expr)| self.expr(expr));
        all
    }

    fn intern(&mut self, key: ScalarKey, set: TypeSet) -> ScalarId {
        *self.scalars.entry(set.single().map_or(key, ScalarKey::Single)).or_insert_with(|| {
            self.types.scalars.push(set);
            ScalarId(self.types.scalars.len() - 1)
        })
    }

    fn scalar(&mut self, scalar: ScalarId) -> ScalarId {
        let types = &self.lowerer.types;
        self.intern(ScalarKey::Class(types.scalars.find(scalar.0)), types.set(scalar))
    }

    fn shape(&mut self, id: ShapeId) -> ShapeId {
        let shapes = &self.lowerer.types.shapes;
        let key = match shapes[id.0].shape {
            Shape::Exactly(lanes) => ShapeKey::Single(lanes),
            _ => ShapeKey::Class(shapes.find(id.0)),
        };
        *self.shapes.entry(key).or_insert_with(|| {
            self.types.shapes.push(shapes[id.0].shape);
            ShapeId(self.types.shapes.len() - 1)
        })
    }

    fn ty(&mut self, ty: Ty) -> Ty {
        Ty { scalar: self.scalar(ty.scalar), shape: self.shape(ty.shape), pair: ty.pair }
    }

    fn var(&mut self, var: Var) -> Ty {
        self.ty(self.lowerer.types.resolve(var))
    }

    fn constraint(&mut self, constraint: Constraint) {
        let constraint = match constraint {
            Constraint::Narrower(a, b) => {
                let (a, b) = (self.scalar(a), self.scalar(b));
                let widths = |id: ScalarId| self.types.scalars[id.0].iter().map(Type::width);
                if widths(a).max() < widths(b).min() {
                    return;
                }
                Constraint::Narrower(a, b)
            }
            Constraint::SameSize(a, b) => Constraint::SameSize(self.ty(a), self.ty(b)),
            Constraint::Width(subject, mut width) => {
                self.expr(&mut width);
                Constraint::Width(self.scalar(subject), width)
            }
        };
        if !self.types.constraints.contains(&constraint) {
            self.types.constraints.push(constraint);
        }
    }

    fn node(&mut self, id: usize) -> Node {
        let draft = &mut self.lowerer.nodes[id];
        let (name, span, var) = (std::mem::take(&mut draft.name), draft.span.clone(), draft.var);
        let mut kind = std::mem::replace(&mut draft.kind, NodeKind::Poison);
        let renumber = |node: &mut NodeId| *node = self.nodes[node.0];
        match &mut kind {
            NodeKind::Const(expr) => self.expr(expr),
            NodeKind::Vector(lanes) => lanes.iter_mut().for_each(renumber),
            NodeKind::Inst(inst) => {
                let kept = inst.kept.iter_mut().flat_map(|(_, from)| from);
                inst.operands.iter_mut().chain(kept).for_each(renumber);
            }
            _ => {}
        }
        Node { name, ty: self.var(var), kind, span }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let types = &self.lowerer.types;
        let (is_wide, set) = (types.has(expr.ty, Hints::WIDE), types.set(expr.ty));
        let is_float = set.ints == 0 && set.floats != 0;
        let from_wide =
            expr.children().next().is_some_and(|first| types.has(first.ty, Hints::WIDE));
        expr.ty = self.scalar(expr.ty);
        match &mut expr.kind {
            ExprKind::Int(value) if is_float && *value != 0 => {
                expr.kind = ExprKind::Float((*value as f64).to_bits());
            }
            ExprKind::Float(bits) if !is_float => expr.kind = ExprKind::Int((*bits).into()),
            ExprKind::Symbol(node)
            | ExprKind::Analysis(_, node)
            | ExprKind::HasFlags(node, _)
            | ExprKind::OneUse(node)
            | ExprKind::IsConstant(node) => *node = self.nodes[node.0],
            ExprKind::Width(of) | ExprKind::IsLegal(of) => *of = self.scalar(*of),
            ExprKind::Lanes(of) => *of = self.shape(*of),
            ExprKind::Log2(operand) => self.expr(operand),
            ExprKind::If(parts) => parts.iter_mut().for_each(|part| self.expr(part)),
            ExprKind::Fact(_, args) => args.iter_mut().for_each(|arg| match arg {
                Arg::Value(node) => *node = self.nodes[node.0],
                Arg::Const(constant) => self.expr(constant),
            }),
            ExprKind::Apply { op, args, .. } => {
                args.iter_mut().for_each(|arg| self.expr(arg));
                if from_wide && *op == Op::Trunc {
                    *op = Op::ZExtOrTrunc;
                }
                self.overload(expr);
                if is_wide {
                    self.forbid_wrapping(expr);
                }
                simplify(expr);
            }
            _ => {}
        }
    }

    /// Picks the operation that an operator means in its type.
    fn overload(&mut self, expr: &mut Expr) {
        let ExprKind::Apply { op, pred, args, .. } = &mut expr.kind else { return };
        let operands = args[0].ty;
        if self.types.scalars[operands.0].ints != 0 || self.types.scalars[operands.0].floats == 0 {
            if *op == Op::FNeg {
                *op = Op::Sub;
                args.insert(0, int(operands, 0));
            }
            return;
        }
        *op = match (*op, &mut *pred) {
            (Op::Add, _) => Op::FAdd,
            (Op::Sub, _) => Op::FSub,
            (Op::Mul, _) => Op::FMul,
            (Op::SDiv, _) => Op::FDiv,
            (Op::SRem, _) => Op::FRem,
            (Op::ICmp, Some(PredExpr::Fixed(Pred::EQ | Pred::NE))) => {
                let ty = self.bits_of(operands);
                for arg in args {
                    *arg = Expr { ty, kind: apply(Op::BitCast, Flags::NONE, vec![arg.clone()]) };
                }
                Op::ICmp
            }
            (Op::ICmp, Some(PredExpr::Fixed(order))) => {
                *order = Pred::from_code(order.code() & 7).unwrap_or(*order);
                Op::FCmp
            }
            (op, _) => op,
        };
    }

    /// The integer type that is as wide as `float`.
    fn bits_of(&mut self, float: ScalarId) -> ScalarId {
        let set = TypeSet { ints: self.types.scalars[float.0].floats.into(), ..TypeSet::NONE };
        let count = self.types.scalars.len();
        let bits = self.intern(ScalarKey::BitsOf(float), set);
        if bits.0 == count && set.single().is_none() {
            let ty = self.intern(ScalarKey::Single(Type::int(128)), TypeSet::only(Type::int(128)));
            self.types
                .constraints
                .push(Constraint::Width(bits, Expr { ty, kind: ExprKind::Width(float) }));
        }
        bits
    }

    /// Makes an `i128` that stands for an unbounded integer undefined where it is too small.
    fn forbid_wrapping(&self, expr: &mut Expr) {
        let ExprKind::Apply { op, flags, args, .. } = &mut expr.kind else { return };
        let may_fill = self.types.scalars[args[0].ty.0].contains(Type::int(128));
        match op {
            Op::Add | Op::Sub | Op::Mul | Op::Shl => *flags |= Flags::NSW,
            Op::SExt if may_fill => *op = Op::SExtOrTrunc,
            Op::ZExt if may_fill => {
                *op = Op::ZExtOrTrunc;
                expr.kind = apply(Op::ZExtOrTrunc, Flags::NNEG, vec![expr.clone()]);
            }
            _ => {}
        }
    }
}

/// Removes what desugaring leaves behind: a cast to the same type, and `~~`.
fn simplify(expr: &mut Expr) {
    let ExprKind::Apply { op, flags, args, .. } = &expr.kind else { return };
    match (op, args.as_slice()) {
        (Op::ZExtOrTrunc | Op::SExtOrTrunc, [only])
            if only.ty == expr.ty && !flags.contains(Flags::NNEG) =>
        {
            *expr = only.clone();
        }
        (Op::Xor, [Expr { kind: ExprKind::Apply { op: Op::Xor, args: inner, .. }, .. }, ones])
            if ones.kind == ExprKind::Int(-1) && inner[1] == *ones =>
        {
            *expr = inner[0].clone();
        }
        _ => {}
    }
}
