//! The C ABI. include/speleo.h is generated from these files, so their doc comments are for C.
//!
//! The header's rules are every function's safety contract. A pointer that may be null is taken as
//! an `Option` of a reference or a box, which has the same ABI. An enum from the host is taken as a
//! `u32`, since it may hold any number.

// The header has the functions in this order, which the blank lines keep from rustfmt.
mod boundary;
mod def;
mod float_mode;
mod memory;
mod status;
mod values;

mod spec;

mod paths;
mod pool;

mod callbacks;
mod world_def;

mod world;

mod commands;
mod edit;
mod prediction;

mod frame;

mod mesh;

mod capture;

mod view;
