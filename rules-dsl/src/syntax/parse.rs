//! Parses a line with pest, within limits that keep every later recursion shallow.

use std::sync::LazyLock;

use ops::{Const, Type};
use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::family::Expanded;
use super::layout::Head;
use super::{Action, Call, Flag, Literal, Statement, Term, TermKind, TypeKind, TypeTerm, Word};
use crate::diagnostic::{Diagnostic, Result, error};
use crate::rule::Span;

const MAX_NESTING: usize = 32;
const MAX_OPERATORS: usize = 128;
const MAX_BYTES: usize = 16 * 1024;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/grammar.pest"]
struct Grammar;

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let infix = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(infix(Rule::or))
        .op(infix(Rule::and))
        .op(Op::prefix(Rule::not))
        .op(infix(Rule::comparison) | Op::postfix(Rule::member_of))
        .op(infix(Rule::bit_or))
        .op(infix(Rule::bit_xor))
        .op(infix(Rule::bit_and))
        .op(infix(Rule::shift))
        .op(infix(Rule::sum))
        .op(infix(Rule::product))
        .op(Op::prefix(Rule::complement) | Op::prefix(Rule::negate))
});

/// The parts of `pair` that carry meaning.
fn parts(pair: Pair<Rule>) -> impl Iterator<Item = Pair<Rule>> {
    use Rule::{close, comma, in_word, to_word};
    pair.into_inner().filter(|part| !matches!(part.as_rule(), comma | close | to_word | in_word))
}

fn next<'a>(parts: &mut impl Iterator<Item = Pair<'a, Rule>>) -> Pair<'a, Rule> {
    parts.next().expect("the grammar has this part")
}

impl Expanded {
    /// A line of a source or a target.
    pub fn statement(&self) -> Result<Statement> {
        let mut parts = self.parse(Rule::statement)?;
        let (name, sign) = (self.word(&next(&mut parts)), next(&mut parts));
        let action = if sign.as_rule() == Rule::equals {
            Action::Define(self.term(next(&mut parts))?)
        } else {
            let flags = parts.filter(|part| part.as_rule() == Rule::edited);
            let flags = flags.map(|flag| self.word(&flag)).collect();
            Action::Edit { adds: sign.as_str() == "+=", flags }
        };
        Ok(Statement { name, action, span: self.origin(0..self.text.len()) })
    }

    /// What follows `Pre:`.
    pub fn precondition(&self) -> Result<Term> {
        self.term(next(&mut self.parse(Rule::precondition)?))
    }

    /// An instruction, and what follows its `=>` if it has one.
    pub fn example(&self) -> Result<(Term, Option<Term>)> {
        let mut parts = self.parse(Rule::example)?;
        let before = self.term(next(&mut parts))?;
        Ok((before, parts.nth(1).map(|after| self.term(after)).transpose()?))
    }

    /// Where the operators of a line with this head are written, and whether each is infix.
    pub fn operators(&self, head: Head) -> Result<Vec<(Span, bool)>> {
        let rule = match head {
            Head::Statement => Rule::statement,
            Head::Pre => Rule::precondition,
            Head::Fires | Head::Keeps => Rule::example,
            _ => return Ok(Vec::new()),
        };
        // With a space before the `-`, a mistaken word would be read as an opcode, so that stays as it is.
        let follows_word = |minus: &Pair<Rule>| {
            let before = &self.text[..minus.as_span().start()];
            let stem = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
            !stem.ends_with(['%', '.'])
                && Grammar::parse(Rule::bare_word, &before[stem.len()..]).is_ok()
        };
        let operator = |pair: Pair<Rule>| match pair.as_rule() {
            Rule::sum if pair.as_str() == "-" && follows_word(&pair) => None,
            Rule::not | Rule::complement | Rule::negate => Some((self.span(&pair), false)),
            Rule::equals
            | Rule::edit
            | Rule::arrow
            | Rule::or
            | Rule::and
            | Rule::shift
            | Rule::comparison
            | Rule::product
            | Rule::sum
            | Rule::bit_and
            | Rule::bit_xor
            | Rule::bit_or => Some((self.span(&pair), true)),
            _ => None,
        };
        Ok(self.parse(rule)?.flatten().filter_map(operator).collect())
    }

