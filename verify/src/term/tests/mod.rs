//! Having Z3 prove what is said of terms.

mod laws;

use super::smtlib::{self, Style};
use super::{Kind, Term};
use crate::solve::{Answer, Engine};

/// Z3 takes this many claims in one query.
const BATCH: usize = 100;

/// The operations on two values of one width.
pub const BINARY: [Kind; 20] = {
    use Kind::*;
    let [high, signed_high] = [MulHigh { signed: false }, MulHigh { signed: true }];
    let [wraps, signed_wraps] = [MulOverflows { signed: false }, MulOverflows { signed: true }];
    [
        And,
        Or,
        Xor,
        Add,
        Sub,
        Mul,
        UDiv,
        URem,
        SDiv,
        SRem,
        Shl,
        LShr,
        AShr,
        Eq,
        Ult,
        Slt,
        high,
        signed_high,
        wraps,
        signed_wraps,
    ]
};

/// One of those, as it is written.
pub fn written<'t>(kind: Kind, a: Term<'t>, b: Term<'t>) -> Term<'t> {
    let is_test = matches!(kind, Kind::Eq | Kind::Ult | Kind::Slt | Kind::MulOverflows { .. });
    a.terms.unsimplified(kind, if is_test { 1 } else { a.width() }, &[a, b])
}

/// That two terms differ. It is not built by the simplifier, which is on trial.
pub fn differ<'t>(a: Term<'t>, b: Term<'t>) -> Term<'t> {
    a.terms.unsimplified(Kind::Not, 1, &[written(Kind::Eq, a, b)])
}

/// Fails unless Z3 shows, on bits, that none of these conditions can hold.
pub fn z3_rules_out<'t>(faults: impl IntoIterator<Item = Term<'t>>) {
    let faults: Vec<_> = faults.into_iter().collect();
    assert!(!faults.is_empty(), "nothing is claimed");
    let is_ruled_out = |it| matches!(Engine::Bits.run(it, &[], 2_000_000_000, 0), Answer::Unsat);
    for batch in faults.chunks(BATCH) {
        if !batch.iter().copied().reduce(|a, b| written(Kind::Or, a, b)).is_some_and(is_ruled_out) {
            let fault = batch.iter().find(|&&it| !is_ruled_out(it)).unwrap_or(&batch[0]);
            panic!("Z3 does not rule out\n{}", smtlib::write(*fault, Style::default()));
        }
    }
}
