//! Speleo's bytes in and out: world files and presets, season manifests, saves and records, GLB meshes
//! and Chrome traces. The feature `legacy` adds the importer of VoxelForge exports.
//!
//! This crate is a part of `speleo`, and only what that one shows of it is stable.
//!
//! ```
//! let text = "[[strata]]\nname = 'halls'\nheight = 48";
//! let spec = speleo_formats::parse_world("caves.toml", text)?;
//! assert_eq!(spec.def().strata[0].height.metres(), 48.0);
//! # Ok::<(), speleo_formats::WorldFileError>(())
//! ```

mod glb;
mod json;
#[cfg(feature = "legacy")]
pub mod legacy;
mod mesh_file;
mod output;
mod preset;
mod reference;
pub mod save;
mod text;
mod trace;
mod world_file;

pub use glb::{GlbWriter, WaterSheet};
pub use mesh_file::MeshAccess;
pub use output::OutputFile;
pub use preset::{preset, preset_names, preset_text};
pub use reference::{key_reference, starter_file, world_schema};
pub use text::{MAX_TEXT_BYTES, is_utf16, read_text};
pub use trace::{Trace, TraceFrame, TraceWriter, TraceZone, read_trace};
pub use world_file::{
    Manifest, WorldFileError, load_world, load_world_with, parse_season, parse_world,
    parse_world_with, resolved_text,
};
