//! The functions that test one fold, each with what the combiner makes of it.

use combiner_runtime::Interpreter;
use lint::{Instances, Optimiser};
use ops::{Lanes, Op, Pred};
use rules_dsl::rule::{NodeId, Rule};

use super::function::{
    Function, commuted, replace_values, replace_words, split, values, with_predicate,
};
use super::witness::{Questions, instance, oddness};
use crate::fold::{Fold, inst};

/// How many seeds are tried before a rule is taken to have no witness.
const SEEDS: u64 = 4000;
/// How many witnesses the plainest is chosen from, and how many if all so far are obscure.
const CHOICE: [usize; 2] = [10, 600];
/// The most cases of one kind.
const MOST: usize = 4;
/// The flags that a near miss may lack.
const FLAGS: &str = "nuw nsw exact disjoint nneg samesign nnan ninf nsz inbounds nusw";

pub struct Case {
    /// What is special about it; empty for the plain one.
    pub kind: &'static str,
    pub before: Function,
    pub after: Function,
}

struct Maker<'a> {
    rule: &'a Rule,
    /// The rule's whole family, with each member named by [`Rule::member`].
    family: &'a Interpreter,
    questions: Questions,
    cases: Vec<Case>,
}

/// None, if no function is found on which the rule fires.
pub fn cases(rule: &Rule, fold: &Fold, family: &Interpreter) -> Vec<Case> {
    let mut maker = Maker { rule, family, questions: Questions::of(rule), cases: Vec::new() };
    let Some(plain) = maker.witness(Lanes::SCALAR) else { return Vec::new() };
    // The source's instructions come last, after those that tell the analyses something.
    let ids = rule.source().rev().map(|(id, _)| id).filter(|&id| inst(rule, id).is_some());
    let mut places: Vec<(NodeId, usize)> = ids.zip(plain.definitions().into_iter().rev()).collect();
    places.reverse();
    maker.add("", Some(true), [plain.clone()], 1);
    maker.turn(&plain, &places, fold);
    let vector = maker.witness(Lanes::fixed(2));
    maker.add("vector", Some(true), vector, 1);
    maker.share(&plain, &places, fold);
    maker.spoil(&plain, &places);
    maker.cases.iter_mut().for_each(|it| maker.questions.clarify(&mut it.before, &mut it.after));
    maker.cases
}

