//! A spec and its plan: archetypes, ops, passages, the route and rock types.

mod archetype;
pub(crate) mod material;
pub(crate) mod op;
pub(crate) mod plan;
pub(crate) mod prop;
mod setting;
pub(crate) mod spec;
pub(crate) mod terrain;
