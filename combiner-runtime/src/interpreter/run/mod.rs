//! One try of one rule.

mod case;
mod read;
mod reason;

use ops::{Analysis, Const, Fact, Flags, Kind, Lane, Lanes, Op, Operation, Pred, Type};
use rules_dsl::rule::{Expr, ExprKind, Inst, NodeId, NodeKind, PredExpr, Shape, Typing};
use rules_dsl::{Env, FactArg};
use smallvec::{SmallVec, smallvec};

use super::Loaded;
use crate::analysis::Operand;
use crate::plan::Term;
use crate::{Cx, Host};
pub(super) use case::answer;
pub(super) use reason::explain;

/// The first thing that stopped a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Miss {
    /// The value is not this instruction, or lacks one of its flags.
    Instruction(NodeId),
    /// This compare has another predicate.
    Pred(NodeId),
    /// This node is named twice, and stands for two values.
    Repeat(NodeId),
    /// The value is not this constant.
    Constant(NodeId),
    Types,
    /// This clause of the precondition is false or undefined.
    Clause(usize),
    /// The root has the flags that the rule adds.
    Flags,
    /// This node of the target is undefined, is not free, or cannot be built.
    Target(NodeId),
    /// Other uses keep too much of the source alive, or nothing would change.
    Cost,
}

type Outcome<T = ()> = Result<T, Miss>;

fn ensure(condition: bool, miss: Miss) -> Outcome {
    if condition { Ok(()) } else { Err(miss) }
}

/// What is bound to a source node.
#[derive(Clone, Copy)]
struct Binding<V> {
    value: Option<V>,
    symbol: Option<Const>,
    pred: Pred,
    inverted: bool,
}

struct Run<'r, 'a, H: Host> {
    cx: &'r mut Cx<'a, H>,
    loaded: &'r Loaded,
    bindings: SmallVec<[Binding<H::Value>; 8]>,
    preds: SmallVec<[Option<Pred>; 4]>,
    typing: Typing,
}

pub(super) fn run<H: Host>(cx: &mut Cx<'_, H>, loaded: &Loaded, root: H::Value) -> Outcome {
    Run::new(cx, loaded, root).attempt()
}

impl<'r, 'a, H: Host> Run<'r, 'a, H> {
    fn new(cx: &'r mut Cx<'a, H>, loaded: &'r Loaded, root: H::Value) -> Self {
        let rule = &loaded.rule;
        let unbound = Binding { value: None, symbol: None, pred: Pred::default(), inverted: false };
        let mut run = Run {
            cx,
            loaded,
            bindings: smallvec![unbound; rule.root.0 + 1],
            preds: smallvec![None; rule.preds.len()],
            typing: Typing { scalars: Vec::new(), shapes: Vec::new() },
        };
        run.bindings[rule.root.0].value = Some(root);
        run
    }

    fn attempt(&mut self) -> Outcome {
        let rule = &self.loaded.rule;
        rule.source().rev().try_for_each(|(id, _)| self.read(id))?;
        ensure(self.infer_typing(None), Miss::Types)?;
        let result = if self.loaded.is_probe { self.probe()? } else { self.target()? };
        self.cx.replace(result, self.loaded.is_trade).ok_or(Miss::Cost)
    }

    /// All that follows the match.
    fn target(&mut self) -> Outcome<Term<H::Value>> {
        let rule = &self.loaded.rule;
        self.cx.now.moves_lanes |= rule.moves_lanes_of_cases();
        rule.source().rev().try_for_each(|(id, _)| self.check_computed(id))?;
        for (index, clause) in rule.pre.iter().enumerate() {
            ensure(clause.expr.eval(self).is_some_and(Const::is_true), Miss::Clause(index))?;
        }
        for edit in &rule.edits {
            let edited =
                self.value(edit.node).and_then(|at| self.cx.edit_flags(at, edit.add, edit.drop));
            edited.ok_or(Miss::Flags)?;
        }
        self.term(rule.planned(), &mut vec![None; rule.nodes.len()])
    }

    fn value(&self, id: NodeId) -> Option<H::Value> {
        self.bindings[id.0].value
    }

    fn read(&mut self, id: NodeId) -> Outcome {
        let Some(value) = self.value(id) else { return Ok(()) };
        let (loaded, take) = (self.loaded, self.loaded.readings[id.0].take);
        let fits = match &loaded.rule[id].kind {
            NodeKind::Input => true,
            NodeKind::Inst(inst) => return self.read_instruction(id, inst, value),
            NodeKind::Symbol => {
                self.bindings[id.0].symbol = self.cx.constant(value, take);
                self.bindings[id.0].symbol.is_some()
            }
            NodeKind::Const(Expr { kind: ExprKind::Int(literal), .. }) => {
                self.cx.expect(value, take, *literal).is_some()
            }
            NodeKind::Poison | NodeKind::Undef => self.cx.uniform(value) == self.lane(id),
            NodeKind::Mask | NodeKind::Const(_) | NodeKind::Vector(_) => self.cx.is_constant(value),
        };
        ensure(fits, Miss::Constant(id))
    }

