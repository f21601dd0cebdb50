//! Writing one function's blocks in the place of a call in another.

use std::fmt::Write;

use llvm_text::Value;
use ops::{Block, Host};
use rustc_hash::FxHashMap;

use super::{Plan, Printer};

/// What a function needs to be written inside another.
pub(super) struct Guest {
    /// What its names start with, and the label at which the caller goes on.
    pub stem: String,
    pub arguments: FxHashMap<Value, String>,
    /// The entries of the phi that takes the call's place.
    returns: Vec<String>,
}

impl Guest {
    pub fn rename(&self, name: &mut String) {
        name.insert_str(1 + usize::from(name.starts_with("%\"")), &format!("{}.", self.stem));
    }
}

impl Printer<'_, '_> {
    /// Gives each call that is inlined a stem with which no name starts.
    pub(super) fn choose_stems(&mut self) {
        let is_free = |stem: &String| {
            self.taken_names.iter().all(|it| !it.trim_start_matches(['%', '"']).starts_with(stem))
        };
        let calls = self.body.instructions().filter(|call| self.plan.inlined.contains_key(call));
        self.stems = calls.zip((0..).map(|number| format!("in{number}")).filter(is_free)).collect();
    }

    /// The label of the block that ends with the terminator of `block`.
    pub(super) fn last_label(&self, block: Block) -> String {
        let calls = if self.stems.is_empty() { &[] } else { self.body.contents(block) };
        let last = calls.iter().rev().find_map(|call| self.stems.get(call));
        last.map_or_else(|| self.label(block), |stem| format!("%{stem}"))
    }

    /// Writes the body with index `callee` for `call`.
    pub(super) fn inline(&mut self, call: Value, callee: usize, out: &mut String) {
        let (body, callee, stem) =
            (self.body, &self.source.bodies()[callee], self.stems[&call].clone());
        let parameters = callee.function.arguments().iter().enumerate();
        let arguments =
            parameters.map(|(index, &it)| (it, self.operand(body.function.operand(call, index))));
        let guest =
            Guest { stem: stem.clone(), arguments: arguments.collect(), returns: Vec::new() };
        let mut inner = Printer::new(self.source, callee, Plan::default());
        inner.guest = Some(guest);
        let _ = write!(out, "  br label {}\n{}{stem}:\n", inner.label(Block(0)), inner.blocks());
        let returns = inner.guest.map(|guest| guest.returns).unwrap_or_default();
        if !returns.is_empty() {
            let (name, ty) = (self.name(call), body.type_of(call));
            let _ = writeln!(out, "  {name} = phi {ty} {}", returns.join(", "));
        }
    }

    /// The branch that takes the place of a guest's `ret`.
    pub(super) fn leave(&mut self, block: Block, ret: Value) -> Option<String> {
        let function = &self.body.function;
        let stem = self.guest.as_ref().filter(|_| function.opcode(ret) == "ret")?.stem.clone();
        if function.operand_count(ret) > 0 {
            let entry =
                format!("[ {}, {} ]", self.operand(function.operand(ret, 0)), self.label(block));
            self.guest.as_mut()?.returns.push(entry);
        }
        Some(format!("br label %{stem}"))
    }
}
