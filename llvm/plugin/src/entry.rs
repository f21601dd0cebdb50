//! The calls that the shim makes. No panic leaves them.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use ops::{Const, Rounding, Type};

use crate::boundary::{Shape, Shim, Text};
use crate::engine::Engine;

/// The engine, or why it can do no more.
pub struct Slot(Result<Engine, String>);

fn caught<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let said = panic.downcast_ref::<String>().map(String::as_str);
        let said = said.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(format!("internal error, please report it: {said}"))
    })
}

impl Slot {
    fn with<T: Default>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T, String>) -> T {
        let Ok(engine) = &mut self.0 else { return T::default() };
        caught(|| work(engine)).map_err(|failure| self.0 = Err(failure)).unwrap_or_default()
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn peep_open(library: *const c_char) -> Box<Slot> {
    // SAFETY: the shim gives a C string.
    let library = Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(library) }.to_bytes()));
    Box::new(Slot(caught(|| Engine::open(library))))
}

#[unsafe(no_mangle)]
extern "C" fn peep_failure(slot: &Slot) -> Text<'_> {
    slot.0.as_ref().err().map_or("", String::as_str).into()
}

#[unsafe(no_mangle)]
extern "C" fn peep_replaces_instcombine(slot: &Slot) -> bool {
    slot.0.as_ref().is_ok_and(Engine::replaces_instcombine)
}

#[unsafe(no_mangle)]
extern "C" fn peep_combine(slot: &mut Slot, shim: Shim, name: Text, wants_remarks: bool) -> bool {
    let has_changed = slot.with(|engine| engine.combine(shim, name.get(), wants_remarks));
    // A failure may have come in the midst of the replay.
    has_changed || slot.0.is_err()
}

#[unsafe(no_mangle)]
extern "C" fn peep_finish(slot: &mut Slot) {
    slot.with(Engine::finish);
}

#[unsafe(no_mangle)]
extern "C" fn peep_close(_: Box<Slot>) {}

#[unsafe(no_mangle)]
extern "C" fn peep_type(shape: Shape) -> Type {
    shape.into()
}

#[unsafe(no_mangle)]
extern "C" fn peep_is_usual_attribute(key: Text) -> bool {
    llvm_text::is_usual_attribute(key.get())
}

#[unsafe(no_mangle)]
extern "C" fn peep_fold_fma(bits: &mut [u64; 3], width: u32, mode: Text, may_drop: bool) -> bool {
    let rounding = match mode.get() {
        b"tonearest" => Rounding::Nearest,
        b"tonearestaway" => Rounding::NearestAway,
        b"upward" => Rounding::Upward,
        b"downward" => Rounding::Downward,
        b"towardzero" => Rounding::TowardZero,
        _ => Rounding::Dynamic,
    };
    let operands = bits.map(|bits| Const::new(Type::float(width), bits.into()));
    let known = catch_unwind(|| rounding.fma(operands)).ok().flatten();
    let known = known.filter(|&(_, raises)| may_drop || !raises);
    known.inspect(|(sum, _)| bits[0] = sum.bits() as u64).is_some()
}
