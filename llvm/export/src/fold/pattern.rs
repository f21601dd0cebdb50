//! A source as `PatternMatch` calls, and the tests of it that no matcher makes.
//!
//! Some of LLVM's matchers take more than their names say, and are avoided or narrowed: `m_SMin`
//! and its kin take selects, `m_FNeg` takes `fsub`, `m_Undef` takes poison, `m_Zero` and `m_Not` take
//! poison lanes, and `m_SpecificICmp` takes the other signedness under `samesign`.

use std::collections::HashSet;

use ops::reading::Take;
use ops::{Flags, Op, PredSet, Type, TypeSet};
use rules_dsl::reading::Reading;
use rules_dsl::rule::{Expr, ExprKind, Inst, NodeId, NodeKind, PredExpr};

use super::address::has_no_index;
use super::float::finite;
use super::forms::Form;
use super::integer;
use super::predicate::is_among;
use super::scope::{Result, inst};
use super::spelling::{complemented, intrinsic, negated, predicate, word};
use super::writer::{Number, Writer};
use crate::cpp::{Code, Cond};

/// The flag that an instruction's matcher tests. Any others are tested after the match.
pub fn matched_flag(inst: &Inst) -> Flags {
    let has_matcher = match inst.op {
        Op::UiToFp | Op::Gep => Flags::NONE,
        _ => Flags::WRAP | Flags::EXACT | Flags::DISJOINT | Flags::NNEG,
    };
    (inst.flags & has_matcher).iter().next().unwrap_or_default()
}

/// The matcher of an instruction. `pred` is a compare's first argument, and whether that is a value.
pub fn matcher(
    inst: &Inst,
    commutes: bool,
    pred: Option<(String, bool)>,
    args: &[String],
) -> String {
    let (c, word, all) = (if commutes { "c_" } else { "" }, word(inst.op), args.join(", "));
    match (inst.op, matched_flag(inst), pred) {
        (_, _, Some((pred, true))) => format!("m_{c}Specific{word}({pred}, {all})"),
        (_, _, Some((pred, false))) => format!("m_{c}{word}({pred}, {all})"),
        (_, Flags::EXACT, _) => format!("m_Exact(m_{word}({all}))"),
        (_, Flags::NUW, _) => format!("m_{c}NUW{word}({all})"),
        (_, Flags::NSW, _) => format!("m_{c}NSW{word}({all})"),
        (_, Flags::DISJOINT, _) => format!("m_{c}DisjointOr({all})"),
        (_, Flags::NNEG, _) => format!("m_NNegZExt({all})"),
        (Op::Gep, ..) => format!("m_Address({all})"),
        (Op::FNeg, ..) => format!("m_UnaryFNeg({all})"),
        (Op::BitCast, ..) => format!("m_ElementWiseBitCast({all})"),
        (Op::FAbs | Op::CopySign | Op::BSwap | Op::BitReverse | Op::FShl | Op::FShr, ..) => {
            format!("m_{word}({all})")
        }
        (op, ..) => match intrinsic(op) {
            Some(name) => format!("m_{c}Intrinsic<{name}>({all})"),
            None => format!("m_{c}{word}({all})"),
        },
    }
}

