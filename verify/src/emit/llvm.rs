//! A rule as functions `@src` and `@tgt`.
//!
//! Constants become `noundef` arguments, and the precondition an `llvm.assume`. What must be
//! literal in LLVM is taken from one match: predicates, flags, masks, immediates and scales.

use std::collections::BTreeSet;
use std::fmt::Write;

use ops::{Const, Fact, Flags, Kind as TypeKind, Op, Operation, Slot, Spelling, Type};
use rules_dsl::FactArg;
use rules_dsl::rule::{NodeId, NodeKind};
use rustc_hash::FxHashMap;

use crate::encode::{Encoding, Question};
use crate::replay::{Case, Query};
use crate::roles::{Roles, Side};
use crate::term::Term;

#[derive(Default)]
pub struct Module {
    pub declarations: BTreeSet<String>,
    pairs: usize,
}

/// A type, and the text of a value of it.
pub type Operand = (Type, String);

impl Module {
    pub fn pair<'t>(
        &mut self,
        roles: &Roles<'_>,
        encoding: &Encoding<'t>,
        case: &Case,
        numbered: bool,
    ) -> Option<String> {
        self.pairs += 1;
        let suffix = if numbered { format!("_{}", self.pairs) } else { String::new() };
        let mut text = String::new();
        for (name, side) in [("src", Side::Source), ("tgt", Side::Target)] {
            let (declarations, nodes, terms) =
                (&mut self.declarations, FxHashMap::default(), FxHashMap::default());
            let mut body = Body {
                roles,
                encoding,
                case,
                side,
                declarations,
                nodes,
                terms,
                literals: vec![],
                text: String::new(),
                count: 0,
            };
            let arguments = body.arguments();
            if side == Side::Source {
                body.assume();
            }
            for id in roles.unused(side) {
                body.node(id)?;
            }
            let (ty, result) =
                body.node(if side == Side::Source { roles.rule.root } else { roles.rule.result })?;
            let _ = writeln!(
                text,
                "define {ty} @{name}{suffix}({arguments}) {{\n{}  ret {ty} {result}\n}}\n",
                body.text
            );
        }
        Some(text)
    }
}

pub struct Body<'a, 't> {
    roles: &'a Roles<'a>,
    pub encoding: &'a Encoding<'t>,
    case: &'a Case,
    side: Side,
    declarations: &'a mut BTreeSet<String>,
    pub nodes: FxHashMap<NodeId, Operand>,
    pub terms: FxHashMap<Term<'t>, Operand>,
    /// The variables that have their values from the case.
    literals: Vec<(Term<'t>, Term<'t>)>,
    text: String,
    count: usize,
}

pub fn literal(ty: Type, bits: u128) -> Operand {
    let lane = Const::new(ty, bits);
    (ty, if ty.lanes().is_vector() { format!("splat ({lane:?})") } else { lane.to_string() })
}

