//! Paths through rooms that are built for them, so that the answers are known.

use std::time::Duration;

use glam::{DQuat, DVec3};
use speleo::spec::Length;
use speleo::{
    Brush, Budget, Edit, MAX_QUEUED_SEARCHES, Mover, Path, PathQuery, QueryError, Reach, Refusal,
    Stage,
};

use crate::digger::{Digger, turned_box};
use crate::host::{Host, capsule, small, sphere, threads};
use crate::path_judge::assert_followable;
use crate::worlds::{SLAB, changed, slab};

/// The floor of a room in solid rock, far under the slab.
const FLOOR: f64 = -100.0;
const WEST: [f64; 3] = [-4.0, 0.0, FLOOR];
const EAST: [f64; 3] = [4.0, 0.0, FLOOR];

fn block(min: [f64; 3], max: [f64; 3]) -> Brush {
    let (min, max) = (DVec3::from(min), DVec3::from(max));
    Brush::upright_box((min.midpoint(max) + DVec3::Z * FLOOR).into(), ((max - min) / 2.0).into())
}

/// 12 by 6 m, and 5 m high.
fn room() -> Digger {
    let mut digger = Digger::new(&slab());
    digger.apply(Edit::carve(block([-6.0, -3.0, 0.0], [6.0, 3.0, 5.0])));
    digger
}

fn movers() -> [Mover; 3] {
    [Mover::walker(), Mover::crawler(0.34), Mover::flier(0.34)]
}

fn path(digger: &Digger, from: [f64; 3], to: [f64; 3], mover: Mover) -> Path {
    let path = digger.snapshot().path(from, to, mover).unwrap();
    assert_followable(digger.snapshot(), &path, &mover);
    path
}

fn gets(digger: &Digger, from: [f64; 3], to: [f64; 3], mover: Mover) -> bool {
    path(digger, from, to, mover).reach == Reach::Found
}

#[test]
fn over_open_ground_a_path_is_straight_and_ends_where_it_was_asked_to() {
    let digger = Digger::new(&slab());
    for x in [0.0, 9e6] {
        let (from, to) = ([x + 0.1, 0.2, SLAB.0], [x + 30.1, 16.2, SLAB.0]);
        for (mover, up, slack) in
            [(movers()[0], 0.0, 1e-3), (movers()[1], 0.34, 0.05 * 34.0), (movers()[2], 3.0, 1e-3)]
        {
            let [from, to] = [from, to].map(|end| DVec3::from(end) + DVec3::Z * up);
            let found = path(&digger, from.into(), to.into(), mover);
            assert!((found.length - 34.0).abs() < slack, "{mover:?}: {}", found.length);
            let ends = [found.points[0], found.points[found.points.len() - 1]].map(DVec3::from);
            assert!(
                ends[0].distance(from).max(ends[1].distance(to)) < f64::clamp(slack, 0.03, 0.2),
                "{ends:?}"
            );
        }
    }
}

#[test]
fn a_gap_lets_a_mover_through_with_room_to_spare_and_never_if_narrower() {
    // It needs a voxel on each side only where the gap's middle is off the lattice.
    for (offset, degrees, spare) in
        [(0.0, 0.0, 0.3), (0.06, 0.0, 0.3), (0.125, 0.0, 0.5), (0.1, 20.0, 0.5)]
    {
        for (width, is_open) in [(0.64, false), (0.68 + spare, true)] {
            let mut digger = room();
            digger.apply(Edit::fill(block([-0.5, -4.0, -1.0], [0.5, 4.0, 6.0])));
            let middle = DVec3::new(0.0, offset, FLOOR + 1.5);
            digger.apply(Edit::carve(turned_box(
                middle,
                [1.5, width / 2.0, 1.5],
                DQuat::from_rotation_z(f64::to_radians(degrees)),
            )));
            for mover in movers() {
                assert_eq!(
                    gets(&digger, WEST, EAST, mover),
                    is_open,
                    "{mover:?}: {width} m at {offset}, {degrees}°"
                );
            }
        }
    }
}

#[test]
fn a_walker_needs_its_headroom() {
    for (height, is_open) in [(1.72, false), (1.85, true)] {
        let mut digger = room();
        digger.apply(Edit::fill(block([-1.0, -4.0, height], [1.0, 4.0, 6.0])));
        assert_eq!(gets(&digger, WEST, EAST, Mover::walker()), is_open, "{height}");
    }
}

#[test]
fn a_walker_takes_its_step_and_its_drop_and_no_more() {
    for (rise, step, drop, [climbs, descends]) in [
        (0.42, 0.45, 0.45, [true, true]),
        (0.5, 0.45, 0.45, [false, false]),
        (0.95, 1.0, 0.3, [true, false]),
        (2.4, 0.45, 2.5, [false, true]),
        (2.6, 0.45, 2.5, [false, false]),
    ] {
        let (mut digger, mut mover) = (room(), Mover::walker());
        digger.apply(Edit::fill(block([0.1, -4.0, -1.0], [7.0, 4.0, rise])));
        (mover.step, mover.drop) = (Some(step), Some(drop));
        let top = [4.0, 0.0, FLOOR + rise];
        assert_eq!(
            [gets(&digger, WEST, top, mover), gets(&digger, top, WEST, mover)],
            [climbs, descends],
            "{rise}"
        );
    }
}

