//! Capsule sweeps.

use glam::{DVec3, Vec3};
use speleo::spec::Archetype;
use speleo::{Edit, Snapshot, Viewer};

use crate::host::{Host, Random, sphere};
use crate::worlds::{SLAB, caves, parse, slab, snapshot};

/// A surface through samples is meshed 1/64 of a voxel from them.
const SNAP: f64 = 0.25 / 64.0 + 1e-6;

fn sweep(world: &Snapshot, axis: [DVec3; 2], radius: f64, motion: DVec3) -> Option<speleo::Hit> {
    world.sweep_capsule(axis.map(Into::into), radius, motion.into()).unwrap()
}

#[test]
fn sweeps_in_a_level_hall_have_the_answers_worked_by_hand() {
    let world = snapshot(&slab());
    for x in [0.3, -9_900_000.3] {
        let low = DVec3::new(x, 0.7, SLAB.0 + 3.0);
        let (upright, lying) = ([low, low + DVec3::Z], [low, low + DVec3::new(3.0, 1.0, 0.0)]);
        for (axis, motion, distance, up) in [
            (upright, DVec3::Z * -9.0, 2.5, 1.0),
            (upright, DVec3::Z * 9.0, 3.5, -1.0),
            (lying, DVec3::new(0.0, 12.0, -5.0), 6.5, 1.0),
            ([low; 2], DVec3::new(-240.0, 0.0, -7.0), 2.5 * 240f64.hypot(7.0) / 7.0, 1.0),
        ] {
            let hit = sweep(&world, axis, 0.5, motion).unwrap();
            let slack = SNAP * motion.length() / motion.z.abs();
            assert!((hit.distance - distance).abs() < slack, "{hit:?}");
            assert!((hit.normal[2] - up).abs() < 1e-6, "{hit:?}");
            assert!((hit.at[2] - if up > 0.0 { SLAB.0 } else { SLAB.1 }).abs() < SNAP);
        }
        assert_eq!(sweep(&world, upright, 0.5, DVec3::Z * -2.4), None);
        assert_eq!(sweep(&world, upright, 0.5, DVec3::X * 300.0), None);
    }
}

#[test]
fn a_capsule_that_touches_can_slide_and_one_that_overlaps_hits_at_once() {
    let (world, start) = (snapshot(&slab()), DVec3::new(0.1, 0.2, SLAB.0 + 2.0));
    let fall = sweep(&world, [start; 2], 0.5, DVec3::Z * -9.0).unwrap().distance;
    let rest = start - DVec3::Z * fall;
    let distance = |at: DVec3, motion| sweep(&world, [at; 2], 0.5, motion).map(|hit| hit.distance);
    for motion in [DVec3::ZERO, DVec3::Z, DVec3::new(7.0, 3.0, 0.0)] {
        assert_eq!(distance(rest, motion), None);
        assert_eq!(distance(rest - DVec3::Z * 0.01, motion), Some(0.0));
        assert_eq!(distance(rest - DVec3::Z * 50.0, motion), Some(0.0));
    }
    assert!(distance(rest, DVec3::NEG_Z).unwrap() < 1e-6);
}

#[test]
fn a_capsule_s_side_meets_a_filled_ball() {
    let (mut host, middle) = (Host::new(&slab()), DVec3::new(0.0, 0.0, -20.0));
    host.edit(Edit::fill(sphere(middle.into(), 1.0)));
    let axis = [-2.0, 2.0].map(|z| middle + DVec3::new(5.0, 0.0, z));
    let hit = sweep(host.handle.view().snapshot(), axis, 0.25, DVec3::X * -9.0).unwrap();
    assert!((hit.distance - 3.75).abs() < 0.02 && hit.normal[0] > 0.99, "{hit:?}");
}

