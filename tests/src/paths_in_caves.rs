//! Paths through generated and dug caves, against sweeps and a plain search.

use glam::DVec3;
use speleo::{Edit, Facing, Mover, PathQuery, Reach, SpotQuery};

use crate::digger::Digger;
use crate::host::{Random, capsule, sphere};
use crate::path_judge::{assert_followable, shortest_on_lattice};
use crate::worlds::{caves, snapshot};

/// Places for a mover within so many metres of the spawn along each axis.
fn places(digger: &Digger, half: f64, count: usize, mover: Mover) -> Vec<[f64; 3]> {
    let [min, max] = [-half, half].map(|side| digger.snapshot().spawn().map(|at| at + side));
    let spots = digger
        .snapshot()
        .spots(&SpotQuery::new(min, max, count, Facing::Floor).for_mover(mover))
        .unwrap();
    spots.iter().map(|spot| spot.at).collect()
}

fn roughed_up(name: &str) -> Digger {
    let (mut digger, mut random) = (Digger::new(&speleo::load_world(name).unwrap()), Random(3));
    let spawn = digger.snapshot().spawn();
    for _ in 0..6 {
        let center = DVec3::from(random.near(spawn, 9.0)).with_z(spawn[2] + 0.7).into();
        digger.apply(Edit::carve(capsule(center, random.near(center, 4.0), 1.3)));
        digger.apply(Edit::fill(sphere(random.near(center, 3.0), 0.4 + random.unit())));
    }
    digger
}

#[test]
fn every_gait_can_follow_its_paths_in_every_archetype() {
    let (mut tall, mut metres) = (Mover::walker(), 0.0);
    (tall.radius, tall.height, tall.drop) = (Some(0.5), Some(2.2), Some(3.0));
    for name in speleo::preset_names().filter(|&name| name != "default") {
        let digger = roughed_up(name);
        for mover in [Mover::walker(), tall, Mover::crawler(0.3), Mover::flier(0.6)] {
            let mut ends = places(&digger, 16.0, 6, mover);
            let query = PathQuery::swarm(ends.split_off(1), ends, mover).within(40.0);
            for path in digger.snapshot().paths(query).unwrap() {
                assert_followable(digger.snapshot(), &path, &mover);
                metres += if path.reach == Reach::Found { path.length } else { 0.0 };
            }
        }
    }
    assert!(metres > 2000.0, "{metres}");
}

#[test]
fn verdicts_and_lengths_are_those_of_a_plain_search() {
    let mut compared = 0;
    for name in ["tunnel_network", "maze", "surface_world"] {
        let digger = roughed_up(name);
        for mover in [Mover::walker(), Mover::crawler(0.3), Mover::flier(0.4)] {
            for ends in places(&digger, 6.0, 4, mover).chunks(2) {
                let path = digger
                    .snapshot()
                    .paths(PathQuery::new(ends[0], ends[1], mover).within(20.0))
                    .unwrap()
                    .remove(0);
                let reached = [path.points[0], path.points[path.points.len() - 1]];
                if path.reach != Reach::Found {
                    let wider = shortest_on_lattice(
                        digger.snapshot(),
                        [reached[0], ends[1]],
                        &mover,
                        0.25,
                        16.0,
                    );
                    assert_eq!(wider, None, "{name}, {mover:?}, {ends:?}");
                    continue;
                }
                let shortest = shortest_on_lattice(digger.snapshot(), reached, &mover, 0.0, 24.0);
                assert!(
                    path.length <= 1.1 * shortest.unwrap(),
                    "{name}, {mover:?}, {ends:?}: {} for {shortest:?}",
                    path.length
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 12, "{compared}");
}

#[test]
fn a_walker_finds_the_main_route_and_the_same_points_whatever_came_before() {
    let world = snapshot(&caves());
    let route = world.route().points;
    let (from, to) = (route[0], route[route.len() - 1]);
    let first = world.path(from, to, Mover::walker()).unwrap();
    assert_followable(&world, &first, &Mover::walker());
    let guide: f64 =
        route.windows(2).map(|ends| DVec3::from(ends[0]).distance(ends[1].into())).sum();
    assert!(first.reach == Reach::Found && first.length < guide, "{} of {guide}", first.length);

    let peer = world.replanned(speleo::InstructionSet::baseline());
    peer.path(to, route[route.len() / 2], Mover::walker()).unwrap();
    assert_eq!(peer.path(from, to, Mover::walker()).unwrap(), first);
    assert_eq!(world.path(from, to, Mover::walker()).unwrap(), first);
}

#[test]
fn a_path_can_begin_at_every_spot_that_is_offered_to_its_mover() {
    let world = snapshot(&speleo::load_world("default").unwrap());
    let (mover, feet) = (Mover::crawler(0.3), world.spawn());
    let corner = |side: f64| [45.0 * side + feet[0], 45.0 * side + feet[1], 16.0 * side + feet[2]];
    let query = SpotQuery::new(corner(-1.0), corner(1.0), 200, Facing::Floor);
    let spots = world.spots(&query.for_mover(mover)).unwrap();
    let starts = spots.iter().map(|spot| spot.at).collect();
    let paths = world.paths(PathQuery::swarm(starts, vec![feet], mover).within(0.0));
    assert_eq!(paths.unwrap().len(), 200);
}
