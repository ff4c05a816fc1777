//! Roughness, and the tools that paint, smooth, flatten and restore.

use std::f64::consts::PI;

use glam::DVec3;
use speleo::{Action, Brush, Edit, InstructionSet, Plane, Volumes};
use speleo_engine::{EditShare, Editor, Ledger, Record};

use crate::digger::{Digger, add_to, random_turn, turned_box};
use crate::host::{Host, Random, capsule, small, sphere};
use crate::worlds::{SLAB, changed, props_within, slab, slab_with, veined};

pub const ON_FLOOR: [f64; 3] = [0.0, 0.0, SLAB.0];

pub fn total(volumes: &Volumes) -> f64 {
    volumes.iter().map(|(_, volume)| volume).sum()
}

pub fn level(z: f64) -> Plane {
    Plane { at: [0.0, 0.0, z], normal: [0.0, 0.0, 1.0] }
}

/// Of any kind, with any options. It reaches less than 5 m from `middle`.
pub fn random_tool(random: &mut Random, middle: [f64; 3]) -> Edit {
    let (center, radius) = (random.near(middle, 1.5), 0.3 + 1.3 * random.unit());
    let brush = match random.below(3) {
        0 => sphere(center, radius),
        1 => Brush::Cylinder { from: center, to: random.near(center, 0.8), radius },
        _ => turned_box(center.into(), random.near([0.7; 3], 0.4), random_turn(random)),
    };
    let rock = ["ore", "clay", "rock"][random.below(3)];
    let mut edit = match random.below(6) {
        0 => Edit::carve(brush),
        1 => Edit::fill(brush).with_material(rock),
        2 => Edit::paint(brush, rock),
        3 => Edit::smooth(brush),
        4 => Edit::flatten(brush, Plane { at: center, normal: random.near([0.0, 0.0, 1.0], 0.8) }),
        _ => Edit::restore(brush),
    };
    if random.below(3) == 0 {
        edit = edit.with_roughness(0.5 * random.unit(), 0.2 + 2.0 * random.unit());
    }
    edit.power = (random.below(4) == 0).then_some(1.0);
    edit.loosen = (random.below(2) == 0).then_some(2.0);
    edit.with_strength([1.0, 1.0, 0.4, 0.02][random.below(4)])
}

/// Of the floor over the slab's, on a grid that reaches `half` metres each way.
fn heights(digger: &Digger, half: f64) -> Vec<f64> {
    let steps = || (-10..=10).map(move |step| half * f64::from(step) / 10.0);
    let height = |x, y| digger.below([x, y, SLAB.0 + 4.0]).at[2] - SLAB.0;
    steps().flat_map(|x| steps().map(move |y| height(x, y))).collect()
}

fn spread(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt()
}

/// With a floor that is 1 m lower, give or take 0.4.
fn with_rough_floor() -> Digger {
    let (mut digger, pit) = (Digger::new(&veined()), Brush::upright_box(ON_FLOOR, [8.0, 8.0, 1.0]));
    digger.apply(Edit::carve(pit).with_roughness(0.4, 1.0));
    digger
}

#[test]
fn every_tool_yields_just_the_change_in_a_survey_and_is_undone_exactly() {
    let mut moved = [0.0; 6];
    for (seed, middle) in [(1, ON_FLOOR), (2, [9e6, -9e6, SLAB.0])] {
        let (mut digger, mut random) = (Digger::new(&veined()), Random(seed));
        let mut stock = digger.stock(middle, 7.0);
        for step in 0..500 {
            let (edit, before) = (random_tool(&mut random, middle), digger.snapshot().hash());
            let effect = digger.apply(edit.clone());
            if step % 7 == 0 {
                digger.undo();
                assert_eq!(digger.snapshot().hash(), before);
                continue;
            }
            add_to(&mut stock, &effect.removed, -1.0);
            add_to(&mut stock, &effect.added, 1.0);
            assert_eq!(digger.stock(middle, 7.0), stock, "seed {seed}, step {step}: {edit:?}");
            if edit.action == Action::Paint {
                assert_eq!(total(&effect.removed), total(&effect.added));
                assert!(effect.added.iter().all(|(rock, _)| Some(rock) == edit.material.as_ref()));
            }
            moved[edit.action as usize] += total(&effect.removed) + total(&effect.added);
        }
    }
    assert!(moved.iter().all(|&volume| volume > 1.0), "{moved:?}");
}

#[test]
fn roughness_moves_the_wall_both_ways_by_no_more_than_its_amplitude() {
    let mut digger = with_rough_floor();
    let heights = heights(&digger, 5.0);
    assert!(heights.iter().all(|height| (height + 1.0).abs() < 0.401));
    assert!(
        heights.iter().any(|&height| height < -1.2) && heights.iter().any(|&height| height > -0.8)
    );
    // It is fixed in the world, so doing it again finds nothing more.
    let again = Edit::carve(Brush::upright_box(ON_FLOOR, [8.0, 8.0, 1.0])).with_roughness(0.4, 1.0);
    assert!(total(&digger.apply(again).removed) < 0.05);
}

