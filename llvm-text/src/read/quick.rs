//! The commonest instructions, where they are laid out just as LLVM prints them.
//!
//! This is a shortcut, and no part of the grammar: it works on offsets instead of the cursor, and
//! gives `None` for anything else, right or wrong. The instruction is then read again in full.

use ops::{Flags, Kind, Op, Operation, Pred, Type, mask};

use super::Reader;
use super::instruction::{EFFECT, Head};
use super::keyword::Form;
use crate::attributes::Traits;
use crate::cursor::is_name_byte;
use crate::function::{Function, Node, State, Value};
use crate::names::{Name, Short};
use crate::swar;
use crate::types::{LABEL, VOID};
use crate::words::Words;

static FORMS: Words<Form> = Words::new(
    0xff_ffff,
    &[
        ("load ", Form::Load),
        ("store ", Form::Store),
        ("getelementptr ", Form::Gep),
        ("br ", Form::Br),
        ("phi ", Form::Phi),
        ("icmp ", Form::Compare(Op::ICmp)),
        ("select i1 ", Form::Listed(Op::Select, 3)),
        ("add ", Form::Binary(Op::Add)),
        ("sub ", Form::Binary(Op::Sub)),
        ("mul ", Form::Binary(Op::Mul)),
        ("and ", Form::Binary(Op::And)),
        ("or ", Form::Binary(Op::Or)),
        ("xor ", Form::Binary(Op::Xor)),
        ("shl ", Form::Binary(Op::Shl)),
        ("lshr ", Form::Binary(Op::LShr)),
        ("ashr ", Form::Binary(Op::AShr)),
        ("zext ", Form::Cast(Op::ZExt)),
        ("sext ", Form::Cast(Op::SExt)),
        ("trunc ", Form::Cast(Op::Trunc)),
        ("ptrtoint ", Form::Cast(Op::PtrToInt)),
    ],
);

static PREDICATES: Words<Pred> = Words::new(
    0xff_ffff,
    &[
        ("eq ", Pred::EQ),
        ("ne ", Pred::NE),
        ("ugt ", Pred::UGT),
        ("uge ", Pred::UGE),
        ("ult ", Pred::ULT),
        ("ule ", Pred::ULE),
        ("sgt ", Pred::SGT),
        ("sge ", Pred::SGE),
        ("slt ", Pred::SLT),
        ("sle ", Pred::SLE),
    ],
);

/// With what each states of a load.
static ATTACHMENTS: Words<State> = Words::new(
    !0,
    &[
        ("!tbaa !", State::empty()),
        ("!dbg !", State::empty()),
        ("!alias.scope !", State::empty()),
        ("!noalias !", State::empty()),
        ("!llvm.loop !", State::empty()),
        ("!noundef !", State::NO_UNDEF),
        ("!nonnull !", State::NON_NULL),
    ],
);

/// With whether each makes some values poison or undefined, and what follows the number that it takes.
static ATTRIBUTES: Words<(bool, Option<u8>)> = Words::new(
    !0,
    &[
        ("noundef ", (true, None)),
        ("nonnull ", (true, None)),
        ("align ", (true, Some(b' '))),
        ("dereferenceable(", (true, Some(b')'))),
        ("noalias ", (false, None)),
        ("readonly ", (false, None)),
        ("signext ", (false, None)),
        ("zeroext ", (false, None)),
    ],
);

/// What has been read, and where it ends.
type Passed<T> = Option<(T, usize)>;

impl Reader<'_, '_> {
    /// Reads an instruction from its keyword at `at` up to its metadata, and moves the cursor there.
    /// Says too whether it ends its block.
    #[inline(always)]
    pub(super) fn quick_head(&mut self, at: usize) -> Option<(Head, bool)> {
        let (form, at) = FORMS.find(self.cursor.text, at)?;
        self.state = State::REMOVABLE;
        let (head, end) = match form {
            Form::Load => self.quick_load(at),
            Form::Store => self.quick_store(at),
            Form::Gep => self.quick_gep(at),
            Form::Br => self.quick_branch(at),
            Form::Phi => self.quick_phi(at),
            Form::Binary(op) => self.quick_binary(op, at),
            Form::Cast(op) => self.quick_cast(op, at),
            Form::Compare(_) => self.quick_compare(at),
            _ => self.quick_select(at),
        }?;
        self.cursor.advance(end);
        // More operands may follow a comma, and more of a cast's type anything but a line of its own.
        let is_whole = match self.cursor.byte {
            b',' => self.cursor.sees(", !"),
            b'%' | b'#' => true,
            byte => !matches!(form, Form::Cast(_)) || byte.is_ascii_lowercase() && byte != b'a',
        };
        is_whole.then_some((head, form == Form::Br))
    }

