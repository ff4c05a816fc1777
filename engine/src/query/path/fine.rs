//! Finds the nodes along a chain of patches, a few patches ahead at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use ahash::AHashMap;
use glam::IVec3;

use super::map::{Map, Node};
use crate::lattice::grid::VoxelBox;
use crate::query::surface::Sliced;
use crate::world::edits::BRICK_EDGE;

/// Each leg aims this many patches further than the last.
const STAGE: usize = 3;
/// The distance that is left counts this many times. That outweighs the lattice's bias, so a leg over open
/// ground looks at little more than a line.
const HASTE: f32 = 1.15;
/// The nodes that take about a microsecond.
const NODES_PER_MICROSECOND: usize = 2;

/// A way from one node to another, as far as it has been found.
pub(super) struct Trail {
    /// The patches that it follows. The goal stands for the last.
    chain: Vec<IVec3>,
    /// The patch that its last leg reached, by its place in the chain.
    reached: usize,
    /// What is kept for good, and the rest of the last leg.
    nodes: Vec<Node>,
    ahead: Vec<Node>,
    leg: Leg,
}

#[derive(Default)]
struct Leg {
    visits: Vec<Visit>,
    numbers: AHashMap<IVec3, u32>,
    open: BinaryHeap<Reverse<(u32, u32)>>,
    moves: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Visit {
    node: Node,
    /// The number of the visit before it, and the voxels from the first.
    parent: u32,
    length: f32,
    is_settled: bool,
}

impl Trail {
    /// `start` must be in the chain's first patch, and `goal` in its last.
    pub fn new(start: Node, mut chain: Vec<IVec3>, goal: IVec3) -> Self {
        chain.pop();
        chain.push(goal);
        Self { chain, reached: 0, nodes: Vec::new(), ahead: vec![start], leg: Leg::default() }
    }

    /// Returns the nodes from the start to the goal.
    pub fn finish(&mut self, map: &mut Map) -> Sliced<Vec<Node>> {
        loop {
            let next = (self.reached + STAGE).min(self.chain.len() - 1);
            // The last leg and the patches after it hold a way, so the search need not leave them.
            let known = self
                .ahead
                .iter()
                .map(|node| node.point)
                .chain(self.chain[self.reached..=next].iter().copied());
            let hull = known.fold(VoxelBox::EMPTY, |hull, point| {
                hull.union(VoxelBox::around(point, BRICK_EDGE))
            });
            let goal = map.node(self.chain[next])?;
            self.ahead = self.leg.find(map, self.ahead[0], goal, hull)?;
            if next == self.chain.len() - 1 {
                self.nodes.append(&mut self.ahead);
                return Ok(std::mem::take(&mut self.nodes));
            }
            // Its end bends toward the middle of a patch, so the next leg begins well before that.
            if self.reached > 0 {
                self.nodes.extend(self.ahead.drain(..self.ahead.len() / 2));
            }
            self.reached = next;
        }
    }
}

impl Leg {
    /// After a pause it must be asked the same.
    fn find(
        &mut self,
        map: &mut Map,
        start: Node,
        goal: Node,
        hull: VoxelBox,
    ) -> Sliced<Vec<Node>> {
        if self.visits.is_empty() {
            self.offer(start, 0, 0.0, goal);
        }
        loop {
            let &Reverse((_, number)) =
                self.open.peek().expect("linked patches have a way between them");
            let Visit { node, length, is_settled, .. } = self.visits[number as usize];
            if node.point == goal.point {
                return Ok(self.take_way(number));
            }
            if is_settled {
                self.open.pop();
                continue;
            }
            map.surfaces
                .spend(usize::from((number as usize).is_multiple_of(NODES_PER_MICROSECOND)))?;
            let mut moves = std::mem::take(&mut self.moves);
            map.moves(node.point, &mut moves)?;
            self.open.pop();
            self.visits[number as usize].is_settled = true;
            for &next in moves.iter().filter(|next| hull.contains(next.point)) {
                self.offer(
                    next,
                    number,
                    length + (next.place - node.place).as_vec3().length(),
                    goal,
                );
            }
            self.moves = moves;
        }
    }

    fn offer(&mut self, node: Node, parent: u32, length: f32, goal: Node) {
        let number = match self.numbers.entry(node.point) {
            Entry::Vacant(vacant) => *vacant.insert(self.visits.len() as u32),
            Entry::Occupied(known) => *known.get(),
        };
        let visit = Visit { node, parent, length, is_settled: false };
        match self.visits.get_mut(number as usize) {
            None => self.visits.push(visit),
            Some(known) if !known.is_settled && length < known.length => *known = visit,
            Some(_) => return,
        }
        let promise = length + HASTE * (goal.place - node.place).as_vec3().length();
        self.open.push(Reverse((promise.to_bits(), number)));
    }

    fn take_way(&mut self, last: u32) -> Vec<Node> {
        let before = |&number: &u32| (number > 0).then(|| self.visits[number as usize].parent);
        let mut way: Vec<_> = std::iter::successors(Some(last), before)
            .map(|number| self.visits[number as usize].node)
            .collect();
        way.reverse();
        self.visits.clear();
        self.numbers.clear();
        self.open.clear();
        way
    }
}
