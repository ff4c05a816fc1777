//! What a world lets an edit do.

use super::{Ledger, RecordError, Spent};
use crate::dig::edit::Edit;
use crate::world::brush::Brush;

impl Ledger {
    /// What it will have spent after some edits, unless one of them does not fit it.
    pub(super) fn spent_after(&self, edits: &[Edit]) -> Result<Spent, RecordError> {
        edits.iter().try_fold(self.spent, |spent, edit| self.charge(spent, edit))
    }

    fn charge(&self, spent: Spent, edit: &Edit) -> Result<Spent, RecordError> {
        let snapshot = &self.snapshot;
        if let Some(name) =
            edit.material.as_deref().filter(|name| snapshot.rock_number(name).is_none())
        {
            let hint = snapshot.rock_hint(name);
            return Err(RecordError::NoSuchRock { name: name.to_owned(), hint });
        }
        if let Brush::Stamp(stamp) = edit.brush {
            stamp.depth_in(self.snapshot.plan.spec()).ok_or(RecordError::NoSuchShape)?;
        }
        let charge = (edit.brush.volume() * 1e6).round() as u64;
        let spent = Spent {
            count: spent.count.saturating_add(1),
            cubic_centimetres: spent.cubic_centimetres.saturating_add(charge),
        };
        let limits = &snapshot.plan.spec().def().edits;
        for (key, limit, needed) in [
            ("max_radius", limits.max_radius.metres(), edit.brush.radius() + edit.bulge()),
            ("max_count", limits.max_count.into(), spent.count as f64),
            ("max_volume", limits.max_volume, spent.cubic_metres()),
        ] {
            if limit > 0.0 && needed > limit {
                return Err(RecordError::OverBudget { key, limit, needed });
            }
        }
        Ok(spent)
    }
}
