//! The place in a world that one stratum fills, and the shapes gathered there.

use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};

use crate::density::formula::Placement;
use crate::density::memo::Memo;
use crate::density::shape::{Blending, ShapeSet, Union};
use crate::density::{ColumnMemo, Columns, Points, Region, Surface};
use crate::generate::prop::Prop;
use crate::generate::spec::{BiomeDef, FeatureAction, Spec, StratumDef};
use crate::lattice::dice::Dice;
use crate::lattice::grid::{Scale, VoxelBox};

/// Grid cells along a sector's edge.
pub(crate) const SECTOR_CELLS: i32 = 4;

/// The place that a terrain fills. Heights are in world metres.
#[derive(Clone)]
pub(crate) struct Setting {
    pub spec: Spec,
    pub slot: usize,
    pub dice: Dice,
    pub scale: Scale,
    pub top: f64,
    pub bottom: f64,
    pub feature_props: Option<FeatureProps>,
    pub memos: Arc<Memos>,
}

/// What all the props of a stratum's features need, in metres. Streaming asks in every frame.
#[derive(Clone, Copy)]
pub(crate) struct FeatureProps {
    pub view_radius: f64,
    /// How far one can be over or under the stratum.
    pub overhang: f64,
}

impl FeatureProps {
    pub fn of(stratum: &StratumDef) -> Option<Self> {
        let props = stratum.features.iter().filter(|def| def.action == FeatureAction::Prop);
        let each = props.map(|def| {
            let range = def.scatter.as_ref().and_then(|scatter| scatter.height);
            let z = range.map_or(def.at[2], |range| range.max).metres();
            let overhang = (z - stratum.height.metres()).max(-z).max(0.0);
            Self { view_radius: def.view_radius.metres(), overhang }
        });
        each.reduce(|a, b| Self {
            view_radius: a.view_radius.max(b.view_radius),
            overhang: a.overhang.max(b.overhang),
        })
    }
}

/// What all the slots of a plan keep for their next tiles.
#[derive(Default)]
pub(crate) struct Memos {
    /// By their grid and their index in it, each with the lattice points that it can change.
    sectors: Memo<(u64, IVec3), (VoxelBox, Vec<ShapeSet>), 8>,
    columns: Arc<ColumnMemo>,
    /// What each candidate snaps to, by its dice.
    pub landmarks: Memo<u64, Option<Prop>, 1>,
}

impl Setting {
    pub fn def(&self) -> &StratumDef {
        self.spec.slot(self.slot)
    }

    pub fn biomes(&self) -> impl Iterator<Item = &BiomeDef> {
        self.def().biomes.iter().map(|name| &self.spec.def().biomes[name])
    }

    /// The top of the lower seal.
    pub fn floor(&self) -> f64 {
        self.bottom + self.def().seal.metres()
    }

    /// The underside of the upper seal.
    pub fn roof(&self) -> f64 {
        self.top - self.def().seal.metres()
    }

    /// The lowest and highest Z that are clear of the seals and of the thick of the transitions.
    pub fn interior(&self) -> [f64; 2] {
        let above = self.slot.checked_sub(1).map_or(0.0, |above| self.spec.slot(above).band());
        let [below, above] = [self.def().band(), above]
            .map(|band| (0.25 * band).min((self.top - self.bottom) / 8.0));
        [self.floor().max(self.bottom + below), self.roof().min(self.top - above)]
    }

    /// The Z range in which the archetype is as it was made. It is empty if there are disturbances.
    pub fn undisturbed(&self) -> [f64; 2] {
        let above = self
            .slot
            .checked_sub(1)
            .map_or(f64::INFINITY, |above| self.top - self.spec.slot(above).band_reach());
        if self.def().disturbances.are_off() {
            [self.bottom + self.def().band_reach(), above]
        } else {
            [0.0; 2]
        }
    }

    /// The Z at a share of the whole height.
    pub fn level(&self, share: f64) -> f64 {
        self.bottom + (self.top - self.bottom) * share
    }

    /// Gives a formula the stratum's coordinates.
    pub fn placement(&self) -> Placement {
        Placement::at(DVec3::Z * self.bottom)
    }

    /// Whether a `where`, if there is one, holds at the lattice point nearest to a point.
    pub fn admits(&self, formula: Option<&str>, point: DVec3) -> bool {
        formula.is_none_or(|text| {
            let voxel = self.scale.nearest_voxel(point);
            let points = Points::single(self.scale, voxel);
            self.spec.formula(text).scattered(&self.placement(), &points, &[voxel.z; 16])[0] < 0.0
        })
    }