    fn read_instruction(&mut self, id: NodeId, inst: &Inst, value: H::Value) -> Outcome {
        let operands = self.operands(id, inst, value).ok_or(Miss::Instruction(id))?;
        self.bind_pred(id, inst)?;
        self.bind(&inst.operands, &operands)
    }

    fn bind_pred(&mut self, id: NodeId, inst: &Inst) -> Outcome {
        let found = self.bindings[id.0].pred;
        let pred_fits = match inst.pred {
            Some(PredExpr::Fixed(pred)) => found == pred,
            Some(PredExpr::Var(variable)) => {
                self.loaded.rule.preds[variable].set.contains(found)
                    && *self.preds[variable].get_or_insert(found) == found
            }
            _ => true,
        };
        ensure(pred_fits, Miss::Pred(id))
    }

    fn bind(&mut self, nodes: &[NodeId], values: &[H::Value]) -> Outcome {
        nodes.iter().zip(values).try_for_each(|(&operand, &value)| {
            let bound = *self.bindings[operand.0].value.get_or_insert(value);
            ensure(bound == value, Miss::Repeat(operand))
        })
    }

    fn operands(
        &mut self,
        id: NodeId,
        inst: &Inst,
        value: H::Value,
    ) -> Option<SmallVec<[H::Value; 4]>> {
        let (wanted, reading) = (inst.op.with(inst.flags), self.loaded.readings[id.0]);
        let (cx, order, list) = (&mut *self.cx, reading.order, SmallVec::from_slice);
        Some(match (inst.op, inst.operands.len()) {
            (Op::ICmp | Op::FCmp, _) => {
                let (pred, both) =
                    cx.compare(value, wanted, order, self.bindings[id.0].inverted)?;
                self.bindings[id.0].pred = pred;
                list(&both)
            }
            (Op::Select, _) if reading.inverts => {
                let (inverted, all) = cx.select(value, wanted)?;
                self.bindings[inst.operands[0].0].inverted = inverted;
                list(&all)
            }
            (Op::Gep, _) => list(&cx.address(value, wanted)?),
            (_, 1) => list(&cx.operands::<1>(value, wanted, order)?),
            (_, 2) => list(&cx.operands::<2>(value, wanted, order)?),
            _ => list(&cx.operands::<3>(value, wanted, order)?),
        })
    }

    /// Takes each variable from a value, and then tests the type of every value. `asked` is the
    /// type of a root that does not exist.
    fn infer_typing(&mut self, asked: Option<Type>) -> bool {
        let (rule, types) = (&self.loaded.rule, &self.loaded.rule.types);
        let fixed_lanes =
            |shape: &Shape| if let Shape::Exactly(lanes) = *shape { lanes } else { Lanes::SCALAR };
        let mut typing = Typing {
            scalars: types
                .scalars
                .iter()
                .map(|set| set.single().unwrap_or(Type::opaque(0)))
                .collect(),
            shapes: types.shapes.iter().map(fixed_lanes).collect(),
        };
        let typed = |(id, node): (NodeId, &rules_dsl::rule::Node)| {
            let asked = asked.filter(|_| id == rule.root);
            Some((node.ty, asked.or_else(|| Some(self.cx.ty(self.value(id)?)))?))
        };
        for (ty, found) in rule.source().filter_map(typed) {
            let lane = if found.kind() == Kind::Pair { found.field(0) } else { found };
            typing.scalars[ty.scalar.0] = lane.scalar();
            typing.shapes[ty.shape.0] = found.lanes();
        }
        let fits = types.complete(&mut typing)
            && rule.source().filter_map(typed).all(|(ty, found)| typing.of(ty) == found);
        self.typing = typing;
        fits
    }

    /// Tests the constants and predicates that are computed from others.
    fn check_computed(&mut self, id: NodeId) -> Outcome {
        let (loaded, Some(value)) = (self.loaded, self.value(id)) else { return Ok(()) };
        let fits = match &loaded.rule[id].kind {
            NodeKind::Const(expr) => {
                let found = self.cx.constant(value, loaded.readings[id.0].take);
                found.is_some() && found == expr.eval(self)
            }
            NodeKind::Vector(lanes) => lanes
                .iter()
                .enumerate()
                .all(|(at, &lane)| self.cx.lane(value, at) == self.lane(lane)),
            NodeKind::Inst(Inst { pred: Some(pred), .. }) => {
                return ensure(pred.eval(self) == Some(self.bindings[id.0].pred), Miss::Pred(id));
            }
            _ => true,
        };
        ensure(fits, Miss::Constant(id))
    }

