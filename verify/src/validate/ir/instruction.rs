//! Instructions.

use ops::{Flags, Op, Operation, PredSet, Slot, Spelling};

use super::attributes::{alignment, squeezed};
use super::body::Names;
use super::lex::{Lexer, bare};
use super::types::address_space;
use super::{
    Call, Inst, Kind, Module, Operand, Result, Signature, Ty, Value, invalid, refuse, typing,
};

fn flags(lexer: &mut Lexer<'_>) -> Flags {
    let mut flags = Flags::NONE;
    while let Some(more) = Flags::from_keyword(lexer.token) {
        flags |= more;
        lexer.take();
    }
    flags
}

/// Passes a comma, unless metadata follows it.
fn more(lexer: &mut Lexer<'_>) -> bool {
    lexer.token == "," && !lexer.peek().starts_with('!') && lexer.eat(",")
}

/// Passes the words that say how an access is ordered and aligned, and gives them.
fn ordering(lexer: &mut Lexer<'_>) -> Result<String> {
    let start = lexer.at;
    loop {
        match lexer.token {
            "syncscope" | "align" => drop((lexer.take(), lexer.tree()?)),
            "unordered" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst" => {
                _ = lexer.take()
            }
            "," if !lexer.peek().starts_with('!') => _ = lexer.take(),
            _ => return Ok(squeezed(lexer.since(start))),
        }
    }
}

fn inst<'m>(kind: Kind<'m>, ty: Ty, operands: Vec<Operand<'m>>) -> Inst<'m> {
    Inst { kind, ty, operands, result: None, metadata: vec![], span: 0..0 }
}

