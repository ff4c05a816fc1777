//! Reads the triangles of the OBJ and GLB files that a world file's shapes name.

mod glb;
mod obj;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use glam::DVec3;

use crate::text::too_large;

const MAX_BYTES: u64 = 256 << 20;

/// In a file's own units, with Y up.
type Triangles = Vec<[DVec3; 3]>;

/// Where a world file's meshes may be. A device or a pipe is never read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MeshAccess {
    /// In its folder or under it, once links are followed. This suits files from other people.
    #[default]
    Folder,
    /// Wherever it says.
    Anywhere,
}

/// The triangles of a mesh that a world file in `folder` names, in metres with Z up. An error is
/// worded to follow the mesh's name.
pub(crate) fn read_mesh(
    (folder, name): (&Path, &str),
    access: MeshAccess,
    metres_per_unit: f64,
) -> Result<Vec<[[f64; 3]; 3]>, String> {
    let extension = Path::new(name).extension().and_then(|text| text.to_str()).unwrap_or("");
    let path = locate(folder, name, access)?;
    let parse = match extension.to_ascii_lowercase().as_str() {
        "glb" => glb::triangles,
        "obj" => obj::triangles,
        _ => return Err("must end in .glb or .obj; export it as one of those".into()),
    };
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(unreadable)? as u64 > MAX_BYTES {
        return Err(too_large(MAX_BYTES as usize));
    }
    let upright = |at: DVec3| (DVec3::new(at.x, -at.z, at.y) * metres_per_unit).to_array();
    Ok(parse(&bytes)?.into_iter().map(|corners| corners.map(upright)).collect())
}

/// A name that leaves the folder is refused before the disk is asked, so that it learns nothing.
fn locate(folder: &Path, name: &str, access: MeshAccess) -> Result<PathBuf, String> {
    let outside = || {
        "is outside the world file's folder; move it there, or allow that with `--meshes-anywhere` \
         or `MeshAccess::Anywhere`"
            .to_owned()
    };
    // A file that was written on Windows opens anywhere.
    let relative = PathBuf::from(name.replace('\\', "/"));
    let depth = relative.components().try_fold(0usize, |depth, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    if access == MeshAccess::Folder && depth.is_none() {
        return Err(outside());
    }
    let folder = fs::canonicalize(Path::new(".").join(folder)).map_err(unreadable)?;
    let path = fs::canonicalize(folder.join(relative)).map_err(unreadable)?;
    if access == MeshAccess::Folder && !path.starts_with(&folder) {
        return Err(outside());
    }
    // Opening a pipe would wait for a writer.
    if !fs::metadata(&path).map_err(unreadable)?.is_file() {
        return Err("is not an ordinary file".into());
    }
    Ok(path)
}

fn unreadable(error: std::io::Error) -> String {
    format!("cannot be read: {error}")
}
