// A link is `#VIEW/VERSION/DATA`, where DATA is JSON, compressed with zlib (which has a checksum) and
// written in base64url. Links are kept for ever: a version's fields may gain optional ones, and never change.

import { base64urlnopad } from "@scure/base";
import { deflate, inflate } from "pako";
import * as v from "valibot";

export const VERSION = 1;

export function viewOf(hash: string): string {
  return hash.slice(1).split("/")[0] ?? "";
}

export function linkTo(view: string, value: unknown): string {
  return `#${view}/${VERSION}/${base64urlnopad.encode(deflate(JSON.stringify(value)))}`;
}

/** What a link carries, if anything. Throws if that cannot be read. */
export function readLink<T>(hash: string, schema: v.GenericSchema<unknown, T>): T | undefined {
  const [, version, data = ""] = hash.split("/");
  if (!version) return undefined;
  if (Number(version) > VERSION) throw new Error("That link was made by a newer oddsmith.");
  try {
    return v.parse(schema, JSON.parse(inflate(base64urlnopad.decode(data), { to: "string" })));
  } catch (cause) {
    throw new Error("That link is damaged or cut short. Ask for it again.", { cause });
  }
}
