//! Shared values are inverted together, for all their users, where that saves a `not`.
//!
//! The `inverted` contract does this for values with one use. Here a *web* of compares, logic,
//! minima and maxima is replaced by its dual. Each step leaves fewer instructions, so none undoes another.

use ops::{Flags, Op, Operation};

use super::branch;
use super::support::{Values, listed, once};
use crate::inspect::Inspect;
use crate::plan::Term::{self, Old};
use crate::require::require;
use crate::{Cx, Host, RuleInfo};

const SHARED: RuleInfo<'static> = RuleInfo::fold("invert_shared_compare");
const MAX_USES: usize = 8;
const MAX_MEMBERS: usize = 6;

/// At an `xor`, which may be a `not` of a web.
#[inline(never)]
pub(super) fn fold_not<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    // A branch can take the `not` off for itself.
    cx.host.inverted(root).is_some_and(|seed| {
        Dual::of(cx, seed).is_some()
            && !cx.host.users(root).take(MAX_USES).all(|user| cx.op(user) == Op::Branch)
            && fold(cx, root, seed)
    })
}

/// Whether it is logic, a minimum or a maximum that may have a `not` among its operands.
#[inline(always)]
pub(crate) fn may_seed_dual<H: Host>(host: &H, value: H::Value) -> bool {
    may_be_logic(host.op(value))
        && (0..host.operand_count(value)).any(|at| host.op(host.operand(value, at)) == Op::Xor)
}

#[inline(always)]
fn may_be_logic(op: Op) -> bool {
    matches!(op, Op::And | Op::Or | Op::Select | Op::SMin | Op::SMax | Op::UMin | Op::UMax)
}

/// At such an instruction, which may be part of a web.
#[inline(always)]
pub(super) fn fold_dual<H: Host>(cx: &mut Cx<'_, H>, root: H::Value) -> bool {
    may_seed_dual(&*cx.host, root) && fold(cx, root, root)
}

#[inline(never)]
fn fold<H: Host>(cx: &mut Cx<'_, H>, root: H::Value, seed: H::Value) -> bool {
    let Some(web) = Web::around(cx, seed) else { return false };
    cx.edit(&SHARED, root, |cx| {
        let mut opposites = Values::new();
        for &member in &web.members {
            let Some(dual) = Dual::of(cx, member) else { return root };
            let operands = web.values(cx, &opposites, member, &dual.operands);
            opposites.push(cx.insert(member, dual.operation, cx.ty(member), &operands));
        }
        let mut kept = web.kept.clone();
        for &user in &web.users {
            let Some(turned) = web.turn(cx, user) else { continue };
            let (mut operation, ty) = (cx.host.operation(user), cx.ty(user));
            operation.flags -= Flags::RANGE;
            let first = cx.host.operand(user, 0);
            let operands = web.values(cx, &opposites, first, &turned);
            if operation.op == Op::Branch {
                branch::turn(cx, user, operands[0], |cx| spell_opposite(cx, first));
                // A host may refuse to turn a branch.
                if cx.host.operand(user, 0) == first {
                    once(&mut kept, first);
                }
                continue;
            }
            let is_not = operation.op == Op::Xor;
            cx.claim(|cx| {
                cx.note(user);
                let terms = spell(cx, first, &turned);
                Some([Old(user), if is_not { terms[0] } else { cx.suppose(operation, ty, &terms) }])
            });
            let new = if is_not { operands[0] } else { cx.insert(user, operation, ty, &operands) };
            cx.replace_value(user, new);
        }
        for (&member, &opposite) in web.members.iter().zip(&opposites) {
            if kept.contains(&member) {
                let ty = cx.ty(member);
                cx.claim(|cx| {
                    let terms = [spell_opposite(cx, member), cx.number(ty, u128::MAX)];
                    Some([Old(member), cx.suppose(Op::Xor.into(), ty, &terms)])
                });
                let ones = cx.number_value(ty, u128::MAX);
                let restored = cx.insert(member, Op::Xor.into(), ty, &[opposite, ones]);
                cx.replace_value(member, restored);
            }
        }
        web.values(cx, &opposites, seed, &[Operand::Opposite(seed)])[0]
    })
}

/// An operand of an instruction that is to be built.
#[derive(Clone, Copy)]
enum Operand<V> {
    Same(V),
    /// The inverse of a member of the web, or of a `not`.
    Opposite(V),
    Bits(u128),
}

