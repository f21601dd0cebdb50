//! The view of an IR that the combiner works through.

use std::fmt::Debug;

use crate::{Flags, Lane, Op, Operation, Type, reading};

/// A basic block, numbered densely within its function. Block 0 is the entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub u32);

/// What the IR itself states about a value, in attributes or metadata. Start from the default,
/// which states nothing, and set fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declared {
    /// Each lane is poison or lies in `.0..=.1`, which may wrap.
    pub range: Option<(u128, u128)>,
    /// Each lane is poison or a float in none of these classes, as `is_fpclass` numbers them.
    pub ruled_out: u32,
    /// The pointer is poison or not null.
    pub non_null: bool,
    /// No lane is undef or poison.
    pub no_undef: bool,
}

/// A global or a stack allocation, as far as comparing addresses needs to know it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// Its least size in bytes, or 0 if that is unknown.
    pub size: u64,
    /// A power of two that divides its address.
    pub align: u64,
    /// No other object with this mark overlaps it: it cannot be merged, replaced or aliased.
    pub distinct: bool,
}

impl Object {
    /// The object with these fields.
    pub const fn new(size: u64, align: u64, distinct: bool) -> Object {
        Object { size, align, distinct }
    }
}

/// One function of an IR in SSA form, with LLVM's semantics for each [`Op`] that it reports.
///
/// An instruction is the value that it defines, so one without a result is a value too. Whatever
/// does not mean exactly what an `Op` means is [`Op::Other`]. The methods come in three groups:
///
/// - Those without a default read, build and erase instructions. They are all that a
///   `Simplifier` needs.
/// - A `Combiner` also needs the six from [`Host::set_operand`] to
///   [`Host::instructions`], which keep uses. Implement all of these or none.
/// - The others only enable more folds.
///
/// [`conformance`](crate::conformance) checks an implementation.
pub trait Host {
    /// A handle to an instruction, a constant or any other operand.
    type Value: Copy + Eq + Debug;

    /// A small number that is `value`'s alone, for side tables. It is not reused after `erase`.
    fn index(&self, value: Self::Value) -> usize;

    /// What defines `value`.
    fn operation(&self, value: Self::Value) -> Operation;

    /// The type of `value`; an opaque one if it has no result.
    fn ty(&self, value: Self::Value) -> Type;

    /// How many operands `value` has.
    fn operand_count(&self, value: Self::Value) -> usize;

    /// One operand, in the order that [`Op`] describes. An [`Op::Gep`] has its base and then
    /// whatever the host likes: see [`Host::address`].
    fn operand(&self, value: Self::Value, index: usize) -> Self::Value;

    /// How many different lanes an [`Op::Const`] lists: 1 for a scalar or a splat. A pair lists all
    /// the lanes of its first field and then those of its second, unless every one is the same.
    /// A constant of an opaque type is one lane: poison, undef, or 0 for all zeros.
    fn lane_count(&self, _constant: Self::Value) -> usize {
        1
    }

    /// One of the lanes that an [`Op::Const`] lists.
    fn lane(&self, constant: Self::Value, index: usize) -> Lane;

    /// The bits of any value that is an [`Op::Const`] and lists one number, below 2^64. This is
    /// asked of most operands, so a host that has a quicker way to tell should use it.
    #[inline(always)]
    fn word(&self, value: Self::Value) -> Option<u64> {
        let is_single = self.operation(value).op == Op::Const && self.lane_count(value) == 1;
        is_single.then(|| self.lane(value, 0).bits()?.try_into().ok()).flatten()
    }

    /// [`reading::small_int`] of a constant, for a host that keeps it. Of any other value, any number
    /// but [`reading::UNREAD`].
    #[doc(hidden)]
    #[inline(always)]
    fn small_int(&self, value: Self::Value) -> i32 {
        match self.operation(value).op {
            Op::Const => reading::small_int(self.ty(value), self.word(value)),
            _ => reading::NO_INT,
        }
    }

    /// The constant with these lanes, or with this one lane throughout. Equal constants should be
    /// the same value, or a rule that repeats a name misses them.
    fn constant(&mut self, ty: Type, lanes: &[Lane]) -> Self::Value;

    /// Adds an instruction just before `before`, which is no phi.
    fn build(
        &mut self,
        before: Self::Value,
        operation: Operation,
        ty: Type,
        operands: &[Self::Value],
    ) -> Self::Value;

    /// Whether [`Host::build`] can make `op` with this result type and first operand type. For a
    /// `gep`, the combiner only ever builds a scalar `base + index * scale` or `base + offset`.
    ///
    /// List what the host has, and refuse the rest: later releases add operations.
    fn supports(&self, op: Op, result: Type, operand: Type) -> bool;

    /// Removes an instruction that nothing uses, which ends its uses of its operands. It must not
    /// run: it may have been built only to see whether it simplifies.
    fn erase(&mut self, instruction: Self::Value);

    /// The flags that the host can record on `op`. No others are given to [`Host::build`] or added.
    fn flags_kept(&self, _op: Op) -> Flags {
        Flags::NONE
    }

    /// Gives a computed instruction exactly these flags. Clearing [`Flags::RANGE`] removes the
    /// annotations that it stands for. A host that ever reports a flag must implement this.
    fn set_flags(&mut self, _instruction: Self::Value, _flags: Flags) {}

    /// Changes one operand.
    fn set_operand(&mut self, _instruction: Self::Value, _index: usize, _value: Self::Value) {}

    /// Makes every use of the instruction `old` a use of `new`.
    fn replace_uses(&mut self, _old: Self::Value, _new: Self::Value) {}

