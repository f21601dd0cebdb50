//! The host keeps its side of the contract, and the library keeps each function's meaning.

use combiner_runtime::ops::{Const, Flags, Lane, Op, Operation, Type};
use combiner_runtime::{Combiner, Host, conformance};
use cranelift_codegen::ir::{Function, Opcode};
use peep_cranelift::{Graph, optimise, trial};

fn parse(text: &str) -> Function {
    cranelift_reader::parse_functions(text).unwrap().remove(0)
}

#[test]
fn the_sample_folds_but_keeps_its_trap() {
    let mut function = parse(include_str!("../sample.clif"));
    optimise(&mut Combiner::new(), &mut function);
    let insts = function.layout.block_insts(function.layout.entry_block().unwrap());
    let opcodes: Vec<_> = insts.map(|inst| function.dfg.insts[inst].opcode()).collect();
    use Opcode::*;
    assert_eq!(opcodes, [Iconst, Isub, Ushr, Umin, Udiv, Return]);
}

#[test]
fn the_graph_keeps_its_books() {
    let mut function = parse(&include_str!("../sample.clif").replace("isub", "iadd"));
    conformance::check_structure(&mut Graph::lift(&mut function)).unwrap();
}

/// Builds one operation as what a function returns, and has Cranelift run it.
fn run(operation: Operation, ty: Type, args: &[Const]) -> Option<u128> {
    let wide = ty.width().max(8);
    let mut function = parse(&format!(
        "function %f() -> i{wide} {{\nblock0:\nv0 = iconst.i{wide} 0\nreturn v0\n}}"
    ));
    let (mut graph, mut all) = (Graph::lift(&mut function), Vec::new());
    graph.instructions(&mut all);
    let args: Vec<_> =
        args.iter().map(|arg| graph.constant(arg.ty(), &[Lane::Bits(arg.bits())])).collect();
    let mut value = graph.build(all[0], operation, ty, &args);
    if ty == Type::BOOL {
        value = graph.build(all[0], Op::ZExt.with(Flags::NONE), Type::int(8), &[value]);
    }
    graph.set_operand(all[0], 0, value);
    graph.lower(&mut function);
    let result = trial::interpret(&function, &[]).unwrap().ok()?.remove(0);
    let mut bytes = [0; 16];
    result.write_to_slice_le(&mut bytes);
    Some(u128::from_le_bytes(bytes))
}

#[test]
fn each_operation_means_what_llvm_means() {
    let graph = Graph::lift(&mut parse(include_str!("../sample.clif")));
    let types = [1, 8, 16, 32, 64].map(Type::int);
    assert!(conformance::check_meaning(&graph, &types, run).unwrap() > 10_000);
}

#[test]
fn random_functions_give_the_same_values_and_traps() {
    let report = trial::run(0..1000).unwrap_or_else(|fault| panic!("{fault}"));
    let left = report.combiner.instructions.max(report.simplifier.instructions);
    assert!(report.traps > 0 && left < report.before * 2 / 3, "{report:?}");
}
