//! What crosses to and from the shim. `shim/boundary.h` says the same, field for field, and the
//! shim's functions say what each call does.
//!
//! The calls are declared safe on these terms, which the crate keeps: a [`Shim`] is used only within
//! the `peep_combine` that gave it, a [`Handle`] only until it is erased, and each goes only to the
//! calls that are meant for its kind of value.

use std::ffi::c_void;
use std::marker::PhantomData;

use ops::{Flags, Op, Pred, Type};

use crate::node::{Node, Use};

/// The shim's copy of a function.
#[repr(transparent)]
pub struct Shim(*mut c_void);

/// An `llvm::Value`, or none.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Handle(*mut c_void);

impl Handle {
    pub const NONE: Handle = Handle(std::ptr::null_mut());

    pub fn if_any(self) -> Option<Handle> {
        (self != Handle::NONE).then_some(self)
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Slice<'a, T>(*const T, usize, PhantomData<&'a [T]>);

impl<'a, T> Slice<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        Slice(items.as_ptr(), items.len(), PhantomData)
    }

    #[inline]
    pub fn get(&self) -> &'a [T] {
        // SAFETY: it is a slice of Rust's, or a vector of the shim's that only a call with a
        // `&mut Shim` changes.
        if self.1 == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.0, self.1) } }
    }
}

pub type Text<'a> = Slice<'a, u8>;

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Slice::of(text.as_bytes())
    }
}

impl Text<'_> {
    pub fn to_text(self) -> String {
        String::from_utf8_lossy(self.get()).into_owned()
    }
}

/// A vector that the shim fills.
#[repr(C)]
struct Lent<T> {
    data: *mut T,
    size: usize,
    capacity: usize,
    grow: unsafe extern "C" fn(&mut Lent<T>, more: usize),
    owner: *mut Vec<T>,
}

impl<T: Copy> Lent<T> {
    /// It has no room until it grows.
    fn of(owner: &mut Vec<T>) -> Self {
        Lent { data: std::ptr::null_mut(), size: 0, capacity: 0, grow: Self::grow, owner }
    }

    unsafe extern "C" fn grow(&mut self, more: usize) {
        // SAFETY: the vector is borrowed for all of `Shim::read`, and the shim has written so many.
        let owner = unsafe { &mut *self.owner };
        unsafe { owner.set_len(self.size) };
        owner.reserve(more);
        (self.data, self.capacity) = (owner.as_mut_ptr(), owner.capacity());
    }
}

#[repr(C)]
pub struct Codes<'a> {
    pub ops: Slice<'a, Op>,
    pub predicates: &'a [Pred; 64],
}

#[repr(u8)]
#[derive(Clone, Copy)]
pub enum Kind {
    Int,
    Float,
    Ptr,
    Pair,
    Opaque,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Shape {
    pub element: Kind,
    pub width: u8,
    pub is_scalable: bool,
    pub lanes: u16,
    pub tag: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Lane {
    /// 0 for bits, 1 for poison and 2 for undef.
    pub is: u64,
    pub low: u64,
    pub high: u64,
}

pub mod code {
    use ops::Op;

    pub const WORD: u32 = 0;
    pub const LANES: u32 = 1;
    /// What the codes from 0 stand for.
    pub const STRUCTURAL: [Op; 12] = [
        Op::Const,
        Op::Const,
        Op::Opaque,
        Op::Opaque,
        Op::Phi,
        Op::Branch,
        Op::Switch,
        Op::Assume,
        Op::Load,
        Op::Alloca,
        Op::CmpXchg,
        Op::Other,
    ];
}

// The shim's `flag`.
const _: () = {
    let in_order = [
        Flags::INBOUNDS,
        Flags::NUSW,
        Flags::NUW,
        Flags::NSW,
        Flags::EXACT,
        Flags::DISJOINT,
        Flags::NNEG,
        Flags::SAMESIGN,
        Flags::REASSOC,
        Flags::NNAN,
        Flags::NINF,
        Flags::NSZ,
        Flags::ARCP,
        Flags::CONTRACT,
        Flags::AFN,
        Flags::RANGE,
    ];
    let mut bit = 0;
    while bit < in_order.len() {
        assert!(in_order[bit].bits() == 1 << bit);
        bit += 1;
    }
};

#[repr(C)]
pub struct Literal {
    pub handle: Handle,
    pub ty: Type,
    pub code: u32,
    pub marks: u32,
    pub first: u32,
    pub count: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: u32,
    pub slot: u32,
}

#[repr(C)]
pub struct Block {
    pub first: u32,
    pub terminator: u32,
    pub first_edge: u32,
    pub end_edge: u32,
}

#[repr(C)]
pub struct View<'a> {
    pub blocks: Slice<'a, Block>,
    pub edges: Slice<'a, u32>,
    pub distances: Slice<'a, i64>,
    pub lanes: Slice<'a, Lane>,
    pub literals: Slice<'a, Literal>,
    pub constants: Slice<'a, u32>,
    pub geps: Slice<'a, u32>,
    pub intrinsics: Slice<'a, u32>,
    pub operations: Slice<'a, u32>,
    node_count: usize,
    use_count: usize,
    pub has_floats: bool,
    pub null_is_valid: bool,
    pub is_big_endian: bool,
}

#[repr(C)]
pub struct Declared {
    pub least: Lane,
    pub greatest: Lane,
    pub ruled_out: u32,
    pub has_range: bool,
    pub non_null: bool,
    pub no_undef: bool,
}

#[repr(C)]
pub struct Object {
    pub size: u64,
    pub align: u64,
    pub exists: bool,
    pub is_distinct: bool,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Operation {
    pub code: u32,
    pub flags: u16,
    pub predicate: u8,
}

unsafe extern "C" {
    pub safe fn shim_opcode(keyword: Text) -> u32;
    pub safe fn shim_intrinsic(name: Text) -> u32;
    pub safe fn shim_has_no_effect(call: Handle) -> bool;
    pub safe fn shim_constant_field(aggregate: Handle, index: u32) -> Handle;
    pub safe fn shim_remark(instruction: Handle, rule: Text, place: Text);
    pub safe fn shim_reuse(old: Handle, what: Operation, operands: Slice<Handle>) -> bool;
    pub safe fn shim_insert(new: Handle, anchor: Handle, model: Handle, is_ahead_of_records: bool);
    pub safe fn shim_set_operand(user: Handle, slot: u32, value: Handle);
    pub safe fn shim_set_flags(instruction: Handle, flags: u16);
    pub safe fn shim_fetch_names(dead: Slice<Handle>);
    pub safe fn shim_drop_claims(instruction: Handle);
}

/// Declares the shim's functions that take its copy, each as a method of [`Shim`].
macro_rules! methods {
    ($($method:ident = $name:ident($this:ident: $self:ty $(, $arg:ident: $ty:ty)*) $(-> $result:ty)?;)*) => {
        impl Shim {$(
            #[inline]
            pub fn $method<'a>($this: $self $(, $arg: $ty)*) $(-> $result)? {
                unsafe extern "C" {
                    safe fn $name<'a>(copy: Borrowed<'a> $(, $arg: $ty)*) $(-> $result)?;
                }
                $name(Borrowed($this.0, PhantomData) $(, $arg)*)
            }
        )*}
    };
}

