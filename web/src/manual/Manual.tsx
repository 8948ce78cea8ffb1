import { useLayoutEffect, useState } from "preact/hooks";
import { addressOf, CHAPTERS } from "./chapters";
import { Markdown } from "./Markdown";
import { search } from "./search";

/** The chapter that the address `#manual/CHAPTER/SECTION` names, or what a search finds. */
export function Manual() {
  const [address, setAddress] = useState(location.hash);
  const [words, setWords] = useState("");
  const [, name, anchor] = address.split("/");
  const chapter = CHAPTERS.find((chapter) => chapter.name === name) ?? CHAPTERS[0];
  const searching = words.trim() !== "";

  useLayoutEffect(() => {
    const follow = () => {
      setAddress(location.hash);
      setWords("");
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  useLayoutEffect(() => {
    if (searching) return;
    const section = anchor && document.getElementById(`manual-${anchor}`);
    if (section) section.scrollIntoView();
    else scrollTo(0, 0);
  }, [chapter, anchor, searching]);

  return (
    <div class="manual">
      <aside>
        <input
          type="search"
          aria-label="Search the manual"
          placeholder="Search the manual"
          value={words}
          onInput={(event) => setWords(event.currentTarget.value)}
        />
        <nav aria-label="Chapters">
          {CHAPTERS.map((one) => (
            <a key={one.name} href={addressOf(one.name)} aria-current={one === chapter && "page"}>
              {one.title}
            </a>
          ))}
        </nav>
      </aside>
      <article class="card">
        {searching ? (
          <Found words={words} onPick={() => setWords("")} />
        ) : (
          chapter?.sections.map(({ anchor, blocks }) => (
            <section key={`${chapter.name}/${anchor}`} id={`manual-${anchor}`}>
              <Markdown tokens={blocks} chapter={chapter} />
            </section>
          ))
        )}
      </article>
    </div>
  );
}

function Found({ words, onPick }: { words: string; onPick: () => void }) {
  const found = search(words);
  if (found.length === 0) return <p role="status">No section has all of those words.</p>;
  return (
    <ol class="found" aria-label="Sections found">
      {found.map(({ id, chapter, title, text }) => (
        <li key={id}>
          <a href={id} onClick={onPick}>
            {title === chapter ? title : `${chapter} › ${title}`}
          </a>
          <p class="muted">{text}…</p>
        </li>
      ))}
    </ol>
  );
}
