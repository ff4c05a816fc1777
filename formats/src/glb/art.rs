//! What a GLB for artists' tools has beyond one for games: vertex colours, named materials and lights.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::io::{self, Write};
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use serde_json::{Value, json};
use speleo_engine::spec::Color;
use speleo_engine::{Mesh, Prop, Vertex};

use super::{FLOAT, GlbWriter, List, check_size};

/// Candelas for each unit of an orb's `intensity` and each square metre of its `falloff`. A unit then
/// lights a white surface at a quarter of the falloff as a sun of 1 W/m² does.
const CANDELAS: f64 = 683.0 / (16.0 * PI);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ColoredVertex {
    position: [f32; 3],
    normal: [f32; 3],
    color: [f32; 3],
}

#[derive(Default)]
pub(super) struct Art {
    pub materials: List,
    pub lights: List,
    /// Each material's index, by its text.
    indices: BTreeMap<String, usize>,
}

impl Art {
    /// Colours over 1 glow, as lava does.
    pub fn liquid(&mut self, name: &str, color: Color) -> usize {
        let (base, peak) = (color.map(|part| part.min(1.0)), color[0].max(color[1]).max(color[2]));
        let glow = [0, 1, 2].map(|part| if peak > 1.0 { color[part] / peak } else { 0.0 });
        self.material(json!({
            "name": name, "emissiveFactor": glow, "doubleSided": true,
            "alphaMode": if base[3] < 1.0 { "BLEND" } else { "OPAQUE" },
            "pbrMetallicRoughness": {"baseColorFactor": base, "metallicFactor": 0, "roughnessFactor": 0.1},
        }))
    }

    /// White, since the vertices have the colour.
    fn rock(&mut self, name: &str) -> usize {
        self.material(json!({"name": name, "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}))
    }

    fn material(&mut self, material: Value) -> usize {
        *self.indices.entry(material.to_string()).or_insert_with(|| self.materials.push(material))
    }
}

impl GlbWriter {
    /// Adds a node named `tile L x y z`, with `COLOR_0` and a primitive for each material. A triangle
    /// takes the material of most of its vertices, and `sky` names that of the sky's.
    pub fn add_art_mesh<'a>(
        &mut self,
        mesh: &Mesh,
        color: impl Fn(&Vertex) -> [f32; 3],
        ground: impl Fn(&Vertex) -> &'a str,
        sky: impl Fn(&Vertex) -> &'a str,
    ) -> io::Result<()> {
        let colored = mesh.vertices().iter().map(|vertex| ColoredVertex {
            position: vertex.position,
            normal: vertex.unit_normal(),
            color: color(vertex).map(|part| part.min(1.0)),
        });
        let vertices: Vec<_> = colored.collect();
        let mut parts = BTreeMap::<&str, Vec<u32>>::new();
        let (ground_indices, sky_indices) = mesh.ground_and_sky();
        for (indices, name) in
            [(ground_indices, &ground as &dyn Fn(&Vertex) -> &'a str), (sky_indices, &sky)]
        {
            for triangle in indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| name(&mesh.vertices()[index as usize]));
                parts.entry(if b == c { b } else { a }).or_default().extend(triangle);
            }
        }

        let document = &mut self.document;
        let view = document.add_vertices::<ColoredVertex>(vertices.len());
        let accessor = |offset: usize| json!({"bufferView": view, "byteOffset": offset, "count": vertices.len(), "componentType": FLOAT, "type": "VEC3"});
        let mut position = accessor(offset_of!(ColoredVertex, position));
        [position["min"], position["max"]] =
            mesh.bounds().map(|corner| json!(corner.map(f64::from)));
        let attributes = json!({
            "POSITION": document.accessors.push(position),
            "NORMAL": document.accessors.push(accessor(offset_of!(ColoredVertex, normal))),
            "COLOR_0": document.accessors.push(accessor(offset_of!(ColoredVertex, color))),
        });
        let primitives = parts.iter().map(|(name, indices)| {
            json!({"attributes": attributes, "indices": document.add_indices(indices.len()), "material": document.art.rock(name)})
        });
        let primitives: Value = primitives.collect();
        let index = document.meshes.push(json!({"primitives": primitives}));
        document.nodes.push(
            json!({"name": mesh.tile().to_string(), "mesh": index, "translation": mesh.origin()}),
        );

        check_size(document.bytes)?;
        self.spool.write_all(bytemuck::cast_slice(&vertices))?;
        parts.values().try_for_each(|indices| self.spool.write_all(bytemuck::cast_slice(indices)))
    }

    /// Adds a point light named `light KIND ID`, if the prop has an orb.
    pub fn add_light(&mut self, prop: &Prop) {
        let Some(orb) = &prop.orb else { return };
        let (range, peak) =
            (orb.falloff.metres(), orb.color[..3].iter().copied().fold(1.0, f64::max));
        let light = self.document.art.lights.push(json!({
            "type": "point", "range": range, "color": ([0, 1, 2].map(|part| orb.color[part] / peak)),
            "intensity": CANDELAS * orb.intensity * peak * range * range,
        }));
        self.document.nodes.push(json!({
            "name": format!("light {} {}", prop.kind, prop.id), "translation": prop.position,
            "extensions": {"KHR_lights_punctual": {"light": light}},
        }));
    }
}
