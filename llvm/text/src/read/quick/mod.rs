//! The commonest lines, where they are laid out just as LLVM prints them.
//!
//! This is a shortcut, and no part of the grammar: it works on offsets instead of the cursor, and
//! gives `None` for anything else, right or wrong. The line is then read again in full. So before
//! it is sure, it adds only the constants and forward names that the full reading would add too.

mod forms;
mod operand;

use std::ops::Range;

use ops::{Flags, Op, Type};

use super::Reader;
use super::instruction::Head;
use super::keyword::Form;
use crate::cursor::is_name_byte;
use crate::function::{NIL, Node, State, Value};
use crate::slots::ABSENT;
use crate::swar::{self, chunk};
use crate::types::{LABEL, VOID};
use crate::words::Words;
use operand::{Local, Operand, local_name};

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
        ("bitcast ", Form::Cast(Op::BitCast)),
        ("ptrtoint ", Form::Cast(Op::PtrToInt)),
    ],
);

/// With what each states of a load.
static ATTACHMENTS: Words<State> = Words::new(
    !0,
    &[
        ("!dbg !", State::empty()),
        ("!alias.scope !", State::empty()),
        ("!noalias !", State::empty()),
        ("!llvm.loop !", State::empty()),
        ("!prof !", State::empty()),
        ("!noundef !", State::NO_UNDEF),
        ("!nonnull !", State::NON_NULL),
        ("!range !", State::RANGED),
    ],
);

/// What has been read, and where it ends.
type Passed<T> = Option<(T, usize)>;

/// Where an instruction starts, and the name that it has there.
#[derive(Clone, Copy)]
pub(super) struct Line<'m> {
    pub start: usize,
    pub name: Option<Local<'m>>,
}

/// Passes just these bytes.
#[inline(always)]
fn past<const N: usize>(text: &[u8], at: usize, bytes: &[u8; N]) -> Option<usize> {
    (chunk(text, at)? == bytes).then_some(at + N)
}

#[inline(always)]
fn number(text: &[u8], at: usize) -> Passed<u32> {
    let bytes: &[u8; 8] = chunk(text, at)?;
    let (length, number) = swar::short_decimal(*bytes.first_chunk()?);
    if is_name_byte(*bytes.get(length)?) {
        return long_number(bytes).map(|(number, length)| (number, at + length as usize));
    }
    (length > 0).then_some((number, at + length))
}

#[inline(never)]
fn long_number(bytes: &[u8; 8]) -> Option<(u32, u32)> {
    let (length, number) = swar::decimal(u64::from_le_bytes(*bytes));
    (length > 0 && !is_name_byte(*bytes.get(length)?)).then_some((number, length as u32))
}

/// Where the next line's first token is, if it cannot belong to the instruction that ends at `end`.
#[inline(always)]
fn next_line(text: &[u8], end: usize) -> Option<usize> {
    match chunk(text, end)? {
        &[a, b, c, b'%' | b'b'..=b'z'] if [a, b, c] == *b"\n  " => Some(end + 3),
        _ => unusual_next_line(text, end),
    }
}

#[inline(never)]
fn unusual_next_line(text: &[u8], end: usize) -> Option<usize> {
    let next = crate::cursor::Cursor::new(text, end);
    (next.at > end && matches!(next.byte, b'%' | b'#' | b'b'..=b'z')).then_some(next.at)
}

