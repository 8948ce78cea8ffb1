// The engine's messages, as the page says them.

/** The engine's messages start small and have no full stop. */
export function sentence(message: string): string {
  const capital = message.replace(/^./, (first) => first.toUpperCase());
  return /[.?!]$/.test(capital) ? capital : `${capital}.`;
}
