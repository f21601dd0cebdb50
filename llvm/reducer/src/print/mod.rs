//! Writing a function again with parts taken out.
//!
//! An edge into a removed block goes on to a block that it could reach through removed ones. Every
//! new path is thus an old path, so what dominated a use still does.

mod inline;

use std::collections::VecDeque;
use std::fmt::Write;

use llvm_text::Value;
use ops::Const;
use ops::{Block, Host};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body::{Body, is_plain, zero};
use crate::source::Source;
use crate::text::{Edit, Span};
use inline::Guest;

/// What to take out of one function.
#[derive(Default)]
pub(crate) struct Plan {
    /// Instructions and arguments.
    pub values: FxHashSet<Value>,
    /// Whether a removed result that is still used becomes null, even where it could be an argument.
    pub prefers_constants: bool,
    /// What stands in for some of the removed instructions.
    pub stand_ins: FxHashMap<Value, Value>,
    /// The values of others.
    pub constants: FxHashMap<Value, Const>,
    /// Calls, each with the index of the body that takes its place.
    pub inlined: FxHashMap<Value, usize>,
    pub blocks: FxHashSet<Block>,
    /// Those of the removed blocks whose instructions move to the end of their only predecessor.
    pub hoisted: FxHashSet<Block>,
    /// A block, and the index of one of its successors.
    pub edges: FxHashSet<(Block, usize)>,
    /// Blocks to append to their only predecessor, or to the block whose sequel they are.
    pub merged: FxHashSet<Block>,
    /// For a block that leads nowhere, one of the `merged` to take the place of its terminator.
    pub sequels: FxHashMap<Block, Block>,
    pub exit: Option<Exit>,
    /// Further edits within instructions.
    pub edits: Vec<Edit>,
}

/// A new return, at the end of a block whose terminator is removed.
#[derive(Clone, Copy)]
pub(crate) struct Exit {
    pub block: Block,
    /// What is returned, and gives the function its type. Otherwise it is a null value.
    pub result: Option<Value>,
}

/// Where an edge now leads, and the block through which it used to get there.
type Route = Option<(Block, Block)>;

struct Printer<'p, 'a> {
    source: &'p Source<'a>,
    body: &'p Body<'a>,
    plan: Plan,
    routes: FxHashMap<Block, Vec<Route>>,
    /// For each block, the predecessor and the old predecessor of each edge into it.
    entries: FxHashMap<Block, Vec<(Block, Block)>>,
    /// The block that each one is written as a part of.
    heads: FxHashMap<Block, Block>,
    taken_names: FxHashSet<String>,
    new_arguments: Vec<Value>,
    /// For each call that is inlined, its guest's stem.
    stems: FxHashMap<Value, String>,
    /// Set if this function is being written inside another.
    guest: Option<Guest>,
}

pub(crate) fn print<'a>(source: &Source<'a>, body: &Body<'a>, plan: Plan) -> String {
    Printer::new(source, body, plan).function()
}

impl<'p, 'a> Printer<'p, 'a> {
    fn new(source: &'p Source<'a>, body: &'p Body<'a>, plan: Plan) -> Printer<'p, 'a> {
        let function = &body.function;
        let labels = body.blocks.iter().map(|&(block, _)| function.label(block));
        let locals = body
            .instructions()
            .filter(|&it| body.type_of(it) != "void")
            .chain(labels)
            .chain(function.arguments().iter().copied());
        let taken_names = locals.map(|value| function.spelling(value)).collect();
        let (routes, entries, heads, new_arguments, stems, guest) = Default::default();
        let mut printer = Printer {
            source,
            body,
            plan,
            routes,
            entries,
            heads,
            taken_names,
            new_arguments,
            stems,
            guest,
        };
        printer.route();
        printer.widen_removal();
        printer.choose_stems();
        printer
    }

    fn route(&mut self) {
        let body = self.body;
        for &(block, _) in body.blocks.iter().filter(|(block, _)| !self.plan.blocks.contains(block))
        {
            let is_invoke = self.is_invoke(block);
            let route = |(index, &next): (usize, &Block)| match self.plan.blocks.contains(&next) {
                _ if self.plan.edges.contains(&(block, index)) => None,
                true if is_invoke && index == 1 => None,
                true => self.way_out(next),
                false => Some((next, block)),
            };
            let mut routes: Vec<Route> =
                body.function.successors(block).iter().enumerate().map(route).collect();
            if is_invoke && routes[0].is_none() {
                routes[1] = None;
            }
            for &(next, through) in routes.iter().flatten() {
                let entries = self.entries.entry(next).or_default();
                // Edges from one block must agree on their value.
                let same = entries.last().filter(|entry| entry.0 == block).copied();
                entries.push(same.unwrap_or((block, through)));
            }
            self.routes.insert(block, routes);
        }
        for &(head, _) in body.blocks.iter().filter(|(block, _)| !self.plan.merged.contains(block))
        {
            let chain: Vec<Block> =
                std::iter::successors(Some(head), |&it| self.merged_successor(it)).collect();
            self.heads.extend(chain.into_iter().map(|block| (block, head)));
        }
    }