impl<'m> Reader<'_, 'm> {
    /// Reads instructions up to the end of the block. If it cannot, it leaves the cursor at the next,
    /// or gives that one's start and name and leaves the cursor at its keyword.
    #[inline(never)]
    pub(super) fn quick_lines(&mut self) -> Result<(), Option<Line<'m>>> {
        let (text, mut start, mut end) = (self.cursor.text, self.cursor.at, self.cursor.end);
        let line = loop {
            let Some((name, keyword)) = result_name(text, start) else { break None };
            let line = &Line { start, name };
            let Some((form, at)) = FORMS.find(text, keyword) else { break Some((*line, keyword)) };
            let passed = match form {
                Form::Load => self.quick_load(text, line, at),
                Form::Store => self.quick_store(text, line, at),
                Form::Gep => self.quick_gep(text, line, at),
                Form::Phi => self.quick_phi(text, line, at),
                Form::Binary(op) => self.quick_binary(text, line, op, at),
                Form::Cast(op) => self.quick_cast(text, line, op, at),
                Form::Compare(_) => self.quick_compare(text, line, at),
                Form::Listed(..) => self.quick_select(text, line, at),
                Form::Br if self.quick_branch(text, line, at).is_some() => {
                    return Ok(());
                }
                _ => None,
            };
            match passed {
                Some(passed) => (end, start) = passed,
                None => break Some((*line, keyword)),
            }
        };
        match line {
            Some((line, keyword)) if line.name.is_some() => {
                self.cursor.advance(keyword - 1);
                Err(Some(line))
            }
            _ => {
                (self.cursor.end, self.cursor.at) = (end, start);
                self.cursor.byte = self.cursor.byte_at(start);
                Err(None)
            }
        }
    }

    /// Defines the label that comes next, and passes the comment that LLVM puts after it.
    #[inline(always)]
    pub(super) fn quick_label(&mut self) -> Option<Value> {
        let (text, start) = (self.cursor.text, self.cursor.at);
        let (name, end) = local_name(text, start)?;
        let end = past(text, end, b":")?;
        let label = self.claim(name, LABEL)?;
        match self.function.nodes.0.get_mut(label.0 as usize) {
            Some(node) => (node.state, node.start) = (State::LOCAL, start as u32),
            None => drop(self.function.nodes.add(Node::label(start))),
        }
        self.pass_colon(end);
        Some(label)
    }

    /// Moves on from a label that ends at `end`.
    #[inline(always)]
    pub(super) fn pass_colon(&mut self, end: usize) {
        const COLUMN: usize = 50;
        const BLANKS: &[u8; 16] = &[b' '; 16];
        let (text, start) = (self.cursor.text, self.cursor.at);
        // Three stretches that overlap cover the padding of any label that is not long.
        let last = start + COLUMN - BLANKS.len();
        let has_comment = end <= last
            && [end, last.min(end + BLANKS.len()), last]
                .iter()
                .all(|&at| past(text, at, BLANKS).is_some())
            && self.cursor.byte_at(start + COLUMN) == b';';
        self.cursor.advance(if has_comment { swar::line_end(text, start + COLUMN) } else { end });
        self.cursor.end = end;
    }

    /// Passes as many attachments like `, !tbaa !5` as it can.
    #[inline(always)]
    pub(super) fn quick_attachments(&mut self, text: &[u8], mut end: usize, head: Head) -> usize {
        while text.get(end) == Some(&b',')
            && let Some(next) = self.quick_attachment(text, end, head.0.op, head.1)
        {
            end = next;
        }
        end
    }

    #[inline(never)]
    fn quick_attachment(&mut self, text: &[u8], at: usize, op: Op, ty: Type) -> Option<usize> {
        let (stated, at) = match past(text, at, b", !tbaa !") {
            Some(at) => (State::empty(), at),
            None => ATTACHMENTS.find(text, past(text, at, b", ")?)?,
        };
        let (node, end) = number(text, at)?;
        let contents = self.function.module.metadata.number(node)?;
        if !stated.is_empty() {
            (op == Op::Load).then_some(())?;
            if stated == State::RANGED {
                (ty.is_int() && !op.flags().contains(Flags::RANGE)).then_some(())?;
                self.detail = past(text, contents as usize, b"!{")? as u32 - 1;
            }
            self.state |= stated;
        }
        Some(end)
    }

    /// The value that a definition of `name` makes: the next node, or the one that its earlier uses
    /// have. `None` if the definition is wrong.
    #[inline(always)]
    pub(super) fn claim(&mut self, name: Local<'m>, ty: Type) -> Option<Value> {
        let (nodes, mut next_number) = (&self.function.nodes, self.next_number);
        let slot = match name {
            Local::Number(number) if number < next_number => return None,
            Local::Number(number) => {
                next_number = number + 1;
                self.function.locals.number_entry(number)?
            }
            Local::Text(name) => self.function.locals.text_entry(name),
        };
        if *slot == ABSENT {
            *slot = nodes.0.len() as u32;
        } else {
            let node = &nodes[Value(*slot)];
            (node.state.contains(State::FORWARD) && node.ty == ty).then_some(())?;
            self.pending -= 1;
        }
        self.next_number = next_number;
        Some(Value(*slot))
    }

    /// Passes the rest of an instruction whose operands end at `end`, and adds it. Gives where it
    /// ends, and where the next starts.
    #[inline(always)]
    fn finish<const N: usize>(
        &mut self,
        text: &[u8],
        line: &Line<'m>,
        head: Head,
        operands: [Operand; N],
        end: usize,
    ) -> Passed<usize> {
        let end = self.quick_attachments(text, end, head);
        let next = next_line(text, end)?;
        let value = self.claim_line(line, head.1)?;
        self.add(value, line.start..end, head, operands);
        Some((end, next))
    }

    #[inline(always)]
    fn claim_line(&mut self, line: &Line<'m>, ty: Type) -> Option<Value> {
        match (line.name, ty == VOID) {
            (None, true) => Some(Value(self.function.nodes.0.len() as u32)),
            (Some(name), false) => self.claim(name, ty),
            _ => None,
        }
    }

    /// Adds an instruction that is no phi, with its uses.
    #[inline(always)]
    fn add<const N: usize>(
        &mut self,
        value: Value,
        span: Range<usize>,
        head: Head,
        operands: [Operand; N],
    ) {
        let first = self.function.uses.len() as u32;
        let near = [0, 1].map(|index| operands.get(index).map_or(Value(NIL), |it| it.value));
        for operand in operands {
            let (state, block) =
                self.function.add_use(value, operand.value, operand.start..operand.end);
            if state.contains(State::LOCAL) {
                self.note_use(block, state);
            }
        }
        self.place(value, Node { near, first, count: N as u32, ..self.node(head, span) });
    }
}

/// Passes `%name = `, if the line starts with a name.
#[inline(always)]
fn result_name(text: &[u8], start: usize) -> Passed<Option<Local<'_>>> {
    if *text.get(start)? != b'%' {
        return Some((None, start));
    }
    let (name, end) = local_name(text, start + 1)?;
    Some((Some(name), past(text, end, b" = ")?))
}
