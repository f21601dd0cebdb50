//! Shapes that some fold looks for, and that chance alone would seldom make.

use ops::{Const, Flags, Lane, Op, Pred, PredSet, Type, mask};

use super::Author;
use eval::List;
use eval::Pick;
use lint::draft::Val;

impl Author<'_> {
    pub(super) fn idiom(&mut self) -> Option<Val> {
        let ty = self.int_type().with_lanes(self.draft.lanes);
        Some(match self.draft.rng.u32(..34) {
            0 | 1 => self.two_compares(ty),
            2 | 3 => {
                let tree = self.computed(ty, 2);
                match self.draft.rng.u32(..3) {
                    0 => self.draft.binary(Op::Xor, &tree, &Val::int(ty, -1)),
                    form => {
                        let from = if form == 1 { Val::int(ty, 0) } else { self.variable(ty) };
                        let flags = self.draft.rng.flags(Op::Sub, ty);
                        self.draft.binary(Op::Sub.with(flags), &from, &tree)
                    }
                }
            }
            4 | 5 => self.round_trip(ty),
            6 => self.assumption(ty.scalar()),
            7 => self.table(),
            8 => self.objects(),
            9 => self.exchange(),
            10 => self.aggregate(),
            11 => self.wide_product(ty.scalar())?,
            12 if self.draft.rng.bool() => self.shared_inversions(ty),
            12 => self.shared_condition(ty.scalar()),
            13..17 => self.shuffled(),
            17 => self.chosen_pair(ty.scalar()),
            18 => self.lane_by_lane(ty.scalar()),
            19 | 20 => self.kin(ty),
            21 => self.reversal(),
            22 | 23 => self.bit_tests(ty),
            24 => self.nested_aggregate(),
            25 => self.vector_address(),
            26 => self.constant_expression(),
            27 => self.scalable(),
            28 => self.cast_load(),
            _ => self.guarded(),
        })
    }

    fn test(&mut self, value: &Val) -> Val {
        let (pred, bound) = (self.draft.rng.pred(PredSet::INT), self.constant(value.ty));
        let flags = if self.draft.rng.one_in(8) { Flags::SAMESIGN } else { Flags::NONE };
        let ty = Type::BOOL.with_lanes(value.ty.lanes());
        self.draft.instruction(ops::Operation::compare(pred, flags), ty, &[value.clone(), bound])
    }

    /// The value, or something close to it.
    fn shifted(&mut self, value: &Val) -> Val {
        let op = self.draft.rng.among(&[Op::Add, Op::Add, Op::And, Op::Xor]);
        let (by, flags) = (self.constant(value.ty), self.draft.rng.flags(op, value.ty));
        if self.draft.rng.one_in(3) {
            self.draft.binary(op.with(flags), value, &by)
        } else {
            value.clone()
        }
    }

    fn two_compares(&mut self, ty: Type) -> Val {
        let subject = self.variable(ty);
        let [a, b] = [(); 2].map(|()| {
            let near = self.shifted(&subject);
            self.test(&near)
        });
        self.join(a, b)
    }

    pub(super) fn join(&mut self, a: Val, b: Val) -> Val {
        match self.draft.rng.u32(..5) {
            0 => self.draft.instruction(Op::Select, a.ty, &[a.clone(), b, Val::int(a.ty, 0)]),
            1 => self.draft.instruction(Op::Select, a.ty, &[a.clone(), Val::int(a.ty, 1), b]),
            form => self.draft.binary([Op::And, Op::Or, Op::Xor][form as usize - 2], &a, &b),
        }
    }

    /// Values are cast, combined and cast back.
    fn round_trip(&mut self, ty: Type) -> Val {
        let other = Type::int(self.draft.rng.among(&[4, 8, 16, 32, 64])).with_lanes(ty.lanes());
        let cast = |author: &mut Self, value: Val, to: Type| {
            let op = author.draft.rng.among(&[Op::ZExtOrTrunc, Op::SExtOrTrunc]);
            let flags = if author.draft.rng.one_in(4) {
                author.draft.rng.flags(op, to)
            } else {
                Flags::NONE
            };
            author.draft.instruction(op.with(flags), to, &[value])
        };
        for _ in 0..2 {
            let leaf = self.variable(ty);
            cast(self, leaf, other);
        }
        let depth = self.draft.rng.u32(1..3);
        let tree = self.computed(other, depth);
        cast(self, tree, ty)
    }

    fn assumption(&mut self, ty: Type) -> Val {
        let subject = self.variable(ty);
        let near = self.shifted(&subject);
        let before = self.test(&subject);
        self.draft.observe(&before);
        let holds = self.test(&near);
        self.draft.assume(&holds);
        self.test(&subject)
    }

    fn pointer(&self) -> Type {
        Type::ptr(self.draft.pointer_width, 0)
    }

    /// A compare of an entry of a constant array.
    fn table(&mut self) -> Val {
        let (name, pointer, rng) = (self.draft.number(), self.pointer(), &mut self.draft.rng);
        let ty = rng.among(&[Type::int(8), Type::int(16), Type::int(32), Type::float(32)]);
        let few = [(); 3].map(|()| Val::of(ty, rng.constant(ty)));
        let entries: Vec<Val> = (0..rng.usize(1..10)).map(|_| rng.among(&few)).collect();
        let (array, flags) = (format!("[{} x {ty}]", entries.len()), rng.flags(Op::Gep, pointer));
        let (index, probe) = (Type::int(rng.among(&[4, 8, 32, 64])), rng.among(&few));
        let pred = rng.pred(if ty.is_int() { PredSet::INT } else { PredSet::FLOAT });
        self.draft.declare(format!("@table{name} = constant {array} [{}]", List(&entries)));
        let rng = &mut self.draft.rng;
        let fixed = rng.one_in(4).then(|| Val::int(index, rng.i128(0..4)));
        let index = fixed.unwrap_or_else(|| self.operand(index, 0));
        let entry = self.draft.define(
            pointer,
            format_args!("getelementptr{flags} {array}, ptr @table{name}, i64 0, {index}"),
        );
        let loaded = self.draft.define(ty, format_args!("load {ty}, {entry}"));
        self.draft.compare(pred, &loaded, &probe)
    }

    /// A compare of addresses in globals and stack slots.
    fn objects(&mut self) -> Val {
        let (pointer, word) = (self.pointer(), Type::int(self.draft.pointer_width));
        let mut bases = vec![Val::int(pointer, 0), self.variable(pointer)];
        for _ in 0..2 {
            let name = self.draft.number();
            let object = if self.draft.rng.bool() {
                self.draft
                    .declare(format!("@global{name} = global [8 x i8] zeroinitializer, align 4"));
                Val::new(pointer, format!("@global{name}"))
            } else {
                self.draft.define(pointer, format_args!("alloca [8 x i8], align 4"))
            };
            bases.extend([object.clone(), object.clone(), object]);
        }
        let [a, b] = [(); 2].map(|()| {
            let rng = &mut self.draft.rng;
            let (base, flags) = (rng.among(&bases), rng.flags(Op::Gep, pointer));
            let offset = Val::int(word, rng.among(&[0, 1, 4, 7, 8, 9, -1]));
            if rng.bool() {
                base
            } else {
                self.draft
                    .define(pointer, format_args!("getelementptr{flags} i8, {base}, {offset}"))
            }
        });
        let pred = self.draft.rng.pred(PredSet::INT);
        self.draft.compare(pred, &a, &b)
    }

    fn exchange(&mut self) -> Val {
        let ty = Type::int(self.draft.rng.among(&[8, 32]));
        let (address, old, new) =
            (self.variable(self.pointer()), self.operand(ty, 0), self.operand(ty, 0));
        let (weak, pred) =
            (self.draft.rng.among(&["", "", " weak"]), self.draft.rng.among(&[Pred::EQ, Pred::NE]));
        let pair = self.draft.define(
            ty.pair(),
            format_args!("cmpxchg{weak} {address}, {old}, {new} seq_cst seq_cst"),
        );
        let loaded = self.draft.define(ty, format_args!("extractvalue {pair}, 0"));
        self.draft.compare(pred, &loaded, &old)
    }

    /// Members go into and out of a structure.
    fn aggregate(&mut self) -> Val {
        let members = [self.int_type(), Type::int(8), self.any_type().scalar()];
        let (shape, opaque) = (format!("{{ {} }}", List(&members)), Type::opaque(0));
        let name = self.draft.number();
        self.draft
            .declare(format!("declare {shape} @make{name}()\ndeclare void @take{name}({shape})"));
        let made = self.draft.define(opaque, format_args!("call {shape} @make{name}()")).text;
        let fields = members.map(|member| self.constant(member));
        let mut whole = self.draft.rng.among(&[
            format!("{{ {} }}", List(&fields)).into(),
            "poison".into(),
            "undef".into(),
            "zeroinitializer".into(),
            made.clone(),
        ]);
        let copies = self.draft.rng.bool();
        for round in 0..self.draft.rng.usize(1..5) {
            let at = if copies { round % 3 } else { self.draft.rng.usize(..3) };
            let member = match copies && !self.draft.rng.one_in(8) {
                true => self
                    .draft
                    .define(members[at], format_args!("extractvalue {shape} {made}, {at}")),
                false => self.operand(members[at], 0),
            };
            whole = self
                .draft
                .define(opaque, format_args!("insertvalue {shape} {whole}, {member}, {at}"))
                .text;
        }
        if self.draft.rng.one_in(3) {
            let condition = self.operand(Type::BOOL, 0);
            let other = self.draft.rng.among(&["poison".into(), whole.clone(), made]);
            let choice = format_args!("select {condition}, {shape} {whole}, {shape} {other}");
            whole = self.draft.define(opaque, choice).text;
        }
        if self.draft.rng.bool() {
            self.draft.line(format_args!("  call void @take{name}({shape} {whole})"));
        }
        let at = self.draft.rng.usize(..3);
        self.draft.define(members[at], format_args!("extractvalue {shape} {whole}, {at}"))
    }

    /// A product in twice the width, whose low half and whose overflow are both used.
    fn wide_product(&mut self, ty: Type) -> Option<Val> {
        let wide = Type::int(
            Some(ty.width() * 2 - self.draft.rng.among(&[0, 0, 0, 1]))
                .filter(|&width| width <= 128)?,
        );
        let [a, b] = [(); 2].map(|()| {
            let narrow = self.variable(ty);
            self.draft.instruction(Op::ZExtOrTrunc, wide, &[narrow])
        });
        let product = self.draft.binary(Op::Mul, &a, &b);
        let greatest = Const::new(wide, mask(ty.width()));
        let low = match self.draft.rng.bool() {
            true => self.draft.instruction(Op::ZExtOrTrunc, ty, std::slice::from_ref(&product)),
            false => self.draft.binary(Op::And, &product, &Val::of(wide, greatest)),
        };
        self.draft.observe(&low);
        let bound = greatest + Const::int(wide, self.draft.rng.among(&[0, 0, 1, 1, -1]));
        let pred = self.draft.rng.among(&[Pred::UGT, Pred::ULT]);
        Some(self.draft.compare(pred, &product, &Val::of(wide, bound)))
    }

    /// A select, and a later test that tells which arm it took.
    fn shared_condition(&mut self, ty: Type) -> Val {
        let subject = self.variable(ty);
        let (condition, arm) = (self.test(&subject), self.constant(ty));
        let mut arms = [arm.clone(), self.variable(ty)];
        self.draft.rng.shuffle(&mut arms);
        let [yes, no] = arms;
        let chosen = self.draft.instruction(Op::Select, ty, &[condition.clone(), yes, no]);
        if self.draft.rng.bool() {
            self.loose.push(chosen);
            return self.draft.binary(Op::Xor, &condition, &Val::int(Type::BOOL, 1));
        }
        let pred = self.draft.rng.among(&[Pred::EQ, Pred::NE]);
        let told = self.draft.compare(pred, &chosen, &arm);
        let [inside, after] = [(); 2].map(|()| self.draft.number());
        let mut ways = [inside, after];
        self.draft.rng.shuffle(&mut ways);
        self.draft.line(format_args!("  br {told}, label %b{}, label %b{}", ways[0], ways[1]));
        self.draft.enter(inside);
        self.draft.observe(&chosen);
        self.draft.line(format_args!("  br label %b{after}"));
        self.draft.enter(after);
        subject
    }

    /// Logic of compares and `not`s, or their minima and maxima, whose parts have other users.
    fn shared_inversions(&mut self, ty: Type) -> Val {
        let is_logic = self.draft.rng.bool();
        let inner = if is_logic { Type::BOOL.with_lanes(ty.lanes()) } else { ty };
        let (zero, ones) = (Val::int(inner, 0), Val::int(inner, -1));
        let mut parts = Vec::new();
        for _ in 0..3 {
            parts.push(if is_logic && self.draft.rng.bool() {
                let subject = self.variable(ty);
                self.test(&subject)
            } else {
                let value = self.variable(inner);
                self.draft.binary(Op::Xor, &value, &ones)
            });
        }
        let mut whole = parts[0].clone();
        for at in 1..self.draft.rng.usize(2..4) {
            let part = parts[at].clone();
            let op = self.draft.rng.among(&[Op::And, Op::Or, Op::SMin, Op::UMax]);
            whole = match op {
                Op::SMin if is_logic => {
                    self.draft.instruction(Op::Select, inner, &[whole, part, zero.clone()])
                }
                Op::UMax if is_logic => {
                    self.draft.instruction(Op::Select, inner, &[part, ones.clone(), whole])
                }
                _ => self.draft.binary(op, &whole, &part),
            };
            parts.push(whole.clone());
        }
        for part in parts {
            let user = match self.draft.rng.u32(..5) {
                0 => self.draft.binary(Op::Xor, &part, &ones),
                1 | 2 if is_logic => {
                    let [yes, no] = [(); 2].map(|()| self.variable(ty));
                    self.draft.instruction(Op::Select, ty, &[part, yes, no])
                }
                1 | 2 => {
                    let flags = self.draft.rng.flags(Op::Sub, ty);
                    self.draft.binary(Op::Sub.with(flags), &part, &whole)
                }
                _ => continue,
            };
            self.draft.observe(&user);
        }
        self.draft.binary(Op::Xor, &whole, &ones)
    }

    /// A vector put together from the lanes of others.
    fn lane_by_lane(&mut self, scalar: Type) -> Val {
        let count = self.draft.rng.u16(2..5);
        let ty = scalar.with_lanes(ops::Lanes::fixed(count));
        let (sources, lane) = ([self.variable(ty), self.operand(ty, 1)], |at: u16| {
            Val::int(Type::int(32), at.into())
        });
        let mut whole = if self.draft.rng.bool() {
            Val::constant(ty, &[Lane::Poison])
        } else {
            self.operand(ty, 0)
        };
        let same = self.draft.rng.one_in(4).then(|| self.variable(scalar));
        for at in 0..count - self.draft.rng.u16(..2) {
            let from = [self.draft.rng.among(&sources), lane(self.draft.rng.u16(..count))];
            let element = match &same {
                Some(same) => same.clone(),
                None if self.draft.rng.one_in(6) => self.operand(scalar, 0),
                None => self.draft.instruction(Op::ExtractElement, scalar, &from),
            };
            whole = self.draft.instruction(Op::InsertElement, ty, &[whole, element, lane(at)]);
        }
        whole
    }
}
