//! Holds the yields that edits report against the surveys before and after them.

use std::collections::BTreeMap;

use serde_json::Value;

/// Cubic metres by rock type.
type Volumes = BTreeMap<String, f64>;

/// What the next survey must find, from the first of a pair until the second.
#[derive(Default)]
pub struct Stock(Option<Volumes>);

impl Stock {
    /// Takes an edit's reply.
    pub fn add_edit(&mut self, reply: &Value) {
        if let Some(expected) = &mut self.0 {
            add(expected, &reply["added"], 1.0);
            add(expected, &reply["removed"], -1.0);
        }
    }

    /// Takes a survey's reply, and returns the violation if there is one.
    pub fn add_survey(&mut self, reply: &Value) -> Option<String> {
        let mut found = Volumes::new();
        add(&mut found, &reply["volume"], 1.0);
        let Some(expected) = self.0.take() else {
            self.0 = Some(found);
            return None;
        };
        // Sums are exact unless the voxel size is no power of two.
        let is_close = |rock: &String| {
            let [a, b] = [&found, &expected].map(|all| all.get(rock).copied().unwrap_or(0.0));
            (a - b).abs() < 1e-7
        };
        let agrees = found.keys().chain(expected.keys()).all(is_close);
        (!agrees).then(|| format!("a survey finds {found:?}, where yields say {expected:?}"))
    }
}

fn add(sum: &mut Volumes, volumes: &Value, sign: f64) {
    for (rock, volume) in volumes.as_object().into_iter().flatten() {
        *sum.entry(rock.clone()).or_default() += sign * volume.as_f64().unwrap_or(f64::NAN);
    }
}
