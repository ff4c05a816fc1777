//! Samples and rays.

use glam::{DVec3, Vec3};
use speleo::spec::Archetype;
use speleo::{Edit, Mesh, Viewer};

use crate::host::{Host, sphere};
use crate::worlds::{IN_CAVES, SLAB, caves, changed, slab, snapshot};

#[test]
fn samples_are_distances_near_a_surface() {
    let heights = [SLAB.0 - 9.0, SLAB.0 - 0.6, SLAB.0, SLAB.0 + 1.3, SLAB.1 + 0.1, 2.5, 1e7];
    let samples = snapshot(&slab()).sample(&heights.map(|z| [-9_900_000.3, 0.7, z])).unwrap();
    for (sample, expected) in samples.iter().zip([-4.0, -0.6, 0.0, 1.3, -0.1, 2.5, 4.0]) {
        assert!(
            (sample.density - expected).abs() < 1e-6 && *sample.material == *"rock",
            "{sample:?}"
        );
    }
    assert!(snapshot(&slab()).sample(&[[0.0, f64::NAN, 0.0]]).is_err());
}

#[test]
fn rays_along_axes_in_rock_and_of_no_length_have_their_documented_answers() {
    let snapshot = snapshot(&slab());
    let cast = |from: [f64; 3], to: [f64; 3]| {
        snapshot
            .raycast(from, to)
            .unwrap()
            .map(|hit| ((hit.distance * 1e6).round() / 1e6, hit.normal))
    };
    let (air, rock) = ([0.0, 0.0, -21.0], [0.0, 0.0, -90.0]);
    assert_eq!(cast(air, rock), Some((3.0, [0.0, 0.0, 1.0])));
    assert_eq!(cast(air, [0.0, 0.0, 50.0]), Some((5.0, [0.0, 0.0, -1.0])));
    assert_eq!(cast(air, [-8.0, 0.0, -27.0]), Some((5.0, [0.0, 0.0, 1.0])));
    assert_eq!(cast(air, [-3000.0, 0.0, -21.0]), None);
    assert_eq!(cast(air, [0.0, 0.0, -23.9]), None);
    assert_eq!(cast(air, air), None);
    assert_eq!(cast(rock, [9.0, 0.0, -90.0]), Some((0.0, [-1.0, 0.0, 0.0])));
    assert_eq!(cast(rock, rock), Some((0.0, [0.0, 0.0, 1.0])));
    assert!(snapshot.raycast(air, [1e6, 0.0, 0.0]).unwrap_err().to_string().contains("20000"));
}

#[test]
fn a_ray_hits_a_wall_one_voxel_thick() {
    let mut host = Host::new(&slab());
    for x in [-5.1, 5.1] {
        host.edit(Edit::carve(sphere([x, 0.0, -100.0], 5.0)));
    }
    let hit = host
        .handle
        .view()
        .snapshot()
        .raycast([-7.0, 0.05, -100.0], [7.0, 0.05, -100.0])
        .unwrap()
        .unwrap();
    assert!((hit.at[0] + 0.1).abs() < 0.01 && hit.normal[0] < -0.99, "{hit:?}");
}

/// The distance to the first triangle along a ray, by Möller and Trumbore's method.
fn first_triangle(meshes: &[std::sync::Arc<Mesh>], from: DVec3, direction: DVec3) -> Option<f64> {
    let hits = meshes.iter().flat_map(|mesh| {
        mesh.indices().chunks(3).filter_map(move |triangle| {
            let corner =
                |at: usize| Vec3::from(mesh.vertices()[triangle[at] as usize].position).as_dvec3();
            let (offset, first, second) = (
                from - DVec3::from(mesh.origin()) - corner(0),
                corner(1) - corner(0),
                corner(2) - corner(0),
            );
            let (p, q) = (direction.cross(second), offset.cross(first));
            let [u, v, distance] =
                [offset.dot(p), direction.dot(q), second.dot(q)].map(|value| value / first.dot(p));
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
        })
    });
    hits.reduce(f64::min)
}

#[test]
fn rays_agree_with_the_level_0_mesh() {
    let host = Host::settled(&caves(), Viewer::collision(IN_CAVES, 22.0));
    let (view, meshes) = (host.handle.view(), host.world.meshes());
    let eye = DVec3::from(view.snapshot().spawn()) + DVec3::new(0.1, 0.2, 1.6);
    let mut hits = 0;
    for ray in (0..100).map(f64::from) {
        let direction =
            DVec3::new((ray * 2.4).cos(), (ray * 2.4).sin(), ray / 40.0 - 2.0).normalize();
        if let Some(hit) =
            view.snapshot().raycast(eye.into(), (eye + direction * 12.0).into()).unwrap()
        {
            let off_the_mesh = (first_triangle(&meshes, eye, direction).unwrap() - hit.distance)
                * direction.dot(hit.normal.into());
            assert!(off_the_mesh.abs() < 0.125, "{hit:?}");
            hits += 1;
        }
    }
    assert!(hits > 50);
}

#[test]
fn the_spawn_and_every_landing_is_a_floor_with_room_to_stand() {
    for (seed, archetype) in (0..24).zip(Archetype::NAMES.iter().cycle()) {
        let spec = changed(&caves().with_seed(seed), |def| {
            def.strata[0].archetype = Archetype::named(archetype).unwrap()
        });
        let snapshot = snapshot(&spec);
        let passage = snapshot.plan().passages().next().unwrap();
        for floor in [snapshot.spawn(), passage.departure(), passage.arrival()].map(DVec3::from) {
            for aside in [DVec3::ZERO, DVec3::X, DVec3::Y, -DVec3::X, -DVec3::Y] {
                let points = [-0.4, 0.3, 2.8].map(|z| (floor + aside * 1.7 + DVec3::Z * z).into());
                let is_air: Vec<_> = snapshot
                    .sample(&points)
                    .unwrap()
                    .iter()
                    .map(|sample| sample.density > 0.0)
                    .collect();
                assert_eq!(
                    is_air,
                    [false, true, true],
                    "{archetype}, seed {seed}, {floor} + {aside}"
                );
            }
        }
    }
}