#[test]
fn a_walker_climbs_its_slope_and_no_steeper() {
    for (degrees, slope, is_open) in
        [(43.0, 45.0, true), (47.0, 45.0, false), (22.0, 20.0, false), (58.0, 60.0, true)]
    {
        let (mut digger, mut mover) = (room(), Mover::walker());
        let (turn, run) = (
            DQuat::from_rotation_y(-f64::to_radians(degrees)),
            2.0 / f64::to_radians(degrees).tan(),
        );
        digger.apply(Edit::fill(turned_box(
            DVec3::new(-2.0, 0.0, FLOOR) - turn * DVec3::Z * 6.0,
            [12.0, 5.0, 6.0],
            turn,
        )));
        digger.apply(Edit::carve(block([-6.0, -3.0, 2.0], [6.0, 3.0, 5.0])));
        mover.slope = Some(slope);
        assert_eq!(gets(&digger, WEST, [run, 0.0, FLOOR + 2.0], mover), is_open, "{degrees}°");
    }
}

#[test]
fn no_path_goes_through_a_thin_wall_or_floor() {
    for (wall, goal) in [
        (block([-0.12, -4.0, -1.0], [0.12, 4.0, 6.0]), [0.6, 0.0, FLOOR]),
        (block([-7.0, -4.0, 2.38], [7.0, 4.0, 2.62]), [-4.0, 0.0, FLOOR + 2.7]),
        (
            turned_box(DVec3::new(0.0, 0.0, FLOOR), [0.12, 9.0, 9.0], DQuat::from_rotation_z(0.7)),
            EAST,
        ),
    ] {
        let mut digger = room();
        digger.apply(Edit::fill(wall));
        for mover in movers().into_iter().chain([Mover::flier(0.05), Mover::crawler(0.05)]) {
            assert!(!gets(&digger, WEST, goal, mover), "{mover:?}");
        }
    }
}

#[test]
fn a_crawler_gets_to_the_ceiling_by_the_wall() {
    let found = path(&room(), [0.0, 1.0, FLOOR], [0.0, 1.0, FLOOR + 5.0], Mover::crawler(0.3));
    // The ball's centre goes 1.7 m, 4.4 m and 1.7 m. It may cut the two corners, which are rounded.
    assert!((7.0..7.8).contains(&found.length), "{}", found.length);
    assert!(found.points.iter().any(|point| point[1] > 2.6));
}

#[test]
fn a_sealed_goal_or_start_ends_the_search_in_a_world_without_end() {
    let (mut digger, cell) = (Digger::new(&slab()), [20.0, 0.0, SLAB.0 - 6.0]);
    digger.apply(Edit::carve(Brush::upright_box([20.0, 0.0, SLAB.0 - 4.5], [1.5; 3])));
    for mover in movers() {
        let there = path(&digger, [0.0, 0.0, SLAB.0], cell, mover);
        let end = DVec3::from(there.points[there.points.len() - 1]);
        assert!(there.reach == Reach::Unreachable && end.distance(cell.into()) < 6.7, "{end}");
        assert_eq!(path(&digger, cell, [0.0, 0.0, SLAB.0], mover).reach, Reach::Unreachable);
    }
}

#[test]
fn a_search_keeps_within_its_range() {
    let mut digger = Digger::new(&slab());
    digger.apply(Edit::fill(Brush::upright_box([3.0, 0.0, -20.0], [0.5, 20.0, 6.0])));
    let query = PathQuery::new([0.0, 0.0, SLAB.0], [6.0, 0.0, SLAB.0], Mover::walker());
    let [near, far] = [12.0, 24.0]
        .map(|within| digger.snapshot().paths(query.clone().within(within)).unwrap().remove(0));
    assert_eq!([near.reach, far.reach], [Reach::Unreachable, Reach::Found]);
    assert!((far.length - 42.0).abs() < 1.0, "{}", far.length);
}

#[test]
fn the_next_search_and_the_holder_of_a_path_see_a_wall_a_tunnel_and_a_pit() {
    for mover in movers() {
        let mut digger = room();
        let first = path(&digger, WEST, EAST, mover);
        let holds = |digger: &Digger| digger.snapshot().path_holds(&first.points, &mover).unwrap();
        digger.apply(Edit::fill(sphere([0.0, 2.5, FLOOR + 4.0], 1.0)));
        assert_eq!(holds(&digger), first.points.len());

        digger.apply(Edit::fill(block([-0.15, -4.0, -1.0], [0.15, 4.0, 6.0])));
        assert!(
            (first.points[holds(&digger)][0] + 0.4).abs() < 0.7
                && !gets(&digger, WEST, EAST, mover)
        );
        digger.apply(Edit::carve(capsule([-1.0, 1.5, FLOOR + 1.1], [1.0, 1.5, FLOOR + 1.1], 1.2)));
        assert!(gets(&digger, WEST, EAST, mover));

        _ = (digger.undo(), digger.undo());
        assert_eq!(path(&digger, WEST, EAST, mover), first);
        digger.apply(Edit::carve(block([-1.5, -3.0, -3.0], [1.5, 3.0, 1.0])));
        assert_eq!(holds(&digger) == first.points.len(), mover == movers()[2]);
    }
}

