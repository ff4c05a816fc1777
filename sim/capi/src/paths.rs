//! Paths for walkers, crawlers and fliers.

use std::mem::MaybeUninit;

use sim::{Gait, Mover, Path, PathQuery, Reach};

use crate::boundary::{answer, choice, point_array};
use crate::commands::{SpeleoTicket, command};
use crate::memory::SpeleoMemory;
use crate::status::{Failure, SpeleoError, SpeleoStatus};
use crate::values::{SpeleoVec3, first};
use crate::view::{SpeleoView, snapshot};
use crate::world::SpeleoWorld;

/// How a mover gets about.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum SpeleoGait {
    /// On floors, up a step and down a drop. It is an upright capsule, and its points are its feet.
    Walk = 0,
    /// Along floors, walls and ceilings. Its points are the centres of a ball that touches them.
    Crawl = 1,
    /// Through air. Its points are the centres of a ball.
    Fly = 2,
}

/// A creature's way of moving, and its size in metres. Begin with `speleo_view_mover`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpeleoMover {
    /// A SpeleoGait.
    pub gait: u32,
    /// Leave them 0.
    pub reserved: [u32; 5],
    /// From 0.05 to 4.
    pub radius: f64,
    /// A walker's whole height, up to 16.
    pub height: f64,
    /// The highest step that a walker takes, up to 4, and the furthest that it drops, up to 16.
    pub step: f64,
    pub drop: f64,
    /// The steepest ground that a walker stands on, in degrees.
    pub slope: f64,
}

/// Asks the way from each of up to 4,096 places to the nearest of as many others. An end within 2 m of a
/// place for the mover snaps to it, and others are refused.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpeleoPathQuery {
    pub from: *const SpeleoVec3,
    pub from_count: usize,
    pub to: *const SpeleoVec3,
    pub to_count: usize,
    pub mover: SpeleoMover,
    /// No search goes further than this many metres from its start, up to 2,048.
    pub within: f64,
}

/// How far a way gets.
#[repr(u32)]
pub enum SpeleoReach {
    /// It ends at a goal.
    Found = 0,
    /// There is no way within the range. It ends at the nearest place that was reached.
    Unreachable = 1,
    /// The same, but the search met its limit before it could tell.
    Unknown = 2,
}

/// A path that a mover can follow.
#[repr(C)]
pub struct SpeleoWay {
    /// At most 0.5 m apart. There is at least one.
    pub points: *const SpeleoVec3,
    pub point_count: usize,
    /// In metres.
    pub length: f64,
    pub reach: SpeleoReach,
    pub reserved: [u32; 5],
}

/// One for each start of a query. They are the caller's.
#[repr(C)]
pub struct SpeleoWays {
    pub ways: *const SpeleoWay,
    pub count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

impl SpeleoMover {
    pub(crate) fn read(self) -> Result<Mover, Failure> {
        use SpeleoGait::{Crawl, Fly, Walk};
        let mut mover = Mover::walker();
        mover.gait = match choice(self.gait, &[Walk, Crawl, Fly], "gait")? {
            Walk => Gait::Walk,
            Crawl => Gait::Crawl,
            Fly => Gait::Fly,
        };
        [mover.radius, mover.height, mover.step, mover.drop, mover.slope] =
            [self.radius, self.height, self.step, self.drop, self.slope].map(Some);
        Ok(mover)
    }
}

impl SpeleoPathQuery {
    /// # Safety
    /// Its arrays are as long as it says.
    unsafe fn read(self) -> Result<PathQuery, Failure> {
        // SAFETY: the caller's promise.
        let (from, to) = unsafe {
            (
                point_array(self.from, self.from_count, "from")?,
                point_array(self.to, self.to_count, "to")?,
            )
        };
        Ok(PathQuery::swarm(from.to_vec(), to.to_vec(), self.mover.read()?).within(self.within))
    }
}

impl SpeleoWay {
    /// Their points live as long as `paths`.
    pub(crate) fn all(paths: &[Path]) -> Vec<Self> {
        let way = |path: &Path| Self {
            points: first(&path.points).cast(),
            point_count: path.points.len(),
            length: path.length,
            reach: match path.reach {
                Reach::Found => SpeleoReach::Found,
                Reach::Unreachable => SpeleoReach::Unreachable,
                _ => SpeleoReach::Unknown,
            },
            reserved: [0; 5],
        };
        paths.iter().map(way).collect()
    }
}

/// A mover of a SpeleoGait, with the sizes of the world's `walker`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_mover(
    view: Option<&SpeleoView>,
    gait: u32,
    out: Option<&mut MaybeUninit<SpeleoMover>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let walker = &snapshot(view)?.plan().spec().def().walker;
        let [radius, height, step] =
            [walker.radius, walker.height, walker.step].map(|size| size.metres());
        let mover = SpeleoMover {
            gait,
            reserved: [0; 5],
            radius,
            height,
            step,
            drop: step,
            slope: walker.slope,
        };
        mover.read().map(|_| mover)
    })
}

/// It blocks until it has them all, which can take longer than a frame. Destroy `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_view_paths(
    view: Option<&SpeleoView>,
    query: SpeleoPathQuery,
    out: Option<&mut MaybeUninit<SpeleoWays>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        // SAFETY: the header asks for arrays that are as long as their counts.
        let paths = snapshot(view)?.paths(unsafe { query.read() }?)?;
        let ways = SpeleoWay::all(&paths);
        Ok(SpeleoWays {
            ways: first(&ways),
            count: ways.len(),
            memory: SpeleoMemory::keeping((ways, paths)),
        })
    })
}

/// The same in the frames' jobs, inside their budget. The answer is in its SpeleoOutcome. Up to 1,024 can
/// wait. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_find_paths(
    world: Option<&SpeleoWorld>,
    query: SpeleoPathQuery,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    // SAFETY: the header asks for arrays that are as long as their counts.
    command(world, ticket, error, |handle| Ok(handle.find_paths(unsafe { query.read() }?)?))
}

/// How many of a path's `count` points, from its first, a mover can still follow. It is far quicker than a
/// search. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_view_path_holds(
    view: Option<&SpeleoView>,
    points: *const SpeleoVec3,
    count: usize,
    mover: SpeleoMover,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        // SAFETY: the header asks for `count` points.
        let points = unsafe { point_array(points, count, "points") }?;
        Ok(snapshot(view)?.path_holds(points, &mover.read()?)?)
    })
}