    /// Whether `instruction` may be erased once nothing uses it.
    fn is_removable(&self, _instruction: Self::Value) -> bool {
        false
    }

    /// How many operands, in all instructions, are the instruction `value`. Takes constant time.
    fn use_count(&self, _value: Self::Value) -> usize {
        usize::MAX
    }

    /// The user in each use of an instruction or an argument.
    fn users(&self, _value: Self::Value) -> impl Iterator<Item = Self::Value> {
        std::iter::empty()
    }

    /// Appends the instructions that can be reached, each after all that dominate it.
    fn instructions(&mut self, _out: &mut Vec<Self::Value>) {}

    /// Turns a computed instruction into another of its type, and says whether it could. Nothing
    /// that was stated of the old one may remain. This only spares building, replacing and erasing.
    fn rebuild(
        &mut self,
        _instruction: Self::Value,
        _operation: Operation,
        _operands: &[Self::Value],
    ) -> bool {
        false
    }

    /// Whether one operand may be `value` and leave the function valid, given that the types agree.
    fn may_set_operand(
        &self,
        _instruction: Self::Value,
        _index: usize,
        _value: Self::Value,
    ) -> bool {
        true
    }

    /// Whether every use of `old` may be a use of the existing value `new`, likewise.
    fn may_replace(&self, _old: Self::Value, _new: Self::Value) -> bool {
        true
    }

    /// Whether to go on rewriting vectors of more than 64 lanes. Each try may read or make a
    /// constant of that length, so a host can say no once that is out of proportion to the function.
    fn has_room_for_long_vectors(&self) -> bool {
        true
    }

    /// An [`Op::Gep`], or a constant expression like one, as base, index, scale and offset. With no
    /// variable index, the index and the scale are 0. `None` if it needs two variable indices.
    fn address(&mut self, _gep: Self::Value) -> Option<[Self::Value; 4]> {
        None
    }

    /// What the IR states about `value`.
    fn declared(&self, _value: Self::Value) -> Declared {
        Declared::default()
    }

    /// The object that starts at `pointer`, if that is a global or a stack allocation.
    fn object(&self, _pointer: Self::Value) -> Option<Object> {
        None
    }

    /// What a load of the scalar type `ty` gives `offset` bytes into `object`, if that is a global
    /// whose contents never change and are known there.
    fn load_constant(
        &mut self,
        _object: Self::Value,
        _offset: u64,
        _ty: Type,
    ) -> Option<Self::Value> {
        None
    }

    /// Adds a load of the same bytes just before an [`Op::Load`], as another type of the same size.
    fn build_load(&mut self, _like: Self::Value, _ty: Type) -> Option<Self::Value> {
        None
    }

    /// Whether [`Host::build_load`] would.
    fn may_build_load(&self, _like: Self::Value) -> bool {
        false
    }

    /// Whether an aggregate of an opaque type may have a field of this index.
    fn has_field(&self, _aggregate: Type, _index: usize) -> bool {
        true
    }

    /// A field of a constant aggregate that is no [`Op::Const`], since lanes cannot say it.
    fn constant_field(&mut self, _aggregate: Self::Value, _index: usize) -> Option<Self::Value> {
        None
    }

    /// A constant to take the place of a computed instruction, if its operands are constants of any
    /// kind and the host has one for it: a constant expression, or an aggregate.
    ///
    /// A constant expression may show its operation and operands, without flags, as an instruction
    /// does. It is then in no block, has no users and a use count of 0, and is not removable.
    fn as_constant(&mut self, _instruction: Self::Value) -> Option<Self::Value> {
        None
    }

    /// Whether an object may lie at address 0 for pointers of this type. If so, the host must not
    /// report [`Flags::INBOUNDS`] for them, since proofs take it to exclude null.
    fn null_is_valid(&self, _pointer: Type) -> bool {
        true
    }

    /// Whether the target machine has registers of this integer width.
    fn is_legal(&self, _width: u32) -> bool {
        false
    }

    /// How many blocks there are, or 0 if the host keeps its control flow to itself.
    fn block_count(&self) -> usize {
        0
    }

    /// The block of an instruction.
    fn block_of(&self, _instruction: Self::Value) -> Option<Block> {
        None
    }

    /// The instruction just before this one in its block.
    fn previous(&self, _instruction: Self::Value) -> Option<Self::Value> {
        None
    }

    /// The last instruction of a block.
    fn terminator(&self, _block: Block) -> Option<Self::Value> {
        None
    }

    /// Where a block leads: for a branch, true then false; for a switch, the default then each case.
    fn successors(&self, _block: Block) -> &[Block] {
        &[]
    }

    /// The block that operand `index` of a phi comes from.
    fn incoming_block(&self, _phi: Self::Value, _index: usize) -> Option<Block> {
        None
    }

    /// Adds a phi beside `like`, with the same incoming blocks.
    fn build_phi(
        &mut self,
        _like: Self::Value,
        _ty: Type,
        _values: &[Self::Value],
    ) -> Option<Self::Value> {
        None
    }

    /// The first instruction of a block that [`Host::build`] may build before.
    fn first_insertion_point(&self, _block: Block) -> Option<Self::Value> {
        None
    }

    /// Swaps the two successors of an [`Op::Branch`], and says whether it could.
    fn swap_successors(&mut self, _branch: Self::Value) -> bool {
        false
    }

    /// `value` as text, for traces.
    fn describe(&self, value: Self::Value) -> String {
        format!("{value:?}")
    }
}
