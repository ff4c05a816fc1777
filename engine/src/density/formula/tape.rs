//! A compiled formula: steps that read and write a few registers.

use std::sync::Arc;

use super::noise::Octave;
use super::placement::Plane;
use crate::density::region::LaneSet;
use crate::density::solid::DistanceGrid;

/// What a step makes of its inputs `a`, `b` and `c`, and of its `factor`, `addend` and `item`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    /// `addend`
    Constant,
    /// A plane.
    Linear,
    /// A plane, less any whole number. It only ever feeds `Offset` or `Zigzag`.
    Phase,
    /// An octave.
    Noise,
    /// `a * factor + addend`
    Scale,
    /// `a`, within ±`factor`
    Clamp,
    /// `|a| + addend`
    Abs,
    Inverse,
    Sqrt,
    Square,
    /// `a`, less the nearest whole number
    Offset,
    /// The size of that offset.
    Zigzag,
    /// Of `a` turns, from 0 to 0.5.
    Cosine,
    /// `a + b * factor`
    Add,
    Mul,
    Min,
    Max,
    /// Blended over `factor`.
    SmoothMin,
    SmoothMax,
    Atan2,
    /// The length of the inputs, plus `addend`.
    Length2,
    Length3,
    /// The distance to a box, from those outside three of its sides.
    Corner,
    /// A mesh's distance at a point.
    Grid,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub op: Op,
    pub arity: u8,
    pub inputs: [u16; 3],
    pub output: u16,
    /// The number of its plane, octave or grid.
    pub item: u16,
    pub factor: f32,
    pub addend: f32,
}

impl Step {
    pub fn new(op: Op, given: &[u16], factor: f64, addend: f64) -> Self {
        let mut inputs = [0; 3];
        inputs[..given.len()].copy_from_slice(given);
        let (factor, addend) = (factor as f32, addend as f32);
        Self { op, arity: given.len() as u8, inputs, output: 0, item: 0, factor, addend }
    }

    pub fn inputs(&self) -> &[u16] {
        &self.inputs[..self.arity.into()]
    }
}

/// One step of a tape, as the blocks of a group need it. Each set has a bit for each block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub step: u16,
    pub lanes: LaneSet,
    /// Where its result is just its first input, and where just its second.
    pub only: [LaneSet; 2],
}

impl Need {
    /// The input that is the whole result in a lane, if one is.
    #[inline(always)]
    pub fn winner(&self, lane: usize) -> Option<usize> {
        let [first, second] = self.only;
        ((first | second) >> lane & 1 != 0).then_some((second >> lane & 1) as usize)
    }
}

#[derive(Debug)]
pub(crate) struct Formula {
    /// The last gives the result.
    pub(super) steps: Vec<Step>,
    /// Every step, for every block.
    pub(super) whole: Vec<Need>,
    pub(super) registers: usize,
    pub(super) planes: Vec<Plane>,
    pub(super) octaves: Vec<Octave>,
    pub(super) grids: Vec<Arc<DistanceGrid>>,
}

impl Formula {
    /// The inputs of `graph` are earlier steps of it. Those that its last does not use are dropped.
    pub(super) fn new(
        graph: &[Step],
        planes: Vec<Plane>,
        octaves: Vec<Octave>,
        grids: Vec<Arc<DistanceGrid>>,
    ) -> Self {
        let order = depth_first(graph);
        let mut uses = vec![0; graph.len()];
        for &input in order.iter().flat_map(|&number| graph[number].inputs()) {
            uses[usize::from(input)] += 1;
        }
        let (mut homes, mut free, mut registers) = (vec![0; graph.len()], Vec::new(), 0);
        let steps = order.iter().map(|&number| {
            let mut step = graph[number];
            for input in &mut step.inputs[..step.arity.into()] {
                let source = usize::from(*input);
                uses[source] -= 1;
                *input = homes[source];
                free.extend((uses[source] == 0).then_some(*input));
            }
            step.output = free.pop().unwrap_or(registers);
            registers = registers.max(step.output + 1);
            homes[number] = step.output;
            step
        });
        let steps: Vec<_> = steps.collect();
        let whole = (0..steps.len() as u16).map(|step| Need { step, lanes: !0, only: [0; 2] });
        Self { whole: whole.collect(), steps, registers: registers.into(), planes, octaves, grids }
    }

    /// The register that ends with the result.
    pub(super) fn result(&self) -> usize {
        self.steps[self.steps.len() - 1].output.into()
    }
}

/// Each step comes just before its first use, so that few results wait at once.
fn depth_first(graph: &[Step]) -> Vec<usize> {
    let (mut order, mut is_listed) = (Vec::new(), vec![false; graph.len()]);
    let mut open = vec![graph.len() - 1];
    while let Some(&number) = open.last() {
        let mut inputs = graph[number].inputs().iter().map(|&input| usize::from(input));
        match inputs.find(|&input| !is_listed[input]) {
            Some(input) => open.push(input),
            None => {
                is_listed[number] = true;
                order.extend(open.pop());
            }
        }
    }
    order
}
