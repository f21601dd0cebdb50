//! What can be believed of each global, which only the whole module tells.

use crate::attributes::Traits;
use crate::cursor::Cursor;
use crate::intrinsics::Meaning;
use crate::kept::Kept;
use crate::module::{GlobalKind, Module};
use crate::types::Types;

impl Module<'_> {
    /// `flag_lists` are where the lists of `!llvm.module.flags` start.
    pub(crate) fn settle_globals(&mut self, flag_lists: &[usize]) {
        let interposes = flag_lists.iter().any(|&list| self.has_interposition(list));
        for global in &mut self.globals {
            if global.kind == GlobalKind::Function && global.meaning != Meaning::Ordinary {
                global.traits = Traits::empty();
                (global.result.traits, global.result.range) = (Traits::empty(), 0);
            } else if interposes && !global.traits.contains(Traits::DSO_LOCAL) {
                global.traits |= Traits::REPLACEABLE;
            }
        }
        let mut types = Types::new(self, Kept::default());
        let is_impostor = |&index: &usize| match self.globals[index].meaning {
            Meaning::Computed(op) => !types.declares_intrinsic(index as u32, op),
            _ => false,
        };
        for index in (0..self.globals.len()).filter(is_impostor).collect::<Vec<_>>() {
            (self.globals[index].is_impostor, self.has_impostors) = (true, true);
        }
    }

    /// Whether a list has the flag `SemanticInterposition`, with any value but 0.
    fn has_interposition(&self, list: usize) -> bool {
        let is_set = |flag: &Cursor| {
            let mut cursor = self.metadata_node(*flag)?;
            cursor.bump();
            while !cursor.eat(b',') {
                cursor.skip_tree().ok()?;
            }
            let is_it = cursor.eat(b'!') && *cursor.string().ok()? == *b"SemanticInterposition";
            let is_zero = cursor.eat(b',') && cursor.skip_type().is_ok() && cursor.eat_word("0");
            Some(is_it && !is_zero)
        };
        let mut found = false;
        let _ = self.cursor(list).skip_metadata(|flag| {
            found |= is_set(flag) == Some(true);
            Ok(())
        });
        found
    }
}
