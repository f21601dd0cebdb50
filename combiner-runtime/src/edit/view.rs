//! The host as all but the editor see it.

use std::ops::Deref;

use ops::{Lane, Type};

use crate::Host;

/// A function that can be read, and asked for constants, but whose instructions cannot be changed.
pub(crate) struct View<'a, H>(pub(super) &'a mut H);

impl<H> Deref for View<'_, H> {
    type Target = H;

    #[inline(always)]
    fn deref(&self) -> &H {
        self.0
    }
}

/// The methods of [`Host`] that may add a constant, and change nothing else.
impl<'a, H: Host> View<'a, H> {
    pub fn new(host: &'a mut H) -> Self {
        View(host)
    }

    #[inline(always)]
    pub fn constant(&mut self, ty: Type, lanes: &[Lane]) -> H::Value {
        self.0.constant(ty, lanes)
    }

    #[inline(always)]
    pub fn address(&mut self, gep: H::Value) -> Option<[H::Value; 4]> {
        self.0.address(gep)
    }

    #[inline(always)]
    pub fn load_constant(&mut self, object: H::Value, offset: u64, ty: Type) -> Option<H::Value> {
        self.0.load_constant(object, offset, ty)
    }

    #[inline(always)]
    pub fn as_constant(&mut self, instruction: H::Value) -> Option<H::Value> {
        self.0.as_constant(instruction)
    }

    #[inline(always)]
    pub fn constant_field(&mut self, aggregate: H::Value, index: usize) -> Option<H::Value> {
        self.0.constant_field(aggregate, index)
    }
}
