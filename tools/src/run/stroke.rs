//! The fields of edits and of protected zones.

use anyhow::{bail, ensure};
use glam::{DQuat, EulerRot};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use speleo::spec::Spec;
use speleo::{Action, Brush, Edit, Effect, Piece, Volumes};

use super::Point;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Stroke {
    pub sphere: Option<Sphere>,
    #[serde(rename = "box")]
    pub cuboid: Option<Cuboid>,
    pub capsule: Option<Capsule>,
    pub cylinder: Option<Capsule>,
    pub stamp: Option<Stamp>,
    pub material: Option<String>,
    pub strength: Option<f64>,
    pub power: Option<f64>,
    pub loosen: Option<f64>,
    pub roughness: Option<Roughness>,
    pub plane: Option<Plane>,
    pub tag: Option<u64>,
    pub predict: Option<bool>,
    /// Only a `protect` has one.
    pub id: Option<u64>,
    pub wait: Option<bool>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Roughness {
    pub amplitude: f64,
    pub wavelength: f64,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Plane {
    pub at: Point,
    pub normal: Point,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Sphere {
    pub center: Point,
    pub radius: f64,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cuboid {
    pub center: Point,
    pub half_extents: Point,
    pub rotation: Option<Vec<f64>>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Capsule {
    pub from: Point,
    pub to: Point,
    pub radius: f64,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Stamp {
    pub shape: String,
    pub at: Point,
    pub rotation: Option<Vec<f64>>,
    pub scale: Option<f64>,
}

impl Stamp {
    fn brush(&self, spec: &Spec) -> anyhow::Result<Brush> {
        let mut stamp = speleo::Stamp::new(spec, &self.shape, self.at)?;
        stamp.rotation = quaternion(self.rotation.as_deref())?;
        stamp.scale = self.scale.unwrap_or(1.0);
        Ok(Brush::Stamp(stamp))
    }
}

impl Stroke {
    fn brush(&self, spec: &Spec) -> anyhow::Result<Brush> {
        let brushes = [
            self.sphere
                .as_ref()
                .map(|&Sphere { center, radius }| Ok(Brush::Sphere { center, radius })),
            self.cuboid.as_ref().map(|&Cuboid { center, half_extents, ref rotation }| {
                let rotation = quaternion(rotation.as_deref())?;
                Ok(Brush::Box { center, half_extents, rotation })
            }),
            self.capsule
                .as_ref()
                .map(|&Capsule { from, to, radius }| Ok(Brush::Capsule { from, to, radius })),
            self.cylinder
                .as_ref()
                .map(|&Capsule { from, to, radius }| Ok(Brush::Cylinder { from, to, radius })),
            self.stamp.as_ref().map(|stamp| stamp.brush(spec)),
        ];
        let mut given = brushes.into_iter().flatten();
        match (given.next(), given.next()) {
            (Some(brush), None) => brush,
            _ => bail!(
                "an edit needs exactly one of `sphere`, `box`, `capsule`, `cylinder` and `stamp`"
            ),
        }
    }

    /// For a `protect`.
    pub fn to_zone(&self, spec: &Spec) -> anyhow::Result<(u64, Brush)> {
        let Some(id) = self.id else { bail!("missing field `id`") };
        let (brush, bare) = (self.brush(spec)?, Self { id: None, ..self.clone() });
        let has_more =
            bare.to_edit(Action::Carve, spec)? != Edit::carve(brush) || self.predict.is_some();
        ensure!(
            !has_more,
            "`protect` takes an `id`, a brush and `wait`, and none of an edit's options"
        );
        Ok((id, brush))
    }

    pub fn to_edit(&self, action: Action, spec: &Spec) -> anyhow::Result<Edit> {
        ensure!(self.id.is_none(), "an edit has no `id`; did you mean `tag`?");
        let mut edit = Edit::carve(self.brush(spec)?);
        (edit.action, edit.tag) = (action, self.tag);
        edit.roughness = self
            .roughness
            .map(|Roughness { amplitude, wavelength }| speleo::Roughness { amplitude, wavelength });
        edit.plane = self.plane.map(|Plane { at, normal }| speleo::Plane { at, normal });
        edit.material = self.material.as_deref().map(Into::into);
        (edit.strength, edit.power, edit.loosen) =
            (self.strength.unwrap_or(1.0), self.power, self.loosen);
        Ok(edit)
    }
}

fn quaternion(rotation: Option<&[f64]>) -> anyhow::Result<[f32; 4]> {
    let turn = match *rotation.unwrap_or(&[0.0; 3]) {
        [x, y, z] => {
            DQuat::from_euler(EulerRot::ZYX, z.to_radians(), y.to_radians(), x.to_radians())
        }
        [x, y, z, w] => DQuat::from_xyzw(x, y, z, w),
        _ => bail!("`rotation` must be degrees about X, Y and Z, or a quaternion's X, Y, Z and W"),
    };
    Ok(turn.as_quat().into())
}

pub fn effect_json(
    Effect { sequence, volume, removed, added, pieces, clipped, .. }: &Effect,
) -> Value {
    json!({
        "sequence": sequence, "clipped": clipped,
        "volume": volumes_json(volume), "removed": volumes_json(removed), "added": volumes_json(added),
        "pieces": pieces.iter().map(|piece| piece_json(piece)).collect::<Value>(),
    })
}

pub fn volumes_json(volumes: &Volumes) -> Value {
    volumes.iter().map(|(rock, volume)| (&**rock, *volume)).collect()
}

pub fn piece_json(piece: &Piece) -> Value {
    json!({
        "volume": piece.volume, "removed": volumes_json(&piece.removed),
        "center_of_mass": piece.center_of_mass, "origin": piece.origin,
        "positions": piece.vertices.iter().map(|vertex| vertex.position.map(f64::from)).collect::<Vec<_>>(),
        "indices": piece.indices,
    })
}
