//! The cap on the bytes of a frame's new meshes.

use speleo::{Edit, Events};

use crate::host::{Host, small, sphere, threads};
use crate::worlds::{IN_CAVES, caves};

const CAP: usize = 200 << 10;

fn capped() -> Host {
    let mut config = threads(2);
    config.max_upload_bytes = Some(CAP);
    Host::with(&caves(), config)
}

fn sizes(events: &Events) -> Vec<usize> {
    let meshes = events.meshes.iter().filter_map(|event| event.mesh());
    meshes.map(|mesh| size_of_val(mesh.vertices()) + size_of_val(mesh.indices())).collect()
}

#[test]
fn a_cold_start_stays_under_the_cap_and_ends_in_the_same_world() {
    let mut host = capped();
    host.look(small(IN_CAVES));
    let frames: Vec<_> = host.settle().iter().map(sizes).collect();
    assert!(frames.iter().all(|sizes| sizes.len() == 1 || sizes.iter().sum::<usize>() <= CAP));
    assert!(frames.iter().flatten().sum::<usize>() > 10 * CAP);
    assert_eq!(host.hashes(), Host::settled(&caves(), small(IN_CAVES)).hashes());
}

#[test]
fn a_held_drill_and_a_viewers_move_share_the_cap() {
    let mut host = capped();
    host.look(small(IN_CAVES));
    host.settle();
    host.strict = true;
    let (there, mut drilled) = ([IN_CAVES[0] + 20.0, IN_CAVES[1], IN_CAVES[2]], 0);
    host.look(small(there));
    for frame in 0..300 {
        let brush = sphere([8.0, 8.0, -24.0], 2.0);
        host.handle
            .edit(if frame % 3 == 0 { Edit::carve(brush) } else { Edit::fill(brush) })
            .unwrap();
        host.frame();
        drilled += usize::from(host.world.is_current());
    }
    let [min, max] = [-3.0, 3.0].map(|side| there.map(|at| at + side));
    assert!(host.handle.view().ready(min, max).unwrap() && drilled > 100, "{drilled}");
}
