import type * as v from "valibot";

/**
 * The format of links, drafts and files of drafts. They are kept for ever: a value may gain optional
 * fields, and any other change needs a new version and an upgrade from the old.
 */
export const VERSION = 2;

/** What a view keeps in its links and its drafts. */
export interface Kind<T extends object = object> {
  view: string;
  schema: v.GenericSchema<unknown, T>;
  initial(): T;
  /** Names a draft in the list of drafts. */
  title(value: T): string;
  /** The fields that only say how the work is shown. Changing one is no edit, and Undo skips it. */
  settings: readonly string[];
  /** Gives a value of version 1 the meaning that it had then. */
  upgrade?(value: T): Promise<T>;
  /** The value one step earlier, for Undo to go on where its history ends. */
  stepBack?(value: T): T | undefined;
}

/** A text that is equal for two values if they differ only in their settings. */
export function workOf<T extends object>(kind: Kind<T>, value: T): string {
  const fields = Object.entries(value).filter(([name]) => !kind.settings.includes(name));
  return JSON.stringify(fields.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The work of one value with the settings of another. */
export function withSettings<T extends object>(kind: Kind<T>, work: T, settings: T): T {
  const fields = Object.entries(settings).filter(([name]) => kind.settings.includes(name));
  return { ...work, ...Object.fromEntries(fields) };
}
