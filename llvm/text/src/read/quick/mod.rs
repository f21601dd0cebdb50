//! The commonest lines, where they are laid out just as LLVM prints them.
//!
//! This is a shortcut, and no part of the grammar: it works on bytes instead of the cursor, and
//! gives `None` for anything else, right or wrong. The line is then read again in full. So before
//! it is sure, it adds only the constants and forward names that the full reading would add too,
//! and operands, which it takes back.

mod call;
mod flow;
mod forms;
mod operand;
mod rest;

use ops::{Flags, Op, Type};

use super::instruction::Head;
use super::keyword::Form;
use super::{Reader, block_of};
use crate::function::{Function, NIL, Node, State, Value};
use crate::names::TextSlot;
use crate::slots::ABSENT;
use crate::swar;
use crate::types::{LABEL, VOID};
use crate::words::Words;
use operand::NO_USER;
use rest::{Local, Rest};

/// Which method reads an instruction.
#[derive(Clone, Copy)]
enum Way {
    Load,
    Store,
    Gep,
    Phi,
    Binary,
    Cast,
    Compare,
    Select,
    Alloca,
    Call,
    Branch,
    Exit,
    Rare,
}

static KEYWORDS: Words<(Way, Op)> = Words::new(
    0xff_ffff,
    &[
        ("load ", (Way::Load, Op::Load)),
        ("store ", (Way::Store, Op::Other)),
        ("getelementptr ", (Way::Gep, Op::Gep)),
        ("br ", (Way::Branch, Op::Branch)),
        ("phi ", (Way::Phi, Op::Phi)),
        ("call ", (Way::Call, Op::Other)),
        ("icmp ", (Way::Compare, Op::ICmp)),
        ("select ", (Way::Select, Op::Select)),
        ("alloca ", (Way::Alloca, Op::Alloca)),
        ("add ", (Way::Binary, Op::Add)),
        ("sub ", (Way::Binary, Op::Sub)),
        ("mul ", (Way::Binary, Op::Mul)),
        ("and ", (Way::Binary, Op::And)),
        ("or ", (Way::Binary, Op::Or)),
        ("xor ", (Way::Binary, Op::Xor)),
        ("shl ", (Way::Binary, Op::Shl)),
        ("lshr ", (Way::Binary, Op::LShr)),
        ("ashr ", (Way::Binary, Op::AShr)),
        ("fadd ", (Way::Binary, Op::FAdd)),
        ("fmul ", (Way::Binary, Op::FMul)),
        ("zext ", (Way::Cast, Op::ZExt)),
        ("sext ", (Way::Cast, Op::SExt)),
        ("trunc ", (Way::Cast, Op::Trunc)),
        ("bitcast ", (Way::Cast, Op::BitCast)),
        ("ptrtoint ", (Way::Cast, Op::PtrToInt)),
    ],
);

/// With what each states of a load. No other kind says anything that is heeded.
static ATTACHMENTS: Words<State> = Words::new(
    !0,
    &[
        ("!tbaa !", State::empty()),
        ("!alias.scope !", State::empty()),
        ("!noalias !", State::empty()),
        ("!llvm.loop !", State::empty()),
        ("!noundef !", State::NO_UNDEF),
        ("!nonnull !", State::NON_NULL),
        ("!range !", State::RANGED),
    ],
);

/// Where an instruction starts, and the name that it has there.
#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    start: u32,
    name: Option<Defined>,
}

/// A name that is being defined.
#[derive(Clone, Copy)]
enum Defined {
    Number(u32),
    /// Its [`Names::text_slot`](crate::names::Names::text_slot).
    Text(TextSlot),
}

/// Passes an instruction's keyword, unless its way reads that too.
#[inline(always)]
fn keyword(rest: &mut Rest) -> Option<(Way, Op)> {
    if let Some(found) = rest.word(&KEYWORDS) {
        return Some(found);
    }
    let mut after = *rest;
    let (way, op) = match form(&mut after)? {
        Form::Binary(op) => (Way::Binary, op),
        Form::Cast(op) => (Way::Cast, op),
        form if form.terminates() => return Some((Way::Exit, Op::Other)),
        _ => return Some((Way::Rare, Op::Other)),
    };
    *rest = after;
    Some((way, op))
}

