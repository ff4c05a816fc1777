//! The main route, and the walker that checks it.

use glam::{DVec3, Vec3Swizzles};
use speleo::spec::{Archetype, Length, Spec};
use speleo::{Edit, Mover, Reach, Snapshot, Verdict};

use crate::host::{Host, sphere};
use crate::keys::randomized;
use crate::worlds::{SLAB, caves, changed, furnished, parse, slab, snapshot};

fn walk(snapshot: &Snapshot, guide: &[[f64; 3]]) -> Verdict {
    snapshot.walk(guide, usize::MAX).unwrap()
}

/// By the walker, and by plain samples along the route's own points.
fn assert_walkable(spec: &Spec, label: &str) {
    let snapshot = snapshot(spec);
    let (route, last) = (snapshot.route(), snapshot.plan().strata().last().unwrap());
    assert!(route.is_complete && route.points[0] == snapshot.spawn(), "{label}");
    let Verdict::Connected(spots) = walk(&snapshot, &route.points) else {
        panic!("{label}: {:?}", walk(&snapshot, &route.points))
    };
    assert!((last.bottom..last.top).contains(&spots[spots.len() - 1][2]), "{label}");

    for ends in route.points.windows(2).map(|ends| [ends[0], ends[1]].map(DVec3::from)) {
        assert!(
            ends[0].distance(ends[1]) <= 0.5 && (ends[0].z - ends[1].z).abs() <= 0.45,
            "{label}: a jump at {}",
            ends[0]
        );
    }
    let heights = [-0.3, 0.45, 1.0, 1.42];
    let points: Vec<_> = route
        .points
        .iter()
        .flat_map(|&[x, y, z]| heights.map(|height| [x, y, z + height]))
        .collect();
    for (samples, foot) in snapshot.sample(&points).unwrap().chunks(4).zip(&route.points) {
        let clear =
            samples[1].density > 0.0 && samples[2..].iter().all(|sample| sample.density >= 0.34);
        assert!(
            samples[0].density < 0.0 && clear,
            "{label}: no place to stand at {foot:?}: {samples:?}"
        );
    }
}

#[test]
fn the_default_world_is_walkable_from_top_to_bottom() {
    for seed in 0..6 {
        assert_walkable(
            &speleo::load_world("default").unwrap().with_seed(seed),
            &format!("seed {seed}"),
        );
    }
}

#[test]
fn every_archetype_is_walkable_whatever_its_keys_ops_and_disturbances() {
    for archetype in Archetype::NAMES {
        let base = changed(&furnished(archetype), |def| {
            def.edge.radius = Length::from_metres(0.0);
            def.strata.push(def.strata[0].clone());
            def.strata[2].name = "last".to_owned();
        });
        for seed in 0..6 {
            let prefixes = [
                "ops",
                "strata[0].params",
                "strata[2].params",
                "strata[0].disturbances",
                "strata[0].transition",
            ];
            assert_walkable(
                &randomized(&base, &prefixes, seed),
                &format!("{archetype}, seed {seed}"),
            );
        }
    }
}

#[test]
fn the_route_holds_at_any_voxel_size_and_without_a_spine_or_seals() {
    for (top, stratum) in [
        ("voxel_size = 0.125", ""),
        ("voxel_size = 0.5", ""),
        ("voxel_size = 1", ""),
        ("spine.radius = 0", ""),
        ("spine.radius = 30", ""),
        ("layout.gap = 50", "seal = 0"),
        ("edge.radius = 90", "seal = 0"),
        ("", "height = 8"),
        ("", "passages = { distance = [0, 0], mouth_radius = 0.5, mid_radius = 0.25, count = 4 }"),
        ("walker = { radius = 0.8, height = 3.5, slope = 30 }", ""),
    ] {
        let strata = [("a", "tunnel_network"), ("b", "floating_islands"), ("c", "maze")];
        let strata = strata.map(|(name, archetype)| {
            format!("[[strata]]\nname = '{name}'\narchetype = '{archetype}'\n{stratum}\n")
        });
        let snapshot = snapshot(&parse(&format!("{top}\n{}", strata.concat())));
        let verdict = walk(&snapshot, &snapshot.route().points);
        assert!(matches!(verdict, Verdict::Connected(_)), "{top} {stratum}: {verdict:?}");
    }
}

