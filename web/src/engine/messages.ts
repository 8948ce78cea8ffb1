// Written by `cargo test -p oddsmith-wasm` from the types in crates/wasm. Do not edit.

export type Calls = {
  read_position: { request: PositionText, reply: string },
  analyze: { request: ToAnalyze, reply: Analysis },
  advise: { request: ToAdvise, reply: Advice },
  play: { request: Moves, reply: Played },
  vocabulary: { request: null, reply: Vocabulary },
  respell: { request: Array<string>, reply: Array<string> },
  check: { request: Array<Design>, reply: Array<Checked> },
  solve: { request: Question, reply: Array<Run> },
  show: { request: ToShow, reply: Shown },
  glance: { request: ToShow, reply: Shown },
  inquire: { request: Inquiry, reply: Replied },
  export: { request: ToExport, reply: string },
  read_picture: { request: number | null, reply: Pictured },
  review: { request: Moves | null, reply: Reviewed },
  replay_step: { request: Step, reply: Stepped },
};

export const PART_OF = {
  read_position: "mines",
  analyze: "mines",
  advise: "mines",
  play: "mines",
  vocabulary: "models",
  respell: "models",
  check: "models",
  solve: "models",
  show: "models",
  glance: "models",
  inquire: "models",
  export: "models",
  read_picture: "pictures",
  review: "mines",
  replay_step: "mines",
} as const;

export type About = { "ask": string } | { "explain": string } | "tree" | { "play": number } | { "at": Array<[string, string]> } | "text" | { "find": [string, string, Sought, string] };

/**
 * What to click and why.
 */
export type Advice = { clicks: Array<number>, guess: boolean, why: string,
/**
 * The clues that prove the first click safe, if the proof has a short form.
 */
clues: Array<number>, };

export type Alternative = { value: string,
/**
 * Null if it is not finite.
 */
worth: Figure | null, };

/**
 * Each cell's risk, or the clues that conflict.
 */
export type Analysis = { risks: Array<number | null>,
/**
 * Half the width of each risk's 95% interval, if the risks were sampled.
 */
errors: Array<number | null>, samples: number | null, conflict: Conflict | null, };

export type BestPlay = { maximizes: boolean, goal: Figure,
/**
 * Whether the rows are every choice, rather than the opening ones.
 */
whole: boolean,
/**
 * How many opening choices the rows leave out.
 */
left_out: number,
/**
 * Whether a worth leaves out what was counted before its choice.
 */
from_here: boolean, rows: Array<Choice>, paging: Paging,
/**
 * Why the search cannot be understood, if it cannot.
 */
misread: string | null, };

/**
 * All that can be found without solving a design.
 */
export type Checked = {
/**
 * Null if the text has a mistake.
 */
params: Array<Param> | null, problems: Array<Problem>,
/**
 * The other language, if the text is refused and seems to be written in that one.
 */
meant: Language | null, };

export type Choice = { line: number, by_opponent: boolean, situation: string, take: Alternative,
/**
 * The best of the other options, and how many `more` there are.
 */
others: Array<Alternative>, more: number, };

export type Conflict = { message: string, clues: Array<number>, };

/**
 * A model with values for its params.
 */
export type Design = { name: string, text: string,
/**
 * May name params that the text has lost since they were set.
 */
settings: Array<[string, string]>,
/**
 * Left out for `odds`.
 */
language?: Language, };

export type Figure = {
/**
 * Null beyond a double's range.
 */
value: number | null, short: string,
/**
 * The fraction, or else the decimal with its margin.
 */
full: string, exact: boolean, partial: boolean, };

export type Format = "json" | "csv" | "svg" | "md" | "strategy";

export type Guess = { moves_before: number, risk: number, best: number, clues: Array<number>, needless: boolean, mistake: boolean, };

export type Inquiry = { design: Design, method: Method, about: About, };

export type Language = "odds" | "anydice";

/**
 * Which part of the answers is on show.
 */
export type Layout = { view: View,
/**
 * The page of each panel's table.
 */
pages: Array<number>,
/**
 * The design whose best play is shown, with the page of it and the words to find in it.
 */
design: number, choices_page: number, choices_filter: string, };

