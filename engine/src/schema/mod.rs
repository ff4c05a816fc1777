//! Declaring keys: their types, ranges and faults, and walking over them.

mod fault;
mod length;
pub mod reflect;
pub mod stored;
mod value;

pub(crate) use fault::Faults;
pub use fault::{Fault, suggestion};
pub use length::Length;
pub(crate) use length::{m, round_metres};
pub use value::{NoiseDef, Range};
pub(crate) use value::{noise, range};
