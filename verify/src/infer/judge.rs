//! The prover, with a deadline.

use std::time::{Duration, Instant};

use rules_dsl::rule::{Rule, Typing};

use super::draft::Draft;
use crate::prove::{Stop, holds_at, prove};
use crate::replay::Case;
use crate::roles::Roles;
use crate::solve::Engines;
use crate::typings;

/// A rule is screened at so many of its narrowest typings.
const SCREENED: usize = 8;

/// Why a rule is not accepted.
pub enum Fault {
    Wrong(Box<Case>),
    /// The prover or the time gave out.
    Unsettled,
    /// It never applies.
    Invalid,
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Fault {
        match stop {
            Stop::Refuted(case, _) => Fault::Wrong(case),
            Stop::Unknown(..) => Fault::Unsettled,
            Stop::Invalid(_) => Fault::Invalid,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    engines: &'a Engines,
    deadline: Instant,
}

impl<'a> Judge<'a> {
    pub fn new(engines: &'a Engines, deadline: Instant) -> Judge<'a> {
        Judge { engines, deadline }
    }

    pub fn left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn is_late(&self) -> bool {
        self.left().is_zero()
    }

    /// A judge that has one of so many parts of the time that is left.
    pub fn share(&self, parts: u32) -> Judge<'a> {
        Judge { deadline: Instant::now() + self.left() / parts, ..*self }
    }

    pub fn at_most(&self, time: Duration) -> Judge<'a> {
        Judge { deadline: self.deadline.min(Instant::now() + time), ..*self }
    }

    /// A judge that leaves one of so many parts of the time that is left.
    pub fn but_for(&self, parts: u32) -> Judge<'a> {
        Judge { deadline: self.deadline - self.left() / parts, ..*self }
    }

    pub fn engines(&self) -> Engines {
        self.engines.until(self.deadline)
    }

    /// The ordinary proof, over the whole domain. Nothing else lets a rule be shown.
    pub fn prove(&self, rule: &Rule) -> Result<(), Fault> {
        if self.is_late() {
            return Err(Fault::Unsettled);
        }
        Ok(prove(&Roles::new(rule), &self.engines()).map(drop)?)
    }

    pub fn holds(&self, draft: &Draft) -> bool {
        draft.members.iter().all(|rule| self.prove(rule).is_ok())
    }

    /// A proof at some typings, which only steers a search.
    pub fn try_at(&self, rule: &Rule, typings: &[Typing]) -> Result<(), Fault> {
        match () {
            () if self.is_late() => Err(Fault::Unsettled),
            () if typings.is_empty() => Err(Fault::Invalid),
            () => Ok(holds_at(&Roles::new(rule), &self.engines(), typings)?),
        }
    }

    /// As [`Judge::try_at`], at typings that are quickly settled.
    pub fn screen(&self, rule: &Rule) -> Result<(), Fault> {
        self.try_at(rule, &typings::narrow(rule, 5, SCREENED))
    }

    pub fn passes(&self, draft: &Draft) -> bool {
        draft.members.iter().all(|rule| self.screen(rule).is_ok())
    }
}
