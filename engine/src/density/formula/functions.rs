//! The functions that a formula can call, written in the graph's few operations.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::ops::RangeInclusive;

use glam::DVec3;

use super::graph::{Graph, Term};
use super::noise::{self, Dimensions};
use super::tape::Op;

/// The narrowest blend, in metres. Less is a plain `min` or `max`.
const MIN_WIDTH: f64 = 1e-6;

pub(super) struct Function {
    /// A call of it, with its arguments' names.
    pub usage: &'static str,
    arguments: RangeInclusive<usize>,
    build: Build,
}

/// An error is worded to follow the formula's key.
type Build = fn(&mut Graph, &[Term]) -> Result<Term, String>;

const fn function(usage: &'static str, arguments: RangeInclusive<usize>, build: Build) -> Function {
    Function { usage, arguments, build }
}

static FUNCTIONS: [Function; 19] = [
    function("abs(v)", 1..=1, |graph, of| Ok(graph.abs(of[0]))),
    function("sqrt(v)", 1..=1, |graph, of| Ok(sqrt(graph, of[0]))),
    function("cos(radians)", 1..=1, |graph, of| Ok(cos(graph, of[0]))),
    function("sin(radians)", 1..=1, |graph, of| Ok(cos(graph, of[0].plus(-FRAC_PI_2)))),
    function("atan2(y, x)", 2..=2, |graph, of| Ok(atan2(graph, of[0], of[1]))),
    function("min(a, b, …)", 2..=256, |graph, of| Ok(fold(graph, of, Graph::min))),
    function("max(a, b, …)", 2..=256, |graph, of| Ok(fold(graph, of, Graph::max))),
    function("clamp(v, low, high)", 3..=3, |graph, of| {
        let raised = graph.max(of[0], of[1]);
        Ok(graph.min(raised, of[2]))
    }),
    function("mix(a, b, t)", 3..=3, |graph, of| Ok(mix(graph, of[0], of[1], of[2]))),
    function("length(x, y, z)", 2..=3, |graph, of| Ok(graph.length(of))),
    function("smin(a, b, width)", 3..=3, |graph, of| Ok(blend(graph, Op::SmoothMin, of))),
    function("smax(a, b, width)", 3..=3, |graph, of| Ok(blend(graph, Op::SmoothMax, of))),
    function("repeat(v, period)", 2..=2, |graph, of| {
        let turns = graph.div(of[0], of[1]);
        let offset = graph.offset_from_whole(turns);
        Ok(graph.mul(offset, of[1]))
    }),
    function("noise(wavelength, octaves, salt)", 1..=3, |graph, of| {
        noise::sum_of_octaves(graph, Dimensions::Three, of)
    }),
    function("noise2(wavelength, octaves, salt)", 1..=3, |graph, of| {
        noise::sum_of_octaves(graph, Dimensions::Two, of)
    }),
    function("sphere(x, y, z, radius)", 4..=4, |graph, of| {
        let distance = graph.length(&of[..3]);
        Ok(graph.sub(distance, of[3]))
    }),
    function("box(x, y, z, half_x, half_y, half_z)", 6..=6, |graph, of| {
        let sides = [0, 1, 2].map(|axis| slab(graph, of[axis], of[3 + axis]));
        Ok(graph.apply(Op::Corner, &sides, 0.0))
    }),
    function("cylinder(x, y, z, radius, half_height)", 5..=5, |graph, of| {
        Ok(cone(graph, &[of[0], of[1], of[2], of[3], of[3], of[4]]))
    }),
    function("cone(x, y, z, bottom_radius, top_radius, half_height)", 6..=6, |graph, of| {
        Ok(cone(graph, of))
    }),
];

/// Whether a function has this name, so that a shape cannot.
pub(crate) fn is_built_in(name: &str) -> bool {
    Function::named(name).is_some()
}

impl Function {
    pub fn names<'a>() -> impl Iterator<Item = &'a str> {
        FUNCTIONS.iter().map(|function| function.name())
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name() == name)
    }

    pub fn apply(&self, graph: &mut Graph, arguments: &[Term]) -> Result<Term, String> {
        if !self.arguments.contains(&arguments.len()) {
            return Err(miscounted(self.usage, arguments));
        }
        (self.build)(graph, arguments)
    }

    fn name(&self) -> &'static str {
        self.usage.split('(').next().unwrap_or(self.usage)
    }
}

pub(super) fn miscounted(usage: &str, arguments: &[Term]) -> String {
    let plural = if arguments.len() == 1 { "" } else { "s" };
    format!("gives {} argument{plural} to `{usage}`", arguments.len())
}