impl<'m> Module<'m> {
    fn operand(&self, lexer: &mut Lexer<'m>, names: &mut Names, ty: Ty) -> Result<Operand<'m>> {
        let value = match lexer.span() {
            span if lexer.token.starts_with('%') => {
                Value::Local(names.value(bare(lexer.take()), &ty, span)?)
            }
            _ => self.constant(lexer, &ty)?,
        };
        Ok(Operand { ty, value })
    }

    fn typed(&self, lexer: &mut Lexer<'m>, names: &mut Names) -> Result<Operand<'m>> {
        let ty = self.ty(lexer)?;
        self.operand(lexer, names, ty)
    }

    fn wanted(
        &self,
        lexer: &mut Lexer<'m>,
        names: &mut Names,
        suits: fn(&Ty) -> bool,
    ) -> Result<Operand<'m>> {
        let (start, operand) = (lexer.at, self.typed(lexer, names)?);
        if suits(&operand.ty) {
            Ok(operand)
        } else {
            invalid(start..lexer.end, "this operand has the wrong type")
        }
    }

    pub(super) fn instruction(
        &self,
        lexer: &mut Lexer<'m>,
        names: &mut Names,
        successors: &mut Vec<usize>,
    ) -> Result<Inst<'m>> {
        let start = *lexer;
        let mut label = |lexer: &mut Lexer<'m>, names: &mut Names| {
            lexer.expect("label")?;
            names.label(lexer).map(|block| successors.push(block))
        };
        let mut operands = Vec::new();
        let (kind, ty) = match lexer.take() {
            "unreachable" => (Kind::Unreachable, Ty::Void),
            word @ ("ret" | "resume") => {
                if !lexer.eat("void") {
                    operands.push(self.typed(lexer, names)?);
                }
                (if word == "ret" { Kind::Return } else { Kind::Effect(word.into()) }, Ty::Void)
            }
            "br" => {
                if lexer.token != "label" {
                    operands.push(self.wanted(lexer, names, |ty| *ty == Ty::BOOL)?);
                    lexer.expect(",").and_then(|()| label(lexer, names))?;
                    lexer.expect(",")?;
                }
                label(lexer, names).map(|()| (Kind::Branch, Ty::Void))?
            }
            "switch" => {
                operands.push(self.wanted(lexer, names, |ty| matches!(ty, Ty::Int(_)))?);
                lexer.expect(",").and_then(|()| label(lexer, names))?;
                lexer.expect("[")?;
                while !lexer.eat("]") {
                    let (at, case) = (*lexer, self.typed_constant(lexer)?);
                    if case.ty != operands[0].ty
                        || !matches!(case.value, Value::Bits(_))
                        || operands[1..].contains(&case)
                    {
                        return at.expected(&format!("a new case of type {}", operands[0].ty));
                    }
                    operands.push(case);
                    lexer.expect(",").and_then(|()| label(lexer, names))?;
                }
                (Kind::Switch, Ty::Void)
            }
            "indirectbr" => {
                operands.push(self.typed(lexer, names)?);
                lexer.expect(",").and(lexer.expect("["))?;
                let at = lexer.at;
                lexer.list("]", |lexer| label(lexer, names))?;
                (Kind::Effect(format!("indirectbr {}", squeezed(lexer.since(at)))), Ty::Void)
            }
            "phi" => {
                let (flags, ty, mut blocks) = (flags(lexer), self.ty(lexer)?, Vec::new());
                while (blocks.is_empty() || more(lexer)) && lexer.eat("[") {
                    operands.push(self.operand(lexer, names, ty.clone())?);
                    lexer.expect(",")?;
                    blocks.push(names.label(lexer)?);
                    lexer.expect("]")?;
                }
                (Kind::Phi(flags, blocks), ty)
            }
            "invoke" => {
                let call = self.call(lexer, names, "invoke")?;
                for word in ["to", "unwind"] {
                    lexer.expect(word).and_then(|()| label(lexer, names))?;
                }
                return Ok(call);
            }
            "call" => return self.call(lexer, names, ""),
            marker @ ("tail" | "musttail" | "notail") => {
                return lexer.expect("call").and_then(|()| self.call(lexer, names, marker));
            }
            word @ ("load" | "store" | "alloca" | "atomicrmw" | "cmpxchg" | "fence" | "va_arg"
            | "landingpad") => {
                return self.access(word, lexer, names);
            }
            word @ ("callbr" | "catchswitch" | "catchpad" | "cleanuppad" | "catchret"
            | "cleanupret") => {
                return refuse(start.span(), format_args!("`{word}`"));
            }
            _ => {
                *lexer = start;
                return self.computation(lexer, names, false);
            }
        };
        Ok(inst(kind, ty, operands))
    }

    fn access(&self, word: &str, lexer: &mut Lexer<'m>, names: &mut Names) -> Result<Inst<'m>> {
        let (start, mut operands) = (lexer.at, Vec::new());
        while ["atomic", "weak", "volatile", "inalloca", "swifterror"]
            .iter()
            .any(|it| lexer.eat(it))
        {}
        if word == "atomicrmw" {
            lexer.take();
        }
        let mut marks = squeezed(lexer.since(start));
        let is_pointer = |ty: &Ty| matches!(ty, Ty::Ptr(_));
        let ty = match word {
            "fence" => Ty::Void,
            "load" => {
                let ty = self.ty(lexer)?;
                lexer.expect(",")?;
                operands.push(self.wanted(lexer, names, is_pointer)?);
                ty
            }
            "store" => {
                let value = self.typed(lexer, names)?;
                lexer.expect(",")?;
                operands = vec![self.wanted(lexer, names, is_pointer)?, value];
                Ty::Void
            }
            "alloca" => {
                let (ty, mut space) = (self.ty(lexer)?, 0);
                let mut align = self.layout.preferred_align(&ty);
                while more(lexer) {
                    match address_space(lexer)? {
                        Some(stated) => space = stated,
                        None if lexer.eat("align") => align = alignment(lexer)?,
                        None => {
                            operands.push(self.wanted(lexer, names, |ty| matches!(ty, Ty::Int(_)))?)
                        }
                    }
                }
                let kind = if marks.is_empty() {
                    Kind::Alloca(align, ty)
                } else {
                    Kind::Effect(format!("alloca {marks} {ty} {align}"))
                };
                return Ok(inst(kind, Ty::Ptr(space), operands));
            }
            "va_arg" => {
                operands.push(self.typed(lexer, names)?);
                lexer.expect(",").and_then(|()| self.ty(lexer))?
            }
            "landingpad" => {
                let ty = self.ty(lexer)?;
                while matches!(lexer.token, "cleanup" | "catch" | "filter") && lexer.peek() != ":" {
                    marks += lexer.token;
                    if lexer.take() != "cleanup" {
                        operands.push(self.typed_constant(lexer)?);
                    }
                }
                ty
            }
            _ => {
                operands.push(self.wanted(lexer, names, is_pointer)?);
                for _ in 0..1 + usize::from(word == "cmpxchg") {
                    lexer.expect(",")?;
                    operands.push(self.typed(lexer, names)?);
                }
                let value = operands[1].ty.clone();
                if word == "cmpxchg" {
                    Ty::Struct { packed: false, fields: [value, Ty::BOOL].into() }
                } else {
                    value
                }
            }
        };
        if !matches!(word, "load" | "store") || !marks.is_empty() {
            return Ok(inst(
                Kind::Effect(format!("{word} {marks} {}", ordering(lexer)?)),
                ty,
                operands,
            ));
        }
        let align = match more(lexer) {
            true => lexer.expect("align").and_then(|()| alignment(lexer))?,
            false => self.layout.align(operands.get(1).map_or(&ty, |it| &it.ty)),
        };
        Ok(inst(if word == "load" { Kind::Load(align) } else { Kind::Store(align) }, ty, operands))
    }

    fn call(&self, lexer: &mut Lexer<'m>, names: &mut Names, marker: &'m str) -> Result<Inst<'m>> {
        let (start, flags, promises) = (lexer.at, flags(lexer), self.promises(lexer)?);
        let pointer = Ty::Ptr(address_space(lexer)?.unwrap_or(self.layout.program_space));
        let (ty, mut variadic) = (self.ty(lexer)?, None);
        promises.suit(&ty, start..lexer.end)?;
        if lexer.eat("(") {
            let is_fixed = lexer.list(")", |it| {
                if it.eat("...") { Ok(false) } else { self.ty(it).map(|_| true) }
            })?;
            variadic = is_fixed.iter().position(|&it| !it);
        }
        let at = lexer.at;
        let callee = if lexer.eat("asm") {
            while lexer.token != "(" {
                lexer.tree()?;
            }
            Operand { ty: pointer, value: Value::Text(squeezed(lexer.since(at))) }
        } else {
            self.operand(lexer, names, pointer)?
        };
        lexer.expect("(")?;
        let arguments = lexer.list(")", |lexer| {
            if lexer.token == "..." && marker == "musttail" {
                return refuse(lexer.span(), "passing on `...`");
            }
            let (start, ty) = (lexer.at, self.ty(lexer)?);
            if matches!(&ty, Ty::Other(name, _) if &**name == "metadata") {
                let start = lexer.at;
                while !matches!(lexer.token, "," | ")") {
                    lexer.tree()?;
                }
                return Ok((
                    Operand { ty, value: Value::Metadata(lexer.since(start)) },
                    Default::default(),
                ));
            }
            let promises = self.promises(lexer)?;
            promises.suit(&ty, start..lexer.end)?;
            Ok((self.operand(lexer, names, ty)?, promises))
        })?;
        let parameters = arguments
            .iter()
            .map(|(operand, promises)| (operand.ty.clone(), promises.clone()))
            .collect();
        let (mut operands, mut attributes): (Vec<_>, _) =
            (arguments.into_iter().map(|it| it.0).collect(), Vec::new());
        let stops = |it: &Lexer<'_>| {
            it.starts_line
                || it.token.starts_with('%')
                || matches!(it.token, "," | "[" | "}" | "to" | "ret" | "br" | "call")
        };
        self.attributes(lexer, stops, &mut attributes)?;
        if let Some(strange) = attributes.iter().find(|it| !it.is_known()) {
            return refuse(strange.span.clone(), format_args!("`{}`", strange.text));
        }
        let mut bundles = Vec::new();
        if lexer.eat("[") {
            bundles = lexer.list("]", |lexer| {
                let tag = bare(lexer.take());
                lexer.expect("(")?;
                let count = lexer
                    .list(")", |lexer| self.typed(lexer, names).map(|it| operands.push(it)))?
                    .len();
                Ok((tag, count))
            })?;
        }
        operands.push(callee);
        let signature =
            Signature { result: (ty.clone(), promises), parameters, variadic, attributes };
        Ok(inst(Kind::Call(Call { flags, marker, signature, bundles }.into()), ty, operands))
    }

    /// An instruction that only computes. As a constant, it has brackets and a type on each operand.
    pub(super) fn computation(
        &self,
        lexer: &mut Lexer<'m>,
        names: &mut Names,
        is_constant: bool,
    ) -> Result<Inst<'m>> {
        let (start, word) = (*lexer, lexer.take());
        let is_it = |op: &&Op| matches!(op.spelling(), Spelling::Instruction(it) if it == word);
        let Some(&op) =
            Op::ALL.iter().find(is_it).or((word == "addrspacecast").then_some(&Op::Other))
        else {
            return start.expected("an instruction");
        };
        let mut operation = op.with(flags(lexer));
        if op.is_compare() {
            let set = if op == Op::ICmp { PredSet::INT } else { PredSet::FLOAT };
            operation = Operation::compare(
                set.find(lexer.token).map_or_else(|| lexer.expected("a predicate"), Ok)?,
                operation.flags,
            );
            lexer.take();
        }
        if lexer.token == "inrange" {
            return refuse(lexer.span(), "`inrange`");
        }
        if is_constant {
            lexer.expect("(")?;
        }
        let element = (op == Op::Gep)
            .then(|| self.ty(lexer).and_then(|ty| lexer.expect(",").map(|()| ty)))
            .transpose()?;
        let (mut operands, mut indices) = (vec![self.typed(lexer, names)?], Vec::new());
        while more(lexer) {
            match op.signature().map(|it| it.operands) {
                Some([Slot::T, Slot::T]) if !is_constant => {
                    operands.push(self.operand(lexer, names, operands[0].ty.clone())?)
                }
                _ if lexer.token.starts_with(|it: char| it.is_ascii_digit()) => {
                    indices.push(lexer.number()?)
                }
                _ => operands.push(self.typed(lexer, names)?),
            }
        }
        let to = lexer.eat("to").then(|| self.ty(lexer)).transpose()?;
        if is_constant {
            lexer.expect(")")?;
        }
        let kind = match (op, element) {
            (_, Some(element)) => Kind::Gep(operation.flags, element),
            (Op::ExtractValue, _) => Kind::ExtractValue(indices),
            (Op::InsertValue, _) => Kind::InsertValue(indices),
            (Op::Other, _) => Kind::AddrSpaceCast,
            _ => Kind::Op(operation),
        };
        match typing::result(&kind, &operands, to.as_ref(), &self.layout)
            .filter(|_| op.flags().contains(operation.flags))
        {
            Some(ty) => Ok(inst(kind, ty, operands)),
            None => invalid(
                start.at..lexer.end,
                format!("`{word}` cannot have these operands, types or flags"),
            ),
        }
    }
}
