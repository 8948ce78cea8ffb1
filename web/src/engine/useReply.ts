import { useEffect, useRef, useState } from "preact/hooks";
import { call, messageOf } from "./client";
import type { Calls } from "./messages";
import type { Progress } from "./workerMessages";

/** How the current request stands. */
export interface Work {
  busy: boolean;
  progress: Progress | undefined;
  error: string | undefined;
  cancelled: boolean;
  cancel: () => void;
  retry: () => void;
}

export interface Asked<Name extends keyof Calls> extends Work {
  /** The reply to the current request, once it is in. */
  reply: Calls[Name]["reply"] | undefined;
  /** The last reply with its request, to show dimmed until the next. */
  last: Calls[Name] | undefined;
}

interface Status {
  key: string;
  progress?: Progress;
  error?: string;
  cancelled?: boolean;
}

/** Keeps the engine's reply to a request, and abandons the work on one that is out of date. */
export function useReply<Name extends keyof Calls>(
  name: Name,
  request: Calls[Name]["request"] | undefined,
  delayMs = 0,
  /** For a call that takes a file. A component is made anew for other bytes. */
  bytes?: Uint8Array,
): Asked<Name> {
  const key = request === undefined ? "" : JSON.stringify(request);
  const [last, setLast] = useState<{ key: string; call: Calls[Name] }>();
  const [status, setStatus] = useState<Status>();
  const [attempt, setAttempt] = useState(0);
  const controller = useRef<AbortController>(null);

  useEffect(() => {
    if (!key) return;
    const delay = controller.current ? delayMs : 0;
    const mine = (controller.current = new AbortController());
    const { signal } = mine;
    const request = JSON.parse(key) as Calls[Name]["request"];
    const onProgress = (progress: Progress) => !signal.aborted && setStatus({ key, progress });
    const timer = setTimeout(() => {
      call(name, request, { signal, onProgress, bytes }).then(
        (reply) => !signal.aborted && setLast({ key, call: { request, reply } as Calls[Name] }),
        (error) => !signal.aborted && setStatus({ key, error: messageOf(error) }),
      );
    }, delay);
    return () => {
      clearTimeout(timer);
      mine.abort();
      setStatus(undefined);
    };
  }, [name, key, delayMs, attempt, bytes]);

  const reply = last?.key === key ? last.call.reply : undefined;
  const { progress, error, cancelled = false } = (status?.key === key && status) || {};
  return {
    reply,
    last: last?.call,
    busy: key !== "" && reply === undefined && error === undefined && !cancelled,
    progress,
    error,
    cancelled,
    cancel() {
      controller.current?.abort();
      setStatus({ key, cancelled: true });
    },
    retry: () => setAttempt(attempt + 1),
  };
}
