//! `tunnel_network` and `underwater`: rooms and corridors, bent, roughened and riddled with worms.

mod corridor;
mod graph;
mod ops;
mod patch;
mod rooms;
mod tree;
mod worms;

use std::sync::Arc;

use glam::{DVec3, IVec3};

use crate::density::noise::Roughness;
use crate::density::shape::{Blending, ShapeSet, Union, subdivide};
use crate::density::{Bend, Patch, Region};
use crate::generate::setting::{SECTOR_CELLS, Setting};
use crate::generate::spec::Network;
use crate::generate::terrain::{Overlay, PlannedRoom, Terrain};
use crate::lattice::grid::{REACH, VoxelBox};
use corridor::Hazards;
pub(super) use graph::{Graph, Node};
use ops::{FADE, Ops};
use patch::{CALM, FEATURE_BLEND, NetworkPatch, WALKWAY_REACH};
pub(super) use tree::LinkMemo;
use tree::{Tree, sector_of};
use worms::{RANGE_REACH, Worms};

/// A sector has sets for the air, the features, the beds, the cores and the worms' range, and then
/// one for each texture's rooms.
const FIXED_SETS: usize = 5;
/// Names its grid among those of the stratum.
const ROOMS: &str = "rooms";

impl Network {
    pub(super) fn terrain(&self, setting: Setting, links: Arc<LinkMemo>) -> Box<dyn Terrain> {
        let (dice, scale, stretch) = (setting.dice, setting.scale, self.vertical_scale);
        let (clearance, [floor, roof]) =
            (self.floor_relief.amplitude.metres() + 0.5, setting.interior());
        let low = (floor + clearance).min(setting.level(0.5));
        let graph = Graph::new(self, dice.of("rooms"), [low, (roof - clearance).max(low + 1.0)]);

        let (ops, plain) = (Ops::new(&setting), self.air_blending());
        let calm = Blending {
            blend: 0.0,
            roughness: plain.roughness * CALM,
            reach: WALKWAY_REACH,
            ..plain
        };
        let air = Blending { roughness: plain.roughness + ops.amplitude, ..plain };
        let mut blendings = vec![
            air,
            Blending { reach: REACH + FEATURE_BLEND + 0.1, ..calm },
            calm,
            calm,
            Blending::plain(0.0, RANGE_REACH),
        ];
        blendings.resize(
            FIXED_SETS + ops.texture_count(),
            Blending { roughness: 0.0, reach: FADE.1, ..calm },
        );

        let [low_calm, high_calm] = setting.undisturbed();
        let mut terrain = NetworkTerrain {
            bend: Bend::new(dice, scale, &self.warp, &self.floor_relief, stretch),
            roughness: Roughness::new(
                dice.of("walls"),
                scale,
                &self.roughness,
                self.roughness_kind,
                &self.roughness_warp,
                stretch,
            ),
            worms: Worms::new(self, &setting),
            hazards: Hazards {
                in_rooms: !setting.def().ops.is_empty(),
                calm: low_calm + clearance..high_calm - clearance - 3.0,
            },
            hub: Vec::new(),
            graph,
            ops,
            blendings,
            setting,
            links,
        };
        let mut hub: Vec<_> =
            terrain.blendings.iter().map(|&blending| ShapeSet::new(scale, blending)).collect();
        terrain.add_room(&terrain.graph.hub, &mut hub);
        terrain.hub = hub;
        Box::new(terrain)
    }
}

struct NetworkTerrain {
    setting: Setting,
    links: Arc<LinkMemo>,
    graph: Graph,
    ops: Ops,
    hazards: Hazards,
    /// One for each set of a sector.
    blendings: Vec<Blending>,
    /// The hub may be far larger than a cell, so it is in no sector.
    hub: Vec<ShapeSet>,
    bend: Bend,
    roughness: Roughness,
    worms: Option<Worms>,
}

impl NetworkTerrain {
    fn add_room(&self, node: &Node, sets: &mut [ShapeSet]) {
        if let (Some(room), [air, features, _, _, range, masks @ ..]) =
            (self.graph.room(node), sets)
        {
            self.ops.add_room(node, room, [air, features], masks);
            let middle = node.floor + DVec3::Z * room.height() / 2.0;
            self.worms.iter().for_each(|worms| worms.add_range([middle; 2], node.radius, range));
        }
    }

