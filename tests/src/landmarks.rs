//! Landmarks, and the conditions that they share with decorations.

use glam::DVec3;
use speleo::{Edit, Prop};

use crate::host::{Host, small, sphere};
use crate::worlds::{SLAB, caves, changed, props_within, slab_with, snapshot};

fn apart(a: &Prop, b: &Prop) -> f64 {
    (DVec3::from(a.position) - DVec3::from(b.position)).truncate().length()
}

#[test]
fn a_lattice_landmark_hangs_in_each_cell_and_is_listed_near_a_viewer() {
    let spec = slab_with(
        "landmarks = { profile.asset = 'sun', spacing = 40, jitter = 0, view_radius = 64, orb.intensity = 9 }",
        "",
    );
    let mut host = Host::settled(&spec, small([0.0, 0.0, -20.0]));
    let mut places: Vec<_> =
        host.world.props().iter().map(|prop| prop.position.map(|at| at as i32)).collect();
    places.sort_unstable();
    let middles = [-60, -20, 20, 60];
    assert_eq!(places, middles.map(|x| middles.map(|y| [x, y, SLAB.1 as i32])).concat());
    let sun = host.world.props().remove(0);
    assert!(sun.is_landmark && sun.orb.as_ref().unwrap().intensity == 9.0);
    assert_eq!((sun.scale, sun.rotation), (1.0, [0.0, 0.0, 0.0, 1.0]));

    assert_eq!(host.dig(Edit::carve(sphere(sun.position, 1.0))).props_removed, [sun.id]);
    host.look(small([1000.0, 0.0, -20.0]));
    host.settle();
    assert!(host.world.props().iter().all(|prop| (prop.position[0] - 1000.0).abs() < 80.0));
    host.audit();
}

#[test]
fn mouth_landmarks_stand_at_the_landings_that_they_ask_for() {
    let landmark = slab_with(
        "landmarks = { profile = { asset = 'gate', surface = 'floor' }, anchor = 'passage_mouth' }",
        "",
    );
    let gates = |at_descent: bool, at_arrival: bool| {
        let spec = changed(&caves(), |def| {
            for stratum in &mut def.strata {
                (stratum.decorations, stratum.landmarks) =
                    (Vec::new(), landmark.def().strata[0].landmarks.clone());
                (stratum.landmarks[0].at_descent, stratum.landmarks[0].at_arrival) =
                    (at_descent, at_arrival);
            }
        });
        props_within(&spec, 200.0)
    };
    let passage = snapshot(&caves()).plan().passages().next().unwrap().clone();
    for (gates, landing) in
        [(gates(true, false), passage.departure()), (gates(false, true), passage.arrival())]
    {
        assert!(
            gates.len() == 1 && DVec3::from(gates[0].position).distance(landing.into()) < 0.4,
            "{gates:?}"
        );
    }
    assert_eq!([gates(true, true).len(), gates(false, false).len()], [2, 0]);
}

#[test]
fn a_higher_rank_excludes_within_its_radius_wherever_the_viewer_is() {
    let world = |radius: u32| {
        slab_with(
            &format!(
                "landmarks = [
                    {{ profile.asset = 'hut', spacing = 10, jitter = 1, view_radius = 30, exclusion_radius = {}, priority = -1 }},
                    {{ profile.asset = 'keep', spacing = 70, jitter = 1, view_radius = 8, exclusion_radius = {radius} }},
                ]",
                radius / 3
            ),
            "",
        )
    };
    let (all, kept) = (props_within(&world(0), 140.0), props_within(&world(24), 140.0));
    let (keeps, huts): (Vec<_>, Vec<_>) = all.iter().partition(|prop| *prop.kind == *"keep");
    let inner = huts.iter().filter(|hut| hut.is_within([-110.0; 3], [110.0; 3]));
    // Positions are rounded to the lattice, so the last 0.4 m can go either way.
    for hut in inner {
        let to_keep = keeps.iter().map(|keep| apart(hut, keep)).fold(f64::MAX, f64::min);
        let rivals = |props: &[Prop], radius: f64| {
            props.iter().filter(|other| *other.kind == *"hut" && apart(hut, other) < radius).count()
                - 1
        };
        if kept.contains(hut) {
            assert!(to_keep > 23.6 && rivals(&kept, 7.6) == 0);
        } else {
            assert!(to_keep < 24.4 || rivals(&all, 8.4) > 0);
        }
    }
    assert!(kept.len() > 200 && kept.len() < all.len() * 2 / 3, "{} of {}", kept.len(), all.len());
    let listed = Host::settled(&world(24), small([30.0, -40.0, -20.0])).world.props();
    assert!(listed.len() > 10 && listed.iter().all(|prop| kept.contains(prop)));
}

#[test]
fn no_decoration_grows_within_a_clear_radius() {
    let world = |radius: u32| {
        slab_with(
            &format!(
                "landmarks = {{ profile.asset = 'ruin', spacing = 40, jitter = 0, clear_radius = {radius} }}
                decorations = {{ profile.asset = 'stone', density = 0.5 }}"
            ),
            "",
        )
    };
    let all = props_within(&world(0), 39.0);
    let is_clear = |prop: &&Prop| {
        prop.is_landmark || all.iter().all(|ruin| !ruin.is_landmark || apart(prop, ruin) >= 9.0)
    };
    let kept = props_within(&world(9), 39.0);
    assert!(kept.len() + 100 < all.len() && all.iter().filter(is_clear).eq(&kept));
}

#[test]
fn landmarks_decorations_and_queries_agree_on_every_condition() {
    type Rule = fn(speleo::Biome<'_>) -> bool;
    let rules: [(&str, Rule); 4] = [
        ("biome = 'wet'", |biome| biome.name == "wet"),
        ("conditions = { min = 0.4, max = 0.6, invert = true }", |biome| {
            !(0.4..=0.6).contains(&biome.relief)
        }),
        ("conditions = { field = 'biome_border', min = 0.1 }", |biome| {
            biome.neighbor_weight >= 0.1
        }),
        ("conditions = [{ field = 'moisture', max = 0.6 }, { min = 0.45 }]", |biome| {
            biome.moisture <= 0.6 && biome.relief >= 0.45
        }),
    ];
    let world = |filter: &str| {
        let profile = format!("profile = {{ asset = 'a', surface = 'floor', {filter} }}");
        slab_with(
            &format!(
                "biomes = ['dry', 'wet']
                biome_map = {{ cell_size = 12, border_blend = 4, warp.amplitude = 2, relief_wavelength = 30, moisture_wavelength = 30 }}
                landmarks = {{ {profile}, spacing = 4, view_radius = 64 }}
                decorations = {{ {profile}, density = 0.3 }}"
            ),
            "biomes = { dry.moisture = [0, 0.5], wet.moisture = [0.5, 1] }",
        )
    };
    let (all, snapshot) =
        (props_within(&world("align = true"), 32.0), snapshot(&world("align = true")));
    for (filter, holds) in rules {
        let expected = all
            .iter()
            .filter(|prop| holds(snapshot.place(prop.position).unwrap().unwrap().biome.unwrap()));
        let found = props_within(&world(filter), 32.0);
        assert!(expected.map(|prop| prop.id).eq(found.iter().map(|prop| prop.id)), "{filter}");
        let landmarks = found.iter().filter(|prop| prop.is_landmark).count();
        assert!(
            landmarks > 20 && found.len() > landmarks + 20 && found.len() + 40 < all.len(),
            "{filter}"
        );
    }
}
