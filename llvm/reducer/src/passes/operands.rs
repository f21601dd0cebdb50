//! Passes that replace operands by simple constants.

use std::collections::BTreeMap;

use llvm_text::Value;
use ops::Host;
use ops::{Const, Kind, Lane, Op};

use super::Targets;
use crate::body::{self, Body};
use crate::source::Source;
use crate::text::Edit;

/// Each float type, with its one and its quiet NaN.
const FLOATS: [(&str, &str, &str); 7] = [
    ("half", "0xH3C00", "0xH7E00"),
    ("float", "1.0", "0x7FF8000000000000"),
    ("double", "1.0", "0x7FF8000000000000"),
    ("bfloat", "0xR3F80", "0xR7FC0"),
    ("x86_fp80", "0xK3FFF8000000000000000", "0xK7FFFC000000000000000"),
    ("fp128", "0xL00000000000000003FFF000000000000", "0xL00000000000000007FFF800000000000"),
    ("ppc_fp128", "0xM3FF00000000000000000000000000000", "0xM7FF80000000000000000000000000000"),
];

/// How simple a value already is. A pass changes only what is less simple than its own constant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Simple {
    Zero,
    One,
    Nan,
    Not,
}

/// The constant of this type, if it has one.
fn constant(ty: &str, wanted: Simple) -> Option<String> {
    if wanted == Simple::Zero {
        return Some(body::zero(ty).to_owned());
    }
    if let Some((_, element)) =
        ty.strip_suffix('>').filter(|it| !it.ends_with('}')).and_then(|it| it.rsplit_once(" x "))
    {
        return Some(format!("splat ({element} {})", constant(element, wanted)?));
    }
    let text = match (FLOATS.iter().find(|float| float.0 == ty), wanted) {
        (Some(&(_, one, _)), Simple::One) => one,
        (Some(&(_, _, nan)), _) => nan,
        (None, Simple::One) if ty == "i1" => "true",
        (None, Simple::One) if ty.starts_with('i') => "1",
        _ => return None,
    };
    Some(text.to_owned())
}

fn simplicity(body: &Body, value: Value) -> Simple {
    let (function, ty) = (&body.function, body.function.ty(value));
    if function.operation(value).op != Op::Const {
        // A constant of a type too wide to be read into lanes is known by its spelling.
        let text = function.spelling(value);
        let is_spelt = |&it: &Simple| constant(&body.type_of(value), it).as_ref() == Some(&text);
        let is_zero = text.starts_with("0x") && text.bytes().skip(3).all(|digit| digit == b'0');
        return if is_zero {
            Simple::Zero
        } else {
            [Simple::One, Simple::Nan].into_iter().find(is_spelt).unwrap_or(Simple::Not)
        };
    }
    let lanes: Vec<Lane> =
        (0..function.lane_count(value)).map(|lane| function.lane(value, lane)).collect();
    let number = |bits| f64::from_bits(Const::new(ty, bits).to_double());
    let is_nan = |lane: &Lane| matches!(*lane, Lane::Bits(bits) if number(bits).is_nan());
    match (&lanes[..], ty.kind()) {
        ([Lane::Bits(0)], _) => Simple::Zero,
        ([Lane::Bits(1)], Kind::Int) => Simple::One,
        (&[Lane::Bits(bits)], Kind::Float) if number(bits) == 1.0 => Simple::One,
        (_, Kind::Float)
            if lanes.iter().any(is_nan)
                && lanes.iter().all(|it| is_nan(it) || *it == Lane::Poison) =>
        {
            Simple::Nan
        }
        _ => Simple::Not,
    }
}

fn replace<'s>(source: &'s Source, wanted: Simple) -> Targets<'s> {
    let mut targets = Vec::new();
    for body in source.bodies() {
        let function = &body.function;
        for user in body.instructions() {
            let opcode = function.opcode(user);
            if opcode == "getelementptr" || opcode == "alloca" && wanted == Simple::Zero {
                continue;
            }
            let is_case = |index| simplicity(body, function.operand(user, index)) == wanted;
            if opcode == "switch" && (1..function.operand_count(user)).any(is_case) {
                // As in llvm-reduce, the constant is new to the switch.
                continue;
            }
            let callee = body.call_parts(source, user).map(|(callee, _)| callee);
            // A phi's operands from one block must stay equal, so they are one target.
            let mut groups = BTreeMap::<usize, Vec<Edit>>::new();
            for index in
                (0..function.operand_count(user)).filter(|&it| !body.is_fixed(source, user, it))
            {
                let (value, span) =
                    (function.operand(user, index), function.operand_span(user, index));
                if span != callee
                    && simplicity(body, value) > wanted
                    && let (Some(span), Some(text)) = (span, constant(&body.type_of(value), wanted))
                {
                    let gap = if source.text[..span.start].ends_with(' ') { "" } else { " " };
                    let group = function
                        .incoming_blocks(user)
                        .get(index)
                        .map_or(index, |block| block.0 as usize);
                    groups.entry(group).or_default().push((span, format!("{gap}{text}")));
                }
            }
            targets.extend(groups.into_values());
        }
    }
    Targets::edits(source, targets)
}

pub(super) fn zero<'s>(source: &'s Source) -> Targets<'s> {
    replace(source, Simple::Zero)
}

pub(super) fn one<'s>(source: &'s Source) -> Targets<'s> {
    replace(source, Simple::One)
}

pub(super) fn nan<'s>(source: &'s Source) -> Targets<'s> {
    replace(source, Simple::Nan)
}
