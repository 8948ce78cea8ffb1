// Highlighting for AnyDice programs.

import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { classHighlighter } from "@lezer/highlight";

const KEYWORD = /^(?:else|function|if|loop|named|output|over|result|set|to)$/;

const language = StreamLanguage.define({
  name: "anydice",
  startState: () => ({ inComment: false }),
  token(stream, state) {
    if (state.inComment || stream.eat("\\")) {
      state.inComment = !stream.match(/^[^\\]*\\/);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.match(/^"[^"]*"?/)) return "string";
    if (stream.match(/^\d*d\d+/)) return "atom";
    if (stream.match(/^\d+/)) return "number";
    if (stream.match(/^[A-Z_]+/)) return "variableName";
    if (stream.match(/^[a-z]+/)) return KEYWORD.test(stream.current()) ? "keyword" : "propertyName";
    stream.next();
    return null;
  },
});

export const ANYDICE: Extension = [language, syntaxHighlighting(classHighlighter)];
