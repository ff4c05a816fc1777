//! Marches a cell's columns down through its stratum, sixteen at a time.

use std::sync::Arc;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};

use super::prop::Site;
use super::{CELL_EDGE, CellCoord, Prop};
use crate::dice::Dice;
use crate::field::{Field, Points, REGION_EDGE, Region, lane_of};
use crate::grid::VoxelBox;
use crate::snapshot::Snapshot;
use crate::spec::{DecorationDef, Scatter};

/// A site's normal reads up to this many voxels from it.
const MARGIN: i32 = 2;

/// Places the props of one cell on the generated rock. [`Prop::stands_in`] applies the edits.
pub struct CellBuilder {
    snapshot: Snapshot,
    cell: CellCoord,
    /// The columns that may still yield a prop.
    columns: Vec<Column>,
    /// The next Z to scan and the lowest, and the step between scans, in voxels.
    z: i32,
    bottom: i32,
    step: i32,
    /// For each of the stratum's entries, its asset's name and its props.
    found: Vec<(Arc<str>, Vec<Prop>)>,
}

struct Column {
    place: IVec2,
    dice: Dice,
    /// The surfaces met so far, and the number after which no entry's roll succeeds.
    crossings: usize,
    last_crossing: usize,
    /// `None` before the first scan.
    in_rock: Option<bool>,
    /// The Z of the last scan that found air.
    last_air: Option<i32>,
}

impl CellBuilder {
    /// Rolls the cell's columns.
    pub fn new(snapshot: &Snapshot, cell: CellCoord) -> Self {
        let (stratum, scale) = (snapshot.plan.stratum(cell.slot), snapshot.scale());
        let world = snapshot.plan.spec().def();
        let spacing = world.scatter.spacing(cell.tier);
        let first =
            |square: IVec2| (square.as_dvec2() * CELL_EDGE / spacing).ceil().as_ivec2().extend(0);
        let square = IVec2::from(cell.square);
        let grid = VoxelBox { min: first(square), max: (first(square + 1) - 1).with_z(0) };

        let dice = Dice::new(world.seed).of("props").nth(cell.slot).nth(cell.tier as usize);
        let columns = grid.points().filter_map(|index| {
            let dice = dice.at(index);
            let has_roll = |&crossing: &usize| {
                rolls(&stratum.def.decorations, cell, dice, crossing).next().is_some()
            };
            let last_crossing = (0..world.scatter.max_crossings as usize).rfind(has_roll)?;
            let place =
                scale.voxel_below((dice.in_cell(index.xy(), 0.9) * spacing).extend(0.0)).xy();
            Some(Column { place, dice, crossings: 0, last_crossing, in_rock: None, last_air: None })
        });
        let voxels = |metres: f64| (metres / scale.voxel_size()).round() as i32;
        let entries = stratum.def.decorations.iter();
        Self {
            snapshot: snapshot.clone(),
            cell,
            columns: columns.collect(),
            z: voxels(stratum.top) - 1,
            bottom: voxels(stratum.bottom),
            step: voxels(world.scatter.march_step.metres()).max(1),
            found: entries.map(|entry| (entry.profile.asset.as_str().into(), Vec::new())).collect(),
        }
    }

    /// Marches a slice of the way down. Returns true once there is no more to find.
    pub fn advance(&mut self) -> bool {
        let is_done = |this: &Self| this.columns.is_empty() || this.z < this.bottom;
        if !is_done(self) {
            self.march();
        }
        is_done(self)
    }

    /// The props, by id.
    pub fn finish(mut self) -> Vec<Prop> {
        while !self.advance() {}
        let entries = &self.snapshot.plan.stratum(self.cell.slot).def.decorations;
        let mut props = Vec::new();
        for ((_, mut found), entry) in self.found.into_iter().zip(entries) {
            // Ids are hashes, so the cap thins the whole square evenly.
            found.sort_by_key(|prop| prop.id);
            props.extend(found.into_iter().take(entry.max_per_tile as usize));
        }
        props.sort_by_key(|prop| prop.id);
        props
    }

