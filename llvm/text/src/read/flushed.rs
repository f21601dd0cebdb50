//! Arithmetic on literals, in a function that flushes subnormal numbers to zero.

use ops::{Const, Flags, Kind, Op, Operation, Type};

use super::Reader;
use crate::attributes::Traits;

/// The classes of `llvm.is.fpclass` that hold the subnormal numbers.
const SUBNORMAL: u128 = 0x90;

impl Reader<'_, '_> {
    /// Reads an instruction on the literals since `first` as a `freeze` of its result, which says
    /// that it is this constant and does nothing else.
    #[cold]
    pub(super) fn flushed(
        &mut self,
        operation: Operation,
        ty: Type,
        first: usize,
    ) -> Option<Operation> {
        let (function, op) = (&mut *self.function, operation.op);
        let traits = function.traits;
        if !traits.contains(Traits::OTHER_FLOATS)
            || traits.intersects(Traits::ODD_FLOATS | Traits::STRICT_FP)
            || !matches!(
                op,
                Op::FNeg | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FCmp
            )
            || !matches!(ty.kind(), Kind::Float | Kind::Int)
            || ty.lanes().is_vector()
        {
            return None;
        }
        let float = function.nodes[function.uses[first].value].ty;
        // `fneg` only flips a bit.
        let [results, operands] =
            if op == Op::FNeg { [Traits::empty(); 2] } else { traits.modes(float) };
        let literal = |value| Some(flush(Const::new(float, function.bits(value)?), operands));
        let read = function.uses[first..].iter().filter(|_| float.kind() == Kind::Float);
        let args: Vec<Const> = read.map(|it| literal(it.value)).collect::<Option<_>>()?;
        args.first()?;
        let result = Const::fold(Operation { flags: Flags::NONE, ..operation }, ty, &args)?;
        let result = if op == Op::FCmp { result } else { flush(result, results) };
        let known = function.splat(ty, result.bits());
        function.uses.truncate(first);
        function.push_use(known, 0..0);
        Some(Op::Freeze.into())
    }
}

/// What a mode makes of a number.
fn flush(number: Const, mode: Traits) -> Const {
    match mode {
        _ if u128::from(number.class()) & SUBNORMAL == 0 => number,
        Traits::TO_SIGNED_ZERO => number & Const::sign_bit(number.ty()),
        Traits::TO_POSITIVE_ZERO => Const::new(number.ty(), 0),
        _ => number,
    }
}
