//! Where a capsule can stand, from the lattice's samples alone.

use ahash::AHashMap;
use glam::{DVec3, IVec2, IVec3};

use crate::density::{Region, lane_of};
use crate::lattice::grid::{TILE_CELLS, VoxelBox};
use crate::world::field::Field;
use crate::world::snapshot::Snapshot;

/// The evaluated blocks are forgotten when there are this many.
const MAX_BLOCKS: usize = 1 << 14;

/// The ground in one lattice column.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    /// The lattice point of air that rests on rock.
    pub voxel: IVec3,
    /// Where the field is zero under that point, in metres.
    pub position: DVec3,
}

pub(super) struct Footing<'a> {
    snapshot: &'a Snapshot,
    /// The capsule's straight length and highest step, in metres.
    shaft: f64,
    step: f64,
    /// The least Z of a normal that it can stand on.
    least_up: f64,
    /// The columns under the capsule, each with how far its round ends bulge there, in metres.
    columns: Vec<(IVec2, f64)>,
    fields: AHashMap<IVec3, Field>,
    blocks: AHashMap<IVec3, [i16; 64]>,
    verdicts: AHashMap<IVec3, bool>,
}

impl<'a> Footing<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let (walker, size) = (&snapshot.plan.spec().def().walker, snapshot.scale().voxel_size());
        // Half a voxel more, so that rock between two columns is not missed.
        let reach = walker.radius.metres() / size + 0.5;
        let square = VoxelBox {
            min: IVec3::new(-1, -1, 0) * reach as i32,
            max: IVec3::new(1, 1, 0) * reach as i32,
        };
        let columns = square.points().map(IVec3::truncate);
        let bulge = |column: IVec2| {
            let (radius, out) =
                (walker.radius.metres(), (column.as_dvec2().length() - 0.5).max(0.0) * size);
            (radius * radius - out * out).max(0.0).sqrt()
        };
        let (sin, cos) = libm::sincos(walker.slope.to_radians());
        Self {
            snapshot,
            shaft: walker.height.metres() - 2.0 * walker.radius.metres(),
            // On a coarse lattice, a slope that it can stand on rises more than a step per column.
            step: walker.step.metres().max(size * (sin / cos).min(2.0)),
            least_up: cos,
            columns: columns
                .filter(|column| column.as_dvec2().length() <= reach)
                .map(|column| (column, bulge(column)))
                .collect(),
            fields: AHashMap::new(),
            blocks: AHashMap::new(),
            verdicts: AHashMap::new(),
        }
    }

    pub fn spot_near(&mut self, point: DVec3) -> Option<Spot> {
        let voxel = self.snapshot.scale().nearest_voxel(point);
        self.ground(voxel.truncate(), point.z, 1.0).filter(|&spot| self.is_standable(spot))
    }

    /// The spot one column on, if the capsule can step there and stand.
    pub fn step(&mut self, from: Spot, way: IVec2) -> Option<Spot> {
        self.ground(from.voxel.truncate() + way, from.position.z, self.step)
            .filter(|&spot| self.is_standable(spot))
    }

    /// The highest ground in a column within `range` metres of a Z.
    fn ground(&mut self, column: IVec2, z: f64, range: f64) -> Option<Spot> {
        let scale = self.snapshot.scale();
        let [low, high] = [z - range, z + range].map(|z| (z / scale.voxel_size()).ceil() as i32);
        (low..=high).rev().map(|z| column.extend(z)).find_map(|voxel| {
            let (air, rock) = (self.density(voxel), self.density(voxel - IVec3::Z));
            let position =
                scale.metres(voxel) - DVec3::Z * (scale.voxel_size() * air / (air - rock));
            (air >= 0.0 && rock < 0.0 && (position.z - z).abs() <= range)
                .then_some(Spot { voxel, position })
        })
    }

    /// The capsule rests on the ground under it, some of which must be gentle, and must be in air
    /// from there to its top.
    fn is_standable(&mut self, spot: Spot) -> bool {
        if let Some(&known) = self.verdicts.get(&spot.voxel) {
            return known;
        }
        let columns = self
            .columns
            .clone()
            .into_iter()
            .map(|(offset, bulge)| (spot.voxel.truncate() + offset, bulge));
        let grounds = columns.clone().filter_map(|(column, bulge)| {
            Some((self.ground(column, spot.position.z, self.step)?, bulge))
        });
        let grounds: Vec<_> = grounds.collect();
        // The centres of its two round ends.
        let lower = grounds
            .iter()
            .map(|(ground, bulge)| ground.position.z + bulge)
            .fold(f64::MIN, f64::max);
        let upper = lower + self.shaft;
        let is_standable = grounds.iter().any(|&(ground, _)| self.is_gentle(ground))
            && columns
                .into_iter()
                .all(|(column, bulge)| self.is_air(column, lower - bulge, upper + bulge));
        self.verdicts.insert(spot.voxel, is_standable);
        is_standable
    }

    /// From just above one Z up to another, in metres.
    fn is_air(&mut self, column: IVec2, low: f64, high: f64) -> bool {
        let [low, high] = [low, high].map(|z| z / self.snapshot.scale().voxel_size());
        let [under, over] =
            [0, 1].map(|step| self.density(column.extend(high.floor() as i32 + step)));
        let mut between = (low + 1e-6).ceil() as i32..=high.floor() as i32;
        under + (over - under) * (high - high.floor()) >= 0.0
            && between.all(|z| self.density(column.extend(z)) >= 0.0)
    }

    fn is_gentle(&mut self, ground: Spot) -> bool {
        let (air, rock) = (ground.voxel, ground.voxel - IVec3::Z);
        let rise = self.density(air) - self.density(rock);
        let share = self.density(air) / rise;
        let [x, y] = [IVec3::X, IVec3::Y].map(|axis| {
            let [above, below] =
                [air, rock].map(|at| (self.density(at + axis) - self.density(at - axis)) / 2.0);
            above + (below - above) * share
        });
        DVec3::new(x, y, rise).normalize().z >= self.least_up
    }

    /// In the field's own steps. No proof is used.
    fn density(&mut self, voxel: IVec3) -> f64 {
        if self.blocks.len() > MAX_BLOCKS {
            (self.fields, self.blocks, self.verdicts) = Default::default();
        }
        let block = self.blocks.entry(voxel & !3).or_insert_with(|| {
            let (origin, scale) = (voxel & !(TILE_CELLS - 1), self.snapshot.scale());
            let region = Region::sampled(scale, self.snapshot.simd, origin, IVec3::splat(8), 1);
            let field =
                self.fields.entry(origin).or_insert_with(|| Field::new(self.snapshot, region));
            field.fill(&region.block_points((voxel - origin) / 4, 1)).values
        });
        block[lane_of(voxel & 3)].into()
    }
}
