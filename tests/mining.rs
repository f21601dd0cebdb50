//! `peep find` and `peep mine`, on small corpora.

mod common;

use std::fs;
use std::path::Path;

use common::{Run, peep};
use serde_json::{Value, json};
use tempfile::TempDir;

const RULES: &str = "\
Name: scale
Pre: isPowerOf2(C)
%r = mul %x, C
=>
%r = shl %x, log2(C)

Name: twice
For: op in add, xor
%r = op (op %x, C1), C2
=>
%r = op %x, op(C1, C2)
";

const FIRST: &str = "\
define i32 @f(i32 %x) {
  %a = mul i32 %x, 8
  %b = mul i32 %a, 9
  %c = xor i32 %b, 1
  %d = xor i32 %c, 2
  ret i32 %d
}

define i32 @untouched(i32 %x) noinline optnone {
  %a = mul i32 %x, 8
  ret i32 %a
}
";

const SECOND: &str = "\
define i8 @g(i8 %x) {
  %a = mul i8 %x, 2
  %b = mul i8 4, %a
  ret i8 %b
}
";

/// Two folds that only mined rules do, one that the rest of the library does, and nothing to fold.
const MISSED: &str = "\
define i1 @wraps(i8 %x, i8 %y) {
  %d = sub i8 %x, %y
  %n = xor i8 %y, -1
  %r = icmp ugt i8 %d, %n
  ret i1 %r
}

define i8 @least(i8 %x, i8 %y, i8 %z) {
  %a = sub nuw i8 %x, %z
  %b = sub nuw i8 %y, %z
  %r = call i8 @llvm.umin.i8(i8 %a, i8 %b)
  ret i8 %r
}

define i8 @known(i8 %x) {
  %a = add i8 %x, 1
  %r = add i8 %a, 2
  ret i8 %r
}

define i8 @plain(i8 %x, i8 %y) {
  %a = mul i8 %x, %y
  %r = xor i8 %a, 5
  ret i8 %r
}
";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        fs::create_dir_all(folder.path("corpus/deep")).unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.0.path().display())
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a command line in which `@` stands for the folder, as it does in what is printed.
    fn run(&self, line: &str) -> Run {
        let words: Vec<String> =
            line.split(' ').map(|it| it.replace('@', &self.path(""))).collect();
        let run = peep(&words.iter().map(String::as_str).collect::<Vec<_>>(), "");
        let short = |text: String| text.replace(&self.path(""), "@");
        Run { code: run.code, out: short(run.out), err: short(run.err) }
    }

    fn mine(&self, rest: &str) -> Run {
        let without = "--without mined_compare --without mined_select";
        self.run(&format!("mine @corpus {without} --rule-seconds 60 {rest}"))
    }

    /// The names of the rules in a file, sorted.
    fn names(&self, file: &str) -> Vec<String> {
        let text = self.read(file);
        let mut names: Vec<_> = text.lines().filter_map(|it| it.strip_prefix("Name: ")).collect();
        names.sort();
        names.into_iter().map(String::from).collect()
    }
}

fn two_modules() -> Folder {
    Folder::with(&[("r.opt", RULES), ("corpus/a.ll", FIRST), ("corpus/deep/b.ll", SECOND)])
}

fn has_prover() -> bool {
    test_needs::tool(Path::new(common::PEEP).with_file_name("peep-verify").to_str().unwrap())
}

#[test]
fn find_counts_each_rule_with_its_places_and_near_misses() {
    let expected = "   fires    saves    files   nearly  rule
       1        1        1        0  twice (@r.opt:7)
       1        1                      in @f (@corpus/a.ll)
       3        0        2        1  scale (@r.opt:1)
       2        0                      in @g (@corpus/deep/b.ll)
       1        0                      in @f (@corpus/a.ll)
                                  1    `isPowerOf2(C)` is not known to hold
";
    let folder = two_modules();
    for line in ["find @r.opt @corpus -j1", "find @r.opt @corpus @corpus/a.ll -j3"] {
        assert_eq!(folder.run(line).ok(), expected);
    }
}

#[test]
fn find_gives_json_and_reads_bitcode() {
    if !test_needs::tool("llvm-as-22") {
        return;
    }
    let folder = two_modules();
    common::run("llvm-as-22", &["-o", &folder.path("b.bc")], SECOND).ok();
    let printed = folder.run("find @r.opt @b.bc --json").ok();
    let first: Value = serde_json::from_str(printed.lines().next().unwrap()).unwrap();
    assert_eq!((&first["name"], &first["fires"]), (&json!("scale"), &json!(2)));
    assert_eq!(
        first["places"],
        json!([{ "file": "@b.bc", "function": "g", "fires": 2, "saves": 0 }])
    );
}

