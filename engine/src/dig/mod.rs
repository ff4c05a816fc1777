//! Changing a world: brushes, falling rock and the ledger.

pub(crate) mod edit;
pub(crate) mod fall;
pub(crate) mod ledger;
