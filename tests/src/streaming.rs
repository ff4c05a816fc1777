//! Streaming and meshes.

use std::time::Duration;

use glam::{DVec3, Vec3};
use speleo::{Budget, Edit, Events, MAX_VIEWERS, MeshEvent, Refusal, Stage, Viewer};

use crate::host::{Host, small, sphere, threads};
use crate::worlds::{IN_CAVES, SLAB, caves, changed, slab, white_noise};

fn around(center: [f64; 3], half: [f64; 3]) -> ([f64; 3], [f64; 3]) {
    (
        (DVec3::from(center) - DVec3::from(half)).into(),
        (DVec3::from(center) + DVec3::from(half)).into(),
    )
}

fn mesh_events(frames: &[Events]) -> usize {
    frames.iter().map(|events| events.meshes.len()).sum()
}

#[test]
fn moving_and_teleporting_never_leaves_a_crack_gap_or_overlap() {
    let mut host = Host::settled(&caves(), small(IN_CAVES));
    host.strict = true;
    // Every place of the walk wants this box, so no frame may uncover it.
    let (min, max) = around([10.0, 2.0, -24.0], [20.0, 20.0, 3.0]);
    for step in 0..30 {
        host.look(small([
            f64::from(step * 7 % 25),
            f64::from(step % 9),
            -20.0 - f64::from(step % 7),
        ]));
        host.frame();
        assert!(host.handle.view().covered(min, max).unwrap(), "step {step}");
    }
    for at in [[300.0, -70.0, -50.0], [260.0, -70.0, -50.0], [-9_900_000.0, 0.0, -30.0], IN_CAVES] {
        host.look(small(at));
        (0..3).for_each(|_| drop(host.frame()));
    }
    host.settle();
    assert_eq!(host.hashes(), Host::settled(&caves(), small(IN_CAVES)).hashes());
}

#[test]
fn white_noise_is_closed_across_every_mix_of_levels() {
    let mut host = Host::new(&white_noise());
    for round in 0..3 {
        for id in 0..3 {
            let spread = |factor: u64| ((round * 3 + id + 1) * factor % 41) as f64 - 20.0;
            let mut viewer = Viewer::new([spread(13), spread(29), -36.0 + spread(7) / 2.0]);
            (viewer.detail_radius, viewer.distance, viewer.vertical_distance) = (0.0, 20.0, 10.0);
            host.handle.set_viewer(id, viewer).unwrap();
        }
        host.settle();
        host.mirror.check_surface(&host.handle.view()).unwrap();
        assert!(
            (0..3).all(|level| host.world.meshes().iter().any(|mesh| mesh.tile().level == level))
        );
    }
}

#[test]
fn swinging_across_a_border_rebuilds_nothing() {
    // The volume's cubes trail a viewer by an eighth of their width, which must exceed the swing.
    let mut host = Host::new(&changed(&caves(), |def| def.density_volume.resolution = 64));
    // At these places the edge of every level's box crosses a tile's border.
    for x in [0.0, 4.0, 8.0, 16.0] {
        for swing in 0..6 {
            host.look(small([x + if swing % 2 == 0 { -0.5 } else { 0.5 }, 0.0, -20.0]));
            let frames = host.drain();
            assert!(
                swing < 2
                    || frames.len() == 1
                        && !host.world.report().had_work()
                        && mesh_events(&frames) == 0
            );
        }
    }
}

#[test]
fn a_surface_through_samples_has_no_sliver_or_doubled_triangle() {
    let mut host = Host::settled(&slab(), Viewer::collision([4.0, 4.0, -20.0], 11.0));
    host.audit();
    let mut area = [0.0; 2];
    for mesh in host.world.meshes() {
        for triangle in mesh.indices().chunks(3) {
            let [a, b, c] = [0, 1, 2]
                .map(|corner| Vec3::from(mesh.vertices()[triangle[corner] as usize].position));
            let cross = (b - a).cross(c - a);
            let is_floor = cross.z > 0.0;
            // Zero is air, so each surface lies the least allowed way into its rock.
            let expected = if is_floor { SLAB.0 - 0.25 / 64.0 } else { SLAB.1 + 0.25 / 64.0 };
            assert_eq!(mesh.origin()[2] + f64::from(a.z), expected);
            area[usize::from(is_floor)] += cross.length() / 2.0;
        }
    }
    assert_eq!(area, [24.0 * 24.0; 2]);
}

