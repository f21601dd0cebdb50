//! A module of one function, `@f`, while it is being written.

use std::fmt::{self, Display, Write};
use std::rc::Rc;

use fastrand::Rng;
use ops::{Const, Flags, Kind, Lane, Lanes, Op, Operation, Slot, Spelling, Type, mask};

use eval::{List, Pick};

/// The widths that the data layout calls legal.
pub const LEGAL: [u32; 4] = [8, 16, 32, 64];

/// An operand. It is displayed with its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Val {
    pub ty: Type,
    pub text: Rc<str>,
    /// What every lane is, if it is one constant throughout.
    pub splat: Option<Const>,
}

impl Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

impl Val {
    pub fn new(ty: Type, text: impl Into<Rc<str>>) -> Val {
        Val { ty, text: text.into(), splat: None }
    }

    pub fn int(ty: Type, value: i128) -> Val {
        Val::constant(ty, &[Lane::Bits(value as u128)])
    }

    pub fn of(ty: Type, lane: Const) -> Val {
        Val::constant(ty, &[Lane::Bits(lane.bits())])
    }

    /// The constant with these lanes, or with this one throughout.
    pub fn constant(ty: Type, lanes: &[Lane]) -> Val {
        if lanes.iter().any(|&lane| lane != lanes[0]) {
            let each = lanes.iter().map(|&lane| Val::constant(ty.scalar(), &[lane]).to_string());
            return Val::new(ty, format!("<{}>", each.collect::<Vec<_>>().join(", ")));
        }
        let Lane::Bits(bits) = lanes[0] else {
            return Val::new(ty, if lanes[0] == Lane::Poison { "poison" } else { "undef" });
        };
        let lane = Const::new(ty, if ty.kind() == Kind::Ptr { 0 } else { bits });
        let text = match ty.kind() {
            Kind::Pair => return Val::new(ty, "zeroinitializer"),
            _ if ty.lanes().is_vector() => format!("splat ({lane:?})"),
            _ => lane.to_string(),
        };
        Val { ty, text: text.into(), splat: Some(lane) }
    }
}

pub struct Draft {
    pub rng: Rng,
    /// The scalar types that new values prefer, so that they can be used together.
    pub palette: Vec<Type>,
    /// The lanes that they prefer.
    pub lanes: Lanes,
    pub pointer_width: u32,
    /// The values that dominate the end of the body, oldest first.
    pub pool: Vec<Val>,
    /// The number in the label of the last block.
    pub block: u32,
    parameters: Vec<String>,
    body: String,
    outside: Vec<String>,
    names: u32,
    is_big_endian: bool,
}

impl Draft {
    pub fn new(seed: u64) -> Draft {
        // Neighbouring seeds would otherwise start alike.
        let rng = Rng::with_seed(Rng::with_seed(seed).u64(..));
        Draft {
            rng,
            palette: Vec::new(),
            lanes: Lanes::SCALAR,
            pointer_width: 64,
            is_big_endian: false,
            pool: Vec::new(),
            block: 0,
            parameters: Vec::new(),
            body: String::with_capacity(1024),
            outside: Vec::new(),
            names: 0,
        }
    }

    /// Picks the palette, and the lanes if `vectors`.
    pub fn pick_types(&mut self, vectors: bool) {
        let rng = &mut self.rng;
        let mut width = || match rng.u32(..8) {
            0..4 => rng.among(&[8, 8, 16, 32, 32, 64]),
            4..7 => rng.among(&[1, 2, 3, 3, 4, 4, 5, 6, 7, 9]),
            _ => rng.among(&[12, 24, 33, 48, 63, 65, 96, 127, 128]),
        };
        let (main, other) = (Type::int(width()), Type::int(width()));
        let float = Type::float(rng.among(&[16, 32, 64]));
        let pointer = Type::ptr(self.pointer_width, 0);
        self.palette = vec![main, main, main, main, other, other, float, pointer];
        if vectors {
            let fixed = Lanes::fixed(rng.among(&[2, 2, 2, 3, 4, 4, 1]));
            self.lanes = if rng.one_in(16) { Lanes::scalable(2) } else { fixed };
        }
    }

    /// A number that no name has yet.
    pub fn number(&mut self) -> u32 {
        self.names += 1;
        self.names
    }

