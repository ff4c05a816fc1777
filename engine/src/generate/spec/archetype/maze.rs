//! The keys of `maze`.

use super::Params;
use crate::schema::reflect::table;
use crate::schema::{Faults, Length, NoiseDef, m, noise};

table! {
    /// Corridors along the edges of a lattice, with wells between its storeys.
    pub struct Maze {
        /// The lattice's pitch.
        cell_size: Length = m(16), in 4..=512;
        /// A corridor's radius; at most the pitch.
        corridor_radius: Length = m(3.125), in 0.25..=64;
        /// Level loops: an edge is open by a chance of 0.18 times this.
        branching: f64 = 0.7, in 0..=1;
        /// Upright loops: an edge is open by a chance of 0.1 times this.
        verticality: f64 = 0.3, in 0..=1;
        /// The texture of walls.
        roughness: NoiseDef = noise(0.5, 2.5), in 0..=8;
    }
}

impl Params for Maze {
    fn check(&self, _: f64, faults: &mut Faults) {
        faults.require_at_most(
            "corridor_radius",
            self.corridor_radius,
            1.0,
            ("cell_size", self.cell_size),
        );
    }
}
