//! A function, and what LLVM's verifier would not let a pass do to it.

use llvm_text::{Function, Value};
use ops::{Block, Host};
use ops::{Op, Slot};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::{Kind, Span, Text};

/// An instruction with one of these in its text is bound to its operands, users or neighbours.
const DELICATE: &str = "musttail swifterror inalloca preallocated clang.arc.attachedcall @llvm.coro. \
    @llvm.localescape @llvm.localrecover @llvm.experimental.deoptimize @llvm.experimental.gc. \
    @llvm.experimental.convergence @llvm.callbr. @llvm.amdgcn.cs.chain";

/// The intrinsics whose pointers may be anything. Others want an `alloca` or a global.
const TAKE_ANY_POINTER: &str = "@llvm.mem @llvm.masked. @llvm.ptrmask @llvm.va_ @llvm.assume \
    @llvm.prefetch @llvm.objectsize @llvm.stackrestore @llvm.vector.";

pub(crate) struct Body<'a> {
    pub entity: usize,
    pub function: Function<'a>,
    pub blocks: Vec<(Block, Vec<Value>)>,
    /// How many places name it.
    pub uses: usize,
    /// Where each block is in `blocks`.
    places: FxHashMap<Block, usize>,
    /// Whether parameters may be added, or the result changed, without a caller noticing.
    pub has_free_signature: bool,
    /// Whether its blocks and its signature must stay as they are.
    pub is_rigid: bool,
    /// The blocks that a `blockaddress` names.
    pub addressed: FxHashSet<Block>,
    /// Instructions and arguments that must stay.
    pub pinned: FxHashSet<Value>,
    /// Instructions whose operands must stay.
    delicate: FxHashSet<Value>,
}

pub(crate) fn is_delicate(text: &str) -> bool {
    DELICATE.split(' ').any(|word| text.contains(word))
}

/// Whether a type has a null value.
pub(crate) fn is_plain(ty: &str) -> bool {
    !matches!(ty, "token" | "label" | "metadata" | "x86_amx") && !ty.contains("target")
}

/// The null value of a type.
pub(crate) fn zero(ty: &str) -> &'static str {
    match ty {
        "i1" => "false",
        "half" | "float" | "double" => "0.0",
        _ if ty.starts_with('i') => "0",
        _ if ty.starts_with("ptr") => "null",
        _ if is_plain(ty) => "zeroinitializer",
        _ => "poison",
    }
}

