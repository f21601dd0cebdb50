//! A target's intrinsics that are plain instructions, where their second argument is a literal.

use ops::{Lane, Op, Type};

use super::Reader;

/// `pshufb` moves bytes within blocks of this many.
const BLOCK: usize = 16;

impl Reader<'_, '_> {
    /// Gives the call whose arguments start at `first` the operands of `op`, if it means just that.
    #[cold]
    pub(super) fn unmask(&mut self, op: Op, ty: Type, first: usize) -> Option<()> {
        let function = &mut *self.function;
        let [subject, control] = function.uses[first..] else { return None };
        let (lanes, control_ty) = (ty.lanes(), function.nodes[control.value].ty);
        let is_typed = function.nodes[subject.value].ty == ty && ty.is_int();
        (is_typed && lanes.is_vector() && !lanes.is_scalable()).then_some(())?;
        let operands = if op == Op::ShuffleVector {
            (control_ty == ty && ty.width() == 8 && lanes.count() % BLOCK == 0).then_some(())?;
            // A byte with its top bit set picks a zero.
            let pick = |(lane, byte): (usize, &Lane)| match byte.bits()? as usize {
                0x80.. => Some(Lane::Bits((lanes.count() + lane) as u128)),
                at => Some(Lane::Bits((lane - lane % BLOCK + at % BLOCK) as u128)),
            };
            let bytes = function.lanes_of(control.value).iter().cycle().take(lanes.count());
            let mask: Vec<Lane> = bytes.enumerate().map(pick).collect::<Option<_>>()?;
            mask.first()?;
            vec![function.splat(ty, 0), function.intern(Type::int(32).with_lanes(lanes), &mask)]
        } else {
            let amount = function.bits(control.value).filter(|_| control_ty == Type::int(32))?;
            // Past the width, an arithmetic shift fills with the sign, and no other is a shift.
            let most = u128::from(ty.width() - 1);
            (amount <= most || op == Op::AShr).then_some(())?;
            vec![function.splat(ty, amount.min(most))]
        };
        function.uses.truncate(first + 1);
        operands.into_iter().for_each(|operand| function.push_use(operand, 0..0));
        Some(())
    }
}
