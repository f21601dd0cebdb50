//! It behaves as one of LLVM's passes does.

use crate::{Bench, FOLDABLE, ROOT, common, finish};

const CARE: &str = include_str!("care.ll");

/// The definition of `@name`, with its branch weights written in place.
fn definition(module: &str, name: &str) -> String {
    let is_it =
        |text: &&str| text.lines().next().is_some_and(|it| it.contains(&format!("@{name}(")));
    let found = module.split("\ndefine ").skip(1).find(is_it).unwrap();
    let nodes = module.lines().filter_map(|line| line.split_once(" = "));
    let body = found[..=found.find("\n}").unwrap()].to_owned();
    nodes.fold(body, |body, (id, node)| {
        body.replace(&format!("!prof {id}\n"), &format!("!prof {node}\n"))
    })
}

#[test]
fn it_keeps_drops_and_leaves_alone_what_it_must() {
    let Some(bench) = Bench::new() else { return };
    let output = bench.opt("", &[], CARE).ok();
    for function in CARE.split("\ndefine ").skip(1) {
        let found = definition(&output, function.split(['@', '(']).nth(1).unwrap());
        for (sign, text) in function.lines().filter_map(|it| it.strip_prefix("; ")?.split_once(' '))
        {
            assert_eq!(found.contains(text), sign == "+", "{sign} {text}\n{found}");
        }
    }
}

#[test]
fn a_record_follows_the_instruction_that_stands_for_its_phi() {
    let Some(bench) = Bench::new() else { return };
    let found = definition(&bench.opt("", &[], CARE).ok(), "drawn_out_of_a_phi");
    assert!(found.find("%p = add").unwrap() < found.find("#dbg_value(i32 %p").unwrap(), "{found}");
}

/// Each link would otherwise rewrite the records of all that are above it.
#[test]
fn records_are_salvaged_only_so_far_down_a_chain() {
    let Some(bench) = Bench::new() else { return };
    let link = |at: usize| {
        let record = format!("#dbg_value(i32 %x{at}, !6, !DIExpression(), !7)");
        format!("%x{at} = add i32 %x{}, 1\n{record}\n", at - 1)
    };
    let chain: String = (1..=200).map(link).collect();
    let header = "define i32 @salvaged(i32 %x) !dbg !5 {\n";
    let module = CARE.replace(header, &format!("{header}%x0 = add i32 %x, 1\n{chain}"));
    let found = definition(&bench.opt("", &[], &module).ok(), "salvaged");
    assert!(found.contains("#dbg_value(i32 poison") && found.contains("#dbg_value(i32 %x,"));
}

#[test]
fn a_table_is_read_by_its_layout() {
    let Some(bench) = Bench::new() else { return };
    for (layout, ty, offset, entry) in [
        ("e", "i16", 4, "ret i16 3"),
        ("E", "i16", 4, "ret i16 3"),
        ("e-i16:32", "i16", 4, "ret i16 2"),
        ("e", "i16", 1, "ret i16 512"),
        ("E", "i8", 1, "ret i8 1"),
        ("e", "i16", 8, "load"),
        ("e", "i16", -2, "load"),
    ] {
        let module = format!(
            "target datalayout = \"{layout}\"\n@t = constant [4 x i16] [i16 1, i16 2, i16 3, i16 4]\n\
            define {ty} @f() {{\n%v = load {ty}, ptr getelementptr (i8, ptr @t, i64 {offset})\n\
            ret {ty} %v\n}}\n"
        );
        let output = bench.opt("", &[], &module).ok();
        assert!(output.contains(entry), "{module}{output}");
    }
}

