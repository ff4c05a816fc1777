//! Keeps recent results of pure functions, so that neighbouring tiles work them out once.

use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

use ahash::AHashMap;

/// Past this many bytes a memo starts afresh.
const MAX_BYTES: usize = 8 << 20;

/// Owned by one plan. A value depends only on its key, so what is kept changes no result.
pub(crate) struct Memo<K, V>(RwLock<Store<K, V>>);

struct Store<K, V> {
    values: AHashMap<K, Arc<V>>,
    bytes: usize,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::new(Store { values: AHashMap::new(), bytes: 0 }))
    }
}

impl<K: Copy + Eq + Hash, V> Memo<K, V> {
    /// `make` gives a missing value and its bytes.
    pub fn get(&self, key: K, make: impl FnMut(K) -> (V, usize)) -> Arc<V> {
        let mut found = None;
        self.visit([key], make, |value| found = Some(Arc::clone(value)));
        found.expect("every key is visited")
    }

    pub fn has(&self, key: K) -> bool {
        self.first_missing([key]).is_none()
    }

    pub fn first_missing(&self, keys: impl IntoIterator<Item = K>) -> Option<K> {
        let store = self.0.read().unwrap_or_else(PoisonError::into_inner);
        keys.into_iter().find(|key| !store.values.contains_key(key))
    }

    /// Visits the value of each key, in no set order. `make` gives a missing one and its bytes.
    pub fn visit(
        &self,
        keys: impl IntoIterator<Item = K>,
        mut make: impl FnMut(K) -> (V, usize),
        mut visit: impl FnMut(&Arc<V>),
    ) {
        let mut missing = Vec::new();
        let store = self.0.read().unwrap_or_else(PoisonError::into_inner);
        for key in keys {
            store.values.get(&key).map_or_else(|| missing.push(key), &mut visit);
        }
        drop(store);

        for key in missing {
            let (value, bytes) = make(key);
            let value = Arc::new(value);
            visit(&value);
            let mut store = self.0.write().unwrap_or_else(PoisonError::into_inner);
            if store.bytes > MAX_BYTES {
                *store = Store { values: AHashMap::new(), bytes: 0 };
            }
            store.bytes += bytes + size_of::<(K, V)>();
            store.values.insert(key, value);
        }
    }
}