    pub fn parameter(&mut self, ty: Type, attributes: &str) -> Val {
        let value = Val::new(ty, format!("%a{}", self.parameters.len()));
        self.parameters.push(format!("{ty}{attributes} {}", value.text));
        self.pool.push(value.clone());
        value
    }

    /// A parameter called `name`, or nearly that if an instruction or a block might be called so.
    pub fn named_parameter(&mut self, ty: Type, name: &str) -> Val {
        let is_safe = name[1..].starts_with(|c: char| c.is_ascii_alphabetic())
            && !name[1..].trim_start_matches(['v', 'b']).starts_with(|c: char| c.is_ascii_digit());
        let value = Val::new(ty, if is_safe { name.into() } else { format!("%_{}", &name[1..]) });
        self.parameters.push(value.to_string());
        value
    }

    /// Mostly one of the last values of a type, and sometimes none.
    pub fn recent(&mut self, ty: Type) -> Option<Val> {
        let mut alike = self.pool.iter().rev().filter(|value| value.ty == ty);
        alike.find(|_| self.rng.u32(..5) < 2).cloned()
    }

    /// A mask of these lanes, for operands of `length` lanes.
    pub fn mask(&mut self, lanes: Lanes, length: usize, blend: bool) -> Val {
        let (ty, rng) = (Type::int(32).with_lanes(lanes), &mut self.rng);
        let (form, any) = (if blend { 0 } else { rng.u32(..8) }, rng.usize(..2 * length));
        if lanes.is_scalable() {
            return Val::new(ty, "zeroinitializer");
        }
        let picks = (0..lanes.count()).map(|lane| {
            let picked = match form {
                0 => lane % length + length * rng.usize(..2),
                _ if rng.one_in(10) => return Lane::Poison,
                1 => lane % length,
                2 => length - 1 - lane % length,
                3 => any,
                4 => rng.usize(..length),
                _ => rng.usize(..2 * length),
            };
            Lane::Bits(picked as u128)
        });
        Val::constant(ty, &picks.collect::<Vec<_>>())
    }

    /// Adds a line outside the function, unless it is there.
    pub fn declare(&mut self, line: String) {
        if !self.outside.contains(&line) {
            self.outside.push(line);
        }
    }

