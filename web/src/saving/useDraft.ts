import { useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../engine/client";
import { sentence } from "../engine/words";
import { Draft } from "./Draft";
import { migrateDrafts } from "./firstRelease";
import type { Kind } from "./kind";
import { readLink } from "./link";

/** They outlive their views, so that Undo still works after a visit to another. */
const drafts = new Map<Kind, Draft<object>>();

/** Gets a view's draft ready, and opens in it what the address carries. */
export async function openDraft(kind: Kind, hash: string) {
  let failure: unknown;
  const fail = (error: unknown) => void (failure = error);
  const migrated = drafts.has(kind) ? undefined : await migrateDrafts(kind).catch(fail);
  const draft = drafts.get(kind) ?? new Draft(kind, migrated);
  drafts.set(kind, draft);
  const linked = await readLink(hash, kind).catch(fail);
  if (location.hash !== hash) return;
  if (failure) draft.tell(sentence(messageOf(failure)));
  if (!linked) return;
  draft.replace(linked);
  // Left in the address, a link would undo later edits at a reload.
  history.replaceState(null, "", `#${kind.view}`);
}

/** A view's state. `Ctrl-Z` undoes its changes, except in a field, which has its own undo. */
export function useDraft<T extends object>(kind: Kind<T>): Draft<T> {
  const draft = drafts.get(kind) as Draft<T> | undefined;
  if (!draft) throw new Error(`the view ${kind.view} is not in the list of views`);
  const [, setChanges] = useState(0);
  useLayoutEffect(() => {
    const redraw = () => setChanges((count) => count + 1);
    const onKey = (event: KeyboardEvent) => {
      const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
      if ((key !== "z" && key !== "y") || typesText(event.target)) return;
      event.preventDefault();
      if (key === "y" || event.shiftKey) draft.redo();
      else draft.undo();
    };
    draft.listeners.add(redraw);
    addEventListener("keydown", onKey);
    return () => {
      draft.listeners.delete(redraw);
      removeEventListener("keydown", onKey);
    };
  }, [draft]);
  return draft;
}

function typesText(target: EventTarget | null): boolean {
  const fields =
    "dialog, [contenteditable], input:not([type=radio], [type=checkbox], [type=range])";
  return target instanceof Element && target.closest(fields) !== null;
}
