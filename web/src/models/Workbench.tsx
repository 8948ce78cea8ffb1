import { useMemo, useState } from "preact/hooks";
import type { Design, Param, Place } from "../engine/messages";
import { useReply } from "../engine/useReply";
import type { Draft, How } from "../saving/Draft";
import { Answers } from "./Answers";
import { edited, identityOf, isJotting, rewritten, withText } from "./design";
import { Designs } from "./Designs";
import { Editor } from "./Editor";
import { MethodFields } from "./MethodFields";
import { Params } from "./Params";
import { Problems } from "./Problems";
import { Questions } from "./Questions";
import type { Sheet } from "./sheet";

const TYPING_PAUSE_MS = 150;
const NO_DESIGN: Design = { name: "", text: "", settings: [] };

/** The designs with their editor, and their answers. */
export function Workbench({ draft, sheet }: { draft: Draft<Sheet>; sheet: Sheet }) {
  const { designs, view, ...method } = sheet;
  const [chosen, setChosen] = useState(0);
  const [selected, setSelected] = useState<Place>();
  const [knownParams] = useState(() => new WeakMap<object, Param[]>());
  const active = Math.min(chosen, designs.length - 1);
  const design = designs[active] ?? NO_DESIGN;
  const identity = identityOf(design);
  const blank = designs.every(({ text }) => !text.trim());
  const question = { designs, method };

  const vocabulary = useReply("vocabulary", null).reply;
  const check = useReply("check", blank ? undefined : designs, TYPING_PAUSE_MS);
  const solve = useReply("solve", blank ? undefined : question, TYPING_PAUSE_MS);
  const [checked, run] = [check.reply?.[active], solve.reply?.[active]];
  const meant = checked?.meant;
  // The inputs stay while the text has a mistake.
  if (checked?.params || blank) knownParams.set(identity, checked?.params ?? []);
  const problems = useMemo(() => {
    if (!checked) return blank ? [] : undefined;
    const refused = checked.problems.some(({ severity }) => severity === "error");
    return refused ? checked.problems : [...checked.problems, ...(run?.problems ?? [])];
  }, [checked, run, blank]);

  const edit = (change: (design: Design) => Design, how: How) =>
    draft.change(
      ({ designs }) => ({ designs: designs.map((one, at) => (at === active ? change(one) : one)) }),
      how,
    );
  const type = (text: string, whole: boolean) =>
    edit((design) => (whole ? rewritten : withText)(design, text), {
      group: `text ${active}`,
      fork: whole && designs.length === 1 && !isJotting(design),
    });
  const select = (index: number) => {
    setChosen(index);
    setSelected(undefined);
  };
  const remove = () => {
    draft.change({ designs: designs.toSpliced(active, 1) });
    draft.tell(`Removed ${design.name}.`, { label: "Bring it back", run: draft.undo });
  };

  return (
    <>
      <section class="source" aria-label="Source">
        <div class="card flush">
          <Designs
            {...{ designs, active }}
            onSelect={select}
            onAdd={(design) => draft.change({ designs: [...designs, design] })}
            onRename={(name) => edit((design) => edited(design, { name }), { group: "name" })}
            onRemove={remove}
          />
          <Editor
            text={design.text}
            language={design.language ?? "odds"}
            {...{ identity, vocabulary, problems, selected }}
            onChange={type}
          />
          <Problems problems={problems ?? []} text={design.text} onSelect={setSelected} />
          {meant && (
            <p class="problems">
              <button
                class="primary"
                onClick={() => edit((one) => edited(one, { language: meant }), {})}
              >
                {meant === "anydice" ? "Run it as AnyDice" : "Run it as a model"}
              </button>
            </p>
          )}
          <Params
            params={knownParams.get(identity) ?? []}
            {...{ design, method }}
            onChange={(settings, group) => edit((one) => edited(one, { settings }), { group })}
          />
        </div>
        <MethodFields method={method} onChange={draft.change} />
        {!blank && design.language !== "anydice" && <Questions {...{ design, method }} />}
      </section>
      {blank ? (
        <p class="answers card muted">The odds appear here as you type.</p>
      ) : (
        <Answers {...{ question, view, solve, active }} onSelect={select} onChange={draft.change} />
      )}
    </>
  );
}
