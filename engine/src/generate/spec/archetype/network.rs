//! The keys of `tunnel_network` and `underwater`, and how far their shapes reach.

use glam::DVec3;

use super::Params;
use crate::density::noise::RoughnessKind;
use crate::density::shape::Blending;
use crate::lattice::grid::REACH;
use crate::schema::reflect::table;
use crate::schema::{Faults, Length, NoiseDef, Range, m, noise, range};

table! {
    /// Rooms joined by winding corridors.
    pub struct Network {
        /// The grid cell of rooms.
        room_spacing: Length = m(32), in 8..=512;
        /// The chance of a room in a cell.
        room_density: f64 = 0.35, in 0..=1;
        /// A room's horizontal radius.
        room_radius: Range<Length> = range(m(4), m(10)), in 0.5..=128;
        /// A room's vertical radius over its horizontal one.
        room_height_ratio: f64 = 0.85, in 0.1..=1;
        /// The share of rooms that are rounded boxes or long capsules, not ellipsoids.
        room_variety: f64 = 0.5, in 0..=1;
        /// How far a room's floor is below its centre, in vertical radii.
        floor_cut: Range<f64> = range(0.7, 0.9), in 0..=1;
        /// Lifts and lowers floors, and the rooms on them.
        floor_relief: NoiseDef = noise(1, 16), in 0..=16;
        /// Calms the roughness of floors; at 0 they are as rough as walls.
        floor_bias: f64 = 1.0, in 0..=100;
        /// How much of a corridor's climb starts inside the lower room, on a bank of rock.
        mouth_rise: f64 = 0.0, in 0..=1;
        /// The run of that bank when `mouth_rise` is 1.
        mouth_blend: Length = m(2), in 0.25..=64;
        /// The radius of the room at the origin; 0 for none.
        hub_radius: Length = m(12), in 0..=128;
        /// The tree links that end at the hub; 0 for any number.
        hub_links: u32 = 4, in 0..=12;
        /// A corridor's radius.
        tunnel_radius: Range<Length> = range(m(1.5), m(2)), in 0.25..=16;
        /// The chance that a room has a second link, which makes a loop.
        tunnel_density: f64 = 0.4, in 0..=1;
        /// The longest link, unless a room has no shorter way toward the hub.
        tunnel_max_length: Length = m(90), in 1..=4096;
        /// A corridor's sideways bend; at most a quarter of its length is used.
        tunnel_wander: Length = m(6), in 0..=128;
        /// Its up and down bend, as a share of that.
        tunnel_vertical_wander: f64 = 0.25, in 0..=1;
        /// The preference for level links.
        tunnel_horizontal_bias: f64 = 0.5, in 0..=1;
        /// Links each room toward the hub. Otherwise it links to its nearest, and may be cut off.
        flow_to_origin: bool = true;
        /// Links a room to another that is nearer the hub, if every course to the nearest one would spoil
        /// another link or be spoiled by it.
        tunnel_reroute: bool = false, since 2;
        /// Gives corridors a flat floor.
        tunnel_floor: bool = true;
        /// Lets a steep loop descend by ledges.
        tunnel_ledges: bool = true;
        /// The steepest direct ramp, in degrees. A steeper tree link winds.
        gentle_slope: f64 = 44.0, in 0..=90;
        /// The tallest ledge; 0 for no ledges.
        ledge_height: Length = m(3), in 0..=64;
        /// The ledges wanted in a steep loop; 0 for as many as it needs.
        ledge_count: u32 = 0, in 0..=32;
        /// The rounding where shapes meet.
        blend: Length = m(1), in 0..=8;
        /// Bends whole shapes sideways.
        warp: NoiseDef = noise(4, 16), in 0..=32;
        /// The texture of walls.
        roughness: NoiseDef = noise(0.5, 2.5), in 0..=8;
        /// Distorts that texture.
        roughness_warp: NoiseDef = noise(0, 8), in 0..=16;
        /// The character of that texture.
        roughness_kind: RoughnessKind = RoughnessKind::Fbm;
        /// Stretches the warp and the roughness along Z.
        vertical_scale: f64 = 1.0, in 0.1..=10;
        /// Carves narrow, wandering tubes near the network.
        worms: bool = true;
        /// The size of their bends.
        worm_wavelength: Length = m(16), in 2..=256;
        /// Their width, as a share of the noise's range.
        worm_threshold: f64 = 0.06, in 0.01..=0.5;
        /// How strongly they keep level.
        worm_flatten: f64 = 3.0, in 1..=10;
        /// Worms open only if this is more than `rock_density`, and widen as it grows.
        worm_strength: f64 = 10.0, in 0..=1000;
        /// The rock's resistance to worms.
        rock_density: f64 = 8.0, in 0..=1000;
        /// How far from the network they reach; 0 for no limit.
        worm_range: Length = m(16), in 0..=64;
    }
}

/// The most grid cells whose shapes may reach one point.
const MAX_CELLS_IN_REACH: f64 = 40_000.0;
/// No link's ends are more cells apart along an axis, those that leave the search included.
pub(crate) const LINK_CELLS: f64 = 4.0;
/// A winding link is at most this many grid cells long.
pub(crate) const MAX_CELLS: f64 = 5.0;

impl Network {
    /// The share of the walls' roughness that floors have.
    pub(crate) fn floor_share(&self) -> f64 {
        1.0 / (1.0 + 3.0 * self.floor_bias)
    }

    pub(crate) fn air_blending(&self) -> Blending {
        let sideways = self.warp.amplitude.metres();
        Blending {
            blend: self.blend.metres() as f32,
            roughness: self.roughness.amplitude.metres() as f32,
            warp: DVec3::new(sideways, sideways, self.floor_relief.amplitude.metres()),
            reach: REACH,
        }
    }

    /// No node's shapes lie further from it, in metres.
    pub(crate) fn extent(&self) -> DVec3 {
        let spacing = self.room_spacing.metres();
        let widest =
            (1.5 * self.room_radius.max.metres()).max(5.0 * self.tunnel_radius.max.metres());
        let sway = self.tunnel_wander.metres().min(1.5 * spacing);
        let widest = widest
            + 2.0 * self.roughness.amplitude.metres()
            + if self.worms { self.worm_range.metres() } else { 0.0 };
        // A link that strays further along an axis has no length left to come back to its other end.
        let level = LINK_CELLS.midpoint(MAX_CELLS) * spacing + sway + widest;
        // A layer is at most one and a half cells tall.
        DVec3::new(level, level, LINK_CELLS * 1.5 * spacing + sway + 1.5 * widest)
    }
}

impl Params for Network {
    fn check(&self, height: f64, faults: &mut Faults) {
        let (spacing, influence) =
            (self.room_spacing.metres(), self.extent() + self.air_blending().influence());
        let cells = ((influence * 2.0).min(DVec3::MAX.with_z(height)) / spacing).element_product();
        if spacing >= 8.0 && cells > MAX_CELLS_IN_REACH {
            let problem = format!(
                "is too small: {cells:.0} cells would reach each point, and the limit is \
                 {MAX_CELLS_IN_REACH}; raise it, or lower `room_radius`, `warp` or `worm_range`"
            );
            faults.add("room_spacing", problem);
        }
    }
}
