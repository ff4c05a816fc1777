use std::fmt;
use std::sync::Arc;

use speleo_engine::{Footprint, InputError, Scale, Snapshot, Spent, TileBox, TileCoord};
use speleo_formats::save::{State, encode_state};

use crate::records::RecordLog;
use crate::tile_set::TileSet;

/// A world at one barrier. It never changes, and is cheap to clone.
#[derive(Clone)]
pub struct View {
    pub(crate) log: RecordLog,
    pub(crate) tiles: TileSet,
    /// The lattice of `tiles`, while they are from an earlier spec.
    pub(crate) outdated: Option<Scale>,
    /// Where the level-0 meshes among them lack an edit.
    pub(crate) moved_ground: Option<Arc<[Footprint]>>,
    /// Whether the tiles that are withheld are out of sight for the viewers as they now stand.
    pub(crate) are_proofs_current: bool,
    /// The number of the last command that was taken.
    pub(crate) last_ticket: u64,
}

impl View {
    pub(crate) fn new(state: State) -> Self {
        let (tiles, outdated, moved_ground, are_proofs_current, last_ticket) = Default::default();
        Self {
            log: RecordLog::new(state),
            tiles,
            outdated,
            moved_ground,
            are_proofs_current,
            last_ticket,
        }
    }

    /// The plan and the edited field, for samples and rays. It shows the predictions.
    pub fn snapshot(&self) -> &Snapshot {
        self.log.snapshot()
    }

    /// The numbers of the [predictions](crate::Handle::predict) that it shows, oldest first.
    pub fn predictions(&self) -> Vec<u64> {
        self.log.predictions.ids().collect()
    }

    /// The number of records so far: edits, groups, undos, zones, harvests and reconfigures.
    pub fn sequence(&self) -> u64 {
        self.log.ledger.sequence()
    }

    /// What the budgets have been charged.
    pub fn spent(&self) -> Spent {
        self.log.ledger.spent()
    }

    /// The number of edits that can be undone.
    pub fn undoable(&self) -> usize {
        self.log.ledger.undoable()
    }

    /// What a peer at sequence number `since` must [apply](crate::Handle::apply) to equal this.
    ///
    /// For one more than 4,096 records or 4 MiB behind, or behind the start of this run, it is the
    /// whole state. That is compressed on the calling thread, so a frame thread should use
    /// [`Handle::request_records`](crate::Handle::request_records).
    pub fn records(&self, since: u64) -> Result<Vec<Arc<[u8]>>, InputError> {
        self.log.since(since)
    }

    /// All that a save folder would hold, for [`Source::from_bytes`](crate::Source::from_bytes) or
    /// [`Handle::start_over`](crate::Handle::start_over). It is compressed on the calling thread.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode_state(&self.log.state())
    }

    /// Whether level-0 meshes for all of a box in metres have been handed out, and are up to date
    /// inside it. Those that [`sight`](crate::Viewer::sight) withholds count, here and for `covered`.
    pub fn ready(&self, min: [f64; 3], max: [f64; 3]) -> Result<bool, InputError> {
        let mut tiles = self.tiles_over(min, max)?.tiles();
        let mut moved = self.moved_ground.iter().flat_map(|boxes| boxes.iter());
        Ok(self.outdated.is_none()
            && tiles.all(|tile| self.accounts_for(tile))
            && !moved.any(|ground| ground.meets(min, max, self.tile_scale())))
    }

    /// Whether meshes of any level and age for all of a box in metres have been handed out. The
    /// surface is closed inside such a box, as far as any viewer can see.
    pub fn covered(&self, min: [f64; 3], max: [f64; 3]) -> Result<bool, InputError> {
        Ok(self.covers_with(self.tiles_over(min, max)?, &|tile| self.accounts_for(tile)))
    }

    /// Whether meshes that were really handed out cover some tiles of level 0.
    pub(crate) fn covers(&self, wanted: TileBox) -> bool {
        self.covers_with(wanted, &|tile| self.tiles.holds(tile))
    }

    fn accounts_for(&self, tile: TileCoord) -> bool {
        self.tiles.holds(tile) || self.are_proofs_current && self.tiles.withholds(tile)
    }

    fn covers_with(&self, wanted: TileBox, counts: &dyn Fn(TileCoord) -> bool) -> bool {
        let mut roots = wanted.at_level(self.tile_scale().top_level()).tiles();
        roots.all(|root| covers_within(root, wanted, counts))
    }

    pub(crate) fn tile_scale(&self) -> Scale {
        self.outdated.unwrap_or(self.snapshot().scale())
    }

    fn tiles_over(&self, min: [f64; 3], max: [f64; 3]) -> Result<TileBox, InputError> {
        speleo_engine::check_box(min, max)?;
        Ok(self.tile_scale().tiles_over(min, max, 0))
    }
}

fn covers_within(tile: TileCoord, wanted: TileBox, counts: &dyn Fn(TileCoord) -> bool) -> bool {
    let mut children = tile.children().filter(|&child| wanted.overlaps(child));
    counts(tile) || tile.level > 0 && children.all(|child| covers_within(child, wanted, counts))
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("sequence", &self.sequence()).finish_non_exhaustive()
    }
}
