//! The tests that keep a fold inside its rule's domain, less those that valid IR passes anyway.

use ops::{Flags, Op, Relation, Slot, Type, TypeSet};
use rules_dsl::rule::{Constraint, Expr, ExprKind, NodeId, NodeKind, Rule, ScalarId, Ty};

use super::address::has_no_index;
use super::scope::{Result, inst, literal, slots};
use super::writer::{Number, Writer};
use crate::cpp::{Code, Cond};

/// Sets of nodes, each named by one of them.
struct Classes(Vec<usize>);

impl Classes {
    fn join(&mut self, a: NodeId, b: NodeId) {
        let (kept, merged) = (self.0[a.0], self.0[b.0]);
        self.0.iter_mut().filter(|class| **class == merged).for_each(|class| *class = kept);
    }

    fn are_joined(&self, a: NodeId, b: NodeId) -> bool {
        self.0[a.0] == self.0[b.0]
    }
}

/// What IR that matches a source is bound to have.
struct Structure {
    scalars: Classes,
    lanes: Classes,
    /// By node: a superset of its kinds. It says nothing of widths.
    kinds: Vec<TypeSet>,
    bools: Vec<NodeId>,
    /// The two sides of each cast that changes the width, the narrower first.
    casts: Vec<(NodeId, NodeId)>,
}

impl Structure {
    fn of(rule: &Rule) -> Structure {
        let apart = || Classes((0..=rule.root.0).collect());
        let (kinds, bools, casts) = (vec![TypeSet::ANY; rule.root.0 + 1], vec![], vec![]);
        let mut known = Structure { scalars: apart(), lanes: apart(), kinds, bools, casts };
        for (id, _) in rule.source() {
            let Some(inst) = inst(rule, id) else { continue };
            let Some(signature) = inst.op.signature() else { continue };
            let first = inst.operands[usize::from(inst.op == Op::Select)];
            for (node, slot) in slots(id, inst) {
                if !matches!(slot, Slot::Condition | Slot::Immediate(_) | Slot::Offset) {
                    known.lanes.join(first, node);
                }
                match slot {
                    Slot::Field if literal(rule, inst.operands[1]) != Some(0) => {
                        known.bools.push(node);
                    }
                    Slot::T | Slot::Pair | Slot::Field => {
                        known.scalars.join(first, node);
                        known.kinds[node.0] = known.kinds[node.0].intersect(signature.t);
                    }
                    Slot::U => known.kinds[node.0] = known.kinds[node.0].intersect(signature.u),
                    Slot::Bool | Slot::Condition => known.bools.push(node),
                    _ => {}
                }
            }
            match signature.relation {
                Relation::Wider => known.casts.push((first, id)),
                Relation::Narrower => known.casts.push((id, first)),
                _ => {}
            }
        }
        known
    }

    fn is_bool(&self, id: NodeId) -> bool {
        self.bools.iter().any(|&known| self.scalars.are_joined(known, id))
    }

    fn kinds(&self, id: NodeId) -> TypeSet {
        let class = (0..self.kinds.len()).filter(|&at| self.scalars.are_joined(NodeId(at), id));
        class.fold(TypeSet::ANY, |set, at| set.intersect(self.kinds[at]))
    }
}

