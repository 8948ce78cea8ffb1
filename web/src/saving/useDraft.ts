import { useCallback, useEffect, useLayoutEffect, useState } from "preact/hooks";
import * as v from "valibot";
import { messageOf } from "../engine/client";
import { linkTo, readLink, viewOf } from "./link";
import { recall, remember } from "./storage";

const MOST_EARLIER = 12;

/** What a view keeps in its links and its draft. */
export interface Kind<T> {
  view: string;
  schema: v.GenericSchema<unknown, T>;
  initial: () => T;
}

export interface Notice {
  text: string;
  undo?: () => void;
}

export interface Draft<T> {
  value: T;
  /** Counts the replacements. */
  generation: number;
  /** Edited drafts that something replaced, the latest first. */
  earlier: T[];
  notice: Notice | undefined;
  link: () => string;
  change: (changes: Partial<T> | ((value: T) => Partial<T>)) => void;
  /** Opens something else, and keeps the edits that it replaces. */
  replace: (value: T) => void;
  tell: (text: string | undefined) => void;
}

interface State<T> {
  value: T;
  edited: boolean;
  earlier: T[];
  generation: number;
  message?: string;
  undoable?: boolean;
}

/** A view's state: it survives a reload, and follows links. */
export function useDraft<T>(kind: Kind<T>): Draft<T> {
  const [state, setState] = useState(() => followLink(kind, recalled(kind), location.hash));
  const { value, edited, earlier, generation, message, undoable } = state;

  useLayoutEffect(() => {
    // Left in the address, a link would undo later edits at a reload.
    const forgetLink = () => history.replaceState(null, "", `#${kind.view}`);
    const follow = () => {
      const { hash } = location;
      if (viewOf(hash) !== kind.view) return;
      setState((state) => followLink(kind, state, hash));
      forgetLink();
    };
    if (viewOf(location.hash) === kind.view) forgetLink();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, [kind]);

  const [saved, setSaved] = useState(true);
  useLayoutEffect(() => {
    setSaved(remember(kind.view, { value, edited, earlier }));
  }, [kind, value, edited, earlier]);
  useEffect(() => {
    const message = "This browser will not keep your draft. Copy a link to keep it.";
    if (!saved) setState((state) => ({ ...state, message, undoable: false }));
  }, [saved]);

  const change = useCallback<Draft<T>["change"]>((changes) => {
    setState((state) => {
      const changed = typeof changes === "function" ? changes(state.value) : changes;
      return { ...state, value: { ...state.value, ...changed }, edited: true };
    });
  }, []);
  const undo = () =>
    setState((state) => {
      const [value = state.value, ...earlier] = state.earlier;
      return { ...replaced({ ...state, earlier }, value), edited: true, message: undefined };
    });
  return {
    value,
    generation,
    earlier,
    notice: message ? { text: message, undo: undoable ? undo : undefined } : undefined,
    link: () => new URL(linkTo(kind.view, value), location.href).href,
    change,
    replace: (value) => setState((state) => replaced(state, value)),
    tell: (message) => setState((state) => ({ ...state, message, undoable: false })),
  };
}

function recalled<T>({ view, schema, initial }: Kind<T>): State<T> {
  const stored = v.object({ value: schema, edited: v.boolean(), earlier: v.array(schema) });
  const kept = recall(view, stored) as Omit<State<T>, "generation"> | undefined;
  return { ...(kept ?? { value: initial(), edited: false, earlier: [] }), generation: 0 };
}

function followLink<T>(kind: Kind<T>, state: State<T>, hash: string): State<T> {
  try {
    const linked = readLink(hash, kind.schema);
    return linked === undefined ? state : replaced(state, linked);
  } catch (error) {
    return { ...state, message: messageOf(error), undoable: false };
  }
}

function replaced<T>(state: State<T>, value: T): State<T> {
  const differ = (a: T, b: T) => JSON.stringify(a) !== JSON.stringify(b);
  if (!differ(state.value, value)) return { ...state, message: undefined };
  const others = state.earlier.filter((one) => differ(one, state.value));
  return {
    value,
    edited: false,
    earlier: state.edited ? [state.value, ...others].slice(0, MOST_EARLIER) : state.earlier,
    generation: state.generation + 1,
    message: state.edited ? "Your draft was set aside." : undefined,
    undoable: state.edited,
  };
}
