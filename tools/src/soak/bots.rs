//! The soak's script. It depends only on the spec, so it can be written out again after a failure.

use glam::DVec3;
use speleo::spec::{Spec, Tier};
use speleo::{CellCoord, InstructionSet, Layer, MAX_VIEWERS, Snapshot};
use speleo_engine::CellBuilder;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::digs;
use crate::run::{Kind, MoverFields, Request, Search, Sphere, Stroke};

/// Metres a frame: 24 m/s at 60 frames a second.
const SPEED: f64 = 0.4;
/// After each reconfigure the bots sprint for this many frames, at this many metres a frame.
const SPRINT_FRAMES: u64 = 20;
const SPRINT_SPEED: f64 = 4.0;
/// One more viewer hops this many metres in every frame, but for a short rest in each period.
const HOP: f64 = 1000.0;
const HOP_PERIOD: u64 = 120;
const HOP_REST: u64 = 3;
/// It goes round after this many, well inside the world.
const HOPS: u64 = 4096;
/// Frames between a bot's digs, between jumps to the world's rim, reconfigures and audits.
const DIG_INTERVAL: u64 = 20;
const JUMP_INTERVAL: u64 = 1500;
const RECONFIGURE_INTERVAL: u64 = 900;
const AUDIT_INTERVAL: u64 = 250;
/// A bot holds its drill for the first so many frames of each period.
const DRILL_FRAMES: u64 = 30;
const DRILL_PERIOD: u64 = 240;
/// The digs at the end whose yields are held against a survey, and how far that reaches, in metres.
const SURVEYED_DIGS: u64 = digs::TURNS;
const SURVEY_REACH: f64 = 24.0;
/// Frames between searches for a path, and the metres that they keep within.
const SEARCH_INTERVAL: u64 = 60;
const SEARCH_RANGE: f64 = 20.0;
/// Frames between undos, and between harvests.
const UNDO_INTERVAL: u64 = 110;
const HARVEST_INTERVAL: u64 = 170;
/// A zone is protected early in each period of this many frames, for half of it.
const ZONE_PERIOD: u64 = 200;
/// An audit rebuilds one tile in this many, and other ones each time.
const AUDIT_STRIDE: usize = 8;
/// A jump lasts this many frames, and lands this many metres from the origin.
const JUMP: (u64, f64) = (200, 9_900_000.0);
/// Bots dig at stations this many metres apart, so that a long soak digs its old holes again and stops
/// growing. Each is within a bot's finest tiles.
const STATION_SPACING: f64 = 48.0;
/// The script's own plan is made anew after this many frames, so that what it keeps stays small.
const REPLAN_INTERVAL: u64 = 200;

