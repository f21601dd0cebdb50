//! Terms as SMT-LIB. A term of one bit is a `Bool`, and variable `n` is called `vn`.

use std::fmt::Write;

use ops::{Const, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, PADDED_BFLOAT, Term, float_type};

/// How to write a query.
#[derive(Clone, Copy, Default)]
pub struct Style<'a, 't> {
    /// These variables are universally quantified.
    pub forall: &'a [Term<'t>],
    /// Costly operations are functions of which only commutativity is known. Then only `unsat`
    /// says anything about the query.
    pub opaque: bool,
}

/// Whether the circuit for a term grows faster than its width does.
pub fn is_costly(term: Term<'_>) -> bool {
    use Kind::*;
    match term.kind() {
        Mul | MulOverflows { .. } => {
            term.arg(1).value().is_none_or(|factor| factor.count_ones() > 2)
        }
        UDiv | URem | SDiv | SRem | MulHigh { .. } | Float(_) => true,
        _ => false,
    }
}

/// Declarations, and one assertion that `query` holds. Text that a solver cannot read therefore
/// asserts nothing, and is never `unsat`.
pub fn write(query: Term<'_>, style: Style<'_, '_>) -> String {
    let mut writer = Writer { names: FxHashMap::default() };
    let (mut head, mut body, mut depth) = (String::new(), String::new(), 0);
    let (mut declared, mut known) = (FxHashSet::default(), String::new());
    for (place, part) in query.parts().into_iter().enumerate() {
        let name = match part.kind() {
            Kind::Const(bits) if part.width() == 1 => (bits != 0).to_string(),
            Kind::Const(bits) => literal(part.width(), bits),
            Kind::Var(index) => {
                if !style.forall.iter().any(|bound| bound.variable() == Some(index)) {
                    let _ = writeln!(head, "(declare-const v{index} {})", sort(part));
                }
                format!("v{index}")
            }
            _ if style.opaque && is_costly(part) => {
                let function =
                    format!("|{:?} {} {}|", part.kind(), part.arg(0).width(), part.width());
                if declared.insert(function.clone()) {
                    let sorts = part.args().map(sort).collect::<Vec<_>>().join(" ");
                    let _ = writeln!(head, "(declare-fun {function} ({sorts}) {})", sort(part));
                }
                let mut args: Vec<_> = part.args().map(|arg| writer.names[&arg].as_str()).collect();
                let _ = writeln!(body, "(let ((t{place} ({function} {})))", args.join(" "));
                if part.kind().commutes() {
                    args.swap(0, 1);
                    let _ = write!(known, " (= t{place} ({function} {}))", args.join(" "));
                }
                depth += 1;
                format!("t{place}")
            }
            _ => {
                let _ = writeln!(body, "(let ((t{place} {}))", writer.operation(part));
                depth += 1;
                format!("t{place}")
            }
        };
        writer.names.insert(part, name);
    }
    let _ = write!(body, "(and {}{known}){}", writer.names[&query], ")".repeat(depth));
    if style.forall.is_empty() {
        return format!("{head}(assert\n{body})\n");
    }
    let bound = style.forall.iter().filter_map(|&var| Some((var.variable()?, sort(var))));
    let bound: String = bound.map(|(index, sort)| format!("(v{index} {sort})")).collect();
    format!("{head}(assert (forall ({bound})\n{body}))\n")
}

fn sort(term: Term<'_>) -> String {
    match term.width() {
        1 => "Bool".into(),
        width => format!("(_ BitVec {width})"),
    }
}

fn literal(width: u32, bits: u128) -> String {
    format!("(_ bv{bits} {width})")
}

struct Writer<'t> {
    names: FxHashMap<Term<'t>, String>,
}

impl<'t> Writer<'t> {
    /// A term as a bit-vector, even if it has one bit.
    fn vector(&self, term: Term<'t>) -> String {
        let name = &self.names[&term];
        if term.width() == 1 { format!("(ite {name} #b1 #b0)") } else { name.clone() }
    }

