// The page's side of the engine.

import minesUrl from "../../generated/mines_bg.wasm?url";
import modelsUrl from "../../generated/models_bg.wasm?url";
import { Channel, type Watch } from "./channel";
import type { Calls, Part } from "./protocol";

const MODULE_URLS = { models: modelsUrl, mines: minesUrl };
const PART_OF: Record<keyof Calls, Part> = {
  vocabulary: "models",
  check: "models",
  solve: "models",
  show: "models",
  export: "models",
  read_position: "mines",
  analyze: "mines",
  advise: "mines",
  play: "mines",
};

const channels: Partial<Record<Part, Promise<Channel>>> = {};

export async function call<Name extends keyof Calls>(
  name: Name,
  request: Calls[Name]["request"],
  watch: Watch = {},
): Promise<Calls[Name]["reply"]> {
  const channel = await load(PART_OF[name]);
  const json = await channel.ask(JSON.stringify({ [name]: request }, wellFormed), watch);
  return JSON.parse(json) as Calls[Name]["reply"];
}

/** Starts to fetch a part of the engine, unless that is under way or done. */
export function load(part: Part): Promise<Channel> {
  return (channels[part] ??= compile(MODULE_URLS[part]).then(
    (module) => new Channel(part, module),
    (cause) => {
      delete channels[part];
      throw new Error(`the engine did not load (${messageOf(cause)})`, { cause });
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

// Streaming would need the host to know WebAssembly's media type.
async function compile(url: string): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}
