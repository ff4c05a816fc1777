//! Props around other props.

use glam::DVec3;
use speleo::{Edit, Prop};

use crate::host::{Host, small, sphere};
use crate::worlds::{SLAB, changed, props_within, slab_with};

/// One tree in each square of 16 m, well apart from the next.
fn grove(companions: &str) -> speleo::spec::Spec {
    slab_with(
        &format!(
            "decorations = {{ profile = {{ asset = 'tree', surface = 'floor' }}, density = 1, companions = [{companions}] }}"
        ),
        "scatter.far_spacing = 64",
    )
}

fn of_kind<'a>(props: &'a [Prop], kind: &'a str) -> impl Iterator<Item = &'a Prop> + Clone {
    props.iter().filter(move |prop| *prop.kind == *kind)
}

fn nearest<'a>(prop: &Prop, others: impl Iterator<Item = &'a Prop>) -> (f64, &'a Prop) {
    let level = |other: &Prop| {
        (DVec3::from(prop.position) - DVec3::from(other.position)).truncate().length()
    };
    others.map(|other| (level(other), other)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

#[test]
fn companions_stand_in_their_ring_and_move_no_parent() {
    let rings = "{ profile.asset = 'stone', radius = [2, 3], count = [2, 4], companions = { profile.asset = 'moss', radius = [1, 1], count = [1, 1] } }";
    let props = props_within(&grove(rings), 256.0);
    let [trees, stones, moss] = ["tree", "stone", "moss"].map(|kind| of_kind(&props, kind));
    assert!(trees.clone().eq(&props_within(&grove(""), 256.0)));
    assert!(
        trees.clone().count() == 64
            && stones.clone().count().abs_diff(192) < 20
            && moss.clone().count() == stones.clone().count()
    );
    // A place is rounded to the lattice, by up to 0.18 m.
    assert!(stones.clone().all(|stone| (1.82..3.18).contains(&nearest(stone, trees.clone()).0)
        && stone.position[2] == SLAB.0));
    assert!(moss.clone().all(|moss| nearest(moss, stones.clone()).0 < 1.18));

    let some = props_within(
        &grove("{ profile.asset = 'stone', count = [1, 1], probability = 0.25 }"),
        256.0,
    );
    assert!(of_kind(&some, "stone").count().abs_diff(16) < 10);
    let crowd = "{ profile.asset = 'a', count = [200, 200], companions = { profile.asset = 'b', count = [9, 9] } }";
    assert_eq!(props_within(&grove(crowd), 64.0).len(), 4 * 257);
}

#[test]
fn a_companion_snaps_to_a_surface_that_it_accepts_or_keeps_its_parents_height() {
    let rough = |keys: &str| {
        let spec = changed(
            &grove(&format!("{{ profile = {{ asset = 'stone', {keys}, radius = [2, 3] }}")),
            |def| {
                let speleo::spec::Archetype::FlatPlain(hall) = &mut def.strata[0].archetype else {
                    unreachable!()
                };
                hall.floor_roughness.amplitude = speleo::spec::Length::from_metres(1.0);
            },
        );
        (Host::new(&spec), props_within(&spec, 128.0))
    };
    let (host, snapped) = rough("surface = 'floor' }");
    assert!(
        of_kind(&snapped, "stone")
            .inspect(|stone| assert!(host.density(stone.position).abs() < 1e-6))
            .count()
            > 16
    );
    let (_, level) = rough("surface = 'floor' }, snap = false");
    let is_level =
        |stone: &&Prop| nearest(stone, of_kind(&level, "tree")).1.position[2] == stone.position[2];
    assert!(of_kind(&level, "stone").inspect(|stone| assert!(is_level(stone))).count() > 16);
    assert_eq!(of_kind(&rough("slope = [89, 90] }").1, "stone").count(), 0);
}

#[test]
fn a_companion_stands_or_falls_with_its_own_ground() {
    let spec = grove("{ profile.asset = 'stone', radius = [3, 3], count = [1, 1] }");
    let (inner, props) = (props_within(&spec, 64.0), props_within(&spec, 72.0));
    let tree = of_kind(&inner, "tree").next().unwrap();
    let stone = nearest(tree, of_kind(&props, "stone")).1;
    let mut host = Host::settled(&spec, small(tree.position));
    for prop in [tree, stone] {
        assert_eq!(host.dig(Edit::carve(sphere(prop.position, 1.0))).props_removed, [prop.id]);
        host.undo();
        host.frame();
    }
}
