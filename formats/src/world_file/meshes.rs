//! Replaces each shape's `mesh` by its samples, so that the spec needs no file.

use std::path::Path;

use speleo_engine::spec::{Fault, MAX_MESH_SHAPES, ShapeDef, WorldDef};

use super::reader::Reader;
use crate::mesh_file::{MeshAccess, read_mesh};

/// `folder` is the world file's.
pub(super) fn load(def: &mut WorldDef, folder: &Path, access: MeshAccess, reader: &mut Reader) {
    let count = def.shapes.values().filter(|shape| shape.mesh.is_some()).count();
    if count > MAX_MESH_SHAPES {
        let problem = format!("has {count} meshes; the limit is {MAX_MESH_SHAPES}");
        return reader.refuse(&Fault::new("shapes", problem));
    }
    for (name, shape) in &mut def.shapes {
        // Validation refuses a shape of two kinds.
        let is_alone = shape.formula.is_none() && shape.tunnel.is_none() && shape.samples.is_none();
        let Some(file) = shape.mesh.as_deref().filter(|_| is_alone) else { continue };
        let solid = read_mesh((folder, file), access, shape.mesh_scale).and_then(|triangles| {
            ShapeDef::from_triangles(&triangles, def.voxel_size).map_err(|error| error.to_string())
        });
        match solid {
            Ok(solid) => *shape = solid,
            Err(problem) => {
                let problem = format!("names {file:?}, which {problem}");
                reader.refuse(&Fault::new(format!("shapes.{name}.mesh"), problem));
            }
        }
    }
}
