//! The finished values of one block of points.

/// The density at one block of points.
#[derive(Clone, Copy)]
pub(crate) struct Densities {
    /// In [steps](crate::lattice::grid::STEPS_PER_METRE), by lane.
    pub values: [i16; 64],
    /// A bit for each lane that is rock.
    pub rock: u64,
}
