// Changes to one design.

import type { Design } from "../engine/messages";

/** A shorter text that is typed over is not worth a draft of its own. */
const LONGEST_JOTTING = 40;

const EXAMPLE_NAMES = Object.keys(import.meta.glob("../../../examples/*/*.odds")).map(
  (path) => /([^/]*)\.odds$/.exec(path)?.[1],
);

const identities = new WeakMap<Design, object>();

/** Stays the same through a design's edits, and when other designs come and go. */
export function identityOf(design: Design): object {
  if (!identities.has(design)) identities.set(design, {});
  return identities.get(design) ?? design;
}

export function edited(design: Design, changes: Partial<Design>): Design {
  const next = { ...design, ...changes };
  identities.set(next, identityOf(design));
  return next;
}

/** A param's override lasts only as long as the declaration that it overrides. */
export function withText(design: Design, text: string): Design {
  const [before, after] = [declarations(design.text), declarations(text)];
  const lasts = (name: string) => before.has(name) && before.get(name) === after.get(name);
  return edited(design, { text, settings: design.settings.filter(([name]) => lasts(name)) });
}

/** A design whose whole text is replaced is another model: no override or example's name fits it. */
export function rewritten(design: Design, text: string): Design {
  const name = EXAMPLE_NAMES.includes(design.name) ? "model" : design.name;
  return edited(design, { name, text, settings: [] });
}

export function fileNameOf({ name, language = "odds" }: Design): string {
  return `${name}.${language}`;
}

export function isJotting({ text }: Design): boolean {
  return text.trim().length <= LONGEST_JOTTING;
}

/** A copy of a design under a name that no other has. */
export function copyOf(design: Design, others: Design[]): Design {
  const stem = design.name.replace(/ \d+$/, "");
  let number = 2;
  while (others.some(({ name }) => name === `${stem} ${number}`)) number += 1;
  return { ...design, name: `${stem} ${number}` };
}

/** The start of a design's text, after its name if that is the user's own. */
export function titleOf({ name, text }: Design): string {
  const start = text.slice(0, 400).replaceAll("#", "").replace(/\s+/g, " ").trim() || "(empty)";
  return name === "model" || EXAMPLE_NAMES.includes(name) ? start : `${name}: ${start}`;
}

/** What follows each param's name on its line. */
function declarations(text: string): Map<string, string> {
  const found = text.replace(/#.*/g, "").matchAll(/\bparam\s+(\p{ID_Continue}+)([^\n;]*)/gu);
  return new Map([...found].map(([, name = "", rest = ""]) => [name, rest.replace(/\s/g, "")]));
}
