// Runs the engine off the page's thread. Its first message is the compiled module.

import startMines, { ask_mines } from "../../generated/mines";
import startModels, { ask_models } from "../../generated/models";
import type { Message, Part } from "./protocol";

const PROGRESS_INTERVAL_MS = 100;
const PARTS = { models: [startModels, ask_models], mines: [startMines, ask_mines] } as const;

let engine: Promise<(request: string) => string> | undefined;
let lastProgress = 0;
let panic: string | undefined;

const say = (message: Message) => postMessage(message);

// crates/wasm imports these.
Object.assign(globalThis, {
  engineHost: {
    progress(unit: string, done: number, total: number | undefined) {
      if (performance.now() - lastProgress < PROGRESS_INTERVAL_MS) return;
      lastProgress = performance.now();
      say({ kind: "progress", progress: { unit, done, total } });
    },
    panic(message: string) {
      panic = message;
    },
  },
});

onmessage = async ({ data }: MessageEvent<{ part: Part; module: WebAssembly.Module } | string>) => {
  if (typeof data !== "string") {
    const [start, ask] = PARTS[data.part];
    engine = start({ module_or_path: data.module }).then(() => ask);
    return;
  }
  try {
    if (!engine) throw new Error("the engine was not started");
    lastProgress = performance.now();
    say({ kind: "reply", json: (await engine)(data) });
  } catch (error) {
    say(failure(error));
  }
};

function failure(error: unknown): Message {
  const crash = (message: string): Message => ({ kind: "crash", message });
  if (panic && !panic.includes("capacity overflow")) return crash(`oddsmith has a bug: ${panic}`);
  // Without a panic, Rust traps only when an allocation fails.
  if (error instanceof WebAssembly.RuntimeError) {
    return crash("the work needs more memory than the browser gives a page");
  }
  // The engine throws plain errors; any other kind is the browser's, such as a full stack.
  if (error instanceof Error && error.name === "Error") {
    return { kind: "refusal", message: error.message };
  }
  return crash(`the browser stopped the work (${String(error)})`);
}