impl Writer<'_> {
    pub fn set(&self, ty: ScalarId) -> TypeSet {
        self.rule.types.scalars[ty.0]
    }

    /// The least and the greatest width of a type.
    pub fn widths(&self, ty: ScalarId) -> (i64, i64) {
        let widths = self.set(ty).iter().map(|ty| i64::from(ty.width()));
        (widths.clone().min().unwrap_or(1), widths.max().unwrap_or(128))
    }

    pub fn width(&self, ty: ScalarId) -> Code {
        self.types[ty.0].1.clone()
    }

    /// Whether the domain has `a` narrower than `b` throughout.
    pub fn is_narrower(&self, a: ScalarId, b: ScalarId) -> bool {
        let through = |constraint: &Constraint| match *constraint {
            Constraint::Narrower(from, to) => from == a && (to == b || self.is_narrower(to, b)),
            _ => false,
        };
        self.widths(a).1 < self.widths(b).0 || self.rule.types.constraints.iter().any(through)
    }

    /// The `Type *` of a node.
    pub fn ty(&self, ty: Ty) -> Result<String> {
        let (root, plain) = (self.rule[self.rule.root].ty, &self.types[ty.scalar.0].0);
        Ok(match self.set(ty.scalar).single() {
            Some(only) if ty.shape != root.shape => format!("Builder.{}", getter(only)),
            _ if plain.is_empty() => return self.refuse("a type that no value of the source has"),
            _ if ty.pair && ty == root => "I.getType()".into(),
            _ if ty.pair => {
                format!("StructType::get({plain}, CmpInst::makeCmpResultType({plain}))")
            }
            _ => plain.clone(),
        })
    }

    /// Names each type, and gives up outside the domain.
    pub fn guard_types(&mut self) -> Result {
        let (rule, known) = (self.rule, Structure::of(self.rule));
        let shape = rule[rule.root].ty.shape;
        // Those first that the fold is likely to bind anyway.
        let mut typed: Vec<_> = rule.source().filter(|it| it.1.ty.shape == shape).collect();
        // The zero that stands for the index of `gep %p, C` is no value of the IR.
        let plain = rule.source().filter_map(|it| inst(rule, it.0));
        let absent: Vec<NodeId> =
            plain.filter(|it| has_no_index(rule, it)).map(|it| it.operands[1]).collect();
        typed.retain(|(id, node)| !node.ty.pair && (!absent.contains(id) || self.uses[id.0] > 1));
        let is_built_on = |id| rule.target().any(|(_, node)| node.kind.operands().contains(&id));
        typed.sort_by_key(|&(id, node)| match node.kind {
            _ if id == rule.root => 0,
            NodeKind::Input if is_built_on(id) => 1,
            NodeKind::Input => 2,
            NodeKind::Inst(_) => 3,
            _ => 4,
        });
        let typed: Vec<NodeId> = typed.into_iter().map(|(id, _)| id).collect();
        let holder = |ty: ScalarId| typed.iter().copied().find(|&id| rule[id].ty.scalar == ty);
        let all = || (0..rule.types.scalars.len()).map(ScalarId);
        let varying = all().filter(|&ty| holder(ty).is_some() && self.set(ty).single().is_none());
        let main = varying.collect::<Vec<_>>().try_into().ok().map(|[only]: [ScalarId; 1]| only);
        let is_offset = |ty: ScalarId| {
            let mut all = rule.source().filter_map(|it| inst(rule, it.0));
            all.any(|it| it.op == Op::Gep && rule[it.operands[3]].ty.scalar == ty)
        };
        for ty in all() {
            let stem = match holder(ty) {
                _ if main == Some(ty) => String::new(),
                Some(id) if id == rule.root && main.is_none() => String::new(),
                Some(id) if id == rule.root => "Dest".into(),
                Some(id) => self.values[id.0].clone(),
                None if is_offset(ty) => "Offset".into(),
                None => "New".into(),
            };
            let is_answer = stem == "Dest" && known.is_bool(rule.root);
            let name = if is_answer {
                "I.getType()".into()
            } else {
                self.names.fresh(&format!("{stem}Ty"))
            };
            let width = match self.set(ty).single() {
                Some(only) => only.width().to_string(),
                None if stem.is_empty() => self.names.fresh("BitWidth"),
                None => self.names.fresh(&format!("{stem}Width")),
            };
            self.types.push((name, Code::of(width)));
        }
        let mut tests = Vec::new();
        let mut late = Vec::new();
        for (ty, id) in all().filter_map(|ty| Some((ty, holder(ty)?))) {
            let (name, width) = self.types[ty.0].clone();
            self.body.declare("Type *", &name, self.object(id).dot("getType()"));
            if self.set(ty).ptrs != 0 {
                late.push((width, format!("Q.DL.getTypeSizeInBits({name}->getScalarType())")));
            } else if self.set(ty).single().is_none() {
                let size = format!("{name}->getScalarSizeInBits()");
                self.body.declare("unsigned ", &width.to_string(), size);
            }
            self.typed[id.0] =
                !known.is_bool(id) && (1..4).contains(&self.set(ty).ints.count_ones());
            tests.push(self.membership(ty, id, &known, &holder));
        }
        for (at, &id) in typed.iter().enumerate() {
            let (earlier, ty) = (&typed[..at], rule[id].ty.scalar);
            let own = self.object(id).dot("getType()");
            let is_first = holder(ty) == Some(id);
            let is_new = |classes: &Classes| !earlier.iter().any(|&it| classes.are_joined(it, id));
            let is_bool = known.is_bool(id) && holder(ty).is_some_and(|it| known.is_bool(it));
            if !is_first && is_new(&known.scalars) && !is_bool {
                for side in holder(ty).into_iter().chain([id]) {
                    self.typed[side.0] = true;
                }
                tests.push(own.compared("==", &Code::of(&self.types[ty.0].0)));
            } else if at > 0 && is_new(&known.lanes) {
                // A scalar may choose between vectors, and then the lanes are not each on their own.
                let first = &self.types[rule[typed[0]].ty.scalar.0].0;
                let is_vector =
                    |ty: &dyn std::fmt::Display| Code::of(format!("{ty}->isVectorTy()"));
                tests.push(is_vector(&own).compared("==", &is_vector(first)));
            }
        }
        if self.computes_floats() {
            tests.push(Cond::call("hasDefaultFPEnv(I)"));
        }
        self.body.require(Cond::all(tests));
        late.iter()
            .for_each(|(name, size)| self.body.declare("unsigned ", &name.to_string(), size));
        let lanes = self.types[rule[typed[0]].ty.scalar.0].0.clone();
        let mut unset: Vec<ScalarId> = all().filter(|&ty| holder(ty).is_none()).collect();
        for (ty, only) in
            unset.iter().filter_map(|&ty| Some((ty, rule.types.scalars[ty.0].single()?)))
        {
            let made = format!("{lanes}->getWithNewType(Builder.{})", getter(only));
            self.body.declare("Type *", &self.types[ty.0].0, made);
        }
        unset.retain(|&ty| self.set(ty).single().is_none());
        let before = self.body.requirements();
        self.guard_constraints(&known, &lanes, &mut unset)?;
        if self.body.requirements() > before {
            all().filter_map(holder).for_each(|id| self.tested[id.0] = true);
        }
        unset.iter().for_each(|ty| self.types[ty.0].0.clear());
        Ok(())
    }

    fn computes_floats(&self) -> bool {
        let has_float = |id: NodeId| self.set(self.rule[id].ty.scalar).floats != 0;
        (0..self.rule.nodes.len()).map(NodeId).any(|id| {
            inst(self.rule, id).is_some_and(|inst| {
                let only_moves = matches!(inst.op, Op::Select | Op::Freeze | Op::BitCast);
                (!only_moves || inst.flags != Flags::NONE)
                    && slots(id, inst).iter().any(|&(node, _)| has_float(node))
            })
        })
    }

    /// Whether the type of `id` is in the set of `ty`.
    fn membership(
        &self,
        ty: ScalarId,
        id: NodeId,
        known: &Structure,
        holder: &dyn Fn(ScalarId) -> Option<NodeId>,
    ) -> Cond {
        let (set, name) = (self.set(ty), &self.types[ty.0].0);
        let mut kinds = Vec::new();
        if known.is_bool(id) {
            return Cond::Known(set.contains(Type::BOOL));
        } else if set.ints.count_ones() == 1 {
            let width = set.ints.trailing_zeros() + 1;
            kinds.push(Cond::call(format!("{name}->isIntOrIntVectorTy({width})")));
        } else if set.ints != 0 {
            // The other side of a cast bounds this one, and has its own test at its far end.
            let (mut low, mut high) = (1, i64::MAX);
            let holds = |side: NodeId| {
                let held = holder(self.rule[side].ty.scalar);
                held.is_some_and(|held| known.scalars.are_joined(held, side))
            };
            for &(narrow, wide) in known.casts.iter().filter(|it| holds(it.0) && holds(it.1)) {
                if known.scalars.are_joined(wide, id) {
                    low = low.max(self.widths(self.rule[narrow].ty.scalar).0 + 1);
                } else if known.scalars.are_joined(narrow, id) {
                    high = high.min(self.widths(self.rule[wide].ty.scalar).1 - 1);
                }
            }
            let width = match set.ptrs {
                0 => self.width(ty),
                _ => Code::of(format!("{name}->getScalarSizeInBits()")),
            };
            let possible = known.kinds(id);
            let is_int = match possible.floats | possible.ptrs {
                0 => Cond::Known(true),
                _ => Cond::call(format!("{name}->isIntOrIntVectorTy()")),
            };
            kinds.push(Cond::all([is_int, among(&width, set.ints, low, high)]));
        }
        if set.floats == TypeSet::FLOAT.floats {
            kinds.push(Cond::call(format!("isHalfFloatOrDouble({name})")));
        } else {
            let floats = TypeSet { floats: set.floats, ..TypeSet::NONE }.iter();
            let test = |ty| format!("{name}->getScalarType()->is{}Ty()", float_word(ty));
            kinds.extend(floats.map(|ty| Cond::call(test(ty))));
        }
        if set.ptrs != 0 {
            let size = Code::of(format!("Q.DL.getPointerTypeSizeInBits({name})"));
            let is_any = set.ptrs == TypeSet::PTR.ptrs;
            let sized =
                if is_any { Cond::Known(true) } else { among(&size, set.ptrs.into(), 1, 64) };
            kinds.push(Cond::all([Cond::call(format!("isPlainPointer({name}, Q.DL)")), sized]));
        }
        Cond::any(kinds)
    }

    /// Whether `width` is a pointer's, and `subject` has every width that the pointer may.
    fn is_as_wide_as_a_pointer(&self, subject: ScalarId, width: &Expr) -> bool {
        let ExprKind::Width(of) = width.kind else { return false };
        let (set, widths) = (self.set(of), self.set(subject).ints);
        set.ints == 0 && set.floats == 0 && u128::from(set.ptrs) & !widths == 0
    }

    /// Tests the relations between types, and makes those of `unset` that they determine.
    fn guard_constraints(
        &mut self,
        known: &Structure,
        lanes: &str,
        unset: &mut Vec<ScalarId>,
    ) -> Result {
        let rule = self.rule;
        let scalar = |id: NodeId| rule[id].ty.scalar;
        let is_bitcast = |a: ScalarId, b: ScalarId| {
            rule.source().any(|(id, _)| {
                let cast = inst(rule, id).filter(|inst| inst.op == Op::BitCast);
                cast.is_some_and(|cast| {
                    [(a, b), (b, a)].contains(&(scalar(id), scalar(cast.operands[0])))
                })
            })
        };
        for constraint in &rule.types.constraints {
            let (a, sign, b) = match *constraint {
                Constraint::Narrower(a, b) => {
                    let is_cast =
                        known.casts.iter().any(|it| (scalar(it.0), scalar(it.1)) == (a, b));
                    if is_cast || self.widths(a).1 < self.widths(b).0 {
                        continue;
                    }
                    (a, "<", b)
                }
                Constraint::SameSize(a, b) if is_bitcast(a.scalar, b.scalar) => continue,
                Constraint::SameSize(a, b) => (a.scalar, "==", b.scalar),
                Constraint::Width(subject, ref expr) => {
                    let (value, low, high) = match self.number(expr)? {
                        Number::Count(count) => (count.code, count.low, count.high),
                        other => (self.widen(other, expr.ty).dot("getLimitedValue(256)"), 0, 256),
                    };
                    let (name, width) = self.types[subject.0].clone();
                    if let Some(place) = unset.iter().position(|&ty| ty == subject) {
                        unset.remove(place);
                        self.body.declare("unsigned ", &width.to_string(), value);
                        if !self.is_as_wide_as_a_pointer(subject, expr) {
                            self.body.require(among(&width, self.set(subject).ints, low, high));
                        }
                        let made = format!("{lanes}->getWithNewType(Builder.getIntNTy({width}))");
                        self.body.declare("Type *", &name, made);
                    } else {
                        self.body.require(width.compared("==", &value));
                    }
                    continue;
                }
            };
            if unset.contains(&a) || unset.contains(&b) {
                return self.refuse("a type that no value of the source has");
            }
            self.body.require(self.width(a).compared(sign, &self.width(b)));
        }
        Ok(())
    }
}

