//! The results, as Markdown rows and as a chart.

use std::fmt::Write;

use crate::race::{Comparison, Spread, Target};

pub const HEADING: &str =
    "| Work | classvault, ms | Peer | Peer, ms | Ratio | Target |\n|---|--:|---|--:|--:|---|";

pub fn row(comparison: &Comparison) -> String {
    let Comparison {
        work,
        peer,
        ours,
        theirs,
        ratio,
        ..
    } = comparison;
    let time = |time: &Spread| format!("{:.0} ± {:.0}", time.median, time.deviation);
    let verdict = |is_met| if is_met { "met" } else { "**missed**" };
    let target = match comparison.target {
        Target::Reference => String::new(),
        Target::TimesAsFast(least) => format!("{least}×, {}", verdict(ratio.median >= least)),
        Target::MillisecondsSlower(most) => format!(
            "+{most} ms, {}",
            verdict(ours.median * (1.0 - ratio.median) <= most)
        ),
    };
    format!(
        "| {work} | {} | {peer} | {} | {:.2}× ± {:.2} | {target} |",
        time(ours),
        time(theirs),
        ratio.median,
        ratio.deviation,
    )
}

/// An SVG with a group of bars for each kind of work, scaled to its slowest runner.
pub fn chart(groups: &[Vec<Comparison>]) -> String {
    const LEFT: f64 = 200.0;
    const WIDEST: f64 = 420.0;
    let (mut body, mut y) = (String::new(), 8);
    for group in groups {
        let first = &group[0];
        let peers = group
            .iter()
            .map(|it| (it.peer, it.theirs.median, "#9aa4ae"));
        let bars: Vec<_> = [("classvault", first.ours.median, "#1a7f6b")]
            .into_iter()
            .chain(peers)
            .collect();
        let slowest = bars.iter().map(|(_, time, _)| *time).fold(0.0, f64::max);
        y += 22;
        writeln!(
            body,
            r#"<text x="12" y="{y}" font-weight="bold">{}</text>"#,
            first.work
        )
        .unwrap();
        for (label, time, colour) in bars {
            let width = WIDEST * time / slowest;
            y += 22;
            writeln!(
                body,
                r#"<text x="{}" y="{y}" text-anchor="end">{}</text><rect x="{LEFT}" y="{}" width="{width:.0}" height="16" fill="{colour}"/><text x="{:.0}" y="{y}">{time:.0} ms</text>"#,
                LEFT - 8.0,
                label.replace('`', ""),
                y - 13,
                LEFT + width + 6.0,
            )
            .unwrap();
        }
        y += 10;
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"700\" height=\"{}\" font-family=\"sans-serif\" font-size=\"13\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{body}</svg>\n",
        y + 8
    )
}