#[repr(transparent)]
struct Borrowed<'a>(*mut c_void, PhantomData<&'a Shim>);

methods! {
    view = shim_view(self: &'a Self) -> View<'a>;
    operand = shim_operand(self: &'a Self, place: u32) -> Operand;
    has_usual_floats = shim_has_usual_floats(self: &'a Self) -> bool;
    is_legal = shim_is_legal(self: &'a Self, width: u32) -> bool;
    declared = shim_declared(self: &'a Self, value: Handle, null_is_valid: bool) -> Declared;
    object = shim_object(self: &'a Self, pointer: Handle) -> Object;
    constant_base = shim_constant_base(self: &'a Self, constant: Handle, offset: &mut i64) -> Handle;
    load_entry = shim_load_entry(self: &'a Self, global: Handle, offset: u64, width: u32, entry: &mut u64) -> bool;
    load_constant = shim_load_constant(self: &'a Self, global: Handle, offset: u64, ty: Shape) -> Handle;
    has_field = shim_has_field(self: &'a Self, aggregate: Shape, index: u64) -> bool;
    describe = shim_describe(self: &'a mut Self, constant: Handle) -> Literal;
    index = shim_index(self: &'a mut Self, constant: Handle, fresh: u32) -> u32;
    call_accepts = shim_call_accepts(self: &'a Self, call: Handle, slot: u32, new: Handle) -> bool;
    spell_briefly = shim_spell(self: &'a Self, value: Handle, is_whole: bool) -> Text<'a>;
    spell_type_briefly = shim_spell_type(self: &'a Self, ty: Shape) -> Text<'a>;
    warn = shim_warn(self: &'a Self, message: Text);
    make_constant = shim_make_constant(self: &'a Self, ty: Shape, lanes: Slice<Lane>) -> Handle;
    make = shim_make(self: &'a Self, operation: Operation, ty: Shape, operands: Slice<Handle>) -> Handle;
    make_gep = shim_make_gep(self: &'a Self, base: Handle, index: Handle, stride: u64, flags: u16) -> Handle;
    reuse_gep = shim_reuse_gep(self: &'a Self, old: Handle, base: Handle, index: Handle, stride: u64, flags: u16) -> bool;
    make_phi = shim_make_phi(self: &'a Self, ty: Shape, count: u32) -> Handle;
    add_incoming = shim_add_incoming(self: &'a Self, phi: Handle, value: Handle, from: u32);
    erase = shim_erase(self: &'a Self, instruction: Handle, heir: Handle, is_heir_new: bool);
    swap_successors = shim_swap_successors(self: &'a Self, branch: Handle);
}

impl Shim {
    /// Before the first function.
    pub const NONE: Shim = Shim(std::ptr::null_mut());

    /// Has the shim read its function, in place of these nodes and uses.
    pub fn read(&mut self, codes: &Codes, nodes: &mut Vec<Node>, uses: &mut Vec<Use>) {
        unsafe extern "C" {
            fn shim_read(
                copy: *mut c_void,
                codes: &Codes,
                nodes: *const c_void,
                uses: *const c_void,
            );
        }
        let lent = (Lent::of(nodes), Lent::of(uses));
        // SAFETY: the shim writes whole nodes and uses, so many as it then says, in the room that it
        // has asked for. Their operations, predicates and types are ones that it was given.
        unsafe {
            shim_read(self.0, codes, (&raw const lent.0).cast(), (&raw const lent.1).cast());
            let view = self.view();
            nodes.set_len(view.node_count);
            uses.set_len(view.use_count);
        }
    }

    pub fn spell(&self, value: Handle, is_whole: bool) -> String {
        self.spell_briefly(value, is_whole).to_text()
    }

    pub fn spell_type(&self, ty: Shape) -> String {
        self.spell_type_briefly(ty).to_text()
    }
}
