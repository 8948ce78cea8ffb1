//! A row drawn with its players' paths: in a terminal, as SVG and as a LaTeX worksheet.

use serde_json::json;

use super::Row;
use crate::{Error, chart, text};

const MOST_PLAYERS: usize = 26;
const COLUMNS: usize = 78;
const DICE_A_LINE: usize = 42;

/// A row, the path of each player along it, and the die where they have all met.
///
/// ```
/// let row: oddsmith::kruskal::Row = "2 5 3 1 1 4".parse()?;
/// let drawing = row.drawing([0, 3])?;
/// assert_eq!(drawing.paths(), [vec![0, 2, 5], vec![3, 4, 5]]);
/// assert_eq!(drawing.meeting(), Some(5));
/// # Ok::<(), oddsmith::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Drawing {
    row: Row,
    paths: Vec<Vec<usize>>,
    meeting: Option<usize>,
}

impl Drawing {
    pub(super) fn new(
        row: &Row,
        starts: impl IntoIterator<Item = usize>,
    ) -> Result<Drawing, Error> {
        let starts: Vec<usize> = starts.into_iter().take(MOST_PLAYERS + 1).collect();
        let dice = row.dice().len();
        if !(1..=MOST_PLAYERS).contains(&starts.len()) {
            return Err(Error::usage("a drawing has 1 to 26 players"));
        } else if starts.iter().any(|&start| start >= dice) {
            return Err(Error::usage(format!(
                "a player starts off the row, which ends at die {dice}"
            )));
        }
        let on_row = |&start: &usize| row.path(start).into_iter().filter(|&at| at < dice).collect();
        let meeting = starts.iter().try_fold(starts[0], |met, &start| row.meeting(met, start));
        Ok(Drawing { row: row.clone(), paths: starts.iter().map(on_row).collect(), meeting })
    }

    /// For each player, the indices of the dice they stand on. They stop on the last.
    ///
    /// ```
    /// let drawing = "253114".parse::<oddsmith::kruskal::Row>()?.drawing([1])?;
    /// assert_eq!(drawing.paths(), [[1]]);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn paths(&self) -> &[Vec<usize>] {
        &self.paths
    }

    /// The index of the first die on every path.
    ///
    /// ```
    /// let drawing = "253114".parse::<oddsmith::kruskal::Row>()?.drawing([0, 1])?;
    /// assert_eq!(drawing.meeting(), None);
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn meeting(&self) -> Option<usize> {
        self.meeting
    }

    /// For a terminal: the dice, with the meeting die in brackets, and a line for each player.
    ///
    /// ```
    /// let drawing = "253114".parse::<oddsmith::kruskal::Row>()?.drawing([0, 3])?;
    /// assert!(drawing.render(false).starts_with("1  2 5 3 1 1[4]\nA  o---o-----o\n"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn render(&self, colour: bool) -> String {
        let dice = self.row.dice();
        let width = dice.iter().max().map_or(1, |most| most.to_string().len());
        let margin = dice.len().to_string().len();
        let a_line = (COLUMNS - margin - 2) / (width + 1) / 5 * 5;
        let mut blocks = Vec::new();
        for (first, dice) in (0..).step_by(a_line).zip(dice.chunks(a_line)) {
            let mut block = format!("{:>margin$}  ", first + 1);
            for (at, die) in (first..).zip(dice) {
                if Some(at) == self.meeting {
                    block.pop();
                    block += &painted(&format!("[{die:>width$}]"), "1;7", colour);
                } else {
                    block += &format!("{die:>width$} ");
                }
            }
            block = format!("{}\n", block.trim_end());
            for (player, path) in self.paths.iter().enumerate() {
                let cells = (first..first + dice.len()).map(|at| track(path, at, width));
                let line = format!("{:>margin$} {}", name(player), cells.collect::<String>());
                block += &painted(line.trim_end(), &(31 + player % 6).to_string(), colour);
                block.push('\n');
            }
            blocks.push(block);
        }
        format!("{}\n{}\n", blocks.join("\n"), self.verdict())
    }

    /// One line of JSON, which numbers the dice from 1.
    ///
    /// ```
    /// let drawing = "253114".parse::<oddsmith::kruskal::Row>()?.drawing([0, 3])?;
    /// assert!(drawing.json().contains(r#""paths":[[1,3,6],[4,5,6]],"meeting":6"#));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn json(&self) -> String {
        let numbers = |path: &Vec<usize>| path.iter().map(|at| at + 1).collect::<Vec<_>>();
        let paths: Vec<_> = self.paths.iter().map(numbers).collect();
        let meeting = self.meeting.map(|at| at + 1);
        let line = json!({"format": 1, "row": self.row.dice(), "paths": paths, "meeting": meeting});
        format!("{line}\n")
    }

    /// A row for each die, with 1 under each player who stands on it.
    ///
    /// ```
    /// let drawing = "253114".parse::<oddsmith::kruskal::Row>()?.drawing([0, 3])?;
    /// assert!(drawing.csv().starts_with("die,pips,A,B\n1,2,1,0\n"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn csv(&self) -> String {
        let headings =
            ["die".into(), "pips".into()].into_iter().chain((0..self.paths.len()).map(name));
        let row = |(at, die): (usize, &u32)| {
            let stands = |path: &Vec<usize>| u8::from(path.binary_search(&at).is_ok()).to_string();
            let numbers = [(at + 1).to_string(), die.to_string()];
            numbers.into_iter().chain(self.paths.iter().map(stands)).collect::<Vec<_>>()
        };
        text::csv(
            [headings.collect()].into_iter().chain(self.row.dice().iter().enumerate().map(row)),
        )
    }

    /// A picture of the dice, with a track under them for each player.
    ///
    /// ```
    /// let drawing = oddsmith::kruskal::Row::random(50, 6, 1)?.drawing([0, 1])?;
    /// assert!(drawing.svg().starts_with("<svg"));
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn svg(&self) -> String {
        let players: Vec<_> = (0..).map(name).zip(self.paths.iter().map(Vec::as_slice)).collect();
        chart::document(&[chart::dice_row(
            &self.verdict(),
            self.row.dice(),
            &players,
            self.meeting,
        )])
    }

    fn verdict(&self) -> String {
        let stop = |path: &Vec<usize>| path.last().map_or(0, |last| last + 1);
        match self.meeting {
            Some(_) if self.paths.len() == 1 => format!("A stops on die {}.", stop(&self.paths[0])),
            Some(at) => {
                format!(
                    "The paths meet on die {} and stop on die {}.",
                    at + 1,
                    stop(&self.paths[0])
                )
            }
            None => {
                let stops = (0..)
                    .zip(&self.paths)
                    .map(|(at, path)| format!("{} on {}", name(at), stop(path)));
                format!(
                    "The players stop on different dice: {}.",
                    stops.collect::<Vec<_>>().join(", ")
                )
            }
        }
    }

    /// The row in LaTeX: plain, or with one player's dice in black and the meeting die underlined.
    fn latex(&self, player: Option<&Vec<usize>>, faces: bool) -> String {
        let die = |(at, die): (usize, &u32)| {
            let visited = player.is_some_and(|path| path.binary_search(&at).is_ok());
            let die = match (faces, visited) {
                (true, true) => format!("\\epsdice[black]{{{die}}}"),
                (true, false) => format!("\\epsdice{{{die}}}"),
                (false, true) => format!("\\blackdie{{{die}}}"),
                (false, false) => format!("\\whitedie{{{die}}}"),
            };
            let met = visited && self.paths.len() > 1 && Some(at) == self.meeting;
            if met { format!("\\underline{{{die}}}") } else { die }
        };
        let dice: Vec<String> = self.row.dice().iter().enumerate().map(die).collect();
        let lines = dice.chunks(if faces { DICE_A_LINE } else { DICE_A_LINE * 2 / 3 });
        lines.map(|line| format!("\\mbox{{\\strut{}}}\\par\n", line.join("\\,%\n"))).collect()
    }
}

