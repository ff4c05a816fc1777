//! Where brushes meet each other, and brushes that are finer than the lattice.

use glam::{DQuat, DVec3};
use speleo::{Brush, Edit};

use crate::digger::{Digger, random_turn, turned_box};
use crate::host::{Random, capsule, sphere};
use crate::worlds::{SLAB, slab};

const IN_ROCK: [f64; 3] = [0.0, 0.0, -200.0];
const IN_SKY: [f64; 3] = [0.0, 0.0, 200.0];

/// Along the lattice, a half turn off it and anyhow, on its points and between them.
fn poses(middle: [f64; 3]) -> impl Iterator<Item = (DVec3, DQuat)> {
    let mut random = Random(11);
    (0..36).map(move |index| {
        let turn = match index % 4 {
            0 => DQuat::IDENTITY,
            1 => DQuat::from_rotation_z(45f64.to_radians()),
            2 => DQuat::from_rotation_z(random.unit()),
            _ => random_turn(&mut random),
        };
        let at = if index < 4 { middle } else { random.near(middle, 0.5) };
        (DVec3::from(at) + DVec3::X * 20.0 * f64::from(index), turn)
    })
}

/// Two boxes that meet at the plane X = 0 of a pose, `gap` metres apart.
fn halves((at, turn): (DVec3, DQuat), gap: f64) -> [Brush; 2] {
    [-1.0, 1.0].map(|side| {
        turned_box(at + turn * DVec3::X * side * (2.0 + gap / 2.0), [2.0, 1.6, 1.2], turn)
    })
}

/// The furthest that the surface at the joint is from the plane Z = `height` of a pose.
fn unevenness(digger: &Digger, (at, turn): (DVec3, DQuat), from: f64, height: f64) -> f64 {
    let rays =
        (-8..=8).flat_map(|x| [-0.4, 0.05, 0.45].map(|y| DVec3::new(f64::from(x) * 0.05, y, from)));
    let errors = rays.map(|start| {
        let hit = digger.cast(at + turn * start, at + turn * start.with_z(2.0 * height - from));
        hit.map_or(f64::INFINITY, |hit| (hit.distance - (from - height).abs()).abs())
    });
    errors.fold(0.0, f64::max)
}

#[test]
fn carves_that_meet_leave_no_bar_film_or_ridge() {
    for gap in [0.0, 0.004, -0.1] {
        let mut digger = Digger::new(&slab());
        for pose @ (at, turn) in poses(IN_ROCK) {
            halves(pose, gap).into_iter().for_each(|half| drop(digger.apply(Edit::carve(half))));
            for index in 0..400 {
                let across = DVec3::new(
                    0.0,
                    f64::from(index % 20) / 7.5 - 1.27,
                    f64::from(index / 20) / 10.0 - 0.95,
                );
                let [from, to] = [-1.0, 1.0].map(|x| at + turn * across.with_x(x));
                assert_eq!(digger.cast(from, to), None, "{pose:?} with a gap of {gap}");
            }
            let ridge = unevenness(&digger, pose, 0.5, 1.2);
            assert!(ridge < 0.02, "{ridge} at {pose:?} with a gap of {gap}");
        }
    }
}

#[test]
fn blocks_that_meet_leave_no_groove_even_once_they_are_cut() {
    for (gap, strength) in [(0.0, 1.0), (0.004, 1.0), (-0.1, 1.0), (0.0, 0.7)] {
        let mut digger = Digger::new(&slab());
        for pose @ (at, turn) in poses(IN_SKY) {
            for half in halves(pose, gap) {
                let repeats = if strength < 1.0 { 10 } else { 1 };
                (0..repeats)
                    .for_each(|_| drop(digger.apply(Edit::fill(half).with_strength(strength))));
            }
            let groove = unevenness(&digger, pose, 2.0, 1.2);
            assert!(groove < 0.02, "{groove} at {pose:?} with a gap of {gap}, strength {strength}");
            digger.apply(Edit::carve(turned_box(
                at + turn * DVec3::Z * 2.0,
                [3.0, 3.0, 1.7],
                turn,
            )));
            let groove = unevenness(&digger, pose, 1.0, 0.3);
            assert!(groove < 0.02, "{groove} at {pose:?} with a gap of {gap}, once cut");
        }
    }
}

