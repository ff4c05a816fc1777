//! Compiles a definition's shapes and formulas.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{FeatureAction, FeatureDef, ShapeDef, WorldDef};
use crate::density::formula::{Compiler, Formula, FormulaError, Solid, Source, is_built_in};
use crate::density::solid::{DistanceGrid, Samples};
use crate::lattice::grid::Scale;
use crate::schema::reflect::{Slot, walk_stored};
use crate::schema::{Faults, Length};

/// The most shapes from meshes in a world. Each takes up to 4 MiB.
pub const MAX_MESH_SHAPES: usize = 32;
/// A scattered copy reaches at most so many of its grid's cells from its origin.
const MAX_CELLS: f64 = 4.0;

#[derive(Debug, Default)]
pub(super) struct Formulas {
    /// Each `air` and `where`, by its text.
    pub by_text: BTreeMap<String, Arc<Formula>>,
    pub solids: BTreeMap<String, Solid>,
}

impl Formulas {
    /// Meaningless if it adds a fault.
    pub fn compile(def: &mut WorldDef, faults: &mut Faults) -> Self {
        let (texts, mut formulas, sound) = (texts_in(def), Self::default(), faults.found.len());
        let sources = sources(def, faults);
        if faults.found.len() > sound {
            return formulas;
        }
        // A voxel size that is out of range has a fault of its own.
        let scale = Scale::new(def.voxel_size.metres().clamp(0.125, 1.0));
        let mut compiler = Compiler::new(sources, def.seed, scale);
        for (name, shape) in &def.shapes {
            match (compiler.solid(name), &shape.formula) {
                (Ok(solid), _) => _ = formulas.solids.insert(name.clone(), solid),
                (Err(error), Some(text)) => {
                    add(faults, &format!("shapes.{name}.formula"), text, error)
                }
                (Err(error), None) => faults.add(format!("shapes.{name}"), error.problem),
            }
            if compiler.is_full() {
                break;
            }
        }
        // A shape's fault would only be repeated wherever it is called.
        if faults.found.len() > sound {
            return formulas;
        }
        for (path, text) in texts {
            if !formulas.by_text.contains_key(&text) && !compiler.is_full() {
                match compiler.formula(&text) {
                    Ok(formula) => _ = formulas.by_text.insert(text, Arc::new(formula)),
                    Err(error) => add(faults, &path, &text, error),
                }
            }
        }
        for (index, stratum) in def.strata.iter().enumerate() {
            let key = format!("strata[{index}].features");
            faults.each(&key, &stratum.features, |it, faults| formulas.check_scatter(it, faults));
        }
        formulas
    }

    /// Too many copies would reach one point.
    fn check_scatter(&self, feature: &FeatureDef, faults: &mut Faults) {
        let shape = feature.shape.as_ref().filter(|_| feature.action != FeatureAction::Prop);
        let extent = shape.and_then(|name| self.solids.get(name)?.extent);
        let Some((scatter, extent)) = feature.scatter.as_ref().zip(extent) else { return };
        let reach = extent.radius() * feature.greatest_scale();
        if extent.is_endless() {
            let problem = "has no end, so it cannot be scattered; close it with `max(…, box(…))`";
            faults.add("shape", problem);
        } else if reach > MAX_CELLS * scatter.spacing.metres() {
            let least = (reach / MAX_CELLS).ceil();
            let problem = format!("must be at least {least}, since a copy may reach {reach:.0} m");
            faults.add("scatter.spacing", problem);
        }
    }
}

/// Every formula outside `shapes`, with its path.
fn texts_in(def: &mut WorldDef) -> Vec<(String, String)> {
    let mut texts = Vec::new();
    let mut take = |root: &str, path: &str, slot: Slot<'_>| match slot {
        Slot::Text(text) if path.ends_with("].where") || path.ends_with("].params.air") => {
            texts.push((format!("{root}{path}"), text.clone()));
        }
        _ => {}
    };
    walk_stored(&mut def.biomes, &mut |path, _, slot| take("biomes.", path, slot));
    walk_stored(&mut def.strata, &mut |path, _, slot| take("strata", path, slot));
    texts
}

fn sources<'a>(def: &'a WorldDef, faults: &mut Faults) -> BTreeMap<&'a str, Source<'a>> {
    let mut sources = BTreeMap::new();
    let meshes = def.shapes.values().filter(|shape| shape.samples.is_some()).count();
    if meshes > MAX_MESH_SHAPES {
        faults.add("shapes", format!("has {meshes} meshes; the limit is {MAX_MESH_SHAPES}"));
        return sources;
    }
    for (name, shape) in &def.shapes {
        faults.under(&format!("shapes.{name}"), |faults| {
            shape.check(faults);
            if is_built_in(name) {
                faults.add("", "has the name of a function; choose another");
            }
            sources.extend(source(shape, faults).map(|source| (name.as_str(), source)));
        });
    }
    sources
}

fn source<'a>(shape: &'a ShapeDef, faults: &mut Faults) -> Option<Source<'a>> {
    if let Some(tunnel) = &shape.tunnel {
        let points = tunnel.points.iter().map(|point| point.map(Length::metres).into());
        return Some(Source::Tunnel(points.collect(), tunnel.radius.metres()));
    }
    if let Some(text) = &shape.samples {
        let samples = Samples::from_text(text);
        if samples.is_none() {
            faults.add("samples", "is damaged; name the file again with `mesh`");
        }
        return Some(Source::Mesh(Arc::new(DistanceGrid::new(samples?))));
    }
    shape.formula.as_deref().map(Source::Formula)
}

fn add(faults: &mut Faults, path: &str, text: &str, error: FormulaError) {
    let before = &text[..error.offset];
    let line = 1 + before.matches('\n').count();
    let column = 1 + before.rsplit('\n').next().unwrap_or("").chars().count();
    faults.add_within(path, [line, column], error.problem);
}
