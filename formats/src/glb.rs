//! Binary glTF. The JSON is written directly, since a tile's translation needs all of an `f64`.

use std::f64::consts::FRAC_1_SQRT_2;
use std::fmt::Display;
use std::io::{self, Write};
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use serde_json::json;
use speleo_engine::{Mesh, Prop, TileCoord, Vertex};

/// The format counts its bytes in 32 bits.
pub const MAX_GLB_BYTES: usize = u32::MAX as usize;

const UNSIGNED_BYTE: u32 = 5121;
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// A level rectangle of water.
#[derive(Clone, Copy, Debug)]
pub struct WaterSheet {
    /// Its stratum's slot.
    pub slot: usize,
    /// Its lowest corner, in metres.
    pub origin: [f64; 3],
    /// Its size along X and Y, in metres.
    pub size: [f64; 2],
}

/// A mesh as a file stores it. Convert each one while it is still in the cache.
pub struct GlbMesh {
    tile: TileCoord,
    origin: [f64; 3],
    bounds: [[f32; 3]; 2],
    vertices: Vec<StoredVertex>,
    indices: Vec<u32>,
    first_sky_index: usize,
}

impl GlbMesh {
    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }
}

impl From<&Mesh> for GlbMesh {
    fn from(mesh: &Mesh) -> Self {
        Self {
            tile: mesh.tile(),
            origin: mesh.origin(),
            bounds: mesh.bounds(),
            vertices: mesh.vertices().iter().map(StoredVertex::from).collect(),
            indices: mesh.indices().to_vec(),
            first_sky_index: mesh.ground_and_sky().0.len(),
        }
    }
}

/// What a file holds.
#[derive(Clone, Copy, Default)]
pub struct Scene<'a> {
    /// Each becomes a node named `tile L x y z`.
    pub meshes: &'a [GlbMesh],
    /// Each becomes an empty node named `prop KIND ID`.
    pub props: &'a [Prop],
    /// Each becomes a node named `water SLOT`.
    pub water: &'a [WaterSheet],
}

/// glTF allows only floats for normals.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredVertex {
    position: [f32; 3],
    normal: [f32; 3],
    material: [u8; 4],
    rock: [u8; 4],
}

impl From<&Vertex> for StoredVertex {
    fn from(vertex: &Vertex) -> Self {
        Self {
            position: vertex.position,
            normal: vertex.unit_normal(),
            material: [
                vertex.palette,
                vertex.slope,
                vertex.neighbor_weight,
                vertex.neighbor_palette,
            ],
            rock: [vertex.rock, vertex.stratum, 0, 0],
        }
    }
}

const QUAD: [u32; 6] = [0, 1, 3, 0, 3, 2];

impl WaterSheet {
    fn corners(&self) -> [StoredVertex; 4] {
        [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|[x, y]| StoredVertex {
            position: [(x * self.size[0]) as f32, (y * self.size[1]) as f32, 0.0],
            normal: [0.0, 0.0, 1.0],
            ..Zeroable::zeroed()
        })
    }
}

/// The items of one of the document's arrays, kept as text.
#[derive(Default)]
struct List {
    text: Vec<u8>,
    count: usize,
}

impl List {
    /// Returns the item's index.
    fn push(&mut self, item: impl Display) -> usize {
        self.text.extend((self.count > 0).then_some(b','));
        write!(self.text, "{item}").expect("a vector takes any bytes");
        self.count += 1;
        self.count - 1
    }
}

#[derive(Default)]
struct Document {
    nodes: List,
    meshes: List,
    accessors: List,
    views: List,
    /// The length of the binary chunk.
    bytes: usize,
}

