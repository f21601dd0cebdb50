//! The evaluator and `fold_lanes` against LLVM 22's constant folder, for every operation.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use fastrand::Rng;
use ops::{
    Choice, Choices, Const, Flags, Kind, Lane, Lanes, LlvmChoices, Op, Operation, PredSet,
    Relation, Slot, Spelling, Type, TypeSet, Value, eval, fold_lanes, mask,
};

const CASES: usize = 150;

#[derive(Debug)]
struct Case {
    operation: Operation,
    result: Type,
    operands: Vec<Value>,
}

fn pick_type(set: TypeSet, widths: &[u32], rng: &mut Rng) -> Option<Type> {
    let set = if set.contains(Type::float(16)) { set.union(TypeSet::RARE_FLOAT) } else { set };
    rng.choice(set.iter().filter(|ty| widths.contains(&ty.width())).collect::<Vec<_>>())
}

fn number(ty: Type, rng: &mut Rng) -> u128 {
    let width = ty.width();
    let nudge = rng.i128(-2..3) as u128 * u128::from(rng.bool());
    let bits = match ty.kind() {
        Kind::Ptr => return 0,
        Kind::Float => {
            let simple = [0.0, 0.5, 1.0, 1.5, 2.5, 3.0, 128.0, 256.0, 65280.0, f64::INFINITY];
            let simple =
                Const::from_double(ty, rng.choice(simple).unwrap().to_bits()).unwrap().bits();
            let near = [simple, simple, simple, Const::nan(ty).bits(), rng.u128(..)];
            rng.choice(near).unwrap().wrapping_add(nudge) ^ u128::from(rng.bool()) << (width - 1)
        }
        _ => {
            let near = [
                0,
                1 << (width - 1),
                1 << rng.u32(..width),
                rng.u32(..=width).into(),
                rng.u128(..),
            ];
            rng.choice(near).unwrap().wrapping_add(nudge)
        }
    };
    bits & mask(width)
}

/// A random instruction, or `None` if the types drawn do not fit together.
fn draw(op: Op, widths: &[u32], rng: &mut Rng) -> Option<Case> {
    let signature = op.signature()?;
    let lanes =
        if op.crosses_lanes() || rng.u8(..5) == 0 { Lanes::fixed(2) } else { Lanes::SCALAR };
    let lanes =
        if op.name().starts_with("amdgcn") || op == Op::Gep { Lanes::SCALAR } else { lanes };
    let t = pick_type(signature.t, widths, rng)?.with_lanes(lanes);
    let other_lanes = if matches!(op, Op::BitCast | Op::BitCastBig) && rng.bool() {
        Lanes::SCALAR
    } else {
        lanes
    };
    let u = pick_type(signature.u, widths, rng)?.with_lanes(other_lanes);
    let fits = match signature.relation {
        Relation::Free => true,
        Relation::AsWide => u.width() == t.width(),
        Relation::Narrower => u.width() < t.width(),
        Relation::Wider => u.width() > t.width(),
        Relation::SameSize => {
            u.size() == t.size() && t.kind() != Kind::Ptr && u.kind() != Kind::Ptr
        }
    };
    if !fits || [t, u].iter().any(|ty| ty.kind() == Kind::Ptr && ty.width() != 64) {
        return None;
    }
    let field = rng.usize(..2);
    let type_of = |slot| match slot {
        Slot::T | Slot::Shuffled => t,
        Slot::U => u,
        Slot::Bool | Slot::Condition => Type::BOOL.with_lanes(lanes),
        Slot::Pair => t.pair(),
        Slot::Field => t.field(field),
        Slot::Immediate(width) => Type::int(width),
        Slot::Offset => Type::int(64),
        Slot::Element => t.scalar(),
        Slot::Index => u.scalar(),
        Slot::Mask => Type::int(32).with_lanes(lanes),
    };
    let mut operand = |&slot: &Slot| {
        let mut value = Value::splat(type_of(slot), None);
        for (index, lane) in value.lanes.iter_mut().enumerate() {
            *lane = match slot {
                Slot::Immediate(1) => Some(rng.u128(..2)),
                Slot::Immediate(_) if signature.operands[0] == Slot::Pair => Some(field as u128),
                Slot::Immediate(_) if op == Op::IsFpClass => Some(rng.u128(..1024)),
                Slot::U if op == Op::Ldexp => Some(rng.i128(-40..40) as u128 & mask(32)),
                Slot::Immediate(_) => Some(rng.u32(..t.width()).into()),
                Slot::Offset => Some(number(value.ty, rng)),
                _ if rng.u8(..25) == 0 => None,
                Slot::Mask => Some(rng.u128(..4)),
                Slot::Index => Some(rng.u128(..3) & mask(u.width())),
                Slot::Pair => Some(number(t.field(index / lanes.count()), rng)),
                // LLVM folds the root of no negative number.
                _ if op == Op::Sqrt && rng.u8(..4) > 0 => {
                    Some(number(value.ty, rng) & mask(value.ty.width() - 1))
                }
                _ if op == Op::Perm && rng.bool() => Some(rng.u128(..) & 0x0f0f_0f0f),
                _ => Some(number(value.ty, rng)),
            };
        }
        value
    };
    let operands = signature.operands.iter().map(&mut operand).collect();
    let mut operation = Operation::from(op);
    if op.is_compare() {
        let preds = if op == Op::ICmp { PredSet::INT } else { PredSet::FLOAT };
        operation.pred = rng.choice(preds.iter().collect::<Vec<_>>())?;
    }
    if op != Op::Select && op != Op::Gep && rng.u8(..4) == 0 {
        operation.flags =
            op.flags() & (Flags::from_bits_retain(rng.u16(..)) - Flags::RANGE - Flags::LICENCES);
    }
    Some(Case { operation, result: type_of(signature.result), operands })
}

