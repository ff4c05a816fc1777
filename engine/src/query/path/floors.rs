//! A walker's course through one tile: where it can stand, and which of those places are joined.

use glam::{IVec2, IVec3, Vec3Swizzles};

use super::legs::{Legs, Stand, Stride, Ways};
use crate::lattice::grid::{TILE_CELLS, VoxelBox};
use crate::lattice::joined::Joined;
use crate::query::clearance::gaps;
use crate::query::surface::{STEPS, Sliced, Surfaces};
use crate::world::edits::BRICK_EDGE;

const NO_PATCH: u32 = u32::MAX;

/// It has the stands of a margin around its tile too, so a stride from its own needs no other tile.
/// Points and heights count from the tile's corner.
pub(super) struct Floors {
    /// The columns of the margin, on each side.
    margin: i32,
    /// Column by column, X fastest, and where each column's begin. Both are empty if there are none.
    stands: Vec<Stand>,
    starts: Vec<u32>,
    /// For each stand, the number of its patch if it is a foothold in the tile.
    patch_numbers: Vec<u32>,
    /// Each patch's middle, and its links to the footholds of others, in the order of the patches.
    middles: Vec<IVec3>,
    links: Vec<(u32, Ways, IVec3)>,
}

/// A stride that has ended.
pub(super) struct Landing {
    pub column: IVec2,
    pub stand: Stand,
    pub ways: Ways,
    number: usize,
}

impl Floors {
    /// The places whose clearance it needs, from the tile's corner.
    pub fn places(legs: &Legs) -> VoxelBox {
        let margin = IVec2::splat(legs.stride).extend(legs.range / STEPS + 2);
        VoxelBox { min: -margin, max: margin + (TILE_CELLS - 1) }
    }

    /// The edges whose vertices it reads, from the tile's corner.
    pub fn reads(legs: &Legs) -> VoxelBox {
        let read = legs.body.reads(Self::places(legs));
        VoxelBox { min: read.min - IVec3::Z * (legs.lift / STEPS + 1), ..read }
    }

    pub fn new(surfaces: &mut Surfaces, first: IVec3, legs: &Legs) -> Sliced<Self> {
        let (stands, starts, patch_numbers, middles, links) = Default::default();
        let mut floors =
            Self { margin: legs.stride, stands, starts, patch_numbers, middles, links };
        let moved = |local: VoxelBox| VoxelBox { min: first + local.min, max: first + local.max };
        let lowest = IVec3::NEG_Z * ((legs.radius + legs.lift) / STEPS + 2);
        let underfoot = moved(VoxelBox { min: lowest, max: IVec3::splat(TILE_CELLS - 1) });
        surfaces.gather(underfoot)?;
        let mut has_ground = false;
        surfaces
            .each_near(underfoot, |crossing, _| has_ground |= crossing.normal().z >= legs.least_up);
        if has_ground {
            surfaces.gather(moved(Self::reads(legs)))?;
            floors.find_stands(
                surfaces,
                moved(Self::places(legs)),
                moved(Self::reads(legs)),
                first,
                legs,
            )?;
            floors.find_patches(legs);
        }
        Ok(floors)
    }

    pub fn bytes(&self) -> usize {
        let lists = [&self.starts, &self.patch_numbers].map(|list| size_of_val(&**list));
        size_of_val(&*self.stands)
            + lists[0]
            + lists[1]
            + size_of_val(&*self.middles)
            + size_of_val(&*self.links)
    }

    /// Those of a column in the tile or its margin, lowest first.
    #[inline]
    pub fn stands(&self, column: IVec2) -> &[Stand] {
        &self.stands[self.numbers(column)]
    }

    /// The foothold that a point of the tile names.
    #[inline]
    pub fn foothold(&self, point: IVec3) -> Option<Stand> {
        self.number_of(point).map(|number| self.stands[number])
    }

