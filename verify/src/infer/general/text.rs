//! A template as the text of a rule.

use std::fmt::Write;

use ops::{Fact, Kind as TypeKind, Op, Slot};
use rustc_hash::FxHashSet;

use super::classes::Freedom;
use super::template::Template;
use crate::infer::conditions::{Condition, Formula, Leaf};
use crate::infer::draft::Draft;
use crate::infer::fold::{Claim, Id, Kind, Known};

/// The widths at which a rule is to fire.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Widths {
    /// Those that any rule does, unless it says otherwise.
    Usual,
    Every,
    /// Up to 64, or the fold's widest.
    PowersOfTwo,
    /// Powers of two, up to the fold's widest.
    NoWider,
}

impl Template<'_> {
    pub fn draft(&self, widths: Widths) -> Option<Draft> {
        let mut writer = Writer {
            template: self,
            leaves: self.leaves(),
            is_lanewise: self.fold.is_lanewise(),
            typed: FxHashSet::default(),
        };
        Draft::new(writer.head(widths) + &writer.body()?)
    }
}

struct Writer<'a> {
    template: &'a Template<'a>,
    leaves: Vec<Leaf>,
    is_lanewise: bool,
    /// The groups whose type has been written.
    typed: FxHashSet<Id>,
}

impl Writer<'_> {
    fn head(&self, widths: Widths) -> String {
        let Template { fold, classes, pre, .. } = self.template;
        let instance = self.template.instance();
        let mut text = format!("Name: {}\n", fold.name.replace(['\n', '\r', ';'], "_"));
        let mut clauses: Vec<_> = pre.iter().map(|it| it.text(&self.leaves, &instance)).collect();
        clauses.extend(fold.facts.iter().map(|known| self.fact(known)));
        for class in &classes.all {
            let (name, width) =
                (class.value.map_or("", |id| &fold.nodes[id].name), class.ty.width());
            let is_limited = matches!(widths, Widths::PowersOfTwo | Widths::NoWider);
            match (class.ty.kind(), class.freedom) {
                (TypeKind::Ptr, Freedom::Fixed) => clauses.push(format!("ptrwidth == {width}")),
                (TypeKind::Int, Freedom::Free) if is_limited && width.is_power_of_two() => {
                    clauses.push(format!("isPowerOf2(width({name}))"));
                }
                _ => {}
            }
        }
        if !clauses.is_empty() {
            text += &format!("Pre: {}\n", clauses.join(" && "));
        }
        let values = fold.nodes.iter().filter(|it| it.is_value());
        match (widths, values.map(|it| it.scalar().width()).max()) {
            (Widths::Every, _) => text + "Bound: none\n",
            (Widths::PowersOfTwo, Some(..=64)) => text + "Bound: 64\n",
            (Widths::NoWider, Some(widest)) => text + &format!("Bound: {widest}\n"),
            _ => text,
        }
    }

    fn fact(&self, Known { claim, args }: &Known) -> String {
        let fold = self.template.fold;
        let [a, b] = [args[0], args[args.len() - 1]];
        let (x, y) = (self.value(a, true), self.value(b, true));
        let is_zero = match &self.template.spelling[b] {
            Some(formula) => *formula == Formula::Int(0),
            None => fold.constant(b).is_some_and(|it| !it.is_true()),
        };
        match *claim {
            Claim::OneUse => format!("hasOneUse({x})"),
            Claim::HasOnes => format!("computeKnownOneBits({x}) & {y} == {y}"),
            Claim::Fact(Fact::NotEqual) if is_zero => format!("isNonZero({x})"),
            Claim::Fact(Fact::NotEqual) => format!("{x} != {y}"),
            Claim::Fact(Fact::Compare(pred)) if fold.constant(a).is_some() => {
                format!("{y} {} {x}", Condition::sign(pred.swapped()))
            }
            Claim::Fact(Fact::Compare(pred)) => format!("{x} {} {y}", Condition::sign(pred)),
            Claim::Fact(Fact::NoCommonBits) if fold.constant(b).is_some() => {
                format!("MaskedValueIsZero({x}, {})", self.value(b, false))
            }
            Claim::Fact(fact) => {
                let args: Vec<_> = args.iter().map(|&id| self.value(id, false)).collect();
                format!("{}({})", fact.name(), args.join(", "))
            }
        }
    }

    /// A node as an operand: of an operator if it `is_inner`, and otherwise of an instruction.
    fn value(&self, id: Id, is_inner: bool) -> String {
        let fold = self.template.fold;
        let is_float = fold.nodes[id].scalar().kind() == TypeKind::Float;
        match (&self.template.spelling[id], &fold.nodes[id].kind) {
            (Some(formula), _) if is_inner => formula.operand(&self.leaves, is_float),
            (Some(formula), _) => formula.text(&self.leaves, is_float),
            (_, Kind::Const(value)) => value.to_string(),
            (_, Kind::Literal(text)) => text.clone(),
            _ if id == fold.result && id > fold.root => fold.nodes[fold.root].name.clone(),
            _ => fold.nodes[id].name.clone(),
        }
    }

    /// A node's type, if inference would not find it and it has not been written yet.
    fn ty(&mut self, id: Id) -> Option<String> {
        let Template { fold, classes, .. } = self.template;
        let (class, group, node) = (classes.of[id], classes.group[id], &fold.nodes[id]);
        let is_shared = |class| {
            let mut groups = (0..classes.of.len())
                .filter(|&it| classes.of[it] == class)
                .map(|it| classes.group[it]);
            groups.next().is_some_and(|first| groups.any(|it| it != first))
        };
        let scalar = match classes.all[class].freedom {
            _ if node.ty.kind() == TypeKind::Pair => return None,
            _ if classes.is_evident[id] && self.is_lanewise && !is_shared(class) => return None,
            Freedom::Free if node.scalar().kind() == TypeKind::Ptr => "ptr".into(),
            Freedom::Free if self.is_lanewise && !is_shared(class) => "fp".into(),
            Freedom::Free => match classes
                .free()
                .filter(|&it| it < class && (is_shared(it) || !self.is_lanewise))
                .count()
            {
                0 => "Ty".into(),
                earlier => format!("Ty{}", earlier + 1),
            },
            Freedom::Fixed => node.scalar().to_string(),
            Freedom::Halves(halves, of) => {
                let by = ["", " / 2", "", "", " * 2"][halves as usize];
                format!("i(width({}){by})", fold.nodes[classes.all[of].value?].name)
            }
        };
        match node.ty.lanes() {
            _ if self.is_lanewise => self.typed.insert(group).then_some(scalar),
            lanes if lanes.is_scalable() => {
                Some(format!("<vscale x {} x {scalar}>", lanes.count()))
            }
            lanes if lanes.is_vector() => Some(format!("<{} x {scalar}>", lanes.count())),
            _ => Some(scalar),
        }
    }

    fn typed(&mut self, id: Id) -> String {
        let ty = self.ty(id).map(|it| it + " ").unwrap_or_default();
        format!("{ty}{}", self.value(id, !ty.is_empty()))
    }

    fn address(&mut self, &[base, index, scale, offset]: &[Id; 4]) -> String {
        let is = |id: Id, bits: u128| {
            self.template.spelling[id].as_ref().is_none_or(|it| matches!(it, Formula::Int(_)))
                && self.template.fold.constant(id).is_some_and(|it| it.bits() == bits)
        };
        let [i, by, plus] = [index, scale, offset].map(|id| self.value(id, true));
        let sum = match (is(scale, 0), is(scale, 1), is(offset, 0)) {
            (true, _, _) => return format!("{}, {plus}", self.typed(base)),
            (_, true, true) => i.clone(),
            (_, _, true) => format!("{i} * {by}"),
            _ => format!("{i} * {by} + {plus}"),
        };
        match (self.typed(base), self.ty(index)) {
            (base, Some(ty)) => format!("{base}, {ty} {i}, {by}, {plus}"),
            (base, None) => format!("{base}, {sum}"),
        }
    }

    fn line(&mut self, id: Id) -> Option<String> {
        let fold = self.template.fold;
        let (node, operation) = (&fold.nodes[id], fold.nodes[id].operation()?);
        let operands = match <&[Id; 4]>::try_from(node.operands()) {
            Ok(operands) if operation.op == Op::Gep => self.address(operands),
            _ => {
                let written = node.slots().filter(|it| fold.nodes[it.0].kind != Kind::Omitted);
                let operands = written.map(|(operand, slot)| match slot {
                    Slot::Mask if fold.constant(operand).is_some() => self.typed(operand),
                    Slot::Immediate(_) | Slot::Mask => self.value(operand, false),
                    _ => self.typed(operand),
                });
                operands.collect::<Vec<_>>().join(", ")
            }
        };
        let is_cast = operation.op.signature()?.result == Slot::U;
        let to = is_cast.then(|| self.ty(id)).flatten().map(|it| format!(" to {it}"));
        Some(format!(
            "{} = {operation} {operands}{}\n",
            self.value(id, false),
            to.unwrap_or_default()
        ))
    }

    fn body(&mut self) -> Option<String> {
        let fold = self.template.fold;
        let root = &fold.nodes[fold.root].name;
        let mut text: String = (0..=fold.root).filter_map(|id| self.line(id)).collect();
        text += "=>\n";
        for (node, drops) in
            fold.nodes.iter().zip(&self.template.drops).filter(|it| !it.1.is_empty())
        {
            let words: Vec<_> = drops.iter_names().map(|it| it.0.to_ascii_lowercase()).collect();
            writeln!(text, "{} -= {}", node.name, words.join(" ")).ok()?;
        }
        text.extend((fold.root + 1..fold.nodes.len()).filter_map(|id| self.line(id)));
        let result = &fold.nodes[fold.result];
        match result.kind {
            _ if fold.result == fold.root => writeln!(text, "{root} +={}", fold.gained).ok()?,
            Kind::Inst(..) if fold.result > fold.root => {}
            _ => writeln!(text, "{root} = {}", self.value(fold.result, false)).ok()?,
        }
        Some(text)
    }
}
