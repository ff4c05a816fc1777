//! Surveys, and the yields that must add up to them.

use std::f64::consts::PI;

use speleo::spec::{Length, Spec};
use speleo::{Action, Brush, Edit, InstructionSet};
use speleo_engine::{EditShare, Editor, Ledger, Record};

use crate::digger::{Digger, Stock, add_to, random_turn, stock_of, turned_box};
use crate::host::{Random, capsule, sphere};
use crate::worlds::{SLAB, changed, slab, snapshot, veined};

const ON_FLOOR: [f64; 3] = [0.0, 0.0, SLAB.0];

/// Small, and often weak. It reaches less than 5 m from `middle`.
fn random_edit(random: &mut Random, middle: [f64; 3]) -> Edit {
    let (center, size) = (random.near(middle, 1.6), 0.05 + 1.2 * random.unit());
    let brush = match random.below(3) {
        0 => sphere(center, size),
        1 => capsule(center, random.near(center, 1.0), size / 2.0),
        _ => turned_box(center.into(), random.near([0.5; 3], 0.45), random_turn(random)),
    };
    let edit = match random.below(9) {
        0 => Edit::fill(brush),
        choice @ 1..=3 => Edit::fill(brush).with_material(["ore", "clay", "rock"][choice - 1]),
        4 => Edit::carve(brush).with_power(0.5),
        5 => Edit::carve(brush).with_power(1.0),
        6 => Edit::carve(brush).loosening(2.0),
        _ => Edit::carve(brush),
    };
    edit.with_strength([1.0, 0.5, 0.1, 0.003][random.below(4)])
}

#[test]
fn thousands_of_small_weak_and_overlapping_edits_mint_nothing() {
    let (mut pieces, mut dug) = (0, Stock::new());
    for (seed, middle) in [(1, ON_FLOOR), (2, [9e6, -9e6, SLAB.0]), (3, [0.1, 0.1, -0.4])] {
        let (mut digger, mut random) = (Digger::new(&veined()), Random(seed));
        let mut stock = digger.stock(middle, 7.0);
        for step in 0..1200 {
            let edit = random_edit(&mut random, middle);
            let effect = digger.apply(edit.clone());
            // A game that counts only `volume` and the pieces has the same sum.
            let sign = if edit.action == Action::Fill { 1.0 } else { -1.0 };
            let mut counted = stock.clone();
            add_to(&mut counted, &effect.volume, sign);
            effect.pieces.iter().for_each(|piece| add_to(&mut counted, &piece.removed, -1.0));
            add_to(&mut stock, &effect.removed, -1.0);
            add_to(&mut stock, &effect.added, 1.0);
            assert_eq!(counted, stock, "step {step}: {edit:?}");

            let is_laid = |rock: &str| edit.material.as_deref().unwrap_or("rock") == rock;
            assert!(effect.added.iter().all(|(rock, _)| is_laid(rock)), "{edit:?}");
            add_to(&mut dug, &effect.removed, 1.0);
            pieces += effect.pieces.len();
            if step % 40 == 39 {
                assert_eq!(digger.stock(middle, 7.0), stock, "seed {seed}, step {step}");
            }
        }
    }
    assert!(
        pieces > 10 && dug.len() == 3 && dug.values().all(|&all| all > 20.0),
        "{pieces} {dug:?}"
    );
}

#[test]
fn yields_add_up_over_the_parts_of_large_edits_at_any_voxel_size() {
    for voxel in [0.125, 0.25, 1.0] {
        let mut digger =
            Digger::new(&changed(&veined(), |def| def.voxel_size = Length::from_metres(voxel)));
        let (mut stock, mut random) = (digger.stock(ON_FLOOR, 64.0 * voxel), Random(7));
        for step in 0..8 {
            let center = random.near(ON_FLOOR, 8.0 * voxel);
            let brush = turned_box(
                center.into(),
                [30.0 * voxel, 20.0 * voxel, 9.0 * voxel],
                random_turn(&mut random),
            );
            let begin = [
                Edit::carve(brush).with_power(1.0),
                Edit::fill(brush).with_material("clay"),
                Edit::carve(brush),
            ];
            let effect = digger.apply(begin[step % 3].clone());
            assert!(!effect.volume.is_empty());
            add_to(&mut stock, &effect.removed, -1.0);
            add_to(&mut stock, &effect.added, 1.0);
        }
        assert_eq!(digger.stock(ON_FLOOR, 64.0 * voxel), stock);
    }
}

