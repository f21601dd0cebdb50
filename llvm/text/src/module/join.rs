//! Scanning a module in parts, on several threads, and joining what they find.
//!
//! Where a part starts is a guess. It is believed only if the part before ends at just that place,
//! so the module and the error are those of one pass from the top.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memchr::{memchr, memchr_iter};

use super::scan::{Part, Table};
use super::{Definition, Module, intrinsic, undefined};
use crate::cursor::Cursor;
use crate::data_layout::DataLayout;
use crate::error::{Parsed, fault};
use crate::names::{Name, Names};
use crate::threads;

/// Metadata takes longer than as many bytes of functions, so threads need parts to spare. But each
/// wrong guess may cost a pass over the rest of the text.
const MAX_PARTS: usize = 16;
/// Fewer bytes than this are not worth a part.
const SHORTEST_PART: usize = 1 << 16;

/// The module, and where the lists of `!llvm.module.flags` start.
pub(crate) fn index(text: &[u8], jobs: usize) -> Parsed<(Module<'_>, Vec<usize>)> {
    if text.starts_with(b"BC\xc0\xde") || text.starts_with(b"\xde\xc0\x17\x0b") {
        return fault(0, "this is LLVM bitcode, not text: convert it with `llvm-dis`");
    }
    if text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff") {
        return fault(0, "this is UTF-16: save it as UTF-8");
    }
    if text.len() >= (u32::MAX - 64) as usize {
        return fault(0, "the input is larger than 4 GiB");
    }
    let count = if jobs > 1 { (text.len() / SHORTEST_PART).clamp(1, MAX_PARTS) } else { 1 };
    let spans = guess_spans(text, count);
    let (found, next) =
        (Vec::from_iter(spans.iter().map(|_| OnceLock::new())), AtomicUsize::new(0));
    threads::run(jobs.min(spans.len()), || {
        while let index = next.fetch_add(1, Relaxed)
            && let Some(span) = spans.get(index)
        {
            found[index].get_or_init(|| Part::scan(text, span.clone(), |_| ()));
        }
    });
    let (mut module, mut parts, mut at) = (Module::empty(text)?, Vec::new(), 0);
    let total = |count: fn(&Part) -> usize| found.iter().filter_map(OnceLock::get).map(count).sum();
    module.global_names.reserve(total(|part| part.globals.len()), 0);
    module.metadata.reserve(0, total(|part| part.nodes.len()));
    module.globals.reserve(total(|part| part.globals.len()));
    for (span, part) in spans.into_iter().zip(found) {
        let part = part.into_inner().filter(|_| span.start == at);
        let mut part = part.unwrap_or_else(|| Part::scan(text, at..span.end, |_| ()));
        module.take_in(&mut part)?;
        at = part.end;
        parts.push(part);
    }
    module.check_references(&parts)?;
    for (global, group) in parts.iter().flat_map(|part| &part.group_uses) {
        module.globals[*global].traits = module.globals[*global].traits.with(module.group(group));
    }
    let stated = parts.iter().rev().find_map(|part| part.layout.as_ref());
    let triple = parts.iter().rev().find_map(|part| part.triple.as_deref()).unwrap_or("");
    let at = stated.map_or(0, |stated| stated.0);
    module.layout = layout(at, stated.map(|stated| &*stated.1), triple)?;
    Ok((module, parts.into_iter().flat_map(|part| part.flag_lists).collect()))
}

fn layout(at: usize, stated: Option<&str>, triple: &str) -> Parsed<DataLayout> {
    DataLayout::new(stated, triple).map_or_else(|| fault(at, "this data layout is malformed"), Ok)
}

/// Up to `count` stretches that cover the text, each from a line that looks like a new entity.
fn guess_spans(text: &[u8], count: usize) -> Vec<Range<usize>> {
    let length = text.len() / count;
    let start_in = |part: usize| {
        let stretch = &text[part * length..][..length];
        let starts = |&line: &usize| {
            matches!(stretch[line..], [b'@' | b'!', ..]) || stretch[line..].starts_with(b"define ")
        };
        Some(part * length + memchr_iter(b'\n', stretch).map(|end| end + 1).find(starts)?)
    };
    let bounds = [0].into_iter().chain((1..count).filter_map(start_in)).chain([text.len()]);
    Vec::from_iter(bounds).windows(2).map(|pair| pair[0]..pair[1]).collect()
}

impl<'a> Module<'a> {
    fn empty(text: &'a [u8]) -> Parsed<Module<'a>> {
        let is_crlf = memchr(b'\n', text).is_some_and(|end| text[..end].ends_with(b"\r"));
        Ok(Module {
            text,
            layout: layout(0, None, "")?,
            globals: Vec::new(),
            global_names: Names::new(text.len()),
            named_types: Vec::new(),
            type_names: Names::new(text.len()),
            metadata: Names::new(text.len()),
            groups: Names::new(text.len()),
            definitions: Vec::new(),
            use_orders: Vec::new(),
            has_impostors: false,
            newline: if is_crlf { "\r\n" } else { "\n" },
        })
    }

    /// Adds what the next part defines, or gives its first error.
    fn take_in(&mut self, part: &mut Part<'a>) -> Parsed<()> {
        let (globals, types) = (self.globals.len() as u32, self.named_types.len() as u32);
        let node = part
            .nodes
            .iter()
            .find(|node| !self.metadata.insert_new(Name::Number(node.number), node.contents));
        let name = part.names.drain(..).find_map(|(table, name, index, at)| {
            let is_new = match table {
                Table::Globals => self.global_names.insert_new(name, globals + index),
                Table::Types => self.type_names.insert_new(name, types + index),
                Table::Metadata => self.metadata.insert_new(name, index),
            };
            (!is_new).then_some(at)
        });
        if let Some(at) = node.map(|node| node.start).into_iter().chain(name).min() {
            let name = self.cursor(at as usize).spelling();
            return fault(at as usize, format!("`{name}` is defined twice"));
        }
        part.fault.take().map_or(Ok(()), Err)?;
        // As in LLVM, a group that is defined again loses what it had.
        for (name, traits) in part.groups.drain(..) {
            self.groups.insert(name, traits.bits());
        }
        part.group_uses.iter_mut().for_each(|(global, _)| *global += globals as usize);
        let moved = |it: &Definition| Definition { global: globals + it.global, ..*it };
        self.definitions.extend(part.definitions.iter().map(moved));
        self.globals.append(&mut part.globals);
        self.named_types.append(&mut part.named_types);
        self.use_orders.append(&mut part.use_orders);
        Ok(())
    }

    fn check_references(&self, parts: &[Part]) -> Parsed<()> {
        let global = (parts.iter().flat_map(|part| &part.global_uses))
            .find(|(name, _)| self.global_names.get(name).is_none() && intrinsic(name).is_none());
        // LLVM numbers nodes with no gap, and then only the highest number is in doubt.
        let count = parts.iter().map(|part| part.nodes.len()).sum::<usize>();
        let is_gapless = parts.iter().all(|part| (part.highest_node as usize) < count);
        let is_missing = |&&at: &&u32| {
            let (number, _) = Cursor::new(self.text, at as usize).digits(at as usize + 1);
            self.metadata.number(number as u32).is_none()
        };
        let node =
            parts.iter().filter(|_| !is_gapless).flat_map(|part| &part.node_uses).find(is_missing);
        match global.map(|(_, at)| at).into_iter().chain(node).min() {
            Some(&at) => undefined(&self.cursor(at as usize)),
            None => Ok(()),
        }
    }
}
