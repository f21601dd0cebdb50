//! A small graph of integer instructions, with what is known of its values.

use std::hash::{Hash, Hasher};

use ops::{Analysis, Const, Op, Operation, Type};
use smallvec::SmallVec;
use xxhash_rust::xxh3::Xxh3Default;

/// What a node comes to, or `None` for poison.
pub(crate) type Lane = Option<Const>;

/// Some of an expression's nodes, a bit for each.
pub(crate) type Nodes = u64;

pub(crate) fn members(mut nodes: Nodes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (nodes != 0).then(|| nodes.trailing_zeros() as usize);
        nodes &= nodes.wrapping_sub(1);
        at
    })
}

/// A value of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Any value of this type.
    Input(Type),
    /// A number.
    Const(Const),
    /// An instruction.
    Instruction(Instruction),
}

/// An operation on earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// What it does.
    pub operation: Operation,
    /// The type of its result.
    pub ty: Type,
    /// Whether something outside the expression uses it. The root is not said to be shared.
    pub is_shared: bool,
    operands: [u8; 3],
    count: u8,
}

impl Instruction {
    /// The places of its operands.
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.operands[..self.count.into()].iter().map(|&at| at.into())
    }

    pub(crate) fn operand(&self, index: usize) -> usize {
        self.operands[index].into()
    }

    pub(crate) fn renumbered(mut self, place: impl Fn(usize) -> usize) -> Instruction {
        let count = self.count.into();
        self.operands[..count].iter_mut().for_each(|at| *at = place((*at).into()) as u8);
        self
    }
}

impl Node {
    /// An instruction of at most three operands, which is not shared.
    pub fn instruction(operation: impl Into<Operation>, ty: Type, operands: &[usize]) -> Node {
        let (operation, count) = (operation.into(), operands.len() as u8);
        let operands = std::array::from_fn(|index| operands.get(index).map_or(0, |&at| at as u8));
        Node::Instruction(Instruction { operation, ty, is_shared: false, operands, count })
    }

    /// The type of its value.
    pub fn ty(&self) -> Type {
        match *self {
            Node::Input(ty) | Node::Instruction(Instruction { ty, .. }) => ty,
            Node::Const(constant) => constant.ty(),
        }
    }
}

/// What an analysis says of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    /// The node.
    pub node: usize,
    /// The question.
    pub analysis: Analysis,
    /// The answer.
    pub answer: Const,
}

/// At most 64 nodes, each after its operands. The last is the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expression {
    /// The nodes.
    pub nodes: Vec<Node>,
    /// What is known of them.
    pub bounds: Vec<Bound>,
}

/// One instruction on these operands. Undefined behaviour counts as poison.
#[inline]
pub(crate) fn apply(operation: Operation, ty: Type, operands: &[Lane]) -> Lane {
    match *operands {
        [condition, yes, no] if operation.op == Op::Select => {
            if condition?.is_true() {
                yes
            } else {
                no
            }
        }
        [a] => Const::fold(operation, ty, &[a?]),
        [a, b] => Const::fold(operation, ty, &[a?, b?]),
        [a, b, c] => Const::fold(operation, ty, &[a?, b?, c?]),
        _ => None,
    }
}

/// Works out the nodes from `first` on. The inputs keep the values that they have.
pub(crate) fn evaluate(nodes: &[Node], values: &mut [Lane], first: usize) {
    for (at, node) in nodes.iter().enumerate().skip(first) {
        values[at] = match node {
            Node::Input(_) => continue,
            Node::Const(constant) => Some(*constant),
            Node::Instruction(it) => {
                let operands = it.operands.map(|at| values[usize::from(at)]);
                apply(it.operation, it.ty, &operands[..it.count.into()])
            }
        };
    }
}

/// A hash that is the same on every run and machine.
pub(crate) fn digest(what: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    what.hash(&mut hasher);
    hasher.finish()
}

/// The nodes with their constants, widths, flags and uses left out.
pub(crate) fn outline(nodes: &[Node]) -> Vec<(Option<Operation>, [u8; 3])> {
    let outlined = |node: &Node| match node {
        Node::Input(_) => (None, [0; 3]),
        Node::Const(_) => (None, [1; 3]),
        Node::Instruction(it) => {
            (Some(Operation { flags: ops::Flags::NONE, ..it.operation }), it.operands)
        }
    };
    nodes.iter().map(outlined).collect()
}

impl Expression {
    /// Adds a node, and gives its place.
    pub fn push(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// The place of the root.
    pub fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The instructions, each beside its place.
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = (usize, &Instruction)> {
        self.nodes.iter().enumerate().filter_map(|(at, node)| match node {
            Node::Instruction(instruction) => Some((at, instruction)),
            _ => None,
        })
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.nodes.len()).filter(|&at| matches!(self.nodes[at], Node::Input(_)))
    }

    pub(crate) fn bounds_of(&self, node: usize) -> impl Iterator<Item = &Bound> {
        self.bounds.iter().filter(move |bound| bound.node == node)
    }

    /// For each node, itself and all that it is computed from.
    pub(crate) fn reach(&self) -> SmallVec<[Nodes; 16]> {
        let mut reach: SmallVec<_> = (0..self.nodes.len()).map(|at| 1 << at).collect();
        for (at, instruction) in self.instructions() {
            reach[at] |= instruction.operands().fold(0, |all, operand| all | reach[operand]);
        }
        reach
    }

    /// What `root` computes by the instructions in `kept`. The others become inputs, and only
    /// inputs keep their bounds.
    pub(crate) fn part(&self, root: usize, kept: Nodes) -> Expression {
        let (mut part, mut places) = (Expression::default(), [None; 64]);
        part.nodes.reserve(12);
        self.copy(root, kept, &mut part, &mut places);
        let is_inside = |at: usize| kept >> at & 1 != 0 && places[at].is_some();
        let outside = self.instructions().filter(|&(at, _)| !is_inside(at));
        for place in outside.flat_map(|(_, user)| user.operands()).filter_map(|at| places[at]) {
            if let Node::Instruction(used) = &mut part.nodes[usize::from(place)] {
                used.is_shared = true;
            }
        }
        if let Some(Node::Instruction(root)) = part.nodes.last_mut() {
            root.is_shared = false;
        }
        part
    }

    fn copy(&self, at: usize, kept: Nodes, part: &mut Expression, places: &mut [Option<u8>]) {
        let node = match self.nodes[at] {
            _ if places[at].is_some() => return,
            Node::Instruction(instruction) if kept >> at & 1 != 0 => {
                instruction.operands().for_each(|operand| self.copy(operand, kept, part, places));
                Node::Instruction(instruction.renumbered(|at| places[at].unwrap_or(0).into()))
            }
            constant @ Node::Const(_) => constant,
            other => {
                let node = part.nodes.len();
                part.bounds.extend(self.bounds_of(at).map(|&bound| Bound { node, ..bound }));
                Node::Input(other.ty())
            }
        };
        places[at] = Some(part.push(node) as u8);
    }
}
