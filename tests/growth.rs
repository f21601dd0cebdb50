//! Steps and output grow in step with the input, on inputs that invite more.

use combiner_runtime::Combiner;
use llvm_text::Module;

/// Optimises a function, and then one ten times the size. Gives the second's text and steps.
#[track_caller]
fn linear(size: usize, body: impl Fn(usize) -> String) -> (String, usize) {
    let [(small, few), (large, many)] = [size, 10 * size].map(|size| {
        let header = "declare void @u(...)\ndefine void @f(i32 %x, i1 %c)";
        let text = format!("{header} {{\ne:\n{}{LAST}", body(size));
        let module = Module::parse(text.as_bytes()).unwrap();
        let output = module.rewrite(1, Vec::new, |outcomes, function| {
            outcomes.push(Combiner::new().run(function, patterns::for_llvm()));
        });
        let output = output.unwrap();
        let (outcome, after) =
            (&output.states[0][0], String::from_utf8(output.to_bytes()).unwrap());
        assert_eq!(outcome.cycle, None);
        assert!(after.contains("%last = shl"), "the run stopped early");
        (after, outcome.steps)
    });
    assert!(many <= 20 * few, "{few} steps became {many}");
    assert!(large.len() <= 20 * small.len(), "{} bytes became {}", small.len(), large.len());
    (large, many)
}

const LAST: &str = "%last = mul i32 %x, 4\ncall void (...) @u(i32 %last)\nret void\n}\n";

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn sink(ty: &str, value: &str) -> String {
    format!("call void (...) @u({ty} {value})\n")
}

fn numbers(count: usize) -> String {
    (0..count).map(|number| format!("i32 {number}")).collect::<Vec<_>>().join(", ")
}

/// `%w0` to `%w{count}`, where no two neighbours merge.
fn operations(count: usize, first: &str) -> String {
    let link = |i| format!("%w{} = {} i32 %w{i}, {}", i + 1, ["add", "xor"][i % 2], 2 * i + 3);
    format!("%w0 = xor i32 {first}, 77\n{}", each(count, link))
}

#[test]
fn every_field_of_a_long_constant_or_chain_is_read() {
    for (open, close, kind, index) in [('[', ']', "value", ""), ('<', '>', "element", "i32 ")] {
        for is_chain in [false, true] {
            let (after, _) = linear(100, |n| {
                let ty = format!("{open}{n} x i32{close}");
                let all = format!("{open}{}{close}", numbers(n));
                let links = if is_chain { n / 2 } else { 0 };
                let link = |i| format!("%v{} = insert{kind} {ty} %v{i}, i32 %x, {index}{i}", i + 1);
                let read = |i| {
                    format!("%r{i} = extract{kind} {ty} %v{links}, {index}{i}\n")
                        + &sink("i32", &format!("%r{i}"))
                };
                format!("%v0 = insert{kind} {ty} {all}, i32 %x, {index}0\n")
                    + &each(links, link)
                    + &each(n, read)
            });
            assert!(!after.contains("extract") && after.contains("@u(i32 999)"));
        }
    }
}

#[test]
fn a_long_constant_with_many_uses_is_written_once() {
    for (open, close) in [('[', ']'), ('<', '>')] {
        let (after, _) = linear(200, |n| {
            let ty = format!("{open}{n} x i32{close}");
            format!("br label %b\nb:\n%v = phi {ty} [{open}{}{close}, %e]\n", numbers(n))
                + &each(n, |_| sink(&ty, "%v"))
        });
        assert_eq!(after.matches("i32 1999").count(), 1);
    }
}

#[test]
fn a_vector_is_filled_in_one_step() {
    let (after, steps) = linear(100, |n| {
        let ty = format!("<{n} x i32>");
        let link = |i| format!("%v{} = insertelement {ty} %v{i}, i32 {i}, i32 {i}", i + 1);
        each(n, link).replace("%v0", "poison") + &sink(&ty, &format!("%v{n}"))
    });
    assert!(after.contains(&numbers(1000)) && steps == 2);
}

#[test]
fn long_vector_constants_are_made_only_in_proportion() {
    linear(200, |n| {
        let ty = format!("<{n} x i32>");
        let sum =
            |i| format!("%s{i} = add {ty} %v, splat (i32 {i})\n") + &sink(&ty, &format!("%s{i}"));
        format!("%v = xor {ty} <{}>, splat (i32 1)\n", numbers(n)) + &each(n, sum)
    });
}

#[test]
fn a_chain_of_operations_does_not_go_down_a_chain_of_choices() {
    let select = |i: usize| {
        format!(
            "%c{i} = icmp eq i32 %x, {i}\n%v{} = select i1 %c{i}, i32 {}, i32 %v{i}",
            i + 1,
            7 * i
        )
    };
    let phi = |i: usize| {
        format!(
            "br label %a{i}\na{i}:\n%c{i} = icmp eq i32 %x, {i}\nbr i1 %c{i}, label %j{i}, label %b{i}\n\
             b{i}:\nbr label %j{i}\nj{i}:\n%v{} = phi i32 [{}, %a{i}], [%v{i}, %b{i}]",
            i + 1,
            7 * i
        )
    };
    for choice in [&select as &dyn Fn(usize) -> String, &phi] {
        let (_, steps) = linear(30, |n| {
            each(n, choice).replace("%v0", "1")
                + &operations(n, &format!("%v{n}"))
                + &sink("i32", &format!("%w{n}"))
        });
        assert!(steps < 300);
    }
}

#[test]
fn a_long_chain_is_not_taken_off_a_switch() {
    let (_, steps) = linear(30, |n| {
        let cases = each(n, |i| format!("i32 {i}, label %k"));
        operations(n, "%x")
            + &format!("switch i32 %w{n}, label %j [{cases}]\nk:\nbr label %j\nj:\n")
    });
    assert!(steps < 30);
}

#[test]
fn many_long_runs_of_rules_are_no_cycle() {
    let compares = |n, tested: &str| {
        each(n, |i| format!("%t{i} = icmp eq i32 {tested}, {i}\n") + &sink("i1", &format!("%t{i}")))
    };
    linear(100, |n| operations(n, "%x") + &compares(n, &format!("%w{n}")));
    // They all start at once, when the back edge turns out to bring nothing new.
    linear(100, |n| {
        operations(n, "%x")
            + &format!("br label %l\nl:\n%p = phi i32 [%w{n}, %e], [%q, %l]\n")
            + &compares(n, "%p")
            + "%q = or i32 %p, 0\nbr i1 %c, label %l, label %j\nj:\n"
    });
}
