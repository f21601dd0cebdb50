//! Checks of a [`Host`]'s side of the contract, for its author to run in a test.
//!
//! The proofs say that the rules are right for LLVM's meaning of each operation. [`check_meaning`]
//! tests that the host's instructions mean that; [`check_structure`] tests its bookkeeping, and
//! [`check_building`] the part of that which needs no use lists.

use std::collections::HashMap;

use crate::{Const, Flags, Host, Lane, Op, Operation, PredSet, Relation, Slot, Type};

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

/// Makes constants, and builds and erases instructions before `sum`, which is an `add` of integers.
/// It needs no use lists, so a host that only serves a `Simplifier` can run it.
///
/// # Errors
///
/// Says which method broke its contract, and how.
pub fn check_building<H: Host>(host: &mut H, sum: H::Value) -> Result<(), String> {
    let ty = host.ty(sum);
    ensure!(host.operation(sum).op == Op::Add && ty.is_int(), "the value must be an `add`");
    for lane in [Lane::Bits(0), Lane::Bits(1), Lane::Bits(crate::mask(ty.width()))] {
        let constant = host.constant(ty, &[lane]);
        let found = (host.operation(constant).op, host.ty(constant), host.lane_count(constant));
        ensure!(found == (Op::Const, ty, 1), "`constant` of {ty} {lane:?} reads back as {found:?}");
        ensure!(host.lane(constant, 0) == lane, "`lane` does not give back {ty} {lane:?}");
        ensure!(host.constant(ty, &[lane]) == constant, "`constant` gives two values for {lane:?}");
    }

    let operands = [1, 0].map(|index| host.operand(sum, index));
    let operation = Op::Add.with(Flags::WRAP & host.flags_kept(Op::Add));
    let mut indices = [sum, operands[0], operands[1]].map(|value| host.index(value)).to_vec();
    for _ in 0..2 {
        let copy = host.build(sum, operation, ty, &operands);
        ensure!(host.operation(copy) == operation, "`build` loses the operation or a flag");
        ensure!(host.ty(copy) == ty, "`build` gives the wrong type");
        let found = (0..host.operand_count(copy)).map(|index| host.operand(copy, index));
        ensure!(found.eq(operands), "`operand` does not give back what `build` was given");
        ensure!(!indices.contains(&host.index(copy)), "`index` is shared, or reused after `erase`");
        indices.push(host.index(copy));
        host.set_flags(copy, Flags::NONE);
        ensure!(host.operation(copy).flags.is_empty(), "`set_flags` does not clear flags");
        host.erase(copy);
    }
    Ok(())
}

/// Reads a function, then builds, replaces and erases instructions in it, and checks each answer.
///
/// Give it a function with no unreachable code and with at least one `add` of integers; the more
/// kinds of instruction it has, the more is checked. It ends with the meaning that it had.
///
/// # Errors
///
/// Says which method broke its contract, and how.
pub fn check_structure<H: Host>(host: &mut H) -> Result<(), String> {
    let all = check_reading(host)?;
    let is_sum =
        |&&value: &&H::Value| host.operation(value).op == Op::Add && host.ty(value).is_int();
    let sum = *all.iter().find(is_sum).ok_or("the function must have an `add`")?;
    let (ty, [a, b]) = (host.ty(sum), [0, 1].map(|index| host.operand(sum, index)));
    check_building(host, sum)?;

    let copy = host.build(sum, Op::Add.into(), ty, &[a, a]);
    host.set_operand(copy, 1, b);
    ensure!(host.operand(copy, 1) == b, "`set_operand` does not change the operand");
    let now =
        check_reading(host).map_err(|fault| format!("after `build` and `set_operand`, {fault}"))?;
    ensure!(
        now.windows(2).any(|pair| pair == [copy, sum]),
        "`build` does not build just before `before`"
    );

    let uses = host.use_count(sum);
    host.replace_uses(sum, copy);
    ensure!(
        (host.use_count(sum), host.use_count(copy)) == (0, uses),
        "`replace_uses` leaves uses behind"
    );
    ensure!(host.is_removable(sum), "`is_removable` refuses an unused `add`");
    host.erase(sum);
    let now = check_reading(host)
        .map_err(|fault| format!("after `replace_uses` and `erase`, {fault}"))?;
    ensure!(!now.contains(&sum), "`instructions` lists an erased instruction");

    let forms: [(Op, &[H::Value]); 3] =
        [(Op::Xor, &[b, a]), (Op::Freeze, &[a]), (Op::Add, &[a, b])];
    for (op, operands) in forms {
        if host.supports(op, ty, ty) && host.rebuild(copy, op.into(), operands) {
            let found = (0..host.operand_count(copy)).map(|index| host.operand(copy, index));
            ensure!(
                host.operation(copy) == op.into() && found.eq(operands.iter().copied()),
                "`rebuild` does not give the operation and the operands asked for"
            );
            ensure!(host.use_count(copy) == uses, "`rebuild` loses uses");
            check_reading(host).map_err(|fault| format!("after `rebuild`, {fault}"))?;
        }
    }
    ensure!(host.operation(copy).op == Op::Add, "`rebuild` refuses to undo what it did");
    Ok(())
}

