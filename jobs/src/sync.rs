//! Every primitive that the executor synchronises with. tests/loom.rs swaps in loom's.

pub(crate) use crossbeam_deque::{Injector, Steal, Stealer, Worker};
pub(crate) use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
pub(crate) use std::sync::{Condvar, Mutex, MutexGuard};
pub(crate) use std::thread::{Builder, JoinHandle};
