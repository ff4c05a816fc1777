//! Features: what they do, where they stand, and the route through them.

use glam::DVec3;
use speleo::spec::Spec;
use speleo::{Season, SeasonSlot, Snapshot, Verdict};
use speleo_engine::{Seams, TileBuilder};

use crate::host::{Host, small};
use crate::worlds::{changed, parse, props_within, slab_with, snapshot};

const SHAPES: &str = "rocks = { ore = {}, clay = {} }
    shapes.ball.formula = 'sphere(x, y, z, 2)'
    shapes.bar.formula = 'box(x - 2, y, z, 2, 0.5, 0.5)'
    shapes.room.formula = 'box(x, y, z - 2, 6, 4, 2)'
    shapes.wall.formula = 'box(x, y, z, 1, 9, 30)'
    shapes.pipe.tunnel = { points = [[0, 0, 0], [10, 0, 0], [10, 10, 0]], radius = 1 }";

/// In [`slab`](crate::worlds::slab), whose floor is 8 m and whose roof is 16 m above its bottom.
fn with(features: &str) -> Spec {
    slab_with(&format!("features = [{features}]"), SHAPES)
}

/// In the stratum's coordinates: the density, and the rock type.
fn probe(snapshot: &Snapshot, [x, y, z]: [f64; 3]) -> (f64, String) {
    let sample = snapshot.sample(&[[x, y, z - 32.0]]).unwrap().remove(0);
    (sample.density, sample.material.to_string())
}

fn is_walkable(snapshot: &Snapshot) -> bool {
    matches!(snapshot.walk(&snapshot.route().points, 2_000_000).unwrap(), Verdict::Connected(_))
}

#[test]
fn features_carve_fill_and_paint_in_the_order_written_and_seals_still_win() {
    let world = snapshot(&with(
        "{ shape = 'ball', at = [20, 0, 23] },
        { shape = 'ball', action = 'fill', at = [20, 0, 23], scale = 0.5, rock = 'ore' },
        { shape = 'ball', action = 'paint', at = [20, 2, 23], rock = 'clay' },
        { shape = 'bar', action = 'fill', at = [0, 20, 12], rotation = [0, 0, 90], scale = 2 },
        { shape = 'pipe', at = [-30, 0, 23] },
        { shape = 'ball', at = [40, 0, 0] }",
    ));
    let at = |point| probe(&world, point);
    assert_eq!([at([21.5, 0.0, 23.0]).0, at([23.0, 0.0, 23.0]).0], [0.5, -1.0]);
    assert_eq!(at([20.0, -0.25, 23.0]), (-0.75, "ore".into()));
    assert_eq!(at([20.0, 0.25, 23.0]), (-0.75, "clay".into()));
    assert_eq!([at([0.0, 27.5, 12.0]).0, at([2.0, 24.0, 12.0]).0], [-0.5, 1.0]);
    assert_eq!([at([-20.0, 7.0, 23.0]).0, at([-25.0, 3.0, 23.0]).0], [1.0, -2.0]);
    assert!(at([40.0, 0.0, 0.5]).0 < 0.0 && at([40.0, 0.0, 1.5]).0 > 0.0);

    let tile = world.scale().tiles_over([20.0, -1.0, -9.0], [20.0, -1.0, -9.0], 0).tiles().next();
    let mesh = TileBuilder::default().build(&world, tile.unwrap(), Seams::NONE).unwrap();
    let center = DVec3::new(20.0, 0.0, -9.0) - DVec3::from(mesh.origin());
    let on_fill = mesh.vertices().iter().filter(|vertex| {
        let offset = DVec3::from(vertex.position.map(f64::from)) - center;
        offset.length() < 1.1 && offset.y < -0.3
    });
    let rocks: Vec<_> =
        on_fill.map(|vertex| &*world.plan().rocks()[vertex.rock as usize]).collect();
    assert!(rocks.len() > 20 && rocks.iter().all(|&rock| rock == "ore"), "{rocks:?}");
}

