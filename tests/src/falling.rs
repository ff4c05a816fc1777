//! Rock that a carve cuts loose.

use std::collections::HashMap;
use std::f64::consts::PI;

use glam::{DVec3, Vec3};
use speleo::{Brush, Edit, Piece};

use crate::host::{Host, Random, capsule, small, sphere};
use crate::worlds::{SLAB, slab, slab_with, white_noise};

const BALL: [f64; 3] = [1.1, 2.2, -20.3];

/// A ball that hangs from the roof by a stalk.
fn with_chandelier(mut host: Host) -> Host {
    host.edit(Edit::fill(sphere(BALL, 1.5)).with_material("ore"));
    host.edit(Edit::fill(capsule(BALL, [BALL[0], BALL[1], SLAB.1], 0.3)));
    host
}

fn hall() -> Host {
    Host::new(&slab_with("", "rocks.ore = {}"))
}

/// Takes away the whole stalk.
fn cut() -> Edit {
    Edit::carve(Brush::upright_box([BALL[0], BALL[1], -17.5], [1.0, 1.0, 1.25]))
}

fn assert_closed(piece: &Piece) {
    let mut edges = HashMap::new();
    for &[a, b, c] in piece.indices.as_chunks().0 {
        [(a, b), (b, c), (c, a)].into_iter().for_each(|edge| *edges.entry(edge).or_insert(0) += 1);
    }
    assert!(edges.iter().all(|(&(a, b), &count)| count == 1 && edges.get(&(b, a)) == Some(&1)));
    assert!(piece.volume > 0.0);
}

#[test]
fn a_piece_that_is_cut_loose_leaves_the_field_as_a_closed_mesh() {
    let (mut host, mut plain) = (with_chandelier(hall()), with_chandelier(hall()));
    assert!(plain.apply(cut()).pieces.is_empty() && plain.density(BALL) < 0.0);
    let before = host.hashes();
    let effect = host.apply(cut().loosening(4.0));
    let [piece] = &effect.pieces[..] else { panic!("{} pieces", effect.pieces.len()) };
    assert_closed(piece);
    assert!((piece.volume / (4.5 * PI) - 1.0).abs() < 0.03, "{}", piece.volume);
    assert!(DVec3::from(piece.center_of_mass).distance(BALL.into()) < 0.02);
    for vertex in &piece.vertices {
        let outward =
            Vec3::from(vertex.position).as_dvec3() + DVec3::from(piece.origin) - DVec3::from(BALL);
        assert!(
            outward.z > 1.3
                || vertex.rock == 1
                    && outward.normalize().as_vec3().dot(vertex.unit_normal().into()) > 0.95
        );
    }

    // The ball is gone, and nothing else is.
    plain.edit(Edit::carve(sphere(BALL, 1.7)));
    for each in [&mut host, &mut plain] {
        each.look(small(BALL));
        each.settle();
    }
    assert_eq!(host.world.resident_hash(), plain.world.resident_hash());
    host.undo();
    assert_eq!(host.hashes().0, before.0);
}

#[test]
fn rock_that_is_held_too_wide_or_was_never_held_stays() {
    let nick = Edit::carve(sphere([BALL[0] + 1.5, BALL[1], BALL[2]], 0.5)).loosening(16.0);
    let mut host = with_chandelier(hall());
    assert_eq!(host.apply(nick.clone()).pieces, []);
    assert_eq!(host.apply(cut().loosening(2.0)).pieces, []);
    assert_eq!(
        host.apply(Edit::carve(capsule(BALL, [9.0, 9.0, BALL[2]], 0.5)).loosening(16.0)).pieces,
        []
    );
    assert!(host.density([BALL[0] - 1.0, BALL[1], BALL[2]]) < 0.0);
}

#[test]
fn a_piece_takes_its_props_along() {
    let mut host = Host::settled(&slab(), small([0.0, 0.0, -20.0]));
    let on_plate = |host: &Host| {
        host.world
            .props()
            .iter()
            .filter(|prop| prop.is_within([-3.0, -3.0, -25.0], [3.0, 3.0, -23.0]))
            .count()
    };
    let mut dig = |center, half| {
        host.apply(Edit::carve(Brush::upright_box(center, half)).loosening(8.0)).pieces
    };
    for side in [-4.1, 4.1] {
        assert!(
            dig([side, 0.0, -24.0], [0.5, 4.6, 2.0]).is_empty()
                && dig([0.0, side, -24.0], [4.6, 0.5, 2.0]).is_empty()
        );
    }
    host.settle();
    assert!(on_plate(&host) > 5);
    let pieces = host
        .apply(Edit::carve(Brush::upright_box([0.0, 0.0, -25.6], [4.5, 4.5, 0.5])).loosening(8.0))
        .pieces;
    assert!(pieces.len() == 1 && (pieces[0].volume / (7.2 * 7.2 * 1.1) - 1.0).abs() < 0.03);
    host.settle();
    assert_eq!(on_plate(&host), 0);
}

#[test]
fn crumbs_of_any_shape_are_closed_and_a_peer_finds_the_same() {
    let (mut host, mut peer, mut random) =
        (Host::new(&white_noise()), Host::new(&white_noise()), Random(4));
    let spawn = host.handle.view().snapshot().spawn();
    let dig = |_| host.apply(Edit::carve(sphere(random.near(spawn, 9.0), 1.5)).loosening(2.0));
    let effects: Vec<_> = (0..16).map(dig).collect();
    assert!(
        effects
            .iter()
            .flat_map(|effect| &effect.pieces)
            .inspect(|piece| assert_closed(piece))
            .count()
            > 20
    );

    let applied =
        peer.wait_for(peer.handle.apply(&host.handle.view().records(0).unwrap()).unwrap()).unwrap();
    assert_eq!((applied.effects(), peer.hashes()), (&effects[..], host.hashes()));
}
