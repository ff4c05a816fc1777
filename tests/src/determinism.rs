//! The same bits everywhere.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use speleo::{Budget, Config, Edit, Events, InstructionSet, MAX_COORDINATE, TileCoord, Viewer};
use speleo_engine::{Seams, TileBuilder};

use crate::host::{Host, small, sphere, threads};
use crate::keys::{paths, variations};
use crate::worlds::{IN_CAVES, SLAB, caves, parse, slab, snapshot};

fn play(config: Config, budget: Budget) -> (Vec<Events>, (u64, u64)) {
    let mut host = Host::with(&caves(), config);
    let mut frames = Vec::new();
    for frame in 0..24 {
        // Two viewers mirror each other, which makes many ties in distance.
        let x = 2.0 * f64::from(frame);
        host.handle.set_viewer(1, small([x, 0.0, -24.0])).unwrap();
        host.handle.set_viewer(2, Viewer::collision([-x, 0.0, -24.0], 8.0)).unwrap();
        match frame {
            6 | 7 => _ = host.handle.edit(Edit::carve(sphere([x, 0.0, -24.0], 3.0))).unwrap(),
            14 => _ = host.handle.reconfigure(caves().with_seed(6)).unwrap(),
            _ => {}
        }
        frames.push(host.step(budget));
    }
    frames.extend(host.settle());
    (frames, host.hashes())
}

#[test]
fn lockstep_events_are_the_same_on_any_threads_and_instructions() {
    let expected = play(threads(1), Budget::Lockstep);
    assert!(expected.0.iter().any(|events| !events.props_added.is_empty()));
    assert!(expected.0.iter().filter(|events| !events.meshes.is_empty()).count() > 5);
    for simd in InstructionSet::available() {
        for count in [1, 2, 5] {
            let mut config = threads(count);
            config.simd = simd;
            assert!(play(config, Budget::Lockstep) == expected, "{count} threads, {simd}");
        }
    }
}

#[test]
fn jobs_that_finish_in_another_order_give_the_same_events() {
    let (mut config, calls) = (threads(5), AtomicU64::new(0));
    config.job_hook = Some(Arc::new(move |_| {
        if calls.fetch_add(1, Ordering::Relaxed) % 37 == 0 {
            std::thread::sleep(Duration::from_millis(2));
        }
    }));
    assert!(play(config, Budget::Lockstep) == play(threads(1), Budget::Lockstep));
}

#[test]
fn any_budget_settles_to_the_same_world() {
    let expected = play(threads(1), Budget::Lockstep).1;
    for budget in [Duration::ZERO, Duration::from_millis(1), Duration::MAX] {
        assert_eq!(play(threads(2), Budget::Time(budget)).1, expected);
    }
}

#[test]
fn tiles_are_the_same_in_any_order_and_mix_of_levels() {
    let spec = speleo::load_world("default").unwrap();
    let column = |level: u8| {
        [(0, -1), (-1, -1), (0, -2), (-1, -3)].map(|(x, z)| TileCoord { level, index: [x, x, z] })
    };
    let tiles: Vec<TileCoord> = [5, 0, 3, 1, 4, 2].into_iter().flat_map(column).collect();
    let alone =
        |&tile: &TileCoord| TileBuilder::default().build(&snapshot(&spec), tile, Seams::NONE);
    let expected: Vec<_> = tiles.iter().map(alone).collect();
    assert!(expected.iter().flatten().count() > 12);

    let (shared, mut builder) = (snapshot(&spec), TileBuilder::default());
    for index in (0..tiles.len()).rev().chain((0..tiles.len()).map(|index| index * 7 % tiles.len()))
    {
        assert!(
            builder.build(&shared, tiles[index], Seams::NONE) == expected[index],
            "{}",
            tiles[index]
        );
    }
}

