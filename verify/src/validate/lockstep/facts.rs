//! What is known at each point of a function, since the source would have had undefined behaviour
//! or gone elsewhere otherwise. The facts form a tree, and a point knows those on its way to the root.

use rustc_hash::FxHashMap;

use crate::validate::graph::Id;

/// A place in the tree. The default is its root, where nothing is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scope(usize);

struct Fact {
    node: Id,
    parent: Scope,
    depth: usize,
    /// An ancestor, so placed that any other is a few such steps away.
    skip: Scope,
}

pub struct Facts {
    facts: Vec<Fact>,
    places: FxHashMap<Id, Vec<Scope>>,
}

impl Default for Facts {
    fn default() -> Facts {
        let root =
            Fact { node: crate::validate::graph::TRUE, parent: Scope(0), depth: 0, skip: Scope(0) };
        Facts { facts: vec![root], places: FxHashMap::default() }
    }
}

impl Facts {
    pub fn add(&mut self, parent: Scope, node: Id) -> Scope {
        if self.knows(parent, node) {
            return parent;
        }
        let [near, middle] = [parent, self.facts[parent.0].skip].map(|it| &self.facts[it.0]);
        let is_even = near.depth - middle.depth == middle.depth - self.facts[middle.skip.0].depth;
        let (scope, skip) = (Scope(self.facts.len()), if is_even { middle.skip } else { parent });
        self.facts.push(Fact { node, parent, depth: near.depth + 1, skip });
        self.places.entry(node).or_default().push(scope);
        scope
    }

    /// Whether all that is known at `outer` is known at `inner`.
    pub fn encloses(&self, outer: Scope, mut inner: Scope) -> bool {
        let depth = self.facts[outer.0].depth;
        while self.facts[inner.0].depth > depth {
            let Fact { skip, parent, .. } = self.facts[inner.0];
            inner = if self.facts[skip.0].depth >= depth { skip } else { parent };
        }
        inner == outer
    }

    pub fn knows(&self, scope: Scope, node: Id) -> bool {
        self.places
            .get(&node)
            .is_some_and(|places| places.iter().rev().any(|&it| self.encloses(it, scope)))
    }

    /// What is known at a point, the latest first.
    pub fn at(&self, scope: Scope) -> impl Iterator<Item = Id> {
        let scopes = std::iter::successors(Some(scope), |it| Some(self.facts[it.0].parent));
        scopes.take_while(|it| it.0 != 0).map(|it| self.facts[it.0].node)
    }
}
