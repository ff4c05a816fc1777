//! Props go when their ground moves, and only then.

use speleo::spec::Spec;
use speleo::{Brush, Edit, Prop};

use crate::digger::{Digger, random_turn, turned_box};
use crate::host::{Random, sphere};
use crate::worlds::{SLAB, props_within, slab_with};

fn tufts(surface: &str) -> Spec {
    slab_with(
        &format!(
            "decorations = {{ profile = {{ asset = 'tuft', surface = '{surface}' }}, tier = 'near', density = 1 }}"
        ),
        "",
    )
}

fn standing(digger: &Digger, props: &[Prop]) -> usize {
    props.iter().filter(|prop| prop.stands_in(digger.snapshot())).count()
}

#[test]
fn props_go_once_their_floor_or_roof_has_moved_by_a_tenth_of_a_metre() {
    for (surface, height, up) in [("floor", SLAB.0, 1.0), ("ceiling", SLAB.1, -1.0)] {
        let props = props_within(&tufts(surface), 4.0);
        assert!(props.len() > 20);
        for (shift, stays) in
            [(0.0005, true), (0.09, true), (0.11, false), (0.24, false), (0.9, false)]
        {
            let slab = |offset: f64| {
                Brush::upright_box([0.0, 0.0, height + up * offset], [12.0, 12.0, 1.0])
            };
            let edits = [Edit::carve(slab(1.0 - shift)), Edit::fill(slab(shift - 1.0))];
            for (edit, back) in [(0, Edit::fill(slab(-1.0))), (1, Edit::carve(slab(1.0)))] {
                let mut digger = Digger::new(&tufts(surface));
                digger.apply(edits[edit].clone());
                let expected = if stays { props.len() } else { 0 };
                assert_eq!(standing(&digger, &props), expected, "{surface} {shift} {edit}");
                digger.apply(back);
                assert_eq!(standing(&digger, &props), expected, "none returns, and no more go");
            }
        }
    }
}

#[test]
fn the_weakest_fill_takes_no_prop() {
    let (mut digger, props) = (Digger::new(&tufts("floor")), props_within(&tufts("floor"), 6.0));
    digger.apply(Edit::fill(sphere([0.0, 0.0, SLAB.0], 5.0)).with_strength(1e-6));
    assert_eq!(standing(&digger, &props), props.len());
}

#[test]
fn after_any_carves_a_prop_stands_just_if_a_ray_finds_its_ground() {
    let (props, mut random, mut gone) = (props_within(&tufts("floor"), 5.0), Random(8), 0);
    for _ in 0..8 {
        let mut digger = Digger::new(&tufts("floor"));
        for _ in 0..12 {
            let [x, y, _] = random.near([0.0; 3], 4.0);
            let center = [x, y, SLAB.0 + random.unit()];
            let brush = match random.below(2) {
                0 => sphere(center, 0.5 + random.unit()),
                _ => turned_box(center.into(), [1.5, 1.0, 0.4], random_turn(&mut random)),
            };
            digger.apply(Edit::carve(brush).with_strength([1.0, 0.3][random.below(2)]));
        }
        for prop in &props {
            let (drop, stands) =
                (digger.below(prop.position).distance, prop.stands_in(digger.snapshot()));
            assert!(stands == (drop < 0.1) || (drop - 0.1).abs() < 0.002, "{drop} {stands}");
            gone += usize::from(!stands);
        }
    }
    assert!(gone > 20 && gone < 6 * props.len(), "{gone}");
}
