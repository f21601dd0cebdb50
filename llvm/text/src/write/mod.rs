//! Turning a function's changes into edits of its text.

mod bulk;
mod expression;
pub(crate) mod print;
mod salvage;

use std::io::{self, Write};
use std::ops::Range;

use ops::Op;

use crate::cursor::is_name_byte;
use crate::function::{Function, State, Value};
use crate::lists::push;
use crate::read::flags;
use crate::spell::{put, put_number};
use crate::types::LABEL;

/// Stretches of the input, each with the text that takes its place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patch {
    /// A stretch of the input, and its replacement in `text`.
    edits: Vec<(Range<u32>, Range<u32>)>,
    text: Vec<u8>,
    /// The name and a declaration for each call in the new text of an intrinsic that has none.
    pub intrinsics: Vec<(String, String)>,
    /// The instruction of the input that was last built before, by its start, and its `!dbg`.
    location: Option<(u32, Range<usize>)>,
}

impl Patch {
    /// Replaces `old` by all that has been added to `text` since the last edit.
    fn replace(&mut self, old: Range<usize>) {
        let from = self.edits.last().map_or(0, |(_, new)| new.end);
        push(&mut self.edits, (old.start as u32..old.end as u32, from..self.text.len() as u32));
    }

    /// Removes `old`, and its line if nothing else is on it.
    #[inline(never)]
    pub fn remove(&mut self, input: &[u8], old: Range<usize>) {
        if input[..old.start].ends_with(b"\n  ") && input.get(old.end) == Some(&b'\n') {
            return self.replace(old.start - 2..old.end + 1);
        }
        let start = old.start - indentation(input, old.start).len();
        let blanks = input[old.end..].iter().take_while(|byte| b" \t\r".contains(byte)).count();
        let is_alone =
            input[..start].ends_with(b"\n") && input.get(old.end + blanks) == Some(&b'\n');
        self.replace(if is_alone { start..old.end + blanks + 1 } else { old });
    }

    pub fn start(&self) -> u32 {
        self.edits.first().map_or(0, |(old, _)| old.start)
    }

    /// Writes the input from `done` to the end of the last edit, and moves `done` there.
    pub fn apply(&self, input: &[u8], done: &mut usize, out: &mut impl Write) -> io::Result<()> {
        // `i32%x` is two tokens, but `i325` is one.
        let fuses = |last: u8, next: &[u8]| {
            is_name_byte(last) && next.first().is_some_and(|&first| is_name_byte(first))
        };
        let mut last = b' ';
        for (old, new) in &self.edits {
            // An edit inside a stretch that is gone has nothing to change.
            let Some(kept) = input.get(*done..old.start as usize) else { continue };
            for piece in [kept, &self.text[new.start as usize..new.end as usize]] {
                let Some(&end) = piece.last() else { continue };
                if fuses(std::mem::replace(&mut last, end), piece) {
                    out.write_all(b" ")?;
                }
                out.write_all(piece)?;
            }
            *done = old.end as usize;
        }
        if fuses(last, &input[*done..]) { out.write_all(b" ") } else { Ok(()) }
    }
}

/// The blanks just before `at`.
fn indentation(input: &[u8], at: usize) -> &[u8] {
    &input[at - input[..at].iter().rev().take_while(|byte| b" \t".contains(byte)).count()..at]
}

const CHANGED: State = State::BUILT
    .union(State::ERASED)
    .union(State::NEW_OPERANDS)
    .union(State::NEW_FLAGS)
    .union(State::REPRINT)
    .union(State::IMPLICIT);

