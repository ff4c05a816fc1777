//! The course of one link: level inside both rooms, and a ramp or ledges between them.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::graph::{Graph, Node};
use crate::density::shape::{Path, Room, Section, ShapeSet, Tube, Walkway};
use crate::generate::spec::MAX_CELLS;
use crate::lattice::dice::Dice;

/// Ramps are planned at this share of `gentle_slope`, since warp and relief steepen them.
const SLOPE_SHARE: f64 = 0.46;
/// Whatever else is built, a tree link keeps an arch of this radius over a bed of rock.
const CORE_RADIUS: f64 = 1.5;
/// A corridor that roughness leaves this radius needs no core for that reason.
const LEAST_RADIUS: f64 = 1.0;
/// Added to the radius over a bed, whose rounding lifts the floor.
const SPARE_HEADROOM: f64 = 0.15;
/// The courses that a tree link can choose from.
pub(super) const DETOURS: usize = 48;
/// The length of a straight piece, in metres.
const PIECE: f64 = 6.0;
const MAX_PIECES: f64 = 32.0;

/// What may put rock in a tree link's way. A core is cut only there, since it costs time.
pub(super) struct Hazards {
    /// Whether there are ops.
    pub in_rooms: bool,
    /// The floor heights at which no transition or disturbance reaches a corridor.
    pub calm: std::ops::Range<f64>,
}

pub(super) struct Corridor<'a> {
    graph: &'a Graph,
    dice: Dice,
    is_tree: bool,
    /// The floors at its ends, the lower first.
    ends: [DVec3; 2],
    radius: f64,
    /// Its plan is a circular arc of this length, which leaves the chord at this angle.
    length: f64,
    angle: f64,
    /// From each end to the edge of its room's floor.
    reach: [f64; 2],
    /// The level run at each end.
    level: [f64; 2],
    /// How much of the lower room's floor the ramp covers.
    bank: f64,
}

impl<'a> Corridor<'a> {
    /// It takes the long way round rather than be steep. Each `detour` below [`DETOURS`] is another
    /// course, and 0 is the most direct.
    pub fn tree_link(graph: &'a Graph, ends: &[Node; 2], detour: usize) -> Self {
        Self::new(graph, ends, true, detour)
    }

    pub fn loop_link(graph: &'a Graph, ends: &[Node; 2]) -> Self {
        Self::new(graph, ends, false, 0)
    }

    fn new(graph: &'a Graph, [a, b]: &[Node; 2], is_tree: bool, detour: usize) -> Self {
        let keys = &graph.keys;
        let nodes = if a.floor.z <= b.floor.z { [a, b] } else { [b, a] };
        let dice = nodes[0].dice.with(nodes[1].dice.bits()).nth(detour);
        // Later detours stray further, and keep level for longer.
        let boldness = (detour as f64 / 12.0).min(1.0);
        let ends = nodes.map(|node| node.floor);
        let chord = ends[0].xy().distance(ends[1].xy());
        let radius = dice.of("radius").metres(keys.tunnel_radius);
        let mut link = Self {
            graph,
            dice,
            is_tree,
            ends,
            radius,
            length: chord,
            angle: 0.0,
            reach: [0.0; 2],
            level: [0.0; 2],
            bank: 0.0,
        };

        let rooms = nodes.map(|node| graph.room(node));
        let (side, straight) = (dice.of("side").signed().signum(), link.toward(0.0));
        // The rooms' reach depends on the arc's angle, and the angle on their reach.
        for _ in 0..if is_tree { 3 } else { 1 } {
            let turn = DVec2::from_angle(link.angle);
            let leaving = [straight.rotate(turn), -straight.rotate(turn.with_y(-turn.y))];
            let reach =
                [0, 1].map(|end| rooms[end].map_or(0.0, |room| room.floor_reach(leaving[end])));
            link.reach = reach;
            link.bank = (keys.mouth_rise * keys.mouth_blend.metres()).min(reach[0] / 2.0);
            let extra = [0, 1].map(|end| {
                graph.spacing * boldness * dice.of("level").nth(end).between(-0.3, 0.7).max(0.0)
            });
            link.level =
                [reach[0] - link.bank + radius / 2.0 + extra[0], reach[1] + radius + extra[1]];
            if is_tree && (link.rise() > 0.0 || detour > 0) {
                let needed = link.level[0] + link.level[1] + link.rise() / link.planned_grade();
                let least =
                    chord * (1.0 + boldness * dice.of("bulge").unit() * dice.of("bulge").unit());
                link.length = needed.max(least).min(MAX_CELLS * graph.spacing).max(chord);
                link.angle = half_angle(chord / link.length) * side;
            }
        }
        let fit = (0.9 * link.length / (link.level[0] + link.level[1])).min(1.0);
        link.level = link.level.map(|run| run * fit);
        link
    }