impl Writer<'_> {
    /// The matcher of a literal, if it has one.
    pub fn literal_matcher(&self, expr: &Expr, take: Take) -> Option<String> {
        let (set, allows_poison) = (self.set(expr.ty), take == Take::Lane);
        let is_int = set.floats | set.ptrs == 0;
        let is_bool = set == TypeSet::only(Type::BOOL);
        let pick =
            |loose: &str, strict: &str| Some(if allows_poison { loose } else { strict }.into());
        match expr.kind {
            ExprKind::Int(0) | ExprKind::Float(0) if set.ints == 0 && set.ptrs == 0 => {
                pick("m_PosZeroFP()", "m_SpecificFP(0.0)")
            }
            ExprKind::Int(0) => {
                pick("m_Zero()", if is_int { "m_SpecificInt(0)" } else { "m_Null()" })
            }
            ExprKind::Int(-1) if is_int && !is_bool => {
                pick("m_AllOnes()", "m_AllOnesForbidPoison()")
            }
            ExprKind::Int(1 | -1) if is_int => pick("m_One()", "m_SpecificInt(1)"),
            ExprKind::Int(value @ 2..0x8000_0000)
                if is_int && value >> self.widths(expr.ty).0.min(64) == 0 =>
            {
                Some(format!("m_SpecificInt({value})"))
            }
            ExprKind::Float(bits) if set.ints == 0 => {
                Some(format!("m_SpecificFP({})", finite(bits)?))
            }
            ExprKind::SignBit if allows_poison && is_int => Some("m_SignMask()".into()),
            _ if allows_poison
                && integer::complemented(expr).is_some_and(|it| it.kind == ExprKind::SignBit) =>
            {
                Some("m_MaxSignedValue()".into())
            }
            _ => None,
        }
    }

    /// Whether a compare's predicate is bound, and not given to its matcher.
    fn binds_predicate(&self, id: NodeId) -> bool {
        // Two nodes may match one compare, so an edit of any may reach this one.
        let is_icmp = |id| inst(self.rule, id).is_some_and(|inst| inst.op == Op::ICmp);
        let loses_flag = self.rule.edits.iter().any(|edit| is_icmp(edit.node));
        inst(self.rule, id).is_some_and(|inst| match inst.pred {
            Some(PredExpr::Fixed(_)) => loses_flag && is_icmp(id),
            ref other => other.is_some(),
        })
    }

    /// Tests the predicates that the matchers leave open.
    pub fn guard_instructions(&mut self) {
        let rule = self.rule;
        let all = || rule.source().rev().filter_map(|(id, _)| Some((id, inst(rule, id)?)));
        for (variable, pred) in rule.preds.iter().enumerate() {
            let (id, is_float) = (self.binder(variable), pred.set.0 & PredSet::FLOAT.0 != 0);
            let family = if is_float { PredSet::FLOAT } else { PredSet::INT };
            if pred.set != family {
                self.tested[id.0] = true;
                self.oriented[id.0] |= pred.set.iter().any(|it| !pred.set.contains(it.swapped()));
                self.body.require(is_among(&Code::of(&self.parts[id.0]), pred.set, family));
            }
        }
        for (id, inst) in all() {
            let is_binder = matches!(inst.pred, Some(PredExpr::Var(it)) if self.binder(it) == id);
            if let Some(pred) =
                inst.pred.as_ref().filter(|_| self.binds_predicate(id) && !is_binder)
            {
                let found = self.found_predicate(id);
                let agrees = self.is_predicate(&found, pred);
                self.body.require(agrees);
            }
            // These matchers also take constant expressions, and this one cannot be bound as less.
            let takes_constants =
                inst.flags.intersects(Flags::WRAP) && !matches!(inst.op, Op::Trunc | Op::Gep);
            if takes_constants && self.uses[id.0] > 1 {
                self.body.require(Cond::call(format!("isa<Instruction>({})", self.values[id.0])));
            }
        }
    }

    /// Tests the flags that the matchers leave open. A select must be known to be of floats.
    pub fn guard_flags(&mut self) {
        for (id, _) in self.rule.source() {
            let Some(inst) = inst(self.rule, id) else { continue };
            let has_the_rest = self.has_flags(id, inst.flags - matched_flag(inst));
            self.body.require(has_the_rest);
        }
    }

    /// Tests the constants of the source that no matcher does.
    pub fn guard_constants(&mut self, readings: &[Reading]) -> Result {
        for (id, node) in self.rule.source() {
            self.span = node.span.clone();
            let set = self.set(node.ty.scalar);
            let is_mixed = set.ptrs != 0 || set.ints != 0 && set.floats != 0 || node.ty.pair;
            let expr = match &node.kind {
                NodeKind::Symbol if is_mixed => return self.refuse("a constant of several kinds"),
                NodeKind::Const(expr) => expr,
                _ => continue,
            };
            if self.literal_matcher(expr, readings[id.0].take).is_some() {
                continue;
            }
            let found = self.constant(id);
            let agrees = match set.ints {
                0 => Cond::call(found.dot(format_args!("bitwiseIsEqual({})", self.float(expr)?))),
                _ => self.is_number(Number::Wide(found), expr)?,
            };
            self.body.require(agrees);
        }
        Ok(())
    }
}

/// Writes the patterns of one fold.
pub struct Patterns<'a> {
    pub writer: &'a Writer<'a>,
    pub readings: &'a [Reading],
    /// The names that the statements after the match read.
    pub read: &'a HashSet<String>,
    /// The instructions that must have one use.
    pub alone: &'a [NodeId],
}

