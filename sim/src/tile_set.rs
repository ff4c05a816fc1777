use rpds::RedBlackTreeMapSync;
use speleo_engine::TileCoord;

/// The tiles handed out, empty ones included, and whether each shows every edit.
///
/// It is cheap to clone. A write copies one path of a tree, so 4³ tiles share each of its entries.
#[derive(Clone, Default)]
pub(crate) struct TileSet(RedBlackTreeMapSync<TileCoord, Block>);

/// A bit for each tile.
#[derive(Clone, Copy, Default)]
struct Block {
    held: u64,
    current: u64,
}

fn locate(tile: TileCoord) -> (TileCoord, u64) {
    let [x, y, z] = tile.index.map(|index| index & 3);
    (TileCoord { index: tile.index.map(|index| index >> 2), ..tile }, 1 << (x + 4 * y + 16 * z))
}

impl TileSet {
    pub fn holds(&self, tile: TileCoord) -> bool {
        let (key, bit) = locate(tile);
        self.0.get(&key).is_some_and(|block| block.held & bit != 0)
    }

    pub fn is_current(&self, tile: TileCoord) -> bool {
        let (key, bit) = locate(tile);
        self.0.get(&key).is_some_and(|block| block.current & bit != 0)
    }

    /// With `Some`, whether the tile is current; `None` removes it.
    pub fn set(&mut self, tile: TileCoord, state: Option<bool>) {
        let (key, bit) = locate(tile);
        let old = self.0.get(&key).copied().unwrap_or_default();
        let with = |bits: u64, is_set: bool| if is_set { bits | bit } else { bits & !bit };
        let new = Block {
            held: with(old.held, state.is_some()),
            current: with(old.current, state == Some(true)),
        };
        match self.0.get_mut(&key).filter(|_| new.held != 0) {
            Some(block) => *block = new,
            None if new.held == 0 => _ = self.0.remove_mut(&key),
            None => self.0.insert_mut(key, new),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = TileCoord> {
        self.0.iter().flat_map(|(key, block)| {
            let lanes = (0..64).filter(|lane| block.held >> lane & 1 != 0);
            lanes.map(|lane| TileCoord {
                index: [0, 1, 2].map(|axis| key.index[axis] << 2 | lane >> (2 * axis) & 3),
                ..*key
            })
        })
    }
}
