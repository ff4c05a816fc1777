//! A world as bytes: records for peers, its whole state, and save folders.
//!
//! `docs/formats.md` describes the bytes.

mod allowance;
mod bricks;
mod envelope;
mod folder;
mod journal;
mod lock;
mod message;
mod parts;
mod provenance;
mod state;
mod wire;

pub use allowance::Allowance;
pub use envelope::{FORMAT_VERSION, FormatError};
pub use folder::{LockedSave, Opened, Recovery, SaveError, SaveFolder, SaveProblem};
pub use message::{Body, Message, Misfit, encode_record};
pub use parts::{Assembler, Delivery, MAX_RECORD_BYTES, catch_up, split};
pub use provenance::{Author, Claim, Fingerprint, MAX_FINGERPRINTS, Provenance};
pub use state::{State, decode_state, encode_state};
