// A position as the page holds it. Only the engine reads other forms than this tidy one.

import * as v from "valibot";

/** The page draws an element for each cell. */
export const LONGEST_SIDE = 100;
export const COVERED = "H";
export const FLAGGED = "F";

export interface Position {
  width: number;
  height: number;
  mines: number;
  /** In reading order: covered, flagged or a digit. */
  cells: string[];
}

export const PLAYERS = [
  ["strong", "Strong"],
  ["fast", "Fast"],
  ["greedy", "Greedy"],
] as const;

export const playerSchema = v.optional(v.picklist(PLAYERS.map(([name]) => name)), "strong");

/** Reads a `.mine` file as the engine writes it, or its first line alone. */
export function parse(text: string): Position {
  const [header = "", ...rows] = text.split("\n");
  const [width = 0, height = 0, mines = 0] = header.split("x").map(Number);
  return { width, height, mines, cells: [...rows.join("")] };
}

export function boardOf({ width, height, mines }: Omit<Position, "cells">): string {
  return `${width}x${height}x${mines}`;
}

export function write(position: Position): string {
  const rows = rowsOf(position).map((row) => row.join(""));
  return [boardOf(position), ...rows, ""].join("\n");
}

export function fitsThePage(text: string): boolean {
  const { width, height } = parse(text);
  return [width, height].every((side) => side >= 1 && side <= LONGEST_SIDE);
}

export function isTidy(text: string): boolean {
  const { width, height, cells } = parse(text);
  return (
    /^\d+x\d+x\d+\n[HF0-8\n]+$/.test(text) && fitsThePage(text) && cells.length === width * height
  );
}

export function rowsOf({ width, height, cells }: Position): string[][] {
  return Array.from({ length: height }, (_, y) => cells.slice(y * width, (y + 1) * width));
}

/** Keeps the top left corner. */
export function resized(position: Position, width: number, height: number): Position {
  const rows = rowsOf(position);
  const cell = (index: number) => rows[Math.floor(index / width)]?.[index % width] ?? COVERED;
  const cells = Array.from({ length: width * height }, (_, index) => cell(index));
  return { width, height, mines: Math.min(position.mines, cells.length), cells };
}

export function neighbours({ width, height }: Position, index: number): number[] {
  const near = (at: number, size: number) =>
    [at - 1, at, at + 1].filter((one) => one >= 0 && one < size);
  return near(Math.floor(index / width), height)
    .flatMap((y) => near(index % width, width).map((x) => y * width + x))
    .filter((other) => other !== index);
}