#[test]
fn collision_tiles_come_first_and_ready_tells_when() {
    let mut host = Host::new(&caves());
    let (body, (min, max)) = ([500.0, 0.0, -20.0], around([500.0, 0.0, -20.0], [12.0; 3]));
    host.look(small(IN_CAVES));
    host.handle.set_viewer(2, Viewer::collision(body, 12.0)).unwrap();
    let is_ready = |host: &Host| host.handle.view().ready(min, max).unwrap();
    assert!(!is_ready(&host));
    while !is_ready(&host) {
        assert!(
            host.world.meshes().iter().all(|mesh| mesh.tile().level == 0)
                && host.world.props().is_empty()
        );
        host.frame();
    }
    assert!(!host.world.is_idle());
    host.settle();
    assert!(
        host.world.meshes().iter().all(|mesh| mesh.tile().level == 0 || mesh.origin()[0] < 200.0)
    );
    assert!(host.world.props().iter().all(|prop| prop.position[0] < 200.0));

    host.edit(Edit::carve(sphere(body, 3.0)));
    assert!(is_ready(&host));
    host.undo();
    assert!(!is_ready(&host));
    host.frame();
    assert!(is_ready(&host));
    let ticket = host.handle.reconfigure(caves().with_seed(1)).unwrap();
    host.wait_for(ticket).unwrap();
    assert!(!is_ready(&host) && host.handle.view().covered(min, max).unwrap());
}

#[test]
fn a_viewer_gets_all_that_it_asks_for() {
    let mut viewer = Viewer::new([-3.0, 77.0, -31.0]);
    (viewer.detail_radius, viewer.distance, viewer.vertical_distance) = (10.0, 90.0, 20.0);
    let view = Host::settled(&caves(), viewer).handle.view();
    let ((near_min, near_max), (min, max)) =
        (around(viewer.at, [10.0; 3]), around(viewer.at, [90.0, 90.0, 20.0]));
    assert!(view.ready(near_min, near_max).unwrap() && view.covered(min, max).unwrap());
    assert!(!view.ready(min, max).unwrap() && !view.covered([-1e7; 3], [1e7; 3]).unwrap());
}

#[test]
fn viewers_share_tiles_and_the_last_to_leave_returns_the_memory() {
    let mut host = Host::settled(&caves(), small(IN_CAVES));
    host.strict = true;
    let alone = host.hashes();
    host.handle.set_viewer(2, small(IN_CAVES)).unwrap();
    assert_eq!(mesh_events(&host.settle()), 0);
    host.handle.set_viewer(2, small([45.0, 10.0, -30.0])).unwrap();
    assert!(mesh_events(&host.settle()) > 0);
    host.handle.drop_viewer(2).unwrap();
    host.settle();
    assert_eq!(host.hashes(), alone);

    let mesh = std::sync::Arc::downgrade(&host.world.meshes()[0]);
    host.handle.drop_viewer(1).unwrap();
    host.settle();
    host.frame();
    assert_eq!((host.world.mesh_bytes(), host.world.props().len(), mesh.strong_count()), (0, 0, 0));
    assert_eq!(host.handle.drop_viewer(1), Err(Refusal::NoSuchViewer(1)));
}

#[test]
fn viewers_past_the_limit_are_refused() {
    let mut host = Host::new(&slab());
    let body = |id: u64| Viewer::collision([id as f64 * 100.0 + 2.0, 2.0, SLAB.0], 1.0);
    for id in 0..MAX_VIEWERS as u64 {
        host.handle.set_viewer(id, body(id)).unwrap();
    }
    assert_eq!(host.handle.set_viewer(256, body(256)), Err(Refusal::TooManyViewers));
    host.handle.set_viewer(0, body(300)).unwrap();
    host.settle();
    assert_eq!(host.world.meshes().len(), MAX_VIEWERS);
}

