//! Binary glTF: the meshes of its scene, each where its nodes put it.
//!
//! The crate parses it. Its own accessors trust a file's numbers, so they are followed here.

use glam::{DMat4, DQuat, DVec3, Mat4, Quat, Vec3};
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Node, Root};
use speleo_engine::spec::MAX_SHAPE_TRIANGLES;

use super::Triangles;

/// With one of these, positions are not plain numbers.
const PACKINGS: [&str; 4] = ["draco", "meshopt", "quantization", "gpu_instancing"];

struct File<'a> {
    root: &'a Root,
    buffer: &'a [u8],
}

pub(super) fn triangles(bytes: &[u8]) -> Result<Triangles, String> {
    let not_glb =
        |cause: &dyn std::fmt::Display| format!("is not a GLB file that can be read: {cause}");
    // The crate subtracts the header's size from this length unchecked.
    let length = bytes.get(8..12).and_then(|word| word.try_into().ok()).map(u32::from_le_bytes);
    if !bytes.starts_with(b"glTF") || length.is_none_or(|length| length < 12) {
        return Err(not_glb(&"it lacks the header; export it as binary glTF"));
    }
    let glb = gltf::Glb::from_slice(bytes).map_err(|error| not_glb(&error))?;
    let root = Root::from_slice(&glb.json).map_err(|error| not_glb(&error))?;
    let is_packing = |name: &&String| PACKINGS.iter().any(|packing| name.contains(packing));
    if let Some(name) = root.extensions_required.iter().find(is_packing) {
        return Err(format!("needs {name:?}; export it without compression or instancing"));
    }
    File { root: &root, buffer: glb.bin.as_deref().unwrap_or_default() }.scene()
}

