//! Z3's verdict on a formula at some widths, which may be above 128, as plain bit-vectors.

use std::fmt::Write;

use ops::Op;
use z3::{Params, SatResult, Tactic};

use crate::any_width::term::{Kind, Term};

/// Whether it has a model where each width has the number at its place.
pub fn solve(query: Term<'_>, numbers: &[u32], effort: u32) -> SatResult {
    let mut text = String::new();
    for part in query.parts() {
        let head = format!("{} () (_ BitVec {})", name(part), numbers[part.width().0]);
        let _ = match part.kind() {
            Kind::Var(_) => writeln!(text, "(declare-fun {head})"),
            _ => writeln!(text, "(define-fun {head} {})", value(part, numbers)),
        };
    }
    text += &format!("(assert (= {} #b1))", name(query));
    // A context that has once held a wide product is slow ever after.
    z3::with_z3_config(&z3::Config::new(), || check(&text, effort))
}

fn check(text: &str, effort: u32) -> SatResult {
    let steps = ["propagate-values", "solve-eqs", "simplify", "bit-blast", "sat"].map(Tactic::new);
    let solver = steps.iter().fold(Tactic::new("simplify"), |all, it| all.and_then(it)).solver();
    let mut limit = Params::new();
    limit.set_u32("rlimit", effort);
    solver.set_params(&limit);
    solver.from_string(text);
    solver.check()
}

fn name(term: Term<'_>) -> String {
    format!("|{:?}|", term.id)
}

fn value(term: Term<'_>, numbers: &[u32]) -> String {
    let (width, from) = (numbers[term.width().0], numbers[term.arg(0).width().0]);
    let [a, b, c] = [0, 1, 2].map(|at| name(term.arg(at)));
    let number = |value: u32| format!("(_ bv{value} {width})");
    let bits = |low: u32, size: u32| format!("((_ extract {} {low}) {a})", low + size - 1);
    let test = |test: String| format!("(ite {test} #b1 #b0)");
    let zeros = |last_first: &mut dyn Iterator<Item = u32>| {
        last_first.zip((0..width).rev()).fold(number(width), |rest, (at, count)| {
            format!("(ite (= {} #b1) {} {rest})", bits(at, 1), number(count))
        })
    };
    let joined = |pieces: Vec<String>, by: &str| {
        pieces.into_iter().reduce(|all, next| format!("({by} {all} {next})")).unwrap()
    };
    match term.kind() {
        Kind::Const(value) => {
            let digit = |at: u32| if value >> at.min(127) & 1 == 0 { '0' } else { '1' };
            format!("#b{}", (0..width).rev().map(digit).collect::<String>())
        }
        Kind::Least => format!("(bvshl {} {})", number(1), number(width - 1)),
        Kind::Count(of) => number(numbers[of.0]),
        Kind::Fits(of, within) => test((numbers[of.0].ilog2() < numbers[within.0]).to_string()),
        Kind::Not => format!("(bvnot {a})"),
        Kind::Ite => format!("(ite (= {a} #b1) {b} {c})"),
        Kind::Eq => test(format!("(= {a} {b})")),
        Kind::Ult => test(format!("(bvult {a} {b})")),
        Kind::Slt => test(format!("(bvslt {a} {b})")),
        Kind::ZExt => format!("((_ zero_extend {}) {a})", width - from),
        Kind::SExt => format!("((_ sign_extend {}) {a})", width - from),
        Kind::Trunc => bits(0, width),
        Kind::Wraps(Op::Shl, signed) => {
            let back = format!("(bv{}shr (bvshl {a} {b}) {b})", if signed { 'a' } else { 'l' });
            test(format!("(or (bvuge {b} (_ bv{from} {from})) (distinct {a} {back}))"))
        }
        Kind::Wraps(op, signed) => {
            let more = if op == Op::Mul { from } else { 1 };
            let wide = format!("(_ {}_extend {more})", if signed { "sign" } else { "zero" });
            let op = op.name();
            test(format!("(distinct (bv{op} ({wide} {a}) ({wide} {b})) ({wide} (bv{op} {a} {b})))"))
        }
        Kind::Ctlz => zeros(&mut (0..width)),
        Kind::Cttz => zeros(&mut (0..width).rev()),
        Kind::Ctpop => {
            let one = |at| format!("((_ zero_extend {}) {})", width - 1, bits(at, 1));
            joined((0..width).map(one).collect(), "bvadd")
        }
        Kind::BSwap => joined((0..width / 8).map(|at| bits(8 * at, 8)).collect(), "concat"),
        Kind::BitReverse => joined((0..width).map(|at| bits(at, 1)).collect(), "concat"),
        kind => format!("(bv{} {a} {b})", format!("{kind:?}").to_lowercase()),
    }
}