export type Method = { mode: Mode, plays: number, seed: number, summary: boolean, strategy: boolean, megabytes: number, };

export type Mode = "auto" | "exact" | "float" | "simulate";

/**
 * A game from its start.
 */
export type Moves = { board: string, rule: string, seed: number, clicks: Array<number>,
/**
 * Whether proofs alone win the game from its first click.
 */
no_guess: boolean, };

export type Note = { place: Place, text: string, };

/**
 * A page of a table: the rows `from..to` of all its `rows`.
 */
export type Paging = { page: number, pages: number, from: number, to: number, rows: number, };

export type Panel = { name: string, series: Array<Series>, rows: Array<Row>, paging: Paging,
/**
 * The highest chance on any page.
 */
highest: number, };

export type Param = { name: string, default: string, };

export type Pictured = { position: string,
/**
 * The board's left, top, width and height in the picture.
 */
frame: [number, number, number, number],
/**
 * The cells that the player flagged, which `position` has as covered.
 */
flags: Array<number>, notes: Array<string>, };

/**
 * `from` and `to` count UTF-16 units, as JavaScript does.
 */
export type Place = { line: number, from: number, to: number, };

export type Played = { state: Standing, position: string, hit: number | null,
/**
 * Told only once the game is over.
 */
mines: Array<number>, analysis: Analysis,
/**
 * How many of the clicks it takes to get here: any later ones changed nothing.
 */
needed_clicks: number,
/**
 * Why the last click was refused, if it was. A refused click changes nothing.
 */
refusal: string | null, };

/**
 * A value and its chance, then both in words.
 */
export type Point = [number, number, string, string];

/**
 * A position in any form that the library reads.
 */
export type PositionText = { text: string,
/**
 * The total of mines, for a text that has none.
 */
mines: number | null, };

export type Problem = { severity: Severity, message: string, help: string | null, place: Place | null, notes: Array<Note>,
/**
 * The last rolls of a play that reaches a fault, after `skipped` earlier ones.
 */
play: Array<Note>, skipped: number, };

/**
 * Several designs, to be answered side by side.
 */
export type Question = { designs: Array<Design>, method: Method, };

export type Replied = { text: string,
/**
 * The setting that a search found.
 */
found: string | null, };

export type Reviewed = {
/**
 * The cell of each move.
 */
moves: Array<number>, guesses: Array<Guess>, verdict: string,
/**
 * The whole review, as the command line prints it.
 */
text: string, };

export type Row = { value: string,
/**
 * One for each series; null where it does not list the value and may still have it.
 */
chances: Array<Figure | null>, };

/**
 * How a design's run ended.
 */
export type Run = {
/**
 * Null if there is no answer.
 */
mode: Mode | null,
/**
 * Whether a limit stopped it, rather than a mistake.
 */
limited: boolean, problems: Array<Problem>, };

/**
 * One design's measures and chart.
 */
export type Series = { design: number, mean: Figure | null, deviation: Figure | null, median: string | null, rest: Figure | null, endless: Figure | null, points: Array<Point>, };

export type Severity = "error" | "warning";

/**
 * The charts and tables of the designs that have an answer.
 */
export type Shown = { panels: Array<Panel>, best_play: BestPlay | null,
/**
 * For each design with an `observe`, its index and the chance that all of them hold.
 */
evidence: Array<[number, Figure]>, };

export type Sought = "until" | "least" | "greatest";

export type Standing = "playing" | "won" | "lost";

export type Step = { game: Moves | null, moves: number, };

export type Stepped = { position: string,
/**
 * By the numbers alone, since the player's flags may be wrong.
 */
analysis: Analysis, };

export type ToAdvise = { position: string, player: string, rule: string, };

export type ToAnalyze = { position: string, };

export type ToExport = { question: Question, view: View, format: Format, };

export type ToShow = { question: Question, layout: Layout, };

export type View = "exactly" | "at_least" | "at_most";

export type Vocabulary = { keywords: Array<string>, builtins: Array<string>, };