    /// The middle of a foothold's patch.
    pub fn patch_of(&self, point: IVec3) -> Option<IVec3> {
        Some(self.middles[self.patch_numbers[self.number_of(point)?] as usize])
    }

    /// The footholds of other patches that a foothold's patch is linked to.
    pub fn links(&self, point: IVec3) -> impl Iterator<Item = (Ways, IVec3)> {
        let patch = self.number_of(point).map_or(NO_PATCH, |number| self.patch_numbers[number]);
        let own = &self.links[self.links.partition_point(|link| link.0 < patch)..];
        own.iter().take_while(move |link| link.0 == patch).map(|&(_, ways, to)| (ways, to))
    }

    /// Visits the footholds that one stride from a foothold reaches, whichever way it can be taken.
    #[inline]
    pub fn each_landing(
        &self,
        (column, from): (IVec2, Stand),
        heading: IVec2,
        legs: &Legs,
        visit: &mut impl FnMut(Landing),
    ) {
        let voxels = if heading.x * heading.y == 0 { 1.0 } else { std::f32::consts::SQRT_2 };
        let walk = Walk { floors: self, legs, heading, voxels, start: from.rest };
        from.ground
            .into_iter()
            .for_each(|ground| walk.go_on(column, from, Stride::new(ground), visit));
    }