impl Patterns<'_> {
    /// The variables that the patterns bind.
    pub fn declarations(&self) -> Vec<String> {
        let writer = self.writer;
        let mut groups = [
            ("CmpPredicate ", "", vec![]),
            ("Value ", "*", vec![]),
            ("Instruction ", "*", vec![]),
            ("const APInt ", "*", vec![]),
            ("const APFloat ", "*", vec![]),
        ];
        for (id, node) in writer.rule.source() {
            let part = match node.kind {
                NodeKind::Inst(_) => 0,
                _ if writer.set(node.ty.scalar).ints != 0 => 3,
                _ => 4,
            };
            if self.read.contains(&writer.parts[id.0]) || matches!(node.kind, NodeKind::Symbol) {
                groups[part].2.push(&writer.parts[id.0]);
            }
            if self.is_bound(id) {
                groups[1 + usize::from(self.is_instruction(id))].2.push(&writer.values[id.0]);
            }
        }
        let declare = |(ty, star, names): &(&str, &str, Vec<&String>)| {
            let names: Vec<String> = names.iter().map(|name| format!("{star}{name}")).collect();
            (!names.is_empty()).then(|| format!("{ty}{};", names.join(", ")))
        };
        groups.iter().filter_map(declare).collect()
    }

    fn is_bound(&self, id: NodeId) -> bool {
        self.writer.uses[id.0] > 1 || self.read.contains(&self.writer.values[id.0])
    }

    fn is_instruction(&self, id: NodeId) -> bool {
        self.writer.is_instruction[id.0] && self.writer.uses[id.0] == 1
    }

    /// The test that the root has a form.
    pub fn test(&self, form: &Form) -> Cond {
        Cond::call(format!(
            "match(&I, {})",
            self.node(form, self.writer.rule.root, &mut Vec::new())
        ))
    }

    /// The statements that turn the predicates that a form binds into those that the rule means.
    pub fn corrections(&self, form: &Form) -> Vec<String> {
        let turns = [(&form.swapped, "Swapped"), (&form.inverted, "Inverse")];
        let all = turns.into_iter().flat_map(|(ids, turn)| ids.iter().map(move |id| (id, turn)));
        let correct = |(id, turn): (&NodeId, &str)| {
            let name = self.read.get(&self.writer.parts[id.0])?;
            Some(format!("{name} = CmpInst::get{turn}Predicate({name});"))
        };
        all.filter_map(correct).collect()
    }

    fn node(&self, form: &Form, id: NodeId, seen: &mut Vec<NodeId>) -> String {
        let (writer, node) = (self.writer, &self.writer.rule[id]);
        let (value, part) = (&writer.values[id.0], &writer.parts[id.0]);
        if seen.contains(&id) {
            return format!("m_Deferred({value})");
        }
        seen.push(id);
        let is_int = writer.set(node.ty.scalar).ints != 0;
        let number = || format!("{}({part})", if is_int { "m_APInt" } else { "m_APFloat" });
        let mut pattern = match &node.kind {
            NodeKind::Inst(inst) => self.instruction(form, id, inst, seen),
            NodeKind::Const(expr) => {
                writer.literal_matcher(expr, self.readings[id.0].take).unwrap_or_else(number)
            }
            NodeKind::Symbol => number(),
            NodeKind::Poison => "m_Poison()".into(),
            NodeKind::Undef => "m_UndefNotPoison()".into(),
            _ => return format!("m_Value({})", if self.is_bound(id) { value } else { "" }),
        };
        if self.is_bound(id) {
            let binder = if self.is_instruction(id) { "m_Instruction" } else { "m_Value" };
            pattern = format!("{binder}({value}, {pattern})");
        }
        if self.alone.contains(&id) { format!("m_OneUse({pattern})") } else { pattern }
    }

    fn instruction(&self, form: &Form, id: NodeId, inst: &Inst, seen: &mut Vec<NodeId>) -> String {
        let (writer, rule) = (self.writer, self.writer.rule);
        // A shorthand leaves out its literal, so that must be one that needs no name.
        let take = |at: usize| {
            Some(inst.operands[at])
                .filter(|&it| !self.is_bound(it))
                .map(|it| self.readings[it.0].take)
        };
        let shorthand = match (complemented(rule, inst), negated(rule, inst), matched_flag(inst)) {
            _ if form.swapped.contains(&id) => None,
            (Some(operand), ..) if take(1) == Some(Take::Lane) => Some(("m_Not".into(), operand)),
            (Some(operand), ..) if take(1).is_some() => Some(("m_NotForbidPoison".into(), operand)),
            (_, Some(operand), flag @ (Flags::NONE | Flags::NSW))
                if take(0) == Some(Take::Lane) =>
            {
                Some((if flag == Flags::NSW { "m_NSWNeg" } else { "m_Neg" }.into(), operand))
            }
            _ if inst.op == Op::ExtractValue => {
                let field = super::scope::literal(rule, inst.operands[1]).unwrap_or(0);
                Some((format!("m_ExtractValue<{field}>"), inst.operands[0]))
            }
            _ => None,
        };
        if let Some((name, operand)) = shorthand {
            return format!("{name}({})", self.node(form, operand, seen));
        }
        if has_no_index(rule, inst) && take(1).is_some() && take(2).is_some() {
            let args = [0, 3].map(|at| self.node(form, inst.operands[at], seen));
            return matcher(inst, false, None, &args);
        }
        let pred = match inst.pred {
            Some(PredExpr::Fixed(pred)) if !writer.binds_predicate(id) => {
                let pred = if form.swapped.contains(&id) { pred.swapped() } else { pred };
                let pred = if form.inverted.contains(&id) { pred.inverse() } else { pred };
                Some((predicate(pred), true))
            }
            _ => self.read.get(&writer.parts[id.0]).map(|name| (name.clone(), false)),
        };
        let args: Vec<_> =
            form.operands(rule, id).iter().map(|&it| self.node(form, it, seen)).collect();
        matcher(inst, form.commuted.contains(&id), pred, &args)
    }
}