#[test]
fn a_swarm_goes_to_the_goals_that_are_nearest_by_path() {
    let mut digger = room();
    digger.apply(Edit::fill(block([-0.2, -4.0, -1.0], [0.2, 1.5, 6.0])));
    let (goals, starts) = (
        vec![[1.0, -2.0, FLOOR], [-5.0, 2.0, FLOOR]],
        vec![[-1.0, -2.0, FLOOR], [5.0, 2.0, FLOOR], [-1.0, -2.0, FLOOR]],
    );
    for mover in movers() {
        let paths = digger
            .snapshot()
            .paths(PathQuery::swarm(starts.clone(), goals.clone(), mover))
            .unwrap();
        for (found, goal) in paths.iter().zip([1, 0, 1]) {
            assert_followable(digger.snapshot(), found, &mover);
            assert!(
                DVec3::from(found.points[found.points.len() - 1]).distance(goals[goal].into())
                    < 0.6
            );
        }
    }
}

#[test]
fn an_end_far_from_any_place_is_refused_by_name() {
    let digger = room();
    let query = PathQuery::swarm(vec![WEST, [0.0, 0.0, FLOOR - 2.5]], vec![EAST], Mover::walker());
    let error = digger.snapshot().paths(query).unwrap_err();
    assert!(
        matches!(error, QueryError::NoPlace { .. }) && error.to_string().contains("`from[1]`"),
        "{error}"
    );
    assert!(gets(&digger, [0.0, 0.0, FLOOR - 1.9], EAST, Mover::walker()));
    assert!(
        digger
            .snapshot()
            .path(WEST, EAST, Mover::flier(f64::NAN))
            .unwrap_err()
            .to_string()
            .contains("`radius`")
    );
}

#[test]
fn a_queued_search_runs_in_slices_and_gives_what_a_blocking_one_does() {
    let query = PathQuery::swarm(
        vec![[0.0, 0.0, SLAB.0], [5.0, 9.0, SLAB.1]],
        vec![[30.0, 3.0, SLAB.0]],
        Mover::flier(0.5),
    );
    let mut host = Host::new(&slab());
    let ticket = host.handle.find_paths(query.clone()).unwrap();
    let mut slices = 0;
    let outcome = loop {
        let events = host.step(Budget::Time(Duration::ZERO));
        slices += host.world.report().zones.iter().filter(|zone| zone.stage == Stage::Path).count();
        if let Some(outcome) = events.outcomes.into_iter().find(|outcome| outcome.ticket == ticket)
        {
            break outcome;
        }
    };
    assert_eq!(
        outcome.result.unwrap().paths(),
        Digger::new(&slab()).snapshot().paths(query.clone()).unwrap()
    );
    assert!(slices > 20 && host.world.is_idle(), "{slices}");

    (0..MAX_QUEUED_SEARCHES).for_each(|_| _ = host.handle.find_paths(query.clone()).unwrap());
    assert_eq!(host.handle.find_paths(query.clone()), Err(Refusal::TooManySearches));
    host.frame();
    assert!(host.handle.find_paths(query).is_ok());
}

/// A flier's way across the slab, which takes many slices.
fn long_flight() -> PathQuery {
    PathQuery::new([0.0, 0.0, SLAB.0 + 1.0], [30.0, 3.0, SLAB.0 + 1.0], Mover::flier(0.5))
}

#[test]
fn a_search_ends_although_a_jumping_viewer_wants_all_of_every_frame() {
    let mut host = Host::with(&slab(), threads(1));
    let ticket = host.handle.find_paths(long_flight()).unwrap();
    let has_ended = (1..5000).any(|frame| {
        host.look(small([0.0, 1000.0 * f64::from(frame), SLAB.0]));
        host.step(Budget::Time(Duration::ZERO)).outcomes.iter().any(|own| own.ticket == ticket)
    });
    assert!(has_ended);
}

#[test]
fn a_search_that_a_reconfigure_overtakes_answers_for_the_new_world() {
    let mut host = Host::with(&slab(), threads(1));
    let ticket = host.handle.find_paths(long_flight()).unwrap();
    host.step(Budget::Time(Duration::ZERO));
    // Both ends are then deep in rock.
    let lowered = changed(&slab(), |def| def.strata[0].height = Length::from_metres(128.0));
    host.handle.reconfigure(lowered).unwrap();
    let frames = std::iter::repeat_with(|| host.step(Budget::Time(Duration::ZERO)));
    let outcome = frames.flat_map(|events| events.outcomes).find(|own| own.ticket == ticket);
    assert!(matches!(outcome.unwrap().result, Err(Refusal::Query(QueryError::NoPlace { .. }))));
}
