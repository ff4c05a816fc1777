//! Draws one frame as SVG: a row for each lane, against the budget.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use speleo_formats::TraceZone;

use super::path::{CriticalPath, title};
use super::stages::{color, purpose};
use crate::timings::ms;

/// In pixels: the picture's width, the chart's left, width and top, and a row's height.
const WIDTH: f64 = 1000.0;
const LEFT: f64 = 90.0;
const CHART: f64 = 880.0;
const TOP: f64 = 84.0;
const ROW: f64 = 38.0;
/// The legend's columns, and the height of its rows in pixels.
const KEY_COLUMNS: usize = 3;
const KEY_ROW: f64 = 20.0;
const ALARM: &str = "#c62828";

pub struct Timeline<'a> {
    pub path: &'a CriticalPath<'a>,
    pub lanes: usize,
}

impl Display for Timeline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key_rows = self.keys().len().div_ceil(KEY_COLUMNS);
        let height = self.bottom() + 44.0 + KEY_ROW * key_rows as f64;
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12">"#
        )?;
        writeln!(f, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
        text(f, [12.0, 24.0], r#"font-size="16" font-weight="bold""#, &self.path.headline())?;
        text(f, [12.0, 46.0], r#"font-size="14""#, &self.path.verdict())?;
        self.axes(f)?;
        self.zones(f)?;
        if let Some(budget) = self.path.frame.budget {
            let (x, top, bottom) = (self.x(ms(budget)), TOP - 8.0, self.bottom());
            let style = format!(r#"stroke="{ALARM}" stroke-width="2" stroke-dasharray="5 3""#);
            writeln!(f, r#"<path d="M{x:.2} {top}V{bottom}" {style}/>"#)?;
            text(f, [x, top - 5.0], &format!(r#"fill="{ALARM}" text-anchor="middle""#), "budget")?;
        }
        self.legend(f)?;
        writeln!(f, "</svg>")
    }
}

impl Timeline<'_> {
    /// The milliseconds that the chart shows.
    fn span(&self) -> f64 {
        let frame = self.path.frame;
        ms(frame.duration.max(frame.budget.unwrap_or_default())).max(1e-3)
    }

    fn x(&self, milliseconds: f64) -> f64 {
        LEFT + CHART * milliseconds / self.span()
    }

    fn bottom(&self) -> f64 {
        TOP + ROW * self.lanes as f64
    }

    /// A zone's left, top and width.
    fn place(&self, zone: &TraceZone) -> [f64; 3] {
        let left = self.x(ms(zone.start.saturating_sub(self.path.frame.start)));
        [left, TOP + ROW * zone.lane as f64 + 3.0, (self.x(ms(zone.duration)) - LEFT).max(0.5)]
    }

    fn axes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = (self.span() / 2.5).log10().floor();
        let steps = [1.0, 2.0, 5.0].map(|step| step * 10f64.powf(power));
        let step = steps.into_iter().find(|step| self.span() / step <= 12.0).unwrap_or(steps[2]);
        for time in (0..=(self.span() / step) as u32).map(|count| f64::from(count) * step) {
            let (x, bottom, digits) = (self.x(time), self.bottom(), -power.min(0.0) as usize);
            writeln!(f, r#"<path d="M{x:.2} {TOP}V{bottom}" stroke="gainsboro"/>"#)?;
            text(f, [x, bottom + 16.0], r#"text-anchor="middle""#, &format!("{time:.digits$} ms"))?;
        }
        (0..self.lanes).try_for_each(|lane| {
            text(f, [12.0, TOP + ROW * lane as f64 + 20.0], "", &TraceZone::lane_name(lane))
        })
    }

    fn zones(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for zone in &self.path.frame.zones {
            let ([x, y, width], fill, name) = (self.place(zone), color(&zone.name), title(zone));
            writeln!(
                f,
                r#"<rect x="{x:.2}" y="{y}" width="{width:.2}" height="24" fill="{fill}" stroke="white" stroke-width="0.3"><title>{}, {:.3} ms</title></rect>"#,
                escaped(&name),
                ms(zone.duration)
            )?;
            if width > 7.0 * name.len() as f64 + 8.0 {
                text(f, [x + 4.0, y + 16.0], r#"pointer-events="none""#, &name)?;
            }
        }
        for [x, y, width] in self.path.steps.iter().map(|step| self.place(step)) {
            writeln!(f, r#"<rect x="{x:.2}" y="{}" width="{width:.2}" height="3"/>"#, y + 26.0)?;
        }
        Ok(())
    }

    /// The legend: each entry's words, colour and height.
    fn keys(&self) -> Vec<(String, &'static str, f64)> {
        let names: BTreeSet<&str> = self.path.frame.zones.iter().map(|zone| &*zone.name).collect();
        let key = |name| (format!("{name} {}", purpose(name)), color(name), 12.0);
        names.into_iter().map(key).chain([("critical path".to_owned(), "black", 3.0)]).collect()
    }

    fn legend(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (count, (words, fill, height)) in self.keys().into_iter().enumerate() {
            let x = 12.0 + (WIDTH / KEY_COLUMNS as f64).floor() * (count % KEY_COLUMNS) as f64;
            let y = self.bottom() + 44.0 + KEY_ROW * (count / KEY_COLUMNS) as f64;
            let top = y - height / 2.0;
            writeln!(f, r#"<rect x="{x}" y="{top}" width="12" height="{height}" fill="{fill}"/>"#)?;
            text(f, [x + 17.0, y + 4.0], "", &words)?;
        }
        Ok(())
    }
}

fn text(f: &mut fmt::Formatter<'_>, [x, y]: [f64; 2], style: &str, words: &str) -> fmt::Result {
    writeln!(f, r#"<text x="{x:.2}" y="{y}" {style}>{}</text>"#, escaped(words))
}

fn escaped(words: &str) -> String {
    super::printable(words).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
