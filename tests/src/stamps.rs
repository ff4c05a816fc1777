//! Edits whose brush is one of the world's shapes.

use speleo::spec::Spec;
use speleo::{Brush, Edit, RecordError, Refusal, Source, Stamp};

use crate::host::{Host, small};
use crate::worlds::{changed, slab_with};

/// In the rock under [`slab`](crate::worlds::slab)'s floor, and in its air.
const IN_ROCK: [f64; 3] = [3.0, 2.0, -28.0];
const IN_AIR: [f64; 3] = [3.0, 2.0, -20.0];
/// A quarter turn about Z.
const TURN: [f32; 4] = [0.0, 0.0, 1.0, 1.0];

fn world() -> Spec {
    slab_with(
        "",
        "rocks.ore = {}
        shapes.ring.formula = 'length(length(x, y) - 2, z) - 0.75'
        shapes.bar.formula = 'box(x - 1, y, z, 1, 0.5, 0.25)'
        shapes.steep.formula = '40 * sphere(x, y, z, 1.5)'
        shapes.sheet.formula = 'abs(z) - 1'",
    )
}

fn stamp(shape: &str, at: [f64; 3]) -> Stamp {
    Stamp::new(&world(), shape, at).unwrap()
}

#[test]
fn a_stamp_digs_its_shape_and_not_its_box_and_an_undo_takes_it_back() {
    let mut host = Host::settled(&world(), small(IN_ROCK));
    let before = host.hashes().0;
    let dug = host.edit(Edit::carve(Brush::Stamp(stamp("ring", IN_ROCK))));
    // A torus.
    assert!(
        (dug / (2.0 * std::f64::consts::PI.powi(2) * 2.0 * 0.75 * 0.75) - 1.0).abs() < 0.05,
        "{dug}"
    );
    assert!(host.density(IN_ROCK) < 0.0 && host.density([5.0, 2.0, -28.0]) == 0.75);
    host.settle();
    host.audit();
    host.undo();
    assert_eq!(host.hashes().0, before);
}

#[test]
fn a_turned_and_scaled_stamp_equals_the_box_that_it_spells_even_at_9900_km() {
    for far in [0.0, 9.9e6] {
        let [x, y, z] = [IN_AIR[0] + far, IN_AIR[1], IN_AIR[2]];
        let bar = Stamp { rotation: TURN, scale: 2.0, ..stamp("bar", [x, y, z]) };
        let brushes = [Brush::Stamp(bar), Brush::upright_box([x, y + 2.0, z], [1.0, 2.0, 0.5])];
        let [stamped, boxed] = brushes.map(|brush| {
            let mut host = Host::new(&world());
            let volume = host.edit(Edit::fill(brush).with_material("ore"));
            let line = (-8..24).map(|step| host.density([x + 0.25, y + f64::from(step) / 4.0, z]));
            (volume, line.collect::<Vec<_>>(), host.material([x, y + 3.5, z]))
        });
        assert!(stamped == boxed && stamped.2 == "ore", "{stamped:?} and {boxed:?}");
    }
}

#[test]
fn a_stamp_that_is_no_distance_leaves_a_closed_surface() {
    let mut host = Host::settled(&world(), small(IN_ROCK));
    let dug = host.edit(Edit::carve(Brush::Stamp(stamp("steep", [0.1, 0.2, -24.0]))));
    assert!((dug / (2.25 * std::f64::consts::PI) - 1.0).abs() < 0.15, "{dug}");
    host.settle();
    host.audit();
}

#[test]
fn a_stamp_reaches_peers_and_saves_with_the_same_bits() {
    let (mut host, mut peer) = (Host::new(&world()), Host::new(&world()));
    let ring =
        Stamp { rotation: [0.3, -0.1, 0.2, 0.9], scale: 1.234_567_89, ..stamp("ring", IN_ROCK) };
    assert!(host.edit(Edit::carve(Brush::Stamp(ring))) > 20.0);
    let ticket = peer.handle.apply(&host.handle.view().records(0).unwrap()).unwrap();
    peer.wait_for(ticket).unwrap();
    assert_eq!(peer.hashes().0, host.hashes().0);
    let saved = Source::from_bytes(&host.handle.view().to_bytes()).unwrap();
    assert_eq!(saved.snapshot().hash(), host.hashes().0);
}

#[test]
fn a_stamp_of_no_shape_or_of_one_without_end_is_refused() {
    let error = |name: &str| Stamp::new(&world(), name, IN_ROCK).unwrap_err().to_string();
    assert!(
        error("rings").ends_with("did you mean `ring`?") && error("sheet").contains("has no end")
    );

    let host = Host::new(&changed(&world(), |def| def.shapes.clear()));
    let ring = stamp("ring", IN_ROCK);
    assert!(
        host.handle.edit(Edit::carve(Brush::Stamp(Stamp { scale: f64::NAN, ..ring }))).is_err()
    );
    let refusal = host.handle.edit(Edit::carve(Brush::Stamp(ring)));
    assert!(matches!(refusal, Err(Refusal::Record(RecordError::NoSuchShape))));
}
