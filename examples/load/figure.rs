//! A measured figure with its baseline and targets, and the table that shows them.

use serde::Serialize;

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

/// Upper bounds on the ratio if there is one, and otherwise on the value.
#[derive(Serialize)]
struct Target {
    must_reach: f64,
    aim_for: f64,
    verdict: &'static str,
}

impl Figure {
    pub fn new(name: impl Into<String>, value: f64, unit: &'static str) -> Figure {
        Figure { name: name.into(), value, unit, against: None, target: None }
    }

    pub fn against(self, name: impl Into<String>, value: f64) -> Figure {
        // Nothing against nothing is no change.
        let ratio = if self.value == value { 1.0 } else { self.value / value };
        Figure { against: Some(Baseline { name: name.into(), value, ratio }), ..self }
    }

    pub fn target(self, must_reach: f64, aim_for: f64) -> Figure {
        let verdict = match self.against.as_ref().map_or(self.value, |against| against.ratio) {
            judged if judged <= aim_for => "aim met",
            judged if judged <= must_reach => "reached",
            _ => "missed",
        };
        Figure { target: Some(Target { must_reach, aim_for, verdict }), ..self }
    }

    fn cells(&self) -> [String; 7] {
        let amount = |value: f64| {
            let decimals =
                if value.fract() == 0.0 { 0 } else { (2.0 - value.abs().log10().floor()).clamp(0.0, 3.0) as usize };
            format!("{value:.decimals$} {}", self.unit).trim_end().to_owned()
        };
        let bound = |value: f64| if self.against.is_some() { format!("{value:.2}×") } else { amount(value) };
        let [against, ratio] = self.against.as_ref().map_or_else(Default::default, |against| {
            [format!("{}: {}", against.name, amount(against.value)), bound(against.ratio)]
        });
        let [must_reach, aim_for, verdict] = self.target.as_ref().map_or_else(Default::default, |target| {
            [bound(target.must_reach), bound(target.aim_for), target.verdict.into()]
        });
        [self.name.clone(), amount(self.value), against, ratio, must_reach, aim_for, verdict]
    }
}

pub fn table(title: &str, figures: &[Figure]) -> String {
    let header = [title, "tileduel", "against", "ratio", "must reach", "aim for", ""].map(String::from);
    let rows: Vec<_> = std::iter::once(header).chain(figures.iter().map(Figure::cells)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &[String; 7]| {
        let padded: Vec<_> = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column))).collect();
        padded.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