    fn is_invoke(&self, block: Block) -> bool {
        let function = &self.body.function;
        function.terminator(block).is_some_and(|last| function.opcode(last) == "invoke")
    }

    fn merged_successor(&self, block: Block) -> Option<Block> {
        let routed = || Some((*self.routes.get(&block)?.first()?)?.0);
        let next = self.plan.sequels.get(&block).copied().or_else(routed);
        next.filter(|next| self.plan.merged.contains(next))
    }

    /// The function's result type, if that changes.
    fn new_type(&self) -> Option<String> {
        let (function, result) = (&self.body.function, self.plan.exit?.result?);
        (function.ty(result) != function.result_type()).then(|| self.body.type_of(result))
    }

    /// A return of `value`, or else of a null value.
    fn ret(&mut self, value: Option<Value>) -> String {
        let function = &self.body.function;
        let ty = self.new_type().unwrap_or_else(|| function.type_name(function.result_type()));
        match value {
            Some(value) => format!("ret {ty} {}", self.operand(value)),
            None if ty == "void" => "ret void".to_owned(),
            None => format!("ret {ty} {}", zero(&ty)),
        }
    }

    /// The nearest remaining block that a removed one leads to, other than by unwinding.
    fn way_out(&self, start: Block) -> Route {
        let (mut queue, mut seen) = (VecDeque::from([start]), FxHashSet::from_iter([start]));
        while let Some(block) = queue.pop_front() {
            let successors = self.body.function.successors(block);
            for &next in if self.is_invoke(block) { &successors[..1] } else { successors } {
                if !self.plan.blocks.contains(&next) {
                    return Some((next, block));
                }
                if seen.insert(next) {
                    queue.push_back(next);
                }
            }
        }
        None
    }

    /// Removes too what cannot stay without the rest.
    fn widen_removal(&mut self) {
        let (body, function) = (self.body, &self.body.function);
        for (block, all) in &body.blocks {
            for &value in all {
                let is_phi = function.opcode(value) == "phi";
                if is_phi && self.plan.merged.contains(block) && self.entries.contains_key(block) {
                    self.plan.stand_ins.insert(value, function.operand(value, 0));
                }
                let is_needless = is_phi
                    && (self.plan.merged.contains(block) || !self.entries.contains_key(block));
                let is_moved = self.plan.hoisted.contains(block) && Some(&value) != all.last();
                if is_needless || self.plan.blocks.contains(block) && !is_moved {
                    self.plan.values.insert(value);
                }
            }
        }
        for value in body.instructions().filter(|&value| function.opcode(value) == "call") {
            let is_lost = |index| {
                self.plan.values.contains(&function.operand(value, index))
                    && body.is_fixed(self.source, value, index)
            };
            if (0..function.operand_count(value)).any(is_lost) {
                self.plan.values.insert(value);
            }
        }
    }

    /// Numbered values get names, since numbers must rise through the text.
    fn name(&self, value: Value) -> String {
        let mut name = self.body.function.spelling(value);
        if name.starts_with('%')
            && name[1..].starts_with(|c: char| c.is_ascii_digit())
            && self.body.type_of(value) != "label"
        {
            name.insert(1, 'v');
            while self.taken_names.contains(&name) {
                name.push('_');
            }
        }
        if let Some(guest) = self.guest.as_ref().filter(|_| name.starts_with('%')) {
            guest.rename(&mut name);
        }
        name
    }

    fn label(&self, block: Block) -> String {
        self.name(self.body.function.label(self.heads[&block]))
    }

