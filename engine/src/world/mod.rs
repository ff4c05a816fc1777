//! Generated rock plus edits and harvests: the snapshot, and its field.

pub(crate) mod edits;
pub(crate) mod field;
mod harvested;
mod rock;
pub(crate) mod snapshot;