#[test]
fn changing_any_key_changes_the_hash_and_a_live_world_equals_a_fresh_one() {
    let mut viewer = small(IN_CAVES);
    (viewer.distance, viewer.vertical_distance) = (4.0, 4.0);
    let (base, mut live) = (caves(), Host::settled(&caves(), viewer));
    let mut hashes = std::collections::HashSet::from([base.hash()]);
    let mut fixed = Vec::new();
    for path in paths(base.def()) {
        let Some(spec) = variations(base.def(), &path).next() else {
            fixed.push(path);
            continue;
        };
        assert!(hashes.insert(spec.hash()), "{path} is not in the hash");
        live.handle.reconfigure(spec.clone()).unwrap();
        live.settle();
        assert_eq!(live.hashes(), Host::settled(&spec, viewer).hashes(), "{path}");
    }
    // These can only name something that this world has no other of.
    fixed.retain(|path| !path.ends_with(".rock") && !path.ends_with(".profile.biome"));
    assert_eq!(fixed, ["format", "layout.season"]);
}

fn layout(keys: &str) -> Vec<String> {
    let spec = parse(&format!(
        "{keys}\nstrata = [{{ name = 'a' }}, {{ name = 'b', archetype = 'flat_plain' }}, {{ name = 'c' }}]"
    ));
    snapshot(&spec).plan().strata().map(|stratum| stratum.def.name.clone()).collect()
}

#[test]
fn fixed_slots_alone_are_used() {
    assert_eq!(layout(""), ["a", "b", "c"]);
    assert_eq!(layout("layout.fixed = { 0 = 'c', 1 = 'a', 2 = 'c' }"), ["c", "a", "c"]);
    let unfilled =
        speleo::parse_world("test", "layout.fixed = { 1 = 'a' }\nstrata = [{ name = 'a' }]");
    assert!(unfilled.unwrap_err().to_string().contains("leaves slot 0 without a stratum"));
}

#[test]
fn a_pool_is_dealt_whole_before_it_is_reshuffled() {
    let deal = |seed: u32| {
        layout(&format!(
            "seed = {seed}\nlayout = {{ pool = ['a', 'b', 'c'], fixed = {{ 0 = 'b' }} }}"
        ))
    };
    let slots = deal(1);
    assert_eq!((slots.len(), slots[0].as_str()), (10, "b"));
    for round in slots[1..].chunks(3) {
        assert!(["a", "b", "c"].iter().all(|name| round.contains(&name.to_string())));
    }
    assert_ne!(slots, deal(2));
}

#[test]
fn a_gap_is_plain_rock_between_slots() {
    let snapshot = snapshot(&parse(
        "layout.gap = 12.5\nstrata = [{ name = 'a', height = 20, passages = [] }, { name = 'b' }]",
    ));
    let bounds: Vec<_> =
        snapshot.plan().strata().map(|stratum| (stratum.top, stratum.bottom)).collect();
    assert_eq!(bounds, [(0.0, -20.0), (-32.5, -96.5)]);
    let points: Vec<_> =
        (0..400).map(|i| [f64::from(i % 20) * 5.0, f64::from(i / 20) * 5.0, -26.0]).collect();
    assert!(snapshot.sample(&points).unwrap().iter().all(|sample| sample.density == -4.0));
}

#[test]
fn far_and_negative_places_have_the_detail_of_the_origin() {
    let meshes = |x: f64| {
        let mut host = Host::new(&slab());
        host.look(Viewer::collision([x, -x, SLAB.0], 7.0));
        host.edit(Edit::carve(sphere([x + 0.3125, -x, SLAB.0], 1.7)));
        host.settle();
        host.audit();
        host.world.meshes().iter().map(|mesh| mesh.vertices().to_vec()).collect::<Vec<_>>()
    };
    let at_origin = meshes(0.0);
    for x in [-8.0, -9_900_000.0, MAX_COORDINATE - 8.0] {
        assert!(meshes(x) == at_origin, "{x}");
    }

    let mut host = Host::settled(&caves(), small([MAX_COORDINATE, -MAX_COORDINATE, -20.0]));
    host.audit();
    let refusal = host.handle.set_viewer(1, small([MAX_COORDINATE + 1.0, 0.0, 0.0])).unwrap_err();
    assert!(refusal.to_string().contains("from -10000000 to 10000000"), "{refusal}");
}