#[test]
fn a_hole_that_is_patched_leaves_no_groove() {
    let mut digger = Digger::new(&slab());
    for pose @ (at, turn) in poses(IN_SKY) {
        digger.apply(Edit::fill(turned_box(at, [5.0, 4.0, 1.2], turn)));
        let patch = turned_box(at + turn * DVec3::new(1.0, 0.0, 0.7), [1.0, 1.0, 0.5], turn);
        digger.apply(Edit::carve(patch));
        digger.apply(Edit::fill(patch));
        let groove = unevenness(&digger, pose, 2.0, 1.2);
        assert!(groove < 0.02, "{groove} at {pose:?}");
    }
}

#[test]
fn blocks_on_the_lattice_keep_their_inner_corners_and_their_exact_volumes() {
    for (begin, [x, y, z]) in [(Edit::carve as fn(_) -> _, IN_ROCK), (Edit::fill, IN_SKY)] {
        let mut digger = Digger::new(&slab());
        for [along, across, up] in
            [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 1.0, 0.0]]
        {
            let block = Brush::upright_box([x + along, y + across, z + up], [0.5; 3]);
            assert_eq!(digger.apply(begin(block)).volume, [("rock".into(), 1.0)]);
        }
    }
}

#[test]
fn an_edit_that_is_repeated_changes_nothing() {
    let mut digger = Digger::new(&slab());
    for (at, turn) in poses([0.0, 0.0, SLAB.0]) {
        let end = (at + turn * DVec3::X * 2.0).into();
        for edit in [
            Edit::carve(sphere(at.into(), 1.3)),
            Edit::fill(turned_box(at, [1.0, 2.0, 0.7], turn)),
            Edit::carve(capsule(at.into(), end, 0.6)),
        ] {
            digger.apply(edit.clone());
            assert_eq!(digger.apply(edit.clone()).volume, [], "{edit:?}");
        }
    }
}

#[test]
fn the_smallest_pick_always_digs_on() {
    let (mut digger, mut random) = (Digger::new(&slab()), Random(5));
    for index in 0..60 {
        let aim = DVec3::new(
            f64::from(index % 3) * random.unit(),
            f64::from(index % 2) * random.unit(),
            -2.0,
        );
        let offset = if index < 6 { [0.125; 3] } else { random.near([0.0; 3], 1.0) };
        let eye = DVec3::new(12.0 * f64::from(index) + offset[0], offset[1], SLAB.0 + 1.0);
        let turn = if index % 4 == 1 { DQuat::IDENTITY } else { random_turn(&mut random) };
        let mut depths = Vec::new();
        for _ in 0..20 {
            let hit = digger.cast(eye, eye + aim * 9.0).unwrap();
            depths.push(hit.distance);
            let pick = if index % 2 == 0 {
                sphere(hit.at, 0.01)
            } else {
                turned_box(hit.at.into(), [0.01; 3], turn)
            };
            digger.apply(Edit::carve(pick));
        }
        assert!(depths.windows(2).all(|pair| pair[1] > pair[0] + 0.005), "{index}: {depths:?}");
    }
}

#[test]
fn the_thinnest_wall_has_no_holes_and_the_thinnest_bore_no_plug() {
    let mut digger = Digger::new(&slab());
    for pose @ (at, turn) in poses(IN_SKY) {
        digger.apply(Edit::fill(turned_box(at, [0.001, 2.0, 2.0], turn)));
        for index in 0..400 {
            let across =
                DVec3::new(0.0, f64::from(index % 20), f64::from(index / 20)) * 0.157 - 1.5;
            let [from, to] = [-1.0, 1.0].map(|x| at + turn * across.with_x(x));
            assert!(digger.cast(from, to).is_some(), "{pose:?}");
        }
        let [from, to] = [-2.0, 2.0].map(|x| at - DVec3::Z * 400.0 + turn * DVec3::X * x);
        digger.apply(Edit::carve(capsule(from.into(), to.into(), 0.001)));
        assert_eq!(digger.cast(from, to), None, "{pose:?}");
    }
}
