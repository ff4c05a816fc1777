//! The soak's script. It depends only on the spec, so it can be written out again after a failure.

use glam::DVec3;
use speleo::spec::Spec;
use speleo::{InstructionSet, Snapshot};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::run::{Point, Request, Sphere, Stroke};

/// Metres a frame: 24 m/s at 60 frames a second.
const SPEED: f64 = 0.4;
/// How far a bot sees, in metres.
const VIEW_DISTANCE: f64 = 96.0;
/// Frames between a bot's digs, between jumps to the world's rim, reconfigures and audits.
const DIG_INTERVAL: u64 = 20;
const JUMP_INTERVAL: u64 = 1500;
const RECONFIGURE_INTERVAL: u64 = 900;
const AUDIT_INTERVAL: u64 = 250;
/// An audit rebuilds one tile in this many, and other ones each time.
const AUDIT_STRIDE: usize = 8;
/// A jump lasts this many frames, and lands this many metres from the origin.
const JUMP: (u64, f64) = (200, 9_900_000.0);
/// Digs snap to this many metres, so that a long soak digs its old holes again and stops growing.
const DIG_GRID: f64 = 4.0;

pub struct Bots {
    spec: Spec,
    /// Through every stratum and back, with the distance at which each point is reached.
    tour: Vec<(f64, DVec3)>,
    viewers: u64,
    snapshot: Snapshot,
}

impl Bots {
    pub fn new(spec: Spec, viewers: u64, simd: InstructionSet) -> Self {
        let snapshot = Snapshot::new(spec.clone(), simd);
        let spawn = DVec3::from(snapshot.spawn());
        let landings =
            snapshot.plan().passages().flat_map(|passage| [passage.departure(), passage.arrival()]);
        let mut points = vec![spawn + DVec3::X * 150.0, spawn];
        points.extend(landings.map(DVec3::from));
        let back: Vec<DVec3> = points.iter().rev().copied().collect();
        let mut tour = vec![(0.0, spawn)];
        for point in points[1..].iter().chain(&back).chain([&spawn]) {
            let (distance, last) = tour[tour.len() - 1];
            tour.push((distance + last.distance(*point) + SPEED, *point));
        }
        Self { spec, tour, viewers, snapshot }
    }

    /// One frame's requests. The one that runs the frame is followed only by an audit.
    pub fn requests(&self, frame: u64) -> Vec<Request> {
        let mut requests = Vec::new();
        for id in 0..self.viewers {
            let at = self.position(id, frame);
            // Every second bot is a body, as a server's other players are.
            let collision_only = Some(id % 2 == 1);
            requests.push(Request::Viewer {
                id,
                at: at.into(),
                detail_radius: None,
                distance: Some(VIEW_DISTANCE),
                vertical_distance: None,
                collision_only,
            });
            if (frame + 7 * id) % DIG_INTERVAL == DIG_INTERVAL - 1 {
                requests.push(self.dig(at, frame << 8 | id));
            }
        }
        if frame % RECONFIGURE_INTERVAL == RECONFIGURE_INTERVAL - 1 {
            let seed = self.spec.def().seed.wrapping_add(1 + frame / RECONFIGURE_INTERVAL);
            requests.push(Request::Reconfigure {
                world: None,
                seed: Some(seed.into()),
                wait: Some(false),
            });
        }
        requests.push(Request::Frames { count: 1 });
        if frame % AUDIT_INTERVAL == AUDIT_INTERVAL - 1 {
            requests.push(Request::Audit {
                stride: Some(AUDIT_STRIDE),
                phase: Some((frame / AUDIT_INTERVAL) as usize),
            });
        }
        requests
    }

    /// After the last frame.
    pub fn epilogue() -> [Request; 3] {
        [Request::Settle {}, Request::Audit { stride: None, phase: None }, Request::Hash {}]
    }

    fn position(&self, id: u64, frame: u64) -> DVec3 {
        let length = self.tour[self.tour.len() - 1].0;
        let distance =
            (frame as f64 * SPEED + length * id as f64 / (2 * self.viewers) as f64) % length;
        let next = self.tour.partition_point(|&(reached, _)| reached <= distance);
        let ((from, a), (to, b)) = (self.tour[next - 1], self.tour[next]);
        let has_jumped = id == 0 && frame % JUMP_INTERVAL >= JUMP_INTERVAL - JUMP.0;
        a.lerp(b, (distance - from) / (to - from))
            + DVec3::new(if has_jumped { JUMP.1 } else { 0.0 }, 0.0, 1.6)
    }

    fn dig(&self, eye: DVec3, key: u64) -> Request {
        let bits = xxh3_64_with_seed(&key.to_le_bytes(), self.spec.def().seed);
        let eye = (eye / DIG_GRID).round() * DIG_GRID;
        let aim = DVec3::new((bits & 1) as f64 - 0.5, (bits >> 1 & 1) as f64 - 0.5, -1.0) * 8.0;
        let hit = self.snapshot.raycast(eye.into(), (eye + aim).into()).ok().flatten();
        let center: Point = hit.map_or(eye.into(), |hit| hit.at);
        let stroke = Stroke {
            sphere: Sphere { center, radius: 1.0 + (bits >> 8 & 7) as f64 / 4.0 },
            wait: Some(false),
        };
        if bits >> 16 & 3 == 0 { Request::Fill(stroke) } else { Request::Carve(stroke) }
    }
}
