//! What the library says of texts, right and wrong.

use ide::{Document, Position, complete, definition, hover, references, rename};

const RULE: &str = "\
Name: halves ; %x
For: op in lshr, ashr
Pre: C %u 2 == 0 && isMask(C1) ; C
%a = op %x, C
%r = and %a, C1
=>
%a = op %x, C
%r = and %a, C1
Fires: and (lshr i8 %x, 2), 3
";

fn at(text: &str, marker: &str) -> usize {
    text.find(marker).unwrap()
}

fn renamed(text: &str, marker: &str, new: &str) -> Result<String, String> {
    let mut result = text.to_owned();
    for edit in rename(&Document::new("", text), at(text, marker), new)?.iter().rev() {
        result.replace_range(edit.span.clone(), &edit.text);
    }
    Ok(result)
}

#[test]
fn a_name_is_found_outside_comments_and_examples() {
    let document = Document::new("", RULE);
    assert_eq!(references(&document, at(RULE, "%x, C")).len(), 2);
    assert_eq!(references(&document, at(RULE, "%x, 2")).len(), 1);
    assert_eq!(references(&document, at(RULE, "C %u")).len(), 3);
    assert_eq!(references(&document, at(RULE, "op %x")).len(), 3);
    assert_eq!(references(&document, at(RULE, "%u")), []);
    assert_eq!(references(&document, at(RULE, "isMask")), []);
}

#[test]
fn a_target_sees_its_own_definition() {
    let document = Document::new("", RULE);
    let line = |offset| document.position(definition(&document, offset).unwrap().start).line;
    assert_eq!(line(at(RULE, "%a, C1")), 3);
    assert_eq!(line(RULE.rfind("%a, C1").unwrap()), 6);
    assert_eq!(line(at(RULE, "C1)")), 4);
}

#[test]
fn a_rename_keeps_the_meaning_or_is_refused() {
    assert_eq!(renamed(RULE, "C1", "Cmask").unwrap(), RULE.replace("C1", "Cmask"));
    assert_eq!(renamed(RULE, "%a =", "b").unwrap(), RULE.replace("%a", "%b"));
    for new in ["C", "mask", "add", "C 2", "", "é"] {
        assert!(renamed(RULE, "C1", new).is_err(), "{new}");
    }
    let matched = "%r = m_Add(m_Value(X), m_Zero())\n=>\n%r = %X\n";
    assert_eq!(renamed(matched, "%X", "%Y").unwrap(), matched.replace('X', "Y"));
}

#[test]
fn every_word_of_the_language_has_a_meaning() {
    let (_, all) = complete(&Document::new("", ""), 0);
    assert!(all.iter().all(|it| !it.meaning.is_empty()));
    let facts =
        ops::Fact::ALL.iter().map(|it| it.0).filter(|it| it.starts_with(char::is_alphabetic));
    let others = ["add", "nsw", "ult", "oeq", "swapped", "ulo", "hasNUW", "log2", "m_Add"];
    for word in facts.chain(others) {
        assert!(all.iter().any(|it| it.word == word), "{word}");
    }
}

#[test]
fn positions_count_utf16_units_whatever_ends_a_line() {
    let document = Document::new("", "\u{feff}; é😀x\r\nab\rc");
    let x = at(&document.source.text, "x");
    assert_eq!(document.position(x), Position { line: 0, column: 6 });
    assert_eq!(document.offset(Position { line: 0, column: 6 }), x);
    assert_eq!(document.offset(Position { line: 1, column: 99 }), x + 4);
    assert_eq!(document.offset(Position { line: 9, column: 0 }), document.source.text.len());
}

#[test]
fn after_any_edit_a_document_says_what_a_fresh_one_does() {
    const PIECES: [&str; 12] =
        ["\n", "\r\n", "Name: a\n", "=>", "%", "(", "é😀", ";", " ", "For: x in ", "C", "define "];
    let (mut rng, mut text) = (fastrand::Rng::with_seed(1), String::new());
    let mut document = Document::new("", "");
    for turn in 0..2000 {
        if turn % 20 == 0 {
            text = RULE.repeat(3);
        }
        let start = text.floor_char_boundary(rng.usize(..text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..4));
        text.replace_range(start..end, rng.choice(PIECES).unwrap());
        document = document.edited(&text);
        assert!(document.findings().eq(Document::new("", &text).findings()), "{text}");
        let offset = document.offset(Position { line: rng.u32(..30), column: rng.u32(..30) });
        let mut spans = references(&document, offset);
        spans.extend(hover(&document, offset).map(|it| it.0));
        spans.extend(definition(&document, offset));
        spans.extend(rename(&document, offset, "%z").into_iter().flatten().map(|it| it.span));
        spans.push(complete(&document, offset).0);
        spans.extend(document.findings().map(|it| it.span));
        assert!(spans.into_iter().all(|span| document.source.text.get(span).is_some()), "{text}");
        ide::Inference::at(&document, offset);
    }
}
