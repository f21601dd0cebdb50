//! The constants that are worth trying in an inner instruction, where none can be solved for.

use ops::{Const, Op, Type, mask};

use crate::{Expression, Node};

/// Constants of one type, by what they are tried in.
pub(crate) struct Constants {
    pub ty: Type,
    /// The expression's own, and those of 0, 1 and -1 that it lacks.
    pub own: Vec<Const>,
    /// For sums and compares.
    pub numbers: Vec<Const>,
    /// For bitwise operations.
    pub masks: Vec<Const>,
    /// For shifts.
    pub amounts: Vec<Const>,
    /// For products and quotients.
    pub factors: Vec<Const>,
}

/// The first of each, which is the plainest.
fn distinct(all: impl IntoIterator<Item = Const>) -> Vec<Const> {
    let mut kept = Vec::new();
    for constant in all {
        if !kept.contains(&constant) {
            kept.push(constant);
        }
    }
    kept
}

impl Constants {
    pub fn of(expression: &Expression, ty: Type) -> Constants {
        let int = |value: i128| Const::int(ty, value);
        let written = distinct(expression.nodes.iter().flat_map(|node| match node {
            Node::Const(it) if it.width() > 1 => vec![int(it.signed()), Const::new(ty, it.bits())],
            _ => Vec::new(),
        }));
        let own = distinct(written.iter().copied().chain([0, 1, -1].map(int)));
        let pairs = |ops: &[Op], left: &[Const]| {
            let pairs = left.iter().flat_map(|&a| written.iter().map(move |&b| [a, b]));
            let each = |pair: [Const; 2]| ops.iter().map(move |&op| (op, pair));
            let folded = pairs.flat_map(each).map(|(op, pair)| Const::fold(op.into(), ty, &pair));
            folded.flatten().collect::<Vec<_>>()
        };
        let widths: Vec<u32> = expression.nodes.iter().map(|node| node.ty().width()).collect();

        let near = written.iter().flat_map(|&it| [-it, it + int(1), it - int(1), !it]);
        let sums = pairs(&[Op::Add, Op::Sub, Op::Shl, Op::Mul, Op::AShr], &written);
        let numbers = distinct(own.iter().copied().chain(near).chain(sums));

        let others = written.iter().flat_map(|&it| [!it, it - int(1), -it]);
        let moved = pairs(&[Op::Shl, Op::LShr], &own);
        let joined = pairs(&[Op::And, Op::Or, Op::Xor], &written);
        let whole = widths.iter().map(|&width| Const::new(ty, mask(width)));
        let masks = own.iter().copied().chain(others).chain(moved).chain(joined).chain(whole);

        let logs = written.iter().map(|it| int(it.bits().trailing_zeros().into()));
        let tops = widths.iter().map(|&width| int(i128::from(width) - 1));
        let amounts = own.iter().copied().chain(pairs(&[Op::Add, Op::Sub], &written));
        let is_amount = |it: &Const| (1..ty.width().into()).contains(&it.bits());

        let products = pairs(&[Op::Mul, Op::Shl, Op::UDiv], &written);
        let factors = written.iter().flat_map(|&it| [it, -it]).chain(products);
        let is_factor = |it: &Const| it.bits().count_ones() > 1 && it.signed() != -1;
        Constants {
            ty,
            masks: distinct(masks),
            amounts: distinct(amounts.chain(logs).chain(tops).filter(is_amount)),
            factors: distinct(factors.filter(is_factor)),
            own,
            numbers,
        }
    }
}
