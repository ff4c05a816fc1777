//! Keeps tree links out of each other's way.
//!
//! Each link takes the first of its courses that clashes with the fewest links settled before it.
//! Sectors are coloured like a chequerboard and settle in the order of their colours, so a link
//! depends on only a few sectors, and never on the order in which they are asked for.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::IVec3;

use super::corridor::{Corridor, DETOURS};
use super::graph::{Graph, Node};
use crate::density::memo::Memo;
use crate::density::shape::Walkway;
use crate::generate::setting::{SECTOR_CELLS, Setting};
use crate::lattice::grid::VoxelBox;

/// Off the hub's level, links keep this many metres from the spine and its entry.
const SPINE_CLEARANCE: f64 = 6.5;

/// The pairs of courses that one sector may compare, and the pairs that making a course counts as.
/// Only a network too crowded to untangle runs out, and its later links take their first course.
const MAX_EFFORT: usize = 1200;
const COURSE_EFFORT: usize = 3;
/// The effort of one call of [`Tree::prepare`].
const SLICE_EFFORT: usize = 100;
/// About what a link takes, with its walkway.
const LINK_BYTES: usize = 2048;

/// The link from one node toward the hub.
struct Link {
    ends: [Node; 2],
    /// The other end of the node's loop.
    second: Option<Node>,
    detour: usize,
    walkway: Walkway,
}

/// Sectors, by their network and their index in it.
pub(crate) type LinkMemo = Memo<(u64, IVec3), Sector, 8>;

/// A sector's links, or the work on them so far.
pub(crate) struct Sector {
    links: OnceLock<Vec<Link>>,
    draft: Mutex<Draft>,
}

struct Draft {
    /// The two ends of each link still to settle and its node's loop, the next one last.
    waiting: Vec<([Node; 2], Option<Node>)>,
    settled: Vec<Link>,
    /// Of the next: the courses tried, and the best with its clashes.
    tried: usize,
    best: Option<(usize, Link)>,
    effort: usize,
}

pub(super) struct Tree<'a> {
    pub graph: &'a Graph,
    pub setting: &'a Setting,
    pub memo: &'a LinkMemo,
}

impl Sector {
    /// None until it is settled.
    fn links(&self) -> &[Link] {
        self.links.get().map_or(&[], Vec::as_slice)
    }
}

impl<'a> Tree<'a> {
    /// The corridors of a node's link and of its loop.
    pub fn corridors(&self, node: &Node) -> [Option<Corridor<'a>>; 2] {
        let sector = self.settled(sector_of(node));
        let Some(link) = sector.links().iter().find(|link| link.ends[0].cell == node.cell) else {
            return [None, None];
        };
        let second = link.second.map(|other| Corridor::loop_link(self.graph, &[*node, other]));
        [Some(Corridor::tree_link(self.graph, &link.ends, link.detour)), second]
    }

    /// Works on a sector, or else on one that it waits for. Returns false if it was settled already.
    pub fn prepare(&self, index: IVec3) -> bool {
        let sector = self.sector(index);
        let is_unsettled = sector.links.get().is_none();
        if is_unsettled && !self.earlier(index).any(|other| self.prepare(other)) {
            self.settle(index, &sector, SLICE_EFFORT);
        }
        is_unsettled
    }

    /// The neighbours that settle before a sector.
    fn earlier(&self, sector: IVec3) -> impl Iterator<Item = IVec3> {
        let color = |sector: IVec3| (sector & 1).dot(IVec3::new(1, 2, 4));
        let exists = |sector: IVec3| (0..self.graph.layers).contains(&(sector.z * SECTOR_CELLS));
        VoxelBox::around(sector, 1)
            .points()
            .filter(move |&other| exists(other) && color(other) < color(sector))
    }

    fn sector(&self, index: IVec3) -> Arc<Sector> {
        self.memo.get((self.setting.dice.bits(), index), |_| {
            let min = index * SECTOR_CELLS;
            let nodes = self
                .graph
                .links_in(VoxelBox { min, max: min + (SECTOR_CELLS - 1) })
                .into_iter()
                .rev();
            let waiting: Vec<_> = nodes
                .filter_map(|(node, [first, second])| Some(([node, first?], second)))
                .collect();
            let bytes = LINK_BYTES * waiting.len();
            let draft =
                Draft { waiting, settled: Vec::new(), tried: 0, best: None, effort: MAX_EFFORT };
            (Sector { links: OnceLock::new(), draft: Mutex::new(draft) }, bytes)
        })
    }

    fn settled(&self, index: IVec3) -> Arc<Sector> {
        let sector = self.sector(index);
        if sector.links.get().is_none() {
            self.settle(index, &sector, usize::MAX);
        }
        sector
    }

    /// Goes on until the sector is settled, or until about `slice` effort is spent.
    fn settle(&self, index: IVec3, sector: &Sector, slice: usize) {
        let earlier: Vec<_> = self.earlier(index).map(|other| self.settled(other)).collect();
        let mut draft = sector.draft.lock().unwrap_or_else(PoisonError::into_inner);
        let mut spent = 0;
        while let Some(&(ends, second)) = draft.waiting.last() {
            if spent >= slice {
                return;
            }
            let course = |detour: usize| Link {
                ends,
                second,
                detour,
                walkway: Corridor::tree_link(self.graph, &ends, detour).walkway(),
            };
            let is_clear = matches!(draft.best, Some((0, _)));
            if is_clear || draft.tried == DETOURS || draft.effort == 0 {
                let link = draft.best.take().map_or_else(|| course(0), |(_, link)| link);
                draft.settled.push(link);
                draft.waiting.pop();
                draft.tried = 0;
                continue;
            }
            let link = course(draft.tried);
            let settled = earlier.iter().flat_map(|sector| sector.links()).chain(&draft.settled);
            let rivals =
                settled.filter(|other| link.walkway.is_near(&other.walkway)).take(draft.effort);
            let (compared, clashes) = rivals.fold((0, 0), |(compared, clashes), other| {
                (compared + 1, clashes + usize::from(link.walkway.clashes_with(&other.walkway)))
            });
            let clashes = clashes
                + usize::from(link.walkway.undermines(&link.walkway))
                + usize::from(self.crosses_the_spine(&link.walkway));
            spent += compared + COURSE_EFFORT;
            (draft.effort, draft.tried) =
                (draft.effort.saturating_sub(compared + COURSE_EFFORT), draft.tried + 1);
            if draft.best.as_ref().is_none_or(|best| clashes < best.0) {
                draft.best = Some((clashes, link));
            }
        }
        draft.waiting = Vec::new();
        sector.links.get_or_init(|| std::mem::take(&mut draft.settled));
    }

    fn crosses_the_spine(&self, walkway: &Walkway) -> bool {
        walkway.nears_the_axis(SPINE_CLEARANCE, |z| {
            let above_hub = z - self.graph.hub.floor.z;
            above_hub > -6.0 && above_hub.abs() > 0.25
        })
    }
}

pub(super) fn sector_of(node: &Node) -> IVec3 {
    node.cell.div_euclid(IVec3::splat(SECTOR_CELLS))
}
