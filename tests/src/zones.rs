//! Protected zones.

use speleo::{Brush, Edit, MAX_ZONES, RecordError, Source};
use speleo_engine::Record;

use crate::digger::Digger;
use crate::host::{Host, Random, capsule, sphere, threads};
use crate::sculpting::{ON_FLOOR, random_tool, total};
use crate::worlds::{SLAB, props_within, slab, slab_with, veined};

fn protect(digger: &mut Digger, id: u64, brush: Brush) {
    digger.0.apply(&Record::Protect(id, brush)).unwrap();
}

#[test]
fn no_tool_changes_anything_in_a_zone() {
    let (mut digger, mut random) = (Digger::new(&veined()), Random(7));
    (0..30).for_each(|_| _ = digger.apply(random_tool(&mut random, ON_FLOOR)));
    let (middle, half) = ([1.1, 0.9, SLAB.0 - 0.1], 0.8);
    protect(&mut digger, 1, Brush::upright_box(middle, [half; 3]));
    let points: Vec<_> = (0..500).map(|_| random.near(middle, half)).collect();
    let inside =
        |digger: &Digger| (digger.snapshot().sample(&points).unwrap(), digger.stock(middle, half));
    let (before, mut clipped, mut removed) = (inside(&digger), 0, 0.0);
    for _ in 0..200 {
        let edit = random_tool(&mut random, ON_FLOOR);
        let effect = digger.apply(edit.clone());
        assert!(inside(&digger) == before, "{edit:?}");
        clipped += u32::from(effect.clipped);
        removed += if effect.clipped { total(&effect.removed) } else { 0.0 };
    }
    assert!((50..200).contains(&clipped) && removed > 10.0, "{clipped} {removed}");

    digger.0.apply(&Record::Unprotect(1)).unwrap();
    assert!(!digger.apply(Edit::carve(sphere(middle, 2.0))).clipped);
    assert!(digger.stock(middle, half).is_empty());
}

#[test]
fn props_in_a_zone_stay() {
    let spec = slab_with(
        "decorations = { profile = { asset = 'tuft', surface = 'floor' }, tier = 'near', density = 1, max_per_tile = 999 }",
        "scatter.near_spacing = 0.5",
    );
    let (mut digger, props) = (Digger::new(&spec), props_within(&spec, 4.0));
    protect(&mut digger, 1, Brush::upright_box(ON_FLOOR, [2.0, 2.0, 0.01]));
    digger.apply(Edit::carve(sphere(ON_FLOOR, 7.0)));
    digger.apply(Edit::fill(sphere(ON_FLOOR, 7.0)));
    let mut counts = [0; 2];
    for prop in &props {
        let (out, stands) =
            (prop.position[0].abs().max(prop.position[1].abs()), prop.stands_in(digger.snapshot()));
        assert!(stands == (out <= 2.0) || (2.0..2.5).contains(&out), "{prop:?}");
        counts[usize::from(stands)] += 1;
    }
    assert!(counts[0] > 10 && counts[1] > 10, "{counts:?}");
}

#[test]
fn rock_in_a_zone_holds_its_neighbours_up() {
    let ball = [0.1, 0.2, SLAB.0 + 4.0];
    let cut = Edit::carve(sphere([0.1, 0.2, SLAB.0 + 1.5], 0.8)).loosening(6.0);
    let mut digger = Digger::new(&slab());
    digger.apply(Edit::fill(sphere(ball, 1.2)));
    digger.apply(Edit::fill(capsule(ball, [0.1, 0.2, SLAB.0], 0.3)));
    assert_eq!(digger.apply(cut.clone()).pieces.len(), 1);
    digger.undo();
    protect(&mut digger, 1, sphere([0.1, 0.2, SLAB.0 + 5.0], 0.1));
    let effect = digger.apply(cut);
    assert!(effect.pieces.is_empty() && !effect.clipped && total(&effect.removed) > 0.0);
}

#[test]
fn an_undo_takes_back_an_earlier_edit_in_a_zone_and_leaves_the_zone() {
    let mut digger = Digger::new(&slab());
    let before = digger.stock(ON_FLOOR, 3.0);
    digger.apply(Edit::carve(sphere(ON_FLOOR, 1.0)));
    protect(&mut digger, 9, sphere(ON_FLOOR, 500.0));
    digger.undo();
    assert_eq!(digger.stock(ON_FLOOR, 3.0), before);
    assert_eq!(digger.snapshot().protected(ON_FLOOR), Ok(vec![9]));
}

#[test]
fn zones_reach_peers_and_saves_and_outlive_a_reconfigure() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Host::open(Source::open_or_create(&folder, slab()).unwrap(), threads(1));
    let (mut host, mut peer) = (open(), Host::new(&slab()));
    let fresh = host.hashes();
    host.handle.protect(3, sphere([0.1, 1.0 / 3.0, SLAB.0], 2.0)).unwrap();
    host.effect(host.handle.unprotect(3).unwrap());
    assert_eq!(host.hashes(), fresh);
    host.handle.protect(u64::MAX, sphere([0.1, 1.0 / 3.0, SLAB.0], 2.0)).unwrap();
    host.effect(host.handle.protect(3, capsule(ON_FLOOR, [9.0, 0.0, SLAB.0], 1.0)).unwrap());
    assert_ne!(host.hashes(), fresh);
    host.handle.reconfigure(slab().with_seed(2)).unwrap();
    assert!(host.apply(Edit::carve(sphere(ON_FLOOR, 3.0))).clipped);

    let view = host.handle.view();
    peer.effect(peer.handle.apply(&view.records(0).unwrap()).unwrap());
    host.world.close().unwrap();
    let reopened = Source::read(&folder).unwrap();
    let copy = Source::from_bytes(&view.to_bytes()).unwrap();
    for snapshot in [peer.handle.view().snapshot(), reopened.snapshot(), copy.snapshot()] {
        assert_eq!(snapshot.hash(), view.snapshot().hash());
        assert_eq!(snapshot.place(ON_FLOOR).unwrap().unwrap().protected, [3, u64::MAX]);
        assert_eq!(snapshot.protected([5.0, 0.9, SLAB.0]), Ok(vec![3]));
        assert_eq!(snapshot.protected([5.0, 1.1, SLAB.0]), Ok(vec![]));
    }
}

#[test]
fn a_used_id_an_unknown_one_and_a_zone_too_many_are_refused() {
    let (mut digger, ball) = (Digger::new(&slab()), sphere(ON_FLOOR, 1.0));
    assert!(digger.0.apply(&Record::Protect(0, sphere(ON_FLOOR, f64::NAN))).is_err());
    (0..MAX_ZONES as u64).for_each(|id| protect(&mut digger, id, ball));
    assert_eq!(digger.0.apply(&Record::Protect(7, ball)), Err(RecordError::ZoneExists(7)));
    assert_eq!(digger.0.apply(&Record::Protect(9999, ball)), Err(RecordError::TooManyZones));
    assert_eq!(digger.0.apply(&Record::Unprotect(9999)), Err(RecordError::NoSuchZone(9999)));
}
