// The gallery: every model in the repository's examples folder.

export interface Example {
  theme: string;
  name: string;
  about: string;
  text: string;
}

const files = import.meta.glob<string>("../../../examples/*/*.odds", {
  query: "?raw",
  import: "default",
  eager: true,
});

export const EXAMPLES: Example[] = Object.entries(files).map(([path, text]) => {
  const [theme = "", file = ""] = path.split("/").slice(-2);
  const comment = /^(?:#.*\r?\n)*/.exec(text)?.[0] ?? "";
  const about = comment.replace(/^#/gm, "").replace(/\s+/g, " ").trim();
  return { theme, name: file.replace(/\.odds$/, ""), about, text };
});
