import { useEffect, useState } from "preact/hooks";
import type { Work } from "../engine/useReply";
import { sentence } from "../engine/words";
import type { Draft } from "../saving/Draft";

/** Quicker work than this shows no progress, which would only flicker. */
const PATIENCE_MS = 400;

/** The progress of long work, or why it has no result. */
export function WorkStatus({ work }: { work: Work }) {
  if (work.busy) return <Working work={work} />;
  if (work.error === undefined && !work.cancelled) return null;
  return (
    <div class={work.cancelled ? "banner" : "banner error"} role="alert">
      <span>{work.error === undefined ? "Stopped." : sentence(work.error)}</span>
      <button onClick={work.retry}>Run again</button>
    </div>
  );
}

function Working({ work: { progress, cancel } }: { work: Work }) {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), PATIENCE_MS);
    return () => clearInterval(timer);
  }, []);
  if (ticks === 0) return null;
  const count = (number: number) => number.toLocaleString("en");
  const total = progress?.total ? ` of ${count(progress.total)}` : "";
  return (
    <div class="banner working">
      {progress?.total ? (
        <progress key="known" aria-label="Progress" value={progress.done} max={progress.total} />
      ) : (
        <progress key="unknown" aria-label="Progress" />
      )}
      <span>{progress ? `${count(progress.done)}${total} ${progress.unit}` : "Working"}</span>
      <button onClick={cancel}>Cancel</button>
    </div>
  );
}

export function DraftNotice({ draft }: { draft: Pick<Draft<object>, "notice" | "tell"> }) {
  if (!draft.notice) return null;
  const { text, action } = draft.notice;
  return (
    <div class="banner notice" role="alert">
      <span>{text}</span>
      {action && <button onClick={action.run}>{action.label}</button>}
      <button class="quiet" onClick={() => draft.tell(undefined)}>
        Dismiss
      </button>
    </div>
  );
}