impl<V: Copy> Operand<V> {
    fn inverse_of<H: Host<Value = V>>(cx: &Cx<'_, H>, value: V) -> Self {
        match cx.uniform(value).and_then(|lane| lane.bits()) {
            Some(bits) => Operand::Bits(!bits),
            None => Operand::Opposite(value),
        }
    }
}

/// The instruction that computes the inverse of another.
struct Dual<V> {
    operation: Operation,
    operands: Values<Operand<V>>,
}

impl<V: Copy + Eq> Dual<V> {
    fn of<H: Host<Value = V>>(cx: &Cx<'_, H>, value: V) -> Option<Self> {
        let inverse = |operand| Operand::inverse_of(cx, operand);
        let op = match cx.op(value) {
            Op::ICmp | Op::FCmp => {
                let operation = cx.host.operation(value);
                return Some(Dual {
                    operation: Operation { pred: operation.pred.inverse(), ..operation },
                    operands: listed(cx.host.operands::<2>(value).map(Operand::Same)),
                });
            }
            Op::Select => {
                let (is_and, first, second) = guarded_logic(cx, value)?;
                let [yes, no] = match is_and {
                    true => [Operand::Bits(1), inverse(second)],
                    false => [inverse(second), Operand::Bits(0)],
                };
                let operands = listed([inverse(first), yes, no]);
                return Some(Dual { operation: Op::Select.into(), operands });
            }
            Op::And => Op::Or,
            Op::Or => Op::And,
            Op::SMin => Op::SMax,
            Op::SMax => Op::SMin,
            Op::UMin => Op::UMax,
            Op::UMax => Op::UMin,
            _ => return None,
        };
        let operands = listed(cx.host.operands::<2>(value).map(inverse));
        Some(Dual { operation: op.into(), operands })
    }
}

fn guarded_logic<H: Host>(cx: &Cx<'_, H>, select: H::Value) -> Option<(bool, H::Value, H::Value)> {
    require(cx.is_bool(select))?;
    cx.host.logic(select)
}

#[derive(Clone)]
struct Web<V> {
    /// The instructions that give way to their duals, operands first.
    members: Values<V>,
    /// The `not`s that members and users read. None is of a member.
    nots: Values<V>,
    /// The other users of members that can read the inverse at no cost.
    users: Values<V>,
    /// The members that some user needs as they are, for the price of a `not`.
    kept: Values<V>,
}

impl<V: Copy + Eq> Web<V> {
    /// The web of `seed`, if inverting it leaves fewer instructions.
    fn around<H: Host<Value = V>>(cx: &Cx<'_, H>, seed: V) -> Option<Self> {
        let none = Values::new;
        let mut web = Web { members: none(), nots: none(), users: none(), kept: none() };
        web.add(cx, seed, MAX_MEMBERS)?;
        let mut next = 0;
        while let Some(&member) = web.members.get(next) {
            next += 1;
            for user in cx.host.users(member).filter(|&user| may_be_logic(cx.op(user))) {
                let mut larger = web.clone();
                if larger.add(cx, user, MAX_MEMBERS).is_some() {
                    web = larger;
                }
            }
        }
        for member in web.members.clone() {
            for user in cx.host.users(member) {
                web.meet(cx, member, user)?;
            }
        }
        // A `not` of a member would be both read and replaced.
        require(web.nots.iter().all(|&not| !web.members.contains(&cx.host.operand(not, 0))))?;
        let is_rebuilt = |user| {
            web.members.contains(&user) && !cx.op(user).is_compare()
                || web.users.contains(&user) && cx.op(user) != Op::Select
        };
        let dies =
            |&&not: &&V| cx.host.use_count(not) <= MAX_USES && cx.host.users(not).all(is_rebuilt);
        let above = web.users.iter().filter(|&&user| cx.op(user) == Op::Xor).count();
        (above + web.nots.iter().filter(dies).count() > web.kept.len()).then_some(web)
    }

