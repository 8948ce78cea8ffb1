import { useState } from "preact/hooks";
import { call } from "../engine/client";
import { useReply } from "../engine/useReply";
import { sentence } from "../engine/words";
import { Toolbar } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { fitsThePage, LONGEST_SIDE } from "./position";

const TOO_LARGE = `the page shows boards of up to ${LONGEST_SIDE}x${LONGEST_SIDE}; the command line takes larger ones`;

/** A position in any form that the engine reads, tidied. */
export async function readPosition(text: string): Promise<string> {
  const position = await call("read_position", { text, mines: null });
  if (!fitsThePage(position)) throw new Error(TOO_LARGE);
  return position;
}

interface Props {
  initial: string;
  onRead: (position: string) => void;
  onClose: () => void;
}

export function PasteDialog({ initial, onRead, onClose }: Props) {
  const [text, setText] = useState(initial);
  const [total, setTotal] = useState("");
  const mines = /^\d{1,7}$/.test(total.trim()) ? Number(total) : null;
  const { reply, error } = useReply("read_position", text.trim() ? { text, mines } : undefined);
  const problem =
    mines === null && total.trim()
      ? "the total must be a whole number"
      : reply && !fitsThePage(reply)
        ? TOO_LARGE
        : error;
  return (
    <Dialog title="Paste a position" onClose={onClose}>
      <p class="muted">
        A first line such as <code>9x9x10</code>, then a line for each row: a digit for an opened
        cell, <code>H</code> for a covered one and <code>F</code> for a flag.
      </p>
      <textarea
        autofocus
        rows={12}
        wrap="off"
        aria-label="Position"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {problem && (
        <p class="banner error" role="alert">
          {sentence(problem)}
        </p>
      )}
      <Toolbar>
        <label class="field">
          <span>Total of mines, if the text has none</span>
          <input
            size={5}
            inputMode="numeric"
            value={total}
            onInput={(event) => setTotal(event.currentTarget.value)}
          />
        </label>
        <span class="spacer" />
        <button
          class="primary"
          disabled={!reply || problem !== undefined}
          onClick={() => reply && onRead(reply)}
        >
          Use it
        </button>
      </Toolbar>
    </Dialog>
  );
}
