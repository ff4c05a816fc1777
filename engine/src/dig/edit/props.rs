//! The places that an edit takes from props.
//!
//! A prop stands where a column of the lattice meets the generated surface. It goes once that surface
//! has moved by more than a little. Densities here are mirrored, so that a fill is like a carve.

use glam::{DVec3, IVec3};

use super::workspace::Workspace;
use crate::lattice::grid::{STEPS_PER_METRE, Scale};
use crate::world::edits::{Brick, Mask, Sense};

/// How far a prop's ground may drop or rise, in metres. It is less than the smallest voxel.
const MAX_SHIFT: f64 = 0.1;

/// The points of a brick to mark, beside those that are `marked`. It has surely turned the `covered`
/// ones over.
pub(super) fn taken_points(
    work: &Workspace,
    first: IVec3,
    sense: Sense,
    scale: Scale,
    covered: Mask,
    marked: Mask,
) -> Mask {
    let column = [IVec3::NEG_Z, IVec3::ZERO, IVec3::Z];
    // A carve takes a prop by the rock beside the surface, and a fill by the air.
    let across = column.map(|offset| {
        work.before.mask(first, offset, |own| match sense {
            Sense::Carve => !own.generated.rock,
            Sense::Fill => own.generated.rock,
        })
    });
    let sites = Mask::widened(across, 2) & !across[1];
    let changed =
        Mask::widened(column.map(|offset| work.notes.mask(first, offset, |own| own.changed)), 2);
    let mut taken = covered & !sites;
    for index in (sites & changed & !marked).indices() {
        let site = |toward| Site { work, sense, scale, point: Brick::voxel(first, index), toward };
        let has_moved = |toward| site(toward).has_moved().unwrap_or(false);
        taken.set(index, has_moved(IVec3::Z) || has_moved(IVec3::NEG_Z));
    }
    taken
}

/// The lattice edge from a point toward the generated surface.
struct Site<'a> {
    work: &'a Workspace,
    sense: Sense,
    scale: Scale,
    point: IVec3,
    toward: IVec3,
}

impl Site<'_> {
    /// `None` if the surface does not cross it.
    fn has_moved(&self) -> Option<bool> {
        let own = self.generated(self.point)?;
        let across = self.generated(self.point + self.toward).filter(|&across| across >= 0.0)?;
        let share = own / (own - across);
        let limit = share - MAX_SHIFT / self.scale.voxel_size();
        let is_gone =
            [share, limit.max(0.0), limit].into_iter().all(|at| self.edited(at) > Some(0.0));
        // On a wall, a hair off the rock is a long way along the column.
        let is_clear = || self.edited(share) > Some(MAX_SHIFT * f64::from(STEPS_PER_METRE));
        Some(is_gone && (is_clear() || !self.is_wall(across - own)?))
    }

    /// `rise` is that of the density along the edge.
    fn is_wall(&self, rise: f64) -> Option<bool> {
        let slope = |axis| {
            Some((self.generated(self.point + axis)? - self.generated(self.point - axis)?) / 2.0)
        };
        Some(DVec3::new(slope(IVec3::X)?, slope(IVec3::Y)?, rise).normalize().z < 0.5)
    }

    fn generated(&self, point: IVec3) -> Option<f64> {
        let density = self.work.before.get(point)?.generated.densities[Brick::index(point)];
        Some(self.sense.mirrored(density).into())
    }

    /// At so many voxels along the edge, from -1 to 1.
    fn edited(&self, along: f64) -> Option<f64> {
        let at = |point| Some(f64::from(self.sense.mirrored(self.work.after.density(point)?)));
        let (own, next) = (at(self.point)?, at(self.point + self.toward * along.signum() as i32)?);
        // A density of 0 counts as inside.
        Some(own + (next - own) * along.abs() + 0.5)
    }
}
