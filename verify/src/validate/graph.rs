//! The values of both functions, as one graph in which equal computations are one node.
//!
//! A node stands for a set of values, since each read of undef picks anew. A *check* is a node of
//! one bit that must be true, and not poison, on every read: otherwise behaviour is undefined.

use std::sync::Arc;

use ops::{Const, Flags, Lane, Lanes, Op, Operation, Pred, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ir::{Layout, Limit, Ty};
use crate::roles::Side;

/// The most lanes, over all its members, of a value that a formula may hold.
const MAX_LANES: usize = 2048;

/// Operands have lower ids than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub usize);

pub const FALSE: Id = Id(0);
pub const TRUE: Id = Id(1);

/// A global or a stack slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Object {
    pub size: u64,
    /// Whether it is no larger than that.
    pub is_whole: bool,
    pub align: u64,
    /// Whether it overlaps no other of which this is true.
    pub is_distinct: bool,
    /// Whether anything is known of it. If not, it may be null.
    pub is_known: bool,
    pub is_global: bool,
    pub is_constant: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// An argument, or the result of an event.
    Input,
    Object(Object),
    /// This in every lane.
    Const(Lane),
    /// The lanes of all its operands.
    Join,
    /// The lanes of its operand from this one.
    Part(usize),
    /// Its first operand, with the second in place of the lanes from this one.
    Replace(usize),
    Op(Operation),
    /// A base, and then indices with these scales. The flags bind at each step.
    Gep(Flags, Vec<u64>),
    Limit(Limit),
    /// A function of its operands of which only the name is known.
    Opaque(Arc<str>, Flags),
    /// Its operand, which is exact, or some other number that `reassoc` or the like has made of it.
    Licensed,
    /// Conditions that are settled, each followed by its value, and then the value if none holds.
    Choose,
    /// The operand at the place of the first among these, counting from the third; or else the second.
    Lookup(Arc<[u64]>),
    /// The bits of any one read of a value that some check makes well defined.
    Settle,
    /// Its operand is not poison, and two reads of it agree.
    Defined,
    /// Its operand is true or poison.
    Unrefuted,
    /// The operation, on these operands, has no undefined behaviour.
    Runs(Operation),
    /// So many bytes from a pointer are inside its object.
    Valid(u64),
    /// The second operand refines the first.
    Same,
    /// Two pointers are into one object.
    SameObject,
    /// So many bytes from each of two pointers have none in common.
    Apart(u64, u64),
    /// So many bytes from one pointer end no later than so many from another.
    EndsWithin(u64, u64),
}

/// How two runs of an operation on the same operands may differ.
#[derive(Clone, Copy, PartialEq)]
pub enum Leave {
    None,
    /// In the bits of a NaN, or in what stands for one.
    Nan,
    Any,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub shape: Shape,
    pub ty: Ty,
    pub operands: Vec<Id>,
    /// Whether two reads of it may differ.
    pub varies: bool,
    /// Whether it is neither that nor poison.
    pub is_sure: bool,
    /// Whether it makes a choice each time that it runs, so that no other node is the same.
    pub chooses: bool,
}

type Key = (Shape, Ty, Vec<Id>);

pub struct Graph<'m> {
    pub layout: &'m Layout,
    pub vscale: u32,
    null_is_valid: bool,
    nodes: Vec<Node>,
    known: FxHashMap<Key, Id>,
    pub globals: FxHashMap<String, Id>,
    /// The function whose instructions are being added.
    pub side: Side,
    /// The source's nodes whose choices it has yet to make.
    pub own: FxHashSet<Id>,
    /// If present, the source's choosing nodes, for the target to take as its own: the source may
    /// always choose as the target does.
    pub offers: Option<FxHashMap<Key, Vec<Id>>>,
}

impl std::ops::Index<Id> for Graph<'_> {
    type Output = Node;
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}

/// Whether an integer has more bits than one term can.
pub fn is_wide(ty: &Ty) -> bool {
    ty.width() > 128
}

pub fn makes_choice(Operation { op, flags, .. }: Operation, ty: &Ty) -> bool {
    let keeps_bits = matches!(
        op,
        Op::Select | Op::FNeg | Op::FAbs | Op::CopySign | Op::BitCast | Op::UiToFp | Op::SiToFp
    ) || op.crosses_lanes() && op.reduced().is_none();
    op == Op::Freeze
        || op.is_fixed_point()
        || ty.is_float() && (!keeps_bits || flags.contains(Flags::NSZ))
}

