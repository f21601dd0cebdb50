//! Instructions and their flags.

use ops::{Flags, Op, Slot, TypeSet};

use super::signature::flag;
use super::unify::Var;
use super::{Lowerer, Side, predicate};
use crate::diagnostic::{Result, error};
use crate::rule::{FlagEdit, Inst, NodeId, NodeKind, Span};
use crate::syntax::{Call, Flag, Statement, TermKind, Word};

impl Lowerer {
    pub(super) fn inst(&mut self, call: &Call, var: Var, span: &Span) -> Result<NodeId> {
        self.fresh += 1;
        let missing = match self.side {
            Side::Source => TermKind::Symbol(format!("C_poison{}", self.fresh)),
            _ => TermKind::Name("false".into()),
        };
        let spelt = self.spell(call, missing, span)?;
        let op = spelt.op;
        if self.side == Side::Source && matches!(op, Op::ZExtOrTrunc | Op::SExtOrTrunc) {
            return Err(error(
                &call.name.span,
                format!("`{}` can stand only in a target", op.name()),
            )
            .help("match each cast in turn, with `For:`"));
        }
        let mut inst = Inst {
            op,
            pred: spelt
                .pred
                .map(|pred| self.compare_predicate(pred, predicate::of(op)))
                .transpose()?,
            flags: Flags::NONE,
            kept: vec![],
            operands: vec![],
            free: false,
            flag_spans: vec![],
        };
        call.flags.iter().try_for_each(|flag| self.add_flag(&mut inst, flag))?;
        let vars = self.operand_types(call, &spelt, var, span)?;
        if let (Op::Select, Some((_, span))) = (op, inst.flag_spans.first()) {
            self.types.restrict(var.scalar, TypeSet::FLOAT, span)?;
        }
        if op == Op::Gep && matches!(spelt.operands[1].kind, TermKind::Int(_)) {
            self.types.same_scalar(vars[1].scalar, vars[2].scalar, span)?;
        }
        let slots = op.signature().map_or(&[][..], |signature| signature.operands);
        for ((term, var), &slot) in spelt.operands.iter().zip(vars).zip(slots) {
            let operand = self.operand(term, var)?;
            match self.nodes[operand.0].kind {
                _ if self.side == Side::Target && self.is_made_of_masks(operand) => {
                    inst.operands.push(operand);
                }
                NodeKind::Input | NodeKind::Inst(_) | NodeKind::Symbol if slot == Slot::Mask => {
                    return Err(error(
                        &term.span,
                        "a mask is `M`, a vector written lane by lane, or in a target arithmetic on `M`",
                    ));
                }
                NodeKind::Mask if slot != Slot::Mask => {
                    return Err(error(
                        &term.span,
                        "in a source, a mask can only be a shuffle's last operand",
                    ));
                }
                _ => inst.operands.push(operand),
            }
        }
        let data = inst.operands.iter().zip(slots).filter(|(_, slot)| **slot != Slot::Mask);
        let data: Vec<_> = data.map(|(&operand, _)| operand).collect();
        if data.iter().any(|&it| self.is_made_of_masks(it))
            && data.iter().any(|&it| self.reads_input(it))
        {
            return Err(error(span, "a mask can be combined only with masks and constants"));
        }
        self.push("", var, NodeKind::Inst(inst), span)
    }

    fn add_flag(&mut self, inst: &mut Inst, Flag { word, kept }: &Flag) -> Result<()> {
        if kept.is_empty() {
            let flags = flag(word, inst.op)?;
            inst.flags |= flags;
            inst.flag_spans.push((flags, word.span.clone()));
            return Ok(());
        }
        if self.side != Side::Target {
            return Err(error(&word.span, "flags can be kept only in a target"));
        }
        let mut flags = self.possible(word, inst.op, &word.span)?;
        let mut from = Vec::new();
        for name in kept {
            let (node, op) = self.source_inst(name)?;
            flags &= self.possible(word, op, &name.span)?;
            from.push(node);
        }
        if !flags.is_empty() {
            inst.flag_spans.push((flags, word.span.clone()));
            // A licence covers a whole expression, so each float instruction in it must have had it.
            let others = self.source_floats().into_iter().filter(|node| !from.contains(node));
            let all: Vec<_> = from.iter().copied().chain(others).collect();
            if flags.intersects(Flags::LICENCES) && all != from {
                inst.kept.push((flags & Flags::LICENCES, all));
                flags -= Flags::LICENCES;
            }
            inst.kept.push((flags, from));
        }
        Ok(())
    }

