import { COVERED, FLAGGED } from "./position";

const ICONS = {
  flag: "M6 3h1.7v.4L16 7.2l-8.3 3.7V15H11v2H3v-2h3z",
  mine: "M9 2h2v2.6l2.1.9 1.9-1.9L16.4 5l-1.9 1.9.9 2.1H18v2h-2.6l-.9 2.1 1.9 1.9-1.4 1.4-1.9-1.9-2.1.9V18H9v-2.6l-2.1-.9L5 16.4 3.6 15l1.9-1.9-.9-2.1H2V9h2.6l.9-2.1L3.6 5 5 3.6l1.9 1.9L9 4.6z",
  safe: "M8.2 15 3.5 10.3l1.7-1.7 3 3 6.6-6.6 1.7 1.7z",
};

/** The least risk of each shade after the first. */
const SHADES = [0.1, 0.25, 0.45, 0.7];

export type Mark = "advised" | "clue" | "conflict" | "hit" | "misflagged" | "played";

const MARK_WORDS: Record<Mark, string> = {
  advised: "advised",
  clue: "part of the proof",
  conflict: "in conflict",
  hit: "exploded",
  misflagged: "no mine here",
  played: "played next",
};

export interface CellState {
  symbol: string;
  risk: number | null | undefined;
  /** Half the width of the 95% interval, if the risk was sampled. */
  error: number | null | undefined;
}

export function Icon({ name }: { name: keyof typeof ICONS }) {
  return (
    <svg viewBox="0 0 20 20" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

/** A cell's class and content. A risk is always told by a number or a shape as well as a colour. */
export function look({ symbol, risk }: CellState): [string, preact.ComponentChildren] {
  if (symbol === FLAGGED) return ["covered flagged", <Icon name="flag" />];
  if (symbol !== COVERED) return [`opened number-${symbol}`, symbol === "0" ? "" : symbol];
  if (risk === null || risk === undefined) return ["covered", ""];
  if (risk === 0) return ["covered safe", <Icon name="safe" />];
  if (risk === 1) return ["covered mine", <Icon name="mine" />];
  const shade = SHADES.filter((least) => risk >= least).length;
  return [
    `covered risk shade-${shade}`,
    <>
      {percent(risk, 0)}
      <small>%</small>
    </>,
  ];
}

export function describe({ symbol, risk, error }: CellState, mark: Mark | undefined): string {
  const words = symbol === FLAGGED ? ["flagged"] : symbol === COVERED ? [] : [`shows ${symbol}`];
  if (typeof risk === "number") {
    const margin = error ? ` ± ${(error * 100).toPrecision(2)}` : "";
    words.push(risk === 0 ? "safe" : risk === 1 ? "a mine" : `${percent(risk, 2)}${margin}% risk`);
  }
  if (words.length === 0) words.push("covered");
  return [...words, ...(mark ? [MARK_WORDS[mark]] : [])].join(", ");
}

/** A risk in doubt never reads as 0 or 100. */
function percent(risk: number, decimals: number): string {
  const [text, unit] = [(risk * 100).toFixed(decimals), 10 ** -decimals];
  if (Number(text) === 0) return `<${unit.toFixed(decimals)}`;
  return Number(text) === 100 ? `>${(100 - unit).toFixed(decimals)}` : text;
}
