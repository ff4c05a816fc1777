//! One formula for both values and proofs.
//!
//! A [`Density`] is written once, over any [`Domain`]. At [`Points`] it gives the field's values,
//! and at a [`Group`] the same code gives bounds on them.

use crate::density::columns::Columns;
use crate::density::noise::{LevelWaveCursor, WaveCursor};
use crate::density::region::{Address, GROUP_LANES, Group, LaneSet, OVERVIEW, Points};
use crate::density::shape::{Balls, Probe, Union};
use crate::density::texture::Texture;
use crate::density::value::Value;
use crate::lattice::grid::Scale;
use crate::lattice::simd::{Block, Bounds, kernel};

/// Metres of allowance in a proof, for rounding in the arithmetic and to the stored steps.
pub(crate) const PROOF_MARGIN: f32 = 0.002;

/// Part of the field, prepared for one region. Mark `at` `#[inline(always)]`.
pub(crate) trait Density: Send {
    fn at<D: Domain>(&mut self, at: &D) -> D::Value;
}

/// A [`Density`] of any type, compiled for each instruction set.
pub(crate) trait Patch: Send {
    fn fill(&mut self, points: &Points) -> Block;
    fn bounds(&mut self, group: &Group) -> Bounds;
}

impl<T: Density> Patch for T {
    fn fill(&mut self, points: &Points) -> Block {
        kernel!(points.simd, _simd -> Block => self.at(points))
    }

    fn bounds(&mut self, group: &Group) -> Bounds {
        kernel!(group.corners.simd, _simd -> Bounds => self.at(group))
    }
}

/// Remembers the blocks in which a term was proved to change nothing.
#[derive(Default)]
pub(crate) struct Gate {
    /// A bit for each block, by the lane of its group.
    closed: [LaneSet; GROUP_LANES],
}

impl Gate {
    #[inline(always)]
    fn is_open_in(&self, group: usize) -> bool {
        self.closed[OVERVIEW] >> group & 1 == 0
    }
}

/// Where a [`Density`] is evaluated. Lengths are in metres.
pub(crate) trait Domain {
    type Value: Value;
    /// Positions at which to meet shapes.
    type Probe;

    /// Z above `datum`.
    fn height(&self, datum: f64) -> Self::Value;
    /// Whether any point may have a Z from `low` to `high`.
    fn spans(&self, low: f64, high: f64) -> bool;

    fn waves<const N: usize>(&self, waves: &mut WaveCursor<N>) -> [Self::Value; N];
    fn level_waves(&self, waves: &mut LevelWaveCursor) -> Self::Value;
    fn texture(&self, texture: &mut (impl Texture + ?Sized)) -> Self::Value;
    /// A surface's two values in each column.
    fn columns(&self, columns: &mut Columns) -> [Self::Value; 2];
    /// Z above a surface.
    #[inline(always)]
    fn above(&self, columns: &mut Columns) -> Self::Value {
        self.height(columns.datum()) - self.columns(columns)[0]
    }
    /// The distance inside a circle around the Z axis.
    fn inside(&self, radius: f64) -> Self::Value;
    fn patch(&self, patch: &mut dyn Patch) -> Self::Value;

    /// The points moved by `warp`, with no roughness.
    fn probe(&self, warp: [&Self::Value; 3]) -> Self::Probe;
    /// Sets the roughness of walls and of floors.
    fn roughen(&self, probe: &mut Self::Probe, wall: Self::Value, floor: Self::Value);
    /// The points as they are, with rough walls and smooth floors.
    fn plain_probe(&self, wall: Self::Value) -> Self::Probe;
    /// False only if the union's depth is its least at every point.
    fn reaches(&self, union: &Union) -> bool;
    /// The union's depth. Its [`Blending`](super::shape::Blending) must allow for the probe.
    #[inline(always)]
    fn shapes(&self, union: &mut Union, probe: &Self::Probe) -> Self::Value {
        self.shapes_above(union, probe, Self::Value::constant(f32::MIN))
    }
    /// The same, but where it is under `floor` it may be given as less than it is. So the union then
    /// [reaches](Self::reaches) only where it may be above that.
    fn shapes_above(
        &self,
        union: &mut Union,
        probe: &Self::Probe,
        floor: Self::Value,
    ) -> Self::Value;

    /// Whether the gate's term must be evaluated here.
    fn is_open(&self, gate: &Gate) -> bool;
    /// Closes the gate wherever `need` is proved negative.
    fn close_below_zero(&self, gate: &mut Gate, need: Self::Value);
}

impl Domain for Points {
    type Value = Block;
    type Probe = Probe;

    #[inline(always)]
    fn height(&self, datum: f64) -> Block {
        let mut block = Block::ZERO;
        for sheet in 0..4 {
            block.0[sheet] = [self.sheet_height(sheet, datum); 16];
        }
        block
    }

    #[inline(always)]
    fn spans(&self, low: f64, high: f64) -> bool {
        let size = self.scale.voxel_size();
        f64::from(self.z[0]) * size <= high && f64::from(self.z[3]) * size >= low
    }

    #[inline(always)]
    fn waves<const N: usize>(&self, waves: &mut WaveCursor<N>) -> [Block; N] {
        waves.fill(self)
    }

    #[inline(always)]
    fn level_waves(&self, waves: &mut LevelWaveCursor) -> Block {
        Block([waves.fill(self); 4])
    }

    #[inline(always)]
    fn texture(&self, texture: &mut (impl Texture + ?Sized)) -> Block {
        let values = texture.fill(self);
        debug_assert!(is_within(&values, texture.range()), "{values:?} is not within its range");
        values
    }

