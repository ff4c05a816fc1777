//! One mover's view of a world, across tiles.
//!
//! A *node* is a place for the mover, named by a lattice point. A *patch* is the nodes of one brick that are
//! joined within it, and is named by the node at its middle.

use std::sync::Arc;

use ahash::AHashMap;
use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};

use super::floors::{Floors, level};
use super::legs::{Legs, Stand};
use super::space::Space;
use super::{Gait, Size};
use crate::density::memo::Memo;
use crate::lattice::error::InputError;
use crate::lattice::grid::{NEIGHBORS, TILE_CELLS, VoxelBox};
use crate::lattice::simd::bits;
use crate::query::surface::{STEPS, Sliced, Surfaces};
use crate::world::edits::BRICK_EDGE;
use crate::world::snapshot::Snapshot;

/// About the microseconds that a tile's course takes, once the surfaces are there.
const COURSE_COST: usize = 250;
/// The tiles at hand are let go when there are this many.
const MAX_AT_HAND: usize = 1024;

const HEADINGS: [[i32; 2]; 8] =
    [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

/// By their tiles' corners, their movers' sizes, and the hash of the edits that they read.
type Courses = Memo<(IVec3, Size, u64), Course, 16>;

/// Where one size of mover can be in one tile.
enum Course {
    Floors(Floors),
    Space(Space),
}

/// Whether a search follows moves or goes against them. A walker may drop where it cannot climb.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forth,
    Back,
}

/// A node, and its place in voxels. A walker's place is the centre of its lower end.
#[derive(Clone, Copy)]
pub(in crate::query) struct Node {
    pub point: IVec3,
    pub place: DVec3,
}

pub(in crate::query) struct Map {
    pub surfaces: Surfaces,
    pub size: Size,
    pub(super) legs: Legs,
    courses: Vec<Arc<Course>>,
    /// By their tiles' corners, and the last that was asked for.
    numbers: AHashMap<IVec3, usize>,
    last: Option<(IVec3, usize)>,
}

impl Map {
    pub fn new(snapshot: &Snapshot, size: Size) -> Self {
        let (courses, numbers, last) = Default::default();
        Self {
            surfaces: Surfaces::new(snapshot),
            size,
            legs: Legs::new(size, snapshot.scale()),
            courses,
            numbers,
            last,
        }
    }

    /// Call it when nothing is half done.
    pub fn tidy(&mut self) {
        if self.courses.len() > MAX_AT_HAND {
            (self.courses, self.numbers, self.last) = Default::default();
        }
    }

    /// Fails if the mover, within `margin` metres of a point, may touch damaged edits.
    pub fn check_around(&self, point: DVec3, margin: f64) -> Result<(), InputError> {
        self.surfaces.snapshot.check_around([point; 2], margin + self.size.extent())
    }

    /// From a place in voxels to what a path reports, in metres.
    pub fn to_metres(&self, place: DVec3) -> DVec3 {
        (place - DVec3::Z * self.feet_to_place()) * self.surfaces.snapshot.scale().voxel_size()
    }

    /// The inverse.
    pub fn to_place(&self, metres: DVec3) -> DVec3 {
        metres / self.surfaces.snapshot.scale().voxel_size() + DVec3::Z * self.feet_to_place()
    }

    /// Visits the nodes of one column whose points are from one Z to another.
    pub fn each_node(
        &mut self,
        column: IVec2,
        [low, high]: [i32; 2],
        mut visit: impl FnMut(Node),
    ) -> Sliced<()> {
        for layer in low >> TILE_CELLS.ilog2()..=high >> TILE_CELLS.ilog2() {
            let (course, first) = self.course(column.extend(layer * TILE_CELLS))?;
            let own = low.max(first.z)..=high.min(first.z + TILE_CELLS - 1);
            let mut offer = |node: Node| _ = own.contains(&node.point.z).then(|| visit(node));
            match course {
                Course::Floors(floors) => {
                    let footholds = floors
                        .stands(column - first.xy())
                        .iter()
                        .filter(|stand| stand.ground.is_some());
                    footholds.for_each(|&stand| offer(Node::on(column, stand, first.z)));
                }
                Course::Space(space) => {
                    let heights = bits(space.column(column - first.xy()).into());
                    heights.for_each(|z| offer(Node::at(column.extend(first.z + z))));
                }
            }
        }
        Ok(())
    }

    /// The node that a point names, which must be one.
    pub(super) fn node(&mut self, point: IVec3) -> Sliced<Node> {
        let (Course::Floors(floors), first) = self.course(point)? else {
            return Ok(Node::at(point));
        };
        Ok(floors
            .foothold(point - first)
            .map_or(Node::at(point), |stand| Node::on(point.xy(), stand, first.z)))
    }

    pub(super) fn patch_of(&mut self, point: IVec3) -> Sliced<Option<IVec3>> {
        let (course, first) = self.course(point)?;
        let middle = match course {
            Course::Floors(floors) => floors.patch_of(point - first),
            Course::Space(space) => space.patch_of(point - first).map(|patch| patch.middle),
        };
        Ok(middle.map(|middle| first + middle))
    }

