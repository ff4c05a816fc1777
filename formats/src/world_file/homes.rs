//! Which tables have each key, to tell whoever put one in another.

use speleo_engine::spec::WorldDef;
use speleo_engine::spec::reflect::{Node, Slot, Table};

/// The keys whose value decides which other keys there are.
pub(super) const SELECTORS: [&str; 2] = ["archetype", "kind"];
/// A home is near within this many steps up and down the tree of tables.
const NEAR: usize = 2;
const MAX_NAMED: usize = 3;

/// A table of a world file, whichever entry of its lists and maps it is in.
#[derive(Clone, Default)]
pub(super) struct Place {
    /// The keys that lead to it, such as `strata` and `params`.
    pub keys: Vec<&'static str>,
    /// The nearest selector at or above it, and that one's value.
    pub selected: Option<(&'static str, &'static str)>,
}

struct Home {
    key: &'static str,
    table: Vec<&'static str>,
    /// A selector and the values for which the table has the key, unless it always has.
    only_for: Option<(&'static str, Vec<&'static str>)>,
}

pub(super) struct Homes(Vec<Home>);

impl Homes {
    pub fn of_world() -> Self {
        Self(homes_under(&mut WorldDef::default(), &[]))
    }

    /// Words to follow "unknown key". `respelling` suggests a key of `place` itself, or is empty.
    pub fn hint(&self, key: &str, place: &Place, respelling: String) -> String {
        // A manifest's `slots` are no part of a world file.
        if !self.0.iter().any(|home| home.table == place.keys) {
            return respelling;
        }
        let rank = |home: &Home| (home.steps_from(place), !home.suits(place));
        let homes = || self.0.iter().filter(|home| home.key.eq_ignore_ascii_case(key));
        let Some(best) = homes().map(rank).min() else { return respelling };
        let (steps, is_for_another) = best;
        let is_only_miscased = steps == 0 && !is_for_another;
        if is_only_miscased || steps > NEAR && !respelling.is_empty() {
            return respelling;
        }
        let nearest = homes().filter(|home| rank(home) == best).take(MAX_NAMED);
        let nearest: Vec<_> = nearest.map(|home| home.describe(place)).collect();
        let respelling = if steps == 0 { &respelling } else { "" };
        format!("; it belongs {}{respelling}", nearest.join(", or "))
    }
}

impl Home {
    fn shared_with(&self, place: &Place) -> usize {
        self.table.iter().zip(&place.keys).take_while(|(own, other)| own == other).count()
    }

    fn steps_from(&self, place: &Place) -> usize {
        self.table.len() + place.keys.len() - 2 * self.shared_with(place)
    }

    fn suits(&self, place: &Place) -> bool {
        self.only_for.as_ref().is_none_or(|(selector, values)| {
            place.selected.is_some_and(|(key, value)| key == *selector && values.contains(&value))
        })
    }

    fn describe(&self, place: &Place) -> String {
        let shared = self.shared_with(place);
        let table = match (&self.table[shared..], &place.keys[shared..]) {
            ([], []) => None,
            _ if self.table.is_empty() => {
                Some("at the top of the file, above every [table]".into())
            }
            (below, []) => Some(format!("in `{}`", below.join("."))),
            ([], _) => Some(format!("directly in `{}`", self.table.join("."))),
            _ => Some(format!("in `{}`", self.table.join("."))),
        };
        let condition = self.only_for.as_ref().filter(|_| !self.suits(place));
        let condition = condition.map(|(selector, values)| {
            let current = place.selected.filter(|(key, _)| key == selector);
            let current = current.map_or(String::new(), |(_, value)| format!(", not `{value}`"));
            format!("to the {selector} `{}`{current}", values.join("` or `"))
        });
        table.into_iter().chain(condition).collect::<Vec<_>>().join(", and ")
    }
}

/// Leaves the node changed.
fn homes_under(node: &mut dyn Node, keys: &[&'static str]) -> Vec<Home> {
    match node.slot() {
        Slot::List(entries) | Slot::Map(entries) | Slot::Optional(entries) => {
            homes_under(entries.insert(""), keys)
        }
        Slot::Table(table) => homes_for_any_selection(table, keys),
        _ => Vec::new(),
    }
}

fn homes_for_any_selection(table: &mut dyn Table, keys: &[&'static str]) -> Vec<Home> {
    let Some((selector, values)) = select(table, "") else { return homes_in(table, keys) };
    let mut homes: Vec<(Home, Vec<&str>)> = Vec::new();
    for &value in values {
        select(table, value);
        for home in homes_in(table, keys) {
            match homes.iter_mut().find(|(it, _)| it.key == home.key && it.table == home.table) {
                Some((_, own)) => own.push(value),
                None => homes.push((home, vec![value])),
            }
        }
    }
    let narrowed = |(home, own): (Home, Vec<_>)| {
        if own.len() == values.len() {
            home
        } else {
            Home { only_for: Some((selector, own)), ..home }
        }
    };
    homes.into_iter().map(narrowed).collect()
}

fn homes_in(table: &mut dyn Table, keys: &[&'static str]) -> Vec<Home> {
    let mut homes = Vec::new();
    table.visit(&mut |key| {
        homes.push(Home { key: key.name, table: keys.to_vec(), only_for: None });
        homes.extend(homes_under(key.value, &[keys, &[key.name]].concat()));
    });
    homes
}

/// Sets a table's selector, if it has one and that has the value. Returns its key and its values.
fn select(table: &mut dyn Table, value: &str) -> Option<(&'static str, &'static [&'static str])> {
    let mut found = None;
    table.visit(&mut |key| {
        if let Slot::Choice(choice) = key.value.slot()
            && SELECTORS.contains(&key.name)
        {
            choice.choose(value);
            found = Some((key.name, choice.names()));
        }
    });
    found
}
