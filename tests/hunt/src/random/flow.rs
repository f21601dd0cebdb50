//! Branches, switches and loops, and the phis that join them.

use ops::{Const, Kind, Op, PredSet, Type};

use super::Author;
use eval::List;
use eval::Pick;
use lint::draft::Val;

/// How the incoming values of a phi are made.
#[derive(Clone)]
enum Incoming {
    Any,
    Constants,
    /// Instructions that differ only in their first operand.
    Like(Op, Val),
    /// Mostly this one.
    Same(Val),
    /// What the condition is known to be.
    Echo,
    /// Casts from this type.
    Cast(Type),
}

/// The float of an integer's size, or the integer of a float's.
fn other_kind(ty: Type) -> Option<Type> {
    let other = match (ty.kind(), ty.width()) {
        (Kind::Int, 16 | 32 | 64) => Type::float(ty.width()),
        (Kind::Float, width) => Type::int(width),
        _ => return None,
    };
    Some(other.with_lanes(ty.lanes()))
}

impl Author<'_> {
    /// Adds blocks that end in one, and gives a value there.
    pub(super) fn flow(&mut self) -> Val {
        self.branches -= 1;
        let joined = if self.draft.rng.one_in(5) { self.repeat() } else { self.fork() };
        if let Some(other) = other_kind(joined.ty).filter(|_| self.draft.rng.one_in(3)) {
            self.loose.extend(self.draft.rng.bool().then(|| joined.clone()));
            return self.draft.instruction(Op::BitCast, other, &[joined]);
        }
        match self.draft.rng.u32(..3) {
            0 => joined,
            form => {
                let ty = if form == 1 { joined.ty } else { self.any_type() };
                self.loose.push(joined);
                self.computed(ty, 1)
            }
        }
    }

    fn fork(&mut self) -> Val {
        let is_switch = self.draft.rng.one_in(4);
        let ty = if is_switch { self.int_type() } else { Type::BOOL };
        let depth = self.draft.rng.u32(1..3);
        let condition = self.operand(ty, depth);
        let mut cases = vec![Some(Const::bool(true)), Some(Const::bool(false))];
        if is_switch {
            cases = vec![None];
            for _ in 0..self.draft.rng.u32(1..4) {
                let case = Some(self.draft.rng.constant(ty));
                cases.extend((!cases.contains(&case)).then_some(case));
            }
        }
        let (phi_type, incoming) = self.plan_phi(ty);
        let has_selects = !is_switch && self.draft.rng.one_in(4);
        if has_selects {
            let arm = self.operand(phi_type, 0);
            let select = self.select_on(&condition, arm);
            self.loose.push(select);
        }
        // One way may lead straight to the join, or two to the same block.
        let join = self.draft.number();
        let mut targets: Vec<u32> = cases.iter().map(|_| self.draft.number()).collect();
        let (a, b) = (self.draft.rng.usize(..cases.len()), self.draft.rng.usize(..cases.len()));
        let mut ways = Vec::new();
        if self.draft.rng.one_in(3) {
            targets[a] = join;
            ways.push((self.incoming(phi_type, &incoming, cases[a]), self.draft.block));
        } else if self.draft.rng.one_in(4) {
            targets[a] = targets[b];
        }
        if is_switch {
            let arm = |(case, target): (&Option<Const>, &u32)| {
                Some(format!("{:?}, label %b{target}", (*case)?))
            };
            let arms = cases.iter().zip(&targets).filter_map(arm).collect::<Vec<_>>().join(" ");
            self.draft
                .line(format_args!("  switch {condition}, label %b{} [ {arms} ]", targets[0]));
        } else {
            self.draft.line(format_args!(
                "  br {condition}, label %b{}, label %b{}",
                targets[0], targets[1]
            ));
        }
        let (visible, loose) = (self.draft.pool.len(), self.loose.len());
        for (place, &target) in targets.iter().enumerate() {
            if target == join || targets[..place].contains(&target) {
                continue;
            }
            self.draft.enter(target);
            // A phi can repeat a switch only if the default does not lead to it.
            let is_default = is_switch && place == 0 && !targets[1..].contains(&target);
            if is_default && matches!(incoming, Incoming::Echo) {
                self.draft.line(format_args!("  unreachable"));
                continue;
            }
            if self.draft.rng.bool() {
                self.piece();
            }
            let value = self.incoming(phi_type, &incoming, cases[place]);
            self.observe_loose(loose);
            ways.push((value, self.draft.block));
            self.draft.line(format_args!("  br label %b{join}"));
            self.draft.pool.truncate(visible);
        }
        self.draft.enter(join);
        let listed: Vec<String> =
            ways.iter().map(|(value, block)| format!("[ {}, %b{block} ]", value.text)).collect();
        let mut phi =
            || self.draft.define(phi_type, format_args!("phi {phi_type} {}", List(&listed)));
        let first = phi();
        if join.is_multiple_of(8) {
            self.loose.push(phi());
        }
        if has_selects { self.select_on(&condition, first) } else { first }
    }

    /// A select that has `arm` on either side.
    fn select_on(&mut self, condition: &Val, arm: Val) -> Val {
        let (ty, other) = (arm.ty, self.operand(arm.ty, 0));
        let [yes, no] = if self.draft.rng.bool() { [arm, other] } else { [other, arm] };
        let flags = self.draft.rng.flags(Op::Select, ty);
        self.draft.instruction(Op::Select.with(flags), ty, &[condition.clone(), yes, no])
    }

    fn plan_phi(&mut self, condition: Type) -> (Type, Incoming) {
        let ty = self.any_type();
        match self.draft.rng.u32(..8) {
            0 => (condition, Incoming::Echo),
            1 => (ty, Incoming::Same(self.variable(ty))),
            2 | 3 => (ty, Incoming::Constants),
            4 | 5 if ty.is_int() => {
                let op = self.draft.rng.among(&[
                    Op::Add,
                    Op::Sub,
                    Op::Shl,
                    Op::And,
                    Op::UDiv,
                    Op::UMin,
                    Op::ZExt,
                ]);
                (
                    ty,
                    Incoming::Like(
                        op,
                        if self.draft.rng.bool() { self.constant(ty) } else { self.variable(ty) },
                    ),
                )
            }
            6 => (ty, other_kind(ty).map_or(Incoming::Any, Incoming::Cast)),
            _ => (ty, Incoming::Any),
        }
    }

    fn incoming(&mut self, ty: Type, plan: &Incoming, case: Option<Const>) -> Val {
        match (plan, case) {
            _ if self.draft.rng.one_in(6) => self.operand(ty, 1),
            (Incoming::Echo, Some(case)) => Val::of(ty, case),
            (Incoming::Same(value), _) => value.clone(),
            (Incoming::Constants, _) => self.constant(ty),
            (Incoming::Cast(from), _) => {
                let source = self.variable(*from);
                self.draft.instruction(Op::BitCast, ty, &[source])
            }
            (Incoming::Like(Op::ZExt, _), _) => {
                let narrow =
                    self.variable(Type::int(ty.width().div_ceil(2)).with_lanes(ty.lanes()));
                let flags = self.draft.rng.flags(Op::ZExt, ty);
                self.draft.instruction(Op::ZExtOrTrunc.with(flags), ty, &[narrow])
            }
            (Incoming::Like(op, second), _) => {
                let (first, flags) = (self.variable(ty), self.draft.rng.flags(*op, ty));
                self.draft.binary(op.with(flags), &first, second)
            }
            _ => self.operand(ty, 1),
        }
    }

    /// A loop of at most four rounds, which carries one value besides its counter.
    fn repeat(&mut self) -> Val {
        let (ty, byte) = (self.any_type(), Type::int(8));
        let first = if self.draft.rng.bool() { self.constant(ty) } else { self.variable(ty) };
        let (before, [head, latch, exit]) =
            (self.draft.block, [(); 3].map(|()| self.draft.number()));
        self.draft.line(format_args!("  br label %b{head}"));
        self.draft.enter(head);
        let counter = self
            .draft
            .define(byte, format_args!("phi i8 [ 0, %b{before} ], [ %count{head}, %b{latch} ]"));
        let carried = self.draft.define(
            ty,
            format_args!("phi {ty} [ {}, %b{before} ], [ %next{head}, %b{latch} ]", first.text),
        );
        let loose = self.loose.len();
        if self.draft.rng.bool() {
            self.piece();
        }
        let next = match ty.kind() {
            Kind::Int if self.draft.rng.bool() => {
                let op = self.draft.rng.among(&[
                    Op::Add,
                    Op::Mul,
                    Op::Shl,
                    Op::LShr,
                    Op::AShr,
                    Op::And,
                    Op::Or,
                    Op::Sub,
                ]);
                let (step, flags) = (self.constant(ty), self.draft.rng.flags(op, ty));
                self.draft.binary(op.with(flags), &carried, &step)
            }
            _ => self.operand(ty, 2),
        };
        self.observe_loose(loose);
        let from = self.draft.block;
        self.draft.line(format_args!("  br label %b{latch}"));
        self.draft.enter(latch);
        self.draft.line(format_args!("  %next{head} = phi {ty} [ {}, %b{from} ]", next.text));
        self.draft.line(format_args!("  %count{head} = add {counter}, 1"));
        let mut again = self.draft.compare(ops::Pred::ULT, &counter, &Val::int(byte, 3));
        if ty.is_int() && !ty.lanes().is_vector() && self.draft.rng.one_in(3) {
            let (pred, bound) = (self.draft.rng.pred(PredSet::INT), self.constant(ty));
            let goes_on = self.draft.compare(pred, &next, &bound);
            again = self.draft.binary(Op::And, &again, &goes_on);
        }
        self.draft.line(format_args!("  br {again}, label %b{head}, label %b{exit}"));
        self.draft.enter(exit);
        self.draft.rng.among(&[carried, next, counter])
    }
}
