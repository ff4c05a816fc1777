//! What a change does to the amounts of rock in one brick's cells.
//!
//! A fill adds only its own rock type, and a carve only takes away, and only what it is strong enough
//! for. Where a cell's corners would tell otherwise, its mixture is stored.

use glam::IVec3;

use super::hardness::Hardness;
use super::workspace::Workspace;
use crate::world::amounts::{Amounts, Cells, Mixture};
use crate::world::edits::{BrickRocks, Mask, RockMasks};
use crate::world::snapshot::Snapshot;

/// How a change may alter a cell's mixture.
pub(super) enum Exchange<'a> {
    Take(Option<&'a Hardness>),
    /// With the type for each cell.
    Give(RockMasks),
    /// The corners decide, and nothing is stored.
    Unchecked,
}

/// One brick's cells, before and after a change.
pub(super) struct CellChanges<'a> {
    snapshot: &'a Snapshot,
    before: Cells<'a>,
    after: Cells<'a>,
    /// Those in which the surface has moved, come or gone, or that it has passed through.
    pub moved: Mask,
    /// Those that lie wholly in the brush of a carve that hard rock resists.
    in_brush: Mask,
}

impl<'a> CellChanges<'a> {
    /// `None` if no cell's rock has changed.
    pub fn new(snapshot: &'a Snapshot, work: &'a Workspace, first: IVec3) -> Option<Self> {
        let changed = work
            .notes
            .corner_bricks(first)
            .map(|notes| notes.map_or(Mask::EMPTY, |own| own.changed));
        let changed = Mask::any(&Mask::at_corners(&changed));
        if changed.is_empty() {
            return None;
        }
        let (mut before, mut after) =
            (Cells::new(snapshot, &work.before, first), Cells::new(snapshot, &work.after, first));
        let moved = changed & (before.with_rock | after.with_rock) & !(before.solid & after.solid);
        if moved.is_empty() {
            return None;
        }
        before.find_types(moved);
        after.find_types(moved);
        let inside = work
            .notes
            .corner_bricks(first)
            .map(|notes| notes.map_or(Mask::EMPTY, |own| own.in_brush));
        let in_brush =
            if inside[0].is_empty() { Mask::EMPTY } else { Mask::all(&Mask::at_corners(&inside)) };
        Some(Self { snapshot, before, after, moved, in_brush })
    }

    /// Adds what the cells gained to `gain`, and stores the mixtures that need it.
    pub fn settle(&self, exchange: &Exchange, rocks: &mut BrickRocks, gain: &mut Amounts) {
        let special = self.moved & self.special_cells(exchange);
        self.before.add_to(gain, self.moved & !special, -1);
        self.after.add_to(gain, self.moved & !special, 1);
        rocks.forget_mixtures(special);
        for cell in special.indices() {
            let mut mixture = self.before.mixture(cell);
            mixture.iter().for_each(|&(rock, amount)| gain.add(rock, -i64::from(amount)));
            if !self.after.with_rock.get(cell) {
                continue;
            }
            match exchange {
                Exchange::Take(hardness) => self.take(cell, &mut mixture, *hardness),
                Exchange::Give(types) => self.give(cell, &mut mixture, types),
                Exchange::Unchecked => unreachable!("it has no special cells"),
            }
            mixture.iter().for_each(|&(rock, amount)| gain.add(rock, amount.into()));
            self.store(cell, &mixture, rocks);
        }
    }

    /// Those whose corners may not tell what they hold after the change.
    fn special_cells(&self, exchange: &Exchange) -> Mask {
        let Self { before, after, .. } = self;
        let unlike = match exchange {
            Exchange::Unchecked => return Mask::EMPTY,
            Exchange::Take(None) => Mask::EMPTY,
            Exchange::Take(Some(hardness)) => after.with_types(|rock| hardness.resists(rock)),
            Exchange::Give(types) => (types.0.iter()).fold(Mask::EMPTY, |all, &(laid, cells)| {
                all | cells & after.with_types(|rock| rock != laid)
            }),
        };
        before.stored | after.with_rock & (before.mingled | unlike)
    }

    fn take(&self, cell: usize, mixture: &mut Mixture, hardness: Option<&Hardness>) {
        let is_soft = |rock| hardness.is_none_or(|hardness| !hardness.resists(rock));
        let is_stripped = self.in_brush.get(cell) && !self.after.with_types(is_soft).get(cell);
        let left = if is_stripped { 0 } else { self.after.filled(cell).into() };
        let mut excess = total(mixture).saturating_sub(left);
        // The types that have lost a corner go first, and then coats. Equals go in proportion.
        let turn =
            |rock| match [&self.before, &self.after].map(|cells| cells.corners_of(rock, cell)) {
                [before, after] if after < before => 0,
                [_, 0] => 1,
                _ => 2,
            };
        for now in 0..3 {
            let is_due = |rock| is_soft(rock) && turn(rock) == now;
            let due = mixture.iter().filter(|own| is_due(own.0));
            let mut left: u32 = due.map(|own| u32::from(own.1)).sum();
            for (_, amount) in mixture.iter_mut().filter(|own| own.1 > 0 && is_due(own.0)) {
                let taken = excess.min(left) * u32::from(*amount) / left;
                (left, excess) = (left - u32::from(*amount), excess - taken);
                *amount -= taken as u16;
            }
        }
    }

    fn give(&self, cell: usize, mixture: &mut Mixture, types: &RockMasks) {
        let laid = types.0.iter().find(|(_, cells)| cells.get(cell)).map_or(0, |own| own.0);
        let added = self.after.filled(cell).saturating_sub(total(mixture) as u16);
        match mixture.binary_search_by_key(&laid, |own| own.0) {
            Ok(place) => mixture[place].1 += added,
            Err(place) => mixture.insert(place, (laid, added)),
        }
    }

    /// Unless the cell's corners tell it.
    fn store(&self, cell: usize, mixture: &Mixture, rocks: &mut BrickRocks) {
        let present = |mixture: &Mixture| -> Mixture {
            mixture.iter().copied().filter(|own| own.1 > 0).collect()
        };
        let mut own = present(mixture);
        if own == present(&self.after.mixture_by_corners(cell)) {
            return;
        }
        // A cell with no entry would go by its corners.
        own.extend(own.is_empty().then_some((0, 0)));
        for (rock, amount) in own {
            rocks.add_to_mixture(cell, &self.snapshot.plan.rocks()[usize::from(rock)], amount);
        }
    }
}

fn total(mixture: &Mixture) -> u32 {
    mixture.iter().map(|&(_, amount)| u32::from(amount)).sum()
}
