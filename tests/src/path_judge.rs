//! Judges paths by sweeps and by a plain search, neither of which shares code with the paths.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use glam::{DVec3, IVec3};
use speleo::{Gait, Mover, Path, Snapshot};

/// The world's `walker`, in metres.
const WALKER: [f64; 3] = [0.34, 1.76, 0.45];

/// Panics unless the mover can go from each point to the next.
pub fn assert_followable(world: &Snapshot, path: &Path, mover: &Mover) {
    let radius = mover.radius.unwrap_or(WALKER[0]);
    let (height, step) = (mover.height.unwrap_or(WALKER[1]), mover.step.unwrap_or(WALKER[2]));
    let mut length = 0.0;
    for ends in path.points.windows(2) {
        let (from, to) = (DVec3::from(ends[0]), DVec3::from(ends[1]));
        assert!(from.distance(to) <= 0.5, "{from} to {to}");
        length += from.distance(to);
        // A walker's feet may brush the ground between two points.
        let axis = match mover.gait {
            Gait::Walk => [radius + 0.1, height - radius].map(|up| (from + DVec3::Z * up).into()),
            _ => [from.into(); 2],
        };
        let hit = world.sweep_capsule(axis, radius, (to - from).into()).unwrap();
        assert!(hit.is_none(), "{mover:?} from {from} to {to}: {hit:?}");
        if mover.gait == Gait::Walk {
            let fall = [0.0, 0.0, -0.2 - mover.drop.unwrap_or(step).max(step)];
            let wider = world.sweep_capsule(axis, radius + 0.1, fall).unwrap();
            assert!(wider.is_some(), "no ground under {from}");
        } else if mover.gait == Gait::Crawl {
            assert!(
                world.closest(from.into(), radius + 0.5).unwrap().is_some(),
                "no rock near {from}"
            );
        }
    }
    assert!((length - path.length).abs() < 1e-6);
    assert_eq!(world.path_holds(&path.points, mover).unwrap(), path.points.len(), "{mover:?}");
}

/// The length of the shortest way over the lattice's points, by the nearest triangle to each. `margin`
/// metres are added to the radius, and no way goes further than `within` from its start.
pub fn shortest_on_lattice(
    world: &Snapshot,
    [from, to]: [[f64; 3]; 2],
    mover: &Mover,
    margin: f64,
    within: f64,
) -> Option<f64> {
    let (size, radius) = (world.scale().voxel_size(), mover.radius.unwrap_or(WALKER[0]) + margin);
    let mut known = HashMap::new();
    let mut place = |point: IVec3| {
        *known.entry(point).or_insert_with(|| {
            let at = point.as_dvec3() * size;
            let gap =
                || world.closest(at.into(), radius + 2.0 * size).unwrap().map(|hit| hit.distance);
            let density = |at: DVec3| world.sample(&[at.into()]).unwrap()[0].density;
            match mover.gait {
                _ if density(at) < 0.0 || at.distance(from.into()) > within => None,
                Gait::Fly => gap().is_none_or(|gap| gap >= radius).then_some(at),
                Gait::Crawl => gap().filter(|&gap| gap >= radius).map(|_| at),
                _ if density(at - DVec3::Z * size) >= 0.0 => None,
                _ => standing_under(world, at, radius),
            }
        })
    };
    let start = (DVec3::from(from) / size).round().as_ivec3();
    let mut open = BinaryHeap::new();
    let mut lengths = HashMap::new();
    let around = |point: IVec3, tall: i32| {
        (-tall..=tall).flat_map(move |z| {
            (0..9).map(move |index| point + IVec3::new(index % 3 - 1, index / 3 - 1, z))
        })
    };
    let key = |length: f64, at: DVec3| (length + at.distance(to.into())).to_bits();
    for point in around(start, 2) {
        if let Some(at) = place(point) {
            lengths.insert(point, at.distance(from.into()));
            open.push(Reverse((key(lengths[&point], at), point.to_array())));
        }
    }
    while let Some(Reverse((promise, point))) = open.pop() {
        let (point, tall) = (IVec3::from(point), if mover.gait == Gait::Walk { 2 } else { 1 });
        let (at, length) = (place(point)?, lengths[&point]);
        if at.distance(to.into()) < 2.0 * size {
            return Some(length + at.distance(to.into()));
        }
        for next in around(point, tall).filter(|_| promise == key(length, at)) {
            let Some(there) = place(next)
                .filter(|there| mover.gait != Gait::Walk || (there.z - at.z).abs() <= WALKER[2])
            else {
                continue;
            };
            let length = length + at.distance(there);
            if lengths.get(&next).is_none_or(|&known| length < known) {
                lengths.insert(next, length);
                open.push(Reverse((key(length, there), next.to_array())));
            }
        }
    }
    None
}

/// The ground under a point, if it is no steeper than 45° and the walker is clear above its step.
fn standing_under(world: &Snapshot, at: DVec3, radius: f64) -> Option<DVec3> {
    let ground = world
        .raycast(at.into(), (at - DVec3::Z).into())
        .unwrap()
        .filter(|hit| hit.normal[2] >= 0.7)?;
    let axis = [WALKER[2] + radius, WALKER[1] - radius]
        .map(|up| (DVec3::from(ground.at) + DVec3::Z * up).into());
    world.sweep_capsule(axis, radius, [0.0; 3]).unwrap().is_none().then_some(ground.at.into())
}
