//! The formulas take each instruction as exact, which is sound only if the target is given no leave to
//! be inexact that the source lacked.

use std::mem::{Discriminant, discriminant};

use ops::{Flags, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{Cause, Function, Inst, Kind, Obstacle, Operand, Result, Value};
use crate::roles::Side;

pub fn check(functions: [&Function<'_>; 2]) -> Result<()> {
    if all(functions[1]).is_empty() {
        return Ok(());
    }
    check_flags(functions)?;
    check_uses(functions)
}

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
fn check_flags([source, target]: [&Function<'_>; 2]) -> Result<()> {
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

/// Where the two differ, licensed arithmetic may not work on an input that the source uses exactly,
/// nor appear where the source has none: it could stand for an integer division, say.
fn check_uses(functions: [&Function<'_>; 2]) -> Result<()> {
    let [old, new] = functions.map(Uses::of);
    let (lost, gained) = (old.changed_from(&new), new.changed_from(&old));
    let Some(inexact) = gained.inexact else { return Ok(()) };
    let is_shared = gained.inexact_inputs.iter().any(|it| lost.exact_inputs.contains(it));
    if lost.inexact.is_some() && !is_shared {
        return Ok(());
    }
    let title = "arithmetic that has leave to be inexact may stand for what is exact in the source";
    Err(Obstacle::new(Cause::Refused, inexact.span.clone(), title).on(Side::Target))
}

fn is_licensed(inst: &Inst<'_>) -> bool {
    inst.op().is_some_and(|(op, flags)| op.may_be_inexact() && flags.intersects(Flags::LICENCES))
}

/// Whether its result depends on its operands alone. Any other result is an input.
fn is_computed(inst: &Inst<'_>) -> bool {
    use Kind::*;
    inst.op().is_some()
        || matches!(inst.kind, AddrSpaceCast | Gep(..) | ExtractValue(_) | InsertValue(_) | Phi(..))
}

fn local(operand: &Operand<'_>) -> Option<usize> {
    if let Value::Local(local) = operand.value { Some(local) } else { None }
}

/// A use, as the user's name, kind and operation, and the operand's name.
type Use<'a> = (Option<&'a str>, Discriminant<Kind<'a>>, Option<Op>, Option<&'a str>);

/// The flow of values through a function.
struct Uses<'a> {
    function: &'a Function<'a>,
    /// By local.
    definitions: Vec<Option<&'a Inst<'a>>>,
    counts: FxHashMap<Use<'a>, usize>,
}

/// What some uses rest on.
#[derive(Default)]
struct Basis<'a> {
    /// A licensed instruction, if there is any.
    inexact: Option<&'a Inst<'a>>,
    exact_inputs: FxHashSet<&'a str>,
    inexact_inputs: FxHashSet<&'a str>,
}

impl<'a> Uses<'a> {
    fn of(function: &'a Function<'a>) -> Self {
        let definitions = vec![None; function.locals.len()];
        let mut uses = Uses { function, definitions, counts: FxHashMap::default() };
        for inst in function.insts() {
            if let Some(result) = inst.result {
                uses.definitions[result] = Some(inst);
            }
            for operand in &inst.operands {
                *uses.counts.entry(uses.name(inst, operand)).or_default() += 1;
            }
        }
        uses
    }

    fn name(&self, user: &Inst<'a>, operand: &Operand<'_>) -> Use<'a> {
        let name = |local: usize| self.function.locals[local].as_str();
        let op = user.op().map(|it| it.0);
        (user.result.map(name), discriminant(&user.kind), op, local(operand).map(name))
    }

    /// The basis of the uses that `other` lacks.
    fn changed_from(&self, other: &Uses<'a>) -> Basis<'a> {
        // From each effect down: a user, the licensed arithmetic that it feeds below a changed use, and
        // whether it is below one.
        let effects = self.function.insts().filter(|it| !is_computed(it));
        let mut work: Vec<_> = effects.map(|it| (it, None, false)).collect();
        let (mut basis, mut seen) = (Basis::default(), FxHashSet::default());
        while let Some((user, licensed, is_changed)) = work.pop() {
            let licensed = licensed.or(is_licensed(user).then_some(user));
            for operand in &user.operands {
                let name = self.name(user, operand);
                let is_changed = is_changed || self.counts.get(&name) > other.counts.get(&name);
                let licensed = licensed.filter(|_| is_changed);
                basis.inexact = basis.inexact.or(licensed);
                let Some(local) = local(operand) else { continue };
                match self.definitions[local] {
                    Some(inst) if is_computed(inst) => {
                        if seen.insert((local, licensed.is_some(), is_changed)) {
                            work.push((inst, licensed, is_changed));
                        }
                    }
                    _ if !is_changed => {}
                    _ if licensed.is_some() => _ = basis.inexact_inputs.insert(self.input(local)),
                    _ => _ = basis.exact_inputs.insert(self.input(local)),
                }
            }
        }
        basis
    }

    /// Numbered instructions count as one input, since their numbers move.
    fn input(&self, local: usize) -> &'a str {
        let name = self.function.locals[local].as_str();
        let moves = self.definitions[local].is_some() && name.bytes().all(|it| it.is_ascii_digit());
        if moves { "" } else { name }
    }
}