impl Maker<'_> {
    /// How often the rule fires on a function, and the result. `None` if it does not come to an
    /// end, or if another member fires first.
    fn run(&self, function: &Function) -> Option<(usize, Function)> {
        let run = Optimiser { folds: false, ..Optimiser::new(self.family) }.run(&function.module());
        let run = run.ok().filter(|run| run.cycle.is_none())?;
        run.fired.iter().take(1).all(|first| *first == self.rule.member).then_some(())?;
        Some((run.fired.len(), Function::parse(&run.text)?))
    }

    /// Adds the first few candidates on which the rule does as `fires` says.
    fn add(
        &mut self,
        kind: &'static str,
        fires: Option<bool>,
        candidates: impl IntoIterator<Item = Function>,
        most: usize,
    ) {
        let end = self.cases.len() + most;
        for before in candidates {
            if self.cases.len() < end
                && self.cases.iter().all(|case| case.before != before)
                && let Some((count, after)) = self.run(&before)
                && fires.is_none_or(|fires| fires == (count > 0))
            {
                let kind =
                    if kind == "extra_use" && count == 0 { "negative_extra_use" } else { kind };
                let after = if count > 0 { after } else { before.clone() };
                self.cases.push(Case { kind, before, after });
            }
        }
    }

    /// The plainest of the first few functions on which the rule fires.
    fn witness(&self, lanes: Lanes) -> Option<Function> {
        let (instances, mut found) = (Instances::of(self.rule), Vec::new());
        for seed in 0..SEEDS {
            let Some(function) = instance(&instances, seed, lanes) else { continue };
            let clearer =
                [self.questions.with_powers(&function), self.questions.without_ranges(&function)];
            for function in clearer.into_iter().flatten().chain([function]) {
                if let Some((count @ 1.., _)) = self.run(&function) {
                    let rank = (self.questions.obscurity(&function), count, oddness(&function));
                    found.push((rank, function));
                }
            }
            let has_a_clear_one = found.iter().any(|(rank, _)| rank.0 == 0);
            if found.len() >= CHOICE[usize::from(!has_a_clear_one)] {
                break;
            }
        }
        Some(found.into_iter().min_by_key(|(rank, _)| *rank)?.1)
    }

    fn turn(&mut self, plain: &Function, places: &[(NodeId, usize)], fold: &Fold) {
        let place = |id: NodeId| places.iter().find(|it| it.0 == id).map(|it| it.1);
        let (mut commutes, mut inverts) = (Vec::new(), Vec::new());
        for &(id, at) in places.iter().filter(|it| fold.turnable.contains(&it.0)) {
            let Some(inst) = inst(self.rule, id) else { continue };
            if inst.op != Op::Select {
                commutes.extend(commuted(&plain.lines[at]).map(|line| plain.with(at, line)));
            } else if let Some(compare) = place(inst.operands[0]) {
                let mut parts = split(&plain.lines[at]);
                parts.swap(1, 2);
                let inverted = with_predicate(&plain.lines[compare], Pred::inverse);
                inverts.push(plain.with(at, parts.join(", ")).with(compare, inverted));
            }
        }
        self.add("commuted", Some(true), commutes, MOST);
        self.add("inverted", Some(true), inverts, MOST);
    }

    fn share(&mut self, plain: &Function, places: &[(NodeId, usize)], fold: &Fold) {
        for &(id, at) in places.iter().rev().skip(1).take(MOST).rev() {
            let (mut shared, name) = (plain.clone(), values(&plain.lines[at])[0]);
            let Some(ty) = type_of(&plain.lines[at]) else { continue };
            shared.outside.push("declare void @use(...)".into());
            shared.lines.insert(at + 1, format!("call void (...) @use({ty} {name})"));
            // The combiner knows when a cast builds nothing, and then fires where a fold does not.
            self.add("extra_use", (!fold.uses.allow_a_use_of(id)).then_some(false), [shared], 1);
        }
    }

    /// Adds near misses. None leans on what an analysis fails to see, as LLVM's may see more.
    fn spoil(&mut self, plain: &Function, places: &[(NodeId, usize)]) {
        let lines = || places.iter().map(|&(_, at)| (at, plain.lines[at].as_str()));
        let bare = lines().flat_map(|(at, line)| {
            FLAGS
                .split(' ')
                .map(move |it| plain.with(at, line.replacen(&format!(" {it} "), " ", 1)))
        });
        if !self.questions.asks {
            self.add("negative_flag", Some(false), bare, 2);
            let constants = lines().flat_map(|(at, line)| {
                other_constants(line).into_iter().map(move |it| plain.with(at, it))
            });
            self.add("negative_constant", Some(false), constants, 1);
            let turns = [Pred::inverse, Pred::swapped].into_iter().flat_map(|turn| {
                let compares = lines().filter(|(_, line)| !line.contains("samesign"));
                compares.map(move |(at, line)| plain.with(at, with_predicate(line, turn)))
            });
            self.add("negative_predicate", Some(false), turns, 1);
            self.add("negative_other_value", Some(false), other_values(plain), 1);
        } else if plain.definitions().len() == places.len() && places.len() == 1 {
            let mut unknown = plain.clone();
            unknown
                .parameters
                .iter_mut()
                .for_each(|parameter| *parameter = without_attributes(parameter));
            self.add("negative_nothing_known", Some(false), [unknown], 1);
        }
        let opcodes = lines().filter_map(|(at, line)| Some(plain.with(at, other_opcode(line)?)));
        let has_one = self
            .cases
            .iter()
            .any(|case| case.kind.starts_with("negative_") && case.kind != "negative_extra_use");
        self.add("negative_opcode", Some(false), opcodes.rev().take(usize::from(!has_one)), 1);
        // The widest type may be one that only an analysis sees.
        let is_bare = plain.definitions().len() == places.len();
        self.add("negative_unproved_type", Some(false), unproved(plain).filter(|_| is_bare), 1);
    }
}

