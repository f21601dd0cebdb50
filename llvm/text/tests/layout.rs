//! The shortcuts take only LLVM's own spacing, so with tabs for its blanks a text is read in full.
//! Both readings must give the same functions, or the same error.

use std::fmt::Write;

use llvm_text::{Error, Module};
use ops::{Block, Host, Op};

/// It has each kind of line that the shortcuts take.
const TEXT: &str = include_str!("layout.ll");

fn reading(text: &str) -> Result<String, Error> {
    let (module, mut seen) = (Module::parse(text.as_bytes())?, String::new());
    for function in module.functions() {
        let (mut function, mut all) = (function?, Vec::new());
        function.instructions(&mut all);
        for value in all {
            let sum = (function.operation(value).op == Op::Gep).then(|| function.address(value));
            let operands = (0..function.operand_count(value)).map(|index| {
                let operand = function.operand(value, index);
                (operand, function.word(operand), function.incoming_block(value, index))
            });
            let form = (function.operation(value), function.ty(value), Vec::from_iter(operands));
            let facts = (function.declared(value), function.is_removable(value), sum);
            let place = (function.whole_span(value), Vec::from_iter(function.users(value)));
            writeln!(seen, "{value:?} {form:?} {facts:?} {place:?}").unwrap();
        }
        for block in (0..function.block_count() as u32).map(Block) {
            writeln!(seen, "{:?}", function.successors(block)).unwrap();
        }
    }
    Ok(seen)
}

/// Whether the text is accepted.
fn compare(text: &str) -> bool {
    let [quick, full] = [text, &text.replace(' ', "\t")].map(|text| {
        reading(text).map_err(|error| error.to_string().replace(['\t', '\u{fffd}'], " "))
    });
    assert_eq!(quick, full, "{text}");
    quick.is_ok()
}

#[test]
fn the_sample_is_read_alike() {
    assert!(compare(TEXT));
}

#[test]
fn so_is_the_sample_with_any_byte_lost_or_added() {
    const ADDED: &[u8] = b"0a,\\:$#\n\"(";
    for at in 0..TEXT.len() {
        let (before, after) = TEXT.split_at(at);
        compare(&format!("{before}{}", &after[1..]));
        compare(&format!("{before}{}{after}", char::from(ADDED[at % ADDED.len()])));
    }
}

#[test]
fn the_number_of_a_node_has_no_escapes() {
    assert!(!compare(&TEXT.replace("!dbg !0", "!dbg !0\\41")));
}
