//! Keeps tree links out of each other's way.
//!
//! Each link takes the first of its courses that clashes with the fewest links settled before it. With
//! `tunnel_reroute`, one whose courses all clash tries those to other nodes.
//! Sectors are coloured like a chequerboard and settle in the order of their colours, so a link
//! never depends on the order in which sectors are asked for.
//!
//! Through its neighbours a sector depends on up to some 230 others. Forgetting one of those too soon
//! would mean settling its own neighbours again, and theirs, so a settled link is kept small. Its
//! walkway is large, but can be made again from the link alone.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::IVec3;

use super::corridor::{Corridor, DETOURS};
use super::graph::{Graph, Node};
use crate::density::memo::Memo;
use crate::density::shape::Walkway;
use crate::generate::setting::SECTOR_CELLS;
use crate::lattice::extent::Extent;
use crate::lattice::grid::VoxelBox;

/// Off the hub's level, links keep this many metres from the spine and its entry.
const SPINE_CLEARANCE: f64 = 6.5;

/// The pairs of courses that one sector may compare, and the pairs that making a course counts as.
/// Only a network too crowded to untangle runs out, and its later links take their first course.
/// `tunnel_reroute` doubles it.
const MAX_EFFORT: usize = 1200;
const COURSE_EFFORT: usize = 3;
/// The effort of one call of [`Tree::prepare`].
const SLICE_EFFORT: usize = 100;

/// What the networks of a plan keep, by their slots.
#[derive(Default)]
pub(crate) struct LinkMemo {
    sectors: Memo<(usize, IVec3), Sector, 8>,
    /// By the cell that the link leaves.
    walkways: Memo<(usize, IVec3), Walkway, 2>,
}

/// The cells of a node, and of the other ends of its link and of its loop.
#[derive(Clone, Copy)]
struct Ends {
    from: IVec3,
    to: IVec3,
    loop_to: Option<IVec3>,
}

/// The link from one node toward the hub.
#[derive(Clone, Copy)]
struct Link {
    ends: Ends,
    detour: usize,
    envelope: Extent,
}

/// A sector's links, or the work on them so far.
#[derive(Default)]
struct Sector {
    links: OnceLock<Vec<Link>>,
    draft: Mutex<Option<Box<Draft>>>,
}

struct Draft {
    /// The neighbours that settle first: those still to wait for with the next one last, and the rest.
    awaited: Vec<IVec3>,
    earlier: Vec<Arc<Sector>>,
    /// The links still to settle, the next one last.
    waiting: Vec<Ends>,
    settled: Vec<Link>,
    /// Of the next: the courses begun, the one being compared, and the best.
    tried: usize,
    /// The other cells that it may yet try to reach, the next one last. `None` until it needs one.
    spare_ends: Option<Vec<IVec3>>,
    trial: Option<Course>,
    best: Option<Course>,
    effort: usize,
}

/// One way that a link might go.
struct Course {
    link: Link,
    walkway: Walkway,
    /// The settled links near it that it is yet to be compared with.
    rivals: Vec<Link>,
    clashes: usize,
}

pub(super) struct Tree<'a> {
    pub graph: &'a Graph,
    pub slot: usize,
    pub memo: &'a LinkMemo,
}

impl Sector {
    /// None until it is settled.
    fn links(&self) -> &[Link] {
        self.links.get().map_or(&[], Vec::as_slice)
    }

    fn is_settled(&self) -> bool {
        self.links.get().is_some()
    }
}

