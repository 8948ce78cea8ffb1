import { useEffect, useState } from "preact/hooks";
import type { Calls, ToShow } from "../engine/messages";
import { useReply, type Asked } from "../engine/useReply";

/** An answer that comes sooner than this needs no estimate before it. */
const PATIENCE_MS = 500;

/** A simulated answer, for as long as the automatic method has no true one. */
export function useGlance(request: ToShow, solve: Asked<"solve">): Calls["show"] | undefined {
  const key = JSON.stringify(request.question);
  const [overdue, setOverdue] = useState<string>();
  const working = solve.progress !== undefined;
  useEffect(() => {
    if (!working) return;
    const timer = setTimeout(() => setOverdue(key), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, [key, working]);
  const lacking = solve.reply ? solve.reply.some(({ limited }) => limited) : overdue === key;
  const wanted = lacking && request.question.method.mode === "auto";
  const { reply } = useReply("glance", wanted ? request : undefined);
  return reply && { request, reply };
}
