//! The folds that a pair of functions may show.
//!
//! Both functions go into one graph, where what they compute alike is one node. What a rule cannot
//! match, such as a load or a call, is an input. A fold is then a place where the two hand different
//! values to the same return, call, store, branch or phi.

use ops::{Flags, Lanes, Op, Operation, Type};
use rustc_hash::FxHashMap;

use super::graph::{Fold, Id, Kind};
use crate::validate::ir::{self, Flow, Function, Inst, Operand, Ty, Value};

/// The most instructions in a function that is read.
const MAX_INSTRUCTIONS: usize = 2_000;

pub struct Reading {
    pub fold: Fold,
    /// Whether a phi has been taken for a select.
    pub merges_branches: bool,
}

/// The likeliest come first.
pub fn readings(name: &str, functions: [&Function<'_>; 2]) -> Vec<Reading> {
    if functions.iter().any(|it| it.insts().count() > MAX_INSTRUCTIONS) {
        return Vec::new();
    }
    let has_phi = functions.iter().flat_map(|it| &it.blocks).any(|it| it.phis().next().is_some());
    let mut all = Vec::new();
    for merges_branches in [false, true].into_iter().take(1 + usize::from(has_phi)) {
        let mut graph = Graph::default();
        graph.fold.name = name.into();
        let mut source = Reader::new(functions[0], merges_branches, 0);
        source.read(&mut graph);
        let mut target = Reader::new(functions[1], merges_branches, graph.fold.nodes.len());
        target.read(&mut graph);
        source.handed.sort_by_key(|(place, _)| !place.starts_with("Return"));
        for (place, root) in &source.handed {
            let result = target.handed.iter().find(|it| it.0 == *place).map(|it| it.1);
            let fold = result.and_then(|result| source.fold(&graph.fold, *root, result));
            all.extend(fold.map(|fold| Reading { fold, merges_branches }));
        }
    }
    all
}

#[derive(Default)]
struct Graph {
    fold: Fold,
    /// The constants and the inputs, by what each is.
    known: FxHashMap<String, Id>,
}

impl Graph {
    fn shared(&mut self, key: String, name: &str, ty: Type, kind: Kind) -> Id {
        *self.known.entry(format!("{ty:?} {key}")).or_insert_with(|| self.fold.push(name, ty, kind))
    }

    fn number(&mut self, ty: Type, bits: u128) -> Id {
        let value = ops::Const::new(ty, bits);
        self.shared(value.bits().to_string(), "", ty, Kind::Const(value))
    }
}

struct Reader<'a> {
    function: &'a Function<'a>,
    flow: &'a Flow,
    merges_branches: bool,
    /// The nodes before this are the source's, and may be reused.
    first: Id,
    locals: Vec<Option<Id>>,
    /// How often each kind of place or of input has been met.
    counts: FxHashMap<String, usize>,
    /// The values that go where a rule cannot follow, each with a name for that place.
    handed: Vec<(String, Id)>,
    blocks: FxHashMap<Id, usize>,
    promised: Vec<(Id, ir::Promises)>,
}

