//! Several threads give what one gives.

use llvm_text::{Error, Function, Module, Value};
use ops::{Host, Op};

/// Long enough for several parts, each of which names what the others define.
fn module(between: impl Fn(usize) -> String) -> String {
    const COUNT: usize = 400;
    let padding = "x".repeat(500);
    let entities = |n| {
        let (far, between) = ((n + COUNT / 2) % COUNT, between(n));
        format!(
            "%t{n} = type {{ i8 }}\n@g{n} = global ptr @g{far}\n!{n} = !{{!{far}}} ; {padding}\n\
             {between}\ndefine i8 @f{n}(i8 %x) #{far} {{\n  %p = alloca %t{far}\n  \
             %y = add i8 %x, 0, !note !{far}\n  ret i8 %y\n}}\nattributes #{n} = {{ {} }}\n",
            if n % 3 == 0 { "optnone noinline" } else { "nounwind" }
        )
    };
    (0..COUNT).map(entities).collect()
}

fn drop_sums(all: &mut Vec<Value>, function: &mut Function) {
    all.clear();
    function.instructions(all);
    for &value in &*all {
        if function.operation(value).op == Op::Add {
            function.replace_uses(value, function.operand(value, 0));
            function.erase(value);
        }
    }
}

/// The result on one thread, once three threads and a draft have given the same.
fn rewritten(text: &str) -> Result<String, Error> {
    let whole = || Ok(Module::parse(text.as_bytes())?.rewrite(1, Vec::new, drop_sums)?.to_bytes());
    let drafted = |jobs| {
        let (module, mut bytes) = (Module::parse_on(text.as_bytes(), jobs)?, Vec::new());
        let output = module.rewrite_drafting(jobs, Some(&mut bytes), Vec::new, drop_sums)?;
        output.write_rest(&mut bytes).unwrap();
        Ok(bytes)
    };
    let result = whole();
    assert!(drafted(1) == result && drafted(3) == result);
    result.map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn a_line_that_only_looks_like_an_entity_starts_no_part() {
    let lines = "\n@g0 = global i8 0\ndefine broken\n!0 = !{}".repeat(30);
    let traps = [format!("/*{lines}*/"), format!("module asm \"{lines}\""), String::new()];
    for trap in traps {
        let result = rewritten(&module(|_| trap.clone())).unwrap();
        // Every third group is `optnone`.
        assert_eq!(result.matches(" = add ").count(), 134);
    }
}

#[test]
fn the_error_is_the_first_in_the_text() {
    let faults = [
        ("@g1 = global i8 0", "`@g1` is defined twice"),
        ("!1 = !{}", "`!1` is defined twice"),
        ("%t1 = type {}", "`%t1` is defined twice"),
        ("@h = global }", "expected a value, found `}`"),
    ];
    let missing =
        [("@h = global ptr @gone", "`@gone` is never"), ("!h = !{!400}", "`!400` is never")];
    for faults in [&faults[..], &missing] {
        for (index, (first, message)) in faults.iter().enumerate() {
            let second = faults[(index + 1) % faults.len()].0;
            let place = 150 + 100 * (index % 2);
            let fault = |n| {
                if n == place {
                    first
                } else if n == 251 {
                    second
                } else {
                    ""
                }
                .into()
            };
            let error = rewritten(&module(fault)).unwrap_err();
            assert!(error.message.starts_with(message), "{error}");
            assert_eq!(error.line, 10 * place + 4);
        }
    }
}

#[test]
fn a_draft_waits_to_learn_whether_use_orders_go() {
    let function = "define void @u(i8 %x) {\n  ret void\n  uselistorder i8 %x, { 1, 0 }\n}";
    for directive in [function, "uselistorder ptr @g0, { 1, 0 }"] {
        let text = module(|n| if n == 5 { directive } else { "" }.into());
        assert!(!rewritten(&text).unwrap().contains("uselistorder"));
    }
}

#[test]
fn a_draft_that_is_cut_short_is_not_completed() {
    let (text, mut room) = (module(|_| String::new()), [0; 1000]);
    let module = Module::parse(text.as_bytes()).unwrap();
    let output = module.rewrite_drafting(2, Some(&mut &mut room[..]), Vec::new, drop_sums).unwrap();
    assert!(output.write_rest(Vec::new()).is_err());
    assert_eq!(output.to_bytes(), rewritten(&text).unwrap().as_bytes());
}
