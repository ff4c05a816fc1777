//! A world as bytes: records for peers, its whole state, and save folders.
//!
//! `docs/formats.md` describes the bytes.

mod bricks;
mod envelope;
mod folder;
mod journal;
mod message;
mod parts;
mod state;
mod wire;

pub use envelope::{FORMAT_VERSION, FormatError};
pub use folder::{LockedSave, Opened, Recovery, SaveError, SaveFolder, SaveProblem};
pub use message::{Body, Message, Misfit, encode_record};
pub use parts::{Assembler, MAX_RECORD_BYTES, catch_up, split};
pub use state::{decode_state, encode_state};
