//! Tells a table's data from what a person wrote around it: units, totals, averages and notes.

use std::collections::HashMap;

use serde_json::Value;

use super::csv_rows::Row;
use super::fields::letters_of;

const TOTALS: [&str; 11] = [
    "total",
    "totals",
    "grandtotal",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "somme",
    "suma",
    "totale",
    "totaal",
];
const AVERAGES: [&str; 3] = ["average", "avg", "mean"];
/// A spreadsheet saves its results as it shows them, rounded.
const TOLERANCE: f64 = 0.01;

/// What a row is, if it is no data. `above` are the rows of data before it.
pub(super) fn kind_of(row: &Row, above: &Sums, is_last: bool) -> Option<&'static str> {
    let name = letters_of(&row.name);
    if row.cells.is_empty() {
        return is_note(row).then_some("a note");
    }
    let is_word = |cell: &Value| cell.as_str().is_some_and(|it| !it.contains(char::is_numeric));
    if above.rows == 0 && ["", "unit", "units"].contains(&&*name) && row.cells.values().all(is_word)
    {
        return Some("a row of units");
    }
    let is_total = if TOTALS.contains(&&*name) {
        is_last && above.rows > 0 || above.are_shared_out(row, 1)
    } else {
        row.name.is_empty() && above.are_shared_out(row, 1)
    };
    let is_average = AVERAGES.contains(&&*name) && above.are_shared_out(row, above.rows);
    is_total.then_some("a total").or(is_average.then_some("an average"))
}

/// A name alone can also be a row of defaults. A note reads as prose, or has a mark that no name has.
fn is_note(row: &Row) -> bool {
    let words = row.name.split_whitespace().count();
    let is_marked = row.name.contains(':') || !row.name.starts_with(is_name_start);
    is_marked || words > 2 || words == 2 && row.is_short
}

fn is_name_start(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The sum of each column of numbers, over some rows.
#[derive(Default)]
pub(super) struct Sums {
    rows: usize,
    by_column: HashMap<String, f64>,
}

impl Sums {
    pub fn add(&mut self, row: &Row) {
        self.rows += 1;
        for (column, number) in numbers(row) {
            *self.by_column.entry(column.clone()).or_default() += number;
        }
    }

    /// Whether a row has numbers, and each is its column's sum over `shares`.
    fn are_shared_out(&self, row: &Row, shares: usize) -> bool {
        let matches = |(column, number): (&String, f64)| {
            let expected = self.by_column.get(column).unwrap_or(&0.0) / shares as f64;
            (number - expected).abs() <= TOLERANCE * expected.abs()
        };
        self.rows > 1 && numbers(row).next().is_some() && numbers(row).all(matches)
    }
}

fn numbers(row: &Row) -> impl Iterator<Item = (&String, f64)> {
    row.cells.iter().filter_map(|(column, cell)| Some((column, Value::as_f64(cell)?)))
}
