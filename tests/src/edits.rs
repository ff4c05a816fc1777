//! From an edit to its meshes.

use std::f64::consts::{PI, SQRT_2};
use std::time::Duration;

use glam::{DVec3, Vec3};
use speleo::spec::Length;
use speleo::{Applied, Brush, Budget, Edit, InstructionSet, Spent, Stage, Subject, Viewer};
use speleo_engine::{Editor, Ledger, Record};
use speleo_formats::save::{Allowance, Body, Message, encode_record};

use crate::host::{Host, capsule, small, sphere};
use crate::worlds::{IN_CAVES, SLAB, caves, changed, slab};

#[test]
fn edits_report_the_volume_of_their_geometry() {
    let mut host = Host::new(&slab());
    let ball = 4.0 / 3.0 * PI * 27.0;
    let (deep, on_floor) = ([-9_000_000.1, 5.3, -200.2], [0.1, 0.1, SLAB.0]);
    let strokes = [
        (Edit::carve(sphere(deep, 3.0)), ball),
        (Edit::carve(sphere(deep, 3.0)), 0.0),
        (Edit::fill(sphere(deep, 3.0)), ball),
        // That left a shell where the density touches zero, and no hollow.
        (Edit::fill(sphere(deep, 4.0)), 0.0),
        (Edit::carve(sphere(deep, 3.0)), ball),
        (Edit::fill(sphere(deep, 5.0)), ball),
        (Edit::carve(sphere(on_floor, 3.0)), ball / 2.0),
        (Edit::fill(sphere(on_floor, 3.0)), ball),
    ];
    for (edit, expected) in strokes {
        let volume = host.edit(edit);
        assert!((volume - expected).abs() <= 0.02 * expected, "{volume} is not {expected}");
    }
}

#[test]
fn edits_in_one_frame_apply_in_order() {
    let mut host = Host::new(&slab());
    let center = [0.0, 0.0, -100.0];
    let edits = [
        Edit::carve(sphere(center, 3.0)),
        Edit::fill(sphere(center, 2.0)),
        Edit::carve(sphere(center, 1.0)),
    ];
    let tickets = edits.clone().map(|edit| host.handle.edit(edit).unwrap());
    let outcomes = host.frame().outcomes;
    for (number, outcome) in (1..).zip(&outcomes) {
        assert!(
            matches!(&outcome.result, Ok(Applied::Record(effect)) if effect.sequence == number)
        );
    }
    assert_eq!(outcomes.iter().map(|outcome| outcome.ticket).collect::<Vec<_>>(), tickets);
    assert_eq!(
        [0.5, 1.5, 2.5, 3.5].map(|x| host.density([x, 0.0, -100.0]) >= 0.0),
        [true, false, true, false]
    );

    let mut one_by_one = Host::new(&slab());
    for edit in edits {
        one_by_one.edit(edit);
    }
    assert_eq!(host.hashes(), one_by_one.hashes());
}

#[test]
fn every_shape_reports_its_volume_in_rock_and_half_of_it_at_a_floor() {
    let mut host = Host::new(&slab());
    let turn = [0.0, 0.0, 0.3, 0.9];
    for (z, share, tolerance) in [(-200.0, 1.0, 0.015), (-200.1, 1.0, 0.015), (SLAB.0, 0.5, 0.05)] {
        let center = [2.0, 3.0, z];
        let shapes = [
            (sphere(center, 1.5), 4.5 * PI),
            (Brush::upright_box(center, [2.0, 1.0, 1.0]), 16.0),
            (Brush::Box { center, half_extents: [3.0, 1.0, 1.5], rotation: turn }, 36.0),
            (capsule(center, [8.0, 11.0, z], 1.5), 22.5 * PI + 4.5 * PI),
            (Brush::Cylinder { from: center, to: [8.0, 11.0, z], radius: 1.5 }, 22.5 * PI),
        ];
        for (brush, whole) in shapes {
            let volume = host.edit(Edit::carve(brush));
            assert!((volume / (whole * share) - 1.0).abs() <= tolerance, "{brush:?}: {volume}");
            host.undo();
        }
    }
}

#[test]
fn a_turned_box_lands_in_world_metres_far_from_the_origin() {
    let (mut host, center) = (Host::new(&slab()), [9_999_000.0, -9_999_000.0, -300.0]);
    // An eighth of a turn about Z takes its long axis from X to the diagonal.
    let rotation = [0.0, 0.0, (PI / 8.0).sin() as f32, (PI / 8.0).cos() as f32];
    host.edit(Edit::carve(Brush::Box { center, half_extents: [6.0, 1.0, 0.5], rotation }));
    let is_air = |[x, y]: [f64; 2]| host.density([center[0] + x, center[1] + y, center[2]]) > 0.0;
    assert_eq!(
        [[4.0, 4.0], [4.5, 4.5], [4.0, -4.0], [4.0, 0.0]].map(is_air),
        [true, false, false, false]
    );
    assert_eq!(host.density(center), 0.5);
}