    #[inline]
    fn numbers(&self, column: IVec2) -> std::ops::Range<usize> {
        let (place, width) = (column + self.margin, TILE_CELLS + 2 * self.margin);
        if self.starts.is_empty() || place.min_element() < 0 || place.max_element() >= width {
            return 0..0;
        }
        let index = (place.x + width * place.y) as usize;
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    #[inline]
    fn number_of(&self, point: IVec3) -> Option<usize> {
        let is_it = |&number: &usize| {
            self.stands[number].ground.is_some() && level(self.stands[number]) == point.z
        };
        self.numbers(point.xy()).find(is_it)
    }

    fn find_stands(
        &mut self,
        surfaces: &mut Surfaces,
        places: VoxelBox,
        read: VoxelBox,
        first: IVec3,
        legs: &Legs,
    ) -> Sliced<()> {
        let (columns, size) = (legs.body.columns(surfaces, places)?, places.max - places.min + 1);
        let shift = (places.min.z - first.z) * STEPS;
        self.starts.push(0);
        for barred in &columns {
            let resting = gaps(barred).filter(|gap| (0..(size.z - 1) * STEPS).contains(&gap[0]));
            // Above the places, the tops of gaps are not known.
            let stand = |[rest, top]: [i32; 2]| Stand {
                rest: rest + shift,
                top: top.min((size.z - 1) * STEPS) + shift,
                ground: None,
            };
            self.stands.extend(resting.map(stand));
            self.starts.push(self.stands.len() as u32);
        }
        // For each stand, the nearest surface under its place and whether that is gentle ground.
        let mut under = vec![(i32::MIN, false); self.stands.len()];
        surfaces.each_near(read, |crossing, corner| {
            if crossing.axis == 2 {
                let steps = crossing.steps(corner - first);
                for number in self
                    .numbers(steps.xy() / STEPS)
                    .filter(|&number| steps.z < self.stands[number].rest)
                {
                    let up = crossing.normal().z;
                    under[number] = under[number].max((steps.z, up >= legs.least_up && up > 0.0));
                }
            }
        });
        for (stand, (ground, is_gentle)) in self.stands.iter_mut().zip(under) {
            stand.ground =
                (is_gentle && stand.rest - legs.radius - ground <= legs.lift).then_some(ground);
        }
        Ok(())
    }

    /// A patch is the footholds of one brick that a walker can go to and fro between without leaving it.
    fn find_patches(&mut self, legs: &Legs) {
        let (mut points, mut joined) =
            (vec![IVec3::MIN; self.stands.len()], Joined::new(self.stands.len()));
        let (sides, mut strides) = (-self.margin..TILE_CELLS + self.margin, Vec::new());
        for column in sides.clone().flat_map(|y| sides.clone().map(move |x| IVec2::new(x, y))) {
            for number in
                self.numbers(column).filter(|&number| self.stands[number].ground.is_some())
            {
                points[number] = column.extend(level(self.stands[number]));
                let (from, brick) =
                    ((column, self.stands[number]), points[number] >> BRICK_EDGE.ilog2());
                let mut note = |to: Landing| {
                    let is_near = to.column.extend(level(to.stand)) >> BRICK_EDGE.ilog2() == brick;
                    match to.ways {
                        Ways { forth: true, back: true } if is_near => {
                            joined.join(number, to.number)
                        }
                        ways => strides.push((number, to.number, ways)),
                    }
                };
                self.each_landing(from, IVec2::X, legs, &mut note);
                self.each_landing(from, IVec2::Y, legs, &mut note);
            }
        }
        self.number_patches(&points, &mut joined);
        let mut links = Vec::new();
        for (from, to, ways) in strides {
            for (from, to, ways) in
                [(from, to, ways), (to, from, Ways { forth: ways.back, back: ways.forth })]
            {
                let patch = self.patch_numbers[from];
                let link = (patch, ways, joined.root(to));
                if patch != NO_PATCH
                    && patch != self.patch_numbers[to]
                    && !links[links.len().saturating_sub(4)..].contains(&link)
                {
                    links.push(link);
                }
            }
        }
        links.sort_unstable();
        links.dedup();
        self.links = links.into_iter().map(|(patch, ways, to)| (patch, ways, points[to])).collect();
    }

    /// `points` has each foothold's point.
    fn number_patches(&mut self, points: &[IVec3], joined: &mut Joined) {
        self.patch_numbers = vec![NO_PATCH; points.len()];
        let is_own = |&number: &usize| points[number] & -TILE_CELLS == IVec3::ZERO;
        let mut sums: Vec<(IVec3, i32)> = Vec::new();
        for number in (0..points.len()).filter(is_own) {
            let root = joined.root(number);
            if root == number {
                self.patch_numbers[number] = sums.len() as u32;
                self.middles.push(points[number]);
                sums.push((IVec3::ZERO, 0));
            }
            self.patch_numbers[number] = self.patch_numbers[root];
            let (sum, count) = &mut sums[self.patch_numbers[number] as usize];
            (*sum, *count) = (*sum + points[number], *count + 1);
        }
        for number in (0..points.len()).filter(is_own) {
            let patch = self.patch_numbers[number] as usize;
            let off_center =
                |point: IVec3| (point * sums[patch].1 - sums[patch].0).length_squared();
            if off_center(points[number]) < off_center(self.middles[patch]) {
                self.middles[patch] = points[number];
            }
        }
    }
}

/// The Z of the point that names a stand: the first at or above its place.
#[inline]
pub(super) fn level(stand: Stand) -> i32 {
    (stand.rest + STEPS - 1) >> STEPS.ilog2()
}

/// A stride in one direction.
struct Walk<'a> {
    floors: &'a Floors,
    legs: &'a Legs,
    heading: IVec2,
    /// From one column to the next.
    voxels: f32,
    /// The height of its first place.
    start: i32,
}

impl Walk<'_> {
    fn go_on(&self, column: IVec2, from: Stand, stride: Stride, visit: &mut impl FnMut(Landing)) {
        let column = column + self.heading;
        for number in self.floors.numbers(column) {
            let stand = self.floors.stands[number];
            if !stand.adjoins(from) || (stand.rest - self.start).abs() > self.legs.range {
                continue;
            }
            if let Some(ground) = stand.ground {
                let ways = stride.end(ground, self.voxels, self.legs);
                if ways.forth || ways.back {
                    visit(Landing { column, stand, ways, number });
                }
            } else if stride.length + 2.0 * self.voxels <= self.legs.stride as f32 {
                self.go_on(column, stand, stride.over(stand, self.voxels, self.legs), visit);
            }
        }
    }
}
