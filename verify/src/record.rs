//! What the record of proofs says of one.

use std::fmt;

use verify_options::ANY_WIDTH;

use crate::any_width::Method;
use crate::solve::Credits;

pub struct Record {
    /// In words.
    pub domain: String,
    pub any_width: Option<Method>,
    pub engines: Credits,
    /// Whether Z3 alone proves the rule at its small widths, if it was asked.
    pub z3_agrees: Option<bool>,
}

impl Record {
    pub fn read(text: &str) -> Option<Record> {
        let [claim, engines, z3_agrees] = text.split('\t').collect::<Vec<_>>().try_into().ok()?;
        let (domain, method) = claim.split_once(ANY_WIDTH).unwrap_or((claim, ""));
        Some(Record {
            domain: domain.into(),
            any_width: Method::ALL.into_iter().find(|it| it.name() == method),
            engines: Credits::from_bits(engines.parse().ok()?)?,
            z3_agrees: z3_agrees.parse().ok(),
        })
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let method = self.any_width.map(|it| format!("{ANY_WIDTH}{}", it.name()));
        let z3_agrees = self.z3_agrees.map(|it| it.to_string()).unwrap_or_default();
        let (domain, engines) = (&self.domain, self.engines.bits());
        write!(f, "{domain}{}\t{engines}\t{z3_agrees}", method.unwrap_or_default())
    }
}