impl<'t> Body<'_, 't> {
    fn line(&mut self, ty: Type, text: String) -> Operand {
        self.count += 1;
        let _ = writeln!(self.text, "  %.{} = {text}", self.count);
        (ty, format!("%.{}", self.count))
    }

    /// Declares the arguments, and says what each variable of the encoding stands for.
    fn arguments(&mut self) -> String {
        let (rule, unknowns, case) = (self.roles.rule, &self.encoding.unknowns, self.case);
        let must_be_literal = rule.nodes.iter().any(|node| match &node.kind {
            NodeKind::Vector(lanes) => {
                lanes.iter().any(|&id| matches!(rule[id].kind, NodeKind::Symbol))
            }
            NodeKind::Inst(inst) => {
                inst.op.signature().into_iter().flat_map(|it| it.operands).zip(&inst.operands).any(
                    |(slot, id)| {
                        let is_fixed =
                            unknowns.constants.get(id).is_some_and(|it| it.value().is_some());
                        matches!(slot, Slot::Immediate(_) | Slot::Offset) && !is_fixed
                            || *slot == Slot::Mask && self.roles.inst(*id).is_some()
                    },
                )
            }
            _ => false,
        });
        let mut arguments = Vec::new();
        for id in case.leaves_with(|_| true) {
            let (ty, lanes) = (case.types[id.0], &unknowns.leaves[&id]);
            let name = format!("%{}", rule[id].name.trim_start_matches('%'));
            let name = if name[1..].starts_with(|it: char| it.is_ascii_alphabetic())
                && self.nodes.values().all(|it| it.1 != name)
            {
                name
            } else {
                format!("%.in{}", id.0)
            };
            match rule[id].kind {
                NodeKind::Input => {
                    arguments.push(format!("{ty} {name}"));
                    self.nodes.insert(id, (ty, name));
                    self.literals
                        .extend(lanes.iter().map(|(lane, _)| (lane.poison, lane.poison.like(0))));
                }
                NodeKind::Symbol if !must_be_literal => {
                    arguments.push(format!("{} noundef {name}", ty.scalar()));
                    let value =
                        self.cast(Op::BitCast, (ty.scalar(), name.clone()), Type::int(ty.width()));
                    self.terms.insert(lanes[0].0.bits, value);
                    let value = self.splat(ty, (ty.scalar(), name));
                    self.nodes.insert(id, value);
                }
                _ => {
                    for ((lane, _), value) in lanes.iter().zip(&case.leaves[&id]) {
                        self.literals.push((
                            lane.bits,
                            lane.bits.like(value.as_ref().map_or(0, |it| it[0])),
                        ));
                        self.literals.push((lane.poison, lane.poison.like(value.is_none().into())));
                    }
                }
            }
        }
        for (index, (question, answer)) in unknowns.answers.iter().enumerate() {
            let ty = Type::int(answer.width());
            match question {
                Question::Analysis(analysis, id) if must_be_literal => {
                    let query = Query::Analysis(*analysis, *id);
                    self.literals.push((*answer, answer.like(case.answer(query).unwrap_or(0))));
                }
                // No instruction can ask these, but each holds of an argument that is `noundef`.
                Question::Fact(
                    fact @ (Fact::NotPoison | Fact::NotUndef | Fact::ImpliesPoison),
                    asked,
                ) if let crate::encode::Asked::Value(id) = asked[0] => {
                    let is_known = case.answers.iter().any(|(query, _)| {
                        matches!(query, Query::Fact(known, of) if known == fact && of[0] == FactArg::Value(id))
                    });
                    // A counterexample may need its poison.
                    let is_needed = *fact == Fact::ImpliesPoison
                        && case.leaves.get(&id).is_some_and(|lanes| lanes.contains(&None));
                    self.literals.push((*answer, answer.like(is_known.into())));
                    if let Some((ty, name)) = self.nodes.get(&id).filter(|_| is_known && !is_needed)
                    {
                        let plain = format!("{ty} {name}");
                        arguments
                            .iter_mut()
                            .filter(|it| **it == plain)
                            .for_each(|it| *it = format!("{ty} noundef {name}"));
                    }
                }
                _ if self.encoding.applies.conjuncts().contains(answer) => {
                    self.literals.push((*answer, answer.like(1)))
                }
                _ => {
                    arguments.push(format!("{ty} noundef %.answer{index}"));
                    self.terms.insert(*answer, (ty, format!("%.answer{index}")));
                }
            }
        }
        for (pred, chosen) in unknowns.preds.iter().zip(&case.preds) {
            let place = pred.cases.iter().position(|it| it.0 == *chosen).unwrap_or(0);
            self.literals.extend(
                pred.cases[0].1.variables().into_iter().map(|var| (var, var.like(place as u128))),
            );
        }
        for (terms, flags) in unknowns.flags.iter().zip(&case.flags) {
            let free = Flags::all().iter().filter(|&flag| terms.has(flag).variable().is_some());
            self.literals.extend(
                free.map(|flag| {
                    (terms.has(flag), terms.has(flag).like(flags.contains(flag).into()))
                }),
            );
        }
        arguments.join(", ")
    }

    fn assume(&mut self) {
        let condition =
            (self.encoding.applies & self.encoding.assumed).replace(self.literals.clone());
        for conjunct in condition.conjuncts().into_iter().filter(|it| it.value() != Some(1)) {
            let (_, holds) = self.term(conjunct);
            let _ = writeln!(self.text, "  call void @llvm.assume(i1 {holds})");
            self.declarations.insert("declare void @llvm.assume(i1)\n".into());
        }
    }

    fn splat(&mut self, ty: Type, lane: Operand) -> Operand {
        if !ty.lanes().is_vector() {
            return lane;
        }
        let (nothing, mask) = ((ty, "poison".to_string()), Type::int(32).with_lanes(ty.lanes()));
        let first = self.operation(
            Op::InsertElement.into(),
            ty,
            &[nothing.clone(), lane, literal(Type::int(32), 0)],
        );
        self.operation(
            Op::ShuffleVector.into(),
            ty,
            &[first, nothing, (mask, "zeroinitializer".into())],
        )
    }

    fn node(&mut self, id: NodeId) -> Option<Operand> {
        if let Some(known) = self.nodes.get(&id) {
            return Some(known.clone());
        }
        let (node, mut case) = (&self.roles.rule[id], self.case);
        let ty = case.typing.of(node.ty);
        let vector = |lanes: Vec<Operand>| {
            let lanes: Vec<_> = lanes.iter().map(|(ty, text)| format!("{ty} {text}")).collect();
            (ty, format!("<{}>", lanes.join(", ")))
        };
        let value = match &node.kind {
            NodeKind::Input | NodeKind::Symbol => literal(ty, case.leaves[&id][0].as_ref()?[0]),
            NodeKind::Mask => {
                let lane = |it: &Option<Vec<u128>>| {
                    it.as_ref()
                        .map_or((ty.scalar(), "poison".into()), |it| literal(ty.scalar(), it[0]))
                };
                vector(case.leaves[&id].iter().map(lane).collect())
            }
            NodeKind::Const(_) => {
                let term =
                    self.encoding.unknowns.constants.get(&id)?.replace(self.literals.clone());
                term.value().map(|bits| literal(ty, bits)).unwrap_or_else(|| {
                    let bits = self.term(term);
                    let lane = self.cast(Op::BitCast, bits, ty.scalar());
                    self.splat(ty, lane)
                })
            }
            NodeKind::Vector(lanes) => {
                let lanes =
                    lanes.iter().map(|&lane| self.node(lane)).collect::<Option<Vec<_>>>()?;
                if lanes.iter().all(|lane| !lane.1.starts_with('%')) {
                    vector(lanes)
                } else {
                    lanes.into_iter().zip(0..).fold((ty, "poison".into()), |whole, (lane, at)| {
                        self.operation(
                            Op::InsertElement.into(),
                            ty,
                            &[whole, lane, literal(Type::int(32), at)],
                        )
                    })
                }
            }
            NodeKind::Poison => (ty, "poison".into()),
            NodeKind::Undef => (ty, "undef".into()),
            NodeKind::Inst(inst) => {
                let slots = inst.operands.iter().zip(inst.op.signature()?.operands);
                let operands = slots.map(|(&id, slot)| match slot {
                    Slot::Mask if self.roles.inst(id).is_some() => {
                        let (ty, lanes) = self.folded(id)?;
                        let lane = |at: usize| {
                            lanes[at % lanes.len()]
                                .bits()
                                .map_or("poison".into(), |it| it.to_string())
                        };
                        let lanes: Vec<_> =
                            (0..ty.lanes().count()).map(|at| format!("i32 {}", lane(at))).collect();
                        Some((ty, format!("<{}>", lanes.join(", "))))
                    }
                    _ => self.node(id),
                });
                let operands = operands.collect::<Option<Vec<_>>>()?;
                let pred =
                    inst.pred.as_ref().and_then(|pred| pred.eval(&mut case)).unwrap_or_default();
                let flags = case.flags_on(self.roles, id, self.side);
                self.operation(Operation { op: inst.op, pred, flags }, ty, &operands)
            }
        };
        self.nodes.insert(id, value.clone());
        Some(value)
    }

    /// The lanes of a node that is computed from masks and constants.
    fn folded(&self, id: NodeId) -> Option<(Type, Vec<ops::Lane>)> {
        let (node, mut case) = (&self.roles.rule[id], self.case);
        let ty = case.typing.of(node.ty);
        let operands = node.kind.operands().iter().map(|&it| self.folded(it));
        let operands = operands.collect::<Option<Vec<_>>>()?;
        let lanes = match &node.kind {
            NodeKind::Const(expr) => vec![ops::Lane::Bits(expr.eval(&mut case)?.bits())],
            NodeKind::Vector(_) => operands.iter().map(|it| it.1[0]).collect(),
            NodeKind::Poison | NodeKind::Undef => vec![ops::Lane::Poison],
            NodeKind::Inst(inst) => {
                let pred = inst.pred.as_ref().and_then(|it| it.eval(&mut case)).unwrap_or_default();
                let operands: Vec<_> = operands.iter().map(|it| (it.0, &it.1[..])).collect();
                ops::fold_lanes(Operation { op: inst.op, pred, flags: inst.flags }, ty, &operands)?
                    .to_vec()
            }
            _ => {
                let lane = |it: &Option<Vec<u128>>| {
                    it.as_ref().map_or(ops::Lane::Poison, |it| ops::Lane::Bits(it[0]))
                };
                case.leaves[&id].iter().map(lane).collect()
            }
        };
        Some((ty, lanes))
    }

    fn reversed(&mut self, value: Operand) -> Operand {
        match value.0.lanes().count() {
            1 => value,
            _ => self.operation(Op::Reverse.into(), value.0, &[value]),
        }
    }

    pub fn cast(&mut self, op: Op, value: Operand, ty: Type) -> Operand {
        if value.0 == ty { value } else { self.operation(op.into(), ty, &[value]) }
    }

    pub fn operation(&mut self, operation: Operation, ty: Type, operands: &[Operand]) -> Operand {
        let Operation { op, pred, mut flags } = operation;
        let typed: Vec<_> = operands.iter().map(|(ty, text)| format!("{ty} {text}")).collect();
        let (from, all) = (operands[0].0, typed.join(", "));
        if op == Op::Select && ty.kind() != TypeKind::Float {
            flags = Flags::NONE;
        }
        let text = match (op.spelling(), op) {
            (Spelling::None, _) if from == ty => return operands[0].clone(),
            (Spelling::None, _) => {
                let wider = if op == Op::ZExtOrTrunc { Op::ZExt } else { Op::SExt };
                let op = if ty.width() < from.width() { Op::Trunc } else { wider };
                return self.operation(op.with(flags & op.flags()), ty, operands);
            }
            // A module has one byte order, so the other is spelt out.
            (_, Op::BitCastBig) => {
                let operand = self.reversed(operands[0].clone());
                let cast = self.cast(Op::BitCast, operand, ty);
                return self.reversed(cast);
            }
            (Spelling::Intrinsic(_), _) => {
                let name =
                    op.intrinsic_name(ty, operands[op.naming_operand()].0).unwrap_or_default();
                let types: Vec<_> = operands.iter().map(|operand| operand.0.to_string()).collect();
                self.declarations.insert(format!("declare {ty} @{name}({})\n", types.join(", ")));
                format!("call{flags} {ty} @{name}({all})")
            }
            (_, Op::Gep) => {
                let word = operands[2].0.with_lanes(operands[1].0.lanes());
                let [scale, offset] = [2, 3].map(|at| self.splat(word, operands[at].clone()));
                let mut wrap = flags & Flags::NUW;
                wrap.set(Flags::NSW, flags.intersects(Flags::NUSW | Flags::INBOUNDS));
                let index = self.operation(Op::SExtOrTrunc.with(wrap), word, &operands[1..2]);
                let scaled = self.operation(Op::Mul.with(wrap), word, &[index, scale]);
                let total = self.operation(Op::Add.with(wrap), word, &[scaled, offset]);
                format!("getelementptr{flags} i8, {}, {word} {}", typed[0], total.1)
            }
            (_, Op::ExtractValue) => format!("extractvalue {}, {}", typed[0], operands[1].1),
            (_, Op::InsertValue) => {
                format!("insertvalue {}, {}, {}", typed[0], typed[1], operands[2].1)
            }
            (Spelling::Instruction(name), _) => {
                match op.signature().map(|it| (it.operands, it.result)) {
                    Some(([Slot::T], Slot::U)) => format!("{name}{flags} {all} to {ty}"),
                    Some(([Slot::T, Slot::T], Slot::Bool)) => {
                        format!("{name}{flags} {pred} {}, {}", typed[0], operands[1].1)
                    }
                    Some(([Slot::T, Slot::T], _)) => {
                        format!("{name}{flags} {}, {}", typed[0], operands[1].1)
                    }
                    _ => format!("{name}{flags} {all}"),
                }
            }
        };
        self.line(ty, text)
    }
}
