//! Which operations make poison, and which pass it on.

use ops::{Flags, Lanes, Op, Operation, Pred, Slot, Type};
use transfer::poison::{self, Partial};
use verify::formulas::{Lane, Value, lane_types, lane_width, signatures};

use crate::floats::FLOATS;
use crate::meaning;
use crate::proof::Proof;
use crate::store::{terms, var};
use crate::widths::widths;

/// Calls `check` with each computed operation, at each typing, on operands that may be poison.
fn for_each_typing(check: impl Fn(Operation, &[Value<'static>], &Value<'static>)) {
    let mut scalars: Vec<_> = widths().into_iter().map(Type::int).collect();
    scalars.extend(FLOATS.into_iter().chain([16, 32, 64].map(|width| Type::ptr(width, 0))));
    for (&op, lanes) in Op::ALL.iter().flat_map(|op| [(op, Lanes::SCALAR), (op, Lanes::fixed(2))]) {
        for (types, result) in signatures(op, &scalars, lanes) {
            let slots = op.signature().expect("it has typings").operands;
            let operand = |(at, (&ty, slot)): (usize, (&Type, &Slot))| {
                let lane = |(index, scalar): (usize, Type)| {
                    let any = |part: &str, width| var(&format!("{part} {at}.{index}"), width);
                    match slot {
                        Slot::Immediate(32) if matches!(op, Op::ExtractValue | Op::InsertValue) => {
                            Lane::defined(terms().constant(32, (types[0].width() % 2).into()))
                        }
                        Slot::Mask => {
                            Lane { bits: any("bits", 2).resize(32), poison: any("poison", 1) }
                        }
                        // LLVM allows no larger scale.
                        Slot::Immediate(32) if op.is_fixed_point() => {
                            let is_unsigned = matches!(op, Op::UMulFix | Op::UMulFixSat);
                            let (scale, most) =
                                (any("bits", 32), types[0].width() + u32::from(is_unsigned));
                            Lane::defined(scale.below(most.into()).ite(scale, scale.like(0)))
                        }
                        Slot::Immediate(_) => Lane::defined(any("bits", scalar.width())),
                        _ => {
                            Lane { bits: any("bits", lane_width(scalar)), poison: any("poison", 1) }
                        }
                    }
                };
                Value { ty, lanes: lane_types(ty).into_iter().enumerate().map(lane).collect() }
            };
            let operands: Vec<_> = types.iter().zip(slots).enumerate().map(operand).collect();
            let pred = if op == Op::ICmp { Pred::ULT } else { Pred::FOLT };
            for flags in [Flags::NONE, op.flags() & poison::HARMLESS] {
                let operation = Operation { op, pred, flags };
                check(operation, &operands, &meaning::run(operation, result, &operands).0);
            }
        }
    }
}

/// The lane of an operand that a lane of the result is made from, if the operation keeps lanes.
fn beside(operand: &Value<'static>, lane: usize) -> Lane<'static> {
    operand.lanes[lane % operand.lanes.len()]
}

#[test]
fn poison_comes_only_from_operands_or_where_it_is_said_to() {
    for_each_typing(|operation, operands, result| {
        let within = match poison::partial(operation.op, || operands[0].ty) {
            Partial::Anywhere => return,
            Partial::Never => terms().bool(true),
            Partial::From(at, limit) => {
                terms().all(operands[at].lanes.iter().map(|it| it.bits.below(limit as u128)))
            }
        };
        let keeps_lanes = poison::keeps_lanes(operation.op, || [operands[0].ty, result.ty]);
        let proof = Proof::new(format!("the poison of {operation} of {}", operands[0].ty));
        for (at, lane) in result.lanes.iter().enumerate() {
            let sources: Vec<_> = match keeps_lanes {
                true => operands.iter().map(|it| beside(it, at)).collect(),
                false => operands.iter().flat_map(|it| it.lanes.clone()).collect(),
            };
            let clean = sources.iter().map(|it| (it.poison, terms().bool(false)));
            proof.show_at_once(
                within.implies(!lane.poison.replace(clean.filter(|it| it.0 != it.1))),
            );
        }
    });
}

#[test]
fn poison_is_passed_on() {
    for_each_typing(|operation, operands, result| {
        if poison::keeps_lanes(operation.op, || [operands[0].ty, result.ty]) {
            let proof = Proof::new(format!("poison through {operation} of {}", operands[0].ty));
            for operand in operands.iter().take(poison::passing(operation.op)) {
                for (at, lane) in result.lanes.iter().enumerate() {
                    let source = beside(operand, at).poison;
                    if !source.is_false() {
                        proof.show_at_once(lane.poison.replace([(source, terms().bool(true))]));
                    }
                }
            }
        }
    });
}
