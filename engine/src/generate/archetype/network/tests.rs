use glam::DVec3;

use crate::generate::op::{Op, OpEntry};
use crate::generate::spec::{Archetype, Network, Spec, StratumDef, WorldDef};
use crate::schema::reflect::Choice;
use crate::{InstructionSet, Snapshot, Verdict};

/// The ways from eight places on each seed to the hub that cannot be walked, by where they stop.
fn broken_ways(def: &WorldDef, seeds: impl IntoIterator<Item = u64>) -> Vec<(u64, [f64; 3])> {
    let ways = seeds.into_iter().flat_map(|seed| {
        let snapshot = Snapshot::new(
            Spec::new(WorldDef { seed, ..def.clone() }).unwrap(),
            InstructionSet::best(),
        );
        (0..8).filter_map(move |turn| {
            let near = (glam::DVec2::from_angle(f64::from(turn) * 0.785) * 110.0)
                .extend(-16.0 - 32.0 * f64::from(turn % 2));
            let way: Vec<[f64; 3]> =
                snapshot.plan.terrain(0).way_home(near).into_iter().map(DVec3::into).collect();
            assert!(way.len() > 30);
            let Verdict::Blocked(at) = snapshot.walk(&way, usize::MAX).unwrap() else {
                return None;
            };
            Some((seed, at))
        })
    });
    ways.collect()
}

#[test]
fn tree_links_are_walkable_whatever_the_ops_and_disturbances() {
    let mut def = WorldDef::default();
    def.strata.push(StratumDef { name: "caves".to_owned(), ..StratumDef::default() });
    let plain = broken_ways(&def, 0..8);

    for &name in Op::NAMES {
        def.ops.entry(name.to_owned()).or_default().choose(name);
        def.strata[0].ops.push(OpEntry {
            op: name.to_owned(),
            weight: 2.0,
            probability: 0.1,
            everywhere: false,
        });
    }
    let disturbances = &mut def.strata[0].disturbances;
    (disturbances.chasm.density, disturbances.bridge.density, disturbances.ridge.density) =
        (0.5, 0.5, 0.5);
    assert_eq!((plain, broken_ways(&def, 0..8)), (vec![], vec![]));
}

#[test]
fn a_link_whose_courses_all_cross_another_goes_to_another_room() {
    let broken = [false, true].map(|tunnel_reroute| {
        let mut def = WorldDef::default();
        let archetype =
            Archetype::TunnelNetwork(Network { tunnel_reroute, ..Network::default() }.into());
        def.strata.push(StratumDef {
            name: "caves".to_owned(),
            archetype,
            ..StratumDef::default()
        });
        broken_ways(&def, [30, 38, 43]).len()
    });
    assert_eq!(broken, [4, 0]);
}
