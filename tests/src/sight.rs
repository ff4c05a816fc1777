//! Viewers that get only what they may see.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use glam::DVec3;
use speleo::spec::Spec;
use speleo::{Budget, Edit, Source, Stage, Subject, TileCoord, Viewer};

use crate::host::{Host, Random, capsule, sphere, threads};
use crate::worlds::{SLAB, caves, parse, slab};

const ONE_JOB: Budget = Budget::Time(Duration::ZERO);
const IN_HALL: [f64; 3] = [4.0, 4.0, SLAB.0 + 2.0];
/// The middle of a cave of radius 3 m, under 23 m of rock.
const CELLAR: [f64; 3] = [4.0, 4.0, SLAB.0 - 26.0];
const CELLAR_FLOOR: [f64; 3] = [4.0, 4.0, SLAB.0 - 29.0];

fn camera(at: [f64; 3]) -> Viewer {
    let mut viewer = Viewer::new(at).with_sight();
    (viewer.detail_radius, viewer.distance, viewer.vertical_distance) = (12.0, 56.0, 36.0);
    viewer
}

fn without_sight(mut viewer: Viewer) -> Viewer {
    viewer.sight = false;
    viewer
}

fn over_cellar() -> Host {
    let mut host = Host::new(&slab());
    host.edit(Edit::carve(sphere(CELLAR, 3.0)));
    host.look(camera(IN_HALL));
    host.settle();
    host
}

fn meshes(host: &Host) -> BTreeMap<TileCoord, u64> {
    host.world.meshes().iter().map(|mesh| (mesh.tile(), mesh.hash())).collect()
}

/// The hash of the mesh whose tile holds a point.
fn mesh_at(host: &Host, meshes: &BTreeMap<TileCoord, u64>, at: [f64; 3]) -> Option<u64> {
    let scale = host.handle.view().snapshot().scale();
    let mut tiles =
        (0..=scale.top_level()).flat_map(|level| scale.tiles_over(at, at, level).tiles());
    tiles.find_map(|tile| meshes.get(&tile).copied())
}

fn has_mesh_at(host: &Host, at: [f64; 3]) -> bool {
    mesh_at(host, &meshes(host), at).is_some()
}

fn eyes_on_route(spec: &Spec, count: usize) -> Vec<[f64; 3]> {
    let route = crate::worlds::snapshot(spec).route().points;
    let feet = route.iter().cycle().step_by(route.len().div_ceil(count)).take(count);
    feet.map(|&[x, y, z]| [x, y, z + 1.6]).collect()
}

#[test]
fn every_ray_from_every_eye_ends_on_a_mesh_that_is_handed_out_as_without_sight() {
    let (mut random, mut counts) = (Random(1), [0; 2]);
    for spec in [caves(), speleo::load_world("maze").unwrap()] {
        let (mut plain, mut lean) = (Host::new(&spec), Host::new(&spec));
        let mut places = eyes_on_route(&spec, 3);
        places.push([3.0, 3.0, 12.0]);
        for at in places {
            plain.look(without_sight(camera(at)));
            lean.look(camera(at));
            _ = (plain.settle(), lean.settle());
            let (all, seen, view) = (meshes(&plain), meshes(&lean), lean.handle.view());
            assert!(seen.iter().all(|(tile, hash)| all.get(tile) == Some(hash)));
            counts = [counts[0] + all.len(), counts[1] + seen.len()];
            for _ in 0..1500 {
                let [aside, ahead] =
                    [(); 2].map(|()| DVec3::from(random.near([0.0; 3], 1.0)).normalize());
                let eye = DVec3::from(at) + 4.0 * random.unit().cbrt() * aside;
                let hit = view.snapshot().raycast(eye.into(), (eye + 70.0 * ahead).into()).unwrap();
                if let Some(hit) = hit.filter(|hit| mesh_at(&plain, &all, hit.at).is_some()) {
                    assert!(mesh_at(&lean, &seen, hit.at).is_some(), "{eye} sees {:?}", hit.at);
                }
            }
            lean.audit();
        }
    }
    assert!(counts[1] * 3 < counts[0] * 2, "{counts:?}");
}

