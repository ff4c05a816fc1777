//! Sorts tiles into clumps: those that touch, directly or through others, at any level.

use std::cmp::Reverse;

use ahash::AHashMap;
use speleo_engine::{Joined, TileBox, TileCoord};

/// Each is in order, and the one with the last tile comes first.
pub(super) struct Clumps(pub Vec<Vec<TileCoord>>);

impl Clumps {
    /// `tiles` are in order. It takes time in step with their number, since every barrier sorts them anew.
    pub fn new(tiles: &[TileCoord]) -> Self {
        let numbers: AHashMap<_, _> = tiles.iter().copied().zip(0..).collect();
        let mut levels: Vec<_> = tiles.iter().map(|tile| tile.level).collect();
        levels.dedup();
        let mut joined = Joined::new(tiles.len());
        for (number, &tile) in tiles.iter().enumerate() {
            let levels = levels.iter().filter(|&&level| level >= tile.level);
            let near = levels.flat_map(|&level| surroundings(tile).at_level(level).tiles());
            let later = near.filter(|&near| near > tile).filter_map(|near| numbers.get(&near));
            later.for_each(|&other| joined.join(number, other));
        }
        let mut clumps = vec![Vec::new(); tiles.len()];
        for (number, &tile) in tiles.iter().enumerate() {
            clumps[joined.root(number)].push(tile);
        }
        clumps.retain(|clump| !clump.is_empty());
        clumps.sort_unstable_by_key(|clump| Reverse(clump.last().copied()));
        Self(clumps)
    }

    /// The tiles of the clumps that touch any of `seeds`.
    pub fn touching(&self, seeds: &[TileCoord]) -> Vec<TileCoord> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let boxes = || seeds.iter().copied().map(surroundings);
        let hull = boxes().reduce(TileBox::union);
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
