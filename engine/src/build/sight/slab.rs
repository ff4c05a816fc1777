//! One layer of blocks across the beams.

use glam::{DVec2, DVec3, IVec2};

use super::beams::{Blocks, Section, WIDTH};
use super::lookout::{Lookout, MAX_OFFSET};
use crate::lattice::grid::{Scale, TileCoord};
use crate::world::solid_blocks::{TILE_BLOCKS, block_voxels};

/// A face of the cube around the eyes: 0 to 2 look up each axis, and 3 to 5 down.
#[derive(Clone, Copy)]
pub(super) struct Face(pub usize);

impl Face {
    pub fn axis(self) -> usize {
        self.0 % 3
    }

    /// How far along its direction a point is.
    pub fn along(self, point: DVec3) -> f64 {
        if self.0 < 3 { point[self.axis()] } else { -point[self.axis()] }
    }

    /// A point's place along a slab's rows, and across them.
    fn across(self, point: DVec3) -> DVec2 {
        DVec2::new(point[(self.0 + 1) % 3], point[(self.0 + 2) % 3])
    }
}

pub(super) struct Slab {
    face: Face,
    pub level: u8,
    /// A block's edge in metres.
    size: f64,
    /// In blocks from the world's origin: its place along the face's axis, and its first column and
    /// row, which begin a tile.
    layer: i32,
    first: IVec2,
    /// The beams in all of its thickness.
    pub section: Section,
    /// The voxel along the face's direction at which the next slab begins.
    pub end: i32,
}

impl Slab {
    /// The one that goes on from a voxel along the face's direction.
    pub fn new(face: Face, start: i32, lookout: &Lookout, scale: Scale) -> Self {
        let (at, voxel) = (DVec3::from(lookout.at), scale.voxel_size());
        let level = lookout.level_at(f64::from(start) * voxel - face.along(at), scale);
        let (index, size) =
            (start.div_euclid(block_voxels(level)), f64::from(block_voxels(level)) * voxel);
        let depths = [index, index + 1].map(|side| f64::from(side) - face.along(at) / size);
        let (center, half_width) = (face.across(at) / size, MAX_OFFSET / size);
        let reach = half_width + depths[0].abs().max(depths[1].abs()) + lookout.margin() + 1.0;
        let first = (center - reach).floor().as_ivec2() & -TILE_BLOCKS;
        let center = center - first.as_dvec2();
        let width = ((center.max_element() + reach) as usize + 1).next_multiple_of(8).min(WIDTH);
        let section = Section {
            center: center.as_vec2().into(),
            half_width: half_width as f32,
            depths: depths.map(|depth| depth as f32),
            margin: lookout.margin() as f32,
            width,
        };
        let layer = if face.0 < 3 { index } else { -index - 1 };
        Self { face, level, size, layer, first, section, end: (index + 1) * block_voxels(level) }
    }

    /// The beams halfway through it.
    pub fn middle(&self) -> Section {
        Section { depths: [self.section.depths[0] + 0.5; 2], ..self.section }
    }

    /// Its layer within its tiles.
    pub fn layer_in_tile(&self) -> usize {
        self.layer.rem_euclid(TILE_BLOCKS) as usize
    }

    /// The tile that is so many from its first, along the rows and across them.
    pub fn tile(&self, [column, row]: [usize; 2]) -> TileCoord {
        let (axis, mut index) = (self.face.axis(), [0; 3]);
        index[axis] = self.layer.div_euclid(TILE_BLOCKS);
        index[(axis + 1) % 3] = self.first.x / TILE_BLOCKS + column as i32;
        index[(axis + 2) % 3] = self.first.y / TILE_BLOCKS + row as i32;
        TileCoord { level: self.level, index }
    }

    /// The blocks within so many metres and so many blocks of the viewer, if any is.
    pub fn ball(&self, metres: f64, blocks: f32) -> Option<Blocks> {
        let Section { center, depths: [near, far], width, .. } = self.section;
        let radius = (metres / self.size) as f32 + blocks;
        let ahead = 0f32.clamp(near, far);
        let squared = radius * radius - ahead * ahead;
        (squared >= 0.0).then(|| {
            let mut ball = [0; WIDTH];
            for (row, ball) in ball.iter_mut().enumerate().take(width) {
                let aside = center[1] - center[1].clamp(row as f32, row as f32 + 1.0);
                if aside * aside <= squared {
                    let half = (squared - aside * aside).sqrt();
                    *ball =
                        columns((center[0] - half) as i64, (center[0] + half) as i64 + 1, width);
                }
            }
            ball
        })
    }

    /// Keeps only the blocks in a box in metres.
    pub fn clip(&self, blocks: &mut Blocks, [min, max]: [DVec3; 2], fit: Fit) {
        let (min, max) = match fit {
            Fit::Inside => ((min / self.size).ceil(), (max / self.size).floor()),
            Fit::Touching => ((min / self.size).floor(), (max / self.size).ceil()),
        };
        let has_layer = (min[self.face.axis()]..max[self.face.axis()]).contains(&self.layer.into());
        let [min, max] =
            [min, max].map(|at| self.face.across(at).as_i64vec2() - self.first.as_i64vec2());
        let kept = if has_layer { columns(min.x, max.x, self.section.width) } else { 0 };
        for (row, blocks) in (0..).zip(blocks) {
            *blocks &= if (min.y..max.y).contains(&row) { kept } else { 0 };
        }
    }
}

/// The blocks that count as in a box.
#[derive(Clone, Copy)]
pub(super) enum Fit {
    Inside,
    Touching,
}

/// A bit for each of `width` columns from `first` up to `end`.
fn columns(first: i64, end: i64, width: usize) -> u128 {
    let from =
        |column: i64| u128::MAX.checked_shl(column.clamp(0, width as i64) as u32).unwrap_or(0);
    from(first) & !from(end)
}