fn constant(ty: Type, lanes: &[Option<u128>]) -> String {
    if ty.kind() == Kind::Pair {
        let (first, second) = lanes.split_at(lanes.len() / 2);
        return format!(
            "{ty} {{ {}, {} }}",
            constant(ty.field(0), first),
            constant(ty.field(1), second)
        );
    }
    match lanes {
        [Some(bits)] => format!("{ty} {}", Const::new(ty, *bits)),
        [None] => format!("{ty} poison"),
        _ => format!(
            "{ty} <{}, {}>",
            constant(ty.scalar(), &lanes[..1]),
            constant(ty.scalar(), &lanes[1..])
        ),
    }
}

/// Defines `%r`.
fn instruction(Case { operation, result, operands }: &Case) -> String {
    let typed: Vec<_> = operands.iter().map(|value| constant(value.ty, &value.lanes)).collect();
    let (op, all) = (operation.op, typed.join(", "));
    let bare = |index: usize| &typed[index][operands[index].ty.to_string().len()..];
    match (op.spelling(), &typed[..]) {
        // LLVM's folder lacks these four, so they are spelt out in wider arithmetic.
        (_, [a, b, ..])
            if matches!(op, Op::UShlSat | Op::SShlSat | Op::UMulFix | Op::UMulFixSat) =>
        {
            let wide = result.to_string().replace(&result.scalar().to_string(), "i300");
            let each = |n: String| {
                if result.lanes().is_vector() { format!("splat (i300 {n})") } else { n }
            };
            let (width, is_signed) = (result.width(), op == Op::SShlSat);
            let (extend, sign) = if is_signed { ("sext", 's') } else { ("zext", 'u') };
            let most = mask(width - u32::from(is_signed));
            let least = each(if is_signed { (!most as i128).to_string() } else { "0".into() });
            let most = each(if op == Op::UMulFix { "-1".into() } else { most.to_string() });
            let exact = match operands.get(2) {
                Some(scale) => format!(
                    "%m = mul {wide} %x, %y\n%e = lshr {wide} %m, {}",
                    each(scale.lanes[0].unwrap().to_string())
                ),
                None => format!(
                    "%z = lshr {result} zeroinitializer,{}\n%m = zext {result} %z to {wide}\n\
                     %n = add {wide} %y, %m\n%e = shl {wide} %x, %n",
                    bare(1)
                ),
            };
            format!(
                "%x = {extend} {a} to {wide}\n%y = zext {b} to {wide}\n{exact}\n\
                 %lo = call {wide} @llvm.{sign}min({wide} %e, {wide} {most})\n\
                 %hi = call {wide} @llvm.{sign}max({wide} %lo, {wide} {least})\n\
                 %r = trunc {wide} %hi to {result}"
            )
        }
        // It lacks these too, which LangRef defines by other operations.
        _ if let Some(step) = op.reduced().filter(|_| result.kind() == Kind::Float) => {
            let lanes: Vec<_> = operands.iter().flat_map(|it| it.lanes.iter().copied()).collect();
            let step = |name: &str, a: &str, b: usize| {
                let (b, flags) = (constant(*result, &lanes[b..=b]), operation.flags);
                match step.spelling() {
                    Spelling::Intrinsic(callee) => {
                        format!("%{name} = call{flags} {result} @llvm.{callee}({a}, {b})\n")
                    }
                    _ => format!(
                        "%{name} = {}{flags} {a}, {}\n",
                        step.name(),
                        &b[result.to_string().len()..]
                    ),
                }
            };
            let first = constant(*result, &lanes[..1]);
            match lanes.len() {
                2 => step("r", &first, 1),
                _ => step("s", &first, 1) + &step("r", &format!("{result} %s"), 2),
            }
        }
        (Spelling::Intrinsic(name), _) => {
            format!("%r = call{} {result} @llvm.{name}({all})", operation.flags)
        }
        (_, [base, index, _, offset]) => format!(
            "%p = getelementptr [{} x i8], {base}, {index}\n%r = getelementptr i8, ptr %p, {offset}",
            operands[2].lanes[0].unwrap()
        ),
        (_, [first @ .., _]) if matches!(op, Op::ExtractValue | Op::InsertValue) => {
            format!("%r = {operation} {},{}", first.join(", "), bare(first.len()))
        }
        (_, [first, _]) if op != Op::ExtractElement => {
            format!("%r = {operation} {first},{}", bare(1))
        }
        _ if op == Op::BitCastBig => format!("%r = bitcast {all} to {result}"),
        _ if op.signature().unwrap().result == Slot::U => {
            format!("%r = {operation} {all} to {result}")
        }
        _ => format!("%r = {operation} {all}"),
    }
}

