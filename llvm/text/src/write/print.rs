//! Spelling values and instructions.

use std::ops::Range;

use ops::{Block, Host};
use ops::{Const, Flags, Kind, Lane, Op, Slot, Spelling, Type};
use smallvec::SmallVec;

use super::Patch;
use crate::attributes::Traits;
use crate::cursor::Cursor;
use crate::function::{Function, State, Use, Value};
use crate::spell::{put, put_number, put_signed, put_start};
use crate::swar::{self, Bytes};
use crate::types::{LABEL, VOID};

/// What the names of new values start with.
pub(super) const FRESH: &str = "t.";

#[inline(always)]
pub(crate) fn flags(flags: Flags, out: &mut Vec<u8>) {
    if !flags.is_empty() {
        some_flags(flags, out);
    }
}

#[inline(never)]
fn some_flags(flags: Flags, out: &mut Vec<u8>) {
    /// The flags of integers and addresses, in LLVM's order.
    const WORDS: [&str; 8] =
        [" inbounds", " nusw", " nuw", " nsw", " exact", " disjoint", " nneg", " samesign"];
    if flags.contains(Flags::FAST) {
        out.extend(b" fast");
    } else if flags.intersects(Flags::FAST) {
        put(out, format_args!("{flags}"));
    } else {
        let shown = if flags.contains(Flags::INBOUNDS) { flags - Flags::NUSW } else { flags };
        let mut bits = shown.bits() as u8;
        while let Some(word) = WORDS.get(bits.trailing_zeros() as usize) {
            out.extend_from_slice(word.as_bytes());
            bits &= bits - 1;
        }
    }
}

