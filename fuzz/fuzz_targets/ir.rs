//! Any bytes are refused with an error, or are folded into text that reads again.

#![no_main]

use combiner_runtime::Combiner;
use llvm_text::{Error, Module};

fn rewrite(text: &[u8], fold: bool) -> Result<Vec<u8>, Error> {
    let module = Module::parse(text)?;
    let output = module.rewrite(1, Combiner::new, |combiner, function| {
        if fold {
            combiner.run(function, &());
        }
    })?;
    Ok(output.to_bytes())
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(folded) = rewrite(text, true) {
        let again = rewrite(&folded, false);
        assert!(
            again.as_ref() == Ok(&folded),
            "{:?}\n{}",
            again.err(),
            String::from_utf8_lossy(&folded)
        );
    }
});
