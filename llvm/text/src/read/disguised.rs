//! A target's intrinsics that are plain instructions, where their last argument is a literal.

use ops::{Lane, Lanes, Op, Type};

use super::Reader;
use crate::function::{Function, Value};
use crate::intrinsics::Disguise;

/// `pshufb` moves bytes within blocks of this many, and `tbl` has this many in each table.
const BLOCK: usize = 16;

impl Reader<'_, '_> {
    /// Gives the call whose arguments start at `first` the operands of the instruction that it is,
    /// if it is one.
    #[cold]
    pub(super) fn unmask(&mut self, disguise: Disguise, ty: Type, first: usize) -> Option<Op> {
        let function = &mut *self.function;
        let (control, subjects) = function.uses[first..].split_last()?;
        let (control, count, lanes) = (control.value, subjects.len(), ty.lanes());
        let (wanted, from) = match disguise {
            Disguise::Lookup(tables) => {
                (tables.into(), Type::int(8).with_lanes(Lanes::fixed(BLOCK as u16)))
            }
            _ => (1, ty),
        };
        let is_typed = subjects.iter().all(|it| function.nodes[it.value].ty == from);
        let control_ty = if let Disguise::Shift(_) = disguise { Type::int(32) } else { ty };
        (count == wanted && is_typed && function.nodes[control].ty == control_ty).then_some(())?;
        (ty.is_int() && lanes.is_vector() && !lanes.is_scalable()).then_some(())?;
        let (op, operands) = match disguise {
            Disguise::Shift(op) => {
                let most = u128::from(ty.width() - 1);
                // Past the width, an arithmetic shift fills with the sign, and no other is a shift.
                let amount = function.bits(control).filter(|&it| it <= most || op == Op::AShr)?;
                (op, vec![function.splat(ty, amount.min(most))])
            }
            Disguise::ByteShuffle => {
                (lanes.count() % BLOCK == 0).then_some(())?;
                // A byte with its top bit set picks a zero.
                let mask = mask(function, control, |lane, byte| match byte {
                    0x80.. => Some(lanes.count() + lane),
                    _ => Some(lane - lane % BLOCK + byte % BLOCK),
                })?;
                (Op::ShuffleVector, vec![function.splat(from, 0), mask])
            }
            // A byte past the tables picks a zero, for which two tables leave no operand.
            Disguise::Lookup(1) => {
                let mask = mask(function, control, |_, byte| Some(byte.min(BLOCK)))?;
                (Op::ShuffleVector, vec![function.splat(from, 0), mask])
            }
            Disguise::Lookup(_) => {
                let mask = mask(function, control, |_, byte| (byte < 2 * BLOCK).then_some(byte))?;
                (Op::ShuffleVector, vec![mask])
            }
        };
        function.uses.truncate(first + count);
        operands.into_iter().for_each(|operand| function.push_use(operand, 0..0));
        Some(op)
    }
}

/// The mask of a `shufflevector`, given what each lane of a literal of bytes picks.
fn mask(
    function: &mut Function<'_>,
    control: Value,
    pick: impl Fn(usize, usize) -> Option<usize>,
) -> Option<Value> {
    let lanes = Some(function.nodes[control].ty).filter(|ty| ty.width() == 8)?.lanes();
    let bytes = function.lanes_of(control).iter().cycle().take(lanes.count()).enumerate();
    let picks = bytes.map(|(at, byte)| Some(Lane::Bits(pick(at, byte.bits()? as usize)? as u128)));
    let picks: Vec<Lane> = picks.collect::<Option<_>>()?;
    picks.first()?;
    Some(function.intern(Type::int(32).with_lanes(lanes), &picks))
}
