//! The keys of `formula`.

use super::Params;
use crate::schema::Faults;
use crate::schema::reflect::table;

table! {
    /// A cave that is written as a formula.
    pub struct FormulaCave {
        /// A formula that is negative in the air. `x` and `y` are the world's, and `z` is the height
        /// above the stratum's bottom.
        air: String = "abs(z - 20) + 2 * noise(14, 3) - 6".to_owned();
    }
}

impl Params for FormulaCave {
    fn check(&self, _: f64, _: &mut Faults) {}
}
