//! The values of a fold, and what is known of them.

use ops::{Const, Fact, Flags, Op, Operation, Slot, Type};

/// A place in [`Fold::nodes`].
pub type Id = usize;

#[derive(Clone)]
pub struct Node {
    /// With its `%`. A constant has none.
    pub name: String,
    pub ty: Type,
    pub kind: Kind,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Input,
    /// The same in every lane.
    Const(Const),
    /// `poison`, `undef` or a vector whose lanes differ, as a rule writes it.
    Literal(String),
    /// The last operand of `abs`, `ctlz` or `cttz` in a source, where either value will do.
    Omitted,
    Inst(Operation, Vec<Id>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    Fact(Fact),
    /// The value has all the bits of the constant.
    HasOnes,
    OneUse,
}

/// Something that is known of the source's values.
#[derive(Clone, PartialEq)]
pub struct Known {
    pub claim: Claim,
    pub args: Vec<Id>,
}

/// Operands come before their users. Once it is [tidy](Fold::tidy), the source's nodes come first and
/// end with the root, the target's follow, and each use of a constant is a node of its own.
#[derive(Clone, Default)]
pub struct Fold {
    pub name: String,
    pub nodes: Vec<Node>,
    pub root: Id,
    /// The root itself, if that only gains flags.
    pub result: Id,
    pub gained: Flags,
    pub facts: Vec<Known>,
}

impl Node {
    pub fn operands(&self) -> &[Id] {
        if let Kind::Inst(_, operands) = &self.kind { operands } else { &[] }
    }

    pub fn operation(&self) -> Option<Operation> {
        if let Kind::Inst(operation, _) = self.kind { Some(operation) } else { None }
    }

    pub fn constant(&self) -> Option<Const> {
        if let Kind::Const(value) = self.kind { Some(value) } else { None }
    }

    /// Whether it is an input or an instruction.
    pub fn is_value(&self) -> bool {
        matches!(self.kind, Kind::Input | Kind::Inst(..))
    }

    /// The type of a lane, or of a lane of a pair's first field.
    pub fn scalar(&self) -> Type {
        if self.ty.kind() == ops::Kind::Pair { self.ty.field(0).scalar() } else { self.ty.scalar() }
    }

    /// Each operand, with its place in the signature.
    pub fn slots(&self) -> impl Iterator<Item = (Id, Slot)> {
        let slots = self.operation().and_then(|it| it.op.signature()).map(|it| it.operands);
        self.operands().iter().copied().zip(slots.unwrap_or_default().iter().copied())
    }
}

impl Fold {
    pub fn push(&mut self, name: &str, ty: Type, kind: Kind) -> Id {
        self.nodes.push(Node { name: name.into(), ty, kind });
        self.nodes.len() - 1
    }

    pub fn push_constant(&mut self, ty: Type, bits: u128) -> Id {
        self.push("", ty, Kind::Const(Const::new(ty, bits)))
    }

    /// The constant that each lane of a node is.
    pub fn constant(&self, id: Id) -> Option<Const> {
        self.nodes[id].constant()
    }

    /// Whether two nodes are one value, or equal constants.
    pub fn is_same(&self, a: Id, b: Id) -> bool {
        let (x, y) = (&self.nodes[a], &self.nodes[b]);
        a == b || !x.is_value() && x.ty == y.ty && x.kind == y.kind
    }

    /// Whether two instructions differ at most in their flags, and in the order of operands that commute.
    pub fn are_twins(&self, a: Id, b: Id) -> bool {
        let (Kind::Inst(x, left), Kind::Inst(y, right)) =
            (&self.nodes[a].kind, &self.nodes[b].kind)
        else {
            return false;
        };
        let is_straight = || left.iter().zip(right).all(|(&a, &b)| self.is_same(a, b));
        let is_crossed = || match (&left[..], &right[..]) {
            (&[a, b], &[c, d]) => x.op.commutes() && self.is_same(a, d) && self.is_same(b, c),
            _ => false,
        };
        let swapped = if y.op.is_compare() { y.pred.swapped() } else { y.pred };
        (x.op, self.nodes[a].ty) == (y.op, self.nodes[b].ty)
            && (x.pred == y.pred && is_straight() || x.pred == swapped && is_crossed())
    }

