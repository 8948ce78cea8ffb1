import { useState } from "preact/hooks";
import type { About, Design, Method } from "../engine/messages";
import { useReply } from "../engine/useReply";
import { Select, TextField } from "../ui/controls";
import { WorkStatus } from "../ui/status";

const KINDS = [
  ["ask", "A figure"],
  ["explain", "Why this outcome?"],
  ["at", "What should I do here?"],
  ["play", "Watch one play"],
  ["tree", "The probability tree"],
  ["text", "The answer as text"],
] as const;

type Kind = (typeof KINDS)[number][0];

const EXAMPLES: Partial<Record<Kind, string>> = {
  ask: "percentile(result, 90)",
  explain: "18",
  at: "score = 12; dice = [1, 3, 3]",
};

/** Questions about one design's answer. A reply follows the design as it is edited. */
export function Questions({ design, method }: { design: Design; method: Method }) {
  const [kind, setKind] = useState<Kind>("ask");
  const [text, setText] = useState("");
  const [about, setAbout] = useState<About>();
  const work = useReply("inquire", about && { design, method, about }, 300);
  const example = EXAMPLES[kind];
  return (
    <details class="card questions">
      <summary>Ask a question</summary>
      <form
        class="toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          setAbout(aboutOf(kind, text.trim() || (example ?? "")));
        }}
      >
        <Select label="About" value={kind} options={KINDS} onChange={setKind} />
        {example && (
          <TextField label="Question" value={text} example={example} onChange={setText} />
        )}
        <button class="primary">Ask</button>
      </form>
      <WorkStatus work={work} />
      {work.reply && <pre aria-label="Reply">{work.reply.text}</pre>}
    </details>
  );
}

function aboutOf(kind: Kind, text: string): About {
  if (kind === "ask") return { ask: text };
  if (kind === "explain") return { explain: text };
  if (kind === "play") return { play: Math.floor(Math.random() * 2 ** 32) };
  if (kind !== "at") return kind;
  const pairs = text.split(";").filter((pair) => pair.trim());
  return {
    at: pairs.map((pair) => pair.split(/=(.*)/s)).map(([name = "", value = ""]) => [name, value]),
  };
}
