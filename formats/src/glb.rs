//! Binary glTF. The JSON is written directly, since a tile's translation needs all of an `f64`.

use std::f64::consts::FRAC_1_SQRT_2;
use std::io::{self, Write};
use std::mem::offset_of;

use serde_json::{Value, json};
use speleo_engine::{Mesh, Prop, Vertex};

/// The format counts its bytes in 32 bits.
pub const MAX_GLB_BYTES: usize = u32::MAX as usize;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The items of one of the document's arrays, kept as text.
#[derive(Default)]
struct List {
    text: Vec<u8>,
    count: usize,
}

impl List {
    /// Returns the item's index.
    fn push(&mut self, item: &Value) -> usize {
        self.text.extend((self.count > 0).then_some(b','));
        serde_json::to_writer(&mut self.text, item).expect("a vector takes any bytes");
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

/// Writes each mesh as a node named `tile L x y z`, and each prop as an empty node named
/// `prop KIND ID`, under a root that turns Z up into Y up.
pub fn write_glb(out: &mut impl Write, meshes: &[&Mesh], props: &[&Prop]) -> io::Result<()> {
    let mut document = Document::default();
    meshes.iter().for_each(|mesh| document.add_mesh(mesh));
    for prop in props {
        document.nodes.push(&json!({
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
        out.write_all(bytemuck::cast_slice(mesh.vertices()))?;
        out.write_all(bytemuck::cast_slice(mesh.indices()))?;
    }
    Ok(())
}

impl Document {
    fn add_mesh(&mut self, mesh: &Mesh) {
        let (vertices, indices) = (mesh.vertices(), mesh.indices());
        let (mut min, mut max) = ([f32::MAX; 3], [f32::MIN; 3]);
        for vertex in vertices {
            min = [0, 1, 2].map(|axis| min[axis].min(vertex.position[axis]));
            max = [0, 1, 2].map(|axis| max[axis].max(vertex.position[axis]));
        }
        let stride = json!({"target": ARRAY_BUFFER, "byteStride": size_of::<Vertex>()});
        let view = self.add_view(size_of_val(vertices), stride);
        let vectors = |offset: usize| {
            json!({
                "bufferView": view, "byteOffset": offset, "componentType": FLOAT,
                "count": vertices.len(), "type": "VEC3",
            })
        };
        let mut position = vectors(offset_of!(Vertex, position));
        (position["min"], position["max"]) = (json!(min), json!(max));
        let attributes = json!({
            "POSITION": self.accessors.push(&position),
            "NORMAL": self.accessors.push(&vectors(offset_of!(Vertex, normal))),
        });

        let view = self.add_view(size_of_val(indices), json!({"target": ELEMENT_ARRAY_BUFFER}));
        let indices = self.accessors.push(&json!({
            "bufferView": view, "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR",
        }));
        let index = self
            .meshes
            .push(&json!({"primitives": [{"attributes": attributes, "indices": indices}]}));
        self.nodes.push(
            &json!({"name": mesh.tile().to_string(), "mesh": index, "translation": mesh.origin()}),
        );
    }

    fn add_view(&mut self, length: usize, mut view: Value) -> usize {
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (json!(0), json!(self.bytes), json!(length));
        self.bytes += length;
        self.views.push(&view)
    }

    /// Padded to a multiple of four bytes. The format forbids empty arrays.
    fn into_json(mut self) -> io::Result<Vec<u8>> {
        let mut root = json!({"name": "world", "rotation": [-FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2]});
        if self.nodes.count > 0 {
            root["children"] = (0..self.nodes.count).collect();
        }
        let (mut scenes, mut buffers) = (List::default(), List::default());
        scenes.push(&json!({"nodes": [self.nodes.push(&root)]}));
        if self.bytes > 0 {
            buffers.push(&json!({"byteLength": self.bytes}));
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
