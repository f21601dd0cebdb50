//! A function's header, its blocks and its names.

use rules_dsl::rule::Span;
use rustc_hash::FxHashMap;

use super::lex::{Lexer, bare};
use super::module::starts_item;
use super::{
    Block, Flow, Function, Kind, Module, Promises, Result, Signature, Ty, Value, invalid, known,
    refuse,
};

/// The local names of a function, numbered as they are first seen.
#[derive(Default)]
pub struct Names {
    places: FxHashMap<String, usize>,
    values: Vec<Local>,
    labels: FxHashMap<String, (usize, Span)>,
    /// The number of the next value or block that has no name.
    next: u64,
}

struct Local {
    name: String,
    ty: Ty,
    first_seen: Span,
    is_defined: bool,
}

impl Names {
    pub fn value(&mut self, name: &str, ty: &Ty, span: Span) -> Result<usize> {
        let Some(&place) = self.places.get(name) else {
            self.places.insert(name.into(), self.values.len());
            self.values.push(Local {
                name: name.into(),
                ty: ty.clone(),
                first_seen: span,
                is_defined: false,
            });
            return Ok(self.values.len() - 1);
        };
        match &self.values[place].ty {
            other if other == ty => Ok(place),
            other => {
                invalid(span, format!("`%{name}` has type {other} in one place, and {ty} here"))
            }
        }
    }

    pub fn label(&mut self, lexer: &mut Lexer<'_>) -> Result<usize> {
        if !lexer.token.starts_with('%') {
            return lexer.expected("a block");
        }
        let span = lexer.span();
        Ok(self.block(bare(lexer.take()).into(), span))
    }

    fn block(&mut self, name: String, span: Span) -> usize {
        let count = self.labels.len();
        self.labels.entry(name).or_insert((count, span)).0
    }

    fn named(&mut self, written: Option<&str>) -> String {
        let name = written.map_or_else(|| self.next.to_string(), |it| bare(it).into());
        if let Ok(number) = name.parse::<u64>() {
            self.next = number.saturating_add(1);
        }
        name
    }

    fn define(&mut self, written: Option<&str>, ty: &Ty, span: Span) -> Result<usize> {
        let name = self.named(written);
        let place = self.value(&name, ty, span.clone())?;
        match std::mem::replace(&mut self.values[place].is_defined, true) {
            true => invalid(span, format!("`%{name}` is defined twice")),
            false => Ok(place),
        }
    }
}

impl<'m> Module<'m> {
    /// Reads from `define` or `declare` to any body. Also gives the function's name and its arguments'.
    pub(super) fn header(&self, lexer: &mut Lexer<'m>) -> Result<(Signature<'m>, Span, Names)> {
        let (is_definition, mut names) = (lexer.take() == "define", Names::default());
        while lexer.token.starts_with('!') {
            lexer.take();
            lexer.metadata()?;
        }
        let promises = self.promises(lexer)?;
        let (result, name) = ((self.ty(lexer)?, promises), lexer.span());
        result.1.suit(&result.0, name.clone())?;
        lexer.take();
        lexer.expect("(")?;
        let parameters = lexer.list(")", |lexer| -> Result<Option<(Ty, Promises)>> {
            if lexer.eat("...") {
                return Ok(None);
            }
            let (start, ty, promises) = (lexer.at, self.ty(lexer)?, self.promises(lexer)?);
            let written = lexer.token.starts_with('%').then(|| lexer.take());
            promises.suit(&ty, start..lexer.end)?;
            names.define(written, &ty, start..lexer.end)?;
            Ok(Some((ty, promises)))
        })?;
        let (variadic, mut attributes) = (parameters.iter().position(Option::is_none), Vec::new());
        self.attributes(
            lexer,
            if is_definition { |it| it.token == "{" } else { starts_item },
            &mut attributes,
        )?;
        let parameters = parameters.into_iter().flatten().collect();
        Ok((Signature { result, parameters, variadic, attributes }, name, names))
    }

