//! Snaps the ends of a path to places where its mover can be.

use glam::{DVec3, IVec2, IVec3};

use super::coarse::{Aim, Tree};
use super::line::below;
use super::map::{Direction, Map, Node};
use crate::query::surface::Sliced;

/// An end snaps to a place at most this many metres away.
pub(super) const SNAP_RANGE: f64 = 2.0;
/// Any node that is within this many voxels of being the nearest will do, since the nearest may be a bump
/// that leads nowhere.
const LEEWAY: f64 = 1.5;

/// One end of a path.
pub(super) struct End {
    /// What was asked for, in voxels.
    pub place: DVec3,
    /// The patches that it may be in, nearest first, each with its nearest node.
    pub choices: Vec<(IVec3, Node)>,
}

impl End {
    /// From metres. It has no choices if no place is near.
    pub fn new(map: &mut Map, at: DVec3) -> Sliced<Self> {
        map.surfaces.spend(5)?;
        let (place, range) =
            (map.to_place(at), SNAP_RANGE / map.surfaces.snapshot.scale().voxel_size());
        let mut nodes = nodes_within(map, place, range.min(2.0 * LEEWAY))?;
        if nodes.first().is_none_or(|&(distance, _)| distance > LEEWAY) {
            nodes = nodes_within(map, place, range)?;
        }
        let mut choices: Vec<(IVec3, Node)> = Vec::new();
        for &(_, node) in nodes.iter().take_while(|(distance, _)| *distance <= nodes[0].0 + LEEWAY)
        {
            let patch = map.patch_of(node.point)?.expect("it is a node");
            // One that is apart from the nearest may be behind a wall.
            let is_beside = node.place.distance(nodes[0].1.place) <= LEEWAY;
            if is_beside && choices.iter().all(|&(known, _)| known != patch) {
                choices.push((patch, node));
            }
        }
        Ok(Self { place, choices })
    }

    pub fn node_in(&self, patch: IVec3) -> Option<Node> {
        self.choices.iter().find(|&&(own, _)| own == patch).map(|&(_, node)| node)
    }

    pub fn patches(&self) -> impl Iterator<Item = IVec3> {
        self.choices.iter().map(|&(patch, _)| patch)
    }
}

/// Nearest first, each after its distance. All are in voxels.
pub(super) fn nodes_within(map: &mut Map, place: DVec3, range: f64) -> Sliced<Vec<(f64, Node)>> {
    let (min, max, mut nodes) = (below(place - range) + 1, below(place + range), Vec::new());
    for column in (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y))) {
        map.each_node(column, [min.z, max.z + 1], |node| {
            let distance = node.place.distance(place);
            nodes.extend((distance <= range).then_some((distance, node)));
        })?;
    }
    nodes.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(nodes)
}

impl Map {
    /// Whether a path can begin or end at a point in metres.
    pub(in crate::query) fn has_place_near(&mut self, at: DVec3) -> Sliced<bool> {
        self.tidy();
        Ok(!End::new(self, at)?.choices.is_empty())
    }

    /// In metres: the nearest place within `range` that leads somewhere, unlike the top of a boulder.
    pub(in crate::query) fn roomy_place_near(
        &mut self,
        at: DVec3,
        range: f64,
    ) -> Sliced<Option<DVec3>> {
        /// The patches that it must lead to.
        const ROOMY: usize = 12;
        let (center, size) = (self.to_place(at), self.surfaces.snapshot.scale().voxel_size());
        let mut cramped = Vec::new();
        for range in [range.min(0.5), range] {
            for (_, node) in nodes_within(self, center, range / size)? {
                let Some(patch) =
                    self.patch_of(node.point)?.filter(|patch| !cramped.contains(patch))
                else {
                    continue;
                };
                let aim = Aim { target: center, center, radius: f64::INFINITY };
                let mut tree = Tree::new(Direction::Forth, [patch].into_iter(), aim);
                while tree.len() < ROOMY && tree.advance(self)?.is_some() {}
                if tree.len() >= ROOMY {
                    return Ok(Some(self.to_metres(node.place)));
                }
                cramped.push(patch);
            }
        }
        Ok(None)
    }
}
