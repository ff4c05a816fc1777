//! What the keys do to the field.

use std::cell::OnceCell;

use glam::{DVec3, IVec3};
use speleo::spec::{Archetype, Length, Op, PassageStyle, Spec, Transition};
use speleo::{Snapshot, TileCoord};
use speleo_engine::{Lattice, Seams, TileBuilder};

use crate::keys::{paths, variations};
use crate::worlds::{caves, changed, furnished, parse, snapshot};

fn samples() -> impl Iterator<Item = IVec3> {
    (0..32 * 32 * 32).map(|index| IVec3::new(index % 32, index / 32 % 32, index / 1024))
}

fn tiles(snapshot: &Snapshot, half: f64, level: u8) -> Vec<TileCoord> {
    let bottom = snapshot.plan().strata().last().unwrap().bottom;
    let mut tiles: Vec<_> = snapshot
        .scale()
        .tiles_over([-half, -half, bottom], [half, half, 0.0], level)
        .tiles()
        .collect();
    tiles.sort_by_key(|tile| (2 * tile.index[0] + 1).abs() + (2 * tile.index[1] + 1).abs());
    tiles
}

fn same(a: &Lattice, b: &Lattice) -> bool {
    samples().all(|sample| a.at(sample.into()) == b.at(sample.into()))
}

/// The paths among `keys` that no change of their value shows in the field.
fn idle_keys(base: &Spec, keys: impl Fn(&str) -> bool) -> Vec<String> {
    // The surface's own points, at the level of 1 m cells.
    let surface = |snapshot: &Snapshot, tile: TileCoord| {
        let mesh = TileBuilder::default().build(snapshot, tile, Seams::NONE);
        mesh.map(|mesh| mesh.vertices().iter().map(|vertex| vertex.position).collect::<Vec<_>>())
    };
    let before = snapshot(base);
    let surfaces: Vec<_> =
        tiles(&before, 110.0, 2).into_iter().map(|tile| (tile, OnceCell::new())).collect();
    let shows = |spec: Spec| {
        let after = snapshot(&spec);
        surfaces.iter().any(|(tile, known)| {
            *known.get_or_init(|| surface(&before, *tile)) != surface(&after, *tile)
        })
    };
    let paths: Vec<_> = paths(base.def()).into_iter().filter(|path| keys(path)).collect();
    assert!(paths.len() > 1 || paths == ["strata[0].params.air"]);
    paths.into_iter().filter(|path| !variations(base.def(), path).any(shows)).collect()
}

#[test]
fn every_key_of_every_archetype_changes_the_field() {
    for archetype in Archetype::NAMES {
        assert_eq!(
            idle_keys(&furnished(archetype), |path| path.starts_with("strata[0].params")),
            [""; 0],
            "{archetype}"
        );
    }
}

#[test]
fn every_key_of_every_op_changes_the_field() {
    for kind in Op::NAMES {
        let base = parse(&format!(
            "ops.x.kind = '{kind}'\nstrata = [{{ name = 'a', ops = {{ op = 'x', weight = 2 }} }}]"
        ));
        assert_eq!(
            idle_keys(&base, |path| path.contains("ops")),
            ["strata[0].ops[0].op"],
            "{kind}"
        );
    }
}

#[test]
fn every_other_key_changes_the_field_or_is_known_not_to() {
    // Data for the game, names that must match a definition, and keys that other tests cover.
    let elsewhere = [
        "format",
        "layout.season",
        "composer",
        "scatter",
        "density_volume",
        "edits.",
        "rock",
        ".name",
        ".title",
        ".veins",
        "material",
        ".atmosphere",
        ".color",
        ".palette",
        ".decorations",
        ".water.enabled",
        ".biomes[",
        "params",
        ".terrain.",
        "strata[1]",
        "passages",
        "walker.step",
    ];
    // A biome that likes everything contests each cell, so every end of every climate box counts.
    let base = changed(&furnished("surface_world"), |def| {
        def.biomes
            .entry("wild".to_owned())
            .or_default()
            .terrain
            .get_or_insert_default()
            .ground_level = 0.2;
        def.strata[0].biomes.push("wild".to_owned());
    });
    assert_eq!(idle_keys(&base, |path| !elsewhere.iter().any(|part| path.contains(part))), [""; 0]);

    let own = [
        (PassageStyle::Switchback, &["crag"][..]),
        (PassageStyle::Worm, &["wander", "wobble", "segments"]),
        (PassageStyle::Spiral, &["segments", "spiral"]),
        (PassageStyle::Cascade, &["cascade"]),
    ];
    for (style, keys) in own {
        let base = changed(&furnished("tunnel_network"), |def| {
            def.strata[0].passages.truncate(1);
            (def.strata[0].passages[0].style, def.strata[0].passages[0].count) = (style, 3);
        });
        let is_own = |path: &str| {
            ["count", "style", "mouth", "mid", "reach", "distance"]
                .iter()
                .chain(keys)
                .any(|key| path.contains(key))
        };
        assert_eq!(
            idle_keys(&base, |path| path.starts_with("strata[0].passages") && is_own(path)),
            [""; 0],
            "{style:?}"
        );
    }
}

