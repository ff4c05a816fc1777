//! All that the host should hold now, for when it has lost it.

use std::mem::MaybeUninit;

use sim::Prop;

use super::events::refill;
use super::prop::SpeleoProp;
use crate::boundary::{answer, given};
use crate::mesh::SpeleoMesh;
use crate::status::{SpeleoError, SpeleoStatus};
use crate::values::{SpeleoBytes, first};
use crate::world::SpeleoWorld;

/// What the events so far add up to. The two lists are the world's, and live until the next
/// `speleo_resident`.
#[repr(C)]
pub struct SpeleoResident {
    /// By id.
    pub meshes: *const SpeleoMesh,
    pub mesh_count: usize,
    /// By id.
    pub props: *const SpeleoProp,
    pub prop_count: usize,
    /// A hash of their content, the same on every platform.
    pub hash: u64,
    pub reserved: [u64; 4],
}

/// One level of the density volume: the edited field around a viewer, for shadow rays.
///
/// Cell c is the point c * cell_size, and is stored at c modulo `resolution`, with X varying
/// fastest. Its byte is 255 * (0.5 - 0.5 * density / cell_size), clamped, so rock is high.
#[repr(C)]
pub struct SpeleoDensityCube {
    /// `resolution` cubed of them.
    pub bytes: SpeleoBytes,
    /// In metres.
    pub cell_size: f64,
    /// The lowest cell that it holds.
    pub first_cell: [i32; 3],
    /// Cells along each edge.
    pub resolution: u32,
    /// 0 is the finest.
    pub level: u32,
    pub reserved: [u32; 5],
}

/// The cubes that have been filled, finest first. They and their bytes are the world's, and live
/// until a frame begins or ends. The list also ends at the next `speleo_density_volume`.
#[repr(C)]
pub struct SpeleoDensityVolume {
    pub cubes: *const SpeleoDensityCube,
    pub cube_count: usize,
}

#[derive(Default)]
pub(super) struct ResidentArrays {
    meshes: Vec<SpeleoMesh>,
    props: Vec<SpeleoProp>,
    /// They own the names in `props`.
    _owners: Vec<Prop>,
}

/// Lists every resident mesh and prop again, as after the loss of a device. Frame thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_resident(
    world: Option<&SpeleoWorld>,
    out: Option<&mut MaybeUninit<SpeleoResident>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let world = given(world, "world")?;
        let mut frames = world.frames()?;
        let (meshes, owners) = (world.meshes().resident(), frames.world.props());
        let props: Vec<_> = owners.iter().map(SpeleoProp::new).collect();
        frames.resident = ResidentArrays { meshes, props, _owners: owners };
        let ResidentArrays { meshes, props, .. } = &frames.resident;
        Ok(SpeleoResident {
            meshes: first(meshes),
            mesh_count: meshes.len(),
            props: first(props),
            prop_count: props.len(),
            hash: frames.world.resident_hash(),
            reserved: [0; 4],
        })
    })
}

/// The density volume, with no copy. Events tell which of its boxes changed. Frame thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_density_volume(
    world: Option<&SpeleoWorld>,
    out: Option<&mut MaybeUninit<SpeleoDensityVolume>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let frames = &mut *given(world, "world")?.frames()?;
        let cubes = frames.world.density_volume().map(|cube| SpeleoDensityCube {
            bytes: SpeleoBytes::of(&cube.bytes),
            cell_size: cube.cell_size,
            first_cell: cube.first_cell,
            resolution: cube.resolution,
            level: cube.level.into(),
            reserved: [0; 5],
        });
        refill(&mut frames.cubes, cubes);
        Ok(SpeleoDensityVolume { cubes: first(&frames.cubes), cube_count: frames.cubes.len() })
    })
}
