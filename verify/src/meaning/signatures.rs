//! The types at which to check a claim about every operation.

use ops::{Kind, Lanes, Op, Relation, Slot, Type};

/// Each way to type `op` with these scalars: the operands and the result.
pub fn signatures(op: Op, scalars: &[Type], lanes: Lanes) -> Vec<(Vec<Type>, Type)> {
    let Some(signature) = op.signature() else { return vec![] };
    let has_u = signature
        .operands
        .iter()
        .chain([&signature.result])
        .any(|it| matches!(it, Slot::U | Slot::Index));
    let mut found = Vec::new();
    let has = |set: ops::TypeSet, ty| {
        set.contains(ty) || set.contains(Type::float(16)) && ops::TypeSet::RARE_FLOAT.contains(ty)
    };
    for &t in scalars.iter().filter(|&&t| has(signature.t, t)) {
        for &u in scalars.iter().filter(|&&u| has(signature.u, u)).take(if has_u { 99 } else { 1 })
        {
            let (t, mut u) = (t.with_lanes(lanes), u.with_lanes(lanes));
            let fits = match signature.relation {
                Relation::Free => true,
                Relation::AsWide => u.width() == t.width(),
                Relation::Narrower => u.width() < t.width(),
                Relation::Wider => u.width() > t.width(),
                Relation::SameSize => {
                    u = u.with_lanes(Lanes::fixed((t.size() / u.width() as usize) as u16));
                    u.size() == t.size()
                        && (t.kind() != Kind::Ptr && u.kind() != Kind::Ptr || t == u)
                }
            };
            let of = |slot: &Slot| match slot {
                Slot::T => t,
                Slot::U => u,
                Slot::Bool | Slot::Condition => Type::BOOL.with_lanes(lanes),
                Slot::Pair => t.pair(),
                Slot::Field => t.pair().field(t.width() as usize % 2),
                Slot::Immediate(width) => Type::int(*width),
                Slot::Offset => Type::int(t.width()),
                Slot::Element => t.scalar(),
                Slot::Index => u.scalar(),
                Slot::Mask => Type::int(32).with_lanes(Lanes::fixed(3)),
                Slot::Shuffled => t.with_lanes(Lanes::fixed(3)),
            };
            if fits && (lanes.is_vector() || !op.crosses_lanes()) {
                found.push((signature.operands.iter().map(of).collect(), of(&signature.result)));
            }
        }
    }
    found
}