impl Function<'_> {
    /// A computed instruction or a phi in full, any other instruction as it was read, and any other
    /// value with its type.
    pub(crate) fn description(&self, value: Value) -> Vec<u8> {
        let (node, mut patch) = (&self.nodes[value], Patch::default());
        match node.operation.op {
            op if op == Op::Opaque || !node.state.contains(State::LOCAL) => {
                self.write_typed(value, &mut patch.text);
            }
            op if (op.is_computed() || op == Op::Phi || node.state.contains(State::BUILT))
                && (op != Op::Gep || node.state.contains(State::FLAT)) =>
            {
                self.print_head(value, &mut patch);
            }
            _ => patch.text.extend(&self.module.text[node.span()]),
        }
        patch.text
    }

    #[inline(always)]
    pub(crate) fn write_type(&self, ty: Type, out: &mut Vec<u8>) {
        /// The integers of up to 64 bits, each with its length.
        const INTEGERS: [[u8; 4]; 65] = {
            let (mut all, mut width) = ([[0; 4]; 65], 0);
            while width <= 64 {
                let [tens, ones] = [b'0' + width / 10, b'0' + width % 10];
                all[width as usize] =
                    if width < 10 { [b'i', ones, 0, 2] } else { [b'i', tens, ones, 3] };
                width += 1;
            }
            all
        };
        match INTEGERS.get(ty.width() as usize) {
            Some(spelt) if ty == Type::int(ty.width()) => put_start(out, spelt, spelt[3].into()),
            _ if ty.kind() == Kind::Ptr && ty == Type::ptr(ty.width(), 0) => out.extend(b"ptr"),
            _ => self.write_other_type(ty, out),
        }
    }

    #[inline(never)]
    fn write_other_type(&self, ty: Type, out: &mut Vec<u8>) {
        if ty.is_int() && ty.lanes().is_vector() && !ty.lanes().is_scalable() {
            put_number(out, "<", ty.lanes().count() as u64);
            put_number(out, " x i", ty.width().into());
            out.push(b'>');
        } else {
            self.types.borrow().write(ty, out);
        }
    }

    #[inline(never)]
    pub(crate) fn write_typed(&self, value: Value, out: &mut Vec<u8>) {
        self.write_type(self.ty(value), out);
        out.push(b' ');
        self.write_value(value, out);
    }

    pub(crate) fn write_value(&self, value: Value, out: &mut Vec<u8>) {
        let node = &self.nodes[value];
        if node.operation.op == Op::Const {
            return match node.word() {
                Some(bits) if node.ty == Type::int(node.ty.width().clamp(2, 64)) => {
                    put_signed(out, bits, node.ty.width())
                }
                _ => self.write_constant(node.ty, self.lanes_of(value), out),
            };
        }
        let named = self.origin(value).map_or(node, |origin| &self.nodes[origin]);
        if named.state & (State::LOCAL | State::IMPLICIT | State::BUILT) == State::LOCAL
            && let Some(text) = swar::chunk::<17>(self.module.text, named.start as usize)
            // A label has no sigil where it is defined.
            && let Some(name) = text[usize::from(text[0] == b'%')..].first_chunk()
            && let length @ 1..16 = Bytes::of(name).in_name().leading()
        {
            let mut spelt = [b'%'; 17];
            spelt[1..].copy_from_slice(name);
            return put_start(out, &spelt, 1 + length);
        }
        self.write_other_value(value, out);
    }

    /// Any but a constant that has lanes.
    #[inline(never)]
    fn write_other_value(&self, value: Value, out: &mut Vec<u8>) {
        let node = &self.nodes[value];
        if node.state.contains(State::SPELT) {
            out.extend(&self.spellings[node.span()]);
        } else if !node.state.contains(State::LOCAL) {
            out.extend(&self.module.text[node.span()]);
        } else if node.state.contains(State::IMPLICIT) {
            put(out, format_args!("%{}", self.numbers[&value]));
        } else if !node.state.contains(State::BUILT) {
            let name = self.module.token(node.start as usize);
            out.extend((node.ty == LABEL && !name.starts_with(b"%")).then_some(b'%'));
            out.extend(name);
        } else if let Some(origin) = self.origin(value) {
            self.write_value(origin, out);
        } else {
            out.push(b'%');
            put_number(out, FRESH, (*self.numbers.get(&value).unwrap_or(&value.0)).into());
        }
    }

    #[inline(never)]
    fn write_constant(&self, ty: Type, lanes: &[Lane], out: &mut Vec<u8>) {
        match *lanes {
            [Lane::Bits(bits)] if ty == Type::int(ty.width().clamp(2, 64)) => {
                put_signed(out, bits as u64, ty.width())
            }
            _ => self.write_other_constant(ty, lanes, out),
        }
    }

    #[inline(never)]
    fn write_other_constant(&self, ty: Type, lanes: &[Lane], out: &mut Vec<u8>) {
        let is_scalar = !ty.lanes().is_vector() && !matches!(ty.kind(), Kind::Pair | Kind::Opaque);
        let mut members =
            |open: &str, members: &mut dyn Iterator<Item = (Type, &[Lane])>, close: &str| {
                for (index, (ty, lanes)) in members.enumerate() {
                    out.extend(if index == 0 { open } else { ", " }.as_bytes());
                    self.write_type(ty, out);
                    out.push(b' ');
                    let is_splat = lanes.iter().all(|&lane| lane == lanes[0]);
                    self.write_constant(ty, if is_splat { &lanes[..1] } else { lanes }, out);
                }
                out.extend(close.as_bytes());
            };
        match *lanes {
            [Lane::Poison] => out.extend(b"poison"),
            [Lane::Undef] => out.extend(b"undef"),
            [Lane::Bits(bits)] if is_scalar => put(out, format_args!("{}", Const::new(ty, bits))),
            [Lane::Bits(0)] => out.extend(b"zeroinitializer"),
            _ if ty.kind() == Kind::Pair => {
                let (first, second) =
                    if lanes.len() == 1 { (lanes, lanes) } else { lanes.split_at(lanes.len() / 2) };
                members("{ ", &mut [(ty.field(0), first), (ty.field(1), second)].into_iter(), " }");
            }
            [_] => members("splat (", &mut [(ty.scalar(), lanes)].into_iter(), ")"),
            _ => members("<", &mut lanes.chunks(1).map(|lane| (ty.scalar(), lane)), ">"),
        }
    }

    #[inline(always)]
    fn write_block(&self, prefix: &str, block: Block, out: &mut Vec<u8>) {
        out.extend(prefix.as_bytes());
        self.write_value(self.blocks[block.0 as usize].label, out);
    }

    /// Writes an instruction afresh, with the metadata that still holds.
    pub(super) fn print(&self, value: Value, patch: &mut Patch) {
        self.print_head(value, patch);
        let (node, text, out) = (&self.nodes[value], self.module.text, &mut patch.text);
        if node.operation.op == Op::Load {
            return out.extend(&text[node.detail as usize..node.end as usize]);
        }
        if node.state.intersects(State::BUILT | State::REBUILT) {
            if !self.has_locations {
                return;
            }
            // One that stands for a phi is built after all of them.
            let phi = self
                .origin(value)
                .map(|it| &self.nodes[it])
                .filter(|it| it.operation.op == Op::Phi);
            let node = phi.filter(|phi| !self.location(phi.span()).is_empty()).unwrap_or(node);
            // Many may be built before one long instruction, which is searched once for them all.
            patch.location.take_if(|(start, _)| *start != node.start);
            let (_, location) =
                patch.location.get_or_insert_with(|| (node.start, self.location(node.span())));
            if location.start < location.end {
                out.extend(b", ");
                out.extend(&text[location.clone()]);
            }
            return;
        }
        for (kind, contents) in self.attachments(node.span()) {
            let keep = match &text[kind.clone()] {
                // It was a call, and may have what only a call may.
                kind if node.state.contains(State::DISGUISED) => kind == b"!dbg",
                b"!prof" if node.state.contains(State::SWAPPED) => {
                    self.swapped_weights(contents.start, out);
                    false
                }
                b"!prof" => node.operation.op != Op::Select,
                b"!range" | b"!nonnull" | b"!noundef" | b"!nofpclass" => false,
                _ => true,
            };
            if keep {
                out.extend(b", ");
                out.extend(&text[kind.start..contents.end]);
            }
        }
    }

    /// The `!dbg` attachment of an instruction, or nothing.
    pub(crate) fn location(&self, instruction: Range<usize>) -> Range<usize> {
        let mut all = self.attachments(instruction).into_iter();
        let found = all.find(|(kind, _)| self.module.text[kind.clone()] == *b"!dbg");
        found.map_or(0..0, |(kind, contents)| kind.start..contents.end)
    }

    /// Where the kind and the contents of each attachment of an instruction are.
    pub(crate) fn attachments(
        &self,
        instruction: Range<usize>,
    ) -> SmallVec<[(Range<usize>, Range<usize>); 2]> {
        let mut found = SmallVec::new();
        let text = &self.module.text[instruction.clone()];
        let Some(first) = memchr::memchr(b'!', text) else { return found };
        // What is just `!kind !5, !kind !6` up to the end is in no string, comment or brackets.
        let mut at = instruction.start + first;
        while let kind = (at..swar::name_end(self.module.text, at + 1))
            && self.module.text[kind.end..].starts_with(b" !")
        {
            at = swar::name_end(self.module.text, kind.end + " !".len());
            found.push((kind.clone(), kind.end + 1..at));
            if at == instruction.end {
                return found;
            } else if at > instruction.end || !self.module.text[at..].starts_with(b", !") {
                break;
            }
            at += ", ".len();
        }
        found.clear();
        let mut cursor = self.module.cursor(instruction.start);
        while cursor.at < instruction.end {
            let start = cursor;
            let is_read = cursor.skip_tree().is_ok();
            let (kind, contents) = (start.at..cursor.end, cursor.at);
            if !is_read || start.byte == b'!' && cursor.skip_metadata(|_| Ok(())).is_err() {
                break;
            }
            if start.byte == b'!' {
                found.push((kind, contents..cursor.end));
            }
        }
        found
    }

    /// Writes branch weights with the two counts swapped, in place, since the node may be shared.
    fn swapped_weights(&self, at: usize, out: &mut Vec<u8>) -> Option<()> {
        let mut cursor: Cursor = self.module.metadata_node(self.module.cursor(at))?;
        let mut items = Vec::new();
        while cursor.eat(b'{') || cursor.eat(b',') {
            let start = cursor.at;
            while !matches!(cursor.byte, b',' | b'}') {
                cursor.skip_tree().ok()?;
            }
            items.push(cursor.text.get(start..cursor.end)?);
        }
        let [b"!\"branch_weights\"", .., yes, no] = &mut items[..] else { return None };
        std::mem::swap(yes, no);
        out.extend([b", !prof !{", &*items.join(&b", "[..]), b"}"].concat());
        Some(())
    }

    fn print_head(&self, value: Value, patch: &mut Patch) {
        let (node, out) = (&self.nodes[value], &mut patch.text);
        let (op, ty) = (node.operation.op, node.ty);
        let operands = &self.uses[node.operands()];
        if op == Op::Gep {
            return self.print_gep(value, operands, out);
        }
        if ty != VOID {
            self.write_value(value, out);
            out.extend(b" = ");
        }
        let keyword = match op.spelling() {
            Spelling::Instruction(keyword) => keyword,
            Spelling::Intrinsic(_) => return self.print_call(value, operands, patch),
            Spelling::None => op.name(),
        };
        out.extend(keyword.as_bytes());
        let has_no_flags = op == Op::Select && self.types.borrow().class(ty) != Kind::Float;
        flags(if has_no_flags { Flags::NONE } else { node.operation.flags }, out);
        if op.is_compare() {
            out.push(b' ');
            out.extend(node.operation.pred.name().as_bytes());
        }
        out.push(b' ');
        let Some(signature) = op.signature() else { return self.print_flow(value, operands, out) };
        self.write_typed(operands[0].value, out);
        if let ([Slot::T, Slot::T], [_, right]) = (signature.operands, operands) {
            out.extend(b", ");
            self.write_value(right.value, out);
        } else if operands.len() > 1 {
            self.print_more(&operands[1..], &signature.operands[1..], out);
        }
        if signature.result == Slot::U {
            out.extend(b" to ");
            self.write_type(ty, out);
        }
    }

    /// The operands after the first, each with its type.
    #[inline(never)]
    fn print_more(&self, operands: &[Use], slots: &[Slot], out: &mut Vec<u8>) {
        for (&Use { value: operand, .. }, slot) in operands.iter().zip(slots) {
            if matches!(slot, Slot::Immediate(_)) {
                self.path(operand).into_iter().for_each(|at| put_number(out, ", ", at as u64));
            } else {
                out.extend(b", ");
                self.write_typed(operand, out);
            }
        }
    }

    /// The operands of a phi, a load, a branch or a switch.
    #[inline(never)]
    fn print_flow(&self, value: Value, operands: &[Use], out: &mut Vec<u8>) {
        let node = &self.nodes[value];
        if node.operation.op == Op::Phi {
            self.write_type(node.ty, out);
            for (index, operand) in operands.iter().enumerate() {
                put_start(out, b",", usize::from(index > 0));
                out.extend(b" [ ");
                self.write_value(operand.value, out);
                self.write_block(", ", self.edges[node.detail as usize + index], out);
                out.extend(b" ]");
            }
            return;
        }
        if node.operation.op == Op::Load {
            self.write_type(node.ty, out);
            out.extend(b", ");
            return self.write_typed(operands[0].value, out);
        }
        let successors = self.successors(Block(node.block));
        self.write_typed(operands[0].value, out);
        self.write_block(", label ", successors[0], out);
        if node.operation.op == Op::Branch {
            return self.write_block(", label ", successors[1], out);
        }
        out.extend(b" [");
        for (case, &block) in operands.iter().zip(successors).skip(1) {
            self.new_line(node.start as usize, out);
            out.extend(b"  ");
            self.write_typed(case.value, out);
            self.write_block(", label ", block, out);
        }
        self.new_line(node.start as usize, out);
        out.push(b']');
    }

    #[inline(never)]
    fn print_call(&self, value: Value, operands: &[Use], patch: &mut Patch) {
        let (node, out) = (&self.nodes[value], &mut patch.text);
        let (op, ty) = (node.operation.op, node.ty);
        let name =
            op.intrinsic_name(ty, self.ty(operands[op.naming_operand()].value)).unwrap_or_default();
        out.extend(b"call");
        flags(node.operation.flags, out);
        put(out, format_args!(" {} @{name}(", node.ty));
        for (index, operand) in operands.iter().enumerate() {
            out.extend(if index == 0 { "" } else { ", " }.as_bytes());
            self.write_typed(operand.value, out);
        }
        out.extend(
            if self.traits.contains(Traits::STRICT_FP) { ") strictfp" } else { ")" }.bytes(),
        );
        if self.module.global_names.text(name.as_bytes()).is_none() {
            let types: Vec<String> =
                operands.iter().map(|it| self.ty(it.value).to_string()).collect();
            let declaration = format!("declare {} @{name}({})", node.ty, types.join(", "));
            patch.intrinsics.push((name, declaration));
        }
    }

    /// Writes `base + index * scale + offset`. What one `getelementptr` cannot say is computed
    /// first, by the very steps that define the operation.
    #[inline(never)]
    fn print_gep(&self, gep: Value, operands: &[Use], out: &mut Vec<u8>) {
        let Some(operands) = operands.first_chunk() else { return };
        let [base, index, scale, offset] = operands.map(|operand| operand.value);
        let step = self.one_step([index, scale, offset]);
        let computed =
            step.is_none().then(|| self.print_distance(gep, [index, scale, offset], out));
        let (amount, stride) = step.unwrap_or((index, 1));
        self.write_value(gep, out);
        out.extend(b" = getelementptr");
        flags(self.nodes[gep].operation.flags, out);
        if stride == 1 {
            out.extend(b" i8, ");
        } else {
            put_number(out, " [", stride);
            out.extend(b" x i8], ");
        }
        self.write_typed(base, out);
        out.extend(b", ");
        match computed {
            Some(computed) => out.extend(computed),
            None => self.write_typed(amount, out),
        }
    }

    /// The index and the stride of the one `getelementptr` that goes this far, if there is one.
    pub(crate) fn one_step(&self, [index, scale, offset]: [Value; 3]) -> Option<(Value, u64)> {
        match (self.bits(index), self.signed(scale), self.bits(offset)) {
            (Some(0), _, Some(0)) => Some((index, 1)),
            (Some(0), ..) => Some((offset, 1)),
            (_, Some(size @ 0..0x1_0000_0000), Some(0)) => Some((index, size as u64)),
            _ => None,
        }
    }

    pub(super) fn signed(&self, value: Value) -> Option<i128> {
        self.bits(value).map(|bits| Const::new(self.ty(value), bits).signed())
    }

    /// Writes the instructions for `index * scale + offset`, and gives the result with its type.
    #[cold]
    fn print_distance(&self, gep: Value, parts: [Value; 3], out: &mut Vec<u8>) -> Vec<u8> {
        let ([index, scale, offset], node) = (parts, &self.nodes[gep]);
        let (word, mut amount) =
            (Type::int(node.ty.width()).with_lanes(self.ty(index).lanes()), Vec::new());
        let mut wrap = node.operation.flags & Flags::NUW;
        wrap.set(Flags::NSW, node.operation.flags.intersects(Flags::NUSW | Flags::INBOUNDS));
        self.write_typed(index, &mut amount);
        let mut step = |keyword: &str, flags: Flags, operand: Option<Value>| {
            let mut name = format!("{FRESH}{keyword}.{}", gep.0);
            while self.locals.text(name.as_bytes()).is_some() {
                name.push('_');
            }
            put(out, format_args!("%{name} = {keyword}{flags} "));
            out.extend(std::mem::replace(&mut amount, format!("{word} %{name}").into()));
            match operand {
                Some(operand) => {
                    out.extend(b", ");
                    self.write_constant(word, self.lanes_of(operand), out);
                }
                None => put(out, format_args!(" to {word}")),
            }
            self.new_line(node.start as usize, out);
        };
        match self.ty(index).width().cmp(&word.width()) {
            std::cmp::Ordering::Less => step("sext", Flags::NONE, None),
            std::cmp::Ordering::Greater => step("trunc", wrap, None),
            std::cmp::Ordering::Equal => {}
        }
        if self.signed(scale) != Some(1) {
            step("mul", wrap, Some(scale));
        }
        if self.signed(offset) != Some(0) {
            step("add", wrap, Some(offset));
        }
        amount
    }
}
