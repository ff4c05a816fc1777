//! Fine detail that is added to a surface.

use crate::density::region::Points;
use crate::lattice::simd::Block;

/// Detail that is too fine to bound more closely than by its range.
pub(crate) trait Texture: Send {
    /// The least and the greatest value.
    fn range(&self) -> (f32, f32);
    fn fill(&mut self, points: &Points) -> Block;
}