/// The type of the value that a line defines.
fn type_of(line: &str) -> Option<String> {
    let is_type = |word: &&str| {
        ["half", "float", "double", "bfloat", "fp128", "ptr"].contains(word)
            || word.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok())
    };
    let mut types = line.split([' ', ',']).filter(is_type);
    Some(match line.split(' ').nth(2)? {
        "icmp" | "fcmp" => "i1".into(),
        "getelementptr" => "ptr".into(),
        "extractvalue" if line.ends_with('1') => "i1".into(),
        "call" if line.contains('{') => format!("{{ {}, i1 }}", types.next()?),
        "call" | "extractvalue" => types.next()?.into(),
        _ => types.next_back()?.into(),
    })
}

fn without_attributes(parameter: &str) -> String {
    let (ty, name) = (parameter.split(' ').next(), parameter.rsplit(' ').next());
    format!("{} {}", ty.unwrap_or_default(), name.unwrap_or_default())
}

/// A line with other numbers for its last operand, if that is an integer of at least 4 bits.
fn other_constants(line: &str) -> Vec<String> {
    let is_narrow = ["i1 ", "i2 ", "i3 "].iter().any(|ty| line.contains(ty));
    match line.rsplit_once(' ') {
        Some((rest, last)) if last.parse::<i128>().is_ok() && !is_narrow && !line.contains('{') => {
            [5, 6, -3, 2, 1, 0].map(|number| format!("{rest} {number}")).into()
        }
        _ => Vec::new(),
    }
}

/// The function with the last of several uses of a parameter given to a new one.
fn other_values(plain: &Function) -> Vec<Function> {
    let change = |parameter: &String| {
        let name = values(parameter).pop()?;
        let count = |line: &String| values(line).iter().filter(|it| **it == name).count();
        let at = plain.lines.iter().rposition(|line| count(line) > 0)?;
        let mut left = count(&plain.lines[at]);
        let line = replace_values(&plain.lines[at], |old| {
            left -= usize::from(old == name);
            if old == name && left == 0 { "%other".into() } else { old.into() }
        });
        let mut changed = plain.with(at, line);
        changed.parameters.push(parameter.replace(name, "%other"));
        (plain.lines.iter().map(count).sum::<usize>() > 1).then_some(changed)
    };
    plain.parameters.iter().filter_map(change).collect()
}

fn other_opcode(line: &str) -> Option<String> {
    let pairs = [("add", "mul"), ("sub", "shl"), ("and", "xor"), ("or", "xor"), ("lshr", "ashr")];
    let pairs = pairs.into_iter().chain([("udiv", "sdiv"), ("urem", "srem"), ("fadd", "fmul")]);
    let pairs =
        pairs.chain([("fsub", "fdiv"), ("zext", "sext")]).flat_map(|(a, b)| [(a, b), (b, a)]);
    let opcode =
        line.split(' ').nth(2).filter(|_| !line.contains("disjoint") && !line.contains("nneg"))?;
    let (old, new) = pairs.into_iter().find(|pair| pair.0 == opcode)?;
    Some(line.replacen(&format!("= {old} "), &format!("= {new} "), 1))
}

/// The function with its widest integer made wider than any rule is proved for.
fn unproved(plain: &Function) -> Option<Function> {
    let text = plain.head("f") + &plain.body();
    let widest = format!("i{}", plain.widths().into_iter().max().filter(|&width| width > 1)?);
    let widen = |text: &str| replace_words(text, |word| (word == widest).then(|| "i256".into()));
    let is_tied = ["@llvm.", "bitcast", "range("].iter().any(|part| text.contains(part));
    (!is_tied).then(|| plain.map(widen))
}
