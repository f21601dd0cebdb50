//! The words of the rule language, and what each means.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ops::{Analysis, Fact, Op, Pred, PredFn, PredSet, Spelling};
use rules_dsl::outline;

/// Its tables say what the functions mean, so that is written once.
const MANUAL: &str = include_str!("../../../docs/rules.md");
/// Each line has some words, a colon and their meaning.
const MEANINGS: &str = include_str!("meanings.txt");

/// What a word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    /// An opcode.
    Operation,
    /// A flag of an instruction.
    Flag,
    /// A predicate of a compare.
    Predicate,
    /// A fact, a test or a function of constants.
    Function,
    /// One of LLVM's `m_*` matchers.
    Matcher,
    /// A literal or a type.
    Literal,
    /// A name that a rule gives.
    Own,
}

pub(crate) struct Entry {
    pub kind: WordKind,
    /// In Markdown.
    pub meaning: String,
}

pub(crate) static ALL: LazyLock<BTreeMap<String, Entry>> = LazyLock::new(|| {
    let mut all = BTreeMap::new();
    let mut add =
        |word: &str, kind, meaning| drop(all.insert(word.into(), Entry { kind, meaning }));
    let known = Fact::ALL.iter().map(|it| it.0).chain(Analysis::ALL.iter().map(|it| it.0));
    let known: Vec<_> = known.chain(PredFn::ALL.iter().map(|it| it.0)).collect();
    for [names, meaning] in MANUAL.lines().filter_map(row) {
        for written in names.split('`').skip(1).step_by(2) {
            let (word, is_call) =
                written.split_once('(').map_or((written, false), |it| (it.0, true));
            let is_word = word.len() > 1 && word.chars().all(|it| it.is_ascii_alphanumeric());
            if is_word && (is_call || known.contains(&word) || word.starts_with("has")) {
                add(word, WordKind::Function, format!("{names}\n\n{meaning}"));
            }
        }
    }
    for (name, spelling, condition) in outline::matchers() {
        let condition =
            if condition.is_empty() { String::new() } else { format!(", if `{condition}`") };
        add(name, WordKind::Matcher, format!("Matches `{spelling}`{condition}."));
    }
    let mut written = BTreeMap::new();
    let mut kind = WordKind::Operation;
    for line in MEANINGS.lines() {
        match (line, line.split_once(": ")) {
            ("[flags]", _) => kind = WordKind::Flag,
            ("[literals]", _) => kind = WordKind::Literal,
            (_, Some((words, meaning))) => {
                written.extend(words.split(' ').map(|word| (word, (kind, meaning))));
            }
            _ => {}
        }
    }
    written.iter().for_each(|(word, &(kind, meaning))| add(word, kind, meaning.into()));
    for op in Op::ALL.iter().filter(|op| op.is_computed()) {
        add(op.name(), WordKind::Operation, operation(*op, written.get(op.name()).map(|it| it.1)));
    }
    for pred in PredSet::FLOAT.iter().chain(PredSet::INT.iter()) {
        if !written.contains_key(pred.name()) {
            add(pred.name(), WordKind::Predicate, predicate(pred));
        }
    }
    all
});

pub(crate) fn find(word: &str) -> Option<&'static Entry> {
    ALL.get(word).or_else(|| ALL.get(&word.replacen("m_c_", "m_", 1)))
}

/// The cells of a row of a table with two columns.
fn row(line: &str) -> Option<[&str; 2]> {
    let (names, meaning) = line.strip_prefix("| ")?.strip_suffix(" |")?.split_once(" | ")?;
    Some([names, meaning]).filter(|_| !meaning.contains(" | "))
}

fn operation(op: Op, meaning: Option<&str>) -> String {
    let llvm = match op.spelling() {
        Spelling::Instruction(keyword) => format!(" LLVM's `{keyword}`."),
        Spelling::Intrinsic(name) => format!(" LLVM's `llvm.{name}`."),
        Spelling::None => String::new(),
    };
    let commutes = if op.commutes() { " It matches both ways round." } else { "" };
    format!("{}{llvm}{commutes}", meaning.unwrap_or_default()).trim().into()
}

fn predicate(pred: Pred) -> String {
    use std::cmp::Ordering::{Equal, Greater, Less};
    let outcomes = [(Less, "less than"), (Greater, "greater than"), (Equal, "equal to")];
    let holding = outcomes.iter().filter(|it| pred.holds(Some(it.0))).map(|it| it.1);
    let holding = holding.collect::<Vec<_>>().join(" or ");
    let first = format!("The first operand is {holding} the second");
    let is_shared = PredSet::FLOAT.find(pred.name()).is_some();
    match (pred.is_float(), pred.is_float() && pred.holds(None)) {
        (true, true) if holding.is_empty() => "Either operand is NaN.".into(),
        (true, true) => format!("{first}, or either is NaN."),
        (true, false) => format!("{first}, and neither is NaN."),
        _ if pred.is_signed() => format!("{first}, as signed numbers."),
        _ if is_shared => {
            format!("{first}, as unsigned numbers. In `fcmp`: that, or either is NaN.")
        }
        _ => format!("{first}."),
    }
}
