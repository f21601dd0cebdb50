//! Loading and formatting, as a user of the crate sees them.

use std::path::{Path, PathBuf};

use ops::{Analysis, Const, Fact, Op, Pred, PredFn, Type};
use rules_dsl::rule::{NodeId, NodeKind, Rule, Typing};
use rules_dsl::{Env, Source, format, load};

const FORMS: &str = include_str!("data/forms.opt");
const ERRORS: &str = include_str!("data/errors.opt");

fn rules_of(source: &Source) -> Vec<Rule> {
    let members = load(source).into_iter().map(|written| written.members);
    members.flat_map(|it| it.unwrap_or_else(|fault| panic!("{}", fault.render(source)))).collect()
}

fn rules(text: &str) -> Vec<Rule> {
    rules_of(&Source::new("test.opt", text))
}

/// All that the rules mean, without where they are written.
fn meaning(text: &str) -> String {
    let mut rules = rules(text);
    for rule in &mut rules {
        rule.pre.iter_mut().for_each(|clause| clause.span = 0..0);
        rule.edits.iter_mut().for_each(|edit| edit.span = 0..0);
        for node in &mut rule.nodes {
            node.span = 0..0;
            if let NodeKind::Inst(inst) = &mut node.kind {
                inst.flag_spans.clear();
            }
        }
    }
    format!("{rules:?}")
}

fn fault(text: &str) -> String {
    load(&Source::new("test.opt", text)).remove(0).members.expect_err("it is refused").title
}

#[test]
fn each_kind_of_error_has_its_message() {
    let source = Source::new("errors.opt", ERRORS);
    let render = |written: rules_dsl::Written| {
        format!(
            "## {}\n{}\n",
            written.name,
            written.members.expect_err(&written.name).render(&source)
        )
    };
    insta::assert_snapshot!(load(&source).into_iter().map(render).collect::<Vec<_>>().join("\n"));
}

#[test]
fn each_form_has_a_typing() {
    let rules = rules(FORMS);
    assert_eq!(rules.len(), FORMS.matches("Name:").count() + 1);
    assert!(rules.iter().all(|rule| rule.types.samples().next().is_some()));
}

#[test]
fn shorthands_mean_what_they_stand_for() {
    let same = |short: &str, long: &str| {
        let rule = |source| meaning(&format!("%r = {source}\n=>\n%r = poison"));
        assert_eq!(rule(short), rule(long));
    };
    same("m_c_And(m_Not(m_Value(X)), m_Specific(X))", "and (xor %X, -1), %X");
    same("neg nsw %x", "sub nsw 0, %x");
    same("umax(%x, C)", "umax %x, C");
    same("gep %p, %i", "gep %p, %i * 1 + 0");
    same("gep %p, C", "gep %p, 0, 0, C");
    same("add %x, (C)", "add %x, C ; a comment");
}

#[test]
fn how_a_file_was_saved_does_not_matter() {
    let windows = format!("\u{feff}; é\r\n{}", FORMS.trim_end().replace('\n', " \r\n\t"));
    assert_eq!(meaning(&windows), meaning(FORMS));
    assert_eq!(meaning(&FORMS.replace('\n', "\r")), meaning(FORMS));
}

#[test]
fn a_family_has_a_member_for_each_combination() {
    let text = "For: (op, k) in (add, 0), (mul, 1)\nFor: f in _, nsw\n%r = op f %x, k\n=>\n%r = %x";
    let members: Vec<_> = rules(text).into_iter().map(|rule| rule.member).collect();
    let expected =
        ["add, k = 0, f = _", "add, k = 0, f = nsw", "mul, k = 1, f = _", "mul, k = 1, f = nsw"];
    assert_eq!(members, expected.map(|member| format!("op = {member}")));
    let rule = rules(text).remove(3);
    assert_eq!(&text[rule[rule.root].span.clone()], "op f %x, k");
}

#[test]
fn a_literal_of_inferred_type_must_fit_as_signed() {
    let least = |source: &str| {
        let rule = rules(&format!("%r = {source}\n=>\n%r = %x")).remove(0);
        rule.types.scalars[rule[rule.root].ty.scalar.0].iter().next().map(Type::width)
    };
    let sources = ["add %x, -1", "add %x, 1", "add %x, 128", "add %x, -128", "add i8 %x, 255"];
    assert_eq!(sources.map(least), [1, 2, 9, 8, 8].map(Some));
}

struct Bound(Typing, [Const; 2]);

impl Env for Bound {
    fn typing(&self) -> &Typing {
        &self.0
    }

    fn symbol(&mut self, symbol: NodeId) -> Option<Const> {
        Some(self.1[symbol.0])
    }

    fn pred(&mut self, _: usize) -> Option<Pred> {
        None
    }
}

