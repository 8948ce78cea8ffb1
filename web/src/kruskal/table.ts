// What the Kruskal view keeps in its drafts and its links.

import * as v from "valibot";
import type { Kind } from "../saving/kind";

export const PLAYERS = ["A", "B"] as const;

export const RANGES = {
  dice: { min: 10, max: 200 },
  within: { min: 1, max: 10 },
  sides: { min: 2, max: 12 },
};

const whole = ({ min, max }: { min: number; max: number }) =>
  v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
const start = whole({ min: 0, max: RANGES.within.max - 1 });

const schema = v.pipe(
  v.object({
    row: v.pipe(
      v.array(whole({ min: 1, max: RANGES.sides.max })),
      v.minLength(RANGES.dice.min),
      v.maxLength(RANGES.dice.max),
    ),
    within: whole(RANGES.within),
    sides: whole(RANGES.sides),
    starts: v.pipe(v.array(start), v.length(PLAYERS.length)),
  }),
  v.check(({ row, sides }) => row.every((pips) => pips <= sides)),
);

export const TABLE: Kind<v.InferOutput<typeof schema>> = {
  view: "kruskal",
  schema,
  settings: [],
  title: ({ row, sides }) => `A row of ${row.length} d${sides}`,
  initial: () => ({ row: rolled(50, 6), within: 5, sides: 6, starts: [0, 3] }),
};

export function rolled(dice: number, sides: number): number[] {
  return Array.from({ length: dice }, () => 1 + Math.floor(Math.random() * sides));
}
