//! Height functions. They are cheap enough to bound exactly, by evaluating every column.

use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};

use crate::density::memo::Memo;
use crate::density::region::{Group, Points, Region};
use crate::lattice::grid::REACH;
use crate::lattice::simd::Bounds;

/// A region with more sheets than this along an edge is bounded by the surface's range alone.
const MAX_SHEETS: i32 = 24;

/// For 16 columns, a surface's height in metres above its datum, and its thickness above that.
pub(crate) type Sheets = [[f32; 16]; 2];

pub(crate) trait Surface: Send {
    /// The Z that heights are measured from.
    fn datum(&self) -> f64;
    /// The least and greatest height, then thickness. Values past them are clamped.
    fn ranges(&self) -> [(f32, f32); 2];
    fn evaluate(&mut self, points: &Points) -> Sheets;
}

/// 4 × 4 columns, and the ranges of their two values.
type Square = (Sheets, [(f32, f32); 2]);

/// The surface, and a region's first column, stride and size in squares.
type ColumnKey = (u64, IVec2, i32, IVec2);

/// Tiles above one another share their squares.
pub(crate) type ColumnMemo = Memo<ColumnKey, Vec<Square>, 6>;

/// A surface over one region.
pub(crate) struct Columns {
    surface: Box<dyn Surface>,
    datum: f64,
    ranges: [(f32, f32); 2],
    region: Region,
    memo: (Arc<ColumnMemo>, u64),
    /// The region's columns, once bounds have needed them.
    squares: Option<Arc<Vec<Square>>>,
    size: IVec2,
    last: Option<([[i32; 16]; 2], Sheets)>,
}

impl Columns {
    /// `key` names the surface in the memo.
    pub fn new(
        region: &Region,
        surface: Box<dyn Surface>,
        memo: Arc<ColumnMemo>,
        key: u64,
    ) -> Self {
        let size = match region.stride {
            0 => IVec2::MAX,
            stride => (region.voxels().max - region.origin).xy() / (4 * stride) + 1,
        };
        Self {
            ranges: surface.ranges(),
            datum: surface.datum(),
            surface,
            region: *region,
            memo: (memo, key),
            squares: None,
            size,
            last: None,
        }
    }

    #[inline(always)]
    pub fn datum(&self) -> f64 {
        self.datum
    }

    /// Further than [`REACH`] from the surface, any height in its range will do.
    #[inline(always)]
    pub fn fill(&mut self, points: &Points) -> Sheets {
        let size = points.scale.voxel_size();
        if !self.is_near(f64::from(points.z[0]) * size, f64::from(points.z[3]) * size, REACH + 0.1)
        {
            return [[self.ranges[0].0; 16], [self.ranges[1].0; 16]];
        }
        match &self.last {
            Some((columns, sheets)) if points.has_columns(columns) => *sheets,
            _ => {
                let sheets = match self.stored(points) {
                    Some(sheets) => *sheets,
                    None => self.evaluate(points),
                };
                self.last.insert(([points.x, points.y], sheets)).1
            }
        }
    }

    #[inline(always)]
    pub fn bounds(&mut self, group: &Group) -> [Bounds; 2] {
        let [height, thickness] = self.ranges;
        let bounds =
            [Bounds::between(height.0, height.1), Bounds::between(thickness.0, thickness.1)];
        let (low, high) = (group.heights(0, 0.0).0, group.heights(2, 0.0).1);
        if self.size.max_element() > MAX_SHEETS || !self.is_near(low.into(), high.into(), 0.5) {
            return bounds;
        }
        let (all, width) = (self.squares(), self.size.x);
        let (first, edge) =
            (IVec2::new(group.corners.x[0], group.corners.y[0]), 4 * self.region.stride);
        // The squares under each block, along each axis.
        let spans = [0, 1, 2].map(|block| {
            let first = first - self.region.origin.xy() + block * group.pitch();
            (first / edge, ((first + group.extent) / edge).min(self.size - 1))
        });
        let mut ends = [[[0.0; 9]; 2]; 2];
        for (x, y) in (0..9).map(|block| (block % 3, block / 3)) {
            let mut ranges = [(f32::MAX, f32::MIN); 2];
            for row in spans[y].0.y..spans[y].1.y + 1 {
                for column in spans[x].0.x..spans[x].1.x + 1 {
                    let own = all[(column + width * row) as usize].1;
                    ranges = [join(ranges[0], own[0]), join(ranges[1], own[1])];
                }
            }
            for ([low, high], range) in ends.iter_mut().zip(ranges) {
                // A lane past the region's end has no squares.
                (low[x + 3 * y], high[x + 3 * y]) =
                    if range.0 > range.1 { (0.0, 0.0) } else { range };
            }
        }
        ends.map(|[low, high]| Bounds { low: Group::by_column(low), high: Group::by_column(high) })
    }

