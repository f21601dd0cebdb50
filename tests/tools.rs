//! `peep check`, `peep why` and `peep fmt`.

mod common;

use std::fs;

use common::peep;

/// The first line of each error.
fn titles(messages: &str) -> Vec<&str> {
    messages.lines().filter_map(|line| line.strip_prefix("error: ")).collect()
}

#[test]
fn the_library_is_clean() {
    peep(&["check"], "").ok();
}

#[test]
fn known_cycles_are_found_and_stopped() {
    let files = fs::read_dir("tests/data/cycles").unwrap().map(|file| file.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension() == Some("opt".as_ref())).collect();
    assert_eq!(files.len(), 4);
    for path in files {
        let (rules, module) = (path.to_str().unwrap(), path.with_extension("ll"));
        let check = peep(&["check", rules], "");
        let opt = peep(
            &["opt", "--no-builtin", "--unproved", "--rules", rules],
            fs::read(module).unwrap(),
        );
        assert_eq!((check.code, opt.code), (Some(1), Some(0)), "{rules}");
        let cycle =
            titles(&check.err).into_iter().find(|title| title.ends_with("for ever")).unwrap();
        for name in fs::read_to_string(&path)
            .unwrap()
            .lines()
            .filter_map(|line| line.strip_prefix("Name: "))
        {
            let stopped = opt.err.lines().find(|line| line.contains("cycle:")).unwrap();
            assert!(cycle.contains(name) && stopped.contains(name), "{name}: {cycle}\n{stopped}");
        }
    }
}

#[test]
fn a_cycle_is_shown_with_its_input_and_steps() {
    insta::assert_snapshot!(
        peep(&["check", "tests/data/cycles/complement_plus_minus_one.opt"], "").err
    );
}

#[test]
fn a_rule_that_undoes_a_built_in_one_cycles_only_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("undo.opt");
    fs::write(&path, "%r = shl %x, 3\n=>\n%r = mul %x, 8\n").unwrap();
    peep(&["check", path.to_str().unwrap()], "").ok();
    let both = peep(&["check", "--builtin", path.to_str().unwrap()], "");
    assert_eq!(both.code, Some(1));
    assert!(both.err.contains("`undo`") && both.err.contains("(rules/"), "{}", both.err);
}

#[test]
fn hidden_rules_are_named_beside_those_that_hide_them() {
    let run = peep(&["check", "tests/data/tools/hidden.opt"], "");
    assert_eq!(run.code, Some(1));
    insta::assert_snapshot!(titles(&run.err).join("\n"));
}

#[test]
fn a_rule_with_any_case_of_its_own_is_not_hidden() {
    peep(&["check", "tests/data/tools/reachable.opt"], "").ok();
}

#[test]
fn wrong_examples_say_what_happened() {
    let run = peep(&["check", "tests/data/tools/examples.opt"], "");
    assert_eq!((run.code, titles(&run.err).len()), (Some(1), 4));
    insta::assert_snapshot!(run.err);
}

#[test]
fn why_names_each_kind_of_obstacle() {
    let (rules, module) = ("tests/data/tools/why.opt", "tests/data/tools/why.ll");
    let why = |name| peep(&["why", name, module, "--no-builtin", "--rules", rules], "");
    insta::assert_snapshot!(why("spread_shift").ok());
    assert_eq!(why("no_such_rule").code, Some(2));
}

#[test]
fn fmt_rewrites_only_what_parses_and_check_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [untidy, broken] = ["a.opt", "b.opt"].map(|name| folder.path().join(name));
    let (root, before) =
        (folder.path().to_str().unwrap(), "%r=add %x,C+1 ; note\r\n  =>\r\n%r =%x");
    fs::write(&untidy, before).unwrap();
    assert_eq!(peep(&["fmt", "--check", root], "").code, Some(1));
    assert_eq!(fs::read_to_string(&untidy).unwrap(), before);

    fs::write(&broken, "%r=add %x %y").unwrap();
    assert_eq!(peep(&["fmt", root], "").code, Some(2));
    assert_eq!(fs::read_to_string(&broken).unwrap(), "%r=add %x %y");
    assert_eq!(fs::read_to_string(&untidy).unwrap(), "%r = add %x, C + 1 ; note\n=>\n%r = %x\n");
    peep(&["fmt", "--check", untidy.to_str().unwrap()], "").ok();
}

#[test]
fn why_tells_what_is_not_known_from_what_is_false() {
    let folder = tempfile::tempdir().unwrap();
    let rules = folder.path().join("r.opt");
    let cases = [
        ("isNonZero(%x)", "not known to hold"),
        ("ComputeNumSignBits(%x) u> 4", "not known to hold"),
        ("C == 1 || isNonZero(%x)", "not known to hold"),
        ("isPowerOf2(C)", "false"),
        ("C == 1 || (C == 2 && isNonZero(%x))", "false"),
    ];
    for (condition, verdict) in cases {
        let rule = format!("Name: r\nPre: {condition}\n%r = add %x, C\n=>\n%r = %x\n");
        fs::write(&rules, rule).unwrap();
        let module = "define i8 @f(i8 %x) {\n  %r = add i8 %x, 3\n  ret i8 %r\n}\n";
        let arguments = ["why", "r", "-", "--no-builtin", "--rules", rules.to_str().unwrap()];
        let said = peep(&arguments, module).ok();
        assert!(said.contains(&format!("`{condition}` is {verdict}")), "{said}");
    }
}

#[test]
fn a_function_that_is_left_alone_is_named() {
    let module = "define i8 @f(i8 %x) #0 {\n  %r = mul i8 %x, 4\n  ret i8 %r\n}\n\
        attributes #0 = { noinline optnone }\n";
    let cases: [(&[&str], _); 4] = [
        (&["why", "mul_by_power_of_two", "-"], 0),
        (&["opt"], 0),
        (&["opt", "--function", "f"], 2),
        (&["reduce", "-", "--fires", "mul_by_power_of_two", "-o", "-"], 2),
    ];
    for (arguments, code) in cases {
        let run = peep(arguments, module);
        let said = run.out + &run.err;
        assert!(said.contains("@f: it is `optnone`") && !said.contains("fires"), "{said}");
        assert_eq!(run.code, Some(code), "{said}");
    }
}

#[test]
fn a_file_or_folder_with_no_rules_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let (file, empty) = (folder.path().join("none.opt"), tempfile::tempdir().unwrap());
    fs::write(&file, "; only a comment\n").unwrap();
    let commands: [&[&str]; 6] = [
        &["opt", "--rules"],
        &["why", "r", "-", "--no-builtin", "--rules"],
        &["reduce", "-", "-o", "-", "--changes-meaning", "--rules"],
        &["check"],
        &["fmt"],
        &["expand"],
    ];
    for command in commands {
        for (path, message) in [(&*file, "there is no rule in"), (empty.path(), "no .opt file in")]
        {
            let said = peep(&[command, &[path.to_str().unwrap()]].concat(), "").err;
            assert!(said.contains(&format!("{message} {}", path.display())), "{command:?}: {said}");
        }
    }
}

#[test]
fn rules_that_never_fired_are_listed_on_request() {
    let module = "define i8 @f(i8 %x) {\n  %r = mul i8 %x, 4\n  ret i8 %r\n}\n";
    for (option, lists) in [("--stats", false), ("--never-fired", true)] {
        let said = peep(&["opt", option], module).err;
        assert!(said.contains(" 1  mul_by_power_of_two"), "{said}");
        assert_eq!(said.contains(" 0  sub_of_nots"), lists, "{option}");
    }
}
