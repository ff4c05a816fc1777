//! The vocabulary of fields: where they are asked for, their values and bounds, noise and shapes.

mod bend;
mod columns;
mod densities;
mod domain;
pub(crate) mod faces;
pub(crate) mod formula;
pub(crate) mod memo;
pub(crate) mod noise;
mod region;
pub(crate) mod shape;
pub(crate) mod solid;
mod texture;
mod value;

pub(crate) use bend::{Bend, BendCursor};
pub(crate) use columns::{ColumnMemo, Columns, Sheets, Surface};
pub(crate) use densities::Densities;
pub(crate) use domain::{Density, Domain, Gate, PROOF_MARGIN, Patch};
pub(crate) use region::{
    GROUP_EDGE, GROUP_LANES, LaneSet, OVERVIEW, Points, REGION_EDGE, Region, lane_in_group, lane_of,
};
pub(crate) use texture::Texture;
pub(crate) use value::{Value, greater, lesser, smooth_step};
