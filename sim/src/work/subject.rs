//! The part of the world that a job's subject reads.

use speleo_engine::{Damage, Footprint, Plan, Snapshot};

use crate::Subject;

impl Subject {
    /// Its lowest and highest corners, in metres.
    pub(super) fn bounds(self, plan: &Plan) -> [[f64; 3]; 2] {
        let scale = plan.spec().scale();
        match self {
            Self::Tile(tile) => [tile, tile.neighbor([1; 3])].map(|tile| scale.tile_origin(tile)),
            Self::Cell(cell) => cell.bounds(plan),
            Self::Volume(cells) => [cells.min, cells.max].map(|corner| {
                corner.map(|cell| f64::from(cell << cells.level) * scale.voxel_size())
            }),
        }
    }

    /// A box around the edits that it depends on.
    pub(super) fn reads(self, snapshot: &Snapshot) -> Footprint {
        // A tile reads one of its own cells past each face.
        let level = if let Self::Tile(tile) = self { tile.level } else { 0 };
        let cell = f64::from(1 << level) * snapshot.scale().voxel_size();
        snapshot.reads_around(self.bounds(snapshot.plan()), cell)
    }

    pub(crate) fn check_read(self, snapshot: &Snapshot) -> Result<(), Damage> {
        snapshot.check_stored(self.reads(snapshot))
    }
}
