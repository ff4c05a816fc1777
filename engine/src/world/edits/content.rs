//! All that edits have done to one brick, in a form to work on.

use std::sync::Arc;

use super::{BRICK_POINTS, Mask, Sense};

/// The limits of a point that no edit has reached.
pub(super) const OPEN: [i16; 2] = [i16::MIN, i16::MAX];
pub(super) const OPEN_LIMITS: [[i16; BRICK_POINTS]; 2] =
    [[OPEN[0]; BRICK_POINTS], [OPEN[1]; BRICK_POINTS]];

/// All that edits have done to 8³ lattice points. X varies fastest, and then Y.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BrickContent {
    /// The least density at each point and then the greatest, in 4096ths of a metre.
    pub limits: [[i16; BRICK_POINTS]; 2],
    /// The points on which no prop can stand since a carve, and in which none can since a fill. They
    /// keep a prop from returning when its place is filled or dug again.
    pub marks: [Mask; 2],
    /// What it says of rock types.
    pub rocks: BrickRocks,
}

/// Cells, each with an amount.
type CellAmounts = Vec<(u16, u16)>;

/// What edits have done to the rock types of a brick. Types are kept by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BrickRocks {
    /// The points that fills gave each type.
    pub materials: Vec<(Arc<str>, Mask)>,
    /// Each type's amount in the cells that hold other than their corners tell, as under a thin coat.
    /// A cell goes by its first point, and holds 4096 when it is full.
    pub mixtures: Vec<(Arc<str>, CellAmounts)>,
    /// For points beside a border between types, the density that puts a surface on that border. It
    /// is where a carve stops at rock that is too hard.
    pub borders: Vec<(u16, i16)>,
}

impl BrickContent {
    /// No edit at all.
    pub const UNTOUCHED: Self = Self {
        limits: OPEN_LIMITS,
        marks: [Mask::EMPTY; 2],
        rocks: BrickRocks { materials: Vec::new(), mixtures: Vec::new(), borders: Vec::new() },
    };

    /// Holds each point at a density or above for a carve, and at it or below for a fill. The densities
    /// are [mirrored](Sense::mirrored). Returns whether any limit has moved.
    #[inline(always)]
    pub(crate) fn hold(&mut self, sense: Sense, densities: &[i16; BRICK_POINTS]) -> bool {
        let mut differences = 0;
        for limits in &mut self.limits {
            for (limit, &density) in limits.iter_mut().zip(densities) {
                let held = sense.mirrored(sense.mirrored(*limit).max(density));
                differences |= held ^ std::mem::replace(limit, held);
            }
        }
        differences != 0
    }

    /// Gives some points their generated densities. Returns whether any limit has moved.
    pub(crate) fn release(&mut self, points: Mask) -> bool {
        let mut has_moved = false;
        for (limits, open) in self.limits.iter_mut().zip(OPEN) {
            for index in points.indices() {
                has_moved |= std::mem::replace(&mut limits[index], open) != open;
            }
        }
        has_moved
    }
}

impl BrickRocks {
    pub(crate) fn material(&self, index: usize) -> Option<&Arc<str>> {
        self.materials.iter().find(|(_, points)| points.get(index)).map(|(name, _)| name)
    }

    /// `None` gives them the generated type.
    pub(crate) fn set_material(&mut self, points: Mask, material: Option<&Arc<str>>) {
        self.materials.iter_mut().for_each(|(_, own)| *own = *own & !points);
        if let Some(name) = material {
            *entry(&mut self.materials, name) |= points;
        }
    }

    /// The cells that have a mixture.
    pub(crate) fn mixed_cells(&self) -> Mask {
        points_of(self.mixtures.iter().flat_map(|(_, cells)| cells))
    }

    pub(crate) fn forget_mixtures(&mut self, cells: Mask) {
        for (_, amounts) in &mut self.mixtures {
            amounts.retain(|&(cell, _)| !cells.get(cell.into()));
        }
    }

    pub(crate) fn add_to_mixture(&mut self, cell: usize, rock: &Arc<str>, amount: u16) {
        entry(&mut self.mixtures, rock).push((cell as u16, amount));
    }

    pub(crate) fn forget_borders(&mut self, points: Mask) {
        self.borders.retain(|&(index, _)| !points.get(index.into()));
    }

    /// The points that have a border's density.
    pub(crate) fn border_points(&self) -> Mask {
        points_of(&self.borders)
    }

    /// Drops what is empty and sorts the rest, so that equal contents are stored alike.
    pub(crate) fn tidy(&mut self) {
        self.materials.retain(|(_, points)| !points.is_empty());
        self.materials.sort_by(|a, b| a.0.cmp(&b.0));
        self.mixtures.retain(|(_, cells)| !cells.is_empty());
        self.mixtures.sort_by(|a, b| a.0.cmp(&b.0));
        self.mixtures.iter_mut().for_each(|(_, cells)| cells.sort_unstable());
        self.borders.sort_unstable();
    }

    /// The memory of its lists.
    pub(super) fn bytes(&self) -> usize {
        let amounts: usize = self.mixtures.iter().map(|(_, cells)| size_of_val(&**cells)).sum();
        size_of_val(&*self.materials)
            + size_of_val(&*self.mixtures)
            + amounts
            + size_of_val(&*self.borders)
    }
}

fn entry<'a, T: Default>(list: &'a mut Vec<(Arc<str>, T)>, name: &Arc<str>) -> &'a mut T {
    let place = list.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
        list.push((Arc::clone(name), T::default()));
        list.len() - 1
    });
    &mut list[place].1
}

fn points_of<'a, T: 'a>(list: impl IntoIterator<Item = &'a (u16, T)>) -> Mask {
    let mut points = Mask::EMPTY;
    list.into_iter().for_each(|&(index, _)| points.set(index.into(), true));
    points
}
