//! The fields and the replies of `path`, `paths` and `spots`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use speleo::{Facing, Gait, Mover, Path, PathQuery, Reach};

use super::{Driver, Point};

/// `Ends` is one point, or a list.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Search<Ends> {
    pub from: Ends,
    pub to: Ends,
    pub mover: Option<MoverFields>,
    pub within: Option<f64>,
    pub wait: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct MoverFields {
    pub kind: Option<Kind>,
    pub radius: Option<f64>,
    pub height: Option<f64>,
    pub step: Option<f64>,
    pub slope: Option<f64>,
    pub drop: Option<f64>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Walk,
    Crawl,
    Fly,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Surface {
    Floor,
    Wall,
    Ceiling,
}

pub fn mover(fields: Option<MoverFields>) -> Mover {
    let (MoverFields { kind, radius, height, step, slope, drop }, mut mover) =
        (fields.unwrap_or_default(), Mover::walker());
    mover.gait = match kind {
        None | Some(Kind::Walk) => Gait::Walk,
        Some(Kind::Crawl) => Gait::Crawl,
        Some(Kind::Fly) => Gait::Fly,
    };
    (mover.radius, mover.height, mover.step, mover.slope, mover.drop) =
        (radius, height, step, slope, drop);
    mover
}

impl From<Surface> for Facing {
    fn from(surface: Surface) -> Self {
        match surface {
            Surface::Floor => Self::Floor,
            Surface::Wall => Self::Wall,
            Surface::Ceiling => Self::Ceiling,
        }
    }
}

impl Driver {
    pub(super) fn path(&mut self, search: &Search<Point>) -> anyhow::Result<Value> {
        let Search { from, to, mover, within, wait } = *search;
        let mut reply =
            self.paths(&Search { from: vec![from], to: vec![to], mover, within, wait })?;
        Ok(reply.get_mut("paths").map(|paths| paths[0].take()).unwrap_or(reply))
    }

    pub(super) fn paths(&mut self, search: &Search<Vec<Point>>) -> anyhow::Result<Value> {
        let mut query =
            PathQuery::swarm(search.from.clone(), search.to.clone(), mover(search.mover));
        query.within = search.within.unwrap_or(query.within);
        if search.wait == Some(false) {
            return Ok(self.answer_later(self.handle.find_paths(query)?));
        }
        Ok(json!({"paths": paths_json(&self.handle.view().snapshot().paths(query)?)}))
    }
}

pub fn paths_json(paths: &[Path]) -> Value {
    let path_json = |path: &Path| {
        let result = match path.reach {
            Reach::Found => "found",
            Reach::Unreachable => "unreachable",
            _ => "unknown",
        };
        json!({"result": result, "points": path.points, "length": path.length})
    };
    paths.iter().map(path_json).collect()
}