#[test]
fn bad_input_is_refused_with_its_place() {
    let folder = two_modules();
    fs::write(folder.path("bad.ll"), SECOND.replace("4, %a", "4 %a")).unwrap();
    fs::create_dir(folder.path("empty")).unwrap();
    fs::write(folder.path("x.opt.state"), "my notes").unwrap();
    for (line, message) in [
        ("find @r.opt @corpus @bad.ll", "@bad.ll:3:"),
        ("find @r.opt @empty", "there is no .ll or .bc file in @empty"),
        ("find @r.opt @none.ll", "cannot read @none.ll"),
        ("mine @corpus -o @corpus/a.ll", "that would overwrite a module"),
        ("mine @corpus -o @r.opt --merge @r.opt", "that would overwrite a rule file"),
        ("mine @corpus -o @x.opt", "@x.opt.state is not the state of a run"),
        ("mine @corpus -o @y.opt --without nothing", "no rule or topic named `nothing`"),
    ] {
        let run = folder.run(line);
        assert!(run.code == Some(2) && run.err.contains(message), "{line}: {run:?}");
    }
    assert_eq!(
        (folder.read("corpus/a.ll"), folder.read("x.opt.state")),
        (FIRST.into(), "my notes".into())
    );
}

#[test]
fn mine_writes_proved_general_rules_and_goes_on_from_its_state() {
    if !has_prover() {
        return;
    }
    let folder =
        Folder::with(&[("corpus/a.ll", MISSED), ("wide.ll", &MISSED.replace("i8", "i32"))]);
    folder.mine("-o @found.opt").ok();
    assert_eq!(folder.names("found.opt"), ["icmp_of_xor_sub", "umin_of_sub_sub"]);
    let found = folder.read("found.opt");
    assert!(found.contains("; Fires: 1. Instructions saved: 2. Files: 1.\nName: icmp"), "{found}");
    assert_eq!(found.matches("\nFires: ").count(), 2, "{found}");
    assert!(folder.run("verify @found.opt").ok().contains("2 proved"));
    let at_other_width = folder.run("find @found.opt @wide.ll --json").ok();
    assert_eq!(at_other_width.matches(r#""function":"#).count(), 2, "{found}");

    let again = folder.mine("-o @found.opt");
    assert!(again.err.contains("searched: 0 of 0;"), "{again:?}");
    assert_eq!(folder.read("found.opt"), found);
}

#[test]
fn shards_merge_and_what_is_wrong_or_cycles_is_left_out() {
    if !has_prover() {
        return;
    }
    let others = "\
Name: wrong\n%r = add i8 %x, 1\n=>\n%r = %x\n
Name: cycles\n%r = shl i8 %x, 1\n=>\n%r = mul %x, 2\n
Name: narrower\n%r = icmp ugt (sub i8 %x, %y), (not %y)\n=>\n%r = icmp ult %x, %y
Fires: icmp ugt (sub i8 %x, %y), (not %y)\n";
    let folder =
        Folder::with(&[("corpus/a.ll", &MISSED.replace("i8", "i16")), ("others.opt", others)]);
    folder.mine("-o @1.opt --shard 1/2").ok();
    folder.mine("-o @2.opt --shard 2/2").ok();
    assert_eq!(folder.names("1.opt").len() + folder.names("2.opt").len(), 2);
    let run =
        folder.mine("-o @all.opt --seconds 0 --merge @1.opt --merge @2.opt --merge @others.opt");
    assert!(run.err.contains("`Name: wrong` is left out"), "{run:?}");
    assert_eq!(folder.names("all.opt"), ["icmp_of_xor_sub", "umin_of_sub_sub"]);
}

#[test]
fn llvm_misses_the_example_of_each_mined_rule() {
    if !test_needs::tool("opt-22") {
        return;
    }
    let size = |module: &str| module.lines().filter(|line| line.starts_with("  %")).count();
    let mut checked = 0;
    for (source, rules) in driver::rule_files::library() {
        for rule in rules.iter().filter(|_| source.name.contains("mined_")) {
            let example = rule.examples.iter().find(|it| it.fires).expect(&rule.name);
            let before = lint::example_module(&source, example).unwrap();
            let after = common::run("opt-22", &["-O2", "-S"], &before).ok();
            assert!(size(&after) >= size(&before), "{}:\n{after}", rule.name);
            checked += 1;
        }
    }
    assert!(checked >= 50, "only {checked} rules");
}
