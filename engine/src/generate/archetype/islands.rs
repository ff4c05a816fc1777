//! `floating_islands`: a void with land hanging in it.

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};

use crate::density::noise::{Noise, Roughness, RoughnessCursor, RoughnessKind, Swell};
use crate::density::shape::{Blending, Lobe, ShapeSet, Union, subdivide};
use crate::density::{Bend, BendCursor, Columns, Density, Domain, Patch, Region, Value};
use crate::generate::setting::{Setting, level_cells};
use crate::generate::spec::Islands;
use crate::generate::terrain::Terrain;
use crate::lattice::dice::Dice;
use crate::lattice::grid::{REACH, VoxelBox};
use crate::schema::{NoiseDef, noise};

/// The lobes around an island's middle one.
const LOBES: usize = 4;
/// The tip's depth over the body's.
const TIP: f64 = 1.9;

impl Islands {
    pub(super) fn terrain(&self, setting: Setting) -> Box<dyn Terrain> {
        let (dice, scale, radius) = (setting.dice, setting.scale, self.island_radius.min.metres());
        let bend = Bend::new(
            dice,
            scale,
            &noise((0.2 * radius).min(4.0), 1.2 * radius + 2.0),
            &noise((0.08 * radius).min(2.0), radius + 4.0),
            1.0,
        );
        let (blend, roughness) =
            (self.blend.metres() as f32, self.roughness.amplitude.metres() as f32);
        let [floor, roof] = setting.interior();
        let depth = ((roof - floor) / 24.0).min(4.0);
        Box::new(IslandTerrain {
            blending: Blending { blend, roughness, warp: bend.limits(), reach: REACH },
            shell: Roughness::new(
                dice.of("shell"),
                scale,
                &self.roughness,
                RoughnessKind::Mixed,
                &NoiseDef::default(),
                1.8,
            ),
            void: [("floor", floor + depth), ("roof", roof - depth)].map(|(name, z)| Swell {
                z,
                noise: Noise::new(dice.of(name), scale, &noise(depth, 14), 2),
            }),
            storeys: (((roof - floor) / (1.5 * self.island_spacing.metres())) as i32).max(1),
            keys: self.clone(),
            bend,
            setting,
        })
    }
}

struct IslandTerrain {
    keys: Islands,
    setting: Setting,
    storeys: i32,
    blending: Blending,
    bend: Bend,
    shell: Roughness,
    /// Its floor and its roof.
    void: [Swell; 2],
}

struct Island {
    dice: Dice,
    /// The middle of its rim.
    center: DVec3,
    radius: f64,
}

impl IslandTerrain {
    fn storey_height(&self) -> f64 {
        let [floor, roof] = self.setting.interior();
        ((roof - floor) / f64::from(self.storeys)).max(1e-3)
    }

    fn storey_at(&self, z: f64) -> i32 {
        (((z - self.setting.interior()[0]) / self.storey_height()).floor() as i32)
            .clamp(0, self.storeys - 1)
    }

    fn island(&self, cell: IVec3) -> Option<Island> {
        let dice = self.setting.dice.of("island").at(cell);
        let share =
            f64::from(cell.z) + 0.55 + 0.35 * self.keys.vertical_jitter * dice.of("z").signed();
        let z = self.setting.interior()[0] + share * self.storey_height();
        let center = (dice.in_cell(cell.xy(), 0.7) * self.keys.island_spacing.metres()).extend(z);
        let exists = (0..self.storeys).contains(&cell.z) && dice.chance(self.keys.island_density);
        exists.then(|| Island {
            dice,
            center,
            radius: dice.of("radius").metres(self.keys.island_radius),
        })
    }

    fn crown(&self, radius: f64) -> f64 {
        0.35 * radius * (1.0 - self.keys.top_flatten)
    }

