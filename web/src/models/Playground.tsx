import { useMemo, useState } from "preact/hooks";
import { messageOf } from "../engine/client";
import type { Design, Param, Place } from "../engine/protocol";
import { useReply } from "../engine/useReply";
import { download, readText } from "../saving/files";
import { useDraft, type Draft } from "../saving/useDraft";
import { NumberField, OpenButton, Select, Toggle, Toolbar } from "../ui/controls";
import { ShareButton } from "../ui/ShareButton";
import { DraftNotice } from "../ui/status";
import { Answers } from "./Answers";
import { Designs } from "./Designs";
import { Editor } from "./Editor";
import { Gallery } from "./Gallery";
import { Params } from "./Params";
import { Primer } from "./Primer";
import { Problems } from "./Problems";
import { MEGABYTES, MOST_PLAYS, SHEET, sheetOf, type Sheet } from "./sheet";

const TYPING_PAUSE_MS = 150;
const MODES = [
  ["auto", "Automatic"],
  ["exact", "Fractions"],
  ["float", "Decimals"],
  ["simulate", "Simulate"],
] as const;

export function Playground() {
  const draft = useDraft(SHEET);
  const [browsing, setBrowsing] = useState(false);
  const open = (file: File) => {
    readText(file).then(
      (text) => draft.replace(sheetOf(file.name.replace(/\.\w+$/, ""), text)),
      (error) => draft.tell(`${file.name}: ${messageOf(error)}.`),
    );
  };
  const actions = (
    <>
      <button class="primary" onClick={() => setBrowsing(true)}>
        Examples
      </button>
      <button onClick={() => draft.replace(sheetOf("model", ""))}>New</button>
      <OpenButton onOpen={open} />
    </>
  );
  return (
    <>
      <DraftNotice draft={draft} />
      <Workbench key={draft.generation} draft={draft} actions={actions} />
      {browsing && (
        <Gallery
          earlier={draft.earlier}
          onClose={() => setBrowsing(false)}
          onOpen={(sheet) => {
            draft.replace(sheet);
            setBrowsing(false);
          }}
        />
      )}
    </>
  );
}

function Workbench({ draft, actions }: { draft: Draft<Sheet>; actions: preact.ComponentChildren }) {
  const { designs, view, ...method } = draft.value;
  const [active, setActive] = useState(0);
  const [selected, setSelected] = useState<Place>();
  const [knownParams] = useState(() => new Map<number, Param[]>());
  const design = designs[active] ?? { name: "", text: "", settings: [] };
  const blank = designs.every(({ text }) => !text.trim());
  const question = { designs, method };

  const vocabulary = useReply("vocabulary", {}).reply;
  const check = useReply("check", blank ? undefined : { designs }, TYPING_PAUSE_MS);
  const solve = useReply("solve", blank ? undefined : { question }, TYPING_PAUSE_MS);
  const [checked, run] = [check.reply?.[active], solve.reply?.[active]];
  // The inputs stay while the text has a mistake.
  if (checked?.params || blank) knownParams.set(active, checked?.params ?? []);
  const problems = useMemo(() => {
    if (!checked) return blank ? [] : undefined;
    const refused = checked.problems.some(({ severity }) => severity === "error");
    return refused ? checked.problems : [...checked.problems, ...(run?.problems ?? [])];
  }, [checked, run, blank]);

  const edit = (changes: Partial<Design>) =>
    draft.change(({ designs }) => ({
      designs: designs.map((one, index) => (index === active ? { ...one, ...changes } : one)),
    }));
  const select = (index: number) => {
    setActive(index);
    setSelected(undefined);
  };

  return (
    <div class="playground">
      <section class="source" aria-label="Source">
        <Toolbar>
          {actions}
          <button onClick={() => download(`${design.name}.odds`, design.text)}>Save</button>
          <ShareButton link={draft.link} />
        </Toolbar>
        <div class="card flush">
          <Designs
            designs={designs}
            active={active}
            onSelect={select}
            onChange={(designs) => draft.change({ designs })}
            onRemove={() =>
              draft.replace({ ...draft.value, designs: designs.toSpliced(active, 1) })
            }
          />
          <Editor
            key={active}
            text={design.text}
            {...{ vocabulary, problems, selected }}
            onChange={(text) => edit({ text })}
          />
          <Problems problems={problems ?? []} text={design.text} onSelect={setSelected} />
          <Params
            params={knownParams.get(active) ?? []}
            settings={design.settings}
            onChange={(settings) => edit({ settings })}
          />
        </div>
        <MethodFields draft={draft} />
      </section>
      {blank ? (
        <p class="answers card muted">The odds appear here as you type.</p>
      ) : (
        <Answers {...{ question, view, solve, active }} onSelect={select} onChange={draft.change} />
      )}
      <Primer />
    </div>
  );
}

function MethodFields({ draft: { value, change } }: { draft: Draft<Sheet> }) {
  return (
    <Toolbar>
      <Select
        label="Method"
        value={value.mode}
        options={MODES}
        onChange={(mode) => change({ mode })}
      />
      {value.mode === "simulate" && (
        <>
          <NumberField
            label="Plays"
            value={value.plays}
            min={1}
            max={MOST_PLAYS}
            onChange={(plays) => change({ plays })}
          />
          <NumberField
            label="Seed"
            value={value.seed}
            min={0}
            max={Number.MAX_SAFE_INTEGER}
            onChange={(seed) => change({ seed })}
          />
        </>
      )}
      <Select
        label="Memory"
        value={value.megabytes}
        options={MEGABYTES.map((size) => [size, `${size} MB`] as const)}
        onChange={(megabytes) => change({ megabytes })}
      />
      <Toggle label="Mean only" on={value.summary} onChange={(summary) => change({ summary })} />
    </Toolbar>
  );
}
