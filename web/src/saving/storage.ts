// What the browser remembers. A tab prefers its own copy, so two tabs keep two drafts.

import * as v from "valibot";
import { VERSION } from "./link";

const keyOf = (name: string) => `oddsmith/${VERSION}/${name}`;

export function recall<T>(name: string, schema: v.GenericSchema<unknown, T>): T | undefined {
  try {
    const text = sessionStorage.getItem(keyOf(name)) ?? localStorage.getItem(keyOf(name));
    return text === null ? undefined : v.parse(schema, JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** False if the browser refuses, as when storage is full or forbidden. */
export function remember(name: string, value: unknown): boolean {
  try {
    for (const storage of [sessionStorage, localStorage]) {
      storage.setItem(keyOf(name), JSON.stringify(value));
    }
    return true;
  } catch {
    return false;
  }
}
