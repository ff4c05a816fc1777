//! What one viewer wants, as nested boxes that trail it a little.

use glam::DVec3;
use speleo_engine::spec::Tier;
use speleo_engine::{CELL_EDGE, CellCoord, Layer, Plan, Scale, TileBox, TileCoord};

use crate::Viewer;

/// A box of tiles keeps what lies within this many metres of what the viewer needs.
pub(super) const HYSTERESIS: f64 = 4.0;

/// A viewer with sight gets all within this many metres, seen or not.
const NEAR: f64 = 8.0;

/// The octree has this many levels above the world's top one, so the widest view meets 27 roots.
const LEVELS_ABOVE_TOP: u8 = 5;

const TIERS: [Tier; 2] = [Tier::Near, Tier::Far];

#[derive(Clone, Debug)]
pub(super) struct Reach {
    /// Where the viewer was when the boxes last changed.
    center: DVec3,
    scale: Scale,
    boxes: Boxes,
    /// For each level from 1, the tiles to split. Each box holds the one before with a margin, so
    /// that neighbouring tiles are never more than one level apart.
    splits: Vec<TileBox>,
}

#[derive(Clone, Debug, PartialEq)]
struct Boxes {
    /// At level 0: the space to cover with tiles of any level.
    cover: TileBox,
    /// For each level but the top: the tiles wanted at that level or finer.
    detail: Vec<TileBox>,
    /// At level 0, if it uses sight: the space that it wants whether it can see that or not.
    near: Option<TileBox>,
    /// For each tier, in cubes of [`CELL_EDGE`].
    props: Option<[TileBox; 2]>,
    cells: Vec<CellRange>,
}

/// Cells of one layer of one stratum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CellRange {
    slot: usize,
    layer: Layer,
    /// A box that is flat in Z.
    squares: TileBox,
}

impl CellRange {
    /// Whether the props of any of its cells may be in a tile. Lights do not count.
    pub fn is_near(&self, plan: &Plan, tile: TileCoord) -> bool {
        let Self { slot, layer, squares: TileBox { min, max, .. } } = *self;
        let [first, last] = [min, max].map(|[x, y, _]| CellCoord { layer, slot, square: [x, y] });
        let bounds = first.outer_bounds(plan).zip(last.outer_bounds(plan));
        bounds.is_some_and(|([min, _], [_, max])| {
            plan.spec().scale().tiles_over(min, max, 0).overlaps(tile)
        })
    }
}

impl Reach {
    /// The boxes keep as much of `before` as lies near to what the viewer needs.
    pub fn new(viewer: &Viewer, plan: &Plan, before: Option<&Self>) -> Self {
        let (scale, center) = (plan.spec().scale(), DVec3::from(viewer.at));
        let before = before.map(|before| &before.boxes);
        let tiles = |half: DVec3, level: u8, before: Option<TileBox>| {
            let within = |half: DVec3| {
                scale.tiles_over((center - half).into(), (center + half).into(), level)
            };
            trail(within(half), within(half + HYSTERESIS), before)
        };
        let far = viewer.range();

        let detail: Vec<TileBox> = (0..scale.top_level())
            .map(|level| {
                let half = DVec3::splat(viewer.detail_radius * f64::from(1 << level)).min(far);
                tiles(half, level, before.map(|before| before.detail[usize::from(level)]))
            })
            .collect();
        let props = [0, 1].map(|tier| {
            let radius = plan.spec().def().scatter.radius(TIERS[tier]);
            let cubes = cubes_around(center, radius, CELL_EDGE);
            trail(cubes, cubes.grown(1), before.and_then(|before| Some(before.props?[tier])))
        });
        let cover = tiles(far, 0, before.map(|before| before.cover));
        let cover = if viewer.collision_only { detail[0] } else { cover.union(detail[0]) };

        let near = viewer
            .uses_sight()
            .then(|| tiles(DVec3::splat(NEAR), 0, before.and_then(|before| before.near)));

        let splits = balanced(&detail);
        let props = (!viewer.collision_only).then_some(props);
        let cells =
            props.map_or(Vec::new(), |props| cell_ranges(plan, center, props, cover, before));
        Self { center, scale, boxes: Boxes { cover, detail, near, props, cells }, splits }
    }

