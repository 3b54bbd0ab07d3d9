//! A measured figure with its baseline and target, and the table that shows them.

use serde::Serialize;

const COLUMNS: usize = 7;

#[derive(Serialize)]
pub struct Figure {
    name: String,
    value: f64,
    unit: &'static str,
    against: Option<Baseline>,
    target: Option<Target>,
}

#[derive(Serialize)]
struct Baseline {
    name: String,
    value: f64,
    ratio: f64,
}

/// Upper bounds.
#[derive(Serialize)]
struct Target {
    on: Bounded,
    must_reach: f64,
    aim_for: Option<f64>,
    verdict: &'static str,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Bounded {
    Value,
    Ratio,
}

impl Target {
    fn judge(on: Bounded, measured: f64, must_reach: f64, aim_for: Option<f64>) -> Target {
        let verdict = match aim_for {
            Some(aim) if measured <= aim => "aim met",
            _ if measured <= must_reach => "reached",
            _ => "missed",
        };
        Target { on, must_reach, aim_for, verdict }
    }
}

impl Figure {
    pub fn new(name: impl Into<String>, value: f64, unit: &'static str) -> Figure {
        Figure { name: name.into(), value, unit, against: None, target: None }
    }

    /// Says what it is a figure of, in a table that has several alike.
    pub fn of(self, subject: &str) -> Figure {
        Figure { name: format!("{subject}: {}", self.name), ..self }
    }

    pub fn against(self, name: impl Into<String>, value: f64) -> Figure {
        // Nothing against nothing is no change.
        let ratio = if self.value == value { 1.0 } else { self.value / value };
        Figure { against: Some(Baseline { name: name.into(), value, ratio }), ..self }
    }

    /// Bounds the ratio if there is one, and otherwise the value.
    pub fn target(self, must_reach: f64, aim_for: f64) -> Figure {
        let target = match &self.against {
            Some(baseline) => Target::judge(Bounded::Ratio, baseline.ratio, must_reach, Some(aim_for)),
            None => Target::judge(Bounded::Value, self.value, must_reach, Some(aim_for)),
        };
        Figure { target: Some(target), ..self }
    }

    /// Bounds the value, whatever stands beside it.
    pub fn at_most(self, must_reach: f64) -> Figure {
        Figure { target: Some(Target::judge(Bounded::Value, self.value, must_reach, None)), ..self }
    }

    fn show(&self, what: Bounded, number: f64) -> String {
        match what {
            Bounded::Value => format!("{} {}", three_digits(number), self.unit).trim_end().to_owned(),
            Bounded::Ratio => format!("{number:.2}×"),
        }
    }

    fn cells(&self) -> [String; COLUMNS] {
        let [against, ratio] = match &self.against {
            Some(baseline) => [
                format!("{}: {}", baseline.name, self.show(Bounded::Value, baseline.value)),
                self.show(Bounded::Ratio, baseline.ratio),
            ],
            None => Default::default(),
        };
        let [must_reach, aim_for, verdict] = match &self.target {
            Some(target) => [
                self.show(target.on, target.must_reach),
                target.aim_for.map(|aim| self.show(target.on, aim)).unwrap_or_default(),
                target.verdict.into(),
            ],
            None => Default::default(),
        };
        [self.name.clone(), self.show(Bounded::Value, self.value), against, ratio, must_reach, aim_for, verdict]
    }
}

/// With as many decimals as make three significant digits, up to three, and with none for a whole number.
fn three_digits(number: f64) -> String {
    let magnitude = number.abs().log10().floor();
    let decimals = if number.fract() == 0.0 { 0 } else { (2.0 - magnitude).clamp(0.0, 3.0) as usize };
    format!("{number:.decimals$}")
}

pub fn table(title: &str, figures: &[Figure]) -> String {
    let mut rows = vec![[title, "tileduel", "against", "ratio", "must reach", "aim for", ""].map(String::from)];
    rows.extend(figures.iter().map(Figure::cells));
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; COLUMNS] = std::array::from_fn(widest);

    let mut text = String::new();
    for row in &rows {
        let padded: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        text += padded.join("  ").trim_end();
        text += "\n";
    }
    text
}
