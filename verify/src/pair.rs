//! A module with straight-line functions `@src` and `@tgt`, as a rule.

use std::path::Path;

use combiner_runtime::Host;
use llvm_text::{Function, Module, Value};
use ops::{Fact, Flags, Kind, Lane, Lanes, Op, Operation, Type, TypeSet, mask};
use rules_dsl::rule::{
    Arg, Clause, Expr, ExprKind, Inst, Node, NodeId, NodeKind, PredExpr, Rule, ScalarId, Shape,
    ShapeId, Span, Ty, Types,
};
use rules_dsl::{Diagnostic, Source, Written};
use rustc_hash::FxHashMap;

type Result<T> = std::result::Result<T, Diagnostic>;

const MAX_INSTRUCTIONS: usize = 512;
const MAX_LANES: usize = 64;

/// Attributes that change a function's meaning in ways that a rule cannot say.
const UNSUPPORTED: [&str; 9] = [
    "captures",
    "returned",
    "noreturn",
    "nofpclass",
    "nonnull",
    "align",
    "dereferenceable",
    "dereferenceable_or_null",
    "strictfp",
];

pub fn load(source: &Source) -> Written {
    let name = Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy().into();
    let members = rule(&source.text).map(|rule| vec![rule]);
    Written { name, line: 1, span: 0..source.text.len(), members, examples: vec![] }
}

fn refuse<T>(span: &Span, title: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(title).at(span.clone(), ""))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| it.is_whitespace() || "(),".contains(it))
}

fn rule(text: &str) -> Result<Rule> {
    let unreadable = |error: llvm_text::Error| {
        let line: usize = text.split_inclusive('\n').take(error.line - 1).map(str::len).sum();
        let at =
            line + text[line..].chars().take(error.column - 1).map(char::len_utf8).sum::<usize>();
        Diagnostic::new(error.message).at(at..at, "")
    };
    let module = Module::parse(text.as_bytes()).map_err(unreadable)?;
    let function = |name| {
        let missing = || Diagnostic::new(format!("there is no function `@{name}`")).at(0..0, "");
        module.function(name).map_err(unreadable)?.ok_or_else(missing)
    };
    let (mut source, mut target) = (function("src")?, function("tgt")?);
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
    let starts = module.entities().iter().map(|entity| entity.span.start).collect();
    let mut builder =
        Builder { text, starts, rule, types: vec![], values: FxHashMap::default(), span: 0..0 };

    let mut result = builder.function(&mut source, None)?;
    let ty = builder.types[result.0];
    if result.0 + 1 < builder.types.len() || !matches!(builder.rule[result].kind, NodeKind::Inst(_))
    {
        // A rule's root is its source's last node.
        result = builder.inst(Op::BitCast.into(), ty, vec![result])?;
    }
    builder.name(result);
    builder.rule.root = result;
    builder.rule.result = builder.function(&mut target, Some(&source))?;
    if builder.types[builder.rule.result.0] != ty {
        return refuse(&builder.span, "`@src` and `@tgt` return different types");
    }
    let types = &mut builder.rule.types;
    (types.source_scalars, types.source_shapes) = (types.scalars.len(), types.shapes.len());
    Ok(builder.rule)
}

