//! Measures what an edit changed.
//!
//! A point stands for a voxel. Beside the surface, a share of that follows from its density.
//! Elsewhere it counts whole, even if its density is near zero, as it is where a fill met the wall
//! of a hole.

use std::sync::Arc;

use glam::IVec3;

use crate::lattice::grid::NEIGHBORS;

/// One point's densities, mirrored for a fill so that an edit only raises them.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub voxel: IVec3,
    /// Before, after, and of the brush alone.
    pub densities: [i16; 3],
}

/// Shares are in steps of density.
pub(super) struct Tally {
    voxel: i32,
    /// The shares inside the brush, and those that changed.
    brush: u64,
    changed: u64,
    /// The points whose shares depend on their neighbours, and so wait for the edit's end.
    fringe: Vec<Reading>,
    /// By rock type, the points that changed sign.
    pub flips: [u32; 256],
    /// The greatest change, and its point.
    greatest: (i32, IVec3),
}

impl Tally {
    pub fn new(voxel: i32) -> Self {
        Self {
            voxel,
            brush: 0,
            changed: 0,
            fringe: Vec::new(),
            flips: [0; 256],
            greatest: (0, IVec3::ZERO),
        }
    }

    #[inline]
    pub fn add(&mut self, reading: Reading) {
        if reading.densities.iter().any(|&density| self.is_partial(density)) {
            self.fringe.push(reading);
        } else {
            self.count(reading.voxel, reading.densities.map(|density| self.whole(density)));
        }
    }

    /// Counts one point of the fringe, or returns false if there is none. `is_rock` tells a
    /// point's sign in one of a reading's three fields.
    pub fn settle_next(&mut self, mut is_rock: impl FnMut(usize, IVec3) -> bool) -> bool {
        let Some(Reading { voxel, densities }) = self.fringe.pop() else { return false };
        let shares = [0, 1, 2].map(|field| {
            let density = densities[field];
            let is_opposite = |&offset: &IVec3| is_rock(field, voxel + offset) != (density < 0);
            let is_at_surface = self.is_partial(density) && NEIGHBORS.iter().any(is_opposite);
            if is_at_surface { i32::from(density) + self.voxel / 2 } else { self.whole(density) }
        });
        self.count(voxel, shares);
        true
    }

    /// The brush's true volume times the part of the brush that changed, so that the lattice's
    /// error in measuring the brush cancels. `rock_at` gives a changed point's rock type.
    pub fn volumes(
        &self,
        brush: f64,
        names: &[Arc<str>],
        rock_at: impl FnOnce(IVec3) -> u8,
    ) -> Vec<(Arc<str>, f64)> {
        if self.changed == 0 || self.brush == 0 {
            return Vec::new();
        }
        let (volume, mut flips) =
            (brush * (self.changed as f64 / self.brush as f64).min(1.0), self.flips);
        if flips == [0; 256] {
            flips[usize::from(rock_at(self.greatest.1))] = 1;
        }
        let all = f64::from(flips.iter().sum::<u32>());
        let counts = names.iter().zip(flips).filter(|&(_, count)| count > 0);
        counts.map(|(name, count)| (Arc::clone(name), volume * (f64::from(count) / all))).collect()
    }

    fn count(&mut self, voxel: IVec3, [before, after, brush]: [i32; 3]) {
        let change = (after - before).max(0);
        (self.changed, self.brush) = (self.changed + change as u64, self.brush + brush as u64);
        self.greatest = if change > self.greatest.0 { (change, voxel) } else { self.greatest };
    }

    fn is_partial(&self, density: i16) -> bool {
        (-self.voxel / 2..self.voxel / 2).contains(&density.into())
    }

    fn whole(&self, density: i16) -> i32 {
        if density < 0 { 0 } else { self.voxel }
    }
}
