//! A stratum's field on a coarse grid, between its seals and before the main route is cut.

use glam::{DVec3, IVec3};

use crate::density::{Patch, REGION_EDGE, Region, lane_of};
use crate::generate::plan::Ground;
use crate::lattice::grid::VoxelBox;
use crate::world::snapshot::Snapshot;

/// Points along a block's edge.
const BLOCK: i32 = 4;

/// The `composer` keys ask for more points than they allow.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "measuring stratum {stratum:?} takes {cells} cells, and `composer.max_cells` is {limit}; \
     raise that or `composer.sample_step`, or lower `composer.sample_radius`"
)]
pub struct GridTooLarge {
    stratum: String,
    cells: u64,
    limit: u32,
}

pub(super) struct Samples {
    /// The first point, in metres.
    pub origin: DVec3,
    /// Metres between points.
    pub step: f64,
    /// Points along each axis.
    pub size: IVec3,
    /// Z varies fastest, as in [`points`](Self::points).
    pub densities: Vec<f32>,
}

impl Samples {
    pub fn of(snapshot: &Snapshot, slot: usize) -> Result<Self, GridTooLarge> {
        let (setting, scale) = (snapshot.plan.setting(slot), snapshot.scale());
        let keys = &setting.spec.def().composer;
        let stride = (keys.sample_step.metres() / scale.voxel_size()).round().max(1.0) as i32;
        let step = f64::from(stride) * scale.voxel_size();
        let reach = (keys.sample_radius.metres() / step) as i32;
        // A point on a seal's plane is left out: with no seal, it may belong to the next stratum.
        let first = IVec3::new(-reach, -reach, (setting.floor() / step).floor() as i32 + 1);
        let last = IVec3::new(reach, reach, (setting.roof() / step).ceil() as i32 - 1);
        let size = (last - first + 1).max(IVec3::ZERO);
        let cells = size.as_i64vec3().element_product() as u64;
        if cells > u64::from(keys.max_cells) {
            let stratum = setting.def().name.clone();
            return Err(GridTooLarge { stratum, cells, limit: keys.max_cells });
        }

        let origin = scale.metres(first * stride);
        let mut samples = Self { origin, step, size, densities: vec![0.0; cells as usize] };
        let edge = BLOCK * REGION_EDGE;
        for corner in samples.bounds().in_cubes_of(edge).points().map(|region| region * edge) {
            let origin = (first + corner) * stride;
            let blocks = ((size - corner + BLOCK - 1) / BLOCK).min(IVec3::splat(REGION_EDGE));
            let region = Region::sampled(scale, snapshot.simd, origin, blocks, stride);
            samples.fill(corner, &region, Ground::before_route(&snapshot.plan, &region));
        }
        Ok(samples)
    }

    fn fill(&mut self, corner: IVec3, region: &Region, mut ground: Ground) {
        for block in (VoxelBox { min: IVec3::ZERO, max: region.blocks - 1 }).points() {
            let values = ground.fill(&region.block_points(block, region.stride));
            for lane in (VoxelBox { min: IVec3::ZERO, max: IVec3::splat(BLOCK - 1) }).points() {
                if let Some(index) = self.index(corner + block * BLOCK + lane) {
                    self.densities[index] = values.0.as_flattened()[lane_of(lane)];
                }
            }
        }
    }

    fn bounds(&self) -> VoxelBox {
        VoxelBox { min: IVec3::ZERO, max: self.size - 1 }
    }

    pub fn points(&self) -> impl Iterator<Item = IVec3> + use<> {
        self.bounds().points()
    }

    /// `None` outside the grid.
    pub fn index(&self, point: IVec3) -> Option<usize> {
        let inside = self.bounds().contains(point);
        inside.then(|| (point.z + self.size.z * (point.y + self.size.y * point.x)) as usize)
    }

    /// Outside the grid is rock, whose surface is half a step away.
    pub fn density(&self, point: IVec3) -> f64 {
        self.index(point).map_or(-self.step / 2.0, |index| self.densities[index].into())
    }

    pub fn is_air(&self, point: IVec3) -> bool {
        self.density(point) >= 0.0
    }
}