/// Whether a width that lies from `low` to `high` is one of `widths`.
fn among(width: &Code, widths: u128, low: i64, high: i64) -> Cond {
    let members = (low.max(1)..=high.min(128)).filter(|width| widths >> (width - 1) & 1 != 0);
    let members: Vec<i64> = members.collect();
    let (mut tests, mut single) = (Vec::new(), Vec::new());
    for run in members.chunk_by(|a, b| a + 1 == *b) {
        let (first, last) = (run[0], run[run.len() - 1]);
        if run.len() < 3 {
            single.extend(run);
            continue;
        }
        let from = (first > low).then(|| width.compared(">=", &Code::of(first)));
        let to = (last < high).then(|| width.compared("<=", &Code::of(last)));
        tests.push(Cond::all(from.into_iter().chain(to)));
    }
    if single.len() > 2 {
        let listed: Vec<String> = single.iter().map(|width: &i64| format!("{width}u")).collect();
        tests.push(Cond::call(format!("is_contained({{{}}}, {width})", listed.join(", "))));
    } else {
        tests.extend(single.iter().map(|member| width.compared("==", &Code::of(member))));
    }
    Cond::any(tests)
}

fn float_word(ty: Type) -> &'static str {
    match ty.width() {
        _ if ty == Type::BFLOAT => "BFloat",
        16 => "Half",
        32 => "Float",
        64 => "Double",
        _ => "FP128",
    }
}

/// The method of `IRBuilder` that gives a scalar type.
fn getter(ty: Type) -> String {
    match ty.width() {
        width @ (1 | 8 | 16 | 32 | 64 | 128) if ty.is_int() => format!("getInt{width}Ty()"),
        width if ty.is_int() => format!("getIntNTy({width})"),
        _ => format!("get{}Ty()", float_word(ty)),
    }
}
