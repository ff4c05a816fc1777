//! Closedness: every edge has one triangle on each side, within a mesh or across two.

use glam::{DVec3, I64Vec3, IVec3, Vec3};
use speleo_engine::{Mesh, Scale, TILE_CELLS, TileBox};

use super::{Violation, require};

/// Every vertex lies on a grid this much finer than the lattice.
const GRID: i64 = 256;
/// The least length of a triangle's cross product, in square metres.
const MIN_CROSS: f32 = 1e-6;

/// The edges of a mesh that lie in the faces of its tile.
pub struct Border {
    /// The tile's first corner, in steps of the [`GRID`].
    origin: I64Vec3,
    edges: Vec<[IVec3; 2]>,
    voxel_size: f64,
}

impl Border {
    /// Fails if the mesh has a sliver, a bad normal, a doubled vertex or an unmatched inner edge.
    pub fn of(mesh: &Mesh, scale: Scale) -> Result<Self, Violation> {
        let (tile, vertices) = (mesh.tile(), mesh.vertices());
        let side = (TILE_CELLS << tile.level) * GRID as i32;
        let on_grid = |position: [f32; 3]| {
            (Vec3::from(position).as_dvec3() / scale.voxel_size() * GRID as f64).round().as_ivec3()
        };
        let points: Vec<IVec3> = vertices.iter().map(|vertex| on_grid(vertex.position)).collect();
        let distinct: ahash::AHashSet<_> = points.iter().collect();
        require!(distinct.len() == points.len(), "{tile} has two vertices in one place");
        require!(
            vertices.iter().all(|v| Vec3::from(v.unit_normal()).is_normalized()),
            "{tile} has a normal that is not a unit"
        );

        let mut edges = Vec::with_capacity(mesh.indices().len());
        for &[a, b, c] in mesh.indices().as_chunks().0 {
            let [p, q, r] = [a, b, c].map(|index| Vec3::from(vertices[index as usize].position));
            require!((q - p).cross(r - p).length() > MIN_CROSS, "{tile} has a sliver at {p}");
            edges.extend([[a, b], [b, c], [c, a]].map(|[from, to]| {
                u64::from(from.min(to)) << 33 | u64::from(from.max(to)) << 1 | u64::from(from > to)
            }));
        }
        edges.sort_unstable();

        let mut border = Vec::new();
        for uses in edges.chunk_by(|a, b| a >> 1 == b >> 1) {
            let [low, high] =
                [uses[0] >> 33, uses[0] >> 1 & 0xFFFF_FFFF].map(|index| points[index as usize]);
            if (0..3).any(|axis| low[axis] == high[axis] && low[axis] % side == 0) {
                border.extend(
                    uses.iter().map(|edge| if edge & 1 == 0 { [low, high] } else { [high, low] }),
                );
            } else {
                require!(
                    matches!(uses, [a, b] if a != b),
                    "{tile} has an inner edge with {} triangles",
                    uses.len()
                );
            }
        }
        border.shrink_to_fit();
        let origin = IVec3::from(tile.index).as_i64vec3() * i64::from(side);
        Ok(Self { origin, edges: border, voxel_size: scale.voxel_size() })
    }
}

/// Fails if an edge is doubled, or is open where `is_covered` holds for the level-0 tiles around it.
pub(super) fn check_closed<'a>(
    borders: impl IntoIterator<Item = &'a Border>,
    is_covered: impl Fn(TileBox) -> bool,
) -> Result<(), Violation> {
    // An edge is known by a 63-bit hash of its ends, and a last bit for its direction.
    let borders: Vec<&Border> = borders.into_iter().collect();
    let mut edges = Vec::with_capacity(borders.iter().map(|border| border.edges.len()).sum());
    for (owner, border) in (0u32..).zip(&borders) {
        edges.extend((0u32..).zip(&border.edges).map(|(index, &[from, to])| {
            let reversed = from.to_array() > to.to_array();
            let ends = if reversed { [to, from] } else { [from, to] };
            let words = ends.iter().flat_map(|end| (border.origin + end.as_i64vec3()).to_array());
            (
                words.fold(0, |hash, word| crate::events::mix(hash, word as u64)) << 1
                    | u64::from(reversed),
                owner,
                index,
            )
        }));
    }
    edges.sort_unstable();
    for uses in edges
        .chunk_by(|a, b| a.0 >> 1 == b.0 >> 1)
        .filter(|uses| !matches!(uses, [a, b] if a.0 != b.0))
    {
        let border = borders[uses[0].1 as usize];
        let [from, to] =
            border.edges[uses[0].2 as usize].map(|end| border.origin + end.as_i64vec3());
        let tile = |twice: I64Vec3| {
            twice.div_euclid(I64Vec3::splat(2 * GRID * i64::from(TILE_CELLS))).as_ivec3().into()
        };
        let place: DVec3 = from.as_dvec3() * (border.voxel_size / GRID as f64);
        require!(
            uses.len() == 1,
            "the edge at {place} has {} triangles that do not pair up",
            uses.len()
        );
        require!(
            !is_covered(TileBox { level: 0, min: tile(from + to - 1), max: tile(from + to) }),
            "there is a crack at {place}"
        );
    }
    Ok(())
}