    /// Names what some dice make in this slot. Slots can share a seed, and so their dice.
    pub fn memo_key(&self, dice: Dice) -> u64 {
        dice.nth(self.slot).bits()
    }

    /// A surface over a region. `purpose` tells surfaces apart.
    pub fn columns(&self, purpose: &str, region: &Region, surface: Box<dyn Surface>) -> Columns {
        Columns::new(
            region,
            surface,
            Arc::clone(&self.memos.columns),
            self.memo_key(self.dice.of(purpose)),
        )
    }

    /// The shapes of some cells of a grid that reach a region, in one union for each blending.
    /// `build` adds one cell's shapes to the matching sets. `purpose` tells grids apart.
    pub fn gather(
        &self,
        purpose: &str,
        region: &Region,
        cells: VoxelBox,
        blendings: &[Blending],
        build: impl Fn(IVec3, &mut [ShapeSet]),
    ) -> Vec<Union> {
        let mut unions: Vec<_> =
            blendings.iter().map(|&blending| Union::new(region, blending)).collect();
        let grid = self.memo_key(self.dice.of(purpose));
        let plan = |(_, sector): (u64, IVec3)| {
            let mut sets: Vec<_> =
                blendings.iter().map(|&blending| ShapeSet::new(self.scale, blending)).collect();
            let min = sector * SECTOR_CELLS;
            VoxelBox { min, max: min + (SECTOR_CELLS - 1) }
                .points()
                .for_each(|cell| build(cell, &mut sets));
            let bytes = sets.iter_mut().map(ShapeSet::compact).sum();
            let reach = sets.iter().map(ShapeSet::reach).fold(VoxelBox::EMPTY, VoxelBox::union);
            ((reach, sets), bytes)
        };
        let voxels = region.voxels();
        self.memos.sectors.visit(
            cells.in_cubes_of(SECTOR_CELLS).points().map(|sector| (grid, sector)),
            plan,
            |sector| {
                if sector.0.overlaps(voxels) {
                    unions.iter_mut().zip(&sector.1).for_each(|(union, set)| union.gather(set));
                }
            },
        );
        unions
    }

    /// A sector that [`gather`](Self::gather) would have to build for some cells.
    /// Each region starts looking elsewhere, so that threads seldom choose the same.
    pub fn missing_sector(&self, purpose: &str, region: &Region, cells: VoxelBox) -> Option<IVec3> {
        let (grid, sectors) = (self.dice.of(purpose), cells.in_cubes_of(SECTOR_CELLS));
        let start = (grid.at(region.origin).unit() * sectors.points().count() as f64) as usize;
        let key = self.memo_key(grid);
        let keys = sectors
            .points()
            .skip(start)
            .chain(sectors.points().take(start))
            .map(|sector| (key, sector));
        self.memos.sectors.first_missing(keys).map(|(_, sector)| sector)
    }

    /// The union of things on a level grid, where each cell has one by `chance`. `build` gets its
    /// dice and place, and keeps within `radius` metres of that.
    pub fn scatter(
        &self,
        purpose: &str,
        region: &Region,
        (spacing, chance, radius): (f64, f64, f64),
        blending: Blending,
        build: impl Fn(Dice, DVec2, &mut ShapeSet),
    ) -> Union {
        let cells = if chance > 0.0 {
            level_cells(region, spacing, radius + blending.influence().x)
        } else {
            VoxelBox::EMPTY
        };
        let mut unions = self.gather(purpose, region, cells, &[blending], |cell, sets| {
            let dice = self.dice.of(purpose).at(cell);
            if cell.z == 0 && dice.chance(chance) {
                build(dice, dice.in_cell(cell.xy(), 0.8) * spacing, &mut sets[0]);
            }
        });
        unions.swap_remove(0)
    }
}

/// The cells of a level grid that are within `margin` metres of a region.
pub(crate) fn level_cells(region: &Region, spacing: f64, margin: f64) -> VoxelBox {
    let (min, max) = region.metres();
    let cell = |corner: DVec3| (corner.xy() / spacing).floor().as_ivec2().extend(0);
    VoxelBox { min: cell(min - margin), max: cell(max + margin) }
}