    pub fn add_to(&self, hazards: &Hazards, [air, beds, cores]: [&mut ShapeSet; 3]) {
        let keys = &self.graph.keys;
        let section = if keys.tunnel_floor { Section::ARCH } else { Section::ROUND };
        let steepest = if self.is_tree { f64::MAX } else { tangent(keys.gentle_slope) };
        if self.rise() > self.run() * steepest.min(Path::MAX_GRADE * 0.6) {
            return self.add_steep(air, section);
        }
        let path = self.ramp();
        // A tree link's bed is its floor, so the rough floor under it must not break through.
        let has_bed = self.is_tree && keys.tunnel_floor;
        let sunk =
            if has_bed { keys.roughness.amplitude.metres() * keys.floor_share() } else { 0.0 };
        let spare = if has_bed { SPARE_HEADROOM } else { 0.0 };
        let points = path
            .points
            .iter()
            .map(|&(floor, radius)| (floor - DVec3::Z * sunk, radius + sunk + spare));
        let mut cut = Path { points: points.collect() };
        // Lifted inside a room, or the two floors would blend into a rut.
        for (end, side) in [(0, 0), (cut.points.len() - 1, 1)] {
            let ends_at_the_wall = self.level[side] <= self.reach[side] + self.radius + 0.01;
            cut.points[end].0.z +=
                if ends_at_the_wall { (0.15 * self.reach[side]).min(1.5) } else { 0.0 };
        }
        cut.add_to(air, section);
        if self.bank > 0.0 && self.rise() > 0.0 {
            Path { points: path.points[1..3].to_vec() }.add_to(beds, Section::BED);
        }
        if has_bed {
            let radius = self.radius.min(CORE_RADIUS);
            let core = Path::through(path.floors(), radius);
            core.add_to(beds, Section::BED);
            let is_exposed = |floor: DVec3| !hazards.calm.contains(&floor.z);
            if self.radius - keys.roughness.amplitude.metres() < LEAST_RADIUS
                || core.floors().any(is_exposed)
            {
                core.add_to(cores, Section::ARCH);
            } else if hazards.in_rooms {
                for end in [&core.points[..3], &core.points[core.points.len() - 3..]] {
                    Path { points: end.to_vec() }.add_to(cores, Section::ARCH);
                }
            }
        }
    }

    pub fn walkway(&self) -> Walkway {
        Walkway::new(&Path::through(self.ramp().floors(), self.radius.min(CORE_RADIUS)), 0.0)
    }

    /// A rough line along it.
    pub fn outline(&self) -> impl Iterator<Item = DVec3> {
        let bends = if self.angle == 0.0 { &[][..] } else { &[0.25, 0.75] };
        let bends = bends
            .iter()
            .map(|&share| self.between(share).extend(self.ends[0].z + self.rise() * share));
        [self.ends[0]].into_iter().chain(bends).chain([self.ends[1]])
    }

    /// Its floor, starting at the end that is nearer to `from`.
    pub fn floors_from(&self, from: DVec3) -> Vec<DVec3> {
        let path = self.ramp();
        if from.distance(self.ends[0]) <= from.distance(self.ends[1]) {
            path.floors().collect()
        } else {
            path.floors().rev().collect()
        }
    }

    fn rise(&self) -> f64 {
        self.ends[1].z - self.ends[0].z
    }

    fn run(&self) -> f64 {
        self.length - self.level[0] - self.level[1]
    }

    fn planned_grade(&self) -> f64 {
        (SLOPE_SHARE * tangent(self.graph.keys.gentle_slope)).clamp(0.1, Path::MAX_GRADE * 0.55)
    }

    /// The chord's direction, turned by an angle.
    fn toward(&self, angle: f64) -> DVec2 {
        (self.ends[1] - self.ends[0]).xy().normalize_or(DVec2::X).rotate(DVec2::from_angle(angle))
    }

    /// The plan at a share of the way between the level ends.
    fn between(&self, share: f64) -> DVec2 {
        let along = self.length_to(share);
        self.on_arc(along, self.toward(self.angle), DVec2::from_angle(self.angle * along))
    }

    /// The same place as a share of the whole length.
    fn length_to(&self, share: f64) -> f64 {
        (self.level[0] + share * self.run()) / self.length.max(1e-9)
    }

    /// The plan at a share of the whole length. It leaves its first end toward `leaving`, and `turned` is
    /// the heading of that share of its angle.
    fn on_arc(&self, along: f64, leaving: DVec2, turned: DVec2) -> DVec2 {
        let chord = if self.angle == 0.0 { along } else { turned.y / self.angle };
        self.ends[0].xy() + leaving.rotate(turned.with_y(-turned.y)) * (chord * self.length)
    }

