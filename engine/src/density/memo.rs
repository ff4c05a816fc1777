//! Keeps recent results of pure functions, so that neighbouring tiles work them out once.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use ahash::AHashMap;

/// What holding a value costs, beyond its key and itself.
const ENTRY_BYTES: usize = 96;
/// A full memo forgets one in so many of its values.
const FORGOTTEN: usize = 8;
/// A memo has room for this many times the most that was asked for at once, since the next tile
/// asks for much the same. But it grows to no more than so many times its usual size.
const HEADROOM: usize = 3;
const MAX_GROWTH: usize = 64;

/// Owned by one plan. A value depends only on its key, so what is kept changes no result.
/// Past `MIB` mebibytes it forgets the values that were used longest ago. It grows if one call asks
/// for a good part of that, or each such call would push out the values that it began with.
pub(crate) struct Memo<K, V, const MIB: usize>(RwLock<Store<K, V>>);

struct Store<K, V> {
    entries: AHashMap<K, Entry<V>>,
    bytes: usize,
    /// The values made so far, which serves as the time.
    made: u64,
    /// The most bytes that one call has asked for.
    most_asked: AtomicUsize,
}

struct Entry<V> {
    /// Empty while one thread makes it, and others that need it wait.
    value: Arc<OnceLock<Arc<V>>>,
    bytes: usize,
    used: AtomicU64,
}

impl<K, V, const MIB: usize> Default for Memo<K, V, MIB> {
    fn default() -> Self {
        let most_asked = AtomicUsize::new(0);
        Self(RwLock::new(Store { entries: AHashMap::new(), bytes: 0, made: 0, most_asked }))
    }
}

impl<K: Copy + Eq + Hash, V, const MIB: usize> Memo<K, V, MIB> {
    /// `make` gives a missing value and its bytes. It may get others, but none that needs this one.
    pub fn get(&self, key: K, make: impl FnMut(K) -> (V, usize)) -> Arc<V> {
        let mut found = None;
        self.visit([key], make, |value| found = Some(Arc::clone(value)));
        found.expect("every key is visited")
    }

    /// A value, if it has been made. That does not count as a use.
    pub fn peek(&self, key: K) -> Option<Arc<V>> {
        let store = self.0.read().unwrap_or_else(PoisonError::into_inner);
        store.entries.get(&key)?.value.get().cloned()
    }

    /// Whether a value is there or being made.
    pub fn has(&self, key: K) -> bool {
        self.first_missing([key]).is_none()
    }

    /// Those before it count as used, so that making it does not push them out.
    pub fn first_missing(&self, keys: impl IntoIterator<Item = K>) -> Option<K> {
        let store = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let mut asked = 0;
        let mut keys = keys.into_iter();
        let missing = keys.find(|key| store.touch(key).map(|entry| asked += entry.bytes).is_none());
        store.note_asked(asked);
        missing
    }

    /// Visits the value of each key, in no set order. `make` is as for [`get`](Self::get).
    pub fn visit(
        &self,
        keys: impl IntoIterator<Item = K>,
        mut make: impl FnMut(K) -> (V, usize),
        mut visit: impl FnMut(&Arc<V>),
    ) {
        let (mut missing, mut asked) = (Vec::new(), 0);
        let store = self.0.read().unwrap_or_else(PoisonError::into_inner);
        for key in keys {
            let entry = store.touch(&key).inspect(|entry| asked += entry.bytes);
            let value = entry.and_then(|entry| entry.value.get());
            value.map_or_else(|| missing.push(key), &mut visit);
        }
        store.note_asked(asked);
        drop(store);

        let write = || self.0.write().unwrap_or_else(PoisonError::into_inner);
        for key in missing {
            let place = write().place(key);
            visit(place.get_or_init(|| {
                let (value, bytes) = make(key);
                asked += bytes;

                // They are freed once the lock is open again.
                let forgotten = write().account(key, bytes, asked, MIB << 20);
                drop(forgotten);
                Arc::new(value)
            }));
        }
    }
}

impl<K: Copy + Eq + Hash, V> Store<K, V> {
    fn touch(&self, key: &K) -> Option<&Entry<V>> {
        let entry = self.entries.get(key)?;
        // A needless store would take the cache line from other threads.
        if entry.used.load(Ordering::Relaxed) != self.made {
            entry.used.store(self.made, Ordering::Relaxed);
        }
        Some(entry)
    }

    fn note_asked(&self, bytes: usize) {
        if bytes > self.most_asked.load(Ordering::Relaxed) {
            self.most_asked.fetch_max(bytes, Ordering::Relaxed);
        }
    }

    fn place(&mut self, key: K) -> Arc<OnceLock<Arc<V>>> {
        let empty = || Entry { value: Arc::default(), bytes: 0, used: self.made.into() };
        Arc::clone(&self.entries.entry(key).or_insert_with(empty).value)
    }

    /// Counts a value that was just made for a call that has `asked` for so many bytes, and returns
    /// those that must go. `usual` is the limit before any growth.
    fn account(&mut self, key: K, bytes: usize, asked: usize, usual: usize) -> Vec<Entry<V>> {
        self.note_asked(asked);
        let limit = (HEADROOM * *self.most_asked.get_mut()).clamp(usual, MAX_GROWTH * usual);
        self.made += 1;
        let mut forgotten = Vec::new();
        let bytes = bytes + size_of::<(K, V)>() + ENTRY_BYTES;
        while self.bytes > 0 && self.bytes + bytes > limit {
            let mut times: Vec<_> =
                self.entries.values_mut().map(|entry| *entry.used.get_mut()).collect();
            let count = times.len() / FORGOTTEN;
            let last = *times.select_nth_unstable(count).1;
            for (_, entry) in self.entries.extract_if(|_, entry| *entry.used.get_mut() <= last) {
                self.bytes -= entry.bytes;
                forgotten.push(entry);
            }
        }
        if let Some(entry) = self.entries.get_mut(&key) {
            (entry.bytes, entry.used) = (entry.bytes + bytes, self.made.into());
            self.bytes += bytes;
        }
        forgotten
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_memo_keeps_what_is_in_use_and_what_is_new() {
        let (memo, mut made) = (Memo::<u32, u32, 1>::default(), 0);
        for key in (1..=1000).flat_map(|key| [0, key]) {
            let make = |key| {
                made += 1;
                (key * 2, 10_000)
            };
            assert_eq!(*memo.get(key, make), key * 2);
        }
        assert_eq!(made, 1001);
        let kept = (0..=1000).filter(|&key| memo.has(key)).count();
        assert!((80..=104).contains(&kept), "{kept}");
        assert!((950..=1000).all(|key| memo.has(key)));
    }

    #[test]
    fn a_memo_grows_to_hold_what_one_call_asks_for_but_not_without_end() {
        let memo = Memo::<u32, (), 1>::default();
        let made_for = |keys: std::ops::Range<u32>| {
            let mut made = 0;
            let make = |_| {
                made += 1;
                ((), 100_000)
            };
            memo.visit(keys, make, |_| {});
            made
        };
        assert_eq!([made_for(0..50), made_for(10..60), made_for(0..50)], [50, 10, 0]);
        made_for(0..2000);
        let kept = (0..2000).filter(|&key| memo.has(key)).count();
        assert!((500..=(64 << 20) / 100_000).contains(&kept), "{kept}");
    }
}
