//! Pages of bricks. Each brick is stored against the last one in its place.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use speleo_engine::{Brick, BrickContent, BrickRocks, Mask, PlacedBrick};

use super::Allowance;
use super::envelope::{FormatError, compress_numbers, damaged, decode, decompress, encode};
use super::limits::{Limits, POINTS, STRIDES};

const PAGE_BRICKS: usize = 128;
/// A brick has at most 512 rock types, with names of at most 255 bytes, and as many in its mixtures.
const MAX_PAGE_BYTES: usize = PAGE_BRICKS * 384 * 1024;
/// About the bytes of memory of: a brick's entries in the reader's lists, what the allocator adds to
/// a brick, and a chunk.
const ROW_BYTES: usize = 96;
const ALLOCATION_BYTES: usize = 64;
const CHUNK_BYTES: usize = 640;
/// Bricks along a chunk's edge, as a power of two.
const CHUNK_SHIFT: u32 = 2;

/// The limits of a point that no edit holds.
const OPEN: [i16; 2] = [i16::MIN, i16::MAX];

/// A brick, with its sides' limits in one form or another.
#[derive(Serialize, Deserialize)]
struct Row<L> {
    limits: [L; 2],
    marks: [[u64; 8]; 2],
    materials: Vec<(String, [u64; 8])>,
}

/// A brick's index, and what it holds unless it is untouched.
type Entry = ([i32; 3], Option<(Row<Limits>, Layers)>);
/// The same in version 1. Limits are differences, and empty if those would be all zeros.
type FirstEntry = ([i32; 3], Row<Vec<i16>>);

/// Where rock types lie on each other: a brick's mixtures and its borders. Each point's number is
/// stored as its difference from the one before.
#[derive(Default, Serialize, Deserialize)]
struct Layers {
    mixtures: Vec<(String, Vec<(u16, u16)>)>,
    borders: Vec<(u16, i16)>,
}

/// Holds the touched brick last written in each place.
#[derive(Default)]
pub(super) struct PageWriter(HashMap<[i32; 3], Arc<Brick>>);

/// Equal bricks, such as all those deep inside a large dig, share their memory.
pub(super) struct PageReader<'a> {
    /// The brick last read in each place.
    last: HashMap<[i32; 3], Option<Arc<Brick>>>,
    /// By a hash of their content.
    distinct: HashMap<u64, Arc<Brick>>,
    chunks: HashSet<[i32; 3]>,
    allowance: &'a mut Allowance,
    version: u8,
}

impl PageWriter {
    pub fn write(&mut self, bricks: &[&PlacedBrick]) -> Vec<Vec<u8>> {
        let page = |bricks: &[&PlacedBrick]| {
            compress_numbers(&encode(
                &bricks.iter().map(|placed| self.entry_of(placed)).collect::<Vec<_>>(),
            ))
        };
        bricks.chunks(PAGE_BRICKS).map(page).collect()
    }

    fn entry_of(&mut self, PlacedBrick { index, brick }: &PlacedBrick) -> Entry {
        (*index, brick.as_ref().map(|brick| self.row_of(*index, brick)))
    }

    fn row_of(&mut self, index: [i32; 3], brick: &Arc<Brick>) -> (Row<Limits>, Layers) {
        let last = BrickContent::of(self.0.insert(index, Arc::clone(brick)).as_deref());
        let own = BrickContent::of(Some(brick));
        let limits =
            [0, 1].map(|side| Limits::new(&own.limits[side], &last.limits[side], OPEN[side]));
        let BrickRocks { materials, mixtures, borders } = &own.rocks;
        let row = Row {
            limits,
            marks: [0, 1].map(|side| xor(own.marks[side].0, last.marks[side].0)),
            materials: materials
                .iter()
                .map(|(name, points)| (name.to_string(), points.0))
                .collect(),
        };
        let mixtures = mixtures.iter().map(|(name, cells)| (name.to_string(), to_gaps(cells)));
        (row, Layers { mixtures: mixtures.collect(), borders: to_gaps(borders) })
    }
}

