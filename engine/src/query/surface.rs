//! The level-0 surface of a tile as its vertices alone, which is all that clearances need.

use std::sync::Arc;

use ahash::AHashMap;
use glam::{DVec3, IVec3, Vec3};

use super::cursor::Cursor;
use crate::build::mesh::{CORNER_MARGIN, EDGE_STEPS};
use crate::build::samples::{STRIDES, Samples};
use crate::build::tile::TileBuilder;
use crate::density::memo::Memo;
use crate::generate::plan::Plan;
use crate::lattice::grid::{TILE_CELLS, TileCoord, VoxelBox};
use crate::lattice::simd::bits;
use crate::world::edits::BRICK_EDGE;
use crate::world::snapshot::Snapshot;

/// The steps in a voxel. Every vertex lies on one.
pub(super) const STEPS: i32 = EDGE_STEPS;
/// Bricks along a tile's edge.
pub(super) const TILE_BRICKS: i32 = TILE_CELLS / BRICK_EDGE;
/// About the microseconds that a tile takes, with no surface and with one.
const COSTS: [usize; 2] = [25, 150];
/// The tiles at hand are let go when there are this many.
const MAX_AT_HAND: usize = 512;

/// By their tiles' indices, and the hash of the edits that they read.
type SurfaceCache = Memo<(IVec3, u64), Surface, 12>;

/// The slice has run out. Asking again goes on from there.
#[derive(Debug)]
pub(super) struct Paused;
pub(super) type Sliced<T> = Result<T, Paused>;

/// Where a lattice edge crosses the surface.
#[derive(Clone, Copy, Default)]
pub(super) struct Crossing {
    /// In [`STEPS`] from its tile's corner.
    position: [u16; 3],
    /// Toward the air, in 127ths.
    normal: [i8; 3],
    pub axis: u8,
}

/// The edges that start in one tile.
#[derive(Default)]
pub(super) struct Surface {
    /// Brick by brick, and where each brick's begin.
    crossings: Vec<Crossing>,
    starts: Vec<u32>,
    /// For each Z and Y, a bit for each X that is rock. It is empty if they are all alike.
    rock: Vec<u32>,
}

impl Crossing {
    /// In [`STEPS`] from a lattice point. `offset` is from there to its tile's corner, in voxels.
    #[inline]
    pub fn steps(self, offset: IVec3) -> IVec3 {
        IVec3::from(self.position.map(i32::from)) + offset * STEPS
    }

    /// The same in voxels.
    #[inline]
    pub fn place(self, offset: IVec3) -> DVec3 {
        self.steps(offset).as_dvec3() / f64::from(STEPS)
    }

    #[inline]
    pub fn normal(self) -> Vec3 {
        Vec3::from(self.normal.map(f32::from)) * (1.0 / 127.0)
    }

    /// `from` is its edge's first sample.
    #[inline(always)]
    fn new(samples: &Samples, from: IVec3, axis: usize) -> Self {
        let (values, start) = (samples.values(), usize::from(Samples::index(from)));
        let ends = [start, start + usize::from(STRIDES[axis])];
        let [a, b] = ends.map(|end| f32::from(values[end]));
        let steps =
            ((a / (a - b) * STEPS as f32 + 0.5) as i32).clamp(CORNER_MARGIN, STEPS - CORNER_MARGIN);
        let slope = |stride: u16| {
            let across = |end: usize| {
                f32::from(values[end + usize::from(stride)])
                    - f32::from(values[end - usize::from(stride)])
            };
            across(ends[0]) + (across(ends[1]) - across(ends[0])) * (steps as f32 / STEPS as f32)
        };
        let gradient = Vec3::new(slope(STRIDES[0]), slope(STRIDES[1]), slope(STRIDES[2]));
        let gradient =
            Vec3::select(IVec3::AXES[axis].cmpeq(IVec3::ONE), Vec3::splat(2.0 * (b - a)), gradient);
        // Adding and taking away rounds to the nearest.
        let normal = (gradient * (127.0 / gradient.length()) + 128.5).as_ivec3() - 128;
        let position = from * STEPS + IVec3::AXES[axis] * steps;
        Self {
            position: position.to_array().map(|at| at as u16),
            normal: normal.to_array().map(|part| part as i8),
            axis: axis as u8,
        }
    }
}

impl Surface {
    fn new(snapshot: &Snapshot, first: IVec3, samples: &mut Option<Box<Samples>>) -> Self {
        let samples = samples.get_or_insert_default();
        if !samples.classify(snapshot, (first, 1, IVec3::splat(TILE_CELLS))) {
            return Self::default();
        }
        samples.evaluate(&mut { usize::MAX });
        let mut surface = Self { starts: vec![0], ..Self::default() };
        for brick in (VoxelBox { min: IVec3::ZERO, max: IVec3::splat(TILE_BRICKS - 1) }).points() {
            surface.add_brick(samples, brick * BRICK_EDGE);
            surface.starts.push(surface.crossings.len() as u32);
        }
        let row = |index: i32| samples.row(index % TILE_CELLS, index / TILE_CELLS) as u32;
        surface.rock = (0..TILE_CELLS * TILE_CELLS).map(row).collect();
        surface.crossings.shrink_to_fit();
        surface
    }

    fn add_brick(&mut self, samples: &Samples, first: IVec3) {
        for z in first.z..first.z + BRICK_EDGE {
            for y in bits(samples.crossed_rows(z) & 0xFF << first.y) {
                for (axis, xs) in samples.layer(z).crossings(y).into_iter().enumerate() {
                    let own = bits(xs & 0xFF << first.x);
                    self.crossings
                        .extend(own.map(|x| Crossing::new(samples, IVec3::new(x, y, z), axis)));
                }
            }
        }
    }