/// A LaTeX document: the rows to work on, and then on a new page each row once for each player,
/// with the dice they visit in black and the meeting die underlined. Dice of up to six pips need
/// the `epsdice` package; larger ones are numbers in boxes.
///
/// ```
/// use oddsmith::kruskal::{Row, worksheet};
///
/// let rows = (0..13).map(|seed| Row::random(42, 6, seed)?.drawing([0, 1]));
/// let latex = worksheet(&rows.collect::<Result<Vec<_>, _>>()?);
/// assert!(latex.contains("\\epsdice[black]"));
/// # Ok::<(), oddsmith::Error>(())
/// ```
pub fn worksheet(drawings: &[Drawing]) -> String {
    let faces = drawings.iter().flat_map(|drawing| drawing.row.dice()).all(|&die| die <= 6);
    let dice = match faces {
        true => "\\usepackage{epsdice}",
        false => {
            "\\usepackage{color}\n\\setlength{\\fboxsep}{1pt}\n\
             \\newcommand{\\face}[1]{\\makebox[1.1em]{\\scriptsize #1}}\n\
             \\newcommand{\\whitedie}[1]{\\fcolorbox{black}{white}{\\face{#1}}}\n\
             \\newcommand{\\blackdie}[1]{\\fcolorbox{black}{black}{\\color{white}\\face{#1}}}"
        }
    };
    let (mut rows, mut answers) = (String::new(), String::new());
    for drawing in drawings {
        rows += &format!("{}\\vspace{{2em}}\n", drawing.latex(None, faces));
        answers.extend(drawing.paths.iter().map(|path| drawing.latex(Some(path), faces)));
        answers += "\\medskip\\pagebreak[2]\n";
    }
    format!(
        "\\documentclass[a4paper,12pt]{{article}}\n\\usepackage[margin=15mm]{{geometry}}\n{dice}\n\
         \\setlength{{\\parindent}}{{0pt}}\n\\pagestyle{{empty}}\n\\begin{{document}}\n\
         \\section*{{The Kruskal count}}\n\
         Start on one of the first few dice of a row. Hop on by the pips of the die you stand on,\n\
         and stop before you would leave the row. Now try another start. Where do you stop?\n\
         \\par\\bigskip\n{rows}\\newpage\n\\section*{{The paths}}\n\
         A player's dice are black. The die where the paths meet is underlined.\n\
         \\par\\bigskip\n{answers}\\end{{document}}\n"
    )
}

fn name(player: usize) -> String {
    char::from(b'A' + player as u8).into()
}

/// What a player's line has under a die and the space before it.
fn track(path: &[usize], at: usize, width: usize) -> String {
    match path.binary_search(&at) {
        Ok(0) => " ".repeat(width) + "o",
        Ok(_) => "-".repeat(width) + "o",
        Err(before) if before == 0 || before == path.len() => " ".repeat(width + 1),
        Err(_) => "-".repeat(width + 1),
    }
}

fn painted(text: &str, code: &str, colour: bool) -> String {
    if colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.into() }
}
