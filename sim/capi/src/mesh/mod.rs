//! Meshes as the host sees them: pointers into the engine's own arrays.

pub(crate) mod table;

use std::mem::{MaybeUninit, offset_of};

use sim::{Mesh, Vertex};

use crate::boundary::{answer, call, check_given, given};
use crate::status::{SpeleoError, SpeleoStatus};
use crate::values::{SpeleoVec3, first};
use crate::world::SpeleoWorld;

/// Names one mesh of one world. It is never 0 and never used again: a rebuilt tile gets a new one.
pub type SpeleoMeshId = u64;

/// In a mesh's `flags`: draw it.
pub const SPELEO_MESH_RENDER: u32 = 1;
/// In a mesh's `flags`: collide with it. Only level 0 has it.
pub const SPELEO_MESH_COLLISION: u32 = 2;

/// The most vertices of a mesh for `speleo_mesh_short_indices`.
pub const SPELEO_MAX_SHORT_VERTICES: usize = 65535;
const _: () = assert!(SPELEO_MAX_SHORT_VERTICES == sim::MAX_SHORT_VERTICES);

/// A point of a mesh: 24 bytes with no padding, in a layout that will not change.
#[repr(C)]
pub struct SpeleoVertex {
    /// At byte 0. In metres from the mesh's `origin`.
    pub position: [f32; 3],
    /// At byte 12. A unit vector toward the air, times 32,767.
    pub normal: [i16; 3],
    /// At byte 18. Its rock type, for `speleo_view_rock`.
    pub rock: u8,
    /// At byte 19. Its stratum's slot; in a gap, the slot above.
    pub stratum: u8,
    /// At byte 20. The palette of the biome that owns it; 0 without biomes.
    pub palette: u8,
    /// At byte 21. The surface's tilt, from 0 for level to 255 for upright.
    pub slope: u8,
    /// At byte 22. The nearest other biome's weight times 255, which is 128 on the border.
    pub neighbor_weight: u8,
    /// At byte 23. That biome's palette.
    pub neighbor_palette: u8,
}

macro_rules! assert_same_layout {
    ($($field:ident),*) => {
        const _: () = assert!(size_of::<SpeleoVertex>() == size_of::<Vertex>()
            $(&& offset_of!(SpeleoVertex, $field) == offset_of!(Vertex, $field))*);
    };
}
assert_same_layout!(
    position,
    normal,
    rock,
    stratum,
    palette,
    slope,
    neighbor_weight,
    neighbor_palette
);

/// The surface in one tile of 32 x 32 x 32 cells. Together, the resident meshes are closed.
///
/// Its arrays are the world's own. They never change or move, and any thread can read them. They
/// live until the start of the frame after the one that removes the mesh, or longer with
/// `speleo_mesh_retain`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpeleoMesh {
    pub id: SpeleoMeshId,
    /// The tile's lowest corner, in world metres.
    pub origin: SpeleoVec3,
    /// The box around its vertices, in metres from `origin`.
    pub bounds_min: [f32; 3],
    pub bounds_max: [f32; 3],
    pub vertices: *const SpeleoVertex,
    pub vertex_count: usize,
    /// Three for each triangle, counter-clockwise as seen from the air. There is at least one.
    pub indices: *const u32,
    pub index_count: usize,
    /// The indices from here on are the sky, which is the roof of a `surface_world`.
    pub first_sky_index: usize,
    /// A hash of its place and content, the same on every platform.
    pub hash: u64,
    /// Counts tiles of its level from the world's origin.
    pub tile: [i32; 3],
    /// A cell is 2 to this power voxels wide.
    pub level: u32,
    /// SPELEO_MESH_RENDER and SPELEO_MESH_COLLISION.
    pub flags: u32,
    pub reserved: [u32; 7],
}

impl SpeleoMesh {
    fn new(id: SpeleoMeshId, mesh: &Mesh) -> Self {
        Self {
            id,
            origin: mesh.origin().into(),
            bounds_min: mesh.bounds()[0],
            bounds_max: mesh.bounds()[1],
            vertices: first(mesh.vertices()).cast(),
            vertex_count: mesh.vertices().len(),
            indices: first(mesh.indices()),
            index_count: mesh.indices().len(),
            first_sky_index: mesh.ground_and_sky().0.len(),
            hash: mesh.hash(),
            tile: mesh.tile().index,
            level: mesh.tile().level.into(),
            flags: SPELEO_MESH_RENDER | if mesh.is_collision() { SPELEO_MESH_COLLISION } else { 0 },
            reserved: [0; 7],
        }
    }
}

/// Describes a mesh whose arrays still live. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_mesh_get(
    world: Option<&SpeleoWorld>,
    id: SpeleoMeshId,
    out: Option<&mut MaybeUninit<SpeleoMesh>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || given(world, "world")?.meshes().get(id))
}

/// Writes a mesh's indices in 16 bits to `out`, which has room for `capacity` of them and may be a
/// mapped buffer. It is BAD_ARGUMENT if that is less than its `index_count`, or if it has more than
/// SPELEO_MAX_SHORT_VERTICES. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_mesh_short_indices(
    world: Option<&SpeleoWorld>,
    id: SpeleoMeshId,
    out: *mut u16,
    capacity: usize,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || {
        let mesh = given(world, "world")?.meshes().shared(id)?;
        check_given(out, "out")?;
        let indices = mesh.short_indices().ok_or_else(|| {
            SpeleoStatus::BadArgument.because(format_args!(
                "mesh {id} has {} vertices, and 16 bits serve {SPELEO_MAX_SHORT_VERTICES}; use its `indices`",
                mesh.vertices().len()
            ))
        })?;
        if indices.len() > capacity {
            let reason =
                format!("mesh {id} has {} indices, and `capacity` is {capacity}", indices.len());
            return Err(SpeleoStatus::BadArgument.because(reason));
        }
        for (place, index) in indices.enumerate() {
            // SAFETY: the header asks for room for `capacity`, and there are no more than that.
            unsafe { out.add(place).write(index) };
        }
        Ok(())
    })
}

/// Keeps a mesh's arrays alive, with no copy, until a matching release or the world's end. They do
/// not count toward `max_mesh_bytes` once it is removed. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_mesh_retain(
    world: Option<&SpeleoWorld>,
    id: SpeleoMeshId,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || given(world, "world")?.meshes().retain(id))
}

/// Undoes one retain. With none left to undo, it is STALE_ID. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_mesh_release(
    world: Option<&SpeleoWorld>,
    id: SpeleoMeshId,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || given(world, "world")?.meshes().release(id))
}
