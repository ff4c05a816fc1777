//! The stages of one tile: classify, density, mesh.

use glam::IVec3;

use crate::build::mesh::{Mesh, Mesher, Seams};
use crate::build::samples::{Lattice, Samples};
use crate::lattice::grid::{TILE_CELLS, TileCoord, VoxelBox};
use crate::world::snapshot::Snapshot;

/// The blocks that one call of [`TileBuilder::density`] evaluates, by level. Coarser ones meet more
/// shapes.
const BLOCKS_PER_SLICE: [usize; 4] = [256, 192, 128, 80];
/// What classifying a part of a seam costs, in blocks.
const PART_COST: usize = 48;

/// Builds tiles, one at a time. Keep it for the next: it is mostly reusable buffers.
#[derive(Default)]
pub struct TileBuilder {
    task: Option<(Snapshot, TileCoord)>,
    samples: Samples,
    /// The corner and the cells of each part of a seam that is yet to be classified, in half cells.
    unclassified: Vec<(IVec3, IVec3)>,
    /// The samples of the part in progress, as the finer neighbour has them, and its corner.
    part: Option<Samples>,
    corner: Option<IVec3>,
    mesher: Mesher,
}

impl TileBuilder {
    /// Runs all three stages. `None` if the tile has no surface.
    pub fn build(&mut self, snapshot: &Snapshot, tile: TileCoord, seams: Seams) -> Option<Mesh> {
        self.classify(snapshot, tile, seams);
        self.mesh()
    }

    /// Meshes samples that were all evaluated, with no proof. It gives what [`build`](Self::build) does.
    pub fn mesh_lattice(
        &mut self,
        snapshot: &Snapshot,
        tile: TileCoord,
        lattice: &Lattice,
    ) -> Option<Mesh> {
        self.task = None;
        self.samples.load(snapshot.simd, &lattice.0);
        self.mesher.begin(Seams::NONE);
        self.mesher.mesh(snapshot, tile, &self.samples)
    }

    /// Works out one missing piece of the plan that a tile needs. Returns false if there was none.
    ///
    /// Building the tile would do the same, but all at once.
    pub fn prepare(snapshot: &Snapshot, tile: TileCoord) -> bool {
        let min = tile.first_voxel() - tile.step();
        snapshot.plan.prepare(VoxelBox { min, max: min + (TILE_CELLS + 3) * tile.step() })
    }

    /// Begins a tile. Returns false if it is proved to have no surface, which ends it.
    pub fn classify(&mut self, snapshot: &Snapshot, tile: TileCoord, seams: Seams) -> bool {
        let seams = if tile.level == 0 { Seams::NONE } else { seams };
        let (first, cells) = (tile.first_voxel(), IVec3::splat(TILE_CELLS));
        // A tile whose own samples share one sign can still own triangles beside a finer tile.
        let may_cross =
            self.samples.classify(snapshot, (first, tile.step(), cells), seams != Seams::NONE);
        self.task = may_cross.then(|| (snapshot.clone(), tile));
        self.mesher.begin(seams);
        self.corner = None;
        self.unclassified.clear();
        for offset in seams.parts() {
            // A face has four parts and an edge two, each as wide as a finer tile.
            let free = 1 - offset.abs();
            let halves = VoxelBox { min: IVec3::ZERO, max: free }.points();
            self.unclassified.extend(
                halves.map(|half| ((offset + 1 - free + half) * TILE_CELLS, free * TILE_CELLS)),
            );
        }
        may_cross
    }

    /// Evaluates a slice of the samples that the mesh needs. Returns true once it has them all.
    pub fn density(&mut self) -> bool {
        let Some((snapshot, tile)) = &self.task else { return true };
        let mut budget = BLOCKS_PER_SLICE[usize::from(tile.level).min(3)];
        if !self.samples.evaluate(&mut budget) {
            return false;
        }
        loop {
            if let (Some(part), Some(corner)) = (&mut self.part, self.corner) {
                if !part.evaluate(&mut budget) {
                    return false;
                }
                self.mesher.add_seam_part(snapshot, *tile, corner, part);
                self.corner = None;
            }
            let Some((corner, cells)) = self.unclassified.pop_if(|_| budget >= PART_COST) else {
                return self.unclassified.is_empty();
            };
            budget -= PART_COST;
            let (step, part) = (tile.step() / 2, self.part.get_or_insert_default());
            let place = (tile.first_voxel() + corner * step, step, cells);
            self.corner = part.classify(snapshot, place, false).then_some(corner);
        }
    }

    /// Ends the tile, with any density that is still missing. `None` if it has no surface.
    pub fn mesh(&mut self) -> Option<Mesh> {
        while !self.density() {}
        let (snapshot, tile) = self.task.take()?;
        self.mesher.mesh(&snapshot, tile, &self.samples)
    }
}
