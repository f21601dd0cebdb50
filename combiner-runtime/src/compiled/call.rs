//! Calling a rule's function with what the automaton has bound.
//!
//! The call goes through a `Body`, which is implemented for each signature and not for each rule.
//! That keeps the build quick and the automata small.

use ops::Pred;
use ops::reading::Take;

use super::constant::Const;
use super::node::Value;
use super::plan::Plan;
use crate::{Cx, Host};

/// Tries the rule at a place: the call of its function, with any predicates before a `;`, and then
/// its source's other instructions, which the plan may leave unused, and its literals, whose lanes may differ.
#[doc(hidden)]
#[macro_export]
macro_rules! found {
    // The source is the root alone, so most roots reach it.
    ($m:ident, $place:literal, $rule:ident($($arg:ident),*)) => {
        $m.found_often($place, $rule as fn(&Plan<H>, $(found!(@any $arg)),*) -> _, &[$($arg.seen),*])
    };
    ($m:ident, $place:literal, $rule:ident($($pred:ident),+; $($arg:ident),*)) => {
        $m.found_often(
            $place,
            $rule as fn(&Plan<H>, $(found!(@any $pred),)* $(found!(@any $arg)),*) -> _,
            &[$($m.bind($pred),)* $($arg.seen),*],
        )
    };
    ($m:ident, $place:literal, $rule:ident($($arg:ident),*), [$($part:ident),*]) => {
        $m.found(
            $place,
            $rule as fn(&Plan<H>, $(found!(@any $arg)),*) -> _,
            &[$($arg.seen,)* $($part.seen),*],
        )
    };
    ($m:ident, $place:literal, $rule:ident($($pred:ident),+; $($arg:ident),*), [$($part:ident),*]) => {
        $m.found(
            $place,
            $rule as fn(&Plan<H>, $(found!(@any $pred),)* $(found!(@any $arg)),*) -> _,
            &[$($m.bind($pred),)* $($arg.seen,)* $($part.seen),*],
        )
    };
    // A function with too many parameters takes them in three arrays.
    ($m:ident, $place:literal, $rule:ident([$($pred:ident),*], $([$($arg:ident),*]),*) $(, [$($part:ident),*])?) => {
        $m.found(
            $place,
            $rule as fn(&Plan<H>, _, _, _) -> _,
            &[$($m.bind($pred),)* $($($arg.seen,)*)* $($($part.seen),*)?],
        )
    };
    (@any $arg:ident) => { _ };
}

/// A parameter of a rule's function.
pub trait Param<H: Host>: Sized {
    /// How many bindings it takes.
    const COUNT: usize = 1;

    /// `None` for a constant that has no bits in the lane being matched.
    fn take(cx: &mut Cx<'_, H>, bound: &[Value<H>]) -> Option<Self>;
}

impl<H: Host> Param<H> for Value<H> {
    #[inline(always)]
    fn take(_: &mut Cx<'_, H>, bound: &[Value<H>]) -> Option<Self> {
        Some(bound[0])
    }
}

impl<H: Host> Param<H> for Pred {
    #[inline(always)]
    fn take(_: &mut Cx<'_, H>, bound: &[Value<H>]) -> Option<Self> {
        Some(bound[0].pred)
    }
}

impl<H: Host> Param<H> for Const {
    #[inline(always)]
    fn take(cx: &mut Cx<'_, H>, bound: &[Value<H>]) -> Option<Self> {
        // The automaton has made the tests that any other way of taking a constant adds.
        cx.lane_of_constant(bound[0].value, Take::Lane).map(Const)
    }
}

impl<H: Host, P: Param<H>, const N: usize> Param<H> for [P; N] {
    const COUNT: usize = N;

    fn take(cx: &mut Cx<'_, H>, bound: &[Value<H>]) -> Option<Self> {
        let all: Option<Vec<P>> = bound.chunks(1).map(|one| P::take(cx, one)).collect();
        all?.try_into().ok()
    }
}

/// A rule's function.
pub trait Body<H: Host> {
    /// Gives `Some` once it has a plan. `bound` has its arguments and then the other parts of its source.
    fn call(self, cx: &mut Cx<'_, H>, bound: &[Value<H>]) -> Option<()>;
}

macro_rules! bodies {
    (@one $($param:ident)*) => {
        impl<H: Host, $($param: Param<H>),*> Body<H> for fn(&Plan<H>, $($param),*) -> Option<()> {
            #[inline(always)]
            #[allow(non_snake_case, unused_mut, unused_variables, unused_assignments)]
            fn call(self, cx: &mut Cx<'_, H>, bound: &[Value<H>]) -> Option<()> {
                let (mut args, parts) = bound.split_at(0 $(+ $param::COUNT)*);
                $(
                    let $param = $param::take(cx, &args[..$param::COUNT])?;
                    args = &args[$param::COUNT..];
                )*
                self(&Plan::new(cx, parts), $($param),*)
            }
        }
    };
    () => { bodies!(@one); };
    ($first:ident $($rest:ident)*) => {
        bodies!(@one $first $($rest)*);
        bodies!($($rest)*);
    };
}

bodies!(A B C D E F G I J K L M);

impl<H: Host> Cx<'_, H> {
    #[inline(never)]
    pub(super) fn note_parts(&mut self, parts: &[Value<H>]) {
        for part in parts {
            if !part.is_constant() {
                self.note(part.value);
            } else if let count @ 2.. = self.host.lane_count(part.value) {
                self.now.uneven = count;
            }
        }
    }
}
