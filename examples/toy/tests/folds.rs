use combiner_runtime::ops::{Lane, Op};
use combiner_runtime::{Combiner, Host, Only, Rules, Simplifier, conformance};
use patterns::Library;
use toy::{Mine, Node, Program, WORD};

/// Prints `(x + 0) * 9`. Each instruction goes through `then` as it is built.
fn sample(mut then: impl FnMut(&mut Program, usize) -> usize) -> Program {
    let mut program = Program::default();
    let mut value = program.push(Node::Argument(0));
    for (op, bits) in [(Op::Add, 0), (Op::Mul, 9)] {
        let constant = program.constant(WORD, &[Lane::Bits(bits)]);
        value = program.push(Node::Instruction(op, vec![value, constant]));
        value = then(&mut program, value);
    }
    program.push(Node::Instruction(Op::Other, vec![value]));
    program
}

fn ops(program: &Program) -> Vec<Op> {
    assert_eq!(program.run(&[5]), [45]);
    program.code.iter().map(|&value| program.operation(value).op).collect()
}

fn combined(rules: &dyn Rules<Program>) -> Vec<Op> {
    let mut program = sample(|_, value| value);
    assert_eq!(Combiner::new().run(&mut program, rules).cycle, None);
    ops(&program)
}

#[test]
fn the_library_alone() {
    assert_eq!(combined(&Library), [Op::Mul, Op::Other]);
}

#[test]
fn our_rule_after_some_topics() {
    let simplify = Only::new(Library, |rule| rule.topic().starts_with("simplify"));
    assert_eq!(combined(&(simplify, Mine)), [Op::Shl, Op::Add, Op::Other]);
}

#[test]
fn each_instruction_as_it_is_built() {
    let rules = (Mine, Only::new(Library, |rule| rule.topic().starts_with("simplify")));
    let mut simplifier = Simplifier::default();
    let program = sample(|program, value| simplifier.simplify(program, &rules, value));
    assert_eq!(ops(&program), [Op::Shl, Op::Add, Op::Other]);
}

#[test]
fn the_host_keeps_its_contract() {
    conformance::check_structure(&mut sample(|_, value| value)).unwrap();
    let cases = conformance::check_meaning(&Program::default(), &[WORD], |operation, ty, args| {
        let mut program = Program::default();
        let args: Vec<_> =
            args.iter().map(|arg| program.constant(ty, &[Lane::Bits(arg.bits())])).collect();
        let print = program.push(Node::Instruction(Op::Other, vec![args[0]]));
        let result = program.build(print, operation, ty, &args);
        program.set_operand(print, 0, result);
        Some(program.run(&[])[0].into())
    });
    assert!(cases.unwrap() > 400);
}
