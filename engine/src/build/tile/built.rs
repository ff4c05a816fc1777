//! A finished tile, with what it takes to give it other seams.

use std::sync::Arc;

use crate::build::mesh::{Body, Mesh, PlainVertices, Remainder, SeamPart, Seams, Vertex};
use crate::build::samples::Signs;
use crate::lattice::grid::{Scale, TileCoord};

/// A tile's mesh. Above level 0 it keeps about 10 KB more, so that a change of seams reads no
/// density again. If the mesh is simplified, it keeps the plain one's vertices too.
#[derive(Clone)]
pub struct BuiltTile {
    pub(super) tile: TileCoord,
    pub(super) seams: Seams,
    pub(super) mesh: Option<Arc<Mesh>>,
    /// Only once the mesh is simplified.
    pub(super) plain: Option<Arc<PlainVertices>>,
    /// The parts of its seams that cross the surface.
    pub(super) crossed: Vec<SeamPart>,
    /// `None` if no edge of its own crosses the surface, and at level 0.
    pub(super) signs: Option<Arc<Signs>>,
    pub(super) remainder: Arc<Remainder>,
}

/// A tile that lacks only its seams and its triangles.
pub struct OpenTile {
    pub(super) tile: TileCoord,
    pub(super) signs: Option<Arc<Signs>>,
    pub(super) source: BodySource,
    pub(super) stand_ins: Vec<Vertex>,
}

pub(super) enum BodySource {
    Sampled(Body),
    Built(Arc<BuiltTile>),
}

impl BuiltTile {
    /// The seams that it was made with.
    pub fn seams(&self) -> Seams {
        self.seams
    }

    /// `None` if it has no surface.
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        self.mesh.as_ref()
    }

    /// Its mesh, unless that is simplified already or has nothing to simplify.
    pub fn plain_mesh(&self) -> Option<&Arc<Mesh>> {
        self.mesh.as_ref().filter(|mesh| self.plain.is_none() && !mesh.surface().indices.is_empty())
    }

    /// The same tile with what a simplifier made of its [`plain_mesh`](Self::plain_mesh).
    pub fn simplified(self, mesh: Mesh, scale: Scale) -> Self {
        let plain = self.plain_mesh().map(|plain| Arc::new(PlainVertices::of(plain, scale)));
        Self { mesh: Some(Arc::new(mesh)), plain, ..self }
    }

    /// Those of its plain mesh that a seam may read.
    pub(super) fn plain_vertices(&self) -> &[Vertex] {
        let own = self.mesh.as_ref().map_or(&[][..], |mesh| mesh.surface().vertices);
        self.plain.as_ref().map_or(own, |plain| plain.get())
    }

    /// The same tile with other seams, if it can tell that they change no triangle.
    pub fn with_seams(&self, seams: Seams) -> Option<Self> {
        let adds_nothing = SeamPart::all(seams).all(|part| part.is_in(self.seams));
        let loses_nothing = || self.crossed.iter().all(|part| part.is_in(seams));
        (adds_nothing && loses_nothing()).then(|| Self { seams, ..self.clone() })
    }

    /// Those of [`Seams::finer_tiles`] that giving it other seams may read.
    pub fn finer_tiles(&self, seams: Seams) -> impl Iterator<Item = TileCoord> {
        self.parts_that_may_cross(seams).map(|part| part.finer_tile(self.tile))
    }

    pub(super) fn parts_that_may_cross(&self, seams: Seams) -> impl Iterator<Item = SeamPart> {
        SeamPart::all(seams).filter(|part| !part.is_in(self.seams) || self.crossed.contains(part))
    }

    /// The same tile, for [`TileBuilder::begin_seams`](super::TileBuilder::begin_seams). It must be
    /// above level 0.
    pub fn reopen(self: &Arc<Self>) -> OpenTile {
        let source = BodySource::Built(Arc::clone(self));
        let stand_ins = self.mesh.as_ref().map_or(Vec::new(), |mesh| mesh.stand_ins().to_vec());
        OpenTile { tile: self.tile, signs: self.signs.clone(), source, stand_ins }
    }
}
