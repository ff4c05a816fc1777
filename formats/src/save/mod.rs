//! A world as bytes: records, snapshots and save folders.