#[test]
fn a_transition_of_zero_width_is_hard() {
    let with = |transition: Transition, width: f64| {
        snapshot(&changed(&caves(), |def| {
            (def.strata[0].transition, def.strata[0].transition_width) =
                (transition, Length::from_metres(width))
        }))
    };
    let hard = with(Transition::Hard, 16.0);
    let is_hard = |other: Snapshot| {
        tiles(&hard, 32.0, 2).iter().all(|&tile| same(&hard.lattice(tile), &other.lattice(tile)))
    };
    for soft in [Transition::Gradient, Transition::Interleaved] {
        assert!(is_hard(with(soft, 0.0)) && !is_hard(with(soft, 16.0)));
    }
}

#[test]
fn nothing_but_passages_opens_a_seal_and_nothing_opens_the_rim() {
    for archetype in Archetype::NAMES {
        let open = snapshot(&furnished(archetype));
        let closed = snapshot(&changed(&furnished(archetype), |def| {
            (def.strata[0].passages, def.spine.open_entry) = (Vec::new(), false);
        }));
        let plane = |z: f64| {
            (0..10_000).map(move |at| {
                [f64::from(at / 100) * 2.0 - 100.0, f64::from(at % 100) * 2.0 - 100.0, z]
            })
        };
        let air = |snapshot: &Snapshot, points: Vec<[f64; 3]>| {
            snapshot.sample(&points).unwrap().iter().filter(|s| s.density >= 0.0).count()
        };
        for z in [-0.75, -63.25, -64.75] {
            assert!(
                air(&closed, plane(z).collect()) == 0 && air(&open, plane(z).collect()) > 0,
                "{archetype} at {z}"
            );
        }
        let ring = |radius: f64| {
            (0..3000)
                .map(|at| {
                    (glam::DVec2::from_angle(f64::from(at / 30)) * radius)
                        .extend(f64::from(at % 30) * -3.0 - 1.0)
                        .into()
                })
                .collect()
        };
        assert!(air(&open, ring(110.1)) == 0 && air(&open, ring(100.0)) > 0, "{archetype}");
    }
}

#[test]
fn every_style_of_passage_is_open_from_end_to_end() {
    for seed in 0..6 {
        let snapshot = snapshot(&furnished("maze").with_seed(seed));
        assert_eq!(snapshot.plan().passages().count(), 4);
        for passage in snapshot.plan().passages() {
            for ends in passage.floor().windows(2) {
                let [from, to] =
                    [ends[0], ends[1]].map(|floor| (DVec3::from(floor) + DVec3::Z * 1.5).into());
                assert_eq!(
                    snapshot.raycast(from, to).unwrap(),
                    None,
                    "{:?}, seed {seed}",
                    passage.style
                );
            }
        }
    }
}

/// The pieces of rock that touch no side of a tile.
fn crumbs(lattice: &Lattice) -> usize {
    let index = |sample: IVec3| sample.dot(IVec3::new(1, 32, 1024)) as usize;
    let mut rock: Vec<bool> = samples().map(|sample| lattice.at(sample.into()) < 0.0).collect();
    let floats = |start: IVec3| {
        let (mut stack, mut floats) = (vec![start], rock[index(start)]);
        while let Some(at) = stack.pop() {
            if at.min_element() < 0 || at.max_element() > 31 {
                floats = false;
            } else if std::mem::take(&mut rock[index(at)]) {
                stack.extend(IVec3::AXES.into_iter().flat_map(|axis| [at + axis, at - axis]));
            }
        }
        floats
    };
    samples().map(floats).filter(|&floats| floats).count()
}

#[test]
fn the_default_world_has_next_to_no_floating_crumbs() {
    let snapshot = snapshot(&speleo::load_world("default").unwrap());
    let counts: Vec<_> = snapshot
        .plan()
        .strata()
        .map(|stratum| {
            let tiles = snapshot
                .scale()
                .tiles_over([-24.0, -24.0, stratum.bottom], [24.0, 24.0, stratum.top], 0)
                .tiles();
            tiles.map(|tile| crumbs(&snapshot.lattice(tile))).sum::<usize>()
        })
        .collect();
    // Each stratum has some 300 tiles here.
    assert!(counts.iter().all(|&count| count <= 6), "{counts:?}");
}