#[test]
fn a_bad_edit_is_refused_and_changes_nothing() {
    let mut host = Host::new(&slab());
    let (before, at, ball) = (host.hashes(), [0.0; 3], sphere([0.0; 3], 1.0));
    let mut edits =
        vec![Edit::fill(ball).with_material("cheese"), Edit::carve(ball).loosening(17.0)];
    for bad in [f64::NAN, f64::INFINITY, 0.0, -1.0, 2e7] {
        let brushes =
            [sphere(at, bad), capsule(at, at, bad), Brush::upright_box(at, [1.0, bad, 1.0])];
        edits.extend(brushes.map(Edit::carve));
        edits.push(Edit::carve(ball).with_strength(bad));
    }
    for bad in [f64::NAN, f64::NEG_INFINITY, -2e7] {
        edits.extend(
            [sphere([bad, 0.0, 0.0], 1.0), capsule(at, [0.0, 0.0, bad], 1e-3)].map(Edit::fill),
        );
        edits.push(Edit::carve(ball).with_power(bad));
    }
    edits.push(Edit::carve(Brush::Cylinder { from: at, to: at, radius: 1.0 }));
    let turned = |rotation| Brush::Box { center: at, half_extents: [1.0; 3], rotation };
    let foil = Brush::upright_box(at, [1e4, 1e4, 1e-5]);
    edits
        .extend([sphere(at, 23.0), turned([0.0; 4]), turned([f32::NAN; 4]), foil].map(Edit::carve));
    for edit in edits {
        assert!(host.handle.edit(edit.clone()).is_err(), "{edit:?}");
    }
    host.frame();
    let view = host.handle.view();
    assert_eq!(
        (host.hashes(), view.sequence(), view.spent(), host.world.edit_bytes()),
        (before, 0, Spent::default(), 0)
    );
}

#[test]
fn thin_brushes_are_charged_their_true_volume_and_rebuild_only_what_they_touch() {
    let mut host = Host::settled(&slab(), Viewer::collision([0.0, 0.0, -40.0], 40.0));
    let wire = capsule(
        [-88.0, -88.0, -44.0],
        [-88.0 + 250.0 / SQRT_2, -88.0 + 250.0 / SQRT_2, -44.0],
        0.375,
    );
    let sheet = Brush::upright_box([0.0, 0.0, -60.0], [20.0, 20.0, 0.25]);
    // The diagonal passes through the corners of 10 tiles in view, and so by 18 more.
    let cases = [(wire, 0.375 * 0.375 * PI * 250.5, 28), (sheet, 800.0, 36)];
    for (brush, volume, tiles) in cases {
        let before = host.handle.view().spent().cubic_centimetres;
        assert!((host.edit(Edit::carve(brush)) / volume - 1.0).abs() < 0.1);
        assert!(
            ((host.handle.view().spent().cubic_centimetres - before) as f64 / 1e6 - volume).abs()
                < 1e-3
        );
        let at_once = host.world.report().tiles_built;
        host.frame();
        assert_eq!(at_once + host.world.report().tiles_built, tiles);
    }
}

#[test]
fn a_coarse_tile_shows_a_dig_that_is_two_cells_wide() {
    let mut host = Host::new(&slab());
    let center = [52.3, 1.4, -35.6];
    host.edit(Edit::carve(sphere(center, 1.0)));
    host.look(small([12.0, 4.0, -28.0]));
    host.settle();
    let is_near = |mesh: &speleo::Mesh| {
        let local = DVec3::from(center) - DVec3::from(mesh.origin());
        mesh.vertices()
            .iter()
            .any(|vertex| Vec3::from(vertex.position).as_dvec3().distance(local) < 1.1)
    };
    let showing = host.world.meshes().into_iter().filter(|mesh| is_near(mesh));
    assert_eq!(showing.map(|mesh| mesh.tile().level).max(), Some(2));
    host.audit();
}

#[test]
fn a_huge_edit_is_cut_into_slices_and_published_whole() {
    let (mut host, center) = (Host::new(&slab()), [0.0, 0.0, -100.0]);
    host.handle.edit(Edit::carve(sphere(center, 12.0))).unwrap();
    let mut slices = 0;
    while host.step(Budget::Time(Duration::ZERO)).outcomes.is_empty() {
        assert_eq!((host.density(center), host.world.edit_bytes()), (-4.0, 0));
        slices += 1;
    }
    assert!(slices > 100 && host.density(center) == 4.0, "{slices}");
}

