// The requests that crates/wasm answers, and its replies.

export interface Calls {
  vocabulary: Call<Record<string, never>, Vocabulary>;
  check: Call<{ designs: Design[] }, Checked[]>;
  solve: Call<{ question: Question }, Run[]>;
  show: Call<{ question: Question; layout: Layout }, Shown>;
  export: Call<{ question: Question; view: View; format: Format }, string>;
  read_position: Call<{ text: string; mines: number | null }, string>;
  analyze: Call<{ position: string }, Analysis>;
  advise: Call<{ position: string; player: string; rule: string }, Advice>;
  play: Call<{ board: string; rule: string; seed: number; clicks: number[] }, Played>;
}

/** The engine is two modules, so that a view loads only the one it needs. */
export type Part = "models" | "mines";

interface Call<Request, Reply> {
  request: Request;
  reply: Reply;
}

/** What the worker says. After a crash it must be replaced. */
export type Message =
  | { kind: "progress"; progress: Progress }
  | { kind: "reply"; json: string }
  | { kind: "refusal" | "crash"; message: string };

export interface Progress {
  unit: string;
  done: number;
  total: number | undefined;
}

export interface Vocabulary {
  keywords: string[];
  builtins: string[];
}

export interface Design {
  name: string;
  text: string;
  settings: [string, string][];
}

export type Mode = "auto" | "exact" | "float" | "simulate";
export type View = "exactly" | "at_least" | "at_most";
export type Format = "json" | "csv" | "svg" | "strategy";

export interface Method {
  mode: Mode;
  plays: number;
  seed: number;
  summary: boolean;
  strategy: boolean;
  megabytes: number;
}

export interface Question {
  designs: Design[];
  method: Method;
}

export interface Layout {
  view: View;
  pages: number[];
  design: number;
  choices_page: number;
  choices_filter: string;
}

export interface Param {
  name: string;
  default: string;
}

export interface Checked {
  params: Param[] | null;
  problems: Problem[];
}

export interface Place {
  line: number;
  from: number;
  to: number;
}

export interface Problem {
  severity: "error" | "warning";
  message: string;
  help: string | null;
  place: Place | null;
  notes: { place: Place; text: string }[];
  /** The last rolls of a play that reaches a fault, after `skipped` earlier ones. */
  play: { place: Place; text: string }[];
  skipped: number;
}

export interface Run {
  /** Null if there is no answer. */
  mode: Exclude<Mode, "auto"> | null;
  limited: boolean;
  problems: Problem[];
}

export interface Shown {
  panels: Panel[];
  best_play: BestPlay | null;
}

export interface Figure {
  /** Null beyond a double's range. */
  value: number | null;
  short: string;
  /** The fraction, or else the decimal with its margin. */
  full: string;
  exact: boolean;
  partial: boolean;
}

export interface Paging {
  page: number;
  pages: number;
  from: number;
  to: number;
  rows: number;
}

export interface Panel {
  name: string;
  series: Series[];
  rows: { value: string; chances: (Figure | null)[] }[];
  paging: Paging;
  highest: number;
}

export type Point = [x: number, y: number, xText: string, yText: string];

export interface Series {
  design: number;
  mean: Figure | null;
  deviation: Figure | null;
  median: string | null;
  rest: Figure | null;
  endless: Figure | null;
  points: Point[];
}

export interface Option {
  value: string;
  worth: Figure | null;
}

export interface BestPlay {
  maximizes: boolean;
  goal: Figure;
  /** Whether the rows are every choice, rather than the opening ones. */
  whole: boolean;
  rows: {
    line: number;
    by_opponent: boolean;
    situation: string;
    take: Option;
    others: Option[];
    more: number;
  }[];
  paging: Paging;
}

/** Cells are numbered in reading order. */
export interface Analysis {
  risks: (number | null)[];
  errors: (number | null)[];
  samples: number | null;
  conflict: { message: string; clues: number[] } | null;
}

export interface Advice {
  clicks: number[];
  guess: boolean;
  why: string;
  clues: number[];
}

export interface Played {
  state: "playing" | "won" | "lost";
  position: string;
  hit: number | null;
  /** Told only once the game is over. */
  mines: number[];
  analysis: Analysis;
}
