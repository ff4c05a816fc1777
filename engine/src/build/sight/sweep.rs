//! Follows the beams of one face outward, slab by slab, until rock has stopped them all.

use std::sync::Arc;

use ahash::AHashMap;
use glam::DVec3;

use super::beams::{Beams, Blocks, WIDTH};
use super::lookout::{EYE_RADIUS, Lookout};
use super::slab::{Face, Fit, Slab};
use crate::generate::plan::Plan;
use crate::lattice::grid::TileCoord;
use crate::lattice::simd::kernel;
use crate::world::edits::Footprint;
use crate::world::snapshot::Snapshot;
use crate::world::solid_blocks::BlockLayers;

/// The slabs in a slice, and how many of them proving a tile's blocks counts as.
const SLABS_PER_SLICE: usize = 8;
const PROOF_COST: usize = 3;
/// A beam leaves the slab in which it begins within this many blocks of its eye.
const FIRST_BLOCKS: f32 = 2.0;

/// Finds what can be seen through one of the six faces of a cube around a viewer, in slices.
pub struct SightSweep {
    snapshot: Snapshot,
    lookout: Lookout,
    /// What counts as dug already.
    opened: Arc<[Footprint]>,
    face: Face,
    beams: Box<Beams>,
    slab: Slab,
    /// The blocks of that slab that the beams touch, once that is known.
    lit: Option<Box<Blocks>>,
    pieces: u32,
    tiles: AHashMap<TileCoord, LitTile>,
}

/// What one face's beams found. The layers are along its axis.
pub struct FaceSight {
    pub(super) axis: usize,
    pub(super) tiles: AHashMap<TileCoord, LitTile>,
}

pub(super) struct LitTile {
    pub solid: BlockLayers,
    pub lit: BlockLayers,
}

impl SightSweep {
    /// How many make up a [`Sight`](super::Sight).
    pub const FACES: usize = 6;

    /// No rock in `opened` hides anything, so that it can be dug without a new sweep.
    pub fn new(
        snapshot: &Snapshot,
        lookout: Lookout,
        opened: Arc<[Footprint]>,
        face: usize,
    ) -> Self {
        let (face, scale) = (Face(face), snapshot.scale());
        let start = ((face.along(lookout.at.into()) - EYE_RADIUS) / scale.voxel_size()).floor();
        Self {
            snapshot: snapshot.clone(),
            lookout,
            opened,
            face,
            beams: Beams::none(),
            slab: Slab::new(face, start as i32, &lookout, scale),
            lit: None,
            pieces: 0,
            tiles: AHashMap::new(),
        }
    }

    /// Does a slice. Returns the result once there is one.
    pub fn advance(&mut self) -> Option<FaceSight> {
        let (scale, mut budget) = (self.snapshot.scale(), SLABS_PER_SLICE);
        let ends = self.lookout.extent(scale).map(|corner| self.face.along(corner));
        let last_eye = self.face.along(DVec3::from(self.lookout.at)) + EYE_RADIUS;
        while budget > 0 {
            let lit = self.lit.take().unwrap_or_else(|| self.light());
            if !self.prove(&lit, &mut budget) {
                self.lit = Some(lit);
                return None;
            }
            self.pass(&lit);
            let reached = f64::from(self.slab.end) * scale.voxel_size();
            if reached > ends[0].max(ends[1]) || reached > last_eye && self.beams.have_ended() {
                let tiles = std::mem::take(&mut self.tiles);
                return Some(FaceSight { axis: self.face.axis(), tiles });
            }
            self.slab = Slab::new(self.face, self.slab.end, &self.lookout, scale);
            budget = budget.saturating_sub(1);
        }
        None
    }

    fn light(&mut self) -> Box<Blocks> {
        let mut lit = Box::new(self.slab.ball(EYE_RADIUS, FIRST_BLOCKS).unwrap_or([0; WIDTH]));
        kernel!(self.snapshot.simd, _simd => {
            self.beams.enter(&self.slab.section);
            self.beams.light(&mut lit);
        });
        self.slab.clip(&mut lit, self.lookout.extent(self.snapshot.scale()), Fit::Touching);
        lit
    }

    /// Finds the solid blocks of the tiles that are lit. Returns false if the budget ran out first.
    fn prove(&mut self, lit: &Blocks, budget: &mut usize) -> bool {
        let (scale, [min, max]) = (self.snapshot.scale(), self.lookout.covered());
        let covered = scale.tiles_over(min.into(), max.into(), self.slab.level);
        for (place, _) in squares(lit, self.slab.section.width) {
            let tile = self.slab.tile(place);
            if self.tiles.contains_key(&tile) {
                continue;
            }
            let may_hide = tile.level <= scale.top_level() && covered.overlaps(tile);
            if may_hide && !self.snapshot.has_solid_blocks(tile) {
                if *budget == 0 {
                    return false;
                }
                if self.pieces < Plan::MAX_PIECES && self.snapshot.plan.prepare(tile.corners()) {
                    self.pieces += 1;
                    return false;
                }
                (*budget, self.pieces) = (budget.saturating_sub(PROOF_COST), 0);
            }
            let solid = if may_hide { self.solid_in(tile) } else { BlockLayers::default() };
            self.tiles.insert(tile, LitTile { solid, lit: BlockLayers::default() });
        }
        true
    }

    fn solid_in(&self, tile: TileCoord) -> BlockLayers {
        let axis = self.face.axis();
        let mut solid = self.snapshot.solid_blocks(tile, axis);
        for opened in self.opened.iter().filter(|opened| opened.0.overlaps(tile.corners())) {
            solid.remove(&BlockLayers::touching(tile, opened.0, axis));
        }
        solid
    }

    /// Notes what is lit, and takes the beams through the slab.
    fn pass(&mut self, lit: &Blocks) {
        let (mut solid, layer) = ([0; WIDTH], self.slab.layer_in_tile());
        for (place @ [column, row], blocks) in squares(lit, self.slab.section.width) {
            let tile = self.tiles.get_mut(&self.slab.tile(place)).expect("it was proved");
            tile.lit.0[layer] |= blocks;
            let rows = (tile.solid.0[layer] & blocks).to_le_bytes();
            for (solid, row) in solid[8 * row..].iter_mut().zip(rows) {
                *solid |= u128::from(row) << (8 * column);
            }
        }
        self.slab.clip(&mut solid, self.lookout.covered(), Fit::Inside);
        let eyes = self.slab.ball(EYE_RADIUS, 0.0);
        kernel!(self.snapshot.simd, _simd => {
            self.beams.enter(&self.slab.middle());
            self.beams.stop_in(&solid);
            if let Some(mut eyes) = eyes {
                eyes.iter_mut().zip(solid).for_each(|(eyes, solid)| *eyes &= !solid);
                self.beams.enter(&self.slab.section);
                self.beams.start_in(&eyes);
            }
        });
    }
}

/// Each tile's square of a slab that has any of some blocks: its place, and those blocks.
fn squares(blocks: &Blocks, width: usize) -> impl Iterator<Item = ([usize; 2], u64)> {
    let bands = blocks[..width].as_chunks::<8>().0.iter().enumerate();
    let squares = bands.filter(|(_, band)| **band != [0; 8]).flat_map(move |(row, band)| {
        let square = move |column: usize| band.map(|row| (row >> (8 * column)) as u8);
        (0..width / 8).map(move |column| ([column, row], u64::from_le_bytes(square(column))))
    });
    squares.filter(|&(_, blocks)| blocks != 0)
}
