//! Proving the bounds of an operation of two operands.

use ops::{Op, Operation};
use transfer::integers;

use crate::claims::{Claim, Input, Subject};
use crate::meaning::{self, with_each_flag};
use crate::proof::Proof;
use crate::store::Term;

/// An operation on the members of two inputs.
pub struct Binary {
    pub operation: Operation,
    pub a: Input,
    pub b: Input,
    pub result: Term,
}

/// Adds to the proof of one claim.
pub type Steps = fn(&Binary, &mut Proof, &mut Claim);

pub fn binary<const N: u32>(operation: Operation, [from, second, to]: [u32; 3], steps: Steps) {
    let (a, b) = (Input::new("x", from), Input::new("y", second));
    let (result, defined) = meaning::integer(operation, to, &[a.member, b.member]);
    Subject::new::<N>(operation, &[a, b]).defined(defined).bounds_by_parts::<N>(
        result,
        || integers::binary(operation, to, &a.bounds(), &b.bounds()),
        |proof, claim| steps(&Binary { operation, a, b, result }, proof, claim),
    );
}

pub fn each_binary<const N: u32>(ops: &[Op], width: u32, steps: Steps) {
    let operations = ops.iter().flat_map(|&op| with_each_flag(op));
    operations.for_each(|operation| binary::<N>(operation, [width; 3], steps));
}

pub fn at_once(_: &Binary, _: &mut Proof, _: &mut Claim) {}