    fn operation(&self, term: Term<'t>) -> String {
        let (width, from) = (term.width(), term.arg(0).width());
        let plain = |name: &str| {
            term.args().fold(format!("({name}"), |text, arg| text + " " + &self.names[&arg]) + ")"
        };
        let call = |name: &str| {
            term.args().fold(format!("({name}"), |text, arg| text + " " + &self.vector(arg)) + ")"
        };
        let extended = |signed: bool, value: &str| {
            format!("((_ {}_extend {from}) {value})", if signed { "sign" } else { "zero" })
        };
        let product = |signed| {
            let [a, b] = [0, 1].map(|index| extended(signed, &self.vector(term.arg(index))));
            format!("(bvmul {a} {b})")
        };
        let vector = match term.kind() {
            Kind::Const(_) | Kind::Var(_) => return self.names[&term].clone(),
            Kind::Not if width == 1 => return plain("not"),
            Kind::And if width == 1 => return plain("and"),
            Kind::Or if width == 1 => return plain("or"),
            Kind::Xor if width == 1 => return plain("xor"),
            Kind::Ite => return plain("ite"),
            Kind::Eq => return plain("="),
            Kind::Ult => return call("bvult"),
            Kind::Slt => return call("bvslt"),
            Kind::MulOverflows { signed } => {
                let low = extended(signed, &format!("((_ extract {} 0) p)", from - 1));
                return format!("(let ((p {})) (not (= p {low})))", product(signed));
            }
            Kind::Not => call("bvnot"),
            Kind::And => call("bvand"),
            Kind::Or => call("bvor"),
            Kind::Xor => call("bvxor"),
            Kind::Add => call("bvadd"),
            Kind::Sub => call("bvsub"),
            Kind::Mul => call("bvmul"),
            Kind::UDiv => call("bvudiv"),
            Kind::URem => call("bvurem"),
            Kind::SDiv => call("bvsdiv"),
            Kind::SRem => call("bvsrem"),
            Kind::Shl => call("bvshl"),
            Kind::LShr => call("bvlshr"),
            Kind::AShr => call("bvashr"),
            Kind::Concat => call("concat"),
            Kind::Extract(low) => call(&format!("(_ extract {} {low})", low + width - 1)),
            Kind::SignExtend => call(&format!("(_ sign_extend {})", width - from)),
            Kind::MulHigh { signed } => {
                format!("((_ extract {} {from}) {})", 2 * from - 1, product(signed))
            }
            Kind::Float(op) => self.float(op, term),
        };
        if width == 1 { format!("(= {vector} #b1)") } else { vector }
    }

    fn float(&self, op: Op, term: Term<'t>) -> String {
        let (width, from) = (term.width(), term.arg(0).width());
        let bits = |index| self.vector(term.arg(index));
        let arg = |index| match from {
            PADDED_BFLOAT => format!("((_ to_fp 8 8) ((_ extract 16 1) {}))", bits(index)),
            _ => format!("((_ to_fp {}) {})", format_of(from), bits(index)),
        };
        let whole = |mode: &str| format!("(fp.roundToIntegral {mode} {})", arg(0));
        let value = match op {
            Op::FpToUi | Op::FpToSi => return to_integer(&whole("RTZ"), op == Op::FpToSi, term),
            Op::FAdd => format!("(fp.add RNE {} {})", arg(0), arg(1)),
            Op::FMul => format!("(fp.mul RNE {} {})", arg(0), arg(1)),
            Op::FDiv => format!("(fp.div RNE {} {})", arg(0), arg(1)),
            Op::Fma => format!("(fp.fma RNE {} {} {})", arg(0), arg(1), arg(2)),
            // IEEE's remainder is the nearest to zero; C's has the sign of the dividend.
            Op::FRem => format!(
                "(let ((a {}) (b (fp.abs {}))) (let ((r (fp.rem (fp.abs a) b))) \
                 (let ((m (ite (fp.lt r (_ +zero {})) (fp.add RNE r b) (fp.abs r)))) \
                 (ite (fp.isNegative a) (fp.neg m) m))))",
                arg(0),
                arg(1),
                format_of(from)
            ),
            Op::Sqrt => format!("(fp.sqrt RNE {})", arg(0)),
            Op::Floor => whole("RTN"),
            Op::Ceil => whole("RTP"),
            Op::FTrunc => whole("RTZ"),
            Op::Round => whole("RNA"),
            Op::RoundEven => whole("RNE"),
            Op::UiToFp => format!("((_ to_fp_unsigned {}) RNE {})", format_of(width), bits(0)),
            Op::SiToFp => {
                format!("((_ to_fp {}) RNE ((_ sign_extend 1) {}))", format_of(width), bits(0))
            }
            _ => format!("((_ to_fp {}) RNE {})", format_of(width), arg(0)),
        };
        let nan = Const::nan(float_type(width));
        let nan = literal(nan.width(), nan.bits());
        let bits = format!("(let ((f {value})) (ite (fp.isNaN f) {nan} (fp.to_ieee_bv f)))");
        if width == PADDED_BFLOAT { format!("(concat {bits} #b0)") } else { bits }
    }
}

/// The bits of exponent and of precision.
fn format_of(width: u32) -> &'static str {
    match width {
        8 => "4 4",
        16 => "5 11",
        PADDED_BFLOAT => "8 8",
        32 => "8 24",
        128 => "15 113",
        _ => "11 53",
    }
}

/// The float `whole`, which has no fraction, as an integer, or 0 if it does not fit.
fn to_integer(whole: &str, signed: bool, term: Term<'_>) -> String {
    let (width, format) = (term.width(), format_of(term.arg(0).width()));
    // A power of two that is too large for the format rounds to infinity, which serves as well.
    let limit = match width - u32::from(signed) {
        128 => "340282366920938463463374607431768211456".into(),
        power => (1u128 << power).to_string(),
    };
    let (floor, convert) =
        if signed { ("(fp.neg l)".into(), "sbv") } else { (format!("(_ +zero {format})"), "ubv") };
    format!(
        "(let ((w {whole}) (l ((_ to_fp {format}) RNE {limit}.0))) \
         (ite (and (not (fp.isInfinite w)) (fp.geq w {floor}) (fp.lt w l)) \
         ((_ extract {} 0) ((_ fp.to_{convert} {}) RTZ w)) {}))",
        width - 1,
        width + 1,
        literal(width, 0)
    )
}
