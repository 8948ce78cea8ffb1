// Highlighting and completion. The engine supplies the words, and alone decides what is valid.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import {
  StreamLanguage,
  syntaxHighlighting,
  syntaxTree,
  type StringStream,
} from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { classHighlighter } from "@lezer/highlight";
import type { Vocabulary } from "../engine/messages";

const NAME = /[\p{ID_Start}_]\p{ID_Continue}*/u;
const DICE = /^\d*[dD](?:\d+|F|%)(?:ro?\d+)?(?:!(?!=[^=]))?(?:[kd][hl]\d*)?(?!\p{ID_Continue})/u;

/** These start a statement, but are not reserved. */
const STATEMENTS = ["assert", "import", "yield"];

/** What completion shows beside a built-in function. */
const ARGUMENTS = new Map(
  Object.entries({
    abs: "x",
    add: "bag, value, n",
    all: "list",
    any: "list",
    bag: '"white": 5, "black": 3',
    ceil: "x",
    chance: "p",
    choose: "options",
    count: "items, value",
    counts: "items",
    d: "sides",
    distinct: "items",
    draw: "bag, n",
    enumerate: "list",
    floor: "x",
    get: "map, key, default",
    highest: "items, n",
    keys: "map",
    largest_set: "items",
    longest_straight: "items",
    lowest: "items, n",
    max: "a, b, …",
    min: "a, b, …",
    oppose: "options",
    pick: "items",
    pop: "list",
    position: "list, value",
    push: "list, value",
    remove: "bag, value",
    repeat: "value, n",
    reverse: "list",
    roll: "n, die",
    shuffle: "items",
    size: "items",
    sorted: "items",
    subsets: "items, n",
    sum: "items",
    values: "map",
    zip: "list, list",
  }),
);

export function odds(vocabulary: Vocabulary): Extension {
  const language = StreamLanguage.define({
    name: "odds",
    startState: () => ({ depth: 0 }),
    token(stream, state) {
      if (stream.eat(/[{[(]/)) state.depth += 1;
      else if (stream.eat(/[}\])]/)) state.depth = Math.max(0, state.depth - 1);
      else return token(stream, vocabulary);
      return null;
    },
    indent: ({ depth }, after, { unit }) =>
      Math.max(0, depth - Number(/^[}\])]/.test(after))) * unit,
    languageData: {
      commentTokens: { line: "#" },
      indentOnInput: /^\s*[}\])]$/,
      closeBrackets: { brackets: ["(", "[", "{", '"'] },
      autocomplete: (context: CompletionContext) => complete(context, vocabulary),
    },
  });
  return [language, syntaxHighlighting(classHighlighter)];
}

function token(stream: StringStream, { keywords, builtins }: Vocabulary): string | null {
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
  if (stream.match(DICE)) return "atom";
  if (stream.match(/^\d[\d_]*(?:\.\d+)?/)) return "number";
  if (!stream.match(NAME)) {
    stream.next();
    return null;
  }
  const opens = STATEMENTS.includes(stream.current()) && stream.match(/^\s+[\w"(]/, false);
  if (opens || keywords.includes(stream.current())) return "keyword";
  return stream.peek() === "(" && builtins.includes(stream.current())
    ? "propertyName"
    : "variableName";
}

function complete(
  context: CompletionContext,
  { keywords, builtins }: Vocabulary,
): CompletionResult | null {
  const word = context.matchBefore(/\p{ID_Continue}+/u);
  const tree = syntaxTree(context.state);
  const inside = tree.resolveInner(context.pos, -1).name;
  if (["comment", "string", "number", "atom"].includes(inside) || !(word || context.explicit))
    return null;
  const from = word?.from ?? context.pos;
  const names = new Set<string>();
  tree.iterate({
    enter(node) {
      if (node.name === "variableName" && node.from !== from)
        names.add(context.state.sliceDoc(node.from, node.to));
    },
  });
  const options: Completion[] = [
    ...[...names].map((label) => ({ label, boost: 1 })),
    ...[...keywords, ...STATEMENTS].map((label) => ({ label })),
    ...builtins.map((label) => ({ label, detail: `(${ARGUMENTS.get(label) ?? "…"})` })),
  ];
  return { from, options, validFor: /^[\p{ID_Start}_]*$/u };
}