/// The shim then has to ask for more nodes and uses, midway through the function.
#[test]
fn a_function_may_be_longer_than_the_first_room() {
    let Some(bench) = Bench::new() else { return };
    let stores: String = (0..70_000)
        .map(|at| format!("%v{at} = load volatile i8, ptr %p\nstore i8 %v{at}, ptr %p\n"))
        .collect();
    let module = format!(
        "define i8 @f(ptr %p, i8 %x) {{\nbr label %long\nend:\n%r = sub i8 %late, %early\nret i8 %r\n\
        long:\n%early = add i8 %x, 1\n{stores}%late = add i8 %x, 8\nbr label %end\n}}\n"
    );
    let output = bench.opt("", &[], &module).ok();
    assert!(output.contains("ret i8 7") && !output.contains("add"));
}

#[test]
fn its_host_conforms() {
    let Some(bench) = Bench::new() else { return };
    let module = "\
define i32 @f(ptr %p, i32 %n, float %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds [8 x i32], ptr %p, i32 1, i32 %i
  %old = load i32, ptr %at
  %whole = fptosi float %x to i32
  %new = call i32 @llvm.smax.i32(i32 %old, i32 %whole)
  store i32 %new, ptr %at
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
";
    // The kit builds the sum again, without its flag.
    assert!(
        bench.opt("--check-host --no-builtin", &[], module).ok().contains("%next = add i32 %i, 1")
    );
    assert!(bench.opt("--check-host", &[], FOLDABLE).err.contains("must have an `add`"));
}

#[test]
fn what_it_leaves_is_valid() {
    let Some(bench) = Bench::new() else { return };
    let mut modules = ["suite", "syntax", "folds", "traps.ll"].map(common::shared_modules).concat();
    let own = std::fs::read_dir(format!("{ROOT}/tests/data/validity")).unwrap();
    modules.extend(own.map(|entry| entry.unwrap().path()));
    std::thread::scope(|scope| {
        for share in modules.chunks(modules.len().div_ceil(2).max(1)) {
            scope.spawn(|| {
                for module in &*share {
                    let run = finish(bench.opt_command("").arg("-passes=peep").arg(module));
                    assert_eq!(run.code, Some(0), "{}: {}", module.display(), run.err);
                }
            });
        }
    });
}

#[test]
fn it_folds_as_peep_opt_does() {
    let Some(bench) = Bench::new() else { return };
    let keywords = |module: &str| -> Vec<String> {
        let results = module.lines().filter_map(|line| line.strip_prefix("  %")?.split_once(" = "));
        results.map(|(_, rest)| rest.split(' ').next().unwrap().into()).collect()
    };
    for path in common::shared_modules("folds") {
        let module = std::fs::read_to_string(&path).unwrap();
        let as_text =
            bench.opt("", &["-passes=verify"], &common::peep(&["opt"], &module).ok()).ok();
        assert_eq!(keywords(&bench.opt("", &[], &module).ok()), keywords(&as_text), "{path:?}");
    }
}

#[test]
fn it_reports_what_it_preserves() {
    let Some(bench) = Bench::new() else { return };
    let passes = "-passes=function(require<domtree>,require<demanded-bits>,peep)";
    let log = |module| {
        bench.opt("", &[passes, "-debug-pass-manager", "-verify-analysis-invalidation"], module)
    };
    let changed = log(FOLDABLE).err;
    assert!(changed.contains("Invalidating analysis: DemandedBitsAnalysis"), "{changed}");
    assert!(!changed.contains("Invalidating analysis: DominatorTreeAnalysis"), "{changed}");
    assert!(!log("define void @f() {\n  ret void\n}\n").err.contains("Invalidating"));
}

#[test]
fn cached_probabilities_follow_a_turned_branch() {
    let Some(bench) = Bench::new() else { return };
    let run =
        bench.opt("", &["-passes=function(require<branch-prob>,peep,print<branch-prob>)"], CARE);
    let often = run.err.lines().find(|line| line.contains("-> %often"));
    assert!(often.is_some_and(|line| line.contains("99.00%")), "{often:?}");
}

