//! LLVM's `m_*` matchers, each defined by its spelling in a rule.

use super::family::Expanded;
use super::{Call, Term, TermKind};
use crate::diagnostic::{Result, error};
use crate::rule::Span;

/// What the condition of a matcher calls the value that is matched.
pub(crate) const IT: &str = "%it";

/// The matcher's name, its spelling, and a condition on it. The arguments are `%a`, `%b` and `%c`,
/// after `P` for a predicate. `%x` is a value and `C` a constant, named by the one argument if there
/// is one. `m_c_` forms are the same, since matching commutes by itself.
pub(crate) const MATCHERS: &[(&str, &str, &str)] = &[
    ("m_Value", "%x", ""),
    ("m_Specific", "%x", ""),
    ("m_Deferred", "%x", ""),
    ("m_OneUse", "%a", "hasOneUse(%it)"),
    ("m_APInt", "int C", ""),
    ("m_ConstantInt", "int C", ""),
    ("m_APFloat", "fp C", ""),
    ("m_Constant", "C", ""),
    ("m_ImmConstant", "C", ""),
    ("m_SpecificInt", "int %a", ""),
    ("m_SpecificFP", "fp %a", ""),
    ("m_Zero", "0", ""),
    ("m_ZeroInt", "int 0", ""),
    ("m_One", "1", ""),
    ("m_AllOnes", "int -1", ""),
    ("m_SignMask", "INT_MIN", ""),
    ("m_MaxSignedValue", "INT_MAX", ""),
    ("m_Power2", "C", "isPowerOf2(%it)"),
    ("m_Power2OrZero", "C", "isPowerOf2OrZero(%it)"),
    ("m_NegatedPower2", "C", "isPowerOf2(-%it)"),
    ("m_LowBitMask", "C", "isMask(%it)"),
    ("m_ShiftedMask", "C", "isShiftedMask(%it)"),
    ("m_Negative", "int C", "%it < 0"),
    ("m_NonNegative", "int C", "%it >= 0"),
    ("m_StrictlyPositive", "int C", "%it > 0"),
    ("m_NonPositive", "int C", "%it <= 0"),
    ("m_PosZeroFP", "0.0", ""),
    ("m_NegZeroFP", "-0.0", ""),
    ("m_AnyZeroFP", "C", "fabs(%it) == 0.0"),
    ("m_FPOne", "1.0", ""),
    ("m_Inf", "C", "!isNeverInf(%it)"),
    ("m_NaN", "C", "!isNeverNaN(%it)"),
    ("m_Poison", "poison", ""),
    ("m_Undef", "undef", ""),
    ("m_Not", "not %a", ""),
    ("m_Neg", "neg %a", ""),
    ("m_NSWNeg", "neg nsw %a", ""),
    ("m_Add", "add %a, %b", ""),
    ("m_NSWAdd", "add nsw %a, %b", ""),
    ("m_NUWAdd", "add nuw %a, %b", ""),
    ("m_Sub", "sub %a, %b", ""),
    ("m_NSWSub", "sub nsw %a, %b", ""),
    ("m_NUWSub", "sub nuw %a, %b", ""),
    ("m_Mul", "mul %a, %b", ""),
    ("m_NSWMul", "mul nsw %a, %b", ""),
    ("m_NUWMul", "mul nuw %a, %b", ""),
    ("m_UDiv", "udiv %a, %b", ""),
    ("m_SDiv", "sdiv %a, %b", ""),
    ("m_URem", "urem %a, %b", ""),
    ("m_SRem", "srem %a, %b", ""),
    ("m_Shl", "shl %a, %b", ""),
    ("m_NSWShl", "shl nsw %a, %b", ""),
    ("m_NUWShl", "shl nuw %a, %b", ""),
    ("m_LShr", "lshr %a, %b", ""),
    ("m_AShr", "ashr %a, %b", ""),
    ("m_Exact", "%a", "hasExact(%it)"),
    ("m_And", "and %a, %b", ""),
    ("m_Or", "or %a, %b", ""),
    ("m_DisjointOr", "or disjoint %a, %b", ""),
    ("m_Xor", "xor %a, %b", ""),
    ("m_LogicalAnd", "select %a, %b, false", ""),
    ("m_LogicalOr", "select %a, true, %b", ""),
    ("m_ICmp", "icmp P %a, %b", ""),
    ("m_SpecificICmp", "icmp P %a, %b", ""),
    ("m_FCmp", "fcmp P %a, %b", ""),
    ("m_SpecificFCmp", "fcmp P %a, %b", ""),
    ("m_Select", "select %a, %b, %c", ""),
    ("m_Freeze", "freeze %a", ""),
    ("m_Trunc", "trunc %a", ""),
    ("m_NSWTrunc", "trunc nsw %a", ""),
    ("m_NUWTrunc", "trunc nuw %a", ""),
    ("m_ZExt", "zext %a", ""),
    ("m_NNegZExt", "zext nneg %a", ""),
    ("m_SExt", "sext %a", ""),
    ("m_FPTrunc", "fptrunc %a", ""),
    ("m_FPExt", "fpext %a", ""),
    ("m_FPToUI", "fptoui %a", ""),
    ("m_FPToSI", "fptosi %a", ""),
    ("m_UIToFP", "uitofp %a", ""),
    ("m_SIToFP", "sitofp %a", ""),
    ("m_PtrToInt", "ptrtoint %a", ""),
    ("m_IntToPtr", "inttoptr %a", ""),
    ("m_BitCast", "bitcast %a", ""),
    ("m_SMin", "smin %a, %b", ""),
    ("m_SMax", "smax %a, %b", ""),
    ("m_UMin", "umin %a, %b", ""),
    ("m_UMax", "umax %a, %b", ""),
    ("m_BSwap", "bswap %a", ""),
    ("m_BitReverse", "bitreverse %a", ""),
    ("m_FShl", "fshl %a, %b, %c", ""),
    ("m_FShr", "fshr %a, %b, %c", ""),
    ("m_FNeg", "fneg %a", ""),
    ("m_FAdd", "fadd %a, %b", ""),
    ("m_FSub", "fsub %a, %b", ""),
    ("m_FMul", "fmul %a, %b", ""),
    ("m_FDiv", "fdiv %a, %b", ""),
    ("m_FRem", "frem %a, %b", ""),
    ("m_FAbs", "fabs %a", ""),
    ("m_CopySign", "copysign %a, %b", ""),
    ("m_ExtractElt", "extractelement %a, %b", ""),
    ("m_InsertElt", "insertelement %a, %b, %c", ""),
    ("m_Shuffle", "shufflevector %a, %b, %c", ""),
    ("m_VecReverse", "reverse %a", ""),
];