#[test]
fn shares_of_an_edit_on_any_instructions_give_what_one_editor_does() {
    let edits = [
        Edit::fill(Brush::upright_box([0.0, 0.0, -22.0], [9.0, 0.5, 1.0])).with_material("clay"),
        Edit::carve(capsule([-9.0, 0.1, -26.0], [9.0, 2.0, -26.0], 3.0))
            .with_power(1.0)
            .loosening(8.0),
    ];
    let mut alone = Digger::new(&veined());
    let effects = edits.clone().map(|edit| alone.apply(edit));
    for (simd, count) in InstructionSet::available().into_iter().zip([3, 2, 7]) {
        let mut editor = Editor::new(Ledger::new(veined(), simd));
        for (edit, effect) in edits.iter().zip(&effects) {
            let finish = |index| {
                let mut share =
                    EditShare::new(editor.ledger().snapshot(), edit, index, count).unwrap();
                std::iter::repeat_with(|| share.advance()).flatten().next().unwrap()
            };
            let shares: Vec<_> = (0..count).rev().map(finish).collect();
            editor.begin(&Record::Edit(edit.clone())).unwrap();
            editor.take_shares(&shares.iter().collect::<Vec<_>>());
            assert_eq!(
                std::iter::repeat_with(|| editor.advance()).flatten().next(),
                Some(Ok(effect.clone()))
            );
        }
        assert_eq!(editor.ledger().snapshot().hash(), alone.snapshot().hash());
    }
}

#[test]
fn a_ball_of_one_metre_is_within_three_percent_of_its_volume_wherever_it_lies() {
    let (mut digger, mut random) = (Digger::new(&slab()), Random(4));
    for _ in 0..100 {
        for edit in [
            Edit::carve(sphere(random.near([0.0, 0.0, -200.0], 50.0), 1.0)),
            Edit::fill(sphere(random.near([0.0, 0.0, -20.0], 1.0), 1.0)),
        ] {
            let volume = digger.apply(edit).volume[0].1;
            assert!((volume / (4.0 / 3.0 * PI) - 1.0).abs() < 0.03, "{volume}");
            digger.undo();
        }
    }
}

#[test]
fn what_a_fill_cost_is_what_digging_it_out_gives() {
    let (mut digger, center) = (Digger::new(&veined()), [0.25, 0.07, -20.15]);
    for _ in 0..3 {
        let cost = digger.apply(Edit::fill(sphere(center, 0.25)).with_material("ore")).volume;
        assert!(cost.len() == 1 && cost[0].1 > 0.03, "{cost:?}");
        assert_eq!(digger.apply(Edit::carve(sphere(center, 0.4))).volume, cost);
    }
}

#[test]
fn a_fill_with_no_rock_type_lays_the_stratums_own_and_no_vein() {
    let (mut digger, hole) = (Digger::new(&veined()), sphere([1.0, 0.0, -28.33], 3.0));
    let mined = stock_of(&digger.apply(Edit::carve(hole)).volume);
    assert!(mined["ore"] > 20.0, "{mined:?}");
    let laid = digger.apply(Edit::fill(hole)).volume;
    assert_eq!(stock_of(&laid), [("rock".to_owned(), mined.values().sum())].into());
    assert_eq!(digger.apply(Edit::carve(hole)).volume, laid);
}

#[test]
fn a_survey_gives_volumes_worked_by_hand_and_its_parts_add_up() {
    let level = snapshot(&slab());
    let survey = level.survey([-1.0, 0.0, SLAB.0 - 0.5], [2.0, 4.0, SLAB.0 + 2.0]).unwrap();
    assert_eq!((&survey.volume[..], survey.air), (&[("rock".into(), 6.0)][..], 24.0));
    let sliver = level.survey([0.01, 0.3, -30.0], [0.11, 0.8, -29.9]).unwrap();
    assert!((sliver.volume[0].1 - 0.005).abs() < 1e-12 && sliver.air == 0.0, "{sliver:?}");
    let flat = level.survey([0.0; 3], [5.0, 5.0, 0.0]).unwrap();
    assert_eq!((flat.volume.len(), flat.air), (0, 0.0));

    let of = |spec: &Spec, from: f64, to: f64| {
        stock_of(&snapshot(spec).survey([from, -3.1, -27.3], [to, 4.0, -22.2]).unwrap().volume)
    };
    let [whole, left, right] =
        [(-5.05, 6.6), (-5.05, 0.9), (0.9, 6.6)].map(|(from, to)| of(&veined(), from, to));
    assert!(
        ["ore", "rock"].iter().all(|&rock| (left[rock] + right[rock] - whole[rock]).abs() < 1e-9)
    );
}

#[test]
fn a_survey_of_a_bad_or_a_vast_box_is_refused() {
    let error = |min, max| snapshot(&slab()).survey(min, max).unwrap_err().to_string();
    assert!(error([0.0; 3], [f64::NAN; 3]).contains("upper corner"));
    assert!(error([0.0; 3], [1.0, -1.0, 1.0]).contains("upper corner"));
    assert!(error([-1e7; 3], [1e7; 3]).contains("268435456"));
    assert!(error([0.0; 3], [1e4, 1e4, 0.01]).contains("cells in a survey's box"));
}

#[test]
fn ten_carves_of_twenty_metres_take_under_a_third_of_80_mib() {
    let mut digger = Digger::new(&slab());
    for index in 0..10 {
        digger.apply(Edit::carve(sphere([50.1 * f64::from(index), 0.3, 400.0], 20.0)));
    }
    assert!(digger.0.ledger().bytes() < (80 << 20) / 3, "{}", digger.0.ledger().bytes());
}
