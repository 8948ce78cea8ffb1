// What the page and a worker say to each other.

import type { PART_OF } from "./messages";

/** The engine is several modules, so that each is fetched only when it is needed. */
export type Part = (typeof PART_OF)[keyof typeof PART_OF];

/** The starter stands in for `models` until a question needs what it leaves out. */
export interface Build {
  name: Part | "starter";
  module: WebAssembly.Module;
}

export interface Start extends Build {
  /** What the worker before this one handed over. */
  handedOver: string | undefined;
}

export interface Request {
  name: string;
  json: string;
  bytes: Uint8Array | undefined;
}

/** A worker must be replaced once it has crashed or handed over. */
export type Report =
  | { kind: "progress"; progress: Progress }
  | { kind: "reply"; json: string; handedOver?: string }
  | { kind: "refusal"; message: string; handedOver?: string }
  | { kind: "beyond starter" }
  | { kind: "crash"; message: string };

export interface Progress {
  unit: string;
  done: number;
  total: number | undefined;
}

export const OUT_OF_MEMORY = "the work needs more memory than the browser gives a page";
