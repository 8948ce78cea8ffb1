// What the playground keeps in its draft and its links.

import * as v from "valibot";
import type { Design } from "../engine/protocol";
import type { Kind } from "../saving/useDraft";
import { exampleText } from "./examples";

export const MOST_DESIGNS = 6;
export const MOST_PLAYS = 1e12;
export const MEGABYTES = [64, 256, 1024] as const;

const whole = (min: number, max: number) =>
  v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));

const design = v.object({
  name: v.optional(v.string(), "model"),
  text: v.pipe(v.string(), v.transform(asEdited)),
  settings: v.optional(v.array(v.tuple([v.string(), v.string()])), []),
});

const schema = v.object({
  designs: v.pipe(v.array(design), v.minLength(1), v.maxLength(MOST_DESIGNS)),
  view: v.optional(v.picklist(["exactly", "at_least", "at_most"]), "exactly"),
  mode: v.optional(v.picklist(["auto", "exact", "float", "simulate"]), "auto"),
  plays: v.optional(whole(1, MOST_PLAYS), 100_000),
  seed: v.optional(whole(0, Number.MAX_SAFE_INTEGER), 0),
  summary: v.optional(v.boolean(), false),
  strategy: v.optional(v.boolean(), false),
  megabytes: v.optional(v.picklist(MEGABYTES), 1024),
});

export type Sheet = v.InferOutput<typeof schema>;

export const SHEET: Kind<Sheet> = {
  view: "models",
  schema,
  initial: () => sheetOf("bag_of_mice", exampleText("bag_of_mice")),
};

export function sheetOf(name: string, text: string, settings: Design["settings"] = []): Sheet {
  return v.parse(schema, { designs: [{ name, text, settings }] });
}

/** A copy of a design under a name that no other has. */
export function copyOf(design: Design, others: Design[]): Design {
  const stem = design.name.replace(/ \d+$/, "");
  let number = 2;
  while (others.some(({ name }) => name === `${stem} ${number}`)) number += 1;
  return { ...design, name: `${stem} ${number}` };
}

/** The editor has one kind of line end, and places must count the same characters as it does. */
function asEdited(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
