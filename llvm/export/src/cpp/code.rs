//! Expressions that know when they need brackets, and conditions that know their opposites.

use std::fmt::{self, Display};

/// An expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    /// A name, a number or a call.
    Tight(String),
    /// What the pointer of this name points to.
    Pointee(String),
    /// One that begins with an operator.
    Prefixed(String),
    /// One that has this operator outermost.
    Infix(&'static str, String),
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Code::Pointee(name) => write!(f, "*{name}"),
            Code::Tight(text) | Code::Prefixed(text) | Code::Infix(_, text) => f.write_str(text),
        }
    }
}

impl Code {
    pub fn of(text: impl Display) -> Code {
        Code::Tight(text.to_string())
    }

    /// A call of a method. `call` has its name and its arguments.
    pub fn dot(&self, call: impl Display) -> Code {
        Code::Tight(match self {
            Code::Tight(text) => format!("{text}.{call}"),
            Code::Pointee(name) => format!("{name}->{call}"),
            _ => format!("({self}).{call}"),
        })
    }

    pub fn prefixed(&self, sign: char) -> Code {
        Code::Prefixed(match self {
            Code::Tight(_) | Code::Pointee(_) => format!("{sign}{self}"),
            _ => format!("{sign}({self})"),
        })
    }

    pub fn infix(&self, sign: &'static str, right: &Code) -> Code {
        let side = |code: &Code, is_left| match code {
            Code::Infix(inner, _) if !reads_plainly(inner, sign, is_left) => format!("({code})"),
            _ => code.to_string(),
        };
        Code::Infix(sign, format!("{} {sign} {}", side(self, true), side(right, false)))
    }

    /// The comparison with `right` by one of C++'s operators.
    pub fn compared(&self, sign: &'static str, right: &Code) -> Cond {
        if self == right {
            return Cond::Known(matches!(sign, "==" | "<=" | ">="));
        }
        let opposite = match sign {
            "==" => "!=",
            "!=" => "==",
            "<" => ">=",
            ">=" => "<",
            ">" => "<=",
            _ => ">",
        };
        Cond::either(self.infix(sign, right), self.infix(opposite, right))
    }
}

/// Whether no reader would want brackets round an `inner` operation that is an operand of `outer`.
fn reads_plainly(inner: &str, outer: &str, is_left: bool) -> bool {
    let is_sum = |sign| matches!(sign, "+" | "-");
    let compares = matches!(outer, "==" | "!=" | "<" | "<=" | ">" | ">=");
    match inner {
        "*" | "/" | "%" => compares || is_sum(outer),
        "+" | "-" => compares || is_left && is_sum(outer),
        "&" | "|" | "^" => is_left && inner == outer,
        _ => false,
    }
}

/// A condition. Its parts are evaluated from the left, and only as far as needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cond {
    Known(bool),
    /// A test and its opposite.
    Test(Code, Code),
    All(Vec<Cond>),
    Any(Vec<Cond>),
}

impl Cond {
    /// A call that gives a `bool`.
    pub fn call(text: impl Display) -> Cond {
        let code = Code::of(text);
        Cond::Test(code.clone(), code.prefixed('!'))
    }

    pub fn either(test: Code, opposite: Code) -> Cond {
        Cond::Test(test, opposite)
    }

    pub fn all(parts: impl IntoIterator<Item = Cond>) -> Cond {
        let mut kept = Vec::new();
        for part in parts.into_iter().flat_map(Cond::conjuncts) {
            if part == Cond::Known(false) || kept.contains(&!part.clone()) {
                return Cond::Known(false);
            }
            if !kept.contains(&part) {
                kept.push(part);
            }
        }
        if kept.len() > 1 { Cond::All(kept) } else { kept.pop().unwrap_or(Cond::Known(true)) }
    }

    pub fn any(parts: impl IntoIterator<Item = Cond>) -> Cond {
        !Cond::all(parts.into_iter().map(|part| !part))
    }

    pub fn conjuncts(self) -> Vec<Cond> {
        match self {
            Cond::All(parts) => parts,
            Cond::Known(true) => Vec::new(),
            other => vec![other],
        }
    }

    pub fn code(&self) -> Code {
        let (sign, parts) = match self {
            Cond::Known(truth) => return Code::of(truth),
            Cond::Test(test, _) => return test.clone(),
            Cond::All(parts) => ("&&", parts),
            Cond::Any(parts) => ("||", parts),
        };
        let part = |part: &Cond| match part.code() {
            code @ Code::Infix("&&" | "||" | "?", _) => format!("({code})"),
            code => code.to_string(),
        };
        Code::Infix(sign, parts.iter().map(part).collect::<Vec<_>>().join(&format!(" {sign} ")))
    }

    /// `then` where it holds, and `otherwise` elsewhere.
    pub fn choose(&self, then: Code, otherwise: Code) -> Code {
        let arm = |code: Code| match code {
            Code::Infix("?" | "&&" | "||", _) => format!("({code})"),
            _ => code.to_string(),
        };
        match self {
            Cond::Known(true) => then,
            Cond::Known(false) => otherwise,
            _ => {
                let parts = [self.code(), then, otherwise].map(arm);
                Code::Infix("?", format!("{} ? {} : {}", parts[0], parts[1], parts[2]))
            }
        }
    }
}

impl std::ops::Not for Cond {
    type Output = Cond;

    fn not(self) -> Cond {
        let opposites = |parts: Vec<Cond>| parts.into_iter().map(|part| !part).collect();
        match self {
            Cond::Known(truth) => Cond::Known(!truth),
            Cond::Test(test, opposite) => Cond::Test(opposite, test),
            Cond::All(parts) => Cond::Any(opposites(parts)),
            Cond::Any(parts) => Cond::All(opposites(parts)),
        }
    }
}

impl Display for Cond {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.code().fmt(f)
    }
}
