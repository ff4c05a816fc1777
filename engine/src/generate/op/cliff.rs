use super::Kind;
use crate::density::shape::Room;
use crate::schema::reflect::table;

table! {
    /// Sheer faces.
    pub struct Cliff {
        /// The share of a wall's height that is made upright.
        strength: f64 = 0.5, in 0..=1;
    }
}

impl Kind for Cliff {
    fn reshape(&self, weight: f64, room: Room) -> Room {
        room.straightened(0.75 * (self.strength * weight).min(1.0))
    }
}
