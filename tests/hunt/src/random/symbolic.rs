//! What lanes cannot say: nested aggregates, vectors of addresses and constant expressions.

use ops::{Lanes, Op, Pred, Type};

use super::Author;
use eval::Pick;
use lint::draft::Val;

const INNER: &str = "[2 x i8]";
const OUTER: &str = "{ i8, [2 x i8], <{ i8, [2 x i8] }> }";
const PLACES: [(&str, &str); 8] = [
    ("0", "i8"),
    ("1, 0", "i8"),
    ("1, 1", "i8"),
    ("2, 0", "i8"),
    ("2, 1, 0", "i8"),
    ("2, 1, 1", "i8"),
    ("1", INNER),
    ("2, 1", INNER),
];

impl Author<'_> {
    pub(super) fn nested_aggregate(&mut self) -> Val {
        let (byte, opaque, name) = (Type::int(8), Type::opaque(0), self.draft.number());
        self.draft.declare(format!("declare {OUTER} @make{name}()"));
        let made = self.draft.define(opaque, format_args!("call {OUTER} @make{name}()")).text;
        let written = r#"{ i8 1, [2 x i8] c"ab", <{ i8, [2 x i8] }> zeroinitializer }"#;
        let mut whole =
            self.draft.rng.among(&["undef".into(), "poison".into(), written.into(), made.clone()]);
        for _ in 0..self.draft.rng.usize(..4) {
            let (place, ty) = self.draft.rng.among(&PLACES);
            let member = match self.draft.rng.u32(..3) {
                0 => {
                    self.draft
                        .define(opaque, format_args!("extractvalue {OUTER} {made}, {place}"))
                        .text
                }
                _ if ty == INNER => "[i8 3, i8 4]".into(),
                1 => self.constant(byte).text,
                _ => self.variable(byte).text,
            };
            let insertion = format_args!("insertvalue {OUTER} {whole}, {ty} {member}, {place}");
            whole = self.draft.define(opaque, insertion).text;
        }
        if self.draft.rng.one_in(4) {
            let condition = self.variable(Type::BOOL);
            let choice = format_args!("select {condition}, {OUTER} {whole}, {OUTER} {written}");
            whole = self.draft.define(opaque, choice).text;
        }
        let (place, ty) = self.draft.rng.among(&PLACES);
        let of = if ty == INNER { opaque } else { byte };
        let member = self.draft.define(of, format_args!("extractvalue {OUTER} {whole}, {place}"));
        if ty != INNER {
            return member;
        }
        self.draft.define(byte, format_args!("extractvalue {INNER} {}, 1", member.text))
    }

    /// A `gep` of which the base, the index or both are vectors.
    pub(super) fn vector_address(&mut self) -> Val {
        let (two, width) = (Lanes::fixed(2), self.draft.pointer_width);
        let [of_base, of_index] =
            self.draft.rng.among(&[[two, two], [two, Lanes::SCALAR], [Lanes::SCALAR, two]]);
        let (pointer, word) = (Type::ptr(width, 0), Type::int(width).with_lanes(of_index));
        let (base, index) = (self.variable(pointer.with_lanes(of_base)), self.operand(word, 0));
        let (flags, ty) = (self.draft.rng.flags(Op::Gep, pointer), pointer.with_lanes(two));
        let gep = self.draft.define(ty, format_args!("getelementptr{flags} i16, {base}, {index}"));
        if self.draft.rng.bool() {
            return self.draft.compare(Pred::EQ, &gep, &Val::new(ty, "zeroinitializer"));
        }
        let lane = Val::int(Type::int(32), self.draft.rng.i128(0..2));
        self.draft.instruction(Op::ExtractElement, pointer, &[gep, lane])
    }

    /// Arithmetic on the address of a global, some of it written as a constant.
    pub(super) fn constant_expression(&mut self) -> Val {
        let (name, word) = (self.draft.number(), Type::int(self.draft.pointer_width));
        self.draft.declare(format!("@global{name} = global [8 x i8] zeroinitializer, align 4"));
        let pointer = Type::ptr(word.width(), 0);
        let global = Val::new(pointer, format!("@global{name}"));
        let (flags, index) = (self.draft.rng.flags(Op::Gep, pointer), self.operand(word, 0));
        let gep =
            self.draft.define(pointer, format_args!("getelementptr{flags} i8, {global}, {index}"));
        let address = self.draft.instruction(Op::PtrToInt, word, &[gep]);
        let other = match self.draft.rng.u32(..3) {
            0 => format!("ptrtoint ({global} to {word})"),
            1 => format!("sub ({word} 4, {word} ptrtoint ({global} to {word}))"),
            _ => format!("bitcast (<2 x i{0}> <i{0} 1, i{0} 2> to {word})", word.width() / 2),
        };
        let op = self.draft.rng.among(&[Op::Add, Op::Sub, Op::Sub, Op::Xor, Op::And]);
        self.draft.binary(op, &address, &Val::new(word, other))
    }
}
