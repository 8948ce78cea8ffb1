import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Language, Place, Problem, Vocabulary } from "../engine/messages";
import { ANYDICE } from "./anydice";
import { odds } from "./language";

const languageSlot = new Compartment();

const EXTENSIONS = [
  lineNumbers(),
  history(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  // With nothing selected, Enter after a short name still ends the line.
  autocompletion({ selectOnOpen: false, icons: false }),
  placeholder("Type a model, such as 4d6kh3"),
  languageSlot.of([]),
  keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
  keymap.of([{ key: "Tab", run: acceptCompletion }]),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": "Model" }),
];

const states = new WeakMap<object, EditorState>();

interface Props {
  /** Whose text it is. Each has its own undo history and selection. */
  identity: object;
  text: string;
  language: Language;
  vocabulary: Vocabulary | undefined;
  /** Undefined while the text is being checked. */
  problems: Problem[] | undefined;
  /** A place to select, each time it changes. */
  selected: Place | undefined;
  /** `whole` says that nothing of the old text was left. */
  onChange: (text: string, whole: boolean) => void;
}

export function Editor(props: Props) {
  const { identity, text, language, vocabulary, problems, selected } = props;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      dispatchTransactions(transactions) {
        view.update(transactions);
        states.set(latest.current.identity, view.state);
        const typed = transactions.filter(
          (one) => one.docChanged && !one.annotation(Transaction.remote),
        );
        if (typed.length > 0)
          latest.current.onChange(view.state.doc.toString(), typed.some(replacesAll));
      },
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const doc = latest.current.text;
    editor.current?.setState(
      states.get(identity) ?? EditorState.create({ doc, extensions: EXTENSIONS }),
    );
  }, [identity]);

  // The page's own Undo changes the text from outside.
  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || view.state.doc.toString() === text) return;
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: text },
      annotations: [Transaction.remote.of(true), isolateHistory.of("full")],
    });
  }, [identity, text]);

  useEffect(() => {
    const support = language === "anydice" ? ANYDICE : vocabulary && odds(vocabulary);
    if (support) editor.current?.dispatch({ effects: languageSlot.reconfigure(support) });
  }, [identity, language, vocabulary]);

  useEffect(() => {
    const view = editor.current;
    if (!view || !problems || view.state.doc.toString() !== text) return;
    const marks = problems.flatMap(({ place, severity, message, help }) =>
      place ? { ...place, severity, message: help ? `${message}\n${help}` : message } : [],
    );
    view.dispatch(setDiagnostics(view.state, marks));
  }, [identity, problems, text]);

  // Before the next paint, so that what is typed straight after the click replaces the place.
  useLayoutEffect(() => {
    const view = editor.current;
    if (!view || !selected || selected.to > view.state.doc.length) return;
    view.dispatch({
      selection: { anchor: selected.from, head: selected.to },
      scrollIntoView: true,
    });
    view.focus();
  }, [selected]);

  return <div class="editor" ref={parent} />;
}

function replacesAll({ changes, startState }: Transaction): boolean {
  let kept = 0;
  changes.iterGaps((_from, _to, length) => (kept += length));
  return kept === 0 && startState.doc.length > 0;
}
