//! The stages of one tile: classify, density, mesh and, beside finer tiles, seam.

mod built;
mod kept;

use std::sync::Arc;

use glam::IVec3;

use crate::build::mesh::{Body, Mesh, MeshPool, Mesher, SeamPart, Seams, Vertex, stand_ins};
use crate::build::samples::{Lattice, Samples, Signs};
use crate::lattice::grid::{TILE_CELLS, TileCoord, VoxelBox};
use crate::world::snapshot::Snapshot;
use built::BodySource;
pub use built::{BuiltTile, OpenTile};
pub use kept::KeptSamples;

/// The blocks that one call of [`TileBuilder::density`] evaluates, by level. Coarser ones meet more
/// shapes.
const BLOCKS_PER_SLICE: [usize; 4] = [256, 192, 128, 80];
/// What classifying a part of a seam costs, in blocks.
const PART_COST: usize = 48;

/// Builds tiles, one at a time. Keep it for the next: it is mostly reusable buffers.
#[derive(Default)]
pub struct TileBuilder {
    /// Whether the samples are those of a tile that may have a surface.
    may_cross: bool,
    samples: Box<Samples>,
    /// Its own buffer, while it works on samples that were kept.
    spare_samples: Option<Box<Samples>>,
    is_unchanged: bool,
    /// The parts of the seams that are still to come, the next one last.
    parts: Vec<SeamPart>,
    /// Whether the samples are those of that next part, as the finer tile has them.
    is_sampling_part: bool,
    /// The parts so far that cross the surface.
    crossed: Vec<SeamPart>,
    mesher: Mesher,
}

impl TileBuilder {
    /// Its meshes take their memory from a pool, where otherwise they use the heap.
    pub fn with_pool(pool: Arc<MeshPool>) -> Self {
        let mut builder = Self::default();
        builder.mesher.pool = Some(pool);
        builder
    }

    /// Runs all the stages. `None` if the tile has no surface.
    pub fn build(&mut self, snapshot: &Snapshot, tile: TileCoord, seams: Seams) -> Option<Mesh> {
        self.classify(snapshot, tile);
        while !self.density(tile) {}
        let built = if tile.level == 0 || seams == Seams::NONE {
            self.mesh(snapshot, tile)
        } else {
            let open = self.open(snapshot, tile);
            self.begin_seams(&open, seams);
            while !self.sample_seams(snapshot, tile, |_| None) {}
            self.close(snapshot, open)
        };
        built.mesh.map(Arc::unwrap_or_clone)
    }

    /// Meshes samples that were all evaluated, with no proof. It gives what [`build`](Self::build) does.
    pub fn mesh_lattice(
        &mut self,
        snapshot: &Snapshot,
        tile: TileCoord,
        lattice: &Lattice,
    ) -> Option<Mesh> {
        self.samples.load(snapshot.simd, &lattice.0);
        self.may_cross = true;
        self.mesh(snapshot, tile).mesh.map(Arc::unwrap_or_clone)
    }

    /// Works out one missing piece of the plan that a tile needs. Returns false if there was none.
    ///
    /// Building the tile would do the same, but all at once.
    pub fn prepare(snapshot: &Snapshot, tile: TileCoord) -> bool {
        let min = tile.first_voxel() - tile.step();
        snapshot.plan.prepare(VoxelBox { min, max: min + (TILE_CELLS + 3) * tile.step() })
    }

    /// Begins a tile. Returns false if its own samples are proved to share one sign. It can still
    /// have triangles beside a finer tile.
    pub fn classify(&mut self, snapshot: &Snapshot, tile: TileCoord) -> bool {
        let place = (tile.first_voxel(), tile.step(), IVec3::splat(TILE_CELLS));
        self.may_cross = self.samples.classify(snapshot, place);
        self.may_cross
    }

    /// Evaluates a slice of the samples that the mesh needs. Returns true once it has them all.
    pub fn density(&mut self, tile: TileCoord) -> bool {
        self.samples.evaluate(&mut slice(tile))
    }

    /// Ends a tile that has all its samples, with no seams.
    pub fn mesh(&mut self, snapshot: &Snapshot, tile: TileCoord) -> BuiltTile {
        let (body, signs) = self.body(snapshot, tile);
        let (mesh, remainder) = self.mesher.mesh_plain(snapshot, tile, &self.samples, body);
        let mesh =
            self.mesher.with_stand_ins(snapshot, tile, mesh, &self.stand_ins(snapshot, tile));
        let (mesh, remainder) = (mesh.map(Arc::new), Arc::new(remainder));
        BuiltTile {
            tile,
            seams: Seams::NONE,
            mesh,
            plain: None,
            crossed: Vec::new(),
            signs,
            remainder,
        }
    }

