use rpds::RedBlackTreeMapSync;
use speleo_engine::{InputError, Scale, Snapshot, TileBox, TileCoord};

/// A world at one barrier. It never changes, and is cheap to clone.
#[derive(Clone)]
pub struct View {
    pub(crate) snapshot: Snapshot,
    pub(crate) sequence: u64,
    /// The tiles handed out, empty ones included, and whether each shows every edit.
    pub(crate) tiles: RedBlackTreeMapSync<TileCoord, bool>,
    /// The lattice of `tiles`, while they are from an earlier spec.
    pub(crate) outdated: Option<Scale>,
}

impl View {
    pub(crate) fn new(snapshot: Snapshot) -> Self {
        Self { snapshot, sequence: 0, tiles: RedBlackTreeMapSync::default(), outdated: None }
    }

    /// The plan and the edited field, for samples and rays.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The number of edits and reconfigures so far.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    /// Whether up-to-date level-0 meshes for all of a box in metres have been handed out.
    pub fn ready(&self, min: [f64; 3], max: [f64; 3]) -> Result<bool, InputError> {
        let mut tiles = self.tiles_over(min, max)?.tiles();
        Ok(self.outdated.is_none() && tiles.all(|tile| self.tiles.get(&tile) == Some(&true)))
    }

    /// Whether meshes of any level and age for all of a box in metres have been handed out. The
    /// surface is closed inside such a box.
    pub fn covered(&self, min: [f64; 3], max: [f64; 3]) -> Result<bool, InputError> {
        Ok(self.covers(self.tiles_over(min, max)?))
    }

    /// `wanted` is at level 0.
    pub(crate) fn covers(&self, wanted: TileBox) -> bool {
        wanted
            .at_level(self.tile_scale().top_level())
            .tiles()
            .all(|root| self.covers_within(root, wanted))
    }

    pub(crate) fn tile_scale(&self) -> Scale {
        self.outdated.unwrap_or(self.snapshot.scale())
    }

    fn covers_within(&self, tile: TileCoord, wanted: TileBox) -> bool {
        let children = || tile.children().filter(|&child| wanted.overlaps(child));
        self.tiles.contains_key(&tile)
            || tile.level > 0 && children().all(|c| self.covers_within(c, wanted))
    }

    fn tiles_over(&self, min: [f64; 3], max: [f64; 3]) -> Result<TileBox, InputError> {
        speleo_engine::check_box(min, max)?;
        Ok(self.tile_scale().tiles_over(min, max, 0))
    }
}
