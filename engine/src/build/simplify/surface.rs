//! A mesh while it is being simplified.

use bytemuck::{Pod, Zeroable};

use super::cover::Cover;
use super::points::Point;
use super::rings::Rings;
use super::table::Table;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Surface {
    pub rings: Rings,
    pub points: Table<Point>,
    /// How far the surface may be from each plain vertex, in cells.
    pub limits: Table<f32>,
    pub cover: Cover,
}
