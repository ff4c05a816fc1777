//! What a change does to the amounts of rock in one brick's cells.
//!
//! A fill adds only its own rock type, and a carve only takes away, and only what it is strong enough
//! for. Where a cell's corners would tell otherwise, its mixture is stored.

use glam::IVec3;

use super::hardness::Hardness;
use super::workspace::{Notes, Workspace};
use crate::world::amounts::{Amounts, Cells, Mixture};
use crate::world::edits::{BrickRocks, Mask, RockMasks};
use crate::world::snapshot::Snapshot;

/// How a change may alter a cell's mixture.
pub(super) enum Exchange<'a> {
    Take(Option<&'a Hardness>),
    /// With the type for each cell.
    Give(RockMasks),
    /// It loses rock as to a carve, or gains more of what it has.
    Shift,
    /// The corners that got this type bring their share of the rock with them.
    Paint(u8),
    /// It forgets its mixture.
    Reset,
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
    /// Those with a corner that was given its type anew.
    retyped: Mask,
    /// Those that lie wholly in the brush of a carve that hard rock resists.
    in_brush: Mask,
}

impl<'a> CellChanges<'a> {
    /// `None` if no cell's rock has changed.
    pub fn new(snapshot: &'a Snapshot, work: &'a Workspace, first: IVec3) -> Option<Self> {
        let with_any = |of: fn(&Notes) -> Mask| {
            let points = work
                .notes
                .corner_bricks(first)
                .map(|notes| notes.map_or(Mask::EMPTY, |own| of(own)));
            if Mask::any(&points).is_empty() {
                Mask::EMPTY
            } else {
                Mask::any(&Mask::at_corners(&points))
            }
        };
        let (changed, retyped) = (with_any(|notes| notes.changed), with_any(|notes| notes.retyped));
        if (changed | retyped).is_empty() {
            return None;
        }
        let (mut before, mut after) =
            (Cells::new(snapshot, &work.before, first), Cells::new(snapshot, &work.after, first));
        let moved = changed & (before.with_rock | after.with_rock) & !(before.solid & after.solid);
        if (moved | retyped).is_empty() {
            return None;
        }
        before.find_types(moved | retyped);
        after.find_types(moved | retyped);
        let inside = work
            .notes
            .corner_bricks(first)
            .map(|notes| notes.map_or(Mask::EMPTY, |own| own.in_brush));
        let in_brush =
            if inside[0].is_empty() { Mask::EMPTY } else { Mask::all(&Mask::at_corners(&inside)) };
        Some(Self { snapshot, before, after, moved, retyped, in_brush })
    }

    /// Adds what the cells gained to `gain`, and stores the mixtures that need it.
    pub fn settle(&self, exchange: &Exchange, rocks: &mut BrickRocks, gain: &mut Amounts) {
        let cells = self.moved | self.retyped;
        let special = cells & self.special_cells(exchange);
        self.before.add_to(gain, cells & !special, -1);
        self.after.add_to(gain, cells & !special, 1);
        rocks.forget_mixtures(special);
        for cell in special.indices() {
            let mut mixture = self.before.mixture(cell);
            mixture.iter().for_each(|&(rock, amount)| gain.add(rock, -i64::from(amount)));
            if !self.after.with_rock.get(cell) {
                continue;
            }
            match exchange {
                Exchange::Take(hardness) => self.take(cell, &mut mixture, *hardness),
                Exchange::Give(types) => {
                    let laid = types.0.iter().find(|(_, cells)| cells.get(cell));
                    self.give(cell, &mut mixture, laid.map_or(0, |own| own.0));
                }
                Exchange::Shift => self.shift(cell, &mut mixture),
                Exchange::Paint(rock) => self.paint(cell, &mut mixture, *rock),
                Exchange::Reset => mixture = self.after.mixture_by_corners(cell),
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
            Exchange::Shift | Exchange::Reset => return before.stored,
            // Sharing a cell out again could round another type up.
            Exchange::Paint(_) => return before.stored | before.mingled & before.crossed(),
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

    fn give(&self, cell: usize, mixture: &mut Mixture, laid: u8) {
        let added = self.after.filled(cell).saturating_sub(total(mixture) as u16);
        add(mixture, laid, added);
    }

    fn shift(&self, cell: usize, mixture: &mut Mixture) {
        if self.after.filled(cell) < self.before.filled(cell) {
            self.take(cell, mixture, None);
        } else {
            let most = self.after.mixture_by_corners(cell).into_iter().max_by_key(|own| own.1);
            self.give(cell, mixture, most.map_or(0, |own| own.0));
        }
    }

    fn paint(&self, cell: usize, mixture: &mut Mixture, laid: u8) {
        let (is_all_painted, mut painted) =
            (!self.after.with_types(|rock| rock != laid).get(cell), 0);
        for (rock, amount) in mixture.iter_mut().filter(|own| own.0 != laid) {
            let taken = match [&self.before, &self.after].map(|cells| cells.corners_of(*rock, cell))
            {
                _ if is_all_painted => *amount,
                [0, _] => 0,
                [before, after] => *amount * (before - after) / before,
            };
            (*amount, painted) = (*amount - taken, painted + taken);
        }
        add(mixture, laid, painted);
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
            rocks.add_to_mixture(cell, self.snapshot.rock_name(rock), amount);
        }
    }
}

fn add(mixture: &mut Mixture, rock: u8, amount: u16) {
    match mixture.binary_search_by_key(&rock, |own| own.0) {
        Ok(place) => mixture[place].1 += amount,
        Err(place) => mixture.insert(place, (rock, amount)),
    }
}

fn total(mixture: &Mixture) -> u32 {
    mixture.iter().map(|&(_, amount)| u32::from(amount)).sum()
}