    pub fn line(&mut self, text: fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.body, "{text}");
    }

    /// Adds an instruction that has a result.
    pub fn define(&mut self, ty: Type, text: fmt::Arguments<'_>) -> Val {
        let value = Val::new(ty, format!("%v{}", self.number()));
        self.line(format_args!("  {} = {text}", value.text));
        if ty.kind() != Kind::Opaque {
            self.pool.push(value.clone());
        }
        value
    }

    /// Passes a value to an unknown function.
    pub fn observe(&mut self, value: &Val) {
        let name = suffix(value.ty);
        self.declare(format!("declare void @use{name}({})", value.ty));
        self.line(format_args!("  call void @use{name}({value})"));
    }

    /// Whether a name is written more than once.
    pub fn is_used(&self, value: &Val) -> bool {
        let ends_there =
            |&(at, name): &(usize, &str)| !self.body.as_bytes()[at + name.len()].is_ascii_digit();
        !value.text.starts_with("%v")
            || self.body.match_indices(&*value.text).filter(ends_there).nth(1).is_some()
    }

    /// Starts a block.
    pub fn enter(&mut self, block: u32) {
        self.line(format_args!("b{block}:"));
        self.block = block;
    }

    pub fn assume(&mut self, condition: &Val) {
        self.declare("declare void @llvm.assume(i1)".into());
        self.line(format_args!("  call void @llvm.assume({condition})"));
    }

    /// An operation of two operands whose result has their type.
    pub fn binary(&mut self, op: impl Into<Operation>, a: &Val, b: &Val) -> Val {
        self.instruction(op, a.ty, &[a.clone(), b.clone()])
    }

    pub fn compare(&mut self, pred: ops::Pred, a: &Val, b: &Val) -> Val {
        let ty = Type::BOOL.with_lanes(a.ty.lanes());
        self.instruction(Operation::compare(pred, Flags::NONE), ty, &[a.clone(), b.clone()])
    }

    /// A computed operation, with operands as its signature orders them.
    pub fn instruction(&mut self, what: impl Into<Operation>, ty: Type, operands: &[Val]) -> Val {
        let Operation { op, pred, flags } = what.into();
        let (first, all) = (&operands[0], List(operands));
        self.is_big_endian |= op == Op::BitCastBig;
        let keyword = match op.spelling() {
            Spelling::Instruction(keyword) => keyword,
            Spelling::Intrinsic(_) => return self.intrinsic(op.with(flags), ty, operands),
            Spelling::None => {
                let op = match (first.ty.width().cmp(&ty.width()), op) {
                    (std::cmp::Ordering::Equal, _) => return first.clone(),
                    (std::cmp::Ordering::Greater, _) => Op::Trunc,
                    (_, Op::ZExtOrTrunc) => Op::ZExt,
                    _ => Op::SExt,
                };
                return self.instruction(op.with(flags & op.flags()), ty, operands);
            }
        };
        let last = &operands[operands.len() - 1];
        let is_cast = op.signature().is_some_and(|signature| signature.result == Slot::U);
        match (op, operands) {
            (Op::Gep, [base, index, scale, offset]) => {
                let scale = scale.splat.map_or(1, |scale| scale.bits() & mask(31));
                let indices = match (scale, offset.splat.is_some_and(|bytes| !bytes.is_true())) {
                    (0, _) if index.splat.is_some() => format!("i8, {base}, {offset}"),
                    (1, true) => format!("i8, {base}, {index}"),
                    (_, true) => format!("[{scale} x i8], {base}, {index}"),
                    (_, false) => format!("[{scale} x i8], {base}, {index}, {offset}"),
                };
                self.define(ty, format_args!("{keyword}{flags} {indices}"))
            }
            (Op::ExtractValue | Op::InsertValue, [values @ .., _]) => {
                self.define(ty, format_args!("{keyword} {}, {}", List(values), last.text))
            }
            (Op::ICmp | Op::FCmp, _) => {
                self.define(ty, format_args!("{keyword}{flags} {pred} {first}, {}", last.text))
            }
            _ if is_cast => self.define(ty, format_args!("{keyword}{flags} {first} to {ty}")),
            (_, [_, _]) if op != Op::ExtractElement => {
                self.define(ty, format_args!("{keyword}{flags} {first}, {}", last.text))
            }
            _ => self.define(ty, format_args!("{keyword}{flags} {all}")),
        }
    }

    fn intrinsic(&mut self, what: Operation, ty: Type, operands: &[Val]) -> Val {
        let name =
            what.op.intrinsic_name(ty, operands[what.op.naming_operand()].ty).unwrap_or_default();
        let types: Vec<Type> = operands.iter().map(|operand| operand.ty).collect();
        self.declare(format!("declare {ty} @{name}({})", List(&types)));
        let mut range = String::new();
        if what.flags.contains(Flags::RANGE) && ty.is_int() {
            let (low, high) = (self.rng.constant(ty), self.rng.constant(ty));
            range = range_attribute(if self.rng.bool() { Const::int(ty, 0) } else { low }, high);
        }
        let (flags, all) = (what.flags, List(operands));
        self.define(ty, format_args!("call{flags}{range} {ty} @{name}({all})"))
    }

    /// The module, once the function returns `result`.
    pub fn finish(self, result: &Val) -> String {
        let (width, parameters) = (self.pointer_width, List(&self.parameters));
        let order = if self.is_big_endian { 'E' } else { 'e' };
        format!(
            "target datalayout = \"{order}-p:{width}:{width}-n8:16:32:64\"\n{}\n\
             define {} @f({parameters}) {{\nb0:\n{}  ret {result}\n}}\n",
            self.outside.join("\n"),
            result.ty,
            self.body,
        )
    }
}

/// The attribute, after a space, for `low..=high`, which may wrap; nothing if that is every value.
pub fn range_attribute(low: Const, high: Const) -> String {
    let end = high + Const::int(high.ty(), 1);
    let spelled = || format!(" range({} {}, {})", low.ty(), low.signed(), end.signed());
    if low == end { String::new() } else { spelled() }
}

/// A type as the names of intrinsics spell it, after a dot.
fn suffix(ty: Type) -> String {
    format!(".{}", ty.mangled())
}
