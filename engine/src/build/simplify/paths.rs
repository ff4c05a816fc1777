//! Thins the lines along which a surface meets a square between two tiles. Lengths are in cells.

use glam::Vec2;

use super::points::ALIKE_WEIGHTS;

pub(super) const NONE: u32 = u32::MAX;
/// The least part of a vertex's normal that points across a new edge. Where the surface nearly lies in
/// the square, a new edge would fold the triangles of one side.
const MIN_ACROSS: f32 = 0.4;
/// Other vertices keep clear of a new edge by this many times its distance from those that it replaces,
/// and by a little more in any case.
const CLEARANCE: f32 = 2.5;
const LEAST_CLEARANCE: f32 = 0.01;

/// A vertex in the square.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    /// Its number in the mesh.
    pub vertex: u32,
    pub at: Vec2,
    /// The part of its normal that lies in the square.
    pub normal: Vec2,
    pub coat: u32,
    pub weight: u8,
    /// The place of the stop that follows it, and whether it follows none.
    pub next: u32,
    pub is_first: bool,
}

#[derive(Default)]
pub(super) struct Paths {
    /// In any order.
    pub stops: Vec<Stop>,
    /// Theirs, by axis.
    coordinates: [Vec<f32>; 2],
    /// The present one. It runs from one side of the square to another, or is a loop.
    path: Vec<Stop>,
}

impl Paths {
    /// Adds the vertices that go.
    #[inline(always)]
    pub fn thin(&mut self, tolerance: f32, dropped: &mut Vec<u32>) {
        for (axis, coordinates) in self.coordinates.iter_mut().enumerate() {
            coordinates.clear();
            coordinates.extend(self.stops.iter().map(|stop| stop.at[axis]));
        }
        for first in 0..self.stops.len() {
            if self.stops[first].is_first {
                self.take_path(first);
                self.thin_path(tolerance, self.path.len(), dropped);
            }
        }
        for first in 0..self.stops.len() {
            if self.stops[first].next != NONE {
                self.take_path(first);
                // A loop begins at its least vertex, and keeps at least three edges.
                self.path.pop();
                let key = |&place: &usize| self.path[place].at.to_array().map(f32::to_bits);
                let (edges, least) = (self.path.len(), (0..self.path.len()).min_by_key(key));
                self.path.rotate_left(least.unwrap_or(0));
                self.path.push(self.path[0]);
                self.thin_path(tolerance, (edges - 1) / 2, dropped);
            }
        }
    }

    #[inline(always)]
    fn take_path(&mut self, mut place: usize) {
        self.path.clear();
        while let Some(stop) = self.stops.get_mut(place) {
            self.path.push(*stop);
            place = std::mem::replace(&mut stop.next, NONE) as usize;
        }
    }

    /// Goes as far along the path as one edge can, again and again. None replaces more than `most`.
    #[inline(always)]
    fn thin_path(&self, tolerance: f32, most: usize, dropped: &mut Vec<u32>) {
        let (path, mut start) = (&self.path[..], 0);
        while start + 1 < path.len() {
            let (mut end, mut stray) = (start + 1, 0.0);
            while end + 1 < path.len().min(start + most + 1)
                && let Some(further) = stray_of(&path[start..=end + 1], tolerance)
            {
                (end, stray) = (end + 1, further);
            }
            while end > start + 1 && !self.is_clear(&path[start..=end], stray) {
                end -= 1;
                stray = stray_of(&path[start..=end], tolerance).unwrap_or(0.0);
            }
            dropped.extend(path[start + 1..end].iter().map(|stop| stop.vertex));
            start = end;
        }
    }

    /// Whether no other vertex is so near a run's new edge that its own path might cross that.
    #[inline(always)]
    fn is_clear(&self, run: &[Stop], stray: f32) -> bool {
        let (from, edge) = (run[0].at, run[run.len() - 1].at - run[0].at);
        let (squared, mut near) = (edge.length_squared(), 0u32);
        let reach = (CLEARANCE * stray + LEAST_CLEARANCE) * squared.sqrt();
        for (&u, &v) in self.coordinates[0].iter().zip(&self.coordinates[1]) {
            let offset = Vec2::new(u, v) - from;
            let (along, across) = (edge.dot(offset), edge.perp_dot(offset).abs());
            near += u32::from((along > 0.0) & (along < squared) & (across < reach));
        }
        near as usize == run.len() - 2
    }
}

/// How far the vertices of a run are from one edge in their place. `None` if that will not do.
#[inline(always)]
fn stray_of(run: &[Stop], tolerance: f32) -> Option<f32> {
    let (first, edge) = (run[0], run[run.len() - 1].at - run[0].at);
    let (length, mut furthest, mut reached) = (edge.length_squared().sqrt(), 0f32, 0.0);
    let side = edge.perp_dot(first.normal).signum();
    let is_across = |stop: &Stop| edge.perp_dot(stop.normal) * side > MIN_ACROSS * length;
    // An edge along a line of the lattice might be a seam's too, or another square's.
    let is_on_line = (edge.cmpeq(Vec2::ZERO) & first.at.cmpeq(first.at.as_ivec2().as_vec2())).any();
    let mut is_fit = !is_on_line & is_across(&first);
    for stop in &run[1..] {
        let offset = stop.at - first.at;
        let is_alike =
            (stop.coat == first.coat) & (stop.weight.abs_diff(first.weight) <= ALIKE_WEIGHTS);
        is_fit &= is_alike & is_across(stop) & (edge.dot(offset) > reached);
        (furthest, reached) = (furthest.max(edge.perp_dot(offset).abs()), edge.dot(offset));
    }
    (is_fit & (furthest <= tolerance * length)).then(|| furthest / length)
}