/// A function that returns the bits of one lane of the result.
fn function(name: usize, case: &Case, lane: usize) -> String {
    let (mut body, mut ty, mut value) = (instruction(case), case.result, "%r");
    let count = ty.lanes().count();
    if ty.kind() == Kind::Pair {
        write!(body, "\n%f = extractvalue {ty} {value}, {}", lane / count).unwrap();
        (ty, value) = (ty.field(lane / count), "%f");
    }
    if count > 1 {
        write!(body, "\n%l = extractelement {ty} {value}, i32 {}", lane % count).unwrap();
        (ty, value) = (ty.scalar(), "%l");
    }
    let (int, cast) =
        (Type::int(ty.width()), if ty.kind() == Kind::Ptr { "ptrtoint" } else { "bitcast" });
    format!(
        "define {int} @f{name}() {{\n{body}\n%b = {cast} {ty} {value} to {int}\nret {int} %b\n}}\n"
    )
}

/// What LLVM folds each function to, if it does. `None` if LLVM is missing.
fn fold_with_llvm(module: &str) -> Option<Vec<Option<Lane>>> {
    let opt =
        std::env::var_os("LLVM_BIN").map_or("opt-22".into(), |bin| PathBuf::from(bin).join("opt"));
    test_needs::tool(&opt).then_some(())?;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, module).unwrap();
    let output =
        Command::new(opt).args(["-S", "-passes=instsimplify"]).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let lane = |line: &str| {
        let (width, value) = line.split_once(' ')?;
        Some(match value {
            "poison" => Lane::Poison,
            "undef" => Lane::Undef,
            "true" | "false" => Lane::Bits((value == "true").into()),
            _ => Lane::Bits(value.parse::<i128>().ok()? as u128 & mask(width.parse().ok()?)),
        })
    };
    Some(text.lines().filter_map(|line| line.strip_prefix("  ret i")).map(lane).collect())
}

