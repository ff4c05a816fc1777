//! Marches a cell's columns down through its stratum, sixteen at a time.

use std::ops::Range;

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};

use super::site::{Site, Surveyor};
use super::{CellCoord, squares_over};
use crate::density::{Points, REGION_EDGE, Region, lane_of};
use crate::generate::prop::Prop;
use crate::generate::spec::{Scatter, Tier};
use crate::lattice::dice::Dice;
use crate::lattice::grid::{TILE_CELLS, VoxelBox};
use crate::world::field::Field;
use crate::world::snapshot::Snapshot;

/// Finding a site reads up to this many voxels above and below it.
const MARGIN: i32 = 3;
/// The lanes of a block's first column.
const EVERY_SHEET: u64 = 0x1_0001_0001_0001;

pub(super) struct March {
    /// The columns that may still yield a prop.
    columns: Vec<Column>,
    /// The next Z to scan and the lowest, and the step between scans, in voxels.
    z: i32,
    bottom: i32,
    step: i32,
    found: Vec<Sprout>,
}

/// A decoration, with what its companions are placed from.
pub(super) struct Sprout {
    /// Its place in the stratum's decorations.
    pub entry: usize,
    pub site: Site,
    pub dice: Dice,
    pub prop: Prop,
}

struct Column {
    place: IVec2,
    /// The rolls that succeeded for surfaces not yet met, the next one last.
    rolls: Vec<Roll>,
    /// The surfaces met so far.
    crossings: usize,
    /// `None` before the first scan.
    in_rock: Option<bool>,
    /// The Z of the last scan that found air.
    last_air: Option<i32>,
}

/// An entry will grow at a column's nth surface, if its profile accepts it.
struct Roll {
    crossing: usize,
    entry: usize,
    dice: Dice,
}

impl Roll {
    /// Those of a column that succeed, the first one last. `entries` come with their densities.
    fn all(column: Dice, entries: &[(usize, f64)], max_crossings: u32) -> Vec<Self> {
        let mut rolls = Vec::new();
        for crossing in (0..max_crossings as usize).rev() {
            for &(entry, density) in entries.iter().rev() {
                let dice = column.nth(crossing).nth(entry);
                if dice.chance(density) {
                    rolls.push(Self { crossing, entry, dice });
                }
            }
        }
        rolls
    }
}

impl Column {
    /// Takes scans that all agree with its last, down to `z`. Returns false if `rock` has another.
    fn pass(&mut self, rock: u64, z: i32) -> bool {
        match (self.in_rock, rock) {
            (Some(true), EVERY_SHEET) => {}
            (Some(false), 0) => self.last_air = Some(z),
            _ => return false,
        }
        true
    }
}

impl March {
    /// Rolls the cell's columns.
    pub fn new(snapshot: &Snapshot, tier: Tier, cell: CellCoord) -> Self {
        let (stratum, scale) = (snapshot.plan.stratum(cell.slot), snapshot.scale());
        let world = snapshot.plan.spec().def();
        let spacing = world.scatter.spacing(tier);
        let dice = Dice::new(world.seed).of("props").nth(cell.slot).nth(tier as usize);
        // A column belongs to the square that it stands in, however wide its own cell is.
        let [min, max] = cell.bounds(&snapshot.plan).map(|corner| DVec3::from(corner).xy());
        let spots = squares_over(min, max, spacing).filter_map(|index| {
            let dice = dice.at(index.extend(0));
            let spot = dice.in_cell(index, 0.9) * spacing;
            let is_inside = spot.cmpge(min).all() && spot.cmplt(max).all();
            is_inside.then(|| (dice, scale.voxel_below(spot.extend(0.0))))
        });
        let (dice, places): (Vec<Dice>, Vec<IVec3>) = spots.unzip();

        let lists = stratum.decoration_lists();
        let mut biomes = snapshot
            .plan
            .biome_map(cell.slot)
            .filter(|_| lists.iter().any(|list| *list != lists[0]))
            .map(|map| map.patch());

        let entries = stratum.decorations().enumerate().filter(|(_, def)| def.tier == tier);
        let entries: Vec<_> = entries.map(|(entry, def)| (entry, def.density)).collect();
        let within = |list: &Range<usize>| {
            entries.iter().copied().filter(|(entry, _)| list.contains(entry)).collect()
        };
        let lists: Vec<Vec<_>> = lists.iter().map(within).collect();

        let mut columns = Vec::new();
        for (dice, places) in dice.chunks(16).zip(places.chunks(16)) {
            let owners = biomes.as_mut().map_or([0; 16], |biomes| {
                biomes.mixes(&Points::scattered(scale, snapshot.simd, places).0).owners
            });
            for ((&dice, place), owner) in dice.iter().zip(places).zip(owners) {
                let rolls = Roll::all(dice, &lists[owner as usize], world.scatter.max_crossings);
                if !rolls.is_empty() {
                    let place = place.xy();
                    columns.push(Column {
                        place,
                        rolls,
                        crossings: 0,
                        in_rock: None,
                        last_air: None,
                    });
                }
            }
        }
        let voxels = |metres: f64| (metres / scale.voxel_size()).round() as i32;
        Self {
            columns,
            z: voxels(stratum.top) - 1,
            bottom: voxels(stratum.bottom),
            step: voxels(world.scatter.march_step.metres()).max(1),
            found: Vec::new(),
        }
    }

    /// About the lattice points that its further stacks of blocks will hold, if there are any.
    pub fn remaining(&self) -> Option<VoxelBox> {
        let around = |column: &Column| VoxelBox {
            min: (column.place - 1).extend(self.bottom - TILE_CELLS - MARGIN),
            max: (column.place + 2).extend(self.z + self.step + MARGIN),
        };
        self.columns.iter().map(around).reduce(VoxelBox::union).filter(|_| self.z >= self.bottom)
    }

