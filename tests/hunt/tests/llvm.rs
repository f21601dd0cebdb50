//! LLVM's own tools as a second opinion on random functions.

mod common;

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{Seek, Write as _};
use std::process::Command;

use common::{GENERATOR, compiled, effort};
use eval::{Verdict, module_refines};
use hunt::calls;
use llvm_text::Module;

/// How many functions go to a tool at once.
const BATCH: u64 = 500;

/// What a tool prints, given this input.
fn tool(name: &str, arguments: &[&str], input: &str) -> String {
    let mut file = tempfile::tempfile().expect("a temporary file can be made");
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).expect("it can be written");
    let output = Command::new(name).args(arguments).stdin(file).output();
    let output =
        output.unwrap_or_else(|error| panic!("cannot run {name} ({error}): run `./x setup`"));
    assert!(output.status.success(), "{name} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Many generated modules as one, with no data layout.
#[derive(Default)]
struct Merged {
    declarations: BTreeSet<String>,
    definitions: String,
}

impl Merged {
    /// Adds a module, whose function becomes `@{prefix}f`.
    fn add(&mut self, prefix: &str, module: &str) {
        let own = ["f(", "table", "global", "make", "take"];
        let renamed = own.iter().fold(module.to_owned(), |text, name| {
            text.replace(&format!("@{name}"), &format!("@{prefix}{name}"))
        });
        for line in renamed.lines().filter(|line| !line.starts_with("target")) {
            if line.starts_with("declare") {
                self.declarations.insert(format!("{line}\n"));
            } else {
                self.definitions.extend([line, "\n"]);
            }
        }
    }

    fn text(&self) -> String {
        self.declarations.iter().chain([&self.definitions]).map(String::as_str).collect()
    }
}

/// `ptrmask` and `ptrtoaddr` are valid only at the width that the layout gives an address.
fn needs_no_layout(seed: &u64) -> bool {
    let text = GENERATOR.function(*seed);
    !(text.contains("target datalayout")
        && (text.contains("ptrmask") || text.contains("ptrtoaddr")))
}

/// The function of each seed of a batch, before and after.
fn batch(number: u64) -> impl Iterator<Item = (u64, [String; 2])> {
    (number * BATCH..(number + 1) * BATCH).filter(needs_no_layout).map(|seed| {
        let before = GENERATOR.function(seed);
        let after =
            compiled().run(&before).unwrap_or_else(|error| panic!("{error}\n{before}")).text;
        (seed, [before, after])
    })
}

#[test]
fn the_verifier_accepts_random_functions_before_and_after() {
    for number in 0..effort(2) {
        let mut merged = Merged::default();
        for (seed, [before, after]) in batch(number) {
            merged.add(&format!("before{seed}."), &before);
            merged.add(&format!("after{seed}."), &after);
        }
        tool("opt-22", &["-passes=verify", "-disable-output"], &merged.text());
    }
}

#[test]
fn lli_gives_the_evaluators_results_before_and_after() {
    // What depends on addresses or on unknown code, or is not for this machine.
    let unfit =
        ["alloca", "@global", "@make", "ptrtoint", "inttoptr", "null", "vscale", "amdgcn", "p:32"];
    // With these, a rule may round or overflow elsewhere, or a `bitcast` is big-endian.
    let unfit = [&unfit[..], &[" reassoc ", " arcp ", " contract ", " fast ", "\"E-"]].concat();
    let mut made = 0;
    for number in 0..effort(1) {
        let (mut merged, mut main) = (Merged::default(), String::new());
        for (seed, versions) in
            batch(number).filter(|(_, [before, _])| !unfit.iter().any(|word| before.contains(word)))
        {
            let module = Module::parse(versions[0].as_bytes()).expect("it is valid");
            let certain = calls(module.function("f").ok().flatten().expect("it is valid"), 4, seed);
            for (side, text) in
                ["before", "after"].iter().zip(&versions).filter(|_| !certain.is_empty())
            {
                merged.add(&format!("{side}{seed}."), text);
                for hunt::Call { arguments, ty, result } in &certain {
                    made += 1;
                    let (bits, id) = (ty.size(), format!("{side}{seed}.{made}"));
                    let check = format!(
                        "@name.{id} = constant [{} x i8] c\"{id}\\00\"\ndefine void @{id}() {{\n\
                         %r = call {ty} @{side}{seed}.f({arguments})\n%got = bitcast {ty} %r to i{bits}\n\
                         %wanted = bitcast {ty} {result} to i{bits}\n%same = icmp eq i{bits} %got, %wanted\n\
                         br i1 %same, label %right, label %wrong\nwrong:\ncall i32 @puts(ptr @name.{id})\n\
                         ret void\nright:\nret void\n}}\n",
                        id.len() + 1,
                    );
                    merged.definitions += &check;
                    writeln!(main, "call void @{id}()").expect("a string takes anything");
                }
            }
        }
        let define = |line: &String| match line.strip_prefix("declare void @use") {
            Some(rest) => format!("define void @use{} {{ ret void }}\n", rest.trim_end()),
            None => line.clone(),
        };
        merged.declarations = merged.declarations.iter().map(define).collect();
        let program = format!(
            "{}declare i32 @puts(ptr)\ndefine i32 @main() {{\n{main}ret i32 0\n}}\n",
            merged.text()
        );
        // LLVM 22's back end aborts on some `<1 x i1>` values in AVX-512's mask registers.
        assert_eq!(
            tool("lli-22", &["-O0", "--jit-kind=orc", "-mattr=-avx512f"], &program),
            "",
            "these calls gave other results"
        );
    }
    println!("{made} calls");
    assert!(made > 500);
}

#[test]
fn llvm_stress_functions_stay_valid_and_keep_their_meaning() {
    for seed in 0..effort(12) {
        let before = tool("llvm-stress-22", &[&format!("-seed={seed}"), "-size=120"], "");
        let after = compiled().run(&before).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(!after.fired.is_empty() && after.cycle.is_none(), "seed {seed}: {:?}", after.cycle);
        tool("opt-22", &["-passes=verify", "-disable-output"], &after.text);
        if let Verdict::Differs(difference) =
            module_refines(&before, &after.text, 8, seed).expect("it is valid")
        {
            panic!("seed {seed}: {difference}");
        }
    }
}
