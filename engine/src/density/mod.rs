//! The vocabulary of fields: where they are asked for, their values and bounds, noise and shapes.

mod bend;
mod columns;
mod domain;
pub(crate) mod memo;
pub(crate) mod noise;
mod region;
pub(crate) mod shape;
mod texture;
mod value;

pub(crate) use bend::{Bend, BendCursor};
pub(crate) use columns::{ColumnMemo, Columns, Sheets, Surface};
pub(crate) use domain::{Density, Domain, Gate, PROOF_MARGIN, Patch, lanes_below};
pub(crate) use region::{GROUP_EDGE, OVERVIEW, Points, REGION_EDGE, Region, lane_of};
pub(crate) use texture::Texture;
pub(crate) use value::{Value, smooth_step};
