import { useState } from "preact/hooks";
import { Dialog } from "../ui/Dialog";
import { EXAMPLES } from "./examples";
import { Prose } from "./Problems";
import { sheetOf, type Sheet } from "./sheet";

/** These themes come first, the simplest at the top. */
const THEMES = ["dice", "cards", "games", "choices", "puzzles"];

const CARDS = EXAMPLES.map((one) => ({ ...one, title: one.name.replaceAll("_", " ") }));

interface Props {
  onOpen: (sheet: Sheet) => void;
  onClose: () => void;
}

export function Gallery({ onOpen, onClose }: Props) {
  const [search, setSearch] = useState("");
  const wanted = search.trim().toLowerCase();
  const found = CARDS.filter(({ theme, title, about }) =>
    `${theme} ${title} ${about}`.toLowerCase().includes(wanted),
  );
  const themes = [...new Set([...THEMES, ...found.map(({ theme }) => theme)])];
  return (
    <Dialog title="Examples" wide onClose={onClose}>
      <input
        type="search"
        autofocus
        aria-label="Search the examples"
        placeholder="Search"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      {found.length === 0 && <p class="muted">No example mentions that.</p>}
      {themes.map((theme) => {
        const own = found.filter((card) => card.theme === theme);
        return (
          own.length > 0 && (
            <section key={theme} class="gallery">
              <h3>{theme}</h3>
              {own.map(({ title, about, name, text }, index) => (
                <button key={index} onClick={() => onOpen(sheetOf(name, text))}>
                  <b>{title}</b>
                  <span>
                    <Prose text={about} />
                  </span>
                </button>
              ))}
            </section>
          )
        );
      })}
    </Dialog>
  );
}
