//! What one viewer wants, as nested boxes that trail it by up to one tile.

use glam::{DVec3, IVec3};
use speleo_engine::spec::Tier;
use speleo_engine::{CELL_EDGE, CellCoord, Plan, Scale, TileBox, TileCoord};

use crate::Viewer;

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
}

impl Reach {
    /// The boxes keep as much of `before` as lies within one tile of what the viewer needs.
    pub fn new(viewer: &Viewer, plan: &Plan, before: Option<&Self>) -> Self {
        let (scale, center) = (plan.spec().scale(), DVec3::from(viewer.at));
        let before = before.map(|before| &before.boxes);
        let tiles = |half: DVec3, level: u8| {
            scale.tiles_over((center - half).into(), (center + half).into(), level)
        };
        let far = DVec3::new(viewer.distance, viewer.distance, viewer.vertical_distance);
        let far = if viewer.collision_only { DVec3::ZERO } else { far }
            .max(DVec3::splat(viewer.detail_radius));

        let detail: Vec<TileBox> = (0..scale.top_level())
            .map(|level| {
                let half = DVec3::splat(viewer.detail_radius * f64::from(1 << level)).min(far);
                trail(tiles(half, level), before.map(|before| before.detail[usize::from(level)]))
            })
            .collect();
        let props = [0, 1].map(|tier| {
            let radius = plan.spec().def().scatter.radius(TIERS[tier]);
            let [min, max] = [-radius, radius]
                .map(|side| ((center + side) / CELL_EDGE).floor().as_ivec3().into());
            trail(
                TileBox { level: 0, min, max },
                before.and_then(|before| Some(before.props?[tier])),
            )
        });
        let cover = trail(tiles(far, 0), before.map(|before| before.cover));
        let cover = if viewer.collision_only { detail[0] } else { cover.union(detail[0]) };

        let mut splits = Vec::<TileBox>::new();
        for own in detail.iter().map(|tiles| tiles.at_level(tiles.level + 1)) {
            splits.push(
                splits.last().map_or(own, |inner| own.union(inner.grown(1).at_level(own.level))),
            );
        }
        Self {
            center,
            boxes: Boxes { cover, detail, props: (!viewer.collision_only).then_some(props) },
            splits,
        }
    }

    pub fn wants_the_same(&self, other: &Self) -> bool {
        self.boxes == other.boxes
    }

    /// The top-level tiles in which it wants anything.
    pub fn roots(&self, plan: &Plan) -> TileBox {
        let top = self.splits[self.splits.len() - 1];
        let tiles = top.union(self.boxes.cover.at_level(top.level));
        self.boxes.props.iter().flatten().fold(tiles, |roots, cubes| {
            let corner = |cube: IVec3| (cube.as_dvec3() * CELL_EDGE).into();
            let (min, max) = (corner(cubes.min.into()), corner(IVec3::from(cubes.max) + 1));
            roots.union(plan.spec().scale().tiles_over(min, max, top.level))
        })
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

    pub fn wants_cell(&self, plan: &Plan, cell: CellCoord) -> bool {
        let Some(cubes) = self.boxes.props.map(|props| props[cell.tier as usize]) else {
            return false;
        };
        let in_plan =
            (0..2).all(|axis| (cubes.min[axis]..=cubes.max[axis]).contains(&cell.square[axis]));
        in_plan && slots(plan, cubes, cell.tier).any(|slot| slot == cell.slot)
    }

    pub fn cells(&self, plan: &Plan) -> impl Iterator<Item = CellCoord> {
        TIERS.into_iter().zip(self.boxes.props.into_iter().flatten()).flat_map(
            move |(tier, cubes)| {
                slots(plan, cubes, tier).flat_map(move |slot| {
                    let squares =
                        TileBox { max: [cubes.max[0], cubes.max[1], cubes.min[2]], ..cubes }
                            .tiles();
                    squares.map(move |square| CellCoord {
                        tier,
                        slot,
                        square: [square.index[0], square.index[1]],
                    })
                })
            },
        )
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

/// The slots in a box of cubes that have props of a tier.
fn slots(plan: &Plan, cubes: TileBox, tier: Tier) -> impl Iterator<Item = usize> {
    let strata = plan.strata_between(
        f64::from(cubes.min[2]) * CELL_EDGE,
        f64::from(cubes.max[2] + 1) * CELL_EDGE,
    );
    strata
        .filter(move |stratum| stratum.decorations().any(|entry| entry.tier == tier))
        .map(|s| s.slot)
}

/// `needed`, and one more tile on each side where `before` had it.
fn trail(needed: TileBox, before: Option<TileBox>) -> TileBox {
    let slack = needed.grown(1);
    let touches = |before: &TileBox| {
        (0..3).all(|i| before.min[i] <= slack.max[i] && slack.min[i] <= before.max[i])
    };
    let Some(before) = before.filter(touches) else { return needed };
    let min = [0, 1, 2].map(|axis| before.min[axis].clamp(slack.min[axis], needed.min[axis]));
    let max = [0, 1, 2].map(|axis| before.max[axis].clamp(needed.max[axis], slack.max[axis]));
    TileBox { min, max, ..needed }
}