struct Builder<'a> {
    text: &'a str,
    /// Where each function, or other part of the module, starts.
    starts: Vec<usize>,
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
    /// nodes, which `source` has made if it is given.
    fn function(
        &mut self,
        function: &mut Function<'_>,
        source: Option<&Function<'_>>,
    ) -> Result<NodeId> {
        let mut body = Vec::new();
        function.instructions(&mut body);
        let start = body.first().map_or(0, |&first| function.whole_span(first).start);
        let header = self.starts.iter().copied().rfind(|&at| at <= start).unwrap_or(0);
        self.span = header..header + self.text[header..start].lines().next().map_or(0, str::len);
        self.check_header(header..start)?;
        if function.block_count() != 1 || body.len() > MAX_INSTRUCTIONS {
            return refuse(
                &self.span,
                format!("only one block of at most {MAX_INSTRUCTIONS} instructions can be proved"),
            );
        }
        self.arguments(function, source)?;
        for value in body {
            self.span = function.whole_span(value);
            if function.opcode(value) == "ret" && function.operand_count(value) == 1 {
                return self.operand(function, function.operand(value, 0));
            }
            let id = self.instruction(function, value)?;
            self.values.insert(value, id);
        }
        refuse(&self.span, "the function must return a value")
    }

    fn check_header(&self, header: Span) -> Result<()> {
        let text = &self.text[header];
        let has = |text: &str, word: &str| words(text).any(|it| it == word);
        let result = text.split('@').next().unwrap_or_default();
        let on_result = ["noundef", "range"].into_iter().find(|word| has(result, word));
        match on_result.or(UNSUPPORTED.into_iter().find(|word| has(text, word))) {
            Some(word) => {
                refuse(&self.span, format!("`{word}` here is outside what can be proved"))
            }
            None => Ok(()),
        }
    }

    fn arguments(&mut self, function: &Function<'_>, source: Option<&Function<'_>>) -> Result<()> {
        let types =
            |it: &Function<'_>| it.arguments().iter().map(|&arg| it.ty(arg)).collect::<Vec<_>>();
        if source.is_some_and(|source| types(source) != types(function)) {
            return refuse(&self.span, "`@src` and `@tgt` take different arguments");
        }
        self.values.clear();
        for &argument in function.arguments().iter().filter(|_| source.is_none()) {
            let id = self.node(function.ty(argument), NodeKind::Input)?;
            let described = function.describe(argument);
            self.rule.nodes[id.0].name = described[described.find('%').unwrap_or(0)..].into();
            for fact in [Fact::NotPoison, Fact::NotUndef]
                .into_iter()
                .filter(|_| function.declared(argument).no_undef)
            {
                let expr = Expr {
                    ty: self.ty(Type::BOOL)?.scalar,
                    kind: ExprKind::Fact(fact, vec![Arg::Value(id)]),
                };
                self.rule.pre.push(Clause { expr, span: self.span.clone() });
            }
        }
        for (index, &argument) in function.arguments().iter().enumerate() {
            let declared = function.declared(argument);
            if declared.no_undef
                && source.is_some_and(|it| !it.declared(it.arguments()[index]).no_undef)
            {
                return refuse(&self.span, "an argument is `noundef` in `@tgt` but not in `@src`");
            }
            let id = self.within(NodeId(index), declared.range)?;
            if declared.no_undef && declared.range.is_some() {
                self.must_not_be_poison(id)?;
            }
            self.values.insert(argument, id);
        }
        Ok(())
    }

    fn instruction(&mut self, function: &mut Function<'_>, value: Value) -> Result<NodeId> {
        let (operation, declared) = (function.operation(value), function.declared(value));
        let operands = match operation.op {
            Op::Gep => function.address(value).map(Vec::from),
            Op::Assume
                if function.operand_count(value) > 0
                    && !self.text[self.span.clone()].contains('[') =>
            {
                // Dividing by the condition is undefined behaviour exactly where assuming it is.
                let condition = self.operand(function, function.operand(value, 0))?;
                let one = self.number(Type::BOOL, 1)?;
                return self.inst(Op::UDiv.into(), Type::BOOL, vec![one, condition]);
            }
            op => op
                .signature()
                .map(|it| (0..it.operands.len()).map(|at| function.operand(value, at)).collect()),
        };
        let words = words(&self.text[self.span.clone()])
            .filter(|it| UNSUPPORTED.contains(it) || ["range", "noundef"].contains(it));
        // Metadata may list several ranges, of which only the hull is declared.
        let is_restricted = words.count() > usize::from(declared.range.is_some())
            || self.text[self.span.clone()].contains("!range")
            || operation.flags.contains(Flags::RANGE) && declared.range.is_none();
        let Some(operands) = operands.filter(|_| !is_restricted) else {
            return refuse(&self.span, "this instruction is outside what can be proved");
        };
        let operands = operands.into_iter().map(|operand| self.operand(function, operand));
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
        self.within(id, declared.range)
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
        let room = mask(ty.width()) - (high.wrapping_sub(low) & mask(ty.width()));
        if room == 0 {
            // An empty range is declared as a full one, which is all that an analysis needs.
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

    fn must_not_be_poison(&mut self, id: NodeId) -> Result<NodeId> {
        let ty = self.types[id.0];
        let one = self.number(ty, 1)?;
        let odd = self.inst(Op::Or.into(), ty, vec![id, one])?;
        self.inst(Op::UDiv.into(), ty, vec![one, odd])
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