    pub fn crossings(&self) -> &[Crossing] {
        &self.crossings
    }

    /// Those of the bricks that a box touches, which is counted from its corner.
    #[inline]
    fn each_run_near(&self, voxels: VoxelBox, mut visit: impl FnMut(&[Crossing])) {
        let own = VoxelBox { min: IVec3::ZERO, max: IVec3::splat(TILE_CELLS - 1) };
        let VoxelBox { min, max } = own.intersection(voxels);
        let (min, max) = (min / BRICK_EDGE, max / BRICK_EDGE);
        for x in min.x..=max.x {
            for y in min.y..=max.y {
                let row = TILE_BRICKS * (y + TILE_BRICKS * x);
                let [start, end] =
                    [min.z, max.z + 1].map(|z| self.starts[(row + z) as usize] as usize);
                visit(&self.crossings[start..end]);
            }
        }
    }
}

/// Gets tiles' surfaces, within a budget if need be.
pub(super) struct Surfaces {
    pub snapshot: Snapshot,
    samples: Option<Box<Samples>>,
    at_hand: AHashMap<IVec3, Arc<Surface>>,
    /// The microseconds, roughly, that are left of its slice. Without any, it never pauses.
    pub budget: Option<usize>,
    pieces: u32,
}

impl Surfaces {
    /// It has no budget.
    pub fn new(snapshot: &Snapshot) -> Self {
        Self {
            snapshot: snapshot.clone(),
            samples: None,
            at_hand: AHashMap::new(),
            budget: None,
            pieces: 0,
        }
    }

    /// Pauses if the slice has run out, and otherwise takes some microseconds off it.
    pub fn spend(&mut self, cost: usize) -> Sliced<()> {
        if self.budget == Some(0) {
            return Err(Paused);
        }
        self.budget = self.budget.map(|left| left.saturating_sub(cost));
        Ok(())
    }

    /// Call it when nothing is half done, since that may have to get them again.
    pub fn tidy(&mut self) {
        if self.at_hand.len() > MAX_AT_HAND {
            self.at_hand.clear();
        }
    }

    /// That of the tile with an index.
    pub fn get(&mut self, index: IVec3) -> Sliced<&Surface> {
        if !self.at_hand.contains_key(&index) {
            let surface = self.fetch(index)?;
            self.at_hand.insert(index, surface);
        }
        Ok(&self.at_hand[&index])
    }

    /// Has all the tiles that a box touches at hand.
    pub fn gather(&mut self, voxels: VoxelBox) -> Sliced<()> {
        voxels.in_cubes_of(TILE_CELLS).points().try_for_each(|index| self.get(index).map(drop))
    }

    /// Visits the crossings that start in a box that has been [gathered](Self::gather), and some more.
    /// Each comes with its tile's corner.
    #[inline]
    pub fn each_near(&self, voxels: VoxelBox, mut visit: impl FnMut(Crossing, IVec3)) {
        self.each_run_near(voxels, |run, first| run.iter().for_each(|&own| visit(own, first)));
    }

    /// The same, several at a time.
    #[inline]
    pub fn each_run_near(&self, voxels: VoxelBox, mut visit: impl FnMut(&[Crossing], IVec3)) {
        let tiles = VoxelBox {
            min: voxels.min >> TILE_CELLS.ilog2(),
            max: voxels.max >> TILE_CELLS.ilog2(),
        };
        for index in tiles.points() {
            let (surface, first) = (&self.at_hand[&index], index * TILE_CELLS);
            if !surface.crossings.is_empty() {
                let local = VoxelBox { min: voxels.min - first, max: voxels.max - first };
                surface.each_run_near(local, |run| visit(run, first));
            }
        }
    }

    /// What tells the rock from the air in a tile that is at hand, by lattice points from its corner.
    pub fn rock_in(&self, index: IVec3) -> impl Fn(IVec3) -> bool + use<> {
        let surface = Arc::clone(&self.at_hand[&index]);
        let is_solid = surface.rock.is_empty()
            && Cursor::new(&self.snapshot).corners(index * TILE_CELLS).has_rock();
        move |point| {
            let row = surface.rock.get((point.y + TILE_CELLS * point.z) as usize);
            row.map_or(is_solid, |row| row >> point.x & 1 != 0)
        }
    }

    fn fetch(&mut self, index: IVec3) -> Sliced<Arc<Surface>> {
        let (tile, snapshot) = (TileCoord { level: 0, index: index.into() }, self.snapshot.clone());
        let read = tile.corners().grown(1);
        let (cache, key) =
            (snapshot.cache::<SurfaceCache>(), (index, snapshot.edits.hash_in(read)));
        let is_new = self.budget.is_some() && !cache.has(key);
        if is_new {
            self.spend(COSTS[0])?;
            if self.pieces < Plan::MAX_PIECES && TileBuilder::prepare(&snapshot, tile) {
                self.pieces += 1;
                return Err(Paused);
            }
            self.pieces = 0;
        }
        let surface = cache.get(key, |_| {
            let surface = Surface::new(&snapshot, tile.first_voxel(), &mut self.samples);
            let bytes =
                size_of_val(&*surface.crossings) + 4 * (surface.starts.len() + surface.rock.len());
            (surface, bytes)
        });
        if is_new && !surface.rock.is_empty() {
            _ = self.spend(COSTS[1]);
        }
        Ok(surface)
    }
}

/// For work with no budget.
pub(super) fn unpaused<T>(result: Sliced<T>) -> T {
    result.expect("only a budget pauses")
}