#[test]
fn a_hidden_cave_is_not_built_and_is_ready_until_a_body_needs_it() {
    let mut host = Host::new(&slab());
    host.edit(Edit::carve(sphere(CELLAR, 3.0)));
    host.look(camera(IN_HALL));
    let scale = host.handle.view().snapshot().scale();
    let cellar = scale.tiles_over(CELLAR_FLOOR, CELLAR_FLOOR, 0);
    while !host.world.is_idle() {
        host.frame();
        let mut subjects = host.world.report().zones.iter().filter_map(|zone| zone.subject);
        assert!(
            !subjects
                .any(|subject| matches!(subject, Subject::Tile(tile) if cellar.overlaps(tile)))
        );
    }
    let is_covered = |host: &Host| host.handle.view().covered(CELLAR_FLOOR, CELLAR).unwrap();
    let under = [4.0, 4.0, SLAB.0 - 9.9];
    assert!(is_covered(&host) && host.handle.view().ready(under, IN_HALL).unwrap());
    assert!(has_mesh_at(&host, [4.0, 4.0, SLAB.0 - 0.01]) && !has_mesh_at(&host, CELLAR_FLOOR));

    host.handle.set_viewer(2, Viewer::collision(CELLAR, 4.0)).unwrap();
    for _ in 0..10_000 {
        assert!(!is_covered(&host) || has_mesh_at(&host, CELLAR_FLOOR));
        host.step(ONE_JOB);
    }
    assert!(host.handle.view().ready(CELLAR_FLOOR, CELLAR).unwrap());
    host.audit();
}

#[test]
fn what_lies_behind_a_hole_comes_no_later_than_the_hole() {
    let shaft = capsule(IN_HALL, CELLAR, 1.0);
    let plug = Edit::fill(sphere([4.0, 4.0, SLAB.0 - 3.0], 2.5));
    for budget in [ONE_JOB, Budget::Lockstep] {
        let mut host = over_cellar();
        host.strict = true;
        let open = |host: &mut Host| {
            let mouth = [4.0, 4.0, SLAB.0 - 0.5];
            let closed = mesh_at(host, &meshes(host), mouth);
            while !host.world.is_idle() {
                host.step(budget);
                let is_open = mesh_at(host, &meshes(host), mouth) != closed;
                assert!(!is_open || has_mesh_at(host, CELLAR_FLOOR));
            }
            assert!(mesh_at(host, &meshes(host), mouth) != closed);
            host.audit();
        };
        host.handle.edit(Edit::carve(shaft)).unwrap();
        open(&mut host);

        host.edit(plug.clone());
        host.settle();
        host.handle.undo().unwrap();
        open(&mut host);

        host.undo();
        host.settle();
        assert!(!has_mesh_at(&host, CELLAR_FLOOR));
    }
}

#[test]
fn a_held_drill_needs_few_sweeps() {
    let (mut host, mut sweeps) = (over_cellar(), 0);
    for frame in 0..120u32 {
        let center = [4.0, 4.0, SLAB.0 - f64::from(frame) / 20.0];
        host.handle.edit(Edit::carve(sphere(center, 1.2)).with_strength(0.3)).unwrap();
        host.frame();
        sweeps +=
            usize::from(host.world.report().zones.iter().any(|zone| zone.stage == Stage::Sight));
        assert!(host.world.shown_sequence() + 2 > u64::from(frame));
    }
    assert!((1..=4).contains(&sweeps), "{sweeps}");
    host.audit();
}

#[test]
fn a_viewer_that_jumps_into_a_hidden_cave_is_not_ready_before_its_ground() {
    let mut host = over_cellar();
    host.look(camera(CELLAR));
    while !host.handle.view().covered(CELLAR_FLOOR, CELLAR).unwrap() {
        host.step(ONE_JOB);
    }
    assert!(has_mesh_at(&host, CELLAR_FLOOR));
    host.settle();
    assert!(
        !has_mesh_at(&host, [4.0, 4.0, SLAB.1 + 0.01])
            && !has_mesh_at(&host, [4.0, 4.0, SLAB.1 - 0.01])
    );
}

#[test]
fn from_inside_rock_a_viewer_gets_what_lies_within_8_m() {
    let mut host = over_cellar();
    host.look(camera([4.0, 4.0, SLAB.0 - 16.5]));
    host.settle();
    assert!(
        has_mesh_at(&host, [4.0, 4.0, SLAB.0 - 23.0])
            && !has_mesh_at(&host, [30.0, 4.0, SLAB.0 - 0.01])
    );
}

