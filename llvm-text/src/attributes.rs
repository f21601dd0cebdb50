//! What the attributes of functions, parameters and results say.

use crate::cursor::{Cursor, is_literal};
use crate::error::Parsed;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u16 {
        const NON_NULL = 1 << 0;
        const NO_UNDEF = 1 << 1;
        const DEREFERENCEABLE = 1 << 2;
        /// Some values become poison or undefined behaviour.
        const RESTRICTS = 1 << 3;
        const NO_UNWIND = 1 << 4;
        const WILL_RETURN = 1 << 5;
        const NO_WRITE = 1 << 6;
        const OPTNONE = 1 << 7;
        const STRICT_FP = 1 << 8;
        const FLUSHES_SUBNORMALS = 1 << 9;
        const NULL_IS_VALID = 1 << 10;
        const NO_EFFECT = Self::NO_UNWIND.bits() | Self::WILL_RETURN.bits() | Self::NO_WRITE.bits();
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Attributes {
    pub traits: Traits,
    /// Where the bracket of `range(…)` is, or 0.
    pub range: u32,
}

impl Attributes {
    /// Reads the attributes that come next, up to a keyword for which `stops` holds.
    #[inline(always)]
    pub fn read(cursor: &mut Cursor, stops: impl Fn(&[u8]) -> bool) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            if cursor.byte.is_ascii_lowercase() {
                if cursor.eat_word("noundef") {
                    attributes.traits |= Traits::NO_UNDEF | Traits::RESTRICTS;
                    continue;
                }
                let word = cursor.word();
                if word.is_empty() || stops(word) {
                    return Ok(attributes);
                }
                attributes.keyword(cursor, word)?;
            } else if cursor.byte != b'"' || !attributes.string(cursor)? {
                return Ok(attributes);
            }
        }
    }

    fn keyword(&mut self, cursor: &mut Cursor, word: &[u8]) -> Parsed<()> {
        cursor.pass(word);
        let start = cursor.at;
        if cursor.byte == b'(' {
            cursor.skip_tree()?;
        } else if cursor.eat(b'=') || matches!(word, b"align" | b"cc") {
            cursor.number()?;
        }
        self.traits |= match word {
            b"nonnull" => Traits::NON_NULL | Traits::RESTRICTS,
            b"dereferenceable" => Traits::DEREFERENCEABLE | Traits::NO_UNDEF | Traits::RESTRICTS,
            b"range" => {
                self.range = start as u32;
                Traits::RESTRICTS
            }
            b"nofpclass" | b"align" | b"dereferenceable_or_null" => Traits::RESTRICTS,
            b"nounwind" => Traits::NO_UNWIND,
            b"willreturn" => Traits::WILL_RETURN,
            b"readnone" | b"readonly" => Traits::NO_WRITE,
            b"memory" => {
                let effects = cursor.text.get(start..cursor.end).unwrap_or(b"write");
                let writes = effects.windows(5).any(|word| word == b"write");
                if writes { Traits::empty() } else { Traits::NO_WRITE }
            }
            b"optnone" => Traits::OPTNONE,
            b"strictfp" => Traits::STRICT_FP,
            b"null_pointer_is_valid" => Traits::NULL_IS_VALID,
            _ => Traits::empty(),
        };
        Ok(())
    }

    /// Reads `"key"` or `"key"="value"`, unless the string is a label.
    fn string(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let mut after = *cursor;
        let key = after.string()?;
        if after.byte == b':' {
            return Ok(false);
        }
        let value = if after.eat(b'=') { after.string()? } else { Default::default() };
        match (&*key, &*value) {
            (_, b"ieee" | b"ieee,ieee") => {}
            (b"denormal-fp-math" | b"denormal-fp-math-f32", _) => {
                self.traits |= Traits::FLUSHES_SUBNORMALS;
            }
            (b"null-pointer-is-valid", b"true") => self.traits |= Traits::NULL_IS_VALID,
            _ => {}
        }
        *cursor = after;
        Ok(true)
    }
}

/// Whether a value starts with this keyword.
pub(crate) fn starts_value(word: &[u8]) -> bool {
    is_literal(word)
        || matches!(
            word,
            b"c" | b"asm"
                | b"splat"
                | b"blockaddress"
                | b"dso_local_equivalent"
                | b"no_cfi"
                | b"ptrauth"
                | b"getelementptr"
                | b"add"
                | b"sub"
                | b"xor"
                | b"trunc"
                | b"bitcast"
                | b"ptrtoint"
                | b"ptrtoaddr"
                | b"inttoptr"
                | b"addrspacecast"
                | b"extractelement"
                | b"insertelement"
                | b"shufflevector"
                | [b'u' | b's', b'0', b'x', ..]
        )
}
