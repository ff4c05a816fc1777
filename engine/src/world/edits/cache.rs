//! Bounds the memory of the chunks that have pages. All of a world's snapshots share it.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::chunk::{Chunk, ChunkCoord};

/// The most bytes of stored edits that stay loaded, unless a world asks for another limit.
pub const DEFAULT_EDIT_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub(super) struct ChunkCache {
    /// In bytes.
    pub limit: AtomicUsize,
    /// The sums of the chunks' [`Usage`].
    held: AtomicIsize,
    spared: AtomicIsize,
    absent: AtomicIsize,
    /// The loaded chunks. One that has been read since its last turn gets another.
    turns: Mutex<VecDeque<Weak<Chunk>>>,
    has_damage: AtomicBool,
    /// The damaged chunks that nobody has been told of, each with the cause.
    news: Mutex<VecDeque<(ChunkCoord, Arc<str>)>>,
}

/// What one chunk with a page adds to the totals.
pub(super) struct Usage {
    /// The bytes of its loaded bricks.
    pub held: isize,
    /// The bytes that it takes less than it would with no page.
    pub spared: isize,
    /// 1 if its bricks are not loaded.
    pub absent: isize,
}

impl Default for ChunkCache {
    fn default() -> Self {
        let (held, spared, absent, turns, has_damage, news) = Default::default();
        Self { limit: DEFAULT_EDIT_BYTES.into(), held, spared, absent, turns, has_damage, news }
    }
}

impl ChunkCache {
    pub fn count(&self, usage: Usage, sign: isize) {
        self.held.fetch_add(sign * usage.held, Relaxed);
        self.spared.fetch_add(sign * usage.spared, Relaxed);
        self.absent.fetch_add(sign * usage.absent, Relaxed);
    }

    pub fn spared_bytes(&self) -> isize {
        self.spared.load(Relaxed)
    }

    pub fn has_absent_chunks(&self) -> bool {
        self.absent.load(Relaxed) != 0
    }

    pub fn has_damage(&self) -> bool {
        self.has_damage.load(Acquire)
    }

    /// Takes a chunk that has just been loaded or given a page, and makes room for it.
    pub fn admit(&self, chunk: &Arc<Chunk>) {
        let mut turns = self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        if turns.len() == turns.capacity() {
            turns.retain(|chunk| chunk.strong_count() > 0);
            let left = turns.len();
            turns.reserve(left);
        }
        self.unload_excess(&mut turns);
        turns.push_back(Arc::downgrade(chunk));
    }

    pub fn set_limit(&self, bytes: usize) {
        self.limit.store(bytes, Relaxed);
        self.unload_excess(&mut self.turns.lock().unwrap_or_else(PoisonError::into_inner));
    }

    fn unload_excess(&self, turns: &mut VecDeque<Weak<Chunk>>) {
        let mut second_chances = turns.len();
        while self.held.load(Relaxed).max(0) as usize > self.limit.load(Relaxed)
            && let Some(next) = turns.pop_front()
        {
            let Some(chunk) = next.upgrade() else { continue };
            if chunk.is_used.swap(false, Relaxed) && second_chances > 0 {
                second_chances -= 1;
                turns.push_back(next);
            } else {
                chunk.unload();
            }
        }
    }

    pub fn note_damage(&self, chunk: &Chunk, cause: Arc<str>) {
        // First, so that no thread can find the chunk damaged and the world sound.
        self.has_damage.store(true, Release);
        if chunk.damage.set(Arc::clone(&cause)).is_ok() {
            let mut news = self.news.lock().unwrap_or_else(PoisonError::into_inner);
            news.push_back((chunk.summary.coord, cause));
        }
    }

    pub fn has_news(&self) -> bool {
        self.has_damage() && !self.news.lock().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    pub fn take_news(&self) -> Option<(ChunkCoord, Arc<str>)> {
        let news = self.has_damage().then(|| self.news.lock())?;
        news.unwrap_or_else(PoisonError::into_inner).pop_front()
    }
}
