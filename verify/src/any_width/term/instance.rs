//! A formula at some widths.

use rustc_hash::FxHashMap;

use super::{Kind, Term};
use crate::meaning::leading_zeros;
use crate::term as fixed;

impl Term<'_> {
    /// This term where each width has the number at its place, unless one cannot have that.
    pub fn at<'f>(self, numbers: &[u32], terms: &'f fixed::Terms) -> Option<fixed::Term<'f>> {
        self.with_variables(numbers, terms, &mut FxHashMap::default())
    }

    /// The same, with the variables in `done`, which gains any others.
    pub fn with_variables<'f>(
        self,
        numbers: &[u32],
        terms: &'f fixed::Terms,
        done: &mut FxHashMap<Kind, fixed::Term<'f>>,
    ) -> Option<fixed::Term<'f>> {
        let mut new: FxHashMap<_, fixed::Term<'f>> = FxHashMap::default();
        for part in self.parts() {
            let width = Some(numbers[part.width().0]).filter(|&width| width <= 128)?;
            let term = match part.kind() {
                Kind::Const(value) => terms.constant(width, value as u128),
                kind @ Kind::Var(_) => *done.entry(kind).or_insert_with(|| terms.var(width)),
                Kind::Least => terms.constant(width, 0).least(),
                Kind::Count(of) => terms.constant(width, numbers[of.0].into()),
                Kind::Fits(of, within) => terms.bool(numbers[of.0].ilog2() < numbers[within.0]),
                kind => apply(kind, width, &part.args().map(|arg| new[&arg]).collect::<Vec<_>>())?,
            };
            new.insert(part, term);
        }
        Some(new[&self])
    }
}

fn apply<'f>(kind: Kind, width: u32, args: &[fixed::Term<'f>]) -> Option<fixed::Term<'f>> {
    let (a, b) = (args[0], args[args.len() - 1]);
    let reversed = |size: u32| {
        let pieces = (0..width / size).map(|at| a.extract(at * size, size));
        pieces.reduce(fixed::Term::concat).filter(|all| all.width() == width)
    };
    let same = match kind {
        Kind::Not => fixed::Kind::Not,
        Kind::And => fixed::Kind::And,
        Kind::Or => fixed::Kind::Or,
        Kind::Xor => fixed::Kind::Xor,
        Kind::Ite => fixed::Kind::Ite,
        Kind::Eq => fixed::Kind::Eq,
        Kind::Ult => fixed::Kind::Ult,
        Kind::Slt => fixed::Kind::Slt,
        Kind::Add => fixed::Kind::Add,
        Kind::Sub => fixed::Kind::Sub,
        Kind::Mul => fixed::Kind::Mul,
        Kind::UDiv => fixed::Kind::UDiv,
        Kind::URem => fixed::Kind::URem,
        Kind::SDiv => fixed::Kind::SDiv,
        Kind::SRem => fixed::Kind::SRem,
        Kind::Shl => fixed::Kind::Shl,
        Kind::LShr => fixed::Kind::LShr,
        Kind::AShr => fixed::Kind::AShr,
        Kind::ZExt | Kind::Trunc => return Some(a.resize(width)),
        Kind::SExt => return Some(a.resize_signed(width)),
        Kind::Wraps(op, signed) => {
            let flag = if signed { ops::Flags::NSW } else { ops::Flags::NUW };
            return Some(!crate::meaning::fact::holds(ops::Fact::NoWrap(op, flag), &[a, b]));
        }
        Kind::Ctlz => return Some(leading_zeros(a)),
        Kind::Cttz => return reversed(1).map(leading_zeros),
        Kind::Ctpop => return (0..width).map(|at| a.bit(at).resize(width)).reduce(|a, b| a + b),
        Kind::BSwap => return reversed(8),
        Kind::BitReverse => return reversed(1),
        _ => return None,
    };
    Some(fixed::Term::apply(same, width, args))
}