    /// Under a new spec, it keeps all the tiles that it had, if their size is the same.
    pub fn renewed(mut self, viewer: &Viewer, plan: &Plan) -> Self {
        (self.boxes.props, self.boxes.cells) = (None, Vec::new());
        Self::new(viewer, plan, Some(&self).filter(|old| old.scale == plan.spec().scale()))
    }

    /// The same ground and the same cover, with all between them as coarse as it can be.
    pub fn coarse(mut self) -> Self {
        let ground = self.boxes.detail[0];
        self.splits = balanced(&Vec::from_iter(
            (0..self.scale.top_level()).map(|level| ground.at_level(level)),
        ));
        self
    }

    pub fn wants_the_same(&self, other: &Self) -> bool {
        self.boxes == other.boxes && self.splits == other.splits
    }

    /// Whether the two cover any of the same space.
    pub fn meets(&self, other: &Self) -> bool {
        self.boxes.cover.intersection(other.boxes.cover).is_some()
    }

    /// The roots of the octree in which it wants any tile.
    pub fn roots(&self) -> TileBox {
        let (top, level) = (self.splits[self.splits.len() - 1], root_level(self.scale));
        top.at_level(level).union(self.boxes.cover.at_level(level))
    }

    pub fn splits(&self, tile: TileCoord) -> bool {
        let Some(finer) = usize::from(tile.level).checked_sub(1) else { return false };
        let is_above_top = finer >= self.splits.len();
        self.splits[finer.min(self.splits.len() - 1)].overlaps(tile)
            || is_above_top && self.covers(tile)
    }

    /// The tiles around one, and of its level, that it splits.
    pub fn splits_around(&self, tile: TileCoord) -> impl Iterator<Item = TileCoord> {
        let splits = usize::from(tile.level).checked_sub(1).map(|finer| self.splits[finer]);
        let around = splits.and_then(|splits| splits.intersection(tile.to_box().grown(1)));
        around.into_iter().flat_map(TileBox::tiles)
    }

    pub fn covers(&self, tile: TileCoord) -> bool {
        self.boxes.cover.overlaps(tile)
    }

    /// `None` unless it uses sight.
    pub fn near(&self) -> Option<TileBox> {
        self.boxes.near
    }

    /// Whether bodies near the viewer may stand on the tile.
    pub fn collides_with(&self, tile: TileCoord) -> bool {
        self.boxes.detail[0].overlaps(tile)
    }

    /// Whether the two want the same of a tile and of every tile inside it.
    pub fn agrees_within(&self, other: &Self, tile: TileCoord) -> bool {
        let agree = |own: &TileBox, other: &TileBox| {
            let inside = tile.to_box().at_level(own.level);
            let clip = |tiles: &TileBox| tiles.intersection(inside);
            own == other || clip(own) == clip(other)
        };
        let mut splits = self.splits.iter().zip(&other.splits).take(tile.level.into());
        let agree_on_near = match (&self.boxes.near, &other.boxes.near) {
            (Some(own), Some(other)) => agree(own, other),
            (own, other) => own == other,
        };
        agree_on_near
            && agree(&self.boxes.cover, &other.boxes.cover)
            && agree(&self.boxes.detail[0], &other.boxes.detail[0])
            && splits.all(|(own, other)| agree(own, other))
    }

    pub fn cells(&self) -> &[CellRange] {
        &self.boxes.cells
    }

    /// In metres, to the nearest point of a box.
    pub fn distance_to(&self, [min, max]: [DVec3; 2]) -> f64 {
        self.center.distance(self.center.clamp(min, max))
    }
}

pub(super) fn root_level(scale: Scale) -> u8 {
    scale.top_level() + LEVELS_ABOVE_TOP
}

/// The tiles to split at each level from 1, so as to have `detail` at each level from 0.
fn balanced(detail: &[TileBox]) -> Vec<TileBox> {
    let mut splits = Vec::<TileBox>::new();
    for own in detail.iter().map(|tiles| tiles.at_level(tiles.level + 1)) {
        let around_finer = splits.last().map(|inner| inner.grown(1).at_level(own.level));
        splits.push(around_finer.map_or(own, |around| own.union(around)));
    }
    splits
}

