// The first release kept one record for each view: what was on show, and the drafts that it replaced.

import * as v from "valibot";
import { addDraft } from "./drafts";
import type { Kind } from "./kind";
import { shared, thisTab } from "./storage";

const recordSchema = v.object({ value: v.unknown(), earlier: v.array(v.unknown()) });

/**
 * Moves the first release's drafts of a view into the store, and gives the one that this tab showed.
 * A record is removed only when all of it is in the store.
 */
export async function migrateDrafts<T extends object>(kind: Kind<T>): Promise<T | undefined> {
  const key = `oddsmith/1/${kind.view}`;
  let shown: T | undefined;
  for (const storage of [shared, thisTab]) {
    const record = storage.get(key, recordSchema);
    if (!record) continue;
    let whole = true;
    const now = Date.now();
    for (const [age, old] of [record.value, ...record.earlier].entries()) {
      const read = v.safeParse(kind.schema, old);
      const value = read.success ? ((await kind.upgrade?.(read.output)) ?? read.output) : undefined;
      if (!value || !addDraft({ kind, changed: now - age, value })) whole = false;
      if (age === 0) shown = value ?? shown;
    }
    if (whole) storage.remove(key);
  }
  return shown;
}
