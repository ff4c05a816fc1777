//! A box around a shape, proved from its formula.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, IVec3};

use super::graph::{Graph, Term};
use super::placement::{Placement, Spans};
use super::tape::{Formula, Op};
use crate::density::region::Region;
use crate::lattice::extent::Extent;
use crate::lattice::simd::{Bounds, InstructionSet, bits, kernel};

/// The search cuts cubes in 27, down to this many metres. The first holds the whole world.
const UNIT: f64 = 1.0 / 9.0;
const FIRST_EDGE: i32 = 3i32.pow(18);
/// A side is found once it is this near, as a share of its distance from the origin.
const TOLERANCE: f64 = 0.02;
/// The most cubes that are cut for one side. The side is then further out than it need be.
const MAX_CUTS: usize = 1024;
/// Stands for a side that is not there, in metres.
const ENDLESS: f64 = 1e10;

/// Its first corner and its edge, in units.
type Cube = ([i32; 3], i32);

impl Extent {
    /// `None` if the formula is nowhere negative.
    pub(super) fn of(formula: &Formula) -> Option<Self> {
        // Whatever is inside the shape is in one of these.
        let mut cubes = vec![([-FIRST_EDGE / 2; 3], FIRST_EDGE)];
        let mut extent = Self::default();
        for axis in 0..3 {
            extent.max[axis] = furthest(formula, &mut cubes, |(min, edge)| min[axis] + edge)?;
            extent.min[axis] = -furthest(formula, &mut cubes, |(min, _)| -min[axis])?;
        }
        Some(extent)
    }

    pub fn of_region(region: &Region) -> Self {
        let (min, max) = region.metres();
        Self { min, max }
    }

    /// Whether it lacks a side, at any scale that a shape can have.
    pub fn is_endless(self) -> bool {
        (self.max - self.min).max_element() >= ENDLESS / 200.0
    }

    /// A box in the world around it.
    pub fn placed(self, placement: &Placement) -> Self {
        let (to_world, mut placed) = (placement.to_world(), Self::default());
        for axis in 0..3 {
            let [from, to] = [self.min, self.max].map(|end| to_world.col(axis) * end[axis]);
            (placed.min, placed.max) = (placed.min + from.min(to), placed.max + from.max(to));
        }
        Self { min: placed.min + placement.origin, max: placed.max + placement.origin }
    }

    /// The formula of its own distance.
    pub(super) fn distance(self, graph: &mut Graph) -> Term {
        let sides = [0, 1, 2].map(|axis| {
            let (at, min, max) = (Graph::AXES[axis], self.min[axis], self.max[axis]);
            match (min > -ENDLESS, max < ENDLESS) {
                (true, true) => graph.abs(at.plus(-min.midpoint(max))).plus((min - max) / 2.0),
                (true, false) => graph.sub(Term::constant(min), at),
                (false, true) => at.plus(-max),
                (false, false) => Term::FAR_INSIDE,
            }
        });
        graph.apply(Op::Corner, &sides, 0.0)
    }
}

/// Cuts the cube that `reach` puts furthest, until that one is small.
fn furthest(formula: &Formula, cubes: &mut Vec<Cube>, reach: impl Fn(Cube) -> i32) -> Option<f64> {
    let ranked = |cube: Cube| (reach(cube), Reverse(cube.1), cube);
    let mut open: BinaryHeap<_> = cubes.drain(..).map(ranked).collect();
    for _ in 0..MAX_CUTS {
        let &(far, _, (min, edge)) = open.peek()?;
        if edge == 1 || f64::from(edge) <= TOLERANCE * f64::from(far.abs()) {
            break;
        }
        open.pop();
        open.extend(bits(parts_inside(formula, (min, edge))).map(|lane| {
            let part = IVec3::new(lane % 3, lane / 3 % 3, lane / 9);
            ranked(((IVec3::from(min) + part * (edge / 3)).into(), edge / 3))
        }));
    }
    let far = open.peek()?.0;
    cubes.extend(open.into_iter().map(|(_, _, cube)| cube));
    Some(if far >= FIRST_EDGE / 2 { ENDLESS } else { f64::from(far + 1) * UNIT })
}

/// A bit for each of a cube's 27 parts in which the formula may be negative, whatever its noise is.
fn parts_inside(formula: &Formula, (min, edge): Cube) -> u64 {
    let ends = |first: i32, part: i32| {
        [part, part + 1].map(|end| f64::from(first + end * (edge / 3)) * UNIT)
    };
    let axes = min.map(|first| [0, 1, 2].map(|part| ends(first, part)));
    let spans = Spans { placement: &Placement::at(DVec3::ZERO), axes };
    let mut registers = vec![Bounds::between(0.0, 0.0); formula.registers];
    let mut taken = Vec::with_capacity(formula.steps.len());
    kernel!(InstructionSet::baseline(), simd -> u64 => {
        let noise = |_| Bounds::between(-1.0, 1.0);
        formula.bound(simd, (&formula.whole, 0), &spans, &mut registers, &mut taken, noise);
        registers[formula.result()].low.lanes_below(simd, 0.0) & ((1 << 27) - 1)
    })
}