impl File<'_> {
    fn scene(&self) -> Result<Triangles, String> {
        let scene = self.root.scenes.get(self.root.scene.map_or(0, |scene| scene.value()));
        let roots = &scene.ok_or("has no scene")?.nodes;
        let mut open: Vec<_> = roots.iter().map(|&node| (node, DMat4::IDENTITY)).collect();
        let (mut is_seen, mut triangles, mut work) =
            (vec![false; self.root.nodes.len()], Vec::new(), 0);
        while let Some((index, above)) = open.pop() {
            let node = self.root.get(index).ok_or_else(|| damaged("a node"))?;
            if std::mem::replace(&mut is_seen[index.value()], true) {
                return Err(format!("has node {index} twice in its scene"));
            }
            let transform = above * transform_of(node);
            open.extend(node.children.iter().flatten().map(|&child| (child, transform)));
            let Some(mesh) = node.mesh else { continue };
            for primitive in &self.root.get(mesh).ok_or_else(|| damaged("a mesh"))?.primitives {
                let room = MAX_SHAPE_TRIANGLES.checked_sub(work).ok_or_else(too_many)?;
                let own = self.primitive(primitive, room)?;
                work += own.len().max(1);
                triangles.extend(
                    own.iter().map(|corners| corners.map(|at| transform.transform_point3(at))),
                );
            }
        }
        Ok(triangles)
    }

    /// Points and lines have none. `room` is the most that may come.
    fn primitive(&self, primitive: &Primitive, room: usize) -> Result<Triangles, String> {
        let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else {
            return Ok(Vec::new());
        };
        let positions = self.elements(positions, Type::Vec3)?;
        let indices =
            primitive.indices.map(|indices| self.elements(indices, Type::Scalar)).transpose()?;
        let corners = indices.as_ref().unwrap_or(&positions).count;
        let (count, face): (usize, fn(usize) -> [usize; 3]) = match primitive.mode {
            Valid(Mode::Triangles) => (corners / 3, |at| [3 * at, 3 * at + 1, 3 * at + 2]),
            Valid(Mode::TriangleStrip) => (corners.saturating_sub(2), |at| [at, at + 1, at + 2]),
            Valid(Mode::TriangleFan) => (corners.saturating_sub(2), |at| [0, at + 1, at + 2]),
            _ => return Ok(Vec::new()),
        };
        if count > room {
            return Err(too_many());
        }
        let corner = |at: usize| {
            let little_endian =
                |bytes: &[u8]| bytes.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
            let vertex =
                indices.as_ref().map_or(Some(at), |indices| indices.get(at).map(little_endian))?;
            let parts = positions.get(vertex)?.as_chunks().0;
            Some(Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(parts[axis]))).as_dvec3())
        };
        let triangle = |[a, b, c]: [usize; 3]| Some([corner(a)?, corner(b)?, corner(c)?]);
        (0..count).map(|at| triangle(face(at)).ok_or_else(|| damaged("a vertex"))).collect()
    }

    /// Three floats for a `Vec3`, and one unsigned number for a `Scalar`.
    fn elements(&self, index: Index<Accessor>, kind: Type) -> Result<Elements<'_>, String> {
        let accessor = self.root.get(index).ok_or_else(|| damaged("an accessor"))?;
        let component =
            if let Valid(component) = accessor.component_type { Some(component.0) } else { None };
        let size = match (kind, component.filter(|_| accessor.type_ == Valid(kind))) {
            (Type::Vec3, Some(ComponentType::F32)) => 12,
            (Type::Scalar, Some(ComponentType::U8)) => 1,
            (Type::Scalar, Some(ComponentType::U16)) => 2,
            (Type::Scalar, Some(ComponentType::U32)) => 4,
            _ => return Err(format!("has the wrong kind of number in accessor {index}")),
        };
        let Some(view) = accessor.buffer_view.filter(|_| accessor.sparse.is_none()) else {
            return Err("has sparse or packed vertices; export it without compression".into());
        };
        let view = self.root.get(view).ok_or_else(|| damaged("a buffer view"))?;
        if view.buffer.value() > 0 || self.root.get(view.buffer).is_none_or(|it| it.uri.is_some()) {
            return Err("keeps its vertices outside itself; export it as one binary file".into());
        }
        let whole = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
        let [start, skipped] =
            [view.byte_offset, accessor.byte_offset].map(|at| at.map_or(0, |at| whole(at.0)));
        let bytes =
            self.buffer.get(start..).and_then(|rest| rest.get(skipped..whole(view.byte_length.0)));
        Ok(Elements {
            bytes: bytes.ok_or_else(|| damaged("bytes"))?,
            count: whole(accessor.count.0),
            size,
            stride: view.byte_stride.map_or(size, |stride| stride.0),
        })
    }
}

struct Elements<'a> {
    bytes: &'a [u8],
    count: usize,
    /// In bytes: one element, and from one to the next.
    size: usize,
    stride: usize,
}

impl Elements<'_> {
    fn get(&self, index: usize) -> Option<&[u8]> {
        let start = index.checked_mul(self.stride).filter(|_| index < self.count)?;
        self.bytes.get(start..)?.get(..self.size)
    }
}

fn transform_of(node: &Node) -> DMat4 {
    if let Some(matrix) = &node.matrix {
        return Mat4::from_cols_array(matrix).as_dmat4();
    }
    let vector =
        |given: Option<[f32; 3]>, default| given.map_or(default, |it| Vec3::from(it).as_dvec3());
    let rotation = node.rotation.map_or(DQuat::IDENTITY, |it| Quat::from_array(it.0).as_dquat());
    let (scale, shift) = (vector(node.scale, DVec3::ONE), vector(node.translation, DVec3::ZERO));
    DMat4::from_scale_rotation_translation(scale, rotation, shift)
}

fn damaged(missing: &str) -> String {
    format!("is damaged: it refers to {missing} that it lacks")
}

fn too_many() -> String {
    format!("has more than the limit of {MAX_SHAPE_TRIANGLES} triangles")
}
