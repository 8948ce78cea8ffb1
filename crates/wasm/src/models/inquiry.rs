//! Questions about one design's answer.

use oddsmith::{Aim, Error, Plays, Report};
use serde::{Deserialize, Serialize};

use super::design::{Design, Method};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Inquiry {
    design: Design,
    method: Method,
    about: About,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
enum About {
    Ask(String),
    Explain(String),
    Tree,
    Play(u64),
    /// Variables with their values.
    At(Vec<(String, String)>),
    /// The whole answer, where an output that is a pair is a grid.
    Text,
    /// A param, its values, the aim and its question.
    Find(String, String, Sought, String),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
enum Sought {
    Until,
    Least,
    Greatest,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Replied {
    text: String,
    /// The setting that a search found.
    found: Option<String>,
}

pub fn inquire(Inquiry { design, method, about }: Inquiry) -> Result<Replied, Error> {
    oddsmith_core::beyond_starter();
    let (options, is_whole) = (method.options(), matches!(about, About::Text | About::At(_)));
    let answer = design.solve_with(&match about {
        About::Ask(question) => options.ask(&question),
        About::Explain(outcome) => options.plays(Plays::explaining(outcome)),
        About::Tree => options.plays(Plays::All),
        About::Play(seed) => options.plays(Plays::Sample { seed }),
        About::At(values) => {
            values.iter().fold(options.summary(true), |all, (name, value)| all.at(name, value))
        }
        About::Text => options,
        About::Find(param, values, Sought::Until, question) => {
            options.find(&param, &values, Aim::Until(question))
        }
        About::Find(param, values, Sought::Least, question) => {
            options.find(&param, &values, Aim::Least(question))
        }
        About::Find(param, values, Sought::Greatest, question) => {
            options.find(&param, &values, Aim::Greatest(question))
        }
    })?;
    let found = answer
        .found()
        .and_then(|(param, _)| answer.params().iter().find(|(name, _)| name == param));
    let report = Report::new([&answer]);
    Ok(Replied {
        text: if is_whole { report.table() } else { report.replies() },
        found: found.map(|(_, value)| value.to_string()),
    })
}
