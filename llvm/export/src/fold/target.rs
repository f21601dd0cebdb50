//! A target as calls of `IRBuilder`. Nothing is built until every test has passed.

use ops::{Flags, Op, Pred, Type, TypeSet};
use rules_dsl::rule::{Expr, ExprKind, Inst, NodeId, NodeKind, Ty};

use super::float::{QUIET_NAN, finite};
use super::scope::{Result, constant_expr, inst, literal};
use super::spelling::{complemented, intrinsic, negated, noun, word};
use super::writer::{Count, Number, Writer};
use crate::cpp::Cond;
use crate::names;

/// The longest call of the builder that is written inside another.
const NESTED: usize = 36;

/// By node: a constant's `Constant *`, a new compare's predicate, a new `gep`'s scale and offset,
/// or a built instruction's name.
pub struct Made {
    pub constants: Vec<Option<String>>,
    pub preds: Vec<String>,
    pub distances: Vec<Vec<String>>,
    built: Vec<Option<String>>,
}

/// The operands that LLVM has as values.
pub fn values(inst: &Inst) -> &[NodeId] {
    if inst.op == Op::Gep { &inst.operands[..2] } else { &inst.operands }
}

impl Writer<'_> {
    /// The `Constant *` of an expression.
    pub fn literal_value(&mut self, expr: &Expr, ty: Ty) -> Result<String> {
        let (set, name) = (self.set(expr.ty), self.ty(ty)?);
        let is_immediate = ty.shape != self.rule[self.rule.root].ty.shape;
        Ok(match expr.kind {
            _ if set == TypeSet::only(Type::BOOL) && !ty.pair => match self.condition(expr)? {
                Cond::Known(true) if is_immediate => "Builder.getTrue()".into(),
                Cond::Known(false) if is_immediate => "Builder.getFalse()".into(),
                Cond::Known(true) => format!("ConstantInt::getTrue({name})"),
                Cond::Known(false) => format!("ConstantInt::getFalse({name})"),
                truth if is_immediate => format!("Builder.getInt1({truth})"),
                truth => format!("ConstantInt::getBool({name}, {truth})"),
            },
            ExprKind::Int(0) => format!("Constant::getNullValue({name})"),
            _ if ty.pair => return self.refuse("a constant pair"),
            ExprKind::Float(QUIET_NAN) => format!("ConstantFP::getQNaN({name})"),
            ExprKind::Float(bits) if set.ints == 0 && finite(bits).is_some() => {
                format!("ConstantFP::get({name}, {})", finite(bits).unwrap_or_default())
            }
            _ if set.ints == 0 => format!("ConstantFP::get({name}, {})", self.float(expr)?),
            _ => match self.number(expr)? {
                Number::Negative(-1) => format!("Constant::getAllOnesValue({name})"),
                Number::Negative(value) => format!("ConstantInt::getSigned({name}, {value})"),
                Number::Count(count) => format!("ConstantInt::get({name}, {})", count.code),
                Number::Wide(code) => format!("ConstantInt::get({name}, {code})"),
            },
        })
    }

    /// Works out the target's constants and predicates, and gives up where one is undefined.
    pub fn prepare_target(&mut self) -> Result<Made> {
        let (rule, count) = (self.rule, self.rule.nodes.len());
        let (constants, built) = (vec![None; count], vec![None; count]);
        let (preds, distances) = (vec![String::new(); count], vec![Vec::new(); count]);
        let mut made = Made { constants, preds, distances, built };
        let instructions = || rule.target().filter_map(|(id, _)| Some((id, inst(rule, id)?)));
        for &id in instructions().flat_map(|(_, new)| values(new)).chain([&rule.result]) {
            let node = &rule[id];
            self.span = node.span.clone();
            made.constants[id.0] = self.untested(|writer| {
                Ok(Some(match &node.kind {
                    NodeKind::Const(expr) => writer.literal_value(expr, node.ty)?,
                    NodeKind::Symbol if writer.uses[id.0] > 1 => writer.value(id),
                    NodeKind::Symbol => {
                        let expr = Expr { ty: node.ty.scalar, kind: ExprKind::Symbol(id) };
                        writer.literal_value(&expr, node.ty)?
                    }
                    NodeKind::Poison => format!("PoisonValue::get({})", writer.ty(node.ty)?),
                    NodeKind::Undef => format!("UndefValue::get({})", writer.ty(node.ty)?),
                    _ => return Ok(None),
                }))
            })?;
        }
        for (id, new) in instructions() {
            self.span = rule[id].span.clone();
            if let Some(pred) = &new.pred {
                made.preds[id.0] =
                    self.untested(|writer| Ok(writer.predicate(pred).to_string()))?;
            } else if new.op == Op::Gep {
                made.distances[id.0] = self.untested(|writer| writer.distances(new))?;
            } else if new.op == Op::IsFpClass
                && let Some(mask) = constant_expr(rule, new.operands[1])
            {
                let (found, most) = (self.number(&mask)?, Count::exactly(Op::ALL_CLASSES.into()));
                self.need(self.compare(Pred::ULE, found, Number::Count(most), mask.ty));
            }
        }
        Ok(made)
    }

    /// Builds the target, edits flags and returns.
    pub fn finish(&mut self, mut made: Made) -> Result {
        let (edits, id) = (self.edits(), self.rule.result);
        let mut result = self.expression(id, &mut made)?;
        // The target reads the flags from before the edits.
        if !edits.is_empty() && result.contains('(') {
            let name = self.names.fresh("Result");
            self.body.declare("Value *", &name, std::mem::replace(&mut result, name.clone()));
        }
        if self.rule.edits.iter().any(|edit| edit.drop.intersects(self.carried(edit.node))) {
            self.body.paragraph("The proof needs these flags gone, for every user.");
        }
        edits.iter().for_each(|edit| self.body.run(edit));
        self.body.run(format_args!("return {result}"));
        Ok(())
    }

    fn is_unbuilt(&self, id: NodeId, made: &Made) -> bool {
        id > self.rule.root && inst(self.rule, id).is_some() && made.built[id.0].is_none()
    }

    /// A node, in a variable of its own if it has yet to be built, unless that takes `room` or less.
    fn operand(&mut self, id: NodeId, room: usize, made: &mut Made) -> Result<String> {
        let (rule, is_unbuilt) = (self.rule, self.is_unbuilt(id, made));
        let code = self.expression(id, made)?;
        let Some(inst) = inst(rule, id).filter(|_| is_unbuilt && code.len() > room) else {
            return Ok(code);
        };
        let name = match &rule[id].name {
            name if name.is_empty() => format!("New{}", noun(rule, inst)),
            name if rule.source().any(|it| it.1.name == *name) => {
                format!("New{}", names::camel(name))
            }
            name => names::variable(name),
        };
        let name = self.names.fresh(&name);
        self.body.declare("Value *", &name, code);
        made.built[id.0] = Some(name.clone());
        Ok(name)
    }

    fn expression(&mut self, id: NodeId, made: &mut Made) -> Result<String> {
        let rule = self.rule;
        if let Some(known) = made.built[id.0].as_ref().or(made.constants[id.0].as_ref()) {
            return Ok(known.clone());
        }
        let Some(new) = inst(rule, id).filter(|_| id > rule.root) else {
            return Ok(self.values[id.0].clone());
        };
        // C++ evaluates arguments in any order, so only one may build, and it is best kept short.
        let is_alone = new.operands.iter().filter(|&&it| self.is_unbuilt(it, made)).count() == 1;
        let mut args = Vec::new();
        for &operand in values(new) {
            let uses =
                rule.target().flat_map(|it| it.1.kind.operands()).filter(|&&it| it == operand);
            let may_nest = is_alone && uses.count() == 1 && rule[operand].name.is_empty();
            args.push(self.operand(operand, if may_nest { NESTED } else { 0 }, made)?);
        }
        self.span = rule[id].span.clone();
        if new.op == Op::Gep {
            return Ok(self.build_address(new, &args, &made.distances[id.0]));
        }
        self.call(id, new, &args, &made.preds[id.0])
    }

    fn call(&mut self, id: NodeId, new: &Inst, args: &[String], pred: &str) -> Result<String> {
        let (rule, op) = (self.rule, new.op);
        let [nuw, nsw, exact, disjoint, nneg, samesign] =
            [Flags::NUW, Flags::NSW, Flags::EXACT, Flags::DISJOINT, Flags::NNEG, Flags::SAMESIGN]
                .map(|flag| {
                    if op.flags().contains(flag) {
                        self.gets(new, flag)
                    } else {
                        Cond::Known(false)
                    }
                });
        let fast = if self.carried(id).contains(Flags::FAST) { self.fast_math(new) } else { None };
        let is_cast = op.signature().is_some_and(|it| it.result == ops::Slot::U);
        let (mut name, mut all) = (word(op), args.join(", "));
        if let Some(intrinsic) = intrinsic(op) {
            let fast = fast.map(|source| format!(", {source}")).unwrap_or_default();
            return Ok(match args.len() {
                1 if !is_cast => format!("Builder.CreateUnaryIntrinsic({intrinsic}, {all}{fast})"),
                2 if !is_cast && op != Op::Ldexp => {
                    format!("Builder.CreateBinaryIntrinsic({intrinsic}, {all}{fast})")
                }
                _ => {
                    let ty = self.ty(rule[id].ty)?;
                    format!("Builder.CreateIntrinsic({ty}, {intrinsic}, {{{all}}}{fast})")
                }
            });
        }
        // These take the number as it is.
        let takes_numbers =
            matches!(op, Op::And | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr);
        if takes_numbers
            && disjoint == Cond::Known(false)
            && let Some(call) =
                args[1].strip_prefix(&format!("ConstantInt::get({}, ", self.ty(rule[id].ty)?))
        {
            all = format!("{}, {}", args[0], &call[..call.len() - 1]);
        }
        if is_cast {
            all += &format!(", {}", self.ty(rule[id].ty)?);
        }
        let (yes, no) = (Cond::Known(true), Cond::Known(false));
        match op {
            Op::ICmp | Op::FCmp => match pred.split_once("CMP_").map(|it| it.1) {
                Some(word) if !pred.contains('(') && word.len() <= 3 && fast.is_none() => {
                    name += word
                }
                _ => all = format!("{pred}, {all}"),
            },
            Op::ExtractValue | Op::InsertValue => {
                let field = literal(rule, new.operands[args.len() - 1]).unwrap_or(0);
                all = format!("{}, {field}", args[..args.len() - 1].join(", "));
            }
            Op::Xor if complemented(rule, new).is_some() => {
                (name, all) = ("Not".into(), args[0].clone())
            }
            Op::Sub if negated(rule, new).is_some() && nuw == no => {
                (name, all) = ("Neg".into(), args[1].clone());
                all += &flag_arguments(&[("HasNSW", &nsw)]);
            }
            Op::Add | Op::Sub | Op::Mul if (&nuw, &nsw) == (&yes, &no) => name.insert_str(0, "NUW"),
            Op::Add | Op::Sub | Op::Mul if (&nuw, &nsw) == (&no, &yes) => name.insert_str(0, "NSW"),
            Op::Add | Op::Sub | Op::Mul | Op::Shl => {
                all += &flag_arguments(&[("HasNUW", &nuw), ("HasNSW", &nsw)]);
            }
            Op::Trunc => all += &flag_arguments(&[("IsNUW", &nuw), ("IsNSW", &nsw)]),
            Op::UDiv | Op::SDiv | Op::LShr | Op::AShr => {
                all += &flag_arguments(&[("isExact", &exact)])
            }
            Op::Or => all += &flag_arguments(&[("IsDisjoint", &disjoint)]),
            Op::ZExt | Op::UiToFp => all += &flag_arguments(&[("IsNonNeg", &nneg)]),
            Op::ZExtOrTrunc | Op::SExtOrTrunc if [&nuw, &nsw, &nneg] != [&no; 3] => {
                let (from, to) = (rule[new.operands[0]].ty.scalar, rule[id].ty.scalar);
                let narrow = flag_arguments(&[("IsNUW", &nuw), ("IsNSW", &nsw)]);
                let wide = flag_arguments(&[("IsNonNeg", &nneg)]);
                let calls = [("Trunc", narrow), (&name[..4], wide)];
                let [narrow, wide] = calls.map(|(word, flags)| {
                    crate::cpp::Code::of(format!("Builder.Create{word}({all}{flags})"))
                });
                let narrows = self.width(to).compared("<", &self.width(from));
                return Ok(narrows.choose(narrow, wide).to_string());
            }
            _ => {}
        }
        if let Some(source) = fast {
            (name, all) = (name + "FMF", format!("{all}, {source}"));
        }
        let call = format!("Builder.Create{name}({all})");
        Ok(if samesign == no { call } else { format!("withSameSign({call}, {samesign})") })
    }
}

/// The name and the flags that end a call of the builder, if any flag may be set.
fn flag_arguments(flags: &[(&str, &Cond)]) -> String {
    let count = flags.iter().rposition(|it| *it.1 != Cond::Known(false)).map_or(0, |last| last + 1);
    let argument = |(name, value): &(&str, &Cond)| match value {
        Cond::Known(_) => format!(", /*{name}=*/{value}"),
        _ => format!(", {value}"),
    };
    let arguments: String = flags[..count].iter().map(argument).collect();
    if count == 0 { arguments } else { format!(", \"\"{arguments}") }
}
