//! The `peep-verify` program.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const GOOD: &str = "Name: good\n%r = add %x, 0\n=>\n%r = %x\n";
const WRONG: &str = "Name: wrong\n%r = add %x, C\n=>\n%r = %x\n";
const INVALID: &str = "Name: invalid\n%r = add %x, 0\n=>\n%r = %y\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| fs::write(folder.0.path().join(name), text).unwrap());
        folder
    }

    /// The exit code, and all that was printed.
    fn run(&self, program: &str, arguments: &str) -> (i32, String) {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(self.0.path()).env("PEEP_CACHE", "cache");
        let output =
            command.output().unwrap_or_else(|error| panic!("{program}: {error}; run `./x setup`"));
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    fn verify(&self, arguments: &str) -> (i32, String) {
        self.run(env!("CARGO_BIN_EXE_peep-verify"), arguments)
    }
}

fn pair(arguments: &str, source: &str, target: &str) -> String {
    let function = |name, body: &str| {
        format!(
            "define i8 @{name}({arguments}) {{\n  {}\n  ret i8 %r\n}}\n",
            body.replace("; ", "\n  ")
        )
    };
    function("src", source) + &function("tgt", target) + "declare void @llvm.assume(i1)\n"
}

#[test]
fn the_exit_code_is_the_lowest_that_is_not_zero() {
    let folder = Folder::with(&[("a.opt", GOOD), ("b.opt", INVALID), ("c.opt", WRONG)]);
    let cases = [
        ("a.opt", 0),
        ("a.opt b.opt", 2),
        (".", 1),
        (". --rule good", 0),
        ("a.opt --rule other", 2),
        ("none.opt", 2),
        ("a.opt --shard 3/2", 2),
    ];
    for (arguments, code) in cases {
        assert_eq!(folder.verify(arguments).0, code, "{arguments}");
    }
    assert!(folder.verify("verify . none.opt").1.contains("1 proved, 1 invalid, 1 refuted"));
}

#[test]
fn output_that_is_lost_is_an_error() {
    let folder = Folder::with(&[("a.opt", GOOD)]);
    for arguments in [&["verify", "--json"][..], &["verify", "--emit", "ll"], &["infer"]] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_peep-verify"));
        command.args(arguments).arg("--no-cache").arg(folder.0.path());
        let full = || fs::File::create("/dev/full").unwrap();
        let status = command.stdout(full()).stderr(full()).status().unwrap();
        assert_eq!(status.code(), Some(2), "{arguments:?}");
    }
}

#[test]
fn a_promise_of_the_target_is_seen_however_it_is_laid_out() {
    let plain = pair(
        "i8 %x",
        "%r = call i8 @llvm.ctpop.i8(i8 %x)",
        "%r = tail call i8 @llvm.ctpop.i8(i8 %x) ",
    ) + "declare i8 @llvm.ctpop.i8(i8)\n!0 = !{i8 0, i8 2, i8 4, i8 9}\n";
    let cases = [
        ("define i8 @tgt", "define\tnoundef\ti8 @tgt", 1),
        ("define i8 @tgt(i8 %x) {", "define noundef i8 @tgt(i8 %x) { ; we define it here", 1),
        ("@tgt(i8 %x)", "@tgt(i8 returned %x)", 3),
        ("@tgt(i8 %x)", "@tgt(i8 range(i8 0, 0) %x)", 1),
        ("(i8 %x) \n", "(i8 %x), !range !0\n", 1),
    ];
    for (old, new, expected) in cases {
        let (code, text) = Folder::with(&[("A.LL", &plain.replace(old, new))]).verify("A.LL");
        assert_eq!(code, expected, "{new}: {text}");
    }
}