    #[inline(always)]
    fn is_near(&self, low: f64, high: f64, margin: f32) -> bool {
        let [(least, most), (_, thickness)] = self.ranges;
        low - self.datum() <= f64::from(most + thickness + margin)
            && high - self.datum() >= f64::from(least - margin)
    }

    fn evaluate(&mut self, points: &Points) -> Sheets {
        let sheets = self.surface.evaluate(points);
        [0, 1].map(|value| {
            sheets[value].map(|at| at.clamp(self.ranges[value].0, self.ranges[value].1))
        })
    }

    #[inline(always)]
    fn points_of(&self, square: IVec2) -> Points {
        let stride = self.region.stride;
        Points::cube(
            &self.region,
            self.region.origin + IVec3::from((square * 4 * stride, 0)),
            stride,
        )
    }

    #[inline(always)]
    fn stored(&self, points: &Points) -> Option<&Sheets> {
        let squares = self.squares.as_ref()?;
        let square = (IVec2::new(points.x[0], points.y[0]) - self.region.origin.xy())
            / (4 * self.region.stride);
        let (sheets, _) = squares.get((square.x + self.size.x * square.y) as usize)?;
        let own = self.points_of(square);
        points.has_columns(&[own.x, own.y]).then_some(sheets)
    }

    fn squares(&mut self) -> Arc<Vec<Square>> {
        if self.squares.is_none() {
            let (memo, key) = (Arc::clone(&self.memo.0), self.key_at(IVec2::ZERO));
            let bytes = self.size.element_product() as usize * size_of::<Square>();
            self.squares = Some(memo.get(key, |_| (self.make_squares(), bytes)));
        }
        self.squares.clone().unwrap_or_default()
    }

    /// That of a like region which begins so many squares away.
    fn key_at(&self, offset: IVec2) -> ColumnKey {
        let Region { origin, stride, .. } = self.region;
        (self.memo.1, origin.xy() + offset * 4 * stride, stride, self.size)
    }

    /// A tile's outermost squares are its neighbours' too, and are copied from those that are kept.
    fn make_squares(&mut self) -> Vec<Square> {
        let (size, last) = (self.size, self.size - 1);
        let sides = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(|side| side * last);
        let neighbors = sides.map(|offset| (offset, self.memo.0.peek(self.key_at(offset))));
        let square = |index: i32| {
            let place = IVec2::new(index % size.x, index / size.x);
            let kept = neighbors.iter().find_map(|(offset, squares)| {
                let there = place - *offset;
                let is_shared = there == there.clamp(IVec2::ZERO, last);
                Some(squares.as_ref().filter(|_| is_shared)?[(there.x + size.x * there.y) as usize])
            });
            kept.unwrap_or_else(|| {
                let sheets = self.evaluate(&self.points_of(place));
                (sheets, sheets.map(range_of))
            })
        };
        (0..size.element_product()).map(square).collect()
    }
}

fn range_of(sheet: [f32; 16]) -> (f32, f32) {
    sheet.into_iter().fold((f32::MAX, f32::MIN), |range, at| join(range, (at, at)))
}

fn join(a: (f32, f32), b: (f32, f32)) -> (f32, f32) {
    (if a.0 < b.0 { a.0 } else { b.0 }, if a.1 > b.1 { a.1 } else { b.1 })
}
