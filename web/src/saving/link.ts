// A link is `#VIEW/VERSION/DATA`, where DATA is JSON, compressed with zlib (which has a checksum) and
// written in base64url.

import { base64urlnopad } from "@scure/base";
import { deflate, Inflate } from "pako";
import * as v from "valibot";
import { VERSION, type Kind } from "./kind";

/** Six designs from the largest files that the page opens fit in this. */
const MOST_MEGABYTES = 8;

class TooLarge extends Error {}

export function viewOf(hash: string): string {
  return /^#(\w*)/.exec(hash)?.[1] ?? "";
}

export function linkTo(view: string, value: unknown): string {
  // Sites that turn text into links drop a last `_` or `-`. Spaces after the JSON give another end.
  for (let json = JSON.stringify(value); ; json += " ") {
    const data = base64urlnopad.encode(deflate(json));
    if (!/[_-]$/.test(data)) return `#${view}/${VERSION}/${data}`;
  }
}

/** What a link carries, if anything. Punctuation after it is ignored. Throws if it cannot be read. */
export async function readLink<T extends object>(
  hash: string,
  kind: Kind<T>,
): Promise<T | undefined> {
  const [, version, data = ""] = /^#\w+\/([^/]+)\/?([\w-]*)/.exec(hash) ?? [];
  if (!version) return undefined;
  if (Number(version) > VERSION) throw new Error("that link was made by a newer oddsmith");
  // A link of version 1 may have lost its last character on the way.
  for (const lost of ["", "_", "-"]) {
    const read = v.safeParse(kind.schema, decoded(data + lost));
    if (!read.success) continue;
    return version === "1" && kind.upgrade ? kind.upgrade(read.output) : read.output;
  }
  throw new Error("that link is damaged or cut short. Ask for it again");
}

function decoded(data: string): unknown {
  const inflater = new Inflate({ to: "string" });
  let [json, whole] = ["", false];
  inflater.onEnd = (status) => (whole = Number(status) === 0);
  inflater.onData = (chunk: unknown) => {
    json += chunk as string;
    if (json.length > MOST_MEGABYTES << 20) {
      throw new TooLarge(`that link holds more than the ${MOST_MEGABYTES} MB that the page opens`);
    }
  };
  try {
    inflater.push(base64urlnopad.decode(data), true);
    return whole ? JSON.parse(json) : undefined;
  } catch (error) {
    if (error instanceof TooLarge) throw error;
    return undefined;
  }
}
