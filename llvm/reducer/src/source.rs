//! What a pass works on: a module's text, and its functions once they are asked for.

use std::cell::OnceCell;
use std::ops::Deref;

use llvm_text::Module;

use crate::body::Body;
use crate::text::{Kind, Text};

pub(crate) struct Source<'a> {
    text_only: Text<'a>,
    bodies: OnceCell<Vec<Body<'a>>>,
}

impl<'a> Deref for Source<'a> {
    type Target = Text<'a>;

    fn deref(&self) -> &Text<'a> {
        &self.text_only
    }
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str, module: &'a Module<'a>) -> Source<'a> {
        Source { text_only: Text::new(text, module), bodies: OnceCell::new() }
    }

    pub fn bodies(&self) -> &[Body<'a>] {
        self.bodies.get_or_init(|| {
            let mut uses = vec![Vec::new(); self.entities.len()];
            for &(at, entity) in self.entities.iter().flat_map(|entity| &entity.references) {
                uses[entity].push(at);
            }
            let functions =
                self.of_kind(&[Kind::Definition]).into_iter().zip(self.module.functions());
            functions
                .filter_map(|(entity, function)| {
                    Some(Body::new(self, entity, function.ok()?, &uses[entity]))
                })
                .collect()
        })
    }
}
