//! A debug record whose value has died is made to compute it from the operands that live.

use std::ops::Range;

use ops::Host;
use ops::{Kind, Lane, Op, Pred, Type};

use super::Patch;
use super::expression::{ARG, Expression, Step};
use crate::function::{Function, Record, RecordKind, State, Value};
use crate::read::Reader;
use crate::spell::put;
use crate::types::Shape;

/// LLVM's limit on the values of a salvaged record.
const MAX_VALUES: usize = 16;
/// How many dead instructions one record is taken through, since some add nothing to its length.
const MAX_DEAD: usize = 128;

/// Values, and the expression that goes with them.
struct Location<'m> {
    values: Vec<Value>,
    is_list: bool,
    expression: Expression<'m>,
    /// Where each of the two is written.
    places: [Range<usize>; 2],
}

/// How to compute a dead instruction from its first operand.
#[derive(Default)]
struct Recipe {
    steps: Vec<Step<'static>>,
    /// The other values that it reads, which follow the `known` that the record has.
    extra: Vec<Value>,
    known: usize,
}

impl Recipe {
    fn value(&mut self, value: Value) {
        self.steps.push(Step::With(ARG, (self.known + self.extra.len()) as u64));
        self.extra.push(value);
    }

    fn offset(&mut self, offset: i64) {
        match (offset.signum(), offset.unsigned_abs()) {
            (1, amount) => self.steps.push(Step::With("plus_uconst", amount)),
            (-1, amount) => self.steps.extend([Step::With("constu", amount), Step::Plain("minus")]),
            _ => {}
        }
    }
}

impl<'m> Function<'m> {
    pub(super) fn salvage(&mut self, record: Record, patch: &mut Patch) {
        let is_lost = |index: u32| self.survivor(self.mentions[index as usize].1).is_none();
        if !record.mentions.clone().any(is_lost) {
            return;
        }
        // The operands that are a location and its expression, and whether that is an address.
        let parts: &[_] = match record.kind {
            RecordKind::Value => &[(0, 2, false)],
            RecordKind::Declare => &[(0, 2, true)],
            RecordKind::Assign => &[(0, 2, false), (4, 5, true)],
        };
        let Some(operands) = self.record_operands(record.start as usize) else { return };
        for &(values, expression, is_address) in parts {
            if let (Some(values), Some(expression)) =
                (operands.get(values), operands.get(expression))
                && let Some(mut location) = self.read_location([values.clone(), expression.clone()])
                && self.revive(&mut location, is_address).is_some()
            {
                self.write_location(location, patch);
            }
        }
    }

    /// Where each operand is written, without the `metadata` that it has in a call.
    fn record_operands(&self, open: usize) -> Option<Vec<Range<usize>>> {
        let (mut cursor, mut operands) = (self.module.cursor(open), Vec::new());
        while cursor.eat(b'(') || cursor.eat(b',') {
            cursor.eat_word("metadata");
            let start = cursor.at;
            while !matches!(cursor.byte, b',' | b')') {
                cursor.skip_tree().ok()?;
            }
            operands.push(start..cursor.end);
        }
        Some(operands)
    }