#[test]
fn paint_changes_the_type_of_rock_and_no_density() {
    let (mut digger, brush) = (Digger::new(&veined()), sphere(ON_FLOOR, 2.0));
    let grid = |digger: &Digger| {
        digger.snapshot().grid([-3.0, -3.0, SLAB.0 - 3.0], [3.0, 3.0, SLAB.0 + 3.0], 0.25).unwrap()
    };
    let before = grid(&digger);
    let added = total(&digger.apply(Edit::paint(brush, "clay")).added);
    assert!((added / (16.0 * PI / 3.0) - 1.0).abs() < 0.05, "{added}");
    assert_eq!(grid(&digger).density, before.density);
    assert_eq!(&*digger.below([0.3, 0.2, SLAB.0 + 1.0]).material, "clay");
    assert_ne!(&*digger.below([2.6, 0.2, SLAB.0 + 1.0]).material, "clay");

    let mut held = Digger::new(&veined());
    let first = total(&held.apply(Edit::paint(brush, "clay").with_strength(0.25)).added);
    assert!((first / added - 0.25).abs() < 0.05, "{first}");
    (0..30).for_each(|_| _ = held.apply(Edit::paint(brush, "clay").with_strength(0.25)));
    assert_eq!(held.stock(ON_FLOOR, 4.0), digger.stock(ON_FLOOR, 4.0));
}

#[test]
fn paint_and_smooth_leave_rock_that_is_too_hard() {
    let mut digger = Digger::new(&veined());
    let ball = [0.0, 0.0, SLAB.0 + 3.0];
    digger.apply(Edit::fill(Brush::upright_box(ball, [1.0; 3])).with_material("ore"));
    for edit in [Edit::paint(sphere(ball, 2.5), "clay"), Edit::smooth(sphere(ball, 2.5))] {
        assert_eq!(digger.apply(edit.clone().with_power(1.0)).removed, []);
        assert!(total(&digger.apply(edit.with_power(3.0)).removed) > 0.1);
        digger.undo();
    }
}

#[test]
fn smoothing_evens_out_a_rough_floor_and_goes_on_while_it_is_held() {
    let mut digger = with_rough_floor();
    let mut spreads = vec![spread(&heights(&digger, 2.5))];
    for count in [1, 20] {
        (0..count).for_each(|_| _ = digger.apply(Edit::smooth(sphere(ON_FLOOR, 6.0))));
        spreads.push(spread(&heights(&digger, 2.5)));
    }
    assert!(spreads[1] < 0.75 * spreads[0] && spreads[2] < 0.25 * spreads[0], "{spreads:?}");
    let mean = heights(&digger, 2.5).iter().sum::<f64>() / 441.0;
    assert!((mean + 1.0).abs() < 0.08, "{mean}");
}

#[test]
fn smoothing_wears_a_mound_away_and_new_rock_takes_the_type_beside_it() {
    let mut digger = Digger::new(&veined());
    digger.apply(Edit::paint(sphere(ON_FLOOR, 5.0), "clay"));
    digger.apply(Edit::fill(sphere(ON_FLOOR, 1.25)).with_material("clay"));
    for _ in 0..60 {
        let effect = digger.apply(Edit::smooth(sphere(ON_FLOOR, 3.5)));
        assert!(effect.added.iter().all(|(rock, _)| &**rock == "clay"), "{effect:?}");
    }
    let top = heights(&digger, 2.0).into_iter().fold(0.0, f64::max);
    assert!(top < 0.3, "{top}");
}

#[test]
fn smoothing_leaves_any_plane_just_as_it_is() {
    let mut random = Random(5);
    for case in 0..12 {
        let (mut digger, mut at) = (Digger::new(&slab()), DVec3::from(ON_FLOOR));
        if case > 0 {
            let (turn, middle) = (random_turn(&mut random), DVec3::new(0.3, 0.1, -200.0));
            digger.apply(Edit::carve(turned_box(middle, [5.0, 5.0, 2.0], turn)));
            at = middle + turn * DVec3::Z * 2.0;
        }
        let before = digger.snapshot().hash();
        digger.apply(Edit::smooth(sphere(at.into(), 2.5)));
        assert_eq!(digger.snapshot().hash(), before, "case {case}");
    }
}

