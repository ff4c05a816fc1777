//! Random histories, beside a reference that keeps every edit and replays them for each point.

use glam::{DQuat, DVec3};
use speleo::spec::Spec;
use speleo::{Action, Brush, Edit, Source};

use crate::host::{Host, Random, capsule, small, sphere, threads};
use crate::worlds::{IN_CAVES, caves, changed, snapshot};

const UNDO_DEPTH: usize = 4;
/// Density is stored in these steps, and an edit reaches this far outside its brush.
const STEP: f64 = 1.0 / 4096.0;
const BAND: f64 = 3.0 * VOXEL;
const VOXEL: f64 = 0.25;

struct Reference {
    spec: Spec,
    points: Vec<[f64; 3]>,
    /// For each edit, the density at which it holds each point that it reaches.
    edits: Vec<(Action, Vec<Option<f64>>)>,
    undoable: usize,
}

impl Reference {
    fn densities(&self) -> Vec<f64> {
        let generated = snapshot(&self.spec).sample(&self.points).unwrap();
        let replay = |(index, sample): (usize, &speleo::Sample)| {
            self.edits.iter().fold(sample.density, |density, (action, held)| {
                match (action, held[index]) {
                    (_, None) => density,
                    (Action::Carve, Some(held)) => density.max(held),
                    (_, Some(held)) => density.min(held),
                }
            })
        };
        generated.iter().enumerate().map(replay).collect()
    }

    fn edit(&mut self, edit: &Edit) {
        let sign = if edit.action == Action::Carve { 1.0 } else { -1.0 };
        let held = self.points.iter().zip(self.densities()).map(|(&point, now)| {
            let depth = depth(edit.brush, point.into());
            (depth > -BAND)
                .then(|| sign * depth.min(sign * now + (depth - sign * now) * edit.strength))
        });
        self.edits.push((edit.action, held.collect()));
        self.undoable = (self.undoable + 1).min(UNDO_DEPTH);
    }

    /// Where the last edit met the old surface, points barely inside may have moved further in.
    /// Takes those over, and counts them.
    fn follow_joints(&mut self, edit: &Edit, samples: &[speleo::Sample]) -> usize {
        let (sign, mut count) = (if edit.action == Action::Carve { 1.0 } else { -1.0 }, 0);
        for (index, expected) in self.densities().into_iter().enumerate() {
            let (expected, found) = (sign * expected, sign * samples[index].density);
            let is_shallow = depth(edit.brush, self.points[index].into()).abs() < VOXEL
                && (-VOXEL / 16.0..VOXEL).contains(&expected);
            if is_shallow && (expected + VOXEL / 17.0..1.75 * VOXEL).contains(&found) {
                self.edits.last_mut().unwrap().1[index] = Some(sign * found);
                count += 1;
            }
        }
        count
    }
}

fn depth(brush: Brush, point: DVec3) -> f64 {
    match brush {
        Brush::Sphere { center, radius } => radius - point.distance(center.into()),
        Brush::Capsule { from, to, radius } => {
            let (from, to) = (DVec3::from(from), DVec3::from(to));
            let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            radius - point.distance(from.lerp(to, share))
        }
        Brush::Box { center, half_extents, rotation } => {
            let turn = DQuat::from_array(rotation.map(f64::from)).normalize();
            let (local, half) =
                (turn.inverse() * (point - DVec3::from(center)), DVec3::from(half_extents));
            let outside = local.distance(local.clamp(-half, half));
            if outside > 0.0 { -outside } else { (half - local.abs()).min_element() }
        }
        Brush::Cylinder { from, to, radius } => {
            let (from, to) = (DVec3::from(from), DVec3::from(to));
            let (axis, length) = (to - from).normalize_and_length();
            let (along, across) = ((point - from).dot(axis), (point - from).cross(axis).length());
            let outside = (along - along.clamp(0.0, length)).hypot((across - radius).max(0.0));
            if outside > 0.0 { -outside } else { (radius - across).min(along).min(length - along) }
        }
        _ => unreachable!(),
    }
}

fn random_edit(random: &mut Random) -> Edit {
    let (center, size) = (random.near(IN_CAVES, 5.0), 0.5 + 1.8 * random.unit());
    let brush = match random.below(4) {
        0 => sphere(center, size),
        3 => Brush::Cylinder {
            from: center,
            to: random.near(center.map(|at| at + 2.0), 1.5),
            radius: size,
        },
        1 => capsule(center, random.near(center, 5.0), size / 2.0),
        _ => Brush::Box {
            center,
            half_extents: random.near([1.5; 3], 1.2),
            rotation: [(); 4].map(|()| random.unit() as f32 - 0.5),
        },
    };
    [Edit::carve, Edit::fill][random.below(2)](brush)
        .with_strength([1.0, 1.0, 0.5][random.below(3)])
}

#[test]
fn edits_undos_moves_reconfigures_saves_and_reopens_agree_with_a_naive_reference() {
    for seed in 0..4 {
        let (mut random, folder) = (Random(seed), tempfile::tempdir().unwrap());
        let spec = changed(&caves(), |def| def.edits.undo_depth = UNDO_DEPTH as u32);
        let points = (0..300)
            .map(|_| random.near(IN_CAVES, 6.0).map(|at| (at * 4.0).round() / 4.0))
            .collect();
        let mut reference =
            Reference { spec: spec.clone(), points, edits: Vec::new(), undoable: 0 };
        let open =
            || Host::open(Source::open_or_create(folder.path(), spec.clone()).unwrap(), threads(2));
        let (mut host, mut peer) = (open(), Host::new(&spec));
        for step in 0..60 {
            match random.below(12) {
                0 | 1 if reference.undoable == 0 => assert!(host.handle.undo().is_err()),
                0 | 1 => {
                    host.undo();
                    reference.edits.pop();
                    reference.undoable -= 1;
                }
                2 => host.look(small(random.near(IN_CAVES, 12.0))),
                3 => {
                    reference.spec = spec.with_seed(random.below(3) as u64);
                    host.effect(host.handle.reconfigure(reference.spec.clone()).unwrap());
                }
                4 => assert_eq!(host.handle.flush(), Ok(host.handle.view().sequence())),
                5 => {
                    drop(host);
                    host = open();
                }
                _ => {
                    let edit = random_edit(&mut random);
                    reference.edit(&edit);
                    host.edit(edit.clone());
                    let samples = host.handle.view().snapshot().sample(&reference.points).unwrap();
                    assert!(reference.follow_joints(&edit, &samples) <= 3);
                }
            }
            let view = host.handle.view();
            let samples = view.snapshot().sample(&reference.points).unwrap();
            for (sample, expected) in samples.iter().zip(reference.densities()) {
                assert!(
                    (sample.density - expected).abs() <= 4.0 * STEP,
                    "seed {seed} step {step}: {sample:?}, {expected}"
                );
            }
            assert_eq!(view.undoable(), reference.undoable);
            if random.below(4) == 0 {
                peer.handle.apply(&view.records(peer.handle.view().sequence()).unwrap()).unwrap();
                peer.drain();
                assert_eq!(peer.hashes().0, host.hashes().0);
            }
        }
        host.look(small(IN_CAVES));
        host.settle();
        host.audit();
        host.mirror.check_volume(&host.world, 7).unwrap();
    }
}