impl<'a> PageReader<'a> {
    /// For the pages of a format version.
    pub fn new(allowance: &'a mut Allowance, version: u8) -> Self {
        let (last, distinct, chunks) = Default::default();
        Self { last, distinct, chunks, allowance, version }
    }

    pub fn read(&mut self, page: &[u8]) -> Result<Vec<PlacedBrick>, FormatError> {
        let bytes = decompress(page, MAX_PAGE_BYTES)?;
        let count = postcard::take_from_bytes::<usize>(&bytes).map_or(0, |(count, _)| count);
        if count > PAGE_BRICKS {
            return Err(damaged("a page has too many bricks"));
        }
        if self.version == 1 {
            let read = |(index, row)| self.brick_of(index, row, Layers::default(), add_differences);
            return decode::<Vec<FirstEntry>>(&bytes)?.into_iter().map(read).collect();
        }
        let read = |(index, touched)| match touched {
            Some((row, layers)) => self.brick_of(index, row, layers, Limits::apply),
            None => self.allowance.spend(ROW_BYTES).map(|()| PlacedBrick { index, brick: None }),
        };
        decode::<Vec<Entry>>(&bytes)?.into_iter().map(read).collect()
    }

    /// `apply` turns one side of the last brick's limits into its own.
    fn brick_of<L>(
        &mut self,
        index: [i32; 3],
        Row { limits, marks, materials }: Row<L>,
        Layers { mixtures, borders }: Layers,
        apply: fn(L, &mut [i16; POINTS], i16) -> Result<(), FormatError>,
    ) -> Result<PlacedBrick, FormatError> {
        if materials.len().max(mixtures.len()) > POINTS {
            return Err(damaged("a brick has more rock types than points"));
        }
        let is_new_chunk = self.chunks.insert(index.map(|index| index >> CHUNK_SHIFT));
        self.allowance.spend(ROW_BYTES + if is_new_chunk { CHUNK_BYTES } else { 0 })?;
        let mut content = BrickContent::of(self.last.get(&index).and_then(Option::as_deref));
        for (side, stored) in limits.into_iter().enumerate() {
            apply(stored, &mut content.limits[side], OPEN[side])?;
        }
        if content.limits[0]
            .iter()
            .zip(&content.limits[1])
            .any(|(least, greatest)| least > greatest)
        {
            return Err(damaged("a point's least density is above its greatest"));
        }
        content.marks = [0, 1].map(|side| Mask(xor(marks[side], content.marks[side].0)));
        let materials = materials.into_iter().map(|(name, points)| (name.into(), Mask(points)));
        let mixtures =
            mixtures.into_iter().map(|(name, cells)| Ok((name.into(), from_gaps(cells)?)));
        content.rocks = BrickRocks {
            materials: materials.collect(),
            mixtures: mixtures.collect::<Result<_, _>>()?,
            borders: from_gaps(borders)?,
        };
        let brick = self.share(content)?;
        self.last.insert(index, brick.clone());
        Ok(PlacedBrick { index, brick })
    }

    /// An earlier brick with this content, or else a new one.
    fn share(&mut self, mut content: BrickContent) -> Result<Option<Arc<Brick>>, FormatError> {
        let key = self.distinct.hasher().hash_one(&content);
        if let Some(known) = self.distinct.get(&key)
            && BrickContent::of(Some(known)) == content
        {
            return Ok(Some(Arc::clone(known)));
        }
        let Some(brick) = content.pack().map(Arc::new) else { return Ok(None) };
        let BrickRocks { materials, mixtures, .. } = &content.rocks;
        let names = materials.iter().map(|own| &own.0).chain(mixtures.iter().map(|own| &own.0));
        let names: usize = names.map(|name| ALLOCATION_BYTES + name.len()).sum();
        self.allowance.spend(ALLOCATION_BYTES + brick.bytes() + names)?;
        self.distinct.insert(key, Arc::clone(&brick));
        Ok(Some(brick))
    }
}