    /// By node, whether it is `from` or is used by it, however remotely.
    pub fn reached(&self, from: Id) -> Vec<bool> {
        let mut is_reached = vec![false; self.nodes.len()];
        let mut waiting = vec![from];
        while let Some(id) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[id], true) {
                waiting.extend(self.nodes[id].operands());
            }
        }
        is_reached
    }

    /// Makes all that uses one node use another.
    pub fn replace(&mut self, old: Id, new: Id) {
        let operands = self.nodes.iter_mut().flat_map(|node| match &mut node.kind {
            Kind::Inst(_, operands) => &mut operands[..],
            _ => &mut [],
        });
        let args = self.facts.iter_mut().flat_map(|known| &mut known.args);
        let uses = operands.chain(args).chain([&mut self.result]);
        uses.filter(|id| **id == old).for_each(|id| *id = new);
    }

    /// Whether each value has the lanes of the root, and no lane affects another.
    pub fn is_lanewise(&self) -> bool {
        let lanes = self.nodes[self.root].ty.lanes();
        self.nodes.iter().all(|node| {
            !node.operation().is_some_and(|it| it.op.crosses_lanes())
                && !matches!(&node.kind, Kind::Literal(text) if text.starts_with('<'))
                && (!node.is_value() || node.ty.lanes() == lanes)
        })
    }

    /// The same fold with nothing that it does not use, and a name for each value. Facts about values
    /// that the source lacks are left out. `None` if a rule could not say it.
    pub fn tidy(&self) -> Option<Fold> {
        let fold = Fold { name: self.name.clone(), gained: self.gained, ..Fold::default() };
        let mut copy = Copy { from: self, fold, places: vec![None; self.nodes.len()] };
        let root = copy.node(self.root);
        let result = copy.node(self.result);
        for known in &self.facts {
            let mut values = known.args.iter().filter(|&&id| self.nodes[id].is_value());
            let is_matched = |id: &Id| copy.places[*id].is_some_and(|it| it <= root);
            let is_repeat =
                self.facts.iter().take_while(|it| !std::ptr::eq(*it, known)).any(|it| {
                    it.claim == known.claim
                        && it.args.iter().zip(&known.args).all(|(&a, &b)| self.is_same(a, b))
                });
            if values.clone().next().is_some() && values.all(is_matched) && !is_repeat {
                let args = known.args.iter().map(|&id| copy.node(id)).collect();
                copy.fold.facts.push(Known { claim: known.claim, args });
            }
        }
        let mut fold = Fold { root, result, ..copy.fold };
        fold.name_values();
        let is_bound = fold.nodes[root + 1..].iter().all(|node| node.kind != Kind::Input);
        let is_typed = fold.nodes.iter().all(|node| node.ty.kind() != ops::Kind::Opaque);
        (is_bound && is_typed && fold.nodes[root].operation().is_some()).then_some(fold)
    }

    fn name_values(&mut self) {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "_.".contains(it);
        for id in (0..self.nodes.len()).filter(|&id| self.nodes[id].is_value()).collect::<Vec<_>>()
        {
            let name = &self.nodes[id].name;
            let is_fit =
                name.strip_prefix('%').is_some_and(|it| !it.is_empty() && it.chars().all(is_plain));
            if !is_fit || self.nodes[..id].iter().any(|it| it.name == *name) {
                let stem = if is_fit && !name.ends_with(char::is_numeric) { name } else { "%v" };
                let mut names = (2..).map(|number| format!("{stem}{number}"));
                let fresh = names.find(|name| self.nodes.iter().all(|it| it.name != *name));
                self.nodes[id].name = fresh.unwrap_or_default();
            }
        }
    }

    /// Whether a node is a constant that says how an instruction works, and is none of its data.
    pub fn is_setting(&self, id: Id) -> bool {
        self.nodes.iter().any(|user| {
            let is_nan_test = user.operation().is_some_and(|it| {
                it.op == Op::FCmp && [ops::Pred::FORD, ops::Pred::FUNO].contains(&it.pred)
            });
            let is_zero = self.constant(id).is_some_and(|it| !it.is_true());
            let is_absent = is_zero && user.operation().is_some_and(|it| it.op == Op::Gep);
            user.slots().any(|(operand, slot)| {
                let is_fixed = matches!(slot, Slot::Immediate(_) | Slot::Mask | Slot::Index);
                operand == id && (is_fixed || is_nan_test || is_absent)
            })
        })
    }
}

struct Copy<'a> {
    from: &'a Fold,
    fold: Fold,
    places: Vec<Option<Id>>,
}

impl Copy<'_> {
    fn node(&mut self, id: Id) -> Id {
        if let Some(place) = self.places[id] {
            return place;
        }
        let mut node = self.from.nodes[id].clone();
        if let Kind::Inst(_, operands) = &mut node.kind {
            operands.iter_mut().for_each(|operand| *operand = self.node(*operand));
        }
        self.places[id] = node.is_value().then_some(self.fold.nodes.len());
        self.fold.push(&node.name, node.ty, node.kind)
    }
}
