//! `peep opt` on whole modules: valid, broken, oddly saved and huge.

mod common;

use std::fmt::Write;
use std::fs;
use std::process::{Command, Stdio};

use common::{PEEP, peep, run, shared_modules};

const FOLDABLE: &str =
    "define i8 @f(i8 %x) {\n  %a = add i8 1, 2\n  %b = mul i8 %x, %a ; café\n  ret i8 %b\n}\n";
const FOLDED: &str = "define i8 @f(i8 %x) {\n  %b = mul i8 %x, 3 ; café\n  ret i8 %b\n}\n";

#[test]
fn a_program_prints_what_it_printed_before() {
    if !test_needs::tool("clang-22") || !test_needs::tool("opt-22") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let printed = |module: &str| {
        run("clang-22", &["-w", "-x", "ir", "-", "-o", program.to_str().unwrap()], module).ok();
        run(&program, &[], "").ok()
    };
    for debug in ["-g0", "-g"] {
        let flags = [
            "-O2",
            debug,
            "-Xclang",
            "-disable-llvm-passes",
            "-S",
            "-emit-llvm",
            "-x",
            "c",
            "-",
            "-o",
            "-",
        ];
        let raw = run("clang-22", &flags, include_str!("data/program.c")).ok();
        let passes =
            "-passes=function(sroa,simplifycfg),cgscc(inline,function(sroa,early-cse,simplifycfg))";
        let before = run("opt-22", &["-S", passes], raw).ok();
        let after = peep(&["opt", "-j", "1"], &before).ok();
        assert_ne!(after, before);
        assert_eq!(peep(&["opt", "-j", "3"], &before).ok(), after);
        assert_eq!(run("llvm-as-22", &["--disable-output"], &after).err, "");
        assert_eq!(printed(&after), printed(&before));
    }
}