#[test]
fn flattening_cuts_and_fills_to_its_plane_and_reports_both() {
    let mut digger = Digger::new(&slab());
    let brush = Brush::upright_box(ON_FLOOR, [4.0, 2.0, 2.0]);
    let ramp = Edit::flatten(brush, Plane { at: ON_FLOOR, normal: [-0.25, 0.0, 1.0] });
    let effect = digger.apply(ramp.clone());
    // Two wedges, each 4 m long, 4 m wide and up to 1 m high.
    for volume in [&effect.removed, &effect.added].map(total) {
        assert!((volume / 8.0 - 1.0).abs() < 0.05, "{volume}");
    }
    for x in [-3.3, -1.1, -0.1, 0.0, 0.4, 3.3] {
        let height = digger.below([x, 0.3, SLAB.0 + 3.0]).at[2] - SLAB.0;
        assert!((height - x / 4.0).abs() < 0.002, "{x}: {height}");
    }
    assert_eq!(digger.below([5.5, 0.0, SLAB.0 + 3.0]).at[2], SLAB.0);
    let again = digger.apply(ramp);
    assert!(total(&again.removed) + total(&again.added) < 0.01, "{again:?}");
}

#[test]
fn a_held_flatten_levels_a_rough_floor() {
    let mut digger = with_rough_floor();
    let edit = Edit::flatten(sphere(ON_FLOOR, 4.0), level(SLAB.0 - 1.1)).with_strength(0.3);
    (0..40).for_each(|_| _ = digger.apply(edit.clone()));
    assert!(heights(&digger, 2.0).iter().all(|height| (height + 1.1).abs() < 0.002));
}

#[test]
fn restoring_gives_back_the_generated_world_and_its_memory() {
    let spec = changed(&veined(), |def| def.edits.undo_depth = 0);
    let (mut digger, mut random) = (Digger::new(&spec), Random(3));
    let fresh = digger.snapshot().hash();
    for strength in [1.0, 0.5] {
        (0..60).for_each(|_| _ = digger.apply(random_tool(&mut random, ON_FLOOR)));
        assert!(digger.0.ledger().bytes() > 10_000);
        for _ in 0..if strength < 1.0 { 20 } else { 1 } {
            digger.apply(Edit::restore(sphere(ON_FLOOR, 7.0)).with_strength(strength));
        }
        assert_eq!((digger.snapshot().hash(), digger.0.ledger().bytes()), (fresh, 0));
    }
    // A brush restores all that it did itself.
    for _ in 0..60 {
        let mut edit = random_tool(&mut random, ON_FLOOR);
        edit.loosen = None;
        digger.apply(edit.clone());
        let mut restore = Edit::restore(edit.brush);
        restore.roughness = edit.roughness;
        digger.apply(restore);
        assert_eq!(digger.snapshot().hash(), fresh, "{edit:?}");
    }
}

#[test]
fn restoring_part_of_a_tunnel_plugs_it_with_the_shape_of_the_brush() {
    let (mut digger, middle) = (Digger::new(&slab()), DVec3::new(0.1, 0.0, -200.0));
    let [from, to] = [-9.0, 9.0].map(|x| middle + DVec3::X * x);
    digger.apply(Edit::carve(capsule(from.into(), to.into(), 1.5)));
    digger.apply(Edit::restore(sphere(middle.into(), 3.0)));
    for side in [0.0, 0.4, 0.9] {
        let hit = digger.cast(from + DVec3::Y * side, to + DVec3::Y * side).unwrap();
        assert!((middle.distance(hit.at.into()) - 3.0).abs() < 0.01, "{hit:?}");
    }
}

#[test]
fn props_go_with_the_ground_that_a_tool_moves_and_return_with_a_restore() {
    let spec = slab_with(
        "decorations = { profile = { asset = 'tuft', surface = 'floor' }, tier = 'near', density = 1, max_per_tile = 999 }",
        "scatter.near_spacing = 0.5",
    );
    let (mut digger, props) = (Digger::new(&spec), props_within(&spec, 2.0));
    let standing =
        |digger: &Digger| props.iter().filter(|prop| prop.stands_in(digger.snapshot())).count();
    let brush = sphere(ON_FLOOR, 5.0);
    for edit in
        [Edit::paint(brush, "rock"), Edit::smooth(brush), Edit::flatten(brush, level(SLAB.0))]
    {
        digger.apply(edit);
    }
    assert!(props.len() > 20 && standing(&digger) == props.len());
    for shift in [-0.3, 0.3] {
        digger.apply(Edit::flatten(brush, level(SLAB.0 + shift)));
        assert_eq!(standing(&digger), 0);
        digger.apply(Edit::restore(brush));
        assert_eq!(standing(&digger), props.len());
    }
    for edit in [Edit::carve(sphere(ON_FLOOR, 1.3)), Edit::fill(sphere(ON_FLOOR, 1.3))] {
        digger.apply(edit);
        let before = standing(&digger);
        (0..6).for_each(|_| _ = digger.apply(Edit::smooth(brush)));
        assert!((1..before).contains(&standing(&digger)), "{before}");
        for prop in props.iter().filter(|prop| prop.stands_in(digger.snapshot())) {
            let [x, y, z] = prop.position;
            assert!((digger.below([x, y, z + 3.0]).at[2] - z).abs() < 0.102);
        }
        digger.apply(Edit::restore(brush));
    }
}