    fn operand(&mut self, mut value: Value) -> String {
        while let Some(&other) = self.plan.stand_ins.get(&value) {
            value = other;
        }
        if let Some(constant) = self.plan.constants.get(&value) {
            return constant.to_string();
        }
        if let Some(argument) = self.guest.as_ref().and_then(|it| it.arguments.get(&value)) {
            return argument.clone();
        }
        if self.plan.values.contains(&value) {
            let ty = self.body.type_of(value);
            let is_argument = !self.body.function.operation(value).op.is_instruction();
            if is_argument
                || self.plan.prefers_constants
                || !self.body.has_free_signature
                || !is_plain(&ty)
            {
                return zero(&ty).to_owned();
            }
            self.new_arguments.push(value);
        }
        self.name(value)
    }

    /// `span` of the text, with the operands of `user` and all mentions brought up to date.
    fn stretch(&mut self, span: Span, user: Option<Value>) -> String {
        let function = &self.body.function;
        let mut edits: Vec<Edit> =
            self.plan.edits.iter().filter(|edit| span.contains(&edit.0.start)).cloned().collect();
        for (user, index) in user
            .into_iter()
            .flat_map(|user| (0..function.operand_count(user)).map(move |index| (user, index)))
        {
            if let Some(place) =
                function.operand_span(user, index).filter(|it| self.source.at(it).starts_with('%'))
            {
                let gap =
                    if self.source.text[..place.start].ends_with([' ', '(']) { "" } else { " " };
                edits.push((place, gap.to_owned() + &self.operand(function.operand(user, index))));
            }
        }
        let mentions = &function.mentions()
            [function.mentions().partition_point(|it| it.0.start < span.start)..];
        for (place, value) in mentions.iter().take_while(|it| it.0.start < span.end) {
            let is_gone = self.plan.values.contains(value);
            edits.push((
                place.clone(),
                if is_gone { " poison".to_owned() } else { self.name(*value) },
            ));
        }
        self.source.splice(span, &edits)
    }

    fn blocks(&mut self) -> String {
        let body = self.body;
        let mut text = String::new();
        for &(head, _) in &body.blocks {
            if self.plan.blocks.contains(&head) || self.plan.merged.contains(&head) {
                continue;
            }
            let label = self.label(head);
            if head != Block(0)
                || !self.stems.is_empty()
                || self.routes.len() > 1 + self.plan.merged.len()
                || !label[1..].starts_with(char::is_numeric)
            {
                let _ = writeln!(text, "{}:", &label[1..]);
            }
            let mut next = Some(head);
            while let Some(block) = next {
                next = self.merged_successor(block);
                let Some((last, inner)) = body.contents(block).split_last() else { continue };
                let successors = body.function.successors(block).iter();
                let hoisted = successors.filter(|it| self.plan.hoisted.contains(it));
                let hoisted = hoisted.flat_map(|&it| body.contents(it));
                let all = inner.iter().chain(hoisted).chain(next.is_none().then_some(last));
                let all: Vec<_> = all.filter(|it| !self.plan.values.contains(it)).collect();
                all.into_iter().for_each(|&value| self.instruction(block, value, &mut text));
                if let Some(exit) = self.plan.exit.filter(|exit| exit.block == block) {
                    let _ = writeln!(text, "  {}", self.ret(exit.result));
                }
            }
        }
        text
    }

    fn function(&mut self) -> String {
        let (source, body, text) = (self.source, self.body, self.blocks());
        let (entity, header) = (&source.entities[body.entity], source.header(body.entity));
        let items = source.items(&header.parameters);
        let mut parameters = Vec::new();
        for (item, &argument) in items.iter().zip(body.function.arguments()) {
            let is_named = item.len() > 1 && source.at(&item[item.len() - 1]).starts_with('%');
            let ty = source.at(&(item[0].start..item[item.len() - 1 - usize::from(is_named)].end));
            let ty =
                if self.plan.exit.is_some() { ty.replace(" returned", "") } else { ty.to_owned() };
            parameters.extend(
                (!self.plan.values.contains(&argument))
                    .then(|| format!("{ty} {}", self.name(argument))),
            );
        }
        self.new_arguments.sort();
        self.new_arguments.dedup();
        parameters.extend(
            self.new_arguments.iter().map(|&it| format!("{} {}", body.type_of(it), self.name(it))),
        );
        parameters
            .extend((items.len() > body.function.arguments().len()).then(|| "...".to_owned()));
        let start = match self.new_type() {
            Some(ty) => format!("define {ty} {}", source.at(&entity.name)),
            None => source.at(&(entity.span.start..entity.name.end)).to_owned(),
        };
        let rest = source
            .at(&(header.parameters.end..header.after.last().unwrap_or(&header.parameters).end));
        format!("{start}({}){rest} {{\n{text}}}", parameters.join(", "))
    }

