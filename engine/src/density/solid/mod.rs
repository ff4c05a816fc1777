//! Solids from triangles. A mesh is sampled once into a grid of distances, and a spec holds that.

mod grid;
mod holes;
mod packed;
mod sampling;
mod triangle;

pub(crate) use grid::DistanceGrid;
pub(crate) use packed::Samples;
pub(crate) use sampling::sample_mesh;
