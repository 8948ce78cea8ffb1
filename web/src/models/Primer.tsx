const LINES = [
  ["3d6 + 2", "dice; every evaluation is a fresh roll"],
  ["4d6kh3   3d6!   2d6r1", "keep the highest, explode, reroll"],
  ["roll(8, d10 >= 7).sum()", "a pool, counting successes"],
  ["let x = d6", "a variable holds what was rolled"],
  ["param n = 5", "gets an input of its own"],
  ['chance(0.3)   pick(["a", "b"])', "a biased coin, one of a list"],
  ["let deck = bag(1..13, 4)", "then deck.draw() or deck.draw(5)"],
  ["if … { } else { }   while … { }", "also for, loop, match and fn"],
  ["observe x > 2", "keep only the plays where this holds"],
  ["maximize   choose([4, 6])", "find the best play"],
  ["return hit: x > 3, roll: x", "named outputs"],
];

export function Primer() {
  return (
    <details class="primer card" open={matchMedia("(min-width: 900px)").matches}>
      <summary>The language in a minute</summary>
      <p class="muted">Write one play of your game. The answer covers every way it can go.</p>
      <dl>
        {LINES.map(([code, meaning]) => (
          <div key={code}>
            <dt>{code}</dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}
