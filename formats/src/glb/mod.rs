//! Binary glTF. The JSON is written directly, since a tile's translation needs all of an `f64`.

mod art;

use std::f64::consts::FRAC_1_SQRT_2;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use serde_json::json;
use speleo_engine::spec::Color;
use speleo_engine::{Mesh, Prop, Vertex};

use crate::OutputFile;
use art::Art;

const UNSIGNED_BYTE: u32 = 5121;
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// A level sheet of water.
#[derive(Clone, Copy, Debug)]
pub struct WaterSheet<'a> {
    /// Its node's name.
    pub name: &'a str,
    /// Its Z, in metres.
    pub height: f64,
    /// The least and the greatest X and Y of each of its parts. There is at least one.
    pub rectangles: &'a [[[f64; 2]; 2]],
    /// The name and the colour of its material, if it is to have one.
    pub material: Option<(&'a str, Color)>,
}

/// glTF allows only floats for normals.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredVertex {
    position: [f32; 3],
    normal: [f32; 3],
    /// Two bytes for each of three sets of texture coordinates, padded as glTF demands. Importers
    /// drop or clamp custom attributes, and a vertex colour would tint the mesh.
    surface: [[u8; 4]; 3],
}

impl From<&Vertex> for StoredVertex {
    fn from(vertex: &Vertex) -> Self {
        Self {
            position: vertex.position,
            normal: vertex.unit_normal(),
            surface: [
                [vertex.rock, vertex.stratum, 0, 0],
                [vertex.palette, vertex.slope, 0, 0],
                [vertex.neighbor_weight, vertex.neighbor_palette, 0, 0],
            ],
        }
    }
}

const QUAD: [u32; 6] = [0, 1, 3, 0, 3, 2];