#[test]
fn sweeps_stop_at_the_collision_meshes_and_pass_no_point_of_them() {
    let spec = caves();
    let eye = DVec3::from(snapshot(&spec).spawn()) + DVec3::Z * 1.5;
    let host = Host::settled(&spec, Viewer::collision(eye.into(), 9.0));
    let mut triangles = Vec::new();
    for mesh in host.world.meshes() {
        let corner = |index: u32| {
            DVec3::from(mesh.origin())
                + Vec3::from(mesh.vertices()[index as usize].position).as_dvec3()
        };
        triangles
            .extend(mesh.indices().as_chunks::<3>().0.iter().map(|corners| corners.map(corner)));
    }
    let points: Vec<_> =
        triangles.iter().flat_map(|&[a, b, c]| [a, (a + b) / 2.0, (a + b + c) / 3.0]).collect();
    let range = |[from, to]: [DVec3; 2], point: DVec3| {
        let share = (point - from).dot(to - from) / from.distance_squared(to);
        from.lerp(to, share.clamp(0.0, 1.0)).distance(point)
    };

    let (view, mut random, mut hits) = (host.handle.view(), Random(4), 0);
    for _ in 0..120 {
        let from = DVec3::from(random.near(eye.into(), 1.5));
        let axis = [from, random.near(from.into(), 0.8).into()];
        let (radius, motion) =
            (0.05 + 0.6 * random.unit(), DVec3::from(random.near([0.0; 3], 5.0)));
        let hit = sweep(view.snapshot(), axis, radius, motion);
        let travel = hit.as_ref().map_or(motion.length(), |hit| hit.distance);
        let moved = |share: f64| axis.map(|end| end + motion.normalize() * travel * share);
        for axis in (0..=8).filter(|_| travel > 0.0).map(|step| moved(f64::from(step) / 8.0)) {
            assert!(points.iter().all(|&point| range(axis, point) > radius - 2e-4));
        }
        let Some(hit) = hit.filter(|_| travel > 0.0) else { continue };
        let (at, area) =
            (DVec3::from(hit.at), |a: DVec3, b: DVec3, c: DVec3| (b - a).cross(c - a).length());
        let holds_it = |&[a, b, c]: &[DVec3; 3]| {
            area(at, a, b) + area(at, b, c) + area(at, c, a) - area(a, b, c) < 1e-9
        };
        assert!((range(moved(1.0), at) - radius).abs() < 1e-6 && triangles.iter().any(holds_it));
        hits += 1;
    }
    assert!(hits > 20, "{hits}");
}

#[test]
fn a_sweep_past_a_limit_is_refused_by_name() {
    let world = snapshot(&slab());
    for (to, radius, motion, words) in [
        (0.0, 0.0, 1.0, "radius"),
        (0.0, f64::NAN, 1.0, "radius"),
        (17.0, 1.0, 1.0, "axis"),
        (f64::INFINITY, 1.0, 1.0, "coordinate"),
        (0.0, 1.0, 1001.0, "sweep's length"),
        (0.0, 1.0, f64::NAN, "sweep's length"),
    ] {
        let refusal = world.sweep_capsule([[0.0; 3], [to, 0.0, 0.0]], radius, [motion, 0.0, 0.0]);
        assert!(refusal.unwrap_err().to_string().contains(words));
    }
}

#[test]
fn the_walker_starts_clear_of_the_rock_and_on_the_floor() {
    let default = speleo::load_world("default").unwrap();
    let worlds = Archetype::NAMES.iter().flat_map(|archetype| {
        let tops =
            ["", "spine.radius = 0", "voxel_size = 1", "walker = { radius = 0.9, height = 3 }"];
        tops.map(|top| parse(&format!("{top}\n[[strata]]\nname = 'a'\narchetype = '{archetype}'")))
    });
    for (index, spec) in worlds.chain([default]).enumerate() {
        let walker = &spec.def().walker;
        let (radius, height) = (walker.radius.metres(), walker.height.metres());
        for seed in 0..8 {
            let world = snapshot(&spec.with_seed(seed));
            let feet = DVec3::from(world.spawn());
            let axis = [radius, height - radius].map(|up| feet + DVec3::Z * up);
            let label = format!("world {index}, seed {seed}, at {feet}");
            assert_eq!(sweep(&world, axis, radius, DVec3::Z * 0.01), None, "{label}");
            let fall = sweep(&world, axis, radius, DVec3::NEG_Z).expect(&label).distance;
            assert!((fall - 0.001).abs() < 1e-5, "{label}: {fall}");
        }
    }
}