/// Passes any instruction's keyword, and the blank after it.
#[inline(never)]
fn form(rest: &mut Rest) -> Option<Form> {
    let (word, after) = rest.0.split_at(swar::name_end(rest.0, 0));
    let form = Form::of(word)?;
    rest.0 = match (form, after) {
        (Form::Unreachable, [b'\n' | b',', ..]) => after,
        (Form::Unreachable, _) => return None,
        (Form::Tail, _) if word != b"tail" => return None,
        _ => after.strip_prefix(b" ")?,
    };
    Some(form)
}

impl<'m> Reader<'_, 'm> {
    /// Reads as many lines as it can, and leaves the cursor at the next. Says whether that starts a block.
    #[inline(never)]
    pub(super) fn quick_lines(&mut self) -> bool {
        let mut rest = Rest(&self.cursor.text[self.cursor.at..]);
        while let Some(end) = self.quick_block(rest) {
            let Some(next) = self.quick_label(end) else {
                self.cursor.advance(self.offset(end));
                return true;
            };
            rest = next;
        }
        self.give_up_line();
        false
    }

    #[cold]
    fn give_up_line(&mut self) {
        while let Some(operand) = self.function.uses.last()
            && operand.user == NO_USER
        {
            self.function.unlink(self.function.uses.len() - 1);
            self.function.uses.pop();
        }
        self.cursor.advance(self.line.start as usize);
    }

    /// Reads up to the end of the block's terminator.
    #[inline(always)]
    fn quick_block(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        loop {
            self.line.start = self.offset(rest) as u32;
            if let Some(number) = rest.short_name() {
                self.line.name = Some(Defined::Number(number));
                rest.past(b" = ")?;
            } else if rest.eat(b"%") {
                rest = self.defined_name(rest)?;
                rest.past(b" = ")?;
            } else if rest.0.starts_with(b"#") {
                rest = self.quick_record(rest)?;
                continue;
            } else {
                self.line.name = None;
            }
            let (way, op) = keyword(&mut rest)?;
            rest = match way {
                Way::Load => self.quick_load(rest)?,
                Way::Store => self.quick_store(rest)?,
                Way::Gep => self.quick_gep(rest)?,
                Way::Phi => self.quick_phi(rest)?,
                Way::Binary => self.quick_binary(op, rest)?,
                Way::Cast => self.quick_cast(op, rest)?,
                Way::Compare => self.quick_compare(rest)?,
                Way::Select => self.quick_select(rest)?,
                Way::Alloca => self.quick_alloca(rest)?,
                Way::Call => self.quick_call(rest)?,
                Way::Rare => self.quick_rare(rest)?,
                Way::Branch => return self.quick_branch(rest),
                Way::Exit => return self.quick_exit(rest),
            };
        }
    }

    /// Reads the line's name, from after its sigil.
    #[inline(never)]
    fn defined_name(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        self.line.name = Some(match rest.name()? {
            Local::Number(number) => Defined::Number(number),
            Local::Text(text, length) => {
                Defined::Text(self.function.locals.text_slot(text, length))
            }
        });
        Some(rest)
    }

    #[inline(always)]
    fn offset(&self, rest: Rest) -> usize {
        self.cursor.text.len() - rest.0.len()
    }

    /// Starts the block whose label comes after an empty line.
    #[inline(always)]
    fn quick_label(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        rest.past(b"\n\n")?;
        let start = self.offset(rest);
        match rest.short_number() {
            Some(number) => self.line.name = Some(Defined::Number(number)),
            None => rest = self.defined_name(rest)?,
        }
        rest.past(b":")?;
        let label = self.claim(self.line.name?, LABEL)?;
        let Function { nodes, blocks, .. } = &mut *self.function;
        if label.0 as usize == nodes.0.len() {
            nodes.add(Node::label(start));
        }
        nodes[Value(self.last)].next = label.0;
        let node = &mut nodes[label];
        (node.state, node.start, node.previous) = (State::LOCAL, start as u32, self.last);
        (self.block, self.last) = (block_of(label, node, blocks).0, label.0);
        Some(rest.next_after_label(self.offset(rest) - start))
    }

    /// Passes the attachments like `, !tbaa !5` that come next.
    #[inline(always)]
    fn quick_attachments(&mut self, rest: &mut Rest<'m>, (operation, ty): Head) -> Option<()> {
        if rest.0.first() == Some(&b',') {
            *rest = self.some_attachments(*rest, operation.op, ty)?;
        }
        Some(())
    }

    #[inline(never)]
    fn some_attachments(&mut self, mut rest: Rest<'m>, op: Op, ty: Type) -> Option<Rest<'m>> {
        let module = self.function.module;
        loop {
            let mut stated = State::empty();
            rest.past(b", ")?;
            match rest.word(&ATTACHMENTS) {
                Some(known) => stated = known,
                None if rest.eat(b"!dbg !") => self.function.has_locations = true,
                None => rest = other_kind(rest)?,
            }
            let contents = module.metadata.number(rest.long_number()?)?;
            if !stated.is_empty() {
                (op == Op::Load).then_some(())?;
                if stated == State::RANGED {
                    (ty.is_int() && !op.flags().contains(Flags::RANGE)).then_some(())?;
                    Rest(module.text.get(contents as usize..)?).past(b"!{")?;
                    self.detail = contents + 1;
                }
                self.state |= stated;
            }
            if rest.0.first() != Some(&b',') {
                return Some(rest);
            }
        }
    }

    /// The value that a definition of `name` makes: the next node, or the one that its earlier uses
    /// have. `None` if the definition is wrong.
    #[inline(always)]
    fn claim(&mut self, name: Defined, ty: Type) -> Option<Value> {
        let (function, mut next_number) = (&mut *self.function, self.next_number);
        let slot = match name {
            Defined::Number(number) if number < next_number => return None,
            Defined::Number(number) => {
                next_number = number + 1;
                function.locals.number_entry(number)?
            }
            Defined::Text(slot) => function.locals.slot_entry(slot),
        };
        if *slot == ABSENT {
            *slot = function.nodes.0.len() as u32;
        } else {
            let node = &function.nodes[Value(*slot)];
            (node.state.contains(State::FORWARD) && node.ty == ty).then_some(())?;
            self.pending -= 1;
        }
        self.next_number = next_number;
        Some(Value(*slot))
    }

    /// Passes what follows an instruction's `count` operands, and adds it.
    #[inline(always)]
    fn finish(&mut self, head: Head, count: usize, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        self.quick_attachments(&mut rest, head)?;
        let end = self.offset(rest);
        rest.next_line()?;
        self.add(head, count, end).map(|()| rest)
    }

    /// The same out of line, for the rarer instructions.
    #[inline(never)]
    fn finish_any(&mut self, head: Head, count: usize, rest: Rest<'m>) -> Option<Rest<'m>> {
        self.finish(head, count, rest)
    }

    /// Adds an instruction that ends at `end`, whose operands are the last `count`.
    #[inline(always)]
    fn add(&mut self, head: Head, count: usize, end: usize) -> Option<()> {
        let value = match (self.line.name, head.1 == VOID) {
            (None, true) => Value(self.function.nodes.0.len() as u32),
            (Some(name), false) => self.claim(name, head.1)?,
            _ => return None,
        };
        let Function { nodes, uses, .. } = &mut *self.function;
        let previous = std::mem::replace(&mut self.last, value.0);
        nodes[Value(previous)].next = value.0;
        let first = uses.len() - count;
        let operands = &mut uses[first..];
        operands.iter_mut().for_each(|operand| operand.user = value);
        let near = [0, 1].map(|index| operands.get(index).map_or(Value(NIL), |it| it.value));
        let (start, end, first, count) = (self.line.start, end as u32, first as u32, count as u32);
        let node = Node::new(head.0, head.1, State::LOCAL | self.state);
        let (block, detail) = (self.block, self.detail);
        nodes.put(value, Node { near, first, count, block, detail, previous, start, end, ..node });
        Some(())
    }
}

/// Marks the ways to `None` as unlikely, of which the compiler would otherwise expect most.
#[cold]
#[inline(never)]
fn declined<T>() -> Option<T> {
    None
}

/// Passes `!kind !`, where [`ATTACHMENTS`] has been able to look and has not found it.
#[inline(never)]
fn other_kind(mut rest: Rest) -> Option<Rest> {
    rest.0.first_chunk::<16>()?;
    (!rest.0.starts_with(b"!fpmath")).then_some(())?;
    rest.past(b"!")?;
    rest.skip(swar::name_end(rest.0, 0))?;
    rest.past(b" !").map(|()| rest)
}
