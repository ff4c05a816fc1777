//! A mesh's distances beside its surface, and the text that a spec holds them as.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::{IVec3, Vec3};

/// The most points in a grid.
pub(super) const MAX_POINTS: usize = 1 << 21;
/// A distance is in so many steps to a cell.
pub(super) const STEPS: i16 = 64;
/// Plus or minus this marks a point that is not beside the surface.
pub(super) const FAR: i8 = i8::MAX;
/// The least and the greatest cell, and the furthest origin, in metres.
pub(super) const CELLS: (f32, f32) = (1e-4, 64.0);
pub(super) const MAX_ORIGIN: f32 = 16384.0;

const VERSION: u32 = 1;
const HEADER_WORDS: usize = 8;

pub(crate) struct Samples {
    /// Points along each axis; at least two.
    pub(super) size: IVec3,
    /// The first point, and the distance between points, in metres.
    pub(super) origin: Vec3,
    pub(super) cell: f32,
    /// In steps, X fastest. Negative is inside.
    pub(super) values: Vec<i8>,
}

impl Samples {
    /// A header, and the values. Each that is [`FAR`] is followed by the count of those that repeat it.
    pub fn to_text(&self) -> String {
        let floats = self.origin.extend(self.cell).to_array().map(f32::to_bits);
        let header =
            [VERSION].into_iter().chain(self.size.to_array().map(i32::cast_unsigned)).chain(floats);
        let mut bytes: Vec<u8> = header.flat_map(u32::to_le_bytes).collect();
        let runs = self.values.chunk_by(|a, b| a == b && a.abs() == FAR);
        for run in runs.flat_map(|run| run.chunks(256)) {
            bytes.push(run[0].cast_unsigned());
            bytes.extend((run[0].abs() == FAR).then_some((run.len() - 1) as u8));
        }
        BASE64_STANDARD.encode(bytes)
    }

    /// `None` if it is not what [`to_text`](Self::to_text) writes.
    pub fn from_text(text: &str) -> Option<Self> {
        let bytes = BASE64_STANDARD.decode(text).ok()?;
        let (header, runs) = bytes.split_at_checked(4 * HEADER_WORDS)?;
        let word = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]);
        let size = IVec3::from([1, 2, 3].map(|index| word(index).min(MAX_POINTS as u32) as i32));
        let [x, y, z, cell] = [4, 5, 6, 7].map(|index| f32::from_bits(word(index)));
        let (origin, points) = (Vec3::new(x, y, z), size.as_dvec3().element_product());
        let is_sound = word(0) == VERSION
            && size.min_element() >= 2
            && points <= MAX_POINTS as f64
            && (CELLS.0..=CELLS.1).contains(&cell)
            && origin.abs().cmple(Vec3::splat(MAX_ORIGIN)).all();
        let points = is_sound.then_some(points as usize)?;

        let (mut values, mut runs) = (Vec::with_capacity(points), runs.iter());
        while let Some(byte) = runs.next().filter(|_| values.len() <= points) {
            let value = byte.cast_signed();
            let repeats = if value.checked_abs()? == FAR { *runs.next()? } else { 0 };
            values.extend(std::iter::repeat_n(value, 1 + usize::from(repeats)));
        }
        let samples = (values.len() == points).then_some(Self { size, origin, cell, values })?;
        samples.is_surrounded_by_air().then_some(samples)
    }

    fn is_surrounded_by_air(&self) -> bool {
        let (rows, last) = (self.values.chunks(self.size.x as usize), self.size - 1);
        rows.zip(0..).all(|(row, index)| {
            let (y, z) = (index % self.size.y, index / self.size.y);
            let is_side = y == 0 || y == last.y || z == 0 || z == last.z;
            row.iter().step_by(if is_side { 1 } else { last.x as usize }).all(|&value| value > 0)
        })
    }
}