impl<'a> Reader<'a> {
    fn new(function: &'a Function<'a>, merges_branches: bool, first: Id) -> Reader<'a> {
        Reader {
            function,
            flow: &function.flow,
            merges_branches,
            first,
            locals: vec![None; function.locals.len()],
            counts: FxHashMap::default(),
            handed: Vec::new(),
            blocks: FxHashMap::default(),
            promised: Vec::new(),
        }
    }

    fn ty(&self, ty: &Ty) -> Type {
        let scalar = match ty.scalar() {
            Ty::Int(width @ ..=128) => Type::int(*width),
            Ty::Float(float) => *float,
            Ty::Ptr(space) => {
                Type::ptr(self.function.module.layout.pointer(*space).width.min(64), 0)
            }
            Ty::Struct { fields, .. } => match &fields[..] {
                [value, flag] if self.ty(value).is_int() && *flag == value.of(Ty::BOOL) => {
                    return self.ty(value).pair();
                }
                _ => return Type::opaque(0),
            },
            _ => return Type::opaque(0),
        };
        match ty.lanes() {
            Some((count, _)) if count as usize > Lanes::MAX => Type::opaque(0),
            Some((count, true)) => scalar.with_lanes(Lanes::scalable(count as u16)),
            Some((count, false)) => scalar.with_lanes(Lanes::fixed(count as u16)),
            None => scalar,
        }
    }

    fn name(&self, local: Option<usize>) -> String {
        local.map(|it| format!("%{}", self.function.locals[it])).unwrap_or_default()
    }

    /// `what`, and how often it has been met.
    fn numbered(&mut self, what: String) -> String {
        let count = self.counts.entry(what.clone()).or_default();
        *count += 1;
        format!("{what} #{count}")
    }

    fn read(&mut self, graph: &mut Graph) {
        let function = self.function;
        for (local, (ty, promises)) in function.signature.parameters.iter().enumerate() {
            let name = self.name(Some(local));
            let id = graph.shared(format!("argument {local}"), &name, self.ty(ty), Kind::Input);
            self.locals[local] = Some(id);
            self.promised.push((id, promises.clone()));
        }
        let mut phis = Vec::new();
        for &block in &self.flow.order {
            for inst in &function.blocks[block].insts {
                let id = match self.computed(graph, inst, block) {
                    Some(id) => id,
                    None if matches!(inst.kind, ir::Kind::Phi(..)) => {
                        let place = self.numbered(format!("phi {block} {}", inst.ty));
                        phis.push((place.clone(), inst));
                        graph.shared(place, &self.name(inst.result), self.ty(&inst.ty), Kind::Input)
                    }
                    None => self.opaque(graph, inst),
                };
                self.blocks.entry(id).or_insert(block);
                inst.result.into_iter().for_each(|local| self.locals[local] = Some(id));
                self.note_promises(id, inst);
            }
        }
        for (place, phi) in phis {
            for &from in &self.flow.order {
                let incoming = phi.incoming(from).map(|it| self.operand(graph, it));
                self.handed.extend(incoming.map(|id| (format!("{place} from {from}"), id)));
            }
        }
    }

    fn note_promises(&mut self, id: Id, inst: &Inst<'a>) {
        let mut promises = match &inst.kind {
            ir::Kind::Call(call) => call.signature.result.1.clone(),
            _ => ir::Promises::default(),
        };
        if self
            .function
            .module
            .stated(&inst.metadata, (&inst.ty, &inst.span), &mut promises)
            .is_ok()
        {
            self.promised.push((id, promises));
        }
    }

    fn operand(&mut self, graph: &mut Graph, operand: &Operand<'_>) -> Id {
        let ty = self.ty(&operand.ty);
        let is_plain = !matches!(ty.kind(), ops::Kind::Opaque | ops::Kind::Pair);
        let kind = match &operand.value {
            Value::Local(local) if let Some(id) = self.locals[*local] => return id,
            _ if is_plain && let Some(bits) = operand.number() => return graph.number(ty, bits),
            Value::Poison => Some(Kind::Literal("poison".into())),
            Value::Undef => Some(Kind::Literal("undef".into())),
            Value::Members(lanes) if is_plain => {
                let lanes: Vec<_> = lanes.iter().map(|it| self.operand(graph, it)).collect();
                graph.fold.vector(lanes.into_iter())
            }
            _ => None,
        };
        graph.shared(format!("{:?}", operand.value), "", ty, kind.unwrap_or(Kind::Input))
    }

    /// An instruction that no rule matches. Its result is the other function's, if its operands are.
    fn opaque(&mut self, graph: &mut Graph, inst: &Inst<'_>) -> Id {
        let operands: Vec<_> = inst.operands.iter().map(|it| self.operand(graph, it)).collect();
        let what = match &inst.kind {
            ir::Kind::Call(_) => format!("call {:?}", inst.callee()),
            kind => format!("{kind:?}"),
        };
        let place = self.numbered(what.clone());
        if inst.intrinsic() != Some("assume") {
            self.handed
                .extend(operands.iter().enumerate().map(|(at, &id)| (format!("{place} {at}"), id)));
        }
        let key = self.numbered(format!("{what} of {operands:?}"));
        graph.shared(key, &self.name(inst.result), self.ty(&inst.ty), Kind::Input)
    }

    /// An instruction that a rule can match.
    fn computed(&mut self, graph: &mut Graph, inst: &Inst<'_>, block: usize) -> Option<Id> {
        let mut all = |reader: &mut Self, count: usize| -> Vec<Id> {
            inst.operands.iter().take(count).map(|it| reader.operand(graph, it)).collect()
        };
        let (operation, operands) = match &inst.kind {
            ir::Kind::ExtractValue(path) | ir::Kind::InsertValue(path) => {
                let (&[field], ops::Kind::Pair) = (&path[..], self.ty(&inst.operands[0].ty).kind())
                else {
                    return None;
                };
                let op = if inst.operands.len() == 1 { Op::ExtractValue } else { Op::InsertValue };
                (
                    op.into(),
                    [all(self, 2), vec![graph.number(Type::int(32), field.into())]].concat(),
                )
            }
            ir::Kind::Gep(flags, element) => {
                (Op::Gep.with(*flags), self.address(graph, inst, element)?)
            }
            ir::Kind::Phi(..) if self.merges_branches => {
                (Op::Select.into(), self.arms(graph, inst, block)?)
            }
            ir::Kind::Op(operation) => (*operation, all(self, usize::MAX)),
            _ => {
                let (op, flags) = inst.op()?;
                (op.with(flags), all(self, op.signature()?.operands.len()))
            }
        };
        let mut operation = Operation { flags: operation.flags - Flags::LICENCES, ..operation };
        if operation.op == Op::BitCast
            && self.function.module.layout.big_endian
            && inst.ty.lanes() != inst.operands[0].ty.lanes()
        {
            operation.op = Op::BitCastBig;
        }
        let (fold, kind) = (&mut graph.fold, Kind::Inst(operation, operands));
        let id = fold.push(&self.name(inst.result), self.ty(&inst.ty), kind);
        let has_its_flags =
            |old: Id| fold.nodes[old].operation().is_some_and(|it| it.flags == operation.flags);
        Some(
            (0..self.first)
                .find(|&old| has_its_flags(old) && fold.are_twins(old, id))
                .unwrap_or(id),
        )
    }

    /// A `gep`'s base, index, scale and offset, if at most one of its indices varies.
    fn address(&mut self, graph: &mut Graph, gep: &Inst<'_>, element: &Ty) -> Option<Vec<Id>> {
        let (layout, word) =
            (&self.function.module.layout, Type::int(self.ty(&gep.ty).width().max(1)));
        let (mut ty, mut offset, mut scaled) = (element, 0i128, None);
        for (at, index) in gep.operands[1..].iter().enumerate() {
            let number = index.number().filter(|_| index.ty.width() <= 128);
            let number = number.map(|it| ops::Const::new(self.ty(&index.ty), it).signed());
            if at > 0 && matches!(ty, Ty::Struct { .. }) {
                let field = number?.try_into().ok()?;
                (offset, ty) =
                    (offset.wrapping_add(layout.offset(ty, field)?.into()), ty.member(field)?);
                continue;
            }
            ty = if at > 0 { ty.member(0)? } else { ty };
            let size = layout.size(ty).filter(|_| !ty.is_scalable())?;
            match number {
                Some(number) => offset = offset.wrapping_add(number.wrapping_mul(size.into())),
                None if scaled.is_none() => scaled = Some((self.operand(graph, index), size)),
                None => return None,
            }
        }
        let (index, scale) = scaled.unwrap_or_else(|| (graph.number(word, 0), 0));
        let base = self.operand(graph, &gep.operands[0]);
        Some(vec![
            base,
            index,
            graph.number(word, scale.into()),
            graph.number(word, offset as u128),
        ])
    }

    /// The condition that ends a block, and where it goes if true and if false.
    fn branch(&self, block: usize) -> Option<(Id, [usize; 2])> {
        let block = &self.function.blocks[block];
        match (&block.terminator().kind, &block.terminator().operands[..], &block.successors[..]) {
            (ir::Kind::Branch, [Operand { value: Value::Local(local), .. }], &[yes, no])
                if yes != no =>
            {
                Some((self.locals[*local]?, [yes, no]))
            }
            _ => None,
        }
    }

    /// The operands of the select that a phi is, if it joins the two ways from one branch.
    fn arms(&mut self, graph: &mut Graph, phi: &Inst<'_>, block: usize) -> Option<Vec<Id>> {
        let (fork, from) = (self.flow.parent[block], &self.flow.predecessors[block]);
        let (condition, ways) =
            self.branch(fork).filter(|_| from.len() == 2 && !self.flow.is_header(block))?;
        let end = |way: usize| {
            from.iter()
                .find(|&&it| if way == block { it == fork } else { self.flow.dominates(way, it) })
        };
        ways.iter()
            .all(|&way| way == block || self.flow.predecessors[way] == [fork])
            .then_some(())?;
        let [yes, no] = [phi.incoming(*end(ways[0])?)?, phi.incoming(*end(ways[1])?)?];
        Some(vec![condition, self.operand(graph, yes), self.operand(graph, no)])
    }

    /// The rewrite of one value to another, with all that is known where the first is computed.
    fn fold(&self, graph: &Fold, root: Id, result: Id) -> Option<Fold> {
        if root == result || graph.nodes[root].ty != graph.nodes[result].ty {
            return None;
        }
        let mut fold = Fold { root, result, ..graph.clone() };
        self.promised.iter().for_each(|(id, promises)| fold.know_promises(*id, promises));
        let above = |&block: &usize| (block != 0).then(|| self.flow.parent[block]);
        for block in std::iter::successors(self.blocks.get(&root).copied(), above) {
            let insts = self.function.blocks[block].insts.iter();
            for assume in insts.filter(|it| it.intrinsic() == Some("assume")) {
                if let Some(Operand { value: Value::Local(local), .. }) = assume.operands.first() {
                    fold.know_truth(self.locals[*local]?, true);
                }
            }
            if let &[from] = &self.flow.predecessors[block][..]
                && let Some((condition, [yes, _])) = self.branch(from)
            {
                fold.know_truth(condition, block == yes);
            }
        }
        // What is promised of the root itself is gone with it.
        fold.facts.retain(|known| !known.args.contains(&root));
        fold.tidy()
    }
}
