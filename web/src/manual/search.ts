import MiniSearch from "minisearch";
import { addressOf, CHAPTERS } from "./chapters";

const EXCERPT_LENGTH = 180;

const ENTRIES = CHAPTERS.flatMap((chapter) =>
  chapter.sections.map(({ anchor, title, blocks }) => ({
    id: addressOf(chapter.name, anchor),
    chapter: chapter.title,
    title,
    text: blocks
      .map((block) => (block.type === "heading" || block.type === "html" ? "" : block.raw))
      .join(" ")
      .replace(/```\w*|\]\(\S*\)|-{3,}/g, " ")
      .replace(/[\s|`*[█]+/g, " "),
  })),
);

const index = new MiniSearch({
  fields: ["title", "text"],
  searchOptions: { prefix: true, combineWith: "AND", boost: { title: 4 } },
});
index.addAll(ENTRIES);

/** The sections that have all the words, the best first, each with the text around one of them. */
export function search(words: string) {
  return index.search(words).flatMap(({ id, terms: [term = ""] }) => {
    const entry = ENTRIES.find((entry) => entry.id === id);
    if (!entry) return [];
    const near = entry.text.toLowerCase().indexOf(term) - EXCERPT_LENGTH / 3;
    const start = entry.text.lastIndexOf(" ", near) + 1;
    return { ...entry, text: entry.text.slice(start, start + EXCERPT_LENGTH) };
  });
}
