//! Tests that cross packages. They use only public APIs.
#![cfg(test)]

mod coats;
mod companions;
mod coop;
mod determinism;
mod digger;
mod drills;
mod edits;
mod falling;
mod field;
mod frames;
mod host;
mod joints;
mod keys;
mod landmarks;
mod materials;
mod model;
mod pinned;
mod planning;
mod profiling;
mod props;
mod props_and_edits;
mod queries;
mod route;
mod saves;
mod seams;
mod streaming;
mod sweeps;
mod terrain;
mod threads;
mod tools;
mod volume;
mod warnings;
mod world_files;
mod worlds;
mod yields;