    /// Makes `value` a member, with all that its dual needs.
    fn add<H: Host<Value = V>>(&mut self, cx: &Cx<'_, H>, value: V, depth: usize) -> Option<()> {
        if self.members.contains(&value) {
            return Some(());
        }
        let dual = Dual::of(cx, value)?;
        require(cx.host.use_count(value) <= MAX_USES && cx.worklist.contains(&*cx.host, value))?;
        let (ty, of) = (cx.ty(value), cx.ty(cx.host.operand(value, 0)));
        require(cx.host.supports(dual.operation.op, ty, of) && cx.host.supports(Op::Xor, ty, ty))?;
        for operand in dual.operands {
            match operand {
                Operand::Opposite(not) if cx.host.inverted(not).is_some() => {
                    once(&mut self.nots, not)
                }
                Operand::Opposite(inner) => self.add(cx, inner, depth.checked_sub(1)?)?,
                _ => {}
            }
        }
        require(self.members.len() < MAX_MEMBERS)?;
        self.members.push(value);
        Some(())
    }

    /// Finds what becomes of one user of a member.
    fn meet<H: Host<Value = V>>(&mut self, cx: &Cx<'_, H>, member: V, user: V) -> Option<()> {
        require(cx.worklist.contains(&*cx.host, user))?;
        if self.members.contains(&user) {
            return require(!cx.op(user).is_compare());
        }
        let Some(turned) = self.turn(cx, user) else {
            once(&mut self.kept, member);
            return Some(());
        };
        for operand in turned {
            match operand {
                Operand::Opposite(not) if !self.members.contains(&not) => once(&mut self.nots, not),
                _ => {}
            }
        }
        once(&mut self.users, user);
        Some(())
    }

    /// The operands with which `user` does the same without any member. Of a `not`, its value.
    fn turn<H: Host<Value = V>>(&self, cx: &Cx<'_, H>, user: V) -> Option<Values<Operand<V>>> {
        let is_member = |value| self.members.contains(&value);
        let operand = |at| cx.host.operand(user, at);
        let turned: &[_] = match cx.op(user) {
            Op::Branch => &[Operand::Opposite(operand(0))],
            Op::Xor => &[Operand::Opposite(cx.host.inverted(user)?)],
            Op::Select => {
                let (yes, no) = (operand(1), operand(2));
                require(guarded_logic(cx, user).is_none() && !is_member(yes) && !is_member(no))?;
                &[Operand::Opposite(operand(0)), Operand::Same(no), Operand::Same(yes)]
            }
            // ~a - ~b = b - a, and it wraps just where that does.
            Op::Sub | Op::USubSat => {
                let inverse = |at| match Operand::inverse_of(cx, operand(at)) {
                    Operand::Opposite(it) if !is_member(it) && cx.host.inverted(it).is_none() => {
                        None
                    }
                    inverse => Some(inverse),
                };
                &[inverse(1)?, inverse(0)?]
            }
            _ => return None,
        };
        Some(listed(turned.iter().copied()))
    }

    /// The values of `operands`, given the members' duals. Constants have the type of `like`.
    fn values<H: Host<Value = V>>(
        &self,
        cx: &mut Cx<'_, H>,
        opposites: &[V],
        like: V,
        operands: &[Operand<V>],
    ) -> Values<V> {
        let values = operands.iter().map(|&operand| match operand {
            Operand::Same(value) => value,
            Operand::Opposite(value) => match self.members.iter().position(|&it| it == value) {
                Some(at) => opposites[at],
                None => cx.host.operand(value, 0),
            },
            Operand::Bits(bits) => cx.number_value(cx.ty(like), bits),
        });
        listed(values)
    }
}

/// For the log: the inverse of a member or of a `not`, written out down to the web's inputs.
fn spell_opposite<H: Host>(cx: &mut Cx<'_, H>, value: H::Value) -> Term<H::Value> {
    cx.note(value);
    let Some(dual) = Dual::of(cx, value) else { return Old(cx.host.operand(value, 0)) };
    let terms = spell(cx, value, &dual.operands);
    cx.suppose(dual.operation, cx.ty(value), &terms)
}

/// The same for operands, whose constants have the type of `like`.
fn spell<H: Host>(
    cx: &mut Cx<'_, H>,
    like: H::Value,
    operands: &[Operand<H::Value>],
) -> Values<Term<H::Value>> {
    let terms = operands.iter().map(|&operand| match operand {
        Operand::Same(value) => Old(value),
        Operand::Opposite(value) => spell_opposite(cx, value),
        Operand::Bits(bits) => cx.number(cx.ty(like), bits),
    });
    terms.collect()
}
