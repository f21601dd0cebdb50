//! Types as they are written.

use ops::{Lanes, Type, TypeSet};

use super::Lowerer;
use super::unify::{BOOL, Hints, PAIR, Var};
use crate::diagnostic::{Result, error};
use crate::rule::{ScalarId, Shape, ShapeId, Span};
use crate::syntax::{TypeKind, TypeTerm, Word};

impl Lowerer {
    pub(super) fn written_type(&mut self, ty: &TypeTerm) -> Result<Var> {
        let span = &ty.span;
        match &ty.kind {
            TypeKind::Named(name) => {
                let (scalar, shape) = (self.named_type(name, span)?, self.types.shape(Shape::Any));
                self.types.shapes[shape.0].looks_scalar = name.starts_with(char::is_lowercase)
                    && !matches!(name.as_str(), "any" | "int" | "fp");
                Ok(Var::plain(scalar, shape))
            }
            TypeKind::Computed(width) => {
                let scalar = self.types.scalar(TypeSet::INT, span);
                self.pending.computed_types.push((scalar, width.clone()));
                Ok(Var::plain(scalar, self.types.shape(Shape::Any)))
            }
            TypeKind::Vector { scalable, count, element } => {
                self.crosses_lanes = true;
                Ok(Var::plain(self.written_type(element)?.scalar, self.lanes(*scalable, count)?))
            }
            TypeKind::Pair(fields) => {
                let (value, flag) =
                    (self.written_type(&fields[0])?, self.written_type(&fields[1])?);
                self.types.restrict(value.scalar, TypeSet::INT, &fields[0].span)?;
                self.types.restrict(flag.scalar, BOOL, &fields[1].span)?;
                self.types.same_shape(value.shape, flag.shape, &fields[1].span)?;
                Ok(Var { pair: PAIR, ..value })
            }
        }
    }

    pub(super) fn named_type(&mut self, name: &str, span: &Span) -> Result<ScalarId> {
        if let Some(&scalar) = self.type_names.get(name) {
            return Ok(scalar);
        }
        let set = match name {
            "half" => TypeSet::only(Type::float(16)),
            "float" => TypeSet::only(Type::float(32)),
            "double" => TypeSet::only(Type::float(64)),
            "bfloat" => TypeSet::only(Type::BFLOAT),
            "fp128" => TypeSet::only(Type::float(128)),
            "int" => TypeSet::INT,
            "fp" => TypeSet::FLOAT,
            "ptr" => TypeSet::PTR,
            _ if name == "any" || name.starts_with(char::is_uppercase) => TypeSet::ANY,
            _ => match name[1..].parse() {
                Ok(width @ 1..=128) => TypeSet::only(Type::int(width)),
                _ => {
                    return Err(error(span, format!("`{name}` is outside what proofs cover"))
                        .note("note", "the integer types are i1 to i128"));
                }
            },
        };
        let scalar = self.types.scalar(set, span);
        self.types.hint(scalar, if name == "any" { Hints::ANY } else { Hints::MUST_BE_FIXED });
        if name == "ptr" || name.starts_with(char::is_uppercase) {
            self.type_names.insert(name.into(), scalar);
        }
        Ok(scalar)
    }

    fn lanes(&mut self, scalable: bool, count: &Word) -> Result<ShapeId> {
        if count.text.starts_with(char::is_uppercase) && !scalable {
            let shape = self.lane_names.entry(count.text.clone());
            return Ok(*shape.or_insert_with(|| self.types.shape(Shape::Fixed)));
        }
        match count.text.parse::<u16>() {
            Ok(count) if (1..=Lanes::MAX).contains(&count.into()) => {
                let lanes = if scalable { Lanes::scalable(count) } else { Lanes::fixed(count) };
                Ok(self.types.shape(Shape::Exactly(lanes)))
            }
            _ => Err(error(&count.span, format!("expected from 1 to {} lanes", Lanes::MAX))),
        }
    }
}
