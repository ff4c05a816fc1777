//! Fewer triangles for nearly the same surface.
//!
//! A vertex goes by being merged into a neighbour, so those that stay are the plain mesh's own, with
//! their normals and paint. Each that has gone is listed under its nearest triangle, and a merge is
//! made only if all that are listed around it stay within the tolerance. The border is thinned by a
//! rule that the next tile works out alike.

mod batch;
mod border;
mod costs;
mod cover;
mod fan;
mod input;
mod lanes;
mod passes;
mod paths;
mod places;
mod points;
mod rings;
mod surface;
mod table;
mod tuck;
mod walls;
mod work;

use std::sync::Arc;

use crate::build::mesh::{Mesh, Seams, Surface};
use crate::lattice::error::InputError;
use crate::lattice::simd::InstructionSet;
use crate::world::snapshot::Snapshot;
use input::Input;
use work::Work;

/// The highest tolerance for simplifying, in cells.
pub const MAX_SIMPLIFY: f64 = 0.5;

/// How far simplifying may move a surface, in cells of each mesh's own level. The default is not at all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance(f32);

impl Tolerance {
    /// 99% of the surface stays within so many cells, from 0 to [`MAX_SIMPLIFY`].
    pub fn new(cells: f64) -> Result<Self, InputError> {
        InputError::check("`simplify`", cells, 0.0, MAX_SIMPLIFY).map(|()| Self(cells as f32))
    }

    /// Whether meshes stay plain.
    pub fn is_zero(self) -> bool {
        self.0 == 0.0
    }

    /// The cells within which all of the surface stays.
    pub fn worst(self) -> f64 {
        3.0 * f64::from(self.0)
    }
}

/// Simplifies meshes, one at a time. Keep it for the next: it is mostly reusable buffers.
#[derive(Default)]
pub struct Simplifier {
    work: Work,
    /// The plain mesh that it is working on.
    task: Option<(Arc<Mesh>, Settings)>,
}

#[derive(Clone, Copy)]
struct Settings {
    simd: InstructionSet,
    cell_size: f32,
    seams: Seams,
    tolerance: Tolerance,
}

impl Simplifier {
    /// All at once. `seams` are those that the mesh was built with.
    pub fn simplify(
        &mut self,
        snapshot: &Snapshot,
        plain: Mesh,
        seams: Seams,
        tolerance: Tolerance,
    ) -> Mesh {
        if tolerance.is_zero() || plain.surface().indices.is_empty() {
            return plain;
        }
        self.begin(snapshot, Arc::new(plain), seams, tolerance);
        loop {
            if let Some(mesh) = self.advance() {
                return mesh;
            }
        }
    }

    /// The same in slices, for [`advance`](Self::advance).
    pub fn begin(
        &mut self,
        snapshot: &Snapshot,
        plain: Arc<Mesh>,
        seams: Seams,
        tolerance: Tolerance,
    ) {
        let cell_size = snapshot.scale().cell_size(plain.tile().level);
        let settings =
            Settings { simd: snapshot.simd, cell_size: cell_size as f32, seams, tolerance };
        self.work.begin(settings.simd, settings.input(&plain));
        self.task = Some((plain, settings));
    }

    /// Does a slice of the work, and gives the mesh after the last.
    ///
    /// # Panics
    /// If none has been begun.
    pub fn advance(&mut self) -> Option<Mesh> {
        let (plain, settings) = self.task.as_ref().expect("a mesh was begun");
        let input = settings.input(plain);
        if !self.work.advance(settings.simd, input) {
            return None;
        }
        let (vertices, indices, sky) = self.work.finish(settings.simd, input);
        let mesh = plain.with_surface(Surface { vertices, indices, sky });
        self.task = None;
        Some(mesh)
    }
}

impl Settings {
    fn input(self, plain: &Mesh) -> Input<'_> {
        let Surface { vertices, indices, sky } = plain.surface();
        Input {
            vertices,
            indices,
            sky,
            cell_size: self.cell_size,
            tolerance: self.tolerance.0,
            split_faces: self.seams.split_faces(),
        }
    }
}
