// The page's side of the engine.

import { Channel, type Watch } from "./channel";
import { PART_OF, type Calls } from "./messages";
import type { Build, Part } from "./workerMessages";

const MODULE_URLS = import.meta.glob<string>("../../generated/*.wasm", {
  query: "?url",
  import: "default",
  eager: true,
});

interface Extras extends Watch {
  /** For a call that crates/wasm declares with `bytes`. */
  bytes?: Uint8Array;
}

/** These calls have a worker of their own, so that they do not wait for a long solve. */
const ASIDE: string[] = ["glance", "inquire"];
let aside: Promise<Channel> | undefined;

const channels: Partial<Record<Part, Promise<Channel>>> = {};

/** Asks the part of the engine that has this call, and fetches that part first if need be. */
export async function call<Name extends keyof Calls>(
  name: Name,
  request: Calls[Name]["request"],
  { bytes, ...watch }: Extras = {},
): Promise<Calls[Name]["reply"]> {
  const channel = await (ASIDE.includes(name) ? loadAside() : load(PART_OF[name]));
  const json = JSON.stringify(request, wellFormed);
  return JSON.parse(await channel.ask({ name, json, bytes }, watch)) as Calls[Name]["reply"];
}

/** Starts to fetch a part of the engine, unless that is under way or done. */
export function load(part: Part): Promise<Channel> {
  return (channels[part] ??= fetchBuild(part === "models" ? "starter" : part).then(
    (build) => new Channel(build, () => fetchBuild(part)),
    (error) => {
      delete channels[part];
      throw error;
    },
  ));
}

function loadAside(): Promise<Channel> {
  return (aside ??= fetchBuild("models").then(
    (build) => new Channel(build, () => Promise.resolve(build)),
    (error) => {
      aside = undefined;
      throw error;
    },
  ));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Rust's strings cannot hold half of a surrogate pair. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value;
}

async function fetchBuild(name: Build["name"]): Promise<Build> {
  try {
    const response = await fetch(MODULE_URLS[`../../generated/${name}_bg.wasm`] ?? name);
    if (!response.ok) throw new Error(`status ${response.status}`);
    // Streaming would need the host to know WebAssembly's media type.
    return { name, module: await WebAssembly.compile(await response.arrayBuffer()) };
  } catch (cause) {
    throw new Error(`the engine did not load (${messageOf(cause)})`, { cause });
  }
}
