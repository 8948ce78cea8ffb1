import type { Place, Problem } from "../engine/messages";

interface Props {
  problems: Problem[];
  text: string;
  onSelect: (place: Place) => void;
}

export function Problems({ problems, text, onSelect }: Props) {
  const line = (place: Place) => (
    <button class="link" onClick={() => onSelect({ ...place })}>
      line {place.line}
    </button>
  );
  return (
    <div class="problems" aria-live="polite">
      {problems.map(({ severity, message, help, place, notes, play, skipped }, index) => (
        <div key={index} class={`problem ${severity}`}>
          <p>
            <b>{severity === "error" ? "Error" : "Warning"}</b>
            {place && <> in {line(place)}</>}: <Prose text={message} />
          </p>
          {notes.map((note, index) => (
            <p key={index} class="muted">
              {line(note.place)}: <Prose text={note.text} />
            </p>
          ))}
          {help && (
            <p class="muted">
              <Prose text={help} />
            </p>
          )}
          {play.length > 0 && (
            <details>
              <summary>One play that gets there</summary>
              <ol start={skipped + 1}>
                {play.map((step, index) => (
                  <li key={index}>
                    {line(step.place)}: <code>{text.slice(step.place.from, step.place.to)}</code>{" "}
                    gives {step.text}
                  </li>
                ))}
              </ol>
            </details>
          )}
        </div>
      ))}
    </div>
  );
}

/** Text with `code` between backticks. */
export function Prose({ text }: { text: string }) {
  return (
    <>
      {text
        .split(/`([^`]+)`/)
        .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </>
  );
}
