//! A world as bytes: records for peers, its whole state, and save folders.
//!
//! `docs/formats.md` describes the bytes.

mod allowance;
mod bricks;
mod envelope;
mod error;
mod folder;
mod index;
mod journal;
mod limits;
mod lock;
mod message;
mod pack;
mod packed;
mod page;
mod parts;
mod provenance;
mod reading;
mod state;
mod wire;

pub use allowance::Allowance;
pub use envelope::{FORMAT_VERSION, FormatError};
pub use error::{SaveError, SaveProblem};
pub use folder::{LockedSave, SaveFolder};
pub use message::{Body, Message, Misfit, encode_record};
pub use packed::PackedState;
pub use parts::{Assembler, Delivery, MAX_RECORD_BYTES, catch_up, split};
pub use provenance::{Author, Claim, Fingerprint, MAX_FINGERPRINTS, Provenance};
pub use reading::{Opened, Recovery};
pub use state::{State, decode_state, encode_state};
