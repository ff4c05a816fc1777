//! Where one pass of an edit works: its brush, with its roughness, on one side of its plane.

use std::array::from_fn;

use glam::{DVec3, IVec3};

use super::solid::{BrickSheets, Depths, LEAST_DEPTH, READ_BAND, Solid};
use super::{Edit, Plane, Roughness};
use crate::density::noise::Lumps;
use crate::density::{Patch, Points, Texture};
use crate::generate::spec::Spec;
use crate::lattice::dice::Dice;
use crate::lattice::grid::{REACH, STEPS_PER_METRE, Scale, VoxelBox};
use crate::lattice::simd::{Block, InstructionSet, ROUNDER, kernel};
use crate::schema::noise;
use crate::world::brush::Brush;
use crate::world::edits::{BRICK_POINTS, Brick, Sense};
use crate::world::stamp::Stamp;

/// Shorter lumps than of this many voxels would fall between the lattice's points.
const MIN_WAVELENGTH: f64 = 2.0;

pub(super) struct Form {
    solid: Solid,
    scale: Scale,
    lumps: Option<Lumps<1>>,
    /// A carve has the side that the normal points to, and a fill the other.
    plane: Option<(Plane, Sense)>,
    /// With the spec that has its shape.
    stamp: Option<(Stamp, Spec)>,
}

impl Form {
    /// The edit must be [rounded](Edit::rounded).
    pub fn new(edit: &Edit, sense: Sense, spec: &Spec) -> Self {
        let stamp =
            if let Brush::Stamp(stamp) = edit.brush { Some((stamp, spec.clone())) } else { None };
        Self { stamp, ..Self::outer(edit, sense, spec.scale()) }
    }

    /// The same with all of a stamp's box, which reaches just as far.
    pub fn outer(edit: &Edit, sense: Sense, scale: Scale) -> Self {
        let lumps = |Roughness { amplitude, wavelength }| {
            let def = noise(amplitude, wavelength.max(MIN_WAVELENGTH * scale.voxel_size()));
            Lumps::new(Dice::new(0).of("brush"), scale, &def, 1.0)
        };
        Self {
            solid: Solid::new(edit.brush).widened(sense, scale),
            scale,
            lumps: edit.roughness.filter(|own| own.amplitude > 0.0).map(lumps),
            plane: edit.plane.map(|plane| (plane, sense)),
            stamp: None,
        }
    }

    /// Just as it is.
    pub fn of_solid(solid: Solid, scale: Scale) -> Self {
        Self { solid, scale, lumps: None, plane: None, stamp: None }
    }

    /// A box of the lattice points that are within so many voxels of it.
    pub fn points_within(&self, voxels: f64) -> VoxelBox {
        self.solid.points_within(voxels + self.bulge() / self.scale.voxel_size(), self.scale)
    }

    /// Whether an edit may read any of some points.
    pub fn may_read(&self, points: VoxelBox) -> bool {
        self.solid.depth_bound(points, self.scale) + self.bulge()
            >= -READ_BAND * self.scale.voxel_size()
    }

    /// Writes how deep in it each point of a brick is, in steps of density. Returns whether an edit
    /// reads the brick.
    pub fn brick_depths(
        &self,
        simd: InstructionSet,
        first: IVec3,
        steps: &mut [i16; BRICK_POINTS],
    ) -> bool {
        let lumps = self.lumps.as_ref().map(|lumps| {
            let mut cursor = lumps.cursor();
            self.brick_sheets(simd, first, |points| cursor.fill(points))
        });
        let depths = Depths { steps, lumps: lumps.as_deref() };
        let mut deepest =
            kernel!(simd, simd => self.solid.brick_depths(simd, first, self.scale, depths));
        if let Some((plane, sense)) = self.plane {
            deepest = kernel!(simd, _simd => self.cut(plane, sense, first, steps));
        }
        // Rough depths and a stamp's are no distances, so they prove nothing of the points nearby.
        let is_read = lumps.is_some() || deepest >= -(READ_BAND as i16) * self.scale.voxel_steps();
        if let Some((stamp, spec)) = self.stamp.as_ref().filter(|_| is_read) {
            // A prediction can outlast its shape, and then does nothing.
            let mut depth = stamp.depth_in(spec);
            let shape = self.brick_sheets(simd, first, |points| {
                depth.as_mut().map_or(Block::splat(f32::MIN), |depth| depth.fill(points))
            });
            kernel!(simd, _simd => keep_inside(&shape, lumps.as_deref(), steps));
        }
        is_read
    }

    /// In metres.
    fn bulge(&self) -> f64 {
        self.lumps.as_ref().map_or(0.0, |lumps| lumps.amplitude().into())
    }

    /// Some values at each point of a brick.
    fn brick_sheets(
        &self,
        simd: InstructionSet,
        first: IVec3,
        mut fill: impl FnMut(&Points) -> Block,
    ) -> Box<BrickSheets> {
        let mut sheets = Box::<BrickSheets>::default();
        let mut points = Points { simd, ..Points::single(self.scale, first) };
        points.x = from_fn(|lane| first.x + lane as i32 % 8);
        for rows in 0..4 {
            points.y = from_fn(|lane| first.y + (2 * rows + lane / 8) as i32);
            for lowest in [0, 4] {
                points.z = from_fn(|layer| first.z + (lowest + layer) as i32);
                for (z, sheet) in (lowest..).zip(fill(&points).0) {
                    sheets[4 * z + rows] = sheet;
                }
            }
        }
        sheets
    }

    /// Keeps one side of a plane, and returns the greatest depth. The two senses hold a point at one
    /// and the same density, so a flatten's floor has no step.
    #[inline(always)]
    fn cut(
        &self,
        plane: Plane,
        sense: Sense,
        first: IVec3,
        steps: &mut [i16; BRICK_POINTS],
    ) -> i16 {
        /// It makes the cast round to the nearest.
        const OFFSET: f64 = 65_536.5;
        let (normal, far) = (DVec3::from(plane.normal).normalize(), f64::from(-LEAST_DEPTH));
        let start = (self.scale.metres(first) - DVec3::from(plane.at)).dot(normal);
        let (rise, mut deepest) = (normal * self.scale.voxel_size(), i16::MIN);
        for (index, depth) in steps.iter_mut().enumerate() {
            let height = start + Brick::voxel(IVec3::ZERO, index).as_dvec3().dot(rise);
            let height = (height.clamp(-far, far) * f64::from(STEPS_PER_METRE) + OFFSET) as i32;
            *depth = sense.mirrored((height - OFFSET as i32) as i16).min(*depth);
            deepest = deepest.max(*depth);
        }
        deepest
    }
}

/// Lowers depths in steps to those of a shape in metres, with its lumps.
#[inline(always)]
fn keep_inside(shape: &BrickSheets, lumps: Option<&BrickSheets>, steps: &mut [i16; BRICK_POINTS]) {
    for (sheet, steps) in steps.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let lumps = lumps.map_or([0.0; 16], |lumps| lumps[sheet]);
        for ((steps, depth), lump) in steps.iter_mut().zip(shape[sheet]).zip(lumps) {
            let rounded = (depth + lump).clamp(LEAST_DEPTH, REACH) * STEPS_PER_METRE + ROUNDER;
            *steps = (rounded.to_bits() as i16).min(*steps);
        }
    }
}
