//! From an edit to its meshes.

use std::f64::consts::PI;

use speleo::{Applied, Edit, Stage, Viewer};

use crate::host::{Host, small, sphere};
use crate::worlds::{IN_CAVES, SLAB, caves, slab};

#[test]
fn edits_report_the_volume_of_their_geometry() {
    let mut host = Host::new(&slab());
    let ball = 4.0 / 3.0 * PI * 27.0;
    let (deep, on_floor) = ([-9_000_000.1, 5.3, -200.2], [0.1, 0.1, SLAB.0 - 0.125]);
    let strokes = [
        (Edit::carve(sphere(deep, 3.0)), ball),
        (Edit::carve(sphere(deep, 3.0)), 0.0),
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
    let tickets = edits.map(|edit| host.handle.edit(edit).unwrap());
    let outcomes = host.frame().outcomes;
    for (number, outcome) in (1..).zip(&outcomes) {
        assert!(matches!(outcome.result, Ok(Applied::Edit { sequence, .. }) if sequence == number));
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
fn a_bad_edit_is_refused_and_changes_nothing() {
    let mut host = Host::new(&slab());
    let before = host.hashes();
    let sizes = [f64::NAN, f64::INFINITY, 0.0, -1.0, 23.0].map(|radius| sphere([0.0; 3], radius));
    for brush in sizes.into_iter().chain([f64::NAN, 2e7].map(|x| sphere([x, 0.0, 0.0], 1.0))) {
        assert!(host.handle.edit(Edit::carve(brush)).is_err(), "{brush:?}");
    }
    host.frame();
    assert_eq!(
        (host.hashes(), host.handle.view().sequence(), host.world.edit_bytes()),
        (before, 0, 0)
    );
}

#[test]
fn an_edit_across_corners_and_seams_changes_its_tiles_in_one_frame() {
    let mut host = Host::settled(&slab(), small([4.0, 4.0, -20.0]));
    host.strict = true;
    let mut levels = std::collections::BTreeSet::new();
    for x in [0.0, 16.0, 32.0] {
        host.edit(Edit::carve(sphere([x, 0.0, SLAB.0], 3.0)));
        let frames = host.drain();
        assert!(frames.len() == 1 && frames[0].meshes.len() >= 2, "{x}");
        levels.extend(frames[0].meshes.iter().map(|event| event.tile().level));
        host.audit();
    }
    assert_eq!(levels.len(), 3);
}

#[test]
fn a_small_edit_rebuilds_only_its_own_tile() {
    let mut host = Host::settled(&slab(), Viewer::collision([4.0, 4.0, -20.0], 20.0));
    host.edit(Edit::carve(sphere([4.0, 4.0, -28.0], 1.5)));
    assert_eq!(host.frame().meshes.len(), 1);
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
        (0..40).for_each(|_| drop(host.step(speleo::Budget::Time(std::time::Duration::ZERO))));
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
