//! Instructions that name blocks. A terminator goes from after its keyword to its own end.

use ops::{Op, Type};

use super::{Rest, form};
use crate::cursor::is_name_byte;
use crate::function::State;
use crate::read::Reader;
use crate::read::instruction::{EFFECT, Head};
use crate::read::keyword::Form;
use crate::types::VOID;

impl<'m> Reader<'_, 'm> {
    /// Takes back the edges from `first` on, if their line could not be read.
    #[inline(always)]
    fn keep_edges(&mut self, first: usize, read: Option<Rest<'m>>) -> Option<Rest<'m>> {
        if read.is_none() {
            std::hint::cold_path();
            self.function.edges.truncate(first);
        }
        read
    }

    #[inline(always)]
    pub(super) fn quick_phi(&mut self, rest: Rest<'m>) -> Option<Rest<'m>> {
        let (edges, crossings) = (self.function.edges.len(), self.function.crossings.len());
        let early = self.early_uses.len();
        let read = self.quick_incoming(edges, rest);
        // A phi may use any value.
        self.function.crossings.truncate(crossings);
        self.early_uses.truncate(early);
        self.keep_edges(edges, read)
    }

    #[inline(always)]
    fn quick_incoming(&mut self, edges: usize, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let ty = self.quick_type(&mut rest).filter(|_| self.allows_phi())?;
        rest.past(b" [ ")?;
        loop {
            self.quick_operand(&mut rest, ty)?;
            rest.past(b", ")?;
            self.quick_back_edge(&mut rest)?;
            if !rest.eat(b" ], [ ") {
                break rest.past(b" ]")?;
            }
        }
        (self.state, self.detail) = (State::REMOVABLE, edges as u32);
        self.finish_any((Op::Phi.into(), ty), self.function.edges.len() - edges, rest)
    }

    #[inline(always)]
    pub(super) fn quick_branch(&mut self, rest: Rest<'m>) -> Option<Rest<'m>> {
        let edges = self.function.edges.len();
        let read = self.quick_targets(edges, rest);
        self.keep_edges(edges, read)
    }

    #[inline(always)]
    fn quick_targets(&mut self, edges: usize, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        (self.state, self.detail) = (State::empty(), 0);
        if rest.eat(b"label ") {
            self.quick_edge(&mut rest)?;
            return self.finish_block(EFFECT, 0, edges, rest);
        }
        rest.past(b"i1 ")?;
        self.quick_operand(&mut rest, Type::BOOL)?;
        self.quick_successor(&mut rest)?;
        self.quick_successor(&mut rest)?;
        self.finish_block((Op::Branch.into(), VOID), 1, edges, rest)
    }

    /// `, label %name`.
    #[inline(always)]
    fn quick_successor(&mut self, rest: &mut Rest<'m>) -> Option<()> {
        rest.past(b", label ")?;
        self.quick_edge(rest)
    }

    /// Any other terminator, from its keyword.
    #[inline(never)]
    pub(super) fn quick_exit(&mut self, mut rest: Rest<'m>) -> Option<Rest<'m>> {
        let form = form(&mut rest)?;
        let (first, edges) = (self.function.uses.len(), self.function.edges.len());
        (self.state, self.detail) = (State::empty(), 0);
        let read = self.exit_head(form, &mut rest).and_then(|head| {
            self.finish_block(head, self.function.uses.len() - first, edges, rest)
        });
        self.keep_edges(edges, read)
    }

    #[inline(always)]
    fn exit_head(&mut self, form: Form, rest: &mut Rest<'m>) -> Option<Head> {
        match form {
            Form::Unreachable => Some(EFFECT),
            Form::Ret if self.function.result == VOID => {
                rest.past(b"void")?;
                matches!(rest.0.first()?, b'\n' | b',').then_some(EFFECT)
            }
            Form::Ret if !self.must_return => {
                (self.quick_typed(rest)? == self.function.result).then_some(EFFECT)
            }
            Form::Switch => {
                let ty = self.quick_typed(rest).filter(|ty| ty.is_int() && *ty == ty.scalar())?;
                self.quick_successor(rest)?;
                rest.past(b" [")?;
                while rest.eat(b"\n    ") {
                    (self.quick_typed(rest)? == ty).then_some(())?;
                    self.function.bits(self.function.uses.last()?.value)?;
                    self.quick_successor(rest)?;
                }
                rest.past(b"\n  ]").map(|()| (Op::Switch.into(), VOID))
            }
            Form::Invoke => {
                let mut head = EFFECT;
                *rest = self.quick_callee(*rest, false, &mut head)?;
                rest.past(b"\n          to label ")?;
                self.quick_edge(rest)?;
                rest.past(b" unwind label ")?;
                self.quick_edge(rest).map(|()| head)
            }
            _ => None,
        }
    }

    /// Passes what follows a terminator's `count` operands and its edges from `edges` on, and adds it.
    #[inline(always)]
    fn finish_block(
        &mut self,
        head: Head,
        count: usize,
        edges: usize,
        mut rest: Rest<'m>,
    ) -> Option<Rest<'m>> {
        self.quick_attachments(&mut rest, head)?;
        let is_last = matches!(rest.0.first_chunk(), Some(&[a, b, next]) if [a, b] == *b"\n\n" && is_name_byte(next));
        (is_last || !rest.next_token().0.starts_with(b",")).then_some(())?;
        self.add(head, count, self.offset(rest))?;
        self.terminate(edges);
        Some(rest)
    }
}
