import { useState } from "preact/hooks";
import type { Design, Method, Param } from "../engine/messages";
import { FindDialog } from "./FindDialog";

interface Props {
  params: Param[];
  design: Design;
  method: Method;
  /** Quick changes of one `group` are undone together. */
  onChange: (settings: Design["settings"], group?: string) => void;
}

/** An input for each param. An empty one means the model's own value. */
export function Params({ params, design, method, onChange }: Props) {
  const { settings } = design;
  const [sought, setSought] = useState<string>();
  if (params.length === 0) return null;
  return (
    <div class="params" role="group" aria-label="Params">
      {params.map(({ name, default: written }) => {
        const value = settings.find(([other]) => other === name)?.[1];
        const others = settings.filter(([other]) => other !== name);
        const set = (value: string) =>
          onChange(value === written ? others : [...others, [name, value]], `param ${name}`);
        const current = value?.trim() || written;
        const whole = /^-?\d{1,15}$/.test(current);
        const step = (by: number) => set(String(Number(current) + by));
        const scale = scaleOf(written);
        return (
          <div key={name} class={current === written ? "param" : "param changed"}>
            <label for={`param-${name}`}>{name}</label>
            <div class="stepper">
              {whole && (
                <button tabIndex={-1} aria-label={`Lower ${name}`} onClick={() => step(-1)}>
                  −
                </button>
              )}
              <input
                key="input"
                id={`param-${name}`}
                value={value ?? written}
                placeholder={written}
                size={Math.min(24, Math.max(3, current.length))}
                autocapitalize="off"
                autocomplete="off"
                spellcheck={false}
                onInput={(event) => set(event.currentTarget.value)}
                onKeyDown={(event) => {
                  if (!whole || (event.key !== "ArrowUp" && event.key !== "ArrowDown")) return;
                  event.preventDefault();
                  step(event.key === "ArrowUp" ? 1 : -1);
                }}
              />
              {whole && (
                <button tabIndex={-1} aria-label={`Raise ${name}`} onClick={() => step(1)}>
                  +
                </button>
              )}
            </div>
            {scale && (
              <>
                <input
                  type="range"
                  aria-label="Slider"
                  aria-describedby={`param-${name}`}
                  {...scale}
                  value={numberOf(current)}
                  onInput={(event) => set(event.currentTarget.value)}
                />
                <button
                  class="quiet"
                  title={`Find the value of ${name} where…`}
                  onClick={() => setSought(name)}
                >
                  Find…
                </button>
              </>
            )}
            {scale && sought === name && (
              <FindDialog
                {...{ design, method }}
                param={name}
                range={[scale.min, scale.max]
                  .map((end) => end.toFixed(scale.step < 1 ? 1 : 0))
                  .join("..")}
                onFound={(value) => {
                  set(value);
                  setSought(undefined);
                }}
                onClose={() => setSought(undefined)}
              />
            )}
          </div>
        );
      })}
      {params.some(({ name }) => settings.some(([other]) => other === name)) && (
        <button class="quiet" onClick={() => onChange([])}>
          Reset
        </button>
      )}
    </div>
  );
}

/** A number, a decimal or a fraction; NaN for any other text. */
function numberOf(text: string): number {
  const [, top, bottom = "1"] =
    /^(-?[\d.]+)(?:\s*\/\s*(\d+))?$/.exec(text.replaceAll("_", "")) ?? [];
  return Number(top) / Number(bottom);
}

/** A slider's reach around a param's own value. One between 0 and 1 is taken for a chance. */
function scaleOf(written: string): { min: number; max: number; step: number } | undefined {
  const own = numberOf(written);
  if (!(Math.abs(own) < 1e9)) return undefined;
  if (own > 0 && own < 1) return { min: 0, max: 1, step: own < 0.01 ? 0.001 : 0.01 };
  const reach = Math.max(20, Math.ceil(2 * Math.abs(own)));
  return {
    min: own < 0 ? -reach : Math.min(1, own),
    max: reach,
    step: Number.isInteger(own) ? 1 : 0.1,
  };
}
