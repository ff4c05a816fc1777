//! What a host draws: meshes, props and the density volume.

pub(crate) mod deco;
pub(crate) mod mesh;
pub(crate) mod samples;
pub(crate) mod sight;
pub(crate) mod simplify;
pub(crate) mod tile;
pub(crate) mod volume;