struct AnyChoice<'a>(&'a mut Rng);

impl Choices for AnyChoice<'_> {
    fn pick(&mut self, _: Choice, candidates: &[u128]) -> usize {
        self.0.usize(..candidates.len())
    }
}

impl Case {
    fn run(&self, choices: &mut impl Choices) -> Value {
        let operands: Vec<_> = self.operands.iter().collect();
        eval(self.operation, self.result, &operands, choices)
            .unwrap_or(Value::splat(self.result, None))
    }

    fn has_signalling_nan(&self) -> bool {
        let (width, nan) = (self.result.width(), Const::nan(self.result).bits());
        let infinity = nan & (nan - 1);
        let mut lanes = self.operands.iter().flat_map(|value| value.lanes.iter().flatten());
        lanes.any(|bits| (infinity + 1..nan).contains(&(bits & mask(width - 1))))
    }

    fn lanes(&self) -> Vec<Vec<Lane>> {
        let lanes = |value: &Value| {
            value.lanes.iter().map(|lane| lane.map_or(Lane::Poison, Lane::Bits)).collect()
        };
        self.operands.iter().map(lanes).collect()
    }

    fn folded(&self, lanes: &[Vec<Lane>], lane: usize) -> Option<Lane> {
        let typed: Vec<_> =
            self.operands.iter().zip(lanes).map(|(value, all)| (value.ty, &all[..])).collect();
        fold_lanes(self.operation, self.result, &typed).map(|all| all[lane % all.len()])
    }
}

fn cases(op: Op, widths: &[u32], rng: &mut Rng) -> Vec<Case> {
    (0..100 * CASES).filter_map(|_| draw(op, widths, rng)).take(CASES).collect()
}

#[test]
fn every_operation_agrees_with_llvm() {
    let rng = &mut Rng::with_seed(22);
    let spelt = || Op::ALL.iter().copied().filter(|op| op.spelling() != Spelling::None);
    let mut all: Vec<_> =
        spelt().flat_map(|op| cases(op, &[1, 2, 7, 8, 16, 32, 33, 64, 65, 96, 128], rng)).collect();
    for case in all.iter_mut().filter(|case| case.operation.op == Op::Gep) {
        case.operands[2].lanes[0] = Some(rng.u128(..100));
    }
    let lanes = |case: &Case| 0..Value::splat(case.result, None).lanes.len();
    let asked: Vec<_> =
        all.iter().flat_map(|case| lanes(case).map(move |lane| (case, lane))).collect();
    let mut answers = Vec::new();
    let is_big = |it: &(&Case, usize)| it.0.operation.op == Op::BitCastBig;
    for run in asked.chunk_by(|a, b| is_big(a) == is_big(b)) {
        let layout =
            format!("target datalayout = \"{}\"\n", if is_big(&run[0]) { 'E' } else { 'e' });
        let functions =
            run.iter().enumerate().map(|(name, &(case, lane))| function(name, case, lane));
        let Some(folded) = fold_with_llvm(&(layout + &functions.collect::<String>())) else {
            return;
        };
        answers.extend(folded);
    }
    assert_eq!(answers.len(), asked.len());

    let (mut agreed, mut faults) = (vec![0; Op::ALL.len()], String::new());
    for (&(case, lane), theirs) in asked.iter().zip(answers) {
        let keep = if case.result.kind() == Kind::Ptr { mask(64) } else { !0 };
        let read =
            |value: Value| value.lanes[lane].map_or(Lane::Poison, |bits| Lane::Bits(bits & keep));
        let ours = read(case.run(&mut LlvmChoices));
        let folded = case.folded(&case.lanes(), lane);
        let may_stay = case.result.kind() == Kind::Ptr
            || matches!(
                case.operation.op,
                Op::MinNum | Op::MaxNum | Op::ReduceFMin | Op::ReduceFMax
            ) && case.has_signalling_nan();
        assert!(folded == Some(ours) || folded.is_none() && may_stay, "{case:?}");
        let Some(theirs) = theirs else { continue };
        // LLVM may overlook poison that comes of a flag, an operand, another lane, `-1 / -1` at i1
        // or a fixed-point overflow.
        let may_refine = !case.operation.flags.is_empty()
            || case.result.lanes().is_vector()
            || case.operation.op.may_trap() && case.result.width() == 1
            || matches!(case.operation.op, Op::UMulFix | Op::SMulFix)
            || case.operands.iter().any(|value| value.lanes.contains(&None));
        let mut others = (0..400).map(|_| read(case.run(&mut AnyChoice(rng))));
        if theirs == ours {
            agreed[case.operation.op as usize] += 1;
        } else if !(may_refine && ours == Lane::Poison || others.any(|other| other == theirs)) {
            writeln!(faults, "{}: lane {lane} is {ours:x?}, not {theirs:x?}", instruction(case))
                .unwrap();
        }
    }
    assert!(faults.is_empty(), "{faults}");
    for op in spelt() {
        assert!(agreed[op as usize] >= CASES / 4, "LLVM folded too few of {op:?}");
    }
}

