//! Measures `peep infer`: `infer-score PEEP_VERIFY FILE.opt…`.
//!
//! It takes the `Pre:` line from each proved rule whose precondition is about constants alone, and
//! asks whether the proposal admits all that the line did. That is tested by evaluation, at the
//! typings of up to 8 bits: on all constants, or on a sample where they have over 16 bits in all.
//! `PEEP_SAMPLE` limits it to so many of those rules, drawn with a fixed seed.

use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use ops::{Const, Op, Pred, Type};
use rules_dsl::rule::{ExprKind, NodeId, NodeKind, Rule, Typing};
use rules_dsl::{Env, Source, load};

struct Match {
    typing: Typing,
    /// By node.
    constants: Vec<u128>,
    types: Vec<Type>,
}

impl Env for Match {
    fn typing(&self) -> &Typing {
        &self.typing
    }

    fn symbol(&mut self, id: NodeId) -> Option<Const> {
        Some(Const::new(self.types[id.0], self.constants[id.0]))
    }

    fn pred(&mut self, _: usize) -> Option<Pred> {
        None
    }

    fn one_use(&mut self, _: NodeId) -> bool {
        true
    }
}

impl Match {
    /// A match of `rule` whose source nodes have these types, if it has such a typing.
    fn new(rule: &Rule, types: &[Type]) -> Option<Match> {
        let mut typing = rule.types.samples().next()?;
        rule.source().for_each(|(id, node)| typing.scalars[node.ty.scalar.0] = types[id.0]);
        let constants = vec![0; types.len()];
        rule.types.complete(&mut typing).then(|| Match { typing, constants, types: types.into() })
    }

    fn applies(&mut self, rule: &Rule) -> bool {
        rule.pre.iter().all(|clause| clause.expr.eval(self).is_some_and(Const::is_true))
            && rule.nodes.iter().all(|node| match &node.kind {
                NodeKind::Const(expr) => expr.eval(self).is_some(),
                _ => true,
            })
    }

    /// Whether the source shifts by too much or divides by zero, whatever its inputs.
    fn is_idle(&self, rule: &Rule) -> bool {
        rule.source().any(|(id, node)| match (&node.kind, node.kind.operands()) {
            (NodeKind::Inst(inst), &[_, by]) if matches!(rule[by].kind, NodeKind::Symbol) => {
                let by = Const::new(self.types[by.0], self.constants[by.0]).bits();
                let shifts = matches!(inst.op, Op::Shl | Op::LShr | Op::AShr);
                shifts && by >= self.types[id.0].width().into() || inst.op.may_trap() && by == 0
            }
            _ => false,
        })
    }
}

/// Whether `found` admits all that `original` does: outright, and leaving idle constants aside.
fn is_as_weak(original: &Rule, found: &Rule) -> [bool; 2] {
    let sets = original.types.scalars[..original.types.source_scalars].iter();
    let typings = sets.fold(vec![vec![]], |so_far: Vec<Vec<Type>>, set| {
        let small = set.iter().enumerate().filter(|&(at, ty)| at == 0 || ty.width() <= 8);
        small.flat_map(|(_, ty)| so_far.iter().map(move |it| [&it[..], &[ty]].concat())).collect()
    });
    let symbols = original.source().filter(|(_, node)| matches!(node.kind, NodeKind::Symbol));
    let (symbols, mut verdict): (Vec<_>, _) = (symbols.map(|it| it.0.0).collect(), [true; 2]);
    for scalars in typings {
        let types: Vec<_> = original.source().map(|(_, node)| scalars[node.ty.scalar.0]).collect();
        let Some(mut old) = Match::new(original, &types) else { continue };
        let (mut new, mut rng) = (Match::new(found, &types), fastrand::Rng::with_seed(0));
        let bits: u32 = symbols.iter().map(|&id| types[id].width()).sum();
        for number in 0..1u128 << bits.min(16) {
            let mut rest = if bits > 16 { rng.u128(..) } else { number };
            for &id in &symbols {
                old.constants[id] = rest;
                rest = rest.rotate_right(types[id].width());
            }
            let admits = |new: &mut Match| {
                new.constants.clone_from(&old.constants);
                new.applies(found)
            };
            if !new.as_mut().is_some_and(admits) && old.applies(original) {
                verdict = [false, verdict[1] && old.is_idle(original)];
            }
        }
    }
    verdict
}

fn is_about_constants(rule: &Rule) -> bool {
    let reads_a_value = |expr: &rules_dsl::rule::Expr| match &expr.kind {
        ExprKind::Fact(_, args) => expr.children().count() < args.len(),
        kind => {
            matches!(kind, ExprKind::Analysis(..) | ExprKind::OneUse(_) | ExprKind::HasFlags(..))
        }
    };
    !rule.pre.is_empty() && !rule.pre.iter().any(|clause| clause.expr.any(&mut &reads_a_value))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = env::args().skip(1);
    let program = arguments.next().ok_or("usage: infer-score PEEP_VERIFY FILE.opt...")?;
    let scratch = tempfile::NamedTempFile::new()?;
    let run = |command: &str, text: &str| {
        fs::write(scratch.path(), text)?;
        Command::new(&program).arg(command).arg(scratch.path()).output()
    };
    let (mut total, mut counts, mut slowest) = (0, [0; 2], 0f64);
    let mut rules = Vec::new();
    for path in arguments {
        let source = Source::new(&path, fs::read_to_string(&path)?);
        for written in load(&source) {
            if let Ok(members) = written.members
                && is_about_constants(&members[0])
            {
                rules.push((written.name, source.text[written.span].to_owned(), members));
            }
        }
    }
    fastrand::Rng::with_seed(0).shuffle(&mut rules);
    let sample = env::var("PEEP_SAMPLE").map_or(Ok(usize::MAX), |count| count.parse())?;
    for (name, text, members) in &rules {
        if total < sample && run("verify", text)?.status.success() {
            let (pre, rest): (Vec<_>, Vec<_>) = text.lines().partition(|it| it.starts_with("Pre:"));
            let start = Instant::now();
            let proposal = String::from_utf8(run("infer", &rest.join("\n"))?.stdout)?;
            let seconds = start.elapsed().as_secs_f64();
            let found = load(&Source::new("", &proposal)).pop().and_then(|it| it.members.ok());
            let verdict = found.map_or([false; 2], |found| is_as_weak(&members[0], &found[0]));
            let new = proposal.lines().find(|line| line.starts_with("Pre:")).unwrap_or("none");
            println!("{name} {verdict:?} {seconds:.1} s\n  {}\n  {new}", pre.join(" "));
            (total, slowest) = (total + 1, slowest.max(seconds));
            counts = [0, 1].map(|at| counts[at] + usize::from(verdict[at] && seconds <= 30.0));
        }
    }
    let [outright, useful] = counts;
    println!(
        "of {total} rules, within 30 s: {outright} at least as weak, {useful} but for idle constants"
    );
    println!("the slowest took {slowest:.1} s");
    Ok(())
}