fn check_reading<H: Host>(host: &mut H) -> Result<Vec<H::Value>, String> {
    let mut all = Vec::new();
    host.instructions(&mut all);
    let (mut owners, mut users) = (HashMap::new(), HashMap::<usize, Vec<usize>>::new());
    for &value in &all {
        let (op, text) = (host.operation(value).op, host.describe(value));
        ensure!(op.is_instruction(), "`instructions` lists {text}, which is no instruction");
        let operands: Vec<_> =
            (0..host.operand_count(value)).map(|at| host.operand(value, at)).collect();
        for &operand in &operands {
            let index = host.index(operand);
            if host.operation(operand).op.is_instruction() {
                ensure!(
                    op == Op::Phi || owners.contains_key(&index),
                    "`instructions` lists {text} before its operand"
                );
            }
            ensure!(
                op == Op::Phi || *owners.entry(index).or_insert(operand) == operand,
                "two values have `index` {index}"
            );
            users.entry(index).or_default().push(host.index(value));
        }
        ensure!(
            owners.insert(host.index(value), value).is_none(),
            "the `index` of {text} is not its own"
        );
        let types: Vec<Type> = operands.iter().map(|&operand| host.ty(operand)).collect();
        ensure!(fits(op, host.ty(value), &types), "the types of {text} do not fit its operation");
    }
    for &value in &all {
        let mut expected = users.remove(&host.index(value)).unwrap_or_default();
        let mut found: Vec<_> = host.users(value).map(|user| host.index(user)).collect();
        expected.sort_unstable();
        found.sort_unstable();
        let (text, count) = (host.describe(value), host.use_count(value));
        ensure!(
            count == expected.len(),
            "`use_count` of {text} is {count}, not {}",
            expected.len()
        );
        ensure!(found == expected, "`users` of {text} does not list one user for each use");
    }
    Ok(all)
}

fn fits(op: Op, result: Type, operands: &[Type]) -> bool {
    let Some(signature) = op.signature().filter(|_| op != Op::Gep) else { return true };
    let slots = signature.operands.iter().zip(operands).chain([(&signature.result, &result)]);
    let mut t = None;
    signature.operands.len() == operands.len()
        && slots.into_iter().all(|(slot, &ty)| match *slot {
            Slot::T => *t.get_or_insert(ty) == ty,
            Slot::Bool | Slot::Condition => ty.scalar() == Type::BOOL,
            Slot::Immediate(width) => ty == Type::int(width),
            _ => true,
        })
}

/// Runs each scalar operation that the host [supports](Host::supports) at these integer and float
/// types on edge operands, and compares with LLVM's meaning. Gives the number of cases.
///
/// `run` builds the operation with [`Host::build`], runs it as the host's programs really run, and
/// gives the bits of the result. Where LLVM's result is poison, undefined or one of several, any
/// result is right, and `run` is not called.
///
/// # Errors
///
/// Gives the first case whose result is wrong.
pub fn check_meaning<H: Host>(
    host: &H,
    types: &[Type],
    mut run: impl FnMut(Operation, Type, &[Const]) -> Option<u128>,
) -> Result<usize, String> {
    let mut cases = 0;
    let pairs = || types.iter().flat_map(|&t| types.iter().map(move |&u| (t, u)));
    for (&op, (t, u)) in Op::ALL.iter().flat_map(|op| pairs().map(move |pair| (op, pair))) {
        let Some((result, operands)) = typed(op, t, u) else { continue };
        if !host.supports(op, result, operands[0]) {
            continue;
        }
        let preds = match op {
            Op::ICmp => PredSet::INT,
            Op::FCmp => PredSet::FLOAT,
            _ => PredSet::of(&[crate::Pred::default()]),
        };
        for (pred, args) in
            preds.iter().flat_map(|pred| edges(&operands).into_iter().map(move |args| (pred, args)))
        {
            let operation = Operation { op, pred, flags: Flags::NONE };
            let Some(expected) = Const::fold(operation, result, &args) else { continue };
            let found = run(operation, result, &args).map(|bits| Const::new(result, bits));
            ensure!(
                found == Some(expected),
                "`{operation}` of {args:?} gives {found:?}, not {expected:?}"
            );
            cases += 1;
        }
    }
    Ok(cases)
}

/// The result and operand types of an operation on scalars, if its signature admits `t` and `u`.
fn typed(op: Op, t: Type, u: Type) -> Option<(Type, Vec<Type>)> {
    let signature = op.signature().filter(|_| op.spelling() != crate::Spelling::None)?;
    let of = |slot: &Slot| match *slot {
        Slot::T => Some(t),
        Slot::U => Some(u),
        Slot::Bool | Slot::Condition | Slot::Immediate(1) => Some(Type::BOOL),
        _ => None,
    };
    let related = match signature.relation {
        _ if signature.result != Slot::U => t == u,
        _ if !signature.u.contains(u) => false,
        Relation::Free => true,
        Relation::AsWide => u.width() == t.width(),
        Relation::Narrower => u.width() < t.width(),
        Relation::Wider => u.width() > t.width(),
        Relation::SameSize => u.width() == t.width() && u != t,
    };
    let operands = signature.operands.iter().map(of).collect::<Option<_>>()?;
    (related && signature.t.contains(t) && !op.crosses_lanes())
        .then_some((of(&signature.result)?, operands))
}

/// Every list of edge values of these types.
fn edges(types: &[Type]) -> Vec<Vec<Const>> {
    types.iter().fold(vec![vec![]], |lists, &ty| {
        let (sign, width) = (Const::sign_bit(ty).bits(), u128::from(ty.width()));
        let edges =
            [0, 1, 3, width - 1, width, sign - 1, sign, sign >> 1, u128::MAX / 7, u128::MAX];
        let mut values = edges.map(|bits| bits & crate::mask(ty.width())).to_vec();
        values.sort_unstable();
        values.dedup();
        let longer = |list: &Vec<Const>| {
            values
                .iter()
                .map(|&bits| [&list[..], &[Const::new(ty, bits)]].concat())
                .collect::<Vec<_>>()
        };
        lists.iter().flat_map(longer).collect()
    })
}
