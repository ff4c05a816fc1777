//! The description of a world, in metres: [`WorldDef`] to edit, and [`Spec`] once it is valid.

pub use crate::density::noise::RoughnessKind;
pub use crate::generate::op::{Op, OpEntry, kinds as ops};
pub use crate::generate::spec::*;
pub use crate::schema::{Fault, Length, NoiseDef, Range};
#[doc(hidden)]
pub use crate::schema::{reflect, suggestion};
