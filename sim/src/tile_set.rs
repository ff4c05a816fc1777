use rpds::RedBlackTreeMapSync;
use speleo_engine::TileCoord;

/// The tiles handed out, empty ones included, and whether each shows every edit; and those that are
/// withheld as out of sight.
///
/// It is cheap to clone. A write copies one path of a tree, so 4³ tiles share each of its entries.
#[derive(Clone, Default)]
pub(crate) struct TileSet(RedBlackTreeMapSync<TileCoord, Block>);

/// A bit for each tile.
#[derive(Clone, Copy, Default, PartialEq)]
struct Block {
    held: u64,
    current: u64,
    withheld: u64,
}

/// What the host has of a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing {
    Absent,
    Current,
    /// Its mesh lacks an edit.
    Outdated,
    Withheld,
}

fn locate(tile: TileCoord) -> (TileCoord, u64) {
    let [x, y, z] = tile.index.map(|index| index & 3);
    (TileCoord { index: tile.index.map(|index| index >> 2), ..tile }, 1 << (x + 4 * y + 16 * z))
}

impl TileSet {
    pub fn standing(&self, tile: TileCoord) -> Standing {
        let (key, bit) = locate(tile);
        match self.0.get(&key) {
            Some(block) if block.current & bit != 0 => Standing::Current,
            Some(block) if block.held & bit != 0 => Standing::Outdated,
            Some(block) if block.withheld & bit != 0 => Standing::Withheld,
            _ => Standing::Absent,
        }
    }

    pub fn holds(&self, tile: TileCoord) -> bool {
        matches!(self.standing(tile), Standing::Current | Standing::Outdated)
    }

    pub fn is_current(&self, tile: TileCoord) -> bool {
        self.standing(tile) == Standing::Current
    }

    pub fn withholds(&self, tile: TileCoord) -> bool {
        self.standing(tile) == Standing::Withheld
    }

    pub fn set(&mut self, tile: TileCoord, standing: Standing) {
        let (key, bit) = locate(tile);
        let old = self.0.get(&key).copied().unwrap_or_default();
        let with = |bits: u64, is_set: bool| if is_set { bits | bit } else { bits & !bit };
        let new = Block {
            held: with(old.held, matches!(standing, Standing::Current | Standing::Outdated)),
            current: with(old.current, standing == Standing::Current),
            withheld: with(old.withheld, standing == Standing::Withheld),
        };
        match new {
            _ if new == old => {}
            _ if new == Block::default() => _ = self.0.remove_mut(&key),
            _ if old == Block::default() => self.0.insert_mut(key, new),
            _ => self.0.get_mut(&key).into_iter().for_each(|block| *block = new),
        }
    }

    /// Those that are handed out.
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
