//! Rock types beside and under each other.

use glam::DVec3;
use speleo::spec::Spec;
use speleo::{Brush, Edit};

use crate::digger::{Digger, stock_of};
use crate::host::{Random, sphere};
use crate::worlds::{SLAB, slab_with, veined};

fn plain() -> Spec {
    slab_with("", "rocks = { ore.hardness = 3, clay.hardness = 0.5 }")
}

#[test]
fn a_block_does_not_change_the_floor_beside_or_under_it() {
    let mut random = Random(2);
    for _ in 0..20 {
        let (mut digger, [x, y, lift]) = (Digger::new(&plain()), random.near([0.0; 3], 0.1));
        let floor = |digger: &Digger, at: f64| digger.below([x + at, y, SLAB.0 + 0.05]).material;
        let standing = Brush::upright_box([x, y, SLAB.0 + 1.0], [1.0, 1.0, 1.1]);
        digger.apply(Edit::fill(standing).with_material("ore"));
        assert_eq!(*floor(&digger, 1.3), *"rock");
        digger.undo();
        let hovering = Brush::upright_box([x, y, SLAB.0 + 1.3 + lift.abs()], [2.0, 2.0, 1.0]);
        digger.apply(Edit::fill(hovering).with_material("ore"));
        assert_eq!(*floor(&digger, 0.1), *"rock");
    }
}

#[test]
fn hard_rock_comes_out_from_under_any_coat_as_it_was() {
    let mut random = Random(3);
    for (index, thickness) in [0.2, 0.03, 0.4, 1.0].into_iter().cycle().take(24).enumerate() {
        let (mut digger, center) = (Digger::new(&plain()), random.near([0.0, 0.0, -20.0], 0.3));
        let rays: Vec<_> =
            (0..40).map(|_| DVec3::from(random.near([0.0; 3], 1.0)).normalize()).collect();
        let radii = |digger: &Digger| -> Vec<f64> {
            let center = DVec3::from(center);
            rays.iter()
                .map(|&ray| 3.0 - digger.cast(center + ray * 3.0, center).unwrap().distance)
                .collect()
        };
        let core = digger.apply(Edit::fill(sphere(center, 1.0)).with_material("ore")).volume;
        let (bare, stock) = (radii(&digger), digger.stock(center, 3.0));
        // Every third is coated and stripped by a held tool.
        let (strength, repeats) = if index % 3 == 2 { (0.5, 16) } else { (1.0, 1) };
        let coat = Edit::fill(sphere(center, 1.0 + thickness)).with_material("clay");
        (0..repeats).for_each(|_| drop(digger.apply(coat.clone().with_strength(strength))));
        assert_eq!(digger.stock(center, 3.0)["ore"], stock["ore"]);
        let strip = Edit::carve(sphere(center, 3.0)).with_power(1.0);
        (0..repeats).for_each(|_| drop(digger.apply(strip.clone().with_strength(strength))));

        assert_eq!(digger.stock(center, 3.0), stock, "{index}");
        let errors = radii(&digger).into_iter().zip(bare).map(|(now, bare)| (now - bare).abs());
        assert!(errors.fold(0.0, f64::max) < 0.002, "{index}");
        assert_eq!(digger.apply(Edit::carve(sphere(center, 3.0))).volume, core);
    }
}

#[test]
fn a_weak_pick_gets_no_ore_however_it_coats_and_strips_a_vein() {
    let (mut digger, mut random) = (Digger::new(&veined()), Random(6));
    let middle = [0.0, 0.0, SLAB.0 - 1.0];
    let ore = digger.stock(middle, 7.0)["ore"];
    let mut soft = 0.0;
    for _ in 0..400 {
        let brush = sphere(random.near(middle, 2.0), 0.3 + 1.5 * random.unit());
        let edit = match random.below(3) {
            0 => Edit::fill(brush).with_material("clay"),
            _ => Edit::carve(brush).with_power(1.0),
        };
        let removed =
            stock_of(&digger.apply(edit.with_strength([1.0, 0.2][random.below(2)])).removed);
        assert!(!removed.contains_key("ore"), "{removed:?}");
        soft += removed.values().sum::<f64>();
    }
    assert!(digger.stock(middle, 7.0)["ore"] == ore && ore > 100.0 && soft > 100.0, "{ore} {soft}");
}
