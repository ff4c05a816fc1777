//! Keeps what the host holds within the caps on memory, tiles and props.

use hecs::Component;
use speleo_engine::Plan;

use super::Stream;
use super::components::{Props, Shown, Wanted};
use super::want::assess;

/// The most tiles that the host holds, empty ones included. The furthest give way.
pub const MAX_TILES: usize = 1 << 19;
/// A horizon is lifted only once no more than this share of its caps is in use.
const LIFTING_LOAD: f64 = 0.9;

#[derive(Default)]
pub(super) struct Horizons {
    pub tiles: Horizon,
    pub cells: Horizon,
}

pub(super) struct Horizon {
    /// Nothing is wanted this many metres from every viewer.
    pub distance: f32,
    /// Whether a viewer has moved since it was last lifted.
    pub may_lift: bool,
}

impl Default for Horizon {
    fn default() -> Self {
        Self { distance: f32::INFINITY, may_lift: false }
    }
}

impl Horizon {
    fn is_lift_due(&self, load: f64) -> bool {
        self.distance.is_finite() && self.may_lift && load <= LIFTING_LOAD
    }
}

/// Past a cap, takes back the furthest tiles or cells, and wants none as far. It tries for them again
/// when a viewer has moved and there is room.
pub(crate) fn keep_within_caps(stream: &mut Stream, plan: &Plan) {
    keep_within::<Shown>(stream, plan, tile_load, |horizons| &mut horizons.tiles);
    keep_within::<Props>(stream, plan, prop_load, |horizons| &mut horizons.cells);
}

pub(super) fn is_lift_due(stream: &Stream) -> bool {
    let Horizons { tiles, cells } = &stream.horizons;
    tiles.is_lift_due(tile_load(stream)) || cells.is_lift_due(prop_load(stream))
}

/// `Held` is the component of what counts toward `load`.
fn keep_within<Held: Component>(
    stream: &mut Stream,
    plan: &Plan,
    load: fn(&Stream) -> f64,
    horizon: fn(&mut Horizons) -> &mut Horizon,
) {
    let current = load(stream);
    if current > 1.0 {
        let mut held = stream.items_with::<Held>();
        held.iter().for_each(|&item| assess(stream, plan, item, stream.wanted(item).by));
        held.sort_by_cached_key(|&item| stream.distance(item).to_bits());
        while let Some(item) = held.pop().filter(|_| load(stream) > 1.0) {
            let (distance, horizon) = (stream.distance(item), horizon(&mut stream.horizons));
            horizon.distance = horizon.distance.min(distance);
            stream.take_back(item);
        }
    } else if horizon(&mut stream.horizons).is_lift_due(current) {
        *horizon(&mut stream.horizons) = Horizon::default();
    } else {
        return;
    }
    stream.items_with::<Wanted>().into_iter().for_each(|item| stream.requeue(item));
}

/// The share of the fuller of the tiles' two caps that is in use.
fn tile_load(stream: &Stream) -> f64 {
    let held = &stream.outbox.held;
    share(held.mesh_bytes, stream.limits.mesh_bytes).max(share(held.tiles, MAX_TILES))
}

fn prop_load(stream: &Stream) -> f64 {
    share(stream.outbox.held.props, stream.limits.props)
}

fn share(used: usize, cap: usize) -> f64 {
    if used == 0 { 0.0 } else { used as f64 / cap as f64 }
}
