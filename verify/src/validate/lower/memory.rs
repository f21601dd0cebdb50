//! Addresses, and the instructions that touch memory.

use ops::{Const, Flags, Op, Type, mask};

use super::{Env, Event, Lowerer, Order};
use crate::validate::graph::{Graph, Id, Object, Shape, is_wide};
use crate::validate::ir::{Inst, Kind, Layout, Limit, Operand, Result, Ty, Value, refuse};

/// The most bytes of a constant whose contents are read.
const MAX_TABLE: u64 = 1 << 14;
/// The most entries among which a load may pick.
const MAX_ENTRIES: u64 = 1100;

/// Whether a value is stored as whole bytes that another such type could read.
fn is_bytes(ty: &Ty) -> bool {
    matches!(ty.scalar(), Ty::Int(_) | Ty::Float(_))
        && ty.width().is_multiple_of(8)
        && !ty.is_scalable()
}

/// The parts of a constant that have no members, with their offsets.
fn flatten<'a, 'm>(
    layout: &Layout,
    constant: &'a Operand<'m>,
    offset: u64,
    parts: &mut Vec<(u64, &'a Operand<'m>)>,
) -> Option<()> {
    match &constant.value {
        Value::Members(members) if constant.ty.lanes().is_none() => {
            (0..).zip(members).try_for_each(|(at, member)| {
                flatten(layout, member, offset + layout.offset(&constant.ty, at)?, parts)
            })
        }
        _ => {
            parts.push((offset, constant));
            Some(())
        }
    }
}

impl<'m> Lowerer<'m> {
    pub(super) fn address(
        &self,
        graph: &mut Graph<'_>,
        flags: Flags,
        element: &Ty,
        inst: &Inst<'m>,
        operands: &[Id],
    ) -> Id {
        self.steps(graph, flags, element, inst, operands).unwrap_or_else(|| {
            graph.add(
                Shape::Opaque(format!("getelementptr {element}").into(), flags),
                &inst.ty,
                operands,
            )
        })
    }

    /// A constant step is given in bytes where that means the same, and one of no length is left out.
    fn steps(
        &self,
        graph: &mut Graph<'_>,
        flags: Flags,
        mut ty: &Ty,
        inst: &Inst<'m>,
        operands: &[Id],
    ) -> Option<Id> {
        let &Ty::Ptr(space) = inst.ty.scalar() else { return None };
        let pointer =
            Some(graph.layout.pointer(space)).filter(|it| it.is_plain && !ty.is_scalable())?;
        let (word, most) = (Ty::Int(pointer.width), mask(pointer.width - 1));
        let (mut steps, mut scales) = (vec![operands[0]], Vec::new());
        for (at, (written, &index)) in inst.operands.iter().zip(operands).enumerate().skip(1) {
            let constant = written
                .number()
                .map(|bits| Const::new(Type::int(written.ty.width().min(128)), bits).signed());
            let (count, scale) = match ty {
                _ if is_wide(&written.ty) => return None,
                _ if at == 1 => (constant, graph.layout.size(ty)?),
                Ty::Struct { .. } => {
                    let (whole, field) = (ty, constant? as u64);
                    ty = ty.member(field)?;
                    (Some(1), graph.layout.offset(whole, field)?)
                }
                Ty::Array(_, element) => {
                    ty = element;
                    (constant, graph.layout.size(ty)?)
                }
                // Lanes have no padding.
                Ty::Vector { element, .. } if element.is_pointer() || is_bytes(element) => {
                    ty = element;
                    (constant, graph.layout.stored_size(ty)?)
                }
                _ => return None,
            };
            (u128::from(scale) <= most).then_some(())?;
            // Any index but 0 asks that the base be in bounds, even one that does not move it.
            if scale == 0 && constant != Some(0) && flags.contains(Flags::INBOUNDS) {
                let (base, ty) = (steps[0], graph[steps[0]].ty.clone());
                let test = Shape::Opaque("inbounds".into(), Flags::NONE);
                let arms = [graph.test(test, &[base, index]), base, graph.poison(&ty)];
                steps[0] = graph.op(Op::Select, &ty, &arms);
            }
            let is_same = |count: &i128| {
                count.unsigned_abs() <= most && (*count >= 0 || !flags.contains(Flags::NUW))
            };
            let bytes = count.filter(is_same).map(|count| count * i128::from(scale));
            let (index, scale) = match bytes.filter(|bytes| bytes.unsigned_abs() <= most) {
                Some(0) => continue,
                Some(bytes) => (graph.number(&word, bytes as u128 & mask(pointer.width)), 1),
                None => (index, scale),
            };
            steps.push(index);
            scales.push(scale);
        }
        let is_base = scales.is_empty() && graph[operands[0]].ty == inst.ty;
        Some(if is_base {
            steps[0]
        } else {
            graph.add(Shape::Gep(flags, scales), &inst.ty, &steps)
        })
    }

