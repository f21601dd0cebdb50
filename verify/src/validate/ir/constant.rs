//! Constants.

use ops::Const;

use super::attributes::squeezed;
use super::body::Names;
use super::lex::{Lexer, bare};
use super::{Module, Operand, Result, Ty, Value, invalid, refuse};

const EXPRESSIONS: [&str; 15] = [
    "add",
    "sub",
    "mul",
    "shl",
    "xor",
    "trunc",
    "ptrtoint",
    "ptrtoaddr",
    "inttoptr",
    "bitcast",
    "addrspacecast",
    "getelementptr",
    "extractelement",
    "insertelement",
    "shufflevector",
];

/// Whether a word starts a value.
pub fn starts_value(word: &str) -> bool {
    matches!(
        word,
        "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" | "c"
    ) || matches!(word, "splat" | "blockaddress" | "asm" | "dso_local_equivalent" | "no_cfi")
        || word.starts_with("u0x")
        || EXPRESSIONS.contains(&word)
}

/// The words of an integer, wrapped to a width.
pub fn integer(lexer: &mut Lexer<'_>, width: u32) -> Result<Vec<u64>> {
    let (digits, radix) = match lexer.token {
        "true" if width == 1 => ("1", 10),
        "false" if width == 1 => ("0", 10),
        token => token
            .strip_prefix("u0x")
            .map_or((token.strip_prefix('-').unwrap_or(token), 10), |it| (it, 16)),
    };
    if digits.is_empty() || !digits.chars().all(|it| it.is_digit(radix)) {
        return lexer.expected("an integer");
    }
    let mut words = vec![0u64; width.div_ceil(64) as usize];
    for digit in digits.chars().filter_map(|it| it.to_digit(radix)) {
        let mut carry = u64::from(digit);
        words.iter_mut().for_each(|word| (*word, carry) = word.carrying_mul(radix.into(), carry));
    }
    if lexer.take().starts_with('-') {
        let mut borrow = false;
        words.iter_mut().for_each(|word| (*word, borrow) = 0u64.borrowing_sub(*word, borrow));
    }
    words[(width as usize - 1) / 64] &= u64::MAX >> (width.wrapping_neg() % 64);
    Ok(words)
}

fn bytes(string: &str) -> Vec<u8> {
    let (mut rest, mut bytes) = (string.as_bytes(), Vec::new());
    while let [first, after @ ..] = rest {
        let escape =
            after.get(..2).and_then(|it| u8::from_str_radix(str::from_utf8(it).ok()?, 16).ok());
        let (byte, length) = match (first, escape) {
            (b'\\', Some(byte)) => (byte, 3),
            (b'\\', None) if after.first() == Some(&b'\\') => (b'\\', 2),
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

/// Zero has one form.
fn bits(words: Vec<u64>) -> Value<'static> {
    Value::Bits(if words.iter().all(|&word| word == 0) { vec![] } else { words })
}

impl<'m> Module<'m> {
    pub(super) fn typed_constant(&self, lexer: &mut Lexer<'m>) -> Result<Operand<'m>> {
        let ty = self.ty(lexer)?;
        Ok(Operand { value: self.constant(lexer, &ty)?, ty })
    }

    pub(super) fn constant(&self, lexer: &mut Lexer<'m>, ty: &Ty) -> Result<Value<'m>> {
        let start = *lexer;
        let mismatch = || start.expected(&format!("a value of type {ty}"));
        let is_number =
            start.token.starts_with(|it: char| it.is_ascii_digit() || it == '-' || it == '+');
        match (start.token, ty) {
            (word, Ty::Int(width))
                if is_number || matches!(word, "true" | "false") || word.starts_with("u0x") =>
            {
                return integer(lexer, *width).map(bits);
            }
            (word, _) if EXPRESSIONS.contains(&word) => {
                let mut inst =
                    lexer.nested(|lexer| self.computation(lexer, &mut Names::default(), true))?;
                inst.span = 0..0;
                return if inst.ty == *ty {
                    Ok(Value::Expression(inst.into()))
                } else {
                    mismatch()
                };
            }
            _ => {}
        }
        Ok(match (lexer.take(), ty) {
            ("undef", _) => Value::Undef,
            ("poison", _) => Value::Poison,
            ("zeroinitializer", _) | ("null", Ty::Ptr(_)) | ("none", Ty::Other(..)) => bits(vec![]),
            (name, Ty::Ptr(_)) if name.starts_with('@') => Value::Global(bare(name)),
            (text, Ty::Float(float)) if is_number => {
                let Some(number) = Const::from_literal(*float, text) else { return mismatch() };
                bits(vec![number.bits() as u64, (number.bits() >> 64) as u64])
            }
            (text, Ty::Other(_, 1..)) if is_number => Value::Text(text.into()),
            ("blockaddress" | "dso_local_equivalent" | "no_cfi", Ty::Ptr(_)) => {
                lexer.tree()?;
                Value::Text(squeezed(lexer.since(start.at)))
            }
            ("c", Ty::Array(count, byte))
                if **byte == Ty::Int(8) && lexer.token.starts_with('"') =>
            {
                let member = |byte: u8| Operand { ty: Ty::Int(8), value: bits(vec![byte.into()]) };
                let members: Vec<_> = bytes(bare(lexer.take())).into_iter().map(member).collect();
                if members.len() as u64 != *count {
                    return mismatch();
                }
                Value::Members(members)
            }
            ("splat", Ty::Vector { element, .. }) => {
                lexer.expect("(")?;
                let lane = lexer.nested(|lexer| self.typed_constant(lexer))?;
                lexer.expect(")")?;
                if lane.ty != **element {
                    return mismatch();
                }
                Value::Splat(lane.into())
            }
            (open @ "<", Ty::Vector { scalable: false, .. } | Ty::Struct { packed: true, .. })
            | (open @ "[", Ty::Array(..))
            | (open @ "{", Ty::Struct { packed: false, .. }) => {
                let is_packed = matches!(ty, Ty::Struct { packed: true, .. }) && lexer.eat("{");
                let close = if open == "[" {
                    "]"
                } else if open == "{" || is_packed {
                    "}"
                } else {
                    ">"
                };
                let members =
                    lexer.nested(|lexer| lexer.list(close, |it| self.typed_constant(it)))?;
                if is_packed {
                    lexer.expect(">")?;
                }
                let fit = (0..).zip(&members).all(|(at, member)| ty.member(at) == Some(&member.ty));
                if !fit || ty.member(members.len() as u64).is_some() {
                    return invalid(
                        start.at..lexer.end,
                        format!("these are not the members of {ty}"),
                    );
                }
                Value::Members(members)
            }
            (word, _) if word.starts_with(char::is_alphabetic) && lexer.token == "(" => {
                return refuse(start.span(), format_args!("a constant `{word}`"));
            }
            _ => return mismatch(),
        })
    }
}