/// LLVM's picks for undef are its own, so ours are held to the evaluator instead.
#[test]
fn a_folded_undef_is_a_result_that_some_read_gives() {
    let rng = &mut Rng::with_seed(4);
    for mut case in Op::ALL.iter().flat_map(|&op| cases(op, &[1, 2, 3], rng)).collect::<Vec<_>>() {
        let (mut lanes, slots) = (case.lanes(), case.operation.op.signature().unwrap().operands);
        let mut undef = Vec::new();
        for (operand, slot) in slots.iter().enumerate() {
            if !matches!(slot, Slot::Immediate(_) | Slot::Mask | Slot::Pair) && rng.bool() {
                lanes[operand][0] = Lane::Undef;
                undef.push(operand);
            }
        }
        let mut results = Vec::new();
        for reads in 0..1u128 << (3 * undef.len()) {
            for (place, &operand) in undef.iter().enumerate() {
                let value = &mut case.operands[operand];
                value.lanes[0] = Some(reads >> (3 * place) & mask(value.ty.width()));
            }
            results.push(case.run(&mut LlvmChoices).lanes[0]);
        }
        let allowed = match case.folded(&lanes, 0).unwrap() {
            Lane::Undef => {
                (0..=mask(case.result.width())).all(|bits| results.contains(&Some(bits)))
            }
            lane => results.contains(&lane.bits()),
        };
        assert!(allowed || results.contains(&None), "{case:?} with {lanes:?}");
    }
}

#[test]
fn an_undef_condition_picks_one_arm_for_all_lanes() {
    let (first, second) = ([Lane::Undef, Lane::Bits(1)], [Lane::Bits(1), Lane::Bits(0)]);
    for ty in [Type::int(8).with_lanes(Lanes::fixed(2)), Type::int(8).pair()] {
        let operands = [(Type::BOOL, &[Lane::Undef][..]), (ty, &first), (ty, &second)];
        let folded = fold_lanes(Op::Select.into(), ty, &operands).unwrap();
        assert!(folded[..] == first || folded[..] == second, "{folded:?}");
    }
}

#[test]
fn an_undef_lane_that_is_repeated_becomes_one_number() {
    let [ty, mask] = [8, 32].map(|width| Type::int(width).with_lanes(Lanes::fixed(3)));
    let picks = [0, 1, 0].map(Lane::Bits);
    let operands = [(ty, &[Lane::Undef][..]), (ty, &[Lane::Poison]), (mask, &picks)];
    let folded = fold_lanes(Op::ShuffleVector.into(), ty, &operands).unwrap();
    assert_eq!(folded[..], [Lane::Bits(0), Lane::Undef, Lane::Bits(0)]);
}
