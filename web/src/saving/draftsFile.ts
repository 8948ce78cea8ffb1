// Drafts as a JSON file: all of them as a backup, or one that a plain model's file cannot hold.

import * as v from "valibot";
import type { Stored } from "./drafts";
import { readText } from "./files";
import { VERSION, type Kind } from "./kind";

/** More than browsers let a site store. */
const MOST_MEGABYTES = 32;

const fileSchema = v.object({ oddsmith_drafts: v.number(), drafts: v.array(v.unknown()) });
const draftSchema = v.object({
  view: v.string(),
  changed: v.pipe(v.number(), v.minValue(0), v.maxValue(8.64e15)),
  value: v.unknown(),
});

type Filed<T extends object> = Omit<Stored<T>, "id">;

export function writeDraftsFile(drafts: Filed<object>[]): string {
  const records = drafts.map(({ kind, changed, value }) => ({ view: kind.view, changed, value }));
  return `${JSON.stringify({ oddsmith_drafts: VERSION, drafts: records }, undefined, 2)}\n`;
}

/** The file's drafts of these kinds, and how many others it has. Throws if it is no such file. */
export async function readDraftsFile<T extends object>(file: File, kinds: Kind<T>[]) {
  const text = await readText(file, MOST_MEGABYTES);
  const read = v.safeParse(v.pipe(v.string(), v.parseJson(), fileSchema), text);
  if (!read.success) throw new Error("it is not a file of oddsmith drafts, or is cut short");
  if (read.output.oddsmith_drafts > VERSION) throw new Error("it was made by a newer oddsmith");
  const drafts = read.output.drafts.flatMap((record): Filed<T>[] => {
    if (!v.is(draftSchema, record)) return [];
    const kind = kinds.find(({ view }) => view === record.view);
    const value = kind && v.safeParse(kind.schema, record.value);
    return kind && value?.success ? [{ kind, changed: record.changed, value: value.output }] : [];
  });
  return { drafts, others: read.output.drafts.length - drafts.length };
}