/// What the matcher `call` stands for. `fresh` names a value or constant that it leaves unnamed.
pub(crate) fn desugar(call: &Call, span: &Span, fresh: usize) -> Result<Term> {
    let name = call.name.text.replacen("m_c_", "m_", 1);
    let Some(&(_, spelling, condition)) = MATCHERS.iter().find(|(known, ..)| *known == name) else {
        return Err(error(&call.name.span, format!("`{}` is not a known matcher", call.name.text))
            .suggest(&name, MATCHERS.iter().map(|row| row.0)));
    };
    let parse = |text: &str| Expanded::new(text, &(0..text.len()), &[]).example().map(|it| it.0);
    let mut args: Vec<(&str, Term)> = Vec::new();
    if spelling == "%x" || spelling.ends_with('C') {
        let is_value = spelling == "%x";
        let name = match call.args.as_slice() {
            [] => format!("{}_{fresh}", if is_value { "v" } else { "C" }),
            [Term { kind: TermKind::Name(name), .. }] => name.clone(),
            [Term { kind: TermKind::Value(name), .. }] if is_value => name[1..].into(),
            _ => return Err(error(span, format!("`{name}` takes one name, or nothing"))),
        };
        let kind =
            if is_value { TermKind::Value(format!("%{name}")) } else { TermKind::Symbol(name) };
        args.push((if is_value { "%x" } else { "C" }, Term { kind, span: span.clone() }));
    } else {
        let used = |name: &&str| spelling.split([' ', ',']).any(|word| word == *name);
        let parameters: Vec<&str> = ["P", "%a", "%b", "%c"].into_iter().filter(used).collect();
        if parameters.len() != call.args.len() {
            let (wanted, given) = (parameters.len(), call.args.len());
            return Err(error(span, format!("`{name}` takes {wanted} arguments, not {given}")));
        }
        args.extend(parameters.into_iter().zip(call.args.iter().cloned()));
    }
    let mut term = parse(spelling)?;
    fill(&mut term, &args, span);
    if !condition.is_empty() {
        let mut condition = parse(condition)?;
        fill(&mut condition, &[], span);
        term = Term { kind: TermKind::Where(Box::new([term, condition])), span: span.clone() };
    }
    Ok(term)
}

