//! What the attributes of functions, parameters and results say, and the linkage of globals.

pub(crate) mod known;

use ops::Type;

use crate::cursor::{Cursor, is_literal};
use crate::error::Parsed;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u32 {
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
        /// Float arithmetic may not be IEEE's, or may not be added to.
        const OTHER_FLOATS = 1 << 9;
        const NULL_IS_VALID = 1 << 10;
        /// An attribute that is not understood, and so may mean anything.
        const UNKNOWN = 1 << 11;
        /// The argument must be a stack slot of a special kind.
        const SLOT = 1 << 12;
        /// The function has debug information.
        const DEBUG = 1 << 13;
        /// The global's address may be anything, even null.
        const ANYWHERE = 1 << 14;
        /// The linker or the loader may pick another definition.
        const REPLACEABLE = 1 << 15;
        /// The global's contents come from elsewhere.
        const EXTERNAL = 1 << 16;
        const MERGEABLE = 1 << 17;
        const CONSTANT = 1 << 18;
        const DSO_LOCAL = 1 << 19;
        /// An attribute allows writes. LLVM lets that override one which does not.
        const MAY_WRITE = 1 << 20;
        const CONVERGENT = 1 << 21;
        /// [`Traits::OTHER_FLOATS`] holds for another reason than a known way of flushing subnormals.
        const ODD_FLOATS = 1 << 22;
        /// Subnormal results become a zero of their sign, or `+0.0`. Both together say that they stay.
        const TO_SIGNED_ZERO = 1 << 24;
        const TO_POSITIVE_ZERO = 1 << 25;
        /// Those, and the same two for operands.
        const MODES = 0xf << 24;
        /// All four again, where `float` has its own.
        const F32_MODES = 0xf << 28;
        const NO_EFFECT = Self::NO_UNWIND.bits() | Self::WILL_RETURN.bits() | Self::NO_WRITE.bits();
    }
}

impl Traits {
    const KEEPS_SUBNORMALS: Traits = Traits::TO_SIGNED_ZERO.union(Traits::TO_POSITIVE_ZERO);

    /// What `"denormal-fp-math"="results,operands"` says, or the same for `float`.
    fn of_modes(modes: &[u8], is_for_f32: bool) -> Option<Traits> {
        let mode = |word: &[u8]| match word {
            b"ieee" => Some(Traits::KEEPS_SUBNORMALS.bits()),
            b"preserve-sign" => Some(Traits::TO_SIGNED_ZERO.bits()),
            b"positive-zero" => Some(Traits::TO_POSITIVE_ZERO.bits()),
            _ => None,
        };
        let mut words = modes.splitn(2, |&byte| byte == b',');
        let results = mode(words.next()?)?;
        let both = results | words.next().map_or(Some(results), mode)? << 2;
        let mut traits = Traits::from_bits_retain(if is_for_f32 { both << 4 } else { both });
        traits.set(Traits::OTHER_FLOATS, both != Traits::MODES.bits());
        Some(traits)
    }

    /// What becomes of the subnormal results of a float type, and of its subnormal operands.
    pub fn modes(self, ty: Type) -> [Traits; 2] {
        let is_own = self.intersects(Traits::F32_MODES) && ty == Type::float(32);
        [0, 2].map(|at| {
            let moved = Traits::from_bits_retain(self.bits() >> (at + 4 * u32::from(is_own)));
            moved & Traits::KEEPS_SUBNORMALS
        })
    }

    /// With what more attributes say. A mode that is stated twice is not known.
    pub fn with(self, more: Traits) -> Traits {
        let is_restated = |modes| self.intersects(modes) && more.intersects(modes);
        let is_odd = is_restated(Traits::MODES) || is_restated(Traits::F32_MODES);
        self | more | if is_odd { Traits::ODD_FLOATS } else { Traits::empty() }
    }

