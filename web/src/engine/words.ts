// The engine's messages, as the page says them.

/** The engine's advice names the command line's flags. */
const FLAGS: [RegExp, string][] = [
  [/--float/g, "the Decimals method"],
  [/--exact/g, "the Fractions method"],
  [/--simulate(?: \d+| N)?/g, "the Simulate method"],
  [/--summary/g, "“Mean only”"],
  [/--max-memory/g, "“Memory”"],
  [/to run it, end its file's name .*/g, "the button below runs it unchanged"],
  [/--mines(?: N)?/g, "the total below"],
  [/; --ignore-flags doubts them/g, ""],
  [/--(?:tolerance|output|stats|mod)\b/g, "$& (on the command line)"],
];

export function inPageTerms(advice: string): string {
  return FLAGS.reduce((text, [flag, words]) => text.replace(flag, words), advice);
}

/** The engine's messages start small and have no full stop. */
export function sentence(message: string): string {
  const capital = inPageTerms(message).replace(/^./, (first) => first.toUpperCase());
  return /[.?!]$/.test(capital) ? capital : `${capital}.`;
}