    /// Passes `%5 = `, if a keyword follows.
    #[inline(always)]
    pub(super) fn quick_name(&mut self) -> Option<u32> {
        (self.cursor.byte == b'%').then_some(())?;
        let (number, end) = self.quick_number(self.cursor.at + 1)?;
        self.pass_equals(end).map(|()| number)
    }

    #[inline(always)]
    fn pass_equals(&mut self, end: usize) -> Option<()> {
        let &[b' ', b'=', b' ', letter @ b'a'..=b'z'] = swar::chunk(self.cursor.text, end)? else {
            return None;
        };
        (self.cursor.end, self.cursor.at, self.cursor.byte) = (end + 2, end + 3, letter);
        Some(())
    }

    /// Passes `5:`, and the comment that LLVM puts after it.
    #[inline(always)]
    pub(super) fn quick_label(&mut self) -> Option<u32> {
        let (number, end) = self.quick_number(self.cursor.at)?;
        self.pass_colon(self.past(end, b":")?);
        Some(number)
    }

    /// Moves on from a label that ends at `end`.
    #[inline(always)]
    pub(super) fn pass_colon(&mut self, end: usize) {
        const COLUMN: usize = 50;
        let (text, start) = (self.cursor.text, self.cursor.at);
        let padding = text.get(end..start + COLUMN).unwrap_or_default();
        let has_comment = !padding.is_empty()
            && padding == &[b' '; COLUMN][..padding.len()]
            && self.cursor.byte_at(start + COLUMN) == b';';
        self.cursor.advance(if has_comment { swar::line_end(text, start + COLUMN) } else { end });
        self.cursor.end = end;
    }

    /// Passes as many attachments like `, !tbaa !5` as it can.
    #[inline(always)]
    pub(super) fn quick_attachments(&mut self, op: Op) {
        while let Some((stated, at)) = ATTACHMENTS.find(self.cursor.text, self.cursor.at + 2)
            && self.past(self.cursor.at, b", ").is_some()
            && (stated.is_empty() || op == Op::Load)
            && let Some((node, end)) = self.quick_number(at)
            && self.function.module.metadata.number(node).is_some()
        {
            self.state |= stated;
            self.cursor.advance(end);
            if self.cursor.byte != b',' {
                break;
            }
        }
    }

    /// Passes just these bytes.
    #[inline(always)]
    fn past<const N: usize>(&self, at: usize, bytes: &[u8; N]) -> Option<usize> {
        (swar::chunk(self.cursor.text, at)? == bytes).then_some(at + N)
    }

    /// A common type, whose next byte is for the caller to check.
    #[inline(always)]
    fn quick_type(&mut self, at: usize) -> Passed<Type> {
        self.function.types.get_mut().common(self.cursor.text, at)
    }

    #[inline(always)]
    fn quick_number(&self, at: usize) -> Passed<u32> {
        let bytes = u64::from_le_bytes(*swar::chunk(self.cursor.text, at)?);
        let (length, number) = swar::decimal(bytes);
        let is_whole = (1..8).contains(&length) && !is_name_byte((bytes >> (8 * length)) as u8);
        is_whole.then_some((number, at + length))
    }

    /// The value whose `%` is at `at`.
    #[inline(always)]
    fn quick_local(&mut self, at: usize, ty: Type) -> Passed<Value> {
        let is_numbered = self.cursor.byte_at(at + 1).is_ascii_digit();
        let Some((number, end)) = is_numbered.then(|| self.quick_number(at + 1)).flatten() else {
            return self.other_local(at, ty);
        };
        match self.function.locals.number(number).map(Value) {
            Some(value) => (self.function.nodes[value].ty == ty).then_some((value, end)),
            None => Some((self.forward(Name::Number(number), ty, at).ok()?, end)),
        }
    }

    /// A short name that starts with no digit, and needs no quotes.
    #[inline(always)]
    fn quick_short(&self, at: usize) -> Passed<Short> {
        let (bytes, end) =
            (swar::chunk(self.cursor.text, at)?, swar::short_name_end(self.cursor.text, at)?);
        (end > at && !bytes[0].is_ascii_digit()).then_some((Short::new(bytes, end - at)?, end))
    }

    /// The same, for a definition before ` = ` and a keyword.
    #[inline(never)]
    pub(super) fn quick_short_name(&mut self) -> Option<Short> {
        let (name, end) = self.quick_short(self.cursor.at + 1)?;
        self.pass_equals(end).map(|()| name)
    }

