import { useEffect, useRef, useState } from "preact/hooks";
import type { Advice, Analysis } from "../engine/messages";
import { describe, Icon, look, type CellState, type Mark } from "./Cell";
import { COVERED, rowsOf, type Position } from "./position";
import { useDrag } from "./useDrag";

/** Boards with more columns than this do not fit a phone. */
const NARROW = 10;

interface Props {
  position: Position;
  analysis: Pick<Analysis, "risks" | "errors"> | undefined;
  /** Whether the analysis is of an earlier position. */
  stale: boolean;
  marks: Map<number, Mark>;
  onPress: (cell: number) => void;
  onFlag: (cell: number) => void;
  /** The advised cell is scrolled into view, once for each value of this. */
  reveal: unknown;
  onDrag?: (cells: number[], drag: number) => void;
  /** With this the board can be typed like a text, cell after cell. */
  onType?: (cell: number, symbol: string) => void;
}

/** A board for the mouse, the finger and the keyboard. */
export function Grid(props: Props) {
  const { position, analysis, stale, marks, reveal, onPress, onFlag, onDrag, onType } = props;
  const { width, height, cells } = position;
  const grid = useRef<HTMLDivElement>(null);
  const revealed = useRef<unknown>(undefined);
  const drag = useDrag(position, onDrag);
  const [focused, setFocused] = useState(0);
  const [pointed, setPointed] = useState<number>();
  const current = Math.min(focused, cells.length - 1);
  const state = (cell: number): CellState => ({
    symbol: cells[cell] ?? "",
    risk: analysis?.risks[cell],
    error: analysis?.errors[cell],
  });
  const name = (cell: number) =>
    `${cell % width},${Math.floor(cell / width)}: ${describe(state(cell), marks.get(cell))}`;

  useEffect(() => {
    const advised = reveal !== revealed.current && grid.current?.querySelector(".advised");
    if (!advised) return;
    revealed.current = reveal;
    advised.scrollIntoView({ block: "nearest", inline: "nearest" });
  });

  const focus = (cell: number) =>
    grid.current?.querySelectorAll<HTMLElement>(".cell")[cell]?.focus();
  const onKeyDown = (cell: number, event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const { key } = event;
    const next = moved(key, cell, position);
    if (next !== undefined) focus(next);
    else if (key === "Enter" || key === " ") onPress(cell);
    else if (onType && /^[0-8fh]$/i.test(key)) {
      onType(cell, key.toUpperCase());
      focus(cell + 1);
    } else if (onType && (key === "Backspace" || key === "Delete")) {
      const erased = key === "Delete" ? cell : Math.max(0, cell - 1);
      onType(erased, COVERED);
      focus(erased);
    } else if (key.toLowerCase() === "f") onFlag(cell);
    else return;
    event.preventDefault();
  };

  return (
    <>
      <div
        class={width > NARROW ? "board wide" : "board"}
        style={{ "--columns": width, "--rows": height }}
      >
        <div class="axis across" aria-hidden="true">
          {Array.from({ length: width }, (_, x) => (
            <span key={x}>{x}</span>
          ))}
        </div>
        <div
          ref={grid}
          role="grid"
          aria-label="Board"
          aria-busy={stale}
          onMouseLeave={() => setPointed(undefined)}
        >
          {rowsOf(position).map((row, y) => (
            <div key={y} role="row">
              <span class="axis" aria-hidden="true">
                {y}
              </span>
              {row.map((_, x) => {
                const cell = y * width + x;
                const [style, content] = look(state(cell));
                return (
                  <div
                    key={x}
                    role="gridcell"
                    class={`cell ${style} ${marks.get(cell) ?? ""}`}
                    tabIndex={cell === current ? 0 : -1}
                    aria-label={name(cell)}
                    onFocus={() => {
                      setFocused(cell);
                      setPointed(cell);
                    }}
                    onKeyDown={(event) => onKeyDown(cell, event)}
                    onMouseDown={(event) => drag.start(cell, event)}
                    onMouseEnter={() => setPointed(cell)}
                    onClick={() => drag.dragged.current || onPress(cell)}
                    onContextMenu={(event) => {
                      event.preventDefault();
                      onFlag(cell);
                    }}
                  >
                    {content}
                  </div>
                );
              })}
            </div>
          ))}
        </div>
      </div>
      <p class="legend muted">
        <span>
          <i class="cell covered safe">
            <Icon name="safe" />
          </i>{" "}
          safe
        </span>
        <span>
          <i class="cell covered mine">
            <Icon name="mine" />
          </i>{" "}
          mine
        </span>
        <span>
          <i class="cell covered risk shade-2">
            33<small>%</small>
          </i>{" "}
          chance of a mine
        </span>
        <span class="spacer" />
        <span class="pointed">
          {pointed !== undefined && pointed < cells.length ? name(pointed) : "cells are named x,y"}
        </span>
      </p>
    </>
  );
}

export function marksOf(advice: Advice | undefined): Map<number, Mark> {
  return new Map<number, Mark>([
    ...(advice?.clues ?? []).map((cell) => [cell, "clue"] as const),
    ...(advice?.clicks ?? []).slice(0, 1).map((cell) => [cell, "advised"] as const),
  ]);
}

export function Sampled({ analysis }: { analysis: Analysis | undefined }) {
  if (!analysis?.samples) return null;
  return (
    <p class="caution">
      This position is too wide to count, so the risks are estimates from{" "}
      {analysis.samples.toLocaleString("en")} layouts. Point at a cell for its margin.
    </p>
  );
}

/** The cell that a key moves to. */
function moved(key: string, cell: number, { width, height }: Position): number | undefined {
  const [x, y] = [cell % width, Math.floor(cell / width)];
  const targets: Record<string, number> = {
    ArrowLeft: x > 0 ? cell - 1 : cell,
    ArrowRight: x < width - 1 ? cell + 1 : cell,
    ArrowUp: y > 0 ? cell - width : cell,
    ArrowDown: y < height - 1 ? cell + width : cell,
    Home: cell - x,
    End: cell - x + width - 1,
  };
  return targets[key];
}
