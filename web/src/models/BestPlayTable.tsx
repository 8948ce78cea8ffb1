import type { Alternative, BestPlay } from "../engine/messages";
import { sentence } from "../engine/words";
import { Pager, Toolbar } from "../ui/controls";
import { Amount } from "../ui/figures";
import { Prose } from "./Problems";

interface Props {
  best: BestPlay;
  /** The design's, if there are several. */
  name: string | undefined;
  filter: string;
  onFilter: (filter: string) => void;
  onTurn: (page: number) => void;
  onList: () => void;
  onSave: (() => void) | undefined;
}

export function BestPlayTable({ best, name, filter, onFilter, onTurn, onList, onSave }: Props) {
  return (
    <section class="card output" aria-label="Best play">
      <h2>Best play{name && ` for ${name}`}</h2>
      <p class="measures">
        <span>
          the {best.maximizes ? "highest" : "lowest"} mean is <Amount figure={best.goal} />
        </span>
      </p>
      <Toolbar>
        {best.whole ? (
          <>
            <input
              type="search"
              aria-label="Find a situation"
              placeholder="Find: pot >= 20, hold"
              value={filter}
              onInput={(event) => onFilter(event.currentTarget.value)}
            />
            <button
              class="quiet"
              disabled={!onSave}
              aria-label="Download the strategy"
              onClick={onSave}
            >
              ↓ CSV
            </button>
          </>
        ) : (
          <>
            <span class="muted">
              The opening choices, with what each option is worth
              {best.from_here && " from there on"}.
            </span>
            <span class="spacer" />
            <button onClick={onList}>List every choice</button>
          </>
        )}
      </Toolbar>
      <div class="scroll" tabIndex={0} key={best.paging.page}>
        <table class="choices">
          <thead>
            <tr>
              {["Line", "Situation", "Take", "Rather than"].map((heading) => (
                <th key={heading} scope="col">
                  {heading}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {best.rows.map(({ line, situation, by_opponent, take, others, more }, index) => (
              <tr key={index}>
                <td class="muted">{line}</td>
                <td>{situation || "any"}</td>
                <td>
                  {by_opponent && <span class="muted">opponent: </span>}
                  <b>{take.value}</b> <Worth option={take} />
                </td>
                <td>
                  {others.map((option, index) => (
                    <span key={index} class="option">
                      {option.value} <Worth option={option} />
                    </span>
                  ))}
                  {more > 0 && <span class="muted">and {more} more</span>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {best.rows.length === 0 && (
        <p class="muted" role="status">
          <Prose text={sentence(best.misread ?? "no listed choice fits all of that")} />
        </p>
      )}
      {best.left_out > 0 && (
        <p class="caution">
          These are the first {best.rows.length} of{" "}
          {(best.rows.length + best.left_out).toLocaleString("en")} opening choices.
        </p>
      )}
      <Pager paging={best.paging} onTurn={onTurn} />
    </section>
  );
}

function Worth({ option: { worth } }: { option: Alternative }) {
  return (
    <span class="full" title={worth?.full}>
      {!worth ? "not finite" : worth.full.includes("±") ? worth.full : worth.short}
    </span>
  );
}
