//! Constant expressions other than addresses: their lanes if they have any, or else their operation.

use ops::{Lane, Op, Type, fold_lanes};
use smallvec::SmallVec;

use super::Reader;
use super::keyword::Form;
use crate::constants::is_expression;
use crate::function::{Expression, MAX_SLIM_BYTES, Value};

impl Reader<'_, '_> {
    /// The value of the constant just passed, which lists no lanes.
    pub(super) fn symbolic(&mut self, ty: Type, start: usize) -> Value {
        let (after, text) = (self.cursor, &self.cursor.text[start..self.cursor.end]);
        if text.starts_with(b"g") || text.len() > MAX_SLIM_BYTES {
            return self.symbol(ty, start);
        }
        if let Some(&known) = self.function.symbols.get(&(ty, text)) {
            return known;
        }
        self.cursor = self.function.module.cursor(start);
        let parts = self.parts(ty);
        self.cursor = after;
        if let Some(folded) = parts.as_ref().and_then(|(op, of)| self.evaluated(*op, ty, of)) {
            self.function.symbols.insert((ty, text), folded);
            return folded;
        }
        let value = self.symbol(ty, start);
        let expression = parts.map(|(op, operands)| Expression { value, op, operands });
        self.function.expressions.extend(expression);
        value
    }

    /// The operation and the operands of a well-typed expression without flags.
    fn parts(&mut self, ty: Type) -> Option<(Op, SmallVec<[Value; 3]>)> {
        let (start, word) = (self.cursor.at, self.cursor.word());
        let form = Form::of(word)?;
        let (op, count) = match form {
            Form::Cast(op) => (op, 1),
            Form::Binary(op) => (op, 2),
            Form::Listed(op, count) => (op, count),
            _ => return None,
        };
        is_expression(op).then(|| self.cursor.pass(word))?;
        let mut operands = SmallVec::<[Value; 3]>::new();
        for index in 0..count {
            self.cursor.eat(if index == 0 { b'(' } else { b',' }).then_some(())?;
            let ty = self.ty().ok()?;
            operands.push(self.constant(ty).ok()?);
        }
        let of = |index: usize| self.function.nodes[operands[index]].ty;
        let gives_type = match op {
            Op::ExtractElement => ty == of(0).scalar(),
            Op::ShuffleVector => ty == of(0).with_lanes(of(2).lanes()),
            _ => true,
        };
        (gives_type && (!op.crosses_lanes() || of(0).lanes().is_vector())).then_some(())?;
        (count > 1 || self.cursor.eat_word("to") && self.ty().ok()? == ty).then_some(())?;
        let first = self.function.uses.len();
        operands.iter().for_each(|&operand| self.function.push_use(operand, 0..0));
        let checked = self.checked(op.into(), ty, first, start);
        self.function.uses.truncate(first);
        // LLVM may have chosen already what an undef operand is. It only moves a first one.
        let mut computed =
            operands.iter().skip(usize::from(op.crosses_lanes()) * usize::from(count - 1));
        let is_settled = computed.all(|&it| !self.function.may_hold_undef(it));
        Some((checked.ok()?.op, operands)).filter(|&(op, _)| is_settled && op.is_computed())
    }

    /// The lanes of an expression, if they are known exactly: its text stays wherever it is not edited.
    fn evaluated(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let function = &mut *self.function;
        let typed = |&it: &Value| (function.nodes[it].ty, function.lanes_of(it));
        let typed: SmallVec<[_; 3]> = operands.iter().map(typed).collect();
        let lanes = if op.crosses_lanes() && typed[0].0.lanes().is_scalable() {
            // The old spelling of `splat`.
            let inserted =
                function.expressions.iter().rev().take(2).find(|it| it.value == operands[0])?;
            let is_first = |index: &Value| function.bits(*index) == Some(0);
            let is_splat = (op, inserted.op) == (Op::ShuffleVector, Op::InsertElement)
                && is_first(&operands[2])
                && is_first(&inserted.operands[2]);
            is_splat.then_some(())?;
            [Lane::Bits(function.bits(inserted.operands[1])?)][..].into()
        } else {
            typed.iter().all(|(_, lanes)| !lanes.is_empty()).then_some(())?;
            // The folder would pick a number for a repeated lane that LLVM leaves undef.
            (op != Op::ShuffleVector || !typed[0].1.contains(&Lane::Undef)).then_some(())?;
            fold_lanes(op.into(), ty, &typed)?
        };
        drop(typed);
        Some(function.intern(ty, &lanes))
    }
}
