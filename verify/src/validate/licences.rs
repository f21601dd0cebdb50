//! The formulas know where a value may be inexact, but not in what way. So the target may have no
//! kind of leave that the source lacked.

use ops::{Flags, Op};

use super::ir::{Cause, Function, Inst, Obstacle, Operand, Result, Value};
use crate::roles::Side;

/// The licences that any instruction has.
pub fn all(function: &Function<'_>) -> Flags {
    floats(function).iter().fold(Flags::NONE, |any, it| any | it.1)
}

/// An instruction's name, its operation and its operands' names.
type Identity<'a> = (Option<&'a str>, Op, Vec<Option<&'a str>>);

/// Each instruction on floats, with its licences.
fn floats<'a>(function: &'a Function<'a>) -> Vec<(Identity<'a>, Flags, &'a Inst<'a>)> {
    let name = |local: usize| function.locals[local].as_str();
    let float = |inst: &'a Inst<'a>| {
        let (op, flags) = inst.op().filter(|it| {
            it.0.flags().contains(Flags::FAST) && (it.0 != Op::Select || !it.1.is_empty())
        })?;
        let mut operands: Vec<_> = inst.operands.iter().map(|it| local(it).map(name)).collect();
        operands.sort();
        Some(((inst.result.map(name), op, operands), flags & Flags::LICENCES, inst))
    };
    function.insts().filter_map(float).collect()
}

/// An instruction may keep its own licences, unless it could then stand in for one that is gone and had
/// less. A new one may have what all that are gone had.
pub fn check([source, target]: [&Function<'_>; 2]) -> Result<()> {
    if all(target).is_empty() {
        return Ok(());
    }
    let (old, new) = (floats(source), floats(target));
    let gone: Vec<_> = old.iter().filter(|old| new.iter().all(|new| new.0 != old.0)).collect();
    let common = |flags: &mut dyn Iterator<Item = Flags>| flags.reduce(|a, b| a & b);
    let inexact = common(&mut gone.iter().filter(|it| it.0.1.may_be_inexact()).map(|it| it.1));
    for (key, licences, inst) in &new {
        let held = match old.iter().find(|old| old.0 == *key) {
            Some(twin) => twin.1 & inexact.filter(|_| key.1.may_be_inexact()).unwrap_or(twin.1),
            None if !key.1.may_be_inexact() => old.iter().fold(Flags::NONE, |any, it| any | it.1),
            None if inexact.is_some() => {
                common(&mut gone.iter().map(|it| it.1)).unwrap_or_default()
            }
            None => common(&mut old.iter().map(|it| it.1)).unwrap_or_default(),
        };
        if !held.contains(*licences) {
            let title = format!(
                "the target has leave (`{}`) to change a result where the source has none",
                (*licences - held).to_string().trim()
            );
            return Err(Obstacle::new(Cause::Refused, inst.span.clone(), title).on(Side::Target));
        }
    }
    Ok(())
}

fn local(operand: &Operand<'_>) -> Option<usize> {
    if let Value::Local(local) = operand.value { Some(local) } else { None }
}