#[test]
fn every_switchback_is_gentle_and_walkable_and_adding_one_moves_no_other() {
    for seed in 0..6 {
        let with = |count: u32| {
            snapshot(&changed(&caves().with_seed(seed), |def| {
                def.strata[0].passages[0].count = count
            }))
        };
        let (two, three) = (with(2), with(3));
        assert!(
            two.plan().passages().zip(three.plan().passages()).all(|(a, b)| a.floor() == b.floor())
        );
        assert_eq!(three.plan().passages().count(), 3);
        for floor in three.plan().passages().map(|passage| passage.floor()) {
            let mut spans =
                floor.windows(2).map(|ends| DVec3::from(ends[1]) - DVec3::from(ends[0]));
            assert!(
                spans.all(|span| span.z.abs() <= span.xy().length() * 15f64.to_radians().tan())
            );
            assert!(matches!(walk(&three, &floor), Verdict::Connected(_)), "seed {seed}");
        }
    }
}

/// A maze over an empty hall, whose floor is at -72 and whose roof is at -24.
fn over_a_hall(passages: &str) -> Spec {
    parse(&format!(
        "[[strata]]
        name = 'maze'
        archetype = 'maze'
        height = 16
        transition = 'hard'
        passages = [{passages}]
        [[strata]]
        name = 'hall'
        archetype = 'flat_plain'
        transition = 'hard'
        params = {{ column_density = 0, floor_level = 0.125, ceiling_level = 0.875, floor_roughness.amplitude = 0 }}"
    ))
}

#[test]
fn a_crag_puts_rock_under_a_switchback_that_would_hang_in_the_air() {
    // A ramp's own bed is under 3.5 m deep.
    let carried_share = |spec: &Spec| {
        let world = snapshot(spec);
        let aloft = world.route().points.into_iter().filter(|at| (-62.0..-30.0).contains(&at[2]));
        let under: Vec<_> = aloft.map(|[x, y, z]| [x, y, z - 4.5]).collect();
        let rock = world.sample(&under).unwrap().iter().filter(|it| it.density < 0.0).count();
        rock as f64 / under.len() as f64
    };
    for seed in 0..4 {
        let [ramp, crag] = ["{}", "{ crag = true }"].map(|keys| over_a_hall(keys).with_seed(seed));
        let shares = [&ramp, &crag].map(carried_share);
        assert!(shares[0] < 0.2 && shares[1] > 0.8, "seed {seed}: {shares:?}");
        assert_walkable(&crag, &format!("seed {seed}"));

        for passage in snapshot(&crag).plan().passages() {
            for ends in passage.floor().windows(2) {
                let span = DVec3::from(ends[1]) - DVec3::from(ends[0]);
                assert!(span.z.abs() <= span.xy().length() * 15f64.to_radians().tan());
            }
        }
    }
}

#[test]
fn a_crag_walls_in_no_landing() {
    let worms = "{ style = 'worm', count = 5, distance = [30, 60] }";
    let mut beside_the_crag = 0;
    for seed in 0..4 {
        let spec = over_a_hall(&format!("{worms}, {{ crag = true, distance = [16, 20] }}"));
        let world = snapshot(&spec.with_seed(seed));
        let switchback = world.plan().passages().last().unwrap().floor();
        for landing in world.plan().passages().map(|passage| passage.arrival()) {
            let path = world.path(landing, [0.0, 0.0, -72.0], Mover::walker()).unwrap();
            assert_eq!(path.reach, Reach::Found, "seed {seed}, from {landing:?}");
            let is_near =
                |at: &[f64; 3]| (DVec3::from(*at) - DVec3::from(landing)).xy().length() < 12.0;
            let is_a_worms = switchback.last() != Some(&landing);
            beside_the_crag += usize::from(is_a_worms && switchback.iter().any(is_near));
        }
    }
    assert!(beside_the_crag > 0);
}

