//! `vertical_shafts`: full-height wells with ledges, linked as a network's rooms are.

use glam::{DVec3, IVec3};

use super::network::Graph;
use crate::density::noise::{LumpCursor, Lumps, Roughness, RoughnessCursor};
use crate::density::shape::{Blending, Path, Section, ShapeSet, Tube, Union, subdivide};
use crate::density::{
    Bend, BendCursor, Density, Domain, Patch, Points, Region, Texture, Value, smooth_step,
};
use crate::generate::setting::{Setting, level_cells};
use crate::generate::spec::{LINK_CELLS, Network, Shafts};
use crate::generate::terrain::{PlannedRoom, Terrain};
use crate::lattice::grid::REACH;
use crate::lattice::simd::Block;
use crate::schema::{m, noise};

/// The rounding where a connector meets a well, in metres.
const BLEND: f32 = 0.8;

impl Shafts {
    pub(super) fn terrain(&self, setting: Setting) -> Box<dyn Terrain> {
        let (dice, scale, spacing) = (setting.dice, setting.scale, self.shaft_spacing.metres());
        let plan = Network {
            room_spacing: self.shaft_spacing,
            room_density: self.shaft_density,
            room_radius: self.shaft_radius,
            tunnel_density: self.connector_chance,
            tunnel_max_length: m(3.0 * spacing),
            hub_radius: m(0),
            hub_links: 0,
            ..Network::default()
        };
        let gallery = (setting.level(0.5) - 1.5).max(setting.floor());
        let bend =
            Bend::new(dice, scale, &noise((0.08 * spacing).min(3.0), 12), &noise(0.3, 12), 1.3);
        let roughness = self.roughness.amplitude.metres() as f32;
        let connectors =
            Blending { blend: BLEND, roughness, warp: bend.limits(), reach: REACH + BLEND + 0.1 };
        let depth =
            if self.ledge_spacing.metres() > 0.0 { self.ledge_depth.metres() as f32 } else { 0.0 };
        Box::new(ShaftTerrain {
            graph: Graph::new(&plan, dice.of("wells"), [gallery, gallery + 0.001]),
            walls: Roughness::plain(dice.of("walls"), scale, &self.roughness, 2.5),
            ledge_sides: Lumps::new(dice.of("ledges"), scale, &noise(1, 6), 1.0),
            blendings: [Blending { roughness: roughness + depth, ..connectors }, connectors],
            keys: self.clone(),
            depth,
            bend,
            setting,
        })
    }
}

struct ShaftTerrain {
    keys: Shafts,
    setting: Setting,
    /// Its floors are all on the gallery, the level of the tree's connectors.
    graph: Graph,
    /// For wells and for connectors.
    blendings: [Blending; 2],
    depth: f32,
    bend: Bend,
    walls: Roughness,
    ledge_sides: Lumps<1>,
}

impl ShaftTerrain {
    fn tree_radius(&self) -> f64 {
        self.keys.connector_radius.metres().max(self.keys.roughness.amplitude.metres() + 0.5)
    }

    fn add_cell(&self, cell: IVec3, sets: &mut [ShapeSet]) {
        let Some(node) = self.graph.node(cell) else { return };
        let [floor, roof] = self.setting.interior();
        if node.radius > 0.0 {
            let foot = node.floor.with_z(floor + 0.5 * node.radius);
            let radii = [0.8, 1.1].map(|girth| node.radius * girth);
            sets[0].add(foot, Tube::new(DVec3::Z * (roof - foot.z).max(0.0), radii));
        }
        let [tree, other] = self.graph.links(&node);
        if let Some(tree) = tree {
            Path::through([node.floor, tree.floor], self.tree_radius())
                .add_to(&mut sets[1], Section::ARCH);
        }
        if let Some(other) = other.filter(|other| other.radius > 0.0 && node.radius > 0.0) {
            let (z, radius) = (
                floor + (roof - floor) * node.dice.of("height").between(0.1, 0.85),
                self.keys.connector_radius.metres(),
            );
            Path::through([node.floor.with_z(z), other.floor.with_z(z)], radius)
                .add_to(&mut sets[1], Section::ARCH);
        }
    }
}

