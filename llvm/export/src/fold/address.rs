//! A rule's `gep`, which is a sum of bytes, where LLVM's has typed indices.
//!
//! `m_Address` reads the sum, and `createAddress` builds it. The scale and the offset are no values
//! of the IR, so a target has them as `APInt`s.

use ops::{Flags, Op};
use rules_dsl::rule::{Inst, NodeId, Rule};

use super::scope::{Result, constant_expr, literal};
use super::writer::Writer;
use crate::cpp::Cond;

/// Whether an instruction is `gep %p, C`.
pub fn has_no_index(rule: &Rule, inst: &Inst) -> bool {
    inst.op == Op::Gep && inst.operands[1..3].iter().all(|&id| literal(rule, id) == Some(0))
}

/// Whether an instruction is a `gep` that may be built as two, for its index and for its offset.
pub fn takes_two_steps(rule: &Rule, inst: &Inst) -> bool {
    inst.op == Op::Gep && !has_no_index(rule, inst) && literal(rule, inst.operands[3]) != Some(0)
}

impl Writer<'_> {
    /// The scale and the offset of a new `gep`.
    pub fn distances(&mut self, new: &Inst) -> Result<Vec<String>> {
        let distance = |&id: &NodeId| match constant_expr(self.rule, id) {
            Some(expr) => Ok(self.wide(&expr)?.to_string()),
            None => self.refuse("a scale or an offset that is not a number"),
        };
        new.operands[2..].iter().map(distance).collect()
    }

    /// Whether a source `gep` has these flags.
    pub fn has_address_flags(&mut self, id: NodeId, flags: Flags) -> Cond {
        let mut tests = Vec::new();
        if flags.contains(Flags::INBOUNDS) {
            tests.push(format!("isInBoundsAndOffNull({})", self.holder(id, "GetElementPtrInst")));
        } else if flags.contains(Flags::NUSW) {
            let gep = self.holder(id, "GetElementPtrInst");
            tests.push(gep.dot("hasNoUnsignedSignedWrap()").to_string());
        }
        if flags.contains(Flags::NUW) {
            tests.push(self.holder(id, "GetElementPtrInst").dot("hasNoUnsignedWrap()").to_string());
        }
        Cond::all(tests.into_iter().map(Cond::call))
    }

    /// The call that builds a `gep`, given its base and its index, and then its distances.
    pub fn build_address(&mut self, new: &Inst, values: &[String], distances: &[String]) -> String {
        let mut args = match has_no_index(self.rule, new) {
            true => vec![values[0].clone(), distances[1].clone()],
            false => [values, distances].concat(),
        };
        let mut flags = Vec::new();
        for (flag, name) in [
            (Flags::INBOUNDS, "inBounds"),
            (Flags::NUSW, "noUnsignedSignedWrap"),
            (Flags::NUW, "noUnsignedWrap"),
        ] {
            match self.gets(new, flag) {
                Cond::Known(false) => {}
                _ if flag == Flags::NUSW && new.flags.contains(Flags::INBOUNDS) => {}
                Cond::Known(true) => flags.push(format!("GEPNoWrapFlags::{name}()")),
                test => flags.push(format!("flagIf({test}, GEPNoWrapFlags::{name}())")),
            }
        }
        args.extend((!flags.is_empty()).then(|| flags.join(" | ")));
        format!("createAddress(Builder, {})", args.join(", "))
    }
}
