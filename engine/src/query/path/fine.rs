//! Finds the nodes along a chain of patches, a few patches ahead at a time.

use glam::IVec3;

use super::frontier::{Frontier, Visit};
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
    nodes: Frontier<Node>,
    moves: Vec<Node>,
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
        if self.nodes.len() == 0 {
            self.offer(start, None, 0.0, goal);
        }
        loop {
            let number = self.nodes.best().expect("linked patches have a way between them");
            let Visit { stop: node, length, .. } = self.nodes[number];
            if node.point == goal.point {
                let mut way: Vec<_> = self.nodes.way_to_root(Some(number)).collect();
                way.reverse();
                self.nodes.clear();
                return Ok(way);
            }
            map.surfaces
                .spend(usize::from((number as usize).is_multiple_of(NODES_PER_MICROSECOND)))?;
            let mut moves = std::mem::take(&mut self.moves);
            map.moves(node.point, &mut moves)?;
            self.nodes.settle_best();
            for &next in moves.iter().filter(|next| hull.contains(next.point)) {
                let stride = (next.place - node.place).as_vec3().length();
                self.offer(next, Some(number), length + stride, goal);
            }
            self.moves = moves;
        }
    }

    fn offer(&mut self, node: Node, parent: Option<u32>, length: f32, goal: Node) {
        if let Some(number) = self.nodes.offer(node.point, node, parent, length) {
            let left = (goal.place - node.place).as_vec3().length();
            self.nodes.enqueue(number, length + HASTE * left);
        }
    }
}
