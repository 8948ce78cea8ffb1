import { useState } from "preact/hooks";
import type { Figure } from "../engine/messages";

const LONGEST_SHOWN = 34;

/** A figure's fraction, or its decimal with any margin. A long fraction unfolds on request. */
export function Full({ figure }: { figure: Figure }) {
  const [open, setOpen] = useState(false);
  const { full, exact } = figure;
  if (!exact) return <span class="full">{full.includes("±") ? full : `≈ ${full}`}</span>;
  if (full.length <= LONGEST_SHOWN) return <span class="full">{full}</span>;
  const digits = full.replace(/\D/g, "").length.toLocaleString("en");
  return (
    <span class="full">
      <button class="link" aria-expanded={open} onClick={() => setOpen(!open)}>
        fraction of {digits} digits
      </button>
      {open && <span class="unfolded">{full}</span>}
    </span>
  );
}

/** A figure in a few digits, and in full if that says more. */
export function Amount({ figure }: { figure: Figure }) {
  return (
    <>
      <b>{figure.short}</b>{" "}
      {figure.partial ? (
        <span class="caution">of the listed outcomes only</span>
      ) : (
        figure.full !== figure.short && <Full figure={figure} />
      )}
    </>
  );
}
