//! Two straight-line functions, as a rule.

use llvm_text::{Entity, Function, Value};
use ops::Host;
use ops::{Fact, Flags, Kind, Lane, Lanes, Op, Operation, Pred, Type, TypeSet, mask};
use rules_dsl::rule::{
    Arg, Clause, Expr, ExprKind, Inst, Node, NodeId, NodeKind, PredExpr, Rule, ScalarId, Shape,
    ShapeId, Span, Ty, Types,
};
use rustc_hash::FxHashMap;

use super::vetting::{Promises, Signature, Vetter};
use super::{Result, refuse, unreadable};

const MAX_INSTRUCTIONS: usize = 512;
const MAX_LANES: usize = 64;

/// One function of a pair.
struct Side<'a> {
    entity: &'a Entity,
    function: Function<'a>,
    signature: Signature,
}

/// The rule that the second of two named functions refines the first.
pub fn rule<'a>(vetter: &'a Vetter<'a>, sides: [(&str, &'a Entity); 2]) -> Result<Rule> {
    let [source, target] = sides.map(|(name, entity)| {
        let signature = vetter.definition(entity)?;
        match vetter.module.function(name).map_err(|error| unreadable(vetter.text, error))? {
            Some(function) => Ok(Side { entity, function, signature }),
            None => refuse(&entity.name, "a name with escapes is outside what can be proved"),
        }
    });
    let (mut source, mut target) = (source?, target?);
    check_same_interface(&source, &target)?;
    let types = Types {
        scalars: vec![],
        shapes: vec![],
        constraints: vec![],
        lanewise: false,
        source_scalars: 0,
        source_shapes: 0,
    };
    let (root, result, member) = (NodeId(0), NodeId(0), String::new());
    let rule = Rule {
        named: Vec::new(),
        member,
        nodes: vec![],
        root,
        result,
        pre: vec![],
        edits: vec![],
        preds: vec![],
        types,
        admitted: None,
    };
    let (text, values) = (vetter.text, FxHashMap::default());
    let mut builder = Builder { text, vetter, rule, types: vec![], values, span: 0..0 };

    let mut result = builder.function(&mut source, true)?;
    let ty = builder.types[result.0];
    if result.0 + 1 < builder.types.len() || !matches!(builder.rule[result].kind, NodeKind::Inst(_))
    {
        // A rule's root is its source's last node.
        result = builder.inst(Op::BitCast.into(), ty, vec![result])?;
    }
    builder.name(result);
    builder.rule.root = result;
    builder.rule.result = builder.function(&mut target, false)?;
    let types = &mut builder.rule.types;
    (types.source_scalars, types.source_shapes) = (types.scalars.len(), types.shapes.len());
    Ok(builder.rule)
}

fn check_same_interface(source: &Side<'_>, target: &Side<'_>) -> Result<()> {
    let at = &target.entity.name;
    let types =
        |it: &Function<'_>| it.arguments().iter().map(|&arg| it.ty(arg)).collect::<Vec<_>>();
    if types(&source.function) != types(&target.function) {
        return refuse(at, "the source and the target take different arguments");
    }
    if source.function.result_type() != target.function.result_type() {
        return refuse(at, "the source and the target return different types");
    }
    let (old, new) = (&source.signature, &target.signature);
    let mut arguments = old.arguments.iter().zip(&new.arguments);
    for (old, new) in arguments.clone().chain([(&old.result, &new.result)]) {
        let mut words = old.passing.iter().chain(&new.passing);
        if let Some(word) = words.find(|it| !old.passing.contains(it) || !new.passing.contains(it))
        {
            return refuse(at, format!("only one of the source and the target has `{word}`"));
        }
    }
    if arguments.any(|(old, new)| new.no_undef && !old.no_undef) {
        return refuse(at, "an argument is `noundef` in the target but not in the source");
    }
    Ok(())
}

