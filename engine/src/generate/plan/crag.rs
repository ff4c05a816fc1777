//! The rock that carries a switchback across an open stratum: towers of blocks between its lanes, and
//! more blocks under its floor, so that the way down is a ledge on a cliff.
//!
//! Crags are built before everything that is walked on, which is then cut through them. Their sizes are
//! in [`Axis::lane`]s, so a wider passage has a larger crag.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::fixture::Fixture;
use super::{LANDING_HEIGHT, LANDING_RADIUS, Passage, Plan};
use crate::density::shape::{Room, subdivide};
use crate::lattice::dice::Dice;
use crate::schema::noise;

/// The amplitude and the wavelength of the blocks' texture, in metres.
const LUMPS: (f64, f64) = (0.5, 3.0);
/// The rounding of a block's edges, as a share of its least half-size.
const ROUNDING: f64 = 0.35;
/// A block keeps this many metres from the middle of a landing, its texture included.
const LANDING_CLEARANCE: f64 = LANDING_RADIUS + 2.0;
/// A block that this narrows to a smaller half-width is left out, in metres.
const LEAST_HALF_WIDTH: f64 = 0.75;
/// The most lanes between towers, and between the blocks under the floor.
const TOWER_SPACING: f64 = 3.3;
const LEDGE_SPACING: f64 = 2.0;
/// A tower's last block begins at most this many lanes under the lower landing.
const ROOT: f64 = 2.0;
/// A tower's block reaches this many times as far down as the next one's top, so no seam opens.
const OVERLAP: f64 = 1.4;

/// A switchback's middle line, seen from above.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    /// Between the landings.
    pub center: DVec2,
    /// The direction from there to the middle of the far turns, and the metres.
    pub outward: DVec2,
    pub length: f64,
    /// From it to each lane, in metres.
    pub lane: f64,
}

impl Axis {
    fn nearest(&self, place: DVec2) -> DVec2 {
        self.center + self.outward * (place - self.center).dot(self.outward).clamp(0.0, self.length)
    }
}

/// An upright box with worn edges. Lengths are in metres.
struct Block {
    /// The middle of its top.
    top: DVec3,
    heading: DVec2,
    half_widths: DVec2,
    height: f64,
}

impl Block {
    fn new(dice: Dice, top: DVec3, half_width: f64, height: f64) -> Self {
        let side = |index: usize| half_width * dice.of("side").nth(index).between(0.6, 1.35);
        let half_widths = DVec2::new(side(0), side(1));
        Self { top, heading: dice.of("heading").heading(), half_widths, height }
    }

    fn spans(&self, low: f64, high: f64) -> bool {
        self.top.z > low && self.top.z - self.height < high
    }

    /// Narrowed until it leaves a landing open. `None` if too little of it is left.
    fn clear_of(mut self, landing: DVec3) -> Option<Self> {
        if self.spans(landing.z - 2.0 * LUMPS.0, landing.z + LANDING_HEIGHT) {
            let room = self.top.xy().distance(landing.xy()) - LANDING_CLEARANCE;
            self.half_widths *= (room / self.half_widths.length()).min(1.0);
        }
        (self.half_widths.min_element() > LEAST_HALF_WIDTH).then_some(self)
    }

    fn add_to(&self, fixture: &mut Fixture) {
        let half = self.half_widths.extend(self.height / 2.0);
        let rounding = ROUNDING * half.min_element();
        // A room's floor is flat and smooth, so it is put well under the block.
        let lift = half.z + 4.0 * LUMPS.0;
        let room = Room::new(self.heading, half - rounding, DVec3::splat(rounding), lift);
        fixture.beds.add(self.top - DVec3::Z * (half.z + lift), room);
    }
}

/// The crags of the switchbacks that enter and leave a slot.
pub(super) fn crags(plan: &Plan, slot: usize) -> Fixture {
    let setting = plan.setting(slot);
    let mut fixture = Fixture::textured(setting, &noise(LUMPS.0, LUMPS.1));
    if setting.def().archetype.is_tunnelled() {
        return fixture;
    }
    let arriving = slot.checked_sub(1).map_or(&[][..], |above| plan.passages_from(above));
    let passages =
        || arriving.iter().enumerate().chain(plan.passages_from(slot).iter().enumerate());
    let landings: Vec<DVec3> = passages()
        .map(|(_, passage)| passage.ends[slot - passage.slot].landing)
        .chain([plan.spine_floor(slot)])
        .collect();
    for (index, passage) in passages() {
        let Some(axis) = passage.crag else { continue };
        let dice = plan.setting(passage.slot).dice.of("crag").nth(index);
        let blocks = towers(dice, passage, axis).into_iter().chain(ledges(dice, passage, axis));
        blocks
            .filter(|block| block.spans(setting.bottom, setting.top))
            .filter_map(|block| landings.iter().copied().try_fold(block, Block::clear_of))
            .for_each(|block| block.add_to(&mut fixture));
    }
    fixture
}

/// Stacks along the axis, from under the first ramp to a little under the lower landing.
fn towers(dice: Dice, passage: &Passage, axis: Axis) -> Vec<Block> {
    let Axis { center, outward, length, lane } = axis;
    let [upper, lower] = passage.ends.map(|end| end.landing.z);
    let count = (length / (TOWER_SPACING * lane)).ceil() as usize;
    let mut blocks = Vec::new();
    for tower in 0..count {
        let share = (tower + 1) as f64 / count as f64;
        let (dice, place) = (dice.of("tower").nth(tower), center + outward * length * share);
        let mut z = upper - lane * (1.0 + share * dice.of("summit").between(0.0, 2.0));
        while z > lower - ROOT * lane {
            let dice = dice.with(z.to_bits());
            let height = lane * dice.of("height").between(1.4, 3.4);
            let half_width =
                lane * profile((z - lower) / lane) * dice.of("girth").between(0.9, 1.5);
            let top = (place + dice.of("shift").heading() * 0.35 * lane).extend(z);
            blocks.push(Block::new(dice, top, half_width, OVERLAP * height));
            z -= height;
        }
    }
    blocks
}

/// A tower's relative width, so many lanes above the lower landing. It spreads where it meets the
/// ground, and narrows under that, where it may hang in the air.
fn profile(above: f64) -> f64 {
    let flare = 1.0 + 0.8 * (1.0 - (above - 0.5).abs() / 2.5).max(0.0);
    let taper = (1.0 + above / (2.0 * ROOT)).min(1.0);
    flare * taper
}

/// Blocks under the floor, a little toward the axis. Some rise above the floor, and the passage trims
/// those to a broken rim.
fn ledges(dice: Dice, passage: &Passage, axis: Axis) -> Vec<Block> {
    let (floor, lane) = (passage.floor.floors().collect::<Vec<_>>(), axis.lane);
    let block = |(index, point): (usize, DVec3)| {
        let dice = dice.of("ledge").nth(index);
        let inward = point.xy().lerp(axis.nearest(point.xy()), 0.15);
        let place = inward + dice.of("shift").heading() * 0.2 * lane;
        let z = point.z + lane * dice.of("rise").between(-0.35, 0.25);
        let height = lane * dice.of("height").between(1.6, 3.8);
        Block::new(dice, place.extend(z), 0.85 * lane, height)
    };
    subdivide(&floor, LEDGE_SPACING * lane).into_iter().enumerate().map(block).collect()
}