    #[inline(always)]
    fn columns(&self, columns: &mut Columns) -> [Block; 2] {
        let [height, thickness] = columns.fill(self);
        [Block([height; 4]), Block([thickness; 4])]
    }

    #[inline(always)]
    fn inside(&self, radius: f64) -> Block {
        Block(
            [std::array::from_fn(|lane| inside(radius, self.scale, self.x[lane], self.y[lane])); 4],
        )
    }

    #[inline(always)]
    fn patch(&self, patch: &mut dyn Patch) -> Block {
        patch.fill(self)
    }

    #[inline(always)]
    fn probe(&self, warp: [&Block; 3]) -> Probe {
        Probe::moved(self, warp)
    }

    #[inline(always)]
    fn plain_probe(&self, wall: Block) -> Probe {
        Probe::plain(self, wall)
    }

    #[inline(always)]
    fn roughen(&self, probe: &mut Probe, wall: Block, floor: Block) {
        (probe.wall, probe.floor) = (wall, floor);
    }

    #[inline(always)]
    fn reaches(&self, union: &Union) -> bool {
        union.reaches(self)
    }

    #[inline(always)]
    fn shapes_above(&self, union: &mut Union, probe: &Probe, _: Block) -> Block {
        if union.reaches(self) { union.fill(self, probe) } else { Block::splat(union.least()) }
    }

    #[inline(always)]
    fn is_open(&self, gate: &Gate) -> bool {
        let Address { group, lane, .. } = self.address;
        gate.closed[group] >> lane & 1 == 0 && gate.is_open_in(group)
    }

    #[inline(always)]
    fn close_below_zero(&self, _: &mut Gate, _: Block) {}
}

impl Domain for Group {
    type Value = Bounds;
    type Probe = Balls;

    #[inline(always)]
    fn height(&self, datum: f64) -> Bounds {
        let [a, b, c] = [self.heights(0, datum), self.heights(1, datum), self.heights(2, datum)];
        Bounds { low: Group::along(2, [a.0, b.0, c.0]), high: Group::along(2, [a.1, b.1, c.1]) }
    }

    #[inline(always)]
    fn spans(&self, low: f64, high: f64) -> bool {
        self.corners.spans(low, high)
    }

    #[inline(always)]
    fn waves<const N: usize>(&self, waves: &mut WaveCursor<N>) -> [Bounds; N] {
        waves.bounds(self)
    }

    #[inline(always)]
    fn level_waves(&self, waves: &mut LevelWaveCursor) -> Bounds {
        waves.bounds(self)
    }

    #[inline(always)]
    fn texture(&self, texture: &mut (impl Texture + ?Sized)) -> Bounds {
        Bounds::between(texture.range().0, texture.range().1)
    }

    #[inline(always)]
    fn columns(&self, columns: &mut Columns) -> [Bounds; 2] {
        columns.bounds(self)
    }

    #[inline(always)]
    fn inside(&self, radius: f64) -> Bounds {
        let Points { x, y, scale, .. } = &self.corners;
        let nearest = |first: i32| 0.clamp(first, first + self.extent);
        let furthest = |first: i32| first.abs().max((first + self.extent).abs());
        let at = |end: &dyn Fn(i32) -> i32| {
            Group::by_column(std::array::from_fn(|column| {
                inside(radius, *scale, end(x[column % 3]), end(y[column / 3 * 4]))
            }))
        };
        Bounds { low: at(&furthest), high: at(&nearest) }
    }

    #[inline(always)]
    fn patch(&self, patch: &mut dyn Patch) -> Bounds {
        patch.bounds(self)
    }

    #[inline(always)]
    fn probe(&self, warp: [&Bounds; 3]) -> Balls {
        Balls::moved(self, warp)
    }

    #[inline(always)]
    fn plain_probe(&self, wall: Bounds) -> Balls {
        let zero = Bounds::constant(0.0);
        let mut balls = self.probe([&zero; 3]);
        self.roughen(&mut balls, wall, zero);
        balls
    }

    #[inline(always)]
    fn roughen(&self, balls: &mut Balls, wall: Bounds, floor: Bounds) {
        (balls.wall, balls.floor) = (wall, floor);
    }

    #[inline(always)]
    fn reaches(&self, union: &Union) -> bool {
        union.reaches_group(self)
    }

    #[inline(always)]
    fn shapes_above(&self, union: &mut Union, balls: &Balls, floor: Bounds) -> Bounds {
        if union.reaches_group(self) {
            union.bounds(self, balls, &floor.low)
        } else {
            Bounds::constant(union.least())
        }
    }

    #[inline(always)]
    fn is_open(&self, gate: &Gate) -> bool {
        gate.is_open_in(self.lane)
    }

    #[inline(always)]
    fn close_below_zero(&self, gate: &mut Gate, need: Bounds) {
        let lanes = kernel!(self.corners.simd, simd => need.high.lanes_below(simd, -PROOF_MARGIN));
        gate.closed[self.lane] = lanes as LaneSet & self.live;
    }
}

fn is_within(values: &Block, (low, high): (f32, f32)) -> bool {
    let range = low - PROOF_MARGIN / 16.0..=high + PROOF_MARGIN / 16.0;
    values.0.as_flattened().iter().all(|value| range.contains(value))
}

fn inside(radius: f64, scale: Scale, x: i32, y: i32) -> f32 {
    (radius - glam::IVec2::new(x, y).as_dvec2().length() * scale.voxel_size()) as f32
}
