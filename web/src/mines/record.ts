// A game as its drafts and its links keep it: the engine deals the same mines from the same seed.

import * as v from "valibot";
import type { Kind } from "../saving/kind";
import { fitsThePage, LONGEST_SIDE, playerSchema } from "./position";

export const BOARDS = [
  ["9x9x10", "Beginner"],
  ["16x16x40", "Intermediate"],
  ["30x16x99", "Expert"],
] as const;

export const RULES = [
  ["opening", "Opens an area"],
  ["safe", "Is safe"],
  ["any", "May be a mine"],
] as const;

const cells = v.array(
  v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(LONGEST_SIDE ** 2)),
);

const schema = v.object({
  board: v.pipe(v.string(), v.regex(/^\d+x\d+x\d+$/), v.check(fitsThePage)),
  rule: v.picklist(RULES.map(([name]) => name)),
  seed: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
  no_guess: v.optional(v.boolean(), false),
  clicks: v.optional(cells, []),
  flags: v.optional(cells, []),
  risks: v.optional(v.boolean(), true),
  player: playerSchema,
});

export type GameRecord = v.InferOutput<typeof schema>;

export const GAME: Kind<GameRecord> = {
  view: "mines",
  schema,
  settings: ["risks", "player"],
  title: ({ board, clicks }) => `${board} game, ${clicks.length} dug`,
  stepBack: (game) =>
    game.clicks.length > 0 ? { ...game, clicks: game.clicks.slice(0, -1) } : undefined,
  initial() {
    const [board] = BOARDS[innerWidth < 700 ? 0 : 1];
    return v.parse(schema, { board, rule: "opening", ...freshDeal() });
  },
};

export function freshDeal(): Pick<GameRecord, "seed" | "clicks" | "flags"> {
  return { seed: Math.floor(Math.random() * 2 ** 32), clicks: [], flags: [] };
}