impl WaterSheet<'_> {
    /// From the first rectangle's lowest corner.
    fn corners(&self) -> impl Iterator<Item = StoredVertex> {
        let [origin, _] = self.rectangles[0];
        self.rectangles.iter().flat_map(move |ends| {
            [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| StoredVertex {
                position: [(ends[x][0] - origin[0]) as f32, (ends[y][1] - origin[1]) as f32, 0.0],
                normal: [0.0, 0.0, 1.0],
                ..Zeroable::zeroed()
            })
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
    art: Art,
    /// The length of the binary chunk.
    bytes: usize,
}

/// Writes a scene under a root node that turns Z up into Y up.
///
/// A file's index comes before its meshes, so they wait in a spool.
pub struct GlbWriter {
    document: Document,
    spool: File,
    stored: Vec<StoredVertex>,
}

impl GlbWriter {
    /// `spool` is from [`OutputFile::spool`].
    pub fn new(spool: File) -> Self {
        Self { document: Document::default(), spool, stored: Vec::new() }
    }

    /// Adds a node named `tile L x y z`.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> io::Result<()> {
        self.stored.clear();
        self.stored.extend(mesh.vertices().iter().map(StoredVertex::from));
        let index = self.add_stored(mesh.bounds(), mesh.indices(), None)?;
        let extras = match mesh.ground_and_sky() {
            (_, []) => String::new(),
            (ground, _) => format!(r#","extras":{{"first_sky_index":{}}}"#, ground.len()),
        };
        let (name, origin) = (mesh.tile(), mesh.origin());
        self.document.nodes.push(format_args!(
            r#"{{"name":"{name}","mesh":{index},"translation":{origin:?}{extras}}}"#
        ));
        Ok(())
    }

    /// Adds a node for it.
    pub fn add_water(&mut self, sheet: &WaterSheet<'_>) -> io::Result<()> {
        self.stored = sheet.corners().collect();
        let bounds = [f32::min, f32::max].map(|pick| {
            let positions = self.stored.iter().map(|vertex| vertex.position);
            positions.fold([0.0; 3], |end, at| [0, 1, 2].map(|axis| pick(end[axis], at[axis])))
        });
        let quads =
            (0..sheet.rectangles.len() as u32).flat_map(|at| QUAD.map(|index| 4 * at + index));
        let material = sheet.material.map(|(name, color)| self.document.art.liquid(name, color));
        let index = self.add_stored(bounds, &quads.collect::<Vec<_>>(), material)?;
        let [[x, y], _] = sheet.rectangles[0];
        let node = json!({"name": sheet.name, "mesh": index, "translation": [x, y, sheet.height]});
        self.document.nodes.push(node);
        Ok(())
    }

    /// Adds an empty node named `prop KIND ID`.
    pub fn add_prop(&mut self, prop: &Prop) {
        self.document.nodes.push(json!({
            "name": format!("prop {} {}", prop.kind, prop.id),
            "translation": prop.position,
            "rotation": prop.rotation,
            "scale": ([prop.scale; 3]),
            "extras": {"id": prop.id.to_string(), "kind": *prop.kind},
        }));
    }

    /// Writes the file.
    pub fn finish(mut self, out: &mut OutputFile) -> io::Result<()> {
        let (binary, text) = (self.document.bytes, self.document.into_json()?);
        let total = 20 + text.len() + if binary > 0 { 8 + binary } else { 0 };
        check_size(total)?;
        let word = |number: usize| (number as u32).to_le_bytes();
        out.write_all([*b"glTF", word(2), word(total), word(text.len()), *b"JSON"].as_flattened())?;
        out.write_all(&text)?;
        if binary > 0 {
            out.write_all([word(binary), *b"BIN\0"].as_flattened())?;
        }
        self.spool.rewind()?;
        out.copy_from(&mut self.spool)
    }

    fn add_stored(
        &mut self,
        bounds: [[f32; 3]; 2],
        indices: &[u32],
        material: Option<usize>,
    ) -> io::Result<usize> {
        let index = self.document.add_mesh(self.stored.len(), bounds, indices.len(), material);
        check_size(self.document.bytes)?;
        self.spool.write_all(bytemuck::cast_slice(&self.stored))?;
        self.spool.write_all(bytemuck::cast_slice(indices))?;
        Ok(index)
    }
}

/// The format counts its bytes in 32 bits.
fn check_size(bytes: usize) -> io::Result<()> {
    let problem = "a GLB file cannot be larger than 4 GiB; shrink the box or raise the level";
    u32::try_from(bytes).map(drop).map_err(|_| io::Error::other(problem))
}

impl Document {
    /// Describes vertices and then indices in the binary chunk, and returns the mesh's index.
    fn add_mesh(
        &mut self,
        count: usize,
        bounds: [[f32; 3]; 2],
        indices: usize,
        material: Option<usize>,
    ) -> usize {
        let view = self.add_vertices::<StoredVertex>(count);
        let [min, max] = bounds.map(|corner| corner.map(f64::from));
        let mut add_attribute = |offset: usize, format: std::fmt::Arguments<'_>| {
            self.accessors.push(format_args!(
                r#"{{"bufferView":{view},"byteOffset":{offset},"count":{count},{format}}}"#
            ))
        };
        let position = add_attribute(
            offset_of!(StoredVertex, position),
            format_args!(r#""componentType":{FLOAT},"type":"VEC3","min":{min:?},"max":{max:?}"#),
        );
        let normal = add_attribute(
            offset_of!(StoredVertex, normal),
            format_args!(r#""componentType":{FLOAT},"type":"VEC3""#),
        );
        let [rock, palette, neighbor] = [0, 1, 2].map(|set| {
            add_attribute(
                offset_of!(StoredVertex, surface) + set * size_of::<[u8; 4]>(),
                format_args!(r#""componentType":{UNSIGNED_BYTE},"normalized":true,"type":"VEC2""#),
            )
        });
        let indices = self.add_indices(indices);
        let material = material.map_or(String::new(), |index| format!(r#","material":{index}"#));
        let shape = format!(r#""POSITION":{position},"NORMAL":{normal}"#);
        let surface =
            format!(r#""TEXCOORD_0":{rock},"TEXCOORD_1":{palette},"TEXCOORD_2":{neighbor}"#);
        self.meshes.push(format_args!(
            r#"{{"primitives":[{{"attributes":{{{shape},{surface}}},"indices":{indices}{material}}}]}}"#
        ))
    }

    /// Returns their view's index.
    fn add_vertices<V>(&mut self, count: usize) -> usize {
        let stride = size_of::<V>();
        self.add_view(
            count * stride,
            format_args!(r#""target":{ARRAY_BUFFER},"byteStride":{stride}"#),
        )
    }

    /// Returns their accessor's index.
    fn add_indices(&mut self, count: usize) -> usize {
        let view = self
            .add_view(count * size_of::<u32>(), format_args!(r#""target":{ELEMENT_ARRAY_BUFFER}"#));
        self.accessors.push(format_args!(
            r#"{{"bufferView":{view},"componentType":{UNSIGNED_INT},"count":{count},"type":"SCALAR"}}"#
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
        let names =
            ["scenes", "nodes", "meshes", "accessors", "bufferViews", "buffers", "materials"];
        let lists = [
            scenes,
            self.nodes,
            self.meshes,
            self.accessors,
            self.views,
            buffers,
            self.art.materials,
        ];
        for (name, list) in names.iter().zip(lists).filter(|(_, list)| list.count > 0) {
            write!(text, ",\"{name}\":[")?;
            text.extend(list.text);
            text.push(b']');
        }
        if self.art.lights.count > 0 {
            const LIGHTS: &str = "KHR_lights_punctual";
            write!(
                text,
                r#","extensionsUsed":["{LIGHTS}"],"extensions":{{"{LIGHTS}":{{"lights":["#
            )?;
            text.extend(self.art.lights.text);
            text.extend(b"]}}");
        }
        text.push(b'}');
        text.resize(text.len().next_multiple_of(4), b' ');
        Ok(text)
    }
}