#[test]
fn rock_falls_when_any_tool_takes_its_support() {
    let (ball, neck) = ([0.1, 0.2, SLAB.0 + 4.0], [0.1, 0.2, SLAB.0 + 1.5]);
    let brush = sphere(neck, 1.0);
    for edit in [Edit::smooth(brush), Edit::flatten(brush, level(SLAB.0)), Edit::restore(brush)] {
        let mut digger = Digger::new(&slab());
        digger.apply(Edit::fill(sphere(ball, 1.2)));
        digger.apply(Edit::fill(capsule(ball, [0.1, 0.2, SLAB.0], 0.3)));
        let pieces: Vec<_> =
            (0..4).flat_map(|_| digger.apply(edit.clone().loosening(6.0)).pieces).collect();
        assert!(pieces.iter().any(|piece| piece.volume > 6.5), "{edit:?}");
    }
}

#[test]
fn sculpting_gives_the_same_bits_however_it_is_shared_out() {
    let brush = sphere([0.3, 0.1, SLAB.0], 12.0);
    let edits = [
        Edit::carve(sphere(ON_FLOOR, 11.0)).with_roughness(1.0, 2.0),
        Edit::smooth(brush).with_strength(0.25),
        Edit::paint(brush, "clay").with_strength(0.5),
        Edit::flatten(brush, Plane { at: ON_FLOOR, normal: [0.2, 0.1, 1.0] }),
        Edit::restore(sphere([5.0, 0.0, SLAB.0], 12.0)),
    ];
    let mut alone = Digger::new(&veined());
    let effects = edits.clone().map(|edit| (alone.apply(edit), alone.snapshot().hash()));
    for (simd, count) in InstructionSet::available().into_iter().zip([3, 2, 7]) {
        let mut editor = Editor::new(Ledger::new(veined(), simd));
        for (edit, expected) in edits.iter().zip(&effects) {
            let finish = |index| {
                let mut share =
                    EditShare::new(editor.ledger().snapshot(), edit, index, count).unwrap();
                std::iter::repeat_with(|| share.advance()).flatten().next().unwrap()
            };
            let shares: Vec<_> = (0..count).map(finish).collect();
            editor.begin(&Record::Edit(edit.clone())).unwrap();
            editor.take_shares(&shares.iter().collect::<Vec<_>>());
            let effect = std::iter::repeat_with(|| editor.advance()).flatten().next().unwrap();
            assert_eq!(&(effect.unwrap(), editor.ledger().snapshot().hash()), expected);
        }
    }
}

#[test]
fn every_tool_shows_in_its_own_frame_and_reaches_a_peer_with_its_tag() {
    let [mut host, mut peer] = [(); 2].map(|()| Host::settled(&veined(), small(ON_FLOOR)));
    let mut random = Random(4);
    for tag in 0..40 {
        host.dig(random_tool(&mut random, ON_FLOOR).with_tag(u64::MAX - tag));
    }
    host.audit();
    let ticket = peer.handle.apply(&host.handle.view().records(0).unwrap()).unwrap();
    let applied = peer.wait_for(ticket).unwrap();
    let tags = applied.effects().iter().flat_map(|effect| effect.tags.clone());
    assert!(tags.eq((0..40).map(|tag| u64::MAX - tag)));
    peer.settle();
    host.settle();
    assert_eq!(peer.hashes(), host.hashes());
}

#[test]
fn a_tool_with_bad_or_missing_fields_is_refused_by_name() {
    let (host, ball) = (Host::new(&slab()), sphere(ON_FLOOR, 1.0));
    let [mut bare_paint, mut bare_flatten, mut with_plane] = [(); 3].map(|()| Edit::carve(ball));
    (bare_paint.action, bare_flatten.action) = (Action::Paint, Action::Flatten);
    with_plane.plane = Some(level(0.0));
    for (edit, words) in [
        (bare_paint, "needs a `material`"),
        (bare_flatten, "needs a `plane`"),
        (with_plane, "only a flatten"),
        (Edit::paint(ball, "cheese"), "cheese"),
        (Edit::flatten(ball, Plane { at: ON_FLOOR, normal: [0.0; 3] }), "`normal`"),
        (Edit::flatten(ball, level(f64::NAN)), "`at`"),
        (Edit::smooth(ball).with_roughness(-1.0, 1.0), "`amplitude`"),
        (Edit::restore(ball).with_roughness(1.0, 0.0), "`wavelength`"),
    ] {
        let refusal = host.handle.edit(edit).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}
