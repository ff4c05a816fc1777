//! The distance to a mesh at any point, from a grid of samples.

use std::fmt;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::{IVec3, Vec3};

use super::packed::{FAR, STEPS, Samples};
use crate::lattice::simd::{Sheet, clamp, load, splat};

/// The distance across a cell's face and through its middle, in steps.
const DIAGONALS: [i16; 4] = [0, STEPS, 91, 111];
/// No distance in a grid is greater, in steps.
const FURTHEST: i16 = i16::MAX - 128;
/// More than rounding can move a distance, as a share of the sizes that it is made from.
const ROUNDING: f32 = 1e-5;

pub(crate) struct DistanceGrid {
    size: IVec3,
    origin: Vec3,
    cell: f32,
    /// In steps, X fastest.
    values: Vec<i16>,
    /// The most that the distance changes per metre along an axis.
    slope: f32,
}

impl DistanceGrid {
    pub fn new(Samples { size, origin, cell, values: near }: Samples) -> Self {
        let known = |&value: &i8| if value.abs() == FAR { FURTHEST } else { value.abs().into() };
        let mut values: Vec<i16> = near.iter().map(known).collect();
        // Reversed, the grid is the same grid seen from its far corner.
        for _ in 0..2 {
            spread_forward(&mut values, size);
            values.reverse();
        }
        for (value, &near) in values.iter_mut().zip(&near) {
            *value =
                if near.abs() == FAR { *value * i16::from(near.signum()) } else { near.into() };
        }
        let steepest = [1, size.x, size.x * size.y].map(|stride| {
            let pairs = values.iter().zip(&values[stride as usize..]);
            pairs.map(|(a, b)| a.abs_diff(*b)).enumerate().fold(0, |most, (index, step)| {
                let wraps = || is_last_along(index as i32, stride, size);
                if step > most && !wraps() { step } else { most }
            })
        });
        let slope = f32::from(steepest.into_iter().max().unwrap_or(0)) / f32::from(STEPS);
        Self { size, origin, cell, values, slope: slope.max(1.0) }
    }

    /// The first and the last point, in metres. All of the solid is between them.
    pub fn corners(&self) -> [Vec3; 2] {
        [self.origin, self.origin + (self.size - 1).as_vec3() * self.cell]
    }

    /// Outside the grid, it is the distance to the grid plus that at its side.
    #[inline(always)]
    pub fn sample<S: Simd>(&self, simd: S, at: [Sheet<S>; 3]) -> Sheet<S> {
        let strides = [1, self.size.x, self.size.x * self.size.y];
        let (mut index, mut shares, mut beyond) = (i32x16::splat(simd, 0), at, splat(simd, 0.0));
        for axis in 0..3 {
            let last = (self.size[axis] - 1) as f32;
            let cells = (at[axis] - self.origin[axis]) * (1.0 / self.cell);
            let within = clamp(cells, 0.0, last);
            let whole: i32x16<S> = within.min(last - 1.0).to_int();
            let outside = ((cells - within) * self.cell).abs().min(1e18);
            shares[axis] = within - whole.to_float::<Sheet<S>>();
            beyond += outside * outside;
            index += whole * strides[axis];
        }
        // For each of a cell's four edges along X, its two ends.
        let mut ends = [[[0.0; 16]; 2]; 4];
        let rows = [0, strides[1], strides[2], strides[1] + strides[2]];
        for (lane, first) in index.to_array().into_iter().enumerate() {
            for (ends, row) in ends.iter_mut().zip(rows) {
                let pair = &self.values[(first + row) as usize..][..2];
                (ends[0][lane], ends[1][lane]) = (pair[0].into(), pair[1].into());
            }
        }
        let mut edges = [beyond; 4];
        for (edge, [from, to]) in edges.iter_mut().zip(&ends) {
            *edge = lerp(load(simd, from), load(simd, to), shares[0]);
        }
        let faces = [lerp(edges[0], edges[1], shares[1]), lerp(edges[2], edges[3], shares[1])];
        lerp(faces[0], faces[1], shares[2]) * (self.cell / f32::from(STEPS)) + beyond.sqrt()
    }

    /// The least and the greatest distance in 16 boxes.
    #[inline(always)]
    pub fn bounds<S: Simd>(&self, simd: S, boxes: [[Sheet<S>; 2]; 3]) -> [Sheet<S>; 2] {
        let (mut middles, mut reach) = ([splat(simd, 0.0); 3], splat(simd, 0.0));
        let span = self.origin.abs().element_sum() + self.size.element_sum() as f32 * self.cell;
        let mut sizes = splat(simd, span);
        let ([first, last], mut gap) = (self.corners(), splat(simd, 0.0));
        for (axis, [low, high]) in boxes.into_iter().enumerate() {
            middles[axis] = (low + high) * 0.5;
            gap = gap.max(low - last[axis]).max(first[axis] - high);
            reach += (high - low) * 0.5;
            sizes += low.abs().max(high.abs());
        }
        let (middle, error) = (self.sample(simd, middles), (reach + sizes * ROUNDING) * self.slope);
        // Neither end passes what a value can be, so that later steps stay finite.
        let most = sizes * 2.0 + f32::from(FURTHEST) * self.cell;
        let least =
            gap.simd_gt(0.0).select(gap.min(1e18) * (1.0 - ROUNDING) - span * ROUNDING, -most);
        [(middle - error).max(least), (middle + error).min(most)]
    }
}

#[inline(always)]
fn lerp<S: Simd>(from: Sheet<S>, to: Sheet<S>, share: Sheet<S>) -> Sheet<S> {
    from + (to - from) * share
}

/// Whether a point has no neighbour `stride` points on.
fn is_last_along(index: i32, stride: i32, size: IVec3) -> bool {
    let count = if stride == 1 {
        size.x
    } else if stride == size.x {
        size.y
    } else {
        size.z
    };
    index / stride % count == count - 1
}

/// Lowers each distance to what it is by way of any of its 13 earlier neighbours.
fn spread_forward(values: &mut [i16], size: IVec3) {
    let width = size.x as usize;
    for (y, z) in (0..size.z).flat_map(|z| (0..size.y).map(move |y| (y, z))) {
        let (before, rest) = values.split_at_mut((y + size.y * z) as usize * width);
        let row = &mut rest[..width];
        for (along_y, along_z) in [(-1i32, 0i32), (-1, -1), (0, -1), (1, -1)] {
            let (y, z) = (y + along_y, z + along_z);
            if !(0..size.y).contains(&y) || z < 0 {
                continue;
            }
            let other = &before[(y + size.y * z) as usize * width..][..width];
            let axes = (along_y.abs() + along_z.abs()) as usize;
            lower(row, other, DIAGONALS[axes]);
            lower(&mut row[1..], other, DIAGONALS[axes + 1]);
            lower(row, &other[1..], DIAGONALS[axes + 1]);
        }
        let mut last = FURTHEST;
        for value in row {
            last = (last + STEPS).min(*value);
            *value = last;
        }
    }
}

fn lower(row: &mut [i16], others: &[i16], step: i16) {
    for (value, other) in row.iter_mut().zip(others) {
        *value = other.saturating_add(step).min(*value);
    }
}

impl fmt::Debug for DistanceGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistanceGrid").field("size", &self.size).finish_non_exhaustive()
    }
}