    fn add_cell(&self, cell: IVec3, sets: &mut [ShapeSet]) {
        let Some(node) = self.graph.node(cell) else { return };
        self.add_room(&node, sets);
        let [air, _, beds, cores, range, ..] = sets else { return };
        for (_, corridor) in self.tree().corridors(&node).into_iter().flatten() {
            corridor.add_to(&self.hazards, [air, beds, cores]);
            self.worms.iter().for_each(|worms| worms.add_range(corridor.outline(), 0.0, range));
        }
    }

    fn tree(&self) -> Tree<'_> {
        Tree { graph: &self.graph, slot: self.setting.slot, memo: &self.links }
    }

    /// The cells whose shapes may reach a region.
    fn cells_near(&self, region: &Region) -> VoxelBox {
        let (min, max) = region.metres();
        let margin = self.graph.keys.extent() + self.blendings[0].influence() + self.ops.reach;
        VoxelBox { min: self.graph.cell_at(min - margin), max: self.graph.cell_at(max + margin) }
    }

    fn gather(&self, region: &Region, cells: VoxelBox) -> Vec<Union> {
        self.setting
            .gather(ROOMS, region, cells, &self.blendings, |cell, sets| self.add_cell(cell, sets))
    }

    fn network_patch(&self, region: &Region, overlay: Option<Overlay>) -> Box<dyn Patch> {
        let (keys, mut unions) = (&self.graph.keys, self.gather(region, self.cells_near(region)));
        unions.iter_mut().zip(&self.hub).for_each(|(union, set)| union.gather(set));
        let textures = self.ops.textures(unions.split_off(FIXED_SETS));
        let Ok([air, features, beds, cores, range]) = <[_; FIXED_SETS]>::try_from(unions) else {
            unreachable!("the rest are split off")
        };
        Box::new(NetworkPatch {
            air,
            features,
            beds,
            cores,
            textures,
            bend: self.bend.cursor(),
            roughness: self.roughness.cursor(),
            floor_share: keys.floor_share() as f32,
            worms: self.worms.as_ref().and_then(|worms| worms.patch(range)),
            overlay,
        })
    }
}

impl Terrain for NetworkTerrain {
    fn patch(&self, region: &Region) -> Box<dyn Patch> {
        self.network_patch(region, None)
    }

    fn prepare(&self, region: &Region) -> bool {
        let Some(sector) = self.setting.missing_sector(ROOMS, region, self.cells_near(region))
        else {
            return false;
        };
        if !self.tree().prepare(sector) {
            self.gather(region, VoxelBox::around(sector * SECTOR_CELLS, 0));
        }
        true
    }

    fn prepare_way_home(&self, near: DVec3) -> bool {
        let mut has_worked = false;
        self.graph.line_home(self.graph.nearest(near), |node| {
            has_worked = self.tree().prepare(sector_of(node));
            if has_worked { None } else { self.tree().parent(node) }
        });
        has_worked
    }

    fn overlaid(&self, region: &Region, overlay: Overlay) -> Box<dyn Patch> {
        self.network_patch(region, Some(overlay).filter(|overlay| !overlay.is_empty()))
    }

    fn footing(&self, near: DVec3) -> DVec3 {
        self.bend.place(self.graph.nearest(near).floor)
    }

    fn rooms(&self, bounds: [DVec3; 2]) -> Option<Box<dyn Iterator<Item = PlannedRoom> + '_>> {
        Some(Box::new(self.graph.rooms(&self.bend, bounds, |node| {
            self.tree()
                .corridors(node)
                .map(|link| link.map(|(other, corridor)| (other, corridor.floors_from(node.floor))))
        })))
    }

    fn way_home(&self, near: DVec3) -> Vec<DVec3> {
        let nodes = self.graph.line_home(self.graph.nearest(near), |node| self.tree().parent(node));
        let links = nodes
            .iter()
            .filter_map(|node| {
                Some(self.tree().corridors(node)[0].as_ref()?.1.floors_from(node.floor))
            })
            .flatten();
        subdivide(&links.collect::<Vec<_>>(), 2.0)
            .into_iter()
            .map(|floor| self.bend.place(floor))
            .collect()
    }
}

#[cfg(test)]
mod tests;
