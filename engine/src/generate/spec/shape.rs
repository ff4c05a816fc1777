//! The keys of named shapes.

use glam::DVec3;

use crate::density::solid::sample_mesh;
use crate::schema::reflect::table;
use crate::schema::{Faults, Length, m};

/// The most triangles in a shape's mesh.
pub const MAX_SHAPE_TRIANGLES: usize = 2_000_000;

table! {
    /// A solid for features, formulas and stamps to use. It has one of `formula`, `tunnel` and `mesh`.
    pub struct ShapeDef {
        /// A formula that is negative inside it.
        formula: Option<String> = None;
        /// A round tunnel.
        tunnel: Option<TunnelDef> = None;
        /// The path of a `.glb` or `.obj` file with Y up, within this file's folder.
        mesh: Option<String> = None;
        /// The metres in one unit of that file; 0.01 for centimetres.
        mesh_scale: f64 = 1.0, in 0.000001..=1000;
        /// What `mesh` is replaced by once it is read, so that saves and seasons need no file.
        samples: Option<String> = None;
    }
}

table! {
    /// Straight stretches with round ends.
    pub struct TunnelDef {
        /// Required. At least two points of its axis.
        points: Vec<[Length; 3]> = Vec::new(), in -4096..=4096;
        /// From the axis to the wall.
        radius: Length = m(1.5), in 0.05..=256;
    }
}

/// Why a mesh is not a solid. It is worded to follow the mesh's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct MeshError(String);

impl ShapeDef {
    /// The solid that triangles enclose, for a world of this voxel size. They are in metres, with Z up.
    ///
    /// Holes are closed, and it does not matter which way faces are turned or whether parts overlap.
    pub fn from_triangles(
        triangles: &[[[f64; 3]; 3]],
        voxel_size: Length,
    ) -> Result<Self, MeshError> {
        if triangles.len() > MAX_SHAPE_TRIANGLES {
            let count = triangles.len();
            return Err(MeshError(format!(
                "has {count} triangles; the limit is {MAX_SHAPE_TRIANGLES}"
            )));
        }
        let triangles: Vec<_> = triangles.iter().map(|corners| corners.map(DVec3::from)).collect();
        let samples = sample_mesh(&triangles, voxel_size.metres().max(0.125)).map_err(MeshError)?;
        Ok(Self { samples: Some(samples.to_text()), ..Self::default() })
    }

    pub(super) fn check(&self, faults: &mut Faults) {
        let kinds = [&self.formula, &self.mesh, &self.samples].into_iter().flatten().count();
        if kinds + usize::from(self.tunnel.is_some()) != 1 {
            faults.add("", "must have just one of `formula`, `tunnel` and `mesh`");
        } else if self.mesh.is_some() {
            faults.add("mesh", "names a file, which only a world file can load");
        } else if self.tunnel.as_ref().is_some_and(|tunnel| tunnel.points.len() < 2) {
            faults.add("tunnel.points", "must have at least two points");
        }
    }
}
