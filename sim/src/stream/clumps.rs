//! Sorts tiles into clumps: those that touch, directly or through others, at any level.

use ahash::AHashMap;
use speleo_engine::{TileBox, TileCoord};

/// Each is in order, and the one with the last tile comes first.
pub(super) struct Clumps(pub Vec<Vec<TileCoord>>);

impl Clumps {
    /// `tiles` are in order. It takes time in step with their number, since every barrier sorts them anew.
    pub fn new(tiles: &[TileCoord]) -> Self {
        let numbers: AHashMap<_, _> = tiles.iter().copied().zip(0..).collect();
        let mut levels: Vec<_> = tiles.iter().map(|tile| tile.level).collect();
        levels.dedup();
        // Following these from any tile ends at the last of its clump.
        let mut later: Vec<usize> = (0..tiles.len()).collect();
        for (number, &tile) in tiles.iter().enumerate() {
            let levels = levels.iter().filter(|&&level| level >= tile.level);
            let near = levels.flat_map(|&level| surroundings(tile).at_level(level).tiles());
            near.filter(|&near| near > tile).filter_map(|near| numbers.get(&near)).for_each(
                |&other| {
                    let (own, other) = (last_of(&mut later, number), last_of(&mut later, other));
                    later[own.min(other)] = own.max(other);
                },
            );
        }
        let mut clumps = vec![Vec::new(); tiles.len()];
        for (number, &tile) in tiles.iter().enumerate() {
            clumps[last_of(&mut later, number)].push(tile);
        }
        Self(clumps.into_iter().rev().filter(|clump| !clump.is_empty()).collect())
    }

    /// The tiles of the clumps that touch any of `seeds`.
    pub fn touching(&self, seeds: &[TileCoord]) -> Vec<TileCoord> {
        let boxes = || seeds.iter().copied().map(surroundings);
        let hull = self.0.first().and_then(|_| boxes().reduce(TileBox::union));
        let touches = |&tile: &TileCoord| {
            hull.is_some_and(|hull| hull.overlaps(tile)) && boxes().any(|near| near.overlaps(tile))
        };
        self.0.iter().filter(|clump| clump.iter().any(touches)).flatten().copied().collect()
    }
}

/// What overlaps this touches the tile.
fn surroundings(tile: TileCoord) -> TileBox {
    tile.to_box().at_level(0).grown(1)
}

fn last_of(later: &mut [usize], mut number: usize) -> usize {
    while later[number] != number {
        later[number] = later[later[number]];
        number = later[number];
    }
    number
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;

    /// As closed intervals along each axis.
    fn touch(a: TileCoord, b: TileCoord) -> bool {
        let reaches = |a: TileCoord, b: TileCoord, axis: usize| {
            (a.index[axis] + 1) << a.level >= b.index[axis] << b.level
        };
        (0..3).all(|axis| reaches(a, b, axis) && reaches(b, a, axis))
    }

    fn scattered(seed: u32) -> TileCoord {
        let [level, x, y, z, ..] = xxh3_64(&seed.to_le_bytes()).to_le_bytes();
        let level = [0, 0, 0, 0, 1, 1, 1, 3][usize::from(level % 8)];
        TileCoord { level, index: [x, y, z].map(|at| (i32::from(at % 24) - 12) >> level) }
    }

    #[test]
    fn clumps_are_those_of_comparing_every_pair() {
        for round in 0..200 {
            let mut tiles: Vec<_> = (0..round / 2).map(|at| scattered(round * 1000 + at)).collect();
            tiles.sort_unstable();
            tiles.dedup();
            let (mut rest, mut expected) = (tiles.clone(), Vec::new());
            while let Some(last) = rest.pop() {
                let mut clump = vec![last];
                while let Some(at) = rest.iter().position(|&a| clump.iter().any(|&b| touch(a, b))) {
                    clump.push(rest.remove(at));
                }
                clump.sort_unstable();
                expected.push(clump);
            }
            let clumps = Clumps::new(&tiles);
            assert_eq!(clumps.0, expected);

            let seeds = [998, 999].map(|at| scattered(round * 1000 + at));
            expected.retain(|clump| clump.iter().any(|&a| seeds.iter().any(|&b| touch(a, b))));
            assert_eq!(clumps.touching(&seeds), expected.concat());
        }
    }
}
