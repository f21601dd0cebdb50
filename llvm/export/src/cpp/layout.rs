//! Breaks statements and comments at 80 columns, much as `clang-format` does in LLVM's style.

const COLUMNS: usize = 80;
/// Both layouts are tried of brackets that hold no more than so many others, one inside another.
const MAX_WEIGHED: usize = 8;

/// Where code may be broken, loosest first. `?` and `:` start the next line, and the rest end theirs.
const JOINTS: [&[&str]; 8] = [
    &[", "],
    &[" = "],
    &[" ? ", " : "],
    &[" || "],
    &[" && "],
    &[" == ", " != ", " <= ", " >= ", " < ", " > "],
    &[" | ", " ^ ", " & "],
    &[" + ", " - "],
];

/// A statement, which must be ASCII, on as many lines as it needs.
pub fn line(indent: usize, code: &str) -> String {
    let lead = if code.starts_with("if (") { 4 } else { 0 };
    format!("{:indent$}{}\n", "", lay(code, indent, indent + lead, 0))
}

/// `code`, starting at `column`, with room for `after` more characters at its end. A line that
/// cannot be aligned is indented from `margin`.
fn lay(code: &str, column: usize, margin: usize, after: usize) -> String {
    if column + code.len() + after <= COLUMNS {
        return code.into();
    }
    if let Some(rest) = code.strip_prefix("return ") {
        return format!("return {}", lay(rest, column + 7, margin, after));
    }
    if let Some((level, pieces)) = split(code) {
        return match JOINTS[level][0] {
            " = " => assignment(&pieces, column, after),
            // The second side of a comparison is indented, so as not to look like a new test.
            " == " => fill(&pieces, column, 4, after),
            _ => fill(&pieces, column, 0, after),
        };
    }
    let Some((open, close)) = longest_brackets(code) else { return code.into() };
    let (head, inside, tail) = (&code[..=open], &code[open + 1..close], &code[close..]);
    let (after, hang) = (after + tail.len(), margin + 4);
    let is_test = head == "if (";
    let aligned = || format!("{head}{}{tail}", lay(inside, column + head.len(), margin, after));
    let hung = || format!("{head}\n{:hang$}{}{tail}", "", lay(inside, hang, hang, after));
    if is_test || hang >= column + head.len() {
        return aligned();
    }
    if depths(inside).any(|(_, depth)| depth > MAX_WEIGHED) {
        return hung();
    }
    let aligned = aligned();
    let hung = (cost(&aligned, column) > 2).then(hung);
    hung.filter(|hung| cost(hung, column) < cost(&aligned, column)).unwrap_or(aligned)
}

fn assignment(pieces: &[&str], column: usize, after: usize) -> String {
    let (name, value, hang) = (pieces[0], pieces[1..].concat(), column + 4);
    let beside = format!("{name}{}", lay(&value, column + name.len(), column, after));
    let below = format!("{}\n{:hang$}{}", name.trim_end(), "", lay(&value, hang, hang, after));
    if cost(&below, column) <= cost(&beside, column) { below } else { beside }
}

/// Puts on each line as many pieces as fit. One that has to be broken has its lines to itself.
fn fill(pieces: &[&str], column: usize, indent: usize, after: usize) -> String {
    let (mut text, mut at) = (String::new(), column);
    for (index, piece) in pieces.iter().enumerate() {
        let after = if index + 1 == pieces.len() { after } else { 0 };
        let is_arm = piece.starts_with(['?', ':']);
        // Little would be gained by a break just after `&I,`.
        let is_late = at > column + 4 && at + piece.trim_end().len() + after > COLUMNS;
        if index > 0 && (is_arm || is_late) {
            at = column + if is_arm { 4 } else { indent };
            text = format!("{}\n{:at$}", text.trim_end(), "");
        }
        let bare = piece.trim_end();
        let core = bare.trim_end_matches([',', '|', '&', '^', '=', '!', '<', '>', '+', '-', ' ']);
        let laid = lay(core, at, at, after + bare.len() - core.len());
        at = if laid.contains('\n') { COLUMNS } else { at + piece.len() };
        text += &laid;
        text += &piece[core.len()..];
    }
    text
}

/// The lines that some text takes, with those that are too long counting for many.
fn cost(text: &str, column: usize) -> usize {
    let widths =
        text.lines().enumerate().map(|(at, it)| it.len() + if at == 0 { column } else { 0 });
    widths.map(|width| 1 + 4 * width.saturating_sub(COLUMNS)).sum()
}

/// Each place in some code, with the number of brackets that are open after it.
fn depths(code: &str) -> impl Iterator<Item = (usize, usize)> {
    code.bytes().enumerate().scan(0usize, |depth, (at, byte)| {
        match byte {
            b'(' | b'{' => *depth += 1,
            b')' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some((at, *depth))
    })
}

/// The pieces between the loosest joints that no bracket holds, and the level of those joints.
fn split(code: &str) -> Option<(usize, Vec<&str>)> {
    JOINTS.iter().enumerate().find_map(|(level, joints)| {
        let cuts = depths(code).filter(|&(_, depth)| depth == 0).filter_map(|(at, _)| {
            let joint = joints.iter().find(|joint| code[at..].starts_with(**joint))?;
            Some(at + if joint.contains(['?', ':']) { 1 } else { joint.len() })
        });
        let cuts: Vec<usize> = [0].into_iter().chain(cuts).chain([code.len()]).collect();
        let pieces = cuts.windows(2).map(|ends| &code[ends[0]..ends[1]]);
        (cuts.len() > 2).then(|| (level, pieces.collect()))
    })
}

fn longest_brackets(code: &str) -> Option<(usize, usize)> {
    let (mut pairs, mut open) = (Vec::new(), None);
    for (at, depth) in depths(code) {
        match (depth, open) {
            (1, None) => open = Some(at),
            (0, Some(start)) => {
                pairs.push((start, at));
                open = None;
            }
            _ => {}
        }
    }
    pairs.into_iter().filter(|(open, close)| close - open > 1).max_by_key(|it| it.1 - it.0)
}

/// Any text as line comments, each after `mark`. None of it can end a comment or lengthen one.
pub fn comment(mark: &str, text: &str) -> String {
    let shown = |c: char| match c {
        '\\' | '\'' | '"' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let word: String = word.chars().map(shown).collect();
        match lines.last_mut() {
            Some(last) if last.chars().count() + 1 + word.chars().count() <= COLUMNS => {
                *last += &format!(" {word}");
            }
            _ => lines.push(format!("{mark} {word}")),
        }
    }
    // A backslash, or the trigraph for one, would make the next line part of the comment.
    let end = |line: &str| if line.ends_with('\\') || line.ends_with("??/") { " //" } else { "" };
    lines.iter().map(|line| format!("{line}{}\n", end(line))).collect()
}
