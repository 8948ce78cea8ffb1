//! The commands that read positions.

use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use oddsmith::mines::{Advice, Analysis, Method, Reader, Reading, Splitter};

use super::args::{Advise, Analyze, Source};
use super::{refuse_plot, report};
use crate::args::Format;
use crate::failure::Failure;
use crate::files;
use crate::session::Session;

/// No row of a position comes near this many bytes.
const LONGEST_LINE: u64 = 1 << 16;

pub fn analyze(options: &Analyze, session: &Session) -> Result<(), Failure> {
    let reading = read(&files::read_bytes(&options.source.file)?, &options.source)?;
    let method = match options.sample {
        Some(layouts) => Method::Sample { layouts, seed: options.seed },
        None if options.exact => Method::Exact,
        None => Method::Auto,
    };
    let analysis = reading.position.analyze_with(method, &session.control())?;
    if options.sample.is_none() && analysis.samples().is_some() {
        session.note("note: part of this position is too wide to count, and was sampled; --sample N sets the effort");
    }
    if let Some(cell) = options.explain {
        let proof = analysis.explain(cell, &session.control())?;
        report(session, || proof.render(session.colour()), || proof.json(), || proof.csv())?;
    } else {
        report(
            session,
            || analysis.render(session.colour()) + &notes(&reading, &analysis),
            || reading.added_to(&analysis.json(), &analysis),
            || analysis.csv(),
        )?;
    }
    session.plot(|| analysis.svg())
}

pub fn advise(options: &Advise, session: &Session) -> Result<(), Failure> {
    if options.source.file == Path::new("-") {
        return advise_stream(options, session);
    }
    advise_once(&files::read_bytes(&options.source.file)?, options, session)
}

fn advise_once(bytes: &[u8], options: &Advise, session: &Session) -> Result<(), Failure> {
    let (reading, advice) = advice(bytes, options, session)?;
    let table = || advice.render(session.colour()) + &notes(&reading, advice.analysis());
    report(
        session,
        table,
        || reading.added_to(&advice.json(), advice.analysis()),
        || advice.csv(),
    )?;
    session.plot(|| advice.svg())
}

/// Answers each position on standard input as soon as it is whole, and stops at the first bad one.
fn advise_stream(options: &Advise, session: &Session) -> Result<(), Failure> {
    refuse_plot(session, "advise -")?;
    if std::io::stdin()
        .lock()
        .fill_buf()
        .is_ok_and(|start| start.starts_with(b"\x89PNG") || start.starts_with(b"\xff\xd8"))
    {
        return advise_once(&files::read_bytes(&options.source.file)?, options, session);
    }
    let decoded = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(std::io::stdin().lock());
    let (mut input, mut splitter, mut answered) =
        (BufReader::new(decoded), Splitter::default(), false);
    for number in 1u64.. {
        let mut line = String::new();
        let ended = match input.by_ref().take(LONGEST_LINE).read_line(&mut line) {
            Ok(length) => length == 0,
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                return Err(Failure::Usage(format!(
                    "line {number} of <stdin> is not UTF-8 text; save it as UTF-8"
                )));
            }
            Err(error) => return Err(Failure::Usage(format!("cannot read <stdin>: {error}"))),
        };
        if let Some(text) = if ended { splitter.finish() } else { splitter.push(&line) } {
            let (reading, advice) = advice(text.as_bytes(), options, session)?;
            session.print(&match session.format() {
                Format::Table => format!(
                    "{advice}{}\n",
                    reading
                        .notes(advice.analysis())
                        .iter()
                        .map(|note| format!(" {note}"))
                        .collect::<String>()
                ),
                Format::Json => reading.added_to(&advice.json(), advice.analysis()),
                Format::Csv => advice.csv().split_inclusive('\n').skip(answered.into()).collect(),
            })?;
            answered = true;
        }
        if ended {
            break;
        }
    }
    Ok(())
}

fn advice(bytes: &[u8], options: &Advise, session: &Session) -> Result<(Reading, Advice), Failure> {
    let reading = read(bytes, &options.source)?;
    let advice = reading.position.advise_with(
        options.player,
        options.rule.first_click,
        &session.control(),
    )?;
    Ok((reading, advice))
}

fn read(bytes: &[u8], source: &Source) -> Result<Reading, Failure> {
    let reader = Reader::new().mines(source.mines).symbols(&source.symbols)?;
    let mut reading = if Reader::is_binary(bytes) {
        reader.picture(bytes)?
    } else {
        reader.text(&files::decode(bytes, &source.file)?)?
    };
    if source.ignore_flags {
        reading.position = reading.position.without_flags();
    }
    Ok(reading)
}

fn notes(reading: &Reading, analysis: &Analysis) -> String {
    reading.notes(analysis).iter().map(|note| format!("{note}\n")).collect()
}