#[test]
fn llvm_tests_come_back_unchanged_without_rules_and_valid_with_them() {
    let files = ["suite", "syntax", "traps.ll"].map(shared_modules).concat();
    let verifies = test_needs::tool("llvm-as-22");
    let mut faults = Vec::new();
    for path in files.iter().map(|path| path.to_str().unwrap()) {
        let text = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        if peep(&["opt", "--no-builtin", path], "").out != text {
            faults.push(format!("{path}: changed under --no-builtin"));
        }
        let optimised = peep(&["opt", path], "");
        let is_left_alone = optimised.err.starts_with("warning: nothing is optimised");
        if optimised.code != Some(0) || !(optimised.err.is_empty() || is_left_alone) {
            faults.push(format!("{path}: {}", optimised.err));
        } else if verifies && optimised.out != text {
            let verdict = run("llvm-as-22", &["--disable-output"], optimised.out);
            faults.extend((verdict.code != Some(0)).then(|| format!("{path}: {}", verdict.err)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn operands_keep_the_forms_that_the_verifier_asks_for() {
    if !test_needs::tool("llvm-as-22") {
        return;
    }
    for entry in fs::read_dir("tests/data/validity").unwrap() {
        let before = fs::read_to_string(entry.unwrap().path()).unwrap();
        for text in [peep(&["opt"], &before).ok(), before] {
            assert_eq!(run("llvm-as-22", &["--disable-output"], &text).err, "", "{text}");
        }
    }
}

#[test]
fn broken_input_is_refused_with_its_place_and_cause() {
    let body =
        |line: &str| format!("define i8 @f(i8 %x) {{\n  {line}\n  ret i8 %x\n}}\n").into_bytes();
    let brackets = |open: &str| open.repeat(100_000);
    let excerpt = |message: &str| {
        format!(
            "{message}\n  = help: give the whole module (in Compiler Explorer, turn off the output \
             filters), or complete an excerpt with `opt -allow-incomplete-ir -S`"
        )
    };
    let doubled = |at: usize| format!("%t{at} = type [1 x {{%t{0}, %t{0}}}]\n", at - 1);
    let doubled = "%t0 = type i8\n".to_owned() + &(1..=20).map(doubled).collect::<String>();
    let cases: [(Vec<u8>, &str); 19] = [
        (
            [doubled.as_bytes(), &body("%y = alloca %t20")].concat(),
            "11:19: `%t9` is short for over 4096 bytes",
        ),
        (FOLDABLE[..40].into(), "2:19: the input is cut short: expected `}`"),
        (
            b"@g = global [2 x i8] c\"a".into(),
            "1:23: the input is cut short: this string never ends",
        ),
        (b"@g = global i8 0,\talign x".into(), "1:25: expected a number, found `x`"),
        (b"@g = global i8".into(), "1:15: the input is cut short: expected a value"),
        (
            b"int main() {}".into(),
            "1:1: expected a function, a global, a type or metadata, found `int`",
        ),
        (body("%y = add i8 %x, %z"), "2:19: `%z` is never defined"),
        (body("call void @g()"), &excerpt("2:13: `@g` is never defined")),
        (body("%y = add i8 %x, 1, !dbg !7"), &excerpt("2:27: `!7` is never defined")),
        (body("%y = alloca %t"), &excerpt("2:15: the type `%t` is never defined")),
        (
            body(r#"%y = alloca ptr addrspace("far")"#),
            r#"2:29: the data layout has no address space "far""#,
        ),
        (br#"target datalayout = "e-z8""#.into(), "1:1: this data layout is malformed"),
        (body("%y = add i16 %x, 1"), "2:16: `%x` has type i8, but is used here as i16"),
        (body("%y = zext i8 %x to i4"), "2:3: `zext` cannot make i4 from these operands (i8)"),
        (body("%y = add i8 %x, 1.5"), "2:19: expected an integer, found `1.5`"),
        (body("%y = add i8 %y, 1"), "2:15: `%y` is used before it is computed"),
        (body("%x = add i8 1, 1"), "2:3: `%x` is defined twice"),
        (
            body(&format!("%y = alloca {}", brackets("[1 x "))),
            "2:1300: brackets are nested more than 256 deep",
        ),
        (
            format!("!0 = {}", brackets("!{")).into(),
            "1:519: brackets are nested more than 256 deep",
        ),
    ];
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.ll");
    fs::write(&out, "precious").unwrap();
    for (text, message) in cases {
        let refusal = peep(&["opt", "-o", out.to_str().unwrap()], text);
        assert_eq!((refusal.code, refusal.err), (Some(2), format!("error: <stdin>:{message}\n")));
    }
    assert_eq!(fs::read_to_string(out).unwrap(), "precious");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn the_way_a_file_was_saved_does_not_matter() {
    let ways: [fn(&str) -> String; 4] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| text.replace("  ", "\t"),
        |text| text.trim_end().into(),
    ];
    for saved in ways {
        assert_eq!(peep(&["opt"], saved(FOLDABLE)).ok(), saved(FOLDED));
    }
    assert_eq!(peep(&["opt"], format!("\u{feff}{FOLDABLE}")).ok(), FOLDED);
    assert_eq!(peep(&["opt"], "").ok(), "");
}

#[test]
fn output_may_be_the_input_a_device_or_a_closed_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("f.ll");
    let path = file.to_str().unwrap();
    fs::write(path, FOLDABLE).unwrap();
    assert_eq!(peep(&["opt", path, "-o", "/dev/null"], "").ok(), "");
    peep(&["opt", path, "-o", path], "").ok();
    assert_eq!(fs::read_to_string(path).unwrap(), FOLDED);

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = Command::new(PEEP)
        .args(["opt", path])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(closed.status.success() && closed.stderr.is_empty(), "{closed:?}");

    let refusal = peep(&["opt", path, "-o", &format!("{path}/under")], "");
    assert!(refusal.code == Some(2) && refusal.err.contains("cannot write"), "{refusal:?}");
}

/// Large enough to be copied, scanned and written in pieces.
#[test]
fn a_large_file_is_replaced_whole_or_not_at_all() {
    let module = |function: &str| -> String {
        let comment = "x".repeat(50_000);
        (0..50)
            .map(|n| format!("{}; {comment}\n", function.replace("@f", &format!("@f{n}"))))
            .collect()
    };
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("f.ll");
    let path = file.to_str().unwrap();
    let broken = module(FOLDABLE) + &FOLDABLE.replace("%x, %a", "%x, %z");
    for jobs in ["1", "3"] {
        fs::write(path, module(FOLDABLE)).unwrap();
        peep(&["opt", path, "-o", path, "-j", jobs], "").ok();
        assert!(fs::read_to_string(path).unwrap() == module(FOLDED));

        fs::write(path, &broken).unwrap();
        let refusal = peep(&["opt", path, "-o", path, "-j", jobs], "");
        assert_eq!(refusal.err, format!("error: {path}:303:19: `%z` is never defined\n"));
        assert!(fs::read_to_string(path).unwrap() == broken);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

/// Far deeper than any stack would allow a recursion over values or blocks to go.
#[test]
fn a_long_chain_of_values_and_blocks_folds_away() {
    const LENGTH: usize = 60_000;
    let mut text = "define i32 @f() {\nb0:\n  %v0 = add i32 0, 0\n".to_owned();
    for step in 1..=LENGTH {
        write!(text, "  br label %b{step}\nb{step}:\n  %v{step} = add i32 %v{}, 1\n", step - 1)
            .unwrap();
    }
    write!(text, "  ret i32 %v{LENGTH}\n}}\n").unwrap();
    let folded = peep(&["opt"], text).ok();
    assert!(folded.ends_with(&format!("  ret i32 {LENGTH}\n}}\n")) && !folded.contains("add"));
}

#[test]
fn x86_intrinsics_on_literals_give_what_llvm_folds_them_to() {
    if !test_needs::tool("opt-22") {
        return;
    }
    let mut rng = fastrand::Rng::with_seed(0);
    let mut literal = |count: usize, width: usize| {
        let lanes = (0..count).map(|_| format!("i{width} {}", rng.i64(..) >> (64 - width)));
        format!("<{count} x i{width}> <{}>", lanes.collect::<Vec<_>>().join(", "))
    };
    let mut calls = Vec::new();
    for (extension, bits) in [("sse2", 128), ("avx2", 256)] {
        for (letter, width) in [('w', 16), ('d', 32), ('q', 64)] {
            let shifts =
                [("psll", 0), ("psll", width - 1), ("psrl", 5), ("psra", 3), ("psra", 300)];
            for (shift, by) in shifts.into_iter().filter(|it| (it.0, letter) != ("psra", 'q')) {
                let arguments = format!("{}, i32 {by}", literal(bits / width, width));
                calls.push((
                    format!("{extension}.{shift}i.{letter}"),
                    bits / width,
                    width,
                    arguments,
                ));
            }
        }
    }
    for (name, count) in
        [("ssse3.pshuf.b.128", 16), ("avx2.pshuf.b", 32), ("avx512.pshuf.b.512", 64)]
    {
        calls.push((name.into(), count, 8, [literal(count, 8), literal(count, 8)].join(", ")));
    }
    let mut module = "target triple = \"x86_64-unknown-linux-gnu\"\n".to_owned();
    for (at, (name, count, width, arguments)) in calls.iter().enumerate() {
        let ty = format!("<{count} x i{width}>");
        module +=
            &format!("define {ty} @f{at}() {{\n  %r = call {ty} @llvm.x86.{name}({arguments})\n");
        module += &format!("  ret {ty} %r\n}}\n");
    }
    let results = |passes: &str, module: &str| -> Vec<String> {
        let printed = common::run("opt-22", &["-S", passes], module).ok();
        printed.lines().filter(|line| line.starts_with("  ")).map(String::from).collect()
    };
    let ours = results("-passes=verify", &common::peep(&["opt"], &module).ok());
    assert_eq!(ours.len(), calls.len());
    assert_eq!(ours, results("-passes=instcombine", &module));
}

/// The instructions of a module after `peep opt`, as `opt` prints them.
fn optimised_lines(module: &str) -> Vec<String> {
    let printed = run("opt-22", &["-S", "-passes=verify"], peep(&["opt"], module).ok()).ok();
    printed.lines().filter_map(|line| line.strip_prefix("  ")).map(String::from).collect()
}

/// A function that returns a call of `llvm.aarch64.neon.NAME`, which gives `count` bytes.
fn neon_call(at: usize, name: &str, count: usize, arguments: &str) -> String {
    let ty = format!("<{count} x i8>");
    format!(
        "define {ty} @f{at}() {{\n  %r = call {ty} @llvm.aarch64.neon.{name}.v{count}i8({arguments})\n  \
         ret {ty} %r\n}}\n"
    )
}

fn bytes(lanes: &[u8]) -> String {
    let spelt: Vec<String> =
        lanes.iter().map(|lane| format!("i8 {}", lane.cast_signed())).collect();
    format!("<{} x i8> <{}>", lanes.len(), spelt.join(", "))
}

#[test]
fn aarch64_intrinsics_on_literals_give_what_the_instructions_do() {
    if !test_needs::tool("opt-22") {
        return;
    }
    let mut rng = fastrand::Rng::with_seed(0);
    let mut below = |count, limit: u16| Vec::from_iter((0..count).map(|_| rng.u16(..limit) as u8));
    let (mut functions, mut expected) = (String::new(), Vec::new());
    let mut add = |name: &str, arguments: Vec<&[u8]>, result: Vec<u8>| {
        let arguments: Vec<String> = arguments.into_iter().map(bytes).collect();
        functions += &neon_call(expected.len(), name, result.len(), &arguments.join(", "));
        expected.push(format!("ret {}", bytes(&result)));
    };
    for count in [8, 16] {
        for (name, size, limit) in [("tbl1", 16, 16), ("tbl1", 16, 40), ("tbl2", 32, 32)] {
            let (table, mut indices) = (below(size, 256), below(count, limit));
            indices[..2].copy_from_slice(&[size as u8 - 1, if size == 16 { 0x81 } else { 16 }]);
            let picked = indices.iter().map(|&at| table.get(usize::from(at)).map_or(0, |it| *it));
            add(name, table.chunks(16).chain([&indices[..]]).collect(), picked.collect());
        }
    }
    for target in ["aarch64", "aarch64_be"] {
        let module = format!("target triple = \"{target}-unknown-linux-gnu\"\n{functions}");
        assert_eq!(optimised_lines(&module), expected, "{target}");
    }
}

#[test]
fn aarch64_intrinsics_that_are_no_plain_instruction_stay() {
    if !test_needs::tool("opt-22") {
        return;
    }
    let table = "<16 x i8> splat (i8 7)";
    let ending = |last: &str| format!("<8 x i8> <{}i8 {last}>", "i8 1, ".repeat(7));
    let calls = [
        ("tbl1", format!("{table}, {}", ending("undef"))),
        ("tbl1", format!("{table}, {}", ending("poison"))),
        ("tbl2", format!("{table}, {table}, {}", ending("32"))),
    ];
    for (name, arguments) in calls {
        let lines = optimised_lines(&neon_call(0, name, 8, &arguments));
        assert!(lines[0].contains("@llvm.aarch64.neon."), "{name}({arguments}): {lines:?}");
    }
}