#[test]
fn a_plug_blocks_the_route_where_it_is_and_digging_reopens_it() {
    let mut host = Host::new(&changed(&caves(), |def| def.layout.gap = Length::from_metres(40.0)));
    let route = host.handle.view().snapshot().route().points;
    let plug = *route.iter().find(|point| point[2] < -52.0).unwrap();
    host.edit(Edit::fill(sphere([plug[0], plug[1], plug[2] + 3.0], 3.2)));
    let Verdict::Blocked(at) = walk(host.handle.view().snapshot(), &route) else {
        panic!("it walked through rock")
    };
    assert!(DVec3::from(at).distance(plug.into()) < 4.0, "{at:?} is not {plug:?}");

    for point in route.iter().filter(|&&point| DVec3::from(point).distance(plug.into()) < 6.0) {
        host.edit(Edit::carve(sphere([point[0], point[1], point[2] + 1.6], 1.6)));
    }
    assert!(matches!(walk(host.handle.view().snapshot(), &route), Verdict::Connected(_)));
    assert!(matches!(host.handle.view().snapshot().walk(&route, 100), Ok(Verdict::Unknown(_))));
}

#[test]
fn the_walker_keeps_to_its_height_and_its_slope() {
    let across = [[-30.0, 0.0, SLAB.0], [30.0, 0.0, SLAB.0]];
    for (headroom, passes) in [(2.1, true), (1.7, false)] {
        let low = changed(&slab(), |def| {
            let Archetype::FlatPlain(hall) = &mut def.strata[0].archetype else { unreachable!() };
            hall.ceiling_level = 0.25 + headroom / 32.0;
        });
        assert_eq!(
            matches!(walk(&snapshot(&low), &across), Verdict::Connected(_)),
            passes,
            "{headroom}"
        );
    }
    // A bowl of radius 7 that is dug this deep has a rim of 35 or of 65 degrees.
    for (depth, passes) in [(1.27, true), (4.04, false)] {
        let mut host = Host::new(&slab());
        host.edit(Edit::carve(sphere([0.0, 0.0, SLAB.0 - depth + 7.0], 7.0)));
        let verdict =
            walk(host.handle.view().snapshot(), &[[0.0, 0.0, SLAB.0 - depth], [12.0, 0.0, SLAB.0]]);
        assert_eq!(matches!(verdict, Verdict::Connected(_)), passes, "{depth}");
    }
}

#[test]
fn the_route_is_submerged_wherever_the_walkers_head_is_under_water() {
    // The upper of two level halls has its floor at -24, its bottom at -32, and water up to a Z.
    let route_with = |water: f64| {
        let spec = changed(&slab(), |def| {
            def.strata.push(def.strata[0].clone());
            def.strata[1].name = "dry".to_owned();
            let keys = &mut def.strata[0].water;
            (keys.enabled, keys.level) = (Some(true), Some((water + 32.0) / 32.0));
        });
        snapshot(&spec).route()
    };
    // The walker is 1.76 m tall, so in the shallow water its head goes under 0.4 m below the floor.
    let (deep, shallow) = (route_with(-22.0), route_with(-22.64));
    let steps = deep.points.windows(2).map(|ends| [ends[0], ends[1]].map(DVec3::from));
    let in_the_hall: f64 =
        steps.filter(|[from, _]| from.z > -24.4).map(|[from, to]| from.distance(to)).sum();
    assert!(in_the_hall > 13.0, "{in_the_hall}");
    assert!((deep.submerged - shallow.submerged - in_the_hall).abs() < 0.5, "{}", deep.submerged);
    // Its head then sinks 9.36 m at 1 in 4, with at most one level turn, into the dry stratum.
    assert!((38.5..60.0).contains(&shallow.submerged), "{}", shallow.submerged);
}