struct Builder<'a> {
    text: &'a str,
    vetter: &'a Vetter<'a>,
    rule: Rule,
    /// By node.
    types: Vec<Type>,
    /// The nodes for the values of the function being read.
    values: FxHashMap<Value, NodeId>,
    /// The text being read.
    span: Span,
}

impl Builder<'_> {
    /// Adds a function's nodes, and gives the one that it returns. Its arguments are the first
    /// nodes, which the source makes.
    fn function(&mut self, side: &mut Side<'_>, is_source: bool) -> Result<NodeId> {
        let Side { entity, function, signature } = side;
        let mut body = Vec::new();
        function.instructions(&mut body);
        let header = entity.span.start;
        let header =
            header..header + self.text[entity.span.clone()].lines().next().map_or(0, str::len);
        self.span = header.clone();
        if function.block_count() != 1 || body.len() > MAX_INSTRUCTIONS {
            return refuse(
                &self.span,
                format!("only one block of at most {MAX_INSTRUCTIONS} instructions can be proved"),
            );
        }
        self.arguments(function, &signature.arguments, is_source)?;
        for value in body {
            self.span = function.whole_span(value);
            let call = self.vetter.instruction(entity, function.span(value))?;
            if function.opcode(value) == "ret" && function.operand_count(value) == 1 {
                let id = self.operand(function, function.operand(value, 0))?;
                return self.promised(id, &signature.result);
            }
            if function.operation(value).op == Op::Gep {
                self.check_address(function, value, is_source)?;
            }
            let id = self.instruction(function, value, &call)?;
            self.values.insert(value, id);
        }
        refuse(&header, "the function must return a value")
    }

    /// Refuses a `getelementptr` whose flags do not mean what they do on a `gep`.
    fn check_address(
        &self,
        function: &mut Function<'_>,
        gep: Value,
        is_source: bool,
    ) -> Result<()> {
        let flags = function.operation(gep).flags;
        if flags.contains(Flags::INBOUNDS) && function.null_is_valid(function.ty(gep)) {
            return refuse(
                &self.span,
                "`inbounds` where null is an address is outside what can be proved",
            );
        }
        // The flags bind at each step, and a `gep` has only the sum. A source is only made more defined by that.
        let sum = function.address(gep);
        let moves =
            |it| function.operation(it).op != Op::Const || function.lane(it, 0) != Lane::Bits(0);
        let steps =
            (1..function.operand_count(gep)).filter(|&at| moves(function.operand(gep, at))).count();
        let is_one_step = sum.is_some_and(|[_, _, scale, offset]| {
            steps == usize::from(moves(scale) || moves(offset))
        });
        if !is_source && !flags.is_empty() && !is_one_step {
            let title = "in a target, flags on an address with several steps, or an empty one, are outside what can be proved";
            return refuse(&self.span, title);
        }
        Ok(())
    }

    fn arguments(
        &mut self,
        function: &Function<'_>,
        promises: &[Promises],
        is_source: bool,
    ) -> Result<()> {
        self.values.clear();
        let arguments = function.arguments().iter().zip(promises);
        for (&argument, promises) in arguments.clone().filter(|_| is_source) {
            let id = self.node(function.ty(argument), NodeKind::Input)?;
            let described = function.describe(argument);
            self.rule.nodes[id.0].name = described[described.find('%').unwrap_or(0)..].into();
            for fact in [Fact::NotPoison, Fact::NotUndef].into_iter().filter(|_| promises.no_undef)
            {
                let expr = Expr {
                    ty: self.ty(Type::BOOL)?.scalar,
                    kind: ExprKind::Fact(fact, vec![Arg::Value(id)]),
                };
                self.rule.pre.push(Clause { expr, span: self.span.clone() });
            }
        }
        for (index, (&argument, promises)) in arguments.enumerate() {
            // The precondition already says that the argument itself is `noundef`.
            let id = match promises.range {
                Some(_) => self.promised(NodeId(index), promises)?,
                None => NodeId(index),
            };
            self.values.insert(argument, id);
        }
        Ok(())
    }

    fn instruction(
        &mut self,
        function: &mut Function<'_>,
        value: Value,
        call: &Signature,
    ) -> Result<NodeId> {
        let operation = function.operation(value);
        let operands = match operation.op {
            Op::Gep => function.address(value).map(Vec::from),
            Op::Assume => {
                // Dividing by the condition is undefined behaviour exactly where assuming it is.
                let condition = self.operand(function, function.operand(value, 0))?;
                let condition = self.passed(condition, call, 0)?;
                let one = self.number(Type::BOOL, 1)?;
                return self.inst(Op::UDiv.into(), Type::BOOL, vec![one, condition]);
            }
            op => op
                .signature()
                .map(|it| (0..it.operands.len()).map(|at| function.operand(value, at)).collect()),
        };
        let Some(operands) = operands else {
            return refuse(&self.span, "this instruction is outside what can be proved");
        };
        let operands = operands.into_iter().enumerate().map(|(at, operand)| {
            let id = self.operand(function, operand)?;
            self.passed(id, call, at)
        });
        let operands = operands.collect::<Result<_>>()?;
        let id = self.inst(
            Operation { flags: operation.flags - Flags::RANGE, ..operation },
            function.ty(value),
            operands,
        )?;
        self.name(id);
        let mut at = self.span.start;
        for word in self.text[self.span.clone()].split(' ') {
            if let (Some(flags), NodeKind::Inst(inst)) =
                (Flags::from_keyword(word), &mut self.rule.nodes[id.0].kind)
            {
                inst.flag_spans.push((flags, at..at + word.len()));
            }
            at += word.len() + 1;
        }
        self.promised(id, &call.result)
    }

    /// An operand, under any attributes that a call gives it.
    fn passed(&mut self, id: NodeId, call: &Signature, at: usize) -> Result<NodeId> {
        call.arguments.get(at).map_or(Ok(id), |promises| self.promised(id, promises))
    }

    /// A value under its attributes.
    fn promised(&mut self, id: NodeId, promises: &Promises) -> Result<NodeId> {
        let id = self.within(id, promises.range)?;
        if promises.no_undef {
            self.must_be_well_defined(id)?;
        }
        Ok(id)
    }

    /// Names a node after the instruction being read, unless it has a name.
    fn name(&mut self, id: NodeId) {
        let written = self.text[self.span.clone()].split_once('=').map_or("ret", |it| it.0.trim());
        let name = &mut self.rule.nodes[id.0].name;
        if name.is_empty() {
            *name = written.into();
        }
    }

    /// The value, but poison outside the range.
    fn within(&mut self, id: NodeId, range: Option<(u128, u128)>) -> Result<NodeId> {
        let (Some((low, high)), ty) = (range, self.types[id.0]) else { return Ok(id) };
        if !ty.is_int() {
            return refuse(&self.span, "only an integer can have a `range`");
        }
        let room = mask(ty.width()) - (high.wrapping_sub(low) & mask(ty.width()));
        if room == 0 {
            return refuse(&self.span, "an empty `range` is outside what can be proved");
        }
        let steps = [
            (Flags::NONE, low.wrapping_neg()),
            (Flags::NUW, room),
            (Flags::NONE, low.wrapping_sub(room)),
        ];
        steps.into_iter().try_fold(id, |value, (flags, addend)| {
            let addend = self.number(ty, addend)?;
            self.inst(Op::Add.with(flags), ty, vec![value, addend])
        })
    }

    /// Adds instructions that have undefined behaviour if the value is poison, or two reads differ.
    fn must_be_well_defined(&mut self, mut id: NodeId) -> Result<()> {
        let ty = self.types[id.0];
        if ty.kind() == Kind::Pair {
            return (0..2).try_for_each(|field| {
                let index = self.number(Type::int(32), field as u128)?;
                let field = self.inst(Op::ExtractValue.into(), ty.field(field), vec![id, index])?;
                self.must_be_well_defined(field)
            });
        }
        if ty.kind() == Kind::Float {
            id = self.inst(
                Op::BitCast.into(),
                Type::int(ty.width()).with_lanes(ty.lanes()),
                vec![id],
            )?;
        }
        let truth = Type::BOOL.with_lanes(ty.lanes());
        let same = self.inst(Operation::compare(Pred::EQ, Flags::NONE), truth, vec![id, id])?;
        let one = self.number(truth, 1)?;
        self.inst(Op::UDiv.into(), truth, vec![one, same]).map(drop)
    }

    fn operand(&mut self, function: &Function<'_>, value: Value) -> Result<NodeId> {
        if let Some(&id) = self.values.get(&value) {
            return Ok(id);
        }
        if function.operation(value).op != Op::Const {
            return refuse(
                &self.span,
                format!("`{}` is outside what can be proved", function.describe(value)),
            );
        }
        let ty = function.ty(value);
        let lanes: Vec<_> =
            (0..function.lane_count(value)).map(|at| function.lane(value, at)).collect();
        if ty.kind() != Kind::Pair {
            return self.constant(ty, &lanes);
        }
        let fields = [&lanes[..lanes.len().div_ceil(2)], &lanes[lanes.len() / 2..]];
        let empty = self.node(ty, NodeKind::Poison)?;
        fields.into_iter().enumerate().try_fold(empty, |pair, (index, lanes)| {
            let field = self.constant(ty.field(index), lanes)?;
            let index = self.number(Type::int(32), index as u128)?;
            self.inst(Op::InsertValue.into(), ty, vec![pair, field, index])
        })
    }

    fn constant(&mut self, ty: Type, lanes: &[Lane]) -> Result<NodeId> {
        match *lanes {
            [Lane::Bits(bits)] => self.number(ty, bits),
            [Lane::Poison] => self.node(ty, NodeKind::Poison),
            [Lane::Undef] => self.node(ty, NodeKind::Undef),
            _ => {
                let lanes = lanes.iter().map(|&lane| self.constant(ty.scalar(), &[lane]));
                let lanes = lanes.collect::<Result<_>>()?;
                self.node(ty, NodeKind::Vector(lanes))
            }
        }
    }

    fn number(&mut self, ty: Type, bits: u128) -> Result<NodeId> {
        let expr = Expr { ty: self.ty(ty)?.scalar, kind: ExprKind::Int(bits as i128) };
        self.node(ty, NodeKind::Const(expr))
    }

    fn inst(&mut self, operation: Operation, ty: Type, operands: Vec<NodeId>) -> Result<NodeId> {
        let Operation { op, pred, flags } = operation;
        let pred = op.is_compare().then_some(PredExpr::Fixed(pred));
        let inst =
            Inst { op, pred, flags, kept: vec![], operands, free: false, flag_spans: vec![] };
        self.node(ty, NodeKind::Inst(inst))
    }

    fn node(&mut self, ty: Type, kind: NodeKind) -> Result<NodeId> {
        let node = Node { name: String::new(), ty: self.ty(ty)?, kind, span: self.span.clone() };
        self.rule.nodes.push(node);
        self.types.push(ty);
        Ok(NodeId(self.types.len() - 1))
    }

    fn ty(&mut self, ty: Type) -> Result<Ty> {
        let lanes: Lanes = ty.lanes();
        if ty.kind() == Kind::Opaque || lanes.count() > MAX_LANES {
            return refuse(&self.span, "a type here is outside what can be proved");
        }
        let types = &mut self.rule.types;
        Ok(Ty {
            scalar: ScalarId(place(&mut types.scalars, TypeSet::only(ty))),
            shape: ShapeId(place(&mut types.shapes, Shape::Exactly(lanes))),
            pair: ty.kind() == Kind::Pair,
        })
    }
}

fn place<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|it| *it == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