    #[inline(never)]
    fn other_local(&mut self, at: usize, ty: Type) -> Passed<Value> {
        if let Some((name, end)) = self.quick_short(at + 1) {
            let Function { locals, nodes, .. } = &mut *self.function;
            let value = *locals.short(name).or_insert_with(|| {
                self.pending += 1;
                nodes.add(Node::forward(ty, at)).0
            });
            return (nodes[Value(value)].ty == ty).then_some((Value(value), end));
        }
        (self.cursor.at, self.cursor.byte) = (at, b'%');
        Some((self.local(ty).ok()?, self.cursor.end))
    }

    #[inline(always)]
    fn quick_operand(&mut self, at: usize, ty: Type) -> Option<usize> {
        let (value, end) = match self.cursor.byte_at(at) {
            b'%' => self.quick_local(at, ty)?,
            _ => self.quick_constant(at, ty)?,
        };
        self.function.push_use(value, at..end);
        Some(end)
    }

    #[inline(never)]
    fn quick_constant(&mut self, at: usize, ty: Type) -> Passed<Value> {
        if ty.is_int()
            && let Some((number, end)) = self.quick_number(at)
        {
            return Some((self.function.splat(ty, u128::from(number) & mask(ty.width())), end));
        }
        let byte = self.cursor.byte_at(at);
        // Anything else may be more of the type, or a blank.
        matches!(byte, b'@' | b'-' | b'0'..=b'9' | b'b'..=b'z').then_some(())?;
        (self.cursor.at, self.cursor.byte) = (at, byte);
        Some((self.constant(ty).ok()?, self.cursor.end))
    }

    /// `T a`.
    #[inline(never)]
    fn quick_typed(&mut self, at: usize) -> Passed<Type> {
        let (ty, at) = self.quick_type(at)?;
        Some((ty, self.quick_operand(self.past(at, b" ")?, ty)?))
    }

    /// The same, where the type has gone before.
    #[inline(never)]
    fn quick_untyped(&mut self, at: usize, ty: Type) -> Option<usize> {
        self.quick_operand(at, ty)
    }

    /// Reads a call's argument, and gives what its attributes restrict.
    #[inline(always)]
    pub(super) fn quick_argument(&mut self) -> Option<Traits> {
        let (ty, at) = self.quick_type(self.cursor.at)?;
        let (mut at, mut traits) = (self.past(at, b" ")?, Traits::empty());
        while self.cursor.byte_at(at) != b'%'
            && let Some(((restricts, close), end)) = ATTRIBUTES.find(self.cursor.text, at)
        {
            traits.set(Traits::RESTRICTS, restricts || !traits.is_empty());
            at = match close {
                None => end,
                Some(b' ') => self.past(self.quick_number(end)?.1, b" ")?,
                Some(_) => self.past(self.quick_number(end)?.1, b") ")?,
            };
        }
        // A constant that starts with another letter may be another attribute.
        let is_word = self.cursor.byte_at(at).is_ascii_lowercase();
        let is_literal = || self.past(at, b"null").or(self.past(at, b"fals")).is_some();
        let end = (!is_word || is_literal()).then(|| self.quick_untyped(at, ty))??;
        self.cursor.advance(end);
        Some(traits)
    }

    /// `, ptr a`.
    #[inline(always)]
    fn quick_pointer(&mut self, at: usize) -> Passed<Type> {
        let ty = self.function.types.get_mut().pointer;
        Some((ty, self.quick_untyped(self.past(at, b", ptr ")?, ty)?))
    }

    /// `, ptr a, align 4`.
    #[inline(always)]
    fn quick_access(&mut self, at: usize) -> Option<usize> {
        let at = self.quick_pointer(at)?.1;
        Some(self.quick_number(self.past(at, b", align ")?)?.1)
    }

    #[inline(always)]
    fn quick_load(&mut self, at: usize) -> Passed<Head> {
        let (ty, at) = self.quick_type(at)?;
        Some(((Op::Load.into(), ty), self.quick_access(at)?))
    }

    #[inline(always)]
    fn quick_store(&mut self, at: usize) -> Passed<Head> {
        self.state = State::empty();
        let at = self.quick_typed(at)?.1;
        Some((EFFECT, self.quick_access(at)?))
    }

    /// Passes a flag if it is there.
    #[inline(always)]
    fn quick_flag<const N: usize>(&self, at: &mut usize, word: &[u8; N], flag: Flags) -> Flags {
        let is_there = self.past(*at, word).is_some();
        *at += N * usize::from(is_there);
        if is_there { flag } else { Flags::NONE }
    }

