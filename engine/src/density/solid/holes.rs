//! Closes the holes of a mesh, whichever way its faces are turned.

use std::collections::BTreeMap;

use ahash::AHashMap;
use glam::IVec3;

/// The triangles, less those that are repeated or have no three corners, and a fan over each hole.
pub(super) fn closed(triangles: impl Iterator<Item = [IVec3; 3]>) -> Vec<[IVec3; 3]> {
    let (mut corners, mut numbers) = (Vec::new(), AHashMap::new());
    let mut number = |corner: IVec3| {
        *numbers.entry(corner).or_insert_with(|| {
            corners.push(corner);
            corners.len() as u32 - 1
        })
    };
    let mut faces: Vec<[u32; 3]> = triangles.map(|triangle| triangle.map(&mut number)).collect();
    faces.iter_mut().for_each(|face| face.sort_unstable());
    faces.retain(|[a, b, c]| a != b && b != c);
    faces.sort_unstable();
    faces.dedup();

    let corner = |number: u32| corners[number as usize];
    let mut closed: Vec<_> = faces.iter().map(|face| face.map(corner)).collect();
    for rim in loops(open_edges(&faces)) {
        let sum: glam::I64Vec3 = rim.iter().map(|&number| corner(number).as_i64vec3()).sum();
        let middle = (sum / rim.len() as i64).as_ivec3();
        let edges = rim.iter().zip(rim.iter().cycle().skip(1));
        closed.extend(edges.map(|(&from, &to)| [corner(from), corner(to), middle]));
    }
    closed
}

/// For each corner, the other ends of its edges that only one face has.
fn open_edges(faces: &[[u32; 3]]) -> BTreeMap<u32, Vec<u32>> {
    let mut edges: Vec<_> = faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (a, c)]).collect();
    edges.sort_unstable();
    let mut open = BTreeMap::<u32, Vec<u32>>::new();
    for same in edges.chunk_by(|a, b| a == b) {
        if let [(from, to)] = *same {
            open.entry(from).or_default().push(to);
            open.entry(to).or_default().push(from);
        }
    }
    open
}

/// Walks the edges, and cuts off a loop wherever the walk meets itself.
fn loops(mut edges: BTreeMap<u32, Vec<u32>>) -> Vec<Vec<u32>> {
    let (mut loops, mut walked) = (Vec::new(), ahash::AHashSet::new());
    while let Some((&start, _)) = edges.first_key_value() {
        let (mut trail, mut places) = (vec![start], AHashMap::from([(start, 0)]));
        while let Some(&here) = trail.last() {
            let Some(next) = edges.get_mut(&here).and_then(Vec::pop) else {
                edges.remove(&here);
                places.remove(&here);
                trail.pop();
                continue;
            };
            if !walked.insert((here.min(next), here.max(next))) {
                continue;
            }
            let place = *places.entry(next).or_insert(trail.len());
            if place == trail.len() {
                trail.push(next);
                continue;
            }
            loops.push(trail[place..].to_vec());
            trail.drain(place + 1..).for_each(|left| _ = places.remove(&left));
        }
    }
    loops
}
