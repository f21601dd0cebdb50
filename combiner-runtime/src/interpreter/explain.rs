//! Says how near the rules come to firing at each instruction, and what stops them.

use std::cell::RefCell;

use rules_dsl::Source;

use super::Interpreter;
use crate::rules::Keep;
use crate::{Combiner, Cx, Host, Rules};

/// How a rule fares at an instruction that has the opcode of its root.
#[derive(Clone, Debug)]
pub struct NearMatch {
    /// The instructions that matched, ending with the root.
    pub matched: Vec<String>,
    /// The first thing that stops the rule, in the way of matching that gets furthest.
    pub obstacle: Option<Obstacle>,
    /// More for a nearer match.
    pub progress: (u8, usize),
}

/// What stops a rule.
#[derive(Clone, Debug)]
pub struct Obstacle {
    /// The part of the rule that is not met.
    pub span: rules_dsl::rule::Span,
    /// Why not.
    pub reason: String,
}

/// Stands in for the rules, and never fires.
struct Listener<'a> {
    rules: &'a Interpreter,
    source: &'a Source,
    found: RefCell<Vec<NearMatch>>,
}

impl Interpreter {
    /// The nearest that any of the rules, which `source` holds, comes at each instruction. The
    /// function is left as it is.
    #[doc(hidden)]
    pub fn explain<H: Host>(&self, source: &Source, host: &mut H) -> Vec<NearMatch> {
        let listener = Listener { rules: self, source, found: RefCell::default() };
        Combiner::new().with_folds(false).run(host, &listener);
        listener.found.into_inner()
    }
}

impl<H: Host> Rules<H> for Listener<'_> {
    fn apply(&self, cx: &mut Cx<'_, H>, root: H::Value, _: Keep<'_>) -> bool {
        let nearest = RefCell::new(None::<NearMatch>);
        for loaded in self.rules.rules.get(cx.op(root) as usize).into_iter().flatten() {
            let applies = cx.plans(root, &|cx, root| {
                let least = nearest.borrow().as_ref().map(|near| near.progress);
                let Err(nearer) = super::run::explain(cx, loaded, root, self.source, least) else {
                    return Some(());
                };
                if let Some((progress, obstacle)) = nearer {
                    nearest.replace(Some(NearMatch {
                        matched: matched(cx),
                        obstacle: Some(obstacle),
                        progress,
                    }));
                }
                None
            });
            if applies {
                nearest.replace(Some(NearMatch {
                    matched: matched(cx),
                    obstacle: None,
                    progress: (u8::MAX, 0),
                }));
                break;
            }
        }
        self.found.borrow_mut().extend(nearest.into_inner());
        false
    }
}

fn matched<H: Host>(cx: &Cx<'_, H>) -> Vec<String> {
    cx.now.matched.iter().rev().map(|&value| cx.host.describe(value).trim().into()).collect()
}
