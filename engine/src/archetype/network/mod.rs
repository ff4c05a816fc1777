//! `tunnel_network`: rooms and corridors, bent by a warp, roughened, and riddled with worms.

mod corridor;
mod graph;
mod keys;
mod worms;

use glam::{DVec3, IVec3, Vec3Swizzles};

use super::{Params, Setting, Terrain};
use crate::field::{Density, Domain, Gate, Patch, REACH, Region, Value};
use crate::grid::VoxelBox;
use crate::noise::{Noise, NoiseCursor, Roughness, RoughnessCursor};
use crate::shape::{Blending, ShapeSet, Union};
use crate::spec::Faults;
use corridor::{Corridor, MAX_BULGE};
use graph::{Graph, LINK_CELLS, Node};
pub use keys::Network;
use worms::{WormPatch, Worms};

/// Grid cells along a sector's edge.
const SECTOR_CELLS: i32 = 4;
/// The most grid cells whose shapes may reach one point.
const MAX_CELLS_IN_REACH: f64 = 40_000.0;

impl Network {
    /// For the air of rooms and corridors, and for the banks of rock in them.
    fn blendings(&self) -> [Blending; 2] {
        let sideways = self.warp.amplitude.metres();
        let air = Blending {
            blend: self.blend.metres() as f32,
            roughness: self.roughness.amplitude.metres() as f32,
            warp: DVec3::new(sideways, sideways, self.floor_relief.amplitude.metres()),
            reach: Worms::reach(self),
        };
        [air, Blending { reach: REACH, ..air }]
    }

    /// No node's shapes change the field further from it, in metres.
    fn influence(&self) -> DVec3 {
        let spacing = self.room_spacing.metres();
        let widest =
            (1.5 * self.room_radius.max.metres()).max(5.0 * self.tunnel_radius.max.metres());
        let sway = self.tunnel_wander.metres().min(1.5 * spacing);
        let level = (LINK_CELLS + MAX_BULGE) * spacing + sway + widest;
        // A layer is at most one and a half cells tall.
        let upright = LINK_CELLS * 1.5 * spacing + sway + 1.5 * widest;
        DVec3::new(level, level, upright) + self.blendings()[0].influence()
    }
}

impl Params for Network {
    fn terrain(&self, setting: Setting) -> Box<dyn Terrain> {
        let (dice, scale, stretch) = (setting.dice, setting.scale, self.vertical_scale);
        let (texture, kind) = (&self.roughness, self.roughness_kind);
        let graph = Graph::new(self, &setting);
        let mut hub = ShapeSet::new(scale, self.blendings()[0]);
        graph.room(&graph.hub).into_iter().for_each(|room| hub.add(graph.hub.floor, room));
        Box::new(NetworkTerrain {
            warp: [0, 1]
                .map(|i| Noise::stretched(dice.of("warp").nth(i), scale, &self.warp, 1, stretch)),
            relief: Noise::new(dice.of("relief"), scale, &self.floor_relief, 1),
            roughness: Roughness::new(
                dice.of("walls"),
                scale,
                texture,
                kind,
                &self.roughness_warp,
                stretch,
            ),
            worms: Worms::new(self, &setting),
            graph,
            hub,
            setting,
        })
    }

    fn check(&self, height: f64, faults: &mut Faults) {
        let spacing = self.room_spacing.metres();
        let cells = (self.influence() * 2.0).min(DVec3::MAX.with_z(height)) / spacing;
        if spacing >= 8.0 && cells.element_product() > MAX_CELLS_IN_REACH {
            let problem = format!(
                "is too small: {:.0} cells would reach each point, and the limit is \
                 {MAX_CELLS_IN_REACH}; raise it, or lower `room_radius`, `warp` or `worm_range`",
                cells.element_product()
            );
            faults.add("room_spacing", problem);
        }
    }
}

struct NetworkTerrain {
    setting: Setting,
    graph: Graph,
    hub: ShapeSet,
    warp: [Noise; 2],
    relief: Noise,
    roughness: Roughness,
    worms: Option<Worms>,
}