    fn ramp(&self) -> Path {
        let (keys, run) = (&self.graph.keys, self.run());
        let sway = keys.tunnel_wander.metres().min(run / 4.0) * (1.0 - self.angle.abs() / PI);
        let spare_rise = (self.planned_grade() * run - self.rise()).max(0.0) / PI;
        let hump =
            (sway * keys.tunnel_vertical_wander).min(spare_rise) * self.dice.of("hump").signed();
        let (waves, phase) =
            (self.dice.of("waves").between(0.6, 1.4), self.dice.of("phase").unit());
        let [lowest, highest] = self.graph.heights;
        let highest = (highest - 2.0 * self.radius).max(self.ends[1].z);

        let pieces = (run / PIECE).ceil().clamp(2.0, MAX_PIECES) as usize;
        let mut path = Path { points: Vec::with_capacity(pieces + 3) };
        path.push(self.ends[0], self.radius);
        let (chord, lengths) = (self.toward(0.0), [0.0, 1.0].map(|share| self.length_to(share)));
        let turned = sweep(self.angle * lengths[0], self.angle * lengths[1], pieces);
        let (leaving, asides) = (self.toward(self.angle), sweep(self.angle, -self.angle, pieces));
        let waves = sweep(0.0, PI, pieces).zip(sweep(TAU * phase, TAU * (phase + waves), pieces));
        for (piece, ((turned, aside), (arch, wave))) in
            (0..=pieces).zip(turned.zip(asides).zip(waves))
        {
            let (share, envelope) = (piece as f64 / pieces as f64, arch.y);
            let bend = chord.rotate(aside).perp() * sway * envelope * wave.y;
            let z = self.ends[0].z + self.rise() * share + hump * envelope * envelope;
            let swell = 1.0 + 0.3 * envelope * self.dice.nth(piece).unit();
            path.push(
                (self.on_arc(self.length_to(share), leaving, turned) + bend)
                    .extend(z.clamp(lowest, highest)),
                self.radius * swell,
            );
        }
        path.push(self.ends[1], self.radius);
        path
    }

    /// Ledges, or a plain chute if they are off.
    fn add_steep(&self, air: &mut ShapeSet, section: Section) {
        let (keys, radius) = (&self.graph.keys, self.radius);
        let mut level = |from: DVec3, to: DVec2| {
            Path::through([from, to.extend(from.z)], radius).add_to(air, section);
        };
        let (foot, brink) = (self.between(0.0), self.between(1.0));
        level(self.ends[0], foot);
        level(self.ends[1], brink);

        let tallest = if keys.tunnel_ledges { keys.ledge_height.metres() } else { 0.0 };
        if tallest == 0.0 {
            let chute = Tube::new((brink - foot).extend(self.rise()), [radius; 2]);
            return air.add(foot.extend(self.ends[0].z + radius), chute);
        }
        let count = (self.rise() / tallest).ceil().max(keys.ledge_count.into()).min(MAX_PIECES);
        let step = self.rise() / count;
        let tread = (brink - foot) / count;
        let core = DVec3::new(tread.length() / 2.0, 0.0, step / 2.0 + radius / 4.0);
        let ledge = Room::new(
            tread.normalize_or(DVec2::X),
            core,
            DVec3::splat(radius),
            core.z + radius / 2.0,
        );
        air.add_solid((0..count as u32).map(f64::from).map(|index| {
            ((foot + tread * (index + 0.5)).extend(self.ends[0].z + step * index), ledge.into())
        }));
    }
}

fn tangent(degrees: f64) -> f64 {
    libm::tan(degrees.min(89.0).to_radians())
}

/// Half the angle of a circular arc whose chord is `share` of its length.
fn half_angle(share: f64) -> f64 {
    if share > 1.0 - 1e-9 {
        return 0.0;
    }
    // A series, and then two of Newton's steps.
    let square = 6.0 * (1.0 - share);
    let guess = square.sqrt() * (1.0 + square * (1.0 / 40.0 + square / 400.0));
    (0..2).fold(guess, |angle, _| {
        let (sine, cosine) = libm::sincos(angle);
        angle - (sine - share * angle) / (cosine - share)
    })
}

/// The headings of angles that go from `first` to `last` in so many equal steps.
fn sweep(first: f64, last: f64, steps: usize) -> impl Iterator<Item = DVec2> {
    let turn = DVec2::from_angle((last - first) / steps as f64);
    std::iter::successors(Some(DVec2::from_angle(first)), move |heading| Some(heading.rotate(turn)))
}