    fn read_location(&mut self, places: [Range<usize>; 2]) -> Option<Location<'m>> {
        let module = self.module;
        let expression =
            Expression::read(module.metadata_contents(module.cursor(places[1].start))?)?;
        let (mut reader, mut values) = (Reader::new(self, places[0].start), Vec::new());
        let is_list = reader.cursor.eat_word("!DIArgList") && reader.cursor.eat(b'(');
        while values.is_empty() || is_list && reader.cursor.eat(b',') {
            let ty = reader.ty().ok()?;
            values.push(reader.value(ty).ok()?);
        }
        let is_whole = values.len() == 1 || expression.has_arguments();
        is_whole.then_some(Location { values, is_list, expression, places })
    }

    /// Takes every dead value out of a location. `None` if it cannot, or if there is none.
    fn revive(&mut self, location: &mut Location<'m>, is_address: bool) -> Option<()> {
        let Location { values, is_list, expression, .. } = location;
        let (mut index, mut dead) = (0, 0);
        while let Some(&value) = values.get(index) {
            let value = self.last_form(value);
            if !self.nodes[value].state.contains(State::ERASED) {
                let is_unknown = matches!(self.lanes_of(value), [Lane::Poison | Lane::Undef]);
                values[index] = self.survivor(value).filter(|_| !is_unknown)?;
                index += 1;
                continue;
            }
            let mut recipe = Recipe { known: values.len(), ..Recipe::default() };
            self.explain(value, &mut recipe)?;
            if !recipe.extra.is_empty() {
                expression.name_argument();
                *is_list = true;
            }
            expression.apply(index, &recipe.steps)?;
            if !is_address && !recipe.steps.is_empty() {
                expression.make_value()?;
            }
            values[index] = self.operand(value, 0);
            values.extend(recipe.extra);
            dead += 1;
            (dead <= MAX_DEAD && values.len() <= MAX_VALUES).then_some(())?;
        }
        let is_number = self.is_number(self.ty(values[0]));
        (dead > 0 && (!is_address || !*is_list && is_number)).then_some(())
    }

    fn is_number(&self, ty: Type) -> bool {
        matches!(ty.kind(), Kind::Int | Kind::Ptr) && !ty.lanes().is_vector()
    }

    /// The number that an operand has come to be, if it is one.
    fn known_number(&mut self, operand: Value) -> Option<i128> {
        let operand = self.last_form(operand);
        self.signed(operand)
    }

    fn explain(&mut self, dead: Value, recipe: &mut Recipe) -> Option<()> {
        let (operation, ty) = (self.operation(dead), self.ty(dead));
        let from = operation.op.is_computed().then(|| self.ty(self.operand(dead, 0)))?;
        let name = match operation.op {
            Op::BitCast => return Some(()),
            _ if !self.is_number(ty) || !self.is_number(from) => return None,
            Op::Trunc | Op::ZExt | Op::SExt | Op::PtrToInt | Op::IntToPtr => {
                let encoding =
                    if operation.op == Op::SExt { "DW_ATE_signed" } else { "DW_ATE_unsigned" };
                let convert = |ty: Type| Step::Pair("LLVM_convert", ty.width().into(), encoding);
                if from.width() != ty.width() {
                    recipe.steps.extend([convert(from), convert(ty)]);
                }
                return Some(());
            }
            Op::Gep if !self.nodes[dead].ty.lanes().is_vector() => {
                return self.explain_address(dead, recipe);
            }
            Op::Add => "plus",
            Op::Sub => "minus",
            Op::Mul => "mul",
            Op::SDiv => "div",
            Op::SRem => "mod",
            Op::And => "and",
            Op::Or => "or",
            Op::Xor => "xor",
            Op::Shl => "shl",
            Op::LShr => "shr",
            Op::AShr => "shra",
            Op::ICmp => match operation.pred {
                Pred::EQ => "eq",
                Pred::NE => "ne",
                Pred::UGT | Pred::SGT => "gt",
                Pred::UGE | Pred::SGE => "ge",
                Pred::ULT | Pred::SLT => "lt",
                _ => "le",
            },
            _ => return None,
        };
        let second = self.operand(dead, 1);
        match self.known_number(second).filter(|_| from.is_int()).map(|number| number as i64) {
            // DWARF's stack holds no more.
            Some(_) if from.width() > 64 => return None,
            Some(number) if matches!(operation.op, Op::Add | Op::Sub) => {
                recipe.offset(if operation.op == Op::Add { number } else { number.wrapping_neg() });
                return Some(());
            }
            Some(number) => {
                let is_signed = operation.op == Op::ICmp && operation.pred.is_signed();
                let push = if is_signed { "consts" } else { "constu" };
                recipe.steps.push(Step::With(push, number as u64));
            }
            None => recipe.value(second),
        }
        recipe.steps.push(Step::Plain(name));
        Some(())
    }

    fn explain_address(&mut self, gep: Value, recipe: &mut Recipe) -> Option<()> {
        let (terms, mut offset) = self.address_terms(gep)?;
        for (index, scale) in terms {
            match self.known_number(index) {
                Some(count) => offset = offset.wrapping_add(scale.wrapping_mul(count as i64)),
                None if scale == 0 => {}
                None => {
                    recipe.value(index);
                    if scale != 1 {
                        recipe
                            .steps
                            .extend([Step::With("constu", scale as u64), Step::Plain("mul")]);
                    }
                    recipe.steps.push(Step::Plain("plus"));
                }
            }
        }
        recipe.offset(offset);
        Some(())
    }

    /// The indices of a `gep` with their scales, and the offset that its fields add.
    fn address_terms(&mut self, gep: Value) -> Option<(Vec<(Value, i64)>, i64)> {
        let node = self.nodes[gep];
        if node.state.contains(State::FLAT) {
            let [scale, offset] = [2, 3].map(|at| self.signed(self.operand(gep, at)));
            return Some((vec![(self.operand(gep, 1), scale? as i64)], offset? as i64));
        }
        (node.count as usize <= MAX_VALUES).then_some(())?;
        let (mut ty, mut terms, mut offset) =
            (self.geps[node.detail as usize].element, vec![], 0i64);
        for at in 1..node.count as usize {
            let index = self.operand(gep, at);
            let (field, types) = (self.bits(index), self.types.get_mut());
            match types.shape(ty) {
                _ if at == 1 => {}
                Some(&Shape::Array(_, element)) => ty = element,
                _ => {
                    let (start, member) = types.field(ty, field?.try_into().ok()?)?;
                    (offset, ty) = (offset.wrapping_add(start as i64), member);
                    continue;
                }
            }
            terms.push((index, types.extent(ty)?.size as i64));
        }
        Some((terms, offset))
    }

    fn write_location(&self, location: Location, patch: &mut Patch) {
        let ([values, expression], out) = (location.places, &mut patch.text);
        out.extend(if location.is_list { "!DIArgList(" } else { "" }.as_bytes());
        for (index, &value) in location.values.iter().enumerate() {
            out.extend(if index == 0 { "" } else { ", " }.as_bytes());
            self.write_typed(value, out);
        }
        out.extend(location.is_list.then_some(b')'));
        patch.replace(values);
        put(&mut patch.text, format_args!("{}", location.expression));
        patch.replace(expression);
    }
}
