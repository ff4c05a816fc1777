//! What is drawn over a picture: the route, passages, props and the names of features.

use font8x8::{BASIC_FONTS, LATIN_FONTS, UnicodeFonts};
use glam::{DVec2, DVec3, Vec3};
use speleo::{Prop, Snapshot};

use super::picture::Picture;

const ROUTE: Vec3 = Vec3::new(1.0, 0.75, 0.05);
const PASSAGE: Vec3 = Vec3::new(1.0, 0.2, 0.45);
const DECORATION: Vec3 = Vec3::new(0.25, 0.6, 0.2);
const LANDMARK: Vec3 = Vec3::new(0.1, 0.9, 1.0);
/// Around each line and label, so that they show on any colour.
const CASING: Vec3 = Vec3::ZERO;
/// The edge of a letter, in pixels.
pub const GLYPH: usize = 8;
/// A label is cut to so many letters, and moved down by up to so many lines to clear the others.
const MAX_LETTERS: usize = 24;
const MAX_SHIFTS: u32 = 4;

pub const LEGEND: &str =
    "the route is yellow, other passages are pink, props are green or cyan, and the bar is 10 m";

/// A byte for each row of each letter, with its left pixel in the low bit.
pub fn glyphs(text: &str) -> Vec<[u8; GLYPH]> {
    let glyph =
        |letter| BASIC_FONTS.get(letter).or(LATIN_FONTS.get(letter)).or(BASIC_FONTS.get('?'));
    text.chars().filter_map(glyph).collect()
}

impl Picture {
    /// Draws a map's marks and a 10 m bar. `project` gives a point's pixel, if it shows.
    pub fn annotate(
        &mut self,
        snapshot: &Snapshot,
        props: &[Prop],
        pixels_per_metre: f64,
        project: impl Fn(DVec3) -> Option<DVec2>,
    ) {
        let shown = |prop: &Prop| project(prop.position.into());
        let decorations = props.iter().filter(|prop| !prop.is_landmark).filter_map(shown);
        decorations.for_each(|pixel| self.tint(pixel, DECORATION));

        let others = snapshot.plan().passages().filter(|passage| !passage.is_main);
        let lines = others.map(|passage| (passage.floor(), PASSAGE));
        for (line, color) in lines.chain([(snapshot.route().points, ROUTE)]) {
            let pixels = line.windows(2).flat_map(|ends| {
                let [from, to] = [ends[0], ends[1]].map(DVec3::from);
                let dots = (from.distance(to) * pixels_per_metre * 2.0).ceil().max(1.0);
                (0..=dots as u32).map(move |dot| from.lerp(to, f64::from(dot) / dots))
            });
            self.cased(&pixels.filter_map(&project).collect::<Vec<_>>(), 2, color);
        }
        self.label_features(snapshot, &project);
        let landmarks = props.iter().filter(|prop| prop.is_landmark).filter_map(shown);
        self.cased(&landmarks.collect::<Vec<_>>(), 4, LANDMARK);
        let bar = (0..(10.0 * pixels_per_metre) as u32)
            .map(|along| DVec2::new(f64::from(8 + along), self.height as f64 - 8.0));
        self.cased(&bar.collect::<Vec<_>>(), 2, Vec3::ONE);
    }

    /// A pin in a view, `height` pixels tall, from the pixel at which a prop stands.
    pub fn pin(&mut self, prop: &Prop, foot: DVec2, height: f64) {
        let stem = (0..=height as u32).map(|up| foot - DVec2::Y * f64::from(up));
        if prop.is_landmark {
            self.cased(&stem.collect::<Vec<_>>(), 2, LANDMARK);
            self.cased(&[foot - DVec2::Y * height], 5, LANDMARK);
        } else {
            stem.for_each(|pixel| self.tint(pixel, DECORATION));
        }
    }

    fn label_features(&mut self, snapshot: &Snapshot, project: impl Fn(DVec3) -> Option<DVec2>) {
        let size = DVec2::new(self.width as f64, self.height as f64);
        let is_inside = |pixel: &DVec2| pixel.cmpge(DVec2::ZERO).all() && pixel.cmplt(size).all();
        let mut taken: Vec<[DVec2; 2]> = Vec::new();
        for feature in snapshot.features().iter().filter(|feature| !feature.def.name.is_empty()) {
            let Some(origin) = project(feature.at.into()).filter(is_inside) else { continue };
            let glyphs = glyphs(&feature.def.name.chars().take(MAX_LETTERS).collect::<String>());
            let extent = DVec2::new((glyphs.len() * GLYPH) as f64, GLYPH as f64 + 3.0);
            let mut corners = (0..=MAX_SHIFTS).map(|lines| {
                let corner =
                    origin + DVec2::new(-extent.x / 2.0, 6.0 + extent.y * f64::from(lines));
                corner.min(size - extent).max(DVec2::ZERO).floor()
            });
            let is_free = |corner: &DVec2| {
                taken.iter().all(|[min, max]| {
                    corner.cmpge(*max).any() || (corner + extent).cmple(*min).any()
                })
            };
            self.cased(&[origin], 2, Vec3::ONE);
            let Some(corner) = corners.find(is_free) else { continue };
            taken.push([corner, corner + extent]);
            let cells = (0..glyphs.len() * GLYPH).flat_map(|x| (0..GLYPH).map(move |y| (x, y)));
            let ink = cells.filter(|&(x, y)| glyphs[x / GLYPH][y] >> (x % GLYPH) & 1 == 1);
            let ink = ink.map(|(x, y)| corner + DVec2::new(x as f64, y as f64) + 0.5);
            self.cased(&ink.collect::<Vec<_>>(), 1, Vec3::ONE);
        }
    }

    /// Squares of `edge` pixels, with one casing around them all.
    fn cased(&mut self, centers: &[DVec2], edge: u32, color: Vec3) {
        for (edge, color) in [(edge + 2, CASING), (edge, color)] {
            let offsets =
                (0..edge * edge).map(|at| DVec2::new((at % edge).into(), (at / edge).into()));
            for offset in offsets.map(|offset| offset - f64::from(edge - 1) / 2.0) {
                centers.iter().for_each(|center| self.blend(center + offset, color, 1.0));
            }
        }
    }

    /// Faint, since decorations come in thousands.
    fn tint(&mut self, pixel: DVec2, color: Vec3) {
        self.blend(pixel, color, 0.4);
    }
}