#[test]
fn the_cap_on_mesh_changes_holds_but_for_tiles_that_change_together() {
    for (cap, most_while_moving) in [(40, 40), (3, 27)] {
        let mut config = threads(2);
        config.max_mesh_changes = cap;
        let mut host = Host::with(&caves(), config);
        host.look(small(IN_CAVES));
        assert!(host.settle().iter().all(|events| events.meshes.len() <= cap));
        host.look(small([30.0, 10.0, -30.0]));
        assert!(host.settle().iter().all(|events| events.meshes.len() <= most_while_moving));
        host.audit();
    }
}

#[test]
fn the_cap_on_memory_keeps_the_nearest_tiles() {
    let needed = Host::settled(&caves(), small(IN_CAVES)).world.mesh_bytes();
    let mut config = threads(2);
    config.max_mesh_bytes = needed / 2;
    let mut host = Host::with(&caves(), config);
    host.strict = true;
    for at in [IN_CAVES, [20.0, 2.0, -20.0], [400.0, 0.0, -50.0], IN_CAVES] {
        host.look(small(at));
        for _ in 0..30 {
            host.frame();
            assert!(host.world.mesh_bytes() <= needed / 2);
        }
        let (min, max) = around(at, [3.0; 3]);
        assert!(host.world.is_idle() && host.handle.view().ready(min, max).unwrap());
    }
    assert!(host.world.mesh_bytes() > needed / 4);
}

#[test]
fn a_frame_with_no_time_runs_one_job_and_the_rest_carries_over() {
    let mut host = Host::new(&caves());
    host.look(Viewer::collision(IN_CAVES, 4.0));
    while !host.world.is_idle() {
        host.step(Budget::Time(Duration::ZERO));
        assert_eq!(
            host.world.report().zones.iter().filter(|zone| zone.stage != Stage::Barrier).count(),
            1
        );
    }
    assert_eq!(host.hashes(), Host::settled(&caves(), Viewer::collision(IN_CAVES, 4.0)).hashes());
}

#[test]
fn the_audit_finds_a_lost_mesh_and_a_repeated_event() {
    let mut host = Host::settled(&slab(), Viewer::collision([4.0, 4.0, -20.0], 11.0));
    let mut lost = Events::default();
    lost.meshes.push(MeshEvent::Remove(host.world.meshes()[0].tile()));
    host.mirror.apply(&lost).unwrap();
    assert!(
        host.mirror.check_surface(&host.handle.view()).unwrap_err().to_string().contains("crack")
    );
    assert!(host.mirror.check_content(&host.world, 1, 0).is_err());
    assert!(host.mirror.apply(&lost).is_err());
}

#[test]
fn a_frame_with_nothing_to_do_allocates_nothing_and_starts_no_job() {
    let mut host = Host::settled(&caves(), small(IN_CAVES));
    host.frame();
    let allocations = allocation_counter::measure(|| {
        for budget in [Budget::Lockstep, Budget::Time(Duration::from_millis(4))] {
            host.world.step(budget).unwrap();
            assert!(!host.world.report().had_work());
        }
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn a_reconfigure_swaps_in_all_that_a_viewer_had_in_one_frame() {
    let mut viewer = small(IN_CAVES);
    viewer.detail_radius = 24.0;
    let mut host = Host::settled(&caves(), viewer);
    host.strict = true;
    host.wait_for(host.handle.reconfigure(caves().with_seed(6)).unwrap()).unwrap();
    while !host.world.is_current() {
        assert_eq!(host.frame().meshes.is_empty(), !host.world.is_current());
    }
    let (near, far) = (around(IN_CAVES, [24.0; 3]), around(IN_CAVES, [40.0, 40.0, 12.0]));
    let view = host.handle.view();
    assert!(view.ready(near.0, near.1).unwrap() && view.covered(far.0, far.1).unwrap());
    assert_eq!(mesh_events(&host.drain()), 0);
}
