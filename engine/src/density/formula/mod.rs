//! Formulas that designers write. A formula's value is about the distance in metres to a shape's
//! surface, and negative inside the shape.
//!
//! The text is parsed into a graph, which becomes a tape of register operations. The tape runs on a
//! block of points at a time. It also runs on bounds, which shows the side of each `min` and `max`
//! that cannot win in a block, and that side is then left out there.

mod bounds;
mod cursor;
mod extent;
mod functions;
mod graph;
mod lanes;
mod noise;
mod parse;
mod placement;
mod tape;
#[cfg(test)]
mod tests;
mod tokens;
mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use crate::density::solid::DistanceGrid;
use crate::lattice::dice::Dice;
use crate::lattice::extent::Extent;
use crate::lattice::grid::Scale;
pub(crate) use cursor::FormulaCursor;
pub(crate) use functions::is_built_in;
use graph::Graph;
use parse::Parser;
pub(crate) use placement::{Placement, rotation_of};
pub(crate) use tape::Formula;
pub(crate) use tokens::FormulaError;

/// The most operations in all of a world's formulas.
const MAX_WORLD_STEPS: usize = 1 << 16;
/// The most text that is read for a world, with a shape's counted at each call.
const MAX_WORLD_BYTES: usize = 4 << 20;

/// What a named shape is made from.
pub(crate) enum Source<'a> {
    Formula(&'a str),
    /// The points of its axis, and its radius, in metres.
    Tunnel(Vec<DVec3>, f64),
    Mesh(Arc<DistanceGrid>),
}

/// A named shape, ready to be placed.
#[derive(Debug)]
pub(crate) struct Solid {
    /// Outside the extent, it is at least the distance to that.
    pub formula: Arc<Formula>,
    /// `None` if it has no inside.
    pub extent: Option<Extent>,
}

/// Compiles the formulas of one world.
pub(crate) struct Compiler<'a> {
    shapes: BTreeMap<&'a str, Source<'a>>,
    dice: Dice,
    scale: Scale,
    steps: usize,
    bytes: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(shapes: BTreeMap<&'a str, Source<'a>>, seed: u64, scale: Scale) -> Self {
        Self { shapes, dice: Dice::new(seed).of("formula"), scale, steps: 0, bytes: 0 }
    }

    pub fn formula(&mut self, text: &str) -> Result<Formula, FormulaError> {
        let (mut graph, value) = self.graph(|parser| parser.formula(text, Graph::AXES))?;
        self.count(graph.finish(value))
    }

    /// `name` must be one of its shapes.
    pub fn solid(&mut self, name: &str) -> Result<Solid, FormulaError> {
        let (mut graph, value) = self.graph(|parser| parser.shape(name, Graph::AXES))?;
        let formula = self.count(graph.finish(value))?;
        let extent = match &self.shapes[name] {
            Source::Formula(_) => Extent::of(&formula),
            Source::Tunnel(points, radius) => Some(Extent::over(points).grown(*radius)),
            Source::Mesh(grid) => Some(Extent::over(&grid.corners().map(|end| end.as_dvec3()))),
        };
        let fence = extent.unwrap_or_default().distance(&mut graph);
        let value = graph.max(value, fence);
        Ok(Solid { formula: Arc::new(graph.finish(value)), extent })
    }

    /// Whether the world has passed a limit, so that no further formula can be compiled.
    pub fn is_full(&self) -> bool {
        self.steps > MAX_WORLD_STEPS || self.bytes > MAX_WORLD_BYTES
    }

    fn graph(
        &mut self,
        read: impl FnOnce(&mut Parser<'_>) -> Result<graph::Term, FormulaError>,
    ) -> Result<(Graph, graph::Term), FormulaError> {
        let mut parser = Parser::new(&self.shapes, Graph::new(self.dice, self.scale));
        let value = read(&mut parser);
        self.bytes += parser.bytes;
        Ok((parser.graph, value?))
    }

    fn count(&mut self, formula: Formula) -> Result<Formula, FormulaError> {
        self.steps += formula.steps.len();
        if self.is_full() {
            let mib = MAX_WORLD_BYTES >> 20;
            let problem = format!(
                "and the other formulas pass a world's limit of {MAX_WORLD_STEPS} operations or \
                 {mib} MiB of text, with each shape counted wherever it is used"
            );
            return Err(FormulaError { offset: 0, problem });
        }
        Ok(formula)
    }
}
