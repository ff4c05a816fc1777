//! `maze`: corridors along the edges of a lattice.
//!
//! Every node opens one edge that steps toward the origin's node, so all are connected.

use glam::{DVec3, IVec3, Vec3Swizzles};

use crate::density::noise::{Roughness, RoughnessCursor, RoughnessKind};
use crate::density::shape::{Blending, Room, ShapeSet, Tube, Union, subdivide};
use crate::density::{Bend, BendCursor, Density, Domain, Patch, Region, Value};
use crate::generate::setting::Setting;
use crate::generate::spec::Maze;
use crate::generate::terrain::Terrain;
use crate::lattice::grid::{REACH, VoxelBox};
use crate::schema::{NoiseDef, noise};

impl Maze {
    pub(super) fn terrain(&self, setting: Setting) -> Box<dyn Terrain> {
        let (dice, scale, size) = (setting.dice, setting.scale, self.cell_size.metres());
        let ([floor, roof], height) = (setting.interior(), 1.7 * self.corridor_radius.metres());
        let spare = (roof - floor - height - 2.0).max(0.0);
        let storeys = (spare / size) as i32 + 1;
        let lowest =
            (floor + 1.0 + (spare - f64::from(storeys - 1) * size) / 2.0).min(setting.level(0.5));
        let bend = Bend::new(
            dice,
            scale,
            &noise((0.07 * size).min(4.0), 0.8 * size),
            &noise(0.5, 14),
            1.0,
        );
        let walls = Roughness::new(
            dice.of("walls"),
            scale,
            &self.roughness,
            RoughnessKind::Mixed,
            &NoiseDef::default(),
            0.6,
        );
        let roughness = self.roughness.amplitude.metres() as f32;
        let blending = Blending { blend: 0.6, roughness, warp: bend.limits(), reach: REACH };
        let origin = DVec3::Z * (lowest + f64::from((storeys - 1) / 2) * size);
        let storeys = -((storeys - 1) / 2)..=storeys / 2;
        Box::new(MazeTerrain {
            keys: self.clone(),
            setting,
            origin,
            storeys,
            bend,
            walls,
            blending,
        })
    }
}

struct MazeTerrain {
    keys: Maze,
    setting: Setting,
    /// The floor of node zero.
    origin: DVec3,
    storeys: std::ops::RangeInclusive<i32>,
    bend: Bend,
    walls: Roughness,
    blending: Blending,
}

impl MazeTerrain {
    fn floor(&self, node: IVec3) -> DVec3 {
        self.origin + node.as_dvec3() * self.keys.cell_size.metres()
    }

    fn node_at(&self, point: DVec3) -> IVec3 {
        let node = ((point - self.origin) / self.keys.cell_size.metres()).round().as_ivec3();
        node.with_z(node.z.clamp(*self.storeys.start(), *self.storeys.end()))
    }

    /// The next node toward the origin's. Level steps are likelier, so each storey is a maze.
    fn parent(&self, node: IVec3) -> Option<IVec3> {
        let dice = self.setting.dice.of("tree").at(node);
        let odds = |axis: usize| dice.nth(axis).unit() * if axis == 2 { 0.45 } else { 1.0 };
        let axis =
            (0..3).filter(|&axis| node[axis] != 0).max_by(|&a, &b| odds(a).total_cmp(&odds(b)))?;
        Some(node - IVec3::AXES[axis] * node.signum())
    }

    /// Adds the open edges that lead from a node along the positive axes.
    fn add_edges(&self, node: IVec3, set: &mut ShapeSet) {
        let (size, radius) = (self.keys.cell_size.metres(), self.keys.corridor_radius.metres());
        let chances =
            [0.18 * self.keys.branching, 0.18 * self.keys.branching, 0.1 * self.keys.verticality];
        for (axis, chance) in chances.into_iter().enumerate() {
            let (next, dice) =
                (node + IVec3::AXES[axis], self.setting.dice.of("edge").at(node).nth(axis));
            let is_tree = self.parent(node) == Some(next) || self.parent(next) == Some(node);
            if !(self.storeys.contains(&node.z)
                && self.storeys.contains(&next.z)
                && (is_tree || dice.chance(chance)))
            {
                continue;
            }
            if axis == 2 {
                set.add(
                    self.floor(node) + DVec3::Z * radius,
                    Tube::new(DVec3::Z * (size - radius), [0.7 * radius; 2]),
                );
            } else {
                // Tall and narrow, like a joint that water has widened.
                let radii = DVec3::new(
                    0.8,
                    dice.of("width").between(0.6, 0.95),
                    dice.of("height").between(0.7, 1.0),
                ) * radius;
                let core = DVec3::new(size / 2.0, 0.0, 0.3 * radius);
                let corridor =
                    Room::new(DVec3::AXES[axis].xy(), core, radii, core.z + 0.3 * radii.z);
                set.add(self.floor(node).midpoint(self.floor(next)), corridor);
            }
        }
    }
}

impl Terrain for MazeTerrain {
    fn patch(&self, region: &Region) -> Box<dyn Patch> {
        let margin = self.blending.influence()
            + self.keys.cell_size.metres()
            + 2.0 * self.keys.corridor_radius.metres();
        let (min, max) = region.metres();
        let nodes =
            VoxelBox { min: self.node_at(min - margin) - 1, max: self.node_at(max + margin) };
        let mut unions =
            self.setting.gather("maze", region, nodes, &[self.blending], |node, sets| {
                self.add_edges(node, &mut sets[0])
            });
        Box::new(MazePatch {
            corridors: unions.swap_remove(0),
            bend: self.bend.cursor(),
            walls: self.walls.cursor(),
        })
    }

    /// Always on the origin's storey, whose tree is level.
    fn footing(&self, near: DVec3) -> DVec3 {
        self.bend.place(self.floor(self.node_at(near).with_z(0)))
    }

    fn way_home(&self, near: DVec3) -> Vec<DVec3> {
        let nodes =
            std::iter::successors(Some(self.node_at(near).with_z(0)), |&node| self.parent(node));
        let floors: Vec<_> = nodes.map(|node| self.floor(node)).collect();
        subdivide(&floors, 2.0).into_iter().map(|floor| self.bend.place(floor)).collect()
    }
}

struct MazePatch {
    corridors: Union,
    bend: BendCursor,
    walls: RoughnessCursor,
}

impl Density for MazePatch {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        if !at.reaches(&self.corridors) {
            return D::Value::constant(-REACH);
        }
        let (mut probe, wall) = (self.bend.probe(at), at.texture(&mut self.walls));
        at.roughen(&mut probe, wall, wall * 0.2);
        at.shapes(&mut self.corridors, &probe)
    }
}