    fn lane(&mut self, id: NodeId) -> Option<Lane> {
        Some(match &self.loaded.rule[id].kind {
            NodeKind::Const(expr) => Lane::Bits(expr.eval(self)?.bits()),
            NodeKind::Symbol => Lane::Bits(self.symbol(id)?.bits()),
            NodeKind::Undef => Lane::Undef,
            _ => Lane::Poison,
        })
    }

    fn term(
        &mut self,
        id: NodeId,
        terms: &mut [Option<Term<H::Value>>],
    ) -> Outcome<Term<H::Value>> {
        if let Some(term) = terms[id.0] {
            return Ok(term);
        }
        let rule = &self.loaded.rule;
        let ty = self.typing.of(rule[id].ty);
        let term = match &rule[id].kind {
            _ if let Some(asked) = rule.contracts.use_at(id) => self.ask(asked, ty),
            NodeKind::Inst(inst) if id > rule.root => {
                let operands = inst.operands.iter().map(|&operand| self.term(operand, terms));
                let operands: SmallVec<[_; 4]> = operands.collect::<Outcome<_>>()?;
                self.build(inst, ty, &operands)
            }
            NodeKind::Input | NodeKind::Mask | NodeKind::Inst(_) => {
                let inverted = self.bindings[id.0].inverted;
                self.value(id).and_then(|value| self.cx.condition(value, inverted))
            }
            NodeKind::Vector(lanes) => {
                let lanes: Option<Vec<Lane>> = lanes.iter().map(|&lane| self.lane(lane)).collect();
                lanes.map(|lanes| self.cx.vector(ty, &lanes))
            }
            _ => self.lane(id).map(|lane| self.cx.vector(ty, &[lane])),
        };
        terms[id.0] = term;
        term.ok_or(Miss::Target(id))
    }

    fn build(
        &mut self,
        inst: &Inst,
        ty: Type,
        operands: &[Term<H::Value>],
    ) -> Option<Term<H::Value>> {
        let pred = inst.pred.as_ref().map_or(Some(Pred::default()), |pred| pred.eval(self))?;
        let mut flags = inst.flags;
        for (kept, from) in &inst.kept {
            flags |= from.iter().fold(*kept, |kept, &id| kept & self.flags(id));
        }
        let operation = Operation { op: inst.op, pred, flags };
        match inst.free {
            true => self.cx.build_free(operation, ty, operands),
            false => self.cx.build(operation, ty, operands),
        }
    }
}

impl<H: Host> Env for Run<'_, '_, H> {
    fn typing(&self) -> &Typing {
        &self.typing
    }

    fn symbol(&mut self, symbol: NodeId) -> Option<Const> {
        self.bindings[symbol.0].symbol
    }

    fn pred(&mut self, variable: usize) -> Option<Pred> {
        self.preds[variable]
    }

    fn analysis(&mut self, analysis: Analysis, value: NodeId) -> Option<Const> {
        match self.symbol(value) {
            Some(constant) => Some(analysis.of(constant)),
            None => Some(self.cx.bound(analysis, self.value(value)?)),
        }
    }

    fn fact(&mut self, fact: Fact, args: &[FactArg]) -> bool {
        let operand = |arg: &FactArg| match *arg {
            FactArg::Const(constant) => Some(Operand::Const(constant)),
            FactArg::Value(id) => self.bindings[id.0]
                .symbol
                .map(Operand::Const)
                .or(self.value(id).map(Operand::Value)),
        };
        let args: Option<SmallVec<[_; 2]>> = args.iter().map(operand).collect();
        args.is_some_and(|args| self.cx.fact(fact, &args))
    }

    fn flags(&mut self, inst: NodeId) -> Flags {
        match self.cx.now.question.filter(|_| inst == self.loaded.rule.root) {
            Some(question) => question.operation.flags,
            None => self.value(inst).map_or(Flags::NONE, |value| self.cx.flags(value)),
        }
    }

    fn one_use(&mut self, value: NodeId) -> bool {
        self.value(value).is_some_and(|value| self.cx.has_one_use(value))
    }

    fn is_constant(&mut self, value: NodeId) -> bool {
        self.value(value).is_some_and(|value| self.cx.is_constant(value))
    }

    fn is_legal(&mut self, ty: Type) -> bool {
        self.cx.is_legal(ty)
    }
}