    /// In place of [`mesh`](Self::mesh), for a tile that will have seams. Any builder can go on with it.
    pub fn open(&mut self, snapshot: &Snapshot, tile: TileCoord) -> OpenTile {
        let (body, signs) = self.body(snapshot, tile);
        OpenTile {
            tile,
            signs,
            source: BodySource::Sampled(body),
            stand_ins: self.stand_ins(snapshot, tile),
        }
    }

    /// Begins the seams of an open tile.
    pub fn begin_seams(&mut self, open: &OpenTile, seams: Seams) {
        self.mesher.begin(seams);
        self.crossed.clear();
        self.parts.clear();
        match &open.source {
            BodySource::Sampled(_) => self.parts.extend(SeamPart::all(seams)),
            BodySource::Built(old) => self.parts.extend(old.parts_that_may_cross(seams)),
        }
        self.is_sampling_part = false;
    }

    /// Finds a slice of the seams' vertices. Returns true once it has them all.
    ///
    /// `finer` may give any of [`Seams::finer_tiles`] that was built from the same field. Its vertices
    /// are then read, where otherwise the field is sampled, with the same result.
    pub fn sample_seams(
        &mut self,
        snapshot: &Snapshot,
        tile: TileCoord,
        finer: impl Fn(TileCoord) -> Option<Arc<BuiltTile>>,
    ) -> bool {
        let mut budget = slice(tile);
        while let Some(&part) = self.parts.last() {
            let lender = finer(part.finer_tile(tile))
                .filter(|finer| !self.is_sampling_part && part.is_whole_under(finer.seams));
            let crossings = match lender {
                Some(finer) => {
                    let (vertices, level) = (finer.plain_vertices(), finer.tile.level);
                    self.mesher.add_crossings(part.crossings_of(vertices, level, snapshot.scale()))
                }
                None => match self.sample_part(snapshot, tile, part, &mut budget) {
                    Some(crossings) => crossings,
                    None => return false,
                },
            };
            self.crossed.extend(self.parts.pop().filter(|_| crossings > 0));
        }
        true
    }

    /// Ends a tile whose seams are sampled.
    pub fn close(&mut self, snapshot: &Snapshot, open: OpenTile) -> BuiltTile {
        let (OpenTile { tile, signs, source, stand_ins }, seams) = (open, self.mesher.seams());
        let body = match source {
            // A part that crosses nothing changes no triangle.
            BodySource::Built(old) if old.crossed == self.crossed => {
                return BuiltTile { seams, ..BuiltTile::clone(&old) };
            }
            BodySource::Built(old) => self.mesher.body_of(old.plain_vertices(), &old.remainder),
            BodySource::Sampled(body) => body,
        };
        self.samples.restore(signs.as_deref().unwrap_or(&Signs::UNIFORM));
        let (mesh, remainder) = self.mesher.mesh_with_seams(snapshot, tile, &self.samples, body);
        let mesh = self.mesher.with_stand_ins(snapshot, tile, mesh, &stand_ins);
        let (mesh, remainder) = (mesh.map(Arc::new), Arc::new(remainder));
        BuiltTile {
            tile,
            seams,
            mesh,
            plain: None,
            crossed: self.crossed.clone(),
            signs,
            remainder,
        }
    }

    fn body(&mut self, snapshot: &Snapshot, tile: TileCoord) -> (Body, Option<Arc<Signs>>) {
        if !self.may_cross {
            return Default::default();
        }
        let body = self.mesher.body(snapshot, tile, &self.samples);
        let may_get_seams = tile.level > 0 && !body.vertices.is_empty();
        (body, may_get_seams.then(|| self.samples.signs()))
    }

    fn stand_ins(&self, snapshot: &Snapshot, tile: TileCoord) -> Vec<Vertex> {
        if tile.level == 0 {
            return Vec::new();
        }
        stand_ins(snapshot, tile, |sample| match self.may_cross {
            true => self.samples.row(sample.y, sample.z) >> sample.x & 1 != 0,
            false => self.samples.is_all_rock,
        })
    }

    /// Returns the part's crossings, or `None` if the budget ran out first.
    fn sample_part(
        &mut self,
        snapshot: &Snapshot,
        tile: TileCoord,
        part: SeamPart,
        budget: &mut usize,
    ) -> Option<usize> {
        if !self.is_sampling_part {
            *budget = budget.checked_sub(PART_COST)?;
            let step = tile.step() / 2;
            let place = (tile.first_voxel() + part.corner() * step, step, part.cells());
            if !self.samples.classify(snapshot, place) {
                return Some(0);
            }
        }
        self.is_sampling_part = !self.samples.evaluate(budget);
        (!self.is_sampling_part)
            .then(|| self.mesher.add_sampled_part(snapshot, tile, part, &self.samples))
    }
}

fn slice(tile: TileCoord) -> usize {
    BLOCKS_PER_SLICE[usize::from(tile.level).min(3)]
}
