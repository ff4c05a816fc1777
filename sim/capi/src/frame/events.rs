use sim::Events;

use super::outcome::{OutcomeArrays, SpeleoOutcome};
use super::prop::SpeleoProp;
use crate::callbacks::SpeleoLogLevel;
use crate::mesh::{SpeleoMesh, SpeleoMeshId};
use crate::values::{SpeleoString, first};
use crate::world::SpeleoWorld;

/// Bytes of a SpeleoDensityCube that changed. It does not wrap around.
#[repr(C)]
pub struct SpeleoDirtyBox {
    /// The cube's level.
    pub level: u32,
    /// Its lowest corner in the cube's storage, in cells.
    pub offset: [u32; 3],
    /// In cells.
    pub size: [u32; 3],
    pub reserved: u32,
}

/// What changed in a frame. Apply all of it, removals first, before you draw or simulate again.
/// Its arrays and strings are the world's, and live until the next frame begins.
#[repr(C)]
pub struct SpeleoEvents {
    /// A rebuilt tile's old mesh is here, and its new one is in `meshes_added`.
    pub meshes_removed: *const SpeleoMeshId,
    pub meshes_removed_count: usize,
    pub meshes_added: *const SpeleoMesh,
    pub meshes_added_count: usize,
    /// The ids of props.
    pub props_removed: *const u64,
    pub props_removed_count: usize,
    pub props_added: *const SpeleoProp,
    pub props_added_count: usize,
    /// The commands that ended.
    pub outcomes: *const SpeleoOutcome,
    pub outcome_count: usize,
    /// The parts of the density volume to upload again.
    pub volume_boxes: *const SpeleoDirtyBox,
    pub volume_box_count: usize,
    /// Not empty if the save has begun to fail. The world goes on in memory, and writing is tried
    /// again every second. Or else it names a place whose stored edits have been found damaged.
    pub save_error: SpeleoString,
    pub reserved: [u64; 16],
}

#[derive(Default)]
pub(super) struct EventArrays {
    meshes_removed: Vec<SpeleoMeshId>,
    meshes_added: Vec<SpeleoMesh>,
    props_removed: Vec<u64>,
    props_added: Vec<SpeleoProp>,
    outcomes: OutcomeArrays,
    volume_boxes: Vec<SpeleoDirtyBox>,
    save_error: Option<String>,
}

impl EventArrays {
    /// The result points into `self`, `events` and the world's meshes.
    pub fn fill(&mut self, events: &Events, world: &SpeleoWorld) -> SpeleoEvents {
        let (mut meshes, changes) = (world.meshes(), &events.meshes);
        refill(
            &mut self.meshes_removed,
            changes.iter().flat_map(|event| meshes.remove(event.tile())),
        );
        refill(
            &mut self.meshes_added,
            changes.iter().flat_map(|event| Some(meshes.add(event.mesh()?))),
        );
        drop(meshes);
        refill(&mut self.props_removed, events.props_removed.iter().map(|id| id.0));
        refill(&mut self.props_added, events.props_added.iter().map(SpeleoProp::new));
        let boxes = events.volume_boxes.iter().map(|dirty| SpeleoDirtyBox {
            level: dirty.level.into(),
            offset: dirty.offset,
            size: dirty.size,
            reserved: 0,
        });
        refill(&mut self.volume_boxes, boxes);
        self.save_error = events.save_error.as_ref().map(ToString::to_string);
        self.save_error.iter().for_each(|error| world.log.write(SpeleoLogLevel::Error, error));
        let outcomes = self.outcomes.fill(&events.outcomes, &world.log);
        SpeleoEvents {
            meshes_removed: first(&self.meshes_removed),
            meshes_removed_count: self.meshes_removed.len(),
            meshes_added: first(&self.meshes_added),
            meshes_added_count: self.meshes_added.len(),
            props_removed: first(&self.props_removed),
            props_removed_count: self.props_removed.len(),
            props_added: first(&self.props_added),
            props_added_count: self.props_added.len(),
            outcomes: first(outcomes),
            outcome_count: outcomes.len(),
            volume_boxes: first(&self.volume_boxes),
            volume_box_count: self.volume_boxes.len(),
            save_error: SpeleoString::or_empty(self.save_error.as_deref()),
            reserved: [0; 16],
        }
    }
}

/// Reuses the vector's memory.
pub(super) fn refill<T>(vector: &mut Vec<T>, items: impl Iterator<Item = T>) {
    vector.clear();
    vector.extend(items);
}
