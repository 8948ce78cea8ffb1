// The manual: every Markdown file in the repository's docs folder.

import GithubSlugger from "github-slugger";
import { Lexer, type MarkedToken } from "marked";
import readme from "../../../README.md?raw";

export interface Section {
  /** What a link to it ends in, as on GitHub. */
  anchor: string;
  title: string;
  /** Its heading, and all up to the next one. */
  blocks: MarkedToken[];
}

export interface Chapter {
  name: string;
  title: string;
  sections: Section[];
}

const FOLDER = "../../../docs/";

const texts = import.meta.glob<string>("../../../docs/*.md", {
  query: "?raw",
  import: "default",
  eager: true,
});

const pictures = import.meta.glob<string>("../../../docs/**/*.{png,svg}", {
  query: "?url",
  import: "default",
  eager: true,
});

/** In the order of the README's table of contents. */
export const CHAPTERS: Chapter[] = Object.entries(texts)
  .map(([path, text]) => chapterOf(path.slice(FOLDER.length, -".md".length), text))
  .sort((a, b) => rank(a) - rank(b));

export function addressOf(chapter: string, anchor?: string): string {
  return anchor ? `#manual/${chapter}/${anchor}` : `#manual/${chapter}`;
}

/** Where a link in a chapter leads. Undefined for a file of the repository that the site lacks. */
export function targetOf(href: string, from: Chapter): string | undefined {
  if (/^https?:/.test(href)) return href;
  const [path, anchor] = href.split("#");
  const chapter = path ? CHAPTERS.find(({ name }) => `${name}.md` === path) : from;
  return chapter ? addressOf(chapter.name, anchor) : pictures[FOLDER + href];
}

function chapterOf(name: string, text: string): Chapter {
  const slugger = new GithubSlugger();
  const sections: Section[] = [];
  for (const block of Lexer.lex(text) as MarkedToken[]) {
    if (block.type === "heading" || sections.length === 0) {
      const title = block.type === "heading" ? block.text.replaceAll("`", "") : name;
      sections.push({ anchor: slugger.slug(title), title, blocks: [] });
    }
    sections.at(-1)?.blocks.push(block);
  }
  return { name, title: sections[0]?.title ?? name, sections };
}

function rank({ name }: Chapter): number {
  const at = readme.lastIndexOf(`(docs/${name}.md)`);
  return at < 0 ? readme.length : at;
}