    /// What a keyword before a global's type says, if it is one that matters.
    pub fn of_linkage(word: &[u8]) -> Option<Traits> {
        Some(match word {
            b"extern_weak" => Traits::ANYWHERE | Traits::REPLACEABLE | Traits::EXTERNAL,
            b"weak" | b"linkonce" | b"common" | b"appending" => Traits::REPLACEABLE,
            b"external" | b"externally_initialized" => Traits::EXTERNAL,
            b"unnamed_addr" => Traits::MERGEABLE,
            b"constant" => Traits::CONSTANT,
            b"dso_local" | b"private" | b"internal" | b"hidden" | b"protected" => Traits::DSO_LOCAL,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Attributes {
    pub traits: Traits,
    /// Where the bracket of `range(…)` or `nofpclass(…)` is, or 0.
    pub range: u32,
    /// Where the calling convention starts and ends, unless it is C's.
    convention: [u32; 2],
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

    /// The calling convention as it is spelt, and nothing for C's.
    #[inline]
    pub fn convention<'a>(&self, text: &'a [u8]) -> &'a [u8] {
        &text[self.convention[0] as usize..self.convention[1] as usize]
    }

    #[inline]
    pub fn has_convention_of(&self, other: &Attributes, text: &[u8]) -> bool {
        self.convention == other.convention || self.convention(text) == other.convention(text)
    }

    fn keyword(&mut self, cursor: &mut Cursor, word: &[u8]) -> Parsed<()> {
        let keyword = cursor.at;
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
            b"range" | b"nofpclass" => {
                self.range = start as u32;
                Traits::RESTRICTS
            }
            b"align" | b"dereferenceable_or_null" => Traits::RESTRICTS,
            b"nounwind" => Traits::NO_UNWIND,
            b"willreturn" => Traits::WILL_RETURN,
            b"readnone" | b"readonly" => Traits::NO_WRITE,
            b"writeonly" => Traits::MAY_WRITE,
            b"convergent" => Traits::CONVERGENT,
            b"memory" => {
                let effects = cursor.text.get(start..cursor.end).unwrap_or(b"write");
                let writes = effects.windows(5).any(|word| word == b"write");
                if writes { Traits::MAY_WRITE } else { Traits::NO_WRITE }
            }
            b"optnone" => Traits::OPTNONE,
            b"strictfp" => Traits::STRICT_FP,
            b"null_pointer_is_valid" => Traits::NULL_IS_VALID,
            b"noimplicitfloat" => Traits::OTHER_FLOATS | Traits::ODD_FLOATS,
            b"inalloca" | b"preallocated" | b"swifterror" => Traits::SLOT,
            b"section" | b"partition" | b"gc" => cursor.string().map(|_| Traits::empty())?,
            b"ccc" => Traits::empty(),
            _ if let Some(linkage) = Traits::of_linkage(word) => linkage,
            _ if known::is_keyword(word) => Traits::empty(),
            _ if known::is_convention(word) => {
                self.convention = [keyword as u32, cursor.end as u32];
                Traits::empty()
            }
            _ => Traits::UNKNOWN,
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
        let said = match (&*key, &*value) {
            (key @ (b"denormal-fp-math" | b"denormal-fp-math-f32"), modes)
                if let Some(traits) = Traits::of_modes(modes, key.ends_with(b"f32")) =>
            {
                traits
            }
            (b"null-pointer-is-valid", b"false") => Traits::empty(),
            (b"null-pointer-is-valid", _) => Traits::NULL_IS_VALID,
            (b"loader-replaceable" | b"marked_for_windows_hot_patching", _) => Traits::REPLACEABLE,
            (key, _) if known::is_string(key) => Traits::empty(),
            // LLVM takes any string, and passes it on to a back end. The meaning of integers and
            // addresses is not a back end's to change, but its float unit has modes.
            _ => Traits::OTHER_FLOATS | Traits::ODD_FLOATS,
        };
        (self.traits, *cursor) = (self.traits.with(said), after);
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
