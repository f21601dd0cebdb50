//! Seeded random functions: a block, two arms and a join, of integer instructions of every width.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{AbiParam, Function, InstBuilder, Opcode, TrapCode, Type, Value};
use fastrand::Rng;

const TYPES: [Type; 4] = [I8, I16, I32, I64];

/// A value of one of the kinds at which folds go wrong, in the low `width` bits.
pub(super) fn edge(rng: &mut Rng, width: u32) -> i64 {
    let power = 1_i64 << rng.u32(..width);
    let kinds = [
        0,
        1,
        -1,
        rng.i64(-9..70),
        power,
        power.wrapping_sub(1),
        power.wrapping_neg(),
        rng.i64(..),
    ];
    kinds[rng.usize(..kinds.len())] & (u64::MAX >> (64 - width)) as i64
}

struct Generator<'a> {
    rng: &'a mut Rng,
    at: FuncCursor<'a>,
    /// Those that dominate the cursor.
    values: Vec<Value>,
}

pub(super) fn function(rng: &mut Rng) -> Function {
    let mut function = Function::new();
    let [entry, yes, no, join] = [(); 4].map(|()| function.dfg.make_block());
    let ty = TYPES[rng.usize(..4)];
    let parameters = [ty, ty, I8, I16, I32, I64];
    function.signature.params.extend(parameters.map(AbiParam::new));
    let values = parameters.map(|ty| function.dfg.append_block_param(entry, ty)).to_vec();
    let mut make = Generator { rng, at: FuncCursor::new(&mut function), values };
    make.at.insert_block(entry);
    make.run(ty, 16);
    let condition = make.operand(I8);
    make.at.ins().brif(condition, yes, &[], no, &[]);
    let shared = make.values.len();
    for arm in [yes, no] {
        make.at.insert_block(arm);
        make.run(ty, 5);
        let result = make.operand(ty);
        make.at.ins().jump(join, &[result.into()]);
        make.values.truncate(shared);
    }
    make.at.insert_block(join);
    make.values.push(make.at.func.dfg.append_block_param(join, ty));
    make.run(ty, 8);
    let results = make.unused();
    make.at.ins().return_(&results);
    function.signature.returns =
        results.iter().map(|&value| AbiParam::new(function.dfg.value_type(value))).collect();
    function
}

impl Generator<'_> {
    /// Mostly a recent value, so that expressions are deep; sometimes a constant.
    fn operand(&mut self, ty: Type) -> Value {
        let typed =
            self.values.iter().rev().filter(|&&value| self.at.func.dfg.value_type(value) == ty);
        let recent = typed.take([1, 2, 4, 16][self.rng.usize(..4)]).copied().collect::<Vec<_>>();
        match self.rng.choice(recent) {
            Some(value) if self.rng.u8(..4) > 0 => value,
            _ => self.at.ins().iconst(ty, edge(self.rng, ty.bits())),
        }
    }

    /// The results that nothing uses. They are returned, so that little is dead from the start.
    fn unused(&self) -> Vec<Value> {
        let Function { stencil, .. } = &*self.at.func;
        let all = stencil.layout.blocks().flat_map(|block| stencil.layout.block_insts(block));
        let used: Vec<Value> = all.flat_map(|inst| stencil.dfg.inst_values(inst)).collect();
        self.values.iter().copied().filter(|value| !used.contains(value)).collect()
    }

    fn run(&mut self, usual: Type, most: usize) {
        for _ in 0..self.rng.usize(1..=most) {
            let [ty, other] = [4, 2].map(|odds| {
                if self.rng.u8(..odds) > 0 { usual } else { TYPES[self.rng.usize(..4)] }
            });
            let value = self.instruction(ty, other);
            self.values.push(value);
        }
    }

    fn instruction(&mut self, ty: Type, other: Type) -> Value {
        use Opcode::*;
        let a = self.operand(ty);
        let (opcodes, second): (&[Opcode], _) = match self.rng.u8(..40) {
            0..16 => (&[Iadd, Isub, Band, Bor, Bxor, Iadd, Isub, Band, Imul], Some(ty)),
            16..21 => (&[Ishl, Ushr, Sshr, Ishl, Ushr, Sshr, Rotl, Rotr], Some(other)),
            21..23 => (&[Smin, Smax, Umin, Umax], Some(ty)),
            23 => (&[Udiv, Sdiv, Urem, Srem], Some(ty)),
            24..28 => (&[Bnot, Ineg, Bnot, Ineg, Iabs, Clz, Ctz, Popcnt, Bitrev], None),
            kind => return self.mixed(kind, a, ty, other),
        };
        let (opcode, b) =
            (opcodes[self.rng.usize(..opcodes.len())], second.map(|ty| self.operand(ty)));
        let (inst, dfg) = match b {
            Some(b) => self.at.ins().Binary(opcode, ty, a, b),
            None => self.at.ins().Unary(opcode, ty, a),
        };
        dfg.first_result(inst)
    }

    fn mixed(&mut self, kind: u8, a: Value, ty: Type, other: Type) -> Value {
        match kind {
            28..32 if other.bits() < ty.bits() => self.at.ins().ireduce(other, a),
            28..30 if other.bits() > ty.bits() => self.at.ins().uextend(other, a),
            30..32 if other.bits() > ty.bits() => self.at.ins().sextend(other, a),
            32 if ty != I8 => self.at.ins().bswap(a),
            33 => self.at.ins().bmask(other, a),
            _ => {
                let (b, code) = (self.operand(ty), IntCC::all()[self.rng.usize(..10)]);
                let holds = self.at.ins().icmp(code, a, b);
                if self.rng.u8(..50) == 0 {
                    self.at.ins().trapz(holds, TrapCode::unwrap_user(1));
                }
                let [yes, no] =
                    [a, b].map(|same| if self.rng.bool() { same } else { self.operand(ty) });
                if self.rng.bool() { holds } else { self.at.ins().select(holds, yes, no) }
            }
        }
    }
}