#[test]
fn a_blend_rounds_only_the_corner() {
    let [sharp, melted] = [0, 2].map(|blend| {
        snapshot(&with(&format!(
            "{{ shape = 'wall', action = 'fill', at = [20, 0, 8], blend = {blend} }}"
        )))
    });
    let [corner, face] = [[21.25, 0.0, 8.25], [21.25, 0.0, 12.0]];
    assert_eq!([probe(&sharp, corner).0, probe(&melted, corner).0], [0.25, -0.25]);
    assert_eq!(probe(&melted, face), probe(&sharp, face));
}

#[test]
fn an_anchor_finds_the_first_surface_and_check_names_what_went_wrong() {
    let spec = with(
        "{ name = 'room', shape = 'room', at = [30, 0, 20] },
        { name = 'in room', shape = 'ball', action = 'fill', at = [30, 0, 30], anchor = 'floor', scale = 0.5 },
        { name = 'on ball', action = 'prop', asset = 'cup', at = [30, 0, 23], anchor = 'floor' },
        { name = 'hanging', shape = 'ball', action = 'fill', at = [-30, 0, 2], anchor = 'ceiling' },
        { name = 'lost', shape = 'ball', at = [0, 30, 5], anchor = 'floor' },
        { name = 'barred', shape = 'ball', at = [0, -30, 12], where = '-y' },
        { name = 'sunk', shape = 'ball', action = 'fill', at = [0, 50, 4] }",
    );
    let world = snapshot(&spec);
    let found: Vec<_> =
        world.features().iter().map(|it| (it.def.name.clone(), it.at[2] + 32.0)).collect();
    let wanted =
        [("room", 20.0), ("in room", 20.0), ("on ball", 21.0), ("hanging", 16.0), ("sunk", 4.0)];
    assert_eq!(found, wanted.map(|(name, z)| (name.to_owned(), z)));
    let warnings = world.feature_warnings();
    let wanted =
        ["\"room\", is buried", "no floor below", "outside its `where`", "\"sunk\", is buried"];
    assert_eq!(warnings.len(), 4, "{warnings:#?}");
    assert!(warnings.iter().zip(wanted).all(|(text, words)| text.contains(words)), "{warnings:#?}");

    let mut host = Host::new(&spec);
    host.look(small([20.0, 0.0, -20.0]));
    let props: Vec<_> = host.settle().into_iter().flat_map(|events| events.props_added).collect();
    assert_eq!(props.len(), 1);
    assert_eq!((&*props[0].kind, props[0].position), ("cup", [30.0, 0.0, -11.0]));
}

#[test]
fn a_scattered_copy_is_whole_across_tiles_levels_and_strata_at_any_distance() {
    let stratum = "archetype = 'formula'\nparams.air = '-9'\nheight = 32\nseal = 0\ntransition = 'hard'\npassages = []";
    let world = snapshot(&parse(&format!(
        "{SHAPES}\nspine.radius = 0\n[[strata]]\nname = 'a'\n{stratum}
        features = {{ shape = 'ball', action = 'fill', scale = 1.5, scatter = {{ spacing = 16, jitter = 0, height = [0, 0] }} }}
        [[strata]]\nname = 'b'\n{stratum}"
    )));
    let mut builder = TileBuilder::default();
    for (far, level) in [(0.0, 0), (0.0, 1), (9.9e6, 0), (9.9e6, 1)] {
        let center = DVec3::new(far + 8.0, 8.0 - far, -32.0);
        let tiles = world.scale().tiles_over((center - 4.0).into(), (center + 4.0).into(), level);
        let mut area = 0.0;
        for mesh in tiles.tiles().filter_map(|tile| builder.build(&world, tile, Seams::NONE)) {
            let corner = |index: u32| {
                DVec3::from(mesh.origin()) - center
                    + DVec3::from(mesh.vertices()[index as usize].position.map(f64::from))
            };
            for [a, b, c] in mesh.indices().as_chunks::<3>().0.iter().map(|face| face.map(corner)) {
                assert!((a.length() - 3.0).abs() < 0.03, "{far} {level}: {a}");
                area += (b - a).cross(c - a).length() / 2.0;
            }
        }
        assert!((area / (36.0 * std::f64::consts::PI) - 1.0).abs() < 0.02, "{far} {level}: {area}");
    }
}

