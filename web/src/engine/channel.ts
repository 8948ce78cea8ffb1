import type { Message, Part, Progress } from "./protocol";

/** An abandoned request gets this long to end by itself, which saves starting a new worker. */
const GRACE_MS = 150;

export interface Watch {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

interface Job extends Watch {
  request: string;
  resolve: (json: string) => void;
  reject: (error: Error) => void;
}

/** A worker and its queue of requests, any of which can be abandoned. */
export class Channel {
  private readonly queue: Job[] = [];
  private running: Job | undefined;
  private worker: Worker | undefined;

  constructor(
    private readonly part: Part,
    private readonly module: WebAssembly.Module,
  ) {}

  ask(request: string, watch: Watch): Promise<string> {
    return new Promise((resolve, reject) => {
      const job = { ...watch, request, resolve, reject };
      watch.signal?.addEventListener("abort", () => {
        reject(new Error("the work was stopped"));
        setTimeout(() => this.running === job && this.finish(true), GRACE_MS);
      });
      this.queue.push(job);
      this.startNext();
    });
  }

  private startNext() {
    while (!this.running && this.queue.length > 0) {
      const job = this.queue.shift();
      if (!job || job.signal?.aborted) continue;
      this.running = job;
      this.worker ??= this.spawn();
      this.worker.postMessage(job.request);
    }
  }

  private finish(replaceWorker: boolean) {
    if (replaceWorker) {
      this.worker?.terminate();
      this.worker = undefined;
    }
    this.running = undefined;
    this.startNext();
  }

  private spawn(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    const hear = (message: Message) => {
      const job = this.running;
      if (worker !== this.worker || !job) return;
      if (message.kind === "progress") return job.onProgress?.(message.progress);
      if (message.kind === "reply") job.resolve(message.json);
      else job.reject(new Error(message.message));
      this.finish(message.kind === "crash");
    };
    worker.onmessage = ({ data }: MessageEvent<Message>) => hear(data);
    worker.onerror = () => hear({ kind: "crash", message: "the engine did not start" });
    worker.postMessage({ part: this.part, module: this.module });
    return worker;
  }
}
