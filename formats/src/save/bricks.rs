//! Pages of bricks. Each brick is stored as its difference from the last one in its place.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use speleo_engine::{Brick, BrickContent, Mask, PlacedBrick};

use super::envelope::{FormatError, compress, damaged, decode, decompress, encode};

const PAGE_BRICKS: usize = 128;
/// A brick has at most 512 rock types, with names of at most 255 bytes.
const MAX_PAGE_BYTES: usize = PAGE_BRICKS * 192 * 1024;
/// From one point of a brick to the next along X, Y and Z.
const STRIDES: [usize; 3] = [1, 8, 64];

#[derive(Serialize, Deserialize)]
struct Row {
    index: [i32; 3],
    /// Each is empty if it would be all zeros.
    limits: [Vec<i16>; 2],
    marks: [[u64; 8]; 2],
    materials: Vec<(String, [u64; 8])>,
}

/// The brick last written or read in each place.
#[derive(Default)]
pub(super) struct Pager(HashMap<[i32; 3], Option<Arc<Brick>>>);

impl Pager {
    pub fn write(&mut self, bricks: &[&PlacedBrick]) -> Vec<Vec<u8>> {
        let page = |bricks: &[&PlacedBrick]| {
            compress(&encode(&bricks.iter().map(|placed| self.row_of(placed)).collect::<Vec<_>>()))
        };
        bricks.chunks(PAGE_BRICKS).map(page).collect()
    }

    pub fn read(&mut self, page: &[u8]) -> Result<Vec<PlacedBrick>, FormatError> {
        let bytes = decompress(page, MAX_PAGE_BYTES)?;
        let count = postcard::take_from_bytes::<usize>(&bytes).map_or(0, |(count, _)| count);
        if count > PAGE_BRICKS {
            return Err(damaged("a page has too many bricks"));
        }
        decode::<Vec<Row>>(&bytes)?.into_iter().map(|row| self.brick_of(row)).collect()
    }

    fn row_of(&mut self, PlacedBrick { index, brick }: &PlacedBrick) -> Row {
        let last = BrickContent::of(self.0.insert(*index, brick.clone()).flatten().as_deref());
        let own = BrickContent::of(brick.as_deref());
        let limits = [0, 1].map(|side| {
            let (own, last) = (own.limits[side], last.limits[side]);
            let mut values: Vec<i16> =
                own.iter().zip(last).map(|(own, last)| own.wrapping_sub(last)).collect();
            for stride in STRIDES {
                followers(stride)
                    .rev()
                    .for_each(|at| values[at] = values[at].wrapping_sub(values[at - stride]));
            }
            if own == last { Vec::new() } else { values }
        });
        Row {
            index: *index,
            limits,
            marks: [0, 1].map(|side| xor(own.marks[side].0, last.marks[side].0)),
            materials: own
                .materials
                .iter()
                .map(|(name, points)| (name.to_string(), points.0))
                .collect(),
        }
    }

    fn brick_of(
        &mut self,
        Row { index, limits, marks, materials }: Row,
    ) -> Result<PlacedBrick, FormatError> {
        let last = self.0.entry(index).or_default();
        let mut content = BrickContent::of(last.as_deref());
        for (mut values, limits) in
            limits.into_iter().zip(&mut content.limits).filter(|(values, _)| !values.is_empty())
        {
            if values.len() != limits.len() {
                return Err(damaged("a brick has the wrong number of points"));
            }
            for stride in STRIDES {
                followers(stride)
                    .for_each(|at| values[at] = values[at].wrapping_add(values[at - stride]));
            }
            limits
                .iter_mut()
                .zip(values)
                .for_each(|(limit, value)| *limit = limit.wrapping_add(value));
        }
        if content.limits[0]
            .iter()
            .zip(&content.limits[1])
            .any(|(least, greatest)| least > greatest)
        {
            return Err(damaged("a point's least density is above its greatest"));
        }
        content.marks = [0, 1].map(|side| Mask(xor(marks[side], content.marks[side].0)));
        content.materials =
            materials.into_iter().map(|(name, points)| (name.into(), Mask(points))).collect();
        *last = content.pack().map(Arc::new);
        Ok(PlacedBrick { index, brick: last.clone() })
    }
}

/// The points that have another before them along an axis.
fn followers(stride: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..512).filter(move |at| !(at / stride).is_multiple_of(8))
}

fn xor(a: [u64; 8], b: [u64; 8]) -> [u64; 8] {
    std::array::from_fn(|z| a[z] ^ b[z])
}