#[test]
fn pacing_past_a_corner_builds_and_sends_nothing_twice() {
    let spec = speleo::load_world("maze").unwrap();
    let ([x, y, z], mut host) = (eyes_on_route(&spec, 4)[1], Host::new(&spec));
    let (mut sent, mut built, mut sweeps) = (BTreeSet::new(), BTreeSet::new(), 0);
    host.look(camera([x, y, z]));
    host.settle();
    for step in 0..96 {
        let aside = 1.9 * (f64::from(step) / 24.0 * std::f64::consts::TAU).sin();
        host.look(camera([x + aside, y + aside, z]));
        for event in host.frame().meshes.iter().filter_map(|event| event.mesh()) {
            assert!(sent.insert(event.hash()), "step {step}");
        }
        for zone in &host.world.report().zones {
            sweeps += usize::from(zone.stage == Stage::Sight);
            assert!(
                zone.stage != Stage::Mesh || built.insert(zone.subject) || step < 24,
                "step {step}"
            );
        }
    }
    assert!(sweeps > 100 && !sent.is_empty());
}

#[test]
fn props_come_with_their_ground_and_lights_with_their_glow() {
    let lamps = |falloff: f64| {
        format!(
            "{{ profile.asset = 'lamp {falloff}', spacing = 16, view_radius = 48, orb.falloff = {falloff} }}"
        )
    };
    let spec = parse(&format!(
        "seed = 5
        density_volume.enabled = false
        [[strata]]
        name = 'warren'
        height = 64
        decorations = [{{ profile.asset = 'stone', density = 0.3 }}]
        landmarks = [{}, {}]",
        lamps(0.5),
        lamps(200.0)
    ));
    let at = eyes_on_route(&spec, 2)[1];
    let (plain, mut lean) = (Host::settled(&spec, without_sight(camera(at))), Host::new(&spec));
    lean.look(camera(at));
    let scale = lean.handle.view().snapshot().scale();
    while !lean.world.is_idle() {
        lean.frame();
        let (held, stones) = (meshes(&lean), lean.world.props());
        for stone in stones.iter().filter(|prop| prop.orb.is_none()) {
            let [min, max] = [-0.5, 0.5].map(|side| stone.position.map(|at| at + side));
            let around = scale.tiles_over(min, max, 0);
            assert!(
                held.keys().any(|&tile| around.overlaps(tile))
                    || lean.handle.view().covered(min, max).unwrap()
            );
        }
    }
    let count = |host: &Host, kind: &str| {
        host.world.props().iter().filter(|prop| &*prop.kind == kind).count()
    };
    for kind in ["stone", "lamp 0.5"] {
        assert!((1..count(&plain, kind)).contains(&count(&lean, kind)), "{kind}");
    }
    assert_eq!(count(&lean, "lamp 200"), count(&plain, "lamp 200"));
    assert!(lean.world.props().iter().all(|prop| plain.world.props().contains(prop)));

    lean.look(without_sight(camera(at)));
    lean.settle();
    assert_eq!(lean.hashes(), plain.hashes());
}

#[test]
fn moves_digs_and_new_specs_end_in_what_a_fresh_viewer_gets() {
    let (spec, mut random) = (caves(), Random(4));
    let (mut host, mut at) = (Host::new(&spec), eyes_on_route(&spec, 2)[1]);
    let small = |at| {
        let mut viewer = camera(at);
        (viewer.detail_radius, viewer.distance, viewer.vertical_distance) = (4.0, 30.0, 20.0);
        viewer
    };
    host.strict = true;
    for round in 0..60 {
        let brush = sphere(random.near(at, 10.0), 0.5 + 2.5 * random.unit());
        match random.below(8) {
            _ if round == 30 => _ = host.handle.reconfigure(spec.with_seed(6)).unwrap(),
            0..=2 => at = random.near(at, 3.0),
            3 if host.handle.view().undoable() > 0 => _ = host.handle.undo(),
            4 => _ = host.handle.edit(Edit::fill(brush)).unwrap(),
            _ => _ = host.handle.edit(Edit::carve(brush)).unwrap(),
        }
        host.look(small(at));
        (0..random.below(60)).for_each(|_| _ = host.step(ONE_JOB));
        (0..random.below(3)).for_each(|_| _ = host.frame());
        host.mirror.check_content(&host.world, 1000, round).unwrap();
    }
    host.settle();
    host.audit();
    let mut fresh =
        Host::open(Source::from_bytes(&host.handle.view().to_bytes()).unwrap(), threads(1));
    fresh.look(small(at));
    fresh.settle();
    assert_eq!(host.hashes(), fresh.hashes());
}