impl<'m> Graph<'m> {
    pub fn new(layout: &'m Layout, vscale: u32, null_is_valid: bool) -> Graph<'m> {
        let (nodes, known, globals, own) = Default::default();
        let mut graph = Graph {
            layout,
            vscale,
            null_is_valid,
            nodes,
            known,
            globals,
            side: Side::Source,
            own,
            offers: None,
        };
        assert_eq!([0, 1].map(|bits| graph.number(&Ty::BOOL, bits)), [FALSE, TRUE]);
        graph
    }

    /// The id that the next node will have.
    pub fn next_id(&self) -> Id {
        Id(self.nodes.len())
    }

    /// Whether an object may lie at address 0, for pointers of this type.
    pub fn has_valid_null(&self, ty: &Ty) -> bool {
        self.null_is_valid || *ty.scalar() != Ty::Ptr(0)
    }

    pub fn lane_count(&self, ty: &Ty) -> u32 {
        ty.lanes().map_or(1, |(count, scalable)| if scalable { count * self.vscale } else { count })
    }

    /// A number, a pointer or a vector of them in the evaluator's terms, if it has them.
    pub fn simple_type(&self, ty: &Ty) -> Option<Type> {
        let scalar = match *ty.scalar() {
            Ty::Other(_, 0) => Type::int(64),
            Ty::Int(width @ ..=128) | Ty::Other(_, width) => Type::int(width),
            Ty::Float(float) => float,
            Ty::Ptr(space) => Type::ptr(self.layout.pointer(space).width, space),
            _ => return None,
        };
        let count =
            u16::try_from(self.lane_count(ty)).ok().filter(|&it| usize::from(it) <= MAX_LANES)?;
        Some(if ty.lanes().is_some() { scalar.with_lanes(Lanes::fixed(count)) } else { scalar })
    }

    /// How many lanes a type has over all its members. A wide integer has one for each 64 bits.
    pub fn size(&self, ty: &Ty) -> usize {
        match ty {
            Ty::Void => 0,
            Ty::Int(width) if is_wide(ty) => width.div_ceil(64) as usize,
            Ty::Vector { element, .. } => self.size(element) * self.lane_count(ty) as usize,
            Ty::Array(count, element) => self.size(element).saturating_mul(*count as usize),
            Ty::Struct { fields, .. } => {
                fields.iter().map(|it| self.size(it)).fold(0, usize::saturating_add)
            }
            _ => 1,
        }
    }

    /// For each of those lanes, its type and whether it goes on from the one before.
    pub fn lanes(&self, ty: &Ty) -> Option<Vec<(Type, bool)>> {
        let repeated = |element, count: usize| Some(self.lanes(element)?.repeat(count));
        match ty {
            _ if self.size(ty) > MAX_LANES => None,
            _ if self.size(ty) == 0 => Some(vec![]),
            Ty::Int(width) if is_wide(ty) => Some(
                (0..*width)
                    .step_by(64)
                    .map(|low| (Type::int((width - low).min(64)), low > 0))
                    .collect(),
            ),
            Ty::Vector { element, .. } => repeated(element, self.lane_count(ty) as usize),
            Ty::Array(count, element) => repeated(element, *count as usize),
            Ty::Struct { fields, .. } => {
                Some(fields.iter().map(|it| self.lanes(it)).collect::<Option<Vec<_>>>()?.concat())
            }
            _ => Some(vec![(self.simple_type(ty)?, false)]),
        }
    }

    fn push(&mut self, (shape, ty, operands): Key, chooses: bool) -> Id {
        let all_sure = operands.iter().all(|&it| self[it].is_sure);
        let is_fixed = matches!(
            shape,
            Shape::Settle | Shape::Object(_) | Shape::Op(Operation { op: Op::Freeze, .. })
        );
        let is_total = match shape {
            Shape::Const(lane) => lane.bits().is_some(),
            Shape::Op(Operation { op, flags, .. }) => {
                flags.is_empty()
                    && matches!(
                        op,
                        Op::And
                            | Op::Or
                            | Op::Xor
                            | Op::Add
                            | Op::Sub
                            | Op::ICmp
                            | Op::Select
                            | Op::ZExt
                            | Op::SExt
                            | Op::Trunc
                    )
            }
            _ => matches!(shape, Shape::Join | Shape::Part(_) | Shape::Replace(_) | Shape::Choose),
        };
        let varies = !is_fixed
            && (shape == Shape::Const(Lane::Undef) || operands.iter().any(|&it| self[it].varies));
        self.nodes.push(Node {
            shape,
            ty,
            operands,
            varies,
            is_sure: is_fixed || is_total && all_sure,
            chooses,
        });
        Id(self.nodes.len() - 1)
    }

    pub fn input(&mut self, ty: &Ty, is_sure: bool) -> Id {
        let id = self.push((Shape::Input, ty.clone(), vec![]), false);
        (self.nodes[id.0].is_sure, self.nodes[id.0].varies) = (is_sure, !is_sure);
        id
    }

    pub fn object(&mut self, ty: &Ty, object: Object) -> Id {
        self.push((Shape::Object(object), ty.clone(), vec![]), false)
    }

    /// The source may put a stack slot wherever the target needs it.
    pub fn align_object(&mut self, id: Id, align: u64) {
        if let Shape::Object(object) = &mut self.nodes[id.0].shape {
            object.align = object.align.max(align);
        }
    }

    pub fn add(&mut self, shape: Shape, ty: &Ty, operands: &[Id]) -> Id {
        if let Some(simpler) = self.simplified(&shape, ty, operands) {
            return simpler;
        }
        // Whether a fixed-point product overflows may depend on how it is rounded.
        let chooses = shape == Shape::Licensed
            || matches!(shape, Shape::Op(it) | Shape::Runs(it) if makes_choice(it, ty));
        let key = (shape, ty.clone(), operands.to_vec());
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        if chooses && self.side == Side::Target {
            let offers = self.offers.as_ref().and_then(|offers| offers.get(&key));
            let taken = offers.and_then(|ids| ids.iter().copied().find(|id| self.own.remove(id)));
            return taken.unwrap_or_else(|| self.push(key, true));
        }
        let id = self.push(key.clone(), chooses);
        if !chooses {
            self.known.insert(key, id);
        } else if self.own.insert(id)
            && let Some(offers) = &mut self.offers
        {
            offers.entry(key).or_default().push(id);
        }
        id
    }

    pub fn bits(&self, id: Id) -> Option<u128> {
        if let Shape::Const(lane) = self[id].shape { lane.bits() } else { None }
    }

    /// Enough that paths which are the same in both functions have one condition, and that a loop
    /// with constant bounds comes to an end.
    fn simplified(&mut self, shape: &Shape, ty: &Ty, operands: &[Id]) -> Option<Id> {
        let is = |graph: &Self, id, op| matches!(graph[id].shape, Shape::Op(it) if it == Operation::from(op));
        match (shape, operands) {
            (Shape::Defined, &[a]) if self[a].is_sure => Some(TRUE),
            (Shape::Same | Shape::SameObject, &[a, b]) if a == b && !self[a].varies => Some(TRUE),
            (Shape::Settle | Shape::Op(Operation { op: Op::Freeze, .. }), &[a])
                if self[a].is_sure =>
            {
                Some(a)
            }
            (Shape::Op(Operation { op: Op::BitCast, .. }), &[a]) if self[a].ty == *ty => Some(a),
            (Shape::Join, [first, rest @ ..])
                if ty.lanes().is_some() && rest.iter().all(|it| it == first) =>
            {
                let shape @ Shape::Const(_) = self[*first].shape.clone() else { return None };
                Some(self.add(shape, ty, &[]))
            }
            (
                Shape::Op(Operation { op: op @ (Op::And | Op::Or), flags: Flags::NONE, .. }),
                &[a, b],
            ) if *ty == Ty::BOOL => {
                let (unit, zero) = if *op == Op::And { (TRUE, FALSE) } else { (FALSE, TRUE) };
                let are_opposite = |a, b| is(self, b, Op::Xor) && self[b].operands == [a, TRUE];
                match () {
                    () if a == unit => Some(b),
                    () if b == unit => Some(a),
                    () if !(self[a].is_sure && self[b].is_sure) => None,
                    () if a == b => Some(a),
                    () => ([a, b].contains(&zero) || are_opposite(a, b) || are_opposite(b, a))
                        .then_some(zero),
                }
            }
            (&Shape::Op(Operation { op: Op::ICmp, pred: Pred::EQ, .. }), &[a, b])
                if a == b && self[a].is_sure =>
            {
                Some(self.number(ty, 1))
            }
            (&Shape::Op(operation), _)
                if operation.op <= Op::ICmp
                    || matches!(operation.op, Op::Trunc | Op::ZExt | Op::SExt) =>
            {
                let int = |ty: &Ty| self.simple_type(ty).filter(|_| matches!(ty, Ty::Int(_)));
                let constant = |&id: &Id| Some(Const::new(int(&self[id].ty)?, self.bits(id)?));
                let constants = operands.iter().map(constant).collect::<Option<Vec<_>>>()?;
                let folded = Const::fold(operation, int(ty)?, &constants)?;
                Some(self.number(ty, folded.bits()))
            }
            _ => None,
        }
    }

    /// `bits` in every lane. Unless it is 0, the type is not wide.
    pub fn number(&mut self, ty: &Ty, bits: u128) -> Id {
        self.add(Shape::Const(Lane::Bits(bits)), ty, &[])
    }

    pub fn poison(&mut self, ty: &Ty) -> Id {
        self.add(Shape::Const(Lane::Poison), ty, &[])
    }

    pub fn op(&mut self, operation: impl Into<Operation>, ty: &Ty, operands: &[Id]) -> Id {
        self.add(Shape::Op(operation.into()), ty, operands)
    }

    /// A node of one bit.
    pub fn test(&mut self, shape: Shape, operands: &[Id]) -> Id {
        self.add(shape, &Ty::BOOL, operands)
    }

    /// A node of its one operand's type.
    pub fn wrap(&mut self, shape: Shape, operand: Id) -> Id {
        self.add(shape, &self[operand].ty.clone(), &[operand])
    }

    pub fn compare(&mut self, pred: Pred, a: Id, b: Id) -> Id {
        self.op(Operation::compare(pred, Flags::NONE), &Ty::BOOL, &[a, b])
    }

    pub fn and(&mut self, a: Id, b: Id) -> Id {
        self.op(Op::And, &Ty::BOOL, &[a, b])
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        self.op(Op::Or, &Ty::BOOL, &[a, b])
    }

    pub fn not(&mut self, a: Id) -> Id {
        self.op(Op::Xor, &Ty::BOOL, &[a, TRUE])
    }

    /// The check that another holds where a settled condition does.
    pub fn implies(&mut self, condition: Id, check: Id) -> Id {
        self.choose(&[(condition, check)], TRUE)
    }

    /// The value beside the first settled condition that holds.
    pub fn choose(&mut self, cases: &[(Id, Id)], mut otherwise: Id) -> Id {
        let mut operands = Vec::new();
        for &(condition, value) in cases.iter().filter(|it| it.0 != FALSE) {
            if condition == TRUE {
                otherwise = value;
                break;
            }
            operands.extend([condition, value]);
        }
        if operands.chunks(2).all(|case| case[1] == otherwise) {
            return otherwise;
        }
        operands.push(otherwise);
        self.add(Shape::Choose, &self[otherwise].ty.clone(), &operands)
    }

    /// The node for a test, if it has been made.
    pub fn find(&self, shape: Shape, operand: Id) -> Option<Id> {
        self.known.get(&(shape, Ty::BOOL, vec![operand])).copied()
    }

    /// A node with others in place of some that it is computed from. Nodes before `floor`, and those
    /// that choose, stay as they are.
    pub fn substitute(&mut self, id: Id, floor: Id, new: &mut FxHashMap<Id, Id>) -> Id {
        if let Some(&known) = new.get(&id) {
            return known;
        }
        if id < floor || self[id].chooses || self[id].operands.is_empty() {
            return id;
        }
        let Node { shape, ty, operands, .. } = self[id].clone();
        let operands: Vec<_> =
            operands.into_iter().map(|it| self.substitute(it, floor, new)).collect();
        let made = self.add(shape, &ty, &operands);
        new.insert(id, made);
        made
    }

    /// The source's choices, of those that it has yet to make, that these nodes are computed from.
    pub fn choices_under(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let Some(&floor) = self.own.iter().min() else { return vec![] };
        let mut under = self.below(roots, |id| id > floor);
        under.retain(|id| self.own.contains(id));
        under
    }

    /// Takes from the source the choices that these nodes are computed from.
    pub fn fix_choices(&mut self, roots: impl IntoIterator<Item = Id>) {
        for choice in self.choices_under(roots) {
            self.own.remove(&choice);
        }
    }

    /// An operation that has no formula. Each run of float arithmetic picks the bits of a NaN anew.
    /// Where that or any other choice has no formula either, the result depends on a number that each
    /// run may pick.
    pub fn opaque(&mut self, name: &str, flags: Flags, ty: &Ty, of: &[Id], leave: Leave) -> Id {
        let picks_nan = leave != Leave::None && matches!(ty.scalar(), Ty::Float(_));
        let mut of = of.to_vec();
        if leave == Leave::Any || leave == Leave::Nan && !picks_nan || flags.contains(Flags::NSZ) {
            let seed = self.add(Shape::Opaque(name.into(), Flags::NONE), &Ty::Int(64), &of);
            of.push(self.op(Op::Freeze, &Ty::Int(64), &[seed]));
        }
        let result = self.add(Shape::Opaque(name.into(), flags), ty, &of);
        if picks_nan { self.op(Op::Minimum, ty, &[result, result]) } else { result }
    }

    /// The nodes that these are computed from, themselves included, going on from those that are `open`.
    pub fn below(&self, roots: impl IntoIterator<Item = Id>, open: impl Fn(Id) -> bool) -> Vec<Id> {
        let mut seen = FxHashSet::default();
        let (mut found, mut next): (Vec<_>, _) =
            (roots.into_iter().filter(|&it| seen.insert(it)).collect(), 0);
        while let Some(&id) = found.get(next) {
            found.extend(self[id].operands.iter().filter(|&&it| open(id) && seen.insert(it)));
            next += 1;
        }
        found
    }
}