    pub(super) fn access(
        &self,
        graph: &mut Graph<'_>,
        env: &Env,
        inst: &'m Inst<'m>,
    ) -> Result<Event<'m>> {
        let operands = self.operands(graph, env, &inst.operands)?;
        let types: Vec<_> = inst.operands.iter().map(|it| it.ty.to_string()).collect();
        let mut event = Event::new(inst, Order::Barrier, String::new(), operands);
        event.metadata = self.function.module.stated(
            &inst.metadata,
            (&inst.ty, &inst.span),
            &mut event.result,
        )?;
        event.promises = event.result.others.clone();
        match &inst.kind {
            Kind::Load(align) | Kind::Store(align) => {
                let (ty, order) = inst
                    .operands
                    .get(1)
                    .map_or((&inst.ty, Order::Read), |it| (&it.ty, Order::Write));
                let Some(size) = graph.layout.stored_size(ty) else {
                    return refuse(inst.span.clone(), format_args!("{ty} in memory"));
                };
                let what = if is_bytes(ty) { size.to_string() } else { ty.to_string() };
                (event.key, event.order) = (format!("access {what} {}", types[0]), order);
                (event.access, event.is_free) = (Some((size, *align)), !ty.is_scalable());
                if order == Order::Read {
                    self.look_up(graph, &mut event)?;
                }
            }
            Kind::Alloca(align, ty) => {
                let count =
                    inst.operands.first().map_or(Some(1), |it| u64::try_from(it.number()?).ok());
                let size = graph
                    .layout
                    .size(ty)
                    .zip(count)
                    .and_then(|(size, count)| size.checked_mul(count));
                let is_first = self.prologue.as_ptr_range().contains(&std::ptr::from_ref(inst));
                if inst.result.is_some_and(|slot| self.dead_at_first.contains(&slot)) {
                    event.promises.push("dead at first".into());
                }
                (event.key, event.order) =
                    (format!("alloca {ty} {align} {types:?} {}", inst.ty), Order::Write);
                if let Some(size) = size.filter(|_| is_first && !ty.is_scalable()) {
                    // Slots whose lifetimes are apart may share an address.
                    let is_distinct = size > 0 && !self.has_lifetimes;
                    event.slot = Some(Object {
                        size,
                        is_whole: true,
                        align: *align,
                        is_distinct,
                        is_known: true,
                        ..Object::default()
                    });
                    (event.key, event.order, event.operands) =
                        (format!("slot {size} {}", inst.ty), Order::Slot, vec![]);
                }
            }
            kind => event.key = format!("{kind:?} {types:?} {}", inst.ty),
        }
        Ok(event)
    }

    /// What a plain load or store needs of its address: to be defined, aligned, and inside an object.
    pub fn needs(graph: &mut Graph<'_>, event: &Event<'m>) -> Vec<Id> {
        let (Some((size, align)), Some(&pointer)) = (event.access, event.operands.first()) else {
            return vec![];
        };
        let aligned = if align > 1 {
            graph.wrap(Shape::Limit(Limit::Align(align)), pointer)
        } else {
            pointer
        };
        vec![
            graph.test(Shape::Defined, &[pointer]),
            graph.test(Shape::Defined, &[aligned]),
            graph.test(Shape::Valid(size), &[pointer]),
        ]
    }

    /// Notes what a load gives at each offset, if it is from a constant global.
    fn look_up(&self, graph: &mut Graph<'_>, event: &mut Event<'m>) -> Result<()> {
        let (mut base, mut steps) = (event.operands[0], Vec::new());
        while let Shape::Gep(_, scales) = &graph[base].shape {
            steps.extend(graph[base].operands[1..].iter().copied().zip(scales.iter().copied()));
            base = graph[base].operands[0];
        }
        let (
            Shape::Object(Object {
                is_constant: true,
                is_whole: true,
                size: total @ ..=MAX_TABLE,
                ..
            }),
            &Ty::Ptr(space),
        ) = (graph[base].shape.clone(), &graph[base].ty)
        else {
            return Ok(());
        };
        let name = graph
            .globals
            .iter()
            .find(|it| *it.1 == base)
            .map(|it| it.0.clone())
            .unwrap_or_default();
        let (Some(contents), Some((size, align))) =
            (self.described(&name)?.and_then(|it| it.initializer), event.access)
        else {
            return Ok(());
        };
        let (word, ty, mut parts) =
            (Ty::Int(graph.layout.pointer(space).width), &event.inst.ty, Vec::new());
        let mut offset = graph.number(&word, 0);
        for (mut index, scale) in steps {
            if graph[index].ty != word {
                index = graph.op(
                    if graph[index].ty.width() < word.width() { Op::SExt } else { Op::Trunc },
                    &word,
                    &[index],
                );
            }
            let scale = graph.number(&word, scale.into());
            let step = graph.op(Op::Mul, &word, &[index, scale]);
            offset = graph.op(Op::Add, &word, &[offset, step]);
        }
        flatten(graph.layout, &contents, 0, &mut parts);
        let layout = graph.layout;
        let part_at = |at: u64| parts[..parts.partition_point(|it| it.0 <= at)].last().copied();
        let byte = |at: u64| {
            let (start, part) = part_at(at)?;
            let (Value::Bits(words), size) = (&part.value, layout.stored_size(&part.ty)?) else {
                return None;
            };
            let place = Some(at - start)
                .filter(|&it| it < size && (words.is_empty() || is_bytes(&part.ty)))?;
            let place = if layout.big_endian { size - 1 - place } else { place };
            Some(words.get(place as usize / 8).map_or(0, |word| (word >> (place % 8 * 8)) as u8))
        };
        let (mut offsets, mut entries, stride) = (Vec::new(), Vec::new(), align.min(size).max(1));
        let places: Vec<u64> = match graph.bits(offset) {
            Some(at) => vec![at as u64],
            None if total / stride <= MAX_ENTRIES => (0..total).step_by(stride as usize).collect(),
            None => vec![],
        };
        for at in places.into_iter().filter(|at| at.saturating_add(size) <= total) {
            let entry = match (part_at(at), (at..at + size).map(byte).collect::<Option<Vec<_>>>()) {
                (Some((start, part)), _) if start == at && part.ty == *ty => {
                    self.operand(graph, &[], part)?
                }
                (_, Some(bytes)) if bytes.iter().all(|&it| it == 0) && !ty.is_scalable() => {
                    graph.number(ty, 0)
                }
                (_, Some(bytes)) if is_bytes(ty) => {
                    let bytes: Vec<_> =
                        bytes.into_iter().map(|it| graph.number(&Ty::Int(8), it.into())).collect();
                    let bytes = graph.add(
                        Shape::Join,
                        &Ty::Vector {
                            count: size as u32,
                            scalable: false,
                            element: Ty::Int(8).into(),
                        },
                        &bytes,
                    );
                    super::cast(graph, bytes, ty)
                }
                _ => continue,
            };
            offsets.push(at);
            entries.push(entry);
        }
        event.table = Some((graph.wrap(Shape::Settle, offset), offsets, entries));
        Ok(())
    }
}
