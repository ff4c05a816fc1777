//! The density volume.

use std::time::Duration;

use speleo::spec::Spec;
use speleo::{Budget, DirtyBox, Edit, Viewer};

use crate::host::{Host, Random, sphere};
use crate::worlds::{IN_CAVES, SLAB, caves, changed, furnished, slab};

fn with_volume(spec: &Spec, resolution: u32, levels: u32) -> Spec {
    changed(spec, |def| {
        let keys = &mut def.density_volume;
        (keys.enabled, keys.resolution, keys.levels) = (true, resolution, levels);
    })
}

/// A camera that wants almost no tiles.
fn eye(at: [f64; 3]) -> Viewer {
    let mut viewer = Viewer::new(at);
    (viewer.detail_radius, viewer.distance, viewer.vertical_distance) = (0.0, 0.0, 0.0);
    viewer
}

#[test]
fn bytes_follow_the_distance_to_a_floor_and_wrap_around() {
    let host = Host::settled(&with_volume(&slab(), 32, 2), eye([0.0, 0.0, SLAB.0]));
    for (cube, floor) in host.world.density_volume().zip([-96i32, -48]) {
        assert_eq!(cube.first_cell, [-16, -16, floor - 16]);
        let column = [-2, -1, 0, 1]
            .map(|above| cube.bytes[(floor + above).rem_euclid(32) as usize * 1024 + 37]);
        assert_eq!(column, [255, 255, 128, 0]);
    }
    assert_eq!(
        host.world.density_volume().map(|cube| cube.cell_size).collect::<Vec<_>>(),
        [0.25, 0.5]
    );
}

#[test]
fn moves_and_edits_refill_only_their_own_boxes() {
    let mut host = Host::settled(&with_volume(&slab(), 64, 1), eye([0.0, 0.0, SLAB.0]));
    let dirty = |host: &mut Host| {
        host.drain().into_iter().flat_map(|events| events.volume_boxes).collect::<Vec<_>>()
    };
    let cells = |boxes: &[DirtyBox]| {
        boxes.iter().map(|dirty| dirty.size.iter().product::<u32>()).sum::<u32>()
    };
    host.look(eye([1.9, 0.0, SLAB.0]));
    assert_eq!(dirty(&mut host), []);
    host.look(eye([2.1, 0.0, SLAB.0]));
    assert_eq!(cells(&dirty(&mut host)), 8 * 64 * 64);
    host.handle.edit(Edit::carve(sphere([4.0, 4.0, -28.0], 1.0))).unwrap();
    assert!(matches!(
        dirty(&mut host)[..],
        [DirtyBox { level: 0, offset: [10, 10, 10], size: [13, 13, 13], .. }]
    ));
    host.handle.edit(Edit::carve(sphere([40.0, 4.0, -28.0], 1.0))).unwrap();
    assert_eq!(dirty(&mut host), []);
}

#[test]
fn any_path_of_moves_and_edits_equals_a_fresh_fill() {
    let (spec, mut random) = (with_volume(&caves(), 37, 3), Random(9));
    let mut host = Host::new(&spec);
    for _ in 0..30 {
        let at = random.near(IN_CAVES, 6.0);
        host.look(eye(at));
        host.handle
            .edit([Edit::carve, Edit::fill][random.below(2)](sphere(random.near(at, 5.0), 1.5)))
            .unwrap();
        (0..random.below(30)).for_each(|_| drop(host.step(Budget::Time(Duration::ZERO))));
        if random.below(3) == 0 {
            host.frame();
        }
        host.mirror.check_volume(&host.world, 97).unwrap();
    }
    host.settle();
    assert_eq!(host.world.density_volume().count(), 3);
    host.mirror.check_volume(&host.world, 1).unwrap();
}

#[test]
fn small_steps_between_digs_keep_every_dig() {
    let mut host = Host::settled(&with_volume(&caves(), 64, 1), eye(IN_CAVES));
    let [x, y, z] = IN_CAVES;
    for step in 1..=6 {
        let at = [x + 2.0 * f64::from(step), y, z];
        host.look(eye(at));
        assert!(host.settle().iter().any(|events| !events.volume_boxes.is_empty()));
        host.mirror.check_volume(&host.world, 3).unwrap();
        for edit in [Edit::fill(sphere(at, 2.0)), Edit::carve(sphere(at, 1.0))] {
            host.edit(edit);
            host.drain();
        }
    }
}

#[test]
fn skipped_blocks_are_right_in_every_archetype() {
    for archetype in speleo::spec::Archetype::NAMES {
        let host =
            Host::settled(&with_volume(&furnished(archetype), 32, 5), eye([9.0, 5.0, -44.0]));
        host.mirror
            .check_volume(&host.world, 23)
            .unwrap_or_else(|error| panic!("{archetype}: {error}"));
    }
}

#[test]
fn it_follows_the_chosen_viewer_and_goes_with_the_last() {
    let mut host = Host::new(&with_volume(&slab(), 32, 1));
    let middle = |host: &mut Host| {
        host.settle();
        host.world.density_volume().next().map(|cube| (cube.first_cell[0] + 16) / 4)
    };
    host.handle.set_viewer(1, Viewer::collision([100.0, 0.0, 0.0], 0.0)).unwrap();
    assert_eq!(middle(&mut host), None);
    host.handle.set_viewer(3, eye([300.0, 0.0, 0.0])).unwrap();
    host.handle.set_viewer(2, eye([200.0, 0.0, 0.0])).unwrap();
    assert_eq!(middle(&mut host), Some(200));
    host.handle.set_volume_viewer(Some(1)).unwrap();
    assert_eq!(middle(&mut host), Some(100));
    for id in 1..=3 {
        host.handle.drop_viewer(id).unwrap();
    }
    assert_eq!(middle(&mut host), None);
}
