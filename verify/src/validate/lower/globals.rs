//! Globals, which must be the same in both modules.

use rustc_hash::FxHashSet;

use super::Lowerer;
use crate::roles::Side;
use crate::validate::graph::{Graph, Id, Object};
use crate::validate::ir::{Cause, Global, Obstacle, Result, Signature, Ty, named_in, refuse};

impl<'m> Lowerer<'m> {
    /// A global as both modules have it. The target may align one further that it defines, and
    /// may promise less of a function.
    pub(super) fn described(&self, name: &str) -> Result<Option<Global<'m>>> {
        let old = self.modules[0].global(name)?;
        if std::ptr::eq(self.modules[0], self.modules[1]) {
            return Ok(old);
        }
        let new = self.modules[1].global(name).map_err(|it| it.on(Side::Target))?;
        let (old, new) = match (old, new) {
            (Some(old), Some(new)) => (old, new),
            (old, new) => return Ok(old.or(new)),
        };
        let may_align = old.is_placed_here && new.align > old.align;
        let is_within =
            |it: &Signature<'m>| new.signature.as_ref().is_some_and(|new| new.is_within(it));
        let signature = if old.signature.as_ref().is_some_and(is_within) {
            new.signature.clone()
        } else {
            old.signature
        };
        match (Global { align: if may_align { new.align } else { old.align }, signature, ..old }) {
            old if old == new => Ok(Some(old)),
            _ => Err(Obstacle::new(
                Cause::Unproved,
                self.function.name.clone(),
                format!("`@{name}` is not the same in both modules"),
            )),
        }
    }

    /// Fails unless the globals that a global's contents lead to are the same in both modules.
    fn check_linked(&self, name: &str) -> Result<()> {
        let [old, new] = self.modules;
        let (mut open, mut seen) = (vec![name], FxHashSet::default());
        while let Some(name) = open.pop().filter(|_| !std::ptr::eq(old, new)) {
            let text = old.variable(name);
            // The same text may name a type or a group of attributes that differs.
            if text.is_none_or(|text| Some(text) != new.variable(name) || text.contains('%')) {
                self.described(name)?;
            }
            open.extend(text.into_iter().flat_map(named_in).filter(|&linked| seen.insert(linked)));
        }
        Ok(())
    }

    pub(super) fn global(&self, graph: &mut Graph<'_>, name: &str, ty: &Ty) -> Result<Id> {
        if let Some(&id) = graph.globals.get(name) {
            return if graph[id].ty == *ty {
                Ok(id)
            } else {
                refuse(self.function.name.clone(), format_args!("`@{name}`, at two types,"))
            };
        }
        self.check_linked(name)?;
        let object = self.described(name)?.filter(|it| !it.is_anywhere).map_or(
            Object::default(),
            |global| {
                let size =
                    global.ty.as_ref().map_or(Some(1), |ty| graph.layout.size(ty)).unwrap_or(0);
                let is_final = global.is_defined && !global.is_replaceable;
                Object {
                    size,
                    is_whole: is_final && global.ty.is_some(),
                    align: global.align,
                    is_distinct: size > 0 && !global.is_mergeable && !global.is_replaceable,
                    is_known: true,
                    is_global: true,
                    is_constant: global.is_constant,
                }
            },
        );
        let id = graph.object(ty, object);
        graph.globals.insert(name.into(), id);
        Ok(id)
    }
}
