//! Changes to definitions, found by reflection, so that a new key is covered by itself.

use speleo::spec::reflect::{Limits, Slot, walk};
use speleo::spec::{Length, Spec, WorldDef};

/// Every single value under a definition, and every optional one that is absent.
pub fn paths(def: &WorldDef) -> Vec<String> {
    let mut paths = Vec::new();
    walk(&mut def.clone(), &mut |path, _, slot| {
        let is_branch = match slot {
            Slot::Optional(option) => !option.entries().is_empty(),
            slot => {
                matches!(slot, Slot::Tuple { .. } | Slot::Table(_) | Slot::List(_) | Slot::Map(_))
            }
        };
        if !is_branch {
            paths.push(path.to_owned());
        }
    });
    paths
}

/// The valid specs that differ from `def` at one path, boldest first.
pub fn variations(def: &WorldDef, path: &str) -> impl Iterator<Item = Spec> {
    (0..8).filter_map(move |attempt| {
        let mut changed = def.clone();
        walk(&mut changed, &mut |at, limits, slot| {
            if at == path {
                vary(slot, limits, attempt);
            }
        });
        Spec::new(changed).ok().filter(|spec| spec.def() != def)
    })
}

fn vary(slot: Slot<'_>, limits: Option<Limits>, attempt: usize) {
    let number = |value: f64| {
        let Limits { min, max } = limits.unwrap();
        [
            value * 2.0,
            value / 2.0,
            value + 1.0,
            value * 1.2,
            value * 0.8,
            value + 0.3,
            value - 1.0,
            value + 12.0,
        ][attempt]
            .clamp(min, max)
    };
    match slot {
        Slot::Length(length) => *length = Length::from_metres(number(length.metres())),
        Slot::Number(value) => *value = number(*value),
        Slot::Count(count) => *count = number(f64::from(*count)) as u32,
        Slot::Integer(integer) => *integer += 1,
        Slot::Seed(seed) => *seed += 1,
        Slot::Flag(flag) => *flag = !*flag,
        Slot::Text(text) => text.push('2'),
        Slot::Choice(choice) => choice.choose(choice.names()[attempt % choice.names().len()]),
        Slot::Optional(option) => _ = option.insert(""),
        _ => {}
    }
}

/// Moves about half of the values under `prefixes` at random, some of them to their limits. Changes
/// that are not valid are left out.
pub fn randomized(spec: &Spec, prefixes: &[&str], seed: u64) -> Spec {
    let mut state = seed;
    let mut unit = move || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f64 / f64::from(1 << 24)
    };
    let mut spec = spec.with_seed(seed);
    let all: Vec<String> = paths(spec.def())
        .into_iter()
        .filter(|path| prefixes.iter().any(|prefix| path.starts_with(prefix)))
        .collect();
    // Each round changes unrelated keys, so that one invalid change costs few others.
    const ROUNDS: usize = 24;
    for round in 0..ROUNDS {
        let chosen: Vec<&str> =
            all.iter().skip(round).step_by(ROUNDS).map(String::as_str).collect();
        let mut def = spec.def().clone();
        walk(&mut def, &mut |at, limits, slot| {
            if !chosen.contains(&at) {
                return;
            }
            let (kind, amount) = (unit(), unit());
            let number = |value: f64| {
                let Limits { min, max } = limits.unwrap();
                match kind {
                    ..0.04 => min,
                    ..0.06 => max,
                    _ if max <= 1.0 => min + (max - min) * amount,
                    _ => ((value + 0.5) * (0.3 + 2.0 * amount)).clamp(min, max),
                }
            };
            match slot {
                _ if kind > 0.5 => {}
                Slot::Length(length) => *length = Length::from_metres(number(length.metres())),
                Slot::Number(value) => *value = number(*value),
                Slot::Count(count) => *count = number(f64::from(*count)) as u32,
                slot @ (Slot::Flag(_) | Slot::Choice(_))
                    if !at.ends_with("archetype") && !at.ends_with("kind")
                        || at.ends_with("_kind") =>
                {
                    vary(slot, limits, (amount * 8.0) as usize)
                }
                _ => {}
            }
        });
        spec = Spec::new(def).unwrap_or(spec);
    }
    spec
}

/// The hash is version 1's. A new key that declares no version changes it, and so does a new default
/// for an old key.
#[test]
fn a_world_with_every_table_of_version_1_keeps_its_hash() {
    let ops =
        "terrace layer_lines ribbing cliff scallop overhang arch column pit chimney dome pinch";
    let archetypes = "tunnel_network underwater flat_plain crystal_chamber maze surface_world \
        vertical_shafts floating_islands";
    let ops = ops.split(' ').map(|kind| format!("ops.{kind}.kind = '{kind}'\n"));
    let strata = (archetypes.split(' '))
        .map(|name| format!("\n[[strata]]\nname = '{name}'\narchetype = '{name}'"));
    let others = "rocks.a = {}
        biomes.a = { terrain = {}, decorations = [{ profile.asset = 'a' }] }
        [[strata]]
        name = 'all'
        ops = [{ op = 'pit' }]
        veins = [{ rock = 'a' }]
        landmarks = [{ profile.asset = 'a', orb = {} }]
        [[strata.decorations]]
        profile = { asset = 'a', conditions = [{}] }
        companions = [{ profile.asset = 'a', companions = [{ profile.asset = 'a' }] }]";
    let spec =
        crate::worlds::parse(&ops.chain([others.to_owned()]).chain(strata).collect::<String>());
    assert_eq!(crate::worlds::snapshot(&spec).hash(), 0xa804ecccfcb86aff);
}