    fn parse(&self, rule: Rule) -> Result<Pairs<'_, Rule>> {
        let refuse = |at: usize, title: String| Err(error(&self.origin(at..at + 1), title));
        let mut depth = 0usize;
        for (at, byte) in self.text.bytes().enumerate().take(MAX_BYTES) {
            depth = (depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
            if depth > MAX_NESTING {
                return refuse(at, format!("brackets may nest at most {MAX_NESTING} deep"));
            }
        }
        if self.text.len() > MAX_BYTES {
            return refuse(0, format!("a line may be at most {MAX_BYTES} bytes long"));
        }
        let pairs = Grammar::parse(rule, &self.text).map_err(|fault| self.explain(&fault))?;
        if self.text.len() > MAX_OPERATORS {
            let expressions = pairs.clone().flatten().filter(|pair| pair.as_rule() == Rule::expr);
            let mut operators = expressions.flat_map(Pair::into_inner).filter(is_operator);
            if let Some(extra) = operators.nth(MAX_OPERATORS) {
                let title = format!("a line may have at most {MAX_OPERATORS} operators");
                return refuse(extra.as_span().start(), title);
            }
        }
        Ok(pairs)
    }

    fn explain(&self, fault: &pest::error::Error<Rule>) -> Diagnostic {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = fault.location;
        let rules: &[Rule] = match &fault.variant {
            ErrorVariant::ParsingError { positives, .. } => positives,
            ErrorVariant::CustomError { .. } => &[],
        };
        let has = |rule| rules.contains(&rule);
        let expected = match () {
            () if at == 0 && !has(Rule::operand) && !has(Rule::expr) => {
                "a definition such as `%r = add %x, %y`"
            }
            () if has(Rule::equals) => "`=`",
            () if has(Rule::edited) => "a flag",
            () if has(Rule::close) && has(Rule::comma) => "`,` or `)`",
            () if has(Rule::close) && has(Rule::sum) => "an operator or `)`",
            () if has(Rule::comma) => "`,`",
            () if has(Rule::EOI) => "an operator or the end of the line",
            () if has(Rule::type_word) && !has(Rule::operand) && !has(Rule::expr) => "a type",
            () if has(Rule::predicate) => "a predicate",
            () => "an operand",
        };
        let rest = &self.text[at..];
        let is_letter = |c: char| c.is_alphanumeric() || c == '%' || c == '_';
        let length = rest.find(|c| !is_letter(c)).unwrap_or(rest.len());
        let found = &rest[..rest.ceil_char_boundary(length.clamp(1, 40))];
        let title = match found {
            "" => format!("expected {expected}, but the line ends"),
            _ => format!("expected {expected}, found `{}`", found.escape_debug()),
        };
        error(&self.origin(at..at + found.len()), title)
    }

    /// A pair may end in the space that pest skipped while looking for more.
    fn span(&self, pair: &Pair<Rule>) -> Span {
        let start = pair.as_span().start();
        self.origin(start..start + pair.as_str().trim_end().len())
    }

    fn word(&self, pair: &Pair<Rule>) -> Word {
        Word { text: pair.as_str().into(), span: self.span(pair) }
    }

    fn terms(&self, pair: Pair<Rule>) -> Result<Vec<Term>> {
        parts(pair).map(|part| self.term(part)).collect()
    }

    fn term(&self, pair: Pair<Rule>) -> Result<Term> {
        let (span, text) = (self.span(&pair), pair.as_str());
        let kind = match pair.as_rule() {
            Rule::value => TermKind::Value(text.into()),
            Rule::name => TermKind::Name(text.into()),
            Rule::integer => TermKind::Int(integer(text, &span)?),
            Rule::float => TermKind::Float(float(text, &span)?),
            Rule::vector => TermKind::Vector(self.terms(pair)?),
            Rule::group => self.term(next(&mut parts(pair)))?.kind,
            Rule::expr => return self.expression(pair.into_inner()),
            Rule::operand | Rule::lane => return self.operand(pair),
            Rule::predicate if !text.contains('(') => TermKind::Name(text.into()),
            _ => TermKind::Call(self.call(pair)?),
        };
        Ok(Term { kind, span })
    }

    fn operand(&self, pair: Pair<Rule>) -> Result<Term> {
        use Rule::{computed_type, pair_type, type_name, type_word, vector_type};
        let span = self.span(&pair);
        let mut parts = pair.into_inner().peekable();
        let written = parts.next_if(|part| {
            matches!(
                part.as_rule(),
                pair_type | vector_type | computed_type | type_word | type_name
            )
        });
        let Some(written) = written else { return self.expression(parts) };
        let term = if parts.peek().is_some() { Some(self.expression(parts)?) } else { None };
        Ok(Term { kind: TermKind::Typed(Box::new(self.ty(written)?), term.map(Box::new)), span })
    }

