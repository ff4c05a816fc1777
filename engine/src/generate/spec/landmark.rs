//! The keys of landmarks.

use super::{Color, Profile, Surface, WorldDef};
use crate::schema::reflect::{choice, table};
use crate::schema::{Faults, Length, m, range};

choice! {
    /// Where a landmark's candidates come from.
    pub enum Anchor {
        /// One in each cell of a coarse grid.
        Lattice = "lattice",
        /// One at each passage's landing in the stratum.
        PassageMouth = "passage_mouth",
    }
}

table! {
    /// A rare thing to steer by. Its radii are measured on the level, within its own stratum.
    pub struct LandmarkDef {
        /// What stands where.
        profile: Profile = Profile {
            surface: Surface::Ceiling,
            align: false,
            scale: range(1.0, 1.0),
            random_rotation: [0.0; 3],
            ..Profile::default()
        };
        /// Where its candidates come from.
        anchor: Anchor = Anchor::Lattice;
        /// The lattice's cell.
        spacing: Length = m(512), in 1..=65536;
        /// The share of its cell that a candidate may wander over.
        jitter: f64 = 0.5, in 0..=1;
        /// The chance in each cell.
        probability: f64 = 1.0, in 0..=1;
        /// Uses the mouths that lead down.
        at_descent: bool = true;
        /// Uses the mouths that come from above.
        at_arrival: bool = true;
        /// The chance at each mouth.
        mouth_probability: f64 = 1.0, in 0..=1;
        /// It is listed this far from a viewer; on a lattice, at most 128 × `spacing`.
        view_radius: Length = m(2048), in 1..=65536;
        /// Drops candidates of a lower rank within this; on a lattice, at most 16 × `spacing`.
        exclusion_radius: Length = m(0), in 0..=65536;
        /// Its rank. A hash breaks ties.
        priority: i32 = 0;
        /// No decoration grows within this; on a lattice, at most 16 × `spacing`.
        clear_radius: Length = m(0), in 0..=65536;
        /// A formula. It stands only inside that.
        r#where: Option<String> = None, since 2;
        /// Present if it is a light.
        orb: Option<Orb> = None;
    }
}

table! {
    /// A landmark's light.
    pub struct Orb {
        /// Linear RGBA.
        color: Color = [1.0, 0.95, 0.85, 1.0], in 0..=100;
        /// Its strength.
        intensity: f64 = 3.0, in 0..=1_000_000;
        /// The emitter's size.
        radius: Length = m(4), in 0..=4096;
        /// It is dark beyond this.
        falloff: Length = m(500), in 0.001..=65536;
        /// Shadow rays stop at this.
        shadow_distance: Length = m(250), in 0.001..=65536;
    }
}

impl LandmarkDef {
    pub(super) fn check(&self, world: &WorldDef, faults: &mut Faults) {
        self.profile.check(world, faults);
        if self.anchor == Anchor::Lattice {
            let spacing = ("spacing", self.spacing);
            faults.require_at_most("view_radius", self.view_radius, 128.0, spacing);
            faults.require_at_most("exclusion_radius", self.exclusion_radius, 16.0, spacing);
            faults.require_at_most("clear_radius", self.clear_radius, 16.0, spacing);
        }
    }
}
