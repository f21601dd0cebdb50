//! Where things are in the text, for tools that cut a module up instead of combining it.

use std::ops::Range;

use ops::Type;
use ops::{Block, Host};
use rustc_hash::FxHashMap;

use crate::cursor::Cursor;
use crate::function::{Function, NIL, State, Value};
use crate::module::{Module, scan};
use crate::names::Name;
use crate::types::LABEL;

/// One thing at the top level of a module.
#[derive(Clone, Debug)]
pub struct Entity {
    /// Its text, in [`Module::text`].
    pub span: Range<usize>,
    /// The name that it defines, with its sigil. Empty if there is none.
    pub name: Range<usize>,
    /// Each place where it names an entity, and that one's index. A local value that is spelt like
    /// a type counts as that type.
    pub references: Vec<(usize, usize)>,
}

#[doc(hidden)]
impl<'a> Module<'a> {
    /// The text that all spans refer to.
    pub fn text(&self) -> &'a [u8] {
        self.text
    }

    /// Everything at the top level, in order.
    pub fn entities(&self) -> Vec<Entity> {
        let key = |mut token: Cursor<'a>| {
            let is_named = matches!(token.byte, b'@' | b'%' | b'!' | b'#' | b'$');
            Some((token.byte, is_named.then(|| token.name())?.ok()?))
        };
        let (mut entities, mut index) = (Vec::new(), FxHashMap::<(u8, Name), usize>::default());
        for span in scan::spans(self.text) {
            let start = self.cursor(span.start);
            let sigil = match start.word() {
                b"define" | b"declare" => b'@',
                b"attributes" => b'#',
                _ => start.byte,
            };
            let name = self.tokens(span.clone()).find(|token| token.byte == sigil);
            let name = name.and_then(|token| Some((token.at, key(token)?))).map(|(at, key)| {
                index.insert(key, entities.len());
                at..at + self.token(at).len()
            });
            entities.push(Entity { span, name: name.unwrap_or_default(), references: Vec::new() });
        }
        for entity in &mut entities {
            let own = key(self.cursor(entity.name.start)).map(|(_, name)| (b'$', name));
            for token in self.tokens(entity.span.clone()).filter(|it| it.at != entity.name.start) {
                let is_own_comdat = token.byte == b'c' && token.word() == b"comdat";
                let key = if is_own_comdat { own.clone() } else { key(token) };
                entity.references.extend(key.and_then(|key| Some((token.at, *index.get(&key)?))));
            }
        }
        entities
    }

    fn tokens(&self, span: Range<usize>) -> impl Iterator<Item = Cursor<'a>> {
        let next = |&(mut token): &Cursor<'a>| token.skip_token().ok().map(|()| token);
        std::iter::successors(Some(self.cursor(span.start)), next)
            .take_while(move |token| token.at < span.end)
    }

    /// The tokens in `span`, where brackets and all between them count as one.
    pub fn trees(&self, span: Range<usize>) -> Vec<Range<usize>> {
        let (mut cursor, mut trees) = (self.cursor(span.start), Vec::new());
        while let start = cursor.at
            && start < span.end
            && cursor.skip_tree().is_ok()
        {
            trees.push(start..cursor.end);
        }
        trees
    }

    /// The stretches between the tokens of `span` that hold comments.
    pub fn comments(&self, span: Range<usize>) -> Vec<Range<usize>> {
        let gaps = self.tokens(span).map(|token| token.end..token.at);
        gaps.filter(|gap| !self.text[gap.clone()].iter().all(u8::is_ascii_whitespace)).collect()
    }
}

/// Spans are in [`Module::text`], and describe the function as it was read.
#[doc(hidden)]
impl Function<'_> {
    /// Every block in the order of the text, with its instructions.
    pub fn listing(&self) -> Vec<(Block, Vec<Value>)> {
        let mut blocks: Vec<(Block, Vec<Value>)> = Vec::new();
        for value in self.listed_from(self.blocks[0].label.0) {
            match (&self.nodes[value], blocks.last_mut()) {
                (node, _) if node.ty == LABEL && !node.operation.op.is_instruction() => {
                    blocks.push((Block(node.block), Vec::new()));
                }
                (node, Some((_, all))) if !node.state.contains(State::ERASED) => all.push(value),
                _ => {}
            }
        }
        blocks
    }

    /// Whether it is marked `optnone`.
    pub fn is_optnone(&self) -> bool {
        self.global().traits.contains(crate::attributes::Traits::OPTNONE)
    }

    /// Whether some path from the entry leads to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.blocks[block.0 as usize].rank != NIL
    }

    /// The value that names a block.
    pub fn label(&self, block: Block) -> Value {
        self.blocks[block.0 as usize].label
    }

    /// The text of an instruction, from its keyword on.
    pub fn span(&self, instruction: Value) -> Range<usize> {
        self.after_name(instruction).at..self.nodes[instruction].end as usize
    }

    /// The text of an operand, without its type. `None` for an index of `extractvalue` and the like.
    pub fn operand_span(&self, instruction: Value, index: usize) -> Option<Range<usize>> {
        let operand = self.uses[self.nodes[instruction].operands()].get(index)?;
        Some(operand.start as usize..operand.end as usize).filter(|span| !span.is_empty())
    }

    /// Where the kind and the contents of each of an instruction's metadata attachments are.
    pub fn attachment_spans(&self, instruction: Value) -> Vec<(Range<usize>, Range<usize>)> {
        self.attachments(self.span(instruction)).into_vec()
    }

    /// The debug records just before an instruction.
    pub fn record_spans(&self, instruction: Value) -> Vec<Range<usize>> {
        let node = &self.nodes[instruction];
        let before = &self.nodes[Value(node.previous)];
        let trees = self.module.trees(before.start.max(before.end) as usize..node.start as usize);
        let records = trees.windows(2).filter(|pair| self.module.text[pair[0].start] == b'#');
        records.map(|pair| pair[0].start..pair[1].end).collect()
    }

    /// The `uselistorder` directives at the end of the body.
    pub fn use_order_span(&self) -> Option<Range<usize>> {
        self.use_orders.clone()
    }

    /// Each place where metadata names a local value, in order.
    pub fn mentions(&self) -> &[(Range<usize>, Value)] {
        &self.mentions
    }

    /// `value` as an operand is spelt, without its type.
    pub fn spelling(&self, value: Value) -> String {
        let mut text = Vec::new();
        self.write_value(value, &mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// `ty` as LLVM spells it, even if it is opaque.
    pub fn type_name(&self, ty: Type) -> String {
        self.types.borrow().show(ty)
    }

    /// The type that it returns.
    pub fn result_type(&self) -> Type {
        self.result
    }

    /// The block of each operand of a phi, even one that cannot be reached.
    pub fn incoming_blocks(&self, phi: Value) -> &[Block] {
        let count = if self.opcode(phi) == "phi" { self.operand_count(phi) } else { 0 };
        self.edges.get(self.nodes[phi].detail as usize..).map_or(&[], |edges| &edges[..count])
    }
}
