//! The sizes of types, and the offsets of their members.

use ops::{Kind, Type};

use super::{Shape, Types};
use crate::cursor::MAX_NESTING;

#[derive(Clone, Debug)]
pub(super) struct Layout {
    extent: Extent,
    /// The offset and the type of each field of a struct.
    fields: Box<[(u64, Type)]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// The bytes from one element of an array to the next.
    pub size: u64,
    pub align: u64,
    /// How deep the type nests, so that a limit on that does not depend on what is cached.
    height: usize,
}

/// The extents of types that have no entry, as far as they were asked for lately.
pub(super) type Recent = [Option<(Type, Extent)>; 16];

#[inline]
fn recent_place(ty: Type) -> usize {
    (ty.width() as usize / 8 + 5 * ty.kind() as usize) % 16
}

impl Types<'_> {
    /// `None` for a type with no fixed size.
    #[inline(always)]
    pub fn extent(&mut self, ty: Type) -> Option<Extent> {
        match self.known_layout(ty) {
            Some(layout) => Some(layout.extent),
            None => match self.recent[recent_place(ty)] {
                Some((known, extent)) if known == ty => Some(extent),
                _ => self.find_extent(ty),
            },
        }
    }

    #[inline(never)]
    fn find_extent(&mut self, ty: Type) -> Option<Extent> {
        let extent = self.extent_within(ty, MAX_NESTING)?;
        self.recent[recent_place(ty)] = Some((ty, extent));
        Some(extent)
    }

    #[inline(always)]
    fn known_layout(&self, ty: Type) -> Option<&Layout> {
        self.met
            .entries
            .get(ty.tag() as usize)
            .filter(|_| ty.kind() == Kind::Opaque)?
            .layout
            .as_ref()
    }

    /// The offset and type of a struct's field. `None` for any other type.
    #[inline(always)]
    pub fn field(&mut self, ty: Type, index: u64) -> Option<(u64, Type)> {
        match self.known_layout(ty) {
            Some(layout) => layout.fields.get(index as usize).copied(),
            None => self.find_field(ty, index),
        }
    }

    #[inline(never)]
    fn find_field(&mut self, ty: Type, index: u64) -> Option<(u64, Type)> {
        let ty = if ty.kind() == Kind::Pair { self.spelt_out(ty) } else { ty };
        self.extent(ty)?;
        self.known_layout(ty)?.fields.get(index as usize).copied()
    }

    /// A pair as an ordinary struct, which only layouts ever see.
    fn spelt_out(&mut self, pair: Type) -> Type {
        self.intern(Shape::Struct { packed: false, fields: [pair.field(0), pair.field(1)].into() })
    }

    fn extent_within(&mut self, ty: Type, room: usize) -> Option<Extent> {
        let data = &self.module.layout;
        let scalar = |letter, bits: u64| {
            let align = data.align(letter, bits);
            Extent { size: bits.div_ceil(8).next_multiple_of(align), align, height: 0 }
        };
        let pointer = |space| {
            let pointer = data.pointer(space);
            let size = u64::from(pointer.bits).div_ceil(8).next_multiple_of(pointer.align);
            Extent { size, align: pointer.align, height: 0 }
        };
        if !data.known || ty.lanes().is_scalable() {
            return None;
        }
        match ty.kind() {
            _ if ty == Type::int(8) => return Some(Extent { size: 1, align: 1, height: 0 }),
            Kind::Pair => {
                let fields = self.spelt_out(ty);
                return self.extent_within(fields, room);
            }
            _ if ty.lanes().is_vector() => return Some(scalar(b'v', ty.size() as u64)),
            Kind::Int => return Some(scalar(b'i', ty.width().into())),
            Kind::Float => return Some(scalar(b'f', ty.width().into())),
            Kind::Ptr => return Some(pointer(ty.tag())),
            _ => {}
        }
        let entry = &self.met.entries[ty.tag() as usize];
        if let Some(layout) = &entry.layout {
            return Some(layout.extent).filter(|extent| extent.height <= room);
        }
        if entry.searched >= Some(room) {
            return None;
        }
        let (shape, mut placed) = (entry.shape.clone(), Vec::new());
        self.met.entries[ty.tag() as usize].searched = Some(room);
        let extent = match shape {
            Shape::Int(bits) => scalar(b'i', bits.into()),
            Shape::Float(_, bits) => scalar(b'f', bits.into()),
            Shape::Ptr(space) => pointer(space),
            Shape::Named(_) => {
                let body = self.body(ty).ok()?;
                let body = if body.kind() == Kind::Pair { self.spelt_out(body) } else { body };
                let extent = self.extent_within(body, room)?;
                placed.extend(self.known_layout(body).iter().flat_map(|it| &it.fields));
                extent
            }
            Shape::Array(count, element) => {
                let one = self.extent_within(element, room.checked_sub(1)?)?;
                Extent { size: one.size.checked_mul(count)?, height: one.height + 1, ..one }
            }
            Shape::Struct { packed, fields } => {
                let (room, mut whole) =
                    (room.checked_sub(1)?, Extent { size: 0, align: 1, height: 1 });
                for &field in &*fields {
                    let one = self.extent_within(field, room)?;
                    let align = if packed { 1 } else { one.align };
                    let offset = whole.size.checked_next_multiple_of(align)?;
                    placed.push((offset, field));
                    whole.size = offset.checked_add(one.size)?;
                    whole.align = whole.align.max(align);
                    whole.height = whole.height.max(one.height + 1);
                }
                let align = if packed { 1 } else { whole.align.max(data.aggregate_align) };
                Extent { size: whole.size.checked_next_multiple_of(align)?, align, ..whole }
            }
            _ => return None,
        };
        self.met.entries[ty.tag() as usize].layout = Some(Layout { extent, fields: placed.into() });
        Some(extent)
    }
}
