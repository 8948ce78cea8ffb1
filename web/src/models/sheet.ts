// What the playground keeps in its draft and its links.

import * as v from "valibot";
import firstExample from "../../../examples/puzzles/bag_of_mice.odds?raw";
import { call } from "../engine/client";
import type { Design } from "../engine/messages";
import type { Kind } from "../saving/kind";
import { titleOf } from "./design";

export const MOST_DESIGNS = 6;
export const MOST_PLAYS = 1e12;
export const MEGABYTES = [64, 256, 1024] as const;

const whole = (min: number, max: number) =>
  v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));

const design = v.object({
  name: v.optional(v.string(), "model"),
  text: v.pipe(v.string(), v.transform(asEdited)),
  settings: v.optional(v.array(v.tuple([v.string(), v.string()])), []),
  language: v.optional(v.picklist(["odds", "anydice"])),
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
  settings: ["view", "mode", "plays", "seed", "summary", "strategy", "megabytes"],
  initial: () => sheetOf("bag_of_mice", firstExample),
  title: ({ designs }) => designs.map(titleOf).join(" | "),
  // The first release read some dice notation in a way that now has another spelling.
  async upgrade(sheet) {
    const texts = await call(
      "respell",
      sheet.designs.map(({ text }) => text),
    );
    const designs = sheet.designs.map((one, index) => ({ ...one, text: texts[index] ?? one.text }));
    return { ...sheet, designs };
  },
};

export function sheetOf(name: string, text: string, settings: Design["settings"] = []): Sheet {
  return v.parse(schema, { designs: [{ name, text, settings }] });
}

/** A sheet for a file's text, in the language that its name stands for. */
export function sheetOfFile(fileName: string, text: string): Sheet {
  const language = /\.anydice$/i.test(fileName) ? { language: "anydice" } : {};
  return v.parse(schema, {
    designs: [{ name: fileName.replace(/\.\w+$/, ""), text, ...language }],
  });
}

/** The editor has one kind of line end, and places must count the same characters as it does. */
function asEdited(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