/// The cells of `own` that `other` lacks.
pub(super) fn cells_beyond(
    own: &[CellRange],
    other: &[CellRange],
) -> impl Iterator<Item = CellCoord> {
    own.iter().flat_map(move |&CellRange { slot, layer, squares }| {
        let shared = squares_of(other, slot, layer);
        let own = squares.tiles().take_while(move |_| shared != Some(squares));
        let beyond =
            own.filter(move |&square| !shared.is_some_and(|shared| shared.overlaps(square)));
        beyond.map(move |square| CellCoord {
            layer,
            slot,
            square: [square.index[0], square.index[1]],
        })
    })
}

pub(super) fn common_cells(own: &[CellRange], other: &[CellRange]) -> Vec<CellRange> {
    let common = |range: &CellRange| {
        let squares = squares_of(own, range.slot, range.layer)?.intersection(range.squares)?;
        Some(CellRange { squares, ..*range })
    };
    other.iter().filter_map(common).collect()
}

fn squares_of(ranges: &[CellRange], slot: usize, layer: Layer) -> Option<TileBox> {
    ranges
        .iter()
        .find(|range| (range.slot, range.layer) == (slot, layer))
        .map(|range| range.squares)
}

/// Decorations are listed in the strata that their tier's cubes touch, and landmarks in those that
/// have tiles.
fn cell_ranges(
    plan: &Plan,
    center: DVec3,
    props: [TileBox; 2],
    cover: TileBox,
    before: Option<&Boxes>,
) -> Vec<CellRange> {
    let heights =
        |cubes: TileBox, edge: f64| [cubes.min[2], cubes.max[2] + 1].map(|z| f64::from(z) * edge);
    let flat = |TileBox { min, max, .. }| TileBox {
        level: 0,
        min: [min[0], min[1], 0],
        max: [max[0], max[1], 0],
    };
    let mut ranges = Vec::new();
    for (tier, cubes) in TIERS.into_iter().zip(props) {
        let ([low, high], layer) = (heights(cubes, CELL_EDGE), Layer::Decorations(tier));
        let strata = plan
            .strata_between(low, high)
            .filter(|&stratum| Layer::all_in(stratum).any(|own| own == layer));
        ranges.extend(strata.map(|stratum| CellRange {
            slot: stratum.slot,
            layer,
            squares: flat(cubes),
        }));
    }
    let [low, high] = heights(cover, plan.spec().scale().tile_size(0));
    for stratum in plan.strata_between(low, high) {
        for layer in Layer::all_in(stratum).filter(|layer| matches!(layer, Layer::Landmarks(_))) {
            let slot = stratum.slot;
            let squares =
                flat(cubes_around(center, layer.radius(plan, slot), layer.edge(plan, slot)));
            let before = before.and_then(|before| squares_of(&before.cells, slot, layer));
            ranges.push(CellRange {
                slot,
                layer,
                squares: trail(squares, squares.grown(1), before),
            });
        }
    }
    ranges
}

fn cubes_around(center: DVec3, radius: f64, edge: f64) -> TileBox {
    let [min, max] =
        [-radius, radius].map(|side| ((center + side) / edge).floor().as_ivec3().into());
    TileBox { level: 0, min, max }
}

/// `needed`, and as much of `slack` as `before` had.
fn trail(needed: TileBox, slack: TileBox, before: Option<TileBox>) -> TileBox {
    let touches = |before: &TileBox| {
        (0..3).all(|i| before.min[i] <= slack.max[i] && slack.min[i] <= before.max[i])
    };
    let Some(before) = before.filter(touches) else { return needed };
    let min = [0, 1, 2].map(|axis| before.min[axis].clamp(slack.min[axis], needed.min[axis]));
    let max = [0, 1, 2].map(|axis| before.max[axis].clamp(needed.max[axis], slack.max[axis]));
    TileBox { min, max, ..needed }
}