#[test]
fn it_obeys_the_bisection_limit() {
    let Some(bench) = Bench::new() else { return };
    let run = bench.opt("", &["-passes=peep", "-opt-bisect-limit=1"], FOLDABLE);
    assert!(run.err.contains("NOT running pass (2) peep on g"), "{run:?}");
    assert!(run.out.contains("sub i32 %y, %x") && run.out.contains("mul i32 %x, 8"), "{run:?}");
}

#[test]
fn a_remark_has_the_rule_and_the_place() {
    let Some(bench) = Bench::new() else { return };
    let run = bench.opt("", &["-passes=peep", "-pass-remarks=peep"], CARE);
    assert!(run.err.contains("care.c:3:9: applied mul_by_power_of_two (rules/mul.opt:"), "{run:?}");
    assert_eq!(bench.opt("", &[], CARE).err, "");
}

#[test]
fn it_joins_the_stock_pipelines_or_takes_the_places_of_instcombine() {
    let Some(bench) = Bench::new() else { return };
    for pipeline in
        ["default<O1>", "default<O2>", "default<O3>", "default<Os>", "lto<O2>", "thinlto<O2>"]
    {
        let arguments = [&format!("-passes={pipeline}"), "-print-pipeline-passes"];
        let [beside, instead] =
            ["", "--replace-instcombine"].map(|it| bench.opt(it, &arguments, "").ok());
        assert!(beside.contains("peep") && beside.contains("instcombine<"), "{beside}");
        assert!(instead.contains("peep") && !instead.contains("instcombine<"), "{instead}");
        assert_eq!(instead.matches("instcombine-on-calls").count(), 1, "{instead}");
    }
}

#[test]
fn instcombine_still_runs_on_its_own_kind_of_work() {
    let Some(bench) = Bench::new() else { return };
    bench.write(
        "in.c",
        "int printf(const char *, ...);\nvoid greet(void) { printf(\"hello\\n\"); }\n\
         int sum(int x) { return x + x + x; }\n",
    );
    let mut clang = bench.clang("--replace-instcombine");
    let run = finish(clang.args([
        "-O2",
        "-S",
        "-emit-llvm",
        "-o-",
        "-Xclang=-fdebug-pass-manager",
        "in.c",
    ]));
    let runs = |name| run.err.matches(&format!("Running pass: InstCombinePass on {name}")).count();
    assert_eq!((runs("greet"), runs("sum")), (1, 0));
    assert!(run.out.contains("@puts("), "{}", run.out);
}

#[test]
fn only_idle_scopes_lose_their_declarations() {
    let Some(bench) = Bench::new() else { return };
    let module = "\
define i8 @f(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !{!1})
  call void @llvm.experimental.noalias.scope.decl(metadata !{!2})
  store i8 0, ptr %q, !noalias !{!1}
  %r = load i8, ptr %p, !alias.scope !{!1, !2}
  ret i8 %r
}
!0 = !{!\"domain\"}
!1 = !{!\"separates\", !0}
!2 = !{!\"idle\", !0}
";
    let output = bench.opt("", &["-passes=peep-idle-scopes"], module).ok();
    assert_eq!(output.matches("call void").count(), 1, "{output}");
    assert!(output.contains("decl(metadata !0)") && output.contains("!noalias !0"), "{output}");
}

#[test]
fn a_program_prints_the_same_in_each_mode() {
    let Some(bench) = Bench::new() else { return };
    let print = |options, flags: &[&str]| {
        let source = format!("{ROOT}/tests/data/program.c");
        finish(bench.clang(options).args(flags).args(["-fverify-intermediate-code", &source])).ok();
        finish(&mut bench.command(bench.path("a.out"), "")).ok()
    };
    let expected = print("", &["-O0"]);
    for options in ["", "--replace-instcombine"] {
        assert_eq!(print(options, &["-O2", "-g"]), expected);
        assert_eq!(print(options, &["-O3"]), expected);
    }
}
