//! Shuffles above and below lane-wise operations, and choices between aggregates.

use ops::{Lane, Lanes, Op, Type};

use super::Author;
use eval::Pick;
use lint::draft::Val;

const OPERATIONS: [Op; 11] = [
    Op::Add,
    Op::Sub,
    Op::Mul,
    Op::Shl,
    Op::AShr,
    Op::And,
    Op::Or,
    Op::UDiv,
    Op::SDiv,
    Op::SRem,
    Op::SMin,
];

impl Author<'_> {
    pub(super) fn shuffled(&mut self) -> Val {
        let width = self.draft.rng.among(&[1, 4, 8, 8, 16]);
        let ty = Type::int(width).with_lanes(Lanes::fixed(self.draft.rng.among(&[2, 3, 4, 4])));
        let op = self.draft.rng.among(&OPERATIONS);
        match self.draft.rng.u32(..8) {
            0 | 1 => self.shuffle_of_operations(op, ty),
            2 | 3 => self.operation_of_shuffles(op, ty),
            4 => self.around_shuffle(op, ty),
            5 => self.of_two_lengths(ty),
            _ => self.regrouped(ty),
        }
    }

    fn any_mask(&mut self, ty: Type) -> Val {
        let rng = &mut self.draft.rng;
        let lanes = if rng.one_in(4) { Lanes::fixed(rng.u16(1..5)) } else { ty.lanes() };
        let blend = rng.one_in(3);
        self.draft.mask(lanes, ty.lanes().count(), blend)
    }

    fn shuffle(&mut self, a: Val, b: Option<Val>, mask: &Val) -> Val {
        let (b, ty) = (
            b.unwrap_or_else(|| Val::constant(a.ty, &[Lane::Poison])),
            a.ty.with_lanes(mask.ty.lanes()),
        );
        self.draft.instruction(Op::ShuffleVector, ty, &[a, b, mask.clone()])
    }

    fn flagged(&mut self, op: Op, a: &Val, b: &Val) -> Val {
        let flags = self.draft.rng.flags(op, a.ty);
        self.draft.binary(op.with(flags), a, b)
    }

    fn shuffle_of_operations(&mut self, op: Op, ty: Type) -> Val {
        let sources = [self.variable(ty), self.draft.parameter(ty, "")];
        let [a, b] = [(); 2].map(|()| {
            let (source, constant) = (self.draft.rng.among(&sources), self.constant(ty));
            match self.draft.rng.u32(..8) {
                0 => source,
                1 => self.flagged(op, &constant, &source),
                2 => self.flagged(Op::Sub, &Val::int(ty, 0), &source),
                3 => {
                    let other = self.draft.rng.among(&[Op::Shl, Op::Or]);
                    self.flagged(other, &source, &constant)
                }
                _ => self.flagged(op, &source, &constant),
            }
        });
        let mask = self.any_mask(ty);
        self.shuffle(a, Some(b), &mask)
    }

    fn operation_of_shuffles(&mut self, op: Op, ty: Type) -> Val {
        let (x, y, mask) = (self.variable(ty), self.draft.parameter(ty, ""), self.any_mask(ty));
        let crossed = self.draft.rng.bool();
        let a = self.shuffle(x.clone(), crossed.then(|| y.clone()), &mask);
        let other = self.draft.mask(mask.ty.lanes(), ty.lanes().count(), true);
        let mask = if self.draft.rng.one_in(4) { other } else { mask };
        let b = self.shuffle(y, crossed.then_some(x), &mask);
        let result = self.flagged(op, &a, &b);
        if self.draft.rng.bool() {
            return result;
        }
        let mask = self.any_mask(result.ty);
        self.shuffle(result, None, &mask)
    }

    /// Two casts, or two operations with constants, have a shuffle between them.
    fn around_shuffle(&mut self, op: Op, ty: Type) -> Val {
        let cast = self.draft.rng.among(&[None, None, Some(Op::ZExt), Some(Op::SiToFp)]);
        let (x, constant) = (self.variable(ty), self.constant(ty));
        let wide = if cast == Some(Op::SiToFp) { Type::float(32) } else { Type::int(32) };
        let inner = match cast {
            Some(cast) => self.draft.instruction(cast, wide.with_lanes(ty.lanes()), &[x]),
            None => self.flagged(op, &x, &constant),
        };
        let mask = self.any_mask(ty);
        let second = self.draft.rng.one_in(3).then(|| inner.clone());
        let moved = self.shuffle(inner, second, &mask);
        let (narrow, constant) = (ty.with_lanes(moved.ty.lanes()), self.constant(moved.ty));
        match cast {
            Some(Op::ZExt) => self.draft.instruction(Op::Trunc, narrow, &[moved]),
            Some(_) => moved,
            None => self.flagged(op, &moved, &constant),
        }
    }

    /// Lanes of one vector go into another of another length.
    fn of_two_lengths(&mut self, ty: Type) -> Val {
        let other = self.variable(ty.with_lanes(Lanes::fixed(5)));
        (0..2).fold(self.variable(ty), |vector, _| {
            let [from, to] = [5, 4].map(|end| Val::int(Type::int(32), self.draft.rng.i128(0..end)));
            let lane =
                self.draft.instruction(Op::ExtractElement, ty.scalar(), &[other.clone(), from]);
            self.draft.instruction(Op::InsertElement, ty, &[vector, lane, to])
        })
    }

    /// Lanes of a scalable vector, which may lack them, are written, spread and read.
    pub(super) fn scalable(&mut self) -> Val {
        let ty = Type::int(8).with_lanes(Lanes::scalable(2));
        let first = self.draft.parameter(ty, "");
        let mut vector = self.draft.rng.among(&[first.clone(), first, Val::new(ty, "undef")]);
        let place =
            |author: &mut Self| Val::int(Type::int(32), author.draft.rng.among(&[0, 0, 1, 2]));
        for _ in 0..self.draft.rng.usize(1..4) {
            let at = place(self);
            vector = match self.draft.rng.u32(..5) {
                0 => {
                    let mask = Val::new(Type::int(32).with_lanes(ty.lanes()), "zeroinitializer");
                    self.shuffle(vector, None, &mask)
                }
                1 => self.draft.binary(Op::UDiv, &Val::int(ty, 7), &vector),
                kind => {
                    let read = [vector.clone(), at.clone()];
                    let lane = match kind {
                        2 => self.draft.instruction(Op::ExtractElement, ty.scalar(), &read),
                        _ => self.operand(ty.scalar(), 0),
                    };
                    self.draft.instruction(Op::InsertElement, ty, &[vector, lane, at])
                }
            };
        }
        let at = place(self);
        self.draft.instruction(Op::ExtractElement, ty.scalar(), &[vector, at])
    }

    /// A vector is loaded and cast to other lanes, or a number to the other kind.
    pub(super) fn cast_load(&mut self) -> Val {
        let mut types = [(8, 4), (16, 2), (32, 1)]
            .map(|(width, count)| Type::int(width).with_lanes(Lanes::fixed(count)));
        if self.draft.rng.one_in(3) {
            types = [Type::int(16), Type::float(16), Type::int(16)];
        }
        self.draft.rng.shuffle(&mut types);
        let pointer = self.draft.parameter(Type::ptr(self.draft.pointer_width, 0), "");
        let loaded =
            self.draft.define(types[0], format_args!("load {}, {pointer}, align 1", types[0]));
        self.draft.instruction(Op::BitCast, types[1], &[loaded])
    }

    /// Lanes are moved, split or joined, and moved or read again.
    fn regrouped(&mut self, narrow: Type) -> Val {
        let count = narrow.lanes().count() as u16;
        let mut types = [
            narrow.with_lanes(Lanes::fixed(2 * count)),
            Type::int(2 * narrow.width()).with_lanes(narrow.lanes()),
        ];
        self.draft.rng.shuffle(&mut types);
        let [from, to] = types;
        let lane = |author: &mut Self, ty: Type| {
            Val::int(Type::int(32), author.draft.rng.usize(..ty.lanes().count()) as i128)
        };
        let source = self.variable(from);
        let moved = if self.draft.rng.bool() {
            let mask = self.draft.mask(from.lanes(), from.lanes().count(), false);
            self.shuffle(source, None, &mask)
        } else {
            let operands = [source, self.variable(from.scalar()), lane(self, from)];
            self.draft.instruction(Op::InsertElement, from, &operands)
        };
        let cast = self.draft.instruction(Op::BitCast, to, &[moved]);
        if self.draft.rng.one_in(3) {
            let at = lane(self, to);
            return self.draft.instruction(Op::ExtractElement, to.scalar(), &[cast, at]);
        }
        let mask = self.any_mask(to);
        self.shuffle(cast, None, &mask)
    }

    /// A select between pairs, which may have no choice to make.
    pub(super) fn chosen_pair(&mut self, ty: Type) -> Val {
        let operands = [self.variable(ty), self.variable(ty)];
        let made = [Op::UAddOverflow, Op::SSubOverflow]
            .map(|op| self.draft.instruction(op, ty.pair(), &operands));
        let arms = [made[0].clone(), made[1].clone(), Val::new(ty.pair(), "poison")];
        let condition = if self.draft.rng.bool() {
            self.constant(Type::BOOL)
        } else {
            self.variable(Type::BOOL)
        };
        let operands = [condition, self.draft.rng.among(&arms), self.draft.rng.among(&arms)];
        let mut chosen = self.draft.instruction(Op::Select, ty.pair(), &operands);
        if self.draft.rng.bool() {
            chosen = self.draft.instruction(Op::Freeze, ty.pair(), &[chosen]);
        }
        self.draft.define(ty, format_args!("extractvalue {chosen}, 0"))
    }
}
