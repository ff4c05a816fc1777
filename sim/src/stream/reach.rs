//! What one viewer wants, as nested boxes that trail it a little.

use glam::DVec3;
use speleo_engine::spec::Tier;
use speleo_engine::{CELL_EDGE, CellCoord, Layer, Plan, Scale, TileBox, TileCoord};

use crate::Viewer;

/// A box of tiles keeps what lies within this many metres of what the viewer needs.
const HYSTERESIS: f64 = 4.0;

const TIERS: [Tier; 2] = [Tier::Near, Tier::Far];

#[derive(Clone, Debug)]
pub(crate) struct Reach {
    /// Where the viewer was when the boxes last changed.
    center: DVec3,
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
    /// For each tier, in cubes of [`CELL_EDGE`].
    props: Option<[TileBox; 2]>,
    /// The cells to list, for each slot and layer: squares, as a box that is flat in Z.
    lots: Vec<(usize, Layer, TileBox)>,
}

impl Boxes {
    fn squares(&self, slot: usize, layer: Layer) -> Option<TileBox> {
        self.lots.iter().find(|lot| (lot.0, lot.1) == (slot, layer)).map(|lot| lot.2)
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
        let far = DVec3::new(viewer.distance, viewer.distance, viewer.vertical_distance);
        let far = if viewer.collision_only { DVec3::ZERO } else { far }
            .max(DVec3::splat(viewer.detail_radius));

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

        let mut splits = Vec::<TileBox>::new();
        for own in detail.iter().map(|tiles| tiles.at_level(tiles.level + 1)) {
            splits.push(
                splits.last().map_or(own, |inner| own.union(inner.grown(1).at_level(own.level))),
            );
        }
        let props = (!viewer.collision_only).then_some(props);
        let lots = props.map_or(Vec::new(), |props| lots(plan, center, props, cover, before));
        Self { center, boxes: Boxes { cover, detail, props, lots }, splits }
    }

    pub fn wants_the_same(&self, other: &Self) -> bool {
        self.boxes == other.boxes
    }

    /// The top-level tiles in which it wants any tile.
    pub fn roots(&self) -> TileBox {
        let top = self.splits[self.splits.len() - 1];
        top.union(self.boxes.cover.at_level(top.level))
    }

    pub fn splits(&self, tile: TileCoord) -> bool {
        tile.level > 0 && self.splits[usize::from(tile.level) - 1].overlaps(tile)
    }

    pub fn covers(&self, tile: TileCoord) -> bool {
        self.boxes.cover.overlaps(tile)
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
        agree(&self.boxes.cover, &other.boxes.cover)
            && agree(&self.boxes.detail[0], &other.boxes.detail[0])
            && splits.all(|(own, other)| agree(own, other))
    }

    pub fn lists_props(&self) -> bool {
        !self.boxes.lots.is_empty()
    }

    pub fn wants_cell(&self, cell: CellCoord) -> bool {
        let square = TileCoord { level: 0, index: [cell.square[0], cell.square[1], 0] };
        self.squares(cell.slot, cell.layer).is_some_and(|squares| squares.overlaps(square))
    }

    /// The cells that it wants and another does not.
    pub fn cells_beyond(&self, other: Option<&Self>) -> impl Iterator<Item = CellCoord> {
        self.boxes.lots.iter().flat_map(move |&(slot, layer, squares)| {
            let shared = other.and_then(|other| other.squares(slot, layer));
            let own = squares.tiles().take_while(move |_| shared != Some(squares));
            own.filter(move |&square| !shared.is_some_and(|shared| shared.overlaps(square))).map(
                move |square| CellCoord { layer, slot, square: [square.index[0], square.index[1]] },
            )
        })
    }

    fn squares(&self, slot: usize, layer: Layer) -> Option<TileBox> {
        self.boxes.squares(slot, layer)
    }

    /// In metres, to the nearest point of a box.
    pub fn distance_to(&self, (min, max): (DVec3, DVec3)) -> f64 {
        self.center.distance(self.center.clamp(min, max))
    }
}

/// A tile's lowest and highest corner in metres.
pub(super) fn tile_bounds(scale: Scale, tile: TileCoord) -> (DVec3, DVec3) {
    let min = DVec3::from(scale.tile_origin(tile));
    (min, min + scale.tile_size(tile.level))
}

/// Decorations are listed in the strata that their tier's cubes touch, and landmarks in those that
/// have tiles.
fn lots(
    plan: &Plan,
    center: DVec3,
    props: [TileBox; 2],
    cover: TileBox,
    before: Option<&Boxes>,
) -> Vec<(usize, Layer, TileBox)> {
    let heights =
        |cubes: TileBox, edge: f64| [cubes.min[2], cubes.max[2] + 1].map(|z| f64::from(z) * edge);
    let flat = |TileBox { min, max, .. }| TileBox {
        level: 0,
        min: [min[0], min[1], 0],
        max: [max[0], max[1], 0],
    };
    let mut lots = Vec::new();
    for (tier, cubes) in TIERS.into_iter().zip(props) {
        let ([low, high], layer) = (heights(cubes, CELL_EDGE), Layer::Decorations(tier));
        let strata = plan
            .strata_between(low, high)
            .filter(|&stratum| Layer::all_in(stratum).any(|own| own == layer));
        lots.extend(strata.map(|stratum| (stratum.slot, layer, flat(cubes))));
    }
    let [low, high] = heights(cover, plan.spec().scale().tile_size(0));
    for stratum in plan.strata_between(low, high) {
        for layer in Layer::all_in(stratum).filter(|layer| matches!(layer, Layer::Landmarks(_))) {
            let slot = stratum.slot;
            let squares =
                flat(cubes_around(center, layer.radius(plan, slot), layer.edge(plan, slot)));
            lots.push((
                slot,
                layer,
                trail(
                    squares,
                    squares.grown(1),
                    before.and_then(|before| before.squares(slot, layer)),
                ),
            ));
        }
    }
    lots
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
