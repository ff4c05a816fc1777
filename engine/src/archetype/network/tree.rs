//! Keeps tree links out of each other's way.
//!
//! Each link takes the first of its courses that clashes with the fewest links settled before it.
//! Sectors are coloured like a chequerboard and settle in the order of their colours, so a link
//! depends on only a few sectors, and never on the order in which they are asked for.

use std::sync::Arc;

use glam::{IVec3, Vec3Swizzles};

use super::corridor::{Corridor, DETOURS};
use super::graph::{Graph, Node};
use crate::archetype::Setting;
use crate::archetype::setting::SECTOR_CELLS;
use crate::grid::VoxelBox;
use crate::shape::Walkway;

/// Off the hub's level, links keep this many metres from the spine and its entry.
const SPINE_CLEARANCE: f64 = 6.5;

/// The pairs of courses that one sector may compare, and the pairs that making a course counts as.
/// Only a network too crowded to untangle runs out, and its later links take their first course.
const MAX_EFFORT: usize = 1200;
const COURSE_EFFORT: usize = 3;

/// The link from one node toward the hub.
pub(crate) struct Link {
    ends: [Node; 2],
    /// The other end of the node's loop.
    second: Option<Node>,
    detour: usize,
    walkway: Walkway,
}

pub(super) struct Tree<'a> {
    pub graph: &'a Graph,
    pub setting: &'a Setting,
}

impl<'a> Tree<'a> {
    /// The corridors of a node's link and of its loop.
    pub fn corridors(&self, node: &Node) -> [Option<Corridor<'a>>; 2] {
        let links = self.links(sector_of(node));
        let Some(link) = links.iter().find(|link| link.ends[0].cell == node.cell) else {
            return [None, None];
        };
        let second = link.second.map(|other| Corridor::loop_link(self.graph, &[*node, other]));
        [Some(Corridor::tree_link(self.graph, &link.ends, link.detour)), second]
    }

    /// Settles a sector, or else one that it waits for. Returns false if it was settled already.
    pub fn prepare(&self, sector: IVec3) -> bool {
        let is_missing = !self.setting.memos.links.has((self.setting.dice.bits(), sector));
        if is_missing && !self.earlier(sector).any(|other| self.prepare(other)) {
            self.links(sector);
        }
        is_missing
    }

    /// The neighbours that settle before a sector.
    fn earlier(&self, sector: IVec3) -> impl Iterator<Item = IVec3> {
        let color = |sector: IVec3| (sector & 1).dot(IVec3::new(1, 2, 4));
        let exists = |sector: IVec3| (0..self.graph.layers).contains(&(sector.z * SECTOR_CELLS));
        VoxelBox::around(sector, 1)
            .points()
            .filter(move |&other| exists(other) && color(other) < color(sector))
    }

    fn links(&self, sector: IVec3) -> Arc<Vec<Link>> {
        self.setting.memos.links.get((self.setting.dice.bits(), sector), |_| {
            let links = self.settle(sector);
            let bytes = links.iter().map(|link| size_of::<Link>() + link.walkway.bytes()).sum();
            (links, bytes)
        })
    }

    fn settle(&self, sector: IVec3) -> Vec<Link> {
        let earlier: Vec<_> = self.earlier(sector).map(|other| self.links(other)).collect();
        let mut effort = MAX_EFFORT;
        let (min, mut links) = (sector * SECTOR_CELLS, Vec::<Link>::new());
        for (node, [first, second]) in
            self.graph.links_in(VoxelBox { min, max: min + (SECTOR_CELLS - 1) })
        {
            let Some(ends) = first.map(|other| [node, other]) else { continue };
            let course = |detour: usize| Link {
                ends,
                second,
                detour,
                walkway: Corridor::tree_link(self.graph, &ends, detour).walkway(),
            };
            let mut best = (usize::MAX, None);
            for detour in 0..DETOURS {
                if best.0 == 0 || effort == 0 {
                    break;
                }
                let link = course(detour);
                let settled = earlier.iter().flat_map(|links| links.iter()).chain(&links);
                let rivals =
                    settled.filter(|other| link.walkway.is_near(&other.walkway)).take(effort);
                let (compared, clashes) = rivals.fold((0, 0), |(compared, clashes), other| {
                    (compared + 1, clashes + usize::from(link.walkway.clashes_with(&other.walkway)))
                });
                effort = effort.saturating_sub(compared + COURSE_EFFORT);
                let clashes = clashes
                    + usize::from(link.walkway.undermines(&link.walkway))
                    + usize::from(self.crosses_the_spine(&link.walkway));
                if clashes < best.0 {
                    best = (clashes, Some(link));
                }
            }
            links.push(best.1.unwrap_or_else(|| course(0)));
        }
        links
    }

    fn crosses_the_spine(&self, walkway: &Walkway) -> bool {
        walkway.feet().iter().any(|foot| {
            let above_hub = foot.z - self.graph.hub.floor.z;
            foot.xy().length_squared() < SPINE_CLEARANCE * SPINE_CLEARANCE
                && above_hub > -6.0
                && above_hub.abs() > 0.25
        })
    }
}

pub(super) fn sector_of(node: &Node) -> IVec3 {
    node.cell.div_euclid(IVec3::splat(SECTOR_CELLS))
}
