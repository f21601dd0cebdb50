//! A pair of straight-line functions as the text of a rule, with every type and constant as it is.

use std::fmt::Write;

use ops::{Const, Op, Slot, Type};

use crate::validate::ir::{Function, Inst, Kind, Operand, Ty, Value};

/// None, if either function has more than a rule can say.
pub fn text([source, target]: [&Function<'_>; 2]) -> Option<String> {
    let count = source.signature.parameters.len();
    let written = |local: usize| {
        Some(&source.locals[local])
            .filter(|it| it.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_'))
    };
    let root = returned(source)?;
    let Value::Local(root) = root.value else { return None };
    let old =
        |local: usize| written(local).map_or(format!("%v.{local}"), |name| format!("%{name}"));
    let mut text = String::from("Name: example\n");
    for local in (0..count).filter(|&it| source.signature.parameters[it].1.no_undef) {
        if source.insts().flat_map(|it| &it.operands).any(|it| it.value == Value::Local(local)) {
            writeln!(text, "Pre: isNotPoison({0}) && isNotUndef({0})", old(local)).ok()?;
        }
    }
    text += &(lines(source, &old)? + "=>\n");
    let result = returned(target)?;
    let new = |local: usize| match () {
        () if local < count => old(local),
        () if result.value == Value::Local(local) => old(root),
        () if source.locals.contains(&target.locals[local])
            || target.locals[local].contains(|it: char| !it.is_ascii_alphanumeric()) =>
        {
            format!("%t.{local}")
        }
        () => format!("%{}", target.locals[local]),
    };
    text += &lines(target, &new)?;
    if !matches!(result.value, Value::Local(local) if local >= count) {
        writeln!(text, "{} = {}", old(root), operand(result, &new)?).ok()?;
    }
    Some(text)
}

fn returned<'a>(function: &'a Function<'a>) -> Option<&'a Operand<'a>> {
    let [block] = &function.blocks[..] else { return None };
    block.terminator().operands.first().filter(|_| block.terminator().kind == Kind::Return)
}

fn lines(function: &Function<'_>, name: &dyn Fn(usize) -> String) -> Option<String> {
    let insts = function.insts().filter(|it| it.kind != Kind::Return);
    insts
        .map(|inst| {
            Some(format!("{} = {}\n", name(inst.result?), instruction(function, inst, name)?))
        })
        .collect()
}

fn instruction(
    function: &Function<'_>,
    inst: &Inst<'_>,
    name: &dyn Fn(usize) -> String,
) -> Option<String> {
    let typed = |it: &Operand<'_>| Some(format!("{} {}", it.ty, operand(it, name)?));
    let all = |count: usize| {
        Some(inst.operands.iter().take(count).map(typed).collect::<Option<Vec<_>>>()?.join(", "))
    };
    Some(match (&inst.kind, &inst.operands[..]) {
        (Kind::ExtractValue(at), _) => format!("extractvalue {}, {}", all(1)?, at.first()?),
        (Kind::InsertValue(at), _) => format!("insertvalue {}, {}", all(2)?, at.first()?),
        (Kind::Gep(flags, element), [base, index]) => {
            let size = function.module.layout.size(element)?;
            format!("gep{flags} {}, {} * {size}", operand(base, name)?, operand(index, name)?)
        }
        _ => {
            let (op, flags) = inst.op()?;
            let (signature, pred) =
                (op.signature()?, if let Kind::Op(it) = inst.kind { it.pred.name() } else { "" });
            let to = if signature.result == Slot::U {
                format!(" to {}", inst.ty)
            } else {
                String::new()
            };
            let is_big = op == Op::BitCast
                && function.module.layout.big_endian
                && inst.ty.lanes() != inst.operands[0].ty.lanes();
            let op = if is_big { Op::BitCastBig } else { op };
            format!(
                "{}{flags} {} {}{to}",
                op.name(),
                if op.is_compare() { pred } else { "" },
                all(signature.operands.len())?
            )
        }
    })
}

fn operand(operand: &Operand<'_>, name: &dyn Fn(usize) -> String) -> Option<String> {
    let ty = match *operand.ty.scalar() {
        Ty::Int(width) => Type::int(width.min(128)),
        Ty::Float(float) => float,
        _ => Type::ptr(64, 0),
    };
    Some(match &operand.value {
        _ if let Some(bits) = operand.number() => Const::new(ty, bits).to_string(),
        Value::Local(local) => name(*local),
        Value::Undef => "undef".into(),
        Value::Poison => "poison".into(),
        Value::Members(lanes) => {
            let lanes =
                lanes.iter().map(|it| Some(format!("{} {}", it.ty, self::operand(it, name)?)));
            format!("<{}>", lanes.collect::<Option<Vec<_>>>()?.join(", "))
        }
        _ => return None,
    })
}