    /// The source's instructions that compute on floats. A `select` only picks one.
    fn source_floats(&self) -> Vec<NodeId> {
        let mut pending: Vec<_> = self.matched.values().copied().collect();
        let mut insts = std::collections::BTreeMap::new();
        while let Some(node) = pending.pop() {
            if let NodeKind::Inst(inst) = &self.nodes[node.0].kind
                && insts.insert(node, inst.op).is_none()
            {
                pending.extend(&inst.operands);
            }
        }
        insts.retain(|_, op| op.flags().contains(Flags::FAST) && *op != Op::Select);
        insts.into_keys().collect()
    }

    /// The flags named by `word`, which may be a group. A family's members differ in the flags
    /// that they can carry, so there one that cannot be present is left out. Elsewhere it is a slip.
    fn possible(&self, word: &Word, op: Op, span: &Span) -> Result<Flags> {
        let named = match word.text.as_str() {
            "fmf" => Flags::FAST,
            "range" => Flags::RANGE,
            "all" => return Ok(op.flags()),
            name => match Flags::from_keyword(name) {
                Some(flags) => flags,
                None => flag(word, op)?,
            },
        };
        match op.flags().contains(named) {
            true => Ok(named),
            false if self.is_family => Ok(Flags::NONE),
            false => Err(error(span, format!("`{}` cannot be `{}`", op.name(), word.text))),
        }
    }

    fn source_inst(&self, name: &Word) -> Result<(NodeId, Op)> {
        let node =
            *self.matched.get(&name.text).ok_or_else(|| self.unknown(&name.text, &name.span))?;
        match &self.nodes[node.0].kind {
            NodeKind::Inst(inst) => Ok((node, inst.op)),
            _ => Err(error(
                &name.span,
                format!("`{}` is not an instruction of the source", name.text),
            )),
        }
    }

    pub(super) fn edit(
        &mut self,
        line: &Statement,
        adds: bool,
        words: &[Word],
        root: NodeId,
    ) -> Result<()> {
        let (node, op) = self.source_inst(&line.name)?;
        if adds && node != root {
            return Err(error(&line.name.span, "only the root can gain flags")
                .note("note", "the other users of this value might then see poison"));
        }
        if adds && op == Op::Select {
            self.types.restrict(self.nodes[node.0].var.scalar, TypeSet::FLOAT, &line.span)?;
        }
        let (mut add, mut drop) = (Flags::NONE, Flags::NONE);
        for word in words {
            if adds {
                add |= flag(word, op)?;
                continue;
            }
            // `inbounds` implies `nusw`, so it can go alone, but cannot stay alone.
            drop |= match self.possible(word, op, &word.span)? {
                Flags::NUSW => Flags::NUSW | Flags::INBOUNDS,
                flags if word.text == "inbounds" => flags - Flags::NUSW,
                flags => flags,
            };
        }
        match self.edits.iter_mut().find(|edit| edit.node == node) {
            Some(edit) if (edit.add | add).intersects(edit.drop | drop) => {
                return Err(error(&line.span, "a flag cannot be both added and dropped"));
            }
            Some(edit) => (edit.add, edit.drop) = (edit.add | add, edit.drop | drop),
            None if (add | drop).is_empty() => {}
            None => self.edits.push(FlagEdit { node, add, drop, span: line.span.clone() }),
        }
        Ok(())
    }
}