    pub fn function(&'m self, name: &str) -> Result<Function<'m>> {
        let Some(mut lexer) = self.start_of(name) else {
            return invalid(0..0, format!("there is no `@{name}`"));
        };
        let (signature, name, mut names) = self.header(&mut lexer)?;
        if let Some(strange) = signature.attributes.iter().find(|it| !it.is_known()) {
            return refuse(strange.span.clone(), format_args!("`{}`", strange.text));
        }
        lexer.expect("{")?;
        // Blocks are numbered in the order of the text once all have been seen.
        let (mut blocks, mut places) = (Vec::new(), FxHashMap::default());
        while blocks.is_empty() || !lexer.eat("}") {
            let span = lexer.span();
            let written = (lexer.peek() == ":").then(|| [lexer.take(), lexer.take()][0]);
            let name = names.named(written);
            if places.insert(names.block(name.clone(), span.clone()), blocks.len()).is_some() {
                return invalid(span, format!("`%{name}` is defined twice"));
            }
            blocks.push(self.block(&mut lexer, &mut names, name, &signature.result.0)?);
        }
        if let Some(local) = names.values.iter().find(|it| !it.is_defined) {
            return invalid(local.first_seen.clone(), format!("`%{}` is not defined", local.name));
        }
        let missing = names.labels.iter().filter(|it| !places.contains_key(&it.1.0));
        if let Some((name, (_, span))) = missing.min_by_key(|it| it.1.0) {
            return invalid(span.clone(), format!("there is no block `%{name}`"));
        }
        for block in &mut blocks {
            let sources = block.insts.iter_mut().filter_map(|inst| match &mut inst.kind {
                Kind::Phi(_, sources) => Some(sources),
                _ => None,
            });
            sources.flatten().chain(&mut block.successors).for_each(|label| *label = places[label]);
        }
        let locals = names.values.into_iter().map(|it| it.name).collect();
        let flow = Flow::new(blocks.iter().map(|it| it.successors.clone()).collect());
        let function = Function { module: self, name, signature, locals, blocks, flow };
        check_uses(&function).map(|()| function)
    }

    fn block(
        &self,
        lexer: &mut Lexer<'m>,
        names: &mut Names,
        name: String,
        result: &Ty,
    ) -> Result<Block<'m>> {
        let mut block = Block { name, ..Block::default() };
        loop {
            if lexer.token.starts_with("#dbg_") {
                lexer.take();
                lexer.tree()?;
                continue;
            }
            let start = lexer.at;
            let written = lexer.token.starts_with('%').then(|| lexer.take());
            if written.is_some() {
                lexer.expect("=")?;
            }
            let ends = matches!(
                lexer.token,
                "ret" | "br" | "switch" | "unreachable" | "invoke" | "resume" | "indirectbr"
            );
            let mut inst = self.instruction(lexer, names, &mut block.successors)?;
            inst.span = start..lexer.end;
            while lexer.eat(",") {
                let (span, kind) = (lexer.span(), lexer.metadata()?);
                let contents = lexer.metadata()?;
                inst.metadata.retain(|earlier| earlier.0 != kind);
                match kind {
                    _ if known::ATTACHMENTS.has(kind) => inst.metadata.push((kind, contents)),
                    _ if known::REMARKS.has(kind) => {}
                    _ => return refuse(span, format_args!("the metadata `{kind}`")),
                }
            }
            if inst.ty != Ty::Void {
                inst.result = Some(names.define(written, &inst.ty, inst.span.clone())?);
            }
            if inst.kind == Kind::Return
                && inst.operands.first().map_or(&Ty::Void, |it| &it.ty) != result
            {
                return invalid(inst.span, format!("the function returns {result}"));
            }
            let is_phi = |kind: &Kind<'_>| matches!(kind, Kind::Phi(..));
            if is_phi(&inst.kind) && block.insts.last().is_some_and(|it| !is_phi(&it.kind)) {
                return invalid(inst.span, "the phis of a block must come first");
            }
            if !inst.callee().is_some_and(|name| name.starts_with("llvm.dbg.")) || ends {
                block.insts.push(inst);
            }
            if ends {
                return Ok(block);
            }
        }
    }
}

/// Fails unless each value is defined on every way to its uses, and each phi has a value for each way in.
fn check_uses(function: &Function<'_>) -> Result<()> {
    let flow = &function.flow;
    if !flow.predecessors[0].is_empty() {
        return invalid(function.name.clone(), "the first block cannot be branched to");
    }
    let mut homes = vec![None; function.locals.len()];
    for (block, body) in function.blocks.iter().enumerate() {
        for (at, inst) in body.insts.iter().enumerate() {
            inst.result.into_iter().for_each(|local| homes[local] = Some((block, at)));
        }
    }
    for &block in &flow.order {
        for (at, inst) in function.blocks[block].insts.iter().enumerate() {
            let mut uses: Vec<_> =
                inst.operands.iter().map(|operand| (operand, block, at)).collect();
            if matches!(inst.kind, Kind::Phi(..)) {
                let incoming = flow.predecessors[block]
                    .iter()
                    .map(|&it| Some((inst.incoming(it)?, it, usize::MAX)));
                let Some(incoming) = incoming.collect() else {
                    return invalid(
                        inst.span.clone(),
                        "this phi lacks a value for one way into its block",
                    );
                };
                uses = incoming;
            }
            for (operand, block, at) in uses {
                if let Value::Local(local) = operand.value
                    && let Some((home, place)) = homes[local]
                    && !(if home == block { place < at } else { flow.dominates(home, block) })
                {
                    let name = &function.locals[local];
                    return invalid(
                        inst.span.clone(),
                        format!("`%{name}` is not defined on every way here"),
                    );
                }
            }
        }
    }
    Ok(())
}