    /// Marches a slice of the way down. Returns true once there is no more to find.
    pub fn advance(&mut self, surveyor: &mut Surveyor) -> bool {
        if let Some(hull) = self.remaining() {
            self.march(surveyor, hull);
        }
        self.remaining().is_none()
    }

    /// What it found, within each entry's cap.
    pub fn finish(mut self, surveyor: &Surveyor) -> Vec<Sprout> {
        let entries = surveyor.snapshot.plan.stratum(surveyor.slot).decorations();
        let mut room: Vec<u32> = entries.map(|entry| entry.max_per_tile).collect();
        // Ids are hashes, so the cap thins the whole square evenly.
        self.found.sort_by_key(|sprout| sprout.prop.id);
        self.found.retain(|&Sprout { entry, .. }| {
            room[entry].checked_sub(1).map(|left| room[entry] = left).is_some()
        });
        self.found
    }

    /// Scans through one upright stack of blocks, each wide enough for all the columns.
    fn march(&mut self, surveyor: &mut Surveyor, hull: VoxelBox) {
        let pitch = (hull.max - hull.min).xy().max_element().max(self.step).max(16);
        let top = self.z + self.step + MARGIN;
        let storeys = ((top - self.bottom + MARGIN - 1) / pitch + 1).min(REGION_EDGE);
        let origin = hull.min.with_z(top - storeys * pitch);
        let (blocks, scale, simd) =
            (IVec3::ONE.with_z(storeys), surveyor.snapshot.scale(), surveyor.snapshot.simd);
        let mut field =
            Field::generated(&surveyor.snapshot, Region::dense(scale, simd, origin, blocks, pitch));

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
                if sheet.iter().all(|column| column.rolls.is_empty()) {
                    break;
                }
                points.z = std::array::from_fn(|sheet| run[(3 - sheet).min(run.len() - 1)]);
                let rock = match field.is_rock(block_of(run[0])) {
                    Some(rock) => u64::from(rock).wrapping_neg(),
                    None => field.fill(&points.clone().in_block(block_of(run[0]))).rock,
                };
                for (lane, column) in sheet.iter_mut().enumerate() {
                    if column.pass(rock >> lane & EVERY_SHEET, points.z[0]) {
                        continue;
                    }
                    for (index, &z) in run.iter().enumerate() {
                        self.visit(
                            surveyor,
                            &mut field,
                            column,
                            z,
                            rock >> (16 * (3 - index) + lane) & 1 != 0,
                        );
                    }
                }
            }
        }
        columns.retain(|column| !column.rolls.is_empty());
        self.columns = columns;
        self.z -= heights.len() as i32 * self.step;
    }

    fn visit(
        &mut self,
        surveyor: &mut Surveyor,
        field: &mut Field,
        column: &mut Column,
        z: i32,
        is_rock: bool,
    ) {
        let crossed = column.in_rock.replace(is_rock) == Some(!is_rock);
        let last_air = if is_rock { column.last_air } else { column.last_air.replace(z) };
        if !crossed || column.rolls.is_empty() {
            return;
        }
        let plan = std::sync::Arc::clone(&surveyor.snapshot.plan);
        let Scatter { column_depth, .. } = plan.spec().def().scatter;
        let depth = f64::from(last_air.map_or(0, |air| air - z - self.step))
            * field.region.scale.voxel_size();
        if depth > column_depth.metres() {
            return column.rolls.clear();
        }
        let mut site = None;
        while let Some(Roll { entry, dice, .. }) =
            column.rolls.pop_if(|roll| roll.crossing == column.crossings)
        {
            let site = site
                .get_or_insert_with(|| refine(field, column.place.extend(z), self.step, is_rock));
            let def = plan.stratum(surveyor.slot).decorations().nth(entry);
            if let Some(def) = def.filter(|def| {
                surveyor.accepts(&def.profile, site)
                    && surveyor.admits(def.r#where.as_deref(), site)
            }) {
                self.found.push(Sprout {
                    entry,
                    site: *site,
                    dice,
                    prop: Prop::new(&def.profile, site, dice),
                });
            }
        }
        column.crossings += 1;
    }
}

/// Bisects to the surface within `span` voxels above `below`.
fn refine(field: &mut Field, mut below: IVec3, mut span: i32, rock_below: bool) -> Site {
    // From a point up, with the columns around it.
    let cube = |field: &mut Field, at: IVec3| {
        let points = Points::cube(&field.region, at - IVec3::new(1, 1, 0), 1);
        let [low, high] =
            [0, 3].map(|sheet| (points.z[sheet] - field.region.origin.z) / field.region.pitch);
        let is_in_one = low == high && high < field.region.blocks.z;
        field.fill(&if is_in_one { points.in_block(IVec3::Z * low) } else { points }).values
    };
    let is_same =
        |values: &[i16; 64], up: i32| (values[lane_of(IVec3::new(1, 1, up))] < 0) == rock_below;
    let (mut first, mut values) = (below, cube(field, below));
    while span > 1 {
        let half = span / 2;
        if below.z + half > first.z + 3 {
            (first, values) = (below + IVec3::Z * half, cube(field, below + IVec3::Z * half));
        }
        (below.z, span) = if is_same(&values, below.z + half - first.z) {
            (below.z + half, span - half)
        } else {
            (below.z, half)
        };
        if !(0..3).contains(&(below.z - first.z)) {
            (first, values) = (below, cube(field, below));
        }
    }
    Site::above(below, field.region.scale, |voxel| {
        values[lane_of(voxel - first + IVec3::new(1, 1, 0))]
    })
}
