//! Any bytes are refused with an error, or are folded into text that reads again.
//!
//! The reader's shortcuts take only LLVM's own spacing. So the same text with tabs for its blanks
//! goes through the general reader, and must fare alike.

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

/// `text` with a tab for each blank outside strings and comments.
fn with_tabs(text: &[u8]) -> Vec<u8> {
    let (mut tabbed, mut at) = (text.to_vec(), 0);
    while at < text.len() {
        let rest = &text[at..];
        let length = match rest {
            [b'"', inside @ ..] => inside.iter().position(|&byte| byte == b'"').map(|n| n + 2),
            [b';', ..] => rest.iter().position(|byte| b"\r\n".contains(byte)),
            [b'/', b'*', inside @ ..] => {
                inside.windows(2).position(|it| it == b"*/").map(|n| n + 4)
            }
            [b' ', ..] => {
                tabbed[at] = b'\t';
                Some(1)
            }
            _ => Some(1),
        };
        at += length.unwrap_or(rest.len());
    }
    tabbed
}

/// What a text folds to, with blanks for its tabs.
fn spaced(folded: &Result<Vec<u8>, Error>) -> Option<String> {
    folded.as_ref().ok().map(|text| String::from_utf8_lossy(text).replace('\t', " "))
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let (folded, general) = (rewrite(text, true), rewrite(&with_tabs(text), true));
    assert_eq!(spaced(&folded), spaced(&general), "{:?} {:?}", folded.err(), general.err());
    if let Ok(folded) = folded {
        let again = rewrite(&folded, false);
        assert!(
            again.as_ref() == Ok(&folded),
            "{:?}\n{}",
            again.err(),
            String::from_utf8_lossy(&folded)
        );
    }
});
