//! The small values that everything else is made of.

/// A point or a direction, in world metres.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct SpeleoVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// UTF-8 text with no zero at its end. It lives as long as the struct that it came in. A name that
/// is absent has a size of 0. `data` is never NULL.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpeleoString {
    pub data: *const std::ffi::c_char,
    /// In bytes.
    pub size: usize,
}

/// A run of bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SpeleoBytes {
    pub data: *const u8,
    pub size: usize,
}

/// An amount of one rock type.
#[repr(C)]
pub struct SpeleoYield {
    pub material: SpeleoString,
    pub cubic_metres: f64,
    pub reserved: [u64; 2],
}

impl SpeleoYield {
    /// Their names live as long as `volumes`.
    pub(crate) fn all(volumes: &sim::Volumes) -> Vec<Self> {
        let of = |material, cubic_metres| Self { material, cubic_metres, reserved: [0; 2] };
        volumes.iter().map(|(name, volume)| of(SpeleoString::of(name), *volume)).collect()
    }
}

impl From<[f64; 3]> for SpeleoVec3 {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<SpeleoVec3> for [f64; 3] {
    fn from(SpeleoVec3 { x, y, z }: SpeleoVec3) -> Self {
        [x, y, z]
    }
}

impl SpeleoString {
    pub(crate) fn of(text: &str) -> Self {
        let data = if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() };
        Self { data, size: text.len() }
    }

    pub(crate) fn or_empty(text: Option<&str>) -> Self {
        Self::of(text.unwrap_or(""))
    }
}

impl Default for SpeleoString {
    fn default() -> Self {
        Self::of("")
    }
}

impl SpeleoBytes {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { data: first(bytes), size: bytes.len() }
    }
}

/// Null for an empty array, where Rust's pointer would dangle.
pub(crate) fn first<T>(items: &[T]) -> *const T {
    if items.is_empty() { std::ptr::null() } else { items.as_ptr() }
}

pub(crate) fn color(color: sim::spec::Color) -> [f32; 4] {
    color.map(|part| part as f32)
}