#[test]
fn scattered_copies_follow_their_probability_ranges_anchor_and_where() {
    let props = props_within(
        &with(
            "{ action = 'prop', asset = 'a', anchor = 'floor', where = 'x', scale = 2, \
            scatter = { spacing = 4, probability = 0.5, scale = [1, 1.5] } }",
        ),
        64.0,
    );
    assert!((220..292).contains(&props.len()), "{}", props.len());
    assert!(props.iter().all(|prop| prop.position[0] < 0.0 && prop.position[2] == -24.0));
    assert!(props.iter().all(|prop| (2.0..=3.0).contains(&prop.scale)));
    assert!(
        props.iter().any(|prop| prop.scale > 2.9)
            && props.iter().any(|prop| prop.rotation[2] > 0.9)
    );
}

#[test]
fn a_flood_is_a_lake_in_its_shape_alone_and_one_that_would_spill_is_named() {
    let world = snapshot(&with(
        "{ shape = 'ball', at = [20, 0, 8], scale = 2 },
        { name = 'tarn', shape = 'ball', action = 'flood', at = [20, 0, 7.5], scale = 2.2, material = 'oil' },
        { name = 'leaky', shape = 'ball', action = 'flood', at = [-20, 0, 9] }",
    ));
    let water = |at: [f64; 3]| {
        let water = world.place(at).unwrap().unwrap().water?;
        Some((water.height, water.submerged, water.material))
    };
    assert_eq!(water([20.0, 0.0, -26.0]), Some((-24.5, true, Some("oil"))));
    assert_eq!(water([20.0, 0.0, -23.0]), Some((-24.5, false, Some("oil"))));
    assert_eq!(water([30.0, 0.0, -26.0]), None);

    let lakes = world.lakes([0.0, -50.0, -32.0], [50.0, 50.0, 0.0]).unwrap();
    let areas = lakes[0].rectangles.iter().map(|[min, max]| (max[0] - min[0]) * (max[1] - min[1]));
    // From a disc of its radius, to one that is a square wider.
    assert!(lakes.len() == 1 && (60.8..76.0).contains(&areas.sum::<f64>()));
    let warnings = world.feature_warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("\"leaky\", would spill"), "{warnings:#?}");
}

#[test]
fn the_route_visits_its_features_in_order_in_every_kind_of_cave() {
    for (seed, archetype) in (0..).zip(speleo::spec::Archetype::NAMES) {
        let features = "features = [
            { shape = 'room', at = [50, 20, 4], route = true },
            { shape = 'room', at = [-10, -45, 30], route = true },
            { shape = 'room', at = [3, 2, 52], route = true },
        ]";
        let world = snapshot(&parse(&format!(
            "seed = {seed}\n{SHAPES}\n[[strata]]\nname = 'a'\narchetype = '{archetype}'\n{features}
            [[strata]]\nname = 'b'\nheight = 32\nfeatures = {{ shape = 'room', at = [0, 70, 8], route = true }}"
        )));
        let route = world.route().points;
        let visit = |at: [f64; 3]| {
            route.iter().position(|&foot| DVec3::from(foot).distance(at.into()) < 0.5)
        };
        let visits: Vec<_> = world.features().iter().map(|feature| visit(feature.at)).collect();
        assert!(visits.is_sorted() && visits[0].is_some(), "{archetype}: {visits:?}");
        assert!(is_walkable(&world), "{archetype}");
    }
}

#[test]
fn the_route_goes_around_a_fill_if_it_can_and_through_it_if_not() {
    let stop = "{ shape = 'room', at = [40, 0, 8], route = true }";
    let around =
        snapshot(&with(&format!("{stop}, {{ shape = 'wall', action = 'fill', at = [20, 0, 8] }}")));
    assert!(is_walkable(&around) && probe(&around, [20.0, 0.0, 9.0]).0 == -1.0);
    assert_eq!(around.feature_warnings(), [""; 0]);

    let through =
        snapshot(&with(&format!("{stop}, {{ shape = 'ball', action = 'fill', at = [40, 0, 8] }}")));
    assert!(
        is_walkable(&through) && through.feature_warnings()[0].contains("is cut by the main route")
    );
}

