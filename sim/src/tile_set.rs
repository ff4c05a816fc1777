use rpds::RedBlackTreeMapSync;
use speleo_engine::TileCoord;

/// The tiles handed out, empty ones included, and whether each shows every edit.
///
/// It is cheap to clone. A write copies one path of a tree, so 4³ tiles share each of its entries.
#[derive(Clone, Default)]
pub(crate) struct TileSet(RedBlackTreeMapSync<TileCoord, Group>);

/// A bit for each tile.
#[derive(Clone, Copy, Default)]
struct Group {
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
        self.0.get(&key).is_some_and(|group| group.held & bit != 0)
    }

    pub fn is_current(&self, tile: TileCoord) -> bool {
        let (key, bit) = locate(tile);
        self.0.get(&key).is_some_and(|group| group.current & bit != 0)
    }

    pub fn insert(&mut self, tile: TileCoord, is_current: bool) {
        let (key, bit) = locate(tile);
        let current = if is_current { bit } else { 0 };
        match self.0.get_mut(&key) {
            Some(group) => {
                *group = Group { held: group.held | bit, current: group.current & !bit | current }
            }
            None => self.0.insert_mut(key, Group { held: bit, current }),
        }
    }

    pub fn remove(&mut self, tile: TileCoord) {
        let (key, bit) = locate(tile);
        let Some(group) = self.0.get_mut(&key) else { return };
        *group = Group { held: group.held & !bit, current: group.current & !bit };
        if group.held == 0 {
            self.0.remove_mut(&key);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = TileCoord> {
        self.0.iter().flat_map(|(key, group)| {
            let lanes = (0..64).filter(|lane| group.held >> lane & 1 != 0);
            lanes.map(|lane| TileCoord {
                index: [0, 1, 2].map(|axis| key.index[axis] << 2 | lane >> (2 * axis) & 3),
                ..*key
            })
        })
    }
}
