// What the solver keeps in its drafts and its links.

import * as v from "valibot";
import type { Kind } from "../saving/kind";
import { boardOf, isTidy, parse, playerSchema } from "./position";
import sample from "./sample.mine?raw";

const schema = v.object({ position: v.pipe(v.string(), v.check(isTidy)), player: playerSchema });

export const POSITION: Kind<v.InferOutput<typeof schema>> = {
  view: "position",
  schema,
  settings: ["player"],
  initial: () => ({ position: sample.replaceAll("\r", ""), player: "strong" }),
  title(value) {
    const position = parse(value.position);
    const opened = position.cells.filter((symbol) => /\d/.test(symbol)).length;
    return `${boardOf(position)} position, ${opened} opened`;
  },
};
