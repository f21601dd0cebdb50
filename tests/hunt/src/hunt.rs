//! Optimises random functions, and checks all that can be checked of each.

use std::collections::HashMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use llvm_text::{Function, Module};
use ops::Host;

use crate::Generator;
use eval::{Difference, Verdict, refines};
use lint::{Optimised, Optimiser};

/// The rules that are meant to build more instructions than they match. `docs/reach.md` says why.
pub const TRADES: &[&str] = &[
    "address_minus_address",
    "udiv_by_large",
    "udiv_of_one",
    "sdiv_by_sign_bit",
    "urem_by_variable_power",
    "urem_of_one",
    "urem_by_large",
    "checked_never_overflows",
    "checked_sub_self",
    "checked_of_undef",
    "checked_from_undef",
    "uadd_always_overflows",
    "usub_always_overflows",
    "umul_always_overflows",
    "icmp_bool_eq",
    "icmp_bool_below",
    "icmp_bool_at_most",
    "icmp_rem_by_power_of_two_eq_zero",
    "icmp_within_greatest_factor",
    "select_false_first",
    "select_true_second",
    "ptrtoint_of_offset_from_null",
    "select_inverted_bool_value",
    "reduction_of_bools",
    "reduce_add_of_zext_bools",
];

/// What went wrong with a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The output does what the input cannot.
    Miscompiled(Box<Difference>),
    /// The input or the output cannot be read.
    Unreadable(String),
    /// The fuel ran out on these rules.
    Cycle(Vec<String>),
    /// Something panicked.
    Panicked,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Miscompiled(difference) => write!(f, "the meaning changed: {difference}"),
            Fault::Unreadable(error) => write!(f, "invalid IR: {error}"),
            Fault::Cycle(rules) => write!(f, "these rules cycle: {}", rules.join(", ")),
            Fault::Panicked => f.write_str("the optimiser panicked"),
        }
    }
}

/// What a hunt has seen. The lists hold seeds.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// How many functions were optimised.
    pub functions: u64,
    /// How many of them changed, and were compared on at least one input.
    pub compared: u64,
    /// On how many inputs, in all.
    pub inputs: u64,
    /// How often each rule or fold fired.
    pub fired: HashMap<String, u64>,
    /// The faults.
    pub faults: Vec<(u64, Fault)>,
    /// Where the verdict was [`Verdict::Unsettled`].
    pub unsettled: Vec<u64>,
    /// Where a second run found more to do, and the first thing that it did.
    pub unfinished: Vec<(u64, String)>,
    /// Where the function has more instructions than before, though none of [`TRADES`] fired.
    pub grown: Vec<u64>,
}

/// A search for faults in an optimiser.
pub struct Hunt<'a> {
    /// Makes the functions.
    pub generator: &'a Generator<'a>,
    /// What is tested.
    pub optimiser: Optimiser<'a>,
    /// On about how many inputs each function is run.
    pub inputs: usize,
}

impl Hunt<'_> {
    /// Tries the function of each seed.
    pub fn run(&self, seeds: impl IntoIterator<Item = u64>) -> Tally {
        let mut tally = Tally::default();
        for seed in seeds {
            let attempt = AssertUnwindSafe(|| self.attempt(seed, &mut tally));
            if let Err(fault) = catch_unwind(attempt).unwrap_or(Err(Fault::Panicked)) {
                tally.faults.push((seed, fault));
            }
            tally.functions += 1;
        }
        tally
    }

    fn attempt(&self, seed: u64, tally: &mut Tally) -> Result<(), Fault> {
        let unreadable = |error: llvm_text::Error| Fault::Unreadable(error.to_string());
        let before = self.generator.function(seed);
        let before = Module::parse(before.as_bytes()).map_err(unreadable)?;
        let (Optimised { text: after, fired, cycle }, source) =
            self.optimiser.run_keeping(&before, true).map_err(unreadable)?;
        if fired.is_empty() {
            return Ok(());
        }
        let has_traded = fired.iter().any(|name| TRADES.contains(&name.as_str()));
        fired.into_iter().for_each(|name| *tally.fired.entry(name).or_default() += 1);
        let after = Module::parse(after.as_bytes()).map_err(unreadable)?;
        let (again, target) = self.optimiser.run_keeping(&after, true).map_err(unreadable)?;
        let (mut source, mut target) =
            source.zip(target).ok_or(Fault::Unreadable("the function is gone".into()))?;
        if !has_traded && size(&mut target) > size(&mut source) {
            tally.grown.push(seed);
        }
        match refines(source, target, self.inputs, seed) {
            Verdict::Differs(difference) => return Err(Fault::Miscompiled(difference)),
            Verdict::Unsettled(_) => tally.unsettled.push(seed),
            Verdict::Agrees(inputs) => {
                tally.compared += u64::from(inputs > 0);
                tally.inputs += inputs as u64;
            }
        }
        if let Some(rules) = cycle.or(again.cycle) {
            return Err(Fault::Cycle(rules));
        }
        tally.unfinished.extend(again.fired.into_iter().next().map(|name| (seed, name)));
        Ok(())
    }
}

fn size(function: &mut Function<'_>) -> usize {
    let mut instructions = Vec::new();
    function.instructions(&mut instructions);
    instructions.len()
}
