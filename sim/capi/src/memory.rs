//! Results that the host keeps for as long as it likes.

use std::any::Any;
use std::mem::MaybeUninit;

use crate::boundary::{call, given, owned};
use crate::status::{SpeleoError, SpeleoStatus};
use crate::values::{SpeleoBytes, SpeleoVec3, first};

/// Owns a result's memory, until `speleo_memory_destroy`.
pub struct SpeleoMemory {
    _contents: Box<dyn Any>,
}

/// Bytes that are the caller's.
#[repr(C)]
pub struct SpeleoBuffer {
    pub bytes: SpeleoBytes,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

/// A line of points that is the caller's.
#[repr(C)]
pub struct SpeleoPath {
    pub points: *const SpeleoVec3,
    pub point_count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

impl SpeleoMemory {
    /// Moving a vector leaves its elements where they are, so pointers to them stay good.
    pub(crate) fn keeping(vectors: impl Any) -> *mut Self {
        owned(Self { _contents: Box::new(vectors) })
    }
}

impl SpeleoBuffer {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self { bytes: SpeleoBytes::of(&bytes), memory: SpeleoMemory::keeping(bytes) }
    }
}

impl SpeleoPath {
    pub(crate) fn new(points: Vec<[f64; 3]>) -> Self {
        let points: Vec<SpeleoVec3> = points.into_iter().map(Into::into).collect();
        Self {
            points: first(&points),
            point_count: points.len(),
            memory: SpeleoMemory::keeping(points),
        }
    }
}

/// Frees a result. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_memory_destroy(
    memory: Option<Box<SpeleoMemory>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || given(memory, "memory").map(drop))
}
