//! The bricks in one tile's space. Once they are on a page, they may leave memory and come back.

use std::any::Any;
use std::fmt::Debug;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use glam::IVec3;

use super::cache::{ChunkCache, Usage};
use super::{BRICK_EDGE, Brick};
use crate::density::lane_of;
use crate::lattice::grid::{TILE_CELLS, VoxelBox};

/// Names the edits in the space of the level-0 tile with the same index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkCoord(pub [i32; 3]);

impl ChunkCoord {
    pub(crate) fn of(voxel: IVec3) -> Self {
        Self((voxel >> TILE_CELLS.ilog2()).into())
    }

    pub(crate) fn voxels(self) -> VoxelBox {
        let min = IVec3::from(self.0) * TILE_CELLS;
        VoxelBox { min, max: min + (TILE_CELLS - 1) }
    }

    /// The first point of each of its bricks, slot by slot.
    pub(super) fn brick_starts(self) -> impl Iterator<Item = IVec3> {
        let min = self.voxels().min;
        (0..64).map(move |slot| min + (IVec3::new(slot, slot >> 2, slot >> 4) & 3) * BRICK_EDGE)
    }
}

/// A chunk's 4³ bricks, X fastest. `None` is an untouched one.
pub type ChunkBricks = [Option<Arc<Brick>>; 64];

/// Where the brick that holds a lattice point is in its chunk.
#[inline(always)]
pub(super) fn slot_of(voxel: IVec3) -> usize {
    lane_of(voxel >> BRICK_EDGE.ilog2() & 3)
}

/// A stored copy of a chunk's bricks. The engine does no I/O, so it is handed these.
pub trait Page: Any + Debug + Send + Sync {
    /// It may block. An error is the cause, in words.
    fn load(&self) -> Result<ChunkBricks, String>;
    /// The memory that it holds itself.
    fn bytes(&self) -> usize;
}

/// What is known of a chunk without its bricks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkSummary {
    /// Its place.
    pub coord: ChunkCoord,
    /// The XOR of its bricks' hashes.
    pub hash: u64,
    /// A bit for each brick in which a point is air whatever is generated.
    pub dug: u64,
    /// The memory that its bricks take when they are loaded.
    pub bytes: u32,
}

impl ChunkSummary {
    fn of(coord: ChunkCoord, bricks: &ChunkBricks) -> Self {
        let mut summary = Self { coord, hash: 0, dug: 0, bytes: size_of::<ChunkBricks>() as u32 };
        for (first, brick) in coord.brick_starts().zip(bricks) {
            summary.bytes += summary.toggle(first, brick.as_deref());
        }
        summary
    }

    /// Puts a brick into `hash` and `dug`, or takes it out again. Returns its memory.
    fn toggle(&mut self, first: IVec3, brick: Option<&Brick>) -> u32 {
        let Some(brick) = brick else { return 0 };
        self.hash ^= brick.dice.at(first).bits();
        self.dug ^= u64::from(!brick.forced()[0].is_empty()) << slot_of(first);
        brick.bytes() as u32
    }
}

/// What it holds never changes while it is shared; only where that is kept.
#[derive(Debug)]
pub(super) struct Chunk {
    pub summary: ChunkSummary,
    /// It is never locked while a page is read.
    state: RwLock<State>,
    /// Whether it has been read since the cache last came by.
    pub is_used: AtomicBool,
    /// Why its page could not be loaded. It then reads as empty, and whoever read it must be refused.
    pub damage: OnceLock<Arc<str>>,
}

/// It has at least one of the two.
#[derive(Debug)]
struct State {
    bricks: Option<Arc<ChunkBricks>>,
    home: Option<(Arc<dyn Page>, Arc<ChunkCache>)>,
}

impl Chunk {
    pub fn empty(coord: ChunkCoord) -> Self {
        Self::holding(coord, Arc::new([const { None }; 64]))
    }

    /// One whose bricks are only on a page.
    pub fn on_page(summary: ChunkSummary, page: Arc<dyn Page>, cache: &Arc<ChunkCache>) -> Self {
        let chunk = Self::new(summary, State { bricks: None, home: None });
        chunk.update(|state| state.home = Some((page, Arc::clone(cache))));
        chunk
    }

    fn holding(coord: ChunkCoord, bricks: Arc<ChunkBricks>) -> Self {
        Self::new(ChunkSummary::of(coord, &bricks), State { bricks: Some(bricks), home: None })
    }

    fn new(summary: ChunkSummary, state: State) -> Self {
        Self { summary, state: state.into(), is_used: true.into(), damage: OnceLock::new() }
    }

    /// Loads them if it must.
    pub fn bricks(self: &Arc<Self>) -> Arc<ChunkBricks> {
        self.loaded(Arc::clone).unwrap_or_else(|| self.load())
    }