    fn expression<'a>(&self, parts: impl Iterator<Item = Pair<'a, Rule>>) -> Result<Term> {
        PRECEDENCE
            .map_primary(|primary| self.term(primary))
            .map_prefix(|sign, operand| {
                let operand: Term = operand?;
                let span = self.span(&sign).start..operand.span.end;
                let kind = match (sign.as_rule(), &operand.kind) {
                    (Rule::negate, &TermKind::Int(literal)) if !literal.negative => {
                        TermKind::Int(Literal { negative: true, may_be_double: false, ..literal })
                    }
                    (Rule::negate, TermKind::Float(bits)) => TermKind::Float(bits ^ 1 << 63),
                    (Rule::negate, _) => TermKind::Unary('-', Box::new(operand)),
                    (Rule::not, _) => TermKind::Unary('!', Box::new(operand)),
                    _ => TermKind::Unary('~', Box::new(operand)),
                };
                Ok(Term { kind, span })
            })
            .map_postfix(|member, list| {
                let member = member?;
                let span = member.span.start..self.span(&list).end;
                let list = self.terms(next(&mut self::parts(list)))?;
                Ok(Term { kind: TermKind::In(Box::new(member), list), span })
            })
            .map_infix(|left, sign, right| {
                let sides = Box::new([left?, right?]);
                let span = sides[0].span.start..sides[1].span.end;
                Ok(Term { kind: TermKind::Binary(sign.as_str().into(), sides), span })
            })
            .parse(parts)
    }

    fn call(&self, pair: Pair<Rule>) -> Result<Box<Call>> {
        let is_inst = pair.as_rule() == Rule::inst;
        let mut parts = parts(pair);
        let name = self.word(&next(&mut parts));
        let mut call = Box::new(Call { name, flags: vec![], args: vec![], to: None, is_inst });
        parts.try_for_each(|part| self.add_part(&mut call, part))?;
        Ok(call)
    }

    fn add_part(&self, call: &mut Call, part: Pair<Rule>) -> Result<()> {
        match part.as_rule() {
            Rule::arguments | Rule::argument | Rule::predicates => {
                parts(part).try_for_each(|part| self.add_part(call, part))?;
            }
            Rule::to => call.to = Some(self.ty(next(&mut parts(part)))?),
            Rule::stray => call.flags.push(Flag { word: self.word(&part), kept: vec![] }),
            Rule::flag => {
                let mut inner = parts(part);
                let word = self.word(&next(&mut inner));
                let kept = inner.flat_map(parts).map(|value| self.word(&value)).collect();
                call.flags.push(Flag { word, kept });
            }
            _ => call.args.push(self.term(part)?),
        }
        Ok(())
    }

    fn ty(&self, pair: Pair<Rule>) -> Result<TypeTerm> {
        let (span, rule, text) = (self.span(&pair), pair.as_rule(), pair.as_str());
        let mut parts = parts(pair).peekable();
        let kind = match rule {
            Rule::computed_type => TypeKind::Computed(self.term(next(&mut parts))?),
            Rule::pair_type => {
                TypeKind::Pair(Box::new([self.ty(next(&mut parts))?, self.ty(next(&mut parts))?]))
            }
            Rule::vector_type => TypeKind::Vector {
                scalable: parts.next_if(|part| part.as_rule() == Rule::vscale).is_some(),
                count: self.word(&next(&mut parts)),
                element: Box::new(self.ty(next(&mut parts))?),
            },
            _ => TypeKind::Named(text.into()),
        };
        Ok(TypeTerm { kind, span })
    }
}

fn is_operator(pair: &Pair<Rule>) -> bool {
    use Rule::{call, float, group, integer, name, value, vector};
    !matches!(pair.as_rule(), value | float | integer | call | name | group | vector)
}

fn integer(text: &str, span: &Span) -> Result<Literal> {
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    let magnitude = u128::from_str_radix(digits, radix)
        .map_err(|_| error(span, "this number does not fit in 128 bits"))?;
    Ok(Literal { magnitude, negative: false, may_be_double: radix == 16 && digits.len() == 16 })
}

fn float(text: &str, span: &Span) -> Result<u64> {
    let half = |bits| Const::new(Type::float(16), bits).to_double();
    let bits = match text.strip_prefix("0xH") {
        Some(digits) => u128::from_str_radix(digits, 16).ok().map(half),
        None => text.parse::<f64>().ok().filter(|value| value.is_finite()).map(f64::to_bits),
    };
    bits.ok_or_else(|| error(span, "this number does not fit in a double"))
}