    #[inline(always)]
    fn quick_gep(&mut self, mut at: usize) -> Passed<Head> {
        let flags = self.quick_flag(&mut at, b"inbounds ", Flags::INBOUNDS | Flags::NUSW)
            | self.quick_flag(&mut at, b"nuw ", Flags::NUW);
        let (element, at) = match self.cursor.byte_at(at) {
            byte @ (b'%' | b'[') => {
                (self.cursor.at, self.cursor.byte) = (at, byte);
                (self.ty().ok()?, self.cursor.end)
            }
            _ => self.quick_type(at)?,
        };
        let first = self.function.uses.len();
        let ((base, mut at), mut steps) = (self.quick_pointer(at)?, 0);
        while self.past(at, b", i").is_some() {
            let is_zero = self.past(at, b", i32 0,").or(self.past(at, b", i64 0,")).is_some();
            at = self.quick_typed(at + 2)?.1;
            steps += usize::from(!is_zero && self.last_is_step());
        }
        Some((self.gep_of(flags, element, base, base, first, steps), at))
    }

    #[inline(never)]
    fn quick_edge(&mut self, at: usize) -> Option<usize> {
        let (label, end) = self.quick_local(at, LABEL)?;
        let block = self.block_of(label);
        self.function.edges.push(block);
        Some(end)
    }

    #[inline(always)]
    fn quick_branch(&mut self, at: usize) -> Passed<Head> {
        self.state = State::empty();
        if let Some(at) = self.past(at, b"label %") {
            return Some((EFFECT, self.quick_edge(at - 1)?));
        }
        let at = self.quick_untyped(self.past(at, b"i1 ")?, Type::BOOL)?;
        let at = self.quick_edge(self.past(at, b", label %")? - 1)?;
        let at = self.quick_edge(self.past(at, b", label %")? - 1)?;
        Some(((Op::Branch.into(), VOID), at))
    }

    #[inline(always)]
    fn quick_phi(&mut self, at: usize) -> Passed<Head> {
        let (ty, at) = self.quick_type(at)?;
        self.detail = self.function.edges.len() as u32;
        let mut at = self.past(at, b" [ ")?;
        loop {
            at = self.quick_untyped(at, ty)?;
            at = self.quick_edge(self.past(at, b", %")? - 1)?;
            match self.past(at, b" ], [ ") {
                Some(next) => at = next,
                None => return Some(((Op::Phi.into(), ty), self.past(at, b" ]")?)),
            }
        }
    }

    /// `T a, b`.
    #[inline(always)]
    fn quick_pair(&mut self, at: usize) -> Passed<Type> {
        let (ty, at) = self.quick_typed(at)?;
        Some((ty, self.quick_untyped(self.past(at, b", ")?, ty)?))
    }

    #[inline(always)]
    fn quick_binary(&mut self, op: Op, mut at: usize) -> Passed<Head> {
        let flags = self.quick_flag(&mut at, b"nuw ", Flags::NUW)
            | self.quick_flag(&mut at, b"nsw ", Flags::NSW);
        let (ty, at) = self.quick_pair(at)?;
        (ty.is_int() && op.flags().contains(flags)).then_some(((op.with(flags), ty), at))
    }

    #[inline(always)]
    fn quick_compare(&mut self, at: usize) -> Passed<Head> {
        let (pred, at) = PREDICATES.find(self.cursor.text, at)?;
        let (ty, at) = self.quick_pair(at)?;
        let operation = Operation { op: Op::ICmp, pred, flags: Flags::NONE };
        matches!(ty.kind(), Kind::Int | Kind::Ptr).then_some(((operation, Type::BOOL), at))
    }

    #[inline(always)]
    fn quick_cast(&mut self, op: Op, at: usize) -> Passed<Head> {
        let (from, at) = self.quick_typed(at)?;
        let (to, at) = self.quick_type(self.past(at, b" to ")?)?;
        let fits = match op {
            Op::PtrToInt => from.kind() == Kind::Ptr,
            Op::Trunc => from.is_int() && to.width() < from.width(),
            _ => from.is_int() && to.width() > from.width(),
        };
        let is_whole = !is_name_byte(self.cursor.byte_at(at));
        (fits && to.is_int() && is_whole).then_some(((op.into(), to), at))
    }

    #[inline(always)]
    fn quick_select(&mut self, at: usize) -> Passed<Head> {
        let at = self.quick_untyped(at, Type::BOOL)?;
        let (ty, at) = self.quick_typed(self.past(at, b", ")?)?;
        let (other, at) = self.quick_typed(self.past(at, b", ")?)?;
        (other == ty).then_some(((Op::Select.into(), ty), at))
    }
}
