// Runs one part of the engine off the page's thread. Its first message is the compiled module.

import type * as Bindings from "../../generated/models";
import { OUT_OF_MEMORY, type Report, type Request, type Start } from "./workerMessages";

const PROGRESS_INTERVAL_MS = 100;
/** A module's memory never shrinks, so a worker that has grown past this asks to be replaced. */
const MOST_IDLE_BYTES = 128 << 20;
const BINDINGS = import.meta.glob<typeof Bindings>("../../generated/*.js", { eager: true });

let engine: Promise<{ bindings: typeof Bindings; memory: WebAssembly.Memory }> | undefined;
let lastProgress = 0;
let panic: string | undefined;

const say = (report: Report) => postMessage(report);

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

onmessage = ({ data }: MessageEvent<Start | Request>) => {
  if ("module" in data) engine = start(data);
  else answer(data).then(say, (error) => say(reportOf(error)));
};

async function start({ name, module, handedOver }: Start) {
  const bindings = BINDINGS[`../../generated/${name}.js`];
  if (!bindings) throw new Error(`the page was built without the part ${name}`);
  const { memory } = await bindings.default({ module_or_path: module });
  if (handedOver) bindings.take_over(handedOver);
  return { bindings, memory };
}

async function answer({ name, json, bytes = new Uint8Array() }: Request): Promise<Report> {
  if (!engine) throw new Error("the engine was not started");
  const { bindings, memory } = await engine;
  const handOver = () =>
    memory.buffer.byteLength > MOST_IDLE_BYTES ? bindings.hand_over() : undefined;
  lastProgress = performance.now();
  try {
    return { kind: "reply", json: bindings.ask(name, json, bytes), handedOver: handOver() };
  } catch (error) {
    // The engine throws plain errors; any other kind is the browser's, such as a full stack.
    if (!(error instanceof Error) || error.name !== "Error") throw error;
    return { kind: "refusal", message: error.message, handedOver: handOver() };
  }
}

function reportOf(crash: unknown): Report {
  if (panic?.includes("this needs the whole engine")) return { kind: "beyond starter" };
  return { kind: "crash", message: causeOf(crash) };
}

function causeOf(crash: unknown): string {
  if (panic && !panic.includes("capacity overflow")) return `oddsmith has a bug: ${panic}`;
  // Without a panic, Rust traps only when an allocation fails.
  if (crash instanceof WebAssembly.RuntimeError) return OUT_OF_MEMORY;
  return `the browser stopped the work (${String(crash)})`;
}
