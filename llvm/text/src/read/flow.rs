//! Terminators and exception pads, and the order of the blocks that they make.

use ops::Block;
use ops::{Kind, Op, Type};

use super::Reader;
use super::instruction::{EFFECT, Head};
use super::keyword::Form;
use crate::error::{Parsed, fault};
use crate::function::{Function, NIL, State, Value};
use crate::types::{TOKEN, VOID};

impl Reader<'_, '_> {
    pub(super) fn control(&mut self, form: Form, start: usize) -> Parsed<Head> {
        match form {
            Form::Br if self.cursor.byte == b'l' => self.successor()?,
            Form::Br => {
                self.operand_of(Type::BOOL)?;
                for _ in 0..2 {
                    self.cursor.expect(b',')?;
                    self.successor()?;
                }
                return Ok((Op::Branch.into(), VOID));
            }
            Form::Ret if self.function.result == VOID => self.cursor.expect_word("void")?,
            Form::Ret => {
                self.operand_of(self.function.result)?;
                if std::mem::take(&mut self.must_return) {
                    self.pin_operands(self.function.uses.len() - 1);
                }
            }
            Form::Switch => return self.switch(start),
            Form::IndirectBr => {
                self.typed_operand()?;
                self.cursor.expect(b',')?;
                self.bracketed(Self::successor)?;
            }
            Form::Resume => drop(self.typed_operand()?),
            Form::LandingPad => {
                let ty = self.ty()?;
                self.cursor.eat_word("cleanup");
                while self.cursor.eat_word("catch") || self.cursor.eat_word("filter") {
                    self.typed_operand()?;
                }
                self.state |= State::PAD;
                return Ok((Op::Other.into(), ty));
            }
            Form::Pad | Form::CatchSwitch => {
                self.cursor.expect_word("within")?;
                self.operand(TOKEN)?;
                if form == Form::Pad {
                    self.bracketed(|reader| reader.argument().map(drop))?;
                } else {
                    self.bracketed(Self::successor)?;
                    self.unwind()?;
                }
                self.state |= State::PAD;
                return Ok((Op::Other.into(), TOKEN));
            }
            Form::CatchRet | Form::CleanupRet => {
                self.cursor.expect_word("from")?;
                self.operand(TOKEN)?;
                if self.cursor.eat_word("to") { self.successor()? } else { self.unwind()? }
            }
            _ => {}
        }
        Ok(EFFECT)
    }

    pub(super) fn unwind(&mut self) -> Parsed<()> {
        self.cursor.expect_word("unwind")?;
        if self.cursor.eat_word("to") {
            self.cursor.expect_word("caller")
        } else {
            self.successor()
        }
    }

    /// `[a, b, …]`.
    pub(super) fn bracketed(&mut self, item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.separated(b'[', b']', item)
    }

    #[inline(always)]
    pub(crate) fn separated(
        &mut self,
        open: u8,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.cursor.expect(open)?;
        let mut more = self.cursor.byte != close;
        while more {
            item(self)?;
            more = self.cursor.eat(b',');
        }
        self.cursor.expect(close)
    }

    fn switch(&mut self, start: usize) -> Parsed<Head> {
        let ty = self.typed_operand()?;
        if self.function.types.get_mut().class(ty) != Kind::Int || ty.lanes().is_vector() {
            return fault(start, format!("`switch` needs an integer, not {}", self.show(ty)));
        }
        self.cursor.expect(b',')?;
        self.successor()?;
        self.cursor.expect(b'[')?;
        let mut op = if ty.is_int() { Op::Switch } else { Op::Other };
        while !self.cursor.eat(b']') {
            self.operand_of(ty)?;
            let case = self.function.uses[self.function.uses.len() - 1].value;
            if self.function.bits(case).is_none() {
                op = Op::Other;
            }
            self.cursor.expect(b',')?;
            self.successor()?;
        }
        Ok((op.into(), VOID))
    }
}

impl Function<'_> {
    /// Ranks the blocks, hides what cannot be reached, and checks that the rest has no value that
    /// depends on itself other than through a phi.
    pub(super) fn order_blocks(&mut self, early_uses: &[(Value, u32)]) -> Parsed<()> {
        // Successors are taken last to first, so that the order tends to be the text's.
        let (mut stack, mut block) = (Vec::with_capacity(64), Block(0));
        let mut edges = self.blocks[0].successors.clone();
        self.blocks[0].rank = 0;
        loop {
            if let Some(edge) = edges.next_back() {
                let next = self.edges[edge as usize];
                let data = &mut self.blocks[next.0 as usize];
                if data.rank == NIL {
                    data.rank = 0;
                    stack.push((block, edges));
                    (block, edges) = (next, data.successors.clone());
                }
            } else {
                self.order.push(block);
                let Some(outer) = stack.pop() else { break };
                (block, edges) = outer;
            }
        }
        self.order.reverse();
        for (rank, block) in self.order.iter().enumerate() {
            self.blocks[block.0 as usize].rank = rank as u32;
        }
        let rank = |block: u32| self.blocks.get(block as usize).map_or(0, |block| block.rank);
        let is_late = |&(home, user): &(u32, u32)| rank(home) >= rank(user) && rank(user) != NIL;
        let is_suspect = self.crossings.iter().any(is_late)
            || early_uses.iter().any(|&(value, user)| is_late(&(self.nodes[value].block, user)));
        for operand in self.uses.iter().take_while(|_| is_suspect) {
            let (value, user) = (&self.nodes[operand.value], &self.nodes[operand.user]);
            if value.operation.op.is_instruction()
                && user.operation.op != Op::Phi
                && (rank(value.block), value.start) >= (rank(user.block), user.start)
                && rank(user.block) != NIL
            {
                let name = self.module.cursor(operand.start as usize).spelling();
                return fault(
                    operand.start as usize,
                    format!("`{name}` is used before it is computed"),
                );
            }
        }
        if self.order.len() < self.blocks.len() {
            for index in 0..self.nodes.0.len() as u32 {
                let node = &mut self.nodes[Value(index)];
                if node.operation.op.is_instruction() && rank(node.block) == NIL {
                    node.operation = Op::Other.into();
                }
            }
        }
        Ok(())
    }
}