#[test]
fn shards_divide_the_json_lines() {
    let folder = Folder::with(&[("a.opt", &[GOOD, INVALID, WRONG].concat())]);
    let lines = |shard| {
        let text = folder.verify(&format!("a.opt --json --shard {shard}/2")).1;
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect::<Vec<serde_json::Value>>()
    };
    let all = [lines(1), lines(2)].concat();
    let summary: Vec<_> = all
        .iter()
        .map(|it| format!("{} {} {} {}", it["name"], it["file"], it["line"], it["verdict"]))
        .collect();
    assert_eq!(
        summary,
        [
            r#""good" "a.opt" 1 "proved""#,
            r#""wrong" "a.opt" 9 "refuted""#,
            r#""invalid" "a.opt" 5 "invalid""#
        ]
    );
    assert!(all[0]["any_width"] == true && all[0]["method"] == "algebra", "{}", all[0]);
    let engines = all.iter().map(|it| it["engines"].to_string()).collect::<Vec<_>>();
    assert_eq!(engines, [r#"["algebra"]"#, r#"["sampling"]"#, "[]"]);
    assert_eq!(all[1]["counterexample"]["input"], "%x = false, C = true");
}

#[test]
fn a_verdict_names_its_engines_whether_or_not_it_is_on_record() {
    let bits = "Name: bits\n%r = xor (xor i1 %x, %y), %y\n=>\n%r = %x\n";
    let folder = Folder::with(&[("a.opt", &[GOOD, bits, WRONG].concat())]);
    let own = ["[algebra]", "[diagrams]", "[sampling]"];
    for (options, expected) in [("", own), ("", own), (" --z3-only", ["[z3-bits]"; 3])] {
        let text = folder.verify(&format!("a.opt{options}")).1;
        let engines = text.lines().filter_map(|line| Some(&line[line.rfind(" [")? + 1..]));
        assert_eq!(engines.collect::<Vec<_>>(), expected, "{text}");
    }
}

impl Folder {
    fn records(&self) -> Vec<std::path::PathBuf> {
        let entries = fs::read_dir(self.0.path().join("cache")).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }
}

#[test]
fn the_record_knows_a_rule_that_has_moved_but_not_one_that_has_changed() {
    let folder = Folder::with(&[
        ("a.opt", GOOD),
        ("moved.opt", &format!("\n\n{GOOD}")),
        ("changed.opt", &GOOD.replace("add", "and")),
        ("bounded.opt", &GOOD.replace("%r = add", "Bound: 8\n%r = add")),
    ]);
    let run = |arguments| (folder.verify(arguments).0, folder.records().len());
    assert_eq!(run("a.opt --no-cache"), (0, 0));
    assert_eq!(run("a.opt"), (0, 1));
    assert_eq!(run("moved.opt"), (0, 1));
    assert_eq!(run("changed.opt"), (1, 1));
    assert_eq!(run("bounded.opt"), (0, 2));
}

#[test]
fn a_damaged_record_heals() {
    let folder = Folder::with(&[("a.opt", GOOD)]);
    let first = folder.verify("a.opt");
    let record = folder.records().pop().unwrap();
    let whole = fs::read(&record).unwrap();
    let forged = String::from_utf8_lossy(&whole).replace("i64", "i99").into_bytes();
    for damaged in [&[][..], &whole[..whole.len() - 5], b"\xff\0\n", &forged] {
        fs::write(&record, damaged).unwrap();
        assert_eq!(folder.verify("a.opt"), first);
        assert_eq!(fs::read(&record).unwrap(), whole);
    }
}

#[test]
fn a_refutation_revokes_a_record() {
    let folder = Folder::with(&[("a.opt", WRONG)]);
    let rules = rules_dsl::load(&rules_dsl::Source::new("", WRONG));
    let rule = &rules[0].members.as_ref().unwrap()[0];
    ledger::Ledger::in_folder(&folder.0.path().join("cache")).record(rule.fingerprint(), "i8\t1\t");
    let codes = ["a.opt", "a.opt --no-cache", "a.opt"].map(|it| folder.verify(it).0);
    assert_eq!(codes, [0, 1, 1]);
}

#[test]
fn all_widths_says_whether_a_domain_could_be_wider() {
    let cases = [
        ("%r = add i8 %x, 0\n=>\n%r = %x", "nothing"),
        ("%r = add %x, 0\n=>\n%r = %x", "right at every width, so it may have `Bound: none`"),
        ("Bound: none\n%r = add %x, 0\n=>\n%r = %x", "right at every width\n"),
        (
            "Bound: 8\nPre: C == 0 || width(%x) == 99\n%r = add %x, C\n=>\n%r = %x",
            "right at all 57 typings",
        ),
        ("Bound: 8\n%r = lshr (lshr %x, 7), 4\n=>\n%r = 0", "wrong at i12"),
        (
            "Pre: lanes(%v) %u 7 != 0\n%r = extractelement %v, i32 6\n=>\n%r = freeze (extractelement %v, i32 6)",
            "right at the",
        ),
    ];
    for (rule, expected) in cases {
        let (code, text) = Folder::with(&[("a.opt", rule)]).verify("a.opt --all-widths");
        assert!(code == 0 && text.contains(&format!("outside its domain: {expected}")), "{text}");
    }
}

#[test]
fn rules_that_another_front_end_reads_otherwise_are_not_admitted() {
    let (code, text) = Folder::with(&[]).verify("admit a.opt 0123");
    assert!(code == 2 && text.contains("one release"), "{text}");
}

#[test]
fn scalable_vectors_are_proved_only_for_every_vscale() {
    let pair = |source: &str, target: &str| {
        let function = |name, body: &str| {
            let (ty, body) = body.split_once(": ").unwrap();
            format!("define {ty} @{name}(V %v) {{\n  %r = {body}\n  ret {ty} %r\n}}\n")
        };
        (function("src", source) + &function("tgt", target)).replace('V', "<vscale x 4 x i8>")
    };
    let lane = |index: u32| format!("i8: extractelement V %v, i32 {index}");
    let cases = [
        (pair(&lane(8), &lane(0)), 1),
        // It takes a `vscale` of 251 to tell these apart.
        (pair(&lane(1000), &lane(0)), 3),
        (pair("V: sub V %v, splat (i8 1)", "V: add V %v, splat (i8 -1)"), 0),
    ];
    for (pair, expected) in cases {
        let (code, text) = Folder::with(&[("pair.ll", &pair)]).verify("pair.ll");
        assert_eq!(code, expected, "{pair}{text}");
        assert_eq!(text.contains("with a `vscale` of 3"), code == 1, "{text}");
    }
}

#[test]
fn what_is_inferred_holds_at_every_type() {
    let clause = "Pre: isPowerOf2(C + 1) && C == width(%x) - 1\n%b = bswap %x\n\
        %r = fshl %b, %b, (and %s, C)\n=>\n%r = fshl %b, %b, %s";
    let (_, proposal) = Folder::with(&[("a.opt", clause)]).verify("infer a.opt");
    assert!(proposal.contains("It needs each clause"), "{proposal}");

    let exact = "define i16 @src(i16 %x) {\n  %f = sitofp i16 %x to float\n  %r = fptosi float %f to i16\n  \
        ret i16 %r\n}\ndefine i16 @tgt(i16 %x) {\n  ret i16 %x\n}\n";
    let (code, proposal) = Folder::with(&[("a.ll", exact)]).verify("infer a.ll");
    let (verdict, text) = Folder::with(&[("a.opt", &proposal)]).verify("a.opt");
    assert!((code, verdict) == (0, 0) && proposal.contains("width(%f)"), "{proposal}{text}");
}

#[test]
fn pairs_mean_what_llvm_means() {
    let doubled = ("%r = mul i8 %x, 2", "%r = add i8 %x, %x");
    let signs = ("%r = ashr i8 %x, 1", "%r = lshr i8 %x, 1");
    let cases = [
        ("i8 %x", doubled, 1),
        ("i8 noundef %x", doubled, 0),
        ("i8 %x", signs, 1),
        ("i8 range(i8 0, -128) %x", signs, 0),
        ("i8 range(i8 0, -127) %x", signs, 1),
        (
            "i8 %x",
            ("%c = icmp sgt i8 %x, 0; call void @llvm.assume(i1 %c); %r = ashr i8 %x, 1", signs.1),
            0,
        ),
        ("i8 %x", (signs.0, "%unused = udiv i8 1, %x; %r = ashr i8 %x, 1"), 1),
        ("i8 %x", ("%f = freeze i8 %x; %r = add i8 %f, 0", "%r = freeze i8 %x"), 0),
        ("ptr %x", ("%r = load i8, ptr %x", "%r = load i8, ptr %x"), 0),
        ("i8 %x, float nofpclass(nan) %y", doubled, 1),
        ("i8 %x", ("%r = add i8 %x,", doubled.1), 2),
    ];
    for (arguments, (source, target), expected) in cases {
        let (code, text) =
            Folder::with(&[("pair.ll", &pair(arguments, source, target))]).verify("pair.ll");
        assert_eq!(code, expected, "({arguments}) {source}\n{text}");
    }
}

#[test]
fn an_emitted_pair_is_valid_and_has_the_rules_verdict() {
    let computed = "Pre: isPowerOf2(C) && MaskedValueIsZero(%x, INT_MIN) && C > 0\n%r = sdiv %x, C\n=>\n%r = lshr %x, log2(C)";
    let guarded = "Pre: isNotPoison(%b) || impliesPoison(%b, %a)\n%r = select %a, %b, false\n=>\n%r = and %a, %b";
    let mut rules = vec![(computed.to_string(), 0), (guarded.into(), 0), (WRONG.into(), 1)];
    for (kind, code) in [("right", 0), ("wrong", 1)] {
        let entries = fs::read_dir(format!("tests/data/miscompiles/{kind}")).unwrap();
        rules.extend(
            entries.map(|entry| (fs::read_to_string(entry.unwrap().path()).unwrap(), code)),
        );
    }
    for (rule, expected) in rules {
        let (code, module) = Folder::with(&[("a.opt", &rule)]).verify("a.opt --emit ll");
        let folder = Folder::with(&[("pair.ll", &module)]);
        assert_eq!(
            (code, folder.run("llvm-as-22", "pair.ll")),
            (0, (0, String::new())),
            "{module}"
        );
        let (code, text) = folder.verify("pair.ll");
        assert_eq!(code, expected, "{module}{text}");
    }
}

#[test]
fn z3_reads_the_emitted_queries() {
    let z3 = concat!(env!("Z3_LIBRARY_PATH_OVERRIDE"), "/../../bin/z3");
    for (rule, is_wrong) in [("%r = sub (add %x, %y), %y\n=>\n%r = %x", false), (WRONG, true)] {
        let queries = Folder::with(&[("a.opt", rule)]).verify("a.opt --emit smt2").1;
        let (code, answers) = Folder::with(&[("a.smt2", &queries)]).run(z3, "a.smt2");
        assert!(code == 0 && answers.lines().count() >= 14, "{answers}");
        assert_eq!(answers.lines().any(|line| line != "unsat"), is_wrong, "{answers}");
    }
}

#[test]
fn inferred_rules_are_proved() {
    let rules = "Name: needs_a_precondition\n%r = mul %x, C\n=>\n%r = shl %x, log2(C)\n\n\
        Name: could_do_better\nPre: C != 0 && C != -1\n%a = sub %x, C\n%r = add %a, %y\n=>\n%r = add (add %x, -C), %y\n\n\
        Name: could_keep_a_flag\n%n = sub 0, %y\n%r = sub %x, %n\n=>\n%r = add %x, %y\n";
    let example = pair("i8 %x", "%s = shl i8 %x, 3; %r = lshr i8 %s, 3", "%r = and i8 %x, 31");
    let (code, proposals) =
        Folder::with(&[("a.opt", rules), ("b.ll", &example)]).verify("infer a.opt b.ll");
    assert_eq!(code, 0, "{proposals}");
    assert_eq!(Folder::with(&[("a.opt", &proposals)]).verify("a.opt -q"), (0, "4 proved\n".into()));
    insta::assert_snapshot!(proposals);
    let hopeless = Folder::with(&[("a.opt", "%r = add %x, %y\n=>\n%r = %x")]).verify("infer a.opt");
    assert!(hopeless.0 == 1 && hopeless.1.contains("no precondition"), "{hopeless:?}");
}
