//! Worlds that are heavy to plan.

use speleo::{Snapshot, TileCoord};
use speleo_engine::TileBuilder;

use crate::worlds::{parse, snapshot};

const DENSE_LINKS: &str =
    "params = { room_spacing = 8, room_density = 1, tunnel_density = 1, tunnel_max_length = 24 }";

fn stratum(keys: &str) -> Snapshot {
    snapshot(&parse(&format!("[[strata]]\nname = 's'\n{keys}")))
}

fn tile_at(world: &Snapshot, at: [f64; 3]) -> TileCoord {
    world.scale().tiles_over(at, at, 0).tiles().next().unwrap()
}

/// The slices that plan a tile, which must end.
fn slices_for(world: &Snapshot, at: [f64; 3]) -> usize {
    let is_planned = |_: &usize| !TileBuilder::prepare(world, tile_at(world, at));
    (0..50_000).find(is_planned).expect("the plan forgets what it has just worked out")
}

/// The sum of the field's steps, at every 3 m around a point on the spine.
fn field_sum(world: &Snapshot, z: i32) -> i64 {
    let point =
        |i: i32| [i % 16 * 3 - 24, i / 16 % 16 * 3 - 24, z + i / 256 * 3 - 6].map(f64::from);
    let samples = world.sample(&(0..1024).map(point).collect::<Vec<_>>()).unwrap();
    samples.iter().map(|sample| (sample.density * 4096.0).round() as i64).sum()
}

/// The sums are those of version 1.
#[test]
fn crowded_and_tall_networks_plan_in_slices_and_keep_their_terrain() {
    for (keys, z, sum) in [
        ("params = { room_spacing = 12, room_density = 1 }", -39, 713_339),
        (&format!("{DENSE_LINKS}\nheight = 32"), -22, 558_525),
        ("height = 2048\n[[strata]]\nname = 't'\nheight = 2048", -1031, -8_818_709),
    ] {
        let world = stratum(keys);
        assert!(slices_for(&world, [0.0, 0.0, z.into()]) > 100, "{keys}");
        assert_eq!(field_sum(&world, z), sum, "{keys}");
    }
}

#[test]
fn planning_a_crowded_network_grows_no_faster_than_its_rooms() {
    let slices = |height: f64| {
        let (world, z) = (stratum(&format!("{DENSE_LINKS}\nheight = {height}")), -height / 2.0);
        let first = slices_for(&world, [0.0, 0.0, z]);
        assert_eq!(slices_for(&world, [0.0, 0.0, z]), 0);
        first
    };
    let (low, tall) = (slices(64.0), slices(128.0));
    assert!(tall < 3 * low, "{low} and {tall}");
}

#[test]
fn many_long_passages_are_planned_a_few_sites_at_a_time() {
    let keys = "archetype = 'flat_plain'\npassages.count = 12\n[[strata]]\nname = 't'\n\
        archetype = 'flat_plain'\n[layout]\ngap = 2048";
    let (sliced, whole) = (stratum(keys), stratum(keys));
    assert!(slices_for(&sliced, [0.0, 0.0, -40.0]) > 12 * 8);
    let floors =
        |world: &Snapshot| world.plan().passages().map(|it| it.floor()).collect::<Vec<_>>();
    assert!(floors(&sliced).len() == 12 && floors(&sliced) == floors(&whole));
}

#[test]
fn slots_that_share_a_seed_keep_their_own_rooms() {
    let keys = "passages = []\n[[strata]]\nname = 't'\n[layout]\nseeds = [5, 5]";
    let (fresh, used) = (stratum(keys), stratum(keys));
    field_sum(&used, -32);
    assert_eq!(field_sum(&used, -104), field_sum(&fresh, -104));
}
