//! Keeps recent results of pure functions, so that neighbouring tiles work them out once.

use std::hash::Hash;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use ahash::AHashMap;

/// What holding a value costs, beyond its key and itself.
const ENTRY_BYTES: usize = 64;

/// Owned by one plan. A value depends only on its key, so what is kept changes no result.
/// Past `MIB` mebibytes it starts afresh.
pub(crate) struct Memo<K, V, const MIB: usize>(RwLock<Store<K, V>>);

struct Store<K, V> {
    /// A value is empty while one thread makes it, and others that need it wait.
    values: AHashMap<K, Arc<OnceLock<Arc<V>>>>,
    bytes: usize,
}

impl<K, V, const MIB: usize> Default for Memo<K, V, MIB> {
    fn default() -> Self {
        Self(RwLock::new(Store { values: AHashMap::new(), bytes: 0 }))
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

    pub fn first_missing(&self, keys: impl IntoIterator<Item = K>) -> Option<K> {
        let store = self.0.read().unwrap_or_else(PoisonError::into_inner);
        keys.into_iter().find(|key| !store.values.contains_key(key))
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
            let value = store.values.get(&key).and_then(|value| value.get());
            value.map_or_else(|| missing.push(key), &mut visit);
        }
        drop(store);

        let write = || self.0.write().unwrap_or_else(PoisonError::into_inner);
        for key in missing {
            let mut store = write();
            let is_full = store.bytes > MIB << 20;
            let old = is_full.then(|| {
                std::mem::replace(&mut *store, Store { values: AHashMap::new(), bytes: 0 })
            });
            let place = Arc::clone(store.values.entry(key).or_default());
            drop((store, old));
            visit(place.get_or_init(|| {
                let (value, bytes) = make(key);
                write().bytes += bytes + size_of::<(K, V)>() + ENTRY_BYTES;
                Arc::new(value)
            }));
        }
    }
}