/// The condition's value where `C1` and `C2` have this type and these bits.
fn truth(condition: &str, ty: Type, bits: [i128; 2]) -> Option<bool> {
    let op = if ty.is_int() { "add" } else { "fadd" };
    let rule =
        rules(&format!("Pre: ({condition}) || false\n%r = {op} C1, C2\n=>\n%r = C1")).remove(0);
    let mut typing = Typing { scalars: vec![ty], shapes: vec![ops::Lanes::SCALAR] };
    assert!(rule.types.complete(&mut typing), "{condition} has no typing at {ty}");
    rule.pre[0]
        .expr
        .eval(&mut Bound(typing, bits.map(|bits| Const::int(ty, bits))))
        .map(Const::is_true)
}

#[test]
fn conditions_have_their_documented_values() {
    let (byte, huge, half) = (Type::int(8), Type::int(128), Type::float(16));
    let cases = [
        ("C1 + C2 * 2 == 11 && C1 & 1 == 1 && 1 << C2 - 1 == 8", byte, [3, 4], Some(true)),
        (
            "C1 / C2 == -3 && C1 /u C2 == 124 && C1 % C2 == -1 && C1 %u C2 == 1",
            byte,
            [-7, 2],
            Some(true),
        ),
        ("C1 >> C2 == -2 && C1 u>> C2 == 62 && C1 < C2 && C1 u> C2", byte, [-7, 2], Some(true)),
        ("!C1 == C2", byte, [1, 2], Some(true)),
        ("C1 / C2 == 0", byte, [1, 0], None),
        ("C2 == 0 || C1 / C2 == 0", byte, [1, 0], Some(true)),
        ("select(C2 == 0, C1, C1 / C2) == 1", byte, [1, 0], Some(true)),
        ("C1 << C2 == 0", byte, [1, 8], None),
        ("log2(C1) == 0", byte, [0, 0], None),
        ("(add nsw C1, C2) == 0", byte, [127, 1], None),
        ("zext(C1) + zext(C2) == 510", byte, [-1, -1], Some(true)),
        ("zext(C1) < width(C1)", huge, [-1, 0], None),
        ("zext(C1) + zext(C2) < 0", huge, [i128::MAX, 1], None),
        ("countLeadingZeros(C1) == 5 && countTrailingOnes(C2) == 3", byte, [4, 7], Some(true)),
        (
            "C1 == INT_MAX && isSignBit(C2) && MaskedValueIsZero(C1, C2)",
            byte,
            [127, 128],
            Some(true),
        ),
        ("C1 == C2", half, [0, 0x8000], Some(false)),
        ("C1 <= C2 && -C1 == C2 && C1 + 2 == 2.0", half, [0, 0x8000], Some(true)),
        ("C1 == nan && !(C1 < C2) && !(C1 >= C2)", half, [0x7e00, 0], Some(true)),
    ];
    for (condition, ty, bits, expected) in cases {
        assert_eq!(truth(condition, ty, bits), expected, "{condition}");
    }
}

#[test]
fn a_computed_type_follows_the_source() {
    let rule = rules("%r = freeze %x\n=>\n%r = zext (trunc %x to i(width(%x) / 2))").remove(0);
    let narrow = |width| {
        let mut typing =
            Typing { scalars: vec![Type::int(width)], shapes: vec![ops::Lanes::SCALAR] };
        rule.types.complete(&mut typing).then(|| typing.of(rule.nodes[2].ty).width())
    };
    assert_eq!([1, 9, 128, 100].map(narrow), [None, Some(4), Some(64), None]);
}

#[test]
fn size_and_depth_are_refused_past_the_limits_and_work_up_to_them() {
    let rule = |operand: String| format!("%r = add C, {operand}\n=>\n%r = C");
    let nested = |open: &str, depth| rule(open.repeat(depth) + "C" + &")".repeat(depth));
    for open in ["(", "(not ", "abs(", "m_Not(", "-("] {
        rules(&nested(open, 32));
        assert_eq!(fault(&nested(open, 100_000)), "brackets may nest at most 32 deep");
        assert!(fault(&rule(open.repeat(32))).starts_with("expected"));
    }
    rules(&rule("C + ".repeat(128) + "C"));
    rules(&rule("~".repeat(128) + "C"));
    assert_eq!(fault(&rule("~".repeat(5000) + "C")), "a line may have at most 128 operators");
    let doubling: String = (1..60).map(|n| format!("C{} = C{n} * C{n}\n", n + 1)).collect();
    let doubling = format!("%r = add %x, C1\n=>\n{doubling}%r = C60");
    assert_eq!(fault(&doubling), "a named constant may have at most 256 parts");
    let product: String = (0..11).map(|n| format!("For: k{n} in 0, 1\n")).collect();
    assert_eq!(fault(&product), "a family may have at most 1024 members");
    assert_eq!(fault(&"%r = not %x\n".repeat(600)), "a rule may have at most 512 lines");
}

