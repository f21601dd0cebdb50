//! Instructions like one at which no rule has matched are not tried again.
//!
//! Most instructions compute on loads, phis, arguments and numbers. No rule can look into those,
//! so it sees only their kinds, their types and their bounds. A *print* is a hash of just that. It
//! is kept if no rule has got as far as its target, or has asked for anything else.
//!
//! What is done to find a print does not depend on which are kept, so neither does any result. Two
//! instructions that differ have one print about once in 2^64 times, and that only costs a rewrite.

use ops::{Op, Operation};

use super::Automata;
use crate::analysis::Sight;
use crate::require::require;
use crate::{Cx, Host};

/// All that the rules can see at a root, while they ask for no more than `sight`.
#[derive(Clone, Copy)]
pub(super) struct Print {
    pub hash: u64,
    pub sight: Sight,
}

impl Print {
    #[inline(always)]
    fn add(&mut self, first: u64, second: u64) {
        let product = u128::from(self.hash ^ first) * u128::from(second ^ 0x9e37_79b9_7f4a_7c15);
        self.hash = self.hash.rotate_left(23) ^ product as u64 ^ (product >> 64) as u64;
    }
}

/// The low half of a word.
#[inline(always)]
fn word(Operation { op, pred, flags }: Operation) -> u64 {
    op as u64 | u64::from(pred.code()) << 8 | u64::from(flags.bits()) << 16
}

impl<H: Host> Cx<'_, H> {
    /// `None` if a rule of `set` could look further down.
    #[inline(always)]
    pub(super) fn print(&mut self, set: &Automata<H>, root: H::Value) -> Option<Print> {
        let (operation, first) = (self.host.operation(root), self.host.operand(root, 0));
        require(self.op(first) > Op::Const && self.speculating == 0)?;
        let mut print = Print { hash: std::ptr::from_ref(set) as u64, sight: Sight::NONE };
        let kept = u64::from(self.host.flags_kept(operation.op).bits());
        print.add(self.ty(root).code(), word(operation) | kept << 32);
        match operation.op {
            Op::Gep => {
                let [base, index, scale, offset] = self.host.address(root)?;
                self.print_variable(&mut print, base)?;
                print.add(self.host.word(scale)?, self.host.word(offset)?);
                self.print_operand(&mut print, index)?;
            }
            op if op <= Op::ICmp => {
                let second = self.host.operand(root, 1);
                require(first != second)?;
                self.print_operand(&mut print, second)?;
                self.print_variable(&mut print, first)?;
                // Few rules ask for the bounds of two pointers.
                let is_variable = !self.is_constant(second);
                if !is_variable || self.ty(first).is_int() {
                    self.print_bounds(&mut print, first, root);
                    if is_variable {
                        self.print_bounds(&mut print, second, root);
                    }
                }
            }
            op if (Op::Trunc..=Op::BitCast).contains(&op) => {
                self.print_variable(&mut print, first)?;
                if op == Op::SExt {
                    self.print_bounds(&mut print, first, root);
                }
            }
            _ => return None,
        }
        Some(print)
    }

    #[inline(always)]
    fn print_operand(&mut self, print: &mut Print, value: H::Value) -> Option<()> {
        let Some(number) = self.host.word(value) else { return self.print_variable(print, value) };
        print.add(number, !self.ty(value).code());
        Some(())
    }

    #[inline(always)]
    fn print_variable(&mut self, print: &mut Print, value: H::Value) -> Option<()> {
        let (operation, ty) = (self.host.operation(value), self.ty(value));
        require(operation.op > Op::Const)?;
        // A constant expression may be an address too.
        require(operation.op != Op::Opaque || ty.is_int() || self.host.address(value).is_none())?;
        print.add(ty.code(), word(operation));
        Some(())
    }

    #[inline(always)]
    fn print_bounds(&mut self, print: &mut Print, value: H::Value, root: H::Value) {
        print.sight = Sight::BOUNDS;
        let (bounds, is_tested) = self.analyses.number_at(&*self.host, value, root);
        print.add(bounds.into(), is_tested.into());
    }
}
