//! `CHECK` lines, which say what the combiner wrote in the words that `opt` prints.

use std::collections::HashMap;

use super::function::{Function, replace_values, replace_words, values};

/// The lines that accept `after` as the function `name`, which was `before`.
pub fn checks(name: &str, before: &Function, after: &Function) -> String {
    let (mut known, mut temporaries) = (HashMap::<String, String>::new(), 0);
    let old: Vec<&str> =
        before.parameters.iter().chain(&before.lines).flat_map(|it| values(it)).collect();
    let mut pattern = |text: &str| {
        replace_values(&as_printed(text), |value| {
            if let Some(variable) = known.get(value) {
                return format!("[[{variable}]]");
            }
            let is_kept = before.lines.iter().chain(&before.parameters).any(|it| it == text);
            temporaries += usize::from(!is_kept || !old.contains(&value));
            let variable = match is_kept && old.contains(&value) {
                true => value[1..].to_ascii_uppercase(),
                false => format!("TMP{temporaries}"),
            };
            known.insert(value.into(), variable.clone());
            format!("[[{variable}:%.*]]")
        })
    };
    let parameters: Vec<String> = after.parameters.iter().map(|it| pattern(it)).collect();
    let mut text = format!("; CHECK-LABEL: define {} @{name}(\n", after.result);
    text += &format!("; CHECK-SAME: {}) {{\n", parameters.join(", "));
    text.extend(after.lines.iter().map(|line| format!("; CHECK-NEXT:    {}\n", pattern(line))));
    text + ";\n"
}

fn as_printed(text: &str) -> String {
    let mut text = replace_words(text, float);
    while let Some((start, end)) = zero_splat(&text) {
        text.replace_range(start..end, "zeroinitializer");
    }
    text
}

fn zero_splat(text: &str) -> Option<(usize, usize)> {
    text.match_indices("splat (").find_map(|(start, _)| {
        let end = start + text[start..].find(')')?;
        let zeros = ["0", "false", "null", "0.000000e+00", "0xH0000", "0xR0000"];
        zeros.contains(&text[..end].rsplit(' ').next()?).then_some((start, end + 1))
    })
}

/// A `float` or a `double`, which LLVM prints with six digits if they read back the same.
fn float(word: &str) -> Option<String> {
    let value = match word.strip_prefix("0x") {
        Some(digits) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        None => word.parse().ok().filter(|_| word.contains('.'))?,
    };
    let (short, exact) = (format!("{value:.5e}"), format!("0x{:X}", value.to_bits()));
    let Some((digits, power)) = short.split_once('e').filter(|_| short.parse() == Ok(value)) else {
        return Some(exact);
    };
    let decimal = format!("{digits}0e{:+03}", power.parse::<i32>().ok()?);
    // Where the digits are only the nearest, LLVM does not always find them.
    let is_whole = value.abs() < 1e9 && (value * 1024.0).fract() == 0.0;
    Some(if is_whole {
        decimal
    } else {
        format!("{{{{{}|{exact}}}}}", decimal.replace('+', "\\+"))
    })
}
