//! The keys of shapes and features that can have no effect as written.

use super::list::{SetKeys, Warnings};
use crate::generate::spec::{FeatureAction, FeatureDef, Spec, StratumDef};

pub(super) fn check_shapes(spec: &Spec, warnings: &mut Warnings) {
    for (name, shape) in &spec.def().shapes {
        warnings.under(&format!("shapes.{name}"), |warnings| {
            if spec.solid(name).is_some_and(|solid| solid.extent.is_none()) {
                warnings.add("", "has no inside: its formula is nowhere negative");
            }
            warnings.unused(&SetKeys::of(shape), &["mesh_scale"], "without a `mesh`");
        });
    }
}

pub(super) fn check_features(spec: &Spec, stratum: &StratumDef, warnings: &mut Warnings) {
    warnings.each("features", &stratum.features, |def, warnings| {
        let plain = FeatureDef::default();
        let is_prop = def.action == FeatureAction::Prop;
        let (shapes_rock, has_rock) = match def.action {
            FeatureAction::Carve => (true, false),
            FeatureAction::Fill => (true, true),
            FeatureAction::Paint => (false, true),
            FeatureAction::Flood | FeatureAction::Prop => (false, false),
        };
        let is_lake = def.action == FeatureAction::Flood;
        for (key, is_set, is_used) in [
            ("shape", def.shape.is_some(), !is_prop),
            ("blend", def.blend != plain.blend, shapes_rock),
            ("rock", def.rock.is_some(), has_rock),
            ("material", def.material.is_some(), is_lake),
            ("color", def.color != plain.color, is_lake),
            ("asset", def.asset.is_some(), is_prop),
            ("view_radius", def.view_radius != plain.view_radius, is_prop),
        ] {
            if is_set && !is_used {
                warnings.add(
                    key,
                    &format!("has no effect while `action` is \"{}\"", def.action.name()),
                );
            }
        }
        if def.scatter.as_ref().is_some_and(|scatter| scatter.probability == 0.0) {
            warnings.add("", "never appears: its `scatter.probability` is 0");
        }
        check_size(spec, stratum, def, warnings);
    });
}

/// A mesh in the wrong unit is the usual cause.
fn check_size(spec: &Spec, stratum: &StratumDef, def: &FeatureDef, warnings: &mut Warnings) {
    let mesh = def.shape.as_ref().filter(|&name| spec.def().shapes[name].samples.is_some());
    let Some(extent) = mesh.and_then(|name| spec.solid(name)?.extent) else { return };
    let (size, room) = ((extent.max - extent.min) * def.scale, stratum.height.metres());
    let hint =
        "if its file is not in metres, set the shape's `mesh_scale`, to 0.01 for centimetres";
    if size.z > room {
        warnings.add("shape", &format!("is {:.0} m tall in a stratum of {room}; {hint}", size.z));
    } else if size.max_element() < spec.scale().voxel_size() {
        warnings.add("shape", &format!("is smaller than a voxel; {hint}"));
    }
}