pub struct Bots {
    spec: Spec,
    /// Through every stratum and back, with the distance at which each point is reached.
    tour: Vec<(f64, DVec3)>,
    viewers: u64,
    /// How far they see, if not as far as a default viewer.
    pub distance: Option<f64>,
    pub sight: bool,
    simd: InstructionSet,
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
        Self { spec, tour, viewers, distance: None, sight: false, simd }
    }

    /// All of a soak's requests. After its frames the world settles, and everything is audited.
    pub fn script(&self, frames: u64) -> impl Iterator<Item = Request> {
        let audit = [Request::Audit { stride: None, phase: None }, Request::Hash {}];
        let digs =
            (0..SURVEYED_DIGS.min(frames)).flat_map(move |key| self.surveyed_dig(frames, key));
        let epilogue = [Request::Settle {}].into_iter().chain(digs).chain([Request::Settle {}]);
        let plan = || Snapshot::new(self.spec.clone(), self.simd);
        let requests = (0..frames).scan(plan(), move |snapshot, frame| {
            if frame % REPLAN_INTERVAL == REPLAN_INTERVAL - 1 {
                *snapshot = plan();
            }
            Some(self.requests(snapshot, frame))
        });
        let farewell = self.hopper().filter(|_| frames > 0).map(|id| Request::DropViewer { id });
        requests.flatten().chain(farewell).chain(epilogue).chain(audit)
    }

    /// One frame's requests. The one that runs the frame is followed only by an audit.
    fn requests(&self, snapshot: &Snapshot, frame: u64) -> Vec<Request> {
        let mut requests = Vec::new();
        for id in 0..self.viewers {
            // Every second bot is a body, as a server's other players are.
            requests.push(self.viewer(id, self.position(id, frame), id % 2 == 1));
            if (frame + 7 * id) % DIG_INTERVAL == DIG_INTERVAL - 1 {
                let (bits, turn) = (self.bits(frame << 8 | id), frame / DIG_INTERVAL + 4 * id);
                requests.push(digs::dig(
                    snapshot,
                    self.station(id, frame),
                    bits,
                    turn,
                    Some(false),
                ));
            }
            requests.extend(self.drill(id, frame));
        }
        if let Some(id) = self.hopper() {
            let hops = frame - (frame % HOP_PERIOD).min(HOP_REST);
            let away = DVec3::Y * HOP * (1 + hops % HOPS) as f64;
            requests.push(self.viewer(id, self.on_tour(self.distance(0, hops)) + away, false));
        }
        if frame % SEARCH_INTERVAL == SEARCH_INTERVAL / 2 {
            requests.extend(self.search(snapshot, frame));
        }
        if frame % UNDO_INTERVAL == UNDO_INTERVAL / 2 {
            requests.push(Request::Undo { wait: Some(false) });
        }
        if frame % ZONE_PERIOD == ZONE_PERIOD / 8 {
            requests.push(digs::protect(frame / ZONE_PERIOD, self.station(0, frame)));
        } else if frame % ZONE_PERIOD == 5 * ZONE_PERIOD / 8 {
            requests.push(Request::Unprotect { id: frame / ZONE_PERIOD, wait: Some(false) });
        }
        if frame % HARVEST_INTERVAL == HARVEST_INTERVAL / 4 {
            requests.extend(self.harvest(self.position(0, frame), frame));
        }
        if frame % RECONFIGURE_INTERVAL == RECONFIGURE_INTERVAL - 1 {
            let seed = self.seed_in(frame);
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

    fn viewer(&self, id: u64, at: DVec3, collision_only: bool) -> Request {
        let (detail_radius, distance, vertical_distance) = (None, self.distance, None);
        let (at, collision_only) = (at.into(), Some(collision_only));
        let sight = self.sight.then_some(true);
        Request::Viewer {
            id,
            at,
            detail_radius,
            distance,
            vertical_distance,
            collision_only,
            sight,
        }
    }

    /// The id of the viewer that hops, unless the bots have taken them all.
    fn hopper(&self) -> Option<u64> {
        Some(self.viewers).filter(|&id| id < MAX_VIEWERS as u64)
    }

    fn position(&self, id: u64, frame: u64) -> DVec3 {
        self.on_tour(self.distance(id, frame)) + jump(id, frame)
    }

    /// The nearest, in metres along the tour. The way back has those of the way there.
    fn station(&self, id: u64, frame: u64) -> DVec3 {
        let (distance, turn) = (self.distance(id, frame), self.tour[self.tour.len() / 2 - 1].0);
        let outward = if distance > turn { (2.0 * turn - distance).max(0.0) } else { distance };
        // The rim has a quarter as many.
        let spacing = if jump(id, frame) == DVec3::ZERO { 1.0 } else { 4.0 } * STATION_SPACING;
        self.on_tour(((outward / spacing).round() * spacing).min(turn)) + jump(id, frame)
    }

    fn distance(&self, id: u64, frame: u64) -> f64 {
        let length = self.tour[self.tour.len() - 1].0;
        let (reconfigures, since) = (frame / RECONFIGURE_INTERVAL, frame % RECONFIGURE_INTERVAL);
        let sprinted =
            (reconfigures * SPRINT_FRAMES).saturating_sub(SPRINT_FRAMES.saturating_sub(since));
        let travelled = (frame - sprinted) as f64 * SPEED + sprinted as f64 * SPRINT_SPEED;
        (travelled + length * id as f64 / (2 * self.viewers) as f64) % length
    }

    /// Where an eye is, so many metres along.
    fn on_tour(&self, distance: f64) -> DVec3 {
        let next = self.tour.partition_point(|&(reached, _)| reached <= distance);
        let ((from, a), (to, b)) = (self.tour[next - 1], self.tour[next]);
        a.lerp(b, (distance - from) / (to - from)) + DVec3::Z * 1.6
    }

    /// One frame's worth of a held drill, which sinks through the floor of a station.
    fn drill(&self, id: u64, frame: u64) -> Option<Request> {
        let held = Some((frame + 50 * id) % DRILL_PERIOD).filter(|&held| held < DRILL_FRAMES)?;
        let center =
            self.station(id, frame.checked_sub(held)?) - DVec3::Z * (1.0 + held as f64 / 20.0);
        let sphere = Some(Sphere { center: center.into(), radius: 1.2 });
        let (strength, wait) = (Some(0.3), Some(false));
        Some(Request::Carve(Stroke { sphere, strength, wait, ..Stroke::default() }))
    }

    /// From under the first bot to under where it will soon be, for each gait in turn.
    fn search(&self, snapshot: &Snapshot, frame: u64) -> Option<Request> {
        let floor = |frame: u64| {
            let eye = self.position(0, frame);
            Some(snapshot.raycast(eye.into(), (eye - DVec3::Z * 32.0).into()).ok()??.at)
        };
        let kind =
            Some([Kind::Walk, Kind::Crawl, Kind::Fly][(frame / SEARCH_INTERVAL % 3) as usize]);
        let (mover, within) =
            (Some(MoverFields { kind, ..MoverFields::default() }), Some(SEARCH_RANGE));
        Some(Request::Path(Search {
            from: floor(frame)?,
            to: floor(frame + 30)?,
            mover,
            within,
            wait: Some(false),
        }))
    }

    /// A dig that is waited for, between two surveys of all that it can change.
    fn surveyed_dig(&self, frame: u64, key: u64) -> [Request; 3] {
        let (eye, snapshot) = (self.station(0, frame), Snapshot::new(self.spec.clone(), self.simd));
        let dig = digs::dig(&snapshot, eye, self.bits(!key), key, None);
        let [min, max] = [-SURVEY_REACH, SURVEY_REACH].map(|side| (eye + side).into());
        [Request::Survey { min, max }, dig, Request::Survey { min, max }]
    }

    /// A far prop in the square under a bot, as the world of that frame grows it.
    fn harvest(&self, eye: DVec3, frame: u64) -> Option<Request> {
        let snapshot = Snapshot::new(self.spec.with_seed(self.seed_in(frame)), self.simd);
        let cells = CellCoord::over(snapshot.plan(), eye.into(), eye.into());
        let mut far = cells.filter(|cell| cell.layer == Layer::Decorations(Tier::Far));
        let prop = far.find_map(|cell| CellBuilder::new(&snapshot, cell).finish().pop())?;
        Some(Request::Harvest { id: prop.id.to_string(), unseen: Some(true), wait: Some(false) })
    }

    fn bits(&self, key: u64) -> u64 {
        xxh3_64_with_seed(&key.to_le_bytes(), self.spec.def().seed)
    }

    fn seed_in(&self, frame: u64) -> u64 {
        self.spec.def().seed.wrapping_add((frame + 1) / RECONFIGURE_INTERVAL)
    }
}

/// How far a bot is from its tour.
fn jump(id: u64, frame: u64) -> DVec3 {
    let has_jumped = id == 0 && frame % JUMP_INTERVAL >= JUMP_INTERVAL - JUMP.0;
    if has_jumped { DVec3::X * JUMP.1 } else { DVec3::ZERO }
}
