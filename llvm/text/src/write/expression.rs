//! A `!DIExpression`: the steps from a record's values to the variable that it describes.

use std::fmt;

use crate::cursor::Cursor;

/// One step, named without its `DW_OP_`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step<'a> {
    /// An operation on the stack alone.
    Plain(&'a str),
    /// An operation with one number.
    With(&'a str, u64),
    /// An operation with a number, and another or an encoding.
    Pair(&'a str, u64, &'a str),
}

pub(super) const ARG: &str = "LLVM_arg";
const STACK_VALUE: Step = Step::Plain("stack_value");

const PLAIN: &str = "deref xderef plus minus mul div mod and or xor not neg shl shr shra eq ne lt \
    le gt ge dup swap over lit0 stack_value";

#[derive(Clone, Debug)]
pub(super) struct Expression<'a>(Vec<Step<'a>>);

impl<'a> Expression<'a> {
    /// LLVM's limit on the elements of a salvaged expression.
    const MAX_ELEMENTS: usize = 128;

    /// `None` if it is too long to add to, or has a step that is not understood.
    pub fn read(mut cursor: Cursor<'a>) -> Option<Expression<'a>> {
        (cursor.eat_word("!DIExpression") && cursor.eat(b'(')).then_some(())?;
        let mut steps = Vec::new();
        while cursor.byte != b')' && steps.len() < Self::MAX_ELEMENTS {
            let mut item = || {
                let word = cursor.word();
                cursor.pass(word);
                cursor.eat(b',');
                str::from_utf8(word).ok()
            };
            steps.push(match item()?.strip_prefix("DW_OP_")? {
                name @ (ARG | "constu" | "consts" | "plus_uconst" | "deref_size"
                | "LLVM_tag_offset") => Step::With(name, item()?.parse().ok()?),
                name @ ("LLVM_convert"
                | "LLVM_fragment"
                | "LLVM_extract_bits_sext"
                | "LLVM_extract_bits_zext") => Step::Pair(name, item()?.parse().ok()?, item()?),
                name => Step::Plain(PLAIN.split(' ').find(|&known| known == name)?),
            });
        }
        (cursor.byte == b')').then_some(Expression(steps))
    }

    /// Whether it names its values by number. Otherwise it starts with its one value on the stack.
    pub fn has_arguments(&self) -> bool {
        self.0.iter().any(|step| matches!(step, Step::With(ARG, _)))
    }

    pub fn name_argument(&mut self) {
        if !self.has_arguments() {
            self.0.insert(0, Step::With(ARG, 0));
        }
    }

    /// Makes value number `argument` go through `steps` first. Fails if it grows too long.
    pub fn apply(&mut self, argument: usize, steps: &[Step<'a>]) -> Option<()> {
        let start = if self.has_arguments() { &[][..] } else { steps };
        let old = std::mem::take(&mut self.0);
        start.iter().for_each(|&step| self.push(step));
        for step in old {
            self.push(step);
            if step == Step::With(ARG, argument as u64) {
                steps.iter().for_each(|&step| self.push(step));
            }
        }
        self.fits()
    }

    /// Adds a step, joined with the last where both add constants.
    fn push(&mut self, step: Step<'a>) {
        match (self.0.last_mut(), step) {
            (Some(Step::With("plus_uconst", sum)), Step::With("plus_uconst", more))
                if let Some(both) = sum.checked_add(more) =>
            {
                *sum = both
            }
            _ => self.0.push(step),
        }
    }

    /// Says that the result is the variable's value, and not where it lies.
    pub fn make_value(&mut self) -> Option<()> {
        if !self.0.contains(&STACK_VALUE) {
            let is_part = matches!(self.0.last(), Some(Step::Pair("LLVM_fragment", ..)));
            self.0.insert(self.0.len() - usize::from(is_part), STACK_VALUE);
        }
        self.fits()
    }

    fn fits(&self) -> Option<()> {
        let elements = self.0.iter().map(|step| match step {
            Step::Plain(_) => 1,
            Step::With(..) => 2,
            Step::Pair(..) => 3,
        });
        (elements.sum::<usize>() <= Self::MAX_ELEMENTS).then_some(())
    }
}

impl fmt::Display for Expression<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("!DIExpression(")?;
        for (index, step) in self.0.iter().enumerate() {
            f.write_str(if index == 0 { "DW_OP_" } else { ", DW_OP_" })?;
            match step {
                Step::Plain(name) => f.write_str(name),
                Step::With(name, number) => write!(f, "{name}, {number}"),
                Step::Pair(name, number, other) => write!(f, "{name}, {number}, {other}"),
            }?;
        }
        f.write_str(")")
    }
}