impl NetworkTerrain {
    fn plan_sector(&self, index: IVec3) -> Vec<ShapeSet> {
        let graph = &self.graph;
        let [mut air, mut rock] =
            graph.keys.blendings().map(|b| ShapeSet::new(self.setting.scale, b));
        let min = index * SECTOR_CELLS;
        for node in graph.nodes(VoxelBox { min, max: min + (SECTOR_CELLS - 1) }) {
            graph.room(&node).into_iter().for_each(|room| air.add(node.floor, room));
            for (other, is_tree) in graph.links(&node).into_iter().zip([true, false]) {
                if let Some(other) = other {
                    Corridor::new(graph, &node, &other, is_tree).add_to(&mut air, &mut rock);
                }
            }
        }
        vec![air, rock]
    }

    /// Where the warp and the relief put the middle of a node's floor.
    fn place(&self, node: &Node) -> DVec3 {
        (0..6).fold(node.floor, |guess, _| {
            let [x, y] = self.warp.each_ref().map(|axis| axis.at(guess));
            // Damped, so that it also settles where the warp is steep.
            guess.lerp(node.floor - DVec3::new(x, y, self.relief.level_at(guess.xy())), 0.7)
        })
    }
}

impl Terrain for NetworkTerrain {
    fn patch(&self, region: &Region) -> Box<dyn Patch> {
        let keys = &self.graph.keys;
        let (min, max) = region.metres();
        let margin = keys.influence();
        let cells = VoxelBox {
            min: self.graph.cell_at(min - margin),
            max: self.graph.cell_at(max + margin),
        };
        let mut unions = keys.blendings().map(|blending| Union::new(region, blending));
        unions[0].gather(&self.hub);
        let sectors = cells.in_cubes_of(SECTOR_CELLS);
        self.setting
            .sectors
            .gather(self.setting.dice, sectors, &mut unions, |i| self.plan_sector(i));
        let [air, rock] = unions;
        Box::new(NetworkPatch {
            air,
            rock,
            warp: self.warp.each_ref().map(Noise::cursor),
            relief: self.relief.cursor(),
            roughness: self.roughness.cursor(),
            floor_share: (1.0 / (1.0 + 3.0 * keys.floor_bias)) as f32,
            worms: self.worms.as_ref().map(Worms::patch),
            near_air: Gate::default(),
        })
    }

    fn footing(&self, near: DVec3) -> DVec3 {
        let on_axis = near.xy() == glam::DVec2::ZERO;
        self.place(&if on_axis { self.graph.hub } else { self.graph.nearest(near) })
    }
}

struct NetworkPatch {
    air: Union,
    rock: Union,
    warp: [NoiseCursor; 2],
    relief: NoiseCursor,
    roughness: RoughnessCursor,
    /// The share of the walls' roughness that floors have.
    floor_share: f32,
    worms: Option<WormPatch>,
    /// Closed where there can only be worms.
    near_air: Gate,
}

impl Density for NetworkPatch {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        let solid = D::Value::constant(-REACH);
        if !at.reaches(&self.air) && self.worms.as_ref().is_none_or(WormPatch::fades) {
            return solid;
        }
        let wall = at.rough(&mut self.roughness);
        let has_banks = at.reaches(&self.rock);
        if let Some(worms) =
            self.worms.as_mut().filter(|_| !has_banks && !at.is_open(&self.near_air))
        {
            return worms.carve(at, solid, wall);
        }
        let [x, y] = &mut self.warp;
        let warp = [&at.noise(x), &at.noise(y), &at.level(&mut self.relief)];
        let probe = at.probe(warp, wall, wall * self.floor_share);
        let mut caves = at.shapes(&mut self.air, &probe);
        if let Some(worms) = &mut self.worms {
            at.close_below_zero(
                &mut self.near_air,
                worms.need_for(caves, self.roughness.amplitude()),
            );
            caves = worms.carve(at, caves, wall);
        }
        if has_banks { caves.min(-at.shapes(&mut self.rock, &probe)) } else { caves }
    }
}