#[test]
fn the_mine_has_a_dry_route_through_its_shrine_on_any_seed() {
    for seed in 0..4 {
        let world = snapshot(&speleo::load_world("mine").unwrap().with_seed(seed));
        let shrine = world.features().into_iter().find(|it| it.def.name == "shrine").unwrap().at;
        let route = world.route().points;
        assert!(route.iter().any(|&foot| DVec3::from(foot).distance(shrine.into()) < 0.5));
        let is_wet = |&[x, y, z]: &[f64; 3]| {
            world
                .place([x, y, z + 0.2])
                .unwrap()
                .and_then(|place| place.water)
                .is_some_and(|it| it.submerged)
        };
        assert!(!route.iter().any(is_wet) && is_walkable(&world), "seed {seed}");
        assert_eq!(world.feature_warnings(), [""; 0], "seed {seed}");
    }
}

#[test]
fn a_thousand_features_change_nothing_far_from_them_and_a_reload_moves_one() {
    let many: String =
        (0..1000).map(|n| format!("{{ shape = 'ball', at = [{}, 500, 8] }},", 9 * n)).collect();
    let spec = with(&many);
    assert_eq!(probe(&snapshot(&spec), [8991.0, 500.0, 7.0]).0, 1.0);
    let mut host = Host::settled(&spec, small([0.0, 0.0, -22.0]));
    assert_eq!(host.hashes().1, Host::settled(&with(""), small([0.0, 0.0, -22.0])).hashes().1);

    let moved = changed(&spec, |def| def.strata[0].features[0].at[1] = Default::default());
    let ticket = host.handle.reconfigure(moved).unwrap();
    host.wait_for(ticket).unwrap();
    host.settle();
    assert_eq!(host.density([0.0, 0.0, -25.0]), 1.0);
}

#[test]
fn a_season_keeps_the_shapes_and_rocks_of_its_features() {
    let spec = with("{ shape = 'ball', action = 'paint', rock = 'ore', at = [0, 0, 4] }");
    let mut slot = SeasonSlot::default();
    slot.stratum = spec.def().strata[0].clone();
    let season = Season::new(1, spec.def().clone(), vec![slot]).unwrap();
    let text = speleo_formats::Manifest::new("a", &season).unwrap().text;
    let loaded = speleo::parse_season("a", &text).unwrap();
    assert_eq!(probe(&snapshot(loaded.spec()), [0.0, 0.0, 4.0]).1, "ore");
}

#[test]
fn a_feature_that_cannot_work_is_refused_and_an_idle_key_is_warned_of() {
    let text = |feature: &str| {
        format!(
            "{SHAPES}\nshapes.slab.formula = 'abs(z) - 1'\nstrata = {{ name = 'a', features = [{{ {feature} }}] }}"
        )
    };
    for (feature, words) in [
        ("shape = 'bal'", "did you mean `ball`?"),
        ("action = 'fill'", "`features[0].shape` in stratum \"a\" is required"),
        ("shape = 'ball', action = 'paint'", "`features[0].rock`"),
        ("action = 'prop'", "`features[0].asset`"),
        ("shape = 'slab', scatter = {}", "has no end"),
        ("shape = 'wall', scatter.spacing = 2", "must be at least 8"),
        ("shape = 'ball', scatter = {}, route = true", "cannot go with `scatter`"),
        ("shape = 'ball', at = [0, 0, -30], route = true", "from the stratum's bottom"),
        ("shape = 'ball', where = 'q'", "unknown name `q`"),
    ] {
        let error = speleo::parse_world("a", &text(feature)).unwrap_err().to_string();
        assert!(error.contains(words), "{feature}: {error}");
    }
    let warnings = parse(&text("shape = 'ball', rock = 'ore'")).warnings();
    assert_eq!(
        warnings,
        ["`features[0].rock` in stratum \"a\" has no effect while `action` is \"carve\""]
    );
}

#[test]
fn each_step_of_the_guide_is_a_world_that_works() {
    let guide = include_str!("../../docs/shapes.md").replace("\r\n", "\n");
    let steps: Vec<_> =
        guide.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert_eq!(steps.len(), 4);
    for text in steps {
        let world = snapshot(&parse(text));
        assert!(is_walkable(&world), "{text}");
        assert_eq!([world.plan().spec().warnings(), world.feature_warnings()].concat(), [""; 0]);
    }
}