    /// Scans through one upright stack of blocks, each wide enough for all the columns.
    fn march(&mut self) {
        let around = |column: &Column| VoxelBox::around(column.place.extend(0), MARGIN);
        let hull = self.columns.iter().map(around).fold(VoxelBox::EMPTY, VoxelBox::union);
        let pitch = (hull.max - hull.min).max_element().max(self.step).max(16);
        let origin = hull.min.with_z(self.z + self.step + MARGIN - REGION_EDGE * pitch);
        let (blocks, scale, simd) =
            (IVec3::ONE.with_z(REGION_EDGE), self.snapshot.scale(), self.snapshot.simd);
        let mut field = Field::generated(
            &self.snapshot,
            Region { origin, blocks, pitch, extent: pitch, scale, simd },
        );

        let lowest = self.bottom.max(origin.z + MARGIN);
        let heights: Vec<i32> = (lowest..=self.z).rev().step_by(self.step as usize).collect();
        let block_of = |z: i32| IVec3::Z * ((z - origin.z) / pitch);
        let mut columns = std::mem::take(&mut self.columns);
        for sheet in columns.chunks_mut(16) {
            let mut points = Points::cube(&field.region, origin, 0);
            for lane in 0..16 {
                [points.x[lane], points.y[lane]] = sheet[lane % sheet.len()].place.into();
            }
            for run in
                heights.chunk_by(|&a, &b| block_of(a) == block_of(b)).flat_map(|b| b.chunks(4))
            {
                points.z = std::array::from_fn(|index| run[index % run.len()]);
                let rock = match field.is_rock(block_of(run[0])) {
                    Some(rock) => u64::from(rock).wrapping_neg(),
                    None => field.fill(&points.clone().in_block(block_of(run[0]))).rock,
                };
                for (lane, column) in sheet.iter_mut().enumerate() {
                    for (index, &z) in run.iter().enumerate() {
                        self.visit(&mut field, column, z, rock >> (16 * index + lane) & 1 != 0);
                    }
                }
            }
        }
        columns.retain(|column| column.crossings <= column.last_crossing);
        self.columns = columns;
        self.z -= heights.len() as i32 * self.step;
    }

    fn visit(&mut self, field: &mut Field, column: &mut Column, z: i32, is_rock: bool) {
        let crossed = column.in_rock.replace(is_rock) == Some(!is_rock);
        let last_air = if is_rock { column.last_air } else { column.last_air.replace(z) };
        if !crossed || column.crossings > column.last_crossing {
            return;
        }
        let plan = &self.snapshot.plan;
        let Scatter { column_depth, .. } = plan.spec().def().scatter;
        let depth = f64::from(last_air.map_or(0, |air| air - z - self.step))
            * field.region.scale.voxel_size();
        if depth > column_depth.metres() {
            column.crossings = usize::MAX;
            return;
        }
        let (entries, mut site) = (&plan.stratum(self.cell.slot).def.decorations, None);
        for (entry, dice) in rolls(entries, self.cell, column.dice, column.crossings) {
            let site = site
                .get_or_insert_with(|| refine(field, column.place.extend(z), self.step, is_rock));
            let (kind, found) = &mut self.found[entry];
            found.extend(Prop::place(&entries[entry].profile, kind, site, dice));
        }
        column.crossings += 1;
    }
}

/// The entries whose roll succeeds at a column's nth surface, each with the dice of its prop.
fn rolls(
    entries: &[DecorationDef],
    cell: CellCoord,
    column: Dice,
    crossing: usize,
) -> impl Iterator<Item = (usize, Dice)> {
    entries.iter().enumerate().filter_map(move |(index, entry)| {
        let dice = column.nth(crossing).nth(index);
        (entry.tier == cell.tier && dice.chance(entry.density)).then_some((index, dice))
    })
}

/// Bisects to the surface within `span` voxels above `below`.
fn refine(field: &mut Field, mut below: IVec3, mut span: i32, rock_below: bool) -> Site {
    let cube =
        |field: &mut Field, at: IVec3| field.fill(&Points::cube(&field.region, at - 1, 1)).values;
    let (lower, upper) = (lane_of(IVec3::ONE), lane_of(IVec3::new(1, 1, 2)));
    while span > 1 {
        let half = span / 2;
        let is_same = (cube(field, below + IVec3::Z * half)[lower] < 0) == rock_below;
        (below.z, span) = if is_same { (below.z + half, span - half) } else { (below.z, half) };
    }
    let values = cube(field, below).map(f64::from);
    let share = values[lower] / (values[lower] - values[upper]);
    let slope = |stride: usize| {
        let [low, high] =
            [lower, upper].map(|at| (values[at + stride] - values[at - stride]) / 2.0);
        low + (high - low) * share
    };
    let (scale, above) = (field.region.scale, below + IVec3::Z);
    Site {
        position: scale.metres(below) + DVec3::Z * (share * scale.voxel_size()),
        normal: DVec3::new(slope(1), slope(4), values[upper] - values[lower]).normalize(),
        voxels: if rock_below { [below, above] } else { [above, below] },
    }
}
