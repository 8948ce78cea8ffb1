import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Place, Problem, Vocabulary } from "../engine/protocol";
import { inPageTerms } from "../engine/words";
import { language } from "./language";

const languageSlot = new Compartment();

interface Props {
  /** Read once: another text needs another `key`. */
  text: string;
  vocabulary: Vocabulary | undefined;
  /** Undefined while the text is being checked. */
  problems: Problem[] | undefined;
  /** A place to select, each time it changes. */
  selected: Place | undefined;
  onChange: (text: string) => void;
}

export function Editor(props: Props) {
  const { text, vocabulary, problems, selected } = props;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const latest = useRef(props);
  latest.current = props;

  useLayoutEffect(() => {
    const view = new EditorView({
      doc: latest.current.text,
      parent: parent.current ?? undefined,
      extensions: [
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
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) latest.current.onChange(state.doc.toString());
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useEffect(() => {
    if (vocabulary)
      editor.current?.dispatch({ effects: languageSlot.reconfigure(language(vocabulary)) });
  }, [vocabulary]);

  useEffect(() => {
    const view = editor.current;
    if (!view || !problems || view.state.doc.toString() !== text) return;
    const marks = problems.flatMap(({ place, severity, message, help }) =>
      place
        ? { ...place, severity, message: inPageTerms(help ? `${message}\n${help}` : message) }
        : [],
    );
    view.dispatch(setDiagnostics(view.state, marks));
  }, [problems, text]);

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