#[test]
fn damaged_rules_never_panic_and_formatting_them_is_stable() {
    let mut random = fastrand::Rng::with_seed(1);
    let texts: Vec<&str> = FORMS.split("\n\n").chain(ERRORS.split("\n\n")).collect();
    let words: Vec<&str> =
        FORMS.split_inclusive([' ', '(', ')', ',', '\n']).chain(["é", "\u{a0}"]).collect();
    let mut loaded = 0;
    for _ in 0..4000 {
        let mut text: Vec<&str> = texts[random.usize(..texts.len())]
            .split_inclusive([' ', '(', ')', ',', '\n'])
            .collect();
        let place = random.usize(..text.len());
        text.splice(place..place + random.usize(..2), random.choice(words.iter().copied()));
        let source = Source::new("test.opt", text.concat());
        let faults: Vec<_> = load(&source).into_iter().filter_map(|it| it.members.err()).collect();
        assert!(faults.iter().all(|fault| fault.render(&source).contains("test.opt:")));
        if faults.is_empty() {
            check_formatting(&source);
            loaded += 1;
        }
    }
    assert!(loaded > 100, "only {loaded} damaged rules load");
}

fn check_formatting(source: &Source) {
    let formatted = format(source).expect("it parses");
    assert_eq!(meaning(&formatted), meaning(&source.text), "{}", source.text);
    assert_eq!(format(&Source::new("test.opt", &formatted)).as_ref(), Ok(&formatted));
    let visible = |text: &str| text.split_whitespace().collect::<String>();
    assert_eq!(visible(&formatted), visible(&source.text));
}

#[test]
fn formatting_spaces_operators_and_keeps_comments() {
    let untidy = "\n; first\nName:a;b  ; c\nFor:( o,k ) in (+,-1),(*, 1)\nPre:C1u<C2||\n  ; why\n ! isMask( C1-1 )\n\
        %r=add  i8 C1u,(sub C2 ,C1);note\n  =>\n\n\n%r =C1 o k/u - C2\n; second\nName: b\n%r = not %x\n=>\n%r=-1\n\n";
    let tidy = "; first\nName: a;b ; c\nFor: (o, k) in (+, -1), (*, 1)\nPre: C1u < C2 ||\n    ; why\n    !isMask(C1 - 1)\n\
        %r = add i8 C1u, (sub C2, C1) ;note\n=>\n\n%r = C1 o k /u -C2\n\n; second\nName: b\n%r = not %x\n=>\n%r = -1\n";
    assert_eq!(format(&Source::new("test.opt", untidy)).as_deref(), Ok(tidy));
}

#[test]
fn formatting_makes_no_comment_of_a_name_and_no_opcode_of_a_word() {
    let text = "Name:;a ; b\n%r = not %x\n=>\n%r = -1\nFires: not %a => all-ones\n";
    assert_eq!(format(&Source::new("test.opt", text)).as_deref(), Ok(text));
}

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

#[test]
fn alives_rules_load_unchanged() {
    let Some(folder) = test_needs::data("alive") else { return };
    let paths = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let mut count = 0;
    for path in paths.filter(|path| path.extension() == Some("opt".as_ref())) {
        let source = Source::new(path.to_string_lossy(), std::fs::read_to_string(&path).unwrap());
        count += rules_of(&source).len();
        check_formatting(&source);
    }
    assert_eq!(count, 417);
}

#[test]
fn the_reference_names_every_word_and_its_rules_load() {
    let page = |name| std::fs::read_to_string(workspace().join("docs").join(name)).unwrap();
    let reference = page("rules.md");
    let words: Vec<&str> = reference.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let names = (Op::ALL.iter().filter(|op| op.is_computed()).map(|op| op.name()))
        .chain(Fact::ALL.iter().map(|row| row.0))
        .chain(Analysis::ALL.iter().map(|row| row.0))
        .chain(PredFn::ALL.iter().map(|row| row.0));
    let missing: Vec<&str> = names.filter(|name| !words.contains(name)).collect();
    assert!(missing.is_empty(), "docs/rules.md does not name {missing:?}");
    for block in (reference + &page("matchers.md")).split("```opt\n").skip(1) {
        assert!(!rules(block.split("```").next().unwrap()).is_empty());
    }
}

#[test]
fn the_textmate_grammar_knows_every_opcode() {
    let grammar = include_str!("../../editors/vscode/syntaxes/opt.tmLanguage.json");
    let words: Vec<&str> = grammar.split([':', '|', ')']).collect();
    let names = Op::ALL.iter().filter(|op| op.is_computed()).map(|op| op.name());
    let missing: Vec<&str> = names.filter(|name| !words.contains(name)).collect();
    assert!(missing.is_empty(), "opt.tmLanguage.json does not highlight {missing:?}");
}
