//! The text of an instance, as lines that can be changed one at a time.

use ops::{Pred, PredSet};

/// A module of one function, `@f`, of one block.
#[derive(Clone, PartialEq, Eq)]
pub struct Function {
    /// The data layout, and then the declarations.
    pub outside: Vec<String>,
    pub result: String,
    /// Each with its type, its attributes and its name.
    pub parameters: Vec<String>,
    /// The instructions, ending with `ret`.
    pub lines: Vec<String>,
}

impl Function {
    pub fn parse(module: &str) -> Option<Function> {
        let head = module.lines().find_map(|line| line.strip_prefix("define "))?;
        let (result, rest) = head.split_once(" @f(")?;
        let is_outside = |line: &&str| line.starts_with("declare ") || line.starts_with("target ");
        Some(Function {
            outside: module.lines().filter(is_outside).map(String::from).collect(),
            result: result.into(),
            parameters: split(rest.strip_suffix(") {")?),
            lines: module
                .lines()
                .filter_map(|it| it.strip_prefix("  "))
                .map(String::from)
                .collect(),
        })
    }

    pub fn head(&self, name: &str) -> String {
        format!("define {} @{name}({}) {{\n", self.result, self.parameters.join(", "))
    }

    /// What follows the head.
    pub fn body(&self) -> String {
        self.lines.iter().map(|line| format!("  {line}\n")).collect::<String>() + "}\n"
    }

    pub fn module(&self) -> String {
        format!("{}\n{}{}", self.outside.join("\n"), self.head("f"), self.body())
    }

    /// The places of the lines that define a value.
    pub fn definitions(&self) -> Vec<usize> {
        (0..self.lines.len()).filter(|&at| self.lines[at].starts_with('%')).collect()
    }

    /// The width of each integer type that is written.
    pub fn widths(&self) -> Vec<u32> {
        let words =
            self.parameters.iter().chain(&self.lines).flat_map(|it| it.split([' ', '(', '>']));
        words.filter_map(|word| word.strip_prefix('i')?.parse().ok()).collect()
    }

    /// The same with every line and parameter rewritten.
    pub fn map(&self, rewrite: impl Fn(&str) -> String) -> Function {
        let all = |texts: &[String]| texts.iter().map(|text| rewrite(text)).collect();
        let (parameters, lines) = (all(&self.parameters), all(&self.lines));
        Function { outside: self.outside.clone(), result: rewrite(&self.result), parameters, lines }
    }

    /// The same with one line in place of another.
    pub fn with(&self, at: usize, line: String) -> Function {
        let mut changed = self.clone();
        changed.lines[at] = line;
        changed
    }

    /// The same with parameters called `%x`, `%y` and so on, and instructions after their opcodes.
    pub fn named(&self) -> Function {
        let letters = "xyzwabcd".chars().map(String::from).chain((1..).map(|it| format!("p{it}")));
        let parameters = self.parameters.iter().filter_map(|parameter| values(parameter).pop());
        let mut names: Vec<(&str, String)> = parameters.zip(letters).collect();
        let mut taken = crate::names::Names::default();
        for (name, rest) in self.lines.iter().filter_map(|line| line.split_once(" = ")) {
            let word = rest.split_once("@llvm.").map_or(rest, |it| it.1).split([' ', '.']).next();
            names.push((name, taken.fresh(word.unwrap_or("v"))));
        }
        self.map(|text| {
            replace_values(text, |old| {
                names.iter().find(|it| it.0 == old).map_or(old.into(), |it| format!("%{}", it.1))
            })
        })
    }
}

/// The parts of a list, between the commas that no bracket holds.
pub fn split(list: &str) -> Vec<String> {
    let mut depth = 0;
    let parts = list.split(|c: char| {
        depth += i32::from("(<{[".contains(c)) - i32::from(")>}]".contains(c));
        c == ',' && depth == 0
    });
    parts.map(|part| part.trim().to_owned()).filter(|part| !part.is_empty()).collect()
}

/// The names of values in some text, in order.
pub fn values(text: &str) -> Vec<&str> {
    let end = |rest: &str| rest.find(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c));
    let name = |(at, _): (usize, &str)| {
        &text[at..end(&text[at + 1..]).map_or(text.len(), |it| at + 1 + it)]
    };
    text.match_indices('%').map(name).collect()
}

pub fn replace_values(text: &str, mut replace: impl FnMut(&str) -> String) -> String {
    let (mut replaced, mut rest) = (String::new(), text);
    for name in values(text) {
        let (before, after) = rest.split_once(name).unwrap_or((rest, ""));
        replaced += before;
        replaced += &replace(name);
        rest = after;
    }
    replaced + rest
}

pub fn replace_words(text: &str, replace: impl Fn(&str) -> Option<String>) -> String {
    let is_mark = |c: char| " ,()<>{}".contains(c);
    let piece = |piece: &str| {
        let word = piece.trim_end_matches(is_mark);
        replace(word).map_or(piece.into(), |new| new + &piece[word.len()..])
    };
    text.split_inclusive(is_mark).map(piece).collect()
}

/// A line with its predicate changed, if it is a compare.
pub fn with_predicate(line: &str, change: fn(Pred) -> Pred) -> String {
    let family = match line.split(' ').nth(2) {
        Some("icmp") => PredSet::INT,
        Some("fcmp") => PredSet::FLOAT,
        _ => return line.into(),
    };
    let mut words: Vec<&str> = line.split(' ').collect();
    if let Some((at, pred)) = (0..words.len()).find_map(|at| Some((at, family.find(words[at])?))) {
        words[at] = change(pred).name();
    }
    words.join(" ")
}

/// A line with its first two operands swapped, if both are named and it means the same.
pub fn commuted(line: &str) -> Option<String> {
    let [_, a, b] = values(line)[..] else { return None };
    let mut names = [values(line)[0], b, a].into_iter();
    let swapped = replace_values(line, |old| names.next().unwrap_or(old).into());
    (split(line.rsplit_once('@').map_or(line, |it| it.1).replace(['(', ')'], " ").as_str()).len()
        == 2)
        .then(|| with_predicate(&swapped, Pred::swapped))
}