/// Round, with round ends. `points` are at least two.
pub(super) fn tunnel(graph: &mut Graph, at: [Term; 3], points: &[DVec3], radius: f64) -> Term {
    let stretches = points.windows(2).map(|ends| {
        let (middle, span) = (ends[0].midpoint(ends[1]), ends[1] - ends[0]);
        let along = span.normalize_or(DVec3::X);
        let (across, up) = along.any_orthonormal_pair();
        let [along, across, up] = [along, across, up].map(|axis| {
            let parts = [0, 1, 2].map(|index| graph.scale(at[index], axis[index]));
            fold(graph, &parts, Graph::add).plus(-middle.dot(axis))
        });
        let past = slab(graph, along, Term::constant(span.length() / 2.0));
        let past = graph.max(past, Term::constant(0.0));
        graph.length(&[past, across, up])
    });
    let stretches: Vec<_> = stretches.collect();
    fold(graph, &stretches, Graph::min).plus(-radius)
}

/// Joins halves, so that one comparison of bounds can drop many terms.
fn fold(graph: &mut Graph, terms: &[Term], join: fn(&mut Graph, Term, Term) -> Term) -> Term {
    if let [only] = terms {
        return *only;
    }
    let (first, second) = terms.split_at(terms.len() / 2);
    let (first, second) = (fold(graph, first, join), fold(graph, second, join));
    join(graph, first, second)
}

fn sqrt(graph: &mut Graph, value: Term) -> Term {
    match value.as_constant() {
        Some(number) => Term::constant(number.max(0.0).sqrt()),
        None => graph.apply(Op::Sqrt, &[value], 0.0),
    }
}

fn cos(graph: &mut Graph, radians: Term) -> Term {
    if let Some(number) = radians.as_constant() {
        return Term::constant(libm::cos(number));
    }
    let turns = graph.scale(radians, 1.0 / TAU);
    let offset = graph.offset_from_whole(turns);
    let distance = graph.abs(offset);
    graph.apply(Op::Cosine, &[distance], 0.0)
}

fn atan2(graph: &mut Graph, y: Term, x: Term) -> Term {
    match y.as_constant().zip(x.as_constant()) {
        Some((y, x)) => Term::constant(libm::atan2(y + 0.0, x + 0.0)),
        None => graph.apply(Op::Atan2, &[y, x], 0.0),
    }
}

fn mix(graph: &mut Graph, from: Term, to: Term, share: Term) -> Term {
    let span = graph.sub(to, from);
    if span.as_constant().is_some() {
        let way = graph.mul(span, share);
        return graph.add(from, way);
    }
    // Each end appears once, which keeps the bounds close.
    let rest = graph.sub(Term::constant(1.0), share);
    let (from, to) = (graph.mul(from, rest), graph.mul(to, share));
    graph.add(from, to)
}

/// `op` is the smooth `min` or `max`.
fn blend(graph: &mut Graph, op: Op, of: &[Term]) -> Term {
    let (a, b, width) = (of[0], of[1], of[2]);
    let is_constant = a.as_constant().and(b.as_constant()).is_some();
    if let Some(width) = width.as_constant().filter(|&width| width > MIN_WIDTH && !is_constant) {
        return graph.apply(op, &[a, b], width);
    }
    let (sharp, side) =
        if op == Op::SmoothMin { (graph.min(a, b), -0.25) } else { (graph.max(a, b), 0.25) };
    if width.as_constant().is_some_and(|width| width <= MIN_WIDTH) {
        return sharp;
    }
    let width = graph.max(width, Term::constant(MIN_WIDTH));
    let apart = graph.sub(a, b);
    let gap = slab(graph, apart, width);
    let gap = graph.min(gap, Term::constant(0.0));
    let square = graph.mul(gap, gap);
    let fillet = graph.div(square, width);
    let fillet = graph.scale(fillet, side);
    graph.add(sharp, fillet)
}

/// How far a coordinate is outside ±`half`.
fn slab(graph: &mut Graph, coordinate: Term, half: Term) -> Term {
    let distance = graph.abs(coordinate);
    graph.sub(distance, half)
}

fn cone(graph: &mut Graph, of: &[Term]) -> Term {
    let (z, bottom, top, half) = (of[2], of[3], of[4], of[5]);
    let (growth, height) = (graph.sub(top, bottom), graph.scale(half, 2.0));
    let (flare, above) = (graph.div(growth, height), graph.add(z, half));
    let widening = graph.mul(flare, above);
    let (radius, distance) = (graph.add(bottom, widening), graph.length(&of[..2]));
    let (outside, slant) =
        (graph.sub(distance, radius), graph.length(&[flare, Term::constant(1.0)]));
    let sides = [graph.div(outside, slant), slab(graph, z, half), Term::FAR_INSIDE];
    graph.apply(Op::Corner, &sides, 0.0)
}