#[test]
fn a_dig_shows_before_any_streaming_even_with_no_time() {
    let mut host = Host::settled(&slab(), Viewer::collision([0.0, 0.0, SLAB.0], 8.0));
    host.handle.set_viewer(2, Viewer::new([500.0, 0.0, -20.0])).unwrap();
    host.handle.edit(Edit::carve(sphere([0.0, 0.0, SLAB.0], 2.0))).unwrap();
    // One slice a frame. The viewer's tiles get one frame in four.
    let (mut frames, mut for_others) = (0, 0);
    while host.handle.view().sequence() == 0 || !host.world.is_current() {
        frames += 1;
        host.step(Budget::Time(Duration::ZERO));
        for subject in host.world.report().zones.iter().filter_map(|zone| zone.subject) {
            for_others += u32::from(!matches!(subject, Subject::Tile(tile) if tile.index[0] <= 0));
        }
    }
    assert!(frames > 20 && for_others <= frames / 4 + 1, "{for_others} of {frames}");
    assert!(host.handle.view().ready([-4.0, -4.0, -28.0], [4.0, 4.0, -20.0]).unwrap());
}

#[test]
fn digging_and_filling_one_place_stops_taking_memory() {
    let mut host = Host::new(&slab());
    let mut dig = |count: usize| {
        for edit in [Edit::carve, Edit::fill].into_iter().cycle().take(count) {
            host.handle.edit(edit(sphere([1.0, 1.0, SLAB.0], 0.5))).unwrap();
        }
        host.drain();
        host.world.edit_bytes()
    };
    assert_eq!(dig(100), dig(1000));
}

#[test]
fn an_edit_across_corners_and_seams_changes_its_tiles_in_one_frame() {
    let mut host = Host::settled(&slab(), small([4.0, 4.0, -20.0]));
    host.strict = true;
    let mut levels = std::collections::BTreeSet::new();
    for x in [0.0, 16.0, 32.0] {
        let events = host.dig(Edit::carve(sphere([x, 0.0, SLAB.0], 3.0)));
        assert!(events.meshes.len() >= 2, "{x}");
        assert!(host.drain().iter().all(|later| later.meshes.is_empty()));
        levels.extend(events.meshes.iter().map(|event| event.tile().level));
        host.audit();
    }
    assert_eq!(levels.len(), 3);
}

#[test]
fn a_small_edit_rebuilds_only_its_own_tile() {
    let mut host = Host::settled(&slab(), Viewer::collision([4.0, 4.0, -20.0], 20.0));
    assert_eq!(host.dig(Edit::carve(sphere([4.0, 4.0, -28.0], 1.5))).meshes.len(), 1);
    assert_eq!(
        host.world.report().zones.iter().filter(|zone| zone.stage == Stage::Classify).count(),
        1
    );
}

#[test]
fn digging_while_tiles_stream_equals_digging_first() {
    let dig = |step: u32| Edit::carve(sphere([f64::from(step) * 3.0, 2.0, -24.0], 2.5));
    let mut host = Host::new(&caves());
    host.strict = true;
    for step in 0..16 {
        host.look(small([f64::from(step) * 3.0, 2.0, -20.0]));
        host.handle.edit(dig(step)).unwrap();
        // Short frames leave tiles half built when the edit lands.
        (0..40).for_each(|_| drop(host.step(Budget::Time(Duration::ZERO))));
        host.frame();
        host.mirror.check_content(&host.world, 1, 0).unwrap();
    }
    host.look(small(IN_CAVES));
    host.settle();

    let mut first = Host::new(&caves());
    for step in 0..16 {
        first.edit(dig(step));
    }
    first.look(small(IN_CAVES));
    first.settle();
    assert_eq!(host.hashes(), first.hashes());
}

#[test]
fn a_new_edit_may_touch_only_so_many_lattice_points_at_any_voxel_size() {
    let deep = [0.0, 0.0, -900.0];
    for voxel in [0.125, 0.25, 1.0] {
        let spec = changed(&slab(), |def| def.voxel_size = Length::from_metres(voxel));
        let refusal = |brush| Host::new(&spec).handle.edit(Edit::carve(brush)).err();
        let sheet = |voxels: f64| Brush::upright_box(deep, [voxels * voxel, voxels * voxel, 1e-3]);
        // The largest ball and cube are within it.
        for brush in [sphere(deep, 22.8), Brush::upright_box(deep, [18.4; 3]), sheet(340.0)] {
            assert!(refusal(brush).is_none(), "{brush:?} at {voxel}");
        }
        let wide =
            if voxel < 1.0 { sheet(1380.0) } else { capsule(deep, [3e5, 0.0, -900.0], 0.01) };
        let message = refusal(wide).unwrap().to_string();
        assert!(message.contains("lattice points") && message.contains("33554432"), "{message}");
    }
}

#[test]
fn a_stored_record_from_before_that_limit_is_still_taken() {
    let sheet = Edit::carve(Brush::upright_box([0.0, 0.0, -900.0], [345.0, 345.0, 0.01]));
    let ledger = Ledger::new(slab(), InstructionSet::best());
    assert!(sheet.check_new(ledger.snapshot().scale()).is_err());
    let bytes = encode_record(&ledger, None, &Record::Edit(sheet));
    let message = Message::decode(bytes.into(), &mut Allowance::for_delivery()).unwrap();
    let Body::Record(record) = &message.body else { panic!("it is no state") };
    assert_eq!(Editor::new(ledger).begin(record), Ok(()));
}
