import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Select, Toggle, Toolbar } from "../ui/controls";
import { boardOf, parse } from "./position";
import { BOARDS, RULES, type GameRecord } from "./record";
import { SizeFields } from "./SizeFields";

type Setup = Partial<Pick<GameRecord, "board" | "rule" | "no_guess">>;

interface Props {
  record: GameRecord;
  onStart: (setup: Setup) => void;
  children: ComponentChildren;
}

/** The board and rule of the next game. While one is under way, changes wait for New game. */
export function NextGame({ record, onStart, children }: Props) {
  const [waiting, setWaiting] = useState<Setup>({});
  const { board, rule, no_guess } = { ...record, ...waiting };
  const start = (changes: Setup = {}) => {
    setWaiting({});
    onStart({ ...waiting, ...changes });
  };
  const set = (changes: Setup) =>
    record.clicks.length === 0 ? start(changes) : setWaiting({ ...waiting, ...changes });
  return (
    <section class="card" aria-label="Next game">
      <Toolbar>
        {BOARDS.map(([one, name]) => (
          <button key={one} aria-pressed={one === board} onClick={() => start({ board: one })}>
            {name}
          </button>
        ))}
      </Toolbar>
      <Toolbar>
        <SizeFields
          settled
          position={parse(board)}
          onChange={(size) => set({ board: boardOf(size) })}
        />
      </Toolbar>
      <Select
        label="The first click"
        value={rule}
        options={RULES}
        onChange={(rule) => set({ rule })}
      />
      <Toggle label="No guessing" on={no_guess} onChange={(no_guess) => set({ no_guess })} />
      <Toolbar>
        <button onClick={() => start()}>New game</button>
        {children}
      </Toolbar>
      {(board !== record.board || rule !== record.rule || no_guess !== record.no_guess) && (
        <p class="muted">These take effect with New game.</p>
      )}
    </section>
  );
}
