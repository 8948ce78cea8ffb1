// The store of drafts that all tabs share. Each draft has a key of its own, so that no tab writes over
// another's, and only the user removes one.

import * as v from "valibot";
import { VERSION, workOf, type Kind } from "./kind";
import { shared } from "./storage";

const PREFIX = `oddsmith/${VERSION}/draft/`;

export interface Stored<T extends object = object> {
  id: string;
  kind: Kind<T>;
  /** In milliseconds since 1970. */
  changed: number;
  value: T;
}

let askedToPersist = false;

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

export function readDraft<T extends object>(kind: Kind<T>, id: string): Stored<T> | undefined {
  const schema = v.object({ view: v.literal(kind.view), changed: v.number(), value: v.unknown() });
  const record = shared.get(PREFIX + id, schema);
  const read = record && v.safeParse(kind.schema, record.value);
  return record && read?.success
    ? { id, kind, changed: record.changed, value: read.output }
    : undefined;
}

/** The latest first. */
export function draftsOf<T extends object>(...kinds: Kind<T>[]): Stored<T>[] {
  const keys = shared.keys().filter((key) => key.startsWith(PREFIX));
  return keys
    .flatMap((key) => kinds.flatMap((kind) => readDraft(kind, key.slice(PREFIX.length)) ?? []))
    .sort((a, b) => b.changed - a.changed);
}

/** The draft that holds the same work, if there is one. */
export function findDraft<T extends object>(kind: Kind<T>, value: T): Stored<T> | undefined {
  const work = workOf(kind, value);
  return draftsOf(kind).find((draft) => workOf(kind, draft.value) === work);
}

/** False if the browser refuses. */
export function writeDraft<T extends object>({ id, kind, changed, value }: Stored<T>): boolean {
  // Otherwise a browser may clear the storage: Safari does after seven days without a visit.
  if (!askedToPersist) void navigator.storage?.persist?.().catch(() => false);
  askedToPersist = true;
  return shared.set(PREFIX + id, { view: kind.view, changed, value });
}

/** Stores a draft unless its work is there already. False if the browser refuses. */
export function addDraft<T extends object>(draft: Omit<Stored<T>, "id">): boolean {
  return findDraft(draft.kind, draft.value) !== undefined || writeDraft({ ...draft, id: newId() });
}

export function removeDraft(id: string) {
  shared.remove(PREFIX + id);
}