    fn add_island(&self, Island { dice, center, radius }: Island, set: &mut ShapeSet) {
        let lobe = |radius: f64, depth: f64| {
            Lobe::new(radius, self.crown(radius), radius * self.keys.thickness_ratio * depth)
        };
        set.add(center, lobe(0.8 * radius, TIP / 0.8));
        for index in 0..LOBES {
            let (dice, turn) = (
                dice.nth(index),
                std::f64::consts::TAU * (index as f64 + dice.nth(index).unit()) / LOBES as f64,
            );
            let size = dice.of("size").between(0.4, 0.6);
            let offset = (DVec2::from_angle(turn) * (1.0 - 0.9 * size) * radius)
                .extend(-0.05 * radius * dice.of("z").unit());
            set.add(center + offset, lobe(size * radius, dice.of("depth").between(1.5, 2.8)));
        }
    }

    /// The tops of the islands near a point.
    fn tops(&self, near: DVec3) -> impl Iterator<Item = DVec3> {
        let cell = (near.xy() / self.keys.island_spacing.metres())
            .floor()
            .as_ivec2()
            .extend(self.storey_at(near.z));
        let islands = VoxelBox::around(cell, 1).points().filter_map(|cell| self.island(cell));
        islands.map(|island| {
            self.bend.place(island.center + DVec3::Z * self.crown(0.8 * island.radius))
        })
    }
}

impl Terrain for IslandTerrain {
    fn patch(&self, region: &Region) -> Box<dyn Patch> {
        let (radius, influence, (min, max)) =
            (self.keys.island_radius.max.metres(), self.blending.influence(), region.metres());
        let mut cells =
            level_cells(region, self.keys.island_spacing.metres(), 1.1 * radius + influence.x);
        cells.min.z = self.storey_at(min.z - influence.z - radius);
        cells.max.z =
            self.storey_at(max.z + influence.z + radius * (TIP * self.keys.thickness_ratio + 0.1));
        let mut unions =
            self.setting.gather("islands", region, cells, &[self.blending], |cell, sets| {
                self.island(cell)
                    .into_iter()
                    .for_each(|island| self.add_island(island, &mut sets[0]));
            });
        let [floor, roof] = self.void.clone().map(Box::new);
        Box::new(IslandPatch {
            land: unions.swap_remove(0),
            bend: self.bend.cursor(),
            shell: self.shell.cursor(),
            floor: self.setting.columns("floor", region, floor),
            roof: self.setting.columns("roof", region, roof),
        })
    }

    /// On the Z axis the spine hangs at mid-height, unless an island is there.
    fn footing(&self, near: DVec3) -> DVec3 {
        let reach =
            if near.xy() == DVec2::ZERO { self.keys.island_radius.max.metres() } else { f64::MAX };
        let tops = self.tops(near).filter(|top| top.xy().distance(near.xy()) < reach);
        tops.min_by(|a, b| a.distance(near).total_cmp(&b.distance(near))).unwrap_or(near)
    }

    /// From island to island, while one is nearer to the axis and not too steep to reach.
    fn way_home(&self, near: DVec3) -> Vec<DVec3> {
        let next = |&from: &DVec3| {
            let is_onward = |top: &DVec3| {
                top.xy().length() + 4.0 < from.xy().length()
                    && (top.z - from.z).abs() < 0.35 * top.xy().distance(from.xy())
            };
            let length = |top: &DVec3| top.distance(from) + 0.5 * top.xy().length();
            self.tops(from).filter(is_onward).min_by(|a, b| length(a).total_cmp(&length(b)))
        };
        subdivide(
            &std::iter::successors(Some(self.footing(near)), next).take(32).collect::<Vec<_>>(),
            2.0,
        )
    }
}

struct IslandPatch {
    land: Union,
    bend: BendCursor,
    shell: RoughnessCursor,
    floor: Columns,
    roof: Columns,
}

impl Density for IslandPatch {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        let void = at.above(&mut self.floor).min(-at.above(&mut self.roof)).clamp(-REACH, REACH);
        if !at.reaches(&self.land) {
            return void;
        }
        let (mut probe, shell) = (self.bend.probe(at), at.texture(&mut self.shell));
        at.roughen(&mut probe, shell, shell * 0.2);
        void.min(-at.shapes_above(&mut self.land, &probe, -void))
    }
}
