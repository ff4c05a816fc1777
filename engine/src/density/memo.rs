//! Keeps recent results of pure functions, so that neighbouring tiles work them out once.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use ahash::AHashMap;

/// What holding a value costs, beyond its key and itself.
const ENTRY_BYTES: usize = 96;
/// A full memo forgets one in so many of its values.
const FORGOTTEN: usize = 8;

/// Owned by one plan. A value depends only on its key, so what is kept changes no result.
/// Past `MIB` mebibytes it forgets the values that were used longest ago.
pub(crate) struct Memo<K, V, const MIB: usize>(RwLock<Store<K, V>>);

struct Store<K, V> {
    entries: AHashMap<K, Entry<V>>,
    bytes: usize,
    /// The values made so far, which serves as the time.
    made: u64,
}

struct Entry<V> {
    /// Empty while one thread makes it, and others that need it wait.
    value: Arc<OnceLock<Arc<V>>>,
    bytes: usize,
    used: AtomicU64,
}

impl<K, V, const MIB: usize> Default for Memo<K, V, MIB> {
    fn default() -> Self {
        Self(RwLock::new(Store { entries: AHashMap::new(), bytes: 0, made: 0 }))
    }
}

impl<K: Copy + Eq + Hash, V, const MIB: usize> Memo<K, V, MIB> {
    /// `make` gives a missing value and its bytes. It may get others, but none that needs this one.
    pub fn get(&self, key: K, make: impl FnMut(K) -> (V, usize)) -> Arc<V> {
        let mut found = None;
        self.visit([key], make, |value| found = Some(Arc::clone(value)));
        found.expect("every key is visited")
    }

    /// Whether a value is there or being made.
    pub fn has(&self, key: K) -> bool {
        self.first_missing([key]).is_none()
    }

    /// Those before it count as used, so that making it does not push them out.
    pub fn first_missing(&self, keys: impl IntoIterator<Item = K>) -> Option<K> {
        let store = self.0.read().unwrap_or_else(PoisonError::into_inner);
        keys.into_iter().find(|key| store.touch(key).is_none())
    }

    /// Visits the value of each key, in no set order. `make` is as for [`get`](Self::get).
    pub fn visit(
        &self,
        keys: impl IntoIterator<Item = K>,
        mut make: impl FnMut(K) -> (V, usize),
        mut visit: impl FnMut(&Arc<V>),
    ) {
        let mut missing = Vec::new();
        let store = self.0.read().unwrap_or_else(PoisonError::into_inner);
        for key in keys {
            let value = store.touch(&key).and_then(|entry| entry.value.get());
            value.map_or_else(|| missing.push(key), &mut visit);
        }
        drop(store);

        let write = || self.0.write().unwrap_or_else(PoisonError::into_inner);
        for key in missing {
            let place = write().place(key);
            visit(place.get_or_init(|| {
                let (value, bytes) = make(key);

                // They are freed once the lock is open again.
                let forgotten = write().account(key, bytes, MIB << 20);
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

    fn place(&mut self, key: K) -> Arc<OnceLock<Arc<V>>> {
        let empty = || Entry { value: Arc::default(), bytes: 0, used: self.made.into() };
        Arc::clone(&self.entries.entry(key).or_insert_with(empty).value)
    }

    /// Counts a value that was just made, and returns those that must go to keep within `limit` bytes.
    fn account(&mut self, key: K, bytes: usize, limit: usize) -> Vec<Entry<V>> {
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
}
