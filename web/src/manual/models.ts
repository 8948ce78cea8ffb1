// The models in the manual's blocks of code, as the playground would hold them.

import { split } from "shlex";
import { EXAMPLES } from "../models/examples";
import { MOST_DESIGNS, sheetOf, type Sheet } from "../models/sheet";

/** The command line's flags that take no value and have a control in the playground. */
const FLAGS: Record<string, Partial<Sheet>> = {
  "--at-least": { view: "at_least" },
  "--at-most": { view: "at_most" },
  "--exact": { mode: "exact" },
  "--float": { mode: "float" },
  "--summary": { summary: true },
};

export function modelsIn(language: string | undefined, code: string): Sheet[] {
  if (language === "odds") return [sheetOf("model", code)];
  if (language !== "console") return [];
  const commands = [...code.matchAll(/^\$ oddsmith ((?:eval|run) .*[^\\\n])$/gm)];
  return commands.flatMap(([, command = ""]) => sheetFor(command) ?? []);
}

/** Undefined if the playground would not answer the same question as the command. */
function sheetFor(command: string): Sheet | undefined {
  const [verb, ...words] = wordsOf(command);
  const settings: [string, string][] = [];
  const designs: Sheet["designs"] = [];
  let sheet = sheetOf("model", "");
  for (let word; (word = words.shift()) !== undefined;) {
    const example = EXAMPLES.find(({ theme, name }) => word === `examples/${theme}/${name}.odds`);
    const [, name, value] = (word === "--set" && /^(\w+)=(.*)/.exec(words.shift() ?? "")) || [];
    if (FLAGS[word]) sheet = { ...sheet, ...FLAGS[word] };
    else if (name && value) settings.push([name, value]);
    else if (example) designs.push({ name: example.name, text: example.text, settings });
    else if (verb === "run" || /^[-|<>]/.test(word)) return undefined;
    else designs.push({ name: word.length > 24 ? "model" : word, text: word, settings });
  }
  return designs.length > 0 && designs.length <= MOST_DESIGNS ? { ...sheet, designs } : undefined;
}

/** None if a quote goes on in the next line. */
function wordsOf(command: string): string[] {
  try {
    return split(command);
  } catch {
    return [];
  }
}