    /// Lists the patches that one is linked to.
    pub(super) fn links(
        &mut self,
        patch: IVec3,
        direction: Direction,
        linked: &mut Vec<IVec3>,
    ) -> Sliced<()> {
        linked.clear();
        match self.course(patch)? {
            (Course::Floors(floors), first) => {
                let ways = floors.links(patch - first);
                let ways =
                    ways.filter(
                        |(ways, _)| {
                            if direction == Direction::Forth { ways.forth } else { ways.back }
                        },
                    );
                linked.extend(ways.map(|(_, to)| first + to));
                for to in linked {
                    *to = self.patch_of(*to)?.expect("tiles agree on their footholds");
                }
            }
            (Course::Space(space), first) => {
                let own = space.patch_of(patch - first).expect("it names one");
                let faces = NEIGHBORS.map(|side| (patch + side * BRICK_EDGE, own.beside(side)));
                for (next, points) in faces.into_iter().filter(|(_, points)| !points.is_empty()) {
                    let (Course::Space(space), first) = self.course(next)? else { continue };
                    let met =
                        space.patches_at(next - first).iter().filter(|other| other.meets(points));
                    linked.extend(met.map(|other| first + other.middle));
                }
            }
        }
        Ok(())
    }

    /// Lists the nodes that one move from a node reaches, diagonal ones too.
    pub(super) fn moves(&mut self, point: IVec3, reached: &mut Vec<Node>) -> Sliced<()> {
        reached.clear();
        let legs = self.legs;
        if let (Course::Floors(floors), first) = self.course(point)? {
            let from =
                ((point - first).xy(), floors.foothold(point - first).expect("it names one"));
            for heading in HEADINGS.map(IVec2::from) {
                floors.each_landing(from, heading, &legs, &mut |to| {
                    reached.extend(
                        to.ways.forth.then(|| Node::on(first.xy() + to.column, to.stand, first.z)),
                    );
                });
            }
            return Ok(());
        }
        for column in
            HEADINGS.into_iter().chain([[0, 0]]).map(|heading| point.xy() + IVec2::from(heading))
        {
            let heights = self.open_heights(column.extend(point.z - 1), 3)?;
            reached
                .extend(bits(heights.into()).map(|up| Node::at(column.extend(point.z - 1 + up))));
        }
        Ok(())
    }

    /// A bit for each of so many points, from one upward, at which a ball can be.
    #[inline]
    pub(super) fn open_heights(&mut self, lowest: IVec3, count: i32) -> Sliced<u32> {
        let (Course::Space(space), first) = self.course(lowest)? else { return Ok(0) };
        let (local, room) = (lowest - first, first.z + TILE_CELLS - lowest.z);
        let mut heights = space.column(local.xy()) >> local.z;
        if room < count
            && let (Course::Space(above), _) = self.course(lowest + IVec3::Z * room)?
        {
            heights |= above.column(local.xy()) << room;
        }
        Ok(heights & ((1 << count) - 1))
    }

    /// A walker's stands in a column, as far as it can reach from a Z, and the Z that they count from.
    #[inline]
    pub(super) fn stands(&mut self, column: IVec2, near: IVec3) -> Sliced<(&[Stand], i32)> {
        Ok(match self.course(near)? {
            (Course::Floors(floors), first) => (floors.stands(column - first.xy()), first.z),
            (Course::Space(_), _) => (&[], 0),
        })
    }

    fn feet_to_place(&self) -> f64 {
        if self.size.gait == Gait::Walk {
            f64::from(self.legs.radius) / f64::from(STEPS)
        } else {
            0.0
        }
    }

    /// That of the tile which holds a point, and the tile's corner.
    #[inline]
    fn course(&mut self, point: IVec3) -> Sliced<(&Course, IVec3)> {
        let first = point & -TILE_CELLS;
        let number = match self.last {
            Some((last, number)) if last == first => number,
            _ => self.number_of(first)?,
        };
        Ok((&self.courses[number], first))
    }

    fn number_of(&mut self, first: IVec3) -> Sliced<usize> {
        let number = match self.numbers.get(&first) {
            Some(&number) => number,
            None => {
                let course = self.fetch(first)?;
                self.courses.push(course);
                *self.numbers.entry(first).or_insert(self.courses.len() - 1)
            }
        };
        Ok(self.last.insert((first, number)).1)
    }

    fn fetch(&mut self, first: IVec3) -> Sliced<Arc<Course>> {
        let (snapshot, legs) = (self.surfaces.snapshot.clone(), self.legs);
        let read = if self.size.gait == Gait::Walk {
            Floors::reads(&legs)
        } else {
            legs.body.reads(Space::places())
        };
        // A vertex reads the samples beside the ends of its edge.
        let read = VoxelBox { min: first + read.min - 1, max: first + read.max + 2 };
        let (cache, key) =
            (snapshot.cache::<Courses>(), (first, self.size, snapshot.edits.hash_in(read)));
        if let Some(course) = cache.has(key).then(|| cache.peek(key)).flatten() {
            return Ok(course);
        }
        self.surfaces.spend(1)?;
        let (course, bytes) = if self.size.gait == Gait::Walk {
            let floors = Floors::new(&mut self.surfaces, first, &legs)?;
            let bytes = floors.bytes();
            (Course::Floors(floors), bytes)
        } else {
            let space = Space::new(&mut self.surfaces, first, legs.body, self.size.gait)?;
            let bytes = space.bytes();
            (Course::Space(space), bytes)
        };
        _ = self.surfaces.spend(COURSE_COST);
        self.surfaces.tidy();
        let mut made = Some(course);
        Ok(cache.get(key, |_| (made.take().expect("one key is made once"), bytes)))
    }
}

impl Node {
    fn at(point: IVec3) -> Self {
        Self { point, place: point.as_dvec3() }
    }

    /// Its heights count from the Z `base`.
    fn on(column: IVec2, stand: Stand, base: i32) -> Self {
        let height = f64::from(base) + f64::from(stand.rest) / f64::from(STEPS);
        Self { point: column.extend(base + level(stand)), place: column.as_dvec2().extend(height) }
    }
}
