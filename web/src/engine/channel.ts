import type { Build, Progress, Report, Request, Start } from "./workerMessages";

/** An abandoned request gets this long to end by itself, which saves starting a new worker. */
const GRACE_MS = 150;

export interface Watch {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

interface Job extends Watch {
  request: Request;
  resolve: (json: string) => void;
  reject: (error: Error) => void;
}

/** A worker and its queue of requests, any of which can be abandoned. */
export class Channel {
  private readonly queue: Job[] = [];
  private running: Job | undefined;
  private worker: Worker | undefined;
  private handedOver: string | undefined;

  constructor(
    private build: Build,
    private readonly fetchWhole: () => Promise<Build>,
  ) {}

  ask(request: Request, watch: Watch): Promise<string> {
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

  private async retryOnWhole(job: Job) {
    try {
      this.build = await this.fetchWhole();
      this.queue.unshift(job);
    } catch (error) {
      job.reject(error as Error);
    }
    if (this.running === job) this.finish(true);
  }

  private spawn(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    const hear = (report: Report) => {
      const job = this.running;
      if (worker !== this.worker || !job) return;
      if (report.kind === "progress") return job.onProgress?.(report.progress);
      if (report.kind === "beyond starter") return void this.retryOnWhole(job);
      if (report.kind === "reply") job.resolve(report.json);
      else job.reject(new Error(report.message));
      if (report.kind === "crash") this.handedOver = undefined;
      else this.handedOver = report.handedOver ?? this.handedOver;
      this.finish(report.kind === "crash" || report.handedOver !== undefined);
    };
    worker.onmessage = ({ data }: MessageEvent<Report>) => hear(data);
    worker.onerror = () => hear({ kind: "crash", message: "the engine did not start" });
    worker.postMessage({ ...this.build, handedOver: this.handedOver } satisfies Start);
    return worker;
  }
}