    /// A copy that stays loaded, and keeps no page's file open.
    pub fn detached(self: &Arc<Self>) -> Arc<Self> {
        Arc::new(Self::new(self.summary, State { bricks: Some(self.bricks()), home: None }))
    }

    /// Reads the brick that holds a lattice point, if it is touched. `read` must not reach another chunk.
    #[inline]
    pub fn with_brick<T>(
        self: &Arc<Self>,
        voxel: IVec3,
        read: impl Fn(&Arc<Brick>) -> T,
    ) -> Option<T> {
        let read = |bricks: &Arc<ChunkBricks>| bricks[slot_of(voxel)].as_ref().map(&read);
        self.loaded(read).unwrap_or_else(|| read(&self.load()))
    }

    /// Whether reading it would have to wait for its page.
    pub fn is_absent(&self) -> bool {
        self.loaded(|_| ()).is_none() && self.damage.get().is_none()
    }

    pub fn page(&self) -> Option<Arc<dyn Page>> {
        self.state().home.as_ref().map(|(page, _)| Arc::clone(page))
    }

    /// From now on its bricks can be loaded from `page`.
    pub fn move_to(self: &Arc<Self>, page: Arc<dyn Page>, cache: &Arc<ChunkCache>) {
        if self.update(|state| state.home.replace((page, Arc::clone(cache))).is_none()) {
            cache.admit(self);
        }
    }

    /// It must have a page.
    pub fn unload(&self) {
        self.update(|state| state.bricks.take());
    }

    /// Replaces the brick that starts at `first`, in a copy if the chunk is shared or has a page.
    /// Returns whether any brick is left.
    pub fn replace(self: &mut Arc<Self>, first: IVec3, brick: Option<Arc<Brick>>) -> bool {
        if Arc::get_mut(self).is_none_or(|own| own.state().home.is_some()) {
            let bricks = self.bricks();
            *self = Arc::new(match self.page() {
                Some(_) => Self::holding(self.summary.coord, bricks),
                None => Self::new(self.summary, State { bricks: Some(bricks), home: None }),
            });
        }
        let Self { summary, state, .. } = Arc::get_mut(self).expect("it is not shared");
        let bricks = state.get_mut().unwrap_or_else(PoisonError::into_inner).bricks.as_mut();
        let bricks = Arc::make_mut(bricks.expect("it has no page"));
        summary.bytes += summary.toggle(first, brick.as_deref());
        let old = std::mem::replace(&mut bricks[slot_of(first)], brick);
        summary.bytes -= summary.toggle(first, old.as_deref());
        bricks.iter().any(Option::is_some)
    }

    #[inline]
    fn state(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn loaded<T>(&self, read: impl FnOnce(&Arc<ChunkBricks>) -> T) -> Option<T> {
        if !self.is_used.load(Ordering::Relaxed) {
            self.is_used.store(true, Ordering::Relaxed);
        }
        self.state().bricks.as_ref().map(read)
    }

    #[cold]
    fn load(self: &Arc<Self>) -> Arc<ChunkBricks> {
        let (page, cache) = self.state().home.clone().expect("it has bricks or a page");
        if self.damage.get().is_none() {
            match page.load().and_then(|bricks| self.verified(bricks)) {
                Ok(bricks) => {
                    // Another thread may have loaded them too.
                    if self.update(|state| state.bricks.replace(Arc::clone(&bricks))).is_none() {
                        cache.admit(self);
                    }
                    return bricks;
                }
                Err(cause) => cache.note_damage(self, cause.into()),
            }
        }
        Arc::new([const { None }; 64])
    }

    pub fn verified(&self, bricks: ChunkBricks) -> Result<Arc<ChunkBricks>, String> {
        let ChunkSummary { hash, dug, .. } = ChunkSummary::of(self.summary.coord, &bricks);
        let is_right = (hash, dug) == (self.summary.hash, self.summary.dug);
        is_right.then(|| Arc::new(bricks)).ok_or_else(|| "their page does not give its hash".into())
    }

    /// Keeps the cache's totals in step with a change of state.
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
        self.count(&state, -1);
        let result = change(&mut state);
        self.count(&state, 1);
        result
    }

    fn count(&self, State { bricks, home }: &State, sign: isize) {
        let Some((page, cache)) = home else { return };
        let own = |bricks: &ChunkBricks| bricks.iter().flatten().map(|b| b.bytes()).sum::<usize>();
        let held = bricks.as_deref().map_or(0, |bricks| size_of::<ChunkBricks>() + own(bricks));
        let spared = self.summary.bytes as isize - (held + page.bytes()) as isize;
        cache.count(Usage { held: held as isize, spared, absent: bricks.is_none().into() }, sign);
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        self.count(&self.state(), -1);
    }
}
