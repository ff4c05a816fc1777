//! A tile's samples, kept from one build to the next while it is being dug.

use super::TileBuilder;
use crate::build::samples::{Renewal, Samples};
use crate::lattice::grid::TileCoord;
use crate::world::snapshot::Snapshot;

/// They take about 150 KB.
pub struct KeptSamples {
    tile: TileCoord,
    /// The world that they are of.
    snapshot: Snapshot,
    samples: Box<Samples>,
}

impl TileBuilder {
    /// The samples of the tile that it has just meshed or opened, if that may have a surface.
    pub fn keep_samples(&mut self, snapshot: &Snapshot, tile: TileCoord) -> Option<KeptSamples> {
        std::mem::take(&mut self.may_cross).then(|| {
            let spare = self.spare_samples.take().unwrap_or_default();
            let samples = std::mem::replace(&mut self.samples, spare);
            KeptSamples { tile, snapshot: snapshot.clone(), samples }
        })
    }

    /// In place of [`classify`](Self::classify), and with the same mesh in the end. It reads only the
    /// bricks that edits have changed since the samples were kept.
    pub fn renew(&mut self, snapshot: &Snapshot, tile: TileCoord, kept: KeptSamples) -> bool {
        self.spare_samples = Some(std::mem::replace(&mut self.samples, kept.samples));
        let renewal = match kept.tile == tile {
            true => self.samples.renew(&kept.snapshot, snapshot, tile.first_voxel()),
            false => Renewal::Spoiled,
        };
        // Seams read more than a tile's own samples.
        self.is_unchanged = renewal == Renewal::Unchanged && tile.level == 0;
        self.may_cross = renewal != Renewal::Spoiled;
        self.may_cross || self.classify(snapshot, tile)
    }

    /// Whether the tile that it has just renewed has the mesh that it had.
    pub fn is_unchanged(&self) -> bool {
        self.is_unchanged
    }
}
