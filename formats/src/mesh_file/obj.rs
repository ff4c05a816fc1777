//! Wavefront OBJ. Its materials are never opened.

use encoding_rs::UTF_8;
use glam::DVec3;

use super::Triangles;

pub(super) fn triangles(bytes: &[u8]) -> Result<Triangles, String> {
    // Names and comments come in any encoding, and only numbers matter.
    let text = UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ");
    let (options, mut unread) = (tobj::OFFLINE_RENDERING_LOAD_OPTIONS, text.as_bytes());
    let options = tobj::LoadOptions { triangulate: true, ..options };
    let loaded = tobj::load_obj_buf(&mut unread, &options, |_| Ok(Default::default()));
    let (models, _) = loaded.map_err(|error| {
        let read = text[..text.len() - unread.len()].lines();
        let has_comma = read.clone().next_back().is_some_and(|line| line.contains(','));
        let hint = if has_comma { "; write numbers with a decimal point, not a comma" } else { "" };
        format!("is not an OBJ file that can be read: {error}, by line {}{hint}", read.count())
    })?;
    let mut triangles = Vec::new();
    for tobj::Mesh { positions, indices, .. } in models.iter().map(|model| &model.mesh) {
        let corner = |index: u32| DVec3::from_slice(&positions[3 * index as usize..]);
        triangles.extend(indices.as_chunks::<3>().0.iter().map(|face| face.map(corner)));
    }
    Ok(triangles)
}
