//! What the search finds in small expressions, and what it must not.

use ops::{Analysis, Const, Flags, Op, Operation, Pred, Type};
use search::{Bound, Census, Expression, Node, improve};

const WORD: Type = Type::int(32);

/// An expression on words, which starts with an input.
struct Words(Expression);

const X: usize = 0;

impl Words {
    fn new() -> Words {
        Words(Expression { nodes: vec![Node::Input(WORD)], bounds: Vec::new() })
    }

    fn int(&mut self, value: i128) -> usize {
        self.0.push(Node::Const(Const::int(WORD, value)))
    }

    fn with(&mut self, operation: impl Into<Operation>, left: usize, value: i128) -> usize {
        let (operation, right) = (operation.into(), self.int(value));
        let ty = if operation.op == Op::ICmp { Type::BOOL } else { WORD };
        self.0.push(Node::instruction(operation, ty, &[left, right]))
    }

    fn is(&mut self, left: usize, pred: Pred, value: i128) -> usize {
        self.with(Operation::compare(pred, Flags::NONE), left, value)
    }

    fn bound(&mut self, analysis: Analysis, answer: i128) {
        self.0.bounds.push(Bound { node: X, analysis, answer: Const::int(WORD, answer) });
    }

    fn rule(&self) -> Option<String> {
        improve(&self.0).map(|finding| finding.rule("r"))
    }
}

#[test]
fn a_range_test_gets_both_its_constants() {
    let mut it = Words::new();
    let both = [it.is(X, Pred::UGT, 99_999), it.is(X, Pred::ULT, 123_456)];
    it.0.push(Node::instruction(Op::And, Type::BOOL, &both));
    let rule = it.rule().unwrap();
    assert!(rule.ends_with("=>\n%d = add i32 %x, -100000\n%r = icmp ult %d, 23456\n"), "{rule}");
}

#[test]
fn an_equality_that_chance_never_meets_is_not_taken_for_false() {
    let mut it = Words::new();
    let sum = it.with(Op::Add, X, 0x1234_5678);
    let high = it.with(Op::LShr, sum, 3);
    let mixed = it.with(Op::Xor, high, 0x0765_4321);
    it.is(mixed, Pred::EQ, 0x0abc_def0);
    assert!(it.rule().is_none_or(|rule| !rule.contains("false")));
}

#[test]
fn only_the_bounds_and_flags_that_matter_are_kept() {
    let mut it = Words::new();
    it.bound(Analysis::UnsignedLow, 3);
    it.bound(Analysis::UnsignedHigh, 31);
    let flipped = it.with(Op::Xor, X, 31);
    it.with(Op::Add.with(Flags::NSW), flipped, 5);
    let finding = improve(&it.0).unwrap();
    let rule =
        "Name: r\nPre: %x u<= 31\n%a = xor i32 %x, 31\n%r = add %a, 5\n=>\n%r = sub 36, i32 %x\n";
    assert_eq!(finding.rule("r"), rule);
    assert_eq!(finding.example(), "add (xor (umin %x, i32 31), 31), 5");
}

#[test]
fn a_select_does_not_become_a_product() {
    // The two arms are 0 * 37 and 1 * 37, so one `mul` would do for both instructions.
    let mut it = Words::new();
    it.bound(Analysis::UnsignedHigh, 1);
    let arms = [it.is(X, Pred::EQ, 0), it.int(0), it.int(37)];
    it.0.push(Node::instruction(Op::Select, WORD, &arms));
    assert!(it.rule().is_none_or(|rule| !rule.contains("mul")));
}

#[test]
fn a_select_that_hides_poison_does_not_become_an_and() {
    let mut it = Expression { nodes: vec![Node::Input(Type::BOOL); 2], bounds: Vec::new() };
    let no = it.push(Node::Const(Const::bool(false)));
    it.push(Node::instruction(Op::Select, Type::BOOL, &[0, 1, no]));
    assert!(improve(&it).is_none());
}

#[test]
fn an_instruction_with_other_uses_saves_nothing() {
    let mut it = Words::new();
    let sum = it.with(Op::Add, X, 3);
    it.with(Op::Add, sum, 4);
    assert!(it.rule().is_some());
    let Node::Instruction(shared) = &mut it.0.nodes[sum] else { unreachable!() };
    shared.is_shared = true;
    assert_eq!(it.rule(), None);
}

#[test]
fn of_the_parts_that_hold_a_fold_only_the_least_gives_it() {
    let mut it = Words::new();
    let mixed = it.with(Op::Mul, X, 77);
    let sum = it.with(Op::Xor, mixed, 3);
    it.with(Op::Xor, sum, 4);
    let mut census = Census::default();
    census.add(&it.0);
    census.add(&it.0);
    let parts = census.ranked();
    assert_eq!(parts.iter().map(|part| part.count).collect::<Vec<_>>(), [2, 2, 2]);
    let names = parts.iter().filter_map(|part| Some(improve(&part.expression)?.name()));
    assert_eq!(names.collect::<Vec<_>>(), ["xor_of_xor"]);
}

#[test]
fn a_division_is_not_widened_to_save_a_cast() {
    let mut it = Words(Expression { nodes: vec![Node::Input(Type::int(64))], bounds: Vec::new() });
    let narrow = it.0.push(Node::instruction(Op::Trunc.with(Flags::NUW), WORD, &[X]));
    let quotient = it.with(Op::UDiv, narrow, 7);
    it.0.push(Node::instruction(Op::ZExt, Type::int(64), &[quotient]));
    assert_eq!(it.rule(), None);
}