    fn instruction(&mut self, block: Block, value: Value, out: &mut String) {
        let (body, function) = (self.body, &self.body.function);
        if let Some(&callee) = self.plan.inlined.get(&value) {
            return self.inline(value, callee, out);
        }
        let is_phi = function.opcode(value) == "phi";
        for record in function.record_spans(value) {
            let _ = writeln!(out, "    {}", self.stretch(record, None));
        }
        let mut old = function.successors(block).iter().zip(&self.routes[&block]);
        let is_rerouted = function.opcode(value) == "ret" && self.new_type().is_some()
            || old.any(|(&next, route)| self.guest.is_some() || *route != Some((next, block)));
        let text = match value {
            _ if is_phi => self.phi(block, value),
            _ if let Some(branch) = self.leave(block, value) => branch,
            _ if is_rerouted && Some(value) == function.terminator(block) => {
                self.terminator(block, value)
            }
            _ => self.stretch(function.span(value), Some(value)),
        };
        let _ = match body.type_of(value).as_str() {
            "void" => writeln!(out, "  {text}"),
            _ => writeln!(out, "  {} = {text}", self.name(value)),
        };
    }

    fn phi(&mut self, block: Block, phi: Value) -> String {
        let function = &self.body.function;
        let incoming = function.incoming_blocks(phi).iter().enumerate();
        let values: FxHashMap<Block, Value> =
            incoming.map(|(index, &from)| (from, function.operand(phi, index))).collect();
        let edges = self.entries[&block].clone();
        let entry = |(from, through)| {
            let value =
                values.get(&through).map_or("poison".to_owned(), |&value| self.operand(value));
            format!("[ {value}, {} ]", self.last_label(from))
        };
        let entries: Vec<String> = edges.into_iter().map(entry).collect();
        format!(
            "phi{} {} {}",
            function.operation(phi).flags,
            self.body.type_of(phi),
            entries.join(", ")
        )
    }

    fn terminator(&mut self, block: Block, last: Value) -> String {
        let (source, body, function) = (self.source, self.body, &self.body.function);
        let labels: Vec<Option<String>> =
            self.routes[&block].iter().map(|it| it.map(|(next, _)| self.label(next))).collect();
        let remaining: Vec<&String> = labels.iter().flatten().collect();
        // `unreachable` would let an optimiser drop all that comes before it.
        let simplest =
            remaining.first().map_or_else(|| self.ret(None), |label| format!("br label {label}"));
        match (function.opcode(last), &remaining[..]) {
            ("invoke", _) => {
                let span = function.span(last);
                let to = source
                    .trees(&span)
                    .into_iter()
                    .find(|it| source.at(it) == "to")
                    .map_or(span.end, |it| it.start);
                let call = self.stretch(span.start + "invoke".len()..to, Some(last));
                let mut attachments = function.attachment_spans(last).into_iter();
                let place = attachments.find(|(kind, _)| source.at(kind) == "!dbg");
                let place =
                    place.map_or(String::new(), |(_, node)| format!(", !dbg {}", source.at(&node)));
                match &remaining[..] {
                    [normal, unwind] => {
                        format!("invoke{call}to label {normal} unwind label {unwind}{place}")
                    }
                    _ => format!("call{}{place}\n  {simplest}", call.trim_end()),
                }
            }
            ("br", [yes, no]) => format!(
                "br i1 {}, label {yes}, label {no}",
                self.operand(function.operand(last, 0))
            ),
            ("indirectbr", [_, _, ..]) => {
                let address = function.operand(last, 0);
                let list: Vec<String> =
                    remaining.iter().map(|label| format!("label {label}")).collect();
                format!(
                    "indirectbr {} {}, [{}]",
                    body.type_of(address),
                    self.operand(address),
                    list.join(", ")
                )
            }
            ("switch", [default, _, ..]) => {
                let (ty, on) = (
                    body.type_of(function.operand(last, 0)),
                    self.operand(function.operand(last, 0)),
                );
                let cases = labels
                    .iter()
                    .enumerate()
                    .filter_map(|(index, label)| Some((index, label.as_ref()?)))
                    .skip(1);
                let case = |(index, label)| {
                    format!(
                        "    {ty} {}, label {label}\n",
                        function.spelling(function.operand(last, index))
                    )
                };
                format!(
                    "switch {ty} {on}, label {default} [\n{}  ]",
                    cases.map(case).collect::<String>()
                )
            }
            _ => simplest,
        }
    }
}