impl<'a> Body<'a> {
    /// `uses` are the places that name the function.
    pub fn new(
        source: &Text<'a>,
        entity: usize,
        function: Function<'a>,
        uses: &[usize],
    ) -> Body<'a> {
        let blocks = function.listing();
        let (pinned, delicate) = Default::default();
        let mut body = Body {
            entity,
            function,
            uses: uses.len(),
            places: blocks.iter().enumerate().map(|(place, it)| (it.0, place)).collect(),
            blocks,
            has_free_signature: false,
            is_rigid: false,
            addressed: FxHashSet::default(),
            pinned,
            delicate,
        };
        let function = &body.function;
        let header = source.header(entity);
        let has_odd_parameters = is_delicate(source.at(&header.parameters));
        let mut pinned = FxHashSet::default();
        for value in body.blocks.iter().flat_map(|(_, all)| all.iter().copied()) {
            let (opcode, ty) = (function.opcode(value), body.type_of(value));
            let mut operands =
                (0..function.operand_count(value)).map(|index| function.operand(value, index));
            let is_odd = is_delicate(source.at(&function.span(value)))
                || matches!(ty.as_str(), "token" | "x86_amx")
                || opcode == "callbr"
                || operands
                    .any(|it| matches!(body.type_of(it).as_str(), "token" | "label" | "x86_amx"));
            let follows_odd = opcode == "ret"
                && body
                    .delicate
                    .iter()
                    .any(|&it| function.block_of(it) == function.block_of(value));
            if is_odd || follows_odd {
                body.delicate.insert(value);
                pinned.insert(value);
            } else if opcode == "landingpad" {
                pinned.insert(value);
            }
        }
        for value in body
            .instructions()
            .filter(|&it| body.type_of(it) != "void" || pinned.contains(&it))
            .collect::<Vec<_>>()
        {
            let fixed = (0..function.operand_count(value))
                .filter(|&index| body.is_fixed(source, value, index));
            pinned.extend(fixed.map(|index| function.operand(value, index)));
        }
        body.pinned = pinned;
        let has_convention = header.before.iter().any(|word| {
            let word = source.at(word);
            !matches!(word, "fastcc" | "coldcc")
                && (word.ends_with("cc") || word.contains("_kernel") || word.starts_with("amdgpu_"))
        });
        body.is_rigid = has_odd_parameters || !body.delicate.is_empty();
        let addresses = uses.iter().filter(|&&at| source.is_block_address(at));
        let label = |&at: &usize| {
            source.trees(&(at..source.text.len())).get(2).map(|it| source.at(it).replace('"', ""))
        };
        let labels: FxHashSet<String> = addresses.filter_map(label).collect();
        let is_addressed = |&block: &Block| {
            labels.contains(&function.spelling(function.label(block)).replace('"', ""))
        };
        body.addressed = body.blocks.iter().map(|&(block, _)| block).filter(is_addressed).collect();
        body.has_free_signature = uses.is_empty()
            && !body.is_rigid
            && !has_convention
            && !source.has_attribute(entity, &source.entities[entity].span, "naked");
        body
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|(_, all)| all.iter().copied())
    }

    pub fn contents(&self, block: Block) -> &[Value] {
        &self.blocks[self.places[&block]].1
    }

    pub fn type_of(&self, value: Value) -> String {
        self.function.type_name(self.function.ty(value))
    }

    pub fn is_call(&self, value: Value) -> bool {
        matches!(self.function.opcode(value), "call" | "invoke" | "callbr")
    }

    /// Where a call's callee is, and its arguments with their brackets.
    pub fn call_parts(&self, source: &Text, call: Value) -> Option<(Span, Span)> {
        let trees = source.trees(&self.is_call(call).then(|| self.function.span(call))?);
        let callee = match self.function.operation(call).op {
            Op::Other => self.function.operand_span(call, self.function.operand_count(call) - 1),
            _ => None,
        };
        let named = || trees.iter().find(|tree| source.at(tree).starts_with('@')).cloned();
        let callee =
            callee.filter(|it| trees.iter().any(|tree| tree.start == it.start)).or_else(named)?;
        let arguments = trees.into_iter().find(|tree| tree.start >= callee.end)?;
        Some((callee, arguments))
    }

    /// Whether an operand may not be replaced by just any other value of its type.
    pub fn is_fixed(&self, source: &Text, user: Value, index: usize) -> bool {
        let function = &self.function;
        let Some(span) = function.operand_span(user, index) else { return true };
        let is_constant = !source.at(&span).starts_with('%');
        let ty = self.type_of(function.operand(user, index));
        let slot = function.operation(user).op.signature().and_then(|it| it.operands.get(index));
        match function.opcode(user) {
            _ if self.delicate.contains(&user) || !is_plain(&ty) => true,
            "switch" => index > 0,
            "shufflevector" => index == 2,
            "landingpad" => true,
            _ if !self.is_call(user) => false,
            _ if let Some(slot) = slot => matches!(slot, Slot::Immediate(_)),
            _ => {
                let Some((callee, arguments)) = self.call_parts(source, user) else { return true };
                let name = source.at(&callee);
                if !name.starts_with("@llvm.") {
                    return is_constant
                        && (name.starts_with("asm")
                            || span.start >= arguments.end
                                && !source.at(&(arguments.end..span.start)).contains("deopt"));
                }
                if ty.starts_with("ptr") {
                    return span == callee
                        || !TAKE_ANY_POINTER.split(' ').any(|it| name.starts_with(it));
                }
                is_constant && !self.is_known_mutable(source, &callee, &arguments, &span)
            }
        }
    }

    /// LLVM knows which arguments of an intrinsic are immediates. A declaration need not say, so it
    /// is believed only if it marks some.
    fn is_known_mutable(
        &self,
        source: &Text,
        callee: &Span,
        arguments: &Span,
        operand: &Span,
    ) -> bool {
        let Some(callee) = source
            .referent(self.entity, callee.start)
            .filter(|&it| source.kinds[it] == Kind::Declaration)
        else {
            return false;
        };
        let header = source.header(callee);
        let position =
            source.items(arguments).iter().position(|item| item[item.len() - 1].end == operand.end);
        let parameter = position
            .and_then(|position| source.items(&header.parameters).into_iter().nth(position));
        source.at(&header.parameters).contains("immarg")
            && parameter.is_some_and(|words| words.iter().all(|word| source.at(word) != "immarg"))
    }
}
