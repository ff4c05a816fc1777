//! A depth buffer of the nearest front faces.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use speleo::Mesh;

use crate::palette::Palette;

/// The surface that one pixel sees.
#[derive(Clone, Copy)]
pub struct Fragment {
    /// Greater is nearer, and negative infinity is nothing.
    pub nearness: f32,
    pub normal: Vec3,
    pub color: Vec3,
}

pub struct Raster {
    pub width: usize,
    pub height: usize,
    fragments: Vec<Fragment>,
}

impl Raster {
    /// `project` gives a point's pixel and a nearness that is linear on the screen, or `None` to
    /// leave out the triangles that use it.
    pub fn new<'a>(
        (width, height): (usize, usize),
        meshes: impl IntoIterator<Item = &'a Mesh>,
        palette: &Palette,
        project: impl Fn(DVec3) -> Option<Vec3>,
    ) -> Self {
        let nothing = Fragment { nearness: f32::NEG_INFINITY, normal: Vec3::Z, color: Vec3::ZERO };
        let mut raster = Self { width, height, fragments: vec![nothing; width * height] };
        for mesh in meshes {
            let corners = mesh.vertices().iter().map(|vertex| {
                let place =
                    project(DVec3::from(mesh.origin()) + Vec3::from(vertex.position).as_dvec3())?;
                Some((
                    place.xy(),
                    Fragment {
                        nearness: place.z,
                        normal: vertex.unit_normal().into(),
                        color: palette.color(vertex),
                    },
                ))
            });
            let corners: Vec<_> = corners.collect();
            for triangle in mesh.indices().as_chunks::<3>().0 {
                if let [Some(a), Some(b), Some(c)] = triangle.map(|index| corners[index as usize]) {
                    raster.fill([a, b, c]);
                }
            }
        }
        raster
    }

    /// Coordinates outside are moved to the border.
    pub fn at(&self, x: isize, y: isize) -> &Fragment {
        &self.fragments[x.clamp(0, self.width as isize - 1) as usize
            + y.clamp(0, self.height as isize - 1) as usize * self.width]
    }

    fn fill(&mut self, [(a, first), (b, second), (c, third)]: [(Vec2, Fragment); 3]) {
        // Rows run downward, so a front face turns clockwise here.
        let area = (c - a).perp_dot(b - a);
        if area <= 0.0 {
            return;
        }
        let min = (a.min(b).min(c) - 0.5).ceil().max(Vec2::ZERO).as_ivec2();
        let max = (a.max(b).max(c) - 0.5)
            .floor()
            .min(Vec2::new(self.width as f32, self.height as f32) - 1.0)
            .as_ivec2();
        for (x, y) in
            (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| (x as usize, y as usize)))
        {
            let pixel = Vec2::new(x as f32, y as f32) + 0.5;
            let weights = Vec3::from(
                [(b, c), (c, a), (a, b)].map(|(from, to)| (to - pixel).perp_dot(from - pixel)),
            ) / area;
            let nearness = weights.dot(Vec3::new(first.nearness, second.nearness, third.nearness));
            let fragment = &mut self.fragments[x + y * self.width];
            if weights.min_element() >= -1e-4 && nearness > fragment.nearness {
                let mix = |of: fn(&Fragment) -> Vec3| {
                    of(&first) * weights.x + of(&second) * weights.y + of(&third) * weights.z
                };
                *fragment = Fragment {
                    nearness,
                    normal: mix(|f| f.normal).normalize_or(Vec3::Z),
                    color: mix(|f| f.color),
                };
            }
        }
    }
}
