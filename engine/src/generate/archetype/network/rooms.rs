//! A graph's nodes and links, as queries list them.

use glam::DVec3;

use super::graph::{Graph, Node};
use crate::density::Bend;
use crate::generate::terrain::PlannedRoom;
use crate::lattice::grid::{VoxelBox, line_length};

impl Graph {
    /// Those whose floors may be in a box. `courses` gives the other end of, and the floors along, a node's link and its loop.
    pub(in crate::generate::archetype) fn rooms(
        &self,
        bend: &Bend,
        [min, max]: [DVec3; 2],
        courses: impl Fn(&Node) -> [Option<(Node, Vec<DVec3>)>; 2],
    ) -> impl Iterator<Item = PlannedRoom> {
        let (min, max) = (min - bend.limits(), max + bend.limits());
        let cells = VoxelBox {
            min: self.cell_at(min).with_z(0),
            max: self.cell_at(max).with_z(self.layers - 1),
        };
        let nodes = cells.points().filter_map(|cell| self.node(cell)).map(|node| (node, true));
        let nodes = nodes.chain([(self.hub, false)]);
        nodes
            .filter(move |(node, _)| node.floor.cmpge(min).all() && node.floor.cmple(max).all())
            .map(move |(node, has_links)| {
                let link = |(other, floors): (Node, Vec<DVec3>)| {
                    (other.dice.of("id").bits(), line_length(&floors))
                };
                let links =
                    has_links.then(|| courses(&node).into_iter().flatten().map(link).collect());
                PlannedRoom {
                    id: node.dice.of("id").bits(),
                    floor: bend.place(node.floor),
                    radius: node.radius,
                    links: links.unwrap_or_default(),
                }
            })
    }
}
