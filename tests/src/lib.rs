//! Tests that cross packages. They use only public APIs.
#![cfg(test)]

mod determinism;
mod edits;
mod field;
mod host;
mod keys;
mod materials;
mod props;
mod queries;
mod route;
mod streaming;
mod terrain;
mod threads;
mod world_files;
mod worlds;