impl<'a> Tree<'a> {
    /// The corridors of a node's link and of its loop, each after the node at its other end.
    pub fn corridors(&self, node: &Node) -> [Option<(Node, Corridor<'a>)>; 2] {
        let (Some(Link { ends, detour, .. }), graph) = (self.link(node), self.graph) else {
            return [None, None];
        };
        let (to, loop_to) =
            (graph.link_end(ends.to), ends.loop_to.map(|cell| graph.link_end(cell)));
        [
            Some((to, Corridor::tree_link(graph, &[*node, to], detour))),
            loop_to.map(|to| (to, Corridor::loop_link(graph, &[*node, to]))),
        ]
    }

    /// The other end of a node's link.
    pub fn parent(&self, node: &Node) -> Option<Node> {
        self.link(node).map(|link| self.graph.link_end(link.ends.to))
    }

    fn link(&self, node: &Node) -> Option<Link> {
        let index = sector_of(node);
        let sector = self.sector(index);
        while !sector.is_settled() {
            self.advance(index, &sector);
        }
        sector.links().iter().find(|link| link.ends.from == node.cell).copied()
    }

    /// Works on a sector, or else on one that it waits for. Returns false if it was settled already.
    pub fn prepare(&self, index: IVec3) -> bool {
        let sector = self.sector(index);
        let is_unsettled = !sector.is_settled();
        if is_unsettled {
            self.advance(index, &sector);
        }
        is_unsettled
    }

    fn sector(&self, index: IVec3) -> Arc<Sector> {
        let most_links = SECTOR_CELLS.pow(2) * SECTOR_CELLS.min(self.graph.layers);
        let bytes = most_links as usize * size_of::<Link>();
        self.memo.sectors.get((self.slot, index), |_| (Sector::default(), bytes))
    }

    /// Does one slice, of the sector or of one that it waits for.
    fn advance(&self, index: IVec3, sector: &Sector) {
        let mut guard = sector.draft.lock().unwrap_or_else(PoisonError::into_inner);
        if sector.is_settled() {
            return;
        }
        let Some(draft) = &mut *guard else {
            return *guard = Some(self.begin(index).into());
        };
        while let Some(&other) = draft.awaited.last() {
            let neighbor = self.sector(other);
            if !neighbor.is_settled() {
                drop(guard);
                return self.advance(other, &neighbor);
            }
            draft.awaited.pop();
            draft.earlier.push(neighbor);
        }
        let mut spent = 0;
        while let Some(&ends) = draft.waiting.last() {
            if spent >= SLICE_EFFORT {
                return;
            }
            spent += self.step(draft, ends);
        }
        sector.links.get_or_init(|| std::mem::take(&mut draft.settled));
        *guard = None;
    }

    fn begin(&self, index: IVec3) -> Draft {
        let min = index * SECTOR_CELLS;
        let nodes = self.graph.links_in(VoxelBox { min, max: min + (SECTOR_CELLS - 1) });
        let ends = |(node, [first, second]): (Node, [Option<Node>; 2])| {
            Some(Ends { from: node.cell, to: first?.cell, loop_to: second.map(|node| node.cell) })
        };
        let waiting: Vec<_> = nodes.into_iter().rev().filter_map(ends).collect();

        let color = |sector: IVec3| (sector & 1).dot(IVec3::new(1, 2, 4));
        let exists = |sector: IVec3| (0..self.graph.layers).contains(&(sector.z * SECTOR_CELLS));
        let mut awaited: Vec<_> = (VoxelBox::around(index, 1).points())
            .filter(|&other| !waiting.is_empty() && exists(other) && color(other) < color(index))
            .collect();
        awaited.reverse();
        Draft {
            awaited,
            earlier: Vec::new(),
            settled: Vec::with_capacity(waiting.len()),
            waiting,
            tried: 0,
            spare_ends: None,
            trial: None,
            best: None,
            effort: MAX_EFFORT << usize::from(self.graph.keys.tunnel_reroute),
        }
    }

    /// Does one thing toward settling the next link, and returns the effort that it took.
    fn step(&self, draft: &mut Draft, ends: Ends) -> usize {
        let fewest_clashes = draft.best.as_ref().map_or(usize::MAX, |best| best.clashes);
        if let Some(trial) = &mut draft.trial {
            if trial.clashes >= fewest_clashes {
                draft.trial = None;
            } else if let Some(rival) = trial.rivals.pop() {
                let (walkway, effort) = self.walkway_of(&rival);
                trial.clashes += usize::from(trial.walkway.clashes_with(&walkway));
                return effort + 1;
            } else {
                draft.best = draft.trial.take();
            }
            return 0;
        }
        let goes_on = fewest_clashes > 0 && draft.effort > 0;
        if goes_on && draft.tried == DETOURS && self.graph.keys.tunnel_reroute {
            let spares =
                draft.spare_ends.get_or_insert_with(|| self.graph.spare_ends(ends.from, ends.to));
            if let Some((to, next)) = spares.pop().zip(draft.waiting.last_mut()) {
                *next = Ends { to, loop_to: ends.loop_to.filter(|&cell| cell != to), ..ends };
                draft.tried = 0;
                return COURSE_EFFORT;
            }
        }
        if goes_on && draft.tried < DETOURS {
            let mut trial = self.course(ends, draft.tried);
            let settled = draft.earlier.iter().map(|sector| sector.links());
            let near = (settled.chain([&*draft.settled]).flatten())
                .filter(|other| trial.link.envelope.overlaps(other.envelope));
            trial.rivals = near.take(draft.effort).copied().collect();
            trial.clashes = usize::from(trial.walkway.undermines(&trial.walkway))
                + usize::from(self.crosses_the_spine(&trial.walkway));
            draft.effort = draft.effort.saturating_sub(trial.rivals.len() + COURSE_EFFORT);
            draft.tried += 1;
            draft.trial = Some(trial);
        } else {
            let best = draft.best.take().unwrap_or_else(|| self.course(ends, 0));
            let (bytes, mut walkway) = (best.walkway.bytes(), Some(best.walkway));
            let keep = |_| (walkway.take().expect("one key is made once"), bytes);
            self.memo.walkways.get((self.slot, ends.from), keep);
            draft.settled.push(best.link);
            draft.waiting.pop();
            (draft.tried, draft.spare_ends) = (0, None);
        }
        COURSE_EFFORT
    }

    fn course(&self, ends: Ends, detour: usize) -> Course {
        let nodes = [ends.from, ends.to].map(|cell| self.graph.link_end(cell));
        let walkway = Corridor::tree_link(self.graph, &nodes, detour).walkway();
        let link = Link { ends, detour, envelope: walkway.envelope };
        Course { link, walkway, rivals: Vec::new(), clashes: 0 }
    }

    /// With the effort of making it again, if it was forgotten.
    fn walkway_of(&self, link: &Link) -> (Arc<Walkway>, usize) {
        let mut effort = 0;
        let walkway = self.memo.walkways.get((self.slot, link.ends.from), |_| {
            effort = COURSE_EFFORT;
            let walkway = self.course(link.ends, link.detour).walkway;
            let bytes = walkway.bytes();
            (walkway, bytes)
        });
        (walkway, effort)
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