/// Writes a scene under a root node that turns Z up into Y up.
pub fn write_glb(
    out: &mut impl Write,
    Scene { meshes, props, water }: Scene<'_>,
) -> io::Result<()> {
    let mut document = Document::default();
    for mesh in meshes {
        let index = document.add_mesh(mesh.vertices.len(), mesh.bounds, mesh.indices.len());
        let extras = match mesh.first_sky_index {
            first if first < mesh.indices.len() => {
                format!(r#","extras":{{"first_sky_index":{first}}}"#)
            }
            _ => String::new(),
        };
        let (name, origin) = (mesh.tile, mesh.origin);
        document.nodes.push(format_args!(
            r#"{{"name":"{name}","mesh":{index},"translation":{origin:?}{extras}}}"#
        ));
    }
    for sheet in water {
        let index =
            document.add_mesh(4, [0, 3].map(|corner| sheet.corners()[corner].position), QUAD.len());
        document.nodes.push(json!({"name": format!("water {}", sheet.slot), "mesh": index, "translation": sheet.origin}));
    }
    for prop in props {
        document.nodes.push(json!({
            "name": format!("prop {} {}", prop.kind, prop.id),
            "translation": prop.position,
            "rotation": prop.rotation,
            "scale": ([prop.scale; 3]),
            "extras": {"id": prop.id.to_string(), "kind": *prop.kind},
        }));
    }
    let binary = document.bytes;
    let text = document.into_json()?;

    let total = 20 + text.len() + if binary > 0 { 8 + binary } else { 0 };
    if total > MAX_GLB_BYTES {
        return Err(io::Error::other("a GLB file cannot be larger than 4 GiB"));
    }
    let word = |number: usize| (number as u32).to_le_bytes();
    out.write_all([*b"glTF", word(2), word(total), word(text.len()), *b"JSON"].as_flattened())?;
    out.write_all(&text)?;
    if binary > 0 {
        out.write_all([word(binary), *b"BIN\0"].as_flattened())?;
    }
    for mesh in meshes {
        out.write_all(bytemuck::cast_slice(&mesh.vertices))?;
        out.write_all(bytemuck::cast_slice(&mesh.indices))?;
    }
    for sheet in water {
        out.write_all(&[bytemuck::bytes_of(&sheet.corners()), bytemuck::bytes_of(&QUAD)].concat())?;
    }
    Ok(())
}

impl Document {
    /// Describes vertices and then indices in the binary chunk, and returns the mesh's index.
    fn add_mesh(&mut self, count: usize, bounds: [[f32; 3]; 2], indices: usize) -> usize {
        let stride = size_of::<StoredVertex>();
        let view = self.add_view(
            count * stride,
            format_args!(r#""target":{ARRAY_BUFFER},"byteStride":{stride}"#),
        );
        let [min, max] = bounds.map(|corner| corner.map(f64::from));
        let [position, normal, material, rock] = [
    (offset_of!(StoredVertex, position), FLOAT, "VEC3", &*format!(r#","min":{min:?},"max":{max:?}"#)),
    (offset_of!(StoredVertex, normal), FLOAT, "VEC3", ""),
    (offset_of!(StoredVertex, material), UNSIGNED_BYTE, "VEC4", ""),
    (offset_of!(StoredVertex, rock), UNSIGNED_BYTE, "VEC2", ""),
].map(|(offset, component, kind, more)| {
    self.accessors.push(format_args!(
        r#"{{"bufferView":{view},"byteOffset":{offset},"componentType":{component},"count":{count},"type":"{kind}"{more}}}"#
    ))
});
        let view = self.add_view(
            indices * size_of::<u32>(),
            format_args!(r#""target":{ELEMENT_ARRAY_BUFFER}"#),
        );
        let indices = self.accessors.push(format_args!(
    r#"{{"bufferView":{view},"componentType":{UNSIGNED_INT},"count":{indices},"type":"SCALAR"}}"#
));
        self.meshes.push(format_args!(
    r#"{{"primitives":[{{"attributes":{{"POSITION":{position},"NORMAL":{normal},"_MATERIAL":{material},"_ROCK":{rock}}},"indices":{indices}}}]}}"#
))
    }

    fn add_view(&mut self, length: usize, fields: impl Display) -> usize {
        let offset = self.bytes;
        self.bytes += length;
        self.views.push(format_args!(
            r#"{{{fields},"buffer":0,"byteOffset":{offset},"byteLength":{length}}}"#
        ))
    }

    /// Padded to a multiple of four bytes. The format forbids empty arrays.
    fn into_json(mut self) -> io::Result<Vec<u8>> {
        let mut root = json!({"name": "world", "rotation": [-FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2]});
        if self.nodes.count > 0 {
            root["children"] = (0..self.nodes.count).collect();
        }
        let (mut scenes, mut buffers) = (List::default(), List::default());
        scenes.push(json!({"nodes": [self.nodes.push(root)]}));
        if self.bytes > 0 {
            buffers.push(json!({"byteLength": self.bytes}));
        }

        let mut text = br#"{"asset":{"version":"2.0","generator":"Speleo"},"scene":0"#.to_vec();
        let names = ["scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers"];
        let lists = [scenes, self.nodes, self.meshes, self.accessors, self.views, buffers];
        for (name, list) in names.iter().zip(lists).filter(|(_, list)| list.count > 0) {
            write!(text, ",\"{name}\":[")?;
            text.extend(list.text);
            text.push(b']');
        }
        text.push(b'}');
        text.resize(text.len().next_multiple_of(4), b' ');
        Ok(text)
    }
}