/// Numbers each point of a rising list from the one after the last.
fn to_gaps<T: Copy>(list: &[(u16, T)]) -> Vec<(u16, T)> {
    let mut next = 0;
    list.iter()
        .map(|&(point, value)| (point - std::mem::replace(&mut next, point + 1), value))
        .collect()
}

fn from_gaps<T>(mut list: Vec<(u16, T)>) -> Result<Vec<(u16, T)>, FormatError> {
    let mut next = 0;
    for (point, _) in &mut list {
        *point = point.saturating_add(next);
        if usize::from(*point) >= POINTS {
            return Err(damaged("a point is outside its brick"));
        }
        next = *point + 1;
    }
    Ok(list)
}

/// Version 1's limits differ from the last brick's, and then from the point before along X, Y and Z.
fn add_differences(
    mut values: Vec<i16>,
    limits: &mut [i16; POINTS],
    _: i16,
) -> Result<(), FormatError> {
    if ![0, POINTS].contains(&values.len()) {
        return Err(damaged("a brick has the wrong number of points"));
    }
    for stride in STRIDES {
        for run in values.chunks_exact_mut(8 * stride) {
            (stride..8 * stride).for_each(|at| run[at] = run[at].wrapping_add(run[at - stride]));
        }
    }
    limits.iter_mut().zip(values).for_each(|(limit, value)| *limit = limit.wrapping_add(value));
    Ok(())
}

fn xor(a: [u64; 8], b: [u64; 8]) -> [u64; 8] {
    std::array::from_fn(|z| a[z] ^ b[z])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A page of version 1, of bricks that each hold both sides' limits, at `index` and with `mark` toggled.
    fn page(first: u32, row: impl Fn(u32) -> ([i32; 3], u64, bool)) -> Vec<u8> {
        let rows =
            (first..first + PAGE_BRICKS as u32).map(row).map(|(index, mark, is_first_here)| {
                let limits = [1, -1].map(|step| {
                    // Too uneven to pack small.
                    let differences =
                        (0..POINTS).map(|at| if at % 7 == 0 { 100 * step } else { 0 });
                    if is_first_here { differences.collect() } else { Vec::new() }
                });
                let marks = [[mark, 0, 0, 0, 0, 0, 0, 0], [0; 8]];
                (index, Row { limits, marks, materials: Vec::new() })
            });
        compress_numbers(&encode(&rows.collect::<Vec<FirstEntry>>()))
    }

    #[test]
    fn equal_bricks_share_their_memory() {
        let mut allowance = Allowance::for_delivery();
        let page = page(0, |number| ([number as i32, 0, 0], u64::from(number % 2), true));
        let bricks = PageReader::new(&mut allowance, 1).read(&page).unwrap();
        let addresses = bricks.iter().map(|placed| Arc::as_ptr(placed.brick.as_ref().unwrap()));
        assert_eq!((bricks.len(), addresses.collect::<HashSet<_>>().len()), (PAGE_BRICKS, 2));
    }

    #[test]
    fn a_few_bytes_cannot_unpack_to_gigabytes_of_different_bricks() {
        // A Gray code: every brick differs, and the rows that say so hardly do.
        let row = |number: u32| ([0; 3], 1 << (number + 1).trailing_zeros(), number == 0);
        let pages = Vec::from_iter((0..2400).map(|index| page(index * PAGE_BRICKS as u32, row)));
        let mut allowance = Allowance::for_storage();
        pages.iter().for_each(|page| allowance.earn(page));
        let mut reader = PageReader::new(&mut allowance, 1);
        let refusal = pages.iter().find_map(|page| reader.read(page).err());
        assert!(
            matches!(refusal, Some(FormatError::TooLarge { limit }) if limit < 400 << 20),
            "{refusal:?}"
        );
    }
}