impl Function<'_> {
    /// The function as it would be written now, from `define` to its closing brace.
    pub fn text(&self) -> String {
        let (mut done, mut text) = (self.module.definitions[self.ordinal].start, Vec::new());
        if let Some(patch) = self.clone().patch() {
            let _ = patch.apply(self.module.text, &mut done, &mut text);
        }
        text.extend(self.module.text.get(done..self.global().end).unwrap_or_default());
        String::from_utf8_lossy(&text).into_owned()
    }

    /// The edits, if there are any. This settles names, so nothing may be changed afterwards.
    pub(crate) fn patch(&mut self) -> Option<Patch> {
        self.built.retain(|&value| !self.nodes[value].state.contains(State::ERASED));
        if !self.edited && self.built.is_empty() {
            return None;
        }
        if self.has_bulk {
            self.share_bulk();
        }
        self.name_built();
        let (input, mut patch) = (self.module.text, std::mem::take(&mut self.spare_patch));
        // Whether built instructions wait in the patch's text for the one that they precede.
        let (mut waiting, mut last_end) = (false, 0);
        let mut next = self.nodes[self.blocks[0].label].next;
        while let Some(node) = self.nodes.0.get(next as usize) {
            let value = Value(std::mem::replace(&mut next, node.next));
            if !node.state.contains(State::BUILT) {
                last_end = node.end;
            }
            if !waiting && !node.state.intersects(CHANGED) {
                continue;
            }
            let is_erased = node.state.contains(State::ERASED);
            if waiting && !is_erased {
                self.new_line(node.start as usize, &mut patch.text);
            }
            if node.state.contains(State::BUILT) {
                if !is_erased {
                    self.print(value, &mut patch);
                    waiting = !node.state.contains(State::FOR_PHI)
                        || !self.put_before_records(last_end as usize, &mut patch);
                }
                continue;
            }
            match (is_erased, waiting) {
                (true, true) => patch.replace(node.span()),
                (true, false) => patch.remove(input, node.span()),
                (false, _) => self.amend(value, waiting, &mut patch),
            }
            waiting = false;
        }
        if let Some(directives) = self.use_orders.clone() {
            patch.remove(input, directives);
        }
        // These edits come first, and so win over those of the mentions inside them.
        for index in 0..self.records.len() {
            self.salvage(self.records[index].clone(), &mut patch);
        }
        for index in 0..self.mentions.len() {
            let (place, value) = self.mentions[index].clone();
            if self.nodes[value].state.contains(State::ERASED) {
                match self.survivor(value) {
                    Some(survivor) => self.write_value(survivor, &mut patch.text),
                    None => patch.text.extend(b"poison"),
                }
                patch.replace(place);
            }
        }
        if !self.mentions.is_empty() {
            patch.edits.sort_by_key(|(old, _)| old.start);
        }
        // Patches are kept to the end of the run, so this one has no room to spare.
        let (edits, text) = (patch.edits.clone(), patch.text.clone());
        (self.spare_patch.edits, self.spare_patch.text) = (patch.edits, patch.text);
        self.spare_patch.edits.clear();
        self.spare_patch.text.clear();
        Some(Patch { edits, text, ..patch })
    }

    /// Puts the text that waits before the debug records that follow `end`, if any do.
    #[cold]
    fn put_before_records(&self, end: usize, patch: &mut Patch) -> bool {
        let at = self.module.cursor(end).at;
        let has_records = self.module.text[at..].starts_with(b"#");
        if has_records {
            self.new_line(at, &mut patch.text);
            patch.replace(at..at);
        }
        has_records
    }

    fn new_line(&self, like: usize, out: &mut Vec<u8>) {
        out.extend(self.module.newline.as_bytes());
        out.extend(indentation(self.module.text, like));
    }

    /// Writes the number of a block that starts at `start`. It goes before any indentation, which
    /// would be removed with the block's first line.
    #[cold]
    fn write_label(&self, number: u32, start: usize, patch: &mut Patch) {
        let line = start - indentation(self.module.text, start).len();
        let place = if self.module.text[..line].ends_with(b"\n") { line } else { start };
        put(&mut patch.text, format_args!("{number}:{}", self.module.newline));
        patch.replace(place..place);
    }

    /// Edits an instruction or a label of the input that is still there.
    #[inline(never)]
    fn amend(&self, value: Value, has_text_before: bool, patch: &mut Patch) {
        let node = &self.nodes[value];
        let start = node.start as usize;
        if node.state.contains(State::REPRINT) {
            self.print(value, patch);
            return patch.replace(node.span());
        }
        // Numbers may have gaps, but an unwritten one would move into a gap before it.
        if node.state.contains(State::IMPLICIT) {
            let number = self.numbers[&value];
            if node.ty == LABEL {
                return self.write_label(number, start, patch);
            }
            put(&mut patch.text, format_args!("%{number} = "));
        }
        if has_text_before || node.state.contains(State::IMPLICIT) {
            patch.replace(start..start);
        }
        if node.state.contains(State::NEW_FLAGS) {
            let mut cursor = self.after_name(value);
            cursor.pass(cursor.word());
            let from = cursor.end;
            flags(&mut cursor);
            print::flags(node.operation.flags, &mut patch.text);
            if cursor.end == cursor.at {
                patch.text.push(b' ');
            }
            patch.replace(from..cursor.end);
        }
        if node.state.contains(State::NEW_OPERANDS) {
            let operands = &self.uses[node.operands()];
            // A callee is the last operand, but is written first.
            let (callee, rest) = match operands {
                [rest @ .., last]
                    if node.operation.op == Op::Other && last.start < operands[0].start =>
                {
                    (Some(last), rest)
                }
                _ => (None, operands),
            };
            for operand in callee.into_iter().chain(rest) {
                if operand.value != operand.written
                    && self.origin(operand.value) != Some(operand.written)
                {
                    self.write_value(operand.value, &mut patch.text);
                    patch.replace(operand.start as usize..operand.end as usize);
                }
            }
        }
    }

    /// Gives each built instruction the name of the one it replaces, or else an unused name.
    fn name_built(&mut self) {
        let (mut serial, mut name) = (0, Vec::new());
        let may_clash =
            print::FRESH.as_bytes().try_into().map_or(true, |it| self.locals.may_start_with(it));
        for index in 0..self.built.len() {
            let value = self.built[index];
            let start = self.nodes[value].start;
            if let Some(old) = self.origin(value).map(|origin| &mut self.nodes[origin])
                && old.state & (State::ERASED | State::NAME_TAKEN) == State::ERASED
            {
                // Numbers must rise through the text, so one can be taken only on the spot.
                let is_numbered = old.state.contains(State::IMPLICIT)
                    || self.module.text[old.start as usize + 1].is_ascii_digit();
                if !is_numbered || old.start == start {
                    old.state |= State::NAME_TAKEN;
                    continue;
                }
            }
            serial += 1;
            while may_clash && {
                name.clear();
                put_number(&mut name, print::FRESH, serial.into());
                self.locals.text(&name).is_some()
            } {
                serial += 1;
            }
            self.set_origin(value, None);
            self.numbers.insert(value, serial);
        }
    }

    /// What stands for a value now: itself, or what has taken its place, if a record may name that.
    fn survivor(&mut self, value: Value) -> Option<Value> {
        let last = self.last_form(value);
        (!self.nodes[last].state.intersects(State::ERASED | State::BULKY)).then_some(last)
    }

    /// The end of the chain of a value's replacements, which may itself have been erased.
    fn last_form(&mut self, value: Value) -> Value {
        let mut last = value;
        while self.nodes[last].state.contains(State::ERASED)
            && let Some(&next) = self.replacements.get(&last)
        {
            last = next;
        }
        // Shorten the path, or a long chain of replacements would be walked for each mention.
        let mut next = value;
        while next != last {
            next = self.replacements.insert(next, last).unwrap_or(last);
        }
        last
    }
}