impl Terrain for ShaftTerrain {
    fn patch(&self, region: &Region) -> Box<dyn Patch> {
        let widest = (1.1 * self.keys.shaft_radius.max.metres()).max(self.tree_radius());
        let margin = LINK_CELLS * self.graph.spacing + widest + self.blendings[0].influence().x;
        let cells = level_cells(region, self.graph.spacing, margin);
        let mut unions =
            self.setting.gather("wells", region, cells, &self.blendings, |cell, sets| {
                self.add_cell(cell, sets)
            });
        let ledges = Ledges {
            spacing: self.keys.ledge_spacing.metres().max(1e-3),
            depth: self.depth,
            sides: self.ledge_sides.cursor(),
        };
        let (connectors, wells) = (unions.swap_remove(1), unions.swap_remove(0));
        Box::new(ShaftPatch {
            wells,
            connectors,
            ledges,
            bend: self.bend.cursor(),
            walls: self.walls.cursor(),
        })
    }

    /// In a connector, clear of the well that it leaves.
    fn footing(&self, near: DVec3) -> DVec3 {
        let line = self.graph.line_home(self.graph.nearest(near), |node| self.graph.links(node)[0]);
        self.bend.place(line[0].floor.midpoint(line.get(1).unwrap_or(&line[0]).floor))
    }

    fn rooms(&self, bounds: [DVec3; 2]) -> Option<Box<dyn Iterator<Item = PlannedRoom> + '_>> {
        Some(Box::new(self.graph.rooms(&self.bend, bounds, |node| {
            self.graph
                .links(node)
                .map(|other| other.map(|other| (other, vec![node.floor, other.floor])))
        })))
    }

    fn way_home(&self, near: DVec3) -> Vec<DVec3> {
        let mut floors: Vec<_> = self
            .graph
            .line_home(self.graph.nearest(near), |node| self.graph.links(node)[0])
            .iter()
            .map(|node| node.floor)
            .collect();
        floors[0] = floors[0].midpoint(*floors.get(1).unwrap_or(&floors[0]));
        subdivide(&floors, 2.0).into_iter().map(|floor| self.bend.place(floor)).collect()
    }
}

/// Shelves with flat tops and sloping undersides, on whichever sides a noise is high.
struct Ledges {
    spacing: f64,
    depth: f32,
    sides: LumpCursor<1>,
}

impl Texture for Ledges {
    fn range(&self) -> (f32, f32) {
        (-self.depth, 0.0)
    }

    #[inline(always)]
    fn fill(&mut self, points: &Points) -> Block {
        let (top, underside) =
            ((0.35 / self.spacing).min(0.2) as f32, (2.2 / self.spacing).min(0.6) as f32);
        let shelf = points.cycle(self.spacing, |phase| {
            smooth_step(phase, 0.75 - underside, 0.75)
                * (1.0 - smooth_step(phase, 0.75, 0.75 + top))
        });
        if shelf.0.iter().all(|sheet| sheet[0] == 0.0) {
            return Block::ZERO;
        }
        shelf * self.sides.fill(points).smooth_step(-0.3, 0.1) * -self.depth
    }
}

struct ShaftPatch {
    wells: Union,
    connectors: Union,
    ledges: Ledges,
    bend: BendCursor,
    walls: RoughnessCursor,
}

impl Density for ShaftPatch {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        if !at.reaches(&self.wells) && !at.reaches(&self.connectors) {
            return D::Value::constant(-REACH);
        }
        let (mut probe, wall) = (self.bend.probe(at), at.texture(&mut self.walls));
        let mut connectors = None;
        if at.reaches(&self.connectors) {
            at.roughen(&mut probe, wall, wall * 0.2);
            connectors = Some(at.shapes(&mut self.connectors, &probe));
        }
        // Wells have no floors.
        let wall = wall + at.texture(&mut self.ledges);
        at.roughen(&mut probe, wall, wall);
        let wells = at.shapes(&mut self.wells, &probe);
        match connectors {
            Some(connectors) => wells.smooth_max(connectors, BLEND),
            None => wells,
        }
    }
}