/// Puts the arguments into a spelling, and says that the rest of it is written at `span`.
fn fill(term: &mut Term, args: &[(&str, Term)], span: &Span) {
    term.span = span.clone();
    match &mut term.kind {
        TermKind::Value(name) | TermKind::Name(name) => {
            if let Some((_, arg)) = args.iter().find(|(parameter, _)| parameter == name) {
                *term = arg.clone();
            }
        }
        TermKind::Call(call) => {
            call.name.span = span.clone();
            call.flags.iter_mut().for_each(|flag| flag.word.span = span.clone());
            call.args.iter_mut().for_each(|arg| fill(arg, args, span));
        }
        TermKind::Typed(ty, Some(inner)) => {
            ty.span = span.clone();
            fill(inner, args, span);
        }
        TermKind::Unary(_, inner) => fill(inner, args, span),
        TermKind::Binary(_, sides) => sides.iter_mut().for_each(|side| fill(side, args, span)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::NodeKind;

    /// The matcher with its parameters.
    fn call(name: &str, spelling: &str) -> String {
        let args = match spelling {
            "%x" => vec!["X"],
            _ if spelling.ends_with('C') => vec!["C"],
            _ => [("P ", "P"), ("%a", "a"), ("%b", "b"), ("%c", "c")]
                .into_iter()
                .filter_map(|(parameter, shown)| spelling.contains(parameter).then_some(shown))
                .collect(),
        };
        format!("{name}({})", args.join(", "))
    }

    #[test]
    fn the_docs_list_each_matcher() {
        let row = |&(name, spelling, condition): &(&str, &str, &str)| {
            let shown = spelling
                .replace("%x", "%X")
                .replace("%a", "a")
                .replace("%b", "b")
                .replace("%c", "c");
            let condition = condition.replace(IT, if spelling == "%a" { "a" } else { "C" });
            let condition =
                if condition.is_empty() { condition } else { format!(" `{condition}`") };
            format!("| `{}` | `{shown}` |{condition} |", call(name, spelling))
        };
        let docs = include_str!("../../../docs/matchers.md");
        let listed: Vec<&str> = docs.lines().filter(|line| line.starts_with("| `m_")).collect();
        let table: Vec<String> = MATCHERS.iter().map(row).collect();
        assert!(listed == table, "docs/matchers.md should list:\n{}", table.join("\n"));
    }

    #[test]
    fn each_matcher_gives_the_operation_of_its_spelling() {
        for &(name, spelling, condition) in MATCHERS {
            let args = match name {
                "m_SpecificInt" | "m_SpecificFP" => format!("{name}(2)"),
                "m_OneUse" | "m_Exact" => format!("{name}(udiv %a, %b)"),
                "m_Shuffle" => format!("{name}(%a, %b, M)"),
                _ => call(name, spelling).replace("(a", "(%a").replace(", ", ", %"),
            };
            let source = crate::Source::new("t", format!("%r = freeze {args}\n=>\n%r = poison"));
            let members = crate::load(&source).remove(0).members;
            let rule =
                members.unwrap_or_else(|fault| panic!("{}", fault.render(&source))).remove(0);
            assert_eq!(rule.pre.len(), usize::from(!condition.is_empty()), "{name}");
            if let Some(op) = spelling.split(' ').next().and_then(ops::Op::from_name) {
                let matched = &rule[rule[rule.root].kind.operands()[0]].kind;
                assert!(matches!(matched, NodeKind::Inst(inst) if inst.op == op), "{name}");
            }
        }
    }
}
